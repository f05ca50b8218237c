"""A recording: named columns in runs, from which trajectories are drawn."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from physaudit.errors import InputError
from physaudit.mechanics.naming import guess_pairs
from physaudit.mechanics.trajectory import Array, Pairs, Trajectory, state_order
from physaudit.recordings import runs
from physaudit.recordings.glitches import without_glitches
from physaudit.recordings.names import VELOCITY_SUFFIX, matches, resolve, short
from physaudit.recordings.pairs import Agreement, agreement, complaint, infer_pairs
from physaudit.recordings.runs import Index

if TYPE_CHECKING:
    from physaudit.recordings.smoothing import Smoothed

FAITHFUL = 0.01
"""A velocity column that understates by more than this is replaced by its position's rate."""
NOISIER = 10
"""So is one whose relative noise is this many times its position's, and not negligible."""
CHANCE = 3
"""Noise alone may make a velocity seem off by this many standard errors."""


@dataclass(frozen=True)
class Recording:
    """What `load` understood. Columns go by their full names; methods take any name that fits."""

    data: Mapping[str, Array]
    """Every numeric column, with NaN for an empty cell."""
    lines: Index
    labelled_run: Index
    time_name: str | None = None
    clock: Array | None = None
    run_name: str | None = None
    measured: tuple[str, ...] = ()
    """The columns that a header names, other than time and run."""
    given_pairs: Pairs = ()
    given_variables: tuple[str, ...] = ()
    given_canonical: bool = False
    derivatives: Literal["spline", "central"] = "spline"
    warnings: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def time(self) -> Array:
        if self.clock is None:
            raise InputError("no column holds the time: name one with --time, or give --rate HZ")
        return self.clock

    @cached_property
    def run(self) -> Index:
        """Each row's run. Asking for it refuses a time that runs backwards."""
        return runs.split_at_restarts(self.time, self.labelled_run, self.lines)

    @cached_property
    def segment(self) -> Index:
        return runs.segments(self.time, self.run)

    @cached_property
    def _pairing(self) -> tuple[Pairs, bool]:
        if self.given_pairs or self.given_variables or self.clock is None:
            return self.given_pairs, self.given_canonical
        full = {short(name): name for name in self.measured}
        named = tuple((full[q], full[p]) for q, p in guess_pairs(full, momenta=True) if q in full)
        if named and (self.given_canonical or 2 * len(named) == len(full)):
            return named, True
        columns = {name: self.data[name] for name in self.measured}
        return infer_pairs(columns, self.time, self.segment), self.given_canonical

    @property
    def pairs(self) -> Pairs:
        """As given, or else as the data show them, or by names such as q and p."""
        return self._pairing[0]

    @property
    def canonical(self) -> bool:
        return self._pairing[1]

    @property
    def variables(self) -> tuple[str, ...]:
        """The state: as given, or the pairs, or failing those every measured column."""
        return (*state_order(self.pairs), *self.given_variables) or self.measured

    def focused(self, names: Sequence[str]) -> "Recording":
        """Without those pairs that the user did not give, and of which no column is named."""
        named = {self.find(name).removesuffix(VELOCITY_SUFFIX) for name in names}
        named |= set(map(self.find, names))
        kept = tuple(pair for pair in self.pairs if named & set(pair))
        if self.given_pairs or not 0 < len(kept) < len(self.pairs):
            return self
        unused = "; ".join(self.brief(q) for q, v in self.pairs if (q, v) not in kept)
        self._warn(f"the formula says nothing of {unused}")
        return replace(self, given_pairs=kept, given_canonical=self.canonical)

    def inputs(self, target: str) -> tuple[str, ...]:
        """What may explain the target, by the shortest names that are unambiguous."""
        others = self.given_variables or (*filter(None, [self.time_name]), *self.measured)
        return tuple(self.brief(name) for name in others if name != self.find(target))

    def columns(self, names: Iterable[str]) -> dict[str, Array]:
        """The named columns, on the rows where none of them is empty. Time plays no part."""
        names = tuple(names)
        if not all(self.find(name) in self.data for name in names):
            values = self.trajectory(names).values
            return {name: values[name] for name in names}
        rows = self._complete(map(self.find, names))
        return {name: self.data[self.find(name)][rows] for name in names}

    def agreement(self, position: str, column: str) -> Agreement:
        return agreement(self.data[position], self.data[column], self.time, self.segment)

    def complaints(self) -> list[str]:
        """What is wrong with each pair that cannot be a position and its velocity."""
        given = [(q, v) for q, v in self.given_pairs if v in self.data]
        found = [
            complaint(
                self.brief(q),
                self.brief(v),
                self.agreement(q, v),
                self.agreement(v, q),
                self.canonical,
            )
            for q, v in given
        ]
        return [message for message in found if message]

    def trajectory(self, names: Iterable[str] = ()) -> Trajectory:
        """The state and the named columns as recorded, with rates by the chosen scheme."""
        raw, origins = self._request(names)
        assert raw.time is not None and raw.run is not None
        for message in self.complaints():
            self._warn(message)
        if self.derivatives == "spline":
            from physaudit.recordings.smoothing import smooth

            curves = smooth(raw, origins).curves
        else:
            curves = {z: _central(column, raw.time, raw.run) for z, column in raw.values.items()}
        values = {
            z: curves[c][order] if order else raw.values[c] for z, (c, order) in origins.items()
        }
        return replace(
            raw, values=values, rates={z: curves[c][n + 1] for z, (c, n) in origins.items()}
        )

    def smoothed(self, names: Iterable[str] = (), paired: bool = False) -> "Smoothed":
        """The best estimate of the state and the named columns, for judging and finding laws.

        With `paired`, a state that has no pairs is taken to be all coordinates.
        """
        from physaudit.recordings.smoothing import smooth

        for message in self.complaints():
            raise InputError(message)
        raw, origins = self._request(names, paired)
        assert raw.time is not None and raw.segment is not None
        values = {}
        for name, column in raw.values.items():
            values[name] = without_glitches(column, raw.time, raw.segment)
            if len(wild := np.flatnonzero(values[name] != column)):
                self._warn(
                    f"interpolated over {len(wild)} lone wild value(s) of {name!r},"
                    f" the first at time {raw.time[wild[0]]:g}"
                )
        estimate = smooth(replace(raw, values=values), origins)
        for q, v in () if raw.canonical else raw.pairs:
            if v in raw.values and self._prefers_position(estimate, q, v):
                origins[v] = q, 1
        return estimate

    def _prefers_position(self, estimate: "Smoothed", q: str, v: str) -> bool:
        rows = estimate.trusted
        rate, column = estimate.curves[q][1][rows], estimate.recorded[v][rows]
        if not np.any(rate) or not np.any(column) or not np.ptp(estimate.recorded[q]):
            return False
        # Noise in either one biases its own regression, so both must agree that the scale is off.
        scales = np.array([rate @ column / (rate @ rate), column @ column / (rate @ column)])
        parts = len(rate) * estimate.smoothers[q].freedom
        slack = max(FAITHFUL, CHANCE * np.sqrt(abs(scales[1] / scales[0] - 1) / parts))
        if np.all(scales > 1 + slack):
            self._warn(f"{v!r} is {scales.mean():.3f} times the rate of {q!r}; is it a speed?")
            return False
        if np.all(scales < 1 - slack):
            self._warn(
                f"{v!r} is {scales.mean():.3f} times the rate of {q!r}, so that rate is used"
            )
            return True
        q_noise, v_noise = (estimate.noise[z] / (estimate.recorded[z].std() or 1) for z in (q, v))
        if not v_noise > NOISIER * q_noise + FAITHFUL / 100:
            return False
        # A position that keeps growing, as on a rotor, has little relative noise however bad it is.
        return estimate.error(q, 2) < estimate.error(v, 1)

    def _request(
        self, names: Iterable[str], paired: bool = False
    ) -> tuple[Trajectory, dict[str, tuple[str, int]]]:
        """The columns that the state and the names need, and where each variable comes from."""
        typed: dict[str, str] = {}
        for name in names:
            if typed.setdefault(self.find(name), name) != name:
                raise InputError(f"{name!r} and {typed[self.find(name)]!r} are one column; use one")
        estimated = [z for z in typed if z not in self.data]
        coordinates = [z.removesuffix(VELOCITY_SUFFIX) for z in estimated]
        if paired and not self.pairs and not estimated:
            coordinates = list(self.variables)
        pairs = dict(self.pairs) | {q: q + VELOCITY_SUFFIX for q in coordinates}
        state = state_order(tuple(pairs.items())) or self.variables
        wanted = list(dict.fromkeys([*state, *self.given_variables, *typed]))
        if not wanted:
            raise InputError("the table has no column besides time")

        def key(z: str) -> str:
            stem = z.removesuffix(VELOCITY_SUFFIX)
            return typed.get(z) or (
                self.brief(z) if z in self.data else key(stem) + VELOCITY_SUFFIX
            )

        origins = {
            key(z): (key(z), 0) if z in self.data else (key(z.removesuffix(VELOCITY_SUFFIX)), 1)
            for z in wanted
        }
        recorded = [z for z in wanted if z in self.data]
        rows = self._complete(recorded)
        time = self.time[rows]
        raw = Trajectory(
            {key(z): self.data[z][rows] for z in recorded},
            pairs=tuple((key(q), key(v)) for q, v in pairs.items()),
            canonical=self.canonical,
            time=time,
            run=self.run[rows],
            segment=self.segment if len(time) == len(self) else runs.segments(time, self.run[rows]),
        )
        return raw, origins

    def find(self, typed: str) -> str:
        """A column's full name, or that name with `_dot` for its estimated velocity."""
        stem = typed.removesuffix(VELOCITY_SUFFIX)
        if stem != typed and not matches(typed, list(self.data)):
            return resolve(stem, list(self.data)) + VELOCITY_SUFFIX
        return resolve(typed, list(self.data))

    def has(self, typed: str) -> bool:
        """Whether a name is that of a column, or of a column's estimated velocity."""
        return any(
            matches(z, list(self.data)) for z in (typed, typed.removesuffix(VELOCITY_SUFFIX))
        )

    def brief(self, name: str) -> str:
        """A column's name without its unit, where that is unambiguous."""
        return short(name) if matches(short(name), list(self.data)) == [name] else name

    def _complete(self, columns: Iterable[str]) -> Index:
        filled = np.ones(len(self), dtype=bool)
        for name in columns:
            filled &= np.isfinite(self.data[name])
        if not filled.any():
            raise InputError("no row has a value in every column that is needed")
        if not filled.all():
            self._warn(f"left out {np.count_nonzero(~filled)} rows that have an empty cell")
        return np.flatnonzero(filled)

    def _warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)


def _central(column: Array, time: Array, run: Index) -> Array:
    """The column and two derivatives, by `numpy.gradient` within each run."""
    curve = np.array([column, column * np.nan, column * np.nan])
    for rows in runs.stretches(run):
        for order in (1, 2) if rows.stop - rows.start > 1 else ():
            curve[order, rows] = np.gradient(curve[order - 1, rows], time[rows])
    return curve
