"""The immutable formula tree.

Equal trees are one object, so comparing and hashing cost nothing and a repeated subformula is
evaluated once. Nothing is simplified on the way in: `x/x` keeps its denominator.
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from physaudit.errors import InputError

T = TypeVar("T")
Rational = int | Fraction

FUNCTIONS = {
    **dict.fromkeys(["sin", "cos", "tan", "asin", "acos", "atan"], 1),
    **dict.fromkeys(["sinh", "cosh", "tanh", "asinh", "acosh", "atanh"], 1),
    **dict.fromkeys(["exp", "log", "sqrt", "abs"], 1),
    "atan2": 2,
}
"""The named functions, and how many arguments each takes."""

MAX_CONSTANT_BITS = 100_000

_LIVING: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()


class _Interned(type):
    def __call__(cls, *fields: Any) -> Any:
        key = (cls, *fields)
        return _LIVING.get(key) or _LIVING.setdefault(key, super().__call__(*fields))


def _operator(build: Callable[[Formula, Formula], Formula], swap: bool = False) -> _Operator:
    def method(self: Formula, other: Operand) -> Formula:
        if not isinstance(other, Formula | numbers.Real | Decimal):
            return NotImplemented  # type: ignore[no-any-return]
        other = other if isinstance(other, Formula) else number(other)
        return build(other, self) if swap else build(self, other)

    return method


# Python's operators leave out "+ 0" and "* 1", which cannot change where a formula is defined.
def _add(a: Formula, b: Formula) -> Formula:
    return a if b is ZERO else b if a is ZERO else Apply("+", (a, b))


def _subtract(a: Formula, b: Formula) -> Formula:
    return a if b is ZERO else -b if a is ZERO else Apply("-", (a, b))


def _multiply(a: Formula, b: Formula) -> Formula:
    return a if b is ONE else b if a is ONE else Apply("*", (a, b))


def _divide(a: Formula, b: Formula) -> Formula:
    return a if b is ONE else Apply("/", (a, b))


def power(base: Formula, exponent: Formula) -> Formula:
    """base^exponent: a `Power` if the exponent is a rational constant."""
    value = rational(exponent)
    if value is None:
        return Apply("^", (base, exponent))
    return Power((base,), value.numerator if value.denominator == 1 else value)


class Formula(metaclass=_Interned):
    """A node. Python's arithmetic operators build larger formulas from it."""

    __slots__ = ("__weakref__",)
    __array_ufunc__ = None  # makes numpy's scalars defer to the operators below
    __match_args__: tuple[str, ...]
    args: tuple[Formula, ...] = ()

    __add__, __radd__ = _operator(_add), _operator(_add, swap=True)
    __sub__, __rsub__ = _operator(_subtract), _operator(_subtract, swap=True)
    __mul__, __rmul__ = _operator(_multiply), _operator(_multiply, swap=True)
    __truediv__, __rtruediv__ = _operator(_divide), _operator(_divide, swap=True)
    __pow__, __rpow__ = _operator(power), _operator(power, swap=True)

    def __neg__(self) -> Formula:
        return Apply("neg", (self,))

    def __repr__(self) -> str:
        from physaudit.formula.printer import text

        return text(self)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), tuple(getattr(self, name) for name in self.__match_args__)


Operand = Formula | int | float | Fraction | Decimal
_Operator = Callable[[Formula, Operand], Formula]


@dataclass(frozen=True, eq=False, repr=False)
class Number(Formula):
    """An exact decimal that is not negative. `number` builds every other constant from these."""

    value: Decimal


@dataclass(frozen=True, eq=False, repr=False)
class Symbol(Formula):
    """A real variable or parameter."""

    name: str


