"""Derivatives in any arithmetic, from one table of chain rules.

Sweeping the rules from the root to the leaves gives the gradient. Running them forwards, on
numbers that carry their rate of change, gives time derivatives. Both at once give d/dt of the
gradient, which is all that the Euler-Lagrange equations need of the Hessian.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from physaudit.formula.arithmetic import TREES, Arithmetic, evaluate_nodes
from physaudit.formula.tree import (
    ZERO,
    Apply,
    Formula,
    General,
    Power,
    Rational,
    Symbol,
    nodes,
    symbols,
    total,
)

T = TypeVar("T")

# For y = op(a, b): the change of y when one argument changes by d. One rule for each argument.
# `m` is the arithmetic.
CHAIN_RULES: dict[str, tuple[Callable[..., Any], ...]] = {
    "+": (lambda m, d, y, a, b: d, lambda m, d, y, a, b: d),
    "-": (lambda m, d, y, a, b: d, lambda m, d, y, a, b: -d),
    "*": (lambda m, d, y, a, b: d * b, lambda m, d, y, a, b: d * a),
    "/": (lambda m, d, y, a, b: d / b, lambda m, d, y, a, b: -(d * y / b)),
    "^": (
        lambda m, d, y, a, b: d * b * m.functions["^"](a, b - m.number(1)),
        lambda m, d, y, a, b: d * y * m.functions["log"](a),
    ),
    "neg": (lambda m, d, y, a: -d,),
    "exp": (lambda m, d, y, a: d * y,),
    "log": (lambda m, d, y, a: d / a,),
    "sqrt": (lambda m, d, y, a: d / (m.number(2) * y),),
    "abs": (lambda m, d, y, a: d * a / y,),
    "sin": (lambda m, d, y, a: d * m.functions["cos"](a),),
    "cos": (lambda m, d, y, a: -(d * m.functions["sin"](a)),),
    "tan": (lambda m, d, y, a: d * (m.number(1) + y * y),),
    "asin": (lambda m, d, y, a: d / m.functions["sqrt"](m.number(1) - a * a),),
    "acos": (lambda m, d, y, a: -(d / m.functions["sqrt"](m.number(1) - a * a)),),
    "atan": (lambda m, d, y, a: d / (m.number(1) + a * a),),
    "sinh": (lambda m, d, y, a: d * m.functions["cosh"](a),),
    "cosh": (lambda m, d, y, a: d * m.functions["sinh"](a),),
    "tanh": (lambda m, d, y, a: d / m.power(m.functions["cosh"](a), 2),),
    "asinh": (lambda m, d, y, a: d / m.functions["sqrt"](a * a + m.number(1)),),
    "acosh": (lambda m, d, y, a: d / m.functions["sqrt"](a * a - m.number(1)),),
    "atanh": (lambda m, d, y, a: d / (m.number(1) - a * a),),
    "atan2": (
        lambda m, d, y, a, b: d * b / (a * a + b * b),
        lambda m, d, y, a, b: -(d * a / (a * a + b * b)),
    ),
}


def _power_rule(m: Arithmetic[Any], d: Any, a: Any, n: Rational) -> Any:
    return d * m.number(n) * m.power(a, n - 1 if n else 0)


def _general_rule(
    m: Arithmetic[Any], d: Any, name: str, orders: tuple[int, ...], args: Sequence[Any], slot: int
) -> Any:
    raised = tuple(order + (i == slot) for i, order in enumerate(orders))
    return d * m.general(name, raised, *args)


def value_and_gradient(
    formula: Formula, values: Mapping[str, T], variables: Collection[str], m: Arithmetic[T]
) -> tuple[T, dict[str, T]]:
    """f, and ∂f/∂z for each of the variables z that occurs in it."""
    ordered = nodes(formula)
    results = evaluate_nodes(ordered, values, m)
    varying: set[Formula] = set()
    for node in ordered:
        if node.name in variables if type(node) is Symbol else not varying.isdisjoint(node.args):
            varying.add(node)

    slopes: dict[Formula, Any] = {formula: m.number(1)}  # ∂f/∂node
    gradient = {}
    for node in filter(varying.__contains__, reversed(ordered)):
        d = slopes.pop(node)
        if type(node) is Symbol:
            gradient[node.name] = d
        args = [results[arg] for arg in node.args]
        for slot, arg in enumerate(node.args):
            if arg not in varying:
                continue
            if type(node) is Apply:
                share = CHAIN_RULES[node.op][slot](m, d, results[node], *args)
            elif type(node) is Power:
                share = _power_rule(m, d, args[0], node.exponent)
            else:
                assert isinstance(node, General)
                share = _general_rule(m, d, node.name, node.orders, args, slot)
            slopes[arg] = slopes[arg] + share if arg in slopes else share
    return results[formula], gradient


@dataclass(slots=True)
class Moving(Generic[T]):
    """A value with its rate of change. The rate of a constant is None, which saves the work."""

    value: Any
    rate: Any = None
    circle: dict[str, Moving[T]] | None = None
    """Its sine and cosine, once known. They are slow to compute, and each is the other's slope."""

    def __neg__(self) -> Moving[T]:
        return Moving(-self.value, None if self.rate is None else -self.rate)

    def __add__(self, other: Moving[T]) -> Moving[T]:
        return _move(None, "+", self.value + other.value, self, other)

    def __sub__(self, other: Moving[T]) -> Moving[T]:
        return _move(None, "-", self.value - other.value, self, other)

    def __mul__(self, other: Moving[T]) -> Moving[T]:
        return _move(None, "*", self.value * other.value, self, other)

    def __truediv__(self, other: Moving[T]) -> Moving[T]:
        return _move(None, "/", self.value / other.value, self, other)


