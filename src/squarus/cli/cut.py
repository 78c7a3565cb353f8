"""`squarus cut`: the ways to cut a board into congruent pieces."""

import itertools
from pathlib import Path
from typing import Any

import click

from squarus.cli.boards import (
    FILE_FORMATS,
    KIND_WORDS,
    asks_for_long_run,
    flips_option,
    limit_option,
    read_board,
    streamed,
    write_counts,
)
from squarus.cli.long_runs import long_run_options, print_estimate
from squarus.cli.options import format_option, kind_option, output_option
from squarus.cli.pictures import picture_options
from squarus.cli.sources import reading_options
from squarus.cutting.api import cut_counts, cuts, estimate_cuts
from squarus.drawing.options import is_picture
from squarus.formats.files import format_of
from squarus.formats.partitions import write_partitions
from squarus.plurals import counted
from squarus.refusals import RefusalError
from squarus.running.runner import RunOptions
from squarus.shapes.kinds import Kind
lazy from squarus.drawing.api import draw


@click.command("cut")
@click.argument("board")
@click.option(
    "--pieces",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many pieces.  [default: 2, or 4 with --pinwheel]",
)
@kind_option(default=None)
@click.option("--without-center", is_flag=True, help="Leave out the board's center cell.")
@click.option("--pinwheel", is_flag=True, help="Only cuts in four that a quarter turn keeps.")
@flips_option
@click.option("--list", "listing", is_flag=True, help="Show the cuts: the free ones, by default.")
@limit_option
@reading_options
@format_option("text", "json")
@output_option(FILE_FORMATS)
@picture_options
@long_run_options
def command(
    board: str,
    kind: Kind | None,
    listing: bool,
    limit: int | None,
    reading: dict[str, Any],
    output_format: str | None,
    output: Path | None,
    picture: dict[str, Any],
    estimate: bool,
    options: RunOptions,
    **how: Any,
) -> None:
    """Count or list the ways to cut BOARD into pieces of one shape.

    BOARD is ROWSxCOLUMNS, a shape file, a name such as L4, a key, or art such as '##../####'.

    \b
    Examples:
      squarus cut 6x6
      squarus cut 7x7 --without-center --kind free
      squarus cut figure.txt --pieces 3 --list
      squarus cut 9x9 --pieces 3 --list --limit 1 --no-flips
      squarus cut 6x6 --pinwheel --list -o cuts.svg
    """
    listing = listing or bool(limit) or is_picture(output)
    if listing and (estimate or asks_for_long_run(options)):
        raise RefusalError("the options for long runs are for counting, not for a list of cuts")
    file_format = format_of(output, output_format, FILE_FORMATS)
    how["board"] = read_board(board, reading)
    if estimate:
        print_estimate(estimate_cuts(**how, **options))
    elif not listing:
        write_counts(lambda: cut_counts(**how, **options), kind, output, output_format)
    else:
        kind = kind or "free"
        found = itertools.islice(streamed(cuts(kind=kind, **how), output is None), limit)
        if output and file_format == "picture":
            sheet = draw(found)
            title = _title(len(sheet.figures), limit, kind)
            sheet.styled(title=title).styled(**picture).save(output)
        else:
            write_partitions(found, output, file_format)


def _title(count: int, limit: int | None, kind: Kind) -> str:
    return f"{'The first ' * (count == limit)}{counted(count, 'cut')} {KIND_WORDS[kind]}"
