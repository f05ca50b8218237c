r"""The ratio fitness with the minus sign (Eq. 8), and the double pendulum.

The Comment says that the minus sign finds only Lagrangians of a special form, and not a double
pendulum's. The second part is right. Eq. 8 has a sign error, the special form is not necessary,
and the double pendulum's energy fails the same test.

Write $`u_z = f_z z'`$. Then Eq. 6 is $`(u_y \pm u_x)/(f_x y')`$, so a pair can pass only if
$`u_y \pm u_x = 0`$. The double pendulum's kinetic energy is
$`A w_1^2/2 + B w_2^2/2 + C w_1 w_2 \cos(\theta_1 - \theta_2)`$, and its potential is
$`-D \cos\theta_1 - E \cos\theta_2`$.
"""

from collections.abc import Callable
from itertools import combinations, product

from physaudit.audits.notation import (
    ANY_HAMILTONIAN,
    COMPOUND_PENDULUM,
    HAMILTONS_RATES,
    PARTICLE,
    PARTICLES,
    TWO_PAIRS,
    UNIT_OSCILLATOR,
    UNIT_PENDULUM,
    WITNESS,
    V,
    energy,
    lagrangian,
    m,
    scattered,
    v,
    x,
    y,
)
from physaudit.audits.sources import COMMENT
from physaudit.fitness import residuals
from physaudit.fitness.formal import along, any_motion
from physaudit.fitness.scoring import score
from physaudit.formula.arithmetic import substitute
from physaudit.formula.calculus import derivative
from physaudit.formula.parser import parse
from physaudit.formula.tree import PI, Formula, Symbol, general, number, total
from physaudit.mechanics.system import System, from_lagrangian
from physaudit.proof.prover import exact_value
from physaudit.review.claims import FALSE, HOLDS, claim
from physaudit.review.evidence import Argument, Evidence

SIGNS = {"+": (1, residuals.ratio_plus), "−": (-1, residuals.ratio_minus)}
FORMS = ("ratio-plus", "ratio-minus")


@claim(
    "sign-changes-terms",
    COMMENT.states("footnote 1, quoting Schmidt and Lipson"),
    "Negating the slope can change the signs of terms in the best law, as between H and L.",
    expect=HOLDS,
)
def test_sign_flip(evidence: Evidence) -> None:
    motion = any_motion("x", "v")
    evidence.in_favour.equal(
        "For a mass in any potential, on any data, the plus form for H is minus the minus form for "
        "L.",
        residuals.ratio_plus(along(energy(PARTICLE), motion), "x", "v"),
        -residuals.ratio_minus(along(lagrangian(PARTICLE), motion), "x", "v"),
        called=r"\frac{H_v}{H_x} + \frac{x'}{v'}",
    )
    of_H, of_L = (along(f(PARTICLE), motion) for f in (energy, lagrangian))
    evidence.besides.equal(
        "The footnote's other variant takes absolute values. Then H and L cannot be told apart, "
        "since their ratios have the same square.",
        (of_H.partial("v") / of_H.partial("x")) ** 2,
        (of_L.partial("v") / of_L.partial("x")) ** 2,
        called=r"(H_v/H_x)^2",
    )


@claim(
    "eq8-sign",
    COMMENT.states("Eq. 8"),
    "For L = m y²/2 − V, the minus form is Newton's second law, m y' = +∂V/∂x.",
    expect=FALSE,
    headline="Eq. 8 has the wrong sign. With m y' = −∂V/∂x, the argument around it stands.",
)
def test_newtons_law_as_printed(evidence: Evidence) -> None:
    motion = {**any_motion("y"), "x": y}
    minus_form = residuals.minus_form(along(m * y**2 / 2 - V, motion), "x", "y")
    evidence.against.equal(
        "For any V, the minus form is y times m y' + ∂V/∂x. So for y ≠ 0 it says m y' = −∂V/∂x.",
        minus_form,
        y * residuals.newton(along(V, motion), m, "x", "y"),
    )
    evidence.against.equal(
        "On the true motion, Eq. 8 as printed leaves −2 ∂V/∂x.",
        residuals.newton_as_printed(along(V, PARTICLE.rates), m, "x", "v"),
        -2 * derivative(V, "x"),
    )
    evidence.against.unequal(
        "For the unit oscillator, with V = x²/2, that is not zero.",
        residuals.newton_as_printed(along(x**2 / 2, UNIT_OSCILLATOR.rates), 1, "x", "v"),
    )
    evidence.besides.equal(
        "The corrected equation holds on the true motion.",
        residuals.newton(along(V, PARTICLE.rates), m, "x", "v"),
    )


