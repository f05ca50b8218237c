"""Simulates the manual's recordings: `python -m physaudit.data.examples.regenerate`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from physaudit.genetic.tasks import tutorial_data
from physaudit.mechanics.catalogue import system
from physaudit.mechanics.simulation import simulate
from physaudit.mechanics.trajectory import Array


def measured(name: str, columns: Sequence[str], rows: int, noise: float) -> dict[str, Array]:
    """An orbit with Gaussian noise, given as a fraction of each column's spread."""
    orbit, rng = simulate(system(name), rows), np.random.default_rng(0)
    assert orbit.time is not None
    noisy = {z: rng.normal(orbit.values[z], noise * orbit.values[z].std()) for z in columns}
    return {"t": orbit.time, **noisy}


def examples() -> dict[str, Mapping[str, Array]]:
    fall = tutorial_data().values
    return {
        "oscillator.csv": measured("harmonic-oscillator", ["x", "v"], 501, 2e-3),
        "pendulum.csv": measured("pendulum", ["theta", "omega"], 501, 2e-3),
        "double_pendulum.csv": measured("double-pendulum", ["th1", "th2"], 2001, 1e-5),
        "fall.csv": {name: fall[name] for name in ("t", "a", "v0", "x0", "x")},
    }


if __name__ == "__main__":
    for file_name, table in examples().items():
        path, rows = Path(__file__).with_name(file_name), np.column_stack(list(table.values()))
        np.savetxt(path, rows, fmt="%.7g", delimiter=",", header=",".join(table), comments="")
