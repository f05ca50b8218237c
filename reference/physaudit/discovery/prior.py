"""What the finder assumes of motion: general physical structure, and no particular law.

A term is a product of at most two velocities and of simple functions of the coordinates, of their
differences and of distances. Friction is a power of a speed. Breeding builds everything else.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations, combinations_with_replacement, permutations, product

import numpy as np
from numpy.random import Generator

from physaudit.discovery.terms import (
    factors,
    friction,
    inner_constants,
    is_friction,
    multiply,
    raised,
)
from physaudit.discovery.variation import graft, mutate, parts, pick
from physaudit.formula.arithmetic import substitute
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import (
    ONE,
    Apply,
    Formula,
    Symbol,
    call,
    number,
    summands,
    symbols,
    total,
)
from physaudit.mechanics.trajectory import Trajectory

POWERS = (1, 2, 3, 4, -1, -2)
STEEP_POWERS = range(-12, -2)
"""For a separation, which a repulsive core keeps positive."""
MOST_PRODUCTS = 600
"""Many coordinates have more simple products than this. Each generation then draws its own."""
GROWTH_RATES = (0.4, 0.8, 1.6)
"""Where the inner constant of an exponential starts, in e-folds over its argument's spread."""


def _squared_length(components: Sequence[Formula]) -> Formula:
    return total(component**2 for component in components)


def _squared_lengths(components: Sequence[Formula]) -> list[Formula]:
    """Of the vectors in a plane or in space that have some of these components."""
    return [_squared_length(group) for size in (2, 3) for group in combinations(components, size)]


def _with_differences(components: Sequence[Formula]) -> list[Formula]:
    return [*components, *(a - b for a, b in combinations(components, 2))]


def _is_wave(base: Formula) -> bool:
    return isinstance(base, Apply) and base.op in ("sin", "cos")


