"""`Trace`: every result about one maze."""

import operator
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from squarus.lazy_list import LazyList
from squarus.mazes import following
from squarus.mazes.accumulation import Totals, accumulate
from squarus.mazes.arrows import (
    LEAVES,
    LOOP_START,
    NO_DATA,
    ON_LOOP,
    PIT,
    Bytes,
    Cell,
    Integers,
    Offsets,
    blocks,
    cells_between,
    count_between,
    mark_exits,
    offset_table,
)
from squarus.mazes.basins import count_basins, label_basins
from squarus.mazes.georeference import NOWHERE, Georeference
from squarus.mazes.kernel_calls import new_array, prepared
from squarus.mazes.walks import Cells, Fate, Loop, Walk
from squarus.mazes.weights import as_weights, total_weights
from squarus.refusals import RefusalError
from squarus.running.machine import thread_count

Result = Literal["fate", "basin", "steps", "upstream"]

NO_DATA_VALUES: dict[Result, int] = {"fate": 0, "basin": 0, "steps": -1, "upstream": 0}
RESULTS = tuple(NO_DATA_VALUES)

_SHORTEST_STRETCH, _LONGEST_STRETCH = 16, 2**20

# By its byte, the fate of the cell at which a walk ends or joins a loop.
_FATES = np.full(NO_DATA + 1, Fate.TRAPPED, np.uint8)
_FATES[LEAVES:PIT], _FATES[PIT], _FATES[NO_DATA] = Fate.ESCAPED, Fate.STOPPED, Fate.NO_DATA
# By its byte, the steps of a cell, where that needs no walk.
_STEPS = np.zeros(NO_DATA + 1, np.int32)
_STEPS[:ON_LOOP], _STEPS[LEAVES:PIT], _STEPS[NO_DATA] = following.UNKNOWN_STEPS, 1, -1


