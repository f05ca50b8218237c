"""Translates a formula into a quotient of polynomials, and sees whether that is zero."""

import operator
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import TypeVar

from physaudit.formula.arithmetic import OPERATORS, Arithmetic
from physaudit.formula.tree import Formula, General, Rational, Symbol, nodes, size, symbols
from physaudit.proof.angles import ABOVE_RIGHT_ANGLE, Angles
from physaudit.proof.domain import domain, kinks, requirements
from physaudit.proof.limits import (
    MAX_STORED_WORDS,
    MAX_WRITTEN_TERMS,
    EmptyDomain,
    OutOfGenerators,
    TooLarge,
)
from physaudit.proof.outcomes import Condition
from physaudit.proof.powers import Units, common_measure
from physaudit.proof.ring import NONZERO, NULL, POSITIVE, Poly, Quotient, Ring, fraction
from physaudit.proof.signs import SIGNS

T = TypeVar("T")

CAPACITIES = (24, 96, 768)
"""Monomials take room for every possible generator, so start small."""
MAX_PASSES = 4
"""Each pass settles the units of one more level of nested functions."""
BELOW_FULL_TURN = 4 * ABOVE_RIGHT_ANGLE - Fraction(1, 100)


class Algebra(Angles):
    """One pass over a formula."""

    def __init__(self, ring: Ring, units: Units, expand: bool) -> None:
        super().__init__(ring, units, expand)
        self._values: dict[Formula, Quotient] = {}
        self._room = MAX_STORED_WORDS
        self._unread: list[Condition] = []
        exp, log, sqrt, one = self.exp, self.log, self.sqrt, self.number(1)
        self._arithmetic: Arithmetic[Quotient] = Arithmetic(
            number=self.number,
            power=self._power,
            general=self._general,
            functions={
                **OPERATORS,
                **{f: getattr(self, f) for f in ("pi", "exp", "log", "sqrt")},
                **{f: getattr(self, f) for f in ("asin", "atan", "atan2")},
                "^": lambda a, b: exp(b * log(a)),
                "abs": lambda a: self.magnitude(a, Fraction(1)),
                "cos": lambda a: self.cos_sin(a)[0],
                "sin": lambda a: self.cos_sin(a)[1],
                "tan": lambda a: operator.truediv(*self.cos_sin(a)[::-1]),
                "acos": lambda a: self.pi() / 2 - self.asin(a),
                "cosh": lambda a: (exp(a) + exp(-a)) / 2,
                "sinh": lambda a: (exp(a) - exp(-a)) / 2,
                "tanh": lambda a: (exp(a) ** 2 - 1) / (exp(a) ** 2 + 1),
                "asinh": lambda a: log(a + sqrt(a * a + 1)),
                "acosh": lambda a: log(a + sqrt(a * a - 1)),
                "atanh": lambda a: log((one + a) / (one - a)) / 2,
            },
        )

    def _power(self, base: Quotient, exponent: Rational) -> Quotient:
        if exponent.denominator == 1:
            return base**exponent.numerator
        return self.magnitude(base, Fraction(exponent))

    def _general(self, name: str, orders: tuple[int, ...], *args: Quotient) -> Quotient:
        meaning = General(name, orders, tuple(arg.formula() for arg in args))
        return self.ring.quotient(self.ring.generator(meaning).poly)

    def translate(self, formula: Formula) -> Quotient:
        """The formula's value. What it needs in order to be defined becomes a fact."""
        for node in [] if formula in self._values else nodes(formula):
            if node not in self._values:
                self.ring.check_time()
                for condition in requirements(node):
                    self.assume(condition)
                self._values[node] = self._value(node)
        return self._values[formula]

    def _value(self, node: Formula) -> Quotient:
        if type(node) is not Symbol:
            with suppress(TooLarge):  # then the node is a generator, of which nothing is known
                value = self._arithmetic.apply(node, [self._values[arg] for arg in node.args])
                words = (len(value.top) + len(value.bottom)) * self.ring.words_per_term
                if words < self._room // 16:  # so that small values always have room
                    self._room -= words
                    return value
        return self.ring.quotient(self.ring.generator(node).poly)

    def assume(self, condition: Condition) -> None:
        try:
            value, allowed = self.translate(condition.formula), SIGNS[condition.relation]
            if self.expand and 0 not in allowed and self.vanishes(value):
                raise EmptyDomain
            self.facts.require(value, allowed)
        except TooLarge:
            self._unread.append(condition)

    @property
    def assumptions(self) -> int:
        """How many things have been assumed, and not shown."""
        return self.facts.count + len(self._unread)

    def conditions(self) -> tuple[Condition, ...]:
        """What has been assumed, tidied."""
        return (*self.facts.conditions(self._shortest), *dict.fromkeys(self._unread))

    def _shortest(self, p: Poly) -> Formula:
        """The polynomial as it was typed, if that is shorter and equal whatever the facts."""
        typed = [
            node
            for node, value in self._values.items()
            if value.top == p and not (self.ring.zeros or domain(node) or kinks(node))
        ]
        written = [] if typed and len(p) > MAX_WRITTEN_TERMS else [self.ring.formula(p)]
        return min(written + typed, key=size)

    def open_branches(self) -> list[Formula]:
        """Formulas whose sign is unknown, and matters."""
        return [self.ring.formula(p) for p in self.branches if self.facts.of(p) >= NONZERO]

    def vanishes(self, value: Quotient) -> bool:
        """Whether the value is shown to be zero wherever the facts hold."""
        top = self.ring.reduce(value.top)
        return not top or any(map(self._is_zero, (p for p, _ in self.ring.factor(top)[1])))

    def _is_zero(self, p: Poly) -> bool:
        if self.facts.of(p) == NULL:
            return True
        if p.total_degree() != 1 or not self.expand:
            return False
        # A sum of logarithms or of angles is known by its exponential or its cosine.
        terms = [(self.ring.powers(monomial), fraction(c)) for monomial, c in p.terms()]
        generators = [g for powers, _ in terms for g, _ in powers]
        if all(g.log_of is not None for g in generators):
            return self._is_one(self.exp(self.ring.quotient(p)))
        multiples = [c for powers, c in terms if powers and powers[0][0].angle_of]
        if multiples and all(g.bounds for g in generators):
            angle = self.ring.quotient(p) / common_measure(multiples)
            within_a_turn = max(map(abs, self.facts.bounds(angle.top))) < BELOW_FULL_TURN
            return within_a_turn and self._is_one(self.cos_sin(angle)[0])
        return False

    def _is_one(self, value: Quotient) -> bool:
        return self.facts.of_quotient(value - 1) == NULL


def study(
    formula: Formula,
    question: Callable[[Algebra, Quotient], T],
    positive: Collection[str],
    deadline: float,
    *,
    case: Sequence[Condition] = (),
    expand: bool = True,
) -> T:
    """The answer to a question about a formula's value, at the points that belong to a case."""
    names = sorted(symbols(formula, *(c.formula for c in case)), reverse=True)
    units = Units()
    for capacity in CAPACITIES:
        with suppress(OutOfGenerators):
            for _ in range(MAX_PASSES):
                units.refined = False
                algebra = Algebra(Ring(capacity, deadline), units, expand)
                for name in names:
                    symbol = algebra.ring.generator(Symbol(name))
                    symbol.signs = POSITIVE if name in positive else symbol.signs
                for condition in case:
                    algebra.assume(condition)
                value = algebra.translate(formula)
                if not units.refined:
                    break
            return question(algebra, value)
    raise TooLarge
