"""The options of every command that draws shapes, cuts or tilings."""

import functools
from collections.abc import Callable
from typing import Any, cast

import click

from squarus.cli.options import choice, with_options
from squarus.drawing.options import PictureOptions, check_picture_options
from squarus.drawing.page import STYLES

_OPTIONS = {
    "title": click.option("--title", help="Words above a picture."),
    "columns": click.option(
        "--columns", type=click.IntRange(min=1), metavar="N", help="Figures in a picture's row."
    ),
    "style": click.option(
        "--style",
        type=choice(*STYLES),
        help="outline draws each piece as one closed black line.  [default: color]",
    ),
    "cell_size": click.option(
        "--cell-size", metavar="LENGTH", help="A cell's side: 10mm, 1cm, 0.5in, or 28 for pixels."
    ),
    "line_width": click.option(
        "--line-width", metavar="LENGTH", help="The width of outlines, such as 0.02mm for a cutter."
    ),
    "cell_lines": click.option(
        "--cell-lines/--no-cell-lines",
        default=None,
        help="Draw faint lines between a piece's cells.  [default: in color only]",
    ),
    "labels": click.option(
        "--labels/--no-labels",
        default=None,
        help="Write letters, captions and the usual title.  [default: labels]",
    ),
}


def picture_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of `draw`, and pass those given to `command` as the dict `picture`."""

    @functools.wraps(command)
    def gathered(**options: Any) -> None:
        given = {name: value for name in _OPTIONS if (value := options.pop(name)) is not None}
        check_picture_options(options["output"], cast(PictureOptions, given))
        command(picture=given, **options)

    return with_options(_OPTIONS.values(), gathered)
