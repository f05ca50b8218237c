"""The Hamiltonian fitness, HFit (Eq. 11).

The Comment proposes to find the Hamiltonian by rewarding Hamilton's equations. This works, and it
fixes the scale too. But the equations are written with the velocity in place of the momentum, and
one orbit cannot make the answer unique.
"""

from collections.abc import Mapping

import numpy as np

from physaudit.audits.notation import (
    ANY_HAMILTONIAN,
    HAMILTONS_RATES,
    ONE_PAIR,
    PARTICLE,
    TWO_PAIRS,
    UNIT_OSCILLATOR,
    UNIT_PENDULUM,
    WITNESS,
    energy,
    m,
    scattered,
    v,
    v1,
    v2,
    x,
    x1,
    x2,
)
from physaudit.audits.sources import COMMENT
from physaudit.fitness import residuals
from physaudit.fitness.formal import along, any_motion
from physaudit.fitness.scoring import score
from physaudit.formula.arithmetic import substitute
from physaudit.formula.calculus import derivative, time_derivative
from physaudit.formula.parser import parse
from physaudit.formula.tree import Formula, Symbol, general, total
from physaudit.mechanics.catalogue import system
from physaudit.mechanics.trajectory import Pairs
from physaudit.review.claims import CONDITIONAL, HOLDS, claim
from physaudit.review.evidence import Evidence

CANONICAL_PAIRS = (("q1", "p1"), ("q2", "p2"))


def misfit(f: Formula, rates: Mapping[str, Formula], pairs: Pairs = ONE_PAIR) -> Formula:
    """Σ HQ² + HP², which is 0 just where a row of HFit is."""
    jet = along(f, rates)
    terms = (residuals.hamilton_q, residuals.hamilton_p)
    return total(term(jet, *pair) ** 2 for pair in pairs for term in terms)


@claim(
    "hq-hp-hamilton",
    COMMENT.states("Section 4, before Eq. 11"),
    "The Hamiltonian, as a function of positions and velocities, makes every HQ and HP vanish.",
    expect=CONDITIONAL,
)
def test_hamiltons_equations(evidence: Evidence) -> None:
    momenta = evidence.provided("The second variable of each pair is the momentum.")
    momenta.equal(
        "For a general H in two degrees of freedom, the sum of all HQ² and HP² is 0.",
        misfit(ANY_HAMILTONIAN, HAMILTONS_RATES, CANONICAL_PAIRS),
        called=r"\sum_i (HQ_i^2 + HP_i^2)",
    )
    pendulum = system("double-pendulum-momenta").with_values()
    momenta.computed(
        "In angles and momenta, the double pendulum's Hamiltonian has HFit = 0 to within 10⁻⁹.",
        abs(score("hfit", energy(pendulum), scattered(pendulum)).value) < 1e-9,
    )
    evidence.against.equal(
        "In velocities, the energy of a mass m leaves HQ = (m − 1) v.",
        residuals.hamilton_q(along(energy(PARTICLE), PARTICLE.rates), "x", "v"),
        (m - 1) * v,
        called="HQ",
    )


@claim(
    "hfit-zero-conserved",
    COMMENT.states("Section 4, after Eq. 11"),
    "If HFit(f) is zero along a trajectory, f is conserved along it.",
    expect=HOLDS,
    headline="A formula with HFit = 0 is conserved along that trajectory.",
)
def test_zero_means_conserved(evidence: Evidence) -> None:
    F, motion = general("f", x1, x2, v1, v2), any_motion("x1", "x2", "v1", "v2")
    f = along(F, motion)
    evidence.in_favour.equal(
        "For a general f and any motion, df/dt is the sum of x' HP + v' HQ over the pairs.",
        time_derivative(F, motion),
        total(
            motion[q] * residuals.hamilton_p(f, q, w) + motion[w] * residuals.hamilton_q(f, q, w)
            for q, w in TWO_PAIRS
        ),
    )