@claim(
    "eq8-special-lagrangians",
    COMMENT.states("Section 3, before Eq. 8"),
    "If the kinetic energy is a sum of terms m v²/2, the Lagrangian solves the minus form.",
    expect=HOLDS,
    headline="The minus sign does find the Lagrangian of masses in Cartesian coordinates.",
)
def test_point_masses(evidence: Evidence) -> None:
    L = along(lagrangian(PARTICLES), PARTICLES.rates)
    for pair in TWO_PAIRS:
        evidence.in_favour.equal(
            f"For any two masses in any potential, on the pair ({', '.join(pair)}):",
            residuals.minus_form(L, *pair),
        )
    motion = {**any_motion("y"), "x": y}
    f = along(general("f", x, y), motion)
    evidence.in_favour.equal(
        "The minus form is Eq. 6 with the minus sign, times its denominators.",
        residuals.ratio_minus(f, "x", "y") * f.partial("x") * f.rate("y"),
        residuals.minus_form(f, "x", "y"),
    )


@claim(
    "eq8-only-special",
    COMMENT.states("Section 3, after Eq. 8"),
    "If the kinetic energy is not of that form, Eq. 6 will not find a Lagrangian.",
    expect=FALSE,
    headline="Eq. 6 can find Lagrangians of other forms: Kepler's in polar coordinates passes.",
)
def test_other_kinetic_energies(evidence: Evidence) -> None:
    kepler = from_lagrangian("(r_dot^2 + r^2*phi_dot^2)/2 + mu/r")
    evidence.against.equal(
        "Kepler's Lagrangian in polar coordinates passes on the pair (r, r'), and one pair "
        "suffices.",
        residuals.ratio_minus(along(lagrangian(kepler), kepler.rates), "r", "r_dot"),
    )
    relativistic = from_lagrangian("-(1 + x1^2 + 2*x2^2)*sqrt(1 - v1^2 - v2^2)")
    for pair in TWO_PAIRS:
        evidence.against.equal(
            f"So does $`L = -(1 + x_1^2 + 2 x_2^2) \\sqrt{{1 - v_1^2 - v_2^2}}`$, on "
            f"({', '.join(pair)}).",
            residuals.minus_form(along(lagrangian(relativistic), relativistic.rates), *pair),
            called="v' L_v - v L_x",
        )
    anything = from_lagrangian(general("L", x, v))
    L = lagrangian(anything)
    evidence.besides.equal(
        "The exact criterion, here for a general L(x, v): the minus form is −v² d/dt(p/v), with p "
        "the momentum. A Lagrangian passes just when p/v is a constant of motion.",
        residuals.minus_form(along(L, anything.rates), "x", "v"),
        -(v**2) * anything.rate_of(derivative(L, "v") / v),
    )
    varying = from_lagrangian(general("m", x) * v**2 / 2 - V)
    evidence.besides.equal(
        "So the Comment is right about a mass that depends on position.",
        residuals.minus_form(along(lagrangian(varying), varying.rates), "x", "v"),
        -derivative(general("m", x), "x") * v**3,
    )


