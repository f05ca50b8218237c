"""Which column is the rate of which, judged from the data."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from physaudit.mechanics.trajectory import Array, Pairs
from physaudit.recordings import names
from physaudit.recordings.runs import Index

RELATED = 0.9
"""The correlation above which one column follows another's rate."""
LEAST_SCALE, MOST_SCALE = 0.7, 1.1
"""Software that differences a coarse recording understates a velocity, but does not inflate it.
A column that is larger than the rate is something else, such as a speed along a slope."""
WILD = 0.02
"""This share of the largest changes is left out, since one glitch would outweigh all the rest."""
MOST_COLUMNS = 40
"""Among more columns than this, pairs are not sought."""


@dataclass(frozen=True)
class Agreement:
    """How a column compares with the rate of a position: column ≈ scale · rate."""

    scale: float
    correlation: float

    @property
    def proportional(self) -> bool:
        return abs(self.correlation) > RELATED

    @property
    def is_velocity(self) -> bool:
        return self.proportional and LEAST_SCALE < self.scale < MOST_SCALE


def agreement(position: Array, column: Array, time: Array, segment: Index) -> Agreement:
    """Compares the change of the position with the integral of the column over short spans.

    Integrating averages noise away. Of several lengths of span, the best correlated one counts.
    """
    known = np.isfinite(position) & np.isfinite(column)
    position, column, time, segment = position[known], column[known], time[known], segment[known]
    steps = np.diff(time) * (np.diff(segment) == 0)
    integral = np.append(0, np.cumsum(steps * (column[1:] + column[:-1]) / 2))
    best, span = Agreement(np.nan, 0.0), 1
    while span <= max(1, len(time) // 8):
        starts = np.arange(0, len(time) - span, max(span // 2, len(time) // 4000, 1))
        starts = starts[segment[starts] == segment[starts + span]]
        moved, expected = (z[starts + span] - z[starts] for z in (position, integral))
        if wild := int(WILD * len(starts)):
            usual = np.all(
                [abs(z) <= np.sort(abs(z))[-1 - wild] for z in (moved, expected)], axis=0
            )
            moved, expected = moved[usual], expected[usual]
        if moved.any() and expected.any():
            scale = float(np.linalg.norm(expected) / np.linalg.norm(moved))
            correlation = float(moved @ expected / (moved @ moved) / scale)
            if abs(correlation) > abs(best.correlation):
                best = Agreement(float(np.copysign(scale, correlation)), correlation)
        span *= 2
    return best


def infer_pairs(columns: Mapping[str, Array], time: Array, segment: Index) -> Pairs:
    """Each position with its velocity. In a chain x, v, a, the pair is (x, v)."""
    if len(columns) > MOST_COLUMNS:
        return ()
    links = [
        (-found.correlation, q, v)
        for q, v in permutations(columns, 2)
        if not _both_positions(q, v)
        and (found := agreement(columns[q], columns[v], time, segment)).is_velocity
    ]
    rates = {v for _, _, v in links}
    pairs: dict[str, str] = {}
    for _, q, v in sorted(links, key=lambda link: (link[1] in rates, link[0])):
        duplicates_a_velocity = any(rate == q and p in pairs for _, p, rate in links)
        if not duplicates_a_velocity and not {q, v} & {*pairs, *pairs.values()}:
            pairs[q] = v
    return tuple((q, pairs[q]) for q in columns if q in pairs)


def _both_positions(a: str, b: str) -> bool:
    """On a unit circle x is the rate of y, but nobody who named them so meant a velocity."""
    stems = {names.short(name).lower().rstrip("0123456789_") for name in (a, b)}
    alike = len(stems) == 1 and stems.isdisjoint({"c", ""})
    return alike or (names.is_cartesian(a) and names.is_cartesian(b))


def complaint(q: str, v: str, forward: Agreement, backward: Agreement, canonical: bool) -> str:
    """Why v cannot be the velocity, or the momentum, of q; empty if it can."""
    if (
        backward.is_velocity
        and not forward.is_velocity
        and not (canonical and forward.correlation > 0)
    ):
        return (
            f"{q!r} is the rate of {v!r}, so the pair is in the wrong order: write --coords {v}:{q}"
        )
    if canonical or forward.is_velocity or np.isnan(forward.scale):
        return ""
    if forward.proportional:
        return (
            f"{v!r} is {forward.scale:.3g} times the rate of {q!r}; mend its unit with --let, "
            "or use --canonical for a momentum and --vars for a speed"
        )
    return f"{v!r} does not follow the rate of {q!r}; with --coords {q} the velocity is estimated"
