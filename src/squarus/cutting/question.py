"""A checked question about cuts, and what can be said of it without any search."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from squarus.cover.board import BoardLike, board_grid, board_size
from squarus.cutting.folding import Cone
from squarus.plurals import counted
from squarus.refusals import RefusalError, check_positive
from squarus.shapes.keys import encode
from squarus.shapes.motions import Motion
from squarus.shapes.regions import find_regions

PINWHEEL_PIECES = 4


@dataclass(frozen=True, eq=False)
class Question:
    """A board and how to cut it. A rectangle has no grid until one is needed."""

    rows: int
    columns: int
    irregular: NDArray[np.bool_] | None
    """The cells, unless the board is a rectangle, whole or without its center."""
    without_center: bool
    pieces: int
    pinwheel: bool
    flips: bool

    @property
    def cells(self) -> int:
        """How many cells the board has."""
        if self.irregular is not None:
            return int(np.count_nonzero(self.irregular))
        return self.rows * self.columns - self.without_center

    @cached_property
    def grid(self) -> NDArray[np.bool_]:
        """The board's bounding box."""
        if self.irregular is not None:
            return self.irregular
        grid = np.ones((self.rows, self.columns), bool)
        grid[self.rows // 2, self.columns // 2] = not self.without_center
        return grid

    def cone(self) -> Cone | None:
        """Return the folded board, if the sweep can count these cuts."""
        short, long = sorted((self.rows, self.columns))
        in_two_parts = self.without_center and short == 1
        if self.irregular is None and (self.pieces == 2 or self.pinwheel) and not in_two_parts:
            return Cone(short, long, self.pieces)
        return None

    @cached_property
    def description(self) -> str:
        """Text that no other question shares. Checkpoints hold it, so it must not change."""
        return (
            f"board {encode(self.grid)}; pieces {self.pieces}; "
            f"pinwheel {self.pinwheel:d}; flips {self.flips:d}"
        )

    def obstacle(self) -> str | None:
        """Return why there can be no cut, if that is plain."""
        if self.cells % self.pieces:
            cells = counted(self.cells, "cell")
            reason = f"A board of {cells} can't be divided into {self.pieces:,} equal pieces."
            if self._may_be_cut_without_center():
                reason += " Leave out its center cell with --without-center."
            return reason
        if self.pinwheel and not self.is_kept_by(Motion.TURN_CLOCKWISE):
            return "There is no pinwheel, because a quarter turn doesn't map the board onto itself."
        return None

    def has_center(self) -> bool:
        """Tell whether a cell of the board lies at the center of its bounding box."""
        if self.rows * self.columns % 2 == 0 or self.without_center:
            return False
        return self.irregular is None or bool(self.irregular[self.rows // 2, self.columns // 2])

    def less_center(self) -> Question:
        """Return the same question for the board without its center cell."""
        if self.irregular is None:
            return replace(self, without_center=True)
        grid = self.irregular.copy()
        grid[self.rows // 2, self.columns // 2] = False
        return replace(self, irregular=grid)

    def _may_be_cut_without_center(self) -> bool:
        if self.cells == 1 or not self.has_center() or not self.is_kept_by(Motion.HALF_TURN):
            return False
        rest = self.less_center()
        return not rest.obstacle() and not np.any(rest.parts % (rest.cells // rest.pieces))

    @property
    def parts(self) -> NDArray[np.int64]:
        """How many cells each connected part of the board has."""
        if self.irregular is None:
            parts = 1 + (self.without_center and min(self.rows, self.columns) == 1)
            return np.array([self.cells // parts] * parts)
        regions = find_regions(self.irregular, neighbors=4)
        return np.bincount(regions.labels, regions.ends - regions.starts).astype(np.int64)

    def is_kept_by(self, turn: Motion) -> bool:
        """Tell whether a turn maps the board onto itself."""
        if self.irregular is None:
            return self.rows == self.columns or not turn.transposes
        return turn.keeps(self.irregular)


def ask(
    board: BoardLike, pieces: int | None, without_center: bool, pinwheel: bool, flips: bool
) -> Question:
    """Check the arguments of a public function."""
    if pieces is None:
        pieces = PINWHEEL_PIECES if pinwheel else 2
    pieces = check_positive("pieces", pieces)
    if pinwheel and pieces != PINWHEEL_PIECES:
        raise RefusalError(f"a pinwheel has {PINWHEEL_PIECES} pieces, not {pieces}")
    if size := board_size(board):
        grid, (rows, columns) = None, size
    else:
        grid = board_grid(board)
        rows, columns = grid.shape
    question = Question(rows, columns, grid, False, pieces, bool(pinwheel), bool(flips))
    if question.cells <= without_center:
        raise RefusalError("the board has no cells")
    if without_center:
        if not question.has_center():
            raise RefusalError(f"this {rows}x{columns} board has no center cell to leave out")
        question = question.less_center()
    lacks_center = rows * columns % 2 == 1 and not question.has_center()
    if question.cells + lacks_center == rows * columns:
        return replace(question, irregular=None, without_center=lacks_center)
    return question
