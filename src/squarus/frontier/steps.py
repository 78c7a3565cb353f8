"""What a count tells the engine about each cell of its strip.

Cells lie on diagonals of the grid, here called columns: the cell at (column, row) touches
those at (column ± 1, row ± 1), so a column uses every other row. A step decides one cell. It
takes over the slot of the previous column's cell in the row above, and also touches the next
slot's cell, in the row below:

    slot 0      . o      o  the current column
    slot 1    x . ?      ?  this step's cell, which replaces x
    slot 2    y          x, y  the previous column
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Step(NamedTuple):
    """One cell of a strip. Weights are in cells of the whole, unfolded shape."""

    column: int
    row: int
    slot: int
    shift: int
    """How far the slots are renumbered first, to make room for a cell in row 0."""
    weight: int
    """What this cell adds to the size; 0 for a cell that must stay empty."""
    touches: int
    """The flags that this cell sets when it is occupied."""
    required: int
    """The flags that can't be set after this step."""
    missing_columns: int
    """How far past the previous column the shape has to reach."""
    side_discount: int
    """The most that cells on the way to the sides can weigh less than usual."""
    length_discount: int
    """The same, for the cells up to the column that the shape has to reach."""
    folds: int
    """If 1, the step decides no cell, and merges states that mirror each other."""


class Rules(NamedTuple):
    """What holds for a whole strip."""

    budget: int
    """The largest size that pruning keeps."""
    width: int
    usual_weight: int
    has_center: int
    """If 1, the strip is folded by a half turn: either side will do, and marks are kept."""
    limb_bits: int


STEP_RECORD = np.dtype([(field, np.int64) for field in Step._fields])


class Start(NamedTuple):
    """One partial shape that a sweep begins with."""

    occupied: int
    links: int
    weight: int


@dataclass(frozen=True)
class Strip:
    """A whole problem for the engine."""

    rules: Rules
    steps: NDArray[Any]
    """One `STEP_RECORD` a step."""
    starts: Sequence[Start]
    """No two have the same slots occupied."""
    copies: Sequence[int]
    """How many times a shape counts, by the first column after it."""

    def step(self, position: int) -> Step:
        """Return one step as plain ints."""
        return Step(*self.steps[position].tolist())
