"""The finder and its peers, each given the same rows, one thread and the same CPU time.

The peers have no stopping rule, so they are told the noise, and timed to the moment they reach it.
"""

import argparse
import importlib.util
import statistics
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.recovery import Problem, recovers
from physaudit import InputError, discover, parse
from physaudit.formula.arithmetic import substitute
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import Formula, Symbol, call, number
from physaudit.mechanics.trajectory import Array
from physaudit.parallel import spread

FLOOR = 1.15
"""A fit is at the noise floor if its RMS error is within this factor of the noise."""
SINGLE_PRECISION = 1e-5
"""Operon works in float32, so this relative error counts as the floor of clean data."""


@dataclass(frozen=True)
class Task:
    problem: Problem
    inputs: Mapping[str, Array]
    target: Array
    noise: float
    """Its standard deviation."""
    seconds: float
    seed: int
    polynomial: bool = False
    """Whether the peers are told that sums and products suffice."""

    @property
    def floor(self) -> float:
        return FLOOR * max(self.noise, SINGLE_PRECISION * float(self.target.std()))

    def reached_by(self, formula: Formula) -> bool:
        misfit = evaluate_floats(formula, self.inputs) - self.target
        return bool(np.sqrt(np.mean(misfit**2)) < self.floor)


@dataclass(frozen=True)
class Attempt:
    formula: Formula
    seconds: float
    at_floor: bool
    recovered: bool
    claimed: bool


Answer = tuple[Formula, float, bool]
"""A formula, the CPU seconds that it took, and whether the solver calls it found."""


def physaudit(task: Task) -> Answer:
    """The time is that of the whole call: reading the table, searching, checking and stopping."""
    table = {**task.inputs, "_target": task.target}
    start = time.process_time()
    answer = discover(table, target="_target", time_limit=task.seconds, seed=task.seed)
    formula = answer.laws[0].formula if answer.laws else number(0)
    return formula, time.process_time() - start, answer.verdict == "found"


def pyoperon(task: Task) -> Answer:
    """Runs of more and more generations from one seed, of which only the last is charged."""
    from pyoperon.sklearn import SymbolicRegressor

    functions = "" if task.polynomial else ",sub,div,sqrt,square,exp,log,sin,cos,tanh"
    rows = np.column_stack(list(task.inputs.values()))
    generations = 1
    while True:
        model = SymbolicRegressor(
            allowed_symbols="add,mul,constant,variable" + functions,
            population_size=300,
            max_length=30,
            initialization_max_length=25 if task.polynomial else 10,
            optimizer_iterations=3,
            generations=generations,
            max_evaluations=10**9,
            max_time=max(1, round(task.seconds)),
            random_state=task.seed,
        )
        start = time.process_time()
        model.fit(rows, task.target)
        seconds = time.process_time() - start
        formula = _from_operon(model.get_model_string(model.model_, 20), list(task.inputs))
        if task.reached_by(formula) or model.stats_["generations"] < generations:
            return formula, seconds, task.reached_by(formula)
        generations = int(generations * (1.4 if seconds < 0.3 else 3)) + 1


def _from_operon(text: str, names: Sequence[str]) -> Formula:
    try:
        formula = parse(text)
    except InputError:  # a constant came out as NaN
        return number(0)
    return substitute(formula, {f"X{i}": Symbol(name) for i, name in enumerate(names, 1)})


def gplearn(task: Task) -> Answer:
    """One generation at a time."""
    from gplearn.genetic import SymbolicRegressor

    functions = () if task.polynomial else ("div", "sqrt", "log", "sin", "cos")
    model = SymbolicRegressor(
        function_set=("add", "sub", "mul", *functions),
        metric="rmse",
        warm_start=True,
        random_state=task.seed,
    )
    rows, start = np.column_stack(list(task.inputs.values())), time.process_time()
    model.generations = 0
    while True:
        model.generations += 1
        program = model.fit(rows, task.target)._program
        seconds = time.process_time() - start
        if program.raw_fitness_ < task.floor or seconds > task.seconds:
            formula = _from_gplearn(program.program, list(task.inputs))
            return formula, seconds, task.reached_by(formula)


def _from_gplearn(prefix: Sequence[Any], names: Sequence[str]) -> Formula:
    operators = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
    stack: list[Formula] = []
    for node in reversed(prefix):
        if isinstance(node, int | float):
            stack.append(Symbol(names[node]) if isinstance(node, int) else number(node))
        else:
            stack.append(
                call(operators.get(node.name, node.name), *(stack.pop() for _ in range(node.arity)))
            )
    return stack.pop()


SOLVERS = {solver.__name__: solver for solver in (physaudit, pyoperon, gplearn)}


def _attempt(job: tuple[str, Task]) -> Attempt:
    name, task = job
    formula, seconds, claimed = SOLVERS[name](task)
    ours = name == "physaudit"
    recovered = recovers(formula, task.problem, forgive_intercept=not ours)
    return Attempt(formula, seconds, task.reached_by(formula), recovered, claimed)


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--jobs", type=int, default=1, help="at most the number of idle cores")
    parser.add_argument("--time-limit", type=float, default=10, metavar="S")
    parser.add_argument("--solvers", nargs="+", choices=SOLVERS, default=list(SOLVERS))
    return parser


def contest(tasks: Sequence[Task], solvers: Iterable[str], jobs: int) -> dict[str, list[Attempt]]:
    """Each installed solver's attempt at each task."""
    attempts = {}
    for name in solvers:
        if importlib.util.find_spec(name) is None:
            print(f"{name} is skipped: pip install '.[peers]'", file=sys.stderr)
        else:
            attempts[name] = list(spread(_attempt, [(name, task) for task in tasks], jobs=jobs))
    return attempts


def summary(attempts: Mapping[str, Sequence[Attempt]]) -> list[dict[str, object]]:
    """A row a solver. Speed is compared where we recover the law and it reaches the floor."""
    rows = []
    for name, own in attempts.items():
        times = [attempt.seconds for attempt in own if attempt.at_floor]
        pairs = zip(own, attempts.get("physaudit", ()), strict=False)
        ratios = [a.seconds / b.seconds for a, b in pairs if a.at_floor and b.recovered]
        rows.append(
            {
                "solver": name,
                "recovered": f"{sum(attempt.recovered for attempt in own)} of {len(own)}",
                "at the noise floor": len(times),
                "imitations": sum(attempt.claimed and not attempt.recovered for attempt in own),
                "median CPU s to the floor": statistics.median(times) if times else "-",
                "median time over physaudit's": statistics.median(ratios) if ratios else "-",
            }
        )
    return rows
