"""Feynman equations from 1,000 rows, clean and with noise of 1% of the target's RMS.

python -m benchmarks.feynman [--quick] [--half held-out|tuning|both] [--every N] [--time-limit S]

It reads feynman/equations.csv (name, formula, ranges) from the folder in PHYSAUDIT_DATA. The finder
was tuned on the first, third, fifth... equation there, and never on the others.
"""

import csv
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.recovery import Problem
from benchmarks.regressors import Task, contest, parser_for, summary
from physaudit import parse
from physaudit.formula.floats import evaluate_floats
from physaudit.review.markdown import table

ROWS = 1_000
HALVES = {"tuning": slice(0, None, 2), "held-out": slice(1, None, 2), "both": slice(None)}


def problems(path: Path) -> Iterator[Problem]:
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            spans = (span.split(":") for span in row["ranges"].split())
            ranges = {name: (float(low), float(high)) for name, low, high in spans}
            yield Problem(row["name"], parse(row["formula"]), ranges)


def task(problem: Problem, noise: float, seconds: float, seed: int) -> Task:
    inputs, target = problem.sample(seed, ROWS, noise)
    added = np.std(target - evaluate_floats(problem.law, inputs))
    return Task(problem, inputs, target, float(added), seconds, seed)


def main() -> None:
    parser = parser_for(__doc__)
    default = Path(os.environ.get("PHYSAUDIT_DATA", ""), "feynman", "equations.csv")
    parser.add_argument("--equations", type=Path, default=default, metavar="CSV")
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth equation")
    parser.add_argument("--noise", type=float, nargs="+", default=[0, 0.01])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not options.equations.is_file():
        print(f"skipped: there is no {options.equations}", file=sys.stderr)
        return
    every, seconds = (9, 1) if options.quick else (options.every, options.time_limit)
    chosen = list(problems(options.equations))[HALVES[options.half]][::every]
    for noise in options.noise:
        tasks = [task(problem, noise, seconds, options.seed) for problem in chosen]
        attempts = contest(tasks, options.solvers, options.jobs)
        print(f"\nNoise {noise:.0%}, {seconds:g} s each, {options.half} equations:\n")
        print(table(summary(attempts), digits=2))
        ours = zip(chosen, attempts.get("physaudit", ()), strict=False)
        if missed := [problem.name for problem, attempt in ours if not attempt.recovered]:
            print(f"\nphysaudit missed {', '.join(missed)}.")


if __name__ == "__main__":
    main()
