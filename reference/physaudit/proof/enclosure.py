"""Certified values: intervals that are sure to contain what a formula comes to at a point."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from flint import arb, ctx

from physaudit.formula.arithmetic import evaluate, evaluate_nodes
from physaudit.formula.balls import BALLS, Ball
from physaudit.formula.tree import Formula, nodes

Point = Mapping[str, Formula]
"""An exact constant for each symbol."""

BITS = 128

_ARITHMETIC = replace(
    BALLS,
    functions={
        **BALLS.functions,
        "^": lambda a, b: BALLS.functions["^"](a, b) if a > 0 else arb.nan(),
    },
    general=lambda *_: arb.nan(),
)
"""The domain is that of `domain.requirements`: (−1)^n has no value."""


def enclose(
    ordered: Sequence[Formula],
    point: Point,
    bits: int = BITS,
    spread: Mapping[str, Ball] | None = None,
) -> Ball:
    """The value of the last of some `nodes`. It is finite only if that is certainly defined.

    `spread` is a ball to add to some of the symbols.
    """
    with ctx.workprec(bits):
        values = {name: evaluate(value, {}, _ARITHMETIC) for name, value in point.items()}
        values |= {name: values[name] + width for name, width in (spread or {}).items()}
        return evaluate_nodes(ordered, values, _ARITHMETIC)[ordered[-1]]


def is_nonzero(value: Ball) -> bool:
    """Whether the value is certainly defined and certainly not zero."""
    return bool(value.is_finite() and (value > 0 or value < 0))


def is_allowed(point: Point, positive: Collection[str]) -> bool:
    """Whether the symbols that must be positive certainly are."""
    return all(enclose(nodes(x), {}) > 0 for name, x in point.items() if name in positive)


def bounds_of(constant: Formula) -> tuple[Fraction, Fraction] | None:
    """Close rational bounds on a formula without symbols, unless it is huge or undefined."""
    scale = 2**BITS
    value = enclose(nodes(constant), {}, 2 * BITS)
    if not abs(value) < scale:
        return None
    with ctx.workprec(4 * BITS):
        low, high = (value * scale).lower().floor(), (value * scale).upper().ceil()
    return Fraction(int(low.unique_fmpz()), scale), Fraction(int(high.unique_fmpz()), scale)
