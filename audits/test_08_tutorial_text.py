"""The tutorial's formulas and numbers.

The tutorial evolves a formula for the position under constant acceleration. Its slips are small,
and none affects what it teaches.
"""

import math
from dataclasses import replace

import numpy as np

from physaudit.audits.sources import TUTORIAL
from physaudit.fitness.scoring import score
from physaudit.formula.arithmetic import evaluate, substitute
from physaudit.formula.calculus import derivative
from physaudit.formula.floats import FLOATS, evaluate_floats
from physaudit.formula.parser import parse
from physaudit.formula.tree import ONE, Apply, Symbol, nodes, size
from physaudit.genetic.algorithm import OPERATORS
from physaudit.genetic.tasks import (
    TUTORIAL_LAW,
    TUTORIAL_NOISE,
    TUTORIAL_OPERANDS,
    TUTORIAL_TARGET,
    tutorial_data,
)
from physaudit.mechanics.trajectory import Array, Trajectory
from physaudit.review.claims import CONDITIONAL, FALSE, HOLDS, NOT_CHECKABLE, claim
from physaudit.review.evidence import Evidence
from physaudit.review.intervals import mean, proportion

LAW = parse(TUTORIAL_LAW)
EXAMPLE = {"t": 1, "a": 4, "v0": 6, "x0": 3}
FINAL = "t*(t*a)/(0.29*6.92) + (t*(v0*1.00) + 1.00*6.92)"


def errors_on_fresh_data(formula: str, rows: int, trials: int, spread: float = 10) -> Array:
    """The mean squared error of a formula on each of many fresh data sets."""
    data = tutorial_data(rows=rows * trials, spread=spread).values
    error = data[TUTORIAL_TARGET] - evaluate_floats(parse(formula), data)
    return np.asarray((error**2).reshape(trials, rows).mean(axis=1))


@claim(
    "tutorial-law",
    TUTORIAL.states("“Deducing a physics formula”"),
    "A moving body is at a t²/2 + v₀t + x₀.",
    expect=CONDITIONAL,
)
def test_law(evidence: Evidence) -> None:
    constant, velocity = evidence.provided("The acceleration is constant."), derivative(LAW, "t")
    constant.equal("Its second derivative is a.", derivative(velocity, "t"), "a", called="x''")
    constant.equal("It starts at x₀.", substitute(LAW, {"t": 0}), "x0", called="x(0)")
    constant.equal(
        "It starts with velocity v₀.", substitute(velocity, {"t": 0}), "v0", called="x'(0)"
    )
    evidence.against.unequal(
        "A body at cos t starts with x₀ = 1, v₀ = 0 and a = −1, and departs from the formula.",
        substitute(LAW, {"x0": 1, "v0": 0, "a": -1}),
        "cos(t)",
    )


@claim(
    "tutorial-worked-example",
    TUTORIAL.states("“How good is a formula?”"),
    "For t = 1, a = 4, v₀ = 6 and x₀ = 3, the correct result is 9.",
    expect=FALSE,
    headline="The tutorial's worked example gives 11, not 9: a slip in the prose only.",
)
def test_worked_example(evidence: Evidence) -> None:
    evidence.against.unequal("The formula does not give 9 there.", LAW, 9, at=EXAMPLE)
    evidence.against.equal(
        "It gives 2 + 6 + 3 = 11, as the tutorial's own displayed equation says.",
        substitute(LAW, EXAMPLE),
        11,
    )


@claim(
    "tutorial-candidates",
    TUTORIAL.states("“How good is a formula?”"),
    "There v₀t + x₀, v₀ + v₀ and t give 9, 12 and 1, and the second is closest.",
    expect=HOLDS,
)
def test_candidates(evidence: Evidence) -> None:
    candidates = {"v0*t + x0": 9, "v0 + v0": 12, "t": 1}
    for formula, value in candidates.items():
        evidence.in_favour.equal(
            f"`{formula}` gives {value}.", substitute(parse(formula), EXAMPLE), value
        )
    row = Trajectory({name: np.array([k], dtype=float) for name, k in {**EXAMPLE, "x": 11}.items()})
    errors = [score("mse", formula, row, target="x").value for formula in candidates]
    evidence.in_favour.computed(
        "Against 11, the squared errors are 4, 1 and 100.", errors == [4, 1, 100]
    )


