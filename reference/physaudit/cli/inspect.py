"""`physaudit inspect`."""

from typing import Any

import click

from physaudit.cli.output import POSITIVE, json_option, show
from physaudit.cli.reading import reading_options


@click.command()
@click.argument("file")
@click.option("--plot", metavar="OUT.png", help="Also draw the columns.")
@reading_options
@json_option
def command(file: str, plot: str | None, as_json: bool, **options: Any) -> int:
    """Say what was understood of a file."""
    from physaudit.recordings.inspection import inspect

    result = inspect(file, **options)
    if plot:
        from physaudit.review.recording_plot import plot_recording

        click.echo(f"Plot: {plot_recording(result.recording, plot)}", err=True)
    show(result, as_json)
    return POSITIVE
