"""Every place in a grid where a shape fits."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from squarus.jit.policy import Chooser, chooser
from squarus.lazy_list import LazyList
from squarus.matching.erosion import Planes, count_bits, list_fits
from squarus.matching.mosaics import Mosaic, mosaics, one_or_more_grids
from squarus.refusals import RefusalError
from squarus.shapes.bitboards import Words
from squarus.shapes.canonical import distinct_images
from squarus.shapes.cells import are_pairs_past_bits, dense
from squarus.shapes.grids import ShapeLike, as_grid, crop
from squarus.shapes.kinds import MatchKind
from squarus.shapes.motions import Motion
from squarus.shapes.named_grids import GridNames, Grids, emptied
from squarus.shapes.regions import check_size
from squarus.shapes.shape import Shape
from squarus.slicing import slices

_WORDS_A_STEP = 2**16


class Placement(NamedTuple):
    """A shape in a grid. `row` and `column` are the top left of its bounding box."""

    row: int
    column: int
    motion: Motion
    """The simplest motion that turns the shape as it was given into `shape`."""
    shape: Shape
    """The shape as it lies here."""
    grid: int
    """The number of its grid."""

    @property
    def cells(self) -> frozenset[tuple[int, int]]:
        """The (row, column) in the grid of each of its cells."""
        return self.shape.cells_at(self.row, self.column)


class _Fits(NamedTuple):
    """For each orientation, a bit for each corner in a mosaic where it fits."""

    bits: Words
    tops: NDArray[np.int64]


class _Table(NamedTuple):
    corners: NDArray[np.int32]
    """The rows, and the columns."""
    orientations: NDArray[np.uint8]
    grids: NDArray[np.int32]


class Placements(LazyList[Placement]):
    """What `find` returns: by grid, then in the reading order of their corners.

    Until more than their number is asked for, they take only a bit each.
    """

    def __init__(self, shapes: dict[Motion, Shape], parts: list[_Fits], names: GridNames) -> None:
        self.names = names
        """Of the grids."""
        self._orientations = list(shapes.items())
        self._parts = parts
        self._count = sum(count_bits(part.bits) for part in parts)

    @property
    def rows(self) -> NDArray[np.int32]:
        """The top row of each."""
        return self._table.corners[0, :]

    @property
    def columns(self) -> NDArray[np.int32]:
        """The left column of each."""
        return self._table.corners[1, :]

    @property
    def grids(self) -> NDArray[np.int32]:
        """The number of each one's grid."""
        return self._table.grids

    @cached_property
    def motions(self) -> NDArray[np.object_]:
        """The `Motion` of each."""
        return np.array([motion for motion, _ in self._orientations])[self._table.orientations]

    @cached_property
    def _table(self) -> _Table:
        total, is_one_grid = len(self), len(self.names) == 1
        grids = np.broadcast_to(np.int32(0), total) if is_one_grid else np.empty(total, np.int32)
        table = _Table(np.empty((2, total), np.int32), np.empty(total, np.uint8), grids)
        choose = chooser(total * (3 + len(self._orientations)) * 8e-7)
        start = first_grid = 0
        for bits, tops in self._parts:
            end = _list(bits, table, start, choose)
            if not is_one_grid:
                rows = table.corners[0, start:end]
                own = tops.searchsorted(rows, "right") - 1
                rows -= tops[own]
                grids[start:end] = first_grid + own
            start, first_grid = end, first_grid + len(tops)
        return table

    def __len__(self) -> int:
        return self._count

    def _member(self, index: int) -> Placement:
        corners, orientations, grids = self._table
        row, column = corners[:, index].tolist()
        motion, shape = self._orientations[orientations[index]]
        return Placement(row, column, motion, shape, grids.item(index))


def _list(bits: Words, table: _Table, count: int, choose: Chooser) -> int:
    fits = bits.reshape(len(bits), bits[0].size).astype(np.uint64, copy=False)
    anywhere = np.bitwise_or.reduce(fits) if len(fits) > 1 else fits[0]
    (used,) = (anywhere != 0).nonzero()
    for step in slices(len(used), _WORDS_A_STEP):
        count = choose(list_fits)(fits, anywhere, used[step], bits.shape[2], *table[:2], count)
    return count


def find(
    shape: ShapeLike,
    grid: ShapeLike | Grids | Sequence[ShapeLike | Grids],
    kind: MatchKind = "free",
    colors: bool = False,
) -> Placements:
    """Return every placement of `shape` whose cells are all filled, each set of cells once.

    Placements may overlap, and the cells around them don't matter. With `colors`, the values must
    be the shape's. Like `census`, it also takes several grids.

    >>> [(found.row, found.column, str(found.motion)) for found in find("##/#.", "###/.#.")]
    [(0, 0, 'turn 90 degrees clockwise'), (0, 1, 'no turn or mirror')]
    """
    wanted = as_grid(shape, colors)
    # A shape to find may be in several parts, so any pairs could be its cells. Art is of bytes.
    if not colors and wanted.dtype != np.uint8 and are_pairs_past_bits(wanted):
        raise RefusalError(
            "the shape may be a list of cells, or a grid of two columns: give --read-as cells or "
            "--read-as table, or in Python a set of (row, column) or Booleans"
        )
    box = crop(wanted)
    if not box.size:
        raise RefusalError("the shape to find has no cells")
    images = distinct_images(box if colors else box != 0, kind)
    files = one_or_more_grids(grid)
    parts = [_fit([*images.values()], mosaic, colors) for mosaic in mosaics(files)]
    shapes = {Motion(motion): Shape._from_box(image, colors) for motion, image in images.items()}
    return Placements(shapes, parts, GridNames(files))


def _fit(images: list[NDArray[Any]], mosaic: Mosaic, colors: bool) -> _Fits:
    cells, sizes, tops, background = mosaic
    grid = emptied(dense(cells), background)
    check_size(grid)
    if not grid.size or (colors and not _holds_exactly(grid.dtype, images[0])):
        return _Fits(np.zeros((len(images), 0, 0), np.uint64), tops)
    with Planes(grid, colors, max(image.shape[1] for image in images)) as planes:
        bits = np.empty((len(images), len(grid), planes.width), "<u8")
        for image, fits in zip(images, bits, strict=True):
            planes.erode(image.astype(grid.dtype) if colors else image, fits)
    if len(tops) > 1:
        # A shape with a gap could reach from one grid into the next.
        bottoms = np.repeat(tops + sizes[:, 0], np.diff(tops, append=len(grid)))
        for image, fits in zip(images, bits, strict=True):
            fits[np.arange(len(grid)) + len(image) > bottoms] = 0
    return _Fits(bits, tops)


def _holds_exactly(dtype: np.dtype[Any], box: NDArray[Any]) -> bool:
    """Tell whether a grid of this type can have the colors of `box`. NumPy would round them."""
    with suppress(OverflowError), np.errstate(all="ignore"):
        return bool(box.dtype == dtype or box.astype(dtype).tolist() == box.tolist())
    return False
