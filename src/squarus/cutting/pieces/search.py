"""A search for pieces that can be paused, split between threads, saved and resumed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.cover.board import Board
from squarus.cutting.pieces import branching
from squarus.cutting.pieces.branching import BRANCHES, TRIED, Goal, first_levels
from squarus.cutting.pieces.state import OFF_BOARD, Ints, Problem, State, add_copy, empty_state
from squarus.jit.policy import as_ints, prepared
from squarus.running.jobs import Snapshot
from squarus.shapes.motions import Motion, motions_of

FEW_PIECES = 5
MOST_CELLS_IF_SMALL = 20
FIRST_STEPS = 16
MOST_CELL_STEPS = 1 << 19
"""A step takes time for each cell of the board, and a call takes about 20 ms."""
PLAIN_SECONDS_A_CELL_STEP = 4e-6
CELLS_A_BATCH = 1 << 17
MOST_COPIES_FOR_SHAPES = 16
MOST_WAYS_FOR_SHAPES = 8
"""Measured. With fewer, more shapes turn out not to tile. With more, each is found too often."""
LEVELS_OF_PROGRESS = 40


def has_small_pieces(cells: int, pieces: int) -> bool:
    """Tell whether tiling with each likely shape is quicker than trying every motion."""
    return pieces > FEW_PIECES and cells // pieces <= min(2 * pieces, MOST_CELLS_IF_SMALL)


@dataclass
class Subtree:
    """The branches that are still to be tried, at the levels from `top` to `depth`."""

    state: State
    levels: Ints
    top: int = 0
    depth: int = 0

    def split(self) -> Subtree | None:
        """Give away the highest level that has branches left, unless it is the only one."""
        levels = self.levels[self.top : self.depth]
        for level in np.flatnonzero(levels[:, TRIED] < levels[:, BRANCHES])[:1].tolist():
            top = self.top + level
            self.top = top + 1
            return Subtree(State(*map(np.copy, self.state)), self.levels.copy(), top, top)
        return None

    def fraction_left(self) -> float:
        """Guess its share of the whole search, as if all branches of a level took equally long."""
        levels = self.levels[: min(self.depth + 1, LEVELS_OF_PROGRESS)].astype(float)
        shares = (levels[:, BRANCHES] - levels[:, TRIED]) / levels[:, BRANCHES].cumprod()
        return float(shares[self.top :].sum())

    def arrays(self) -> list[Ints]:
        """Return all that it holds."""
        return [*self.state, self.levels, np.array([self.top, self.depth], np.int32)]


class Search:
    """Finds every fixed cut once, or for small pieces or if asked, each shape at least once."""

    def __init__(
        self, grid: NDArray[np.bool_], pieces: int, flips: bool, pinwheel: bool, wants_shapes: bool
    ) -> None:
        self.board = board = Board(grid)
        self.motions = motions_of("free" if flips else "one-sided")
        self.problem = _problem(board, pieces, self.motions)
        if has_small_pieces(board.area, pieces):
            most_ways, most_copies = MOST_WAYS_FOR_SHAPES, MOST_COPIES_FOR_SHAPES
        else:
            most_ways, most_copies = len(self.motions) * board.area, pieces
        wants_shapes |= has_small_pieces(board.area, pieces)
        self.goal = Goal(wants_shapes, pinwheel, most_ways)
        state = empty_state(board.area, min(pieces, most_copies))
        for orientation in range(pieces if pinwheel else 1):  # The turns come first.
            add_copy(as_ints(self.problem), as_ints(state), orientation, 0, 0)
        self.subtrees = [Subtree(state, first_levels(state))]
        """The search is over when there are none."""
        self.steps = 0

    def advance(self, subtree: Subtree) -> NDArray[np.uint16]:
        """Search for a moment. Return a grid of piece numbers for each find, in no set order."""
        cells = self.board.area
        steps = min(FIRST_STEPS + self.steps // 4, 1 + MOST_CELL_STEPS // cells)
        found = np.empty((min(steps, 1 + CELLS_A_BATCH // cells), cells + 1), np.int32)
        search = prepared(branching.search, PLAIN_SECONDS_A_CELL_STEP * steps * cells)
        subtree.depth, count = search(
            *(self.problem, self.goal, subtree.state, subtree.levels, found),
            *(subtree.top, subtree.depth, steps),
        )
        self.steps += steps
        found[:count, OFF_BOARD] = 0
        return found[:count].astype(np.uint16)[:, self.problem.numbers]

    def regroup(self, wanted: int = 1) -> None:
        """Drop the subtrees that are finished, and split others until there are enough."""
        self.subtrees = [each for each in self.subtrees if each.depth >= each.top]
        for subtree in self.subtrees:
            while len(self.subtrees) < wanted and (part := subtree.split()):
                self.subtrees.append(part)

    def fraction_done(self) -> float:
        """Guess how far the search is."""
        return max(1 - sum(subtree.fraction_left() for subtree in self.subtrees), 0.0)

    def __iter__(self) -> Iterator[NDArray[np.uint16]]:
        """Yield batches of finds, which may be empty, in the same order on every run."""
        while self.subtrees:
            yield self.advance(self.subtrees[0])
            self.regroup()

    def snapshot(self) -> dict[str, Any]:
        """Return the subtrees, as a stack of each of their arrays."""
        columns = zip(*(subtree.arrays() for subtree in self.subtrees), strict=True)
        return {f"subtrees {index}": np.array(column) for index, column in enumerate(columns)}

    def restore(self, snapshot: Snapshot) -> None:
        """Go on from a snapshot."""
        count = sum(name.startswith("subtrees") for name in snapshot)
        columns = (snapshot[f"subtrees {index}"] for index in range(count))
        self.subtrees = [
            Subtree(State(*state), levels, *limits.tolist())
            for *state, levels, limits in zip(*columns, strict=True)
        ]


def _problem(board: Board, pieces: int, motions: Sequence[Motion]) -> Problem:
    points = np.argwhere(board.grid)[np.argsort(board.numbers[board.grid])]
    cells = points[:, 0], points[:, 1]
    numbers = np.full(board.grid.shape, OFF_BOARD, np.int32)
    numbers[cells] = np.arange(board.area)
    moved = [motion.move_cells(*cells, board.grid.shape) for motion in motions]
    places = np.array(moved, np.int32).swapaxes(0, 1).copy()
    padded = np.full(np.add(numbers.shape, 1), OFF_BOARD, np.int32)
    padded[:-1, :-1] = numbers
    rows, columns = places[:, 0, :, None]
    neighbors = padded[rows + np.array([0, 1, 0, -1]), columns + np.array([1, 0, -1, 0])]
    return Problem(numbers, places[0], places[1], neighbors, pieces, board.area // pieces)