@claim(
    "tutorial-expressible",
    TUTORIAL.prompts("“Creating a random initial population”"),
    "The four operators, the four variables and the constant 1 can express the law.",
    expect=HOLDS,
)
def test_expressible(evidence: Evidence) -> None:
    tree = parse("a*(t*t)/(1 + 1) + v0*t + x0")
    operands = {ONE, *map(Symbol, TUTORIAL_OPERANDS)}
    evidence.in_favour.equal(f"`{tree}` is the law.", tree, LAW)
    evidence.in_favour.computed(
        f"Each of its {size(tree)} nodes is allowed.",
        all(n in operands or (isinstance(n, Apply) and n.op in OPERATORS) for n in nodes(tree)),
    )


@claim(
    "tutorial-division-by-zero",
    TUTORIAL.states("“Evaluating a formula on given data”"),
    "Returning infinity for a division by zero makes any such formula unusable.",
    expect=FALSE,
)
def test_infinity(evidence: Evidence) -> None:
    rules = {**FLOATS.functions, "/": lambda a, b: math.inf if b == 0 else a / b}
    as_taught = replace(FLOATS, number=float, functions=rules)
    row = {"t": 2.0, "a": 4.0}
    evidence.against.computed(
        "A second division hides the infinity: by that rule, `t + 1/(a/(t - t))` evaluates to t.",
        evaluate(parse("t + 1/(a/(t - t))"), row, as_taught) == row["t"],
    )
    nan = evaluate(parse("1/(t - t) - 1/(t - t)"), row, as_taught)
    evidence.besides.computed(
        "Two infinities can also make NaN, which defeats the ranking: Python sorts the fitnesses "
        "3, NaN, 1 with 3 first. The reference GA ranks every such formula last.",
        math.isnan(nan) and sorted([3, nan, 1])[0] == 3,
    )


@claim(
    "tutorial-mse",
    TUTORIAL.states("“Computing the fitness of a formula”"),
    "The mean squared error tells how good a formula is.",
    expect=HOLDS,
)
def test_mean_squared_error(evidence: Evidence) -> None:
    sets = [tutorial_data(seed) for seed in range(200)]
    law, without_x0 = (
        [score("mse", f, data, target=TUTORIAL_TARGET).value for data in sets]
        for f in (LAW, "a*t^2/2 + v0*t")
    )
    evidence.in_favour.estimated(
        "The true law scores the variance of the noise, 0.01. Its mean error is",
        mean(law),
        near=TUTORIAL_NOISE**2,
    )
    evidence.in_favour.estimated(
        "Leaving out x₀ adds that term's variance, 100/3. The mean error becomes",
        mean(without_x0),
        near=100 / 3 + TUTORIAL_NOISE**2,
    )


@claim(
    "tutorial-printed-fitnesses",
    TUTORIAL.states("“Computing the fitness of a formula”"),
    "The code shown, with 20 rows, printed fitnesses of 328.6, 137.1, 225.4 and 496.0.",
    expect=FALSE,
)
def test_printed_fitnesses(evidence: Evidence) -> None:
    printed = [("v0*t", 328.6), ("t", 137.1), ("t", 225.4), ("(t - v0)/a", 496.0)]
    rows = []
    for formula, value in printed:
        wide, narrow = (errors_on_fresh_data(formula, 20, 20_000, spread) for spread in (10, 5))
        evidence.against.estimated(
            f"The chance that `{formula}` scores {value} or less is",
            proportion(wide <= value),
            below=1e-3,
        )
        rows.append(
            {
                "Formula": parse(formula),
                "Printed": value,
                "Median, inputs in ±10": round(np.median(wide)),
                "Median, inputs in ±5": round(np.median(narrow)),
                "Share below printed, in ±5": float(np.mean(narrow <= value)),
            }
        )
    evidence.besides.computed(
        "All four are ordinary if the inputs were drawn from ±5, so an earlier version of the "
        "code may have printed them.",
        all(0.025 < row["Share below printed, in ±5"] < 0.975 for row in rows),
    )
    evidence.table("Printed and simulated fitnesses:", rows)


