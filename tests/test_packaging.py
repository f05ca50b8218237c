import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

import physaudit
from physaudit.cli.main import COMMANDS

ROOT = Path(__file__).parent.parent
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]


def shipped(pattern):
    """Each matching file, by its path inside the installed package."""
    return {
        Path(*package.split("."), path.relative_to(ROOT / folder)).as_posix()
        for package, folder in SETUP["package-dir"].items()
        for path in (ROOT / folder).rglob(pattern)
    }


def test_every_package_is_listed():
    found = {".".join(name.split("/")[:-1]) for name in shipped("*.py")}
    assert found == set(SETUP["packages"])


def test_a_wheel_holds_everything_and_audits_outside_the_checkout(tmp_path):
    source = tmp_path / "source"
    for folder in SETUP["package-dir"].values():
        shutil.copytree(ROOT / folder, source / folder)
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        needed = {name for kind in ("py", "json", "txt", "csv") for name in shipped(f"*.{kind}")}
        assert needed <= set(wheel.namelist())
        wheel.extractall(tmp_path / "site")

    command = [sys.executable, "-m", "physaudit", "audit", "-k", "eq8-sign", "--out", "../review"]
    done = subprocess.run(command, cwd=tmp_path / "site", capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"eq8-sign" in (tmp_path / "review" / "claims.json").read_bytes()


@pytest.mark.parametrize("name", physaudit.__all__)
def test_every_public_name_is_documented(name):
    assert getattr(physaudit, name).__doc__


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_refuses_nonsense_in_one_line(cli, command):
    assert cli(command, "--help").out.startswith("Usage: physaudit")
    refused = cli(command, "--no-such-option")
    assert (refused.status, refused.err.count("\n")) == (2, 1)


def test_help_imports_nothing_heavy():
    program = (
        "import atexit, sys; from physaudit.cli.main import main\n"
        "atexit.register(lambda: print({'numpy', 'sympy', 'lark', 'rich'} & set(sys.modules)))\n"
        "main(['--help'])"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert done.stdout.splitlines()[-1] == b"set()"
