"""Fixtures that all tests share."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from physaudit.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def outside_data():
    """The folder of recordings that are not part of the project."""
    folder = os.environ.get("PHYSAUDIT_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs outside recordings: point PHYSAUDIT_DATA at a copy")
    return Path(folder)


@pytest.fixture
def cli(capsys):
    """Run a command in this process. Gives its status, out, err and, after --json, json."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        document = json.loads(out) if "--json" in arguments and out else None
        return SimpleNamespace(status=stop.value.code or 0, out=out, err=err, json=document)

    return run
