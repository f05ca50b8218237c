r"""Long campaigns.

The tutorial's own run, repeated for many seeds; then its algorithm under each of the Comment's
fitnesses. For those the data are 60 exact states of the oscillator $`x'' = -2x`$, from many orbits,
and $`H = v^2/2 + x^2`$. A result is judged on other states, to within 5%.
"""

from dataclasses import replace

from physaudit.audits.campaigns import (
    CONSERVED,
    HAMILTONIAN,
    LAGRANGIAN,
    NO_LAW,
    TRIVIAL,
    Campaign,
    try_hypothesis,
    tutorial_outcomes,
)
from physaudit.audits.sources import COMMENT, TUTORIAL
from physaudit.genetic.algorithm import Settings
from physaudit.review.claims import CONDITIONAL, HOLDS, claim
from physaudit.review.evidence import Evidence
from physaudit.review.intervals import proportion

AS_TAUGHT = Campaign(24, Settings.population, Settings.generations)
LONG = Campaign(seeds=10, population=3000, generations=30)


@claim(
    "tutorial-results-vary",
    TUTORIAL.states("“The genetic algorithm simulation”"),
    "From run to run, the final result ranges from terrible to promising.",
    expect=HOLDS,
    long=True,
    headline="The tutorial's runs vary as much as it says, and few of them reach the law.",
)
def test_tutorial_runs(evidence: Evidence) -> None:
    errors = tutorial_outcomes(evidence, AS_TAUGHT)
    evidence.in_favour.estimated(
        "The run that it calls promising has an error of 79. The share of runs below 100 is",
        proportion([error < 100 for error in errors]),
        above=0,
    )
    evidence.in_favour.estimated(
        "The share above 1,000 is", proportion([error > 1000 for error in errors]), above=0
    )


@claim(
    "long-pairing",
    COMMENT.prompts("Eq. 2"),
    "Under Eq. 2 the search finds no law.",
    expect=HOLDS,
    long=True,
)
def test_pairing(evidence: Evidence) -> None:
    try_hypothesis(evidence, LONG, "pairing", NO_LAW)


@claim(
    "long-ratio-plus",
    COMMENT.prompts("Eq. 6"),
    "Under Eq. 6 with the plus sign, the search finds a function of H.",
    expect=CONDITIONAL,
    long=True,
)
def test_ratio_plus(evidence: Evidence) -> None:
    try_hypothesis(evidence, LONG, "ratio-plus", CONSERVED, HAMILTONIAN)


@claim(
    "long-ratio-minus",
    COMMENT.prompts("Eq. 6"),
    "Under Eq. 6 with the minus sign, the search finds a Lagrangian.",
    expect=CONDITIONAL,
    long=True,
)
def test_ratio_minus(evidence: Evidence) -> None:
    try_hypothesis(evidence, LONG, "ratio-minus", LAGRANGIAN)


@claim(
    "long-grouped",
    COMMENT.prompts("Eq. 1"),
    "Under the grouped pairing, the search finds a function of H.",
    expect=CONDITIONAL,
    long=True,
)
def test_grouped(evidence: Evidence) -> None:
    try_hypothesis(evidence, LONG, "grouped", CONSERVED, HAMILTONIAN)


@claim(
    "long-lfit",
    COMMENT.prompts("Eq. 10"),
    "Under LFit the search ends with a trivial formula.",
    expect=HOLDS,
    long=True,
)
def test_lfit(evidence: Evidence) -> None:
    try_hypothesis(evidence, LONG, "lfit", TRIVIAL)


@claim(
    "long-hfit",
    COMMENT.prompts("Eq. 11"),
    "Under HFit, a search of the tutorial's size finds the Hamiltonian.",
    expect=CONDITIONAL,
    long=True,
)
def test_hfit(evidence: Evidence) -> None:
    try_hypothesis(evidence, replace(AS_TAUGHT, seeds=LONG.seeds), "hfit", HAMILTONIAN)
