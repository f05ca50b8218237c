"""Finds a formula for one column: holds rows out, searches the rest, and reaches a verdict."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from physaudit.checks.scatter import FEWEST_ROWS, PATCHING, check_target, is_mostly_scatter
from physaudit.checks.verdict import Verdict, percent
from physaudit.discovery.explicit import SIMPLE, Explicit
from physaudit.discovery.fitting import Fit, polish
from physaudit.discovery.results import Discovery, Law
from physaudit.discovery.search import PATIENCE, Effort, Outcome, search
from physaudit.discovery.template import Rows, constants_of
from physaudit.errors import InputError
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import symbols
from physaudit.mechanics.trajectory import Array

HELD_OUT = 0.25
SEARCHED_ROWS = 1_000
FITTED_ROWS = 100_000
"""The search sees a sample of the first size; the answer's constants, one of the second."""
MOST_INPUTS = 40
LARGEST = 1e100
"""Beyond this or its inverse, sums of squares leave the range of float64."""
TIE = 5
"""Descriptions within this many nats of each other are about as likely."""


def find_formula(columns: Mapping[str, Array], target: str, effort: Effort) -> Discovery:
    """The simplest formula for the target in terms of the other columns."""
    rows, warnings = _complete_rows(columns, target)
    order = np.random.default_rng(effort.seed).permutation(len(rows))[:FITTED_ROWS]
    held = max(FEWEST_ROWS, int(HELD_OUT * len(order)), len(order) - SEARCHED_ROWS)
    held = held if len(order) >= 2 * FEWEST_ROWS else 0
    seen, unseen = rows[order[held:]], rows[order[:held]]
    if not np.ptp(seen.target):
        verdict = "undecided" if np.ptp(rows.target) else "none"
        return Discovery(verdict, f"{target} changes too seldom", target, warnings=warnings)

    wanders = _wanders(rows.target)
    criterion = Explicit(seen)
    outcome = search(criterion, replace(effort, restarts=1) if wanders else effort)

    def answer(verdict: str, reason: str, *fits: Fit) -> Discovery:
        laws = tuple(_law(fit, rows[order], fit is outcome.best) for fit in dict.fromkeys(fits))
        found = Discovery(verdict, reason, target, laws, outcome.front, outcome.ending, warnings)
        if not (fits and held):
            return found
        return replace(found, notes=check(fits[0]).notes, traces=check(fits[0]).traces)

    @cache
    def check(fit: Fit) -> Verdict:
        # The row number is a column too, so that a residual that drifts is noticed.
        table = {**unseen.inputs, target: unseen.target, "`row": order[:held].astype(float)}
        verdict = check_target(fit.formula, table, target)
        return replace(verdict, reason=f"on {held} held-out rows, {verdict.reason}")

    if not (best := outcome.best):
        return answer("undecided", "the search ended before anything was fitted")
    with np.errstate(all="ignore"):
        if not held:
            return answer("undecided", f"a check needs {2 * FEWEST_ROWS} rows in all", best)
        at_floor = outcome.ending == "noise floor" or criterion.at_noise_floor(best)
        if wanders and not best.exact and _lingers(best, rows):
            return answer("none", f"{target} moves like a random walk")
        for simple in _unpatched(outcome, at_floor):
            checked = check(simple)
            if checked.verdict == "holds" and is_mostly_scatter(checked):
                return answer("found", f"{checked.reason}; {_PATCHED}", simple, best)
        checked = check(best)
        if at_floor and checked.verdict == "holds":
            return answer("found", checked.reason, best)
        if _is_thorough(outcome) and all(_explains_nothing(fit, unseen) for fit in outcome.front):
            return answer("none", f"no formula predicts {target} better than its mean does")
        missed = f"the best formula misses by {percent(best.error)}, and not through noise"
        return answer("undecided", checked.reason if at_floor else missed, best)


_PATCHED = "a small misfit remains, whose form the data do not settle"


