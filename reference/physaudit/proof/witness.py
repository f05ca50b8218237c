"""The search for a point at which a formula is certainly defined, and certainly not zero."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import product
from random import Random

from physaudit.formula.balls import Ball
from physaudit.formula.tree import (
    ONE,
    PI,
    ZERO,
    Apply,
    Formula,
    Number,
    call,
    nodes,
    number,
    rational,
    symbols,
)
from physaudit.proof.domain import domain, kinks
from physaudit.proof.enclosure import BITS, Point, enclose, is_allowed, is_nonzero
from physaudit.proof.limits import OutOfTime, check_time

PRECISIONS = (BITS, 1024, 16_384)
"""The last sees a change in the last of the 1,000 digits, after 1,000 zeros, that a number has."""
ROUNDS = 60
CROSSINGS = 4
"""How many kinks and edges of the domain are visited in each round."""
SECANT_STEPS = 30

PLAIN_NUMBERS = tuple(number(Fraction(n)) for n in ("1", "0", "2", "-1", "3", "1/2", "-2"))
PLAIN_ANGLES = (ZERO, PI / 2, call("atan2", number(3), number(4)), PI)
"""Their sines and cosines are rational."""


class Search:
    """Tries points on one formula, and remembers whether it was defined at any."""

    def __init__(
        self, formula: Formula, positive: Collection[str], random: Random, deadline: float
    ) -> None:
        self.formula, self._nodes, self._names = formula, nodes(formula), sorted(symbols(formula))
        self._positive, self._random, self._deadline = positive, random, deadline
        self.defined = False

    def value(self, point: Point, bits: int = BITS) -> Ball | None:
        """The value at a point if it is certainly not zero, using at most so many bits."""
        if not is_allowed(point, self._positive):
            return None
        for precision in (p for p in PRECISIONS if p <= bits):
            check_time(self._deadline)
            value = enclose(self._nodes, point, precision)
            self.defined |= bool(value.is_finite())
            if is_nonzero(value):
                return value
            if value.is_zero():
                break
        return None

    def typical_point(self, signed: bool = False, spread: int = 0) -> Point:
        """A point with no special property, of size 10^±spread. Its numbers are short."""

        def coordinate(name: str) -> Formula:
            sign = self._random.choice((-1, 1)) if signed and name not in self._positive else 1
            tens = self._random.randint(-spread, spread) - 2
            return number(Decimal(sign * self._random.randint(11, 199)).scaleb(tens))

        return {name: coordinate(name) for name in self._names}

    def far_and_wide(self) -> Iterator[tuple[Point, int]]:
        """Points of every sign and size, and on both sides of every kink, with bits for each."""
        edges = [*(condition.formula for condition in domain(self.formula)), *kinks(self.formula)]
        edges = [edge for edge in dict.fromkeys(edges) if symbols(edge)]
        sizes = [abs(node.value.adjusted()) for node in self._nodes if isinstance(node, Number)]
        widest = max(sizes, default=0) + 3

        yield dict.fromkeys(self._names, ZERO), PRECISIONS[-1]
        for lap in range(ROUNDS if self._names else 0):
            bits = PRECISIONS[-1] if lap < 3 else PRECISIONS[1]
            point = self.typical_point(lap > 0, (0, 1, widest)[lap % 3])
            yield point, bits
            yield {name: self._random.choice(PLAIN_NUMBERS) for name in self._names}, BITS
            # Each crossing starts from the last, so that several conditions can come to hold.
            for kink in self._random.sample(edges, min(len(edges), CROSSINGS)):
                sides = self._across(kink, point, widest)
                yield from ((side, PRECISIONS[1]) for side in sides)
                point = next((s for s in sides if enclose(nodes(kink), s) > 0), point)

    def _across(self, kink: Formula, point: Point, widest: int) -> list[Point]:
        """Points on and near a zero of `kink`, found by secants along one symbol."""
        name, ordered = self._random.choice(symbols(kink)), nodes(kink)

        def moved(x: float | Decimal) -> Point:
            return {**point, name: number(x)}

        a = float(enclose(nodes(point[name]), {}))
        b = a * 1.01 + 0.01
        fa = float(enclose(ordered, point))
        for _ in range(SECANT_STEPS):
            check_time(self._deadline)
            if not abs(b) < float("inf"):
                return []
            fb = float(enclose(ordered, moved(b)))
            if fa == fb:
                break
            a, fa, b = b, fb, b - fb * (b - a) / (fb - fa)
        if not abs(b) < float("inf"):
            return []
        zero = Decimal(f"{b:.12g}")
        steps = [Decimal(1).scaleb(self._random.randint(-n, 0)) for n in (2, 2 * widest)]
        return [*(moved(zero + s * step) for step, s in product(steps, (1, -1))), moved(zero)]

    def plainest(self, point: Point, bits: int, fixed: Collection[str] = ()) -> Point:
        """A witness made as easy to check on paper as it can be, one symbol at a time."""
        angles = _angles(self._nodes)
        with suppress(OutOfTime):
            for name in sorted(set(self._names) - set(fixed), key=lambda n: (n in angles, n)):
                plain = (*PLAIN_ANGLES, *PLAIN_NUMBERS) if name in angles else PLAIN_NUMBERS
                trials = ({**point, name: value} for value in (*plain, *_roundings(point[name])))
                point = next((t for t in trials if self.value(t, bits) is not None), point)
        return point


def _roundings(value: Formula) -> list[Formula]:
    exact = rational(value) or Fraction(0)
    decimal = Decimal(exact.numerator) / exact.denominator
    return [number(Decimal(f"{decimal:.{digits}e}")) for digits in range(3)]


def _angles(ordered: list[Formula]) -> set[str]:
    """The symbols of which a multiple is a term of some sine's argument: not ω or t in sin(ωt)."""
    terms = {ONE}
    for node in reversed(ordered):
        if not isinstance(node, Apply):
            continue
        linear = node.op in ("+", "-", "neg") or any(isinstance(a, Number) for a in node.args)
        if node.op in ("sin", "cos", "tan") or (node in terms and linear):
            terms.update(node.args)
    return set(symbols(*(term for term in terms if not term.args)))
