"""Several questions to the prover that share their assumptions and one time limit."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

from physaudit.errors import InputError
from physaudit.formula.tree import Formula
from physaudit.proof.algebra import Algebra, study
from physaudit.proof.cases import NOWHERE_DEFINED, tidy
from physaudit.proof.domain import domain
from physaudit.proof.enclosure import is_allowed
from physaudit.proof.limits import EmptyDomain, OutOfTime, TooLarge
from physaudit.proof.outcomes import Condition, Outcome, Proved, Refuted, Undecided
from physaudit.proof.prover import TIME_LIMIT, decide, normal
from physaudit.proof.ring import Quotient

Label = TypeVar("Label")


class Inquiry:
    """Once the time is up, every answer is `Undecided`."""

    def __init__(
        self, positive: Collection[str] = (), time_limit: float = TIME_LIMIT, seed: int = 0
    ) -> None:
        if not time_limit > 0:
            raise InputError(f"the time limit must be above 0 seconds, not {time_limit:g}")
        self.positive, self.seed = positive, seed
        self.deadline = time.monotonic() + time_limit

    @property
    def time_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0)

    def allows(self, name: str, value: Formula) -> bool:
        """Whether a symbol may take this constant value."""
        return is_allowed({name: value}, self.positive)

    def decide(self, formula: Formula, share: float = 1) -> Outcome:
        """Whether the formula is zero, using at most that share of the time left."""
        limit = share * self.time_left
        return decide(formula, positive=self.positive, time_limit=limit, seed=self.seed)

    def decide_all(self, formulas: Mapping[Label, Formula]) -> tuple[Label | None, Outcome]:
        """Whether all are zero; if that is not proved, which one stands in the way."""
        conditions: list[Condition] = []
        obstacle: tuple[Label, Outcome] | None = None
        for done, (label, formula) in enumerate(formulas.items()):
            outcome = self.decide(formula, share=1 / (len(formulas) - done))
            if isinstance(outcome, Refuted):
                return label, outcome
            if isinstance(outcome, Proved):
                conditions += outcome.conditions
            else:
                obstacle = obstacle or (label, outcome)
        return obstacle or (None, self.proved(conditions))

    def proved(self, conditions: list[Condition]) -> Proved | Undecided:
        """The conclusion from several proofs, which had these conditions between them."""
        try:
            return Proved(tidy(conditions, self.positive, self.deadline))
        except EmptyDomain:
            return NOWHERE_DEFINED

    def is_defined(
        self, formula: Formula, wherever: Formula, case: Sequence[Condition] = ()
    ) -> bool:
        """Whether one formula is shown to be defined wherever another is, within a case."""

        def asks_nothing_more(algebra: Algebra, _: Quotient) -> bool:
            before = algebra.assumptions
            algebra.translate(formula)
            return algebra.assumptions == before

        return not domain(formula) or self._shown(wherever, asks_nothing_more, case)

    def is_zero(self, formula: Formula, case: Sequence[Condition]) -> bool:
        """Whether the formula is shown to be zero within a case."""
        return self._shown(formula, Algebra.vanishes, case)

    def _shown(
        self, formula: Formula, test: Callable[[Algebra, Quotient], bool], case: Sequence[Condition]
    ) -> bool:
        for expand in (False, True):
            with suppress(EmptyDomain, OutOfTime, TooLarge):
                if study(formula, test, self.positive, self.deadline, case=case, expand=expand):
                    return True
        return False

    def factors(self, formula: Formula) -> list[Formula]:
        """Formulas without repeated factors or roots, one of which is zero where this one is."""

        with suppress(EmptyDomain, OutOfTime, TooLarge):
            return study(formula, _vanishing_factors, self.positive, self.deadline, expand=False)
        return [formula]

    def normal(self, formula: Formula) -> Formula:
        return normal(formula, positive=self.positive) if self.time_left else formula


def _vanishing_factors(algebra: Algebra, value: Quotient) -> list[Formula]:
    ring, facts = algebra.ring, algebra.facts
    found = []
    for p in (p for p, n in value.factor()[1] if n > 0 and 0 in facts.of(p)):
        inner, parts = ring.as_generator(p), facts.split_at_root(p)
        conjugate = parts and p - 2 * parts[1] * parts[2].poly
        if inner and inner.root_of:
            found += _vanishing_factors(algebra, ring.quotient(inner.root_of[0]))
        elif parts and 0 not in facts.of(conjugate):  # sqrt(u) − 1 has the zeros of u − 1
            found += _vanishing_factors(algebra, ring.quotient(ring.multiply(p, conjugate)))
        else:
            found.append(ring.formula(p))
    return list(dict.fromkeys(found))
