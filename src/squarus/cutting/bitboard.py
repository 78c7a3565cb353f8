"""A board as a set of bits, which is how the searches by one motion hold any set of its cells."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.shapes.motions import Motion

PieceBits = Sequence[int]
"""A cut, as the bits of each piece."""
CELLS_A_BATCH = 1 << 16


class BitBoard:
    """Bits run along the shorter side, with a spare one after each line so that none wraps."""

    def __init__(self, grid: NDArray[np.bool_]) -> None:
        self.grid = grid
        self.stride: int = min(grid.shape) + 1
        self.length = self.stride * max(grid.shape)
        places = np.arange(self.length).reshape(-1, self.stride)[:, :-1]
        self.places = places if places.shape == grid.shape else places.T
        """The bit of each cell of the grid."""
        order = np.argsort(self.places[grid])
        self.points = np.argwhere(grid)[order]
        """The board's cells as (row, column), in the order of their bits."""
        self.bits = self.places[grid][order]
        self.size = len(self.bits)
        self.cells = self.masks(self.bits[None])[0]
        self.numbers = np.full(grid.shape, -1, np.int32)
        """Of each cell of the grid, or -1 off the board."""
        self.numbers[tuple(self.points.T)] = np.arange(self.size)

    def masks(self, bits: NDArray[Any]) -> list[int]:
        """Return the set for each row of bit numbers."""
        flags = np.zeros((len(bits), self.length), bool)
        np.put_along_axis(flags, bits, True, axis=1)
        return [int.from_bytes(row, "little") for row in np.packbits(flags, 1, "little")]

    def stacks(self, cuts: Iterable[PieceBits]) -> Iterator[NDArray[Any]]:
        """Yield the cuts as stacks of grids, which start small so that the first comes at once."""
        remaining, size = iter(cuts), 1
        while batch := list(itertools.islice(remaining, size)):
            yield self._grids(batch)
            size = min(2 * size, 1 + CELLS_A_BATCH // self.length)

    def _grids(self, cuts: Sequence[PieceBits]) -> NDArray[Any]:
        """Return a grid for each cut, with the number of each cell's piece, from 1."""
        size, pieces = -(-self.length // 8), len(cuts[0])
        data = b"".join([piece.to_bytes(size, "little") for cut in cuts for piece in cut])
        flags = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
        numbers = np.arange(1, pieces + 1, dtype=np.uint16)[:, None]
        labels = (flags.reshape(len(cuts), pieces, -1) * numbers).sum(axis=1, dtype=np.uint16)
        return np.asarray(labels[:, self.places])

    def cells_at(self, points: NDArray[Any]) -> NDArray[np.int32]:
        """Return the number of the cell at each (row, column), or -1 if it's off the board."""
        inside = points.clip(-1, self.grid.shape)
        numbers = np.full(np.add(self.grid.shape, 1), -1, np.int32)
        numbers[:-1, :-1] = self.numbers
        return np.asarray(numbers[inside[..., 0], inside[..., 1]])

    def permutation(self, symmetry: Motion) -> NDArray[np.int32]:
        """Return the cell that a symmetry of the board takes each cell to."""
        rows, columns = self.points.T
        return np.asarray(self.numbers[symmetry.move_cells(rows, columns, self.grid.shape)])

    def around(self, cells: int) -> int:
        """Return the cells and their neighbors."""
        return cells | cells << 1 | cells >> 1 | cells << self.stride | cells >> self.stride

    def joined(self, seed: int, within: int) -> int:
        """Return the cells of `within` that are connected to `seed` inside it."""
        while (grown := self.around(seed) & within) != seed:
            carried = (within + grown) ^ within  # A carry runs along a whole line at once.
            seed = grown | (carried & within)
        return seed

    def is_connected(self, cells: int) -> bool:
        """Tell whether the cells are all one piece."""
        return self.joined(cells & -cells, cells) == cells
