"""What a fitness depends on besides the formula. This is information, and never a finding.

Each probe changes the data in a way that leaves the law true, and says what happened, if anything.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from physaudit.checks.beds import blurred, mapped
from physaudit.checks.contest import Contest
from physaudit.checks.probes import SHRINKINGS, shown
from physaudit.checks.rivals import near_misses, wrong_formulas
from physaudit.formula.arithmetic import substitute
from physaudit.formula.tree import Formula, Symbol, call
from physaudit.mechanics.simulation import at_states

CENTIMETRES, MINUTE = 100, 60
NOISE = 0.01
"""Well below the error of a near miss, so that the law does not lose by chance."""
RESCORED = 2
"""How many of the wrong formulas are scored again in other units."""


def units(contest: Contest) -> str | None:
    """Lengths in centimetres and times in minutes; a formula is an energy per unit mass."""
    speed, pairs = CENTIMETRES * MINUTE, contest.rows.pairs
    factors = {q: CENTIMETRES for q, _ in pairs} | {v: speed for _, v in pairs}
    rows = mapped(contest.rows, {z: factor * Symbol(z) for z, factor in factors.items()})
    after = contest.on(replace(rows, rates={z: MINUTE * r for z, r in rows.rates.items()}))
    old = {z: Symbol(z) / factor for z, factor in factors.items()}
    for formula in contest.wrong[:RESCORED]:
        before, now = contest.score(formula), after.score(speed**2 * substitute(formula, old))
        if not (now == before or abs(now - before) <= contest.noise(formula)):
            return (
                f"in centimetres and minutes, the score of {formula}"
                f" goes from {shown(before)} to {shown(now)}"
            )
    return None


def coordinates(contest: Contest) -> str | None:
    """A curved coordinate Q = asinh(q) for each q, with its own velocity."""
    new: dict[str, Formula] = {}
    old: dict[str, Formula] = {}
    for q, v in contest.rows.pairs:
        curved = call("asinh", Symbol(q))
        new |= {q: curved, v: Symbol(v) / call("cosh", curved)}
        old |= {q: call("sinh", Symbol(q)), v: Symbol(v) * call("cosh", Symbol(q))}
    after = contest.on(mapped(contest.rows, {z: new[z] for z in contest.rows.values}))
    return _law_suffers(contest, after, old, "with asinh(q) for each coordinate q")


def turning_point(contest: Contest) -> str | None:
    """One row in which the system is exactly at rest."""
    values = {z: np.copy(column) for z, column in contest.rows.values.items()}
    for _, v in contest.rows.pairs:
        values[v][0] = 0
    after = contest.on(at_states(contest.bed.system, values))
    return _law_suffers(contest, after, {}, "with one row exactly at rest")


def _law_suffers(
    contest: Contest, after: Contest, old: Mapping[str, Formula], change: str
) -> str | None:
    law = contest.bed.law
    rewritten = substitute(law, old)
    if after.merit(rewritten) >= contest.bar:
        return None
    before, now = shown(contest.score(law)), shown(after.score(rewritten))
    return f"{change}, the law's score goes from {before} to {now}"


def noise(contest: Contest) -> str | None:
    """Whether the law still beats near misses, and a shrunk wrong formula, on noisy data."""
    law, wrong = contest.bed.law, wrong_formulas(contest.bed, contest.seed)[0]
    after = contest.on(blurred(contest.rows, NOISE, contest.seed))
    for rival in (*near_misses(contest.bed, wrong), SHRINKINGS[-1] * wrong):
        beaten = after.defines(rival) and not after.merit(law) > after.merit(rival)
        if beaten and contest.merit(law) > contest.merit(rival):
            return (
                f"with {NOISE:.0%} noise the law scores {shown(after.score(law))},"
                f" and {rival} scores {shown(after.score(rival))}"
            )
    return None


SENSITIVITIES = {
    "noise": (noise, f"the law still wins under {NOISE:.0%} noise"),
    "units": (units, "wrong formulas keep their scores in other units"),
    "coordinates": (coordinates, "the law keeps its score in curved coordinates"),
    "turning-point": (turning_point, "the law keeps its score when one row is exactly at rest"),
}
"""Each probe by name, with what it means when the probe sees nothing."""


def suited_to(kind: str) -> list[str]:
    """Only a law of motion is stated in the system's own coordinates, which the others change."""
    return ["noise"] if kind in ("constraint", "explicit") else list(SENSITIVITIES)
