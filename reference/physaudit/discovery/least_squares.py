"""Nonlinear least squares for a handful of constants.

scipy's would do, but importing it takes longer than finding a simple law.
"""

from collections.abc import Callable

import numpy as np

from physaudit.mechanics.trajectory import Array

STEPS = 24
EPSILON = float(np.finfo(np.float64).eps)
TINY = float(np.finfo(np.float64).tiny)


def solve(columns: Array, target: Array) -> Array:
    """Linear least squares, whatever the units. Each column is a row of the matrix."""
    norms = np.linalg.norm(columns, axis=1)
    norms[norms == 0] = 1
    return np.asarray(np.linalg.lstsq(columns.T / norms, target)[0] / norms)


def least_squares(
    misfit: Callable[[Array], tuple[Array, Array]], start: Array, exact: float = 0.0
) -> tuple[Array, Array, Array]:
    """Levenberg-Marquardt. `misfit` gives the residuals, and a row of slopes for each constant.

    Returns the constants, their residuals, and their covariance if the residuals had variance 1.
    A sum of squares below `exact` ends the fit. Raises ArithmeticError if the start is undefined.
    """
    constants, (residuals, slopes) = start, misfit(start)
    squares = residuals @ residuals
    if not np.isfinite(squares):
        raise ArithmeticError
    if not len(start):
        return start, residuals, np.zeros((0, 0))
    damping, moved = 0.0, True
    for step in range(STEPS):
        if moved:
            scales = np.linalg.norm(slopes, axis=1)
            if not np.isfinite(scales).all():
                raise ArithmeticError
            scales[scales == 0] = 1
            left, singular, right = np.linalg.svd(slopes.T / scales, full_matrices=False)
            singular = np.maximum(singular, EPSILON)
            reachable = residuals @ left
            # Done within a tenth of a standard error, or when the misfit is clearly there to stay.
            if reachable @ reachable < 0.01 * squares / len(residuals) or squares < exact:
                break
        trial = constants - (reachable * singular / (singular**2 + damping)) @ right / scales
        trial_residuals, trial_slopes = misfit(trial)
        gain = squares - trial_residuals @ trial_residuals
        if moved := bool(gain > 0):
            constants, residuals, slopes = trial, trial_residuals, trial_slopes
            squares, damping = residuals @ residuals, damping / 10
            if gain < squares * (0.1 / len(residuals) if step < STEPS / 4 else 0.01):
                break
        else:
            damping = max(10 * damping, singular[-1] ** 2, 1e-9)
    spread = right / singular[:, None] / scales
    return constants, residuals, spread.T @ spread
