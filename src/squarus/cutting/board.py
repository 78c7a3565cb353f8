"""A board as a set of bits, which is how the searches hold any set of its cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.shapes.motions import FLIP_COLUMNS, FLIP_ROWS, MOTIONS, Motion

Partition = Sequence[int]
"""A cut, as the bits of each piece."""


class Board:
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
        self.symmetries = [each for each in MOTIONS if np.array_equal(each.move(grid), grid)]

    def masks(self, bits: NDArray[Any]) -> list[int]:
        """Return the set for each row of bit numbers."""
        flags = np.zeros((len(bits), self.length), bool)
        np.put_along_axis(flags, bits, True, axis=1)
        return [int.from_bytes(row, "little") for row in np.packbits(flags, 1, "little")]

    def labels(self, cuts: Sequence[Partition]) -> NDArray[Any]:
        """Return a grid for each cut, with the number of each cell's piece, from 1."""
        size, pieces = -(-self.length // 8), len(cuts[0])
        data = b"".join([piece.to_bytes(size, "little") for cut in cuts for piece in cut])
        flags = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
        numbers = np.arange(1, pieces + 1, dtype=np.uint16)[:, None]
        labels = (flags.reshape(len(cuts), pieces, -1) * numbers).sum(axis=1, dtype=np.uint16)
        return np.asarray(labels[:, self.places])

    def cells_at(self, points: NDArray[Any]) -> NDArray[np.int32]:
        """Return the number of the cell at each (row, column), or -1 if it's off the board."""
        numbers = np.full(np.add(self.grid.shape, 1), -1, np.int32)
        numbers[tuple(self.points.T)] = np.arange(self.size)
        inside = points.clip(-1, self.grid.shape)
        return np.asarray(numbers[inside[..., 0], inside[..., 1]])

    def permutation(self, symmetry: Motion) -> NDArray[np.int32]:
        """Return the cell that a symmetry of the board takes each cell to."""
        points = moved(self.points, symmetry)
        return self.cells_at(points - points.min(axis=0))

    def around(self, cells: int) -> int:
        """Return the cells and their neighbors."""
        return cells | cells << 1 | cells >> 1 | cells << self.stride | cells >> self.stride

    def joined(self, seed: int, within: int) -> int:
        """Return the cells of `within` that are connected to `seed` inside it."""
        while (grown := self.around(seed) & within) != seed:
            # Carries run along a whole line at once.
            seed = grown | (within + grown ^ within) & within
        return seed

    def is_connected(self, cells: int) -> bool:
        """Tell whether the cells are all one piece."""
        return self.joined(cells & -cells, cells) == cells


def moved(points: NDArray[Any], motion: Motion) -> NDArray[Any]:
    """Return the (row, column) pairs after a motion that keeps (0, 0)."""
    signs = [-1 if motion.value & flip else 1 for flip in (FLIP_ROWS, FLIP_COLUMNS)]
    return np.asarray((points[..., ::-1] if motion.transposes else points) * signs)
