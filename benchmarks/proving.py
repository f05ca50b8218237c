"""Proving and refuting that a pendulum's energy is conserved, beside `sympy.simplify`.

Both get df/dt ready made, with every parameter symbolic. Times are CPU seconds. sympy runs in a
process of its own, so that it can be stopped, and so that its cache starts empty.
"""

import argparse
import multiprocessing
import threading
import time
from multiprocessing.sharedctypes import Synchronized

from tabulate import tabulate

from physaudit import parse
from physaudit.formula.tree import Formula
from physaudit.mechanics.catalogue import system
from physaudit.proof.prover import decide

CLAIMS = {"true": "0", "altered by 1e-20": "1e-20*w1^2"}
REPEATS = 5


def rate_of_energy(name: str, change: str) -> Formula:
    pendulum = system(name)
    return pendulum.rate_of(pendulum.invariants["energy"] + parse(change))


def ours(name: str, change: str) -> tuple[str, float]:
    """The median over some seeds. The prover keeps no cache."""
    rate, times = rate_of_energy(name, change), []
    for seed in range(REPEATS):
        start = time.process_time()
        outcome = decide(rate, positive=system(name).defaults, seed=seed)
        times.append(time.process_time() - start)
    return type(outcome).__name__.lower(), sorted(times)[REPEATS // 2]


def _simplify(
    name: str, change: str, clock: "Synchronized[float]", answer: "Synchronized[int]"
) -> None:
    import sympy

    from physaudit.formula.symbolic import to_sympy

    rate = to_sympy(rate_of_energy(name, change))
    work = threading.Thread(target=lambda: setattr(answer, "value", sympy.simplify(rate) == 0))
    start = time.process_time()
    work.start()
    while work.is_alive():
        work.join(0.05)
        clock.value = time.process_time() - start


def theirs(name: str, change: str, limit: float) -> tuple[str, float]:
    spawn = multiprocessing.get_context("spawn")
    clock, answer = spawn.Value("d", 0.0), spawn.Value("i", -1)
    worker = spawn.Process(target=_simplify, args=(name, change, clock, answer))
    worker.start()
    while worker.is_alive() and clock.value < limit:
        worker.join(0.1)
    seconds = clock.value
    worker.kill()
    worker.join()
    return {-1: "stopped", 0: "not 0", 1: "0"}[answer.value], seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="stop sympy after 2 s, not 60 s")
    limit = 2 if parser.parse_args().quick else 60
    rows = []
    for name in ("double-pendulum", "triple-pendulum"):
        for claim, change in CLAIMS.items():
            (verdict, seconds), (result, peer) = ours(name, change), theirs(name, change, limit)
            ratio = f"{'over ' * (result == 'stopped')}{peer / seconds:.0f}"
            rows.append([name, claim, verdict, f"{seconds:.4f}", result, f"{peer:.2f}", ratio])
    headers = ["System", "Law", "physaudit", "s", "sympy.simplify", "s", "Times faster"]
    print(tabulate(rows, headers, tablefmt="github", disable_numparse=True))


if __name__ == "__main__":
    main()
