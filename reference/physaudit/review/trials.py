"""Tries a proved identity in floating point, as a check on the prover that shares no algebra."""

from collections.abc import Collection
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings, strategies

from physaudit.formula.arithmetic import evaluate
from physaudit.formula.rounding import ROUNDED, Rounded
from physaudit.formula.tree import Formula, symbols

BATCHES = 4
POINTS = 256
"""In each batch. hypothesis picks a batch's scale, its points and its general functions."""


def try_numerically(formula: Formula, positive: Collection[str] = ()) -> int:
    """Assert that a formula is zero to within rounding. Returns how many points were tried."""
    __tracebackhide__ = True
    tried = 0

    @settings(
        max_examples=BATCHES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategies.floats(0.25, 4), strategies.integers(0, 2**32))
    def is_zero(scale: float, seed: int) -> None:
        nonlocal tried
        rng = np.random.default_rng(seed)
        points = {
            name: rng.uniform(0 if name in positive else -scale, scale, POINTS)
            for name in symbols(formula)
        }
        arithmetic = replace(ROUNDED, general=lambda *call: _exponentials(seed, *call))
        with np.errstate(all="ignore"):
            result = evaluate(formula, {z: Rounded.of(x) for z, x in points.items()}, arithmetic)
        assert not np.any(abs(result.value) > result.error), f"{formula} is not zero in floats"
        tried += int(np.count_nonzero(np.isfinite(result.value + result.error)))

    is_zero()
    assert tried, f"{formula} was undefined at every point tried"
    return tried


def _exponentials(seed: int, name: str, orders: tuple[int, ...], *args: Rounded) -> Any:
    """A stand-in for a general function: a sum of exponentials exp(k·z), with its derivatives."""
    rng = Random(f"{seed} {name}")
    result = Rounded.of(0.0)
    for _ in range(3):
        term = Rounded.of(rng.uniform(-1, 1))
        for arg, order in zip(args, orders, strict=True):
            k = Rounded.of(rng.uniform(-1, 1))
            term = term * ROUNDED.power(k, order) * ROUNDED.functions["exp"](k * arg)
        result = result + term
    return result
