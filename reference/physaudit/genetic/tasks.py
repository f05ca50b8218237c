"""Sets the reference GA to work: on the tutorial's task, or on a recording under any fitness."""

import gc
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from random import Random
from typing import Any, Unpack

import numpy as np

from physaudit.errors import InputError
from physaudit.fitness import residuals
from physaudit.fitness.definitions import MSE, Fitness, named
from physaudit.fitness.scoring import samples, score
from physaudit.formula.floats import FLOATS, Floats, evaluate_floats
from physaudit.formula.parser import parse
from physaudit.formula.printer import text
from physaudit.formula.tree import ONE, Formula, Symbol
from physaudit.genetic.algorithm import Generation, Loss, Settings, generations
from physaudit.mechanics.trajectory import Trajectory
from physaudit.recordings.loading import ReadOptions, Source, load

TUTORIAL_LAW = "a*t^2/2 + v0*t + x0"
TUTORIAL_OPERANDS = ("x0", "v0", "a", "t")
TUTORIAL_TARGET = "x"
TUTORIAL_NOISE = 0.1

CACHED_VALUES = 8_000_000
"""Numbers kept from evaluating subformulas: 64 MB."""


@dataclass(frozen=True)
class Evolution:
    """The best formula of the last generation. `fitness` is None if even that one is undefined."""

    formula: Formula
    fitness: float | None
    fitness_name: str
    history: tuple[float | None, ...]
    """The best fitness in each generation."""

    @cached_property
    def simplified(self) -> Formula:
        """The formula multiplied out, with four significant digits."""
        from physaudit.formula.symbolic import simplified

        return simplified(self.formula, digits=4)

    def to_json(self) -> dict[str, Any]:
        return {
            "formula": str(self.formula),
            "simplified": str(self.simplified),
            "fitness": self.fitness,
            "fitness_name": self.fitness_name,
            "history": list(self.history),
        }

    def __str__(self) -> str:
        value = "undefined" if self.fitness is None else f"{self.fitness:.6g}"
        return (
            f"formula: {self.formula}\nsimplified: {self.simplified}\n{self.fitness_name}: {value}"
        )


def tutorial_data(seed: int = 0, rows: int = 200, spread: float = 10) -> Trajectory:
    """The tutorial's measurements: inputs uniform in ±`spread`, and a position with noise."""
    rng = np.random.default_rng(seed)
    inputs = {name: rng.uniform(-spread, spread, rows) for name in TUTORIAL_OPERANDS}
    position = evaluate_floats(parse(TUTORIAL_LAW), inputs) + rng.normal(0, TUTORIAL_NOISE, rows)
    return Trajectory({**inputs, TUTORIAL_TARGET: position})


def evolve(
    source: Source | Trajectory | None = None,
    *,
    target: str | None = None,
    fitness: str | Fitness = MSE,
    seed: int = 0,
    population: int = Settings.population,
    generations: int = Settings.generations,
    progress: Callable[[str], None] | None = None,
    **options: Unpack[ReadOptions],
) -> Evolution:
    """Run the reference GA on a file, table or trajectory; with none, on the tutorial's task."""
    fitness, settings = named(fitness), Settings(population, generations)
    if source is None:
        if fitness is not MSE or target:
            raise InputError("--fitness and --target need a file to work on")
        source, target = tutorial_data(seed), TUTORIAL_TARGET
    if not isinstance(source, Trajectory):
        recording = load(source, **options)
        inputs = () if fitness.order or target is None else recording.inputs(target)
        source = samples(fitness, recording, inputs, target)

    names = source.variables if fitness.order else [z for z in source.values if z != target]
    score(fitness, ONE, source, target=target)  # refuses columns that do not suit the fitness
    sign = 1 if fitness.lower_is_better else -1
    history = []
    for latest in run(loss_under(fitness, source, target), names, seed, settings):
        history.append(sign * latest.best_loss + 0 if math.isfinite(latest.best_loss) else None)
        if progress:
            best = text(latest.ranked[0], digits=3)
            progress(
                f"generation {latest.number}/{generations}: {sign * latest.best_loss:.6g}  {best}"
            )
    best_formula = latest.ranked[0]
    value = score(fitness, best_formula, source, target=target).value
    return Evolution(best_formula, value, fitness.name, tuple(history))


def run(loss: Loss, names: Iterable[str], seed: int, settings: Settings) -> Iterator[Generation]:
    """The generations of one seeded run, whose operands are the named variables and 1."""
    # Trees have no cycles, and looking for some among so many would take a third of the time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        with np.errstate(all="ignore"):
            yield from generations(loss, [*map(Symbol, names), ONE], Random(seed), settings)
    finally:
        if collecting:
            gc.enable()


def loss_under(fitness: Fitness, trajectory: Trajectory, target: str | None = None) -> Loss:
    """A fitness as the GA wants it: lower is better, and NaN if any row is undefined."""
    if fitness is MSE and target is not None:
        return _mean_squared_error(trajectory, target)

    def loss(formula: Formula) -> float:
        value = score(fitness, formula, trajectory, target=target).value
        return math.nan if value is None else value if fitness.lower_is_better else -value

    return loss


def _mean_squared_error(trajectory: Trajectory, target: str) -> Loss:
    """A child shares nearly all its branches with its parents, so their values are kept."""
    measured = trajectory.values[target]

    @lru_cache(maxsize=CACHED_VALUES // len(measured))
    def column(node: Formula) -> Floats:
        if type(node) is Symbol:
            return trajectory.values[node.name]
        return FLOATS.apply(node, list(map(column, node.args)))

    def loss(formula: Formula) -> float:
        error = residuals.prediction_error(column(formula), measured)
        return float(error.dot(error)) / len(error)

    return loss
