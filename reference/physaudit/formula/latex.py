"""Formulas as LaTeX that GitHub renders. sympy tidies each term of the outermost sum."""

import re
from dataclasses import replace
from decimal import Decimal

import sympy

from physaudit.formula.arithmetic import Exact, evaluate
from physaudit.formula.printer import SIMPLE_FRACTION
from physaudit.formula.symbolic import EXACT, Expr, exact
from physaudit.formula.tree import Formula, Rational, summands, symbols

LONGEST = 10**12
"""A larger whole number is shown with a power of ten."""


class _Typeset(sympy.Symbol):  # type: ignore[misc]
    """A symbol whose name is LaTeX already."""


def latex(formula: Formula, digits: int = 6) -> str:
    """The formula in LaTeX, with decimals rounded to `digits`. A name never acts as markup."""

    def constant(value: Exact) -> Expr:
        if isinstance(value, Decimal) and (value != value.to_integral_value() or value > LONGEST):
            return sympy.Float(str(value), digits)
        return exact(value)

    def power(base: Expr, exponent: Rational) -> Expr:
        simple = exponent.denominator <= SIMPLE_FRACTION
        return (
            EXACT.power(base, exponent) if simple else base ** sympy.Float(float(exponent), digits)
        )

    names = {name: sympy.Symbol(name, real=True) for name in symbols(formula)}
    arithmetic = replace(EXACT, number=constant, power=power, general=_general)
    try:
        terms = [sign * evaluate(term, names, arithmetic) for sign, term in summands(formula)]
        first, *others = [_typeset(term) for term in terms if term != 0] or ["0"]
    except (ValueError, OverflowError, RecursionError):  # sympy's answers to 9^9999 and its like
        return r"\text{(too large to typeset)}"
    return " ".join([first, *(term if term.startswith("-") else f"+ {term}" for term in others)])


def _typeset(expression: Expr) -> str:
    names = {s: s.name if type(s) is _Typeset else _name(s.name) for s in expression.free_symbols}
    return str(sympy.latex(expression, symbol_names=names)).replace("NaN", "undefined")


def _name(name: str) -> str:
    if name.endswith("'") and len(name) > 1:
        return f"{{{_name(name[:-1])}}}'"
    if name.endswith("_dot") and len(name) > len("_dot"):
        return rf"\dot{{{_name(name.removesuffix('_dot'))}}}"
    if re.fullmatch(r"[^\W_]+(_[^\W_]+)?", name):
        return str(sympy.latex(sympy.Symbol(name)))
    # Escapes differ between LaTeX and GitHub, so a character that needs one is shown as a dot.
    return r"\text{" + re.sub(r"[^\w ,.:;()/+=-]|_", "·", name) + "}"


def _general(name: str, orders: tuple[int, ...], *args: Expr) -> Expr:
    """f_{x} for a partial derivative of f(x, y); g'(H) for a function of a larger formula."""
    shown = [_typeset(arg) for arg in args]
    if all(arg.is_Symbol for arg in args):
        slots = "".join(f"{arg} " * order for arg, order in zip(shown, orders, strict=True))
        label = f"{{{_name(name)}}}_{{{slots.strip()}}}" if slots else _name(name)
    else:
        marks = "'" * orders[0] if len(args) == 1 else f"^{{{orders}}}" * any(orders)
        label = rf"{{{_name(name)}{marks}\left({', '.join(shown)}\right)}}"
    return _Typeset(label, real=True)
