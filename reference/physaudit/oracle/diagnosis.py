"""Names the mistakes behind wrong answers, by finding an imitation that gives the same ones."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Self

import numpy as np

from physaudit.fitness.definitions import Fitness
from physaudit.oracle.expected import UNDEFINED
from physaudit.oracle.imitation import Imitation, Mistake, Stages
from physaudit.oracle.mistakes import mistakes_of, stand_in
from physaudit.oracle.readings import Reading, readings_of
from physaudit.oracle.symptoms import STRAYS, Diagnosis, Observation, symptoms


@dataclass(frozen=True)
class Theory:
    """Some mistakes, each in one variant, and the imitation that commits them all."""

    imitation: Imitation
    charges: tuple[tuple[Mistake, Stages], ...] = ()

    def extended(
        self, mistakes: Iterable[Mistake], variants: slice = slice(None)
    ) -> Iterator[Self]:
        for mistake in mistakes:
            for variant in mistake.variants[variants]:
                if imitation := self.imitation.also(variant):
                    yield type(self)(imitation, (*self.charges, (mistake, variant)))


def diagnose(
    fitness: Fitness, seen: Sequence[Observation]
) -> tuple[list[Reading], list[Diagnosis]]:
    """The readings that fit the answers best, and a diagnosis of each failure under the first."""
    seen = sorted(seen, key=lambda observation: observation.case.bulk)
    failures = {r: [o for o in seen if o.fails(r)] for r in readings_of(fitness)}
    if conforming := [reading for reading in failures if not failures[reading]]:
        return conforming, []

    readings = sorted(failures, key=lambda reading: len(failures[reading]))
    ordinary = [o for o in seen if all(expected.definite for expected in o.expected.values())]
    with np.errstate(all="ignore"):
        for theory in _theories(fitness):
            if fitting := [r for r in readings if _fits(theory, r, ordinary)]:
                completed = {reading: _completed(theory, reading, seen) for reading in fitting}
                costs = {r: (len(left), len(t.charges)) for r, (t, left) in completed.items()}
                best = [reading for reading in fitting if costs[reading] == min(costs.values())]
                return best, _diagnoses(*completed[best[0]], best[0], failures[best[0]])
    # Answers that nothing reproduces do not tell which reading lies behind them.
    return readings, symptoms(failures[readings[0]], readings[0])


def _theories(fitness: Fitness) -> Iterator[Theory]:
    """No mistake, then each one, then each two."""
    none, mistakes = Theory(Imitation(fitness, {})), mistakes_of(fitness)
    yield none
    yield from none.extended(mistakes)
    plain = [mistake for mistake in mistakes if not mistake.at_edges]
    for index, mistake in enumerate(plain, 1):
        for theory in none.extended([mistake], slice(1)):
            yield from theory.extended(plain[index:], slice(1))


def _fits(theory: Theory, reading: Reading, ordinary: Sequence[Observation]) -> bool:
    """Whether it gives the same answers where nothing is singular, most wrong ones included."""
    if not theory.charges:
        return not any(observation.fails(reading) for observation in ordinary)
    missed = explained = 0
    for observation in ordinary:
        if observation.matches(theory.imitation, reading):
            explained += observation.fails(reading)
        elif (missed := missed + 1) > STRAYS:
            return False
    return explained > missed


def _completed(
    theory: Theory, reading: Reading, seen: Sequence[Observation]
) -> tuple[Theory, list[Observation]]:
    """Add mistakes about undefined rows while they help. Gives the failures that are left, too."""
    left = [o for o in seen if o.fails(reading) and not o.matches(theory.imitation, reading)]
    firm = (o for o in seen if o.expected[reading].definite or o.expected[reading] == UNDEFINED)
    agreed = [o for o in firm if o.matches(theory.imitation, reading)]
    answers = Counter(o.answer for o in left if o.expected[reading] == UNDEFINED)
    candidates = [stand_in(value) for value, count in answers.most_common(1) if count > STRAYS]
    candidates += [mistake for mistake in mistakes_of(theory.imitation.fitness) if mistake.at_edges]

    best, most = None, 0
    for trial in theory.extended(candidates):
        gain = sum(o.matches(trial.imitation, reading) for o in left)
        if gain > most:
            contradicted = (o for o in agreed if not o.matches(trial.imitation, reading))
            loss = len(list(islice(contradicted, STRAYS + 1)))
            if loss <= STRAYS and gain - loss > most:
                best, most = trial, gain - loss
    return _completed(best, reading, seen) if best else (theory, left)


def _diagnoses(
    theory: Theory, left: Sequence[Observation], reading: Reading, failures: Sequence[Observation]
) -> list[Diagnosis]:
    """Each mistake with the failures that need it, and then whatever they leave."""

    def shows(innocent: Imitation, failure: Observation) -> bool:
        with np.errstate(all="ignore"):
            explained = failure.matches(theory.imitation, reading)
            return explained and not failure.matches(innocent, reading)

    found = []
    for mistake, variant in theory.charges:
        shown_by = partial(shows, theory.imitation.without(variant))
        if shown := list(filter(shown_by, failures)):
            found.append(Diagnosis(mistake.id, mistake.words, shown, shown_by))
    rest = [o for o in failures if not any(o in diagnosis.failures for diagnosis in found)]
    # Where f is singular, the order of operations decides which of its derivatives look finite.
    strays = len(left) <= STRAYS and not any(o.expected[reading].definite for o in left)
    if found and strays:
        return [*found[:-1], replace(found[-1], failures=[*found[-1].failures, *rest])]
    return found + symptoms(rest, reading)