class Trace:
    """Where every start of a maze ends up. `squarus.trace` makes one.

    Each result is computed when first asked for. The arrays have the grid's shape, and those that
    are kept are read-only, because later results build on them.
    """

    def __init__(
        self, arrows: Bytes, place: Georeference = NOWHERE, threads: int | None = None
    ) -> None:
        self._threads = thread_count(threads)
        self.shape: tuple[int, int] = arrows.shape[0], arrows.shape[1]
        self.place = place
        """Where the maze lies on the map."""
        place.orient(arrows)
        wraps = place.wraps(*self.shape)
        mark_exits(arrows, wraps)
        self._flat = arrows.reshape(-1)
        self._offsets = offset_table(self.shape[1], wraps)

    def __repr__(self) -> str:
        counts = f"escaped={self.escaped}, stopped={self.stopped}, trapped={self.trapped}"
        return f"Trace(cells={self.cells}, {counts}, loops={len(self.loops)})"

    @cached_property
    def upstream(self) -> Integers:
        """How many starts visit each cell, itself included; 0 for no-data."""

        def weigh(cells: slice, out: Totals) -> None:
            np.not_equal(self._flat[cells], NO_DATA, out=out)

        return self._as_grid(accumulate(self._flat, self._offsets, weigh, np.int32, self._threads))

    @property
    def arrows(self) -> Bytes:
        """Each cell as a byte of `squarus.mazes.arrows`."""
        return self._as_grid(self._marked)

    @property
    def _marked(self) -> Bytes:
        _ = self.upstream  # Counting marks the loops.
        return self._flat

    @cached_property
    def loops(self) -> Loops:
        """The loops, in the reading order of their first cells."""
        return Loops(self._marked, self._offsets, self.upstream)

    @cached_property
    def cells(self) -> int:
        """The number of starts: all cells but no-data."""
        return count_between(self._flat, 0, NO_DATA)

    @cached_property
    def escaped(self) -> int:
        """How many starts walk off the grid or into no-data."""
        return self._starts_that_end_in(LEAVES, PIT)

    @cached_property
    def stopped(self) -> int:
        """How many starts end in a pit."""
        return self._starts_that_end_in(PIT, NO_DATA)

    @property
    def trapped(self) -> int:
        """How many starts are on a loop or lead to one."""
        return self.cells - self.escaped - self.stopped

    @cached_property
    def basins(self) -> int:
        """The number of basins: one for each exit, pit and loop."""
        return count_basins(self._marked)

    @property
    def basin_ends(self) -> Integers:
        """Each basin's exit, pit or loop's first cell, N×2. `upstream` there is its size."""
        return np.array(Cells(self._ends(), self.shape[1]))

    @cached_property
    def largest_basin(self) -> Cell | None:
        """The first of `basin_ends` that most starts reach, or None if all cells are no-data."""
        ends = self._ends()
        return (
            Cells(ends, self.shape[1])[int(self.upstream.take(ends).argmax())]
            if len(ends)
            else None
        )

    @cached_property
    def basin(self) -> Integers:
        """Each start's basin, or 0 for no-data.

        Basins count from 1, in the reading order of their exits, pits and loops' first cells.
        """
        return self._as_grid(self._label_basins())

    @cached_property
    def fate(self) -> Bytes:
        """Each start's `Fate`: 1 escaped, 2 stopped, 3 trapped, and 0 for no-data."""
        fate_of_basin = _FATES[np.append(NO_DATA, self._flat.take(self._ends()))]
        basin = self.basin.reshape(-1) if "basin" in vars(self) else self._label_basins()
        fate = np.empty(basin.size, np.uint8)
        for block in blocks(basin.size):
            fate[block] = fate_of_basin.take(basin[block])
        return self._as_grid(fate)

    @cached_property
    def steps(self) -> Integers:
        """Each start's steps to get off the grid, to its pit or to its loop; -1 for no-data."""
        return self._as_grid(self._count_steps(around_loops=False))

    @cached_property
    def longest(self) -> Walk | None:
        """The first walk of the greatest `length`, or None if all cells are no-data."""
        if not self.cells:
            return None
        start = int(self._count_steps(around_loops=True).argmax())
        return self.path(*divmod(start, self.shape[1]))

    def path(self, row: int, column: int) -> Walk:
        """Return the walk from one cell."""
        visited, end = _walk(self._marked, self._offsets, self._start(row, column))
        fate = Fate(_FATES[self._flat[end]])
        steps = int((visited == end).argmax()) + (fate is Fate.ESCAPED)
        return Walk(visited, self.shape[1], fate, steps)

    def catchment(self, row: int, column: int) -> NDArray[np.bool_]:
        """Return a grid that is true at the starts whose walk visits a cell, itself included.

        On a loop, that is all that the loop traps. The time depends only on the catchment's size.

        >>> import squarus as sq
        >>> sq.trace("RRD/UDL/LRU").catchment(0, 1).astype(int).tolist()
        [[1, 1, 0], [1, 0, 0], [0, 0, 0]]
        """
        found, queue = np.zeros(self._flat.size, np.uint8), new_array(self._flat.size + 1)
        queue[0] = self._start(row, column)
        inflows = np.array(sorted({*self._offsets.tolist()} - {0}), np.int64)
        head, tail, room = 0, 1, _SHORTEST_STRETCH
        while head < tail:
            search = prepared(following.search_upstream, len(inflows) * room)
            tail = search(self._flat, self._offsets, inflows, found, queue, head, tail, head + room)
            head, room = head + room, min(2 * room, _LONGEST_STRETCH)
        return found.view(np.bool_).reshape(self.shape)

    def accumulate(self, weights: Any) -> Totals:
        """Return `upstream` with a weight for each start, such as its rainfall; 0 for no-data.

        `weights` is a grid that lines up with the maze, or one number for all. Floats add up as
        float64. Integers are exact: int64, or Python's ints if a total needs more.

        >>> import squarus as sq
        >>> sq.trace("RRD/ULD").accumulate([[1, 2, 3], [10, 20, 30]]).tolist()
        [[31, 33, 36], [30, 20, 66]]
        """
        array, place = as_weights(weights)
        if array.ndim and array.shape != self.shape:
            theirs, ours = ("x".join(map(str, shape)) for shape in (array.shape, self.shape))
            raise RefusalError(f"the weights are {theirs}, but the maze is {ours}")
        self.place.check_lines_up(place, *self.shape)
        arrows = self._flat.reshape(self.shape)
        return total_weights(arrows, self._offsets, array, self._threads).reshape(self.shape)

    def cell_at(self, x: float, y: float) -> Cell:
        """Return the row and column of a point in the raster's map coordinates."""
        return self.place.cell_at(x, y, *self.shape)

    def _start(self, row: int, column: int) -> int:
        """Return the number of a cell in reading order, or refuse one that isn't a start."""
        row, column = operator.index(row), operator.index(column)
        rows, columns = self.shape
        if not (0 <= row < rows and 0 <= column < columns):
            raise RefusalError(
                f"row {row}, column {column} is outside the maze, which has "
                f"rows 0 to {rows - 1} and columns 0 to {columns - 1}"
            )
        if self._flat[row * columns + column] == NO_DATA:
            raise RefusalError(f"row {row}, column {column} is no-data, so no walk visits it")
        return row * columns + column

    def _ends(self) -> Integers:
        return _joined(cells_between(self._marked, LOOP_START, NO_DATA))

    def _starts_that_end_in(self, low: int, high: int) -> int:
        ends = cells_between(self._flat, low, high)
        return sum(int(np.add.reduce(self.upstream.take(cells))) for cells in ends)

    def _as_grid[Item: np.generic](self, values: NDArray[Item]) -> NDArray[Item]:
        grid = values.reshape(self.shape)
        grid.flags.writeable = False
        return grid

    def _label_basins(self) -> Integers:
        return label_basins(self._marked, self._offsets, self._threads)

    def _count_steps(self, around_loops: bool) -> Integers:
        steps = new_array(self._flat.size)
        for block in blocks(steps.size):
            steps[block] = _STEPS.take(self._marked[block])
        if around_loops and self.loops:
            self.loops._paint_lengths(steps)
        prepared(following.count_steps, 3 * steps.size)(self._flat, self._offsets, steps)
        return steps


