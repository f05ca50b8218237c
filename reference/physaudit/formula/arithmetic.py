"""Evaluation of a tree in any arithmetic: floats, exact numbers, balls, or other trees."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any, Generic, TypeVar

from physaudit.errors import InputError
from physaudit.formula.tree import (
    FUNCTIONS,
    PI,
    Apply,
    Formula,
    General,
    Number,
    Operand,
    Power,
    Rational,
    Symbol,
    call,
    fold,
    nodes,
    number,
)

T = TypeVar("T")
Exact = int | Fraction | Decimal

OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
}


def _no_general(name: str, orders: tuple[int, ...], *args: Any) -> Any:
    raise InputError(f"the unspecified function {name} has no numerical value")


@dataclass(frozen=True, eq=False)
class Arithmetic(Generic[T]):
    """What each kind of node means for values of type T, which also obey Python's `+ - * /`."""

    number: Callable[[Exact], T]
    power: Callable[[T, Rational], T]
    functions: Mapping[str, Callable[..., T]]
    """One for each `Apply.op`."""
    general: Callable[..., T] = _no_general

    def apply(self, node: Formula, args: Sequence[T]) -> T:
        """The value of a node other than a symbol, given the values of its arguments."""
        if type(node) is Apply:
            return self.functions[node.op](*args)
        if type(node) is Power:
            return self.power(args[0], node.exponent)
        if type(node) is Number:
            return self.number(node.value)
        assert isinstance(node, General)
        return self.general(node.name, node.orders, *args)


def evaluate(formula: Formula, values: Mapping[str, T], arithmetic: Arithmetic[T]) -> T:
    """The value of a formula, given the values of its symbols."""
    return evaluate_nodes(nodes(formula), values, arithmetic)[formula]


def evaluate_nodes(
    ordered: Sequence[Formula], values: Mapping[str, T], arithmetic: Arithmetic[T]
) -> dict[Formula, T]:
    """The value of every node in a list made by `nodes`."""
    results: dict[Formula, T] = {}
    apply = arithmetic.apply
    for node in ordered:
        if type(node) is not Symbol:
            results[node] = apply(node, [results[arg] for arg in node.args])
        elif node.name in values:
            results[node] = values[node.name]
        else:
            raise InputError(f"unknown name {node.name!r}; there are: {', '.join(values)}")
    return results


TREES: Arithmetic[Formula] = Arithmetic(
    number=number,
    power=lambda base, exponent: base if exponent == 1 else base**exponent,
    functions={
        **OPERATORS,
        **{name: partial(call, name) for name in FUNCTIONS},
        "^": operator.pow,
        "pi": lambda: PI,
    },
    general=lambda name, orders, *args: General(name, orders, args),
)
"""Values are formulas: evaluating substitutes, and differentiating is symbolic."""


def substitute(formula: Formula, replacements: Mapping[str, Operand]) -> Formula:
    """The formula with some of its symbols replaced, all at once, by formulas or numbers."""

    def rebuild(node: Formula, args: Sequence[Formula]) -> Formula:
        if isinstance(node, Symbol):
            value = replacements.get(node.name, node)
            return value if isinstance(value, Formula) else number(value)
        return TREES.apply(node, args)

    return fold(formula, rebuild)
