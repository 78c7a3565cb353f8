"""The connected objects of a grid, grouped by shape."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from squarus.lazy_list import LazyList
from squarus.matching.groups import Groups, merge
from squarus.matching.identifying import Runs, identify, identify_colors, measure
from squarus.matching.mosaics import NO_GRIDS, Mosaic, mosaics, one_or_more_grids
from squarus.matching.objects import LEFT, TOP
from squarus.refusals import RefusalError, check_positive
from squarus.shapes.cells import SparseGrid, dense
from squarus.shapes.grids import ShapeLike
from squarus.shapes.kinds import MatchKind
from squarus.shapes.motion_bits import motion_set
from squarus.shapes.motions import MOTIONS, Motion
from squarus.shapes.named_grids import GridNames, Grids
from squarus.shapes.regions import Indices, Regions, check_size, find_regions, without_small
from squarus.shapes.shape import Shape

_LEAST_PACKED = 2**25

# For each set of motions to the canonical form, the simplest motion back from it.
_UNDONE = [(motion, 1 << motion.inverse.value) for motion in MOTIONS]
_MOTION_BACK = np.array(
    [next((motion for motion, bit in _UNDONE if ties & bit), None) for ties in range(256)]
)


class PlacedObject(NamedTuple):
    """One object of a census. `row` and `column` are the top left of its bounding box."""

    row: int
    column: int
    key: str
    motion: Motion
    """What turns the shape of `key` into this object."""
    color: Any
    """The value of the object's first cell."""

    @property
    def shape(self) -> Shape:
        """The object as it lies in the grid."""
        return self.motion.apply(Shape._from_valid_key(self.key))

    @property
    def size(self) -> int:
        """How many cells it has."""
        return len(Shape._from_valid_key(self.key))

    @property
    def cells(self) -> frozenset[tuple[int, int]]:
        """The (row, column) in the grid of each of its cells."""
        return self.shape.cells_at(self.row, self.column)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.shape.__array__(dtype, copy)


@dataclass(frozen=True, eq=False, repr=False)
class Census(Groups):
    """The objects of a grid, in the reading order of their first cells, and their shapes."""

    boxes: NDArray[np.integer]
    """For each object, the row and column of its top left, and its numbers of rows and columns."""
    colors: NDArray[Any]
    """The value of each object's first cell."""
    _ties: NDArray[np.uint8]
    grids: NDArray[np.intp]
    """For each object, the number of its grid."""
    _parts: list[_Part]

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        """How many cells each object has."""
        return np.concatenate([part.runs.sizes() for part in self._parts], dtype=np.intp)

    @cached_property
    def motions(self) -> NDArray[np.object_]:
        """For each object, the simplest `Motion` that turns its group's shape into it."""
        return _MOTION_BACK[self._ties]

    @property
    def objects(self) -> Sequence[PlacedObject]:
        """Each object with its place, key, motion, color and shape."""
        return _PlacedObjects(self)

    @cached_property
    def labels(self) -> Any:
        """A grid with 0 for the background and `i + 1` in object `i`; for several grids, a list."""
        labels, before = [], 0
        for runs, sizes, tops, is_packed in self._parts:
            if is_packed:
                raise RefusalError("this pattern's box is too large for a grid of labels")
            painted = runs.painted(first_label=before + 1)
            before += len(runs.bounds) - 1
            for top, (rows, columns) in zip(tops.tolist(), sizes.tolist(), strict=True):
                labels.append(painted[top : top + rows, :columns])
        return labels[0] if len(labels) == 1 else labels


class _Part(NamedTuple):
    """The runs of a mosaic, and where its grids lie."""

    runs: Runs
    sizes: NDArray[np.int64]
    tops: NDArray[np.int64]
    is_packed: bool = False


@dataclass(frozen=True, repr=False)
class _PlacedObjects(LazyList[PlacedObject]):
    census: Census

    def __len__(self) -> int:
        return len(self.census.inverse)

    def _member(self, index: int) -> PlacedObject:
        found = self.census
        row, column, _, _ = found.boxes[index].tolist()
        key, motion = found.keys[found.inverse[index]], found.motions[index]
        return PlacedObject(row, column, key, motion, found.colors.item(index))


class _Rules(NamedTuple):
    neighbors: int
    kind: MatchKind
    colors: bool
    join_colors: bool
    min_size: int


