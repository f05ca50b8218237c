"""The algebra alone, where no witness can cover for it."""

import time
from fractions import Fraction
from itertools import product

import pytest

from physaudit import parse
from physaudit.formula.arithmetic import substitute
from physaudit.formula.calculus import derivative
from physaudit.formula.tree import ZERO, general
from physaudit.proof.algebra import study
from physaudit.proof.domain import kinks, zero_of
from physaudit.proof.enclosure import bounds_of
from physaudit.proof.limits import OutOfGenerators, OutOfTime, TooLarge
from physaudit.proof.powers import MAX_MULTIPLE, Units
from physaudit.proof.prover import decide, exact_value
from physaudit.proof.ring import Ring
from physaudit.proof.signs import MAX_BOUNDED


def ask(question, formula, given="0"):
    formula = parse(formula) + zero_of(parse(given))
    return study(formula, question, (), time.monotonic() + 60)


@pytest.mark.parametrize(
    ("formula", "given", "signs"),
    [
        ("x", "0", "-0+"),
        ("x - x", "0", "0"),
        ("-x^2", "0", "-0"),
        ("1/x^2", "0", "+"),
        ("x^2 + y^2", "0", "0+"),
        ("x^2 - y^2", "0", "-0+"),
        ("x^2 + x + 1", "0", "+"),
        ("x - x^2 - 1", "0", "-"),
        ("-x^2 - x*y - y^2", "0", "-0"),
        ("-x^2 - x*y - y^2 - 1", "0", "-"),
        ("x", "x^(1/3)", "0+"),
        ("x", "x^(-1/3)", "+"),
        ("1 - x", "acos(x)", "0+"),
        ("1 + x", "asin(x)", "0+"),
        ("cos(pi/7)", "0", "+"),
        ("x^2 + x - 1", "0", "-0+"),
        ("x^2 + x*y + y^2", "0", "0+"),
        ("x^2 + 3*x*y + y^2", "0", "-0+"),
        ("3*x^2 + 7*x + 4.08", "0", "-0+"),
        ("3*x^2 + 7*x + 4.09", "0", "+"),
        ("y^2*x^2 + x*y^3 + y^4 - 1", "0", "-0+"),
        ("1 + cos(x)", "0", "0+"),
        ("1 + sin(x)", "0", "0+"),
        ("sin(x) - 1", "0", "-0"),
        ("0.999 - cos(x)", "0", "-0+"),
        ("1.001 - cos(x)*sin(y)", "0", "+"),
        ("cos(x)^2 - 0.5", "0", "-0+"),
        ("cos(x)^2 + cos(y)^2", "0", "0+"),
        ("a - a*cos(x) + b", "log(a) + log(b)", "+"),
        ("pi - 3.14159", "0", "+"),
        ("cos(3)", "0", "-"),
        ("exp(x) - 1", "log(-x)", "-"),
        ("exp(x) - 2", "log(x)", "-0+"),
        ("x", "sqrt(2*x - 3)", "+"),
        ("x - 2", "sqrt(2*x - 3)", "-0+"),
        ("2 - x", "sqrt(3 - 2*x)", "+"),
        ("y", "sqrt(x^2*y)", "-0+"),
        ("y", "log(x^2*y)", "+"),
        ("y", "log(-x) + log(x*y)", "-"),
        ("x + sqrt(x^2 + 1)", "0", "+"),
        ("x - sqrt(x^2 + 1)", "0", "-"),
        ("x + sqrt(x^2 + y^2)", "0", "0+"),
        ("x + sqrt(x^2 - 1)", "log(-x)", "-"),
        ("x + abs(x)", "0", "0+"),
        ("x - abs(x)", "0", "-0"),
        ("1 + y*sqrt(x^2 + 1)", "0", "-0+"),
        ("x^2 + sqrt(y)", "0", "0+"),
        ("sqrt(x)", "0", "0+"),
        ("sqrt(x)", "1/x", "+"),
        ("x - x^(1/3)", "0", "-0+"),
        ("atan(x)", "log(-x)", "-"),
        ("atan(x) - 1.5707", "0", "-0+"),
        ("atan(x) + 1.5707", "0", "-0+"),
        ("atan(x) - 1.571", "0", "-"),
        ("atan2(y, x)", "sqrt(-y)", "-0+"),
    ],
)
def test_signs(formula, given, signs):
    def question(algebra, _):
        return algebra.facts.of_quotient(algebra.translate(parse(formula)))

    found = ask(question, ZERO, parse(given) + zero_of(parse(formula)))
    assert "".join("-0+"[sign + 1] for sign in sorted(found)) == signs