@dataclass(frozen=True, eq=False, repr=False)
class Apply(Formula):
    """One of `+ - * / ^`, `neg`, `pi` or FUNCTIONS, applied to its arguments."""

    op: str
    args: tuple[Formula, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Power(Formula):
    """One argument to a rational power. Only a whole power admits a negative base; 0^0 is 1."""

    args: tuple[Formula] = ()  # type: ignore[assignment]
    exponent: Rational = 1


@dataclass(frozen=True, eq=False, repr=False)
class General(Formula):
    """An unspecified smooth function, differentiated `orders[i]` times in its argument i."""

    name: str
    orders: tuple[int, ...]
    args: tuple[Formula, ...] = ()


ZERO: Formula = Number(Decimal(0))
ONE: Formula = Number(Decimal(1))
PI: Formula = Apply("pi", ())


def number(value: float | Fraction | Decimal) -> Formula:
    """A constant, exactly. A float counts as the shortest decimal that rounds to it."""
    if isinstance(value, numbers.Rational):
        top, bottom = int(value.numerator), int(value.denominator)
        if bottom != 1:
            return Apply("/", (number(top), number(bottom)))
        value = Decimal(top)
    elif not isinstance(value, Decimal):
        value = Decimal(repr(float(value)))
    if not value.is_finite():
        raise InputError(f"a formula cannot hold the constant {value}")
    return -Number(value.copy_abs()) if value < 0 else Number(value.copy_abs())


def call(function: str, *args: Formula) -> Formula:
    """One of FUNCTIONS, applied."""
    return Apply(function, args)


def general(name: str, *args: Formula) -> Formula:
    """An unspecified smooth function of the arguments, for proofs that must cover every f."""
    return General(name, (0,) * len(args), args)


def total(terms: Iterable[Formula]) -> Formula:
    """The sum of some formulas."""
    return sum(terms, start=ZERO)


def summands(formula: Formula) -> list[tuple[int, Formula]]:
    """The terms of the outermost sum, in order, each with its sign."""
    found, stack = [], [(1, formula)]
    while stack:
        sign, node = stack.pop()
        if isinstance(node, Apply) and node.op in ("+", "-", "neg"):
            stack.append((sign if node.op == "+" else -sign, node.args[-1]))
            stack += [(sign, left) for left in node.args[:-1]]
        else:
            found.append((sign, node))
    return found


def nodes(*formulas: Formula) -> list[Formula]:
    """Each distinct node once, after its arguments. No recursion, so depth is no limit."""
    done: dict[Formula, None] = {}
    opened: set[Formula] = set()
    stack = list(reversed(formulas))
    while stack:
        node = stack.pop()
        if node in opened or not node.args:
            done[node] = None
        else:
            opened.add(node)
            stack.append(node)
            stack += node.args[::-1]
    return list(done)


def fold(formula: Formula, combine: Callable[[Formula, Sequence[T]], T]) -> T:
    """Work upwards from the leaves: `combine` gets a node and the results for its arguments."""
    results: dict[Formula, T] = {}
    for node in nodes(formula):
        results[node] = combine(node, [results[arg] for arg in node.args])
    return results[formula]


def symbols(*formulas: Formula) -> tuple[str, ...]:
    """The names in the formulas, in order of first appearance."""
    return tuple(node.name for node in nodes(*formulas) if isinstance(node, Symbol))


def size(formula: Formula) -> int:
    """The count of nodes when written out; a constant exponent is one."""
    return fold(formula, lambda node, below: 1 + isinstance(node, Power) + sum(below))


def rational(formula: Formula) -> Fraction | None:
    """The value of a formula made of numbers, `+ - * /` and whole powers; else None."""
    value: Fraction | None = fold(formula, _rational)
    return value


def _rational(node: Formula, below: Sequence[Any]) -> Any:
    if any(value is None for value in below):
        return None
    match node, below:
        case Number(value), _:
            return Fraction(value)
        case Apply("neg"), [a]:
            return -a
        case Apply("+"), [a, b]:
            return a + b
        case Apply("-"), [a, b]:
            return a - b
        case Apply("*"), [a, b]:
            return a * b
        case Apply("/"), [a, b] if b:
            return a / b
        case Power(_, int(n)), [a] if a or n >= 0:
            if abs(n) > MAX_CONSTANT_BITS / max(1, math.log2(abs(a.numerator) + a.denominator)):
                raise InputError("a constant in the formula is too large to work with exactly")
            return a**n
    return None