def _complete_rows(columns: Mapping[str, Array], target: str) -> tuple[Rows, tuple[str, ...]]:
    """The rows that lack no value, without the inputs that never change; and what was left out."""
    whole = np.all([np.isfinite(column) for column in columns.values()], axis=0)
    if whole.sum() < FEWEST_ROWS:
        raise InputError(f"a search needs {FEWEST_ROWS} complete rows, and there are {whole.sum()}")
    kept = {name: column[whole] for name, column in columns.items()}
    for name, column in kept.items():
        if column.any() and not 1 / LARGEST < abs(column).max() < LARGEST:
            raise InputError(f"{name} is too large or too small to fit; give it in other units")
    measured = kept.pop(target)
    inputs = {name: column for name, column in kept.items() if np.ptp(column)}
    if not 0 < len(inputs) <= MOST_INPUTS:
        raise InputError(
            f"a search for {target} needs 1 to {MOST_INPUTS} other columns that vary, "
            f"not {len(inputs)}; name them with --vars"
        )
    warnings = () if whole.all() else (f"{np.sum(~whole)} rows with missing values were left out",)
    return Rows(inputs, measured, np.full(len(measured), measured.std())), warnings


def _wanders(values: Array) -> bool:
    """Whether steps from row to row add up as a random walk's do: their variance grows as the lag.

    For noise it does not grow, and for a smooth curve it grows as the square.
    """
    if len(values) < 32 or not (step := np.var(np.diff(values))):
        return False
    growths = [np.var(values[lag:] - values[:-lag]) / (lag * step) for lag in (2, 4, 8)]
    if not growths[-1] > 3 / 8:  # three times what noise gives, however few the rows
        return False
    # Each ratio has a standard error of about sqrt(lag / rows); heavy tails make it larger.
    return bool(np.all(abs(np.log(growths)) < 0.1 + 4 * np.sqrt(np.array([1, 3, 8]) / len(values))))


def _lingers(fit: Fit, rows: Rows) -> bool:
    """Whether each residual is much like the one before: their correlation is above 1/2."""
    residuals = rows.target - evaluate_floats(fit.formula, rows.inputs)
    return not np.var(np.diff(residuals)) > np.var(residuals)


def _unpatched(outcome: Outcome[Fit], at_floor: bool) -> list[Fit]:
    """The simple laws that the best formula only patches, unless the data single that patch out."""
    *_, best = outcome.front
    tied = any(
        rival.length < best.length + TIE and not math.isclose(rival.error, best.error, rel_tol=1e-3)
        for rival in outcome.by_size.values()
    )
    if best.exact or (at_floor and not tied):
        return []
    simple = [
        fit
        for fit in outcome.front
        if fit.price <= SIMPLE
        and fit.error < PATCHING * best.error
        and (fit.fitted < best.fitted or not at_floor)
    ]
    return sorted(simple, key=lambda fit: fit.price)


def _is_thorough(outcome: Outcome[Fit]) -> bool:
    return outcome.ending != "interrupted" and outcome.generations > PATIENCE


def _explains_nothing(fit: Fit, unseen: Rows) -> bool:
    if not symbols(fit.formula):
        return True
    misfit = np.mean((evaluate_floats(fit.formula, unseen.inputs) - unseen.target) ** 2)
    return not misfit < 0.9 * unseen.target.var()


def _law(fit: Fit, rows: Rows, is_best: bool) -> Law:
    """The formula with its constants measured, and their rounding tested, on all the rows.

    Only the best has its rounding tested: a simpler law would bend to follow its known misfit.
    """
    rows = fit.weigh(rows[np.isfinite(evaluate_floats(fit.formula, rows.inputs))])
    loose = polish(fit.formula, rows, loose=True) if is_best else None
    tight = None if loose and loose.form == fit.form else polish(fit.formula, rows, loose=False)
    fit = min(filter(None, [loose, tight]), key=lambda refit: refit.length, default=fit)
    return Law(fit.formula, fit.error, constants_of(fit.form, rows))
