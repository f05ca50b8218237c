"""`physaudit score`."""

from typing import Any

import click

from physaudit.cli.output import POSITIVE, TAKES_FORMULAS, UNDECIDED, json_option, show, warn
from physaudit.cli.reading import reading_options


@click.command(context_settings=TAKES_FORMULAS)
@click.argument("fitness")
@click.argument("formula")
@click.argument("file")
@click.option("--target", metavar="COL", help="The column that the formula predicts, for mse.")
@click.option(
    "--precision",
    type=click.Choice(["float", "ball", "exact"]),
    default="float",
    show_default=True,
    help="float64, certified 256-bit balls, or exact numbers (slow).",
)
@reading_options
@json_option
def command(fitness: str, formula: str, file: str, as_json: bool, **options: Any) -> int:
    """Score a formula on a recording.

    FITNESS is mse, pairing, ratio-plus, ratio-minus, lfit, hfit or grouped. If any row is
    undefined there is no value, and the status is 3.
    """
    from physaudit.fitness.scoring import score

    result = score(fitness, formula, file, **options)
    for message in result.warnings:
        warn(message)
    show(result, as_json)
    return UNDECIDED if result.value is None else POSITIVE
