"""Samples of a state and of its rate of change: what every fitness reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Pairs = tuple[tuple[str, str], ...]


def state_order(pairs: Pairs) -> tuple[str, ...]:
    """All coordinates, then all velocities: the order in which the Comment lists variables."""
    return tuple(q for q, _ in pairs) + tuple(v for _, v in pairs)


@dataclass(frozen=True)
class Trajectory:
    """Rows of simultaneous samples, simulated or recorded."""

    values: Mapping[str, Array]
    rates: Mapping[str, Array] = field(default_factory=dict)
    """d/dt of each value that has one. NaN where it cannot be estimated."""
    pairs: Pairs = ()
    """(coordinate, velocity) names, or (coordinate, momentum) if `canonical`."""
    canonical: bool = False
    time: Array | None = None
    segment: NDArray[np.intp] | None = None
    """Numbers the unbroken stretches: it steps up at each new run and at each gap."""
    run: NDArray[np.intp] | None = None

    @property
    def variables(self) -> tuple[str, ...]:
        """The state: the pairs if there are any, else everything that has a rate."""
        return state_order(self.pairs) or tuple(self.rates)

    def __len__(self) -> int:
        return len(next(iter(self.values.values())))

    def __getitem__(self, rows: slice | NDArray[Any]) -> Self:
        return replace(
            self,
            values={name: column[rows] for name, column in self.values.items()},
            rates={name: column[rows] for name, column in self.rates.items()},
            time=None if self.time is None else self.time[rows],
            segment=None if self.segment is None else self.segment[rows],
            run=None if self.run is None else self.run[rows],
        )
