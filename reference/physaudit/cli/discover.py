"""`physaudit discover`."""

from typing import Any

import click

from physaudit.cli.output import STATUS_OF_VERDICT, json_option, progress, seed_option, show, warn
from physaudit.cli.reading import reading_options


@click.command()
@click.argument("file")
@click.option("--find", metavar="KIND", help="conserved, hamiltonian, lagrangian or constraint.")
@click.option("--target", metavar="COL", help="Find a formula for this column instead.")
@click.option("--time-limit", metavar="S", type=float, help="[default: 10 for a target, else 30]")
@click.option("--restarts", metavar="N", type=int, help="Bound the work, not the time: repeatable.")
@click.option("--jobs", metavar="N", type=int, default=1, help="Processes to search with.")
@click.option("--report", metavar="DIR", help="Write a page with plots there.")
@reading_options
@seed_option
@json_option
def command(file: str, as_json: bool, **options: Any) -> int:
    """Find the law in a recording.

    A law is found only if it passes check on rows that the search never saw. The search stops at
    the noise floor; the time limit or Ctrl-C keeps the best so far. With --target, --vars names
    the columns that the formula may use.
    """
    from physaudit.discovery.finder import discover

    with progress() as report:
        result = discover(file, progress=report, **options)
    for message in result.warnings:
        warn(message)
    show(result, as_json)
    return STATUS_OF_VERDICT[result.verdict]
