"""Terms of a law of motion, as products of factors: how they combine, and what they cost."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

from physaudit.formula.arithmetic import TREES
from physaudit.formula.tree import (
    FUNCTIONS,
    ONE,
    ZERO,
    Apply,
    Formula,
    General,
    Number,
    Power,
    Symbol,
    call,
    fold,
    general,
    number,
    symbols,
)

HALF = Fraction(1, 2)

# Nats to write a term down: about the logarithm of the number of choices at each step. A function
# costs more than a power, so x^2 beats cos(x) until the data can tell them apart. An inner constant
# can bend a term into many shapes, so it costs most. Physics seldom needs x twice, as in x*sin(x).
COEFFICIENT, SYMBOL, REPEAT, EXPONENT, CONSTANT = 2.2, 0.8, 1.5, 0.3, 3.5
FRACTION = 3.0
HARMONIC = 1.7
"""Off the price of a linear or quadratic term: near any equilibrium, every law is made of them."""
UNSCALED = 3.0
"""For a function, as in exp(x^2) or sin(cos(x)), of what is no angle and no pure number."""
OPERATIONS = {**dict.fromkeys(FUNCTIONS, 1.6), "*": 1.0, "/": 1.6, "^": 4.0}

_remembered = lru_cache(maxsize=8192)


def friction(dissipation: Formula) -> Formula:
    """Marks a term of Rayleigh's dissipation function, which is fitted beside the law."""
    return general("friction", dissipation)


def is_friction(term: Formula) -> bool:
    return isinstance(term, General)


def _is_addition(term: Formula) -> bool:
    return isinstance(term, Apply) and term.op == "+"


def factors(*terms: Formula) -> dict[Formula, Fraction]:
    """The power of each base in the product of the terms."""
    powers: dict[Formula, Fraction] = defaultdict(Fraction)
    waiting = [(term, Fraction(1)) for term in terms]
    for term, power in waiting:
        match term:
            case Apply("*", args):
                waiting += [(arg, power) for arg in args]
            case Apply("/", (above, below)):
                waiting += [(above, power), (below, -power)]
            case Apply("sqrt", (base,)):
                waiting.append((base, power / 2))
            case Power((base,), exponent) if power.denominator == 1:  # √(x²) is not x
                waiting.append((base, power * exponent))
            case _:
                powers[term] += power
    ordered = sorted(powers, key=_alphabetical)
    return {base: powers[base] for base in ordered if powers[base] and base is not ONE}


@_remembered
def _alphabetical(base: Formula) -> tuple[bool, str]:
    return bool(base.args), repr(base)


def raised(base: Formula, power: Fraction) -> Formula:
    return base if power == 1 else call("sqrt", base) if power == HALF else base**power


@_remembered
def multiply(*terms: Formula) -> Formula:
    """The product, with like factors gathered and in one order, so that equal terms are one.

    A constant factor is left to the coefficient.
    """
    varying = (raised(base, power) for base, power in factors(*terms).items() if symbols(base))
    return math.prod(varying, start=ONE)


def weighted_sum(parts: Iterable[tuple[float | Formula, Formula]], law: Formula = ZERO) -> Formula:
    """law + Σ c · term, as people write it: with minus signs, and division for negative powers."""
    for c, term in parts:
        above, below = c if isinstance(c, Formula) else number(c), ONE
        if negative := repr(above).startswith("-"):
            above = _negated(above)
        if isinstance(above, Apply) and above.op == "/":
            above, below = above.args
        if negative and law is ZERO:
            above, negative = -above, False
        for base, power in factors(fold(term, _with_minus)).items():
            if power > 0:
                above *= raised(base, power)
            else:
                below *= raised(base, -power)
        law = law - above / below if negative else law + above / below
    return law


def _with_minus(node: Formula, args: Sequence[Formula]) -> Formula:
    """a − c for a + −c."""
    if _is_addition(node) and isinstance(args[1], Apply) and args[1].op == "neg":
        return args[0] - args[1].args[0]
    return TREES.apply(node, args) if args else node


def _negated(c: Formula) -> Formula:
    assert isinstance(c, Apply)
    return c.args[0] if c.op == "neg" else Apply(c.op, (_negated(c.args[0]), c.args[1]))


@_remembered
def inner_constants(*terms: Formula) -> list[Formula]:
    """The adjustable numbers, with their signs. One that occurs twice is adjusted as one."""

    def collect(node: Formula, below: Sequence[list[Formula]]) -> list[Formula]:
        negative = isinstance(node, Apply) and node.op == "neg" and type(node.args[0]) is Number
        if negative or (type(node) is Number and node is not ONE):
            return [node]
        return [constant for found in below for constant in found]

    return list(dict.fromkeys(constant for term in terms for constant in fold(term, collect)))


@_remembered
def _cost(term: Formula) -> float:
    def own(node: Formula) -> float:
        if isinstance(node, Power):
            n = node.exponent
            odd = n.denominator > 1 + _is_addition(node.args[0])  # a distance is the root of a sum
            return EXPONENT * (math.log2(abs(float(n)) + 1) + (n < 0)) + FRACTION * odd
        if isinstance(node, Apply):
            return OPERATIONS.get(node.op, 0) + UNSCALED * _is_unscaled(node)
        return (SYMBOL + REPEAT) * isinstance(node, Symbol)

    written: float = fold(term, lambda node, below: own(node) + sum(below))
    harmonic = fold(term, _degree) <= 2
    return COEFFICIENT + written - REPEAT * len(symbols(term)) - HARMONIC * harmonic


def _is_unscaled(node: Apply) -> bool:
    transcendental = node.op in FUNCTIONS and node.op not in ("abs", "log", "sqrt")
    return transcendental and not inner_constants(node) and fold(node.args[0], _degree) > 1


def _degree(node: Formula, below: Sequence[float]) -> float:
    """As a polynomial with no constants, and otherwise infinite."""
    match node:
        case Symbol():
            return 1
        case Power(_, int(n)) if n > 0:
            return n * below[0]
        case Apply("+" | "-" | "*" as op):
            return sum(below) if op == "*" else max(below)
    return math.inf


def cost(terms: Sequence[Formula]) -> float:
    """Nats to describe some terms, their coefficients and their inner constants."""
    constants = {constant for term in terms for constant in inner_constants(term)}
    return sum(map(_cost, terms)) + CONSTANT * len(constants)
