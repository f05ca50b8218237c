"""High precision with certified error: each value is a ball that contains the true one.

A ball that is not finite means "undefined, or too near a singularity to tell at this precision".
Set the precision with `flint.ctx.workprec(bits)`.
"""

from collections.abc import Callable
from typing import Any

from flint import arb, fmpq

from physaudit.formula.arithmetic import OPERATORS, Arithmetic, Exact
from physaudit.formula.tree import FUNCTIONS, Rational

Ball = Any
"""A `flint.arb`. Test `x > 0 or x < 0`: `x != 0` says nothing certain about its sign."""


def ball(value: Exact | float) -> Ball:
    """The ball around an exact number. A float counts as the binary fraction that it is."""
    return arb(fmpq(*value.as_integer_ratio()))


def _strict(function: Callable[..., Ball]) -> Callable[..., Ball]:
    """Arb encloses sin(undefined) in [-1, 1]; here what is undefined stays undefined."""
    return lambda *args: function(*args) if all(a.is_finite() for a in args) else arb.nan()


def _power(base: Ball, exponent: Rational) -> Ball:
    if not base.is_finite():
        return arb.nan()
    if exponent.denominator != 1:
        return base ** ball(exponent) if base >= 0 else arb.nan()
    if exponent > 0 and base.contains(0):  # python-flint's ** gives NaN for such a ball
        return arb(0, (base.abs_upper() ** exponent.numerator).upper())
    return base**exponent.numerator


def _atan2(y: Ball, x: Ball) -> Ball:
    return arb.nan() if y.contains(0) and x.contains(0) else arb.atan2(y, x)


_FUNCTIONS = {
    **OPERATORS,
    **{name: getattr(arb, name) for name in FUNCTIONS if name != "abs"},
    "abs": abs,
    "atan2": _atan2,
    "^": pow,
    "pi": arb.pi,
}

BALLS: Arithmetic[Ball] = Arithmetic(
    ball, _power, {op: _strict(function) for op, function in _FUNCTIONS.items()}
)