@pytest.mark.parametrize(("s", "t"), list(product((-1, 0, 1), repeat=2)))
def test_the_range_of_an_angle_holds_its_whole_quadrant(s, t):
    if s == t == 0:
        assert decide("atan2(0*y, 0*x)").nowhere_defined
        return
    angle = parse(f"atan2({t}*exp(y), {s}*exp(x))")
    low, high = ask(lambda a, v: a.facts.bounds(v.top) if v.top else (0, 0), angle)
    values = [bounds_of(substitute(angle, {"x": x, "y": 0})) for x in (-50, 50)]
    assert all(low <= b and a <= high for a, b in values)
    assert high - low < 1.58


@pytest.mark.parametrize("n", range(1, 15))
def test_parts_of_pi_have_the_right_values(n):
    for function, k in product(("sin", "cos"), (-1, 3)):
        formula = parse(f"{function}({k}*pi/{n})")
        low, high = bounds_of(ask(lambda _, value: value.formula(), formula) - formula)
        assert -1e-30 < low <= 0 <= high < 1e-30


@pytest.mark.parametrize(
    "formula",
    [
        "atan2(1, -2) + atan2(2, -1) + atan2(1, 0)",  # a whole turn, whose cosine is 1
        "atan(1/2) + atan(1/3) + 3*pi/4",
        "atan(1/2) + atan(1/3) - 9*pi/4",
        "log(x) + log(y)",
        "log(x)*log(y) - log(x*y)",
        "atan(1 + 1e-60) - pi/4",
        "x^0.123456789 - x^0.123456788",
    ],
)
def test_does_not_vanish(formula):
    assert not ask(lambda algebra, value: algebra.vanishes(value), formula)


@pytest.mark.parametrize("other", [("y", "x"), ("x", "x"), ("x", "y + 1")])
def test_an_unspecified_function_has_another_value_at_other_arguments(other):
    here, there = (general("f", *map(parse, args)) for args in (("x", "y"), other))
    assert not ask(lambda algebra, value: algebra.vanishes(value), here - there)


def test_an_unspecified_function_is_neither_its_derivative_nor_another_function():
    f = general("f", parse("x"))
    for other in (derivative(f, "x"), general("g", parse("x"))):
        assert not ask(lambda algebra, value: algebra.vanishes(value), f - other)


@pytest.mark.parametrize(
    ("formula", "written"),
    [
        ("log(x^2)", "2*log(abs(x))"),
        ("(x + 1)/(y^2*(z + 1))", "(x + 1)/(y**2*(z + 1))"),
        ("sin(x)*y", "y*sin(x)"),
        ("cos(pi/3)", "1/2"),
        ("sin(pi/10)", "(sqrt(5) - 1)/4"),
        ("0*sqrt(x + y)*sqrt(-x - y) + (x + y)^(1/3)", "0"),
        ("sqrt(1 - v^2)", "sqrt(1 - v**2)"),
    ],
)
def test_written_in_factors(formula, written):
    assert str(ask(lambda _, value: value.factored_formula(), formula)) == written


@pytest.mark.parametrize(
    ("formula", "signs"), [("x - x^2 - 1", {-1}), ("(x + y)*sqrt(z)", {-1, 0, 1})]
)
def test_signs_of_a_polynomial_that_is_not_factored_first(formula, signs):
    assert ask(lambda algebra, value: algebra.facts.of(value.top), formula) == signs


