"""What can be drawn: a grid of outlined, colored pieces, and a sheet of such grids."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.drawing.colors import DIGIT_PALETTE, INK, PALETTE, distinct_colors
from squarus.formats.grids import PICTURE_COLOR, has_colors

MAX_FIGURES = 5_000


@dataclass(frozen=True)
class Mark:
    """A line through `points`, or the polygon that they enclose if `filled`.

    Points are (row, column), where whole numbers are the centers of cells. `width` is in cells.
    """

    points: Sequence[tuple[float, float]]
    color: str = INK
    width: float = 0.08
    filled: bool = False


@dataclass(frozen=True, eq=False)
class Figure:
    """A grid of pieces. An outline runs wherever two neighbors in `pieces` differ.

    `fills` gives each cell's color, and defaults to `pieces`: 0 is empty, and `n` is the `n`-th
    color of `palette`, which repeats. `framed` draws the empty cells and the grid's edge too.
    Outlines are left out when the cells are too small to show them.
    """

    pieces: NDArray[Any]
    fills: NDArray[Any] | None = None
    palette: Sequence[str] = PALETTE
    caption: str = ""
    marks: Sequence[Mark] = ()
    framed: bool = False


@dataclass(frozen=True)
class Sheet:
    """Figures in rows, under a title and above a legend of (color, words).

    `columns` and `cell_size` (in points) are chosen to suit the figures unless given.
    """

    figures: Sequence[Figure]
    title: str = ""
    legend: Sequence[tuple[str, str]] = ()
    columns: int | None = None
    cell_size: int | None = None


def grid_figure(grid: NDArray[Any], caption: str = "") -> Figure:
    """Return the figure of a shape, or of a grid whose values are colors.

    A grid with an empty border, such as an ARC input, is framed.
    """
    framed = not grid.size or not all(edge.any() for edge in (*grid[[0, -1]], *grid.T[[0, -1]]))
    if not has_colors(grid):
        return Figure(grid, grid.astype(bool, copy=False), caption=caption, framed=framed)
    if grid.dtype.kind in "iu" and grid.min() >= 0 and grid.max() <= len(DIGIT_PALETTE):
        return Figure(grid, None, DIGIT_PALETTE, caption, framed=framed)
    values = np.unique(grid[grid != 0])
    fills = np.where(grid != 0, np.searchsorted(values, grid) + 1, 0)
    if values.dtype.kind in "iu" and PICTURE_COLOR <= values[0] <= values[-1] < 2 * PICTURE_COLOR:
        palette = tuple(f"#{value - PICTURE_COLOR:06x}" for value in values.tolist())
    else:
        palette = distinct_colors(min(len(values), 255))
    return Figure(grid, fills, palette, caption, framed=framed)


def sheet_of(figures: Iterable[Figure], title: str = "", hint: str = "draw fewer") -> Sheet:
    """Return a sheet, or refuse with `hint` as soon as `figures` yields too many."""
    taken = list(itertools.islice(figures, MAX_FIGURES + 1))
    check_sheet_size(len(taken), hint)
    return Sheet(taken, title)


def check_sheet_size(count: int, hint: str = "draw fewer") -> None:
    """Refuse a sheet of `count` figures if it is too large to be of use."""
    if count > MAX_FIGURES:
        raise ValueError(f"a sheet holds at most {MAX_FIGURES:,} figures; {hint}")
