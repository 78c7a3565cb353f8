"""What `find` and `unique --tile` print: places in grids, each with a motion."""

import functools
import json
from collections.abc import Iterator
from typing import Any, TextIO

import numpy as np

from squarus.formats.occurrences import PLACES_A_STEP, write_table
from squarus.matching.placements import Placements
from squarus.matching.tiles import Tiles
from squarus.plurals import counted
from squarus.shapes.motions import Motion
from squarus.slicing import slices

FORMATS = ("text", "json", "csv")

_WORDS = {motion: str(motion) for motion in Motion}
_PLACEMENT_FIELDS = ("source", "row", "column", "motion")
# As tile maps store a motion: flip in the diagonal, then horizontally, then vertically.
_FLIPS = {
    Motion.IDENTITY: "",
    Motion.TURN_CLOCKWISE: "dh",
    Motion.HALF_TURN: "hv",
    Motion.TURN_COUNTERCLOCKWISE: "dv",
    Motion.MIRROR_LEFT_RIGHT: "h",
    Motion.MIRROR_TOP_BOTTOM: "v",
    Motion.MIRROR_DIAGONAL: "d",
    Motion.MIRROR_ANTIDIAGONAL: "dhv",
}


def tiles_title(found: Tiles) -> str:
    """Return the totals, in words."""
    return f"{counted(len(found.inverse), 'tile')}, {counted(len(found.tiles), 'distinct tile')}"


def write_placements(found: Placements, text_format: str, file: TextIO) -> None:
    """Write a line, a member or a row for each placement."""
    if text_format == "csv":
        write_table(_PLACEMENT_FIELDS, _placements(found, found.names.full), file)
    elif text_format == "json":
        file.write(f'{{"count": {len(found)}, "placements": [')
        line = '\n{{"source": {}, "row": {}, "column": {}, "motion": "{}"}}'.format
        batches = _placements(found, lambda grid: json.dumps(found.names.full(grid)))
        for index, columns in enumerate(batches):
            file.write("," * (index > 0) + ",".join(map(line, *columns, strict=False)))
        file.write("\n]}\n")
    else:
        file.write(f"{counted(len(found), 'placement')}\n")
        line = ("{0} " * (len(found.names) > 1) + "({1}, {2}): {3}\n").format
        for columns in _placements(found, found.names.short):
            file.write("".join(map(line, *columns, strict=False)))


def _placements(found: Placements, name: Any) -> Iterator[list[list[Any]]]:
    name = functools.cache(name)
    for step in slices(len(found), PLACES_A_STEP):
        yield [
            [*map(name, found.grids[step].tolist())],
            found.rows[step].tolist(),
            found.columns[step].tolist(),
            [*map(_WORDS.__getitem__, found.motions[step])],
        ]


def write_tile_maps(found: Tiles, text_format: str, file: TextIO) -> None:
    """Write each tile's number and motion."""
    if text_format == "csv":
        write_table(("source", "row", "column", "tile", "motion"), _tiles(found), file)
    elif text_format == "json":
        maps = [
            {
                "source": found.names.full(index),
                "tiles": numbers.tolist(),
                "motions": [[*map(_WORDS.__getitem__, row)] for row in motions],
            }
            for index, (numbers, motions) in enumerate(found.maps)
        ]
        totals = {"tiles": len(found.inverse), "distinct": len(found.tiles)}
        rest = {"tile_size": found.tiles.shape[1:3], "counts": found.counts.tolist(), "maps": maps}
        file.write(json.dumps(totals | rest) + "\n")
    else:
        file.write(f"{tiles_title(found)}\n")
        for index, (numbers, motions) in enumerate(found.maps):
            file.write(f"\n{found.names.short(index)}:\n" if len(found.names) > 1 else "\n")
            file.write(_map_text(numbers, motions))


def _map_text(numbers: Any, motions: Any) -> str:
    digits = len(str(numbers.max(initial=0)))
    flips = [[*map(_FLIPS.__getitem__, row)] for row in motions]
    letters = max((len(each) for row in flips for each in row), default=0)
    entry = f"{{:>{digits}}}{{:<{letters}}}".format
    rows = zip(numbers.tolist(), flips, strict=True)
    return "".join(" ".join(map(entry, *row, strict=True)).rstrip() + "\n" for row in rows)


def _tiles(found: Tiles) -> Iterator[list[list[Any]]]:
    for index, (numbers, motions) in enumerate(found.maps):
        yield [
            [found.names.full(index)] * numbers.size,
            *np.indices(numbers.shape).reshape(2, -1).tolist(),
            numbers.ravel().tolist(),
            [*map(_WORDS.__getitem__, motions.ravel().tolist())],
        ]
