"""Laws that need no time: a prediction of one column, or a surface on which the rows lie.

Nothing tells the noise of scattered rows in advance. It is whatever part of the residual differs
between neighbouring rows; the part that they share, or that a polynomial follows, is model error.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from physaudit.checks.spread import Labels, cells, centred, group_means, partners, rms, term
from physaudit.checks.verdict import TOLERANCE, Interval, Trace, Verdict, judged, percent
from physaudit.formula.calculus import gradient
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import Formula, symbols
from physaudit.mechanics.trajectory import Array

Columns = Mapping[str, Array]

FEWEST_ROWS = 4
HIGHEST_POWER = 10
"""The slope of an nth power understates the distance to its zero n times."""
PATCHING = 4
"""A real apparatus departs from its law by up to this many times its scatter."""
ROWS_PER_FEATURE = 4
MOST_FEATURES = 100
MOST_ROWS = 50_000
"""Structure is sought in a sample of this size, which resolves 2% of the noise."""


def check_target(
    formula: Formula, columns: Columns, target: str, tolerance: float = TOLERANCE
) -> Verdict:
    """Whether the formula predicts the target, but for noise.

    The residual must not depend on any other column, so a variable that was left out is noticed.
    """
    present = _complete(columns, [target, *symbols(formula)])
    measured, predicted = present[target], evaluate_floats(formula, present)
    defined = np.isfinite(predicted)
    measured, predicted = measured[defined], predicted[defined]
    inputs = [present[name][defined] for name in symbols(formula)]
    others = [c[defined] for name, c in present.items() if name not in (target, *symbols(formula))]
    # The scatter is not part of the scale: a law that explains nothing has no terms that vary.
    scale = float(min(measured.std(), predicted.std())) if len(measured) else 0.0
    constant = len(measured) and scale == 0
    error, noise = structure(
        measured - predicted, inputs, [predicted, *others], measured.std() if constant else scale
    )
    claim = f"it predicts {target}"
    result = judged(formula, claim, error, tolerance, len(measured), int((~defined).sum()))
    if constant and (result.verdict == "holds" or rms(measured / predicted - 1) < tolerance):
        return Verdict("trivial", f"it is constant, and explains nothing of {target}", formula)
    trace = Trace("prediction", predicted, target, measured, "prediction", predicted, noise)
    return _with_scatter(result, trace, scale)


def check_constraint(formula: Formula, columns: Columns, tolerance: float = TOLERANCE) -> Verdict:
    """Whether the formula is zero on every row, but for noise."""
    names = symbols(formula)
    present = _complete({name: columns[name] for name in names}, names)
    residual = evaluate_floats(formula, present)
    defined = np.isfinite(residual)
    residual, values = residual[defined], {name: present[name][defined] for name in names}
    scale = constraint_scale(formula, values, {}) if len(residual) else 0.0
    places = _nearest_on_surface(formula, values, residual) if scale else []
    error, noise = structure(residual, places, [], scale)
    result = judged(formula, "it is zero", error, tolerance, len(residual), int((~defined).sum()))
    if result.verdict == "fails":
        level, _ = structure(residual - residual.mean(), places, [], scale)
        if level.verdict(tolerance) == "holds":
            note = f"it is constant at {residual.mean():.6g}; subtract that to get a constraint"
            result = replace(result, notes=(*result.notes, note))
    row = np.arange(1.0, len(defined) + 1)[defined]
    trace = Trace("row", row, "formula", residual, "zero", np.zeros_like(residual), noise)
    return _with_scatter(result, trace, scale)


def is_mostly_scatter(checked: Verdict) -> bool:
    """Otherwise the rows are precise, and a formula that holds is just an approximation."""
    [trace] = checked.traces
    return rms(trace.measured - trace.expected) <= PATCHING * trace.noise


def constraint_scale(formula: Formula, values: Columns, constants: Mapping[str, float]) -> float:
    """The standard deviation of the term that varies most.

    A formula that is flat near the rows and steep elsewhere, such as a high power, is small there
    whether or not they are on its surface. Its slopes show that, and its scale shrinks with them.
    """
    count, point = len(next(iter(values.values()))), {**values, **constants}
    others = partners(np.zeros(count, np.intp))
    mixed = max(rms(term(formula, point, [name], others)) for name in values)
    slopes = (np.nan_to_num(evaluate_floats(s, point)) for s in gradient(formula, list(values)))
    local = max(rms(slope) * c.std() for slope, c in zip(slopes, values.values(), strict=True))
    return mixed if local >= mixed else float(local * max(local / mixed, 1 / HIGHEST_POWER))


def _complete(columns: Columns, needed: Sequence[str]) -> Columns:
    """The rows that have all of the needed values."""
    whole = np.all([np.isfinite(columns[name]) for name in needed], axis=0)
    return {name: column[whole] for name, column in columns.items()}


def _nearest_on_surface(formula: Formula, values: Columns, residual: Array) -> list[Array]:
    """One Newton step. Otherwise rows would be neighbours for having the same noise."""
    slopes = [np.nan_to_num(evaluate_floats(s, values)) for s in gradient(formula, list(values))]
    steps = [slope * column.var() for slope, column in zip(slopes, values.values(), strict=True)]
    steepness = np.einsum("ij,ij->j", slopes, steps)
    distance = residual / np.where(steepness > 0, steepness, np.inf)
    return [column - distance * step for column, step in zip(values.values(), steps, strict=True)]


def _with_scatter(result: Verdict, trace: Trace, scale: float) -> Verdict:
    notes = result.notes
    if result.verdict == "holds" and trace.noise > result.tolerance * scale:
        scatter = percent(trace.noise / scale)
        notes += (f"a scatter of {scatter} shows no structure, and is taken to be noise",)
    return replace(result, notes=notes, traces=(trace,))


def structure(
    residual: Array, inputs: list[Array], others: list[Array], scale: float
) -> tuple[Interval, float]:
    """The error that depends on the inputs or on the other columns, and the RMS of the rest."""
    if len(residual) < FEWEST_ROWS or not scale > 0:
        return Interval.of(0, 0, 1, 0), 0.0
    whole = rms(residual / scale)
    if not np.isfinite(whole):
        return Interval(np.inf, np.inf, np.inf), 0.0
    sample = partners(np.zeros(len(residual), np.intp))[:MOST_ROWS]
    rows = sample if len(residual) > MOST_ROWS else slice(None)
    residual = residual[rows] / scale
    own, rest = ([_ranks(c[rows]) for c in group if np.ptp(c) > 0] for group in (inputs, others))
    parts = [_polynomial(residual, own, rest)]
    parts += [_shared(residual, cells(axes)) for axes in _neighbourhoods(own, rest)]
    error = reduce(Interval.worst, [_interval(*part) for part in parts])
    noise = min(rms(scatter) for _, scatter, _ in parts)
    # Whatever the noise is, the error is no larger than the whole residual.
    high = whole if noise == 0 or whole < error.high else error.high
    return Interval(min(error.low, high), min(error.estimate, high), high), noise * scale


Part = tuple[Array, Array, Array]
"""A residual's smooth part; the noise in each row; and the share of it left in the smooth part."""


