"""Explains wrong answers: by known mistakes that reproduce them, or else by what they share."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import median

import numpy as np

from physaudit.fitness.definitions import Fitness
from physaudit.oracle.cases import Case
from physaudit.oracle.expected import UNDEFINED, Expected
from physaudit.oracle.imitation import Imitation, Stages
from physaudit.oracle.mistakes import Mistake, mistakes_of, stand_in
from physaudit.oracle.readings import Reading, readings_of

SAME = 1e-9
"""Two float64 calculations of one well-conditioned formula agree to this relative error."""

STRAYS = 2
"""A wrong formula has singular points of its own, where only rounding decides the answer. So an
imitation may miss this many ordinary cases."""

FEW_DIGITS = 1e-4
"""A relative error below this comes from a coarse method, not from another formula."""


@dataclass(frozen=True, eq=False)
class Observation:
    """An implementation's answer to a case, and the right one under each reading."""

    case: Case
    expected: Mapping[Reading, Expected]
    answer: float

    def fails(self, reading: Reading) -> bool:
        return not self.expected[reading].accepts(self.answer)

    def matches(self, imitation: Imitation, reading: Reading) -> bool:
        guess, slack = imitation.answer(self.case, reading), self.expected[reading].tolerance
        if math.isnan(guess):
            return math.isnan(self.answer)
        return math.isclose(guess, self.answer, rel_tol=SAME, abs_tol=min(slack, SAME))


@dataclass(frozen=True)
class Diagnosis:
    id: str
    words: str
    """They complete the sentence "This ..."."""
    failures: Sequence[Observation]


def diagnose(fitness: Fitness, seen: Sequence[Observation]) -> tuple[Reading, list[Diagnosis]]:
    """The reading that fits the answers best, and a diagnosis for each failure under it."""
    seen = sorted(seen, key=lambda observation: observation.case.bulk)
    failures = {r: [o for o in seen if o.fails(r)] for r in readings_of(fitness)}
    readings = sorted(failures, key=lambda reading: len(failures[reading]))
    if not failures[readings[0]]:
        return readings[0], []

    ordinary = [o for o in seen if all(expected.definite for expected in o.expected.values())]
    with np.errstate(all="ignore"):
        for mistakes, imitation in _suspects(fitness):
            if fitting := [r for r in readings if _fits(imitation, r, ordinary)]:
                accounts = (_account(mistakes, imitation, r, seen) for r in fitting)
                _, reading, diagnoses = min(accounts, key=lambda account: account[0])
                return reading, diagnoses
    return readings[0], _symptoms(failures[readings[0]], readings[0], seen)


def _suspects(fitness: Fitness) -> Iterator[tuple[Sequence[Mistake], Imitation]]:
    """No mistake, then each one, then each two."""
    yield [], Imitation(fitness, {})
    for mistake in mistakes_of(fitness):
        for variant in mistake.variants:
            yield [mistake], Imitation(fitness, variant)
    for first, second in combinations(mistakes_of(fitness), 2):
        if both := _merged(first.variants[0], second.variants[0]):
            yield [first, second], Imitation(fitness, both)


def _merged(first: Stages, second: Stages) -> Stages | None:
    return {**first, **second} if first.keys().isdisjoint(second) else None


def _fits(imitation: Imitation, reading: Reading, ordinary: Sequence[Observation]) -> bool:
    """Whether it gives the same answers where nothing is singular, most wrong ones included."""
    missed = explained = 0
    for observation in ordinary:
        if observation.matches(imitation, reading):
            explained += observation.fails(reading)
        elif (missed := missed + 1) > (STRAYS if imitation.changes else 0):
            return False
    return explained > missed or not imitation.changes


def _account(
    mistakes: Sequence[Mistake], imitation: Imitation, reading: Reading, seen: Sequence[Observation]
) -> tuple[tuple[int, int], Reading, list[Diagnosis]]:
    """Blame these mistakes, then add any other that explains more than it contradicts.

    Each reading gets an account. The best leaves the fewest failures unexplained.
    """
    telling = [o for o in seen if o.fails(reading) or o.expected[reading].tolerance < math.inf]
    left = [o for o in telling if o.fails(reading)]
    diagnoses: list[Diagnosis] = []
    while True:
        explained = [o for o in left if o.matches(imitation, reading)] if mistakes else []
        diagnoses += [Diagnosis(mistake.id, mistake.words, explained) for mistake in mistakes]
        left = [o for o in left if o not in explained]
        if not (further := _further(imitation, reading, left, telling)):
            return (len(left), len(diagnoses)), reading, diagnoses + _symptoms(left, reading, seen)
        mistakes, imitation = [further[0]], further[1]


