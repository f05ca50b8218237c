"""Every feature through the command line, Python and pytest, at three sizes, with peak memory.

Each cell is a fresh process. "Python" times the call alone, once its imports are warm.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tabulate import tabulate

ROOT = Path(__file__).parent.parent
ENERGY, LAGRANGIAN = "v^2/2 + 2.3*x^2 + x^4/4", "v^2/2 - 2.3*x^2 - x^4/4"

# Runs a command, then prints the most memory that any one of its processes held, in kB.
MEASURE = (
    "import resource, subprocess, sys; status = subprocess.run(sys.argv[1:]).returncode;"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)"
)


@dataclass(frozen=True)
class Feature:
    """A command's arguments, and the same request in Python. FILE stands for the recording."""

    name: str
    arguments: Sequence[str]
    call: str


FEATURES = [
    Feature("inspect", ["inspect", "FILE"], "inspect(FILE)"),
    Feature("score", ["score", "lfit", LAGRANGIAN, "FILE"], f"score('lfit', {LAGRANGIAN!r}, FILE)"),
    Feature(
        "check a recording",
        ["check", ENERGY, "FILE", "--as", "conserved"],
        f"check({ENERGY!r}, FILE, kind='conserved')",
    ),
    Feature(
        "discover --find",
        ["discover", "FILE", "--find", "lagrangian"],
        "discover(FILE, find='lagrangian')",
    ),
    Feature(
        "discover --target",
        ["discover", "FILE", "--target", "y", "--vars", "x,v"],
        "discover(FILE, target='y', vars='x,v')",
    ),
    Feature(
        "evolve, 500 x 10",
        ["evolve", "FILE", "--target", "y", "--population", "500", "--generations", "10"],
        "evolve(FILE, target='y', population=500, generations=10)",
    ),
    Feature(
        "check equations",
        ["check", "x*vy - y*vx", "--as", "conserved", "--system", "kepler"],
        "check('x*vy - y*vx', kind='conserved', system='kepler')",
    ),
    Feature(
        "equiv",
        ["equiv", "tan(x/2)", "sin(x)/(1 + cos(x))"],
        "equiv('tan(x/2)', 'sin(x)/(1 + cos(x))')",
    ),
    Feature("vet", ["vet", "hfit"], "vet('hfit')"),
    Feature(
        "conform",
        ["conform", "hfit", "examples/adapters/sympy_fitness.py:hfit"],
        "conform('hfit', 'examples/adapters/sympy_fitness.py:hfit')",
    ),
]


def recording(folder: Path, rows: int) -> Path:
    """A Duffing oscillator with 0.2% noise, sampled ever more finely."""
    from physaudit.mechanics.simulation import simulate
    from physaudit.mechanics.system import from_lagrangian

    orbit = simulate(from_lagrangian(LAGRANGIAN), rows, 30, {"x": 2, "v": 0.4})
    assert orbit.time is not None
    rng = np.random.default_rng(rows)
    x, v = (rng.normal(z, 0.002 * z.std()) for z in orbit.values.values())
    table = np.column_stack([orbit.time, x, v, rng.normal(3 * x * v**2, 0.05)])
    path = folder / f"{rows}.csv"
    np.savetxt(path, table, "%.9g", ",", header="t,x,v,y", comments="")
    return path


def measured(*arguments: str, timed_inside: bool = False) -> str:
    start = time.perf_counter()
    command = [sys.executable, "-c", MEASURE, sys.executable, *arguments]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    seconds = time.perf_counter() - start
    if done.returncode:
        return f"status {done.returncode}"
    *_, inside, kilobytes = ["", *done.stdout.split()]
    return f"{float(inside) if timed_inside else seconds:.3g} s, {int(kilobytes) // 1024} MB"


def row(feature: Feature, file: Path, warm_up: Path, folder: Path) -> dict[str, str]:
    program = (
        f"import time, physaudit\nFILE = {str(warm_up)!r}\nphysaudit.{feature.call}\n"
        f"FILE = {str(file)!r}\nstart = time.perf_counter()\nphysaudit.{feature.call}\n"
        "print(time.perf_counter() - start)"
    )
    test = folder / "test_feature.py"
    body = (
        f"import physaudit\nFILE = {str(file)!r}\ndef test(): assert str(physaudit.{feature.call})"
    )
    test.write_text(body, encoding="utf-8")
    return {
        "Feature": feature.name,
        "Rows": f"{int(file.stem):,}" if "FILE" in feature.arguments else "",
        "Command": measured(
            "-m", "physaudit", *(str(file) if a == "FILE" else a for a in feature.arguments)
        ),
        "Python": measured("-c", program, timed_inside=True),
        "pytest": measured("-m", "pytest", "-q", "-p", "no:cacheprovider", str(test)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = [recording(folder, rows) for rows in ([1000] if quick else [1000, 10_000, 100_000])]
        warm_up = recording(folder, 500)
        rows = [{"Feature": "--help", "Rows": "", "Command": measured("-m", "physaudit", "--help")}]
        for feature in FEATURES[:3] if quick else FEATURES:
            sizes = files if "FILE" in feature.arguments else files[:1]
            rows += [row(feature, file, warm_up, folder) for file in sizes]
        if not quick:
            rows.append(row(FEATURES[2], recording(folder, 1_000_000), warm_up, folder))
            rows.append(
                {
                    "Feature": "audit",
                    "Command": measured("-m", "physaudit", "audit", "--out", f"{scratch}/a"),
                    "pytest": measured("-m", "pytest", "-q", "audits", "--out", f"{scratch}/b"),
                }
            )
    print(tabulate(rows, "keys", "github", disable_numparse=True))


if __name__ == "__main__":
    main()
