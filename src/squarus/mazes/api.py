"""`trace`: from text or an array to the results."""

import dataclasses
from numbers import Real
from typing import Any

import numpy as np

from squarus.mazes.arrows import Bytes, check_size
from squarus.mazes.codings import Coding, Numbers, codes_of, decode_numbers
from squarus.mazes.georeference import Georeference, from_xarray
from squarus.mazes.text import parse_text, read_table
from squarus.mazes.tracing import Trace
from squarus.refusals import RefusalError
from squarus.shapes.grids import without_no_data
from squarus.text.blocks import Block, tidy
from squarus.text.cells import Table

_EXTENSIONS = (".txt", ".csv", ".asc", ".npy", ".tif", ".tiff", ".map")


def trace(
    maze: Any,
    coding: Coding | None = None,
    *,
    nodata: float | None = None,
    threads: int | None = None,
) -> Trace:
    """Follow the arrows from every cell of `maze`, in linear time.

    `maze` is text, a list of rows, or a 2-D array of at most 2^31 - 1 cells. Arrows are `UDLR`,
    `NSEW`, `^v<>` or Unicode's. Numbers need their `coding`: "esri", "ldd", "taudem", "grass",
    "whitebox", "vic", "saga", or eight numbers clockwise from east. Masked cells, NaN and the
    number `nodata` are no-data. An xarray's coordinates say which way north is.

    >>> maze = trace('''RRD
    ...                 UDL
    ...                 LRU''')
    >>> maze.escaped, maze.trapped
    (1, 8)
    >>> maze.loops
    [Loop(start=(1, 1), length=4, trapped=8)]
    >>> trace([[1, 1, 0]], coding="esri").upstream.tolist()
    [[1, 2, 3]]
    """
    cells, place = read_cells(maze)
    return Trace(to_arrows(cells, coding, nodata), place, threads)


def to_arrows(cells: Bytes | Numbers, coding: Coding | None, nodata: float | None) -> Bytes:
    """Return `cells` as arrows. Only numbers need a `coding`."""
    if coding is not None:
        codes_of(coding)
    if nodata is not None and not isinstance(nodata, Real):
        raise TypeError(f"nodata must be a number, not {nodata!r}")
    if not isinstance(cells, Numbers):
        return cells
    if nodata is not None:
        cells = dataclasses.replace(cells, nodata=(*cells.nodata, float(nodata)))
    return decode_numbers(cells, coding)


def read_cells(maze: Any) -> tuple[Bytes | Numbers, Georeference]:
    """Return the arrows or numbers that `maze` holds, and where they lie."""
    if isinstance(maze, str):
        if maze[-5:].lower().endswith(_EXTENSIONS):
            raise RefusalError(f"{maze[-60:]!r} looks like a file's name; trace_file reads files")
        return parse_text(tidy(maze))
    if isinstance(maze, list | tuple) and not hasattr(maze, "__array__"):
        if all(isinstance(row, str) for row in maze):
            return read_cells("\n".join(maze))
        _check_rows(maze)
    place, grid = from_xarray(maze), without_no_data(maze)
    try:
        grid = grid if np.ma.isMaskedArray(grid) else np.asarray(grid)
    except ValueError:
        raise RefusalError("a maze's rows must all be text, or all be lists of cells") from None
    if grid.ndim == 0:
        raise TypeError(
            f"a maze is text, a list of rows or an array, not {type(maze).__name__}; "
            "trace_file reads files"
        )
    if grid.ndim == 3 and len(grid) == 1:
        grid = grid[0]  # One band, as rasterio reads it.
    if grid.ndim == 1 and grid.dtype.kind in "SUT":
        return read_cells(grid.astype(str).tolist())
    if grid.ndim != 2:
        raise RefusalError(f"a maze has two dimensions, but this array's shape is {grid.shape}")
    check_size(*grid.shape)
    if grid.dtype.kind in "OSUT":
        try:
            return Numbers(grid.astype(np.float64)), place
        except ValueError, TypeError, OverflowError:
            return _read_words(grid), place
    if grid.dtype.kind not in "iuf":
        raise RefusalError(f"a maze holds arrows or numbers, not values of type {grid.dtype}")
    return Numbers(grid), place


def _read_words(grid: Any) -> Bytes | Numbers:
    if np.ma.is_masked(grid):
        raise RefusalError("only an array of numbers may be masked")
    words, cells = np.unique(np.append("", np.char.strip(grid.astype(str))), return_inverse=True)
    return read_table(
        Table(words.tolist(), cells[1:], np.full(len(grid), grid.shape[1])), Block([])
    )


def _check_rows(rows: list[Any] | tuple[Any, ...]) -> None:
    lengths = [len(row) for row in rows if hasattr(row, "__len__")]
    for number, length in enumerate(lengths):
        if length != lengths[0]:
            raise RefusalError(
                f"row {number}, column {min(length, lengths[0])}: "
                f"the row's length is {length}, but that of the first is {lengths[0]}"
            )
