"""`load`: from a file or table, and the user's options, to a Recording."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from physaudit.errors import InputError
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.parser import FormulaLike, parse
from physaudit.formula.tree import symbols
from physaudit.mechanics.trajectory import Pairs, state_order
from physaudit.recordings import names, runs
from physaudit.recordings.angles import with_angles
from physaudit.recordings.cells import read_cells
from physaudit.recordings.recording import Recording
from physaudit.recordings.table import Table, from_cells, from_columns

Source = Any
"""A path, a DataFrame, a dict of arrays, a two-dimensional array, or a Recording."""

Names = str | Iterable[str]


class ReadOptions(TypedDict, total=False):
    """The command line's options for a file, as its text or in the natural Python form."""

    time: str | None
    rate: float | None
    run: str | None
    runs: str | Iterable[int] | None
    coords: names.Coords | None
    canonical: bool
    vars: Names | None
    let: Names | Mapping[str, FormulaLike] | None
    angles: Names | None
    window: str | tuple[float | None, float | None] | None
    sheet: str | int | None
    derivatives: Literal["spline", "central"]


def load(source: Source, **options: Unpack[ReadOptions]) -> Recording:
    """Read a recording. Nothing is differentiated until a trajectory is asked for."""
    if unknown := options.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}")
    if isinstance(source, Recording):
        return source
    if options.get("derivatives", "spline") not in ("spline", "central"):
        raise InputError("derivatives are spline or central")
    if isinstance(source, str | os.PathLike):
        table = from_cells(read_cells(Path(source), options.get("sheet")))
    else:
        table = from_columns(source)

    recording = _timed(runs.stacked(table), options)
    declared = dict(name.partition(":")[::2] for name in names.split(options.get("angles")))
    recording = with_angles(recording, recording.measured, declared)
    for name, formula in _definitions(options.get("let")):
        recording = _defined(recording, name, formula)
        recording = with_angles(recording, [recording.find(name)], declared)
    for name in declared:
        recording.find(name)  # refuses a name that is no column

    variables = [
        names.resolve(name, list(recording.data)) for name in names.split(options.get("vars"))
    ]
    pairs = _paired_columns(options.get("coords"), list(recording.data))
    if options.get("canonical") and not all(p in recording.data for _, p in pairs):
        raise InputError("a momentum cannot be estimated: name its column, as in --coords q:p")
    return replace(
        _cut(recording, options.get("window"), options.get("runs")),
        given_pairs=pairs,
        given_variables=tuple(z for z in dict.fromkeys(variables) if z not in state_order(pairs)),
        given_canonical=options.get("canonical", False),
        derivatives=options.get("derivatives", "spline"),
    )


def _timed(table: Table, options: ReadOptions) -> Recording:
    """The table's rows in their runs, with a clock if there is one."""
    columns = {
        name: column
        for name, column in zip(table.names, table.columns, strict=True)
        if column.dtype == object or np.isfinite(column).any()
    }
    time, rate, run = options.get("time"), options.get("rate"), options.get("run")
    if rate is not None and (time is not None or not 0 < rate < np.inf):
        raise InputError("give either --time, or a --rate above zero")
    headed, notes = table.named != range(0), list(table.notes)
    run = names.resolve(run, list(columns)) if run else next(filter(names.is_run, columns), None)
    if time is not None:
        time = names.resolve(time, list(columns))
    elif rate is None:
        time = runs.time_column(columns, headed)

    if time is not None:
        columns[time] = runs.seconds(columns[time], time)
    data = {name: column for name, column in columns.items() if column.dtype != object}
    listed = [table.names[i] for i in table.named] if table.named else list(data)
    measured = tuple(name for name in listed if name in data and name not in (time, run))

    # Shorter runs that stood side by side leave rows that hold nothing.
    kept = np.flatnonzero(np.any([np.isfinite(data[name]) for name in measured or data], axis=0))
    if time is not None and (untimed := np.count_nonzero(~np.isfinite(data[time][kept]))):
        notes.append(f"left out {untimed} rows that have no time")
        kept = kept[np.isfinite(data[time][kept])]
    labels = runs.labelled_runs(columns[run]) if run else np.zeros(len(table.lines), dtype=np.intp)
    kept = kept[np.argsort(labels[kept], kind="stable")]
    if not len(kept):
        raise InputError("the table has no row of numbers")
    data = {name: column[kept] for name, column in data.items()}
    clock = data[time] if time else None if rate is None else (kept - kept[0]) / rate
    if rate is not None and run:
        clock = (np.arange(len(kept)) - np.searchsorted(labels[kept], labels[kept])) / rate
    return Recording(
        data, table.lines[kept], labels[kept], time, clock, run, measured, warnings=notes
    )


def _definitions(let: Any) -> list[tuple[str, FormulaLike]]:
    if isinstance(let, Mapping):
        return list(let.items())
    found = [text.partition("=") for text in names.split(let, ";")]
    if bad := [name for name, sign, _ in found if not sign or not name.strip().isidentifier()]:
        raise InputError(f"--let takes NAME=FORMULA, not {bad[0][:40]!r}")
    return [(name.strip(), formula) for name, _, formula in found]


def _defined(recording: Recording, name: str, source: FormulaLike) -> Recording:
    """With a new or redefined column."""
    formula = parse(source)
    used = {z: names.resolve(z, list(recording.data)) for z in symbols(formula)}
    column = evaluate_floats(formula, {z: recording.data[full] for z, full in used.items()})
    name = next((full for full in recording.data if names.short(full) == name), name)
    data = {**recording.data, name: column + np.zeros(len(recording))}
    if name == recording.time_name:
        return replace(recording, data=data, clock=data[name])
    return replace(recording, data=data, measured=tuple(dict.fromkeys([*recording.measured, name])))


def _paired_columns(coords: names.Coords | None, columns: list[str]) -> Pairs:
    pairs = []
    for typed_q, typed_v in names.split_pairs(coords, columns):
        q, suffix = names.resolve(typed_q, columns), names.VELOCITY_SUFFIX
        estimated = typed_v == typed_q + suffix and not names.matches(typed_v, columns)
        pairs.append((q, q + suffix if estimated else names.resolve(typed_v, columns)))
    if len(set(state_order(tuple(pairs)))) < 2 * len(pairs):
        raise InputError("--coords names a column twice")
    return tuple(pairs)


def _cut(recording: Recording, window: Any, chosen: Any) -> Recording:
    """Only the rows in a window of time, and in the chosen runs, which count from 1."""
    if window is None and chosen is None:
        return recording
    run = recording.labelled_run if recording.clock is None else recording.run
    keep = np.ones(len(recording), dtype=bool)
    try:
        if window is not None:
            start, stop = window.split(":") if isinstance(window, str) else window
            keep &= recording.time >= (-np.inf if start in ("", None) else float(start))
            keep &= recording.time <= (np.inf if stop in ("", None) else float(stop))
        if chosen is not None:
            keep &= np.isin(run + 1, [int(number) for number in names.split(chosen)])
    except InputError:
        raise
    except ValueError:
        raise InputError("--window takes T0:T1, and --runs takes numbers such as 1,3") from None
    if not keep.any():
        raise InputError(f"--window and --runs leave no row of the {run.max() + 1} run(s)")
    return replace(
        recording,
        data={name: column[keep] for name, column in recording.data.items()},
        lines=recording.lines[keep],
        labelled_run=run[keep],
        clock=None if recording.clock is None else recording.clock[keep],
    )
