"""pysindy on the same positions, with at least as much CPU time as the finder took.

It finds equations of motion, not laws, so it is asked only for the accelerations. Every setting is
favourable to it: it is handed the finder's smoothed derivatives, and it counts as right if *any*
library and threshold that it has time to try gives the true equations.
"""

import time
import warnings
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from physaudit.formula.floats import evaluate_floats
from physaudit.mechanics.system import System
from physaudit.mechanics.trajectory import Array, Trajectory

THRESHOLDS = (0.1, 0.03, 0.3, 0.01, 1.0)
FOREIGN = 1e-6
"""The share of the true accelerations, off the orbit, that the chosen terms may leave unspanned."""


def libraries() -> Iterator[Any]:
    from pysindy import FourierLibrary, PolynomialLibrary

    for degree in (1, 2, 3):
        yield PolynomialLibrary(degree)
        yield PolynomialLibrary(degree) + FourierLibrary(2)
    yield PolynomialLibrary(2) * FourierLibrary(1) + PolynomialLibrary(2)


def recovers(rows: Trajectory, system: System, seconds: float, tolerance: float) -> bool:
    """Whether some model has exactly the true terms, each within the tolerance."""
    from pysindy import STLSQ, SINDy

    names, velocities = rows.variables, [v for _, v in rows.pairs]
    states = np.column_stack([rows.values[z] for z in names])
    rates = np.column_stack([rows.rates[z] for z in names])
    mixed = np.random.default_rng(0).permuted(states, axis=0)[:500]
    values = dict(zip(names, mixed.T, strict=True))
    true = {names.index(v): evaluate_floats(system.rates[v], values) for v in velocities}

    def is_true(features: Array, coefficients: Array, acceleration: Array) -> bool:
        kept = coefficients != 0
        exact = np.linalg.lstsq(features[:, kept], acceleration)[0]
        left = np.linalg.norm(features[:, kept] @ exact - acceleration)
        spanned = left <= FOREIGN * np.linalg.norm(acceleration)
        return bool(spanned) and np.allclose(coefficients[kept], exact, tolerance, 0)

    deadline = time.process_time() + seconds
    for threshold, library in product(THRESHOLDS, libraries()):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            model = SINDy(STLSQ(threshold), library).fit(states, t=rows.time, x_dot=rates)
        features, coefficients = np.asarray(library.transform(mixed)), model.coefficients()
        if all(is_true(features, coefficients[i], a) for i, a in true.items()):
            return True
        if time.process_time() > deadline:
            break
    return False
