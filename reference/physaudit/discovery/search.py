"""The one search behind every kind of law.

Every criterion is linear in the law. So evolution only has to supply *terms*: each generation, a
criterion picks a few of them by linear algebra, and the terms of the best picks breed the next.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import count, islice
from typing import Generic, Protocol, TypeVar

import numpy as np
from numpy.random import Generator
from threadpoolctl import ThreadpoolController

from physaudit.errors import InputError
from physaudit.formula.printer import text
from physaudit.formula.tree import Formula

ELITE = 12
"""How many of the best survive a generation, and breed. The front does too, or size would creep."""
PATIENCE = 4
"""After this many generations without progress, a fresh start is the better bet."""
PROGRESS = 1.0
"""The nats by which a description must shrink to count as progress."""
HEAD_START = 1.0
"""The seconds of searching before any worker is started."""

_thread_pools = cache(ThreadpoolController)  # finding them takes milliseconds


@dataclass(frozen=True)
class Candidate:
    """A fitted law. A criterion may subclass this to remember more."""

    formula: Formula
    terms: tuple[Formula, ...]
    """What it was assembled from. These breed."""
    error: float
    """The residual, relative to the signal: 0 is exact, and 1 explains nothing."""
    size: int
    length: float
    """Nats to describe the formula and then its residuals. The shortest description wins."""
    probation: int = field(default=0, kw_only=True)
    """At the noise floor, the further generations in which a simpler law may yet turn up."""


C = TypeVar("C", bound=Candidate)


class Criterion(Protocol[C]):
    """What a kind of law supplies. It is pickled to workers, and no cache may alter its answers."""

    def first_terms(self, rng: Generator) -> Iterable[Formula]:
        """The first generation."""

    def offspring(self, elite: Sequence[C], rng: Generator) -> Iterable[Formula]:
        """The next generation, bred from the best candidates so far (best first; maybe none)."""

    def select(self, terms: Sequence[Formula], elite: Sequence[C], rng: Generator) -> Iterator[C]:
        """Fitted candidates, made of these terms and the elite's. The clock is read after each."""

    def at_noise_floor(self, best: C) -> bool:
        """Whether nothing is left to explain. Asked once of each new best candidate."""


@dataclass(frozen=True)
class Effort:
    """How long to search, and where."""

    time_limit: float = math.inf
    restarts: int | None = None
    """A fixed budget of work. If it ends the search, the number of workers changes nothing."""
    seed: int = 0
    jobs: int = 1
    executor: Executor | None = None
    progress: Callable[[str], None] | None = None

    def __post_init__(self) -> None:
        if math.isnan(self.time_limit) or self.time_limit < 0:
            raise InputError(f"the time limit must be a number of seconds, not {self.time_limit}")
        if self.jobs < 1 or self.seed < 0 or (self.restarts is not None and self.restarts < 1):
            raise InputError("jobs and restarts must be at least 1, and the seed at least 0")


@dataclass
class Outcome(Generic[C]):
    """The best candidate of each size, and why the search ended."""

    by_size: dict[int, C] = field(default_factory=dict)
    best: C | None = None
    ending: str = "budget"
    """`noise floor`, `budget`, `time limit` or `interrupted`."""
    generations: int = 0

    def add(self, candidate: C) -> bool:
        """Remember a candidate, and say whether it is the best so far."""
        rival = self.by_size.get(candidate.size)
        if rival is None or candidate.error < rival.error:
            self.by_size[candidate.size] = candidate
        if self.best is None or candidate.length < self.best.length:
            self.best = candidate
            return True
        return False

    @property
    def front(self) -> list[C]:
        """Smallest first, each more accurate than all before it, and ending with the best."""
        if self.best is None:
            return []
        front: list[C] = []
        for size, candidate in sorted(self.by_size.items()):
            ceiling = front[-1].error if front else math.inf
            if size < self.best.size and self.best.error < candidate.error < ceiling:
                front.append(candidate)
        return [*front, self.best]


def search(criterion: Criterion[C], effort: Effort) -> Outcome[C]:
    """Evolve from one fresh start after another, until the noise floor or the end of the effort."""
    outcome: Outcome[C] = Outcome()
    try:
        for restart in _restarts(criterion, effort):
            for candidate in restart.front:
                outcome.add(candidate)
            outcome.generations += restart.generations
            if restart.ending == "noise floor" and outcome.best is not restart.best:
                continue  # an earlier candidate is better, so this was no floor
            if restart.ending != "budget":
                outcome.ending = restart.ending
                break
    except KeyboardInterrupt:
        outcome.ending = "interrupted"
    return outcome


def _restarts(criterion: Criterion[C], effort: Effort) -> Iterator[Outcome[C]]:
    """In order, however many run at once."""
    deadline = time.time() + effort.time_limit  # the one clock that other machines share
    numbers = islice(count(), effort.restarts)
    run = partial(_evolve, criterion, effort.seed)
    if effort.jobs == 1 and effort.executor is None:
        yield from (run(deadline, effort.progress, number) for number in numbers)
        return

    from physaudit.parallel import spread

    # The first runs here, since most laws take less time to find than a worker takes to start.
    soon = deadline if effort.restarts else min(deadline, time.time() + HEAD_START)
    first = run(soon, effort.progress, next(numbers))
    yield (
        replace(first, ending="budget")
        if first.ending == "time limit" and soon < deadline
        else first
    )
    while wave := list(islice(numbers, effort.jobs)):
        if effort.progress:
            effort.progress(f"starts {wave[0] + 1} to {wave[-1] + 1} are with the workers")
        task = partial(run, deadline, None)
        yield from spread(task, wave, jobs=effort.jobs, executor=effort.executor)


def _evolve(
    criterion: Criterion[C],
    seed: int,
    deadline: float,
    progress: Callable[[str], None] | None,
    restart: int,
) -> Outcome[C]:
    """One population, from its first terms until it stops improving."""
    rng = np.random.default_rng([seed, restart])
    outcome: Outcome[C] = Outcome()
    elite: list[C] = []
    record, last = math.inf, PATIENCE
    try:
        # An undefined term is just an unfit one. Threads would make rounding depend on the cores.
        with np.errstate(all="ignore"), _thread_pools().limit(limits=1):
            for generation in count():
                terms = criterion.offspring(elite, rng) if elite else criterion.first_terms(rng)
                rivals = {candidate.formula: candidate for candidate in elite}
                for candidate in criterion.select(list(dict.fromkeys(terms)), elite, rng):
                    rivals[candidate.formula] = candidate
                    if outcome.add(candidate):
                        if progress:
                            shown = text(candidate.formula, 4)
                            progress(f"start {restart + 1}: error {candidate.error:.2g}, {shown}")
                        done = criterion.at_noise_floor(candidate)
                        outcome.ending = "noise floor" if done else "budget"
                        if done and not candidate.probation:
                            return outcome
                        if candidate.length < record - PROGRESS:
                            record = candidate.length
                            last = generation + (candidate.probation if done else PATIENCE)
                    if time.time() > deadline:
                        break
                if time.time() > deadline:
                    return replace(outcome, ending="time limit")
                outcome.generations += 1
                if generation >= last:
                    break
                elite = sorted(rivals.values(), key=lambda candidate: candidate.length)[:ELITE]
                elite += [candidate for candidate in outcome.front[::-1] if candidate not in elite]
    except KeyboardInterrupt:
        outcome.ending = "interrupted"
    return outcome
