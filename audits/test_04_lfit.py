"""The Lagrangian fitness, LFit (Eqs. 9 and 10).

The Comment proposes to find Lagrangians by rewarding a small Euler-Lagrange residual. The equation
is right, and the true Lagrangian does score best. But so do formulas that say nothing, because
nothing fixes the scale of f.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from physaudit.audits.notation import (
    ANY_FORCE,
    TWO_PAIRS,
    UNIT_OSCILLATOR,
    lagrangian,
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
from physaudit.mechanics import catalogue
from physaudit.mechanics.simulation import simulate
from physaudit.mechanics.system import from_lagrangian
from physaudit.review.claims import CONDITIONAL, FALSE, HOLDS, claim
from physaudit.review.evidence import Evidence


def euler_lagrange(f: Formula, rates: Mapping[str, Formula] = ANY_FORCE) -> Formula:
    residual: Formula = residuals.euler_lagrange(along(f, rates), "x", "v")
    return residual


@claim(
    "eq9-chain-rule",
    COMMENT.states("Eq. 9"),
    "For an L of coordinates and velocities alone, Eq. 9 is the Euler-Lagrange equation written "
    "out. (A ∂ that is missing from its second denominator is read as a misprint.)",
    expect=HOLDS,
)
def test_expansion(evidence: Evidence) -> None:
    L, motion = general("L", x1, x2, v1, v2), any_motion("x1", "x2", "v1", "v2")
    for q, w in TWO_PAIRS:
        momentum = derivative(L, w)
        printed = (
            total(derivative(momentum, x_j) * motion[x_j] for x_j, _ in TWO_PAIRS)
            + total(derivative(momentum, v_j) * motion[v_j] for _, v_j in TWO_PAIRS)
            - derivative(L, q)
        )
        evidence.in_favour.equal(
            f"For a general L, d/dt ∂L/∂{w} − ∂L/∂{q} equals the printed sums.",
            residuals.euler_lagrange(along(L, motion), q, w),
            printed,
        )
    timed = from_lagrangian("exp(t)*(v^2 - x^2)/2")
    evidence.besides.equal(
        "The assumption matters. With explicit time, $`L = e^t (v^2 - x^2)/2`$ leaves a remainder.",
        euler_lagrange(lagrangian(timed), timed.rates),
        "-v*exp(t)",
    )


@claim(
    "lfit-true-lagrangian",
    COMMENT.states("Eq. 10"),
    "On a system's own trajectory its Lagrangian has LFit = 0, the highest possible.",
    expect=CONDITIONAL,
)
def test_true_lagrangian_scores_zero(evidence: Evidence) -> None:
    exact = evidence.provided("The rates are exact, and every force has a potential.")
    anything = from_lagrangian(general("L", x, v))
    exact.equal(
        "For a general L(x, v), Eq. 9 vanishes on the motions of L.",
        euler_lagrange(lagrangian(anything), anything.rates),
    )
    systems = [s.with_values() for s in map(catalogue.system, catalogue.NAMES) if s.lagrangian]
    values = [score("lfit", lagrangian(s), scattered(s)).value for s in systems]
    exact.computed(
        f"LFit is 0 to within 10⁻⁹ for each of {len(systems)} systems, from uniform acceleration "
        "to the triple pendulum.",
        np.max(np.abs(values)) < 1e-9,
    )
    evidence.against.equal(
        "Friction, −c v, is left over in the residual of T − V.",
        euler_lagrange(parse("m*v^2/2 - k*x^2/2"), catalogue.system("damped-oscillator").rates),
        "-c*v",
    )


@claim(
    "lfit-finds-lagrangian",
    COMMENT.states("Section 4"),
    "Searching for the highest LFit finds the system's Lagrangian.",
    expect=FALSE,
    headline="LFit's best formula need not be a Lagrangian: constants and tiny ones tie or win.",
)
def test_maximising_lfit(evidence: Evidence) -> None:
    f, epsilon = general("f", x, v), Symbol("epsilon")
    evidence.against.equal(
        "A constant has no residual, on any data.", euler_lagrange(Symbol("c")), called="EL(c)"
    )
    evidence.against.equal(
        "Nor has the total derivative of any F(x), whenever v is the rate of x.",
        euler_lagrange(time_derivative(general("F", x), ANY_FORCE)),
        called="EL(v F_x)",
    )
    evidence.against.equal(
        "The residual of εf is ε times that of f, so any formula nears the top score as it "
        "shrinks.",
        euler_lagrange(epsilon * f),
        epsilon * euler_lagrange(f),
        called=r"EL(\epsilon f)",
    )

    orbit = simulate(UNIT_OSCILLATOR, rows=300)
    acceleration = orbit.rates["v"] + np.random.default_rng(0).normal(0, 0.01, len(orbit))
    noisy = replace(orbit, rates={**orbit.rates, "v": acceleration})
    rivals = ["(v^2 - x^2)/2", "1", "x*v", "(v^2 + x^2)/2", "1e-6*(v^2 + x^2)/2"]
    truth, constant, gauge, wrong, tiny = (score("lfit", f, noisy).value for f in rivals)
    evidence.against.computed(
        "With any noise they win outright. In the table, only the first formula is a Lagrangian of "
        "the oscillator.",
        wrong < truth < min(constant, gauge, tiny),
    )
    by_hand = -np.mean(np.log(1 + abs(acceleration - orbit.values["x"])))
    evidence.besides.computed(
        "The fourth score agrees with Eq. 10 worked by hand, the mean of −log(1 + |v' − x|).",
        np.isclose(wrong, by_hand, rtol=1e-12),
    )
    evidence.table(
        "LFit on a simulated unit oscillator, with noise of 0.01 on the acceleration:",
        {"Formula": [parse(f) for f in rivals], "LFit": [truth, constant, gauge, wrong, tiny]},
    )


@claim(
    "lagrangian-unique",
    COMMENT.prompts("Eq. 10"),
    "Apart from its scale and total derivatives, a system has only one Lagrangian.",
    expect=FALSE,
)
def test_inequivalent_lagrangians(evidence: Evidence) -> None:
    other = parse("v^4/12 + x^2*v^2/2 - x^4/4")
    evidence.against.equal(
        "The unit oscillator also solves Eq. 9 for $`v^4/12 + x^2 v^2/2 - x^4/4`$.",
        euler_lagrange(other, UNIT_OSCILLATOR.rates),
    )
    evidence.against.unequal(
        "Scaling T − V or adding a total derivative keeps ∂²L/∂v² constant. Here it varies with x.",
        derivative(derivative(derivative(other, "v"), "v"), "x"),
    )


@claim(
    "lfit-generalized-coordinates",
    COMMENT.states("Section 4"),
    "The Euler-Lagrange test can be made in generalized coordinates.",
    expect=HOLDS,
)
def test_change_of_coordinates(evidence: Evidence) -> None:
    q, w = Symbol("q"), Symbol("w")
    motion = {**any_motion("w"), "q": w}
    position = general("phi", q)
    velocity = time_derivative(position, motion)
    change = {"x": position, "v": velocity, "v'": time_derivative(velocity, motion)}
    L = general("L", x, v)
    evidence.in_favour.equal(
        "For a general L and any change of coordinate x = φ(q), the residual in q is φ' times the "
        "residual in x. So they vanish together.",
        residuals.euler_lagrange(along(substitute(L, change), motion), "q", "w"),
        derivative(position, "q") * substitute(euler_lagrange(L), change),
        called="EL_q",
    )