def _further(
    imitation: Imitation, reading: Reading, left: Sequence[Observation], seen: Sequence[Observation]
) -> tuple[Mistake, Imitation] | None:
    """The mistake about undefined rows that explains the most of what is left."""
    undefined = Counter(o.answer for o in left if o.expected[reading] == UNDEFINED)
    candidates = [stand_in(value) for value, count in undefined.most_common(1) if count > 1]
    candidates += [mistake for mistake in mistakes_of(imitation.fitness) if mistake.at_edges]
    best, most = None, 0
    for mistake in candidates:
        for variant in mistake.variants:
            if not (changes := _merged(imitation.changes, variant)):
                continue
            trial = Imitation(imitation.fitness, changes)
            gain = sum(o.matches(trial, reading) for o in left)
            if gain > most:
                agreed = (o for o in seen if o.matches(imitation, reading))
                if all(o.matches(trial, reading) or _doubtful(o, reading) for o in agreed):
                    best, most = (mistake, trial), gain
    return best


def _doubtful(observation: Observation, reading: Reading) -> bool:
    expected = observation.expected[reading]
    return expected.may_be_undefined and expected != UNDEFINED


def _symptoms(
    failures: Sequence[Observation], reading: Reading, seen: Sequence[Observation]
) -> list[Diagnosis]:
    """What can be said when no known mistake fits."""
    hidden = [o for o in failures if o.expected[reading] == UNDEFINED]
    lost = [o for o in failures if o not in hidden and not math.isfinite(o.answer)]
    wrong = [o for o in failures if o not in hidden and o not in lost]
    found = [
        Diagnosis(*_pattern(wrong, reading, seen), wrong) if wrong else None,
        Diagnosis("hides-undefined", "gives a number where the score is undefined (NaN)", hidden),
        Diagnosis("false-undefined", "gives NaN or infinity where the score is defined", lost),
    ]
    return [diagnosis for diagnosis in found if diagnosis and diagnosis.failures]


def _pattern(
    wrong: Sequence[Observation], reading: Reading, seen: Sequence[Observation]
) -> tuple[str, str]:
    answers = np.array([o.answer for o in wrong])
    truths = np.array([float(o.expected[reading].value) for o in wrong])
    with np.errstate(all="ignore"):
        factors, offsets = answers / truths, answers - truths
        error = median(abs(offsets) / np.maximum(abs(truths), 1))

    def constant(numbers: np.ndarray) -> bool:  # type: ignore[type-arg]
        alike = np.isclose(numbers, median(numbers), rtol=FEW_DIGITS, atol=0)
        return len(set(truths[alike])) > max(STRAYS, len(set(truths)) / 2)

    if constant(answers):
        return "constant", f"returns {median(answers):.6g} for many different cases"
    if constant(offsets):
        return "offset", f"adds {median(offsets):.6g} to the score"
    if error < FEW_DIGITS:
        return "imprecise", (
            f"is off by about {error:.0e}, which is more than rounding in float64:"
            " look for single precision, finite differences, rounding or an added epsilon"
        )
    if constant(factors):
        return "factor", f"multiplies the score by {median(factors):.6g}"
    return "wrong-value", f"gives wrong values that match no known mistake{_scope(wrong, seen)}"


def _scope(wrong: Sequence[Observation], seen: Sequence[Observation]) -> str:
    """Where the failures begin, if smaller cases pass."""
    degrees, rows = min(len(o.case.pairs) for o in wrong), min(o.case.rows for o in wrong)
    if degrees > 1:
        return f", only with {degrees} or more degrees of freedom"
    fewer = [o.case.rows for o in seen if o.case.rows < rows]
    return f", only with more than {max(fewer)} row(s)" if fewer else ""
