"""Angles: degrees become radians, and a wrap at ±π is no longer a jump."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from physaudit.errors import InputError
from physaudit.mechanics.trajectory import Array
from physaudit.recordings import names
from physaudit.recordings.recording import Recording
from physaudit.recordings.runs import Index, is_shuffled, stretches

TURN, TURN_DEGREES = 2 * np.pi, 360.0


def with_angles(
    recording: Recording, candidates: Iterable[str], declared: Mapping[str, str]
) -> Recording:
    """The recording with the angles among the candidates in radians, and unwrapped.

    `declared` gives the unit, or "", of those that the user named. Any other column counts as an
    angle only if its header or its wrapping says so.
    """
    if odd := set(declared.values()) - {"", "deg", "rad"}:
        raise InputError(f"an angle's unit is deg or rad, not {min(odd)!r}")
    data, converted = dict(recording.data), []
    units = {z: unit for typed, unit in declared.items() for z in names.matches(typed, list(data))}
    in_order = recording.clock is not None and not is_shuffled(recording.clock)

    for name in candidates:
        if _in_degrees(recording, name, units.get(name), in_order):
            data[name] = np.radians(data[name])
            converted.append(name)
        if in_order and name in units:
            data[name] = unwrapped(data[name], recording.run)
        elif in_order and wraps(data[name], recording.labelled_run, TURN):
            data[name] = unwrapped(data[name], recording.run)
            recording.warnings.append(f"{name!r} wraps like an angle, and was unwrapped")

    # A velocity with no unit follows its angle, and then an acceleration follows that velocity.
    recording = replace(recording, data=data)
    for angle in converted if in_order else ():
        for name in (z for z in recording.measured if z not in converted and not names.unit(z)):
            found = recording.agreement(angle, name)
            if replace(found, scale=np.radians(found.scale)).is_velocity:
                data[name] = np.radians(data[name])
                converted.append(name)
    if converted:
        recording.warnings.append(f"converted from degrees to radians: {', '.join(converted)}")
    return recording


def _in_degrees(recording: Recording, name: str, declared: str | None, in_order: bool) -> bool:
    if declared or names.unit(name):
        return declared == "deg" if declared else says_degrees(name)
    if declared is None:
        return in_order and wraps(recording.data[name], recording.labelled_run, TURN_DEGREES)
    run = recording.run if in_order else recording.labelled_run
    return looks_like_degrees(recording.data[name], run)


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
