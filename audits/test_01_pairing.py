r"""The pairing fitness (Eqs. 1 to 5).

The Comment argues that Schmidt and Lipson's fitness, as it reads their supplement, gives every
formula the same score. The algebra is right wherever the score has a value. In one degree of
freedom it has none for the very laws that are sought. Below, a prime is a time derivative, a
subscript is a partial derivative, and $`S = f_x x' + f_y y'`$.
"""

from itertools import combinations
from random import Random

import numpy as np

from physaudit.audits.notation import (
    COMPOUND_PENDULUM,
    PARTICLE,
    PARTICLES,
    UNIT_OSCILLATOR,
    UNIT_PENDULUM,
    WITNESS,
    energy,
    lagrangian,
    scattered,
    x,
    y,
)
from physaudit.audits.sources import COMMENT
from physaudit.fitness import residuals
from physaudit.fitness.formal import along, any_motion
from physaudit.fitness.scoring import score
from physaudit.formula.arithmetic import substitute
from physaudit.formula.calculus import derivative, time_derivative
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.parser import parse
from physaudit.formula.tree import ZERO, Symbol, general
from physaudit.genetic.algorithm import create
from physaudit.review.claims import CONDITIONAL, HOLDS, NOT_CHECKABLE, claim
from physaudit.review.evidence import Evidence

z, w = Symbol("z"), Symbol("w")
F = general("f", x, y, z, w)
MOTION = any_motion("x", "y", "z", "w")
x_dot, y_dot, z_dot, w_dot = MOTION.values()
S = derivative(F, "x") * x_dot + derivative(F, "y") * y_dot

EQ4 = parse("w1^2 + w2^2 + w1*w2*cos(th1 - th2) - cos(th1) - cos(th2)")
ANGLES = any_motion("th1", "th2")


@claim(
    "eq1-defined",
    COMMENT.states("Eq. 1"),
    "The paired derivatives δf/δx and δf/δy are quantities along the trajectory.",
    expect=CONDITIONAL,
)
def test_paired_derivatives(evidence: Evidence) -> None:
    f = along(F, MOTION)
    moving = evidence.provided("Neither x nor y is at a turning point.")
    moving.equal("δf/δx is S/x'.", residuals.paired_derivative(f, "x", ["y"]), S / x_dot)
    moving.equal("δf/δy is S/y'.", residuals.paired_derivative(f, "y", ["x"]), S / y_dot)

    turning = along(F, {**MOTION, "x": ZERO})
    evidence.against.undefined(
        "Where x' = 0, as happens twice in each period of an oscillation, δf/δx has no value.",
        residuals.paired_derivative(turning, "x", ["y"]),
    )


@claim(
    "eq3-identity",
    COMMENT.states("Eq. 3"),
    "For every f and every pair of variables, the pairing ratio equals dx/dy at all points.",
    expect=CONDITIONAL,
    headline="The pairing ratio is dx/dy for every f, except where it is 0/0, as it is for the "
    "energy in one degree of freedom.",
)
def test_ratio_is_the_slope(evidence: Evidence) -> None:
    evidence.provided("x' ≠ 0, y' ≠ 0 and S ≠ 0.").equal(
        "For a general f, with any further variables as bystanders:",
        residuals.pairing_ratio(along(F, MOTION), "x", "y"),
        x_dot / y_dot,
    )
    evidence.against.undefined(
        "In one degree of freedom S is df/dt. So for the energy of a mass m in any potential, the "
        "ratio is 0/0 at every point.",
        residuals.pairing_ratio(along(energy(PARTICLE), PARTICLE.rates), "x", "v"),
    )
    evidence.against.undefined(
        "With two masses in any potential, the energy gives 0/0 on the pair (x1, v1).",
        residuals.pairing_ratio(along(energy(PARTICLES), PARTICLES.rates), "x1", "v1"),
    )
    evidence.against.undefined(
        "So does any f that contains neither x nor y.",
        residuals.pairing_ratio(along(general("f", z, w), MOTION), "x", "y"),
    )
    evidence.besides.equal(
        "Wherever it is defined, the term inside Eq. 2 therefore vanishes, and Eq. 2 is flat.",
        residuals.pairing(along(F, MOTION), "x", "y"),
    )


