"""`physaudit equiv`."""

from typing import Any

import click

from physaudit.cli.output import STATUS_OF_VERDICT, TAKES_FORMULAS, json_option, seed_option, show


@click.command(context_settings=TAKES_FORMULAS)
@click.argument("first", metavar="F")
@click.argument("second", metavar="G")
@click.option(
    "--up-to",
    type=click.Choice(["scale", "affine", "function", "gauge"]),
    help="Allow F = a*G; F = a*G + b; F = g(G) or G = g(F); or F = G + a total time derivative.",
)
@click.option(
    "--vars", "variables", default="", metavar="X,Y", help="The variables; the rest are parameters."
)
@click.option("--coords", default="", metavar="Q:V,...", help="Coordinates and their velocities.")
@click.option("--positive", default="", metavar="A,B", help="Symbols that are above zero.")
@click.option("--time-limit", default=10.0, show_default=True, metavar="S", help="In seconds.")
@seed_option
@json_option
def command(first: str, second: str, as_json: bool, **options: Any) -> int:
    """Decide whether two formulas are the same law.

    The answer is a proof that they agree wherever both are defined, with the map between them; or
    a point at which they differ; or "undecided".
    """
    from physaudit.checks.equivalence import equiv

    result = equiv(first, second, **options)
    show(result, as_json)
    return STATUS_OF_VERDICT[result.verdict]
