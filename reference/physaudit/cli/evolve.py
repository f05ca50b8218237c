"""`physaudit evolve`."""

from typing import Any

import click

from physaudit.cli.output import POSITIVE, UNDECIDED, json_option, progress, seed_option, show
from physaudit.cli.reading import reading_options


@click.command()
@click.argument("file", required=False)
@click.option("--target", metavar="COL", help="The column to predict, for mse.")
@click.option("--fitness", metavar="NAME", default="mse", show_default=True, help="As in score.")
@click.option("--population", type=int, help="Formulas in each generation.  [default: 10000]")
@click.option("--generations", type=int, help="Rounds of breeding.  [default: 70]")
@reading_options
@seed_option
@json_option
def command(file: str | None, as_json: bool, **options: Any) -> int:
    """Run the textbook genetic algorithm.

    With no FILE it runs the tutorial's task. To find a law, use discover.
    """
    from physaudit.genetic.tasks import evolve

    given = {name: value for name, value in options.items() if value is not None}
    with progress() as report:
        result = evolve(file, progress=report, **given)
    show(result, as_json)
    return UNDECIDED if result.fitness is None else POSITIVE
