"""What the finder says of data that obey no law.

python -m benchmarks.no_law [--quick] [--sets N] [--jobs N]
"""

import argparse
import statistics
import time
from collections.abc import Callable

import numpy as np

from physaudit import discover
from physaudit.mechanics.trajectory import Array
from physaudit.parallel import spread
from physaudit.review.markdown import table

TARGETS: dict[str, Callable[[np.random.Generator, int], Array]] = {
    "Gaussian noise": lambda rng, rows: rng.normal(5, 1, rows),
    "heavy-tailed noise": lambda rng, rows: rng.standard_t(2, rows),
    "skewed noise": lambda rng, rows: rng.lognormal(0, 1, rows),
    "random walk": lambda rng, rows: rng.normal(size=rows).cumsum(),
    "random walk beside others": lambda rng, rows: rng.normal(size=rows).cumsum(),
}


def data_set(seed: int) -> tuple[str, dict[str, Array]]:
    """The kinds in turn, with 20 to 1,000 rows and one to four inputs."""
    rng, kind = np.random.default_rng(seed), list(TARGETS)[seed % len(TARGETS)]
    rows = rng.choice([20, 60, 200, 1_000])
    inputs = rng.uniform(1, 5, (rng.integers(1, 5), rows))
    if "walk" in kind:
        inputs = rng.normal(size=inputs.shape).cumsum(axis=1) if "others" in kind else inputs[:1]
        inputs[0] = np.linspace(0, 10, rows)
    return kind, {f"x{i}": x for i, x in enumerate(inputs)} | {"y": TARGETS[kind](rng, rows)}


def attempt(seed: int) -> tuple[str, str, float]:
    kind, columns = data_set(seed)
    start = time.process_time()
    return kind, discover(columns, target="y", seed=seed).verdict, time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--sets", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    results = list(spread(attempt, range(5 if options.quick else options.sets), jobs=options.jobs))
    rows = []
    for kind in dict.fromkeys(kind for kind, *_ in results):
        _, verdicts, seconds = zip(*(r for r in results if r[0] == kind), strict=True)
        counts = {verdict: verdicts.count(verdict) for verdict in ("none", "undecided", "found")}
        rows.append({"data": kind, **counts, "median CPU s": statistics.median(seconds)})
    print(table(rows, digits=2))


if __name__ == "__main__":
    main()
