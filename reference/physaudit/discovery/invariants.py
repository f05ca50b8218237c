"""Finds conserved quantities: the energy first, then others that are independent of it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from physaudit.checks.spread import rms
from physaudit.checks.verdict import TOLERANCE
from physaudit.discovery.constraints import constraints
from physaudit.discovery.criteria import EXACT, Conserved
from physaudit.discovery.hunt import SEARCHED, Finding, credible
from physaudit.discovery.stating import stated
from physaudit.discovery.study import Study
from physaudit.discovery.windows import Windows
from physaudit.formula.calculus import derivative, time_derivative
from physaudit.formula.tree import Formula, Symbol
from physaudit.mechanics.simulation import at_states
from physaudit.mechanics.system import from_lagrangian, from_rates

OFF_ORBIT = 0.15
"""How far from the recorded states, as a share of their spread, an invariant must still hold."""
LINEAR, BRIEF = 5.5, 11
"""The nats of a sum of four variables, and of about four simple terms."""
NEAR_NOISE = 5
PATCHWORK = 15
"""A law that is this many nats longer than another of the same motion merely imitates one."""


def invariants(study: Study) -> list[Finding]:
    """Those of the recording's mechanics, if it has any; else whatever is steady along it."""
    recording = study.recording
    if not study.training.pairs:
        return _steady(study)
    mechanics = study.mechanics()
    sound = bool(mechanics) and mechanics[0].holds
    if not recording.pairs and len(recording.variables) > 1:
        # The columns may be a whole state, such as two populations, and no positions at all.
        state = _steady(Study(recording, study.hunt, paired=False), TOLERANCE if sound else None)
        if (
            state
            and state[0].holds
            and not (sound and mechanics[0].fit.price < state[0].fit.price + PATCHWORK)
        ):
            return state
    energies = [study.energy(finding, "conserved") for finding in mechanics]
    if sound:
        return energies + _symmetries(study, mechanics[0], energies[0])
    direct = _steady(study, known=_geometry(study))
    return direct if direct and direct[0].holds else energies or direct


def _steady(
    study: Study, ceiling: float | None = None, known: Sequence[Formula] = ()
) -> list[Finding]:
    findings = study.hunt.independent(
        lambda found, most: Conserved(study.windows(most), [*known, *found]),
        study.judge("conserved"),
        most=len(study.training.variables) - 1 - len(known),
        ceiling=ceiling,
    )
    return credible(findings, lambda f: _is_credible(f, study, f is findings[0]))


def _is_credible(finding: Finding, study: Study, is_first: bool) -> bool:
    """Any curve or attractor lies near some surface. Only a brief or exact one is evidence."""
    price, runs = finding.fit.price, len(np.unique(study.motion.run))
    if runs == 1 and study.motion.cycles < 2 and not is_first:
        return price <= LINEAR
    at_noise = finding.law.error < NEAR_NOISE * finding.fitter.balance.floor
    return price <= BRIEF or (at_noise and (price <= 2 * BRIEF or runs > 2))


def _geometry(study: Study) -> list[Formula]:
    """The constraints on the coordinates, and their rates. They are steady, but are no energies."""
    pairs = study.training.pairs
    if len(pairs) < 2:
        return []
    surfaces = [
        f.law.formula for f in constraints(study.recording, study.hunt, TOLERANCE) if f.holds
    ]
    velocities: dict[str, Formula] = {q: Symbol(v) for q, v in pairs}
    return [*surfaces, *(time_derivative(surface, velocities) for surface in surfaces)]


def _symmetries(study: Study, mechanics: Finding, energy: Finding) -> list[Finding]:
    """What else the found equations conserve.

    A recording is a few curves, and countless formulas are steady along them by accident. So these
    are sought on states off the recorded orbits, and only then checked against the recording.
    """
    rows, law, pairs = study.training, mechanics.law.formula, study.training.pairs
    if mechanics.law.dissipation is not None or not energy.holds:
        return []
    if rows.canonical:
        rates = {q: derivative(law, p) for q, p in pairs} | {
            p: -derivative(law, q) for q, p in pairs
        }
        system = from_rates(rates, pairs, canonical=True)
    else:
        system = from_lagrangian(law, pairs)
    visited = Windows.pointwise(rows, SEARCHED).rows
    spreads = {z: np.std(column) + EXACT * rms(column) for z, column in visited.values.items()}
    spreads |= {v: rms(visited.values[v]) for _, v in pairs}  # a steady velocity has none
    states = {
        z: column + OFF_ORBIT * spreads[z] * study.rng.uniform(-1, 1, len(column))
        for z, column in visited.values.items()
    }
    nearby = at_states(system, states, visited.time)
    nearby = nearby[np.isfinite(sum(nearby.rates.values()))]
    findings = study.hunt.independent(
        lambda found, most: Conserved(
            Windows.pointwise(nearby, most), [energy.law.formula, *found]
        ),
        study.judge("conserved"),
        most=len(rows.variables) - 2,
        ceiling=EXACT,
    )
    findings = list(takewhile(lambda f: f.fit.price < mechanics.fit.price + PATCHWORK, findings))
    # These constants come from the found equations, and are no surer than theirs.
    precision = max([EXACT, *(c.uncertainty / abs(c.value) for c in mechanics.law.constants)])
    return [replace(f, law=stated(f.fitter, f.fit, precision=precision)) for f in findings]
