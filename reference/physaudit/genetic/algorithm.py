"""The reference genetic algorithm: create, score, reproduce, mutate.

Its rules and defaults are those of "Deducing physics formulas with genetic algorithms"
(mathspp.com, 2024). It departs from that tutorial in three ways:

- Trees are frozen, so mutation returns a new tree and nothing is ever copied.
- A formula that divides by zero or overflows on any row is undefined, and ranks last. In the
  tutorial an infinity can vanish again, a NaN breaks the sort, and an overflow ends the run.
- Randomness comes from the generator that is passed in, so a seed repeats a run.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from random import Random

from physaudit.errors import InputError
from physaudit.formula.tree import Apply, Formula, Number, number

OPERATORS = ("+", "-", "*", "/")

JOIN_PROBABILITY = 0.02
"""How often two parents are joined whole, when a branch could be grafted instead."""

MAX_POPULATION = 1_000_000

Loss = Callable[[Formula], float]
"""How badly a formula does: lower is better, and NaN means undefined."""


@dataclass(frozen=True)
class Settings:
    """The tutorial's values."""

    population: int = 10_000
    generations: int = 70
    elites: int = 20
    operator_probability: float = 0.5
    mutation_rate: float = 0.1

    def __post_init__(self) -> None:
        if not 4 <= self.population <= MAX_POPULATION:
            raise InputError(f"the population must be from 4 to {MAX_POPULATION:,}")
        if self.generations < 0:
            raise InputError("the count of generations cannot be negative")


@dataclass(frozen=True)
class Generation:
    """A population, best first. Generation 0 is the random one."""

    number: int
    ranked: Sequence[Formula]
    best_loss: float


def create(operands: Sequence[Formula], rng: Random, operator_probability: float = 0.5) -> Formula:
    """A random formula. An operator is half as likely at each level down, so trees stay small."""
    if rng.random() >= operator_probability:
        return rng.choice(operands)
    op = rng.choice(OPERATORS)
    left = create(operands, rng, operator_probability / 2)
    right = create(operands, rng, operator_probability / 2)
    return Apply(op, (left, right))


def reproduce(first: Formula, second: Formula, rng: Random) -> Formula:
    """A child of two formulas: both under a new operator, or one grafted onto the other."""
    if not (first.args or second.args) or rng.random() < JOIN_PROBABILITY:
        return Apply(rng.choice(OPERATORS), (first, second))

    if not first.args:
        graft, host = first, second
    elif not second.args:
        graft, host = second, first
    else:
        graft, host = rng.choice(first.args), second

    assert isinstance(host, Apply)
    left, right = host.args
    return Apply(host.op, (graft, right) if rng.random() < 0.5 else (left, graft))


def mutate(formula: Formula, operands: Sequence[Formula], rng: Random, rate: float) -> Formula:
    """The formula with each node redrawn with probability `rate`. Its shape never changes."""
    redraw = rng.random() < rate

    if type(formula) is Apply:
        op = rng.choice(OPERATORS) if redraw else formula.op
        left, right = formula.args
        args = mutate(left, operands, rng, rate), mutate(right, operands, rng, rate)
        return formula if op == formula.op and args == formula.args else Apply(op, args)

    if not redraw:
        return formula
    if type(formula) is Number:
        return number(float(formula.value) * rng.expovariate(1))  # the mean is the old value
    return rng.choice(operands)


def breed(
    ranked: Sequence[Formula], operands: Sequence[Formula], rng: Random, settings: Settings
) -> list[Formula]:
    """The next population: the elites, the better half mutated, and the children."""
    half = settings.population // 2
    elites = ranked[: settings.elites]

    # Anyone may be a parent. The best of n has weight n, and the worst has weight 1.
    parents = rng.choices(ranked, weights=range(len(ranked), 0, -1), k=half)
    children = [reproduce(first, second, rng) for first, second in pairwise(parents)]

    survivors = [mutate(f, operands, rng, settings.mutation_rate) for f in ranked[:half]]
    return [*elites, *survivors, *children]


def generations(
    loss: Loss, operands: Sequence[Formula], rng: Random, settings: Settings
) -> Iterator[Generation]:
    """Evolve formulas in the operands, and yield each generation as it is ranked."""

    # Most formulas recur from one generation to the next.
    @lru_cache(maxsize=4 * settings.population)
    def rank(formula: Formula) -> float:
        value = loss(formula)
        return math.inf if math.isnan(value) else value

    population = [
        create(operands, rng, settings.operator_probability) for _ in range(settings.population)
    ]
    for count in range(settings.generations + 1):
        ranked = sorted(population, key=rank)
        yield Generation(count, ranked, rank(ranked[0]))
        if count < settings.generations:
            population = breed(ranked, operands, rng, settings)
