"""Smoothing and derivatives by least-squares splines, whose knots are chosen from the data.

Knots fall every so many rows, so nothing depends on the unit or the origin of time. Each unbroken
stretch has its own spline, and all of them are solved in one banded system.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import BSpline
from scipy.linalg import cho_solve_banded, cholesky_banded

from physaudit.mechanics.trajectory import Array
from physaudit.recordings.runs import Index, stretches

DEGREE = 5
FINEST = 1.3
"""The fewest rows between knots: the rest of the freedom is needed to estimate the noise."""
LADDER = 1.35
"""The ratio between the knot spacings that are tried."""
PENALTY = 3
"""On coefficients per row. Cross-validation would charge 1, but derivatives need more smoothing."""
GENTLE, GENTLE_RUNGS = 1.3, 5
"""Noise lingers if the residual grows by less than this ratio over so many spacings in a row."""
MOST_NOISE, MOST_KURTOSIS = 0.1, 5
"""A residual with a larger share of its column's spread, or with heavier tails, may be motion."""
STAIRS = 4
"""The fewest steps of a sensor between knots."""
SEARCH_ROWS = 20_000
"""The spacing is chosen on at most this many rows."""


@dataclass(frozen=True)
class Smoother:
    """A linear map from a column to its smoothed values and derivatives."""

    time: Array
    segment: Index
    spacing: float

    @property
    def degree(self) -> int:
        """Data that need the finest knots have little noise, and gain from a higher degree."""
        return DEGREE + 2 * (self.spacing <= FINEST)

    @cached_property
    def _layout(self) -> tuple[NDArray[np.bool_], Array, Array, list[slice]]:
        """The rows that splines cover, their clock, the knots, and the stretches left over.

        The clock lays the stretches end to end. A knot repeated degree + 1 times parts them.
        """
        covered = np.zeros(len(self.time), dtype=bool)
        clocks, knots, brief, origin = [], [np.zeros(self.degree + 1)], [], 0.0
        for rows in stretches(self.segment):
            count, margin = rows.stop - rows.start, max(self.spacing, (self.degree + 1) / 2)
            if count <= self.degree + 1:
                brief.append(rows)
                continue
            time = self.time[rows]
            clock = origin + (time - time[0]) + (time[1] - time[0]) / 100
            inner = int((count - 1 - 2 * margin) / self.spacing + 1)
            places = (
                np.linspace(margin, count - 1 - margin, inner)
                if inner > 1
                else [(count - 1) / 2] * inner
            )
            origin = clock[-1] + (time[-1] - time[-2]) / 100
            knots += [np.interp(places, np.arange(count), clock), np.full(self.degree + 1, origin)]
            clocks.append(clock)
            covered[rows] = True
        return covered, np.concatenate(clocks or [np.empty(0)]), np.concatenate(knots), brief

    @cached_property
    def _system(self) -> tuple[Any, Array]:
        _, clock, knots, _ = self._layout
        design = BSpline.design_matrix(clock, knots, self.degree, extrapolate=True)
        normal = design.T @ design
        bands = np.array([np.pad(normal.diagonal(k), (k, 0)) for k in range(self.degree, -1, -1)])
        bands[-1] *= 1 + 1e-13  # wildly uneven steps can make the system singular in floats
        return design, cholesky_banded(bands)

    def __call__(self, column: Array, orders: int = 2) -> Array:
        """The value and its derivatives up to `orders`, stacked. NaN where rows are too few."""
        covered, clock, knots, brief = self._layout
        result = np.full((orders + 1, *column.shape), np.nan)
        if len(clock):
            design, factor = self._system
            centre = column[covered].mean(axis=0)
            centred = column[covered] - centre
            weights = cho_solve_banded((factor, False), design.T @ centred)
            weights += cho_solve_banded((factor, False), design.T @ (centred - design @ weights))
            spline = BSpline.construct_fast(
                knots, np.ascontiguousarray(weights + centre), self.degree
            )
            for order in range(orders + 1):
                result[order, covered] = spline(clock, order)
        for rows in brief:
            result[0, rows] = column[rows]
            degree = min(rows.stop - rows.start - 1, 3)
            for order in range(1, min(orders, degree) + 1):
                curve = np.polynomial.Polynomial.fit(self.time[rows], column[rows], degree)
                result[order, rows] = curve.deriv(order)(self.time[rows])
        return result

    @property
    def freedom(self) -> float:
        """Coefficients per row."""
        _, clock, knots, _ = self._layout
        return (len(knots) - self.degree - 1) / len(clock) if len(clock) else 1.0

    def noise(self, column: Array, smoothed: Array) -> Array:
        """The noise's standard deviation, from what the spline leaves. NaN if it is unknown."""
        covered = self._layout[0]
        if self.freedom >= 1:
            return np.full(column.shape[1:], np.nan)
        squares = np.mean((column - smoothed)[covered] ** 2, axis=0)
        return np.asarray(np.sqrt(squares / (1 - self.freedom)))

    def trusted(self) -> NDArray[np.bool_]:
        """Rows away from the ends of a stretch, where a spline's derivatives swing."""
        mask = self._layout[0].copy()
        for rows in stretches(self.segment):
            edge = int(min(max(3, self.spacing), (rows.stop - rows.start) / 4))
            mask[rows.start : rows.start + edge] = mask[rows.stop - edge : rows.stop] = False
        return mask


