"""Roots, absolute values, logarithms and exponentials, as generators of a ring.

Every law used here is stated for magnitudes, such as |ab|^e = |a|^e |b|^e, and so holds on every
branch. |p| becomes ±p only once the sign of p is known.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import reduce
from math import gcd, prod
from typing import Any

from flint import fmpz

from physaudit.formula.tree import Formula, call, symbols
from physaudit.proof.enclosure import bounds_of
from physaudit.proof.limits import MAX_FACTORED_BITS, EmptyDomain, TooLarge
from physaudit.proof.ring import (
    ANY,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Factors,
    Generator,
    Poly,
    Quotient,
    Ring,
    fraction,
)
from physaudit.proof.signs import Facts, between

MAX_MULTIPLE = 256
"""sin(n·u) is a polynomial of degree n in sin(u) and cos(u). Past this, it is a new generator."""


class Units:
    """The common measure of each quantity's multiples: 1/6 if both x/2 and x/3 occur.

    It is known only after a pass over the formula, so a pass that refines it is repeated.
    """

    def __init__(self) -> None:
        self._units: dict[Hashable, list[Fraction]] = defaultdict(list)
        self.refined = False

    def measure(self, quantity: Hashable, multiple: Fraction) -> tuple[Fraction, int]:
        """A unit, and how many of it make the multiple."""
        units = self._units[quantity]
        for i, old in enumerate(units):
            unit = common_measure([old, multiple])
            if max(old, abs(multiple)) <= MAX_MULTIPLE * unit:
                self.refined |= unit != old
                units[i] = unit
                return unit, int(multiple / unit)
        units.append(abs(multiple))
        return abs(multiple), 1 if multiple > 0 else -1


def common_measure(values: list[Fraction]) -> Fraction:
    """The largest number of which all the values are whole multiples."""
    scale = prod(value.denominator for value in values)
    return Fraction(gcd(*(int(value * scale) for value in values)), scale)


class Powers:
    """With `expand`, exp(a + b) is exp(a)·exp(b); without, a + b stays one quantity."""

    def __init__(self, ring: Ring, units: Units, expand: bool) -> None:
        self.ring, self.units, self.expand = ring, units, expand
        self.facts = Facts(ring)
        self.branches: list[Poly] = []
        """Polynomials whose sign, if it were known, would simplify something."""

    def number(self, value: Any) -> Quotient:
        return self.ring.quotient(self.ring.constant(Fraction(value)))

    def generator(self, meaning: Formula, key: Hashable = None, **known: Any) -> Generator:
        """A generator, with close bounds if it is a constant."""
        count = len(self.ring.generators)
        generator = self.ring.generator(meaning, key, **known)
        if len(self.ring.generators) > count and not symbols(meaning):
            generator.bounds = bounds_of(meaning) or generator.bounds
            generator.signs &= between(*generator.bounds) if generator.bounds else ANY
        return generator

    def terms(self, value: Quotient) -> Iterator[tuple[Fraction, Quotient]]:
        """The value as a sum of rational multiples of simpler quantities."""
        ring, value = self.ring, value.lowest()
        parts = [(value.top, value.bottom)] if value.top else []
        if self.expand:
            whole, rest = divmod(value.top, value.bottom)
            parts = [
                (p.context().term(c, monomial), bottom)
                for p, bottom in ((whole, ring.one), (rest, value.bottom))
                for monomial, c in p.terms()
            ]
        for top, bottom in parts:
            scale = top.leading_coefficient()
            yield fraction(scale), Quotient(ring, top / scale, bottom).lowest()

    def as_generator(self, value: Quotient) -> Generator | None:
        return self.ring.as_generator(value.top) if value.bottom.is_one() else None

    def exp(self, value: Quotient) -> Quotient:
        result = self.number(1)
        for multiple, quantity in self.terms(value):
            generator = self.as_generator(quantity)
            if generator and generator.log_of is not None:
                result *= self.magnitude(self.ring.quotient(generator.log_of), multiple)
            else:
                unit, n = self.units.measure(("exp", quantity.formula()), multiple)
                step = quantity * unit
                generator = self.generator(call("exp", step.formula()), signs=POSITIVE, exp_of=step)
                result *= self.ring.quotient(generator.poly) ** n
        return result

    def log(self, value: Quotient) -> Quotient:
        """log |value|."""
        if not value.lowest().top:
            raise EmptyDomain
        return sum((self._log(p) * n for p, n in self._factors(value)), self.number(0))

    def _log(self, p: Poly) -> Quotient:
        inner = self.ring.as_generator(p)
        if inner and inner.exp_of:
            return inner.exp_of
        if inner and inner.root_of:
            return self.log(self.ring.quotient(inner.root_of[0])) * inner.root_of[1]
        meaning = call("log", self._written_magnitude(p))
        return self.ring.quotient(self.generator(meaning, ("log", p.str()), log_of=p).poly)

    def magnitude(self, value: Quotient, exponent: Fraction) -> Quotient:
        """|value|^exponent."""
        if not value.lowest().top:
            return self.number(0)  # a negative exponent has already required a nonzero value
        result = self.number(1)
        unsigned: dict[Fraction, list[Poly]] = defaultdict(list)
        for p, n in self._factors(value):
            squares, rest = divmod(n * exponent, 2)
            result *= self.ring.quotient(p) ** (2 * squares)
            if rest and self.facts.of(p) >= NONZERO:
                self.branches.append(p)
                unsigned[rest].append(p)
            elif rest:
                result *= self._small_power(p, rest)
        for rest, factors in unsigned.items():
            # They stay under one root if that has a sign, as 1 − v² may when 1 ± v have none.
            whole = self.ring.reduce(reduce(self.ring.multiply, factors))
            for p in factors if self.expand and self.facts.of(whole) >= NONZERO else [whole]:
                result *= self._small_power(p, rest)
        return result

    def _small_power(self, p: Poly, exponent: Fraction) -> Quotient:
        """|p|^exponent, for an exponent between 0 and 2."""
        whole, part = divmod(exponent, 1)
        absolute = self._absolute(p)
        return self.ring.quotient(absolute) ** whole * (self._root(p, part) if part else 1)

    def _absolute(self, p: Poly) -> Poly:
        signs = self.facts.of(p)
        if not signs >= NONZERO:
            return p * sum(signs)
        return self._radical(p, Fraction(1), 2, self.ring.multiply(p, p)).poly

    def _root(self, p: Poly, exponent: Fraction) -> Quotient:
        """|p|^exponent, for an exponent between 0 and 1."""
        ring, inner = self.ring, self.ring.as_generator(p)
        if inner and inner.exp_of:
            return self.exp(inner.exp_of * exponent)
        if inner and inner.root_of:
            return self.magnitude(ring.quotient(inner.root_of[0]), inner.root_of[1] * exponent)
        if self.facts.of(p) == NULL:
            return self.number(0)
        if exponent.denominator > MAX_MULTIPLE:
            return ring.quotient(self._radical(p, exponent).poly)
        unit, _ = self.units.measure(("root", ring.formula(p)), Fraction(1, exponent.denominator))
        root = self._radical(p, unit, unit.denominator, self._absolute(p))
        return ring.quotient(root.poly) ** int(exponent / unit)

    def _radical(self, p: Poly, exponent: Fraction, n: int = 0, equals: Poly = None) -> Generator:
        """The generator |p|^exponent, whose n-th power `equals` something older."""
        base = self._written_magnitude(p)
        meaning = {Fraction(1): base, Fraction(1, 2): call("sqrt", base)}.get(exponent)
        generator = self.generator(
            meaning or base**exponent,
            ("root", p.str(), exponent),
            signs=NONNEGATIVE if 0 in self.facts.of(p) else POSITIVE,
            root_of=(p, exponent),
        )
        if n and generator.relation is None:
            generator.relation = generator.poly**n - equals
        return generator

    def _written_magnitude(self, p: Poly) -> Formula:
        signs = self.facts.of(p)
        if signs >= NONZERO:
            return call("abs", self.ring.formula(p))
        return self.ring.formula(-p if -1 in signs else p)

    def _factors(self, value: Quotient) -> Factors:
        """The factors of |value|, its small primes included."""
        content, factors = value.factor()
        for whole, side in ((abs(content.numerator), 1), (content.denominator, -1)):
            if whole.bit_length() > MAX_FACTORED_BITS:
                raise TooLarge
            primes = fmpz(whole).factor_smooth(proved=0)
            factors += [(self.ring.constant(int(p)), side * int(n)) for p, n in primes]
        return factors
