"""Does a motion that starts on the surface f = 0 stay on it?

It is not enough that df/dt is zero there: so it is for f = x² under x' = 1. The proof is that each
factor p of f obeys dp/dt = λp with a λ that is finite on the surface, so p cannot leave zero.
Either λ is found, or it must exist: dp/dt is smooth and zero on the surface, and ∇p is not zero.
"""

import math

from physaudit.formula.calculus import gradient
from physaudit.formula.tree import ONE, Formula, total
from physaudit.mechanics.system import TIME, System
from physaudit.proof.domain import zero_of
from physaudit.proof.inquiry import Inquiry
from physaudit.proof.outcomes import Condition, Outcome, Refuted, Undecided
from physaudit.proof.surface import FINE, Zero, zeros


def is_invariant(
    factors: list[Formula], context: Formula, system: System, inquiry: Inquiry
) -> tuple[str, Outcome]:
    """A statement, and the answer. If that is a witness, the statement says what its value is of.

    `factors` are those of `Inquiry.factors`, and `context` is defined where f and the rates are.
    """
    points = [zero for p in factors for zero in zeros(p, context, inquiry)]
    if not points:
        return "", Undecided("no point was found at which the formula is zero")
    surface = math.prod(factors, start=ONE)
    return (
        _departure(surface, points, system, inquiry)
        or _confinement(factors, context, system, inquiry)
        or _departure(surface, zeros(surface, context, inquiry, FINE), system, inquiry)
        or ("", Undecided("no proof was found, nor a point at which motions leave the surface"))
    )


def _departure(
    surface: Formula, points: list[Zero], system: System, inquiry: Inquiry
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
    factors: list[Formula], context: Formula, system: System, inquiry: Inquiry
) -> tuple[str, Outcome] | None:
    for p in factors:
        rate, on_surface = system.rate_of(p), [Condition(p, "=")]
        cofactor = inquiry.normal(rate / p)  # equal to dp/dt over p off the surface
        if inquiry.is_defined(cofactor, context, on_surface):
            continue
        variables = [*system.variables, TIME]
        steepness = total(slope**2 for slope in gradient(p, variables))
        regular = zero_of(1 / steepness, *gradient(rate, variables))
        if not (
            inquiry.is_zero(rate + context, on_surface)
            and inquiry.is_defined(regular, context, on_surface)
        ):
            return None
    laws = [f"d/dt ({p}) = {inquiry.normal(system.rate_of(p))}" for p in factors]
    return f"{' and '.join(laws)}, so a motion stays on the surface", inquiry.decide(context)
