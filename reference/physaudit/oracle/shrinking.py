"""Shrinks a failing case until no simpler one fails. Hypothesis cannot do this for a vector."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile

from physaudit.formula.arithmetic import TREES, substitute
from physaudit.formula.tree import ONE, Formula, fold, nodes, size
from physaudit.oracle.cases import Case, as_delivered

MAX_TRIALS = 120
"""Calls of the implementation for one finding."""

_PLAIN_SAMPLES = (1.0, 0.0, 2.0, -1.0)


def shrink(case: Case, fails: Callable[[Case], bool]) -> Case:
    """Take the first simpler case that still fails, and repeat, one kind of step at a time."""
    tried: set[str] = set()

    def first_failing(candidates: Iterator[Case]) -> Case | None:
        for candidate in takewhile(lambda _: len(tried) < MAX_TRIALS, candidates):
            if (key := str(candidate.to_json())) not in tried:
                tried.add(key)
                if fails(candidate):
                    return candidate
        return None

    for simpler in (_fewer_rows, _fewer_degrees, _smaller_formulas, _plainer_samples, _fewer_rows):
        while smaller := first_failing(simpler(case)):
            case = smaller
    return case


def _fewer_rows(case: Case) -> Iterator[Case]:
    """Leave out a half, then a quarter, and so on."""
    rows, step = range(case.rows), case.rows
    while step > 1:
        step = (step + 1) // 2
        for start in rows[::step][:4]:
            yield case.keeping([*rows[:start], *rows[start + step :]])


def _fewer_degrees(case: Case) -> Iterator[Case]:
    for pair in reversed(case.pairs) if len(case.pairs) > 1 else ():
        if formula := as_delivered(substitute(case.formula, dict.fromkeys(pair, ONE))):
            values = {z: column for z, column in case.values.items() if z not in pair}
            rates = {z: case.rates[z] for z in values}
            yield Case(case.id, formula, values, rates, tuple(p for p in case.pairs if p != pair))


def _smaller_formulas(case: Case) -> Iterator[Case]:
    """Each part of the formula, and the formula with one node replaced by an argument of it."""
    whole = case.formula
    parts = nodes(whole)
    candidates = [*parts, *(_replaced(whole, node, arg) for node in parts for arg in node.args)]
    for candidate in sorted(dict.fromkeys(candidates), key=size):
        if (formula := as_delivered(candidate)) and size(formula) < size(whole):
            yield replace(case, formula=formula)


def _replaced(whole: Formula, old: Formula, new: Formula) -> Formula:
    return fold(
        whole, lambda node, args: new if node is old else TREES.apply(node, args) if args else node
    )


def _plainer_samples(case: Case) -> Iterator[Case]:
    for field, columns in {"values": case.values, "rates": case.rates}.items():
        for name, column in columns.items():
            for row in (i for i, sample in enumerate(column) if sample not in _PLAIN_SAMPLES):
                for plain in _PLAIN_SAMPLES:
                    changed = {**columns, name: [*column[:row], plain, *column[row + 1 :]]}
                    yield replace(case, **{field: changed})  # type: ignore[arg-type]
