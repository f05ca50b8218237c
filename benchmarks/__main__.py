"""Runs every benchmark, or the named ones, one at a time: `python -m benchmarks [--quick]`."""

import argparse
import subprocess
import sys

NAMES = [
    *("interfaces", "scoring", "proving", "soundness", "calibration", "conformance", "vetting"),
    *("tutorial_task", "feynman", "dynamics", "no_law"),
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--quick", action="store_true", help="a small sample of each")
    options = parser.parse_args()
    failed = []
    for name in options.names or NAMES:
        print(f"\n## {name}\n", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{name}", *["--quick"] * options.quick]
        if subprocess.run(command).returncode:
            failed.append(name)
    if failed:
        print(f"failed: {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
