"""`physaudit check`."""

from typing import Any

import click

from physaudit.cli.output import STATUS_OF_VERDICT, TAKES_FORMULAS, json_option, seed_option, show
from physaudit.cli.reading import reading_options


@click.command(context_settings=TAKES_FORMULAS)
@click.argument("formula")
@click.argument("file", required=False)
@click.option(
    "--as",
    "kind",
    type=click.Choice(["conserved", "hamiltonian", "lagrangian", "constraint"]),
    help="The kind of law. A constraint is a formula that is zero.",
)
@click.option("--target", metavar="COL", help="Or: the column that the formula predicts.")
@click.option("--system", metavar="NAME", help="In place of FILE: a system of the catalogue.")
@click.option("--rates", metavar="'x=v; v=-k*x'", help="In place of FILE: each variable's rate.")
@click.option("--lagrangian", metavar="L", help="In place of FILE: the system's Lagrangian.")
@click.option("--fit", default="", metavar="K,C", help="Parameters to fit on half of the rows.")
@click.option(
    "--tolerance",
    type=float,
    metavar="SHARE",
    help="The model error allowed, against how much the law's terms vary.  [default: 0.05]",
)
@click.option(
    "--time-limit", default=10.0, show_default=True, metavar="S", help="For a proof or a fit."
)
@click.option("--report", metavar="DIR", help="Write a Markdown review with plots.")
@reading_options
@seed_option
@json_option
def command(formula: str, file: str | None, as_json: bool, **options: Any) -> int:
    """Check a law against a recording or against equations.

    The verdict is holds (status 0), fails or trivial (1), or undecided (3).
    """
    from physaudit.formula.parser import parse

    law = parse(formula)  # a bad formula is refused before numpy is loaded

    from physaudit.checks.law import check

    result = check(law, file, **options)
    show(result, as_json)
    return STATUS_OF_VERDICT[result.verdict]
