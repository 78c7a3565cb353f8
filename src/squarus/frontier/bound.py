"""The least weight that can complete a state. `docs/counting.md` has the proof.

    bound = joining + max(runs to the untouched sides, missing columns − reach)

Joining is a minimum spanning tree over the gaps between occupied cells: under each arch, the
widest gap is left open. Reach is the column that the widest bridge gets to at no extra cost.
"""

from typing import Any, NamedTuple

from squarus.frontier.links import (
    MATE_ABOVE,
    MATE_BELOW,
    TOUCHED_ALL,
    TOUCHED_BOTTOM,
    TOUCHED_TOP,
    at_cell,
    center_mark,
)
from squarus.frontier.steps import Rules, Step
from squarus.jit import inlined
from squarus.jit.bits import trailing_zeros, unsigned
from squarus.jit.lanes import Lanes, spread, where

IMPOSSIBLE = 255

# A gap is stored as twice its cost, plus 1 if both its ends are in the previous column. So of
# two equally wide gaps, the one whose bridge reaches less far is left open.
_GAP_BITS = 8
_WIDER_THAN_ANY = 2**_GAP_BITS - 1


class Outline(NamedTuple):
    """What the bound needs to know about a set of occupied slots, besides its gaps."""

    cells: int
    rows_above: int
    rows_below: int
    reach: int


@inlined
def measure(occupied: int, step: Step, rules: Rules, gaps: Any) -> Outline:
    """Describe the slots `occupied` after `step`, and write the gap above each cell to `gaps`."""
    cells, row, above_is_behind = 0, -1, 0
    reach = 1 if occupied & ((2 << step.slot) - 1) else 0
    # With this step's cell empty, any way up past the next slot needs a cell in that slot's row.
    detour_slot = -1 if (occupied >> step.slot) & 1 else step.slot + 1
    while occupied:
        slot = trailing_zeros(occupied)
        occupied &= occupied - 1
        behind = 1 if slot > step.slot else 0
        previous_row, row = row, step.row + 2 * (slot - step.slot) - behind
        cost = row - previous_row - 1 + (1 if slot == detour_slot else 0)
        gaps[unsigned(cells)] = 2 * cost + above_is_behind
        above_is_behind = behind
        cells += 1
    return Outline(cells, gaps[0] >> 1, rules.width - 1 - row, reach)


@inlined
def _joining(links: Lanes, outline: Outline, gaps: Any, has_center: bool) -> tuple[Lanes, Lanes]:
    """Return the cells that join all components, and the reach of their bridges."""
    # One byte an open arch: its widest gap so far. No gap stays open outside the arches or over
    # the center. A byte pushed out of the word comes back as 0, which only lowers the bound.
    stack = spread(_WIDER_THAN_ANY)
    cost = spread(0)
    longest_bridge = spread(2 * outline.reach)
    mark = center_mark(links)
    for cell in range(1, outline.cells):
        stack = where(links & at_cell(MATE_BELOW, cell - 1), stack << _GAP_BITS, stack)
        if has_center:
            stack = where(mark == cell, stack | _WIDER_THAN_ANY, stack)
        gap = gaps[unsigned(cell)]
        bridged = min(stack & _WIDER_THAN_ANY, gap)
        stack += gap - bridged
        rows = bridged >> 1
        cost += rows
        bridge = where(bridged & 1, rows + 1, rows + 3)
        longest_bridge = where(bridged, max(longest_bridge, bridge), longest_bridge)
        stack = where(links & at_cell(MATE_ABOVE, cell), stack >> _GAP_BITS, stack)
    return cost, longest_bridge >> 1


@inlined
def least_completion(links: Lanes, outline: Outline, gaps: Any, step: Step, rules: Rules) -> Lanes:
    """Return a lower bound on the weight still to come."""
    if outline.cells == 0:
        if step.column == 0:
            return spread(0)
        return where((links == TOUCHED_ALL) & (step.missing_columns <= 0), 0, IMPOSSIBLE)
    joining, reach = _joining(links, outline, gaps, rules.has_center != 0)
    to_top = where(links & TOUCHED_TOP, 0, outline.rows_above)
    to_bottom = where(links & TOUCHED_BOTTOM, 0, outline.rows_below)
    to_sides = min(to_top, to_bottom) if rules.has_center else to_top + to_bottom
    sideways = rules.usual_weight * to_sides - step.side_discount
    forward = rules.usual_weight * (step.missing_columns - reach) - step.length_discount
    least = rules.usual_weight * joining + max(max(sideways, forward), 0)
    return where((links & step.required) == step.required, least, IMPOSSIBLE)
