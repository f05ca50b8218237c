"""Certified points on the surface where a formula is zero."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from itertools import pairwise
from random import Random

from flint import ctx

from physaudit.formula.balls import Ball, ball
from physaudit.formula.tree import ONE, ZERO, Apply, Formula, nodes, number, rational, symbols
from physaudit.proof.enclosure import Point, enclose, is_nonzero
from physaudit.proof.inquiry import Inquiry
from physaudit.proof.outcomes import Refuted
from physaudit.proof.prover import exact_value, written_value
from physaudit.proof.witness import PLAIN_NUMBERS, PRECISIONS

LINES, PLAIN_LINES = 24, 16
BITS = PRECISIONS[1]
COARSE, FINE = 64, BITS // 2
"""How often the interval around a zero is halved."""
_STOPS = sorted(
    s * Fraction(n) for s in (1, -1) for n in ("1/1000", "1/2", 1, 2, 3, 10, 1000, 10**9)
)


@dataclass(frozen=True)
class Zero:
    """A zero of a formula: the point itself, or within `radius` of it along the symbol `name`."""

    point: Point
    name: str
    radius: Fraction = Fraction(0)

    def enclose(self, formula: Formula, shift: Fraction = Fraction(0)) -> Ball:
        """The value of any formula at the zero, or at a distance from it along `name`."""
        with ctx.workprec(BITS):
            spread = {self.name: ball(shift + self.radius).union(ball(shift - self.radius))}
        return enclose(nodes(formula), self.point, BITS, spread)

    def refutes(self, formula: Formula) -> Refuted | None:
        """The zero as a witness, if the formula is certainly not zero there."""
        value = self.enclose(formula)
        if not is_nonzero(value):
            return None
        if not self.radius:
            return Refuted(self.point, written_value(formula, self.point), value.str(10))
        root = rational(self.point[self.name]) or Fraction(0)
        digits = number(Context(prec=15).divide(root.numerator, root.denominator))
        return Refuted({**self.point, self.name: digits}, None, value.str(10), rounded=self.name)


def zeros(
    formula: Formula, context: Formula, inquiry: Inquiry, halvings: int = COARSE
) -> list[Zero]:
    """Some zeros of the formula at which `context` is defined too. Exact ones come first.

    They are sought along lines on which one symbol varies, and the others are small numbers.
    """
    random, own = Random(inquiry.seed), symbols(formula)
    found: list[Zero] = []
    for line in range(LINES if own else 0):
        point = {}
        for name in sorted(symbols(formula, context)):
            plain = random.choice(PLAIN_NUMBERS) if line >= len(own) else ONE
            generic = number(Fraction(random.randint(1, 30), 10 if line % 2 else 100))
            usable = inquiry.allows(name, plain) and line < PLAIN_LINES
            point[name] = plain if usable else generic
        if inquiry.time_left:
            found += _on_line(formula, point, own[line % len(own)], inquiry, halvings)
    return sorted((z for z in found if z.enclose(context).is_finite()), key=lambda z: z.radius > 0)


def _on_line(
    formula: Formula, point: Point, name: str, inquiry: Inquiry, halvings: int
) -> Iterator[Zero]:
    ordered = nodes(formula)

    def moved(x: Fraction) -> Mapping[str, Formula]:
        return {**point, name: number(x)}

    def value(x: Fraction) -> Ball:
        with ctx.workprec(BITS):
            return enclose(ordered, {**point, name: ZERO}, BITS, {name: ball(x)})

    def is_root(x: Fraction) -> bool:
        return bool(value(x).contains(0)) and exact_value(formula, moved(x)) == 0

    stops = [x for x in sorted([*_STOPS, Fraction(0)]) if inquiry.allows(name, number(x))]
    yield from (Zero(moved(x), name) for x in sorted(stops, key=abs) if is_root(x))
    # One crossing on each line is enough, and the one nearest the origin is the easiest to read.
    brackets = [(a, b) for a, b in pairwise(stops) if _differ_in_sign(value(a), value(b))]
    for low, high in sorted(brackets, key=lambda ends: abs(ends[0] + ends[1]))[:1]:
        at_low = value(low)
        for _ in range(halvings):
            middle = (low + high) / 2
            side = at_low * value(middle)
            if not is_nonzero(side) or not inquiry.time_left:
                break
            low, high = (middle, high) if side > 0 else (low, middle)
        middle = (low + high) / 2
        between = Zero(moved(middle), name, (high - low) / 2)
        if is_root(simple := middle.limit_denominator(1000)) and low <= simple <= high:
            yield Zero(moved(simple), name)
        elif _is_continuous(formula, between):  # so the intermediate value theorem applies
            yield between


def _differ_in_sign(a: Ball, b: Ball) -> bool:
    return is_nonzero(a * b) and bool(a * b < 0)


def _is_continuous(formula: Formula, near: Zero) -> bool:
    """Wherever a formula is defined it is continuous, except on the cut of atan2."""
    cuts = [n.args for n in nodes(formula) if isinstance(n, Apply) and n.op == "atan2"]
    clear = all(is_nonzero(near.enclose(y)) or near.enclose(x) > 0 for y, x in cuts)
    return clear and bool(near.enclose(formula).is_finite())
