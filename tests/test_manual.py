"""Runs every command and snippet in the README and the manual.

In a `console` block, a line that starts with `$ ` is run, and must exit with 0 or with the status
in its closing `# exits N`. A `python` block that starts with `# path/name.py` is saved as that
file; the others are run, in one namespace for each page. `sh` blocks hold what installs,
downloads or takes minutes: .ci/run and tests/test_packaging.py cover the first kind.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text(encoding="utf-8"))], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    if "-- node" in text and not shutil.which("node"):
        pytest.skip("needs Node.js")
    for folder in ("data", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    namespace = {"__name__": "manual"}
    for language, block in BLOCK.findall(text):
        if language == "console":
            for command in re.findall(r"^\$ (.*)", block.replace("\\\n", ""), re.MULTILINE):
                command, _, status = command.partition("# exits")
                done = subprocess.run(command, shell=True, capture_output=True)
                assert done.returncode == int(status or 0), (command, done.stdout, done.stderr)
        elif file := re.match(r"# (\S+\.py)\n", block):
            Path(file[1]).parent.mkdir(exist_ok=True)
            Path(file[1]).write_text(block, encoding="utf-8")
        else:
            exec(block, namespace)
