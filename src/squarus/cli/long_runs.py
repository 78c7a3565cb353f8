"""The options of a count that may run for long, and the printing of its estimate."""

import functools
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from squarus.cli.options import threads_option, with_options
from squarus.running.runner import Estimate, RunOptions, Settings
from squarus.running.units import format_bytes, format_seconds

_log = logging.getLogger(__name__)

_OPTIONS = (
    threads_option,
    click.option(
        "--memory",
        metavar="SIZE",
        help="Stay under this much memory, such as 512M or 8G.  [default: what is available]",
    ),
    click.option(
        "--checkpoint",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Save progress here, and resume from it.  [default: in your state folder]",
    ),
    click.option(
        "--scratch",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="FOLDER",
        help="Keep here what doesn't fit in memory.  [default: beside the checkpoint]",
    ),
    click.option("--cluster", metavar="ADDRESS", help="Run on the Dask scheduler at this address."),
    click.option("--estimate", is_flag=True, help="Print the expected time and space, and stop."),
    click.option("--double-check", is_flag=True, help="Count again by an independent route."),
)


def long_run_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options. `command` receives them as `options: RunOptions` and `estimate: bool`."""

    @functools.wraps(command)
    def gathered(**arguments: Any) -> None:
        names = RunOptions.__annotations__.keys() & arguments.keys()
        options = {name: arguments.pop(name) for name in names}
        if arguments["estimate"] and arguments.get("output"):
            _log.info("This is only an estimate, so %s is not written.", arguments["output"])
        Settings(**options)  # A bad option is refused before a prompt asks for anything.
        # Dask logs a traceback on losing its scheduler, which the run reports in one line.
        logging.getLogger("distributed.client").disabled = True
        command(options=options, **arguments)

    return with_options(_OPTIONS, gathered)


def print_estimate(estimate: Estimate) -> None:
    """Print what `--estimate` asked for."""
    click.echo(f"Time:   {format_seconds(estimate.seconds)}")
    click.echo(f"Memory: {format_bytes(estimate.memory)}")
    if estimate.disk:
        click.echo(f"Disk:   {format_bytes(estimate.disk)}")
    if not estimate.fits:
        click.echo("That is more than it may use here, so it would be refused.", err=True)
