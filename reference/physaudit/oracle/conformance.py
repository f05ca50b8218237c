"""Tests another implementation of a fitness, or of the genetic operators."""

import math
import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from physaudit.errors import InputError
from physaudit.fitness.definitions import Fitness, named
from physaudit.oracle import genetic
from physaudit.oracle.adapters import Adapter, Implementation, adapter
from physaudit.oracle.cases import Case
from physaudit.oracle.diagnosis import diagnose
from physaudit.oracle.expected import UNDEFINED, expectations
from physaudit.oracle.findings import Conformance, Finding, read_known_failures
from physaudit.oracle.generation import random_cases
from physaudit.oracle.protocol import FAULTS, GENETIC, Fault, score_in
from physaudit.oracle.readings import Reading, describe, readings_of
from physaudit.oracle.shrinking import shrink
from physaudit.oracle.symptoms import SAME, Diagnosis, Observation
from physaudit.oracle.vectors import load_vectors
from physaudit.review.writing import refuse_foreign, write_report

MAX_EXAMPLES = 10_000
MAX_TIMEOUT = 86_400

Progress = Callable[[str], None]


def conform(
    fitness: str | Fitness,
    implementation: Implementation,
    *,
    known_failures: str | os.PathLike[str] | None = None,
    report: str | os.PathLike[str] | None = None,
    examples: int = 50,
    seed: int = 0,
    timeout: float = 10,
    progress: Progress = lambda message: None,
) -> Conformance:
    """Run the vectors and `examples` random cases; shrink and diagnose what fails.

    `fitness` is a fitness's name, or "genetic". `implementation` is a function,
    "path.py:function", or a command as a list of words. It has `timeout` seconds for each
    answer. `report` is the path of a Markdown file to write.
    """
    if not (1 <= examples <= MAX_EXAMPLES and 0 < timeout <= MAX_TIMEOUT):
        raise InputError(f"take 1 to {MAX_EXAMPLES:,} examples, and a timeout from 0 s to a day")
    definition = None if fitness == GENETIC else named(fitness)
    known = [] if known_failures is None else read_known_failures(known_failures)
    if report is not None:
        refuse_foreign(Path(report))

    name = definition.name if definition else GENETIC
    with closing(adapter(implementation, name, timeout)) as subject:
        if definition:
            result = _examine(definition, subject, examples, seed, progress)
        else:
            result = genetic.examine(subject, seed, progress)
    if subject.printed:
        result = replace(result, warnings=("the function prints; its output was discarded",))
    result = result.excusing(known)
    if report is not None:
        write_report(Path(report).parent, {Path(report).name: result.to_markdown()})
    return result


def _examine(
    fitness: Fitness, subject: Adapter, examples: int, seed: int, progress: Progress
) -> Conformance:
    vectors, fresh = dict(load_vectors(fitness)), random_cases(fitness, examples, seed)
    cases, checked = [*vectors, *fresh], 0
    seen: list[Observation] = []
    faults: dict[str, dict[Case, Fault]] = defaultdict(dict)
    while checked < len(cases) and not subject.exhausted:
        case, checked = cases[checked], checked + 1
        answer, fault = _ask(subject, case)
        progress(f"case {checked} of {len(cases)}")
        if fault:
            faults[fault.id][case] = fault
        if answer is not None:
            expected = vectors.get(case) or expectations(fitness, case, readings_of(fitness))
            seen.append(Observation(case, expected, answer))

    if seen and not subject.exhausted and (fault := _unrepeatable(subject, seen[0])):
        faults[fault.id][seen[0].case] = fault

    readings, diagnoses = diagnose(fitness, seen)
    findings = [_fault_finding(subject, failed) for failed in faults.values()]
    findings += [_value_finding(fitness, subject, readings[0], d) for d in diagnoses]
    method = f"{len(vectors)} vectors and {len(fresh)} random cases"
    taken = describe(readings) or None
    return Conformance(fitness.name, subject.name, checked, len(cases), method, (*findings,), taken)


def _ask(subject: Adapter, case: Case) -> tuple[float | None, Fault | None]:
    try:
        reply = subject.ask(case.to_json())
        changed = Fault("changes-inputs", "values, rates or pairs differ after the call")
        return score_in(reply), changed if reply.get("changed_inputs") else None
    except Fault as fault:
        return None, fault


def _unrepeatable(subject: Adapter, first: Observation) -> Fault | None:
    again, _ = _ask(subject, first.case)
    if again is None or np.isclose(again, first.answer, rtol=SAME, atol=SAME, equal_nan=True):
        return None
    return Fault("unrepeatable", f"got {first.answer:.15g}, and later {again:.15g}")


def _fault_finding(subject: Adapter, failed: dict[Case, Fault]) -> Finding:
    case = min(failed, key=lambda case: case.bulk)
    fault, ids = failed[case], tuple(case.id for case in failed)

    def fails(candidate: Case) -> bool:
        nonlocal fault
        again = None if subject.exhausted else _ask(subject, candidate)[1]
        if again is None or again.id != fault.id:
            return False
        fault = again
        return True

    if not subject.starts:  # the case is not to blame
        return Finding(fault.id, FAULTS[fault.id], ids, (fault.detail,))
    if fault.id not in ("hangs", "unrepeatable"):  # one more answer could not show these cheaply
        subject.forgive()
        case = shrink(case, fails)
    return Finding(fault.id, FAULTS[fault.id], ids, (str(case), fault.detail), case.to_json())


def _value_finding(
    fitness: Fitness, subject: Adapter, reading: Reading, diagnosis: Diagnosis
) -> Finding:
    # A case with one right answer, and a finite wrong one, shows a mistake best.
    showing = filter(diagnosis.shown_by, diagnosis.failures)
    witness = max(showing, key=lambda o: (o.expected[reading].definite, math.isfinite(o.answer)))

    def manner(observation: Observation) -> tuple[bool, ...]:
        expected = observation.expected[reading]
        wrong = observation.fails(reading)
        return wrong, expected == UNDEFINED, expected.definite, math.isfinite(observation.answer)

    def fails(case: Case) -> bool:
        nonlocal witness
        answer = None if subject.exhausted else _ask(subject, case)[0]
        if answer is None:
            return False
        trial = Observation(case, expectations(fitness, case, [reading]), answer)
        if manner(trial) != manner(witness) or not diagnosis.shown_by(trial):
            return False
        witness = trial
        return True

    subject.forgive()
    case = shrink(witness.case, fails)
    evidence = str(case), f"expected {witness.expected[reading]}, got {witness.answer + 0:.15g}"
    ids = tuple(failure.case.id for failure in diagnosis.failures)
    return Finding(diagnosis.id, diagnosis.words, ids, evidence, case.to_json())
