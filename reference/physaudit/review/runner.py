"""Runs the audits in a pytest of their own, untouched by the user's pytest set-up."""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from physaudit.errors import InputError
from physaudit.review.writing import refuse_foreign

PathLike = str | os.PathLike[str]

_NO_TESTS = 5  # one of pytest's exit codes


@dataclass(frozen=True)
class Audit:
    green: bool
    folder: Path
    """Where the review is."""
    claims: list[dict[str, Any]]

    def to_json(self) -> dict[str, Any]:
        return {
            "green": self.green,
            "report": str(self.folder / "README.md"),
            "claims": self.claims,
        }

    def __str__(self) -> str:
        counts = Counter(claim["verdict"] for claim in self.claims)
        tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
        state = "" if self.green else "Some audits failed. "
        return f"{state}{len(self.claims)} claims: {tally}\nReview: {self.folder / 'README.md'}"


def audit(
    folder: PathLike | None = None,
    *,
    out: PathLike | None = None,
    data_dir: PathLike | None = None,
    full: bool = False,
    jobs: int | None = None,
    only: str | None = None,
) -> Audit:
    """Run the built-in audits, or those in `folder`, and write the review.

    It goes to `out`, by default `reports`. A review that is not whole goes to `local` inside that,
    unless you named `out` and it holds no whole review. pytest's progress goes to standard error.
    """
    audits = Path(folder or str(files("physaudit.audits"))).resolve()
    for needed in filter(None, (audits, data_dir)):
        if not Path(needed).is_dir():
            raise InputError(f"{needed} is not a folder")
    if out is not None:
        refuse_foreign(Path(out, "README.md"), Path(out, "claims.json"))

    with tempfile.TemporaryDirectory() as scratch:
        where = Path(scratch, "where")
        options = {"out": out, "data-dir": data_dir, "jobs": jobs, "where": where}
        command = [
            *(sys.executable, "-B", "-P", "-m", "pytest", str(audits), "-c", os.devnull),
            *(f"--rootdir={Path.cwd()}", f"--confcutdir={audits}", "--import-mode=importlib"),
            *("-p", "no:cacheprovider", "-p", "physaudit.review.plugin"),
            *("--no-header", "--tb=short"),
            *(f"--{name}={value}" for name, value in options.items() if value is not None),
            *(["--full"] if full else []),
            *([f"-k={only}"] if only else []),
        ]
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
        environment |= {
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "HYPOTHESIS_STORAGE_DIRECTORY": scratch,
        }
        standard_error = 2
        status = subprocess.run(command, env=environment, stdout=standard_error).returncode
        if not where.exists():
            reason = "no audit matches" if status == _NO_TESTS else "pytest says why above"
            raise InputError(f"no review was written: {reason}")
        review = Path(where.read_text(encoding="utf-8"))
    return Audit(status == 0, review, json.loads((review / "claims.json").read_bytes())["claims"])
