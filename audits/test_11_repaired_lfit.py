r"""LFit repaired, on the real double pendulum.

The Comment says that a fitness built on the Euler-Lagrange equations finds Lagrangians, but tries
it on no data. As printed it cannot, because nothing fixes the scale of f. The repair is to divide
the residual by the mass matrix $`M = \partial^2 f/\partial v^2`$. What remains is the error of the
accelerations that f predicts. `physaudit discover` searches under this criterion.
"""

import numpy as np

from physaudit.audits.notation import ANY_FORCE, v, x
from physaudit.audits.sources import COMMENT
from physaudit.discovery.finder import discover
from physaudit.fitness import residuals
from physaudit.fitness.formal import along
from physaudit.fitness.scoring import score
from physaudit.formula.calculus import derivative, time_derivative
from physaudit.formula.floats import FLOATS
from physaudit.formula.jet import Jet
from physaudit.formula.parser import parse
from physaudit.formula.printer import text
from physaudit.formula.tree import Formula, Symbol, general
from physaudit.mechanics.system import from_lagrangian
from physaudit.mechanics.trajectory import Array, Trajectory
from physaudit.recordings.loading import load
from physaudit.review.claims import CONDITIONAL, HOLDS, claim
from physaudit.review.evidence import Evidence

RECORDING = "schmidt-lipson/real_double_pend_h_1.txt"
TEXTBOOK_TERMS = ("w1^2", "w2^2", "w1*w2*cos(o1 - o2)", "cos(o1)", "cos(o2)")
"""Of any compound double pendulum. They judge the answer; the search is not told of them."""
SEEDS = 3
CLOSE = 0.1


def repaired(f: Formula) -> Formula:
    residual: Formula = residuals.euler_lagrange(along(f, ANY_FORCE), "x", "v")
    return residual / derivative(derivative(f, "v"), "v")


@claim(
    "repaired-lfit",
    COMMENT.prompts("Eqs. 9 and 10"),
    "Divided by the mass, the Euler-Lagrange residual rewards no trivial or tiny formula.",
    expect=HOLDS,
)
def test_the_repair(evidence: Evidence) -> None:
    f, gauge = general("f", x, v), time_derivative(general("F", x), ANY_FORCE)
    evidence.in_favour.equal(
        "For a general f, it is the measured acceleration less the one that f predicts.",
        repaired(f),
        ANY_FORCE["v"] - from_lagrangian(f).rates["v"],
    )
    evidence.in_favour.equal(
        "Scaling f, or adding a total derivative, leaves it unchanged.",
        repaired(Symbol("epsilon") * f + gauge),
        repaired(f),
    )
    evidence.in_favour.undefined(
        "A constant or a total derivative gets no score at all.", repaired(Symbol("c") + gauge)
    )


def forces(f: Formula | str, rows: Trajectory) -> Array:
    """The Euler-Lagrange residuals of all rows and coordinates. They are linear in f."""
    jet = Jet(parse(f), rows.values, rows.rates, FLOATS)
    return np.concatenate(
        [residuals.euler_lagrange(jet, q, w) + np.zeros(len(rows)) for q, w in rows.pairs]
    )


@claim(
    "euler-lagrange-double-pendulum",
    COMMENT.states("summary, point 6, and Section 1"),
    "A fitness built on the Euler-Lagrange equations finds general Lagrangians. (The Comment gives "
    "no example. The one tried here is Schmidt and Lipson's real double pendulum.)",
    expect=CONDITIONAL,
    headline="With its scale repaired, LFit finds the real double pendulum's Lagrangian.",
)
def test_the_real_double_pendulum(evidence: Evidence) -> None:
    recording = load(evidence.recording(RECORDING))
    smoothed = recording.smoothed()
    rows = smoothed.trajectory[smoothed.trusted]
    terms = np.column_stack([forces(term, rows) for term in TEXTBOOK_TERMS])
    fitted = np.append(1, np.linalg.lstsq(terms[:, 1:], -terms[:, 0])[0])

    answers = [discover(recording, find="lagrangian", seed=s, restarts=1) for s in range(SEEDS)]
    repair = evidence.provided("The residual is divided by the mass matrix.")
    repair.computed(
        f"For each of {SEEDS} seeds, the search ends with a law that holds on held-out rows.",
        all(answer.verdict == "found" for answer in answers),
    )
    laws = [answer.laws[0].formula for answer in answers]
    found = np.column_stack([forces(law, rows) for law in laws])
    weights = np.linalg.lstsq(terms, found)[0]
    repair.computed(
        "Each is a sum of the five textbook terms, and of no other.",
        np.allclose(terms @ weights, found, rtol=0, atol=1e-9 * abs(terms @ weights).max()),
    )
    ratios = (weights / weights[0]).T
    repair.computed(
        f"Its coefficients are within {CLOSE:.0%} of a least-squares fit that is told those terms.",
        np.allclose(ratios, fitted, rtol=CLOSE, atol=0),
    )
    sources = ["Least squares", *(f"Search, seed {seed}" for seed in range(SEEDS))]
    evidence.table(
        "The coefficient of each term:",
        [
            {"From": source, **dict(zip(TEXTBOOK_TERMS, row, strict=True))}
            for source, row in zip(sources, [fitted, *ratios], strict=True)
        ],
        digits=3,
    )

    true, junk = (score("lfit", f, rows).value for f in (laws[0], "0.001*w1^3"))
    assert true is not None and junk is not None
    evidence.against.computed(
        f"LFit as printed gives `{text(laws[0], 3)}` the score {true:.2f} on this recording, and "
        f"prefers `0.001*w1^3`, with {junk:.2f}.",
        junk > true,
    )
