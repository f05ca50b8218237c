"""`inspect`: what was understood of a file."""

from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from physaudit.errors import InputError
from physaudit.mechanics.naming import guess_pairs
from physaudit.recordings import runs
from physaudit.recordings.loading import ReadOptions, Source, load
from physaudit.recordings.names import short
from physaudit.recordings.recording import Recording


@dataclass(frozen=True)
class Inspection:
    recording: Recording
    runs: tuple[int, ...]
    """The count of rows in each."""
    gaps: tuple[tuple[int, float, float], ...] = ()
    """Each one's run, from 1, and the times on either side."""
    step: float | None = None
    noise: dict[str, float] | None = None

    def to_json(self) -> dict[str, Any]:
        recording = self.recording
        return {
            "columns": list(recording.data),
            "rows": len(recording),
            "runs": len(self.runs),
            "rows_per_run": list(self.runs),
            "time": recording.time_name,
            "step": self.step,
            "gaps": [{"run": run, "from": start, "to": stop} for run, start, stop in self.gaps],
            "pairs": [list(pair) for pair in recording.pairs],
            "canonical": recording.canonical,
            "noise": self.noise or {},
            "warnings": recording.warnings,
        }

    def __str__(self) -> str:
        recording = self.recording
        lines = [
            f"{len(recording):,} rows in {len(self.runs)} run(s), with {len(self.gaps)} gap(s)"
        ]
        if self.step is None:
            lines.append("no time: for derivatives, name a column with --time, or give --rate HZ")
        else:
            lines.append(
                f"time: {recording.time_name or 'from --rate'}, in steps of {self.step:.4g}"
            )
        roles = {recording.time_name: "time", recording.run_name: "run"}
        for q, v in recording.pairs:
            roles |= {
                q: "coordinate",
                v: f"{'momentum' if recording.canonical else 'velocity'} of {q}",
            }
        width = max(map(len, recording.data))
        for name, column in recording.data.items():
            known = column[np.isfinite(column)]
            facts = [
                f"{known.min():.4g} to {known.max():.4g}" if len(known) else "",
                f"noise {self.noise[name]:.2g}"
                if name in (self.noise or {}) and self.noise
                else "",
                f"{len(column) - len(known)} empty" if len(known) < len(column) else "",
                roles.get(name, ""),
            ]
            lines.append(f"  {name:<{width}}  {', '.join(filter(None, facts))}")
        return "\n".join([*lines, *(f"note: {message}" for message in recording.warnings)])


def inspect(source: Source, **options: Unpack[ReadOptions]) -> Inspection:
    """Read a file or table, and describe its columns, runs, gaps, noise and disagreements."""
    recording = load(source, **options)
    if (
        options.get("time") is None
        and recording.clock is not None
        and runs.is_shuffled(recording.clock)
    ):
        recording.warnings.append(f"{recording.time_name!r} is in no order: it is a plain input")
        recording = replace(recording, clock=None)
    if recording.clock is None:
        return Inspection(recording, _lengths(recording.labelled_run))

    time, run = recording.time, recording.run
    within = np.diff(run) == 0
    before_gap = np.flatnonzero(within & (np.diff(recording.segment) != 0))
    gaps = tuple((int(run[i]) + 1, float(time[i]), float(time[i + 1])) for i in before_gap)
    step = float(np.median(np.diff(time)[within])) if within.any() else None
    _note_disagreements(recording)
    noise = {name: _noise(recording, name) for name in recording.measured}
    return Inspection(
        recording, _lengths(run), gaps, step, {z: s for z, s in noise.items() if s >= 0}
    )


def _lengths(run: runs.Index) -> tuple[int, ...]:
    return tuple(rows.stop - rows.start for rows in runs.stretches(run))


def _noise(recording: Recording, name: str) -> float:
    alone = replace(recording, given_pairs=(), given_variables=(name,), warnings=[])
    return alone.smoothed([name]).noise[name]


def _note_disagreements(recording: Recording) -> None:
    """Between a velocity and its position, whether the data pair them or only their names do."""
    full = {short(name): name for name in recording.measured}
    try:
        named = [(full[q], full[v]) for q, v in guess_pairs(full) if q in full]
    except InputError:
        named = []
    paired = {name for pair in recording.pairs for name in pair}
    unpaired = tuple(pair for pair in named if paired.isdisjoint(pair))
    suspect = replace(recording, given_pairs=(*recording.given_pairs, *unpaired))
    recording.warnings.extend(suspect.complaints())
    if recording.pairs and not recording.complaints():
        recording.smoothed()  # notes each velocity whose scale is off
