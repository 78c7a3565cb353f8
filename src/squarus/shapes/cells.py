"""Shapes as lists of cells, and telling such a list from a grid of two columns."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.refusals import RefusalError
from squarus.shapes.keys import MOST_CELLS_IN_BOX

Places = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class SparseGrid:
    """The filled cells of a grid whose box may be too large to hold."""

    rows: Places
    columns: Places
    values: NDArray[Any]
    shape: tuple[int, int]

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the values."""
        return self.values.dtype

    def dense(self, most_cells: int = MOST_CELLS_IN_BOX) -> NDArray[Any]:
        """Return the whole grid."""
        if self.shape[0] * self.shape[1] > most_cells:
            raise RefusalError(
                "these cells span {}x{}, past the limit of {:,} cells".format(
                    *self.shape, most_cells
                )
            )
        grid = np.zeros(self.shape, self.values.dtype)
        grid[self.rows, self.columns] = self.values
        return grid

    def packed(self) -> SparseGrid:
        """Return the same cells with the gaps closed to one cell, so that no objects join.

        Empty rows part the grid into bands, and each band closes its own empty columns.
        """
        rows, bands = _closed(self.rows, np.zeros_like(self.rows))
        columns, _ = _closed(self.columns, bands)
        shape = int(rows.max(initial=0)) + 1, int(columns.max(initial=0)) + 1
        return SparseGrid(rows, columns, self.values, shape)


def dense(grid: NDArray[Any] | SparseGrid) -> NDArray[Any]:
    """Return either sort of grid as an array."""
    return grid.dense() if isinstance(grid, SparseGrid) else grid


def _closed(places: Places, bands: Places) -> tuple[Places, Places]:
    """Return `places` with each band's gaps closed, and the number of gaps before each."""
    order = np.lexsort((places, bands))
    steps = np.diff(places[order], prepend=places[order[:1]]).clip(0, 2)
    passed = steps.cumsum()
    is_first = np.diff(bands[order], prepend=-1) > 0
    closed, gaps = np.empty_like(places), np.empty_like(places)
    closed[order] = passed - np.maximum.accumulate(passed * is_first)
    gaps[order] = (steps == 2).cumsum()
    return closed, gaps


def from_pairs(pairs: Iterable[Any], values: NDArray[Any] | None = None) -> SparseGrid:
    """Return the cells at these (row, column), counted from the corner of their box."""
    try:
        cells = [(operator.index(row), operator.index(column)) for row, column in pairs]
    except TypeError, ValueError:
        raise TypeError("cells must be (row, column) pairs of whole numbers") from None
    exact = np.array(cells, object).reshape(-1, 2)
    exact -= exact.min(0) if cells else 0
    height, width = exact.max(0, initial=-1) + 1
    if max(height, width) >= 2**62:
        raise RefusalError(f"these cells span {height}x{width}, past the limit of 2^62 a side")
    rows, columns = exact.astype(np.int64).T
    filled = np.ones(len(cells), bool) if values is None else values
    return SparseGrid(rows, columns, filled, (height, width))


def are_pairs(grid: NDArray[Any]) -> bool:
    """Tell whether `grid` is two columns of whole numbers with no repeated row."""
    if grid.shape[1:] != (2,) or grid.dtype.kind not in "iufO" or not len(grid):
        return False
    return not (grid % 1).any() and len({*map(tuple, grid.tolist())}) == len(grid)


def are_pairs_past_bits(grid: NDArray[Any]) -> bool:
    """Tell whether `grid` is such pairs, and holds more than 0 and 1."""
    return are_pairs(grid) and not ((grid == 0) | (grid == 1)).all()


def could_be_cells(grid: NDArray[Any]) -> bool:
    """Tell whether `grid` holds more than 0 and 1, and its rows are a connected shape's cells."""
    if not are_pairs_past_bits(grid):
        return False
    unseen = {*map(tuple, grid.tolist())}
    reached = [unseen.pop()]
    for row, column in reached:
        near = unseen & {(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)}
        unseen -= near
        reached += near
    return not unseen
