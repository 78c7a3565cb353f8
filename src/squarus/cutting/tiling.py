"""Counts and lists the cuts in any number of pieces, as tilings by each possible shape.

A tiling always covers the first empty cell next. Partial tilings that leave the same cells empty
are counted together, so a count doesn't visit each tiling.
"""

import functools
import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from squarus.cutting.board import Board, Partition
from squarus.cutting.candidates import Cells, placements_by_shape
from squarus.cutting.cut import burnside, symmetries_of
from squarus.running.progress import Report
from squarus.shapes.kinds import KINDS, Kind
from squarus.shapes.motions import Motion

Tiles = dict[int, list[int]]
"""Sets of cells that may be covered at once, by their first cell."""


def _by_first_cell(tiles: Iterable[int]) -> Tiles:
    found = defaultdict(list)
    for tile in tiles:
        found[tile & -tile].append(tile)
    return found


def _count_tilings(cells: int, tiles: Tiles) -> int:
    waiting = {cells & -cells: {cells: 1}}
    while waiting and (first := min(waiting.keys() - {0}, default=0)):
        for empty, ways in waiting.pop(first).items():
            for tile in tiles[first]:
                if empty & tile == tile:
                    left = empty ^ tile
                    alike = waiting.setdefault(left & -left, {})
                    alike[left] = alike.get(left, 0) + ways
    return waiting[0][0] if waiting else 0


def _symmetric_tiles(board: Board, copies: Cells, symmetry: Motion) -> Iterator[int]:
    """Yield each copy together with its images under the symmetry, unless they overlap."""
    permutation = board.permutation(symmetry)
    images = []
    for _ in range(4):  # Any symmetry, done four times, is the identity.
        images.append(board.masks(board.bits[copies]))
        copies = permutation[copies]
    for orbit in set(map(frozenset, zip(*images, strict=True))):
        if sum(orbit) == functools.reduce(operator.or_, orbit):
            yield sum(orbit)


def count_tilings(board: Board, pieces: int, report: Report) -> dict[Kind, int]:
    """Return the number of cuts of each kind, by Burnside's lemma."""
    kept: Counter[Motion] = Counter()
    for copies in placements_by_shape(board, board.size // pieces, report):
        if fixed := _count_tilings(board.cells, _by_first_cell(board.masks(board.bits[copies]))):
            kept[Motion.IDENTITY] += fixed
            for symmetry in board.symmetries[1:]:
                tiles = _by_first_cell(_symmetric_tiles(board, copies, symmetry))
                kept[symmetry] += _count_tilings(board.cells, tiles)
    groups = {kind: symmetries_of(board, kind) for kind in KINDS}
    return {
        kind: burnside(sum(kept[each] for each in group), len(group))
        for kind, group in groups.items()
    }


def tilings(board: Board, pieces: int, report: Report) -> Iterator[Partition]:
    """Yield every fixed cut."""
    for copies in placements_by_shape(board, board.size // pieces, report):
        tiles = _by_first_cell(board.masks(board.bits[copies]))
        dead_ends: set[int] = set()
        laid: list[int] = []
        empty, found = board.cells, 0
        # For each piece: the tiles still to try, and how many tilings were found before it.
        stack = [(iter(tiles[empty & -empty]), found)]
        while stack:
            options, found_before = stack[-1]
            if tile := next(
                (t for t in options if empty & t == t and empty ^ t not in dead_ends), 0
            ):
                laid.append(tile)
                empty ^= tile
                stack.append((iter(tiles[empty & -empty]), found))
                if not empty:
                    found += 1
                    yield tuple(laid)
                continue
            stack.pop()
            if found == found_before:
                dead_ends.add(empty)
            if laid:
                empty ^= laid.pop()
