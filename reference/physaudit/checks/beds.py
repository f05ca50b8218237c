"""Test beds for a fitness: a system whose law is known, and independent orbits of it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from physaudit.fitness import residuals
from physaudit.fitness.formal import along
from physaudit.formula.arithmetic import evaluate, substitute
from physaudit.formula.calculus import Moving, moving
from physaudit.formula.floats import FLOATS
from physaudit.formula.parser import parse
from physaudit.formula.symbolic import simplified
from physaudit.formula.tree import Formula
from physaudit.mechanics import catalogue
from physaudit.mechanics.simulation import simulate
from physaudit.mechanics.system import System
from physaudit.mechanics.trajectory import Array, Trajectory
from physaudit.proof.outcomes import Refuted
from physaudit.proof.prover import decide

SYSTEMS = {
    "conserved": ("harmonic-oscillator", "pendulum", "henon-heiles", "double-pendulum"),
    # In these each velocity is also the momentum, so either reading of the pairs is right.
    "hamiltonian": ("harmonic-oscillator", "pendulum", "henon-heiles", "kepler"),
    "lagrangian": ("harmonic-oscillator", "pendulum", "henon-heiles", "double-pendulum"),
    "constraint": ("pendulum",),
    "explicit": ("pendulum", "coupled-springs"),
}
"""The catalogue systems on which each kind of law is tried. None falls into separate parts."""

TARGET = "y"
"""The column that an explicit law predicts."""

AMPLITUDES = (1.0, 0.85, 0.7)
"""Each orbit starts near this multiple of the catalogue's start, so their energies differ."""
SCATTER = 0.05
"""Small enough that every orbit stays bound."""
ROWS = 150

_BOB = {"x": "sin(theta)", "y": "-cos(theta)", "vx": "omega*cos(theta)", "vy": "omega*sin(theta)"}


@dataclass(frozen=True, eq=False)
class Bed:
    """What a fitness is shown, and the answer that it should prefer."""

    kind: str
    system: System
    law: Formula
    variables: tuple[str, ...]
    defects: Callable[[Formula], Mapping[str, Formula]]
    """What must vanish in every state if a formula is a law of this kind, by name."""
    orbits: tuple[Trajectory, ...]

    @property
    def pooled(self) -> Trajectory:
        """The orbits one after another."""
        first = self.orbits[0]
        values = {z: np.concatenate([o.values[z] for o in self.orbits]) for z in first.values}
        rates = {z: np.concatenate([o.rates[z] for o in self.orbits]) for z in first.rates}
        return Trajectory(values, rates, first.pairs)

    def refutation(self, formula: Formula) -> str | None:
        """A certified state in which the formula breaks the law, if the prover finds one."""
        for name, defect in self.defects(formula).items():
            if isinstance(outcome := decide(defect), Refuted):
                return outcome.sentence(name)
        return None


@cache
def bed(kind: str, name: str, seed: int) -> Bed:
    """The bed for one of the `SYSTEMS` of a kind."""
    system = catalogue.system(name).with_values()
    # A function of H is no impostor, so a Hamiltonian too is refuted only by not being conserved.
    conserved = Bed(
        kind,
        system,
        simplified(system.invariants["energy"]),
        system.variables,
        lambda f: {"df/dt": system.rate_of(f)},
        _orbits(name, seed),
    )
    adapt = {"lagrangian": _lagrangian, "constraint": _constraint, "explicit": _explicit}
    return adapt[kind](conserved) if kind in adapt else conserved


def _lagrangian(bed: Bed) -> Bed:
    def defects(formula: Formula) -> Mapping[str, Formula]:
        f = along(formula, bed.system.rates)
        return {
            f"its Euler-Lagrange residual for {q}": residuals.euler_lagrange(f, q, v)
            for q, v in bed.system.pairs
        }

    assert bed.system.lagrangian is not None
    return replace(bed, law=simplified(bed.system.lagrangian), defects=defects)


def _constraint(bed: Bed) -> Bed:
    """The pendulum's bob stays on its circle."""
    bob = {z: parse(formula) for z, formula in _BOB.items()}
    pairs = (("x", "vx"), ("y", "vy"))
    return replace(
        bed,
        law=parse("x^2 + y^2 - 1"),
        variables=tuple(bob),
        defects=lambda f: {"its value": substitute(f, bob)},
        orbits=tuple(replace(mapped(orbit, bob), pairs=pairs) for orbit in bed.orbits),
    )


def _explicit(bed: Bed) -> Bed:
    """The last acceleration is to be predicted from the state."""
    velocity = bed.variables[-1]
    law = simplified(bed.system.rates[velocity])
    tables = tuple(Trajectory({**o.values, TARGET: o.rates[velocity]}) for o in bed.orbits)
    return replace(bed, law=law, defects=lambda f: {"its error": f - law}, orbits=tables)


@cache
def _orbits(name: str, seed: int) -> tuple[Trajectory, ...]:
    system, rng = catalogue.system(name), np.random.default_rng(seed)
    starts = [
        {z: v * size * (1 + rng.uniform(-SCATTER, SCATTER)) for z, v in system.start.items()}
        for size in AMPLITUDES
    ]
    return tuple(simulate(system, ROWS, _duration(system), start) for start in starts)


def _duration(system: System) -> float:
    """Over a whole period any df/dt averages to zero, which exposes errors that may cancel."""
    if system.name != "harmonic-oscillator":
        return system.duration / 2
    period = math.tau * math.sqrt(system.defaults["m"] / system.defaults["k"])
    return period * (ROWS - 1) / ROWS


def mapped(rows: Trajectory, new: Mapping[str, Formula]) -> Trajectory:
    """The same motion in new variables, which are given as formulas in the old ones."""
    state: dict[str, Moving[Array]] = {z: Moving(rows.values[z], r) for z, r in rows.rates.items()}
    columns = {z: evaluate(formula, state, moving(FLOATS)) for z, formula in new.items()}
    values = {z: column.value for z, column in columns.items()}
    return replace(rows, values=values, rates={z: column.rate for z, column in columns.items()})


def blurred(rows: Trajectory, level: float, seed: int) -> Trajectory:
    """The rows with Gaussian noise, of this share of each column's standard deviation."""
    rng = np.random.default_rng(seed)
    values, rates = (
        {z: c + rng.normal(0, level * c.std(), len(c)) for z, c in columns.items()}
        for columns in (rows.values, rows.rates)
    )
    return replace(rows, values=values, rates=rates)
