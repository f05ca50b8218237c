"""The finder on recorded and simulated motion, beside pysindy, and on motion that has no law.

python -m benchmarks.dynamics [--quick] [--only recorded,simulated,lawless] [--match TEXT]
                              [--tuning] [--seeds N] [--jobs N]

The finder's settings were chosen on the recordings and on the systems marked "tuning".
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import sindy_peer
from benchmarks.mechanisms import TOLERANCE, TUNING, UNSEEN, Mechanism, recovered, terms_of
from physaudit import discover, load
from physaudit.discovery.results import Discovery
from physaudit.discovery.terms import weighted_sum
from physaudit.formula.tree import Formula
from physaudit.mechanics.system import from_lagrangian
from physaudit.mechanics.trajectory import Array, Pairs, Trajectory
from physaudit.parallel import spread
from physaudit.recordings.loading import Source
from physaudit.review.markdown import table

NOISES = (0, 0.01)
KINDS = ("lagrangian", "conserved", "hamiltonian", "constraint")

Result = tuple[dict[str, str], dict[str, float]]
"""What was tried, and how it went."""


@dataclass(frozen=True)
class Known:
    """A recording, and its law from a separate fit or from the way that it was generated."""

    file: str
    kind: str
    law: str
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.file}, {self.kind}"


def _both(file: str, kinetic: str, potential: str, **options: Any) -> Iterator[Known]:
    flipped = "; ".join(f"{-c}: {term}" for c, term in terms_of(potential))
    yield Known(file, "lagrangian", f"{kinetic}; {flipped}", options)
    yield Known(file, "conserved", f"{kinetic}; {potential}", options)


_SL = "schmidt-lipson/{}_1.txt".format
_IBM = {"rate": 400, "let": "a=atan2(c4-c2,c3-c1); b=atan2(c6-c4,c5-c3)", "angles": "a,b"}
_TORSION = {"runs": "1", "window": "2.5:10", "let": "th=Angle_Ch_1_2", "coords": "th"}
RECORDED = (
    *_both(
        _SL("real_double_pend_h"),
        "1: w1^2; 0.313: w2^2; 0.79: w1*w2*cos(o1 - o2)",
        "-124.4: cos(o1); -45.5: cos(o2)",
    ),
    *_both(
        "ibm-double-pendulum/0.csv",
        "1: a'^2; 0.075: b'^2; 0.202: a'*b'*cos(a - b)",
        "-137.5: cos(a); -13.7: cos(b)",
        coords="a,b",
        window="0:10",
        **_IBM,
    ),
    *_both(
        _SL("double_pend_h"),
        "1: w1^2; 0.5: w2^2; 1: w1*w2*cos(o1 - o2)",
        "-19.6: cos(o1); -9.8: cos(o2)",
    ),
    *_both(_SL("linear_h"), "1: v^2", "3: x^2; -24.8: x"),
    *_both(_SL("pendulum_h"), "1: v^2", "-19.6: cos(o)"),
    *_both(_SL("real_linear_h"), "1: v^2", "6.22: x^2"),
    *_both(_SL("real_pend_h"), "1: v^2", "-2.6: cos(o)"),
    *_both(_SL("double_linear_h"), "1.1: v1^2; 1: v2^2", "43: x1^2; -44: x1*x2; 45: x2^2; -46: x2"),
    *_both(
        _SL("real_double_linear_h"),
        "1: v1^2; 2.46: v2^2",
        "85.6: x1^2; -155.5: x1*x2; 85.3: x2^2; -20440: x1; 20380: x2",
    ),
    Known(_SL("circle"), "constraint", "1: x^2; 1: y^2"),
    Known(_SL("sphere"), "constraint", "1: x^2; 1: y^2; 1: z^2"),
    Known(_SL("real_pend_circle"), "constraint", "1: x^2; 1: y^2; -155.6: x; -208.2: y"),
    *_both("lab/pasco_torsion_damped.csv", "1: th'^2", "20.1: th^2", **_TORSION),
    *_both("lab/loggerpro_video_pendulum.csv", "1: X'^2", "7.42: X^2; -2830: X", coords="X"),
    Known("lab/tracker_rolling_ball.txt", "conserved", "1: v^2; 13.7: y", {"vars": "y,v"}),
    Known(
        "lab/desilva_ball_drops.xls",
        "lagrangian",
        "1: Height'^2; -19: Height",
        {"sheet": "Baseball", "coords": "Height"},
    ),
)


def _timed(source: Source, kind: str, seed: int) -> tuple[Discovery, float]:
    start = time.process_time()
    return discover(source, find=kind, seed=seed), time.process_time() - start


def _outcome(
    answer: Discovery,
    seconds: float,
    truth: Sequence[tuple[float, Formula]],
    rows: Trajectory,
    pairs: Pairs,
) -> dict[str, float]:
    right = bool(answer.laws) and recovered(answer.laws[0].formula, truth, rows.values, pairs)
    found = answer.verdict == "found"
    return {
        "recovered": right and found,
        "unconfirmed": right and not found,
        "imitation": found and not right,
        "CPU s": seconds,
    }


def try_recorded(job: tuple[Known, int]) -> Result:
    known, seed = job
    recording = load(Path(os.environ["PHYSAUDIT_DATA"], known.file), **known.options)
    answer, seconds = _timed(recording, known.kind, seed)
    smoothed = recording.smoothed()
    rows = smoothed.trajectory[smoothed.trusted]
    pairs = rows.pairs if known.kind == "lagrangian" else ()
    return {"recording": known.name}, _outcome(answer, seconds, terms_of(known.law), rows, pairs)


def try_simulated(job: tuple[Mechanism, float, int]) -> Result:
    mechanism, noise, seed = job
    columns, truth = mechanism.draw(seed, noise)
    answer, seconds = _timed(columns, "lagrangian", seed)
    smoothed = load(columns).smoothed(paired=True)
    rows = smoothed.trajectory[smoothed.trusted]
    outcome = _outcome(answer, seconds, truth, rows, mechanism.pairs)
    if find_spec("pysindy"):
        system = from_lagrangian(weighted_sum(truth), mechanism.pairs)
        outcome["pysindy"] = sindy_peer.recovers(rows, system, seconds, TOLERANCE)
    group = "tuning" if mechanism in TUNING else "unseen"
    return {"set": group, "noise": f"{noise:.0%}", "system": mechanism.name}, outcome


LAWLESS: dict[str, Callable[[Array], Array]] = {
    "white noise": lambda steps: steps,
    "random walk": lambda steps: steps.cumsum(axis=1),
    "integrated random walk": lambda steps: steps.cumsum(axis=1).cumsum(axis=1),
}


def try_lawless(seed: int) -> Result:
    rng = np.random.default_rng(seed)
    name, kind = list(LAWLESS)[seed % len(LAWLESS)], KINDS[seed % len(KINDS)]
    shape = rng.integers(1 + (kind == "constraint"), 4), rng.choice([200, 600, 2000])
    columns = dict(zip("xyz", LAWLESS[name](rng.normal(size=shape)), strict=False))
    answer, seconds = _timed({"t": np.arange(shape[1]) / 50, **columns}, kind, seed)
    counts = {verdict: answer.verdict == verdict for verdict in ("none", "undecided", "found")}
    return {"data": name}, {**counts, "CPU s": seconds}


def summary(results: Iterable[Result], *labels: str) -> str:
    """A table with a row for each value of the labels: counts, and the median and worst time."""
    groups: dict[tuple[str, ...], list[dict[str, float]]] = {}
    for label, outcome in results:
        groups.setdefault(tuple(label[key] for key in labels), []).append(outcome)
    rows = []
    for key, outcomes in groups.items():
        columns = {name: [outcome[name] for outcome in outcomes] for name in outcomes[0]}
        seconds = columns.pop("CPU s")
        counts = {name: sum(map(bool, column)) for name, column in columns.items()}
        times = {"median CPU s": statistics.median(seconds), "worst": max(seconds)}
        rows.append(
            {**dict(zip(labels, key, strict=True)), "runs": len(seconds), **counts, **times}
        )
    return f"{table(rows, digits=2)}\n" if rows else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", default="recorded,simulated,lawless")
    parser.add_argument("--match", default="", help="only names that hold one of these, a|b")
    parser.add_argument("--tuning", action="store_true", help="add the systems tuned on")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--sets", type=int, default=100, help="of data with no law")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    if options.quick:
        options.match, options.sets = "real_double_pend|quartic", 4

    def run(attempt: Callable[[Any], Result], jobs: Iterable[Any]) -> list[Result]:
        return list(spread(attempt, jobs, jobs=options.jobs))

    def chosen(cases: Iterable[Known | Mechanism]) -> list[Known | Mechanism]:
        return [
            case for case in cases if any(part in case.name for part in options.match.split("|"))
        ]

    seeds = range(options.seeds)
    print("Unconfirmed: the right law, but undecided. Imitation: another law that holds.\n")
    if "recorded" in options.only and "PHYSAUDIT_DATA" not in os.environ:
        print("Skipped the recordings: point PHYSAUDIT_DATA at a copy.\n")
    elif "recorded" in options.only:
        print(summary(run(try_recorded, product(chosen(RECORDED), seeds)), "recording"), flush=True)
    if "simulated" in options.only:
        if not find_spec("pysindy"):
            print("Skipped pysindy, which is not installed.\n")
        results = run(
            try_simulated,
            product(chosen(TUNING + UNSEEN if options.tuning else UNSEEN), NOISES, seeds),
        )
        print(summary(results, "system", "noise"), summary(results, "set", "noise"), sep="\n")
    if "lawless" in options.only:
        print(summary(run(try_lawless, range(options.sets)), "data"))


if __name__ == "__main__":
    main()
