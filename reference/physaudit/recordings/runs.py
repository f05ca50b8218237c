"""Time: which column holds it, where one run ends and the next begins, and where the gaps are."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physaudit.errors import InputError
from physaudit.mechanics.trajectory import Array
from physaudit.recordings import names
from physaudit.recordings.table import Table

Index = NDArray[np.intp]

RUN = "run"
SHORTEST_RUN = 5
"""A step back in time starts a new run only between stretches of at least so many rows."""
RESTART = 0.1
"""And only if it returns to within this share of the last run's length from that run's start."""
GAP = 2.5
"""A gap is a step this many times the long steps nearby: one dropped frame is bridged."""
SCATTER = 12
"""Plus this many times their scatter, so that samples at random times make no gaps."""

_TAG = re.compile(r"[\s_:-]*\b(?:run|trial)[\s_]*#?\s*(\d+)[\s:]*|_(?:run|trial)_?(\d+)", re.I)


def stacked(table: Table) -> Table:
    """The table with runs that stand side by side put one below another, under a `run` column."""
    tagged = _tags(table.names)
    tags = list(dict.fromkeys(tag for _, tag in tagged if tag))
    if not tags:
        return table
    cell = dict(zip(tagged, table.columns, strict=True))
    stems = list(dict.fromkeys(stem for stem, _ in tagged))
    if len(cell) < len(tagged) or RUN in stems:
        raise InputError("the columns' names do not tell the runs that stand side by side apart")
    empty = np.full(len(table.lines), np.nan)
    columns = [
        np.concatenate([cell.get((s, tag), cell.get((s, ""), empty)) for tag in tags])
        for s in stems
    ]
    run = np.repeat(np.array(tags, dtype=float), len(empty))
    return replace(
        table, names=[*stems, RUN], columns=[*columns, run], lines=np.tile(table.lines, len(tags))
    )


def _tags(titles: list[str]) -> list[tuple[str, str]]:
    """Each name's stem and run: from `x Run #2`, from a name repeated, or from t1, x1, t2, x2."""
    found = [_TAG.search(title) for title in titles]
    if any(found):
        return [
            (_TAG.sub(" ", t).strip(), (m[1] or m[2]) if m else "")
            for t, m in zip(titles, found, strict=True)
        ]
    numbered = [re.fullmatch(r"(.*?)[ _.]?(\d*)(\s*[(\[].*)?", title) for title in titles]
    parts = [(m[1] + (m[3] or ""), m[2]) for m in numbered if m]
    clocks = [tag for stem, tag in parts if names.is_time(stem) and names.short(stem) != "T"]
    if len(set(clocks)) > 1 and len(clocks) * len({stem for stem, _ in parts}) == len(set(parts)):
        return [(stem, tag or "0") for stem, tag in parts]
    counts, seen = Counter(titles), Counter[str]()
    repeated = [title for title, count in counts.items() if count > 1]
    alike = len({counts[title] for title in repeated}) == 1 and any(map(names.is_time, repeated))
    if repeated and not alike:
        raise InputError(f"several columns are called {repeated[0]!r}; rename them")
    tags = []
    for title in titles:
        seen[title] += 1
        tags.append((title, str(seen[title]) if title in repeated else ""))
    return tags


def time_column(columns: dict[str, NDArray[Any]], headed: bool) -> str | None:
    """A column named like time, or with no header a first column that steps up evenly."""
    for name, column in columns.items():
        if column.dtype == object:
            continue
        steps = np.diff(column[np.isfinite(column)])
        rises = len(steps) > 0 and np.mean(steps > 0) > 0.8
        if not headed:
            even = rises and np.quantile(abs(steps - np.median(steps)), 0.5) < np.median(steps) / 2
            return name if even else None
        if names.is_time(name) and (rises or names.short(name) != "T"):  # else a temperature
            return name
    return next(
        (name for name in columns if names.is_time(name) and columns[name].dtype == object), None
    )


def is_shuffled(clock: Array) -> bool:
    """Random inputs step up about half of the time; a clock nearly always does, or never."""
    return len(clock) > 10 and bool(0.3 < np.mean(np.diff(clock) > 0) < 0.7)


def seconds(column: NDArray[Any], name: str) -> Array:
    """A column of numbers as it is, or of clock times as seconds from the first."""
    if column.dtype != object:
        return column
    import pandas as pd

    try:
        dated = "-" in column[0]
        clock: Any = pd.to_datetime(column, format="ISO8601") if dated else pd.to_timedelta(column)
    except (ValueError, TypeError):
        raise InputError(
            f"{name!r} holds text such as {column[0]!r}, not numbers or ISO times"
        ) from None
    return np.asarray((clock - clock[0]).total_seconds(), dtype=float)


def labelled_runs(labels: NDArray[Any]) -> Index:
    """Each row's run, numbered in order of first appearance. An empty cell continues the run."""
    given = labels != "" if labels.dtype == object else np.isfinite(labels)
    filled = labels[np.maximum.accumulate(np.where(given, np.arange(len(labels)), 0))]
    _, first, inverse = np.unique(filled, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def split_at_restarts(time: Array, run: Index, lines: Index) -> Index:
    """Each row's run, counting a new one wherever time starts again."""
    starts = np.flatnonzero((np.diff(time) <= 0) | (np.diff(run) != 0)) + 1
    bounds = [0, *starts, len(time)]
    for before, at, after in zip(bounds, bounds[1:], bounds[2:], strict=False):
        first, last = time[before], time[at - 1]
        restarts = time[at] <= first + RESTART * (last - first)
        if run[at] == run[at - 1] and not (
            restarts and min(at - before, after - at) >= SHORTEST_RUN
        ):
            fault = "repeats" if time[at] == last else "runs backwards"
            raise InputError(
                f"time {fault} at line {lines[at]}, from {last:g} to {time[at]:g}; mend that row, "
                "or name the column that tells runs apart with --run"
            )
    return _numbered(starts, len(time))


def segments(time: Array, run: Index) -> Index:
    """Each row's unbroken stretch. An adaptive solver's slowly changing step makes no gap."""
    steps = np.where(np.diff(run) == 0, np.diff(time), np.nan)
    if not np.isfinite(steps).any():
        return np.arange(len(time))
    reach = 10
    padded = np.pad(np.nan_to_num(steps, nan=float(np.nanmedian(steps))), reach, mode="reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1)
    suspects = np.flatnonzero(steps > GAP * np.nanmin(steps))
    short, usual, long = np.quantile(windows[suspects], [0.3, 0.7, 0.8], axis=1)
    gaps = suspects[steps[suspects] > GAP * long + SCATTER * (usual - short)]
    return _numbered(np.union1d(gaps, np.flatnonzero(np.isnan(steps))) + 1, len(time))


def _numbered(starts: Index, rows: int) -> Index:
    return np.searchsorted(starts, np.arange(rows), side="right")


def stretches(labels: Index) -> list[slice]:
    """The rows of each run or segment."""
    bounds = [0, *(np.flatnonzero(np.diff(labels)) + 1), len(labels)]
    return [slice(int(start), int(stop)) for start, stop in pairwise(bounds)]
