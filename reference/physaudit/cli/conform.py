"""`physaudit conform`."""

from typing import Any

import click

from physaudit.cli.output import NEGATIVE, POSITIVE, json_option, progress, seed_option, show, warn


@click.command()
@click.argument("fitness")
@click.argument("implementation", nargs=-1, required=True, metavar="path.py:function | -- COMMAND")
@click.option("--known-failures", metavar="FILE", help="Ids of findings or cases to excuse.")
@click.option("--report", metavar="FILE.md", help="Also write a Markdown report.")
@click.option("--examples", default=50, show_default=True, help="Random cases after the vectors.")
@click.option("--timeout", default=10.0, show_default=True, help="Seconds for each answer.")
@seed_option
@json_option
def command(fitness: str, implementation: tuple[str, ...], as_json: bool, **options: Any) -> int:
    """Test your implementation of a fitness, and diagnose it.

    FITNESS is mse, pairing, ratio-plus, ratio-minus, lfit, hfit or grouped; or genetic, for the
    operators of the genetic algorithm. A Python function is called as

    \b
        function(formula, values, rates, pairs)

    with a sympy expression, two dicts of arrays and a list of (coordinate, velocity) names. It
    returns NaN if any row is undefined. For mse, the measured column is values["y"]. A COMMAND
    speaks JSON lines, as docs/oracle.md describes.
    """
    from physaudit.oracle.conformance import conform

    first, *others = implementation
    is_function = not others and ".py:" in first
    with progress() as update:
        result = conform(
            fitness, first if is_function else implementation, progress=update, **options
        )
    for message in result.warnings:
        warn(message)
    show(result, as_json)
    return POSITIVE if result.conforms else NEGATIVE
