"""Angles: degrees become radians, and a wrap at ±π is no longer a jump."""

import re

import numpy as np

from physaudit.mechanics.trajectory import Array
from physaudit.recordings import names
from physaudit.recordings.runs import Index, stretches

TURN, TURN_DEGREES = 2 * np.pi, 360.0


def says_degrees(name: str) -> bool:
    """Whether the header's unit is degrees, or degrees per some time. Not °C or degF."""
    return re.fullmatch(r"(°|deg|degrees?|grad)(\s*[_/].*)?", names.unit(name).lower()) is not None


def wraps(column: Array, run: Index, turn: float) -> bool:
    """Whether the column spans one turn, jumps across it, and is smooth but for those jumps."""
    known = np.isfinite(column)
    if not known.any() or not 0.7 * turn < np.ptp(column[known]) <= 1.02 * turn:
        return False
    steps = abs(np.diff(column[known]))[np.diff(run[known]) == 0]
    jumps = steps > turn / 2
    remainders = np.minimum(steps, abs(turn - steps))
    if not jumps.any() or jumps.mean() > 0.4:
        return False
    # Across a wrap the angle moves about as much as it does elsewhere.
    usual = np.quantile(remainders[~jumps], 0.98)
    return bool(usual < turn / 3 and 0 < np.median(remainders[jumps]) <= 2 * usual)


def looks_like_degrees(column: Array, run: Index) -> bool:
    """For an angle with no unit: steps or repeated swings that would be absurd in radians."""
    known = column[np.isfinite(column)]
    if len(known) < 2 or np.ptp(known) <= 1.02 * TURN:
        return False
    if wraps(column, run, TURN_DEGREES) or np.quantile(abs(np.diff(known)), 0.9) > np.pi:
        return True
    away = known[abs(known - known.mean()) > TURN / 2] > known.mean()
    return bool(
        np.count_nonzero(np.diff(away)) >= 3 * (run.max() + 1) and np.ptp(known) <= TURN_DEGREES
    )


def unwrapped(column: Array, run: Index) -> Array:
    """The angle made continuous within each run."""
    result, known = column.copy(), np.flatnonzero(np.isfinite(column))
    for rows in stretches(run[known]):
        result[known[rows]] = np.unwrap(column[known[rows]])
    return result
