"""Several questions to the prover that share their assumptions and one time limit."""

import time
from collections.abc import Collection, Mapping
from typing import TypeVar

from physaudit.errors import InputError
from physaudit.formula.tree import Formula
from physaudit.proof.outcomes import Condition, Outcome, Proved, Refuted
from physaudit.proof.prover import TIME_LIMIT, decide, normal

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

    def decide(self, formula: Formula, share: float = 1) -> Outcome:
        """Whether the formula is zero, using at most that share of the time left."""
        limit = share * self.time_left
        return decide(formula, positive=self.positive, time_limit=limit, seed=self.seed)

    def decide_all(self, formulas: Mapping[Label, Formula]) -> tuple[Label | None, Outcome]:
        """Whether all are zero; if that is not proved, which one stands in the way."""
        conditions: dict[Condition, None] = {}
        obstacle: tuple[Label, Outcome] | None = None
        for done, (label, formula) in enumerate(formulas.items()):
            outcome = self.decide(formula, share=1 / (len(formulas) - done))
            if isinstance(outcome, Refuted):
                return label, outcome
            if isinstance(outcome, Proved):
                conditions |= dict.fromkeys(outcome.conditions)
            else:
                obstacle = obstacle or (label, outcome)
        return obstacle or (None, Proved(tuple(conditions)))

    def normal(self, formula: Formula) -> Formula:
        return normal(formula, positive=self.positive) if self.time_left else formula
