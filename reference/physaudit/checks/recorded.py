"""A law against a recording: fit its parameters on some rows, and judge it on the others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from physaudit.checks.averaging import Motion
from physaudit.checks.holdout import halves
from physaudit.checks.motion import check_motion
from physaudit.checks.scatter import check_constraint, check_target
from physaudit.checks.triviality import triviality
from physaudit.checks.verdict import Verdict
from physaudit.errors import InputError
from physaudit.formula.arithmetic import substitute
from physaudit.formula.tree import Formula, Symbol, symbols
from physaudit.mechanics.trajectory import Array, Pairs
from physaudit.recordings.names import VELOCITY_SUFFIX, matches, short
from physaudit.recordings.recording import Recording

if TYPE_CHECKING:
    from physaudit.checks.estimation import Objective
    from physaudit.recordings.smoothing import Smoothed


@dataclass(frozen=True)
class Inquest:
    law: Formula
    parameters: tuple[str, ...]
    recording: Recording
    tolerance: float
    time_limit: float
    seed: int

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    @property
    def names(self) -> list[str]:
        """Those that must be columns."""
        return [name for name in symbols(self.law) if name not in self.parameters]

    def verdict(self, kind: str | None, target: str | None) -> Verdict:
        """On the law as one of this kind or, with no kind, as a prediction of the target."""
        for name in self.parameters:
            if name not in symbols(self.law):
                raise InputError(f"--fit names {name!r}, which is not in the formula")
            if name in map(short, self.recording.data):
                raise InputError(f"--fit names {name!r}, which is a column; rename the parameter")
        with np.errstate(all="ignore"):  # what is not finite is counted as undefined
            if kind in (None, "constraint"):
                return self._of_scatter(target)
            return self._of_motion(str(kind))

    def _of_scatter(self, target: str | None) -> Verdict:
        needed = [*self.names, *filter(None, [target])]
        columns = self.recording.columns(needed) if needed else {}
        if target and self._same_column(target) & set(self.names):
            why = f"it uses {target} itself; to test an equation, check it --as constraint"
            return Verdict("trivial", why, self.law)
        if not target and (trivial := self._trivial(self.law, "constraint")):
            return trivial
        count = len(columns[needed[0]])
        if target and count == len(self.recording):
            columns = {**self._other_inputs(target, needed), **columns}

        def judge(law: Formula, rows: Mapping[str, Array]) -> Verdict:
            if target:
                return check_target(law, rows, target, self.tolerance)
            return check_constraint(law, rows, self.tolerance)

        if not self.parameters:
            return judge(self.law, columns)

        from physaudit.checks.objectives import of_scatter

        training, held_out = np.array_split(self.rng.permutation(count), 2)
        objective = of_scatter(self.law, {name: columns[name][training] for name in needed}, target)
        rest = {name: column[np.sort(held_out)] for name, column in columns.items()}
        return self._fitted(objective, not target, lambda law: judge(law, rest))

    def _same_column(self, target: str) -> set[str]:
        every = list(self.recording.data)
        column = matches(target, every)
        return {target, *(name for name in self.names if column and matches(name, every) == column)}

    def _other_inputs(self, target: str, needed: list[str]) -> dict[str, Array]:
        """The columns that the formula leaves out, if they have a value on every row."""
        data, every = self.recording.data, list(self.recording.data)
        used = {full for name in needed for full in matches(name, every)}
        unused = {full for name in self.recording.inputs(target) for full in matches(name, every)}
        return {z: data[z] for z in every if z in unused - used and np.isfinite(data[z]).all()}

    def _of_motion(self, kind: str) -> Verdict:
        smoothed = self.recording.focused(self.names).smoothed(self.names, kind != "conserved")
        pairs = smoothed.raw.pairs
        for q, p in pairs if kind == "lagrangian" and smoothed.raw.canonical else ():
            if p in self.names and p in smoothed.recorded:
                raise InputError(f"{p} is a momentum; a Lagrangian needs {q}{VELOCITY_SUFFIX}")
        guessed = kind != "conserved" and not self.recording.pairs
        if guessed and len(self.names) > 1 and set(self.names) <= set(smoothed.recorded):
            raise InputError(
                "no column was recognised as the velocity of another: name the pairs with"
                f" --coords q:v, or write {pairs[0][1]} for an estimated velocity"
            )
        if trivial := self._trivial(self.law, kind, pairs):
            return trivial
        result = self._of_smoothed(smoothed, kind)
        replaced = [z for z in self.names if z in smoothed.recorded and smoothed.origins[z][1]]
        if not replaced or result.verdict in ("holds", "trivial"):
            return result

        # A velocity column that disagrees with its position makes the claim ambiguous.
        origins = {z: (z, 0) if z in smoothed.recorded else o for z, o in smoothed.origins.items()}
        literal = self._of_smoothed(replace(smoothed, origins=origins), kind)
        columns = f"{', '.join(replaced)} as recorded"
        if result.verdict == "fails" and literal.verdict != "fails":
            why = f"it fails with the rates of the positions, but not with {columns}"
            return replace(result, verdict="undecided", reason=why)
        if literal.verdict != "holds":
            return result
        note = f"this is with {columns}; with the rates of the positions, it is {result.error} off"
        return replace(literal, notes=(*literal.notes, note))

    def _of_smoothed(self, smoothed: "Smoothed", kind: str) -> Verdict:
        motion = Motion.of(smoothed, self.rng)
        declared = bool(self.recording.given_variables)

        def judge(law: Formula, rows: Motion) -> Verdict:
            return check_motion(law, kind, rows, self.tolerance, whole_state=declared)

        if not self.parameters:
            return judge(self.law, motion)
        training, held_out = halves(smoothed, motion, self.rng)
        if not len(training.run) or len(training.windows) <= len(self.parameters) + 1:
            return Verdict("undecided", "there are too few rows to fit its parameters", self.law)

        from physaudit.checks.objectives import of_motion

        def fitted(seen: Motion, judged: Motion) -> Verdict:
            objective = of_motion(self.law, kind, seen)
            return self._fitted(objective, kind != "hamiltonian", lambda law: judge(law, judged))

        result = fitted(training, held_out)
        error = result.error
        if result.verdict != "undecided" or not error or error.estimate > self.tolerance:
            return result
        # The held-out rows show no fault, so the fit is sound. All rows bound its error better.
        if (whole := fitted(motion, motion)).verdict != "holds":
            return result
        note = f"fitted and judged on all rows; {result.rows} held-out rows alone gave {error}"
        return replace(whole, notes=(note, *whole.notes))

    def _trivial(self, law: Formula, kind: str, pairs: Pairs = ()) -> Verdict | None:
        # The prover knows one time only, and by one name.
        times = [
            z
            for z in self.names
            if matches(z, [*self.recording.data]) == [self.recording.time_name]
        ]
        renamed = {} if "t" in symbols(law) else dict.fromkeys(times, Symbol("t"))
        variables = [*self.names, *(["t"] if renamed else [])]
        reason = triviality(substitute(law, renamed), kind, variables, pairs)
        return Verdict("trivial", reason, law) if reason else None

    def _fitted(
        self, objective: "Objective", any_scale: bool, judge: Callable[[Formula], Verdict]
    ) -> Verdict:
        from physaudit.checks.estimation import fit_parameters, scaling_parameters

        law, names = self.law, self.parameters
        scaling = scaling_parameters(law, names, objective.values, self.rng) if any_scale else []
        fit = fit_parameters(objective, names, scaling, self.time_limit, self.rng)
        if fit is None:
            why = "no values were found for which the formula is defined, and varies, on the rows"
            return Verdict("undecided", why, law)
        result = judge(substitute(law, {name: c.value for name, c in fit.fitted.items()}))
        if result.verdict == "fails" and not fit.settled:
            why = "the best fit that was found fails, but the search may have missed a better one"
            result = replace(result, verdict="undecided", reason=why)
        return replace(result, fitted=fit.fitted)
