"""Lays many small grids out as one, so that a job pays its fixed costs once for all of them."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from squarus.refusals import RefusalError
from squarus.shapes.cells import SparseGrid, dense
from squarus.shapes.grids import as_grid, as_numbers
from squarus.shapes.named_grids import Grids, PaddedStack, as_files
from squarus.slicing import slices

_CELLS_A_MOSAIC = 2**22
_MOST_CELLS_COPIED = 2**18
_MOST_PADDING = 4  # How many times their own cells the grids may take.
_COLOR_CHANNELS = (3, 4)
_FIRST_ROW = np.zeros(1, np.int64)


class Mosaic(NamedTuple):
    """Grids one below another, with a row of `background` between each two."""

    cells: NDArray[Any] | SparseGrid
    sizes: NDArray[np.int64]
    """The rows and columns of each grid."""
    tops: NDArray[np.int64]
    """The first row of each grid."""
    background: Any


NO_GRIDS = Mosaic(np.zeros((0, 0), bool), np.zeros((0, 2), np.int64), np.zeros(0, np.int64), 0)


def one_or_more_grids(source: Any) -> list[Grids]:
    """Return one grid, a stack or a list of grids, or what `read_grids` gives, as files."""
    if files := as_files(source):
        return files
    if isinstance(source, np.ndarray) and source.ndim == 3:
        if source.shape[2] in _COLOR_CHANNELS and source.shape[1] != source.shape[2]:
            raise RefusalError(
                "this may be a picture in color, but a grid has 2 dimensions: "
                "give each pixel one value, or pass a stack of grids as list(stack)"
            )
        return [Grids.unnamed(as_numbers(source))]
    is_list = isinstance(source, list | tuple) and len(source) and _is_grid(source[0])
    return [Grids.unnamed([*map(as_grid, source if is_list else [source])])]


def _is_grid(first: Any) -> bool:
    """Tell whether the first member of a list is more than a row."""
    if hasattr(first, "__array__"):
        return np.ndim(first) == 2
    return isinstance(first, list | tuple) and bool(first) and isinstance(first[0], list | tuple)


def mosaics(files: Sequence[Grids], background: Any = 0) -> Iterator[Mosaic]:
    """Yield the grids of `files` in order. Without a `background`, each file's own is used."""
    if len(files) == len(files[0]) == 1:
        grid = files[0].stored[0]
        yield Mosaic(grid, np.array([grid.shape]), _FIRST_ROW, background or files[0].background)
        return
    waiting: list[Any] = []
    waiting_empty = background
    rows = columns = cells = 0
    for file in files:
        empty, stored = background or file.background, file.stored
        if isinstance(stored, np.ndarray):
            stored = PaddedStack(stored, np.broadcast_to(stored.shape[1:], (len(stored), 2)))
            is_stack = _can_pad(stored.padded[:1], empty)
        else:
            is_stack = isinstance(stored, PaddedStack) and not empty
        if is_stack and isinstance(stored, PaddedStack):
            yield from _from_list(waiting, waiting_empty)
            waiting, rows, columns, cells = [], 0, 0, 0
            yield from _from_stack(stored, empty)
            continue
        for grid in stored:
            height, width = grid.shape[0] + 1, grid.shape[1] + 1
            rows, columns, cells = rows + height, max(columns, width), cells + height * width
            if waiting and not (
                rows * columns <= min(_MOST_PADDING * cells + 2**16, _CELLS_A_MOSAIC)
                and (empty, grid.dtype) == (waiting_empty, waiting[0].dtype)
                and _can_pad(grid, empty)
                and _can_pad(waiting[0], empty)
            ):
                yield from _from_list(waiting, waiting_empty)
                waiting, rows, columns, cells = [], height, width, height * width
            waiting.append(grid)
            waiting_empty = empty
    yield from _from_list(waiting, waiting_empty)


def _can_pad(grid: Any, background: Any) -> bool:
    """Tell whether `grid` is small enough to copy, and its type can hold the background."""
    if math.prod(grid.shape) > _MOST_CELLS_COPIED:
        return False
    with suppress(OverflowError), np.errstate(all="ignore"):
        return not background or bool(np.array(background).astype(grid.dtype).item() == background)
    return False


def _from_list(grids: list[Any], background: Any) -> Iterator[Mosaic]:
    if not grids:
        return
    sizes = np.array([grid.shape for grid in grids], np.int64)
    heights = sizes[:, 0] + 1
    tops, cells = heights.cumsum() - heights, grids[0]
    if grids[1:]:
        cells = np.full((heights.sum(), sizes[:, 1].max()), background, cells.dtype)
        for top, grid in zip(tops.tolist(), grids, strict=True):
            rows, columns = grid.shape
            cells[top : top + rows, :columns] = dense(grid)
    yield Mosaic(cells, sizes, tops, background)


def _from_stack(stack: PaddedStack, background: Any) -> Iterator[Mosaic]:
    _, rows, columns = stack.padded.shape
    for step in slices(len(stack), _CELLS_A_MOSAIC // ((rows + 1) * (columns + 1))):
        count = step.stop - step.start
        cells = np.full((count, rows + 1, columns), background, stack.padded.dtype)
        cells[:, :rows] = stack.padded[step]
        sizes, tops = stack.sizes[step].astype(np.int64), np.arange(count) * (rows + 1)
        yield Mosaic(cells.reshape(count * (rows + 1), columns), sizes, tops, background)
