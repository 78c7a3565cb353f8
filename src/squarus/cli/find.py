"""`squarus find`: every place in grids where a shape fits."""

import os
from pathlib import Path
from typing import Any

import click

from squarus.cli.options import colors_option, format_option, match_kind_option, output_option
from squarus.cli.reports import write_report
from squarus.cli.sources import Sources, reading_options
from squarus.formats.grids import NamedGrid
from squarus.formats.places import FORMATS
from squarus.formats.reading import read_grid, read_grids
from squarus.matching.placements import Placements, find
from squarus.output.shape_report import Report, check_output
from squarus.refusals import RefusalError
from squarus.shapes.kinds import MatchKind


@click.command("find")
@click.argument("shape")
@click.argument("sources", metavar="FILE...", nargs=-1, required=True)
@match_kind_option
@colors_option
@click.option("--count", is_flag=True, help="Print only how many there are.")
@reading_options
@format_option(*FORMATS)
@output_option(FORMATS)
def command(
    shape: str,
    sources: tuple[str, ...],
    kind: MatchKind,
    colors: bool,
    count: bool,
    reading: dict[str, Any],
    output_format: str | None,
    output: Path | None,
) -> None:
    """Print every placement of SHAPE in the files whose cells are all filled.

    Each has the (row, column) of the top left of its box, from 0, and the motion that turns SHAPE
    into it. SHAPE is a file, a key, art or the name of a piece.

    \b
    Examples:
      squarus find '##./.##' task.json
      squarus find F board.txt --kind one-sided --count
      squarus find sprite.png level.png --colors --format csv
    """
    check_output(Placements, output, output_format)
    if count and (output or output_format):
        raise RefusalError("--count prints one number; leave out --format and -o")
    # Art or a key that is typed in is no file, so has no background to name.
    options = reading if os.path.lexists(shape) or shape == "-" else {}
    grid = read_grid(shape, colors=colors, **options)
    wanted = NamedGrid(shape, grid != 0 if options.get("read_as") and not colors else grid)
    with Sources(sources) as given:
        files = [*given.each(lambda source: read_grids(source, colors=colors, **reading))]
        found = find(wanted, files, kind, colors)
        if count:
            click.echo(len(found))
        else:
            write_report(Report(found), output, output_format)
