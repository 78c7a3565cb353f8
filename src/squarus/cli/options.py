"""Options that mean the same in every command."""

from collections.abc import Callable, Reversible, Sequence
from pathlib import Path
from typing import Any

import click

from squarus.formats.files import extensions_of
from squarus.shapes.kinds import KINDS, MATCH_KINDS


def with_options(
    options: Reversible[Callable[[Any], Any]], command: Callable[..., None]
) -> Callable[..., None]:
    """Return `command` with `options`, which its help lists in this order."""
    for option in reversed(options):
        command = option(command)
    return command


def choice(*words: str) -> click.Choice[str]:
    """Return a choice among `words`, typed in any letter case."""
    return click.Choice(words, case_sensitive=False)


def kind_option(default: str | None = "free") -> Callable[[Any], Any]:
    """Return the `--kind` option."""
    return click.option(
        "--kind",
        type=choice(*KINDS),
        default=default,
        show_default=True,
        help="Which are the same: after any motion, after turning, or only after moving.",
    )


def format_option(*formats: str) -> Callable[[Any], Any]:
    """Return the `--format` option, passed as `output_format`; it is None when not given."""
    return click.option(
        "--format",
        "output_format",
        type=choice(*formats),
        help=f"How to write the result.  [default: {formats[0]}]",
    )


def output_option(formats: Sequence[str]) -> Callable[[Any], Any]:
    """Return the `-o` option for a command that writes files in these `formats`."""
    return click.option(
        "-o",
        "--output",
        type=click.Path(dir_okay=False, path_type=Path),
        help=f"Write to this file, in the format of its extension: {extensions_of(formats)}.",
    )


match_kind_option = click.option(
    "--kind",
    type=choice(*MATCH_KINDS),
    default="free",
    show_default=True,
    help="Which are the same: after any motion, after turning, only after moving, "
    "or after flipping in either axis or both.",
)

colors_option = click.option("--colors", is_flag=True, help="The cells' values must match too.")

top_option = click.option(
    "--top", type=click.IntRange(min=1), metavar="N", help="Report only the N commonest shapes."
)

threads_option = click.option(
    "--threads", type=click.IntRange(min=1), metavar="N", help="Threads to use.  [default: all]"
)
