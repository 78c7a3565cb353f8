"""What the models of polyominoes are told about each cell.

Cells lie on diagonals of the grid, here called columns: the cell at (column, row) touches
those at (column ± 1, row ± 1), so a column uses every other row. A step decides one cell. It
takes over the slot of the previous column's cell in the row above, and also touches the next
slot's cell, in the row below:

    slot 0      . o      o  the current column
    slot 1    x . ?      ?  this step's cell, at the kink, which replaces x
    slot 2    y          x, y  the previous column
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from squarus.counting.links import ALL_SLOTS, FLAG_BITS, TOUCHED_BOTTOM, TOUCHED_TOP
from squarus.frontier.records import NO_BANDS, Bands, Levels
from squarus.jit import inlined

Family = Literal["all", "trees", "no-holes"]
FAMILIES: tuple[Family, ...] = ("all", "trees", "no-holes")
ALL, TREES, NO_HOLES = range(3)


class Step(NamedTuple):
    """One cell. Weights are in cells of the whole, unfolded shape."""

    column: int
    row: int
    slot: int
    shift: int
    """How far the slots are renumbered first, to make room for a cell in row 0."""
    weight: int
    """What this cell adds to the size; 0 for a cell that must stay empty."""
    touches: int
    """The flags that this cell sets when it is occupied."""
    once: int
    """The flags that rule out this cell, unless it extends an occupied slot of `extends`."""
    extends: int
    required: int
    """The flags that can't be set after this step."""
    missing_columns: int
    """How far past the previous column the shape has to reach."""
    side_discount: int
    """The most that cells on the way to the sides can weigh less than usual."""
    length_discount: int
    """The same, for the cells up to the column that the shape has to reach. In a run of thick
    columns, it is how many of those columns may be thin."""
    twin: int
    """Beside the seam of a half turn, the bit of y for the later step that shares its square."""
    prunes: int
    """Whether a narrow strip applies its bound here."""


class Rules(NamedTuple):
    """What holds for a whole sweep."""

    family: int
    width: int = 0
    """The rows of the strip, or 0 for a floating boundary."""
    has_center: int = 0
    """If 1, the strip is folded by a half turn: either side will do, and marks are kept."""
    thickness: int = 1
    """The cells that each column of a long run has at least."""


Steps = NDArray[Any]
STEP_RECORD = np.dtype([(field, np.int64) for field in Step._fields])
# Longer phases pack their states less often, but leave fewer slots at rest to split them by.
STEPS_A_PHASE = 6


@inlined
def last_slot(step: Step, rules: Rules) -> int:
    """Return the slot of the bottom cell in the step's column of a strip."""
    return (rules.width - 1 - step.row % 2) // 2


def job_name(words: str, family: Family) -> str:
    """Return the name that checkpoints know a sweep or a search by."""
    return words if family == "all" else f"{words} {family}"


def strip_steps(columns: int, width: int, offset: int, weight: int) -> Steps:
    """Return a step for each cell of a strip, and for the row below, where a cell only leaves."""
    column, row = np.indices((columns, width + 1)).reshape(2, -1)
    is_cell = (column + row + offset) % 2 == 0
    column, row = column[is_cell], row[is_cell]
    steps = np.zeros(len(row), STEP_RECORD)
    steps["column"], steps["row"], steps["slot"], steps["shift"] = column, row, row // 2, row == 0
    steps["weight"] = weight * (row < width)
    steps["touches"] = TOUCHED_TOP * (row == 0) + TOUCHED_BOTTOM * (row == width - 1)
    return steps


def levels_of(steps: Steps, jumps: Any = 0, bands: Bands = NO_BANDS) -> Levels:
    """Split each column into even phases. `jumps` says where the exits of each step go."""
    slot, column = steps["slot"], steps["column"]
    slots = np.maximum.reduceat(slot, np.flatnonzero(np.diff(column, prepend=-1))) + 1
    slots = slots[column - column[0]]
    length = -(-slots // -(-slots // STEPS_A_PHASE))
    # A step changes its own slot, and may empty the next.
    changed = (2 << np.minimum((slot // length + 1) * length, slots)) - (1 << slot)
    untouched = np.where(slot > 0, TOUCHED_TOP, 0) | np.where(changed >> slots, 0, TOUCHED_BOTTOM)
    cells = ALL_SLOTS & ~(changed >> steps["shift"])
    # A resting cell's links can change too, but so seldom that smaller chunks are worth it.
    inner_cells = cells & cells >> 1 & cells << 1
    resting = np.column_stack([cells << FLAG_BITS | untouched, inner_cells, 0 * cells])
    starts_phase = (slot % length == 0) | (np.diff(column, prepend=-1) > 0)
    jumps = np.append(0, np.broadcast_to(jumps, len(steps)))
    return Levels(np.append(resting, [0, 0, 0]), np.append(starts_phase, 1), jumps, bands)
