"""A fitness on every row of a trajectory: fast in floats, certified in balls, or exact."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physaudit.fitness.definitions import Alternatives, Fitness, Roles
from physaudit.formula.arithmetic import Arithmetic, evaluate_nodes
from physaudit.formula.floats import FLOATS
from physaudit.formula.jet import Jet
from physaudit.formula.rounding import ROUNDED, Rounded
from physaudit.formula.tree import Apply, Formula, Power, nodes
from physaudit.mechanics.trajectory import Trajectory

BLOCK = 8192
"""Rows evaluated at once: memory stays bounded, and the columns stay in the processor's cache."""

RowScores = dict[str, NDArray[Any]]
"""For each alternative, the score of each row. NaN marks an undefined row."""


def residuals_in(
    arithmetic: Arithmetic[Any],
    fitness: Fitness,
    formula: Formula,
    values: Mapping[str, Any],
    rates: Mapping[str, Any],
    roles: Roles,
) -> tuple[Any, Alternatives]:
    """f and the fitness's residuals, for values and rates in any arithmetic."""
    f = Jet(formula, values, rates, arithmetic, fitness.order)
    return f.value, fitness.alternatives(f, roles)


def float_residuals(
    fitness: Fitness, formula: Formula, trajectory: Trajectory, roles: Roles
) -> Alternatives:
    """The residuals in float64. They are not finite where they, or f itself, are undefined."""
    with np.errstate(all="ignore"):
        if fitness.divides:
            state = _each(trajectory.values, Rounded.of), _each(trajectory.rates, Rounded.of)
            f, found = residuals_in(ROUNDED, fitness, formula, *state, roles)
            f, found = f.value, _each(found, lambda terms: [r.value for r in terms])
        else:
            values, rates = trajectory.values, trajectory.rates
            f, found = residuals_in(FLOATS, fitness, formula, values, rates, roles)
            if poles := _poles_that_may_cancel(formula):
                rounded = evaluate_nodes(nodes(*poles), _each(values, Rounded.of), ROUNDED)
                f = sum((rounded[pole].nonzero().value for pole in poles), start=f)
        nothing = np.zeros(len(trajectory)) * f  # NaN where f is undefined, else 0
        return _each(found, lambda terms: [terms[0] + nothing, *terms[1:]])


def _poles_that_may_cancel(formula: Formula) -> list[Formula]:
    """Denominators and logarithms' arguments in which rounding could hide a zero."""
    poles: list[Formula] = []
    cancels: set[Formula] = set()
    for node in nodes(formula):
        op = node.op if type(node) is Apply else None
        if op in ("+", "-", "pi") or not cancels.isdisjoint(node.args):
            cancels.add(node)
        if node.args and node.args[-1] in cancels:
            if op in ("/", "log") or (type(node) is Power and node.exponent < 0):
                poles.append(node.args[-1])
            elif op == "tan":
                poles.append(Apply("cos", node.args))
    return poles


def in_floats(
    fitness: Fitness, formula: Formula, trajectory: Trajectory, roles: Roles
) -> RowScores:
    """Row scores in float64. A row that overflows counts as undefined."""
    if len(trajectory) > BLOCK:
        starts = range(0, len(trajectory), BLOCK)
        blocks = [in_floats(fitness, formula, trajectory[i : i + BLOCK], roles) for i in starts]
        return {label: np.concatenate([block[label] for block in blocks]) for label in blocks[0]}
    found = float_residuals(fitness, formula, trajectory, roles)
    with np.errstate(all="ignore"):
        scores = _each(found, lambda terms: fitness.row_score(terms, np.log1p))
        return _each(scores, lambda rows: rows - (rows - rows))  # infinity becomes NaN


def in_balls(fitness: Fitness, formula: Formula, trajectory: Trajectory, roles: Roles) -> RowScores:
    """Row scores as `flint.arb` balls, at the current `flint.ctx.prec`."""
    from physaudit.formula.balls import BALLS, ball

    def enclose(value: float) -> Any:
        return ball(value) if np.isfinite(value) else ball(0) / 0

    def score(f: Any, terms: list[Any]) -> Any:
        defined = all(value.is_finite() for value in (f, *terms))
        return fitness.row_score(terms, lambda a: a.log1p()) if defined else np.nan

    return _row_by_row(BALLS, enclose, score, fitness, formula, trajectory, roles)


def exactly(fitness: Fitness, formula: Formula, trajectory: Trajectory, roles: Roles) -> RowScores:
    """Row scores as exact sympy numbers."""
    import sympy

    from physaudit.formula.symbolic import EXACT, exact

    def lift(value: float) -> Any:
        return exact(value) if np.isfinite(value) else sympy.nan

    def score(f: Any, terms: list[Any]) -> Any:
        return fitness.row_score(terms, lambda a: sympy.log(1 + a))

    scores = _row_by_row(EXACT, lift, score, fitness, formula, trajectory, roles)
    # sympy misses a zero such as sin(1)^2 + cos(1)^2 - 1; a ball never does.
    for label, balls in in_balls(fitness, formula, trajectory, roles).items():
        scores[label][[row is np.nan for row in balls]] = np.nan
    return scores


def _row_by_row(
    arithmetic: Arithmetic[Any],
    lift: Callable[[float], Any],
    score: Callable[[Any, list[Any]], Any],
    fitness: Fitness,
    formula: Formula,
    trajectory: Trajectory,
    roles: Roles,
) -> RowScores:
    scores: RowScores = {}
    for row in range(len(trajectory)):
        values = {z: lift(float(column[row])) for z, column in trajectory.values.items()}
        rates = {z: lift(float(column[row])) for z, column in trajectory.rates.items()}
        f, found = residuals_in(arithmetic, fitness, formula, values, rates, roles)
        for label, terms in found.items():
            scores.setdefault(label, np.empty(len(trajectory), dtype=object))[row] = score(f, terms)
    return scores


def _each(mapping: Mapping[str, Any], function: Callable[[Any], Any]) -> dict[str, Any]:
    return {key: function(value) for key, value in mapping.items()}
