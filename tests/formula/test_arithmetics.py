import numpy as np
import pytest
import sympy

from physaudit import parse
from physaudit.formula.arithmetic import evaluate, substitute
from physaudit.formula.balls import BALLS, ball
from physaudit.formula.calculus import CHAIN_RULES, derivative
from physaudit.formula.floats import FLOATS, evaluate_floats
from physaudit.formula.jet import Jet
from physaudit.formula.rounding import ROUNDED, Rounded
from physaudit.formula.symbolic import EXACT, exact, to_sympy
from physaudit.formula.tree import FUNCTIONS, Symbol, general

SAMPLES = [
    *(f"{name}(x*y/3)*y" for name, arity in FUNCTIONS.items() if arity == 1 and name != "acosh"),
    *("acosh(x + y)", "atan2(x*y, x - y)", "x^y", "2^x*y^2.5", "(x - y)^-3", "-x/y + pi*x^0"),
    *("x^1*y^11", "abs(x - y)*x^2"),
]
POINT, RATES = {"x": 0.75, "y": 1.5}, {"x": -0.5, "y": 2.0}
ARITHMETICS = {
    "floats": (FLOATS, np.float64, float),
    "rounded": (ROUNDED, lambda value: Rounded.of(np.float64(value)), lambda r: float(r.value)),
    "balls": (BALLS, ball, float),
    "exact": (EXACT, exact, lambda value: float(value) if value.is_real else np.nan),
}


def test_every_operation_has_a_chain_rule():
    assert set(CHAIN_RULES) == set(FLOATS.functions) - {"pi"}


@pytest.mark.parametrize("text", SAMPLES)
def test_derivatives_agree_with_sympy_in_every_arithmetic(text):
    formula, (x, y) = parse(text), sympy.symbols("x y", real=True)
    f = to_sympy(formula)
    along = RATES["x"] * f.diff(y, x) + RATES["y"] * f.diff(y, y)
    expected = [float(e.subs({x: POINT["x"], y: POINT["y"]})) for e in (f, f.diff(x), along)]
    for arithmetic, lift, lower in ARITHMETICS.values():
        values, rates = ({z: lift(k) for z, k in given.items()} for given in (POINT, RATES))
        jet = Jet(formula, values, rates, arithmetic)
        found = [lower(each) for each in (jet.value, jet.partial("x"), jet.partial_rate("y"))]
        assert found == pytest.approx(expected, rel=1e-12, abs=1e-12)
    assert evaluate_floats(derivative(formula, "x"), POINT) == pytest.approx(expected[1])


@pytest.mark.parametrize("name", ARITHMETICS)
@pytest.mark.parametrize(
    "text",
    [
        *("x/x", "1/(1/x)", "sqrt(x - 4)", "exp(log(x))", "atan(1/x)", "sin(1/x)", "(1/x)^0"),
        *("0*log(x)", "(x - 8)^(1/3)", "asin(x + 2)", "atan2(x, x)", "1^(1/x)", "x^-2"),
    ],
)
def test_what_is_undefined_stays_undefined(name, text):
    arithmetic, lift, lower = ARITHMETICS[name]
    with np.errstate(all="ignore"):
        assert not np.isfinite(lower(evaluate(parse(text), {"x": lift(0.0)}, arithmetic)))


def test_overflow_is_never_absorbed():
    assert np.isnan(evaluate_floats(parse("x/(x*2)"), {"x": 1e308}))


@pytest.mark.parametrize("zero", ["sin(x)^2 + cos(x)^2 - 1", "x/7*7 - x", "0.1 + 0.2 - 0.3"])
def test_rounded_floats_see_a_hidden_zero(zero):
    x = {"x": Rounded.of(np.linspace(0.1, 9, 200))}
    with np.errstate(all="ignore"):
        assert np.isnan(evaluate(parse(f"1/({zero})"), x, ROUNDED).value).all()
        assert np.isfinite(evaluate(parse(f"1/({zero} + 1e-12)"), x, ROUNDED).value).all()


@pytest.mark.parametrize("text", SAMPLES)
def test_the_rounding_bound_covers_the_true_error(text):
    found = evaluate(parse(text), {z: Rounded.of(np.float64(k)) for z, k in POINT.items()}, ROUNDED)
    true = evaluate(parse(text), {z: exact(k) for z, k in POINT.items()}, EXACT)
    assert abs((true - exact(float(found.value))).evalf(30)) <= found.error


def test_general_functions_follow_the_chain_rule():
    x, y = sympy.symbols("x y", real=True)
    g = general("g", Symbol("x") * Symbol("y"))
    mixed = to_sympy(derivative(derivative(g, "x"), "y"))
    concrete = mixed.replace(sympy.Function("g", real=True), sympy.sin).doit()
    assert sympy.simplify(concrete - sympy.sin(x * y).diff(x, y)) == 0


def test_substitution_is_simultaneous():
    assert substitute(parse("x - y^2"), {"x": Symbol("y"), "y": Symbol("x")}) is parse("y - x^2")
