"""`physaudit audit`."""

from typing import Any

import click

from physaudit.cli.output import NEGATIVE, POSITIVE, json_option, show


@click.command()
@click.argument("folder", required=False)
@click.option("--out", metavar="DIR", help="Where the review goes.  [default: reports]")
@click.option("--data-dir", metavar="DIR", help="A copy of the recordings; or set PHYSAUDIT_DATA.")
@click.option("--full", is_flag=True, help="Also run the long campaigns, which take minutes.")
@click.option("--jobs", type=click.IntRange(min=1), help="Processes for seed campaigns.")
@click.option("-k", "only", metavar="ID", help="Run only the claims that match, as pytest's -k.")
@json_option
def command(folder: str | None, as_json: bool, **options: Any) -> int:
    """Check the claims of both sources, and write the review.

    With FOLDER, run your own audit modules there instead. Nothing is downloaded.
    """
    from physaudit.review.runner import audit

    result = audit(folder, **options)
    show(result, as_json)
    return POSITIVE if result.green else NEGATIVE
