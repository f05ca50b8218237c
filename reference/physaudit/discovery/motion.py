"""Finds laws of motion: which searches answer which question, and the verdict on their findings.

A Lagrangian must balance one equation for each coordinate, and an energy only one in all. So the
Lagrangian is far easier to pin down, and energies and Hamiltonians are derived from it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from physaudit.discovery.constraints import constraints
from physaudit.discovery.hunt import Finding, Hunt
from physaudit.discovery.invariants import invariants
from physaudit.discovery.results import Discovery
from physaudit.discovery.search import Effort
from physaudit.discovery.stating import degree
from physaudit.discovery.study import Study
from physaudit.discovery.terms import is_friction
from physaudit.errors import InputError
from physaudit.formula.printer import text
from physaudit.formula.tree import Symbol, total
from physaudit.recordings.recording import Recording

KINDS = {
    "conserved": ("C", "conserved quantity"),
    "hamiltonian": ("H", "Hamiltonian"),
    "lagrangian": ("L", "Lagrangian"),
    "constraint": ("0", "constraint"),
}
"""What stands to the left of each kind of law, and what it is called."""
MOST_COORDINATES = 6
CLEARLY = 5.0
"""The nats by which one law must fit better than another for the data to rule the other out."""


def find_law_of_motion(recording: Recording, kind: str, effort: Effort) -> Discovery:
    """The simplest laws of one of the KINDS."""
    if (count := len(recording.pairs or recording.variables)) > MOST_COORDINATES:
        raise InputError(
            f"a search takes at most {MOST_COORDINATES} coordinates, and there are {count};"
            " choose some with --coords or --vars"
        )
    if kind == "lagrangian" and recording.canonical:
        raise InputError("a Lagrangian needs velocities: give --coords without the momenta")
    hunt = Hunt(effort)
    with np.errstate(all="ignore"):
        if kind == "constraint":
            return _answer(constraints(recording, hunt), kind, hunt, lawless=True)
        study = Study(recording, hunt, kind != "conserved" or not recording.given_variables)
        if obstacle := study.obstacle:
            return Discovery("undecided", obstacle, KINDS[kind][0], ending="no search")
        if kind == "hamiltonian" and not recording.canonical:
            answer = _hamiltonian_of_velocities(study)
        else:
            findings = invariants(study) if kind == "conserved" else study.mechanics()
            answer = _answer(findings, kind, hunt, study.is_erratic)
    guessed = count > 1 and not (recording.given_pairs or recording.given_variables)
    if answer.verdict == "undecided" and guessed:
        used = ", ".join(map(repr, dict(study.training.pairs)))
        hint = f"the coordinates were {used}; if some are idle or tied to others, use --coords"
        return replace(answer, notes=(*answer.notes, hint))
    return answer


def _answer(findings: Sequence[Finding], kind: str, hunt: Hunt, lawless: bool) -> Discovery:
    """The first finding decides. Any others have passed their checks.

    A smooth motion may have a law beyond the search's reach, so only a `lawless` one gets "none".
    """
    name, called = KINDS[kind]
    answer = Discovery("undecided", "the search was cut short", name, ending=hunt.ending)
    refuted = lawless and kind != "constraint" and findings and findings[0].fails
    if refuted or not (findings and findings[0].is_close):
        if hunt.is_cut_short:
            return answer
        reason = f"no formula that was tried comes close to being a {called} of this recording"
        return replace(answer, verdict="none" if lawless else "undecided", reason=reason)
    best = findings[0]
    return replace(
        answer,
        verdict="found" if best.holds else "undecided",
        reason=f"on {best.checked.rows} held-out rows, {best.checked.reason}",
        laws=tuple(finding.law for finding in findings),
        front=best.front,
        notes=best.checked.notes,
        traces=best.checked.traces,
    )


def _hamiltonian_of_velocities(study: Study) -> Discovery:
    """The velocities are the momenta only if L = Σ v²/2 − V(q)."""
    findings, pairs = study.mechanics(), study.training.pairs
    answer = _answer(findings, "hamiltonian", study.hunt, study.is_erratic)
    if not answer.laws:
        return answer
    fit, fitter = findings[0].fit, findings[0].fitter
    kept = [term for term in fit.terms if is_friction(term) or not degree(term, pairs)]
    unit = fitter.fit([total(Symbol(v) ** 2 for _, v in pairs), *kept], fit.misfit)
    if unit and fitter.evidence * (unit.misfit.nats - fit.misfit.nats) < CLEARLY:
        energy = study.energy(replace(findings[0], fit=unit), "hamiltonian")
        return _answer([energy], "hamiltonian", study.hunt, study.is_erratic)
    sure = findings[0].holds
    reason = (
        f"no Hamiltonian {'exists' if sure else 'was found'} in these coordinates, because the"
        " velocities are not the momenta. Use --find lagrangian, which gives"
        f" L = {text(findings[0].law.formula, 4)}"
    )
    return Discovery("none" if sure else "undecided", reason, answer.name, ending=answer.ending)
