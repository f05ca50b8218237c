"""One number for a formula on a recording, with its undefined rows counted."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from physaudit.errors import InputError
from physaudit.fitness import rows
from physaudit.fitness.definitions import Fitness, Roles, named
from physaudit.formula.parser import FormulaLike, parse
from physaudit.formula.tree import Formula, symbols
from physaudit.mechanics.trajectory import Trajectory
from physaudit.recordings.loading import ReadOptions, Source, load
from physaudit.recordings.recording import Recording

BITS = 256
"""The working precision of balls: about 77 digits."""

Precision = Literal["float", "ball", "exact"]


@dataclass(frozen=True)
class Score:
    """Values are floats, `flint.arb` balls or sympy numbers, as the precision asked."""

    fitness: Fitness
    formula: Formula
    rows: int
    undefined_rows: int
    value_on_defined_rows: Any
    """None if no row is defined."""
    chosen: str = ""
    """The pair or split that gave the value, for a fitness that has several."""
    warnings: tuple[str, ...] = ()
    """What was odd about the recording."""

    @property
    def value(self) -> Any:
        """The fitness, or None if any row is undefined."""
        return None if self.undefined_rows else self.value_on_defined_rows

    def to_json(self) -> dict[str, Any]:
        partial = None if self.value_on_defined_rows is None else float(self.value_on_defined_rows)
        return {
            "fitness": self.fitness.name,
            "formula": str(self.formula),
            "value": None if self.undefined_rows else partial,
            "rows": self.rows,
            "undefined_rows": self.undefined_rows,
            "value_on_defined_rows": partial,
            "chosen": self.chosen or None,
            "warnings": list(self.warnings),
        }

    def __str__(self) -> str:
        better = "lower" if self.fitness.lower_is_better else "higher"
        value = "undefined" if self.value is None else f"{float(self.value):.10g}"
        lines = [
            f"{self.fitness.name} of {self.formula}: {value}",
            f"  {self.fitness.citation}; {better} is better, and 0 is perfect",
            f"  undefined on {self.undefined_rows} of {self.rows} rows",
        ]
        if 0 < self.undefined_rows < self.rows:
            lines[-1] += f"; on the others it is {float(self.value_on_defined_rows):.10g}"
        if self.chosen:
            lines.append(f"  {self.fitness.takes} choice of variables: {self.chosen}")
        return "\n".join(lines)


def score(
    fitness: str | Fitness,
    formula: FormulaLike,
    source: Source | Trajectory,
    *,
    target: str | None = None,
    precision: Precision = "float",
    **options: Unpack[ReadOptions],
) -> Score:
    """Score a formula on a file, a table or a trajectory. `mse` needs `target`.

    With `precision` "ball" or "exact", each sample counts as the binary fraction that it is.
    """
    fitness, formula = named(fitness), parse(formula)
    if not isinstance(source, Trajectory):
        recording = load(source, **options)
        rows_read = samples(fitness, recording, symbols(formula), target)
        found = score(fitness, formula, rows_read, target=target, precision=precision)
        return replace(found, warnings=tuple(recording.warnings))
    if target is not None and target not in source.values:
        raise InputError(f"unknown target {target!r}; there are: {', '.join(source.values)}")
    job = fitness, formula, source, Roles(source.variables, source.pairs, target)
    if precision == "float":
        return _total(fitness, formula, rows.in_floats(*job))
    if precision not in ("ball", "exact"):
        raise InputError(f"precision is float, ball or exact, not {precision!r}")

    from flint import ctx

    with ctx.workprec(BITS):
        by_row = rows.in_balls(*job) if precision == "ball" else rows.exactly(*job)
        return _total(fitness, formula, by_row)


def samples(
    fitness: Fitness, recording: Recording, names: tuple[str, ...], target: str | None
) -> Trajectory:
    """What a fitness needs of a recording. One that reads no derivative needs no time."""
    if fitness.order:
        return recording.trajectory(names)
    if target is None:
        raise InputError(f"{fitness.name} needs the column to predict: name it with --target")
    return Trajectory(recording.columns((*names, target)))


def _total(fitness: Fitness, formula: Formula, by_row: rows.RowScores) -> Score:
    def over(label: str, undefined: NDArray[np.bool_]) -> Score:
        lost = int(np.count_nonzero(undefined))
        kept = by_row[label][~undefined] if lost else by_row[label]
        mean = (kept / len(kept)).sum(keepdims=True).item() + 0 if len(kept) else None
        return Score(fitness, formula, len(undefined), lost, mean, label)

    def merit(candidate: Score) -> tuple[float, int]:
        mean = candidate.value_on_defined_rows
        return -np.inf if mean is None else float(mean), -candidate.undefined_rows

    undefined = {label: _undefined(scores) for label, scores in by_row.items()}
    if fitness.takes == "best":
        return max((over(label, undefined[label]) for label in by_row), key=merit)
    # The worst of several is known only on rows where all of them are.
    anywhere = np.any(list(undefined.values()), axis=0)
    return min((over(label, anywhere) for label in by_row), key=merit)


def _undefined(scores: NDArray[Any]) -> NDArray[np.bool_]:
    if scores.dtype == object:
        return np.array([row is np.nan for row in scores], dtype=bool)
    return np.isnan(scores)  # type: ignore[no-any-return]
