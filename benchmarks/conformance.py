"""`conform`: what it catches and names, its false alarms, and its own time."""

import argparse
import runpy
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from physaudit.fitness.definitions import FITNESSES
from physaudit.oracle.conformance import conform
from physaudit.oracle.findings import Conformance
from physaudit.review.markdown import table

ROOT = Path(__file__).parents[1]
TESTS, ADAPTERS = ROOT / "tests" / "oracle", ROOT / "examples" / "adapters"


def timed(fitness: str, function: Callable[..., float], seed: int = 0) -> tuple[Conformance, float]:
    """The verdict, and the CPU seconds that were not spent in the function."""
    theirs = 0.0

    def watched(*arguments: Any) -> float:
        nonlocal theirs
        start = time.process_time()
        try:
            return function(*arguments)
        finally:
            theirs += time.process_time() - start

    start = time.process_time()
    return conform(fitness, watched, seed=seed), time.process_time() - start - theirs


def wrong_ones(quick: bool) -> str:
    rows = []
    subjects = runpy.run_path(str(TESTS / "wrong_fitnesses.py"))["WRONG"]
    for fitness, function, names in subjects[:: 12 if quick else 1]:
        result, seconds = timed(fitness, function)
        found = {finding.id for finding in result.findings}
        rows.append((fitness, not result.conforms, bool(names) and names <= found, seconds))
    groups = {name: [row for row in rows if row[0] == name] for name in FITNESSES} | {"all": rows}
    return table(
        {
            "fitness": name,
            "wrong implementations": len(group),
            "caught": sum(row[1] for row in group),
            "named correctly": sum(row[2] for row in group),
            "longest own CPU time (s)": round(max(row[3] for row in group), 1),
        }
        for name, group in groups.items()
        if group
    )


def right_ones(quick: bool) -> str:
    seeds = range(1 if quick else 3)
    example = runpy.run_path(str(ADAPTERS / "sympy_fitness.py"))
    others = runpy.run_path(str(TESTS / "right_fitnesses.py"))["RIGHT"]
    families: dict[str, list[tuple[str, Any]]] = {
        "sympy": [(name, example[name.replace("-", "_")]) for name in FITNESSES],
        "other orders and readings": [(name, function) for name, function, _ in others],
    }
    if node := shutil.which("node"):
        families["JavaScript"] = [(name, [node, ADAPTERS / "adapter.mjs"]) for name in FITNESSES]
    rows = []
    for family, subjects in families.items():
        chosen = subjects[:1] if quick else subjects
        runs = [conform(name, subject, seed=seed) for name, subject in chosen for seed in seeds]
        rows.append({
            "correct implementations": family,
            "runs": len(runs),
            "cases": sum(run.checked for run in runs),
            "false alarms": sum(not run.conforms for run in runs),
        })  # fmt: skip
    return table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    print(wrong_ones(quick), right_ones(quick), sep="\n\n")


if __name__ == "__main__":
    main()
