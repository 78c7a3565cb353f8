"""Each count as a sum over strips, swept along the diagonals of the grid.

After Barequet and Ben-Shachar, "Counting polyominoes, revisited" (2024). A shape belongs to the
strip that is exactly as wide as it. Mirroring swaps width with length, so a strip counts only
shapes at least as long as it is wide, and the longer ones twice. The length that a shape still
owes is what lets the bound prune so hard.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from squarus.frontier.links import (
    CENTER_SHIFT,
    MATE_ABOVE,
    MATE_BELOW,
    TOUCHED_AXIS,
    TOUCHED_BOTTOM,
    TOUCHED_TOP,
    at_cell,
)
from squarus.frontier.steps import STEP_RECORD, Rules, Start, Strip

Family = Literal[
    "fixed", "axis", "along-diagonal", "across-diagonal", "about-cell", "about-corner", "about-edge"
]

# A state has fewer than 2^9 predecessors, so their sum stays within 63 bits.
LIMB_BITS = 54


@dataclass(frozen=True)
class Design:
    """Names one strip."""

    family: Family
    budget: int
    width: int
    offset: int = 0
    """The first row that the first column uses."""
    limb_bits: int = LIMB_BITS

    @property
    def folds(self) -> bool:
        """Whether the strip is its own mirror image, so that mirrored states can merge."""
        return self.family == "fixed" and self.width % 2 == 1 and self.width > 1


def designs(family: Family, budget: int) -> Iterator[Design]:
    """Yield the strips that together hold the shapes of `family`, up to size `budget`."""
    for width in range(1, budget + 1):
        # In an even width the two offsets mirror each other, so one stands for both.
        offsets = {
            "fixed": range(min(width, 1 + width % 2)),
            "across-diagonal": range(min(width, 1 + width % 2) if 2 * width < budget else 0),
            "along-diagonal": range(min(width, 2) if 2 * width - 1 <= budget else 0),
            "axis": range(max(0, 2 * width - 1 - budget), width),
            "about-cell": [width // 2 % 2] * (width % 2),
            "about-corner": [1 - width // 2 % 2] * (width % 2 if width > 1 else 0),
            "about-edge": [width // 2 % 2] * (1 - width % 2),
        }[family]
        for offset in offsets:
            yield Design(family, budget, width, offset)


def _plain_steps(design: Design, least_length: int, weight: int) -> NDArray[Any]:
    """Return a step for each cell, and for the row below, where a cell only leaves."""
    columns, rows = np.indices((design.budget + 1, design.width + 1)).reshape(2, -1)
    is_cell = (columns + rows + design.offset) % 2 == 0
    columns, rows = columns[is_cell], rows[is_cell]
    steps = np.zeros(len(rows), STEP_RECORD)
    steps["column"], steps["row"], steps["slot"] = columns, rows, rows // 2
    steps["weight"] = weight * (rows < design.width)
    steps["touches"] = TOUCHED_TOP * (rows == 0) + TOUCHED_BOTTOM * (rows == design.width - 1)
    steps["missing_columns"] = least_length - columns
    return steps


def _ahead(marks: NDArray[Any]) -> NDArray[Any]:
    """Return, for each step, how many marked steps come after it."""
    later: NDArray[Any] = marks.sum() - marks.cumsum()
    return later


def _put_axis(steps: NDArray[Any], on_axis: NDArray[np.bool_]) -> None:
    """Make cells the axis of a mirror: they have no twin, and the shape must touch one."""
    on_axis = on_axis & (steps["weight"] > 0)
    steps["weight"][on_axis] = 1
    steps["touches"][on_axis] |= TOUCHED_AXIS
    steps["required"] = TOUCHED_AXIS * (_ahead(on_axis) == 0)
    steps["side_discount"] = _ahead(on_axis)
    steps["length_discount"] = _ahead(on_axis & (steps["missing_columns"] > 0))


def _with_folds(steps: NDArray[Any], width: int) -> NDArray[Any]:
    """After each column, merge the states that mirror each other. The width must be odd."""
    last_cells = np.flatnonzero((steps["row"] >= width - 2) & (steps["row"] < width))
    folds = steps[last_cells]
    folds["weight"], folds["folds"] = 0, 1
    return np.insert(steps, last_cells + 1 + (folds["row"] == width - 2), folds)


def _strip(
    design: Design, steps: NDArray[Any], starts: list[Start], copies: tuple[int, int]
) -> Strip:
    """`copies` is how often a shape counts if it has the least length, and if it is longer."""
    starts_column = np.diff(steps["column"], prepend=steps["column"][0]) > 0
    steps["shift"] = (starts_column | (steps["row"] == 0)) & (steps["row"] % 2 == 0)
    least_length = int(steps[0]["missing_columns"] + steps[0]["column"])
    by_length = [copies[length > least_length] for length in range(least_length, design.budget + 1)]
    rules = Rules(
        design.budget,
        design.width,
        usual_weight=1 if design.family == "fixed" else 2,
        has_center=int(design.family.startswith("about")),
        limb_bits=design.limb_bits,
    )
    return Strip(rules, steps, starts, [0] * least_length + by_length)


def _fixed(design: Design) -> Strip:
    steps = _plain_steps(design, design.width, weight=1)
    if design.folds:
        steps = _with_folds(steps, design.width)
    offsets = 2 - design.width % 2
    return _strip(design, steps, [Start(0, TOUCHED_AXIS, 0)], (offsets, 2 * offsets))


def _axis(design: Design) -> Strip:
    """Halves with an axis through cells. It climbs from row `offset` of the first column."""
    steps = _plain_steps(design, design.width, weight=2)
    steps = steps[steps["row"] + steps["column"] >= design.offset]
    _put_axis(steps, steps["row"] + steps["column"] == design.offset)
    return _strip(design, steps, [Start(0, 0, 0)], (1, 2))


def _along_diagonal(design: Design) -> Strip:
    """Halves that lie along their diagonal mirror, which is row 0."""
    steps = _plain_steps(design, design.width, weight=2)
    _put_axis(steps, steps["row"] == 0)
    steps["side_discount"] = 1
    return _strip(design, steps, [Start(0, 0, 0)], (1, 1))


def _across_diagonal(design: Design) -> Strip:
    """Halves that reach further from their diagonal mirror, which is column 0, than along it."""
    steps = _plain_steps(design, design.width + 1, weight=2)
    _put_axis(steps, steps["column"] == 0)
    offsets = 2 - design.width % 2
    return _strip(design, steps, [Start(0, 0, 0)], (offsets, offsets))


def _seams(design: Design, most_pairs: int) -> Iterator[Start]:
    """Yield each way to occupy the line through the center, where a cell is joined to its twin."""
    last_row = design.width - 1
    # About an edge, the upper half of the line is one column further on.
    first_row = design.offset ^ (design.family == "about-edge")
    rows = range(first_row, last_row // 2 + 1, 2)
    for chosen in product((False, True), repeat=len(rows)):
        upper = [row for row, is_chosen in zip(rows, chosen, strict=True) if is_chosen]
        if not 0 < len(upper) <= most_pairs:
            continue
        line = sorted({*upper, *(last_row - row for row in upper)})
        pairs = len(line) // 2
        links = TOUCHED_AXIS | (TOUCHED_TOP | TOUCHED_BOTTOM) * (upper[0] == 0)
        for cell in range(pairs):
            links |= at_cell(MATE_BELOW, cell) | at_cell(MATE_ABOVE, len(line) - 1 - cell)
        if upper[-1] < last_row // 2 or design.family == "about-corner":
            links |= pairs << CENTER_SHIFT
        # About an edge, a column is under way, so the slots behind it may be renumbered already.
        under_way = design.family == "about-edge"
        slots = [(row + (under_way and row > last_row // 2)) // 2 for row in line]
        yield Start(sum(1 << slot for slot in slots), links, len(line))


def _half_turn(design: Design) -> Strip:
    """Shapes folded by the half turn, swept outward from the center, as in Rote (2026)."""
    about_edge = design.family == "about-edge"
    half_width = design.width // 2
    steps = _plain_steps(design, half_width + 1, weight=2)
    is_past_seam = (steps["column"] > 1) | (steps["row"] >= about_edge * half_width)
    steps = steps[(steps["column"] > 0) & is_past_seam]
    steps["touches"] = (TOUCHED_TOP | TOUCHED_BOTTOM) * (steps["touches"] > 0)
    most_pairs = (design.budget + 1) // 2 - half_width + about_edge
    starts = [start for start in _seams(design, most_pairs) if start.weight <= design.budget]
    # The edge at the center can run either way.
    return _strip(design, steps, starts, (2, 4) if about_edge else (1, 2))


def build(design: Design) -> Strip:
    """Return the strip that `design` names."""
    builders = {
        "fixed": _fixed,
        "axis": _axis,
        "along-diagonal": _along_diagonal,
        "across-diagonal": _across_diagonal,
    }
    return builders.get(design.family, _half_turn)(design)