def _interval(smooth: Array, scatter: Array, leverage: Array) -> Interval:
    """Rows with more noise than others, as under a relative error, leave less freedom."""
    variances = scatter**2
    gaussian_kurtosis = 3
    evenness = min(1, gaussian_kurtosis * variances.mean() ** 2 / (np.mean(variances**2) or 1))
    # The noise is known only as well as the freedom that the smooth part leaves.
    freedom = leverage.sum() * (1 - leverage.mean()) * evenness
    return Interval.of(rms(smooth), np.sqrt(np.mean(leverage * variances)), max(freedom, 1), 1)


def _ranks(column: Array) -> Array:
    """The column spread evenly over (-1, 1), whatever its units and outliers."""
    _, places, counts = np.unique(column, return_inverse=True, return_counts=True)
    return np.asarray((2 * counts.cumsum() - counts)[places] / len(column) - 1)


def _polynomial(residual: Array, own: list[Array], rest: list[Array]) -> Part:
    """Least squares on as many terms of low degree as the rows can bear."""
    every = [*rest[:1], *own, *rest[1:]]
    features = [np.ones_like(residual), *every, *(x * x for x in every)]
    features += [x * y for i, x in enumerate(own) for y in own[:i]] + [x * x * x for x in every]
    most = min(len(residual) // ROWS_PER_FEATURE, MOST_FEATURES)
    basis, _ = np.linalg.qr(np.column_stack(features[:most]))
    smooth, leverage = basis @ (residual @ basis), np.square(basis).sum(axis=1)
    return smooth, (residual - smooth) / np.sqrt(np.maximum(1 - leverage, 1e-9)), leverage


def _neighbourhoods(own: list[Array], rest: list[Array]) -> Iterator[list[Array]]:
    """Each column alone, and then all of the formula's together."""
    yield from ([column] for column in own + rest)
    if len(own) > 1:
        yield own


def _shared(residual: Array, cell: Labels) -> Part:
    """The mean of each cell."""
    leverage = 1 / np.bincount(cell)[cell]
    scatter = centred(residual, cell) / np.sqrt(1 - leverage)
    return group_means(residual, cell)[cell], scatter, leverage
