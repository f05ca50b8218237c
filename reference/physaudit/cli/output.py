"""What all commands share: exit statuses, `--json`, `--seed` and progress."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import click

POSITIVE, NEGATIVE, BAD_INPUT, UNDECIDED, INTERRUPTED = 0, 1, 2, 3, 130
JSON_VERSION = 1

STATUS_OF_VERDICT = {
    **dict.fromkeys(["holds", "equivalent", "found"], POSITIVE),
    **dict.fromkeys(["fails", "trivial", "different", "none"], NEGATIVE),
    "undecided": UNDECIDED,
}

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Seed of random work."
)

# With these settings a formula may begin with a minus sign, as in `-x^2`.
TAKES_FORMULAS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


class Result(Protocol):
    """What a command's Python function returns. `str` gives the text for people."""

    def to_json(self) -> dict[str, Any]: ...


def show(result: Result, as_json: bool) -> None:
    """Print a result on standard output."""
    if as_json:
        document = {"version": JSON_VERSION, **result.to_json()}
        click.echo(json.dumps(document, indent=2, allow_nan=False))
    else:
        click.echo(str(result))


def warn(message: str) -> None:
    click.echo(f"warning: {message}", err=True)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A function that shows the latest state of a long job on standard error.

    A terminal gets one line that is rewritten; a log gets at most one line a second.
    """
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("") as status:
            yield lambda message: status.update(Text(message, overflow="ellipsis", no_wrap=True))
        return

    due = 0.0

    def log(message: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            click.echo(message, err=True)
            due = time.monotonic() + 1

    yield log
