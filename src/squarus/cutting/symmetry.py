"""Which cuts the symmetries of a board make the same, or leave unchanged.

Cuts come in stacks of grids, with a number from 1 for each piece and 0 off the board.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.cover.symmetry import sort_keys
from squarus.cutting.cut import Cut
from squarus.shapes.burnside import count_orbits
from squarus.shapes.kinds import KINDS, Kind
from squarus.shapes.motions import MOTIONS, Motion, motions_of

Stack = NDArray[Any]


def symmetries_of(grid: NDArray[np.bool_], kind: Kind = "free") -> list[Motion]:
    """Return the motions of this kind that map a board onto itself, the identity first."""
    return [motion for motion in motions_of(kind) if motion.keeps(grid)]


def _in_reading_order(cuts: Stack) -> Stack:
    """Number each grid's pieces by their first cells."""
    flat = cuts.reshape(len(cuts), -1)
    count, cells, numbers = *flat.shape, int(flat.max()) + 1
    slots = flat + numbers * np.arange(count)[:, None]
    firsts = np.full(count * numbers, cells)
    np.minimum.at(firsts, slots.ravel(), np.tile(np.arange(cells), count))
    firsts[::numbers] = -1
    renumbered = firsts.reshape(count, numbers).argsort().argsort().astype(np.uint16)
    return np.asarray(renumbered.ravel()[slots].reshape(cuts.shape))


def _keys(cuts: Stack) -> NDArray[np.bytes_]:
    return sort_keys(np.ascontiguousarray(cuts).reshape(len(cuts), -1))


def _least(cuts: Stack, symmetries: Sequence[Motion]) -> Stack:
    """Return the grids that none of the symmetries makes come earlier."""
    keys = _keys(cuts)
    for symmetry in symmetries:
        if len(cuts):
            least = keys <= _keys(_in_reading_order(symmetry.move(cuts)))
            cuts, keys = cuts[least], keys[least]
    return cuts


def distinct_cuts(stacks: Iterable[Stack], symmetries: Sequence[Motion]) -> Iterator[Cut]:
    """Given every fixed cut once, yield one of each set that `symmetries` make the same."""
    for stack in filter(len, stacks):
        kept = _in_reading_order(stack)
        kept = _least(kept, symmetries[1:]) if symmetries[1:] else kept
        kept.flags.writeable = False
        yield from map(Cut, kept)


def _inner_edges(cuts: Stack) -> NDArray[np.bool_]:
    """Return which neighbors lie in one piece. Pieces are connected, so that settles a cut."""
    down, across = cuts[:, 1:] == cuts[:, :-1], cuts[:, :, 1:] == cuts[:, :, :-1]
    return np.hstack([edges.reshape(len(cuts), edges[:1].size) for edges in (down, across)])


def count_unchanged(cuts: Stack, symmetries: Sequence[Motion]) -> list[int]:
    """Return how many of the cuts each of `MOTIONS` leaves unchanged."""
    edges = _inner_edges(cuts)
    return [
        int((_inner_edges(motion.move(cuts)) == edges).all(axis=1).sum())
        if motion in symmetries
        else 0
        for motion in MOTIONS
    ]


def counts_by_kind(unchanged: Sequence[int], grid: NDArray[np.bool_]) -> dict[Kind, int]:
    """Apply Burnside's lemma to how many fixed cuts each of `MOTIONS` leaves unchanged."""
    return {
        kind: count_orbits([unchanged[MOTIONS.index(each)] for each in symmetries_of(grid, kind)])
        for kind in KINDS
    }
