"""Finds the surfaces on which the rows lie. Time plays no part."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from physaudit.checks.scatter import check_constraint, constraint_scale, is_mostly_scatter
from physaudit.checks.verdict import Verdict
from physaudit.discovery.criteria import EXACT, Constraint
from physaudit.discovery.hunt import FEWEST_ROWS, Finding, Hunt, credible, held_out
from physaudit.discovery.results import AGREEMENT, Constant, Law, round_value
from physaudit.discovery.terms import weighted_sum
from physaudit.discovery.windows import Windows
from physaudit.errors import InputError
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import ONE, Formula
from physaudit.mechanics.trajectory import Array, Trajectory
from physaudit.recordings.recording import Recording

LONGEST = 15
"""Nats: about six simple terms. A longer constraint is believed only if it is exact."""
SELECTIVE = 0.25
"""A law of the rows rules out all but this share of the ways to mix them up."""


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
        formula = _zeroed(law, training).formula
        checked = check_constraint(formula, unseen.values)
        if checked.verdict != "holds":
            return checked
        if _share_admitted(formula, columns) > SELECTIVE:
            doubt = "it is nearly as small where the columns are mixed up"
        elif law.error > 100 * EXACT and not is_mostly_scatter(checked):
            doubt = "the rows are far more precise than that"  # some curve is near any smooth path
        else:
            return checked
        return replace(checked, verdict="undecided", reason=f"{checked.reason}, but {doubt}")

    findings = hunt.independent(
        lambda known, most: Constraint(Windows.pointwise(training, most), known),
        judge,
        most=len(columns) - 1,
        ceiling=ceiling,
    )
    findings = credible(findings, lambda f: f.fit.price <= LONGEST or f.law.error < EXACT)
    return [replace(finding, law=_zeroed(finding.law, training)) for finding in findings]


def _share_admitted(formula: Formula, columns: Mapping[str, Array]) -> float:
    """The share of mixed-up rows on which the formula is as small as on nine in ten real ones."""
    shuffle = np.random.default_rng(0).permutation
    mixed = {name: shuffle(column) for name, column in columns.items()}
    bound = np.nanquantile(abs(evaluate_floats(formula, columns)), 0.9)
    return float(np.mean(abs(evaluate_floats(formula, mixed)) <= bound))


def _zeroed(law: Law, rows: Trajectory) -> Law:
    """A constant quantity, less its level."""
    values = evaluate_floats(law.formula, rows.values)
    level = float(values.mean())
    if not np.isfinite(level):
        return law
    rounding = EXACT * (abs(level) + constraint_scale(law.formula, rows.values, {}))
    uncertainty = float(np.hypot(values.std() / np.sqrt(len(values)), rounding))
    if abs(level) < AGREEMENT * uncertainty:
        return law
    offset = Constant("1", -level, uncertainty, round_value(-level, uncertainty))
    formula = weighted_sum([(offset.rounded or offset.value, ONE)], law.formula)
    return replace(law, formula=formula, constants=(*law.constants, offset))