def _joined(parts: Iterable[NDArray[np.intp]]) -> Integers:
    return np.concatenate([cells.astype(np.int32) for cells in parts])


def _walk(arrows: Bytes, offsets: Offsets, cell: int) -> tuple[Integers, int]:
    """Return the cells of the walk from `cell`, and the one where it ends or joins its loop."""
    stretches: list[Integers] = []
    entry, room = -1, _SHORTEST_STRETCH
    while cell >= 0:
        stretch = np.empty(room, np.int32)
        follow = prepared(following.follow, room)
        length, cell, entry = follow(arrows, offsets, cell, entry, stretch)
        stretches.append(stretch[:length])
        room = min(4 * room, _LONGEST_STRETCH)
    return np.concatenate(stretches), entry


class Loops(LazyList[Loop]):
    """The loops of a maze. There can be millions, so each `Loop` is made only on request."""

    def __init__(self, arrows: Bytes, offsets: Offsets, upstream: Integers) -> None:
        self._arrows = arrows
        self._offsets = offsets
        self._upstream = upstream

    @cached_property
    def _firsts(self) -> Integers:
        return _joined(cells_between(self._arrows, LOOP_START, LEAVES))

    def __len__(self) -> int:
        return len(self._firsts)

    def _member(self, index: int) -> Loop:
        first = int(self._firsts[index])
        cells, _ = _walk(self._arrows, self._offsets, first)
        return Loop(cells, self._upstream.shape[1], self._upstream.item(first))

    @property
    def starts(self) -> Integers:
        """The `start` of every loop, as an N×2 array."""
        return np.array(Cells(self._firsts, self._upstream.shape[1]))

    @property
    def lengths(self) -> Integers:
        """The `length` of every loop."""
        lengths = np.empty(len(self), np.int32)
        measure = prepared(following.measure_loops, self._arrows.size)
        measure(self._arrows, self._offsets, self._firsts, lengths)
        return lengths

    @property
    def trapped(self) -> Integers:
        """How many starts each loop traps."""
        return self._upstream.take(self._firsts)

    @property
    def mask(self) -> NDArray[np.bool_]:
        """A grid that is true on the cells of the loops."""
        return ((self._arrows >= ON_LOOP) & (self._arrows < LEAVES)).reshape(self._upstream.shape)

    def _paint_lengths(self, values: Integers) -> None:
        paint = prepared(following.paint_loops, values.size)
        paint(self._arrows, self._offsets, self._firsts, self.lengths, values)
