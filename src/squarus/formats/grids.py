"""What the readers of shapes share: their options, their limit, and what they find."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from squarus.refusals import RefusalError
from squarus.shapes import keys
from squarus.shapes.cells import SparseGrid, could_be_cells, from_pairs
from squarus.shapes.named_grids import MAX_CELLS as MAX_CELLS
from squarus.shapes.named_grids import Grid as Grid
from squarus.shapes.named_grids import Grids as Grids
from squarus.shapes.named_grids import NamedGrid as NamedGrid

Tones = Literal["auto", "two", "all"]
ReadAs = Literal["art", "table", "cells", "shapes"]

TONES: tuple[Tones, ...] = get_args(Tones)
READINGS: tuple[ReadAs, ...] = get_args(ReadAs)
# A picture's color 0xRRGGBB is the value PICTURE_COLOR + 0xRRGGBB, so that black is not 0.
PICTURE_COLOR = 1 << 24


class Picture(NamedTuple):
    """How the user wants a picture read."""

    tones: Tones = "auto"
    background: float | str | None = None
    threshold: float | None = None


class Found(NamedTuple):
    """One grid, where in its file it is, and its title."""

    position: str
    grid: Grid | SparseGrid
    title: str = ""


class TooLargeError(RefusalError):
    """A file past the limit."""

    def __str__(self) -> str:
        return f"this would unpack to more than {MAX_CELLS:,} cells"


class Allowance:
    """Counts the cells that one file unpacks to, before memory is taken for them."""

    def __init__(self) -> None:
        self.cells = 0

    def take(self, rows: int, columns: int) -> None:
        """Count a grid, or refuse it."""
        self.cells += max(rows, 1) * max(columns, 1)
        if self.cells > MAX_CELLS:
            raise TooLargeError

    def decode(self, key: str) -> Grid:
        """Return the grid of a key, and count it."""
        grid = keys.decode(key, MAX_CELLS)
        self.take(*grid.shape)
        return grid


@dataclass(frozen=True)
class Reading:
    """How the user wants a file read."""

    read_as: ReadAs | None = None
    colors: bool = True
    background: float = 0
    """The empty value, which a cell with no data gets too."""

    def table(self, grid: Grid, order: int = 0) -> Grid | SparseGrid:
        """Return a table of numbers as a grid or as cells. `order` is that of `pair_order`."""
        if self.read_as == "cells" or (order and self.read_as != "table"):
            if grid.shape[1] not in (2, 3) or (grid[:, :2] % 1).any():
                raise RefusalError(
                    "a list of cells has two whole numbers a row, and perhaps a value"
                )
            pairs = [[int(row), int(column)] for row, column in grid[:, :2][:, :: order or 1]]
            return from_pairs(pairs, grid[:, 2] if grid.shape[1] == 3 else None)
        if not (self.read_as or self.colors) and could_be_cells(grid):
            raise RefusalError(
                "this may be a list of cells, or a grid of two columns: "
                "give --read-as cells or --read-as table"
            )
        return grid


@contextmanager
def at_place(place: str) -> Iterator[None]:
    """Make a RefusalError name its file or line."""
    try:
        yield
    except RefusalError as error:
        raise RefusalError(f"{place}: {error}") from None


def has_colors(grid: Grid) -> bool:
    """Tell whether `grid` holds anything but 0 and 1."""
    return grid.dtype != bool and bool(((grid != 0) & (grid != 1)).any())
