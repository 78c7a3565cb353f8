"""What `cut` and `tile` share: a board, their options, counts of each kind, and a stream."""

import json
import os
import re
import sys
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

import click
import numpy as np

from squarus.cover.board import BoardLike
from squarus.formats.files import format_of, text_output
from squarus.refusals import RefusalError
from squarus.running.progress import watching
from squarus.running.runner import RunOptions, keeping_checkpoint
from squarus.shapes.kinds import Kind
from squarus.text.sizes import parse_size
lazy from squarus.formats.reading import read_grid

KIND_WORDS: dict[Kind, str] = {
    "one-sided": "up to rotation",
    "free": "up to rotation and reflection",
    "fixed": "in all",
}
FILE_FORMATS = ("text", "json", "picture")

flips_option = click.option(
    "--flips/--no-flips", default=True, help="Let pieces be mirrored.  [default: flips]"
)
limit_option = click.option(
    "--limit", type=click.IntRange(1, sys.maxsize), metavar="N", help="List at most so many."
)


def read_board(text: str, reading: Mapping[str, Any]) -> BoardLike:
    """Return a size as it is, or else the grid of a file, a name, a key or art."""
    if parse_size(text):
        return text
    if re.fullmatch(r"-?[0-9]+([xX,\s]-?[0-9]*)*", text) and not os.path.lexists(text):
        raise RefusalError(f"write the board as ROWSxCOLUMNS, as in 6x6, not {text!r}")
    return np.not_equal(read_grid(text, colors=False, **reading), 0)


def asks_for_long_run(options: RunOptions) -> bool:
    """Tell whether any option is given that only a count takes."""
    return any(value for name, value in options.items() if name != "threads")


def write_counts(
    count: Callable[[], Mapping[Kind, int]],
    kind: Kind | None,
    output: Path | None,
    output_format: str | None,
) -> None:
    """Write the count of one kind or of all. An output that can't be made fails before `count`."""
    text_format = format_of(output, output_format, ("text", "json"))
    with keeping_checkpoint(), text_output(output) as file:
        counts = {kind: count()[kind]} if kind else count()
        if text_format == "json":
            file.write(json.dumps({each: str(number) for each, number in counts.items()}) + "\n")
        elif kind:
            file.write(f"{counts[kind]}\n")
        else:
            file.writelines(f"{counts[each]} {words}\n" for each, words in KIND_WORDS.items())


def streamed[Item](found: Generator[Item], is_printed: bool) -> Generator[Item]:
    """Close a search with the command, which takes its bar down before any message of failure."""
    context = click.get_current_context()
    if is_printed and sys.stdout.isatty():  # A bar would break into the list.
        context.with_resource(watching(lambda title: nullcontext(lambda fraction: None)))
    return context.with_resource(closing(found))
