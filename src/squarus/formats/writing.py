"""Grids as text, and as files of any format but a picture."""

import itertools
import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from squarus.formats.files import format_of, replacing
from squarus.formats.grids import Allowance, Grid, has_colors
from squarus.formats.rle import format_rle
from squarus.formats.text_grids import GAP, could_be_one, is_clear_band
from squarus.refusals import RefusalError, check_choice
from squarus.shapes.art import to_art
from squarus.shapes.grids import crop, is_rounded_in
from squarus.shapes.keys import encode

TEXT_FORMATS = ("art", "key", "json", "rle")
FILE_FORMATS = (*TEXT_FORMATS, "csv", "npy", "picture")


def _art(grid: Grid) -> str:
    return to_art(grid, has_colors(grid)) if grid.size else "."


def _key(grid: Grid) -> str:
    return encode(crop(grid), has_colors(grid))


def _rows(grid: Grid) -> list[list[float]]:
    rows: list[list[float]] = ((grid != 0).view(np.uint8) if grid.dtype == bool else grid).tolist()
    return rows


def _json(grid: Grid) -> str:
    return json.dumps(_rows(grid) or [[]], separators=(",", ":"))


def _csv(grid: Grid) -> str:
    rows: list[list[float]] = _rows(grid) if grid.size else [[0]]
    # Without a decimal point, these would read back as the columns' numbers, or as art.
    is_bits = len(rows[0]) == 1 and rows[0][0] > 1 and {*"".join(map(str, grid.flat))} <= {*"01"}
    if is_bits or (rows[0][2:] and rows[0][:20] == [*map(float, range(len(rows[0])))][:20]):
        rows[0][0] = f"{int(rows[0][0])}.0"  # type: ignore[call-overload]
    return "\n".join(",".join(map(str, row)) for row in rows)


# Each format's text for one grid, and what stands between two of them.
_WRITERS: dict[str, tuple[Callable[[Grid], str], str]] = {
    "art": (_art, "\n"),
    "key": (_key, ""),
    "json": (_json, ""),
    "rle": (format_rle, "\n"),
    "csv": (_csv, "\n"),
}


def format_grids(grids: Iterable[Grid], text_format: str = "art", width: int = 0) -> Iterator[str]:
    """Yield the text of `grids` lazily, in pieces that end in a line break.

    A key is that of the grid as it lies. Given the `width` of a terminal, art goes side by side.

    >>> print(*format_grids([np.ones((1, 2)), np.eye(2)], width=80), sep="", end="")
    ##   #.
         .#
    """
    write, between = _WRITERS[check_choice("format", text_format, _WRITERS)]
    blocks: Iterable[str] = map(write, grids)
    if text_format == "art":
        blocks = _without_seeming_count(iter(blocks))
        blocks = side_by_side(blocks, width) if width else blocks
    for index, block in enumerate(blocks):
        yield f"{between if index else ''}{block}\n"


def _without_seeming_count(blocks: Iterator[str]) -> Iterator[str]:
    """Give the first shape a title if its digits happen to count the shapes after it."""
    for first in itertools.islice(blocks, 1):
        count = int(first) if first.isdigit() and len(first) < 10 else 0
        rest = [*itertools.islice(blocks, count and count + 1)]
        yield f"Shape:\n{first}" if len(rest) == count > 0 else first
        yield from itertools.chain(rest, blocks)


def terminal_width() -> int:
    """Return the width of standard output, or 0 if it is a file or a pipe."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 0


def side_by_side(blocks: Iterable[str], width: int) -> Iterator[str]:
    """Join blocks of text into bands of at most `width` characters, with no final line break."""
    band: list[list[str]] = []
    used = 0
    for block in blocks:
        lines = block.split("\n")
        length = max(map(len, lines))
        if band and used + length > width:
            yield _join_band(band)
            band, used = [], 0
        band.append([line.ljust(length + GAP) for line in lines])
        used += length + GAP
    if band:
        yield _join_band(band)


def _join_band(band: list[list[str]]) -> str:
    height = max(map(len, band))
    columns = [lines + [" " * len(lines[0])] * (height - len(lines)) for lines in band]
    rows = ["".join(parts).rstrip() for parts in zip(*columns, strict=True)]
    if is_clear_band(rows) and not any(" " in lines[0].strip() for lines in band):
        return "\n".join(rows)
    # Side by side, these would read back as one grid.
    return "\n\n".join("\n".join(map(str.rstrip, lines)) for lines in band)


def save_grids(grids: Iterable[Grid], path: Path, text_format: str | None = None) -> None:
    """Write `grids` in the format of the extension. A failure leaves `path` as it was."""
    chosen = format_of(path, text_format, FILE_FORMATS)
    with replacing(path) as draft, draft.open("wb") as file:
        if chosen == "npy":
            np.save(file, _stacked(list(grids)), allow_pickle=False)
            return
        grids = list(grids) if chosen == "csv" else grids
        pieces = format_grids(grids, chosen)
        if chosen == "csv" and could_be_one(
            [grid.shape if grid.size else (1, 1) for grid in grids]
        ):
            pieces = (f"\n{piece}" if index else piece for index, piece in enumerate(pieces))
        if path.suffix.lower() == ".json":
            pieces = as_json_document(pieces)
        file.writelines(piece.encode() for piece in pieces)


def as_json_document(lines: Iterator[str]) -> Iterator[str]:
    """Turn JSON Lines into one document: the value if there is only one, or else a list."""
    first = list(itertools.islice(lines, 2))
    if len(first) == 1:
        yield first[0]
        return
    yield "["
    for index, line in enumerate(itertools.chain(first, lines)):
        yield f"{',' if index else ''}\n{line.rstrip()}"
    yield "\n]\n"


def _stacked(grids: list[Grid]) -> Grid:
    """Return the one grid, or all of them in the top left corners of one 3-D array."""
    rows, columns = (max([1, *(grid.shape[axis] for grid in grids)]) for axis in (0, 1))
    Allowance().take(len(grids) * rows, columns)
    stack = np.zeros((len(grids), rows, columns), np.result_type(bool, *{g.dtype for g in grids}))
    for layer, grid in zip(stack, grids, strict=True):
        if stack.dtype.hasobject or is_rounded_in(stack.dtype, grid):
            raise RefusalError(".npy can't hold these values exactly: write JSON or keys")
        layer[: grid.shape[0], : grid.shape[1]] = grid
    return stack[0] if len(grids) == 1 else stack
