"""`squarus tile`: the ways to cover a board with given pieces."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from squarus.cli.boards import (
    FILE_FORMATS,
    asks_for_long_run,
    flips_option,
    limit_option,
    read_board,
    streamed,
    write_counts,
)
from squarus.cli.long_runs import long_run_options
from squarus.cli.options import choice, format_option, kind_option, output_option
from squarus.cli.pictures import picture_options
from squarus.cli.sources import reading_options
from squarus.drawing.options import is_picture
from squarus.formats.dlx import export_dlx
from squarus.formats.files import format_of, text_output
from squarus.formats.partitions import write_partitions
from squarus.refusals import RefusalError
from squarus.running.runner import RunOptions
from squarus.shapes.kinds import Kind
from squarus.shapes.names import is_name
from squarus.tiling.api import count_tilings, tiling_counts, tilings
from squarus.tiling.tiling import Tiling
lazy from squarus.drawing.api import draw
lazy from squarus.formats.reading import read_grids

EXIT_NO_TILING = 1


@click.command("tile")
@click.argument("board")
@click.argument("pieces", nargs=-1, required=True)
@click.option(
    "--copies",
    default="1",
    metavar="N|LOW..HIGH|any",
    help="How often to use each piece: one value, or one for each, with commas.  [default: 1]",
)
@flips_option
@click.option("--turns/--no-turns", default=True, help="Let pieces be turned.  [default: turns]")
@click.option("--gaps", is_flag=True, help="Let cells stay empty.")
@click.option("--count", "counting", is_flag=True, help="Count the tilings.")
@click.option(
    "--list", "listing", is_flag=True, help="Show every tiling: the free ones, by default."
)
@limit_option
@click.option("--export", type=choice("dlx"), help="Write the puzzle for Knuth's DLX programs.")
@reading_options
@kind_option(default=None)
@format_option("text", "json")
@output_option(FILE_FORMATS)
@picture_options
@long_run_options
def command(
    board: str,
    pieces: tuple[str, ...],
    counting: bool,
    listing: bool,
    limit: int | None,
    export: str | None,
    reading: dict[str, Any],
    kind: Kind | None,
    output_format: str | None,
    output: Path | None,
    picture: dict[str, Any],
    estimate: bool,
    options: RunOptions,
    **rules: Any,
) -> None:
    """Cover BOARD with PIECES: show one tiling, or count or list them all.

    BOARD is ROWSxCOLUMNS, a shape file, a key, or art such as '##../####'. Each of PIECES is a
    name such as F or L4, a set such as pentominoes, a file of shapes, a key or art. With no
    tiling, the exit status is 1.

    \b
    Examples:
      squarus tile 6x10 pentominoes
      squarus tile 8x8 dominoes --copies any --count
      squarus tile board.txt L N P U V Y Z '###/###' --list --limit 2
      squarus tile 3x20 pentominoes --list -o tilings.svg
      squarus tile 6x10 pentominoes --style outline --cell-size 10mm -o puzzle.svg
    """
    if counting + bool(listing or limit) + bool(export) > 1:
        raise RefusalError("choose one of --count, --list (with --limit) and --export")
    if estimate:
        raise RefusalError("a count of tilings has no estimate; it shows its progress instead")
    if not counting and asks_for_long_run(options):
        raise RefusalError("the options for long runs are for --count")
    if export and (kind or output_format or is_picture(output)):
        raise RefusalError("--export takes no --kind or --format, and is not a picture")
    puzzle = {
        "board": read_board(board, reading),
        "pieces": [piece for source in pieces for piece in _read_pieces(source, reading)],
        **rules,
    }
    if export:
        with text_output(output) as file:
            file.write(export_dlx(**puzzle))
    elif counting:
        write_counts(lambda: _counts(puzzle | options, kind), kind, output, output_format)
    else:
        file_format = format_of(output, output_format, FILE_FORMATS)
        found = _found(puzzle, kind or "free", limit or (None if listing else 1), output is None)
        if output and file_format == "picture":
            draw(found, **picture).save(output)
        else:
            write_partitions(found, output, file_format)


def _read_pieces(source: str, reading: dict[str, Any]) -> list[Any]:
    """Leave a name as it is: what a set's name means depends on the rules."""
    if is_name(source) and not Path(source).is_file():
        return [source]
    return [*read_grids(source, colors=False, **reading)]


def _counts(keywords: dict[str, Any], kind: Kind | None) -> dict[Kind, int]:
    return {kind: count_tilings(kind=kind, **keywords)} if kind else tiling_counts(**keywords)


def _found(
    puzzle: dict[str, Any], kind: Kind, limit: int | None, is_printed: bool
) -> Iterator[Tiling]:
    """Return the tilings, or exit if there is none."""
    stream = streamed(tilings(kind=kind, **puzzle), is_printed and limit != 1)
    first = next(stream, None)
    if first is None:
        click.get_current_context().exit(EXIT_NO_TILING)
    if limit == 1:
        stream.close()  # Takes the bar down.
    return itertools.islice(itertools.chain([first], stream), limit)
