"""The options of every command that reads shapes, and reading many files of which some are bad."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import click

from squarus.cli.options import choice, with_options
from squarus.formats.grids import READINGS, TONES
from squarus.printable import printable_lines
from squarus.refusals import RefusalError

EXIT_BAD_INPUT = 2


def _value_or_color(text: str) -> float | str:
    for number in int, float:
        try:
            return number(text)
        except ValueError:
            continue
    return text


_OPTIONS = {
    "read_as": click.option(
        "--read-as", type=choice(*READINGS), help="Settle text that can be read in two ways."
    ),
    "background": click.option(
        "--background",
        type=_value_or_color,
        metavar="VALUE|COLOR",
        help="The empty value, or a picture's empty color.",
    ),
    "threshold": click.option(
        "--threshold", type=float, metavar="N", help="Split a picture at this gray level."
    ),
    "tones": click.option(
        "--tones",
        type=choice(*TONES),
        default="auto",
        show_default=True,
        help="Split a picture into two tones, or keep all its colors. auto splits only clean "
        "photographs and anti-aliased drawings.",
    ),
}


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of `read_grids`, and pass them to `command` as the dict `reading`."""

    @functools.wraps(command)
    def gathered(**options: Any) -> None:
        command(reading={name: options.pop(name) for name in _OPTIONS}, **options)

    return with_options(_OPTIONS.values(), gathered)


class Sources:
    """Goes on past a bad file among several. Leaving the block then exits with status 2."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names
        self._failures = 0

    def __enter__(self) -> Sources:
        return self

    def __exit__(self, kind: Any, *_: Any) -> None:
        if self._failures and kind is None:
            click.get_current_context().exit(EXIT_BAD_INPUT)

    def each[Result](self, read: Callable[[str], Result]) -> Iterator[Result]:
        """Yield what `read` makes of each good source, and report the others."""
        for name in self._names:
            try:
                yield read(name)
            except (RefusalError, OSError, ModuleNotFoundError) as error:
                self._failures += 1
                if self._failures == len(self._names):
                    raise
                cause = f"{name}: {error.strerror}" if isinstance(error, OSError) else error
                click.echo(printable_lines(f"Error: {cause}"), err=True)
