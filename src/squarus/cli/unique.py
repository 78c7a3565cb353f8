"""`squarus unique`: each distinct shape once."""

from functools import partial
from pathlib import Path

import click
import numpy as np

from squarus.cli import occurrences
from squarus.cli.options import colors_option, format_option, kind_option, output_option
from squarus.cli.tones import tones_option
from squarus.formats.files import format_of
from squarus.formats.grids import Tones
from squarus.formats.reading import read_grids
from squarus.matching.distinct import unique
from squarus.matching.groups import Integers
from squarus.shapes.kinds import Kind


@click.command("unique")
@click.argument("sources", metavar="FILE...", nargs=-1, required=True)
@kind_option()
@colors_option
@tones_option
@occurrences.top_option
@format_option(*occurrences.FORMATS)
@output_option(occurrences.FILE_FORMATS)
def command(
    sources: tuple[str, ...],
    kind: Kind,
    colors: bool,
    tones: Tones,
    top: int | None,
    output_format: str | None,
    output: Path | None,
) -> None:
    """Print each distinct shape once, with how often and where it occurs.

    Each grid in the files is one shape, connected or not. They come in the order first seen.

    \b
    Examples:
      squarus unique pieces.txt more/*.png
      squarus unique masks.npy --format key
      squarus unique pieces.txt --top 20 -o sheet.svg
    """
    chosen_format = format_of(output, output_format, occurrences.FILE_FORMATS)
    files = [read_grids(source, tones) for source in sources]
    keys, inverse = occurrences.merge([unique(file.arrays, kind, colors) for file in files])
    starts = np.cumsum([0, *map(len, files)])

    def details(items: Integers) -> list[list[str]]:
        owners = starts.searchsorted(items, "right") - 1
        pairs = zip(owners.tolist(), (items - starts[owners]).tolist(), strict=True)
        return [[files[owner].name(index) for owner, index in pairs]]

    shown = occurrences.commonest(inverse, top) if top else np.arange(len(keys))
    place = partial(occurrences.short_name, sources=[file.source for file in files])
    found = occurrences.Occurrences("grid", keys, inverse, ("source",), details, place, shown)
    occurrences.report(found, output, chosen_format)
