"""The entry point: finds the command, and turns bad input into one line and status 2."""

import io
import sys
from importlib import import_module
from typing import NoReturn

import click

from physaudit.cli.output import BAD_INPUT, INTERRUPTED
from physaudit.errors import InputError

COMMANDS = ("audit", "score", "evolve", "inspect", "check", "equiv", "discover", "conform", "vet",
            "data")  # fmt: skip


class Commands(click.Group):
    """Each command is the `command` of the module that bears its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"physaudit.cli.{cmd_name}").command
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="physaudit")
def physaudit() -> None:
    """Verify and audit methods that discover physical laws from data.

    Exit status: 0 yes, 1 no, 2 bad input, 3 undecided.
    """


def main(arguments: list[str] | None = None) -> NoReturn:
    """Run one command and exit with its status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # θ must not crash an ASCII terminal
    try:
        sys.exit(physaudit.main(arguments, prog_name="physaudit", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(BAD_INPUT)
    except click.ClickException as error:
        _refuse(error.format_message())
    except (InputError, OSError) as error:
        _refuse(str(error))
    except click.Abort:
        sys.exit(INTERRUPTED)


def _refuse(message: str) -> NoReturn:
    click.echo(f"physaudit: {' '.join(message.split())}", err=True)
    sys.exit(BAD_INPUT)
