"""Which signs a polynomial may have, given what the domain and the case under study require."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from itertools import product

from physaudit.formula.tree import Formula
from physaudit.proof.limits import MAX_FACTORED_TERMS, EmptyDomain
from physaudit.proof.outcomes import Condition, Relation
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
    Signs,
    fraction,
)

Interval = tuple[Fraction, Fraction]

SIGNS: dict[Relation, Signs] = {
    "!=": NONZERO,
    ">=": NONNEGATIVE,
    ">": POSITIVE,
    "<=": frozenset({-1, 0}),
    "<": frozenset({-1}),
    "=": NULL,
}
_RELATIONS = {signs: relation for relation, signs in SIGNS.items()}

MAX_SQUARED_TERMS = 30
"""Squaring a root away squares the count of terms, and is repeated for each root."""
MAX_BOUNDED = 512
"""The highest power to which a generator's bounds are raised: they are exact, and so grow long."""


def sign_of(value: Fraction) -> Signs:
    return frozenset({(value > 0) - (value < 0)})


def times(*factors: Signs) -> Signs:
    return reduce(lambda a, b: frozenset(s * t for s in a for t in b), factors, POSITIVE)


def _plus(a: Signs, b: Signs) -> Signs:
    return frozenset(u for s in a for t in b for u in (ANY if s * t < 0 else [s or t]))


def _raised(signs: Signs, n: int) -> Signs:
    return frozenset(s ** abs(n) for s in signs if s or n > 0)


def between(low: Fraction, high: Fraction) -> Signs:
    return frozenset(range(min(sign_of(low)), max(sign_of(high)) + 1))


def _range(coefficient: Fraction, powers: Iterable[tuple[Generator, int]]) -> Interval:
    """Bounds on a term whose generators all have bounds."""
    low = high = coefficient
    for generator, n in powers:
        assert generator.bounds
        a, b = generator.bounds
        ends = [end * x**n for end in (low, high) for x in (a, b, max(a, min(b, Fraction(0))))]
        low, high = min(ends), max(ends)
    return low, high


