"""`Cut`, and the choice of one cut from each set that the board's symmetries make the same."""

import itertools
import string
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.cutting.board import Board, Partition
from squarus.shapes.kinds import KINDS, Kind
from squarus.shapes.motions import Motion, motions_of
from squarus.shapes.shape import Shape

LETTERS = "." + string.ascii_uppercase + string.ascii_lowercase
IMPOSSIBLE = "the count is impossible: this is a fault in Squarus or in the machine"
CELLS_A_BATCH = 1 << 16
_HASH_BASE = 0x9E3779B97F4A7C15


class Cut:
    """One way to cut a board. It prints as letters, or past 52 pieces as numbers.

    >>> from squarus import cuts
    >>> [cut] = cuts("#.../###./####")
    >>> print(cut)
    A...
    AAB.
    ABBB
    >>> cut.shape.key()
    '2x3-e8'
    """

    __slots__ = ("array",)

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array
        """Each cell's piece, numbered from 1 in reading order, or 0 off the board. Read-only."""

    @property
    def pieces(self) -> tuple[frozenset[tuple[int, int]], ...]:
        """The cells of each piece, as (row, column)."""
        places = (np.argwhere(self.array == n).tolist() for n in range(1, self.array.max() + 1))
        return tuple(frozenset((row, column) for row, column in cells) for cells in places)

    @property
    def shape(self) -> Shape:
        """The first piece. The others are moved, turned or mirrored copies of it."""
        return Shape(self.array == 1)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.array, dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        return np.array_equal(self.array, other.array) if isinstance(other, Cut) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.array.tobytes())

    def __str__(self) -> str:
        rows = self.array.tolist()
        most = max(map(max, rows))
        if most < len(LETTERS):
            return "\n".join(["".join([LETTERS[piece] for piece in row]) for row in rows])
        width = len(str(most))
        return "\n".join(" ".join(f"{piece or '.':>{width}}" for piece in row) for row in rows)

    def __repr__(self) -> str:
        return f"<Cut {str(self).replace(chr(10), '/')}>"


def _batches(board: Board, cuts: Iterable[Partition]) -> Iterator[NDArray[Any]]:
    """Yield the cuts as stacks of grids, which start small so that the first cut comes at once."""
    remaining, size = iter(cuts), 1
    while batch := list(itertools.islice(remaining, size)):
        yield _in_reading_order(board.labels(batch))
        size = min(2 * size, 1 + CELLS_A_BATCH // board.length)


def _in_reading_order(labels: NDArray[Any]) -> NDArray[Any]:
    """Number each grid's pieces by their first cells."""
    flat = labels.reshape(len(labels), -1)
    count, cells, numbers = *flat.shape, int(flat.max()) + 1
    slots = flat + numbers * np.arange(count)[:, None]
    firsts = np.full(count * numbers, cells)
    np.minimum.at(firsts, slots.ravel(), np.tile(np.arange(cells), count))
    firsts[::numbers] = -1
    renumbered = firsts.reshape(count, numbers).argsort().argsort().astype(labels.dtype)
    return np.asarray(renumbered.ravel()[slots].reshape(labels.shape))


def _sort_keys(labels: NDArray[Any]) -> NDArray[np.bytes_]:
    """Return keys that differ if the grids do, and that start with a hash.

    In any natural order a search can run for ages between cuts that come before their images.
    """
    flat = labels.reshape(len(labels), -1)
    weights = np.full(flat.shape[1], _HASH_BASE, np.uint64).cumprod()
    parts = [(flat @ weights)[:, None].astype(">u8"), flat.astype(">u2", order="C")]
    keys = np.hstack([part.view(np.uint8) for part in parts])
    return keys.view(f"S{keys.shape[1]}")[:, 0]


def _least(labels: NDArray[Any], symmetries: Iterable[Motion]) -> NDArray[Any]:
    """Return the grids that none of the symmetries makes come earlier."""
    if not len(labels):
        return labels
    keys = _sort_keys(labels)
    for symmetry in symmetries:
        if symmetry is not Motion.IDENTITY and len(labels):
            least = keys <= _sort_keys(_in_reading_order(symmetry.move(labels)))
            labels, keys = labels[least], keys[least]
    return labels


def symmetries_of(board: Board, kind: Kind) -> list[Motion]:
    """Return the motions after which a cut of this kind is still the same."""
    return [motion for motion in board.symmetries if motion in motions_of(kind)]


def burnside(kept: int, motions: int) -> int:
    """Return how many cuts are distinct, given the sum of those that each motion keeps."""
    if kept % motions:
        raise ArithmeticError(IMPOSSIBLE)
    return kept // motions


def distinct_cuts(board: Board, cuts: Iterable[Partition], kind: Kind) -> Iterator[Cut]:
    """Given every fixed cut once, yield every cut of this kind once."""
    symmetries = symmetries_of(board, kind)
    for labels in _batches(board, cuts):
        kept = _least(labels, symmetries)
        kept.flags.writeable = False
        yield from map(Cut, kept)


def tally(board: Board, cuts: Iterable[Partition]) -> dict[Kind, int]:
    """Given every fixed cut once, return how many there are of each kind."""
    totals = dict.fromkeys(KINDS, 0)
    turns = symmetries_of(board, "one-sided")
    mirrors = [motion for motion in board.symmetries if motion.mirrors]
    for labels in _batches(board, cuts):
        one_sided = _least(labels, turns)
        totals["fixed"] += len(labels)
        totals["one-sided"] += len(one_sided)
        totals["free"] += len(_least(one_sided, mirrors))
    return totals