class Prior:
    """The source of terms for one recording. Its rows only set the scale of inner constants."""

    def __init__(self, rows: Trajectory, with_friction: bool = False) -> None:
        self.rows, self.with_friction = rows, with_friction
        self._moving = [v for _, v in rows.pairs]
        self._velocities: list[Formula] = [Symbol(v) for v in self._moving]
        self._coordinates: list[Formula] = [
            Symbol(z) for z in rows.variables if z not in self._moving
        ]
        self._lines = _with_differences(self._coordinates)
        self._distances = [call("sqrt", square) for square in _squared_lengths(self._coordinates)]
        self._arguments = [*self._lines, *self._distances]
        squares = combinations_with_replacement(self._velocities, 2)
        self._kinetic = [*self._velocities, *(multiply(*pair) for pair in squares)]

    def founders(self, rng: Generator) -> list[Formula]:
        """The simplest terms: one function, two small ones, or a small one times velocities."""
        drawn = sorted(rng.permutation(len(self._products))[:MOST_PRODUCTS])
        stretch = rng.uniform(0.7, 1.4)
        exponentials = [
            call("exp", number(sign * stretch * rate / self._spread(u)) * u)
            for u, sign, rate in product(self._lines, (1, -1), GROWTH_RATES)
        ]
        return [*self._plain, *(multiply(*self._products[i]) for i in drawn), *exponentials]

    def some_founders(self, rng: Generator) -> list[Formula]:
        """All of them, or only those that suit angles, or lengths: fewer stand-ins then compete."""
        suits = pick([lambda _: True, self._suits_angles, self._suits_lengths], rng)
        return list(filter(suits, self.founders(rng)))

    def _suits_angles(self, term: Formula) -> bool:
        return is_friction(term) or all(map(_is_wave, factors(self.split(term)[1])))

    def _suits_lengths(self, term: Formula) -> bool:
        return not any(map(_is_wave, factors(term)))

    @cached_property
    def _plain(self) -> list[Formula]:
        terms = [
            *self._kinetic,
            *_squared_lengths(self._velocities),
            *(u**n for u in self._arguments for n in POWERS),
            *(u**n for u in filter(self._is_positive, self._arguments) for n in STEEP_POWERS),
            *(q / r for r in self._distances for q in map(Symbol, symbols(r))),
            *(call(name, u) for u in self._lines for name in ("sin", "cos")),
            *(call("log", u) for u in self._arguments),
        ]
        return [*map(multiply, terms), *(self._frictions() if self.with_friction else ())]

    @cached_property
    def _products(self) -> list[tuple[Formula, ...]]:
        small = [f for u in self._lines for f in (u, call("sin", u), call("cos", u))]
        single = small[: 3 * len(self._coordinates)]
        return [
            *combinations_with_replacement(single, 2),
            *((a**2, b) for a, b in product(self._coordinates, repeat=2)),
            *((a**2, b**2) for a, b in combinations(self._coordinates, 2)),
            *product(self._kinetic, small + [f**2 for f in single]),
        ]

    def _frictions(self) -> Iterator[Formula]:
        """Viscous, dry and turbulent: the force goes as the speed to the power 1, 0 or 2."""
        for v in _with_differences(self._velocities):
            yield from map(friction, (v**2, call("abs", v), call("abs", v) ** 3))
        for square in _squared_lengths(self._velocities):
            yield from map(friction, (square, square**1.5))

    def children(self, parents: Sequence[Formula], count: int, rng: Generator) -> list[Formula]:
        """Variants of some terms. Only their functions of the coordinates are free in form."""
        halves = [self.split(term) for term in parents if not is_friction(term)]
        mates = [*parts(*(shape for _, shape in halves)), *self._coordinates]
        brood = (self._child(*pick(halves, rng), mates, rng) for _ in range(count))
        # A bare sum is two terms that would pay for one coefficient.
        return [term for term in brood if term.args and len(summands(term)) == 1]

    def split(self, term: Formula) -> tuple[Formula, Formula]:
        """The factors with velocities, and the rest."""
        pieces = [raised(*factor) for factor in factors(term).items()]
        still = [piece for piece in pieces if set(symbols(piece)).isdisjoint(self._moving)]
        return multiply(*(piece for piece in pieces if piece not in still)), multiply(*still)

    def _child(
        self, kinetic: Formula, shape: Formula, mates: Sequence[Formula], rng: Generator
    ) -> Formula:
        base, power = pick(
            list((factors(shape) or {self._coordinates[0]: Fraction(1)}).items()), rng
        )
        match rng.integers(8):
            case 0:
                shape *= self._factor(rng)
            case 1:
                shape *= self._factor(rng) * base**-power
            case 2:
                shape *= base ** pick((Fraction(1), Fraction(-1), power, -power / 2), rng)
            case 3:
                shape *= pick(mates, rng) ** pick((1, -1), rng)
            case 4:
                kinetic = pick([ONE, *self._kinetic], rng)
            case 5:
                return self._relabelled(kinetic * shape, rng)
            case 6 if parts(shape):
                part = pick(parts(shape), rng)
                shape = graft(shape, part, self._with_constant(part, rng))
            case _:
                shape = mutate(shape, mates, rng)
        return multiply(kinetic, shape)

    def _factor(self, rng: Generator) -> Formula:
        u = pick(pick([self._coordinates, self._lines, self._arguments], rng), rng)
        match rng.integers(4):
            case 0:
                return call(pick(("sin", "cos", "log", "abs"), rng), u)
            case 1:
                scale = number(rng.normal() / self._spread(u))
                return call(pick(("exp", "cos", "sin", "cosh"), rng), scale * u)
            case 2:
                return self._with_constant(u**2, rng) ** pick((-1, 0.5, -0.5), rng)
        return u ** pick((*POWERS, int(rng.integers(-12, 9))), rng)

    def _with_constant(self, part: Formula, rng: Generator) -> Formula:
        """The part shifted, stretched or raised to a power, by a number that will be tuned."""
        spread = self._spread(part)
        match rng.integers(3):
            case 0:
                return part + number(spread * rng.normal(0.5))
            case 1:
                return number(rng.lognormal() * pick((1, 1 / spread), rng)) * part
        return Apply("^", (part, number(rng.normal(0, 2))))

    def _relabelled(self, term: Formula, rng: Generator) -> Formula:
        """What holds for one coordinate often holds for another."""
        order = rng.permutation(len(self._coordinates))
        renamed = {
            symbols(old)[0]: group[new]
            for group in (self._coordinates, self._velocities)
            for old, new in zip(group, order, strict=False)
        }
        term = substitute(term, renamed)
        for group in self._coordinates, self._velocities:
            for size in 2, 3:
                for shuffled in permutations(group, size):
                    ordered = sorted(shuffled, key=group.index)
                    term = graft(term, _squared_length(shuffled), _squared_length(ordered))
        if not inner_constants(term):  # else the sign may be part of a shared constant
            for a, b in combinations(self._coordinates, 2):
                term = graft(term, b - a, a - b)
        return multiply(term)

    def _is_positive(self, part: Formula) -> bool:
        return bool(np.all(evaluate_floats(part, self.rows.values) > 0))

    def _spread(self, part: Formula) -> float:
        spread = float(np.std(evaluate_floats(part, self.rows.values)))
        return spread if 0 < spread < np.inf else 1.0
