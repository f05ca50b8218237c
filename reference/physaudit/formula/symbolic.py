"""Exact arithmetic with sympy, and conversion to and from its expressions.

sympy simplifies as it builds (x/x becomes 1), so ask the tree where a formula is defined.
"""

import math
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from physaudit.errors import InputError
from physaudit.formula.arithmetic import OPERATORS, Arithmetic, Exact, evaluate
from physaudit.formula.calculus import derivative
from physaudit.formula.parser import function
from physaudit.formula.tree import (
    FUNCTIONS,
    ONE,
    PI,
    Formula,
    Symbol,
    call,
    general,
    number,
    symbols,
)

Expr = Any
"""A sympy expression. `sympy.nan` is "undefined"."""


def exact(value: Exact | float) -> Expr:
    """A sympy rational. A float counts as the binary fraction that it is."""
    return sympy.Rational(*value.as_integer_ratio())


def _real(operation: Callable[..., Expr]) -> Callable[..., Expr]:
    """sympy would answer 1/0 and sqrt(-4) with complex numbers."""

    def strict(*args: Expr) -> Expr:
        result = sympy.nan if sympy.nan in args else operation(*args)
        undefined = result.has(sympy.zoo) or (result.is_number and result.is_real is False)
        return sympy.nan if undefined else result

    return strict


def _general(name: str, orders: tuple[int, ...], *args: Expr) -> Expr:
    slots = [sympy.Dummy(real=True) for _ in args]
    applied = sympy.Function(name, real=True)(*slots)
    return applied.diff(*zip(slots, orders, strict=True)).subs(dict(zip(slots, args, strict=True)))


EXACT: Arithmetic[Expr] = Arithmetic(
    number=exact,
    power=lambda base, exponent: _real(sympy.Pow)(base, exact(exponent)),
    functions={
        **OPERATORS,
        **{name: _real(getattr(sympy, "Abs" if name == "abs" else name)) for name in FUNCTIONS},
        "/": _real(operator.truediv),
        "^": _real(sympy.Pow),
        "pi": lambda: sympy.pi,
    },
    general=_general,
)


def to_sympy(formula: Formula) -> Expr:
    """The formula as a sympy expression in real symbols."""
    names = {name: sympy.Symbol(name, real=True) for name in symbols(formula)}
    return evaluate(formula, names, EXACT)


def from_sympy(expression: Expr) -> Formula:
    """The tree of a real sympy expression."""
    if expression.is_Symbol:
        return Symbol(expression.name)
    if expression.is_Rational:
        return number(Fraction(expression.p, expression.q))
    if expression.is_Float:
        double = float(expression)
        fits = math.isfinite(double) and exact(double) == sympy.Rational(expression)
        return number(double if fits else Decimal(str(expression)))
    if expression in (sympy.pi, sympy.E):
        return PI if expression == sympy.pi else call("exp", ONE)
    if expression.is_Add:
        return reduce(_add_term, expression.as_ordered_terms(), number(0))
    if expression.is_Mul or (expression.is_Pow and expression.exp.is_negative):
        return _quotient(expression)
    if expression.is_Pow:
        base, exponent = map(from_sympy, expression.args)
        return call("sqrt", base) if expression.exp == sympy.S.Half else base**exponent
    if isinstance(expression, AppliedUndef):
        return general(expression.name, *map(from_sympy, expression.args))
    if expression.is_Derivative and all(variable.is_Symbol for variable in expression.variables):
        names = [variable.name for variable in expression.variables]
        return reduce(derivative, names, from_sympy(expression.expr))
    if expression.is_Function:
        return function(type(expression).__name__, [from_sympy(arg) for arg in expression.args])
    raise InputError(f"{str(expression)[:40]!r} is not a real formula")


def _add_term(formula: Formula, term: Expr) -> Formula:
    if term.could_extract_minus_sign():
        return formula - from_sympy(-term)
    return formula + from_sympy(term)


def _quotient(product: Expr) -> Formula:
    above, below = ONE, ONE
    coefficient, rest = product.as_coeff_Mul()
    if coefficient.is_Rational:
        above, below = number(abs(coefficient.p)), number(coefficient.q)
    else:
        above = from_sympy(abs(coefficient))
    for factor in rest.as_ordered_factors():
        if factor.is_Pow and factor.exp.is_negative:
            below *= from_sympy(1 / factor)
        else:
            above *= from_sympy(factor)
    return -(above / below) if coefficient.is_negative else above / below


def simplified(formula: Formula, digits: int | None = None) -> Formula:
    """The formula multiplied out, for display: it may be defined in more places than the original.

    With `digits`, its coefficients are rounded. A formula that is nowhere defined is left alone.
    """
    expression = to_sympy(formula)
    if expression is sympy.nan:
        return formula
    if digits:  # or multiplying out would clear their denominators
        expression = _in_decimals(expression, digits, 15)
    expanded = sympy.expand(expression)
    if sympy.count_ops(expanded) > 2 * sympy.count_ops(expression):
        expanded = expression
    return from_sympy(_in_decimals(expanded, digits, digits) if digits else expanded)


def _in_decimals(expression: Expr, longest: int, digits: int) -> Expr:
    long = {n for n in expression.atoms(sympy.Number) if len(str(n)) > longest + 1}
    return expression.xreplace({n: sympy.Float(f"{n.evalf(digits)}") for n in long})