@claim(
    "eq2-flat",
    COMMENT.states("Eq. 2"),
    "The fitness of Eq. 2 is zero for every function f.",
    expect=CONDITIONAL,
)
def test_flat_fitness(evidence: Evidence) -> None:
    defined = evidence.provided("Eq. 3's conditions hold on every row and for every pair.")
    f = along(F, MOTION)
    defined.equal(
        "For a general f of four variables, the residuals of all six pairs vanish, and log 1 = 0.",
        sum(residuals.pairing(f, a, b) ** 2 for a, b in combinations(MOTION, 2)),
        called=r"\sum_{\text{pairs}} \left(\frac{dx}{dy} - \frac{\delta x}{\delta y}\right)^2",
    )
    states, rng = scattered(UNIT_PENDULUM), Random(0)
    variables = [Symbol(name) for name in states.variables]
    drawn = [create(variables, rng, 1.5) for _ in range(60)]
    values = [s.value for f in drawn if (s := score("pairing", f, states)).value is not None]
    defined.computed(
        f"Of {len(drawn)} random formulas on a double pendulum, {len(values)} have a score, and "
        "each of those is 0 to within 10⁻⁹.",
        len(values) >= 10 and np.max(np.abs(values)) < 1e-9,
    )

    H, states = energy(UNIT_OSCILLATOR), scattered(UNIT_OSCILLATOR)
    true_law = score("pairing", H / 7, states)
    evidence.against.computed(
        f"A multiple of the oscillator's energy has no score: all {true_law.rows} rows are 0/0.",
        true_law.undefined_rows == true_law.rows,
    )
    term = residuals.pairing(along(H / 7, UNIT_OSCILLATOR.rates), "x", "v")
    rounding = np.abs(evaluate_floats(term, states.values))
    evidence.besides.computed(
        "Plain floating point hides this. It turns many of those rows into residuals above 0.01, "
        "so a naive program ranks the true law below junk.",
        np.count_nonzero(rounding > 0.01) > 10,
    )


@claim(
    "eq2-is-their-fitness",
    COMMENT.states("Section 2"),
    "Eq. 2, with Eq. 1, is the fitness that Schmidt and Lipson's supplement defines.",
    expect=NOT_CHECKABLE,
)
def test_reading_of_the_supplement(evidence: Evidence) -> None:
    evidence.not_checkable(
        "The supplement was not at hand, and its authors dispute this reading. "
        "[grouped-pairing](#grouped-pairing) shows that a nearby reading is not flat."
    )


@claim(
    "eq4-hamiltonian",
    COMMENT.states("Eq. 4, quoting Schmidt and Lipson"),
    "The function of Eq. 4 is the Hamiltonian of a double pendulum.",
    expect=CONDITIONAL,
)
def test_example_is_a_double_pendulum(evidence: Evidence) -> None:
    compound = evidence.provided(
        "The arms are extended bodies, and the Hamiltonian means the energy in angles and "
        "velocities."
    )
    # Each arm: mass, pivot to centre of mass, inertia about that centre. Gravity and l1 are 1.
    arms = {"m1": "1", "c1": "1/4", "J1": "19/16", "m2": "3/4", "c2": "4/3", "J2": "2/3"}
    shape = {"A": "J1 + m1*c1^2 + m2", "B": "J2 + m2*c2^2", "C": "m2*c2"}
    shape |= {"D": "m1*c1 + m2", "E": "m2*c2"}
    numbers = {name: parse(value) for name, value in arms.items()}
    real = COMPOUND_PENDULUM.with_values(
        {name: substitute(parse(value), numbers) for name, value in shape.items()}
    )
    compound.equal(
        "Take gravity and the first arm's length as 1, masses 1 and 3/4, centres of mass at 1/4 "
        "and "
        "4/3, and inertias 19/16 and 2/3 about them. The energy of that pendulum is Eq. 4.",
        energy(real),
        EQ4,
        called="T + V",
    )
    compound.equal("Eq. 4 is then conserved.", real.rate_of(EQ4), called=r"\frac{df}{dt}")

    evidence.against.equal(
        r"Write an energy as $`A w_1^2/2 + B w_2^2/2 + C w_1 w_2 \cos(\theta_1 - \theta_2) - "
        r"D \cos\theta_1 - E \cos\theta_2`$. Point masses always give AE = CD, at any scale. "
        "Eq. 4 has AE = 2 and CD = 1.",
        parse("(m1 + m2)*l1^2 * m2*g*l2"),
        parse("m2*l1*l2 * (m1 + m2)*g*l1"),
        called="AE = CD",
    )
    evidence.against.unequal(
        "For unit point masses, lengths and gravity, Eq. 4 changes in time.",
        UNIT_PENDULUM.rate_of(EQ4),
        at=WITNESS,
        called=r"\frac{df}{dt}",
    )


