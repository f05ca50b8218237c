"""Finds the surfaces on which the rows lie. Time plays no part."""

from dataclasses import replace

import numpy as np

from physaudit.checks.scatter import check_constraint
from physaudit.checks.verdict import Verdict
from physaudit.discovery.criteria import EXACT, Constraint
from physaudit.discovery.hunt import FEWEST_ROWS, Finding, Hunt, held_out
from physaudit.discovery.results import Constant, Law, round_value
from physaudit.discovery.terms import weighted_sum
from physaudit.discovery.windows import Windows
from physaudit.errors import InputError
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import ONE
from physaudit.mechanics.trajectory import Trajectory
from physaudit.recordings.recording import Recording


def constraints(recording: Recording, hunt: Hunt, ceiling: float | None = None) -> list[Finding]:
    """Independent formulas in the coordinates that are zero on every row."""
    names = recording.given_variables or tuple(dict(recording.pairs)) or recording.variables
    columns = recording.columns(map(recording.brief, names))
    columns = {name: column for name, column in columns.items() if np.ptp(column)}
    if len(columns) < 2:
        raise InputError("a constraint needs two columns that vary; name them with --vars")
    rows = Trajectory(columns, columns)  # the rates only mark the variables
    if len(rows) < FEWEST_ROWS:
        raise InputError(f"a search needs {FEWEST_ROWS} complete rows, and there are {len(rows)}")
    training, unseen = rows[~held_out(len(rows))], rows[held_out(len(rows))]

    def judge(law: Law) -> Verdict:
        return check_constraint(_zeroed(law, training).formula, unseen.values)

    findings = hunt.independent(
        lambda known, most: Constraint(Windows.pointwise(training, most), known),
        judge,
        most=len(columns) - 1,
        ceiling=ceiling,
    )
    return [replace(finding, law=_zeroed(finding.law, training)) for finding in findings]


def _zeroed(law: Law, rows: Trajectory) -> Law:
    """A constant quantity, less its level."""
    values = evaluate_floats(law.formula, rows.values)
    level = float(values.mean())
    if not np.isfinite(level):
        return law
    uncertainty = float(np.hypot(values.std() / np.sqrt(len(values)), EXACT * level))
    offset = Constant("1", -level, uncertainty, round_value(-level, uncertainty))
    formula = weighted_sum([(offset.rounded or offset.value, ONE)], law.formula)
    return replace(law, formula=formula, constants=(*law.constants, offset))
