"""A laid-out picture: the few things that both renderers draw, measured in points."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Boxes(NamedTuple):
    """Filled rectangles, one a row: left, top, right, bottom."""

    corners: NDArray[np.int64]
    color: str


class Rules(NamedTuple):
    """Level or upright lines with square ends, one a row: left, top, right, bottom."""

    ends: NDArray[np.int64]
    color: str
    width: float
    opacity: float = 1


class Trail(NamedTuple):
    """A line through (x, y) points with round joins, or the polygon that they enclose."""

    points: list[tuple[float, float]]
    color: str
    width: float
    filled: bool


class Bitmap(NamedTuple):
    """Cells too many for vectors: each is an index into `palette`, and `cell_size` points wide."""

    indices: NDArray[np.integer]
    palette: list[str]
    left: int
    top: int
    cell_size: int


class Text(NamedTuple):
    """One line of words that starts at `x`, or is centered on it, above the baseline `y`."""

    words: str
    x: float
    y: float
    size: int
    centered: bool


Item = Boxes | Rules | Trail | Bitmap | Text


@dataclass(frozen=True)
class Scene:
    """Items in the order of painting."""

    width: int
    height: int
    items: list[Item]
