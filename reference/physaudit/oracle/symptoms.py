"""Wrong answers, and what can be said of them when no known mistake fits."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np

from physaudit.oracle.cases import Case
from physaudit.oracle.expected import UNDEFINED, Expected
from physaudit.oracle.imitation import Imitation
from physaudit.oracle.readings import Reading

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
    shown_by: Callable[[Observation], bool] = lambda failure: True
    """Whether a failure shows this mistake, and not just some other."""


def symptoms(failures: Sequence[Observation], reading: Reading) -> list[Diagnosis]:
    """The failures, sorted by how they fail."""
    if failures and all(not all(map(o.fails, o.expected)) for o in failures):
        words = (
            "follows no one reading of pairs throughout, though each answer suits some reading;"
            " Python's max and min do that, for they keep a NaN only if it comes first"
        )
        return [Diagnosis("mixed-readings", words, failures)]
    hidden = [o for o in failures if o.expected[reading] == UNDEFINED]
    lost = [o for o in failures if o not in hidden and not math.isfinite(o.answer)]
    wrong = [o for o in failures if o not in hidden and o not in lost]
    found = [
        _wrong_values(wrong, reading) if wrong else None,
        Diagnosis("hides-undefined", "gives a number where the score is undefined (NaN)", hidden),
        Diagnosis("false-undefined", "gives NaN or infinity where the score is defined", lost),
    ]
    return [diagnosis for diagnosis in found if diagnosis and diagnosis.failures]


def _wrong_values(wrong: Sequence[Observation], reading: Reading) -> Diagnosis:
    id, words = _pattern(wrong, reading)
    degrees = min(len(o.case.pairs) for o in wrong)
    scope = f"; it fails only with {degrees} or more degrees of freedom" * (degrees > 1)
    return Diagnosis(id, words + scope, wrong)


def _pattern(wrong: Sequence[Observation], reading: Reading) -> tuple[str, str]:
    answers = np.array([o.answer for o in wrong])
    truths = np.array([float(o.expected[reading].value) for o in wrong])
    with np.errstate(all="ignore"):
        factors, offsets = answers / truths, answers - truths
        error = median(abs(offsets) / np.maximum(abs(truths), 1))

    def constant(numbers: Any) -> bool:
        alike = np.isclose(numbers, median(numbers), rtol=FEW_DIGITS, atol=0)
        return len(set(truths[alike])) > max(STRAYS, len(set(truths)) / 2)

    if constant(answers):
        return "constant", f"returns {median(answers):.6g} for many different cases"
    if constant(offsets):
        return "offset", f"adds {median(offsets):.6g} to the score in most failing cases"
    if error < FEW_DIGITS:
        return "imprecise", (
            f"is off by about {error:.0e}, which is more than rounding in float64:"
            " look for single precision, finite differences, rounding or an added epsilon"
        )
    if constant(factors):
        return "factor", f"multiplies the score by {median(factors):.6g} in most failing cases"
    return "wrong-value", "gives wrong values that match no known mistake"
