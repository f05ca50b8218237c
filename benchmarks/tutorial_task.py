"""The tutorial's task, x = a t²/2 + v0 t + x0 from 200 noisy rows, over many seeds.

python -m benchmarks.tutorial_task [--quick] [--seeds N] [--time-limit S] [--jobs N]
"""

from benchmarks.recovery import Problem
from benchmarks.regressors import Task, contest, parser_for, summary
from physaudit import parse
from physaudit.genetic import tasks
from physaudit.review.markdown import table

PROBLEM = Problem(
    "tutorial", parse(tasks.TUTORIAL_LAW), dict.fromkeys(tasks.TUTORIAL_OPERANDS, (-10, 10))
)


def task(seed: int, seconds: float) -> Task:
    inputs = dict(tasks.tutorial_data(seed).values)
    target = inputs.pop(tasks.TUTORIAL_TARGET)
    return Task(PROBLEM, inputs, target, tasks.TUTORIAL_NOISE, seconds, seed, polynomial=True)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    parser.set_defaults(time_limit=2)
    options = parser.parse_args()
    seeds = range(3 if options.quick else options.seeds)
    attempts = contest([task(s, options.time_limit) for s in seeds], options.solvers, options.jobs)
    print(table(summary(attempts), digits=2))


if __name__ == "__main__":
    main()
