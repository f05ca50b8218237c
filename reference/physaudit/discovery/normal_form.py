"""Formulas as sums of products of powers, with like factors merged and no redundant constant.

The rules assume that bases are positive, so a formula is always fitted and scored after tidying.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from physaudit.formula.arithmetic import Arithmetic, evaluate
from physaudit.formula.floats import FLOATS
from physaudit.formula.tree import FUNCTIONS, ONE, ZERO, Formula, Symbol, call, number, symbols

Base = tuple[str, "Sum"]
"""A variable's name with no sum, a function's name with its argument, or BRACKET with a sum."""
Product = tuple[tuple[Base, float], ...]
"""Bases with their exponents."""
Sum = tuple[tuple[Product, float], ...]
"""Products with their coefficients, simplest first."""

BRACKET = ""
DOMINANT = 10
"""A coefficient this much larger than a bracket's 1 takes its place: x - 0.01, not 100*x - 1."""
ODD, EVEN = ("sin", "tan", "tanh", "sinh", "asin", "atan"), ("cos", "cosh", "abs")

Writer = Callable[[float, Formula, bool], Formula]
"""Writes a positive constant, given what it multiplies or raises, and whether it is an exponent."""


def normal_form(formula: Formula, constants: Mapping[str, float] | None = None) -> Sum:
    """The formula, with values put in for some symbols. Raises ArithmeticError if undefined."""
    values = {name: _term((name, ())) for name in symbols(formula)}
    values |= {name: _constant(value) for name, value in (constants or {}).items()}
    return evaluate(formula, values, _SUMS)


def _constant(value: Any) -> Sum:
    if not math.isfinite(value):
        raise ArithmeticError
    return (((), float(value)),) if value else ()


def _term(base: Base, coefficient: float = 1.0) -> Sum:
    return ((((base, 1.0),), coefficient),)


def _value(constant: Sum) -> float | None:
    return None if constant and constant[-1][0] else sum(value for _, value in constant)


def _merged(pairs: Iterable[tuple[Any, float]]) -> list[tuple[Any, float]]:
    totals: dict[Any, float] = {}
    for key, amount in pairs:
        totals[key] = totals.get(key, 0.0) + amount
    return [pair for pair in totals.items() if pair[1]]


def _add(*sums: Sum) -> Sum:
    terms = _merged(term for terms in sums for term in terms)
    return tuple(sorted(terms, key=lambda term: (len(term[0]), term[0])))


def _scale(terms: Sum, factor: float) -> Sum:
    return tuple((product, value * factor) for product, value in terms) if factor else ()


def _factored(terms: Sum) -> tuple[Product, float]:
    """A sum as one product. In a bracket, some coefficient is ±1, so that the outer one counts."""
    if len(terms) == 1:
        return terms[0]
    sizes = [abs(value) for _, value in terms]
    pivot = 1.0 if 1 in sizes else sizes[0]
    if max(sizes) > DOMINANT * pivot:
        pivot = max(sizes)
    if all(value < 0 for _, value in terms):
        pivot = -pivot
    return (((BRACKET, tuple((product, value / pivot) for product, value in terms)), 1.0),), pivot


def _multiply(a: Sum, b: Sum) -> Sum:
    for one, other in (a, b), (b, a):
        if (value := _value(one)) is not None:
            return _scale(other, value)
    (left, p), (right, q) = _factored(a), _factored(b)
    return _scale(_product([*left, *right]), p * q)


def _power(terms: Sum, exponent: Any) -> Sum:
    exponent = float(exponent)
    if (value := _value(terms)) is not None:
        return _constant(FLOATS.functions["^"](value, exponent))
    product, coefficient = _factored(terms)
    raised = _product((base, power * exponent) for base, power in product)
    return _multiply(raised, _power(_constant(coefficient), exponent))


def _product(factors: Iterable[tuple[Base, float]]) -> Sum:
    merged = _merged(factors)
    if growths := [_scale(base[1], power) for base, power in merged if _is_exp(base)]:
        merged = [factor for factor in merged if not _is_exp(factor[0])]
        merged += [(("exp", growth), 1.0)] if (growth := _add(*growths)) else []
    product = _shortest(tuple(sorted(merged)))
    if len(product) == 1 and product[0][0][0] == BRACKET and product[0][1] == 1:
        return product[0][0][1]
    return ((product, 1.0),)


def _is_exp(base: Base) -> bool:
    return base[0] == "exp" and bool(base[1])


