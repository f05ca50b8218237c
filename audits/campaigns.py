"""Seed campaigns of the reference GA, and what kind of formula each run ends with."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import sympy

from physaudit.audits.notation import scattered
from physaudit.fitness import residuals
from physaudit.fitness.definitions import named
from physaudit.formula.floats import FLOATS
from physaudit.formula.jet import Jet
from physaudit.formula.parser import parse
from physaudit.formula.symbolic import to_sympy
from physaudit.formula.tree import Formula
from physaudit.genetic.tasks import TUTORIAL_LAW, TUTORIAL_NOISE, Evolution, evolve
from physaudit.mechanics.catalogue import system
from physaudit.mechanics.trajectory import Trajectory
from physaudit.parallel import spread
from physaudit.review.evidence import Evidence
from physaudit.review.intervals import proportion

OSCILLATOR = system("harmonic-oscillator").with_values({"m": 1, "k": 2})
ROWS = 60
CLOSE = 0.05
"""The relative misfit within which a formula counts as a law: the GA does not tune constants."""
ROUNDING = 1e-9

HAMILTONIAN = "the Hamiltonian"
CONSERVED = "a function of H"
LAGRANGIAN = "a Lagrangian"
TRIVIAL = "trivial"
NO_LAW = "no law"


@dataclass(frozen=True)
class Campaign:
    seeds: int
    population: int
    generations: int

    def __str__(self) -> str:
        return f"{self.population:,} formulas and {self.generations} generations"

    def run(
        self, evidence: Evidence, fitness: str, data: Callable[[int], Trajectory | None]
    ) -> list[Evolution]:
        one = partial(
            evolve, fitness=fitness, population=self.population, generations=self.generations
        )
        runs = [partial(one, data(seed), seed=seed) for seed in range(self.seeds)]
        return list(spread(operator.call, runs, jobs=evidence.jobs))


def try_hypothesis(evidence: Evidence, campaign: Campaign, fitness: str, *expected: str) -> None:
    """Is every run's best formula of an expected kind? If only some are, is it those that score?"""
    runs = campaign.run(evidence, fitness, partial(scattered, OSCILLATOR, ROWS))
    kinds = [kind_of(run.formula, named(fitness).seeks) for run in runs]
    hits = [kind in expected for kind in kinds]
    tally = f"With {campaign}, {sum(hits)} of {len(hits)} runs end that way, a share of"
    if all(hits):
        evidence.in_favour.estimated(tally, proportion(hits), near=1)
    else:
        evidence.against.estimated(tally, proportion(hits), below=1)
    if any(hits) and not all(hits):
        scores = [-np.inf if run.fitness is None else run.fitness for run in runs]
        stalled = max(score for score, hit in zip(scores, hits, strict=True) if not hit)
        evidence.provided(
            "The search does not stall, or the best of several seeds is taken."
        ).computed(
            f"The best run is such a formula. Each other kind of result scores {stalled:.3g} or "
            "less.",
            max(scores) > stalled,
        )
    evidence.table(f"Every run under `{fitness}`:", _listing(runs, kinds))


def kind_of(formula: Formula, sought: str) -> str:
    """Judged on states that the search has not seen."""
    fresh = scattered(OSCILLATOR, seed=2**31)
    with np.errstate(all="ignore"):
        f = Jet(formula, fresh.values, fresh.rates, FLOATS)
        if sought == "lagrangian":
            inertia = Jet(formula, fresh.values, {"v": f.rate("v")}, FLOATS).partial_rate("v")
            if _small(inertia, 1, ROUNDING):
                return TRIVIAL
            return LAGRANGIAN if _small(residuals.euler_lagrange(f, "x", "v"), inertia) else NO_LAW
        along_x, along_v = (f.partial(z) * f.rate(z) for z in "xv")
        if _small(abs(along_x) + abs(along_v), 1, ROUNDING):
            return TRIVIAL
        hq, hp = residuals.hamilton_q(f, "x", "v"), residuals.hamilton_p(f, "x", "v")
        if _small(hq, f.rate("x")) and _small(hp, f.rate("v")):
            return HAMILTONIAN
        return CONSERVED if _small(along_x + along_v, along_x) else NO_LAW


def _small(misfit: Any, scale: Any, bound: float = CLOSE) -> bool:
    """On nine rows in ten, so that one row near a pole does not decide."""
    return bool(np.mean(abs(misfit) <= bound * abs(scale)) >= 0.9)


def tutorial_outcomes(evidence: Evidence, campaign: Campaign) -> list[float]:
    """Run the tutorial's task, record how often it succeeds, and return the final errors."""
    runs = campaign.run(evidence, "mse", lambda seed: None)
    errors = [np.inf if run.fitness is None else run.fitness for run in runs]
    right = [_has_the_true_terms(run.formula) for run in runs]
    evidence.besides.estimated(
        f"With {campaign}, the share of runs that come within twice the noise floor is",
        proportion([error < 2 * TUTORIAL_NOISE**2 for error in errors]),
        below=1,
    )
    evidence.besides.estimated(
        f"The share whose formula has the law's three terms, each within {CLOSE:.0%}, is",
        proportion(right),
        below=1,
    )
    kinds = ["the three true terms" if each else "not the law" for each in right]
    evidence.table("Every run:", _listing(runs, kinds))
    return errors


def _has_the_true_terms(formula: Formula) -> bool:
    found, law = (
        sympy.expand(to_sympy(f)).as_coefficients_dict() for f in (formula, parse(TUTORIAL_LAW))
    )
    return all(abs(found[term] / coefficient - 1) <= CLOSE for term, coefficient in law.items())


def _listing(runs: Sequence[Evolution], kinds: Sequence[str]) -> list[dict[str, object]]:
    return [
        {
            "Seed": seed,
            "Best formula, simplified": run.simplified,
            "Fitness": None if run.fitness is None else round(run.fitness, 9),
            "It is": kind,
        }
        for seed, (run, kind) in enumerate(zip(runs, kinds, strict=True))
    ]
