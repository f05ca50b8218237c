"""A fitness in plain float64, in stages, so that a known mistake can replace any one of them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from physaudit.fitness import residuals
from physaudit.fitness.definitions import HFIT, LFIT, MSE, Fitness
from physaudit.formula.arithmetic import OPERATORS, Arithmetic
from physaudit.formula.floats import FLOATS
from physaudit.formula.jet import Jet
from physaudit.formula.tree import FUNCTIONS, Formula
from physaudit.oracle.cases import Case
from physaudit.oracle.readings import Choice, Reading, residuals_of

IEEE: Arithmetic[Any] = Arithmetic(
    FLOATS.number,
    lambda base, exponent: np.power(base, float(exponent)),
    {**FLOATS.functions, **OPERATORS, **{name: getattr(np, name) for name in FUNCTIONS}},
)
"""What numpy does when left alone: an infinity may vanish again."""

Stages = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Mistake:
    """`words` complete the sentence "This ...". A variant is one way to commit the mistake."""

    id: str
    words: str
    variants: tuple[Stages, ...]
    at_edges: bool = False
    """Whether it may leave every ordinary case right, and show only near undefined rows."""


def replacing(id: str, words: str, at_edges: bool = False, **stage: Any) -> Mistake:
    """A mistake in one stage, which has one wrong form or a list of them."""
    ((name, ways),) = stage.items()
    listed = ways if isinstance(ways, list) else [ways]
    return Mistake(id, words, tuple({name: way} for way in listed), at_edges)


class FloatJet(Jet[Any]):
    """A jet that can be taken again along another motion, to single out second derivatives."""

    def __init__(self, formula: Formula, values: Any, rates: Any, *how: Any) -> None:
        super().__init__(formula, values, rates, *how)
        self._formula, self._how = formula, how

    def again(self, rates: Mapping[str, Any]) -> Jet[Any]:
        """The jet if only these variables move."""
        return Jet(
            self._formula, self.values, dict.fromkeys(self.rates, 0.0) | {**rates}, *self._how
        )


def correct_stages(fitness: Fitness) -> Stages:
    """The stages in the order of their use. `None` stands for the fitness's own definition."""
    return {
        "arithmetic": IEEE,
        "rates": None,
        "pairs": lambda case: case.pairs,
        "hq": residuals.hamilton_q,
        "hp": residuals.hamilton_p,
        "el": lambda f, x, v, pairs: residuals.euler_lagrange(f, x, v),
        "residual": None,
        "size": lambda terms: abs(terms).sum(axis=0),
        "penalty": np.square if fitness is MSE else lambda size: -np.log1p(size),
        "domain": lambda scores, f: scores + 0 * f,
        "rows": lambda scores, f: np.where(np.isfinite(scores), scores, np.nan),
        "total": np.mean,
        "choose": None,
        "finish": lambda score: score,
    }


class Imitation:
    """What an implementation would answer if some of its stages were wrong."""

    def __init__(self, fitness: Fitness, changes: Stages) -> None:
        self.fitness, self.changes = fitness, changes
        self._stages = {**correct_stages(fitness), **changes}
        self._scores: dict[tuple[Case, Choice], float] = {}
        self._further: dict[Any, Imitation] = {}

    def also(self, variant: Stages) -> "Imitation | None":
        """With one more mistake, unless that needs a stage that is already wrong."""
        key = tuple(variant.items())
        if key not in self._further and self.changes.keys().isdisjoint(variant):
            self._further[key] = Imitation(self.fitness, {**self.changes, **variant})
        return self._further.get(key)

    def without(self, variant: Stages) -> "Imitation":
        return Imitation(self.fitness, {k: v for k, v in self.changes.items() if k not in variant})

    def answer(self, case: Case, reading: Reading) -> float:
        """Use it under `numpy.errstate(all="ignore")`."""
        choices = reading.choices(case.formula, case.pairs)
        for choice in choices:
            if (case, choice) not in self._scores:
                self._scores[case, choice] = self._score(case, choice)
        scores = [self._scores[case, choice] for choice in choices]
        defined = [score for score in scores if not math.isnan(score)]
        choose = self._stages["choose"] or (max if reading.takes == "best" else min)
        spoilt = not defined or (reading.undefined == "spoils" and len(defined) < len(scores))
        return float(self._stages["finish"](math.nan if spoilt else choose(defined)))

    def _score(self, case: Case, choice: Choice) -> float:
        stage = self._stages
        f = _jet(case, stage["arithmetic"], stage["rates"], self.fitness.order)
        terms = np.array([term + np.zeros(case.rows) for term in self._terms(f, case, choice)])
        scores = stage["domain"](stage["penalty"](stage["size"](terms)), f.value)
        kept = stage["rows"](scores, f.value)
        return float(stage["total"](kept)) if kept.size else math.nan

    def _terms(self, f: Jet[Any], case: Case, choice: Choice) -> list[Any]:
        stage, pairs = self._stages, self._stages["pairs"](case)
        if self.fitness is HFIT:
            return [stage[name](f, x, v) for name in ("hq", "hp") for x, v in pairs]
        if self.fitness is LFIT:
            return [stage["el"](f, x, v, pairs) for x, v in pairs]
        if stage["residual"]:
            return [stage["residual"](f, choice)]
        return residuals_of(self.fitness, f, pairs, choice)


@lru_cache(maxsize=2048)
def _jet(
    case: Case, arithmetic: Arithmetic[Any], rates: Callable[[Case], Any] | None, order: int
) -> Jet[Any]:
    values, changing = (
        {name: np.array(column) for name, column in columns.items()}
        for columns in (case.values, rates(case) if rates else case.rates)
    )
    return FloatJet(case.formula, values, changing, arithmetic, order)
