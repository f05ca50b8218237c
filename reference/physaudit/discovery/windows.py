"""The weak form: an equation is averaged over smooth windows in time before it is judged.

`check` averages one formula over every row. A search averages thousands, so its windows read only a
sample of the rows, and there are only so many of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from physaudit.checks.averaging import WIDTH, Motion
from physaudit.mechanics.trajectory import Array, Trajectory

DRAWS = 4
"""Of fresh noise: enough to gauge its size."""
FEWEST = 12
"""A slow or short motion is at least this many widths long."""
OVERLAP = 4
"""How many windows hold each row."""
POINTS = 24
"""The most rows that are read in a window, which is plenty for a smooth integrand."""


@dataclass(frozen=True)
class Windows:
    """Weighted averages of the rows."""

    rows: Trajectory
    members: NDArray[np.intp]
    """The rows in each window."""
    weights: Array
    independent: float
    """How many of the windows could be laid end to end."""
    draws: Sequence[Trajectory] = ()
    """The same rows with fresh noise."""

    @classmethod
    def pointwise(cls, rows: Trajectory, most: int) -> Self:
        """Each window is one row."""
        chosen = _evenly(len(rows), most)
        return cls(
            rows[chosen], np.arange(len(chosen))[:, None], np.ones((len(chosen), 1)), len(chosen)
        )

    @classmethod
    def smooth(cls, motion: Motion, most: int) -> Self:
        """Hann windows that overlap, and never span a gap."""
        rows, time, segment = motion.rows, motion.time, motion.rows.segment
        assert segment is not None
        stretches = np.split(np.arange(len(rows)), np.flatnonzero(np.diff(segment)) + 1)
        duration = sum(np.ptp(time[stretch]) for stretch in stretches)
        width = min(WIDTH * motion.quickest, duration / FEWEST)
        spans = []
        for stretch in stretches:
            start, length = time[stretch[0]], np.ptp(time[stretch])
            hops = min(
                max(OVERLAP, round(OVERLAP * length / width)), max(OVERLAP, len(stretch) - 1)
            )
            edges = np.searchsorted(time[stretch], start + np.linspace(0, length, hops + 1))
            spans += [stretch[a : b + 1] for a, b in zip(edges, edges[OVERLAP:], strict=False)]

        chosen = [spans[i] for i in _evenly(len(spans), most)]
        members = np.empty((len(chosen), POINTS), dtype=np.intp)
        weights = np.zeros(members.shape)
        for window, span in enumerate(chosen):
            stride = -(-len(span) // POINTS)
            read = span[(len(span) - 1) % stride // 2 :: stride]
            steps = np.gradient(time[read]) if len(read) > 1 else np.ones(1)
            phase = (time[read] - time[read[0]] + steps[0]) / (np.ptp(time[read]) + 2 * steps[0])
            members[window] = np.pad(read, (0, POINTS - len(read)), mode="edge")
            weights[window, : len(read)] = steps * np.sin(np.pi * phase) ** 2
        used, places = np.unique(members, return_inverse=True)
        return cls(
            rows[used],
            places.reshape(members.shape),
            weights / weights.sum(1)[:, None],
            min(len(chosen), len(spans) / OVERLAP),
            [draw[used] for draw in motion.draws[:DRAWS]],
        )

    def __len__(self) -> int:
        return len(self.members)

    @property
    def centres(self) -> NDArray[np.intp]:
        """The row in the middle of each window."""
        middle = np.argmax(self.weights.cumsum(1) >= 0.5, axis=1)
        return np.asarray(self.members[np.arange(len(self)), middle])

    def average(self, columns: NDArray[Any]) -> Array:
        """Some columns, with one row for each window."""
        return np.asarray((self.weights[:, None] @ columns[self.members])[:, 0])

    def paces(self, variables: Sequence[str]) -> Array:
        """The typical rate of each variable.

        A steady velocity has none to compare an error with, so losing all of it within the
        recording counts as typical too.
        """
        rates = self.average(np.column_stack([self.rows.rates[z] for z in variables]))
        duration = np.inf if self.rows.time is None else np.ptp(self.rows.time)
        velocities = {v: np.mean(self.rows.values[v] ** 2) for _, v in self.rows.pairs}
        steady = np.array([velocities.get(z, 0) for z in variables]) / duration**2
        return np.asarray(np.sqrt(np.mean(rates**2, axis=0) + steady))

    def noises(self, variables: Sequence[str]) -> Array:
        """The noise in the rate of each variable, as a share of its pace."""
        noises = [
            self.average(np.column_stack([draw.rates[z] - self.rows.rates[z] for z in variables]))
            for draw in self.draws
        ]
        noise = np.sqrt(np.mean(np.square(noises), axis=(0, 1))) if noises else 0
        return np.asarray(noise / self.paces(variables))


def _evenly(count: int, most: int) -> NDArray[np.intp]:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
