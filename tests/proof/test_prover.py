"""What the prover proves, refutes and declines to say."""

import math
from fractions import Fraction
from random import Random

import pytest

from physaudit import InputError, parse
from physaudit.formula.calculus import derivative, time_derivative
from physaudit.formula.tree import Symbol, general, symbols
from physaudit.mechanics.catalogue import NAMES, system
from physaudit.proof.outcomes import Proved, Refuted, Undecided
from physaudit.proof.prover import decide, exact_value, normal
from physaudit.proof.witness import Search

TRUE = [
    "(x + y)^3 - x^3 - 3*x^2*y - 3*x*y^2 - y^3",
    "1/0.0005 - 2000",
    "x^0 - 1",
    "exp(x/200)^2*exp(y/199)^2 - exp(x/100)*exp(2*y/199)",
    "sqrt(1 - v^2)*sqrt(1 - w^2) - sqrt((1 - v^2)*(1 - w^2))",
    "0*sqrt(x)*sqrt(-x) + x^(1/3)",
    "sin(3*x) - 3*sin(x) + 4*sin(x)^3",
    "sin(x/2)*cos(x/3) - (sin(5*x/6) + sin(x/6))/2",
    "sin(x + pi/4) - (sin(x) + cos(x))/sqrt(2)",
    "cos(x - 7*pi/2) + sin(x)",
    "cos(pi/5) - (1 + sqrt(5))/4",
    "sin(pi/8)^2 - (2 - sqrt(2))/4",
    "cos(pi/8) - sqrt(2 + sqrt(2))/2",
    "cos(pi/7) - cos(2*pi/7) + cos(3*pi/7) - 1/2",
    "sin(pi/9)*sin(2*pi/9)*sin(4*pi/9)*8 - 2*sin(pi/9)*(4*cos(pi/9)^2 - 1)",
    "sin(1000*x) - 2*sin(500*x)*cos(500*x) + 0*sin(x)",
    "sin(x + 1/y) - sin((x*y + 1)/y)",
    "sin(sin(x/2)^2) - sin((1 - cos(x))/2)",
    "cosh(x)^2 - sinh(x)^2 - 1",
    "tanh(x/2) - sinh(x)/(1 + cosh(x))",
    "asinh(-x - 2) + asinh(x + 2)",
    "sinh(asinh(x)) + tanh(atanh(x)) - 2*x",
    "cosh(acosh(x)) - x",
    "abs(sinh(x)) - sinh(abs(x))",
    "exp(x + y) - exp(x)*exp(y)",
    "log(exp(x)*sqrt(y)) - x - log(y)/2",
    "log(12) - 2*log(2) - log(3)",
    "exp(log(x)/2) - sqrt(x)",
    "sqrt(exp(x)) - exp(x/2)",
    "(x^a)^b - x^(a*b)",
    "x^1.3723456789*x - x^2.3723456789",
    "x^(1/2)*x^(1/3) - x^(5/6)",
    "sqrt(sqrt(x)) - x^(1/4)",
    "x^(-3/2) - 1/(x*sqrt(x))",
    "sqrt(x^2) - abs(x)",
    "sqrt(x*y) - sqrt(x)*sqrt(y)",
    "sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2)",
    "sqrt(sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2))",
    "abs(sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2))",
    "sqrt((1 - cos(x))/2) - abs(sin(x/2))",
    "sqrt((sin(y) + z)^2) - abs(sin(y) + z)",
    "sqrt((1 + v)/(1 - v)) - (1 + v)/sqrt(1 - v^2)",
    "abs(abs(x) - 1) - abs(x^2 - 1)/(abs(x) + 1)",
    "abs(x^2 + x*y + y^2) - x^2 - x*y - y^2",
    "abs(2 + cos(x)) - 2 - cos(x)",
    "abs(pi - 3.1416) + pi - 3.1416",
    "asin(x) + acos(x) - pi/2",
    "asin(x) - atan(x/sqrt(1 - x^2))",
    "x*atan(-x) + atan(x)*x + y*asin(-y) + asin(y)*y",
    "atan(x) + atan(1/x) - pi/2*abs(x)/x",
    "4*atan(1/5) - atan(1/239) - pi/4",
    "atan(tan(1)) - 1",
    "tan(atan(x)/2) - x/(1 + sqrt(1 + x^2))",
    "sin(2*atan2(y, x)) - 2*x*y/(x^2 + y^2)",
    "atan2(0, -2) + atan2(-3, 0) + atan2(-1, -1) + pi/4",
]

