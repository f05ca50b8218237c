"""`physaudit data`."""

import click

from physaudit.cli.output import POSITIVE, json_option, progress, show


@click.group()
def command() -> None:
    """Get the public recordings."""


@command.command()
@click.option(
    "--data-dir", metavar="DIR", help="Where they go.  [default: PHYSAUDIT_DATA, or a cache]"
)
@click.option("--url", metavar="URL", help="A mirror; or set PHYSAUDIT_DATA_URL.")
@json_option
def fetch(data_dir: str | None, url: str | None, as_json: bool) -> int:
    """Download Schmidt and Lipson's and IBM's recordings, and verify their checksums."""
    from physaudit.recordings.datasets import fetch_data

    with progress() as report:
        result = fetch_data(data_dir, url, report)
    show(result, as_json)
    return POSITIVE
