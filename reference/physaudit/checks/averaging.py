"""A recorded motion, with the smooth windows in time over which its equations are averaged.

A true equation holds on every average, while most of the noise in a derivative cancels in one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from physaudit.checks.spread import Labels, centred, group_means, rms
from physaudit.mechanics.trajectory import Array, Trajectory

if TYPE_CHECKING:
    from physaudit.recordings.smoothing import Smoothed

Mask = NDArray[np.bool_]

FEWEST_DRAWS, MOST_DRAWS = 2, 12
DRAWN_ROWS = 60_000
"""Of noise, over all draws. A long recording needs fewer, but two show how the noise lingers."""

ROUNDING = 1e-14
"""Smoothing distorts even a constant by about this share."""
RESOLUTION = 1e-11
"""Of a smoothed float64 value, relative to its size. It is noise even in an exact simulation."""
MEASURABLE = 3.0
"""A quantity counts as varying if it does so by this many times its noise."""
WIDTH = 2.5
"""Of a window, in radians of the fastest oscillation. A wider one would hide its overtones."""
EDGE_ROWS, EDGE_SHARE = 3, 0.05
"""Of a stretch: more than the larger of these is never left out at either end."""
FEWEST_WINDOWS = 8
"""A slow or short motion is cut into this many."""


@dataclass(frozen=True)
class Windows:
    """Hann windows that overlap by half. Each row lies in two, and none spans a break."""

    earlier: Labels
    """The first of each row's two windows."""
    weights: tuple[Array, Array]
    kept: Mask

    @classmethod
    def over(cls, time: Array, piece: Labels, width: float, wanted: Mask) -> Self:
        first = np.flatnonzero(np.diff(piece, prepend=-1))
        last = np.append(first[1:], len(time)) - 1
        lengths = time[last] - time[first]
        halves = np.clip(np.round(2 * lengths / width), 2, np.maximum(last - first, 2)).astype(int)
        place = (time - time[first][piece]) * (halves / np.where(lengths, lengths, 1))[piece]
        half = np.minimum(place.astype(np.intp), halves[piece] - 1)
        rising = np.sin(np.pi / 2 * (place - half)) ** 2
        steps = np.diff(time, append=time[-1])
        steps[last] = 0
        steps += np.roll(steps, 1)

        # The windows at the two ends of a piece would be cut in half, and cancel no noise.
        starts = (halves + 1).cumsum() - halves - 1
        kept = np.repeat((lengths >= width / 2) & wanted[first], halves + 1)
        kept[starts] = kept[starts + halves] = False
        windows = cls(starts[piece] + half, ((1 - rising) * steps, rising * steps), kept)
        return replace(windows, kept=kept & (windows._sums(np.ones(len(time))) > 0))

    def __len__(self) -> int:
        return int(self.kept.sum())

    def _sums(self, values: Array) -> Array:
        sums = (np.bincount(self.earlier, w * values, len(self.kept)) for w in self.weights)
        return np.asarray(next(sums) + np.roll(next(sums), 1))

    @cached_property
    def _totals(self) -> Array:
        return self._sums(np.ones(len(self.earlier)))[self.kept]

    def average(self, values: Array) -> Array:
        """One value for each window, from one for each row."""
        return self._sums(values)[self.kept] / self._totals

    @cached_property
    def rows(self) -> Labels:
        """A row of each window: the last before its middle, or the first after it."""
        after = np.searchsorted(self.earlier, np.flatnonzero(self.kept))
        before = self.earlier[after - 1] == np.flatnonzero(self.kept) - 1
        return np.asarray(after - before)


