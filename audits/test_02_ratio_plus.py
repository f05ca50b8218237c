r"""The ratio fitness with the plus sign (Eqs. 6 and 7).

The Comment proposes Eq. 6 as the fitness that was probably used, and explains that it finds
functions of the Hamiltonian. That is right for masses in Cartesian coordinates, and wrong for
coupled inertia such as a double pendulum's. To score data, Eq. 6 is averaged as in Eq. 2, and the
best pair counts.
"""

from physaudit.audits.notation import (
    ANY_HAMILTONIAN,
    HAMILTONS_RATES,
    PARTICLE,
    PARTICLES,
    TWO_PAIRS,
    UNIT_PENDULUM,
    V2,
    WITNESS,
    energy,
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
from physaudit.formula.calculus import derivative, gradient, time_derivative
from physaudit.formula.parser import parse
from physaudit.formula.tree import ONE, general
from physaudit.mechanics.catalogue import system
from physaudit.mechanics.system import from_lagrangian
from physaudit.review.claims import CONDITIONAL, FALSE, HOLDS, NOT_CHECKABLE, claim
from physaudit.review.evidence import Evidence

F = general("f", x, y)
MOTION = any_motion("x", "y")
Y_IS_VELOCITY = {**MOTION, "x": y}
IMPOSTOR = parse("th1*w2 - th2*w1")


@claim(
    "eq6-two-variables",
    COMMENT.states("Eq. 6"),
    "With two variables and plain partial derivatives, a conservation law makes Eq. 6 vanish.",
    expect=CONDITIONAL,
)
def test_two_variables(evidence: Evidence) -> None:
    evidence.provided("The sign is plus, ∂f/∂x ≠ 0 and y' ≠ 0.").equal(
        "For a general f, Eq. 6 is a multiple of df/dt.",
        residuals.ratio_plus(along(F, MOTION), "x", "y"),
        time_derivative(F, MOTION) / (derivative(F, "x") * MOTION["y"]),
    )
    evidence.against.undefined(
        "A free particle conserves v, and for f = v Eq. 6 has no value.",
        residuals.ratio_plus(along(v, from_lagrangian(v**2 / 2).rates), "x", "v"),
    )


@claim(
    "eq6-was-used",
    COMMENT.states("Section 3"),
    "Eq. 6 is probably the fitness that Schmidt and Lipson used in their experiments.",
    expect=NOT_CHECKABLE,
)
def test_what_was_used(evidence: Evidence) -> None:
    evidence.not_checkable("It is offered as a conjecture, about a program that was not at hand.")


@claim(
    "eq6-singles-out-laws",
    COMMENT.prompts("Eq. 6"),
    "In several degrees of freedom, a formula that makes Eq. 6 vanish for some pair is a law.",
    expect=FALSE,
    headline="In two degrees of freedom, x₁v₂ − x₂v₁ gets Eq. 6's top score on any data.",
)
def test_impostors(evidence: Evidence) -> None:
    any_forces = {**any_motion("w1", "w2"), "th1": parse("w1"), "th2": parse("w2")}
    evidence.against.equal(
        "Whatever the forces, θ₁w₂ − θ₂w₁ solves the plus form on the pair (θ₁, θ₂).",
        residuals.ratio_plus(along(IMPOSTOR, any_forces), "th1", "th2"),
    )
    evidence.against.equal(
        "Likewise θ₁w₂ + θ₂w₁ solves the minus form.",
        residuals.ratio_minus(along(parse("th1*w2 + th2*w1"), any_forces), "th1", "th2"),
    )
    evidence.against.unequal(
        "A double pendulum does not conserve the first.",
        UNIT_PENDULUM.rate_of(IMPOSTOR),
        at=WITNESS,
        called=r"\frac{df}{dt}",
    )
    states = scattered(UNIT_PENDULUM)
    impostor, law = (
        score("ratio-plus", f, states).value for f in (IMPOSTOR, energy(UNIT_PENDULUM))
    )
    evidence.against.computed(
        f"On that pendulum it scores 0 to within 10⁻⁹, and the true energy scores {law:.2f}.",
        abs(impostor) < 1e-9 and law < -0.1,
    )


@claim(
    "eq7-from-eq6",
    COMMENT.states("Eq. 7"),
    "When y is the velocity of x, Eq. 6 with the plus sign vanishes just when Eq. 7 holds.",
    expect=CONDITIONAL,
)
def test_cleared_denominators(evidence: Evidence) -> None:
    f = along(F, Y_IS_VELOCITY)
    evidence.provided("∂f/∂x ≠ 0 and y' ≠ 0.").equal(
        "Eq. 6 times its two denominators is Eq. 7.",
        residuals.ratio_plus(f, "x", "y") * f.partial("x") * f.rate("y"),
        residuals.plus_form(f, "x", "y"),
    )
    constant = along(ONE, Y_IS_VELOCITY)
    evidence.against.equal(
        "A constant solves Eq. 7.", residuals.plus_form(constant, "x", "y"), called="y' f_y + y f_x"
    )
    evidence.against.undefined(
        "For a constant, Eq. 6 is 0/0.", residuals.ratio_plus(constant, "x", "y")
    )


@claim(
    "hamilton-in-velocities",
    COMMENT.states("Section 3, after Eq. 7"),
    "With y the velocity of x, the Hamiltonian obeys ∂H/∂x = −y' and ∂H/∂y = y.",
    expect=CONDITIONAL,
)
def test_hamiltons_equations_in_velocities(evidence: Evidence) -> None:
    unit_mass = evidence.provided("The momentum equals the velocity: unit mass.")
    light = PARTICLE.with_values({"m": 1})
    H_x, H_v = gradient(energy(light), ["x", "v"])
    unit_mass.equal(
        "In any potential, ∂H/∂x is minus the acceleration.",
        H_x,
        -light.rates["v"],
        called="H_x = -v'",
    )
    unit_mass.equal("And ∂H/∂v is the velocity.", H_v, v, called="H_v")
    evidence.against.unequal(
        "For a mass m, ∂H/∂v is m v.",
        derivative(energy(PARTICLE), "v"),
        v,
        positive=["m"],
        called="H_v = m v",
    )


@claim(
    "eq7-hamiltonian",
    COMMENT.states("Eq. 7"),
    "The Hamiltonian solves Eq. 7.",
    expect=CONDITIONAL,
    headline="The energy solves Eq. 7 in Cartesian coordinates, but not where inertia is coupled.",
)
def test_energy_solves_the_plus_form(evidence: Evidence) -> None:
    uncoupled = evidence.provided(
        "There is one degree of freedom, or the mass matrix is constant and diagonal."
    )
    anything = from_lagrangian(general("L", x, v))
    uncoupled.equal(
        "In one degree of freedom, for the energy of any Lagrangian:",
        residuals.plus_form(along(energy(anything), anything.rates), "x", "v"),
    )
    H = along(energy(PARTICLES), PARTICLES.rates)
    for pair in TWO_PAIRS:
        uncoupled.equal(
            f"For any two masses in any potential, on the pair ({', '.join(pair)}):",
            residuals.plus_form(H, *pair),
        )
    evidence.against.unequal(
        "The energy of the double pendulum, with unit parameters, fails on the pair (θ₁, w₁).",
        residuals.plus_form(along(energy(UNIT_PENDULUM), UNIT_PENDULUM.rates), "th1", "w1"),
        at=WITNESS,
        called=r"{w_1}' H_{w_1} + w_1 H_{\theta_1}",
    )


@claim(
    "eq7-coupled-linear",
    COMMENT.prompts("Eq. 7"),
    "The energy of coupled linear oscillators solves Eq. 7.",
    expect=CONDITIONAL,
)
def test_linear_systems(evidence: Evidence) -> None:
    springs = system("coupled-springs")
    evidence.provided("They are coupled by springs, not by inertia.").equal(
        "For any two masses and three springs:",
        residuals.plus_form(along(energy(springs), springs.rates), "x1", "v1"),
    )
    inertial = from_lagrangian("v1^2/2 + v2^2/2 + M*v1*v2 - x1^2/2 - x2^2/2")
    residual = residuals.plus_form(along(energy(inertial), inertial.rates), "x1", "v1")
    a1, a2 = inertial.rates["v1"], inertial.rates["v2"]
    evidence.against.equal(
        "A term M v₁v₂ in the kinetic energy leaves M (v₂a₁ − v₁a₂), with a the accelerations.",
        residual,
        parse("M") * (parse("v2") * a1 - parse("v1") * a2),
    )
    evidence.against.unequal(
        "That is not zero.", residual, at={"M": "1/2", "x1": 1, "x2": 0, "v1": 0, "v2": 1}
    )


@claim(
    "eq7-canonical",
    COMMENT.prompts("Eqs. 6 and 7"),
    "In coordinates and momenta, every Hamiltonian passes the plus test.",
    expect=CONDITIONAL,
)
def test_canonical_coordinates(evidence: Evidence) -> None:
    evidence.provided("The test is Eq. 6, with the measured rate of the coordinate.").equal(
        "For a general H in two degrees of freedom, on the pair (q₁, p₁):",
        residuals.ratio_plus(along(ANY_HAMILTONIAN, HAMILTONS_RATES), "q1", "p1"),
    )
    heavy = parse("p^2/(2*m) + x^2/2")
    evidence.against.unequal(
        "Eq. 7 read literally, with the momentum for y, already fails for an oscillator of mass m.",
        residuals.plus_form(along(heavy, {"x": parse("p/m"), "p": -x}), "x", "p"),
        positive=["m"],
    )


@claim(
    "eq7-g-of-h",
    COMMENT.states("Section 3, after Eq. 7"),
    "For any differentiable g, the function g(H) solves Eq. 7.",
    expect=CONDITIONAL,
)
def test_functions_of_the_energy(evidence: Evidence) -> None:
    solves = evidence.provided("H itself solves Eq. 7: see [eq7-hamiltonian](#eq7-hamiltonian).")
    H = general("H", x, y)
    g_prime = substitute(derivative(general("g", x), "x"), {"x": H})
    solves.equal(
        "For general g and H, the residual of g(H) is g'(H) times that of H.",
        residuals.plus_form(along(general("g", H), Y_IS_VELOCITY), "x", "y"),
        g_prime * residuals.plus_form(along(H, Y_IS_VELOCITY), "x", "y"),
    )
    solves.equal(
        "So it vanishes for any g, any two masses and any potential.",
        residuals.plus_form(along(general("g", energy(PARTICLES)), PARTICLES.rates), "x1", "v1"),
    )
    evidence.against.unequal(
        "For the double pendulum with unit parameters, H² fails, as H does.",
        residuals.plus_form(along(energy(UNIT_PENDULUM) ** 2, UNIT_PENDULUM.rates), "th1", "w1"),
        at=WITNESS,
        called=r"2 H ({w_1}' H_{w_1} + w_1 H_{\theta_1})",
    )


@claim(
    "g-of-h-conserved",
    COMMENT.states("Section 3, after Eq. 7"),
    "Every function g(H) of a Hamiltonian without explicit time is a constant of motion.",
    expect=HOLDS,
)
def test_functions_of_the_energy_are_conserved(evidence: Evidence) -> None:
    evidence.in_favour.equal(
        "For general g and H in two degrees of freedom, along Hamilton's equations, d/dt g(H) is "
        "0.",
        time_derivative(general("g", ANY_HAMILTONIAN), HAMILTONS_RATES),
    )


@claim(
    "high-fitness-is-g-of-h",
    COMMENT.states("Section 3, after Eq. 7"),
    "A high fitness under the plus sign should mean a law of the form g(H).",
    expect=CONDITIONAL,
)
def test_converse(evidence: Evidence) -> None:
    f = general("f", x, v)
    (f_x, f_v), (H_x, H_v) = (gradient(g, ["x", "v"]) for g in (f, energy(PARTICLE)))
    evidence.provided(
        "There is one degree of freedom, Eq. 7 holds on an open set, and the conclusion is local."
    ).equal(
        "Eq. 7 is the Jacobian of f and H, divided by m. Where it vanishes and H is not "
        "stationary, "
        "f is locally a function of H, by the rank theorem.",
        residuals.plus_form(along(f, PARTICLE.rates), "x", "v"),
        (f_x * H_v - f_v * H_x) / m,
    )
    part = parse("m1*v1^2/2") + V2
    evidence.against.equal(
        "With two masses, leave the second one's kinetic energy out of H. Eq. 7 still holds.",
        residuals.plus_form(along(part, PARTICLES.rates), "x1", "v1"),
    )
    springs = system("coupled-springs").with_values()
    evidence.against.unequal(
        "For coupled springs that remainder is not conserved, so it is no function of H.",
        springs.rate_of(energy(springs) - parse("1.7*v2^2/2")),
    )


@claim(
    "small-trees-prefer-h",
    COMMENT.states("Section 3, after Eq. 7"),
    "The small trees of Schmidt and Lipson's search may be what favours multiples of H.",
    expect=NOT_CHECKABLE,
)
def test_bias_of_their_search(evidence: Evidence) -> None:
    evidence.not_checkable(
        "It is offered as a possibility, about a program that was not at hand. "
        "[What the search finds](search.md) tries the tutorial's algorithm instead."
    )


@claim(
    "eq6-embeds-physics",
    COMMENT.states("Sections 1 and 3"),
    "What Eq. 6 finds follows from classical mechanics that is built into the measure.",
    expect=CONDITIONAL,
)
def test_physics_in_the_measure(evidence: Evidence) -> None:
    rates = {**any_motion("v1", "v2"), "x1": parse("v1"), "x2": parse("v2")}
    newton = residuals.newton(along(V2, rates), parse("m1"), "x1", "v1")
    evidence.provided(
        "There are several degrees of freedom, and a coordinate is paired with its velocity."
    ).equal(
        "For two masses in any potential, Eq. 7 on one pair is v₁ times Newton's law for one. "
        "This asks more than conservation.",
        residuals.plus_form(along(energy(PARTICLES), rates), "x1", "v1"),
        parse("v1") * newton,
    )
    predators = system("lotka-volterra")
    evidence.against.equal(
        "With two variables Eq. 6 says only that f is constant, which assumes no mechanics: the "
        "invariant of the Lotka-Volterra populations solves it.",
        residuals.ratio_plus(
            along(predators.invariants["first_integral"], predators.rates), "x", "y"
        ),
    )


@claim(
    "no-prior-knowledge",
    COMMENT.states("Section 1"),
    "Schmidt and Lipson's claim to have used no knowledge of physics appears to be false.",
    expect=NOT_CHECKABLE,
)
def test_prior_knowledge(evidence: Evidence) -> None:
    evidence.not_checkable(
        "It depends on which fitness they used, which is not known. "
        "[eq6-embeds-physics](#eq6-embeds-physics) checks the mathematical part."
    )
