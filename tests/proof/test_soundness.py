"""A seeded sample of the soundness benchmark, and evidence that its referee can object."""

import time
from collections import Counter

import pytest

from benchmarks.soundness import IDENTITIES, NEAR_MISSES, Case, cases, faults, verdict
from physaudit import parse
from physaudit.proof.cases import NOWHERE_DEFINED, prove
from physaudit.proof.outcomes import Condition, Proved, Refuted, Undecided
from physaudit.proof.prover import decide


def test_no_wrong_verdict_on_generated_formulas():
    verdicts = Counter()
    for case in cases(90, seed=7):
        outcome = decide(case.formula, positive=case.positive)
        assert list(faults(case, outcome)) == [], case.formula
        verdicts[verdict(outcome)] += 1
    assert min(verdicts["proved"], verdicts["refuted"], verdicts["defined nowhere"]) >= 10


@pytest.mark.parametrize("law", IDENTITIES)
def test_each_identity_is_proved(law):
    assert isinstance(decide(law), Proved)


@pytest.mark.parametrize("law", NEAR_MISSES)
def test_the_algebra_alone_never_proves_a_near_miss(law):
    assert isinstance(decide(law), Refuted)
    alone = prove(parse(law), (), False, time.monotonic() + 60)
    assert alone == Undecided("no proof or witness was found")


@pytest.mark.parametrize(
    ("formula", "outcome", "fault"),
    [
        ("sqrt(x^2) - x", Proved(), "proved, but not zero"),
        ("0*log(x)", Proved(), "conditions are not the domain"),
        ("x - x", Proved((Condition(parse("x"), ">"),)), "conditions are not the domain"),
        ("x", NOWHERE_DEFINED, "defined nowhere"),
        ("log(x)", Refuted({"x": parse("-1")}, None, "1"), "outside the domain"),
        ("x", Refuted({"x": parse("1")}, parse("2"), "2"), "value is wrong"),
        ("x", Refuted({"x": parse("0")}, None, "1"), "zero at the witness"),
    ],
)
def test_the_referee_sees_wrong_verdicts(formula, outcome, fault):
    case = Case("branch", parse(formula), (), [{"x": parse("-2")}])
    assert fault in next(faults(case, outcome))