@pytest.mark.parametrize(
    ("formula", "count"), [("1/(x^2 + 1)", 0), ("1/x + 1/x^2", 1), ("sqrt(x)/y", 2)]
)
def test_each_new_assumption_is_counted(formula, count):
    assert ask(lambda algebra, _: algebra.assumptions, formula) == count


def test_bounds_are_not_raised_to_huge_powers():
    def signs(formula):
        return ask(lambda algebra, value: algebra.facts.of(value.top), formula)

    assert signs(f"2 - sin(1)*cos(1)^{MAX_BOUNDED}") == {1}
    assert signs(f"2 - sin(1)*cos(1)^{MAX_BOUNDED + 1}") == {-1, 0, 1}


def test_kinks_are_those_of_abs_and_atan2():
    assert list(map(str, kinks(parse("abs(a) + atan2(b, c) + sqrt(d)")))) == ["a", "b", "c"]


def test_half_of_an_angle_that_may_be_pi_gains_no_denominator():
    assert exact_value("sin(atan2(y, x)/2)", {"y": 0, "x": -1}) == 1
    assert ask(lambda _, value: value.bottom.is_one(), "sin(atan2(y, x)/2)")


def test_units():
    units = Units()
    assert (units.measure("x", Fraction(-1, 2)), units.refined) == ((Fraction(1, 2), -1), False)
    assert (units.measure("x", Fraction(3, 2)), units.refined) == ((Fraction(1, 2), 3), False)
    assert (units.measure("x", Fraction(1, 3)), units.refined) == ((Fraction(1, 6), 2), True)
    assert units.measure("x", Fraction(MAX_MULTIPLE, 6)) == (Fraction(1, 6), MAX_MULTIPLE)
    assert units.measure("x", Fraction(MAX_MULTIPLE + 1, 6))[1] == 1


def test_bounds_of_a_constant():
    low, high = bounds_of(parse("sqrt(2)"))
    assert low**2 < 2 < high**2 < low**2 + Fraction(1, 10**30)
    assert bounds_of(parse("sqrt(2)^2 + 1e-100"))[1] > 2 > bounds_of(parse("sqrt(2)^2 - 1e-100"))[0]
    assert bounds_of(parse("exp(100)")) is bounds_of(parse("sqrt(-1)")) is None


def test_the_ring_stops_at_its_limits():
    ring = Ring(2, time.monotonic() + 60)
    x, y = (ring.generator(parse(name)).poly for name in "xy")
    with pytest.raises(OutOfGenerators):
        ring.generator(parse("z"))
    with pytest.raises(TooLarge):
        ring.multiply((x + 1) ** 2000, (y + 1) ** 2000)
    with pytest.raises(TooLarge):
        ring.formula((x + y + 1) ** 70)
    with pytest.raises(OutOfTime):
        Ring(2, time.monotonic() - 1).multiply(x, y)


def test_a_condition_too_large_to_work_with_is_kept_as_typed(monkeypatch):
    monkeypatch.setattr("physaudit.proof.ring.MAX_PRODUCT_WORDS", 0)
    kept, count = ask(lambda algebra, _: (algebra.conditions(), algebra.assumptions), "sqrt(x)")
    assert (list(map(str, kept)), count) == (["x >= 0"], 1)


def test_a_polynomial_too_large_to_factor_still_gives_up_its_monomial():
    ring = Ring(2, time.monotonic() + 60)
    x, y = (ring.generator(parse(name)).poly for name in "xy")
    assert ring.factor(3 * y**2 * (x**100 - 1)) == (3, [(y, 2), (x**100 - 1, 1)])
    assert ring.factor(3 * x**100) == (3, [(x, 100)])
    assert ring.gcd(y * (x**100 - 1), y**2 * (x - 1)) == y
