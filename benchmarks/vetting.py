"""How long `vet` takes, and whether its findings depend on the seed.

python -m benchmarks.vetting [--quick]
"""

import argparse
import time
from pathlib import Path
from typing import Any

from physaudit import vet
from physaudit.checks.user_function import load_function
from physaudit.fitness.definitions import FITNESSES
from physaudit.review.markdown import table

EXAMPLES = Path(__file__).parents[1] / "examples" / "fitnesses" / "conserved.py"


class Timed:
    """A user's fitness that keeps the CPU time of each of its calls."""

    def __init__(self, name: str) -> None:
        self.function = load_function(f"{EXAMPLES}:{name}")
        self.seconds: list[float] = []

    def __call__(self, *arguments: Any) -> Any:
        start = time.process_time()
        score = self.function(*arguments)
        self.seconds.append(time.process_time() - start)
        return score


def measure(name: str, seeds: range) -> dict[str, object]:
    """Means over the seeds. Simulating the orbits of a seed is charged to the first fitness."""
    fitness, kind = (name, None) if name in FITNESSES else (Timed(name), "conserved")
    start = time.process_time()
    found = [[f.probe for f in vet(fitness, kind, seed=seed).findings] for seed in seeds]
    spent, calls = time.process_time() - start, getattr(fitness, "seconds", [])
    return {
        "fitness": name,
        "findings": ", ".join(found[0]) or "none",
        "seeds that agree": f"{found.count(found[0])} of {len(seeds)}",
        "CPU s in vet": (spent - sum(calls)) / len(seeds),
        "CPU s in the user's code": sum(calls) / len(seeds) if calls else "-",
        "calls": len(calls) // len(seeds) or "-",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    seeds = range(1 if parser.parse_args().quick else 10)
    print(table([measure(name, seeds) for name in (*FITNESSES, "plain", "normalised")], digits=2))


if __name__ == "__main__":
    main()
