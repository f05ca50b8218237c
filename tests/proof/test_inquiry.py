"""Several questions at once: joint proofs, domains, zeros, solutions and antiderivatives."""

from fractions import Fraction

import pytest

from physaudit import InputError, parse
from physaudit.formula.arithmetic import substitute
from physaudit.formula.calculus import derivative
from physaudit.formula.tree import ZERO
from physaudit.proof.domain import zero_of
from physaudit.proof.inquiry import Inquiry
from physaudit.proof.outcomes import Condition, Proved, Refuted, Undecided
from physaudit.proof.prover import decide, exact_value
from physaudit.proof.solving import antiderivative, replaced, solution
from physaudit.proof.surface import FINE, zeros


def together(*formulas):
    return Inquiry().decide_all({formula: parse(formula) for formula in formulas})


def test_joint_proofs_merge_their_conditions():
    assert str(together("0/x", "0*sqrt(x)")[1]) == "proved wherever x > 0"
    assert together("0*log(x)", "0*log(-x)")[1].nowhere_defined


def test_a_witness_outranks_an_undecided_question():
    assert together("0", "1/0", "2/0")[0] == "1/0"
    label, outcome = together("1/0", "x")
    assert (label, type(outcome)) == ("x", Refuted)


@pytest.mark.parametrize("limit", [0, -1, float("nan")])
def test_a_time_limit_must_leave_some_time(limit):
    with pytest.raises(InputError, match="time limit"):
        Inquiry(time_limit=limit)


@pytest.mark.parametrize(
    ("formula", "wherever", "defined"),
    [
        ("log(x^2)", "log(x)", True),
        ("log(x)", "log(x^2)", False),
        ("1/x", "sqrt(x)", False),
        ("1/sin(x + y)", "1/(sin(x)*cos(y) + cos(x)*sin(y))", True),
        ("sqrt(-1)", "x", False),
    ],
)
def test_is_defined(formula, wherever, defined):
    assert Inquiry().is_defined(parse(formula), parse(wherever)) is defined


@pytest.mark.parametrize(
    ("formula", "case", "zero"),
    [
        ("x^2 - y^2 + z*(x - y)", ("x - y", "="), True),
        ("x - 1", ("x - y", "="), False),
        ("exp(x) - exp(y)", ("x - y", "="), True),
        ("abs(x) + x", ("x", "<"), True),
        ("abs(x) + x", ("x", "!="), False),
        ("x - x", ("y - y", "="), True),
        ("sin(x + y) - sin(x)*cos(y) - cos(x)*sin(y)", ("y - y", "="), True),
    ],
)
def test_is_zero_within_a_case(formula, case, zero):
    assert Inquiry().is_zero(parse(formula), [Condition(parse(case[0]), case[1])]) is zero


def test_every_question_knows_the_positive_symbols():
    inquiry = Inquiry(positive=["m"])
    assert inquiry.decide(parse("abs(m) - m")) == Proved()
    assert inquiry.normal(parse("abs(m)")) is parse("m")


@pytest.mark.parametrize(
    ("formula", "factors"),
    [
        ("x^2*y/(z + 1)", ["x", "y"]),
        ("exp(x)*sqrt(y - 1)*(x^2 + 1)", ["y - 1"]),
        ("sqrt(x^2 + y^2) - 1", ["x**2 + y**2 - 1"]),
        ("sqrt(x) - y", ["sqrt(x) - y"]),
        ("abs(x) - x", ["abs(x) - x"]),
        ("sqrt(x)*sqrt(y)", ["x", "y"]),
        ("(sqrt(x) - 1)*(sqrt(y) - 2)", ["x - 1", "y - 4"]),
        ("x/(y - y)", ["x/(y - y)"]),
    ],
)
def test_factors_have_the_same_zeros(formula, factors):
    assert sorted(map(str, Inquiry().factors(parse(formula)))) == factors


def test_a_root_with_a_coefficient_is_squared_away():
    (factor,) = Inquiry().factors(parse("(y^2 + 1)*sqrt(x^2 + 1) - 2"))
    squared = parse("(y^2 + 1)^2*(x^2 + 1) - 4")
    assert isinstance(decide(factor - squared), Proved)


def test_once_the_time_is_up_nothing_is_shown():
    late, formula = Inquiry(time_limit=1e-9), parse("x*x/x")
    assert not late.is_defined(parse("1/x"), wherever=formula)
    assert not late.is_zero(formula - formula, ())
    assert late.factors(formula) == [formula]
    assert late.normal(formula) is formula
    assert isinstance(late.decide(formula), Undecided)
    both = [Condition(parse("x"), "!="), Condition(parse("2*x"), ">")]
    assert late.proved(both).conditions == tuple(both)


def test_of_what_is_too_large_nothing_is_shown(monkeypatch):
    monkeypatch.setattr("physaudit.proof.algebra.CAPACITIES", (0,))
    inquiry, formula = Inquiry(), parse("x*x/x")
    assert not inquiry.is_defined(parse("1/x"), wherever=formula)
    assert inquiry.factors(formula) == [formula]
    assert inquiry.normal(formula) is formula
    assert "too large to expand" in inquiry.decide(formula - formula).reason
    assert inquiry.decide(parse("sin(x)")).value is None
    both = [Condition(parse("x"), "!="), Condition(parse("2*x"), ">")]
    assert inquiry.proved(both).conditions == tuple(both)


def test_the_seed_fixes_the_witness():
    hidden = parse("x*(x^2 - 1)*(x^2 - 4)*(x - 3)*(2*x - 1)")  # zero at every plain number
    places = [[Inquiry(seed=seed).decide(hidden).place for seed in range(8)] for _ in range(2)]
    assert places[0] == places[1]
    assert len(set(places[0])) > 1