@claim(
    "hfit-unique",
    COMMENT.states("Sections 1 and 4"),
    "The formula with HFit = 0 is the system's unique Hamiltonian.",
    expect=CONDITIONAL,
    headline="HFit fixes H only up to a constant, on many orbits, and where momentum is velocity.",
)
def test_uniqueness(evidence: Evidence) -> None:
    unique = evidence.provided(
        "The data fill a connected open set of states, a Hamiltonian exists in the given "
        "variables, and an added constant is ignored."
    )
    g = general("g", *map(Symbol, HAMILTONS_RATES))
    unique.equal(
        "Write any f as H + g, for a general H in two degrees of freedom. Then the sum of all HQ² "
        "and HP² is the squared gradient of g. It vanishes on a connected open set only if g is "
        "constant there.",
        misfit(ANY_HAMILTONIAN + g, HAMILTONS_RATES, CANONICAL_PAIRS),
        total(derivative(g, z) ** 2 for z in HAMILTONS_RATES),
        called=r"\sum_i (HQ_i^2 + HP_i^2)",
    )

    H = energy(UNIT_OSCILLATOR)
    rival = H + x * (H - parse("1/2")) ** 2
    evidence.against.equal(
        "One orbit is not enough. On the unit oscillator's orbit x = cos t, v = −sin t, the "
        "formula "
        "$`H + x (H - 1/2)^2`$ also has HQ = HP = 0.",
        substitute(
            misfit(rival, UNIT_OSCILLATOR.rates), {"x": parse("cos(t)"), "v": parse("-sin(t)")}
        ),
        called="HQ^2 + HP^2",
    )
    evidence.against.unequal(
        "Off that orbit it is not even conserved.",
        UNIT_OSCILLATOR.rate_of(rival),
        at={"x": 1, "v": 1},
        called=r"\frac{df}{dt}",
    )
    evidence.against.equal(
        "A zero does not even show that the system is Hamiltonian. Under pure friction, v' = −v, "
        "the formula v (x + v) has HQ = HP = 0 on the motion x = exp(−t).",
        substitute(
            misfit(v * (x + v), {"x": v, "v": -v}), {"x": parse("exp(-t)"), "v": parse("-exp(-t)")}
        ),
        called="HQ^2 + HP^2",
    )
    evidence.against.unequal(
        "And there may be no such f at all. HQ = HP = 0 on an open set forces each acceleration to "
        "be free of the velocities. For the double pendulum, ∂w₁'/∂w₂ is not 0.",
        derivative(UNIT_PENDULUM.rates["w1"], "w2"),
        at=WITNESS,
        called=r"\frac{\partial {w_1}'}{\partial w_2}",
    )


@claim(
    "hfit-scale",
    COMMENT.states("Section 4, after Eq. 11"),
    "HFit finds the Hamiltonian at its proper scale.",
    expect=CONDITIONAL,
)
def test_scale(evidence: Evidence) -> None:
    unit_mass = evidence.provided("The mass is 1, or momenta are measured.")
    H, c = energy(UNIT_OSCILLATOR), parse("c")
    unit_mass.equal(
        "For the unit oscillator, c H fits only if c = 1.",
        misfit(c * H, UNIT_OSCILLATOR.rates),
        (c - 1) ** 2 * (x**2 + v**2),
    )
    states = scattered(UNIT_OSCILLATOR)
    by_hand = -np.mean(np.log(1 + 2 * abs(states.values["v"]) + 2 * abs(states.values["x"])))
    unit_mass.computed(
        f"HFit(3H) is {by_hand:.3f}, as Eq. 11 gives by hand: the mean of −log(1 + 2|v| + 2|x|).",
        np.isclose(score("hfit", 3 * H, states).value, by_hand, rtol=1e-12),
    )
    evidence.against.equal(
        "For a mass m in any potential, the perfect fit is H/m, not H.",
        misfit(energy(PARTICLE) / m, PARTICLE.rates),
        called="HQ^2 + HP^2",
    )


@claim(
    "hfit-generalized-coordinates",
    COMMENT.prompts("Section 4, after Eq. 11"),
    "Given positions and velocities of a conservative system, some formula has HFit = 0.",
    expect=CONDITIONAL,
)
def test_existence(evidence: Evidence) -> None:
    U = general("U", x1, x2)
    rates = {"x1": v1, "x2": v2, "v1": -derivative(U, "x1"), "v2": -derivative(U, "x2")}
    evidence.provided("The accelerations are minus the gradient of one function U(x).").equal(
        "Then v₁²/2 + v₂²/2 + U fits, for any U.",
        misfit(v1**2 / 2 + v2**2 / 2 + U, rates, TWO_PAIRS),
        called=r"\sum_i (HQ_i^2 + HP_i^2)",
    )
    springs = system("coupled-springs").rates
    evidence.against.equal(
        "Two unequal masses joined by a spring have no such U: their accelerations have a curl.",
        derivative(springs["v2"], "x1") - derivative(springs["v1"], "x2"),
        "k2*(m1 - m2)/(m1*m2)",
    )
