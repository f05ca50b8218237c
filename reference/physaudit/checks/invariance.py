"""Does a motion that starts on the surface f = 0 stay on it?

It is not enough that df/dt is zero there: so it is for f = x² under x' = 1. The proof is that each
factor p of f obeys dp/dt = λp with a λ that is finite on the surface, so p cannot leave zero.
"""

import math
from collections.abc import Iterable

from physaudit.formula.tree import ONE, Apply, Formula, nodes
from physaudit.mechanics.system import System
from physaudit.proof.domain import zero_of
from physaudit.proof.enclosure import is_nonzero
from physaudit.proof.inquiry import Inquiry
from physaudit.proof.outcomes import Condition, Outcome, Proved, Refuted, Undecided
from physaudit.proof.solving import replaced
from physaudit.proof.surface import FINE, Zero, zeros


def is_invariant(
    factors: list[Formula], context: Formula, system: System, inquiry: Inquiry
) -> tuple[str, Outcome]:
    """A statement, and the answer. If that is a witness, the statement says what its value is of.

    `factors` are those of `Inquiry.factors`, and `context` is defined where f and the rates are.
    """
    points = {p: zeros(p, context, inquiry) for p in factors}
    if not any(points.values()):
        return "", Undecided("no point was found at which the formula is zero")
    surface = math.prod(factors, start=ONE)
    return (
        _departure(surface, (zero for found in points.values() for zero in found), system, inquiry)
        or _confinement(points, context, system, inquiry)
        or _departure(surface, zeros(surface, context, inquiry, FINE), system, inquiry)
        or ("", Undecided("no proof was found, nor a point at which motions leave the surface"))
    )


def _departure(
    surface: Formula, points: Iterable[Zero], system: System, inquiry: Inquiry
) -> tuple[str, Refuted] | None:
    """A point of the surface from which the motion leaves it, at an angle or along a tangent."""
    rate = system.rate_of(surface)
    changes = {"d/dt": rate, "d²/dt²": system.rate_of(rate) + zero_of(rate)}
    for zero in points:
        for order, change in changes.items():
            if inquiry.time_left and (witness := zero.refutes(change)):
                return f"on the surface, {order} ({surface})", witness
    return None


def _confinement(
    points: dict[Formula, list[Zero]], context: Formula, system: System, inquiry: Inquiry
) -> tuple[str, Outcome] | None:
    laws, conditions = [], list[Condition]()
    for p, found in points.items():
        rate = system.rate_of(p)
        cofactor = inquiry.normal(rate / p)
        law = inquiry.decide(rate - cofactor * p + context, share=0.5)
        if found:
            finite = all(zero.enclose(cofactor + zero_of(rate)).is_finite() for zero in found)
        else:
            finite = inquiry.is_defined(cofactor, wherever=context)
        if not (isinstance(law, Proved) and finite):
            return None
        laws.append(f"d/dt ({p}) = {inquiry.normal(cofactor * p)}")
        conditions += law.conditions
    return f"{' and '.join(laws)}, so a motion stays on the surface", inquiry.proved(conditions)


def jump(f: Formula, system: System, inquiry: Inquiry) -> str | None:
    """Where motions cross a kink at which f jumps, as |x|/x does. df/dt is blind to that."""
    f = inquiry.normal(f)
    for kink in (node for node in nodes(f) if isinstance(node, Apply) and node.op == "abs"):
        (u,) = kink.args
        above, below = (inquiry.normal(replaced(f, kink, side)) for side in (u, -u))
        for zero in zeros(u, zero_of(above, below, system.rate_of(u)), inquiry):
            if is_nonzero(zero.enclose(system.rate_of(u))) and (
                step := zero.refutes(above - below)
            ):
                return step.sentence(f"its jump where motions cross {u} = 0")
    return None
