"""The Comment's summary.

The Comment opens with six findings. Three are mathematical, and each of those is right under
conditions. The other pages give the details.
"""

from physaudit.audits.notation import (
    PARTICLE,
    PARTICLES,
    UNIT_OSCILLATOR,
    UNIT_PENDULUM,
    WITNESS,
    energy,
    lagrangian,
    scattered,
)
from physaudit.audits.sources import COMMENT
from physaudit.fitness import residuals
from physaudit.fitness.formal import along
from physaudit.fitness.scoring import score
from physaudit.formula.tree import Symbol, general
from physaudit.review.claims import CONDITIONAL, NOT_CHECKABLE, claim
from physaudit.review.evidence import Evidence


@claim(
    "summary-terminology",
    COMMENT.states("summary, point 1"),
    "Schmidt and Lipson use mathematical terms in unusual ways, and do not define them clearly.",
    expect=NOT_CHECKABLE,
)
def test_terminology(evidence: Evidence) -> None:
    evidence.not_checkable("A judgement about an article that was not at hand.")


@claim(
    "summary-justification",
    COMMENT.states("summary, point 2"),
    "Schmidt and Lipson give no theory for their method.",
    expect=NOT_CHECKABLE,
)
def test_justification(evidence: Evidence) -> None:
    evidence.not_checkable("A statement about an article that was not at hand.")


@claim(
    "summary-flat",
    COMMENT.states("summary, point 3"),
    "The proposed fitness is flat for general systems.",
    expect=CONDITIONAL,
)
def test_flat(evidence: Evidence) -> None:
    f = general("f", *map(Symbol, PARTICLES.variables))
    evidence.provided(
        "The fitness is Eqs. 1 and 2 as the Comment reads them, where defined."
    ).equal(
        "For a general f, on two masses in any potential, Eq. 2's residual is 0.",
        residuals.pairing(along(f, PARTICLES.rates), "x1", "x2"),
    )
    evidence.against.undefined(
        "The energy of those masses gets no score at all.",
        residuals.pairing(along(energy(PARTICLES), PARTICLES.rates), "x1", "v1"),
    )


@claim(
    "summary-alteration",
    COMMENT.states("summary, point 4"),
    "An altered fitness finds Hamiltonians and some Lagrangians, but not all Lagrangians.",
    expect=CONDITIONAL,
)
def test_alteration(evidence: Evidence) -> None:
    uncoupled = evidence.provided(
        "For Hamiltonians: inertia is uncoupled, or momenta are measured."
    )
    for name, law, residual in (
        ("energy", energy, residuals.ratio_plus),
        ("Lagrangian", lagrangian, residuals.ratio_minus),
    ):
        uncoupled.equal(
            f"The {name} of two masses in any potential makes Eq. 6 vanish.",
            residual(along(law(PARTICLES), PARTICLES.rates), "x1", "v1"),
        )
    uncoupled.unequal(
        "The double pendulum's Lagrangian does not, as the Comment says.",
        residuals.ratio_minus(along(lagrangian(UNIT_PENDULUM), UNIT_PENDULUM.rates), "th1", "w1"),
        at=WITNESS,
        called=r"\frac{L_{w_1}}{L_{\theta_1}} - \frac{{\theta_1}'}{{w_1}'}",
    )
    best = score("ratio-plus", energy(UNIT_PENDULUM), scattered(UNIT_PENDULUM)).value
    evidence.against.computed(
        f"Nor does that pendulum's energy: on exact data its best pair scores {best:.2f}.",
        best < -0.1,
    )


@claim(
    "summary-citations",
    COMMENT.states("summary, point 5"),
    "Schmidt and Lipson do not cite earlier work on finding equations from time series.",
    expect=NOT_CHECKABLE,
)
def test_citations(evidence: Evidence) -> None:
    evidence.not_checkable("Neither their list of references nor the Comment's was at hand.")


@claim(
    "summary-remedy",
    COMMENT.states("summary, point 6"),
    "Hamilton's equations as a fitness find the unique Hamiltonian, and the Euler-Lagrange "
    "equations find Lagrangians.",
    expect=CONDITIONAL,
)
def test_remedy(evidence: Evidence) -> None:
    restricted = evidence.provided(
        "For HFit, those of [hfit-unique](hfit.md#hfit-unique). For LFit, the scale of f is fixed "
        "and formulas without inertia are barred."
    )
    states = scattered(UNIT_OSCILLATOR)
    for fitness, sign in (("hfit", 1), ("lfit", -1)):
        scores = {k: score(fitness, f"v^2/2 + ({k})*x^2/2", states).value for k in range(-3, 4)}
        restricted.computed(
            f"Among v²/2 + k x²/2 for k from −3 to 3, on the unit oscillator, only k = {sign} gets "
            f"the top score under `{fitness}`.",
            [k for k, value in scores.items() if value > -1e-9] == [sign],
        )
    evidence.against.equal(
        "Without them, x v has a perfect LFit for a mass in any potential, and describes no "
        "motion.",
        residuals.euler_lagrange(along(Symbol("x") * Symbol("v"), PARTICLE.rates), "x", "v"),
    )


@claim(
    "submission-history",
    COMMENT.states("opening paragraph"),
    "The authors sent a technical comment to Science, which declined it.",
    expect=NOT_CHECKABLE,
)
def test_history(evidence: Evidence) -> None:
    evidence.not_checkable("History, for which no record was at hand.")
