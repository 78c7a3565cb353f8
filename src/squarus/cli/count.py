"""`squarus count`: how many polyominoes there are."""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from squarus.cli.filters import filter_options
from squarus.cli.long_runs import long_run_options, print_estimate
from squarus.cli.options import choice, format_option, kind_option, output_option
from squarus.counting.family_sums import MOTION_NAMES
from squarus.properties.layouts import FORMATS
from squarus.properties.question import BY_NAMES, By
from squarus.properties.table import PolyominoCounts
from squarus.refusals import RefusalError
from squarus.running.runner import RunOptions

PROMPT = "Size (q to quit): "


def _not_a_size(text: str) -> RefusalError:
    return RefusalError(
        f"{text.strip()!r} isn't a size: give a whole number from 0, such as 12, "
        "or a range, such as 1..20"
    )


def _parse_sizes(text: str) -> range:
    found = re.fullmatch(r"\s*\+?(\d{1,99})\s*(?:(?:\.\.|-)\s*(\d{1,99})\s*)?", text)
    if not found or int(found[1]) > int(found[2] or found[1]):
        raise _not_a_size(text)
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def _read_line() -> str:
    """Ask for a line. Only answers go to standard output, unless that is the terminal too."""
    if sys.stdin.isatty() and sys.stdout.isatty():
        # Importing it gives `input` line editing and history. Windows has them without.
        with suppress(ImportError):
            import readline  # noqa: F401
        return input(PROMPT)
    click.echo(PROMPT, nl=False, err=True)
    return input()


def _prompt(answer: Callable[[range], None]) -> None:
    """Answer sizes until `q`."""
    while True:
        try:
            entry = _read_line().strip("\ufeff \t\r\n")
            if entry.lower() in ("q", "quit", "exit"):
                return
            if entry:
                answer(_parse_sizes(entry))
        except EOFError:
            click.echo(err=True)
            return
        except RefusalError as error:
            click.echo(error, err=True)
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)


class _Command(click.Command):
    """Takes "-3" for a wrong size, and not for an unknown option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        typed = list(args)
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if re.match(r"-\d", name := error.option_name):
                raise _not_a_size(next((w for w in typed if w.startswith(name)), name)) from None
            raise


@click.command(cls=_Command)
@click.argument("sizes", required=False)
@kind_option(default=None)
@filter_options
@click.option("--by", type=choice(*BY_NAMES), help="Print a table of the counts by this property.")
@click.option("--classes", is_flag=True, help="Also count each symmetry class: --by symmetry.")
@click.option(
    "--unchanged-by",
    type=choice(*MOTION_NAMES),
    help="Count the fixed polyominoes that this motion maps onto themselves.",
)
@format_option(*FORMATS)
@output_option(FORMATS)
@long_run_options
def command(
    sizes: str | None,
    by: By | None,
    classes: bool,
    output_format: str | None,
    output: Path | None,
    estimate: bool,
    options: RunOptions,
    **wanted: Any,
) -> None:
    """Count the polyominoes of a size, or of a range such as 1..20.

    The kind is free unless you say otherwise. Without SIZES, it asks for them until you type q.

    \b
    Examples:
      squarus count 20
      squarus count 1..30 --kind fixed --format bfile
      squarus count 0..30 --no-holes -o b000104.txt
      squarus count 10 --within 3x4 --symmetry axis
      squarus count 14 --by perimeter
      squarus count 1..30 --by kind
      squarus count 12 --classes
    """
    if classes and by not in (None, "symmetry"):
        raise RefusalError(f"give --classes or --by {by}, not both; --symmetry picks one class")
    if output and sizes is None:
        raise RefusalError("-o needs a size or a range, such as 1..20")
    wanted |= {**options, "by": "symmetry" if classes else by}

    def answer(sizes: range) -> None:
        counts = PolyominoCounts(sizes, **wanted)
        if estimate:
            print_estimate(counts.estimate())
        elif output:
            counts.save(output, output_format)
        else:
            counts.print(output_format or FORMATS[0])

    if sizes is None:
        PolyominoCounts(0, **wanted)  # Bad options are refused before the prompt.
        _prompt(answer)
    else:
        answer(_parse_sizes(sizes))
