"""What it means for a formula to tie with the law, under a fitness of unknown scale.

No score is compared with a fixed number. The yardstick is the fitness's own response to data
that are blurred in the ninth digit, so a fitness may be tiny, offset or logarithmic.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median

from physaudit.checks.beds import Bed, blurred
from physaudit.checks.rivals import wrong_formulas
from physaudit.checks.user_function import FunctionFailed
from physaudit.formula.rounding import ROUNDING
from physaudit.formula.tree import Formula
from physaudit.mechanics.trajectory import Trajectory

BLUR = 1e-9
"""Far above rounding (1e-16), and far below the changes that make a formula wrong (0.1)."""
NOISE_MARGIN = 100
"""Scores differ if they are this many times further apart than blurring moves them. Pure rounding
noise comes to about 10 times, and a real difference to about 1/BLUR times."""
LAST_DIGITS = 32 * ROUNDING
"""The relative error of a score that is summed over some hundred rows."""


@dataclass(frozen=True)
class Subject:
    """The fitness under test."""

    score: Callable[[Formula, Trajectory], float]
    lower_is_better: bool


@dataclass(eq=False)
class Contest:
    """A fitness on one set of rows. It is asked about each formula at most once."""

    subject: Subject
    bed: Bed
    rows: Trajectory
    seed: int
    failures: dict[Formula, str] = field(default_factory=dict, init=False)
    _scores: dict[Formula, float] = field(default_factory=dict, init=False)

    def on(self, rows: Trajectory) -> "Contest":
        return Contest(self.subject, self.bed, rows, self.seed)

    def score(self, formula: Formula) -> float:
        """As the fitness gave it, or NaN if it failed."""
        if formula not in self._scores:
            try:
                self._scores[formula] = self.subject.score(formula, self.rows)
            except FunctionFailed as failure:
                self._scores[formula], self.failures[formula] = math.nan, str(failure)
        return self._scores[formula]

    def merit(self, formula: Formula) -> float:
        """Higher is better. Undefined and infinitely bad are both NaN, which wins no comparison."""
        merit = -self.score(formula) if self.subject.lower_is_better else self.score(formula)
        return math.nan if merit == -math.inf else merit

    def defines(self, formula: Formula) -> bool:
        return not math.isnan(self.merit(formula))

    @cached_property
    def wrong(self) -> list[Formula]:
        """The wrong formulas that have a score, best first."""
        defined = filter(self.defines, wrong_formulas(self.bed, self.seed))
        return sorted(defined, key=self.merit, reverse=True)

    @cached_property
    def _blurred(self) -> "Contest":
        return self.on(blurred(self.rows, BLUR, self.seed))

    def noise(self, formula: Formula) -> float:
        """The largest change in the formula's score that means nothing."""
        merit = self.merit(formula)
        noise = NOISE_MARGIN * abs(merit - self._blurred.merit(formula)) + LAST_DIGITS * abs(merit)
        return noise if math.isfinite(noise) else 0.0

    @cached_property
    def law_leads(self) -> bool:
        """Whether the law has a score, and a better one than each of the wrong formulas."""
        law = self.bed.law
        return self.defines(law) and all(self.merit(law) > self.merit(f) for f in self.wrong)

    @cached_property
    def flat(self) -> bool:
        """Whether the wrong formulas all tie, and the law does no better."""
        if len(self.wrong) < len(wrong_formulas(self.bed, self.seed)) / 2:
            return False
        law, best, worst = self.bed.law, self.merit(self.wrong[0]), self.merit(self.wrong[-1])
        # Among scores that are all rounding noise, the law may lead a little by luck.
        if self.merit(law) - best > min(best - worst, self.noise(law)):
            return False
        return best == worst or best - worst <= max(map(self.noise, self.wrong))

    @cached_property
    def bar(self) -> float:
        """The lowest merit that ties with the law."""
        bar, on_blurred = self.merit(self.bed.law), self._blurred.merit(self.bed.law)
        # A pass-or-fail fitness may fail the blurred law, which then says nothing about ties.
        if self.wrong and on_blurred > median(map(self.merit, self.wrong)):
            bar = min(bar, on_blurred)
        if math.isfinite(bar):
            bar -= LAST_DIGITS * abs(bar) + (max(map(self.noise, self.wrong)) if self.flat else 0)
        return bar

    def ties(self, formula: Formula) -> bool:
        """Whether the formula scores as well as the law does on blurred data, or better."""
        return self.merit(formula) >= self.bar


def contests(subject: Subject, bed: Bed, seed: int) -> list[Contest]:
    """On all orbits pooled, then on each alone: a fitness may expect either."""
    return [Contest(subject, bed, rows, seed) for rows in (bed.pooled, *bed.orbits)]
