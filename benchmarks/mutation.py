"""Mutation testing of fitness/ and proof/ with mutmut, which works on a copy in FOLDER.

Afterwards, `mutmut results` there lists the survivors, and `mutmut show NAME` shows one.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
COPIES = {
    "reference/physaudit": "physaudit",
    "data": "physaudit/data",
    "benchmarks": "benchmarks",
    "tests": "tests",
}
SETTINGS = """
[tool.pytest.ini_options]
addopts = "--import-mode=importlib"
pythonpath = ["."]

[tool.mutmut]
source_paths = ["physaudit"]
only_mutate = ["physaudit/fitness/*", "physaudit/proof/*"]
also_copy = ["benchmarks"]
pytest_add_cli_args_test_selection = [
    "tests/fitness", "tests/proof", "tests/checks/test_exact.py", "tests/checks/test_equivalence.py"
]
timeout_multiplier = 3.0
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="one that does not exist yet")
    parser.add_argument("mutants", nargs="*", metavar="PATTERN", help="such as '*.fitness.*'")
    options = parser.parse_args()
    options.folder.mkdir(parents=True)
    for source, copy in COPIES.items():
        shutil.copytree(ROOT / source, options.folder / copy)
    (options.folder / "pyproject.toml").write_text(SETTINGS, encoding="utf-8")
    command = [sys.executable, "-m", "mutmut", "run", "--max-children", "1", *options.mutants]
    return subprocess.run(command, cwd=options.folder).returncode


if __name__ == "__main__":
    sys.exit(main())