@claim(
    "eq8-double-pendulum",
    COMMENT.states("Section 3, after Eq. 8"),
    "The double pendulum's Lagrangian, T − V, cannot be found with Eq. 6.",
    expect=HOLDS,
    headline="Eq. 6 cannot find the double pendulum's Lagrangian, for any pair or parameters.",
)
def test_double_pendulum_lagrangian(evidence: Evidence) -> None:
    fails_every_pair(evidence, evidence.in_favour, lagrangian)


@claim(
    "eq6-double-pendulum-energy",
    COMMENT.states("Section 3, after Eq. 8"),
    "Eq. 6 admits the double pendulum's energy, which may be why that was found and the Lagrangian "
    "was not.",
    expect=FALSE,
    headline="In the measured variables, the double pendulum's energy fails Eq. 6 just as L does.",
)
def test_double_pendulum_energy(evidence: Evidence) -> None:
    fails_every_pair(evidence, evidence.against, energy)
    evidence.besides.equal(
        "The Comment offers this explanation with a “perhaps”. It would be right in momenta, where "
        "every Hamiltonian passes; but the recordings hold angles and angular velocities.",
        residuals.ratio_plus(along(ANY_HAMILTONIAN, HAMILTONS_RATES), "q1", "p1"),
    )


def fails_every_pair(
    evidence: Evidence, argument: Argument, law: Callable[[System], Formula]
) -> None:
    """Twelve exact witnesses for one pendulum, and twelve more that serve for all of them."""
    unit = along(law(UNIT_PENDULUM), UNIT_PENDULUM.rates)
    state = {name: parse(value) for name, value in WITNESS.items()}
    rows, sums = [], []
    for (a, b), (symbol, (sign, residual)) in product(
        combinations(UNIT_PENDULUM.variables, 2), SIGNS.items()
    ):
        speeds, numerator, signed = signed_witness(law(COMPOUND_PENDULUM), a, b, sign)
        sums.append((numerator - signed) ** 2)
        rows.append(
            {
                "Pair": f"{a}, {b}",
                "Sign": symbol,
                "Eq. 6 at W": exact_value(residual(unit, a, b), state),
                "(w1, w2)": speeds,
                "Its numerator there": signed,
            }
        )
    argument.computed(
        "Take unit masses, lengths and gravity, and the state W with tan θ₁ = 3/4, tan θ₂ = 4/3 "
        "and "
        "w = (1, 2). For all six pairs and both signs, Eq. 6 is a fraction other than 0.",
        all(row["Eq. 6 at W"] for row in rows),
    )
    argument.equal(
        "Now take any A, B and E, and θ = (π/2, 0). At the speeds in the table, the numerator of "
        "Eq. 6 is the combination of C and D shown there, which is not 0 for any C, D > 0.",
        total(sums),
        called=r"\sum_{\text{rows}} (\text{numerator} - \text{entry})^2",
    )
    best = max(score(name, law(UNIT_PENDULUM), scattered(UNIT_PENDULUM)).value for name in FORMS)
    argument.computed(f"On exact data its best score is {best:.2f}, not 0.", best < -0.1)
    evidence.table("The witnesses:", rows)


def signed_witness(f: Formula, a: str, b: str, sign: int) -> tuple[object, Formula, Formula]:
    """Speeds at which u_b ± u_a is αC + βD, with α and β not of opposite signs and not both 0."""
    u = {z: derivative(f, z) * COMPOUND_PENDULUM.rates[z] for z in (a, b)}
    for w1, w2 in product((1, 2), (1, 2, -1, -2)):
        numerator = substitute(u[b] + sign * u[a], {"th1": PI / 2, "th2": 0, "w1": w1, "w2": w2})
        alpha, beta = (
            exact_value(
                numerator, {z: number(k) for z, k in zip("ABECD", (1, 1, 1, *CD), strict=True)}
            )
            for CD in ((1, 0), (0, 1))
        )
        if alpha is not None and beta is not None and alpha * beta >= 0 and (alpha or beta):
            return (w1, w2), numerator, alpha * Symbol("C") + beta * Symbol("D")
    raise AssertionError(f"no witness for the pair {a}, {b}")
