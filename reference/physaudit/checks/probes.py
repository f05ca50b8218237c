"""The probes that can show a fitness to be unsound. Each gives a witness on a bed, or nothing.

A witness must stand on all orbits pooled and on each orbit alone, so that a fitness is never
blamed for a formula that happens to suit the data.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from physaudit.checks import rivals
from physaudit.checks.beds import SYSTEMS
from physaudit.checks.contest import Contest
from physaudit.checks.triviality import triviality
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import Formula, number
from physaudit.genetic.algorithm import Settings
from physaudit.genetic.tasks import run

SHRINKINGS = (0.1, 0.01, 0.001, 0.0001)
"""They stop well above the 1e-12 or so with which a fitness may guard its denominator."""
SHRUNK_FORMULAS = 3
SEARCH = Settings(population=24, generations=6, elites=2, operator_probability=0.9)
"""About 60 different formulas, and on every other bed only: a user's fitness may be slow."""


@dataclass(frozen=True)
class Witness:
    """A formula whose score shows a fault. Scores are as the fitness gave them."""

    system: str
    degrees_of_freedom: int
    law: Formula
    law_score: float
    formula: Formula
    score: float
    reason: str

    def to_json(self) -> dict[str, Any]:
        scores = {"law_score": self.law_score, "score": self.score}
        return {
            **vars(self),
            "law": str(self.law),
            "formula": str(self.formula),
            **{key: value if math.isfinite(value) else None for key, value in scores.items()},
        }

    def __str__(self) -> str:
        beside = "" if self.formula is self.law else f" (the law: {shown(self.law_score)})"
        return f"{self.system}: {self.formula} scores {shown(self.score)}{beside}; {self.reason}"


def shown(score: float) -> str:
    return "undefined" if math.isnan(score) else f"{score + 0:.3g}"


def flat(contests: Sequence[Contest]) -> Witness | None:
    pooled = contests[0]
    if not pooled.flat:
        return None
    first, *others = filter(pooled.defines, rivals.wrong_formulas(pooled.bed, pooled.seed))
    reason = f"so do {len(others)} other wrong formulas, up to its own noise, such as {others[0]}"
    return _witness(pooled, first, reason)


def truth_undefined(contests: Sequence[Contest]) -> Witness | None:
    pooled, *alone = contests
    law = pooled.bed.law
    if pooled.defines(law) or all(contest.defines(law) for contest in alone):
        return None
    failure = pooled.failures.get(law)
    return _witness(pooled, law, f"the fitness failed: {failure}" if failure else "it is the law")


def trivial_wins(contests: Sequence[Contest]) -> Witness | None:
    bed = contests[0].bed

    def reason(formula: Formula) -> str | None:
        return triviality(formula, bed.kind, bed.variables, bed.system.pairs)

    return _first_to_tie(contests, rivals.trivial_formulas(bed), reason)


def scale_collapse(contests: Sequence[Contest]) -> Witness | None:
    pooled, *alone = contests
    wrong, *others = rivals.wrong_formulas(pooled.bed, pooled.seed)[:SHRUNK_FORMULAS]
    cases = [(pooled, other) for other in others] + [(orbit, wrong) for orbit in alone]
    shrunk = _collapsed(pooled, wrong)
    if not (shrunk and all(_collapsed(*case) for case in cases)):
        return None
    near_miss, _ = rivals.near_misses(pooled.bed, wrong)
    reason = (
        f"unshrunk it scores {shown(pooled.score(wrong))}, and the law plus"
        f" {rivals.NEAR_MISS} of it scores {shown(pooled.score(near_miss))}"
    )
    return _witness(pooled, shrunk, reason)


def _collapsed(contest: Contest, wrong: Formula) -> Formula | None:
    """A multiple that beats a near miss, after two or more shrinkings that were all gains."""
    previous, (near_miss, _) = wrong, rivals.near_misses(contest.bed, wrong)
    for steps, factor in enumerate(SHRINKINGS, 1):
        shrunk = number(factor) * wrong
        if not contest.merit(shrunk) - contest.merit(previous) > contest.noise(previous):
            return None
        if steps > 1 and contest.merit(shrunk) > contest.merit(near_miss):
            return shrunk
        previous = shrunk
    return None


def impostor_wins(contests: Sequence[Contest]) -> Witness | None:
    bed, seed = contests[0].bed, contests[0].seed
    sources = {
        "a perturbed law": rivals.perturbations(bed, seed),
        "unrelated to the law": rivals.strangers(bed, seed),
        "bred by the GA": _bred(contests[0]) if bed.system.name in SYSTEMS[bed.kind][::2] else (),
    }
    for source, formulas in sources.items():
        if witness := _first_to_tie(contests, formulas, bed.refutation):
            return replace(witness, reason=f"{source}, and {witness.reason}")
    return None


def _bred(contest: Contest) -> Iterator[Formula]:
    """The best of each generation, when only wrong formulas may compete."""
    bed = contest.bed

    def loss(formula: Formula) -> float:
        defined = np.isfinite(evaluate_floats(formula, contest.rows.values)).all()
        return -contest.merit(formula) if defined and bed.refutation(formula) else math.nan

    for generation in run(loss, bed.variables, contest.seed, SEARCH):
        if generation.best_loss < math.inf:
            yield generation.ranked[0]


def _first_to_tie(
    contests: Sequence[Contest],
    formulas: Iterable[Formula],
    certify: Callable[[Formula], str | None],
) -> Witness | None:
    """Where the law itself has no score, there is nothing to tie with."""
    fair = [contest for contest in contests if contest.defines(contest.bed.law)]
    for formula in formulas if fair else ():
        reason = fair[0].ties(formula) and certify(formula)
        if reason and all(contest.ties(formula) for contest in fair):
            return _witness(fair[0], formula, reason)
    return None


def _witness(contest: Contest, formula: Formula, reason: str) -> Witness:
    system, law = contest.bed.system, contest.bed.law
    law_score, score = contest.score(law), contest.score(formula)
    return Witness(system.name, len(system.pairs), law, law_score, formula, score, reason)


PROBES = {
    "flat": (flat, "it cannot tell formulas apart"),
    "trivial-wins": (
        trivial_wins,
        "a formula that says nothing about the system scores as well as the law",
    ),
    "scale-collapse": (
        scale_collapse,
        "shrinking any formula improves it, until it beats one that is nearly right",
    ),
    "truth-undefined": (truth_undefined, "the true law has no score, or an infinitely bad one"),
    "impostor-wins": (
        impostor_wins,
        "a formula that is certified to break the law scores as well as the law",
    ),
}
"""Each probe by name, with what its witness shows."""
