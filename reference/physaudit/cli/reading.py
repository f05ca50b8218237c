"""The options of every command that reads a file. They are `load`'s keyword arguments."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

_OPTIONS = [
    click.option("--time", metavar="COL", help="The column that holds the time."),
    click.option("--rate", metavar="HZ", type=float, help="Rows per unit of time, if none does."),
    click.option("--run", metavar="COL", help="The column that tells runs apart."),
    click.option("--runs", metavar="1,3", help="Use only these runs."),
    click.option("--coords", metavar="Q:V,..", help="Coordinates; a velocity left out is Q_dot."),
    click.option("--canonical", is_flag=True, help="The second of each pair is a momentum."),
    click.option("--vars", metavar="X,Y", help="State variables that form no such pairs."),
    click.option("--let", metavar="NAME=FORMULA", multiple=True, help="Define a column."),
    click.option("--angles", metavar="A,B", help="Angles to unwrap; A:deg or A:rad sets the unit."),
    click.option("--window", metavar="T0:T1", help="Use only this span of time in each run."),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or from 1."),
    click.option(
        "--derivatives",
        type=click.Choice(["spline", "central"]),
        default="spline",
        show_default=True,
        help="How rates are estimated for a fitness.",
    ),
]


def reading_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
