"""Seed campaigns of the reference GA, and what kind of formula each run ends with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import sympy

from physaudit.audits.notation import scattered
from physaudit.fitness import residuals
from physaudit.formula.floats import FLOATS
from physaudit.formula.jet import Jet
from physaudit.formula.parser import parse
from physaudit.formula.symbolic import to_sympy
from physaudit.formula.tree import Formula
from physaudit.genetic.tasks import TUTORIAL_LAW, Evolution, evolve
from physaudit.mechanics.catalogue import system
from physaudit.parallel import spread
from physaudit.review.evidence import Evidence

OSCILLATOR = system("harmonic-oscillator").with_values({"m": 1, "k": 2})
"""Its Hamiltonian, v²/2 + x², is not among the very first formulas that the GA draws."""

ROWS = 60
CLOSE = 0.05
"""The relative misfit within which a formula counts as a law. The GA does not tune constants."""

HAMILTONIAN, CONSERVED, LAGRANGIAN, TRIVIAL, OTHER = (
    "the Hamiltonian",
    "a function of H",
    "a Lagrangian",
    "trivial",
    "no law",
)


@dataclass(frozen=True)
class Size:
    seeds: int
    population: int
    generations: int

    def __str__(self) -> str:
        return (
            f"{self.seeds} seeds, {self.population:,} formulas and {self.generations} generations"
        )


def oscillator_campaign(evidence: Evidence, fitness: str, size: Size) -> list[str]:
    """Run the GA for each seed, show every result, and return what kind of formula each is."""
    runs = list(
        spread(partial(_on_oscillator, fitness, size), range(size.seeds), jobs=evidence.jobs)
    )
    kinds = [kind_of(run.formula, as_lagrangian=fitness in ("lfit", "ratio-minus")) for run in runs]
    evidence.table(f"Under `{fitness}`, with {size}:", _listing(runs, kinds))
    return kinds


def _on_oscillator(fitness: str, size: Size, seed: int) -> Evolution:
    data = scattered(OSCILLATOR, ROWS, seed)
    return evolve(
        data, fitness=fitness, seed=seed, population=size.population, generations=size.generations
    )


def kind_of(formula: Formula, as_lagrangian: bool) -> str:
    """Judged on states that the search has not seen, by measures that ignore the scale of f."""
    fresh = scattered(OSCILLATOR, seed=2**31)
    with np.errstate(all="ignore"):
        f = Jet(formula, fresh.values, fresh.rates, FLOATS)
        along_x, along_v = (f.partial(z) * f.rate(z) for z in "xv")
        if as_lagrangian:
            inertia = Jet(formula, fresh.values, {"v": fresh.rates["v"]}, FLOATS).partial_rate("v")
            if _small(inertia, 1, 1e-9):
                return TRIVIAL
            return LAGRANGIAN if _small(residuals.euler_lagrange(f, "x", "v"), inertia) else OTHER
        if _small(abs(along_x) + abs(along_v), 1, 1e-9):
            return TRIVIAL
        hq, hp = residuals.hamilton_q(f, "x", "v"), residuals.hamilton_p(f, "x", "v")
        if _small(hq, f.rate("x")) and _small(hp, f.rate("v")):
            return HAMILTONIAN
        return CONSERVED if _small(along_x + along_v, along_x) else OTHER


def _small(misfit: object, scale: object, bound: float = CLOSE) -> bool:
    """On nine rows in ten, so that one row near a pole does not decide."""
    return bool(np.quantile(np.abs(np.divide(misfit, scale)), 0.9) <= bound)  # type: ignore[call-overload]


def tutorial_campaign(evidence: Evidence, size: Size) -> tuple[list[float], list[bool]]:
    """For each seed of the tutorial's task: the final error, and whether its terms are the law's."""
    runs = list(spread(partial(_on_tutorial, size), range(size.seeds), jobs=evidence.jobs))
    right = [_has_the_true_terms(run.formula) for run in runs]
    kinds = ["the law's three terms" if each else OTHER for each in right]
    evidence.table(f"The tutorial's task, with {size}:", _listing(runs, kinds))
    return [np.inf if run.fitness is None else run.fitness for run in runs], right


def _on_tutorial(size: Size, seed: int) -> Evolution:
    return evolve(seed=seed, population=size.population, generations=size.generations)


def _has_the_true_terms(formula: Formula) -> bool:
    """Multiplied out, it has the three terms of the law, each within CLOSE. Others may remain."""
    found = sympy.expand(to_sympy(formula)).as_coefficients_dict()
    law = sympy.expand(to_sympy(parse(TUTORIAL_LAW))).as_coefficients_dict()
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
