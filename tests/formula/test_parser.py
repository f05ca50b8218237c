import pickle
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from physaudit import InputError, parse
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.latex import latex
from physaudit.formula.printer import text
from physaudit.formula.symbolic import simplified, to_sympy
from physaudit.formula.tree import FUNCTIONS, Apply, Symbol, number, rational, size, symbols

leaves = st.one_of(
    st.sampled_from(["x", "θ1", "lambda", "pi", "Time (s)", "a-b", "x'", "ℓ", "x²"]).map(Symbol),
    st.floats(allow_nan=False, allow_infinity=False).map(number),
    st.fractions(max_denominator=50).map(number),
)
trees = st.recursive(
    leaves,
    lambda below: st.one_of(
        st.builds(Apply, st.sampled_from("+-*/"), st.tuples(below, below)),
        st.builds(Apply, st.sampled_from(["neg", "sin", "abs"]), st.tuples(below)),
        st.builds(pow, below, st.sampled_from([2, -1, 0.5, 1.372, Fraction(-2, 3), Symbol("n")])),
    ),
    max_leaves=8,
)


@given(trees)
def test_printing_parses_back_to_the_same_tree(formula):
    assert parse(str(formula)) is formula
    assert pickle.loads(pickle.dumps(formula)) is formula


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2**-1*4", 2),
        ("1 + 2*3^2", 19),
        ("8/4/2", 1),
        ("1 - 2 - 3", -4),
        ("1/0.0005", 2000),
        ("0.1 + 0.2", Fraction(3, 10)),
        ("3² − 2⁻¹ × 4", 7),
        ("1.5E3 + .5", Fraction(3001, 2)),
    ],
)
def test_precedence_and_exact_decimals(formula, value):
    assert rational(parse(formula)) == value


def test_names_that_sympy_reserves_are_ordinary_variables():
    formula = parse("I*ω²/2 + E*θ₁ + gamma*lambda + N*S*e")
    assert symbols(formula) == ("I", "ω", "E", "θ1", "gamma", "lambda", "N", "S", "e")
    assert len(to_sympy(formula).free_symbols) == 9


def test_usual_spellings_of_functions():
    assert parse("ln(x) + arcsin(x) + Abs(x) + √(x) + SIN(π)") is parse(
        "log(x) + asin(x) + abs(x) + sqrt(x) + sin(pi)"
    )
    assert evaluate_floats(parse("log10(1000) + sec(0)"), {}) == pytest.approx(4)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("", "empty"),
        ("x +", "ends too soon"),
        ("(x", "ends too soon"),
        ("2x", r"write \*"),
        ("1,5*x", "decimals take a point"),
        ("y = x", "one side"),
        ("k(x - 1)", "unknown function"),
        ("sin(x, y)", "takes 1"),
        ("__import__('os')", "cannot read"),
        ("9^9^9", "power above"),
        ("(x^200)^200", "power above"),
        ("x^(9^9^9)", "too large"),
        ("exp(exp(exp(100)))*x", "too large"),
        ("1e999^9999", "too large"),
        ("(x/1e-300)^-400", "too large"),
        ("1e999999999", "limit"),
        pytest.param("(" * 10_000 + "x" + ")" * 10_000, "longer than", id="very deep"),
        pytest.param("(" * 101 + "x" + ")" * 101, "nests", id="deep"),
    ],
)
def test_bad_formulas_name_their_cause(formula, cause):
    with pytest.raises(InputError, match=cause):
        parse(formula)


@given(st.text("x1e.+-*/^() ,`²⁻√'πsin", max_size=14) | st.text(max_size=6))
def test_any_text_is_read_or_refused_in_one_line(source):
    try:
        formula = parse(source)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert parse(str(formula)) is formula


def test_a_long_sum_needs_no_recursion():
    formula = parse("+".join(["x"] * 5000))
    assert size(formula) == 9999
    assert evaluate_floats(parse(str(formula)), {"x": 2}) == 10_000


def test_nothing_is_simplified_away():
    assert str(parse("x/x + 0*y")) == "x/x + 0*y"


@pytest.mark.parametrize("name", [name for name, arity in FUNCTIONS.items() if arity == 1])
def test_sympy_round_trip(name):
    expression = to_sympy(parse(f"-3*{name}(x)/(2*y^2) + 0.25*x^y - exp(1)*pi/sqrt(y)"))
    assert to_sympy(parse(expression)) == expression


@pytest.mark.parametrize("expression", [sympy.I, sympy.zoo, sympy.gamma(sympy.Symbol("x")), None])
def test_what_is_no_real_formula_is_refused(expression):
    with pytest.raises(InputError):
        parse(expression)


def test_display_forms():
    assert text(parse("1.23456*x"), digits=3) == "1.23*x"
    assert str(simplified(parse("t*(t*a)/(0.29*6.92) + (x - x)"), digits=4)) == "0.4983*a*t**2"
    assert latex(parse("gamma*x_dot^2")) == r"\gamma \dot{x}^{2}"
    assert latex(Symbol("$\\evil{}")) == r"\text{··evil··}"


@pytest.mark.parametrize("formula", ["9^9999*x", "atanh(tan(cosh(1e308)))"])
def test_a_constant_that_sympy_cannot_print_does_not_stop_a_report(formula):
    assert "too large" in latex(parse(formula))