def _shortest(product: Product) -> Product:
    """Moves factors across brackets while that shortens things: x*(1 - u*t/x) is x - u*t."""
    for bracket in product:
        (name, terms), power = bracket
        if name != BRACKET:
            continue
        others = [factor for factor in product if factor is not bracket]
        inner = [factor for factors, _ in terms for factor in factors]
        for base, shift in dict.fromkeys(inner):
            if _is_exp(base):
                continue
            moved = [(tuple(sorted(_merged([*p, (base, -shift)]))), c) for p, c in terms]
            outer = _merged([*others, (base, shift * power)])
            if _weight([*outer, *(f for p, _ in moved for f in p)]) < _weight([*others, *inner]):
                factors = _merged([*outer, ((BRACKET, _add(tuple(moved))), power)])
                return _shortest(tuple(sorted(factors)))
    return product


def _weight(factors: Iterable[tuple[Base, float]]) -> float:
    """Roughly the size of some factors; a tie goes to fewer divisions."""
    return sum(
        1 + 2 * len(base[1]) + (abs(power) != 1) * (1 + (2 * power % 1 > 0)) + (power < 0) / 8
        for base, power in factors
    )


def _function(name: str, argument: Sum) -> Sum:
    if (value := _value(argument)) is not None:
        return _constant(FLOATS.functions[name](value))
    if name == "sqrt":
        return _power(argument, 0.5)
    match name, argument:
        case "log", [[[[("exp", growth), 1.0]], scale]] if growth:
            return _add(growth, _function("log", _constant(scale)))
    factor = 1.0
    varying = tuple(term for term in argument if term[0])
    offset = 0.0 if argument[0][0] else argument[0][1]
    if name in ODD + EVEN and varying[0][1] < 0:
        factor = -1.0 if name in ODD else 1.0
        varying, offset = _scale(varying, -1), -offset
    if name == "exp":
        factor, offset = math.exp(offset), 0.0
    elif name in ("sin", "cos"):  # the phase is kept within an eighth of a turn
        quarters = round(offset / (math.pi / 2))
        offset -= quarters * math.pi / 2
        halves, odd = divmod(quarters + (name == "cos"), 2)
        name, factor = "cos" if odd else "sin", -factor if halves % 2 else factor
    return _term((name, _add(_constant(offset), varying)), factor)


def _raise(base: Sum, exponent: Sum) -> Sum:
    if (value := _value(exponent)) is None:
        return _function("exp", _multiply(exponent, _function("log", base)))
    return _power(base, value)


_SUMS: Arithmetic[Sum] = Arithmetic(
    number=_constant,
    power=_power,
    functions={
        **{name: partial(_function, name) for name in FUNCTIONS},
        "+": _add,
        "-": lambda a, b: _add(a, _scale(b, -1)),
        "neg": lambda a: _scale(a, -1),
        "*": _multiply,
        "/": lambda a, b: _multiply(a, _power(b, -1)),
        "^": _raise,
        "pi": lambda: _constant(math.pi),
    },
)


def multiplied_out(terms: Sum) -> Sum:
    """The sum with its outermost brackets opened, where their power is 1."""
    opened = []
    for product, coefficient in terms:
        partial_sum = _constant(coefficient)
        for base, power in product:
            factor = base[1] if (base[0], power) == (BRACKET, 1) else ((((base, power),), 1.0),)
            partial_sum = _add(*(_multiply((a,), (b,)) for a in partial_sum for b in factor))
        opened.append(partial_sum)
    return _add(*opened)


def products_in(terms: Sum) -> list[Product]:
    """Every product, at any depth."""
    outer = [product for product, _ in terms if product]
    return [*outer, *(p for q in outer for (_, inner), _ in q for p in products_in(inner))]


def written(terms: Sum, write: Writer, bracketed: bool = False) -> Formula:
    """The tree of a sum. The ±1 that sets a bracket's scale is not passed to `write`."""
    pivot = next((term for term in terms if bracketed and abs(term[1]) == 1), None)
    result = ZERO
    for term in sorted(terms if bracketed else terms[::-1], key=lambda term: term[1] < 0):
        above, below = [ONE], [ONE]
        for (name, inner), power in sorted(term[0], key=lambda factor: bool(factor[0][1])):
            base = written(inner, write, name == BRACKET) if inner else Symbol(name)
            base = call(name, base) if inner and name != BRACKET else base
            (above if power > 0 else below).append(_raised(base, write(abs(power), base, True)))
        if term is not pivot:
            plain = math.prod(above, start=ONE) / math.prod(below, start=ONE)
            above[0] = write(abs(term[1]), plain, False)
            if getattr(above[0], "op", None) == "/":
                above[0], below[0] = above[0].args
        if term[1] < 0 and result is ZERO:
            first = int(above[0] is ONE and len(above) > 1)
            above[first] = -above[first]
        product = math.prod(above, start=ONE) / math.prod(below, start=ONE)
        result = result - product if term[1] < 0 and result is not ZERO else result + product
    return result


def _raised(base: Formula, exponent: Formula) -> Formula:
    return base if exponent is ONE else call("sqrt", base) if exponent is _HALF else base**exponent


_HALF = number(Fraction(1, 2))