FALSE = [
    "x + 0.004*y^3 - x",
    "sqrt(x^2) - x",
    "abs(x - 1000) + x - 1000",
    "abs(x*y - 5e40) + x*y - 5e40",
    "sqrt(1e-6 - (x - 5)^2)",
    "sqrt(x - 700)*sqrt(y - 900) - 1",
    "0*sqrt(x^2*y) + abs(y) - y",
    "sqrt(x) + sqrt(-x) + 1",
    "sin(x)^2 + cos(x)^2 - 1 + 1e-20",
    "cosh(x)^2 - sinh(x)^2 - 1 + 1e-100*x",
    "sin(x)^2 + cos(x)^2 - 1 + 1e-1000*x*1e-1000",
    "sin((1 + 1e-30)*x) - sin(x)",
    "asin(sin(x)) - x",
    "atan(x) + atan(1/x) - pi/2",
    "atan2(y, x) - atan(y/x)",
    "atan2(-y, x) + atan2(y, x)",
    "sqrt((1 + cos(x))/2) - cos(x/2)",
]


@pytest.mark.parametrize("formula", TRUE)
def test_proves(formula):
    assert isinstance(decide(formula), Proved)


@pytest.mark.parametrize("formula", FALSE)
def test_refutes(formula):
    assert isinstance(decide(formula), Refuted)


@pytest.mark.parametrize(
    ("formula", "conditions"),
    [
        ("x/x - 1", "x != 0"),
        ("x^-2*x^2 - 1", "x != 0"),
        ("0*x^0", ""),
        ("0*tan(x)", "cos(x) != 0"),
        ("0/(x*y)", "x != 0, y != 0"),
        ("0*log(y) + 0*sqrt((x + z)^2/y + z)", "x**2 + 2*x*z + y*z + z**2 >= 0, y > 0"),
        ("(x^2 - 1)/(x - 1) - x - 1", "x - 1 != 0"),
        ("tan(x/2) - sin(x)/(1 + cos(x))", "cos(x/2) != 0"),
        ("log(x*y) - log(x) - log(y)", "x > 0, y > 0"),
        ("sqrt(x)^2 - x", "x >= 0"),
        ("sqrt(-x)^2 + x", "-x >= 0"),
        ("0/sqrt(x)", "x > 0"),
        ("0*x^(-1/2)", "x > 0"),
        ("0*x^a", "x > 0"),
        ("0/sqrt(1 - v^2)", "1 - v**2 > 0"),
        ("0*sqrt(x^2*y)", "x**2*y >= 0"),
        ("0*sqrt(x) + 0*sqrt(-x)", "x = 0"),
        ("0*asin(x)", "1 - x >= 0, x + 1 >= 0"),
        ("0*atanh(x)", "1 - x > 0, x + 1 > 0"),
        ("0*acosh(x)", "x - 1 >= 0"),
        ("0*atan2(y, x)", "x**2 + y**2 > 0"),
        ("0/(1 + x^2) + 0*sqrt(2 + sin(x)) + 0*log(cosh(x)) + 0/(x^2 + x + 1)", ""),
        ("0*log(x + sqrt(x^2 + 1))", ""),
        ("0*sqrt((x + y + z)^30 + x)", "(x + y + z)**30 + x >= 0"),
    ],
)
def test_conditions_are_the_domain(formula, conditions):
    assert ", ".join(sorted(map(str, decide(formula).conditions))) == conditions


@pytest.mark.parametrize(
    "formula",
    [
        "x/(x - x)",
        "0*sqrt(-1 - x^2)",
        "sqrt(-4)",
        "0*log(x) + 0*log(-x)",
        "0*log(0)",
        "0*tan(pi/2)",
        "0*atan2(0, 0)",
        "0*(-2)^x",
        "0/(sin(x)^2 + cos(x)^2 - 1)",
        "0/(sin(x + y) - sin(x)*cos(y) - cos(x)*sin(y))",
        "0/(asinh(x) + asinh(-x))",
        "0/((x + abs(x))*(x - abs(x)))",
        "0/(abs(x*y) - abs(x)*abs(y))",
        "0*(x - x)^(-1/2)",
        "1/(sin(abs(x))*x - abs(x)*sin(x))",
    ],
)
def test_what_is_defined_nowhere_is_not_proved(formula):
    assert decide(formula).nowhere_defined


