"""`physaudit vet`."""

from typing import Any

import click

from physaudit.cli.output import NEGATIVE, POSITIVE, json_option, progress, seed_option, show
from physaudit.errors import InputError


@click.command()
@click.argument("fitness", required=False)
@click.option(
    "--as",
    "kind",
    type=click.Choice(["conserved", "hamiltonian", "lagrangian", "constraint", "explicit"]),
    help="The kind of law that it should find.  [default: what a built-in fitness seeks]",
)
@click.option("--lower-is-better", is_flag=True, help="Your function is a loss.")
@click.option("--system", "systems", multiple=True, metavar="NAME", help="Try only this system.")
@click.option("--all", "every", is_flag=True, help="Set all built-in fitnesses side by side.")
@click.option("--out", metavar="DIR", help="Also write a Markdown report there.")
@seed_option
@json_option
def command(
    fitness: str | None, every: bool, out: str | None, seed: int, as_json: bool, **options: Any
) -> int:
    """Look for ways to fool a fitness function.

    FITNESS is a built-in name, or path.py:function with the arguments (formula, values, rates,
    pairs). It is tried on systems whose laws are known, and each finding comes with a witness.
    """
    if every and (fitness or any(options.values())):
        raise InputError("--all takes no FITNESS, --as, --lower-is-better or --system")
    if not (every or fitness):
        raise InputError("name a built-in fitness or a path.py:function, or give --all")

    from physaudit.checks.comparison import Comparison, compare_built_in
    from physaudit.checks.vetting import vet

    with progress() as report:
        result = vet(fitness, seed=seed, progress=report, **options) if fitness else None
        comparison = Comparison((result,)) if result else compare_built_in(seed, report)
    if out:
        click.echo(f"wrote {comparison.write(out)}", err=True)
    show(result or comparison, as_json)
    return NEGATIVE if result and not result.sound else POSITIVE
