"""Confidence intervals, for the claims that rest on random trials."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betaincinv, stdtrit

CONFIDENCE = 0.999
"""High, because a review makes dozens of such statements and all of them should be right."""

_TAIL = (1 - CONFIDENCE) / 2


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float
    trials: int

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def __str__(self) -> str:
        return (
            f"{self.estimate:.4g} ({CONFIDENCE:.1%} interval {self.low:.4g} to {self.high:.4g},"
            f" {self.trials:,} trials)"
        )


def proportion(outcomes: Any) -> Interval:
    """How often something is true: the exact interval of Clopper and Pearson."""
    trials, hits = len(outcomes), int(np.count_nonzero(outcomes))
    low = betaincinv(hits, trials - hits + 1, _TAIL) if hits else 0
    high = betaincinv(hits + 1, trials - hits, 1 - _TAIL) if hits < trials else 1
    return Interval(hits / trials, float(low), float(high), trials)


def mean(samples: Any) -> Interval:
    """The mean of many independent samples: Student's interval."""
    trials, centre = len(samples), float(np.mean(samples))
    margin = float(stdtrit(trials - 1, 1 - _TAIL) * np.std(samples, ddof=1) / np.sqrt(trials))
    return Interval(centre, centre - margin, centre + margin, trials)
