"""Counts shapes with four or eight symmetries by growing one cell of each orbit.

This is Redelmeier's enumeration (1981) on the grid folded by the group. It grows only 1.41 times
a cell, since a quarter of the shape decides the rest. A connected folded shape unfolds to one
piece exactly when its mirror cells and its loops around the center generate the whole group.

A quarter-turn shape that avoids the center must ring it. The ring is decided first, so the search
never grows a piece that can no longer close. That needs the root to be the innermost cell of the
middle row; docs/bounds.md says why.

Trees and shapes without holes are told by an Euler number of 1, which is a sum over the 2×2 squares
of the grid (Gray 1971).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from squarus.counting.steps import ALL, FAMILIES, TREES, Family, job_name
from squarus.jit import compiled, inlined, kernel
from squarus.jit.bits import count_ones
from squarus.shapes.motions import MOTIONS, Motion, motions_of

Group = Literal["quarter-turn", "two-axes", "two-diagonals", "all"]

_TURNS = Motion.IDENTITY, Motion.HALF_TURN
_MOTIONS: dict[Group, tuple[Motion, ...]] = {
    "quarter-turn": motions_of("one-sided"),
    "two-axes": (*_TURNS, Motion.MIRROR_LEFT_RIGHT, Motion.MIRROR_TOP_BOTTOM),
    "two-diagonals": (*_TURNS, Motion.MIRROR_DIAGONAL, Motion.MIRROR_ANTIDIAGONAL),
    "all": MOTIONS,
}
_SIDES = 4
_TRIVIAL_SUBGROUP = 1
_UNSEEN, _SEEN, _CHOSEN = range(3)
_ONE = 16
_MOVES_A_CALL = 2_000_000


@dataclass(frozen=True)
class Search:
    """The shapes about one center whose middle row first has a cell at `root` from the center."""

    family: Family
    group: Group
    budget: int
    odd_rows: bool
    odd_columns: bool
    root: int
    is_strict: bool = True
    """If not, a ring is pursued until it is two cells too far from closing."""

    @property
    def name(self) -> str:
        center = f"{self.odd_rows} {self.odd_columns}"
        words = f"search {self.group} {self.budget} {center} {self.root} {self.is_strict}"
        return job_name(words, self.family)


class _Fold(NamedTuple):
    """The folded grid. Motions are numbered, and a subgroup is a mask of their numbers."""

    weights: Any
    neighbors: Any
    """For each orbit, its four neighbors, and then itself once for each motion."""
    crossings: Any
    """The motion that takes the neighbor's first cell next to this orbit's first cell."""
    products: Any
    inverses: Any
    generated: Any
    """The subgroup that a subgroup and one more motion generate."""
    rows: Any
    columns: Any
    """Where each motion takes each orbit's first cell, in half cells from the center."""
    squares: Any
    """For each orbit, the orbits around each corner of its first cell, in turn."""
    quarters: Any
    """For each way to occupy a square, four times what it adds to the family's Euler number."""


class _Stack(NamedTuple):
    """The search so far. The last seven are indexed by depth."""

    marks: Any
    lifts: Any
    """For each orbit seen, the motion that takes its first cell into the root's piece."""
    untried: Any
    origins: Any
    """How far ahead each orbit in `untried` lay, before it was brought forward."""
    cursors: Any
    ends: Any
    sizes: Any
    subgroups: Any
    rows: Any
    columns: Any
    eulers: Any