@dataclass(frozen=True)
class Motion:
    """Smoothed rows that can be trusted, and copies of them with their error drawn afresh."""

    rows: Trajectory
    draws: Sequence[Trajectory]
    rival: Trajectory
    """The rows as a stiffer smoothing gives them, which shows what smoothing distorts."""
    run: Labels
    judged: Mask
    """The other rows only link these in time."""
    zoom: float = 1
    """Windows are this many times narrower than usual."""

    @classmethod
    def of(cls, smoothed: "Smoothed", rng: np.random.Generator, judged: Mask | None = None) -> Self:
        count = len(smoothed.raw)
        wanted = np.clip(DRAWN_ROWS // count, FEWEST_DRAWS, MOST_DRAWS)
        draws = [smoothed.replica(rng) for _ in range(wanted)]
        judged = np.ones(count, dtype=bool) if judged is None else judged
        rival = smoothed.rival()
        rival = replace(rival, values={z: c * (1 + ROUNDING) for z, c in rival.values.items()})
        return cls(smoothed.trajectory, draws, rival, smoothed.run, judged).only(_usable(smoothed))

    def __getitem__(self, rows: Mask | slice) -> Self:
        draws = [draw[rows] for draw in self.draws]
        cut = self.rival[rows], self.run[rows], self.judged[rows]
        return type(self)(self.rows[rows], draws, *cut, self.zoom)

    def only(self, kept: Mask) -> Self:
        """Some rows. No window will span those that are left out."""
        assert self.rows.segment is not None
        broken = replace(self.rows, segment=self.rows.segment + np.cumsum(~kept))
        return self if kept.all() else replace(self, rows=broken)[kept]

    @property
    def time(self) -> Array:
        assert self.rows.time is not None
        return self.rows.time

    def time_scale(self, z: str) -> float | None:
        """1/ω for a column that measurably moves: its spread over the size of its rate."""
        value, rate = self.rows.values[z], self.rows.rates[z]
        spread, speed = rms(centred(value, _numbered(self.run))), rms(rate)
        draws = self.draws[:FEWEST_DRAWS]
        noise = rms(np.array([rms(draw.values[z] - value) for draw in draws]))
        rate_noise = rms(np.array([rms(draw.rates[z] - rate) for draw in draws]))
        moves = speed > MEASURABLE * rate_noise or spread > MEASURABLE * noise
        return spread / speed if moves and speed and spread > RESOLUTION * rms(value) else None

    @cached_property
    def time_scales(self) -> dict[str, float]:
        """Of the state's variables that move."""
        return {z: scale for z in self.rows.variables if (scale := self.time_scale(z))}

    @cached_property
    def quickest(self) -> float:
        return min(self.time_scales.values(), default=np.inf)

    @cached_property
    def stretch(self) -> Labels:
        """Numbers the parts of runs in which no gap is long enough to hide a whole cycle."""
        pauses = np.diff(self.time, prepend=self.time[0]) > 2 * np.pi * self.quickest
        return _numbered(self.run, pauses.cumsum())

    @cached_property
    def durations(self) -> Array:
        """Of each stretch."""
        return np.asarray(np.bincount(self.stretch, self.steps))

    @cached_property
    def steps(self) -> Array:
        """The time since the row before, in the same stretch."""
        within = np.diff(self.stretch, prepend=0) == 0
        return np.where(within, np.diff(self.time, prepend=self.time[0]), 0.0)

    def is_clock(self, name: str) -> bool:
        """Whether a variable is the time, from any origin."""
        return bool(np.allclose(self.rows.rates.get(name, 0), 1))

    @property
    def cycles(self) -> float:
        """Of the fastest oscillation, in the longest stretch."""
        return float(self.durations.max() / (2 * np.pi * self.quickest))

    def swing(self, values: Array) -> Array:
        """The average in each window, less the mean of those in its stretch."""
        return centred(self.windows.average(values), self.stretch[self.windows.rows])

    def integral(self, rate: Array) -> Array:
        """By the trapezoid rule, from an arbitrary level in each stretch."""
        return np.cumsum((rate + np.roll(rate, 1)) / 2 * self.steps)

    @cached_property
    def windows(self) -> Windows:
        assert self.rows.segment is not None
        piece = _numbered(self.stretch, self.rows.segment, self.judged)
        lengths = np.bincount(piece, self.steps * (np.diff(piece, prepend=0) == 0))
        lengths = lengths[group_means(self.judged.astype(float), piece) > 0]
        typical = np.sum(lengths**2) / (lengths.sum() or 1)
        width = min(WIDTH * self.quickest, 2 * lengths.sum() / FEWEST_WINDOWS, typical)
        return Windows.over(self.time, piece, width / self.zoom or 1, self.judged)


def _usable(smoothed: "Smoothed") -> Mask:
    """The trusted rows, and in a short stretch more: a window tapers off towards the ends."""
    assert smoothed.raw.segment is not None
    segment = _numbered(smoothed.raw.segment)
    sizes = np.bincount(segment)
    place = np.arange(len(segment)) - (sizes.cumsum() - sizes)[segment]
    depth = np.minimum(place, sizes[segment] - 1 - place)
    inner = depth >= np.maximum(EDGE_ROWS, EDGE_SHARE * sizes)[segment]
    inner &= (np.bincount(segment, smoothed.trusted) > 0)[segment]
    return np.asarray(smoothed.trusted | inner)


def _numbered(*labels: Labels | Mask) -> Labels:
    """0, 1, 2, ..., stepping up wherever any of the labels changes."""
    changes = np.any([label[1:] != label[:-1] for label in labels], axis=0)
    return np.concatenate([[0], changes.cumsum()])
