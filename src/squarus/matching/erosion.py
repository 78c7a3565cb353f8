"""Where a shape fits in a grid, found for all places at once.

The cells of each color become a plane of bits, in rows of whole words with the leftmost cell
lowest. The shape fits where every one of its cells, as a shifted plane, has a 1. A plane is shifted
by bits just once, as any further shift by bytes is only a view. A long run of cells takes two
planes, of overlapping runs whose length is a power of two.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.jit import inlined, kernel
from squarus.jit.bits import trailing_zeros, unsigned
from squarus.shapes.bitboards import NO_CELLS, ONE_ROW, SIDE, Word, Words, transpose_bitboard
from squarus.shapes.bitmaps import words_in_row
from squarus.shapes.key_writer import Bytes
from squarus.slicing import slices

_WORD = np.dtype("<u8")
_LOWEST_BIT = np.uint64(1)
_PLANES_KEPT = 64
_SHORTEST_DOUBLED_RUN = 4
# In about a nanosecond each, for choosing between more planes and a look at each place left.
_COST_OF_CALL, _BYTES_A_COST = 2000, 32


class Planes:
    """The planes of one grid, made as they are needed."""

    def __init__(self, grid: NDArray[Any], colors: bool, widest: int) -> None:
        self._grid, self._colors = grid, colors
        self.width = words_in_row(grid.shape[1] + min(widest, grid.shape[1]) - 1)
        """The words in a row, with enough to spare that no shape reaches round into the next."""
        self._plane = functools.lru_cache(_PLANES_KEPT)(self._new_plane)

    def __enter__(self) -> Planes:
        return self

    def __exit__(self, *_: Any) -> None:
        del self._plane  # It refers to `self`, and would keep the planes until a collection.

    def erode(self, box: NDArray[Any], fits: Words) -> None:
        """Fill `fits` with a bit for each cell: whether `box` can have its top left there."""
        (height, width), (rows, columns) = box.shape, self._grid.shape
        room = max(rows - height + 1, 0) if width <= columns else 0
        fits[room:] = 0
        if not room:
            return
        fits = fits[:room]
        so_far: Any = None
        alive = fits.reshape(-1).view(np.uint8)
        starts, lengths, values = _runs(box, 64 * self.width)
        for done, (start, length, value) in enumerate(zip(starts, lengths, values, strict=True)):
            if done >= 8 and done.bit_count() == 1:
                planes_cost = (len(starts) - done) * (_COST_OF_CALL + len(alive) // _BYTES_A_COST)
                if count_bits(fits) * (3 * _COST_OF_CALL + box.size) < planes_cost:
                    self._check_each(box, fits)
                    return
            for offset, part in _parts(length):
                plane = self._shifted(value, part, start + offset)[: len(alive)]
                so_far = plane if so_far is None else np.bitwise_and(so_far, plane, out=alive)
        if so_far is not alive:
            alive[:] = so_far

    def _check_each(self, box: NDArray[Any], fits: Words) -> None:
        height, width = box.shape
        for row, index in np.argwhere(fits).tolist():
            word = int(fits[row, index])
            for bit in (bit for bit in range(64) if (word >> bit) & 1):
                window = self._grid[row : row + height, 64 * index + bit :][:, :width]
                if window.shape != box.shape or not self._suits(window, box):
                    fits[row, index] ^= np.uint64(1 << bit)

    def _suits(self, window: NDArray[Any], box: NDArray[Any]) -> bool:
        return bool(((window == box if self._colors else window != 0) | (box == 0)).all())

    def _shifted(self, value: Any, length: int, offset: int) -> Bytes:
        return self._plane(value, length, offset % 8).view(np.uint8)[offset // 8 :]

    def _new_plane(self, value: Any, length: int, shift: int) -> Words:
        """Return where a run of `length` cells of `value` starts, `shift` cells further on."""
        if shift:
            words = self._plane(value, length, 0)
            shifted = words >> np.uint64(shift)
            shifted[:-1] |= words[1:] << np.uint64(64 - shift)
            return shifted.astype(_WORD, copy=False)
        if length > 1:
            words = self._plane(value, length // 2, 0).copy()
            second_half = self._shifted(value, length // 2, length // 2)
            words.view(np.uint8)[: len(second_half)] &= second_half
            return words
        grid = self._grid
        cells = grid == value if self._colors else grid if grid.itemsize == 1 else grid != 0
        packed = np.packbits(cells, axis=1, bitorder="little")
        # One more row gives every shift room.
        plane = np.zeros((len(grid) + 1, self.width), _WORD)
        plane.view(np.uint8)[:-1, : packed.shape[1]] = packed
        return plane.reshape(-1)


def count_bits(words: Words) -> int:
    """Return how many bits are set."""
    counts = np.bitwise_count(words).reshape(-1)
    # Narrow sums are quicker, and those of a slice can't overflow.
    return sum(int(counts[step].sum(dtype=np.uint32)) for step in slices(len(counts), 2**25))


def _runs(box: NDArray[Any], stride: int) -> tuple[list[int], list[int], list[Any]]:
    """Return the offset, the length and the value of each run of equal filled cells."""
    padded = np.zeros((len(box), box.shape[1] + 2), box.dtype)
    padded[:, 1:-1] = box
    rows, columns = (padded[:, 1:] != padded[:, :-1]).nonzero()
    values = padded[rows, columns + 1]
    (filled,) = values.nonzero()
    starts = rows[filled] * stride + columns[filled]
    return (
        starts.tolist(),
        (columns[filled + 1] - columns[filled]).tolist(),
        values[filled].tolist(),
    )


def _parts(length: int) -> Iterator[tuple[int, int]]:
    """Yield the offsets and lengths of the planes that together cover a run."""
    part = 1 if length < _SHORTEST_DOUBLED_RUN else 1 << (length.bit_length() - 1)
    return ((min(offset, length - part), part) for offset in range(0, length, part))


@inlined
def _eight_cells(fits: Words, index: int, first: int) -> Word:
    """Return a byte for each of the eight cells from `first`, with a bit for each orientation."""
    by_orientation = NO_CELLS
    for orientation in range(len(fits)):
        cells = (fits[orientation, unsigned(index)] >> first) & ONE_ROW
        by_orientation |= cells << (SIDE * orientation)
    return transpose_bitboard(by_orientation)


@kernel
def list_fits(
    fits: Words,
    anywhere: Words,
    used_words: NDArray[np.intp],
    width: int,
    corners: NDArray[np.int32],
    orientations: Bytes,
    count: int,
) -> int:
    """List the row, column and orientation of each bit in reading order, from `count` on.

    `fits` has a plane for each orientation. `anywhere` is their union, in its `used_words`.
    """
    rows, columns = corners[0], corners[1]
    for index in used_words:
        row, left = index // width, 64 * (index % width)
        word = anywhere[unsigned(index)]
        while word and len(fits) == 1:
            rows[unsigned(count)], columns[unsigned(count)] = row, left + trailing_zeros(word)
            orientations[unsigned(count)] = 0
            word &= word - _LOWEST_BIT
            count += 1
        while word:
            first = trailing_zeros(word)
            word &= ~(ONE_ROW << first)
            fitting = _eight_cells(fits, index, first)
            while fitting:
                bit = trailing_zeros(fitting)
                fitting &= fitting - _LOWEST_BIT
                rows[unsigned(count)], columns[unsigned(count)] = row, left + first + (bit >> 3)
                orientations[unsigned(count)] = bit & 7
                count += 1
    return count