def roots(formula, context=ZERO, positive=(), **options):
    return zeros(parse(formula), context, Inquiry(positive), **options)


@pytest.mark.parametrize(
    ("formula", "places"),
    [
        ("x^2*(x - 2)", {0, 2}),
        ("7*x - 3", {Fraction(3, 7)}),
        ("4*x - 3", {Fraction(3, 4)}),
        ("1/(x - 0.7)", set()),
        ("x^2 + 1e-9", set()),
        ("x^2 + 1e-400 + (pi - pi)", set()),
        ("3", set()),
    ],
)
def test_exact_zeros(formula, places):
    assert {(exact_value(z.point["x"], {}), z.radius) for z in roots(formula)} == {
        (place, 0) for place in places
    }


def test_a_jump_through_zero_is_no_zero():
    assert roots("atan2(x - 0.7123456, -1)") == []
    assert roots("atan2(x - 0.7123456, 1)")


def test_zeros_respect_signs_and_domains():
    for found in (roots("x^2 - 1", positive=["x"]), roots("x^2 - 1", zero_of(parse("log(x)")))):
        assert {str(zero.point["x"]) for zero in found} == {"1"}


@pytest.mark.parametrize(("gap", "blur"), [("1e-400", "pi"), ("1e-10", "exp(700)")])
def test_a_zero_is_reported_once_the_bisection_cannot_tell_the_sides_apart(gap, blur):
    (zero, *_) = roots(f"x - 3/4 - {gap} + ({blur} - {blur})")
    assert zero.enclose(parse(f"x - 3/4 - {gap}")).contains(0)


def test_the_seed_fixes_the_zeros():
    assert roots("x - y") == roots("x - y")


def test_plain_zeros_come_first():
    assert str(roots("(x - 1)*(x + 10)*(x^2 - 2)")[0].point["x"]) == "1"


def test_exact_zeros_come_first_and_give_exact_values():
    found = roots("(x^2 - 2)*(x - 10)", positive=["x"])
    assert (found[0].radius, found[-1].radius > 0) == (0, True)
    assert found[0].refutes(parse("x/3")).sentence("it") == "it is 10/3 at x = 10"
    assert found[0].refutes(parse("x/3")).enclosure.startswith("[3.333333333 +/-")


@pytest.mark.parametrize("square", [2, 3, 5, 7, 11])
def test_the_radius_of_a_zero_reaches_it(square):
    for halvings in range(8, 12):
        zero = roots(f"x^2 - {square}", positive=["x"], halvings=halvings)[0]
        assert zero.enclose(parse(f"x - sqrt({square})")).contains(0)
        assert zero.enclose(parse(f"x - sqrt({square})"), Fraction(-1)).contains(-1)


def test_zeros_keep_the_other_symbols_positive_too():
    found = roots("x*y - x", positive=["x", "y"])
    assert all(exact_value(value, {}) > 0 for zero in found for value in zero.point.values())


def test_an_irrational_zero_is_enclosed():
    zero = roots("x^2 - 2", positive=["x"])[0]
    assert zero.refutes(parse("x^4 - 4")) is None
    assert zero.refutes(parse("x")).place == "x = 1.4142135623731..."
    assert zero.refutes(parse("x")).enclosure.startswith("[1.414213562 +/-")
    assert zero.refutes(parse("x^2 - 2 + 1e-60")) is None
    assert roots("x^2 - 2", halvings=FINE)[0].refutes(parse("x^2 - 2 + 1e-60"))


def test_the_place_of_a_rounded_witness_does_not_depend_on_the_time_left(monkeypatch):
    zero = roots("x^2 - 2", positive=["x"])[0]
    monkeypatch.setattr("physaudit.proof.prover.TIDYING_TIME", -1)
    assert zero.refutes(parse("x")).place == "x = 1.4142135623731..."


ONCE = """a+x x+a a-x x-a a*x x*a a/x x/a -x x^3 x^a a^x
sqrt(x) abs(x) exp(x) log(x) sin(x) atan(x) atan2(x,a) atan2(a,x)"""
INTEGRABLE = """0 a x^3 1/x cos(2*x) sinh(x) x*exp(x^2) 1/(1+x^2) sin(x)*cos(x)
a*(x-sin(x))/3 -(x+exp(x)) (x+cos(x))*a -x*(x+exp(x^2)) -((x+exp(x))/(a+1))
-(x+cos(x))*(a+b+1) (x+cos(x))*(a+b+1) x+exp(x)+(x+cos(x))/a"""


@pytest.mark.parametrize("formula", [*ONCE.split(), "a*x^2 + 3*x", "a*x + 2*x + 1"])
def test_solutions_solve(formula):
    formula, value = parse(formula), parse("1/2")
    x = solution(formula, "x", value, Inquiry())
    residual = substitute(substitute(formula, {"x": x}) - value, {"a": 3})
    assert not isinstance(decide(residual), Refuted)
    assert isinstance(decide(residual + 1), Refuted)


@pytest.mark.parametrize("formula", ["a", "x + sin(x)", "x^0"])
def test_no_solution_is_offered(formula):
    assert solution(parse(formula), "x", ZERO, Inquiry()) is None


@pytest.mark.parametrize("formula", INTEGRABLE.split())
def test_antiderivatives(formula):
    integral = antiderivative(parse(formula), "x", Inquiry())
    assert isinstance(decide(derivative(integral, "x") - parse(formula)), Proved)


def test_no_antiderivative_is_offered():
    assert antiderivative(parse("x + exp(x^2)"), "x", Inquiry()) is None


def test_replaced():
    assert replaced(parse("sin(x + 1)/(x + 1) + x"), parse("x + 1"), parse("u")) is parse(
        "sin(u)/u + x"
    )
