"""How often `check` is wrong about a recording: `python -m benchmarks.calibration`.

Each case is one orbit of a catalogue system, with its own parameters, start and noise. Every known
law is checked as it is, and with the coefficient of its most varying term 20% off.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from physaudit import check
from physaudit.formula.arithmetic import substitute
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import Formula, Symbol, summands, total
from physaudit.mechanics import catalogue
from physaudit.mechanics.simulation import simulate
from physaudit.mechanics.system import System
from physaudit.mechanics.trajectory import Array, Trajectory
from physaudit.review.markdown import table

NOISES = (0, 0.001, 0.01, 0.03)
"""Of each column, as a share of its standard deviation."""
ROWS = (200, 2000, 20_000)
VARIED = 0.1
"""Parameters and starting values differ from the catalogue's by up to this share."""


@dataclass(frozen=True)
class Case:
    system: str
    kind: str
    noise: float
    rows: int
    recorded: str
    true: str
    wrong: str
    """The verdicts on the true law, and on the altered one."""


def laws(system: System) -> Iterator[tuple[str, Formula]]:
    yield from (("conserved", invariant) for invariant in system.invariants.values())
    if system.canonical:
        yield "hamiltonian", system.invariants["energy"]
    elif system.lagrangian:
        yield "lagrangian", system.lagrangian


def altered(law: Formula, orbit: Trajectory, factor: float) -> Formula:
    terms = [sign * term for sign, term in summands(law)]
    terms.sort(key=lambda term: evaluate_floats(term, orbit.values).std())
    return total([*terms[:-1], factor * terms[-1]])


def cases_of(name: str, noise: float, rows: int, rng: np.random.Generator) -> Iterator[Case]:
    known = catalogue.system(name)
    parameters, start = (
        {key: round(x * rng.uniform(1 - VARIED, 1 + VARIED), 3) for key, x in given.items()}
        for given in (known.defaults, known.start)
    )
    system = known.with_values(parameters)
    orbit = simulate(system, rows, start=start)
    noisy = {z: c + noise * c.std() * rng.standard_normal(rows) for z, c in orbit.values.items()}
    state = (
        {"coords": ",".join(map(":".join, system.pairs)), "canonical": system.canonical}
        if system.pairs
        else {"vars": ",".join(system.variables)}
    )
    forms: dict[str, tuple[dict[str, Array], Any, dict[str, Formula]]]
    forms = {"whole state": (noisy, state, {})}
    if system.pairs and not system.canonical:
        positions = {q: noisy[q] for q, _ in system.pairs}
        estimated: dict[str, Formula] = {v: Symbol(f"{q}_dot") for q, v in system.pairs}
        forms["positions only"] = positions, {"coords": ",".join(positions)}, estimated

    for (kind, law), (form, (columns, options, renamed)) in product(laws(system), forms.items()):
        true, wrong = (
            check(substitute(f, renamed), {"t": orbit.time, **columns}, kind, **options).verdict
            for f in (law, altered(law, orbit, float(rng.choice([0.8, 1.2]))))
        )
        yield Case(name, kind, noise, rows, form, true, wrong)


def run(seed: int, noises: Sequence[float] = NOISES, sizes: Sequence[int] = ROWS) -> list[Case]:
    rng = np.random.default_rng(seed)
    grid = product(catalogue.NAMES, noises, sizes)
    return [case for name, noise, rows in grid for case in cases_of(name, noise, rows, rng)]


def shares(cases: list[Case]) -> dict[str, str | int]:
    true, wrong = Counter(c.true for c in cases), Counter(c.wrong for c in cases)
    counts = {
        "true: rejected": true["fails"] + true["trivial"],
        "true: undecided": true["undecided"],
        "20% off: accepted": wrong["holds"],
        "20% off: undecided": wrong["undecided"],
    }
    return {"cases": len(cases), **{k: f"{n / len(cases):.1%}" for k, n in counts.items()}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--seed", type=int, default=100, help="Seeds below 100 were tuned on.")
    arguments = parser.parse_args()
    cases = run(arguments.seed, [0.01], [500]) if arguments.quick else run(arguments.seed)
    print(table([shares(cases)]), end="\n\n")
    for key in ("noise", "rows", "recorded", "kind", "system"):
        groups: dict[str, list[Case]] = {}
        for case in cases:
            groups.setdefault(str(getattr(case, key)), []).append(case)
        print(table([{key: value, **shares(group)} for value, group in groups.items()]), end="\n\n")


if __name__ == "__main__":
    main()
