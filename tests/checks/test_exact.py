"""`check` against equations of motion."""

import pytest

from physaudit import InputError, parse
from physaudit.checks.exact import check_equations
from physaudit.checks.triviality import triviality
from physaudit.mechanics import catalogue
from physaudit.mechanics.system import from_lagrangian, from_rates

SPRING, UNIT, CANONICAL = "x=v; v=-k*x", "x=v; v=-x", "q=p/m; p=-k*q"
CYCLE = "x = x - y - x*(x^2 + y^2); y = x + y - y*(x^2 + y^2)"
RELATIVISTIC = "-sqrt(1 - v^2) - x^2/2"


def check(formula, kind, equations):
    if equations in catalogue.NAMES:
        return check_equations(formula, kind, catalogue.system(equations))
    build = from_rates if "=" in equations else from_lagrangian
    return check_equations(formula, kind, build(equations))


@pytest.mark.parametrize(
    ("formula", "equations", "verdict"),
    [
        ("v^2 + k*x^2", SPRING, "holds"),
        ("x_dot^2 + k*x^2", SPRING, "holds"),
        ("v^2 + (k + 1e-20)*x^2", SPRING, "fails"),
        ("v^2 + K*x^2", SPRING, "fails"),
        ("1e-9*x", SPRING, "fails"),
        ("t", SPRING, "fails"),
        ("x - x", SPRING, "trivial"),
        ("k*(sin(x)^2 + cos(x)^2)", SPRING, "trivial"),
        ("sqrt(-4)", SPRING, "undecided"),
        ("x*cos(t) - v*sin(t)", UNIT, "holds"),
        ("atan2(v, x) + t", UNIT, "holds"),
        ("v^2 + x*sqrt(x^2)", UNIT, "fails"),
        ("(v^2 + x^2)*sqrt(x^2)/x", UNIT, "undecided"),
        ("v^2/2 + abs(x)", "x=v; v=-x/abs(x)", "holds"),
        ("log(x) - t", "x=abs(x)", "holds"),
        ("log(-x)", "x=log(x)", "undecided"),
        ("I*w^2/2 + E*x", "x=w; w=-E/I", "holds"),
        ("1/sqrt(1 - v^2) + x^2/2", RELATIVISTIC, "holds"),
        ("vy*(x*vy - y*vx) - mu*x/sqrt(x^2 + y^2)", "kepler", "holds"),
        ("x^gamma*y^alpha*exp(-delta*x - beta*y)", "lotka-volterra", "holds"),
        ("m*v^2 + k*x^2", "damped-oscillator", "fails"),
    ],
)
def test_conserved(formula, equations, verdict):
    assert check(formula, "conserved", equations).verdict == verdict


@pytest.mark.parametrize(
    ("formula", "equations", "verdict"),
    [
        ("v^2/2 + k*x^2/2 + 7", SPRING, "holds"),
        ("p^2/2 + k*x^2/2", SPRING, "holds"),
        ("v^2 + k*x^2", SPRING, "fails"),
        ("v^2/2 - k*x^2/2", SPRING, "fails"),
        ("k", SPRING, "trivial"),
        ("p^2/(2*m) + k*q^2/2", CANONICAL, "holds"),
        ("v^2/2 - x*sin(t)", "x=v; v=sin(t)", "holds"),
        ("m*v^2/2 + k*x^2/2", "x=v; v=-k*x/m", "fails"),
        ("m*v^2/2 + k*x^2/2", "harmonic-oscillator", "holds"),
        ("v^2/2 + k*x^2/(2*m)", "harmonic-oscillator", "holds"),
        ("p^2/(2*m) + k*x^2/2", "harmonic-oscillator", "holds"),
        ("p^2/(2*m^2) + k*x^2/(2*m)", "harmonic-oscillator", "fails"),
        ("m*v^2 + k*x^2", "harmonic-oscillator", "fails"),
        ("sqrt(1 + p^2) + x^2/2", RELATIVISTIC, "holds"),
    ],
)
def test_hamiltonian(formula, equations, verdict):
    assert check(formula, "hamiltonian", equations).verdict == verdict


@pytest.mark.parametrize(
    ("formula", "equations", "verdict"),
    [
        ("7*(v^2 - k*x^2) + x*v", SPRING, "holds"),
        ("x_dot^2 - k*x^2", SPRING, "holds"),
        ("1e-6*v^2", SPRING, "fails"),
        ("v^2 + k*x^2", SPRING, "fails"),
        ("x*v", SPRING, "trivial"),
        ("x*v + x^2", SPRING, "trivial"),
        ("v^4/12 + x^2*v^2/2 - x^4/4", UNIT, "holds"),
        ("m*q_dot^2 - k*q^2", CANONICAL, "holds"),
        ("exp(c*t/m)*(m*v^2 - k*x^2)", "damped-oscillator", "holds"),
        ("vx^2 - x^2", "x=vx; vx=-x; y=vy; vy=-y", "trivial"),
        ("vx*vy - x*y", "x=vx; vx=-x; y=vy; vy=-y", "holds"),
    ],
)
def test_lagrangian(formula, equations, verdict):
    assert check(formula, "lagrangian", equations).verdict == verdict


