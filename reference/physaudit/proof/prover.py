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
from physaudit.proof.enclosure import BITS, Point, enclose
from physaudit.proof.instances import Instances, instances, instantiate
from physaudit.proof.outcomes import Condition, Outcome, Proved, Refuted, Relation, Undecided
from physaudit.proof.ring import EmptyDomain, OutOfTime, Quotient, TooLarge
from physaudit.proof.witness import PRECISIONS, Search

TIME_LIMIT = 10.0
"""Seconds."""
TIDYING_TIME = 1.0
"""Seconds for work that only makes an answer easier to read."""
ALGEBRA_SHARE = 0.7
"""Of the time limit. The rest is kept for the wider search."""
MAX_SPLITS = 8
MAX_VALUE_LENGTH = 200
"""Characters. Past this, the enclosure says more than the exact value."""

_CASES: tuple[Relation, ...] = (">", "<", "=")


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
    proof: Outcome = Undecided(f"no proof or witness was found in {time_limit:g} s")
    try:
        for chosen, search in searches:
            for fixed in [given, {}] if given else [{}]:
                point = {**search.typical_point(), **fixed}
                if search.value(point) is not None:
                    return _refutation(search, point, BITS, chosen, fixed)
        with suppress(OutOfTime):
            defined = any(search.defined for _, search in searches)
            proof = _prove(formula, positive, defined, start + ALGEBRA_SHARE * time_limit)
        if isinstance(proof, Undecided) and proof.nowhere_defined:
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


def _prove(
    formula: Formula, positive: Collection[str], defined: bool, deadline: float
) -> Proved | Undecided:
    """`Proved` here does not yet say that the formula is defined anywhere."""

    def first_look(algebra: Algebra, value: Quotient) -> tuple[bool, tuple[Condition, ...]]:
        conditions = algebra.conditions()
        return algebra.vanishes(value), conditions

    def closer_look(algebra: Algebra, value: Quotient) -> list[Formula] | None:
        return None if algebra.vanishes(value) else algebra.open_branches()

    def vanishes(case: tuple[Condition, ...]) -> bool | None:
        """None if the case has no points."""
        try:
            branches = study(
                formula, closer_look, positive=positive, case=case, expand=True, deadline=deadline
            )
        except EmptyDomain:
            return None
        if branches is None:
            return True
        fresh = [branch for branch in branches if all(branch is not c.formula for c in case)]
        if not fresh or len(case) == MAX_SPLITS:
            return False
        answer = None
        for relation in _CASES:
            part = vanishes((*case, Condition(fresh[0], relation)))
            if part is False:
                return False
            answer = answer or part
        return answer

    zero: bool | None
    try:
        zero, conditions = study(
            formula, first_look, positive=positive, expand=False, deadline=deadline
        )
        if not (zero and defined):  # only when expanded does every zero denominator show
            expanded = vanishes(())
            zero = zero if expanded is False else expanded
    except EmptyDomain:
        zero = None
    except TooLarge:
        return Undecided("the formula is too large to expand, and no witness was found")
    if zero is None:
        return Undecided("the formula is defined nowhere", nowhere_defined=True)
    return Proved(conditions) if zero else Undecided("no proof and no witness was found")


def _refutation(
    search: Search, point: Point, bits: int, chosen: Instances, fixed: Collection[str] = ()
) -> Refuted:
    point = search.plainest(point, bits, fixed)
    ordered = nodes(search.formula)
    enclosure = enclose(ordered, point, bits)
    if enclosure.rel_accuracy_bits() < BITS // 2:
        enclosure = enclose(ordered, point, 2 * bits).intersection(enclosure)
    value = _exact(search.formula, point)
    short = value and size(value) < MAX_VALUE_LENGTH and len(str(value)) < MAX_VALUE_LENGTH
    return Refuted(point, value if short else None, enclosure.str(10), chosen)


def _exact(formula: Formula, point: Point) -> Formula | None:
    """The value at a point, if it is certainly defined there."""

    def written(algebra: Algebra, value: Quotient) -> Formula | None:
        assumed = algebra.conditions()
        if assumed and not enclose(nodes(formula), point, PRECISIONS[1]).is_finite():
            return None
        return value.formula()

    with suppress(EmptyDomain, OutOfTime, TooLarge, InputError):
        deadline = time.monotonic() + TIDYING_TIME
        return study(substitute(formula, point), written, expand=True, deadline=deadline)
    return None


def exact_value(formula: FormulaLike, point: Mapping[str, FormulaLike]) -> Fraction | None:
    """The value at a point such as {"th": "atan2(3, 4)"}; None unless it is shown to be rational."""
    value = _exact(parse(formula), _constants(point))
    return rational(value) if value else None


def normal(formula: FormulaLike, *, positive: Collection[str] = ()) -> Formula:
    """A short, cancelled form for display. It is equal wherever the original is defined."""
    formula = parse(formula)
    forms: list[Formula] = []

    def written(_: Algebra, value: Quotient) -> list[Formula]:
        return [value.factored_formula(), value.formula()]

    for expand in (False, True):
        with suppress(EmptyDomain, OutOfTime, TooLarge):
            deadline = time.monotonic() + TIDYING_TIME
            forms += study(formula, written, positive=positive, expand=expand, deadline=deadline)
    return min([*forms, formula], key=lambda form: (len(symbols(form)), size(form)))
