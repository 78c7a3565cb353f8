"""How the occupied cells of a boundary are connected through the cells behind it.

The occupied cells are numbered from the top. Components can't cross, so two bits a cell say it
all: whether its component has a cell above it, written `)`, and one below it, written `(`.
With `o` for the cell, `o( o )o( )o` joins cells 0, 2 and 3, and leaves cell 1 alone.

A word of links holds, from its lowest bit: three flags for what the shape has touched, the
center mark, and the pairs of bits. The center mark is for half-turn counts. While the shape has
yet to cover or ring the center, it is 1 + the cell whose `(` arches directly over the center.
"""

from squarus.jit import inlined
from squarus.jit.bits import reverse_bits
from squarus.jit.lanes import Lanes, spread, where

TOUCHED_TOP = 1
TOUCHED_BOTTOM = 2
TOUCHED_AXIS = 4
TOUCHED_ALL = 7

CENTER_SHIFT = 3
CENTER_MASK = 31
FIRST_CELL_BIT = 8
MOST_CELLS = 27

MATE_ABOVE = 1
MATE_BELOW = 2
UPWARD = -1
DOWNWARD = 1


@inlined
def at_cell(mates: Lanes, cell: Lanes) -> Lanes:
    """Return the bits `mates`, moved to the place of `cell`."""
    return mates << (FIRST_CELL_BIT + 2 * cell)


@inlined
def center_mark(links: Lanes) -> Lanes:
    """Return the center mark, which is 0 when the center needs nothing more."""
    return (links >> CENTER_SHIFT) & CENTER_MASK


@inlined
def _with_center_mark(links: Lanes, mark: Lanes) -> Lanes:
    return (links & ~(CENTER_MASK << CENTER_SHIFT)) | (mark << CENTER_SHIFT)


@inlined
def _follow(links: Lanes, cell: int, cells: int, direction: int, to_last: bool) -> Lanes:
    """Follow the arch that leaves `cell` in `direction` to its end, or on to the last mate."""
    opens = MATE_BELOW if direction == DOWNWARD else MATE_ABOVE
    closes = MATE_ABOVE + MATE_BELOW - opens
    depth = spread(1)
    cell += direction
    end = spread(cell)
    while 0 <= cell < cells:
        closed = where(links & at_cell(closes, cell), depth - 1, depth)
        reopened = where(links & at_cell(opens, cell), closed + 1, closed)
        depth = where(depth > 0 if to_last else closed > 0, reopened, 0)
        end = where(depth, end + direction, end)
        cell += direction
    return end


@inlined
def without_cell(links: Lanes, cell: int, cells: int, has_center: bool) -> tuple[Lanes, Lanes]:
    """Let `cell` leave the boundary. Also return whether the shape can still be completed."""
    mates = (links >> (FIRST_CELL_BIT + 2 * cell)) & (MATE_ABOVE | MATE_BELOW)
    previous = _follow(links, cell, cells, UPWARD, False)
    following = _follow(links, cell, cells, DOWNWARD, False)
    links ^= where(mates == MATE_ABOVE, at_cell(MATE_BELOW, previous), 0)
    links ^= where(mates == MATE_BELOW, at_cell(MATE_ABOVE, following), 0)
    before = at_cell(1, cell) - 1
    links = (links & before) | ((links >> 2) & ~before)
    alive: Lanes = (mates != 0) | (cells == 1)
    if has_center:
        mark = center_mark(links)
        arch_ended = (mark == cell + 1) | where(mates & MATE_ABOVE, mark == previous + 1, 0)
        next_arch = _follow(links, cell, cells - 1, UPWARD, False) + 1
        links = _with_center_mark(links, where(arch_ended, next_arch, mark - (mark > cell)))
        # A center that no arch covers lies open to the outside for good.
        alive &= where(arch_ended, next_arch > 0, 1)
    return links, alive


@inlined
def with_cell(links: Lanes, cell: int, joins_next: bool) -> Lanes:
    """Put a new cell before `cell`, alone or joined to it."""
    before = at_cell(1, cell) - 1
    longer = (links & before) | ((links & ~before) << 2)
    if joins_next:
        longer |= links & at_cell(MATE_ABOVE, cell)
        longer |= at_cell(MATE_BELOW, cell) | at_cell(MATE_ABOVE, cell + 1)
    return where(center_mark(links) > cell, longer + (1 << CENTER_SHIFT), longer)


@inlined
def joined(links: Lanes, upper: int, cells: int, has_center: bool) -> Lanes:
    """Join the components of cell `upper` and the next."""
    lower = upper + 1
    goes_down = (links & at_cell(MATE_BELOW, upper)) != 0
    comes_down = (links & at_cell(MATE_ABOVE, lower)) != 0
    first = _follow(links, upper, cells, UPWARD, True)
    first = where(links & at_cell(MATE_ABOVE, upper), first, upper)
    last = _follow(links, lower, cells, DOWNWARD, True)
    last = where(links & at_cell(MATE_BELOW, lower), last, lower)
    # A component under the other's arch becomes part of that arch.
    links |= where(goes_down > comes_down, at_cell(MATE_BELOW, last), 0)
    links |= where(comes_down > goes_down, at_cell(MATE_ABOVE, first), 0)
    links |= at_cell(MATE_BELOW, upper) | at_cell(MATE_ABOVE, lower)
    if has_center:
        mark = center_mark(links)
        ringed_or_moved = where(comes_down, 0, last + 1)
        links = _with_center_mark(links, where(mark == lower, ringed_or_moved, mark))
    return links


@inlined
def upside_down(links: Lanes, cells: int) -> Lanes:
    """Mirror a boundary that has no center mark."""
    pairs = (reverse_bits(links >> FIRST_CELL_BIT << 1) >> (63 - 2 * cells)) << FIRST_CELL_BIT
    sides = ((links & TOUCHED_TOP) << 1) | ((links & TOUCHED_BOTTOM) >> 1)
    mirrored: Lanes = pairs | sides | (links & TOUCHED_AXIS)
    return mirrored
