"""Sines, cosines and their inverses, as generators of a ring.

An angle is handled as its point on the unit circle, and angles add as those points multiply.
No tangent of a half angle is used: it would bring in a denominator that the formula lacks.
"""

from fractions import Fraction
from math import lcm

from flint import fmpz_poly

from physaudit.formula.tree import PI, Formula, call, nodes, symbols
from physaudit.proof.enclosure import enclose
from physaudit.proof.limits import EmptyDomain
from physaudit.proof.powers import MAX_MULTIPLE, Powers
from physaudit.proof.ring import POSITIVE, Poly, Quotient, repeated

Point = tuple[Quotient, Quotient]
"""(x, y); on the unit circle, (cos, sin)."""

UNIT_RANGE = (Fraction(-1), Fraction(1))
HALF = Fraction(1, 2)
ABOVE_RIGHT_ANGLE = Fraction(15708, 10000)

# By the signs of x and y: the range of the angle of (x, y), in right angles.
_QUADRANTS = {
    (1, 0): (0, 0),
    (1, 1): (0, 1),
    (0, 1): (1, 1),
    (-1, 1): (1, 2),
    (-1, 0): (2, 2),
    (1, -1): (-1, 0),
    (0, -1): (-1, -1),
    (-1, -1): (-2, -1),
}


def _added(a: Point, b: Point) -> Point:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


class Angles(Powers):
    """With `expand`, the addition formulas are applied."""

    def pi(self) -> Quotient:
        return self.ring.quotient(self.generator(PI, signs=POSITIVE).poly)

    def sqrt(self, value: Quotient) -> Quotient:
        return self.magnitude(value, HALF)

    def cos_sin(self, angle: Quotient) -> Point:
        origin = result = (self.number(1), self.number(0))
        for multiple, quantity in self.terms(angle):
            (cos, sin), n = self._step(quantity, multiple)
            turned = repeated(_added, origin, (cos, sin if n > 0 else -sin), abs(n))
            result = _added(result, turned)
        return result

    def _step(self, quantity: Quotient, multiple: Fraction) -> tuple[Point, int]:
        """The cosine and sine of some angle, and how many of it make `multiple`·`quantity`."""
        inner = self.as_generator(quantity)
        if inner and inner.meaning is PI and multiple.denominator <= MAX_MULTIPLE:
            point, n = self._part_of_pi(multiple.denominator)
            return point, int(multiple % 2 * n)
        if inner and inner.angle_of and inner.bounds and abs(multiple) <= MAX_MULTIPLE:
            x, y = inner.angle_of
            radius = self.sqrt(x * x + y * y)
            if multiple.denominator == 1:
                return (x / radius, y / radius), int(multiple)
            if multiple.denominator == 2 and max(map(abs, inner.bounds)) < 3:  # so cos(a/2) > 0
                cos = self.sqrt((x / radius + 1) / 2)
                return (cos, y / radius / cos / 2), multiple.numerator
        unit, n = self.units.measure(("angle", quantity.formula()), multiple)
        step = (quantity * unit).formula()
        c, s = (self.generator(call(f, step), bounds=UNIT_RANGE) for f in ("cos", "sin"))
        s.hidden_square = 1 - c.poly**2
        s.relation = s.poly**2 - s.hidden_square
        return (self.ring.quotient(c.poly), self.ring.quotient(s.poly)), n

    def _part_of_pi(self, parts: int) -> tuple[Point, int]:
        """The cosine and sine of π/n, and n, which is a multiple of `parts`."""

        def root(n: int) -> Quotient:
            return self.sqrt(self.number(n))

        if 2 % parts == 0:
            return (self.number(0), self.number(1)), 2
        if 12 % parts == 0:
            return ((root(6) + root(2)) / 4, (root(6) - root(2)) / 4), 12
        if parts == 8:
            cos = self.sqrt(root(2) + 2) / 2
            return (cos, cos * (root(2) - 1)), 8
        if 10 % parts == 0:
            return (self.sqrt(root(5) * 2 + 10) / 4, (root(5) - 1) / 4), 10
        n = self.units.measure(PI, Fraction(1, lcm(parts, 2)))[0].denominator
        generator = self.generator(call("cos", PI / n), signs=POSITIVE)
        generator.relation = _composed(fmpz_poly.cos_minpoly(2 * n), 2 * generator.poly)
        sin = _composed(fmpz_poly.chebyshev_t(n // 2 - 1), generator.poly)  # cos(π/2 − π/n)
        return (self.ring.quotient(generator.poly), self.ring.quotient(sin)), n

    def angle(self, x: Quotient, y: Quotient, meaning: Formula) -> Quotient:
        """The angle of the point (x, y), in (−π, π]."""
        across, up = self.facts.of_quotient(x), self.facts.of_quotient(y)
        ends = [end for s in across for t in up for end in _QUADRANTS.get((s, t), ())]
        if not ends:
            raise EmptyDomain
        if min(ends) == max(ends):
            return self.pi() * Fraction(ends[0], 2)
        if not symbols(meaning) and (twelfths := self._twelfths_of_pi(x, y, meaning)):
            return self.pi() * Fraction(twelfths, 12)
        self.branches += [p for side in (x, y) for p, _ in side.factor()[1]]
        # 1.57 < π/2 < 1.5708, and each end is rounded outwards.
        low, high = (end * ABOVE_RIGHT_ANGLE for end in (min(ends), max(ends)))
        bounds = (min(low, Fraction(157, 100)), max(high, Fraction(-157, 100)))
        signs = up | POSITIVE if 0 in up and -1 in across else up
        generator = self.generator(meaning, signs=signs, bounds=bounds, angle_of=(x, y))
        return self.ring.quotient(generator.poly)

    def _twelfths_of_pi(self, x: Quotient, y: Quotient, angle: Formula) -> int | None:
        """n, if a constant angle is nπ/12: guessed from its value, and then verified."""
        if (n := enclose(nodes(12 * angle / PI), {}).unique_fmpz()) is None:
            return None
        cos, sin = self.cos_sin(self.pi() * Fraction(int(n), 12))
        return None if (x * sin - y * cos).top else int(n)

    def atan(self, value: Quotient) -> Quotient:
        if value.top and value.lowest().top.leading_coefficient() < 0:
            return -self.atan(-value)
        return self.angle(self.number(1), value, call("atan", value.formula()))

    def asin(self, value: Quotient) -> Quotient:
        if value.top and value.lowest().top.leading_coefficient() < 0:
            return -self.asin(-value)
        return self.angle(self.sqrt(-value * value + 1), value, call("asin", value.formula()))

    def atan2(self, y: Quotient, x: Quotient) -> Quotient:
        return self.angle(x, y, call("atan2", y.formula(), x.formula()))


def _composed(outer: Poly, inner: Poly) -> Poly:
    return sum((c * inner**n for n, c in enumerate(outer.coeffs())), 0 * inner)
