"""Proof by algebra: directly if that works, else case by case over the signs that matter."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from physaudit.formula.tree import ZERO, Formula, size
from physaudit.proof.algebra import Algebra, study
from physaudit.proof.limits import EmptyDomain, OutOfTime, TooLarge
from physaudit.proof.outcomes import Condition, Proved, Relation, Undecided
from physaudit.proof.ring import Quotient

MAX_SPLITS = 8
NOWHERE_DEFINED = Undecided("the formula is defined nowhere", nowhere_defined=True)

_CASES: tuple[Relation, ...] = (">", "<", "=")


def prove(
    formula: Formula, positive: Collection[str], defined: bool, deadline: float
) -> Proved | Undecided:
    """Unless the formula is known to be `defined` somewhere, `Proved` may yet be vacuous."""

    def first_look(algebra: Algebra, value: Quotient) -> tuple[tuple[Condition, ...], bool]:
        return algebra.conditions(), algebra.vanishes(value)

    def closer_look(algebra: Algebra, value: Quotient) -> list[Formula] | None:
        return None if algebra.vanishes(value) else algebra.open_branches()

    def vanishes(case: tuple[Condition, ...]) -> bool | None:
        """None if the case has no points."""
        try:
            branches = study(formula, closer_look, positive, deadline, case=(*case, *conditions))
        except EmptyDomain:
            return None
        if branches is None:
            return True
        fresh = [branch for branch in branches if all(branch is not c.formula for c in case)]
        if not fresh or len(case) == MAX_SPLITS:
            return False
        answer = None
        for relation in _CASES:
            part = vanishes((*case, Condition(fresh[0], relation)))
            if part is False:
                return False
            answer = answer or part
        return answer

    try:
        conditions, zero = study(formula, first_look, positive, deadline, expand=False)
        conditions = tidy(conditions, positive, deadline)
        # Some denominators are seen to be identically zero only when expanded.
        in_all_cases = (zero and (defined or not conditions)) or vanishes(())
    except EmptyDomain:
        return NOWHERE_DEFINED
    except TooLarge:
        return Undecided("the formula is too large to expand, and no witness was found")
    if in_all_cases is None:
        return NOWHERE_DEFINED
    if not (zero or in_all_cases):
        return Undecided("no proof or witness was found")
    return Proved(conditions)


def tidy(
    conditions: Iterable[Condition], positive: Collection[str], deadline: float
) -> tuple[Condition, ...]:
    """The same conditions, without those that evidently follow from shorter ones."""
    case = sorted(dict.fromkeys(conditions), key=lambda condition: size(condition.formula))
    if len(case) > 1:
        with suppress(OutOfTime, TooLarge):
            return study(
                ZERO, lambda a, _: a.conditions(), positive, deadline, case=case, expand=False
            )
    return tuple(case)
