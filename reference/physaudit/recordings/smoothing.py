"""The best estimate of a recorded motion, with the means to gauge its errors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from physaudit.mechanics.trajectory import Array, Trajectory
from physaudit.recordings.splines import FINEST, LADDER, Smoother, best_spacings, lingering

Origins = Mapping[str, tuple[str, int]]
"""For each variable: the column that it comes from, and how often that is differentiated."""


@dataclass(frozen=True)
class Smoothed:
    """Smoothed values and rates. Within a pair, the rate of the coordinate is the velocity."""

    raw: Trajectory
    """The columns as recorded, with the time, the segments and the pairs."""
    origins: Origins
    smoothers: Mapping[str, Smoother]

    @property
    def recorded(self) -> Mapping[str, Array]:
        return self.raw.values

    @property
    def run(self) -> NDArray[np.intp]:
        assert self.raw.run is not None
        return self.raw.run

    @cached_property
    def curves(self) -> dict[str, Array]:
        """Each column's smoothed value, first derivative and second derivative."""
        return {name: smooth(self.recorded[name]) for name, smooth in self.smoothers.items()}

    @cached_property
    def trajectory(self) -> Trajectory:
        return self._assemble(self.curves.__getitem__)

    @cached_property
    def noise(self) -> dict[str, float]:
        """Each column's standard deviation about its spline, rounding included."""
        return {
            name: float(smooth.noise(self.recorded[name], self.curves[name][0]))
            for name, smooth in self.smoothers.items()
        }

    @cached_property
    def trusted(self) -> NDArray[np.bool_]:
        """The rows that are not at the edge of a stretch, nor in a tiny one."""
        return np.logical_and.reduce([self.smoothers[name].trusted() for name in self._used])  # type: ignore[no-any-return]

    def error(self, name: str, order: int) -> float:
        """The typical size of the noise in one of a column's derivatives."""
        white = np.random.default_rng(0).standard_normal(len(self.raw))
        smoothed = self.smoothers[name](white, order)[order, self.trusted]
        return self._white_noise[name] * float(smoothed.std())

    @cached_property
    def _white_noise(self) -> dict[str, float]:
        """The size of independent errors that would disturb each spline as much as its own do."""
        sizes = {}
        for name, smooth in self.smoothers.items():
            shared = min(lingering(self.recorded[name] - self.curves[name][0]), smooth.spacing)
            sizes[name] = float(np.nan_to_num(self.noise[name] * np.sqrt(shared)))
        return sizes

    def replica(self, rng: np.random.Generator) -> Trajectory:
        """The estimate, plus fresh noise of the estimated size that is smoothed in the same way."""

        def disturbed(name: str) -> Array:
            # While a coarse sensor repeats a value, it repeats its error too.
            reading = np.append(0, np.cumsum(np.diff(self.recorded[name]) != 0))
            dwell = len(reading) / (reading[-1] + 1)
            size = max(self._white_noise[name] / np.sqrt(dwell), np.nan_to_num(self.noise[name]))
            noise = size * rng.standard_normal(len(self.raw))[reading]
            return self.curves[name] + self.smoothers[name](noise)

        return self._assemble(disturbed)

    def rival(self) -> Trajectory:
        """The estimate from the next coarser knots. The difference gauges the smoothing bias."""

        def coarser(name: str) -> Array:
            smooth = self.smoothers[name]
            return replace(smooth, spacing=max(smooth.spacing, FINEST) * LADDER)(
                self.recorded[name]
            )

        return self._assemble(coarser)

    def finer(self) -> "Smoothed":
        """With closer knots. Averaging removes the added noise, but would not remove a bias."""
        smoothers = {
            name: replace(smooth, spacing=max(smooth.spacing / LADDER, FINEST))
            for name, smooth in self.smoothers.items()
        }
        return replace(self, smoothers=smoothers)

    @property
    def _used(self) -> list[str]:
        return list(dict.fromkeys(column for column, _ in self.origins.values()))

    def _assemble(self, curve_of: Callable[[str], Array]) -> Trajectory:
        curves = {name: curve_of(name) for name in self._used}
        values = {z: curves[column][order] for z, (column, order) in self.origins.items()}
        rates = {z: curves[column][order + 1] for z, (column, order) in self.origins.items()}
        if not self.raw.canonical:
            rates |= {q: values[v] for q, v in self.raw.pairs}
        return replace(self.raw, values=values, rates=rates)


def smooth(raw: Trajectory, origins: Origins) -> Smoothed:
    """Choose knots for each recorded column. Columns that want the same knots share them."""
    assert raw.time is not None and raw.segment is not None
    spacings = best_spacings(raw.time, raw.segment, np.column_stack(list(raw.values.values())))
    shared = {spacing: Smoother(raw.time, raw.segment, float(spacing)) for spacing in spacings}
    return Smoothed(
        raw, origins, dict(zip(raw.values, map(shared.__getitem__, spacings), strict=True))
    )
