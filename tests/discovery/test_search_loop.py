"""The shared loop, driven by a toy criterion whose candidates are random numbers."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from physaudit import InputError
from physaudit.discovery.search import PATIENCE, Candidate, Effort, Outcome, search
from physaudit.formula.tree import number


def candidate(error, size=1, probation=0):
    return Candidate(number(error), (), error, size, 100 * error + size, probation=probation)


@dataclass
class Lottery:
    floor: float = -1
    probation: int = 0
    interrupt_at: int = 0
    draws: int = 0

    def first_terms(self, rng):
        return []

    def offspring(self, elite, rng):
        return []

    def select(self, terms, elite, rng):
        self.draws += 1
        if self.draws == self.interrupt_at:
            raise KeyboardInterrupt
        yield candidate(rng.random(), int(rng.integers(1, 9)), self.probation)

    def at_noise_floor(self, best):
        return best.error < self.floor


def test_it_stops_at_the_noise_floor():
    criterion = Lottery(floor=1)
    assert search(criterion, Effort()).ending == "noise floor"
    assert criterion.draws == 1


def test_probation_delays_the_stop():
    criterion = Lottery(floor=1, probation=3)
    assert search(criterion, Effort()).ending == "noise floor"
    assert criterion.draws > 3


def test_a_budget_ends_it():
    outcome = search(Lottery(), Effort(restarts=3))
    assert outcome.ending == "budget"
    assert outcome.generations >= 3 * PATIENCE


def test_the_time_limit_keeps_the_best_so_far():
    outcome = search(Lottery(), Effort(time_limit=0))
    assert outcome.ending == "time limit"
    assert outcome.best is not None


def test_ctrl_c_keeps_the_best_so_far():
    messages = []
    outcome = search(Lottery(interrupt_at=3), Effort(progress=messages.append))
    assert outcome.ending == "interrupted"
    assert f"{outcome.best.error:.2g}" in messages[-1]


@pytest.mark.parametrize("floor", [-1, 0.02])
def test_the_number_of_workers_changes_nothing_under_a_budget(floor):
    alone = search(Lottery(floor), Effort(restarts=9))
    for jobs in 1, 2, 5:
        with ThreadPoolExecutor(jobs) as pool:
            assert search(Lottery(floor), Effort(restarts=9, jobs=jobs, executor=pool)) == alone


def test_the_front_leaves_out_the_dominated_and_the_overfitted():
    outcome = Outcome()
    for error, size in (0.9, 1), (0.95, 2), (0.5, 3), (0.1, 5), (0.099, 9):
        outcome.add(candidate(error, size))
    assert [c.size for c in outcome.front] == [1, 3, 5]


@pytest.mark.parametrize("bad", [{"time_limit": float("nan")}, {"jobs": 0}, {"restarts": 0}])
def test_a_senseless_effort_is_refused(bad):
    with pytest.raises(InputError):
        Effort(**bad)