@claim(
    "eq5-expansion",
    COMMENT.states("Eq. 5"),
    "Eq. 5 is what Eq. 1 gives for the function of Eq. 4 and the two angles.",
    expect=HOLDS,
)
def test_worked_derivatives(evidence: Evidence) -> None:
    f = along(EQ4, ANGLES)
    evidence.in_favour.equal(
        "The first line:",
        residuals.paired_derivative(f, "th1", ["th2"]),
        "-w1*w2*sin(th1 - th2)*(1 - th2'/th1') + sin(th1) + th2'/th1'*sin(th2)",
        called=r"\frac{\delta f}{\delta \theta_1}",
    )
    evidence.in_favour.equal(
        "The second line:",
        residuals.paired_derivative(f, "th2", ["th1"]),
        "-w1*w2*sin(th1 - th2)*(th1'/th2' - 1) + th1'/th2'*sin(th1) + sin(th2)",
        called=r"\frac{\delta f}{\delta \theta_2}",
    )


@claim(
    "eq5-proves-nothing",
    COMMENT.states("Section 2, after Eq. 5"),
    "The ratio of the two lines of Eq. 5 is the slope of the angles, as it would be for any f.",
    expect=CONDITIONAL,
)
def test_worked_ratio(evidence: Evidence) -> None:
    defined = evidence.provided("Both angles move, and f changes with them (S ≠ 0).")
    for name, f in (("Eq. 4", EQ4), ("a formula that is no law", parse("th1*th2^3 + w1"))):
        ratio = residuals.pairing_ratio(along(f, ANGLES), "th1", "th2")
        defined.equal(
            f"For {name}:",
            ratio,
            "th1'/th2'",
            called=r"\frac{\delta f / \delta \theta_2}{\delta f / \delta \theta_1}",
        )
    evidence.against.undefined(
        "For f = w1 + w2 the ratio is 0/0.",
        residuals.pairing_ratio(along(parse("w1 + w2"), ANGLES), "th1", "th2"),
    )


@claim(
    "grouped-pairing",
    COMMENT.prompts("Eq. 1"),
    "If x moves only with z, and y only with w, the pairing ratio is −dx/dy just when f is "
    "conserved.",
    expect=CONDITIONAL,
    headline="A nearby reading of Eq. 1, with the variables in two groups, is not flat.",
)
def test_grouped_reading(evidence: Evidence) -> None:
    defined = evidence.provided("x' ≠ 0, y' ≠ 0, and f changes with x's own group.")
    share = derivative(F, "x") * x_dot + derivative(F, "z") * z_dot
    defined.equal(
        "For a general f, the residual is a multiple of df/dt.",
        residuals.grouped(along(F, MOTION), ["x", "z"], ["y", "w"]),
        x_dot / y_dot * time_derivative(F, MOTION) / share,
    )
    states = scattered(UNIT_PENDULUM)
    rivals = {
        "energy": energy(UNIT_PENDULUM),
        "Lagrangian": lagrangian(UNIT_PENDULUM),
        "Eq. 4": EQ4,
    }
    law, *others = (score("grouped", f, states).value for f in rivals.values())
    defined.computed(
        "On a double pendulum the energy scores 0 to within 10⁻⁹, while the Lagrangian scores "
        f"{others[0]:.2f} and Eq. 4 scores {others[1]:.2f}.",
        abs(law) < 1e-9 and max(others) < -0.1,
    )
    evidence.against.undefined(
        "Grouping each coordinate with its velocity gives 0/0 for the energy of two masses in any "
        "potential.",
        residuals.grouped(along(energy(PARTICLES), PARTICLES.rates), ["x1", "v1"], ["x2", "v2"]),
    )