def _move(m: Arithmetic[T] | None, op: str, y: T, a: Moving[T], b: Moving[T]) -> Moving[T]:
    by_a, by_b = CHAIN_RULES[op]
    rate = None if a.rate is None else by_a(m, a.rate, y, a.value, b.value)
    if b.rate is not None:
        share = by_b(m, b.rate, y, a.value, b.value)
        rate = share if rate is None else rate + share
    return Moving(y, rate)


def moving(m: Arithmetic[T]) -> Arithmetic[Moving[T]]:
    """The arithmetic in which every value of `m` carries its rate of change."""

    def apply(op: str, *args: Moving[T]) -> Moving[T]:
        y = m.functions[op](*[arg.value for arg in args])
        if len(args) == 2:
            return _move(m, op, y, *args)
        if not args or args[0].rate is None:
            return Moving(y)
        return Moving(y, CHAIN_RULES[op][0](m, args[0].rate, y, args[0].value))

    def circular(op: str, a: Moving[T]) -> Moving[T]:
        if a.rate is None:
            return apply(op, a)
        if a.circle is None:
            sin, cos = m.functions["sin"](a.value), m.functions["cos"](a.value)
            a.circle = {"sin": Moving(sin, a.rate * cos), "cos": Moving(cos, -(a.rate * sin))}
        return a.circle[op]

    def power(a: Moving[T], n: Rational) -> Moving[T]:
        if n == 1:
            return a
        rate = None if a.rate is None else _power_rule(m, a.rate, a.value, n)
        return Moving(m.power(a.value, n), rate)

    def general(name: str, orders: tuple[int, ...], *args: Moving[T]) -> Moving[T]:
        plain = [arg.value for arg in args]
        shares = [
            _general_rule(m, arg.rate, name, orders, plain, slot)
            for slot, arg in enumerate(args)
            if arg.rate is not None
        ]
        rate = sum(shares[1:], shares[0]) if shares else None
        return Moving(m.general(name, orders, *plain), rate)

    functions = {op: partial(circular if op in ("sin", "cos") else apply, op) for op in m.functions}
    return Arithmetic(lambda value: Moving(m.number(value)), power, functions, general)


def gradient(formula: Formula, variables: Sequence[str]) -> list[Formula]:
    """The partial derivatives, as formulas."""
    itself: dict[str, Formula] = {name: Symbol(name) for name in symbols(formula)}
    _, partials = value_and_gradient(formula, itself, variables, TREES)
    return [partials.get(name, ZERO) for name in variables]


def derivative(formula: Formula, variable: str) -> Formula:
    """One partial derivative, as a formula."""
    return gradient(formula, [variable])[0]


def time_derivative(formula: Formula, rates: Mapping[str, Formula]) -> Formula:
    """df/dt as a formula, where each named variable changes at the given rate."""
    partials = zip(gradient(formula, list(rates)), rates.values(), strict=True)
    return total(slope * rate for slope, rate in partials if slope is not ZERO)