def test_an_empty_domain_that_the_algebra_cannot_see_is_not_proved_either():
    outcome = decide("0*sqrt(log(x) - x)")
    assert outcome == Undecided("no point was found at which the formula is defined")


def test_positive_symbols():
    assert decide("sqrt(m^2) - m + 0/m", positive=["m"]) == Proved()
    assert decide("abs(m - 1) - m + 1", positive=["m"]).point == {"m": parse("1/2")}
    assert decide("m", positive=["m"], at={"m": -1}).point == {"m": parse("1")}
    assert decide("m - 1", positive=["m"]).point == {"m": parse("2")}


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("sqrt(x^2) - x", "2 at x = -1"),
        ("sin(th)*w", "1 at th = pi/2, w = 1"),
        ("sin(2*th)", "24/25 at th = atan2(3, 4)"),
        ("cos(2*th) - 1", "-2 at th = pi/2"),
        ("z*sin(a) - z^2*sin(a)^2", "6/25 at a = atan2(3, 4), z = 1"),
        ("sin(w*t)", "sin(1) at t = 1, w = 1"),
        ("atan(x)*1e-20", "2.5e-21*pi at x = 1"),
        ("1/3", "1/3"),
    ],
)
def test_witnesses_can_be_checked_on_paper(formula, said):
    assert str(decide(formula)) == f"refuted: the value is {said}"


def test_a_witness_that_needs_many_bits_is_still_made_plain_and_enclosed_closely():
    outcome = decide("exp(x) - exp(x)*(1 + 1e-200)")
    assert outcome.place == "x = 1"
    assert outcome.enclosure.startswith("[-2.718281828e-200 +/-")


def test_a_witness_with_no_plain_number_is_rounded():
    outcome = decide("x*(x^2 - 1)*(x^2 - 4)*(x - 3)*(2*x - 1)*sqrt(x - 0.1)*sqrt(1.99 - x)")
    assert len(outcome.point["x"].value.as_tuple().digits) <= 2


def test_typical_points_may_have_either_sign():
    search = Search(parse("x"), (), Random(0), math.inf)
    values = [exact_value("x", search.typical_point(signed=True)) for _ in range(20)]
    assert min(values) < 0 < max(values)


def test_a_given_witness_is_tried_first():
    outcome = decide("w*sin(a - b)", at={"a": "atan2(3, 4)", "b": "pi/2"})
    assert outcome.to_json() == {
        "outcome": "refuted",
        "point": {"a": "atan2(3, 4)", "b": "pi/2", "w": "1"},
        "instances": {},
        "rounded": None,
        "value": "-4/5",
        "enclosure": outcome.enclosure,
    }
    assert outcome.enclosure.startswith("[-0.8000000000 +/-")
    with pytest.raises(InputError, match="'y' is not one"):
        decide("x", at={"x": "y"})


def test_a_long_exact_value_gives_way_to_the_enclosure():
    outcome = decide("(x + 1/7)^400")
    assert outcome.value is None
    assert outcome.enclosure in str(outcome)


def test_outcomes_as_text_and_json():
    proved, undecided = decide("x/x - y/y"), decide("1/0")
    assert (str(decide("0")), str(proved)) == ("proved", "proved wherever x != 0 and y != 0")
    assert proved.to_json() == {"outcome": "proved", "conditions": ["x != 0", "y != 0"]}
    assert str(undecided) == "undecided: the formula is defined nowhere"
    assert undecided.to_json() == {
        "outcome": "undecided",
        "reason": "the formula is defined nowhere",
        "nowhere_defined": True,
    }


def test_unspecified_functions():
    H = general("H", Symbol("x"), Symbol("y"))
    f, H_x, H_y = general("g", H), derivative(H, "x"), derivative(H, "y")
    assert decide(time_derivative(f, {"x": H_y, "y": -H_x})) == Proved()
    wrong = decide(time_derivative(f, {"x": H_y, "y": H_x}))
    assert wrong.place == "g = u1**2, H = u1**2 + u2**2, x = 1, y = 1"
    assert wrong.value is parse("32")  # 2H · 2·H_x·H_y
    assert wrong.to_json()["instances"] == {"g": "u1**2", "H": "u1**2 + u2**2"}