def best_spacings(time: Array, segment: Index, columns: Array) -> Array:
    """For each column of a matrix, the rows between knots that balance bias against noise."""
    if len(time) <= SEARCH_ROWS:
        return _search(time, segment, columns)
    # Four excerpts show fine detail. Only where they show none is every nth row a fair sample.
    length = SEARCH_ROWS // 4
    starts = np.linspace(0, len(time) - length, 4).astype(int)
    rows = (starts[:, None] + np.arange(length)).ravel()
    spacings = _search(
        time[rows], 4 * segment[rows] + np.arange(len(rows)) // length, columns[rows]
    )
    slow, stride = spacings > length / 16, len(time) // SEARCH_ROWS + 1
    if slow.any():
        sparse = _search(time[::stride], segment[::stride], columns[::stride, slow])
        spacings[slow] = np.maximum(sparse * stride ** (1 - 1 / (2 * DEGREE + 3)), length / 32)
    return spacings


def _finest(column: Array) -> float:
    """A coarse or slow sensor repeats its values. Closer knots would take its stairs for motion."""
    dwells = np.diff(np.flatnonzero(np.diff(column)))
    return STAIRS * float(np.median(dwells) - 1) if len(dwells) > STAIRS else 0.0


def lingering(residual: Array) -> float:
    """How many rows share one error, judging by how alike neighbours are. For white noise, 1."""
    likeness = residual[1:] @ residual[:-1] / (residual @ residual or 1)
    likeness = np.clip(likeness, 0, 1 - 1 / len(residual))
    return float((1 + likeness) / (1 - likeness))


@dataclass(frozen=True)
class _Rung:
    """What one spacing of the knots leaves of one column."""

    spacing: float
    freedom: float
    noise: float
    lingering: float
    like_noise: bool
    """Whether that is small, and spread evenly over the rows."""

    def cost(self, lingering: float = 1) -> float:
        return float(2 * np.log(self.noise) + PENALTY * self.freedom * lingering)

    def follows_gently(self, finer: "_Rung") -> bool:
        return self.like_noise and self.noise < GENTLE * finer.noise


def _search(time: Array, segment: Index, columns: Array) -> Array:
    ladders: list[list[_Rung]] = [[] for _ in columns.T]
    finest, climbing = [_finest(column) for column in columns.T], list(range(len(ladders)))
    spacing, longest = FINEST, np.bincount(segment - segment[0]).max()
    while spacing < longest and climbing:
        smoother, active = Smoother(time, segment, spacing), columns[:, climbing]
        for i, smoothed in zip(climbing, smoother(active, 0)[0].T, strict=True):
            if smoother.freedom < 1 and (spacing >= finest[i] or spacing * LADDER >= longest):
                ladders[i].append(_rung(smoother, columns[:, i], smoothed))
        climbing = [i for i in climbing if not _past_the_best(ladders[i])]
        spacing *= LADDER
    return np.array([_best(ladder).spacing if ladder else FINEST for ladder in ladders])


def _rung(smoother: Smoother, column: Array, smoothed: Array) -> _Rung:
    floor = max(1e-15 * abs(column).max(), np.finfo(float).tiny)
    noise = float(smoother.noise(column, smoothed)) + floor
    residual = (column - smoothed) / noise
    even = np.mean(np.square(residual**2)) < MOST_KURTOSIS * np.mean(residual**2) ** 2
    like_noise = bool(even and noise < MOST_NOISE * column.std())
    return _Rung(smoother.spacing, smoother.freedom, noise, lingering(residual), like_noise)


def _past_the_best(ladder: list[_Rung]) -> bool:
    """Whether coarser knots will only be worse."""
    if len(ladder) < 2 or ladder[-1].follows_gently(ladder[-2]):
        return False
    return ladder[-1].cost() > min(rung.cost() for rung in ladder) + 2


def _best(ladder: list[_Rung]) -> _Rung:
    """Fine knots follow a filtered sensor's noise as if it were motion.

    But as knots thin out, a smooth motion is lost abruptly, and noise gently.
    """
    slope = [min(ladder, key=_Rung.cost)]
    for rung in ladder[ladder.index(slope[0]) + 1 :]:
        if not rung.follows_gently(slope[-1]):
            break
        slope.append(rung)
    shared = slope[-1].lingering if len(slope) > GENTLE_RUNGS else 1
    return min(slope, key=lambda rung: rung.cost(shared))
