"""Where a formula jumps, as |x|/x does. Its derivatives, which all proofs rest on, do not see it.

What is found here only withholds a verdict, so it need not be certified.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction

from physaudit.formula.arithmetic import TREES
from physaudit.formula.tree import ONE, Apply, Formula, Symbol, fold, nodes, symbols
from physaudit.proof.domain import domain, zero_of
from physaudit.proof.enclosure import is_nonzero
from physaudit.proof.inquiry import Inquiry
from physaudit.proof.surface import FINE, Zero, zeros

NEAR, NEARER = Fraction(1, 2**100), Fraction(1, 2**300)
"""Distances from an edge. Both are far above the width to which FINE halvings locate it."""


def jump(f: Formula, rate_of: Callable[[Formula], Formula], inquiry: Inquiry) -> str | None:
    """An edge that motions cross, and at which f jumps. An angle is continued across its cut."""
    unwound = fold(f, _angle_as_constant)
    divisors = [condition.formula for condition in domain(f) if condition.relation in ("!=", ">")]
    for edge in dict.fromkeys(p for divisor in divisors for p in inquiry.factors(divisor)):
        crossing = rate_of(edge)
        context = zero_of(crossing, *map(Symbol, symbols(f)))  # f itself has no value on the edge
        for zero in zeros(edge, context, inquiry, FINE):
            if is_nonzero(zero.enclose(crossing)) and _steps(f, zero) and _steps(unwound, zero):
                return f"it jumps where motions cross {edge} = 0"
    return None


def has_angle(f: Formula) -> bool:
    return any(map(_is_angle, nodes(f)))


def _is_angle(node: Formula) -> bool:
    return isinstance(node, Apply) and node.op in ("atan", "atan2")


def _angle_as_constant(node: Formula, args: Sequence[Formula]) -> Formula:
    return ONE if _is_angle(node) else TREES.apply(node, args) if args else node


def _steps(f: Formula, zero: Zero) -> bool:
    """Whether the two sides differ by as much from very near as from near. At a pole it is more."""
    near, nearer = (
        abs(zero.enclose(f, shift) - zero.enclose(f, -shift)) for shift in (NEAR, NEARER)
    )
    return is_nonzero(nearer) and bool(near / 2 < nearer < 2 * near)
