"""Polynomials and their quotients, written out as formulas for people to read."""

from decimal import Context, Decimal
from fractions import Fraction

from physaudit.formula.arithmetic import TREES
from physaudit.formula.tree import ONE, ZERO, Formula, Power, number

Term = tuple[Fraction, list[tuple[Formula, int]]]
"""A number times whole powers of some formulas."""

LONG_DENOMINATOR = 100
"""From here on, a fraction that has a finite decimal form is written so: 9.81, but 1/2."""


def written_sum(terms: list[Term]) -> Formula:
    """The sum, starting with a positive term if it has one."""
    if not terms:
        return ZERO
    first = next((i for i, (c, _) in enumerate(terms) if c > 0), 0)
    result = written_product(*terms[first])
    for c, powers in terms[:first] + terms[first + 1 :]:
        term = written_product(abs(c), powers)
        result = result + term if c > 0 else result - term
    return result


def written_product(coefficient: Fraction, powers: list[tuple[Formula, int]]) -> Formula:
    """One fraction, with plain symbols first, and any minus sign on its first factor."""
    top, below = _written_number(abs(coefficient))
    factors = [] if top is ONE else [top]
    for base, n in sorted(powers, key=lambda power: bool(power[0].args)):
        if n > 0:
            factors.append(_raised(base, n))
        else:
            below *= _raised(base, -n)
    above, *others = factors or [ONE]
    above = -above if coefficient < 0 else above
    for factor in others:
        above *= factor
    return above / below


def _raised(base: Formula, n: int) -> Formula:
    if isinstance(base, Power) and (base.exponent * n).denominator != 1:
        return base.args[0] ** (base.exponent * n)
    return TREES.power(base, n)


def _written_number(value: Fraction) -> tuple[Formula, Formula]:
    top, bottom = value.as_integer_ratio()
    places = bottom.bit_length()
    if bottom >= LONG_DENOMINATOR and pow(10, places, bottom) == 0:
        exactly = Context(prec=top.bit_length() + places)
        return number(exactly.divide(Decimal(top), Decimal(bottom))), ONE
    return number(top), number(bottom)