class Facts:
    """All that has been required so far, as the signs that some polynomials may have."""

    def __init__(self, ring: Ring) -> None:
        self._ring = ring
        self._known: list[tuple[Poly, Signs]] = []
        self.count = 0
        """How many requirements did not evidently follow from earlier ones."""

    def conditions(self, write: Callable[[Poly], Formula]) -> tuple[Condition, ...]:
        """The facts for people, without those that evidently follow from others."""
        conditions = []
        for p, signs in self._known:
            if signs == NONZERO and any(
                q != p and 0 not in s and not q % p for q, s in self._known
            ):
                continue
            if -1 in signs and 1 not in signs:
                p, signs = -p, times(signs, SIGNS["<"])
            conditions.append(Condition(write(p), _RELATIONS[signs]))
        return tuple(conditions)

    def require(self, value: Quotient, allowed: Signs) -> None:
        """From now on, consider only points where the value has one of the allowed signs."""
        content, factors = value.factor()
        if 0 not in allowed:
            for p, n in factors:
                if n > 0:
                    self._restrict(p, NONZERO)
        possible = self._of_product(content, factors)
        if not possible & allowed:
            raise EmptyDomain
        if possible <= allowed:
            return
        rest, allowed = self._ring.one, allowed & possible
        for p, n in factors:
            signs = _raised(self.of(p), n)
            if len(signs) == 1:
                allowed = times(allowed, signs)
            else:  # an even power stays: x²y ≥ 0 allows y < 0 where x = 0
                rest = self._ring.multiply(rest, p if n % 2 else p * p)
        self._restrict(self._ring.reduce(rest), times(allowed, sign_of(content)))

    def _restrict(self, p: Poly, allowed: Signs) -> None:
        possible = self.of(p)
        signs = possible & allowed
        if not signs:
            raise EmptyDomain
        if signs == possible:
            return
        self.count += 1
        if signs == NULL:
            self._ring.zeros.append(p)
        generator = self._ring.as_generator(p)
        if generator:
            generator.signs = signs
        if generator and generator.root_of and signs == POSITIVE:
            self.require(self._ring.quotient(generator.root_of[0]), NONZERO)
        else:
            self._known = [*(fact for fact in self._known if fact[0] != p), (p, signs)]

    def of_quotient(self, value: Quotient) -> Signs:
        return self._of_product(*value.factor())

    def _of_product(self, content: Fraction, factors: Factors) -> Signs:
        return times(sign_of(content), *(_raised(self.of(p), n) for p, n in factors))

    def of(self, p: Poly) -> Signs:
        """The signs that a polynomial may have. Never too few; often more than it takes."""
        if p.is_constant():
            return sign_of(fraction(p.leading_coefficient()))
        self._ring.check_time()
        signs = self._termwise(p)
        if (generator := self._ring.as_generator(p + 1)) and generator.exp_of:
            signs &= self.of_quotient(generator.exp_of)  # exp(u) − 1 has the sign of u
        for fact, known in self._known:
            if len(signs) > 1 and (share := p[fact.monomial(0)] / fact.leading_coefficient()):
                part = times(sign_of(fraction(share)), known)
                signs &= _plus(part, self._termwise(p - share * fact))
        for argument in (self._by_squaring, self._by_discriminant):
            if len(signs) > 1 and 1 < len(p) <= MAX_SQUARED_TERMS:
                signs &= argument(p)
        return signs

    def _termwise(self, p: Poly) -> Signs:
        """Terms that differ only in bounded generators go together: m − m·cos(x) ≥ 0 if m ≥ 0."""
        if len(p) > MAX_FACTORED_TERMS:
            return ANY
        groups: dict[tuple[tuple[Generator, int], ...], list[Interval]] = defaultdict(list)
        for monomial, c in p.terms():
            powers = self._ring.powers(monomial)
            bounded = [(g, n) for g, n in powers if g.bounds and len(p) > 1 and n <= MAX_BOUNDED]
            unbounded = tuple(power for power in powers if power not in bounded)
            groups[unbounded].append(_range(fraction(c), bounded))
        signs = NULL
        for unbounded, ranges in groups.items():
            factor = between(*(sum(ends, Fraction(0)) for ends in zip(*ranges, strict=True)))
            signs = _plus(signs, times(factor, *(_raised(g.signs, n) for g, n in unbounded)))
        return signs

    def split_at_root(self, p: Poly) -> tuple[Poly, Poly, Generator] | None:
        """p as a + b·r, if its newest root r is a square root or an absolute value."""
        r = next((g for g, _ in self._ring.powers(p.degrees()) if g.root_of), None)
        if not r or not r.root_of or r.root_of[1].denominator > 2:
            return None
        b, a = divmod(self._ring.reduce(p), r.poly)
        return a, b, r

    def _by_squaring(self, p: Poly) -> Signs:
        """With r a square root, a + b·r has the sign of its larger part: see a² − b²r²."""
        ring = self._ring
        if not (parts := self.split_at_root(p)):
            return ANY
        a, b, r = parts
        excess = ring.reduce(a * a - (b * r.poly) ** 2)
        of_a, of_b, of_excess = (self._of_product(*ring.factor(part)) for part in (a, b, excess))
        return frozenset(
            (s if larger > 0 else t if larger < 0 else (s + t) // 2)
            for s, t, larger in product(of_a, times(of_b, r.signs), of_excess)
            if (s and t) or larger == s * s - t * t
        )

    def _by_discriminant(self, p: Poly) -> Signs:
        """a·z² + b·z + c keeps the sign of a if 4ac − b² is positive."""
        ring = self._ring
        z = next((g.poly for g, n in ring.powers(p.degrees()) if n == 2), None)
        if z is None:
            return ANY
        a, rest = divmod(p, z * z)
        b, c = divmod(rest, z)
        if not b or (of_a := self.of(a)) not in (POSITIVE, SIGNS["<"]):
            return ANY
        margin = self._of_product(*ring.factor(4 * a * c - b * b))
        return times(of_a, margin | POSITIVE) if margin <= NONNEGATIVE else ANY

    def bounds(self, p: Poly) -> Interval:
        """Bounds on a polynomial whose generators all have bounds."""
        ranges = [_range(fraction(c), self._ring.powers(monomial)) for monomial, c in p.terms()]
        low, high = (sum(ends, Fraction(0)) for ends in zip(*ranges, strict=True))
        return low, high