def searches(family: Family, group: Group, budget: int) -> Iterator[Search]:
    """Yield the searches that together find each shape of `group` once."""
    centers = [(True, True), (False, False)]
    if group == "two-axes":
        centers += [(True, False), (False, True)]
    for odd_rows, odd_columns in centers:
        # A shape that avoids the center rings it: along both sides, or all four if it can turn.
        cells_a_step = 4 if group == "two-axes" else 8
        for root in range(budget // cells_a_step + 1 if family == "all" else 1):
            yield Search(family, group, budget, odd_rows, odd_columns, root)


def _generated(products: Any) -> Any:
    order = len(products)
    bits = 1 << np.arange(order)
    masks = np.arange(1 << order)[:, np.newaxis] | bits
    for _ in range(order // 2):
        members = (masks[..., np.newaxis] & bits) > 0
        pairs = members[..., np.newaxis] & members[..., np.newaxis, :]
        masks = np.bitwise_or.reduce(pairs * bits[products], axis=(-2, -1))
    return masks


def _quarters(family: Family) -> Any:
    cells = np.arange(16)[:, np.newaxis] >> np.arange(_SIDES) & 1
    occupied, edges = cells.sum(axis=1), (cells & np.roll(cells, 1, axis=1)).sum(axis=1)
    if family != "no-holes":
        return (occupied - 2 * edges) * (family == "trees")
    return (occupied == 1) * 1 - (occupied == 3) - 2 * ((occupied == 2) & (edges == 0))


def _prepare(search: Search) -> tuple[_Fold, _Stack]:
    half = search.budget // 2 + 2
    grid = np.indices((2 * half + search.odd_rows, 2 * half + search.odd_columns))
    grid = grid[0] * grid.shape[2] + grid[1]
    images = np.array([motion.move(grid).ravel() for motion in _MOTIONS[search.group]])
    # A cell with no symmetry of its own tells all motions apart.
    generic = images[:, 1]
    products = (images[:, generic, np.newaxis] == generic).argmax(axis=2)
    inverses = (products == 0).argmax(axis=1)
    first_cells, from_first = images.min(axis=0), inverses[images.argmin(axis=0)]
    keeps = (images == images[0]).T
    beside = np.stack([np.roll(grid, by, axis).ravel() for by in (1, -1) for axis in (0, 1)], 1)
    squares = [
        [np.roll(grid, by, (0, 1)).ravel() for by in ((0, 0), (down, 0), (down, right), (0, right))]
        for down in (1, -1)
        for right in (1, -1)
    ]
    fold = _Fold(
        len(images) // keeps.sum(axis=1),
        np.hstack([first_cells[beside], np.repeat(grid.reshape(-1, 1), len(images), axis=1)]),
        np.hstack([from_first[beside], keeps * np.arange(len(images))]),
        products,
        inverses,
        _generated(products),
        2 * (images // grid.shape[1]) - (grid.shape[0] - 1),
        2 * (images % grid.shape[1]) - (grid.shape[1] - 1),
        first_cells[np.array(squares).transpose(2, 0, 1).copy()],
        _quarters(search.family),
    )
    stack = _Stack(*np.zeros((len(_Stack._fields), grid.size), np.int64))
    stack.marks[:] = _SEEN
    stack.marks[grid[1:-1, 1:-1]] = _UNSEEN
    roots = first_cells[grid[half, half : half + search.root + 1]]
    stack.marks[roots] = _SEEN
    stack.untried[0], stack.ends[0], stack.subgroups[0] = roots[-1], 1, _TRIVIAL_SUBGROUP
    return fold, stack


@inlined
def _subgroup_with(fold: _Fold, stack: _Stack, orbit: int, subgroup: int) -> int:
    for link in range(fold.neighbors.shape[1]):
        neighbor = fold.neighbors[orbit, link]
        if neighbor == orbit or stack.marks[neighbor] == _CHOSEN:
            reached = fold.products[stack.lifts[orbit], fold.crossings[orbit, link]]
            loop = fold.products[reached, fold.inverses[stack.lifts[neighbor]]]
            subgroup = fold.generated[subgroup, loop]
    return subgroup


@inlined
def _place(fold: _Fold, stack: _Stack, orbit: int) -> tuple[int, int]:
    return fold.rows[stack.lifts[orbit], orbit], fold.columns[stack.lifts[orbit], orbit]


@inlined
def _swap_with_origin(stack: _Stack, place: int) -> None:
    origin = place + stack.origins[place]
    stack.untried[place], stack.untried[origin] = stack.untried[origin], stack.untried[place]


@inlined
def _bring_nearest_forward(fold: _Fold, stack: _Stack, depth: int) -> int:
    """Try next the orbit nearest to the piece's turned copy. Return the cells on the way there."""
    cursor, least = stack.cursors[depth], len(stack.marks)
    for place in range(cursor, stack.ends[depth]):
        row, column = _place(fold, stack, stack.untried[place])
        for other in range(depth):
            one_way = abs(row - stack.columns[other]) + abs(column + stack.rows[other])
            other_way = abs(row + stack.columns[other]) + abs(column - stack.rows[other])
            if min(one_way, other_way) < least:
                least, stack.origins[cursor] = min(one_way, other_way), place - cursor
    _swap_with_origin(stack, cursor)
    return least // 2


@inlined
def _euler_change(fold: _Fold, stack: _Stack, orbit: int) -> int:
    """Return what `orbit` adds to the Euler number, in sixteenths."""
    change = 0
    for square in range(_SIDES):
        before = added = 0
        for corner in range(_SIDES):
            other = fold.squares[orbit, square, corner]
            before |= int(stack.marks[other] == _CHOSEN) << corner
            added |= int(other == orbit) << corner
        # A square with several of the orbit's cells is met from each of them.
        change += (fold.quarters[before | added] - fold.quarters[before]) * (4 // count_ones(added))
    weight: int = fold.weights[orbit]
    return weight * change


@kernel
def grow(
    fold: _Fold,
    stack: _Stack,
    depth: int,
    lightest: int,
    ring_budget: int,
    family: int,
    counts: Any,
) -> int:
    """Count shapes by size for a while. Return the depth to go on from, or -1 at the end.

    Rings that would pass `ring_budget` are given up. It is 0 for a group that needs none.
    """
    budget, whole_group = len(counts) - 1, len(fold.generated) - 1
    for _ in range(_MOVES_A_CALL):
        cursor, end = stack.cursors[depth], stack.ends[depth]
        is_open = ring_budget > 0 and depth > 0 and stack.subgroups[depth] != whole_group
        is_done = cursor == end
        if is_open and not is_done:
            to_close = lightest * _bring_nearest_forward(fold, stack, depth)
            is_done, cursor = stack.sizes[depth] + to_close > ring_budget, cursor + 1
        if is_done:
            depth -= 1
            if depth < 0:
                break
            if is_open:
                for place in range(cursor - 1, stack.cursors[depth] - 1, -1):
                    _swap_with_origin(stack, place)
            stack.marks[stack.untried[stack.cursors[depth] - 1]] = _SEEN
            for place in range(stack.ends[depth], end):
                stack.marks[stack.untried[place]] = _UNSEEN
            continue
        cursor = stack.cursors[depth]
        orbit = stack.untried[cursor]
        stack.cursors[depth] = cursor + 1
        size, subgroup = stack.sizes[depth] + fold.weights[orbit], stack.subgroups[depth]
        if size > budget:
            continue
        if subgroup != whole_group:
            subgroup = _subgroup_with(fold, stack, orbit, subgroup)
        euler = _ONE if family == ALL else stack.eulers[depth] + _euler_change(fold, stack, orbit)
        counts[size] += subgroup == whole_group and euler == _ONE
        # No further cell can undo a cycle.
        if size + lightest > budget or (family == TREES and euler < _ONE):
            continue
        if subgroup != whole_group:
            stack.rows[depth], stack.columns[depth] = _place(fold, stack, orbit)
        stack.marks[orbit] = _CHOSEN
        for side in range(_SIDES):
            neighbor = fold.neighbors[orbit, side]
            if stack.marks[neighbor] == _UNSEEN:
                stack.marks[neighbor] = _SEEN
                stack.lifts[neighbor] = fold.products[
                    stack.lifts[orbit], fold.crossings[orbit, side]
                ]
                stack.untried[end] = neighbor
                end += 1
        depth += 1
        stack.cursors[depth], stack.ends[depth] = cursor + 1, end
        stack.sizes[depth], stack.subgroups[depth], stack.eulers[depth] = size, subgroup, euler
    return depth


def enumerate_shapes(search: Search, counts: Any, compiles: bool) -> Iterator[int]:
    """Add the shapes to `counts`, by size. Yield the number of moves made, now and then."""
    fold, stack = _prepare(search)
    # Only the center can weigh 1, and it is never anything but a root.
    lightest = int(fold.weights[fold.weights > 1].min())
    spare = 0 if search.is_strict else lightest
    ring_budget = search.budget + spare if search.group == "quarter-turn" else 0
    run = compiled(grow) if compiles else grow
    depth = moves = 0
    while depth >= 0:
        depth = run(
            fold, stack, depth, lightest, ring_budget, FAMILIES.index(search.family), counts
        )
        moves += _MOVES_A_CALL
        yield moves
