"""Polynomials, and quotients of them, in generators that stand for real functions.

A generator is a symbol, or something such as sin(x) or sqrt(x) that may obey a relation:
sin² = 1 − cos². All proofs rest on one invariant. At every point where the formula under study is
defined, each generator has a value, each relation holds, and each denominator is not zero.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any, TypeVar

from flint import fmpq, fmpq_mpoly_ctx

from physaudit.formula.tree import MAX_CONSTANT_BITS, Formula, Rational
from physaudit.proof.limits import (
    MAX_EXPONENT,
    MAX_FACTORED_DEGREE,
    MAX_FACTORED_GENERATORS,
    MAX_FACTORED_TERMS,
    MAX_PRODUCT_WORDS,
    MAX_WRITTEN_TERMS,
    EmptyDomain,
    OutOfGenerators,
    TooLarge,
    check_time,
)
from physaudit.proof.writing import written_product, written_sum

T = TypeVar("T")
Poly = Any
"""A `flint.fmpq_mpoly`."""
Factors = list[tuple[Poly, int]]
Signs = frozenset[int]
"""The signs that a value may have."""

ANY, NONZERO = frozenset({-1, 0, 1}), frozenset({-1, 1})
POSITIVE, NONNEGATIVE, NULL = frozenset({1}), frozenset({0, 1}), frozenset({0})


@dataclass(eq=False)
class Generator:
    """A variable of the ring, and what is known of the function that it stands for."""

    meaning: Formula
    poly: Poly
    signs: Signs = ANY
    bounds: tuple[Fraction, Fraction] | None = None
    relation: Poly | None = None
    """A polynomial that is zero, in this generator and older ones."""
    hidden_square: Poly | None = None
    """What its square reduces to, if factoring should turn that back: 1 − cos² is sin²."""
    root_of: tuple[Poly, Fraction] | None = None
    """(p, e) if it is |p|^e."""
    exp_of: Quotient | None = None
    log_of: Poly | None = None
    """p if it is log |p|."""
    angle_of: tuple[Quotient, Quotient] | None = None
    """(x, y) if it is the angle of that point."""


class Ring:
    """Room for `capacity` generators. A newer one ranks higher, so relations eliminate it first."""

    def __init__(self, capacity: int, deadline: float) -> None:
        self._context = fmpq_mpoly_ctx.get(("z", capacity), "lex")
        self._capacity, self._deadline = capacity, deadline
        self._by_key: dict[Hashable, Generator] = {}
        self.generators: list[Generator] = []
        self.zeros: list[Poly] = []
        """Polynomials that vanish in the case under study."""
        self.words_per_term = capacity // 8 + 1
        self.one = self.constant(1)

    def check_time(self) -> None:
        check_time(self._deadline)

    def constant(self, value: Rational) -> Poly:
        return self._context.constant(fmpq(value.numerator, value.denominator))

    def quotient(self, top: Poly) -> Quotient:
        return Quotient(self, self.reduce(top), self.one)

    def generator(self, meaning: Formula, key: Hashable = None, **known: Any) -> Generator:
        """The generator with this key, which is its meaning unless given. Made on first use."""
        key = key or meaning
        if key not in self._by_key:
            if len(self.generators) == self._capacity:
                raise OutOfGenerators
            poly = self._context.gen(self._capacity - 1 - len(self.generators))
            self._by_key[key] = Generator(meaning, poly, **known)
            self.generators.append(self._by_key[key])
        return self._by_key[key]

    def as_generator(self, p: Poly) -> Generator | None:
        return next((g for g in self.generators if g.poly == p), None) if len(p) == 1 else None

    def powers(self, exponents: tuple[Any, ...]) -> list[tuple[Generator, int]]:
        """The generators that occur in a monomial, or in `p.degrees()`, newest first."""
        used = exponents[self._capacity - len(self.generators) :]
        return [(g, int(n)) for g, n in zip(reversed(self.generators), used, strict=True) if n > 0]

    def multiply(self, a: Poly, b: Poly) -> Poly:
        """The plain product, if it is of a safe size."""
        self.check_time()
        # Coefficients can grow fast only by squaring, or when both factors are long.
        bits = _height(a) + _height(b) if a is b or min(len(a), len(b)) > 8 else 0
        words = len(a) * len(b) * (self.words_per_term + bits // 64)
        if bits > MAX_CONSTANT_BITS or words > MAX_PRODUCT_WORDS:
            raise TooLarge
        return a * b

    def reduce(self, p: Poly) -> Poly:
        """The same function, with every relation used up."""
        while True:
            for generator in reversed(self.generators):
                if generator.relation is not None:
                    if len(p) * self.words_per_term > MAX_PRODUCT_WORDS // 8:
                        raise TooLarge
                    p %= generator.relation
            rest = reduce(lambda p, zero: p % zero, self.zeros, p)
            if not self.zeros or rest == p:
                return p
            p = rest

    def gcd(self, a: Poly, b: Poly) -> Poly:
        """A common factor: the greatest, unless finding it could take too long."""
        if a == b:
            return a
        return a.gcd(b) if _is_small(a) and _is_small(b) else a.term_content().gcd(b.term_content())

    def factor(self, p: Poly) -> tuple[Fraction, Factors]:
        """A number and polynomials whose product is p. Large ones are left whole."""
        self.check_time()
        squares: Factors = []
        for sine in (g for g in self.generators if g.hidden_square is not None):
            while p and _is_small(p) and not p % sine.hidden_square:
                p, squares = p / sine.hidden_square, [*squares, (sine.poly, 2)]
        if _is_small(p):
            content, factors = p.factor()
        else:
            monomial = p.term_content()
            content, factors = p.leading_coefficient(), monomial.factor()[1]
            factors += [(p / monomial / content, 1)] * (len(p) > 1)
        return fraction(content), [(f, int(n)) for f, n in factors] + squares

    def formula(self, p: Poly) -> Formula:
        if len(p) > MAX_WRITTEN_TERMS:
            raise TooLarge
        self.check_time()
        return written_sum(
            [(fraction(c), [(g.meaning, n) for g, n in self.powers(m)]) for m, c in p.terms()]
        )


def _is_small(p: Poly) -> bool:
    if len(p) > MAX_FACTORED_TERMS or p.total_degree() > MAX_FACTORED_DEGREE:
        return False
    return len(p) <= 1 or sum(degree > 0 for degree in p.degrees()) <= MAX_FACTORED_GENERATORS


def _height(p: Poly) -> int:
    return max((c.height_bits() for c in p.coeffs()), default=0)


def fraction(value: Any) -> Fraction:
    """A flint rational as Python's."""
    return Fraction(int(value.numerator), int(value.denominator))


