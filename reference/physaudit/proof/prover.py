"""Is a formula zero wherever it is defined? Proved, refuted by a witness, or undecided.

A typical point refutes most false claims at once. Otherwise the formula becomes a quotient of
polynomials, case by case where a sign matters. If that is not zero, the search goes further afield.
"""

import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from fractions import Fraction
from random import Random

from physaudit.errors import InputError
from physaudit.formula.arithmetic import substitute
from physaudit.formula.parser import FormulaLike, parse
from physaudit.formula.tree import Formula, nodes, rational, size, symbols
from physaudit.proof.algebra import Algebra, study
from physaudit.proof.cases import NOWHERE_DEFINED, prove
from physaudit.proof.enclosure import BITS, Point, enclose
from physaudit.proof.instances import Instances, instances, instantiate
from physaudit.proof.limits import EmptyDomain, OutOfTime, TooLarge
from physaudit.proof.outcomes import Outcome, Proved, Refuted, Undecided
from physaudit.proof.ring import Quotient
from physaudit.proof.witness import PRECISIONS, Search

TIME_LIMIT = 10.0
"""Seconds."""
TIDYING_TIME = 1.0
"""Seconds for work that only makes an answer easier to read."""
ALGEBRA_SHARE = 0.7
"""Of the time limit. The rest is kept for the wider search."""
MAX_VALUE_LENGTH = 200
"""Characters. Past this, the enclosure says more than the exact value."""


def decide(
    formula: FormulaLike,
    *,
    positive: Collection[str] = (),
    at: Mapping[str, FormulaLike] | None = None,
    time_limit: float = TIME_LIMIT,
    seed: int = 0,
) -> Outcome:
    """Whether the formula is zero for all real values of its symbols, wherever it is defined.

    Symbols in `positive` range over the positive numbers only. `at` is a witness, or part of
    one, to try first.
    """
    formula, start, random = parse(formula), time.monotonic(), Random(seed)
    searches = [
        (chosen, Search(instantiate(formula, chosen), positive, random, start + time_limit))
        for chosen in instances(formula, random)
    ]
    given = _constants(at or {})
    proof: Outcome = Undecided("no proof or witness was found within the time limit")
    try:
        for chosen, search in searches:
            for fixed in [given, {}] if given else [{}]:
                point: Point = {**search.typical_point(), **fixed}
                if search.value(point) is not None:
                    return _refutation(search, point, BITS, chosen, fixed)
        with suppress(OutOfTime):
            defined = any(search.defined for _, search in searches)
            proof = prove(formula, positive, defined, start + ALGEBRA_SHARE * time_limit)
        if proof in (Proved(), NOWHERE_DEFINED):  # with no conditions, it is defined everywhere
            return proof
        for chosen, search in searches:
            for point, bits in search.far_and_wide():
                if isinstance(proof, Proved) and search.defined:
                    return proof
                if search.value(point, bits) is not None:
                    return _refutation(search, point, bits, chosen)
    except OutOfTime:
        pass
    if isinstance(proof, Proved) and not any(search.defined for _, search in searches):
        return Undecided("no point was found at which the formula is defined")
    return proof


def _constants(point: Mapping[str, FormulaLike]) -> Point:
    constants = {name: parse(value) for name, value in point.items()}
    if unknown := symbols(*constants.values()):
        raise InputError(f"a point is made of constants, and {unknown[0]!r} is not one")
    return constants


def _refutation(
    search: Search, point: Point, bits: int, chosen: Instances, fixed: Collection[str] = ()
) -> Refuted:
    point = search.plainest(point, bits, fixed)
    ordered = nodes(search.formula)
    enclosure = enclose(ordered, point, bits)
    if enclosure.rel_accuracy_bits() < BITS // 2:
        enclosure = enclose(ordered, point, 2 * bits).intersection(enclosure)
    return Refuted(point, written_value(search.formula, point), enclosure.str(10), chosen)


def written_value(formula: Formula, point: Point) -> Formula | None:
    """The exact value at a point, if it is short enough to be read."""
    value = _exact(formula, point)
    short = value and size(value) < MAX_VALUE_LENGTH and len(str(value)) < MAX_VALUE_LENGTH
    return value if short else None


def _exact(formula: Formula, point: Point) -> Formula | None:
    """The value at a point, if it is certainly defined there."""

    def written(algebra: Algebra, value: Quotient) -> Formula | None:
        if algebra.assumptions and not enclose(nodes(formula), point, PRECISIONS[1]).is_finite():
            return None
        return min(_forms(algebra, value), key=size)

    with suppress(EmptyDomain, OutOfTime, TooLarge, InputError):
        deadline = time.monotonic() + TIDYING_TIME
        return study(substitute(formula, point), written, (), deadline)
    return None


def exact_value(formula: FormulaLike, point: Mapping[str, FormulaLike]) -> Fraction | None:
    """The value at a point such as {"th": "atan2(3, 4)"}; None unless shown to be rational."""
    value = _exact(parse(formula), _constants(point))
    return rational(value) if value else None


def normal(formula: FormulaLike, *, positive: Collection[str] = ()) -> Formula:
    """A short, cancelled form for display. It is equal wherever the original is defined."""
    formula = parse(formula)
    forms: list[Formula] = []

    for expand in (False, True):
        with suppress(EmptyDomain, OutOfTime, TooLarge):
            deadline = time.monotonic() + TIDYING_TIME
            forms += study(formula, _forms, positive, deadline, expand=expand)
    return min([*forms, formula], key=lambda form: (len(symbols(form)), size(form)))


def _forms(_: Algebra, value: Quotient) -> list[Formula]:
    return [value.formula(), value.factored_formula()]
