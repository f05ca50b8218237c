"""Floats that carry a bound on their own rounding error, so that a hidden 0/0 is seen.

In float64, a sum that should cancel leaves a few units of rounding, and dividing by those gives
a plausible wrong number. Here, dividing by something that its error bound cannot tell from zero
is undefined. (Running error analysis: Higham, Accuracy and Stability of Numerical Algorithms.)
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from physaudit.formula.arithmetic import OPERATORS, Arithmetic, Exact
from physaudit.formula.floats import FLOATS, Floats
from physaudit.formula.tree import FUNCTIONS, Rational

ROUNDING = 2 * float(np.finfo(np.float64).eps)
"""The relative error allowed to an input and to each step: numpy's functions err by up to 4
half-units in the last place."""


@dataclass(slots=True)
class Rounded:
    """A value, and a bound on how far rounding may have moved it."""

    value: Floats
    error: Floats

    @classmethod
    def of(cls, value: Floats, inherited: Floats = 0.0) -> Rounded:
        """A freshly rounded value, with the error that it inherits from its operands."""
        return cls(value, inherited + ROUNDING * abs(value))

    def nonzero(self) -> Rounded:
        """The same, but undefined wherever it might be zero."""
        return Rounded(np.where(abs(self.value) > self.error, self.value, np.nan), self.error)

    def __neg__(self) -> Rounded:
        return Rounded(-self.value, self.error)

    def __add__(self, other: Rounded) -> Rounded:
        return Rounded.of(self.value + other.value, self.error + other.error)

    def __sub__(self, other: Rounded) -> Rounded:
        return Rounded.of(self.value - other.value, self.error + other.error)

    def __mul__(self, other: Rounded) -> Rounded:
        inherited = (abs(self.value) + self.error) * other.error + abs(other.value) * self.error
        return Rounded.of(self.value * other.value, inherited)

    def __truediv__(self, other: Rounded) -> Rounded:
        divisor = other.nonzero().value
        quotient = self.value / divisor
        inherited = (self.error + abs(quotient) * other.error) / (abs(divisor) - other.error)
        return Rounded.of(quotient, inherited)


def _apply(function: Callable[..., Floats], *args: Rounded) -> Rounded:
    """Any function inherits as much error as it changes when an argument moves by its own."""
    values = [arg.value for arg in args]
    result = function(*values)
    inherited = 0.0
    for i, arg in enumerate(args):
        low, high = (
            abs(function(*values[:i], arg.value + step, *values[i + 1 :]) - result)
            for step in (-arg.error, arg.error)
        )
        # Both sides are undefined only for the whole exponent of a negative base, which is exact.
        inherited = inherited + np.fmax(np.fmax(low, high), 0)
    return Rounded.of(result, inherited)


def _number(value: Exact) -> Rounded:
    return Rounded.of(FLOATS.number(value))


def _power(base: Rounded, exponent: Rational) -> Rounded:
    return _apply(lambda a: FLOATS.power(a, exponent), base.nonzero() if exponent < 0 else base)


ROUNDED: Arithmetic[Rounded] = Arithmetic(
    number=_number,
    power=_power,
    functions={
        **OPERATORS,
        **{op: partial(_apply, FLOATS.functions[op]) for op in [*FUNCTIONS, "^", "pi"]},
        # Sine and cosine change no faster than their argument.
        "sin": lambda a: Rounded.of(np.sin(a.value), a.error),
        "cos": lambda a: Rounded.of(np.cos(a.value), a.error),
        "log": lambda a: _apply(np.log, a.nonzero()),
        "tan": lambda a: ROUNDED.functions["sin"](a) / ROUNDED.functions["cos"](a),
    },
)