@pytest.mark.parametrize(
    ("formula", "equations", "verdict"),
    [
        ("x^2 + v^2 - 1", UNIT, "holds"),
        ("x^2 + v^2", UNIT, "holds"),
        ("x^2 + v^2 + 1", UNIT, "trivial"),
        ("x - x", UNIT, "trivial"),
        ("x^2 + v^2 - 1", SPRING, "fails"),
        ("x^2", "x=1", "fails"),
        ("x - t", "x=1", "holds"),
        ("x", "x=sqrt(x)", "undecided"),  # x = 0 and x = t²/4 are both motions
        ("abs(x - 5.5) + x - 5.5", "x=1", "undecided"),  # left only at its edge
        ("x - y", "x=sin(x); y=sin(y)", "holds"),
        (
            "sqrt(x^2 + y^2) - 1",
            "x=x - y - x*sqrt(x^2 + y^2); y=x + y - y*sqrt(x^2 + y^2)",
            "holds",
        ),
        ("x*y", "x=1; y=-y", "fails"),
        ("x*y", "lotka-volterra", "holds"),
        ("sqrt(x^2 + y^2) - 1", CYCLE, "holds"),
        ("x^2 + y^2 - 1 - 1e-60", CYCLE, "fails"),
        ("x - log(x) + y - log(y) - 3", "x=x - x*y; y=x*y - y", "holds"),
        ("x - log(x) + y - log(y) - 3", "x=x - x*y; y=x*y - 2*y", "fails"),
        ("x^2 + y^2 - 1", "kepler", "fails"),
    ],
)
def test_constraint(formula, equations, verdict):
    assert check(formula, "constraint", equations).verdict == verdict


@pytest.mark.parametrize("name", ["double-pendulum", "triple-pendulum"])
def test_pendulums(name):
    system = catalogue.system(name)
    energy, slip = system.invariants["energy"], parse("1e-20*w1^2")
    for kind, law in [
        ("conserved", energy),
        ("hamiltonian", energy),
        ("lagrangian", system.lagrangian),
    ]:
        assert check_equations(law, kind, system).verdict == "holds"
        assert check_equations(law + slip, kind, system).verdict == "fails"


@pytest.mark.parametrize("step", ["sign(x)", "x/sqrt(x^2)", "x*(x^2)^-0.5", "sign(x^2 - 2)"])
@pytest.mark.parametrize(
    ("law", "kind"),
    [("v^2 + x^2", "conserved"), ("(v^2 + x^2)/2", "hamiltonian"), ("v^2 - x^2", "lagrangian")],
)
def test_a_law_with_a_step_in_it_does_not_hold(law, kind, step):
    ruling = check(f"{law} + {step}", kind, UNIT)
    assert ruling.verdict == "undecided"
    assert "jumps where motions cross x" in ruling.reason


@pytest.mark.parametrize(
    ("formula", "equations"),
    [
        ("(v^2 + x^2)*x/x", UNIT),  # a hole
        ("v^2/2 + x^2/abs(x)", "x=v; v=-sign(x)"),  # a corner
        ("v^2/2 + 1/x", "x=v; v=1/x^2"),  # a pole
        ("sign(x*vy - y*vx)*(vx^2 + vy^2)", "vx^2 + vy^2"),  # a step that no motion crosses
        ("atan(x/v) - t", UNIT),  # an angle
    ],
)
def test_other_edges_do_not_withhold_the_verdict(formula, equations):
    assert check(formula, "conserved", equations).verdict == "holds"


def test_what_is_said():
    assert str(check("log(v^2 + x_dot^2 + 2*x^2) + c", "conserved", UNIT)).splitlines() == [
        "holds: df/dt = 0 on every motion",
        "wherever v**2 + x**2 > 0",
        "note: x_dot is read as v",
        "note: taken as constants: c; the system has x, v",
    ]
    wrong = check("x", "conserved", UNIT).to_json()
    assert wrong["reason"] == "df/dt is 1 at v = 1, x = 1"
    assert wrong["witness"]["point"] == {"v": "1", "x": "1"}
    assert check("a*(v^2 - x^2)", "lagrangian", UNIT).conditions == ("a != 0",)


@pytest.mark.parametrize(
    ("formula", "kind", "equations", "message"),
    [
        ("x", "energy", UNIT, "unknown kind"),
        ("v^2/2 - cos(x)", "conserved", "pendulum", "variables, which are theta, omega"),
        ("x*y", "hamiltonian", "lotka-volterra", "--coords"),
        ("p^2 - q^2", "lagrangian", CANONICAL, "needs q_dot"),
    ],
)
def test_bad_input(formula, kind, equations, message):
    with pytest.raises(InputError, match=message):
        check(formula, kind, equations)


@pytest.mark.parametrize(
    ("formula", "kind", "reason"),
    [
        ("x - x", "constraint", "identity"),
        ("k + x/x", "conserved", "does not vary"),
        ("x*v + cos(x)*v*t + sin(x)", "lagrangian", "total time derivative"),
        ("x*v + x", "lagrangian", "degenerate"),
        ("1e-30*x", "conserved", None),
        ("1e-30*v^2", "lagrangian", None),
    ],
)
def test_triviality(formula, kind, reason):
    found = triviality(parse(formula), kind, ["x", "v", "t"], (("x", "v"),))
    assert found is None if reason is None else reason in found