def test_a_claim_that_holds_only_for_plain_functions_is_refuted():
    x = Symbol("x")
    f = general("f", x)
    assert isinstance(decide(f - general("f", -x)), Refuted)
    assert isinstance(decide(derivative(derivative(derivative(f, "x"), "x"), "x")), Refuted)
    assert isinstance(decide(f - general("h", x)), Refuted)
    assert (
        decide(general("f", parse("(x + 1)^2")) - general("f", parse("x^2 + 2*x + 1"))) == Proved()
    )


@pytest.mark.parametrize("name", NAMES)
def test_the_catalogues_invariants(name):
    mechanism = system(name)
    for law in mechanism.invariants.values():
        altered = law + parse("1e-20") * Symbol(mechanism.variables[0])
        assert isinstance(decide(mechanism.rate_of(law), positive=mechanism.defaults), Proved)
        assert isinstance(decide(mechanism.rate_of(altered), positive=mechanism.defaults), Refuted)


def test_blow_ups_are_never_expanded():
    big = "(a + b + c + d + e)^1000"
    assert decide(f"{big} - {big}") == Proved()
    assert isinstance(decide(f"{big} - (a + b + c + d + e)^999*(e + d + c + b + a)"), Undecided)
    assert decide("0*exp(1e99*log(3))") == Proved()
    assert decide(f"0/({big} - a)").conditions[0].formula is parse(f"{big} - a")


def test_an_exponent_past_a_machine_word_is_left_alone():
    assert symbols(normal("exp(1e30*log(x))*y/y")) == ("x",)


def test_out_of_time_a_formula_and_a_witness_stay_as_they_are(monkeypatch):
    monkeypatch.setattr("physaudit.proof.prover.TIDYING_TIME", -1)
    assert str(normal("x*x/x")) == "x*x/x"
    assert decide("x").value is None
    point = {"x": parse("1.23")}
    assert Search(parse("x"), (), Random(0), -math.inf).plainest(point, 128) == point


def test_a_witness_is_still_sought_when_the_algebra_is_out_of_time(monkeypatch):
    monkeypatch.setattr("physaudit.proof.prover.ALGEBRA_SHARE", -1)
    assert decide("sqrt(x^2) - x").place == "x = -1"


def test_a_value_is_given_only_where_its_side_conditions_are_certain():
    assert exact_value("0*log(sin(exp(100))^2)", {}) == 0
    assert exact_value("0*log(exp(exp(5)) - exp(exp(5.1)))", {}) is None


def test_many_symbols():
    names = [f"x{i}" for i in range(40)]
    assert decide(f"{'+'.join(names)} - ({'+'.join(names[::-1])})") == Proved()


def test_with_no_time_nothing_is_claimed():
    assert decide("x - x", time_limit=-1) == Undecided(
        "no proof or witness was found within the time limit"
    )


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("sin(a - b)*x", Fraction(-2, 15) * 2),
        ("sqrt(3*x - 1)", 0),
        ("sqrt(x)^2 + exp(log(x))", Fraction(2, 3)),
        ("sqrt(x)", None),
        ("1 + 1e-40", 1 + Fraction(1, 10**40)),
        ("1/(3*x - 1)", None),
        ("0*tan(b)", None),
        ("0/(atan(x) + atan(1/x) - pi/2)", None),
        ("unknown", None),
        ("log(unknown)", None),
    ],
)
def test_exact_value(formula, value):
    assert exact_value(formula, {"a": "atan2(3, 4)", "b": "pi/2", "x": Fraction(1, 3)}) == value


@pytest.mark.parametrize(
    ("formula", "short"),
    [
        ("(x^2 - 1)/(x - 1)", "x + 1"),
        ("1 - cos(a - b)^2", "sin(a - b)**2"),
        ("-x*y - x*z", "-x*(y + z)"),
        ("x/2 - x", "-x/2"),
        ("2*y + 9.81*x - 2*y", "9.81*x"),
        ("1 - x + y - y", "1 - x"),
        ("sqrt(x)*x^(1/4)", "x**(3/4)"),
        ("sqrt(x^2)", "abs(x)"),
        ("sin(x + y) - sin(x)*cos(y)", "sin(y)*cos(x)"),
        ("x/(x - x)", "x/(x - x)"),
    ],
)
def test_normal(formula, short):
    assert str(normal(formula)) == short
