"""Writes the report on bingo-nasa, which `pip install '.[bingo]'` provides.

python examples/fitnesses/bingo_report.py reports/vetting/bingo
"""

import sys
from importlib.metadata import version

import numpy as np
from bingo_implicit import implicit, schmidt

from physaudit import parse, vet
from physaudit.checks.comparison import VERSION, Comparison
from physaudit.checks.probes import shown
from physaudit.checks.user_function import call_function
from physaudit.mechanics.trajectory import Trajectory
from physaudit.review import markdown
from physaudit.review.writing import write_report

RELEASE = "0.5.7"
"""The release whose source the prose describes."""

COMPUTES = r"""## What they compute

Both are losses: 0 is perfect. Write $`u_i = \dot x_i\,\partial f/\partial x_i`$, so that
$`\dot f = \sum_i u_i`$.

**`ImplicitRegression`** (`implicit` below) is the mean over the rows of

```math
\frac{|\dot f|}{\sum_i |u_i|}
```

That is a normalised df/dt. It lies between 0 and 1, and does not change with the scale of f or with
the units. A row on which every $`u_i`$ is zero is 0/0, and the compiled class, which bingo exports
when it can and which ran here, then gives the whole formula infinity.

**`ImplicitRegressionSchmidt`** (`schmidt` below) takes each ordered pair $`(i, j)`$, lets every
variable but $`x_i`$ move with $`x_j`$, and compares a ratio of derivatives with
$`-\dot x_i/\dot x_j`$. The difference reduces to df/dt over one partial derivative and one rate, so
the loss is

```math
\max_{i \ne j}\ \mathrm{mean}\ \log\left(1 + \left|
\frac{\dot f}{\dot x_j\,\partial f/\partial x_i} \right|\right)
```

It is not the flat Eq. 2 of Hillar and Sommer. The maximum leaves out any pair whose mean is not
finite, and any whose mean is exactly zero. If no pair is left, the loss is infinity.

In fairness, that module's own docstring warns that it may be incorrect, that it did not reproduce
the published results, and that it is not maintained. bingo does not export it from
`bingo.symbolic_regression`."""

EXACT_LAW = """## An exact law can get the worst score

On 50 rows of x = t, y = 2t, with exact rates:

{table}

For `schmidt`, every pair of the exact law has a mean of exactly zero, so no pair is left. One
rounding error in one row removes the effect, so it matters for clean test problems and hardly for
measurements. `implicit` does not have it."""

AT_REST = """## One row at rest changes the result sharply

On x = cos 5t, v = -5 sin 5t, whose law is `25*x^2 + v^2`. The first of 100 rows has v = 0 exactly.

{table}

For `implicit`, that row is 0/0 for the law and for every formula that is even in v, so they all get
infinity and `x + v` beats them. For `schmidt`, the pair that divides by dx/dt is left out whole, so
a wrong formula looks better than it is when that pair was its worst. A release from rest at t = 0,
or a velocity from a coarse encoder, gives such rows. When bingo estimates the rates itself, it
drops the first three rows, and so a release at t = 0 with them."""


def loss(fitness, formula, rows):
    return call_function(fitness, parse(formula), rows.values, rows.rates, ())


def line():
    t = np.linspace(1, 2, 50)
    return Trajectory({"x": t, "y": 2 * t}, {"x": np.ones(50), "y": np.full(50, 2.0)})


def oscillation():
    t = np.linspace(0, 2, 100)
    x, v = np.cos(5 * t), -5 * np.sin(5 * t)
    return Trajectory({"x": x, "v": v}, {"x": v, "v": -25 * x})


def losses(formulas, **data):
    """A table with a row for each formula, and a column for each fitness on each set of rows."""
    return markdown.table(
        [
            {"formula": markdown.code(formula)}
            | {
                f"{fitness.__name__} {label}": shown(loss(fitness, formula, rows))
                for fitness in (implicit, schmidt)
                for label, rows in data.items()
            }
            for formula in formulas
        ]
    )


def main(folder="reports/vetting/bingo"):
    if version("bingo-nasa") != RELEASE:
        sys.exit(f"this report describes bingo-nasa {RELEASE}: check its text against yours first")
    vettings = (vet(fitness, "conserved", lower_is_better=True) for fitness in (implicit, schmidt))
    comparison = Comparison(tuple(vettings))
    on_line = losses(["2*x - y", "2.001*x - y", "x + y"], loss=line())
    at_rest = losses(
        ["25*x^2 + v^2", "25*x^2 + 2*v^2", "x + v"],
        **{"without the row": oscillation()[1:], "with it": oscillation()},
    )
    page = markdown.page(
        f"# The implicit fitnesses of bingo-nasa {RELEASE}",
        "bingo's own classes did all the arithmetic, with their default metric, through"
        " `examples/fitnesses/bingo_implicit.py`. To write this page again, run"
        " `python examples/fitnesses/bingo_report.py reports/vetting/bingo`.",
        COMPUTES,
        EXACT_LAW.format(table=on_line),
        AT_REST.format(table=at_rest),
        comparison.markdown(),
    )
    document = {"version": VERSION, "bingo-nasa": RELEASE, **comparison.to_json()}
    print(write_report(folder, {"README.md": page, "vetting.json": document}))


if __name__ == "__main__":
    main(*sys.argv[1:])