def repeated(multiply: Callable[[T, T], T], one: T, base: T, n: int) -> T:
    """base^n by squaring."""
    result = one
    for bit in f"{n:b}":
        result = multiply(result, result)
        result = multiply(result, base) if bit == "1" else result
    return result


@dataclass(frozen=True, eq=False, slots=True)
class Quotient:
    """top/bottom. Only the top is kept reduced, so that common denominators stay visible."""

    ring: Ring
    top: Poly
    bottom: Poly

    def _lift(self, other: Quotient | Rational) -> Quotient:
        if isinstance(other, Quotient):
            return other
        return Quotient(self.ring, self.ring.constant(other), self.ring.one)

    def __neg__(self) -> Quotient:
        return Quotient(self.ring, -self.top, self.bottom)

    def __add__(self, other: Quotient | Rational) -> Quotient:
        ring, other = self.ring, self._lift(other)
        if self.bottom == other.bottom:
            return Quotient(ring, self.top + other.top, self.bottom)
        common = ring.gcd(self.bottom, other.bottom)
        mine, theirs = self.bottom / common, other.bottom / common
        top = ring.multiply(self.top, theirs) + ring.multiply(other.top, mine)
        return Quotient(ring, ring.reduce(top), ring.multiply(self.bottom, theirs))

    def __sub__(self, other: Quotient | Rational) -> Quotient:
        return self + -other

    def __mul__(self, other: Quotient | Rational) -> Quotient:
        ring, other = self.ring, self._lift(other)
        top = ring.reduce(ring.multiply(self.top, other.top))
        return Quotient(ring, top, ring.multiply(self.bottom, other.bottom) if top else ring.one)

    def __truediv__(self, other: Quotient | Rational) -> Quotient:
        other = self._lift(other)
        if not other.top:
            raise EmptyDomain
        scale = other.top.leading_coefficient()
        return self * Quotient(self.ring, other.bottom / scale, other.top / scale)

    def __pow__(self, n: int) -> Quotient:
        if abs(n) > MAX_EXPONENT:
            raise TooLarge
        one = self._lift(1)
        return repeated(Quotient.__mul__, one, self if n >= 0 else one / self, abs(n))

    def lowest(self) -> Quotient:
        """In lowest terms, as far as that is cheap to see, with a monic bottom."""
        ring = self.ring
        if not self.top:
            return self._lift(0)
        common = ring.gcd(self.top, self.bottom)
        top, bottom = ring.reduce(self.top / common), ring.reduce(self.bottom / common)
        if not bottom:
            raise EmptyDomain
        common = ring.gcd(top, bottom)
        common *= (bottom / common).leading_coefficient()
        return Quotient(ring, top / common, bottom / common)

    def factor(self) -> tuple[Fraction, Factors]:
        """A number and factors; those of the bottom have negative powers."""
        lowest = self.lowest()
        (a, above), (b, below) = self.ring.factor(lowest.top), self.ring.factor(lowest.bottom)
        factors: Factors = []
        for p, n in above + [(p, -n) for p, n in below]:
            n += sum(m for q, m in factors if q == p)
            factors = [(q, m) for q, m in factors if q != p] + [(p, n)] * (n != 0)
        return a / b, factors

    def formula(self) -> Formula:
        """Cancelled and multiplied out. Equal quotients mostly give the same formula."""
        lowest = self.lowest()
        return self.ring.formula(lowest.top) / self.ring.formula(lowest.bottom)

    def factored_formula(self) -> Formula:
        content, factors = self.factor()
        factors.sort(key=lambda factor: (len(factor[0]), factor[0].str()))
        return written_product(content, [(self.ring.formula(p), n) for p, n in factors])
