"""The shapes that a mirror or the half turn keeps, as sums over strips that hold one half of each.

After Barequet and Ben-Shachar, "Counting polyominoes, revisited" (2024). A shape belongs to the
strip that is exactly as wide as it. Mirroring swaps width with length, so a strip counts only
shapes at least as long as it is wide, and the longer ones twice. The length that a shape still
owes is what lets the bound prune so hard.

A tree or a shape without holes covers its center, and meets its mirror in one segment.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from squarus.counting import format_1
from squarus.counting.halves import advance_halves
from squarus.counting.links import (
    CENTER_SHIFT,
    STATE_FORMAT,
    TOUCHED_AXIS,
    TOUCHED_BOTTOM,
    TOUCHED_TOP,
    Boundary,
    state_of,
)
from squarus.counting.steps import (
    FAMILIES,
    Family,
    Rules,
    Step,
    Steps,
    job_name,
    levels_of,
    strip_steps,
)
from squarus.frontier.advance import Course
from squarus.frontier.sweep import Problem, Start, Tally

Placement = Literal[
    "axis",
    "beside-axis",
    "along-diagonal",
    "at-diagonal",
    "across-diagonal",
    "about-cell",
    "about-corner",
    "about-edge",
]
"""Where the mirror or the center lies. A tree meets a diagonal mirror at one cell."""

_Parts = tuple[Steps, list[Start], tuple[int, int]]
"""The steps, the starts, and how often a shape counts if it has the least length, or is longer."""


@dataclass(frozen=True)
class Strip:
    """Names one strip."""

    family: Family
    placement: Placement
    budget: int
    width: int
    offset: int = 0
    """The first row that the first column uses."""

    @property
    def name(self) -> str:
        words = f"strip {self.placement} {self.budget} {self.width} {self.offset}"
        return job_name(words, self.family)

    def problem(self) -> Problem:
        """Return the strip for the engine."""
        is_turned = self.placement.startswith("about")
        build = _MIRRORS.get(self.placement, _half_turn)
        steps, starts, copies = build(self)
        starts_column = np.diff(steps["column"], prepend=steps["column"][0]) > 0
        steps["shift"] = (starts_column | (steps["row"] == 0)) & (steps["row"] % 2 == 0)
        rules = Rules(FAMILIES.index(self.family), self.width, has_center=int(is_turned))
        course = Course(self.budget, levels_of(steps), steps, rules)
        tallies = [Tally(0, times) for times in copies]
        upgrade = partial(format_1.states_and_result, self.budget)
        return Problem(advance_halves, course, Step, starts, tallies, STATE_FORMAT, upgrade)


def strips(family: Family, placement: Placement, budget: int) -> Iterator[Strip]:
    """Yield the strips that together hold the shapes of `placement`, up to size `budget`."""
    for width in range(1, budget + 1):
        # In an even width the two offsets mirror each other, so one stands for both.
        offsets = {
            "across-diagonal": range(min(width, 1 + width % 2) if 2 * width < budget else 0),
            "along-diagonal": range(min(width, 2) if 2 * width - 1 <= budget else 0),
            "at-diagonal": range(min(width, 2) if 2 * width - 1 <= budget else 0),
            "axis": range(max(0, 2 * width - 1 - budget), width),
            "beside-axis": range(width if 2 * width <= budget else 0),
            "about-cell": [width // 2 % 2] * (width % 2),
            "about-corner": [1 - width // 2 % 2] * (width % 2 if width > 1 else 0),
            "about-edge": [width // 2 % 2] * (1 - width % 2),
        }[placement]
        for offset in offsets:
            yield Strip(family, placement, budget, width, offset)


def _steps(strip: Strip, least_length: int) -> Steps:
    steps = strip_steps(strip.budget + 1, strip.width, strip.offset, weight=2)
    steps["missing_columns"] = least_length - steps["column"]
    return steps


def _ahead(marks: NDArray[Any]) -> NDArray[Any]:
    """Return, for each step, how many marked steps come after it."""
    later: NDArray[Any] = marks.sum() - marks.cumsum()
    return later


def _require(steps: Steps, cells: NDArray[np.bool_]) -> None:
    """Make the shape touch one of `cells`."""
    steps["touches"][cells] |= TOUCHED_AXIS
    steps["required"] = TOUCHED_AXIS * (_ahead(cells) == 0)


def _put_mirror(steps: Steps, strip: Strip, cells: NDArray[np.bool_], weight: int = 1) -> None:
    """Put a mirror through `cells`, which then have no twins, or beside them."""
    cells = cells & (steps["weight"] > 0)
    _require(steps, cells)
    steps["weight"][cells] = weight
    steps["side_discount"] = (2 - weight) * _ahead(cells)
    steps["length_discount"] = (2 - weight) * _ahead(cells & (steps["missing_columns"] > 0))
    if strip.family != "all":
        steps["once"][cells] = TOUCHED_AXIS
    # A second cell on a diagonal mirror, or beside an axis, closes a cycle.
    if strip.family == "no-holes" or (strip.family, strip.placement) == ("trees", "axis"):
        steps["extends"][cells] = 2 << steps["slot"][cells]


_NOTHING = [Start(0, (0, 0, 0), 0)]


def _axis(strip: Strip) -> _Parts:
    """Halves whose axis climbs from row `offset` of the first column."""
    steps = _steps(strip, strip.width)
    steps = steps[steps["row"] + steps["column"] >= strip.offset]
    on_axis = steps["row"] + steps["column"] == strip.offset
    _put_mirror(steps, strip, on_axis, weight=1 if strip.placement == "axis" else 2)
    return steps, _NOTHING, (1, 2)


def _along_diagonal(strip: Strip) -> _Parts:
    """Halves along a diagonal mirror, which is row 0. Without holes, no strips lie across it."""
    steps = _steps(strip, 1 if strip.family == "no-holes" else strip.width)
    _put_mirror(steps, strip, steps["row"] == 0)
    steps["side_discount"] = 1
    if strip.family == "no-holes":
        # Past the end of the segment, a cell of row 1 would meet its own image at a corner.
        beside = steps["row"] == 1
        steps["once"][beside], steps["extends"][beside] = TOUCHED_AXIS, 1
    return steps, _NOTHING, (1, 1)


def _across_diagonal(strip: Strip) -> _Parts:
    """Halves that reach further from their diagonal mirror, which is column 0, than along it."""
    steps = _steps(strip, strip.width + 1)
    _put_mirror(steps, strip, steps["column"] == 0)
    offsets = 2 - strip.width % 2
    return steps, _NOTHING, (offsets, offsets)


_MIRRORS = {
    "axis": _axis,
    "beside-axis": _axis,
    "along-diagonal": _along_diagonal,
    "at-diagonal": _along_diagonal,
    "across-diagonal": _across_diagonal,
}


def _seam(strip: Strip, upper_rows: tuple[int, ...]) -> Start | None:
    """Return the line through the center with these rows and their twins, each pair joined."""
    last_row, about_corner = strip.width - 1, strip.placement == "about-corner"
    line = sorted({*upper_rows, *(last_row - row for row in upper_rows)})
    # About an edge, a column is under way, so the slots behind it may be renumbered already.
    under_way = strip.placement == "about-edge"
    slots = [(row + (under_way and row > last_row // 2)) // 2 for row in line]
    cells, pairs = [1 << slot for slot in slots], len(line) // 2
    flags = TOUCHED_AXIS | (TOUCHED_TOP | TOUCHED_BOTTOM) * (upper_rows[0] == 0)
    is_at_center = upper_rows[-1] == last_row // 2 - about_corner
    if strip.family != "all":
        if not is_at_center:
            return None
        flags ^= TOUCHED_AXIS * about_corner
    elif about_corner or not is_at_center:
        flags |= slots[pairs - 1] + 1 << CENTER_SHIFT
    boundary = Boundary(sum(cells), sum(cells[len(line) - pairs :]), sum(cells[:pairs]), flags)
    return Start(0, state_of(boundary, 0), len(line)) if len(line) <= strip.budget else None


def _half_turn(strip: Strip) -> _Parts:
    """Shapes folded by the half turn, swept outward from the center, as in Rote (2026)."""
    about_edge, half_width = strip.placement == "about-edge", strip.width // 2
    steps = _steps(strip, half_width + 1)
    is_past_seam = (steps["column"] > 1) | (steps["row"] >= about_edge * half_width)
    steps = steps[(steps["column"] > 0) & is_past_seam]
    steps["touches"] = (TOUCHED_TOP | TOUCHED_BOTTOM) * (steps["touches"] > 0)
    if strip.family == "no-holes":
        rows = np.where(steps["column"] == 1, steps["row"], strip.width)
        comes_first = rows < (strip.width if about_edge else half_width)
        twin_slots = (strip.width - rows[comes_first] + (not about_edge)) // 2
        steps["twin"][comes_first] = 1 << twin_slots
        if strip.placement == "about-corner":
            _require(steps, rows == half_width)
    # About an edge, the upper half of the line is one column further on.
    seam_rows = range(strip.offset ^ about_edge, (strip.width + 1) // 2, 2)
    most_pairs = (strip.budget + 1) // 2 - half_width + about_edge
    choices = (c for pairs in range(most_pairs) for c in combinations(seam_rows, pairs + 1))
    starts = [start for choice in choices if (start := _seam(strip, choice))]
    # The edge at the center can run either way.
    return steps, starts, (2, 4) if about_edge else (1, 2)
