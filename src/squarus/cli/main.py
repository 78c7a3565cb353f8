"""The `squarus` command: finds the subcommand, guards its inputs, and words its failures."""

import copy
import errno
import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any
lazy import difflib

import click

from squarus.cli import COMMANDS, process
from squarus.cli.progress import terminal_progress
from squarus.formats.files import check_not_an_input
from squarus.printable import printable_lines
from squarus.refusals import RefusalError
from squarus.running.progress import watching

EXIT_INTERRUPTED = 130
EXIT_CLOSED_PIPE = 141


class _Failure(click.ClickException):
    """Bad input, or a job that is out of reach."""

    exit_code = 2


class _Commands(click.Group):
    """Loads `squarus.cli.NAME.command` only when NAME is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            near = difflib.get_close_matches(cmd_name, COMMANDS)
            if near and not ctx.resilient_parsing:
                ctx.fail(f"No such command {cmd_name!r}. Did you mean {near[0]!r}?")
            return None
        command: click.Command = importlib.import_module(f"squarus.cli.{cmd_name}").command
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command and (callback := command.callback):
            command = copy.copy(command)
            command.callback = partial(_run_job, callback)
        return name, command, rest

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _short_failures():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _short_failures():
            return super().invoke(ctx)


def _run_job(callback: Callable[..., None], /, **values: Any) -> None:
    """Do for every command what none should have to remember."""
    context = click.get_current_context()
    check_not_an_input(values.get("output"), _inputs(context))
    # A process of our own passes what it wants around the job.
    with (context.obj or nullcontext)(), watching(terminal_progress):
        try:
            callback(**values)
        except click.exceptions.Exit:
            sys.stdout.flush()
            raise
        sys.stdout.flush()


def _inputs(context: click.Context) -> Iterator[Any]:
    """Yield the values of the arguments, and of the options but -o that name a file."""
    for parameter in context.command.params:
        names_file = isinstance(parameter.type, click.Path) or "FILE" in (parameter.metavar or "")
        if parameter.name != "output" and (names_file or isinstance(parameter, click.Argument)):
            value = context.params.get(parameter.name or "")
            yield from value if isinstance(value, tuple) else [value]


@contextmanager
def _short_failures() -> Iterator[None]:
    """Turn each failure that is no bug of ours into a message and an exit code."""
    try:
        yield
    except KeyboardInterrupt:
        click.echo("Stopped.", err=True)
        raise click.exceptions.Exit(EXIT_INTERRUPTED) from None
    except BrokenPipeError:
        raise click.exceptions.Exit(EXIT_CLOSED_PIPE) from None
    except click.ClickException as error:
        vars(error)["message"] = printable_lines(error.message)
        raise
    except Exception as error:
        if (cause := _cause(error)) is None:
            raise
        raise _Failure(printable_lines(cause)) from error


def _cause(error: Exception) -> str | None:
    """Return what to tell the user, or None for a bug."""
    match error:
        case OSError(errno=errno.EBADF, filename=None):
            return "standard input or output is closed"
        case OSError():
            place = f"{error.filename}: " if error.filename else ""
            return f"{place}{error.strerror or error}"
        case MemoryError():
            return str(error) or "out of memory"
        # Python's own errors name the module. Ours say which extra to install.
        case RefusalError() | ModuleNotFoundError(name=None):
            return str(error)
    # Failed self-checks raise this class itself, where a bug raises ZeroDivisionError or the like.
    return str(error) if type(error) is ArithmeticError else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="squarus")
def squarus() -> None:
    """Exact answers about shapes on a square grid.

    \b
    Examples:
      squarus count 20
      squarus list 5
      squarus cut 6x6
    """


def main() -> None:
    """Run the command as a process of its own."""
    process.run(squarus)
