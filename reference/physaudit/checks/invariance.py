"""Does a motion that starts on the surface f = 0 stay on it?

It is not enough that df/dt is zero there: so it is for f = x² under x' = 1. The proof is that each
factor p of f obeys dp/dt = λp with a λ that is finite on the surface, so p cannot leave zero.
"""

import math

from physaudit.formula.tree import ONE, Formula
from physaudit.mechanics.system import System
from physaudit.proof.domain import zero_of
from physaudit.proof.inquiry import Inquiry
from physaudit.proof.outcomes import Condition, Outcome, Proved, Undecided
from physaudit.proof.surface import zeros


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
    rate = system.rate_of(surface)
    for order, change in (("d/dt", rate), ("d²/dt²", system.rate_of(rate))):
        for zero in (zero for found in points.values() for zero in found):
            if inquiry.time_left and (witness := zero.refutes(change + context)):
                return f"on the surface, {order} ({surface})", witness

    laws, conditions = [], list[Condition]()
    for p, found in points.items():
        cofactor = inquiry.normal(system.rate_of(p) / p)
        law = inquiry.decide(system.rate_of(p) - cofactor * p + context)
        finite = all(
            zero.enclose(cofactor + zero_of(system.rate_of(p))).is_finite() for zero in found
        )
        if not (
            isinstance(law, Proved) and finite and (found or inquiry.is_defined(cofactor, ONE))
        ):
            return "", Undecided(
                "no proof was found, nor a point at which motions leave the surface"
            )
        laws.append(f"d/dt ({p}) = {inquiry.normal(cofactor * p)}")
        conditions += law.conditions
    return f"{' and '.join(laws)}, so a motion stays on the surface", inquiry.proved(conditions)