def census(
    grid: ShapeLike | Grids | Sequence[ShapeLike | Grids],
    neighbors: int = 4,
    kind: MatchKind = "free",
    colors: bool = False,
    *,
    background: float = 0,
    join_colors: bool = False,
    min_size: int = 1,
) -> Census:
    """Find the connected objects of a grid, grouped by shape.

    Cells that share an edge, or with `neighbors=8` a corner, join when their values are equal and
    not the `background`. With `join_colors`, any values but the background join. Objects of fewer
    than `min_size` cells are left out. Several grids may be given as a stack, as a list, or as what
    `read_grids` returns for one file or a list of them.

    >>> found = census("##..#/#...#/..##.")
    >>> found.keys.tolist(), found.counts.tolist()
    (['2x2-e', '1x2-c'], [1, 2])
    >>> second = found.objects[1]
    >>> second.row, second.column, str(second.motion)
    (0, 4, 'turn 90 degrees clockwise')
    """
    motion_set(kind)
    if neighbors not in (4, 8):
        raise RefusalError(f"neighbors must be 4 or 8, not {neighbors!r}")
    if not isinstance(background, numbers.Real | np.bool_) or background != background:
        raise TypeError(f"background must be a number, not {background!r}")
    rules = _Rules(neighbors, kind, colors, join_colors, check_positive("min_size", min_size))
    files = one_or_more_grids(grid)
    names, parts, first_grid = GridNames(files), [], 0
    for mosaic in mosaics(files, background):
        faulty, fault = _fault(mosaic, colors)
        try:
            if fault:
                raise RefusalError(fault)
            parts.append(_mosaic_census(mosaic, first_grid, rules, names))
        except RefusalError as error:
            name = names.full(first_grid + faulty)
            raise RefusalError(f"{name}: {error}" if name else str(error)) from None
        first_grid += len(mosaic.tops)
    return _merged(parts or [_mosaic_census(NO_GRIDS, 0, rules, names)], names)


def _fault(mosaic: Mosaic, colors: bool) -> tuple[int, str]:
    """Return the first grid whose colors no key can hold, and why, if there is one."""
    cells = mosaic.cells
    if colors and mosaic.background != 0:
        (rows,) = (dense(cells) == 0).any(1).nonzero()
        if len(rows):
            grid = int(mosaic.tops.searchsorted(rows[0], "right")) - 1
            return grid, "0 can't be a color, as it means empty in a key: renumber the colors"
    if colors and cells.dtype == object:
        return 0, "the colors of a census must fit in 64 bits"
    return 0, ""


def _merged(parts: Sequence[Census], names: GridNames) -> Census:
    if len(parts) == 1:
        return parts[0]
    colors = [part.colors for part in parts]
    kinds = {each.dtype.kind for each in colors}
    is_mixed = np.result_type(*{each.dtype for each in colors}).kind == "f" and kinds != {"f"}
    return Census(
        **vars(merge(parts, names)),
        boxes=np.concatenate([part.boxes for part in parts]),
        colors=np.concatenate(colors, dtype=object if is_mixed else None),
        grids=np.concatenate([part.grids for part in parts]),
        _ties=np.concatenate([part._ties for part in parts]),
        _parts=[each for part in parts for each in part._parts],
    )


def _mosaic_census(mosaic: Mosaic, first_grid: int, rules: _Rules, names: GridNames) -> Census:
    cells, sizes, tops, background = mosaic
    # A vast, sparse pattern is taken with its gaps closed.
    packed = None
    if isinstance(cells, SparseGrid) and not background and math.prod(cells.shape) > _LEAST_PACKED:
        packed = cells.packed()
    values = dense(packed or cells)
    check_size(values)
    values = np.ascontiguousarray(values)
    boxes, runs, tally = measure(_regions(values, background, rules), values.shape)
    identify(tally, boxes, runs, rules.kind)
    first_cells = runs.spans[:, 0][runs.bounds[:-1]]
    first_colors = values.take(first_cells - boxes[:, TOP])
    if rules.colors and rules.join_colors:
        identify_colors(tally, runs, values)
    elif rules.colors:
        tally.color_evenly(first_colors, runs.sizes())
    grids = np.full(len(boxes), first_grid)
    if len(tops) > 1:
        own = tops.searchsorted(boxes[:, TOP], "right") - 1
        boxes[:, TOP] -= tops[own]
        grids += own
    if packed and isinstance(cells, SparseGrid):
        boxes = _put_back(boxes, first_cells, packed, cells)
    return Census(
        **vars(tally.groups(names)),
        boxes=boxes,
        colors=first_colors,
        grids=grids,
        _ties=tally.ties,
        _parts=[_Part(runs, sizes, tops, packed is not None)],
    )


def _regions(values: NDArray[Any], background: Any, rules: _Rules) -> Regions:
    if rules.join_colors:
        values, background = values != background, False
    regions = find_regions(values, rules.neighbors, background)
    return without_small(regions, rules.min_size) if rules.min_size > 1 else regions


def _put_back(boxes: Any, first_cells: Indices, packed: SparseGrid, grid: SparseGrid) -> Any:
    """Move each box by as much as packing moved its object's first cell."""
    places = packed.rows * (packed.shape[1] + 1) + packed.columns
    order = places.argsort()
    firsts = order[places.searchsorted(first_cells, sorter=order)]
    boxes = boxes.astype(np.int64)
    boxes[:, TOP] += (grid.rows - packed.rows)[firsts]
    boxes[:, LEFT] += (grid.columns - packed.columns)[firsts]
    return boxes
