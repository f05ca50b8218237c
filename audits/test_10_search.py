r"""What the search finds.

Here the two sources meet: the tutorial's algorithm searches under each of the Comment's fitnesses.
The data are 60 exact states of the oscillator $`x'' = -2x`$, from many orbits, and
$`H = v^2/2 + x^2`$. A result is judged on other states, to within 5%. It is "trivial" if it is
constant or, as a Lagrangian, has no inertia. These campaigns are short, so their intervals are
wide. `--full` adds longer ones, with the grouped pairing and the tutorial's own run.
"""

from physaudit.audits.campaigns import (
    CONSERVED,
    HAMILTONIAN,
    LAGRANGIAN,
    NO_LAW,
    OSCILLATOR,
    TRIVIAL,
    Campaign,
    try_hypothesis,
)
from physaudit.audits.notation import energy, scattered
from physaudit.audits.sources import COMMENT
from physaudit.fitness.scoring import score
from physaudit.review.claims import CONDITIONAL, FALSE, HOLDS, claim
from physaudit.review.evidence import Evidence

BRIEF = Campaign(seeds=4, population=500, generations=10)
SHORT = Campaign(seeds=4, population=2000, generations=25)


@claim(
    "search-pairing", COMMENT.prompts("Eq. 2"), "Under Eq. 2 the search finds no law.", expect=HOLDS
)
def test_pairing(evidence: Evidence) -> None:
    try_hypothesis(evidence, BRIEF, "pairing", NO_LAW)


@claim(
    "search-ratio-plus",
    COMMENT.prompts("Eq. 6"),
    "Under Eq. 6 with the plus sign, a short search finds a function of H.",
    expect=CONDITIONAL,
)
def test_ratio_plus(evidence: Evidence) -> None:
    try_hypothesis(evidence, SHORT, "ratio-plus", CONSERVED, HAMILTONIAN)


@claim(
    "search-ratio-minus",
    COMMENT.prompts("Eq. 6"),
    "Under Eq. 6 with the minus sign, a short search finds a Lagrangian.",
    expect=CONDITIONAL,
)
def test_ratio_minus(evidence: Evidence) -> None:
    try_hypothesis(evidence, SHORT, "ratio-minus", LAGRANGIAN)


@claim(
    "search-lfit",
    COMMENT.prompts("Eq. 10"),
    "Under LFit the search ends with a trivial formula.",
    expect=HOLDS,
    headline="Set to work under LFit, the tutorial's algorithm returns only trivial formulas.",
)
def test_lfit(evidence: Evidence) -> None:
    try_hypothesis(evidence, BRIEF, "lfit", TRIVIAL)


@claim(
    "search-hfit",
    COMMENT.prompts("Eq. 11"),
    "Under HFit a short search reliably finds the Hamiltonian.",
    expect=FALSE,
)
def test_hfit(evidence: Evidence) -> None:
    try_hypothesis(evidence, SHORT, "hfit", HAMILTONIAN)
    evidence.besides.computed(
        "The fault is the search's, not HFit's: H itself scores 0.",
        abs(score("hfit", energy(OSCILLATOR), scattered(OSCILLATOR)).value) < 1e-9,
    )
