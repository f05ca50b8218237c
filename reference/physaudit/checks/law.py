"""`check`: is a formula a law of given equations, or of a recording?"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from physaudit.checks.verdict import KINDS, TOLERANCE, Verdict
from physaudit.errors import InputError
from physaudit.formula.parser import FormulaLike, parse
from physaudit.mechanics import catalogue
from physaudit.mechanics.system import System, from_lagrangian, from_rates
from physaudit.recordings.names import split, split_pairs

if TYPE_CHECKING:
    from physaudit.checks.ruling import Ruling
    from physaudit.recordings.loading import ReadOptions, Source


def check(
    formula: FormulaLike,
    source: Source | None = None,
    kind: str | None = None,
    *,
    target: str | None = None,
    system: str | System | None = None,
    rates: str | Mapping[str, FormulaLike] | None = None,
    lagrangian: FormulaLike | None = None,
    fit: str | Iterable[str] = (),
    tolerance: float | None = None,
    time_limit: float = 10.0,
    report: str | os.PathLike[str] | None = None,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> Verdict | Ruling:
    """Whether the formula is a law of this kind, or predicts the target column.

    Give one of: a `source` (anything that `load` reads, with its options), a catalogue `system`,
    `rates` such as "x=v; v=-k*x", or a `lagrangian`. The result's `verdict` is "holds", "fails",
    "trivial" or "undecided". `fit` names parameters to fit to a source, and `tolerance` is the
    model error allowed there. `time_limit` bounds a proof or a fit, in seconds.
    """
    law, parameters = parse(formula), tuple(dict.fromkeys(split(fit)))
    if sum(given is not None for given in (source, system, rates, lagrangian)) != 1:
        raise InputError("give one thing to check against: FILE, --system, --rates or --lagrangian")
    if (kind is None) == (target is None) or kind not in (*KINDS, None):
        raise InputError(f"give either --as {'|'.join(KINDS)}, or --target COL")
    if not time_limit > 0:
        raise InputError("the time limit must be above zero")
    claim = f"Checked as {kind}" if kind else f"Checked as a prediction of {target}"

    if source is None:
        from physaudit.checks.exact import check_equations

        given = {"target": target, "fit": parameters, "tolerance": tolerance, **options}
        for name, value in given.items():
            if name not in ("coords", "canonical") and value not in (None, (), "spline"):
                raise InputError(f"--{name} applies to a file, not to equations")
        equations = _system(system, rates, lagrangian, options)
        ruling = check_equations(law, str(kind), equations, time_limit=time_limit, seed=seed)
        if report is not None:
            from physaudit.checks.law_report import review_equations

            review_equations(report, ruling, law, claim, equations)
        return ruling

    from physaudit.checks.recorded import Inquest
    from physaudit.recordings.loading import load

    tolerance = TOLERANCE if tolerance is None else tolerance
    if not 0 < tolerance < 1:
        raise InputError("the tolerance is a share between 0 and 1: for 2%, give 0.02")
    recording = load(source, **options)
    inquest = Inquest(law, parameters, recording, tolerance, time_limit, seed)
    result = inquest.verdict(kind, target)
    result = replace(result, notes=(*result.notes, *recording.warnings))
    if report is not None:
        from physaudit.checks.law_report import review_recording

        name = Path(source).name if isinstance(source, str | os.PathLike) else ""
        review_recording(report, result, claim, name)
    return result


def _system(
    system: str | System | None,
    rates: str | Mapping[str, FormulaLike] | None,
    lagrangian: FormulaLike | None,
    options: ReadOptions,
) -> System:
    pairs, canonical = split_pairs(options.get("coords")), options.get("canonical", False)
    if rates is not None:
        return from_rates(rates, pairs, canonical)
    if canonical and lagrangian is not None:
        raise InputError("a Lagrangian has velocities, so --canonical does not apply to it")
    if lagrangian is not None:
        return from_lagrangian(lagrangian, pairs)
    known = system if isinstance(system, System) else catalogue.system(str(system))
    if not set(pairs) <= set(known.pairs):
        own = ",".join(map(":".join, known.pairs)) or "none"
        raise InputError(f"{known.name} has its own coordinates ({own}); leave out --coords")
    return known
