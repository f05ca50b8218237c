"""Values and uncertainties for the parameters of a law, by least squares from many starts."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
from scipy.optimize import least_squares

from physaudit.checks.spread import rms
from physaudit.checks.verdict import TOLERANCE, Fitted
from physaudit.formula.calculus import gradient
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import Formula
from physaudit.mechanics.trajectory import Array
from physaudit.recordings.splines import lingering

Constants = Mapping[str, float]
Residual = Callable[[Constants], Array]

MOST_STARTS = 60
SCREENED = 20
"""Each start is the best of this many random guesses."""
AGREEING = 3
"""A minimum that this many starts reach is taken to be the best there is."""
SAME = 1e-4
"""Two minima are the same if their misfits differ by less than this share."""
EXPLAINS_NOTHING = 0.5
"""Starts also agree on a plateau, where a term has died out; so there they must all be tried."""
UNDEFINED = 1e50
"""Stands for a residual that is not finite. Its square does not overflow."""
DEPENDENT = 1e-6
"""Columns of differences are taken to be dependent if they cancel to this share."""


@dataclass(frozen=True)
class Objective:
    rough: Residual
    """Cheap, and linear in a law's coefficients, so that its minimum is easily found."""
    fine: Residual
    """Relative to the law's terms, so that making them vanish gains nothing."""
    values: Mapping[str, Array]
    """The columns, which suggest how large a parameter might be."""
    noises: Residual | None = None
    """One row for each draw of fresh noise: how that changes `fine`."""


@dataclass(frozen=True)
class Fit:
    fitted: dict[str, Fitted]
    settled: bool
    """Whether several starts agreed on it. If not, a better fit may exist."""


def fit_parameters(
    objective: Objective,
    names: Sequence[str],
    scaling: Sequence[str],
    time_limit: float,
    rng: np.random.Generator,
) -> Fit | None:
    """The best fit, or None if no values make the law defined.

    If `scaling` names parameters that together only scale the law, one of them is set to 1.
    """
    deadline = time.monotonic() + time_limit
    minima: list[tuple[float, dict[str, float], dict[str, float]]] = []
    agreeing = 0
    for attempt, pin in enumerate(islice(cycle(scaling or [""]), MOST_STARTS)):
        fixed = {pin: 1.0} if pin else {}
        free = [name for name in names if name != pin]
        guesses = _guesses(objective.values, free, rng) if attempt else [dict.fromkeys(free, 1.0)]
        start = min(guesses, key=lambda guess: rms(_finite(objective.rough, guess | fixed)))
        for residual in (objective.rough, objective.fine):
            start = _descend(residual, start, fixed)
        minima.append((rms(_finite(objective.fine, start | fixed)), start, fixed))
        least = min(misfit for misfit, _, _ in minima)
        best = [minimum for minimum in minima if minimum[0] <= least * (1 + SAME) + DEPENDENT]
        agreeing = len(best)
        good = least < TOLERANCE / 2 or (agreeing >= AGREEING and least < EXPLAINS_NOTHING)
        if good or time.monotonic() > deadline:
            break
    misfit, constants, fixed = best[0]
    if misfit > UNDEFINED**0.5:
        return None
    errors = _standard_errors(objective, constants, fixed)
    fitted = {name: Fitted((constants | fixed)[name], errors.get(name, 0.0)) for name in names}
    return Fit(fitted, agreeing >= AGREEING)


def scaling_parameters(
    law: Formula, names: Sequence[str], values: Mapping[str, Array], rng: np.random.Generator
) -> list[str]:
    """The parameters that can change together so that the law is only multiplied, if any can.

    Then the law is a sum of its own slopes in them, even on rows that are mixed up.
    """
    mixed = {name: rng.permutation(column) for name, column in values.items()}
    point = {**mixed, **{name: rng.uniform(1, 2) for name in names}}
    table = np.column_stack([evaluate_floats(f, point) for f in (law, *gradient(law, names))])
    table = table[np.isfinite(table).all(axis=1)]
    if len(table) <= len(names):
        return []
    table = table / np.maximum(np.linalg.norm(table, axis=0), np.finfo(float).tiny)
    weights = np.linalg.lstsq(table[:, 1:], table[:, 0])[0]
    if np.linalg.norm(table[:, 1:] @ weights - table[:, 0]) > DEPENDENT**2:
        return []
    return [name for name, weight in zip(names, weights, strict=True) if abs(weight) > DEPENDENT**2]


def _guesses(
    values: Mapping[str, Array], names: Sequence[str], rng: np.random.Generator
) -> Iterator[dict[str, float]]:
    """Near 1, or near a size that a column has, or its inverse, or a ratio of two."""
    sizes = [size for c in values.values() for size in (abs(c.mean()), c.std()) if size > 0]
    sizes += [1.0] * (len(sizes) or 1)
    for _ in range(SCREENED):
        top, bottom = rng.choice(sizes, (2, len(names)))
        signs = rng.choice([1, 1, 1, -1], len(names))
        yield dict(zip(names, signs * top / bottom * rng.lognormal(size=len(names)), strict=True))


def _finite(residual: Residual, constants: Constants) -> Array:
    return np.clip(np.nan_to_num(residual(constants), nan=UNDEFINED), -UNDEFINED, UNDEFINED)


def _descend(residual: Residual, start: dict[str, float], fixed: Constants) -> dict[str, float]:
    def misfit(point: Array) -> Array:
        return _finite(residual, {**dict(zip(start, point, strict=True)), **fixed})

    if not start or len(misfit(first := np.array(list(start.values())))) < len(start):
        return start
    steps = 40 * (len(start) + 1)
    found = least_squares(misfit, first, method="lm", x_scale="jac", max_nfev=steps).x
    return dict(zip(start, map(float, found), strict=True)) if np.isfinite(found).all() else start


def _slope(residual: Residual, point: Constants, name: str) -> Array:
    """By central differences. A value that happens to be near zero suggests too small a step."""
    for step in (abs(point[name]) or 1) * np.logspace(-4, 20, 9):
        up, down = (_finite(residual, {**point, name: point[name] + s}) for s in (step, -step))
        if rms(up - down) > DEPENDENT / 100:
            break
    return np.asarray((up - down) / (2 * step))


def _standard_errors(objective: Objective, best: Constants, fixed: Constants) -> dict[str, float]:
    """From the slopes at the minimum, allowing for noise that is uneven or lingers in time."""
    if not best:
        return {}
    point = {**best, **fixed}
    misfit = _finite(objective.fine, point)
    slopes = [_slope(objective.fine, point, name) for name in best]
    sizes = np.maximum(np.linalg.norm(slopes, axis=1), np.finfo(float).tiny)
    unit = np.array(slopes).T / sizes
    inverse = np.linalg.pinv(unit, rtol=DEPENDENT)
    determined = np.diag(inverse @ unit) > 1 - DEPENDENT**0.5
    inflation = lingering(misfit) / max(1 - len(best) / len(misfit), DEPENDENT)
    errors = np.sqrt(inflation * np.square(inverse * misfit).sum(axis=1)) / sizes
    if objective.noises:  # a few windows say little about their own scatter
        shifts = inverse @ _finite(objective.noises, point).T
        errors = np.maximum(errors, np.sqrt(np.mean(shifts**2, axis=1)) / sizes)
    errors = np.maximum(errors, np.spacing(np.abs(list(best.values()))))
    return dict(zip(best, map(float, np.where(determined, errors, np.inf)), strict=True))