@claim(
    "tutorial-number-format",
    TUTORIAL.states("“Mutation of individuals”"),
    "The revised printing gives two decimals to floats only, so it shows 1 and 0.030.",
    expect=FALSE,
)
def test_number_format(evidence: Evidence) -> None:
    shown = [format(value, ".2f") for value in (1, 0.02952786004975312)]
    evidence.against.computed(
        f"Its format, `.2f`, applies to integers too, and shows {shown[0]} and {shown[1]}.",
        shown[0] != "1" and shown[1] != "0.030",
    )


@claim(
    "tutorial-final-formula",
    TUTORIAL.states("“The genetic algorithm simulation”"),
    "The final formula simplifies to 0.4983 a t² + v₀t + 6.92.",
    expect=HOLDS,
)
def test_final_formula(evidence: Evidence) -> None:
    evidence.in_favour.equal("With the constants as printed:", FINAL, "a*t^2/2.0068 + v0*t + 6.92")
    evidence.in_favour.computed("And 1/2.0068 rounds to 0.4983.", round(1 / 2.0068, 4) == 0.4983)


@claim(
    "tutorial-final-errors",
    TUTORIAL.states("“The genetic algorithm simulation”"),
    "The last three formulas of the printed run have errors of about 354.1, 178.4 and 78.96.",
    expect=HOLDS,
)
def test_final_errors(evidence: Evidence) -> None:
    printed = {
        "a*4.34 + (t*v0 - v0) + t*(t*a)/2.36": 354.1,
        "t + t*v0 + a/5.87 + t*(a*t)/(0.32*6.92)": 178.4,
        FINAL: 78.96,
    }
    for formula, value in printed.items():
        evidence.in_favour.estimated(
            f"The run's data were not published, but {value} is an ordinary value. The share of "
            "fresh data sets that give its formula a lower error is",
            proportion(errors_on_fresh_data(formula, 200, 2000) < value),
            above=0.025,
            below=0.975,
        )


@claim(
    "tutorial-constant-is-mean",
    TUTORIAL.states("“The genetic algorithm simulation”"),
    "The constant 6.92 was probably close to the mean of x₀ in that run's data.",
    expect=FALSE,
    headline="The tutorial's constant 6.92 cannot be the mean of x₀, which is 0 ± 0.4.",
)
def test_constant(evidence: Evidence) -> None:
    rows, width, close = 200, 20, 5
    bound = math.exp(-2 * rows * (close / width) ** 2)
    evidence.against.computed(
        f"The mean of {rows} draws from ±10 has a standard deviation of "
        f"{width / math.sqrt(12 * rows):.2f}. By Hoeffding's inequality, the chance that it "
        "reaches "
        f"even {close} is below 10⁻¹⁰.",
        bound < 1e-10,
    )
    means = tutorial_data(rows=rows * 2000).values["x0"].reshape(-1, rows).mean(axis=1)
    evidence.against.estimated(
        "In simulation, the chance that it reaches 2 is", proportion(means >= 2), below=0.01
    )


@claim(
    "tutorial-remarkably-close",
    TUTORIAL.states("“The genetic algorithm simulation”"),
    "The final formula is remarkably close to the law.",
    expect=NOT_CHECKABLE,
)
def test_closeness(evidence: Evidence) -> None:
    evidence.not_checkable(
        "An opinion. Two terms are nearly right, x₀ is missing, and the error of 78.96 compares "
        "with 0.01 for the law itself."
    )


@claim(
    "tutorial-general-remarks",
    TUTORIAL.states("throughout"),
    "A genetic algorithm suits any problem that has its four steps; more measurements help; and "
    "the settings shown came from trial and error.",
    expect=NOT_CHECKABLE,
)
def test_general_remarks(evidence: Evidence) -> None:
    evidence.not_checkable("Qualitative advice, and the author's own account.")
