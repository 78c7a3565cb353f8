"""`squarus draw`: show shapes, or convert them to another format."""

import os
from pathlib import Path
from typing import Any

import click

from squarus.cli.options import format_option, output_option
from squarus.cli.pictures import picture_options
from squarus.cli.sources import Sources, reading_options
from squarus.formats.reading import read_grids
from squarus.formats.writing import FILE_FORMATS, TEXT_FORMATS
from squarus.output.converting import check_conversion, convert
from squarus.shapes.named_grids import Grids
from squarus.text.sizes import parse_size
lazy from squarus.cover.board import board_grid


def _read(source: str, reading: dict[str, Any]) -> Grids:
    if parse_size(source) and not os.path.lexists(source):
        return Grids(source, [board_grid(source)], str)
    return read_grids(source, **reading).unpacked()


@click.command("draw")
@click.argument("sources", metavar="KEY_OR_FILE...", nargs=-1, required=True)
@format_option(*TEXT_FORMATS)
@output_option(FILE_FORMATS)
@click.option("--colors/--no-colors", default=True, help="Keep the cells' values.  [default: keep]")
@reading_options
@click.option("--names", is_flag=True, help="In a picture, say where each shape came from.")
@picture_options
def command(
    sources: tuple[str, ...],
    output_format: str | None,
    output: Path | None,
    colors: bool,
    reading: dict[str, Any],
    names: bool,
    picture: dict[str, Any],
) -> None:
    """Draw shapes as text art or as a picture, or convert them.

    \b
    Examples:
      squarus draw 2x3-cc
      squarus draw 3x5 P U V --names -o puzzle.svg
      squarus draw task.json --names -o task.svg
      squarus draw F --style outline --cell-size 10mm -o f.tex
      squarus draw glider.cells --format rle
    """
    picture["names"] = names
    check_conversion(output, output_format, picture)
    with Sources(sources) as given:
        files = [*given.each(lambda source: _read(source, reading))]
        convert(files, output, output_format, colors=colors, **picture)
