"""`squarus maze`: who gets out of an arrow maze, who is trapped, and where."""

import logging
import re
import shutil
import sys
from pathlib import Path

import click

from squarus.cli.options import choice, format_option, output_option, threads_option
from squarus.formats.files import format_of, text_output
from squarus.formats.maze_files import READINGS, read_weights, trace_file
from squarus.formats.maze_reports import LOOPS_SHOWN
from squarus.mazes.codings import CODINGS, Coding
from squarus.mazes.tracing import RESULTS, Result
from squarus.output.maze_report import FILE_FORMATS, REPORT_FORMATS, MazeReport, check_file
from squarus.refusals import RefusalError
from squarus.text.lines import to_number

MOST_MAP_ROWS = 40

_log = logging.getLogger(__name__)


def _parse_place(text: str) -> tuple[float, float]:
    numbers = [*map(to_number, re.split(r"\s*[,\s]\s*", text.strip("() ")))]
    if len(numbers) != 2 or numbers[0] is None or numbers[1] is None:
        raise RefusalError(f"write ROW,COLUMN, such as 0,3, or with --xy X,Y; not {text!r}")
    return numbers[0], numbers[1]


@click.command("maze")
@click.argument("source", metavar="FILE")
@click.option(
    "--coding",
    type=str.lower,
    metavar="NAME",
    help=f"Which arrow each number stands for: {', '.join(CODINGS)}, "
    "or eight numbers clockwise from east.",
)
@click.option("--read-as", type=choice(*READINGS), help="Take whatever may be a row as one.")
@click.option("--nodata", type=float, metavar="NUMBER", help="A number that marks no-data.")
@click.option(
    "--from",
    "start",
    type=_parse_place,
    metavar="ROW,COLUMN",
    help="Follow one walk. Count from 0.",
)
@click.option(
    "--to",
    type=_parse_place,
    metavar="ROW,COLUMN",
    help="Find a cell's catchment: the starts whose walk visits it.",
)
@click.option("--xy", is_flag=True, help="--from and --to are X,Y in the raster's map coordinates.")
@click.option(
    "--weights", metavar="FILE", help="Add up a weight for each start, such as its rainfall."
)
@click.option("--all-loops", is_flag=True, help=f"List every loop, not just {LOOPS_SHOWN}.")
@click.option(
    "--map/--no-map",
    "with_map",
    default=None,
    help="Print the arrows in color.  [default: for a small maze on a terminal]",
)
@click.option(
    "--show",
    type=choice(*RESULTS),
    help="The result that colors a picture or fills an array file.  "
    "[default: fate, or upstream with --weights]",
)
@format_option(*REPORT_FORMATS)
@output_option(FILE_FORMATS)
@threads_option
def command(
    source: str,
    coding: Coding | None,
    read_as: str | None,
    nodata: float | None,
    start: tuple[float, float] | None,
    to: tuple[float, float] | None,
    xy: bool,
    weights: str | None,
    all_loops: bool,
    with_map: bool | None,
    show: Result | None,
    output_format: str | None,
    output: Path | None,
    threads: int | None,
) -> None:
    """Follow a grid's arrows from every cell: who escapes, and where the loops are.

    FILE holds arrows (UDLR, NSEW, ^v<> or Unicode's), or the numbers of a flow-direction raster
    as text, an ESRI or GRASS grid, .npy, GeoTIFF, NetCDF, BIL or PCRaster.

    \b
    Examples:
      squarus maze RRD/UDL/LRU
      squarus maze maze.txt -o maze.svg
      squarus maze maze.txt --from 2,3
      squarus maze flow.tif --coding esri --show upstream -o upstream.tif
      squarus maze flow.tif --coding esri --to 7.59,47.56 --xy --weights rain.tif
    """
    # With a picture or an array in the file, --format is for the report beside it.
    file_format = format_of(output, None, FILE_FORMATS)
    report_file = output if file_format in REPORT_FORMATS else None
    output_format = format_of(report_file, output_format, REPORT_FORMATS)
    if with_map and output_format == "json" and not report_file:
        raise RefusalError("the map would break the JSON; leave out --map, or add -o FILE.json")
    if start and weights and file_format in REPORT_FORMATS:
        raise RefusalError("a walk's report has no weight; use --to, or -o with a picture or array")
    check_file(file_format, show)
    maze = trace_file(source, coding, nodata=nodata, threads=threads, read_as=read_as)
    loads = None if weights is None else read_weights(weights, read_as=read_as)
    report = MazeReport(
        maze, start=start, to=to, xy=xy, weights=loads, show=show, all_loops=all_loops
    )
    if output and not report_file:
        report.save(output)
        if file_format != "picture" and not (show or to or weights):
            _log.info("%s holds each start's fate; --show picks another result.", output)
    if with_map or (with_map is None and output_format == "text" and _suits_terminal(*maze.shape)):
        for line in report.map_lines():
            click.echo(line, nl=False)
    with text_output(report_file) as file:
        report.write(file, output_format)


def _suits_terminal(rows: int, columns: int) -> bool:
    fits = rows <= MOST_MAP_ROWS and 2 * columns <= shutil.get_terminal_size().columns
    return fits and sys.stdout.isatty() and "utf" in sys.stdout.encoding.lower()
