"""Kernels on shapes whose box is a row of words: the CELLS of a key, 60 bits to a word.

Sixty bits are whole hex digits, and keep clear of the sign. The first cell is the highest bit.
"""

import numpy as np
from numpy.typing import NDArray

from squarus.jit import inlined, kernel
from squarus.jit.bits import count_ones, unsigned

type Integers = NDArray[np.int64]

WORD_BITS = 60
WORD_MASK = (1 << WORD_BITS) - 1
FIRST_BIT = 1 << (WORD_BITS - 1)


@inlined
def window(words: Integers, start: int) -> int:
    """Return the word that begins at cell `start`. Cells outside the box are empty."""
    index, shift = start // WORD_BITS, start % WORD_BITS
    high = words[unsigned(index)] if 0 <= index < len(words) else 0
    low = words[unsigned(index + 1)] if 0 <= index + 1 < len(words) else 0
    return int((high << shift) | (low >> (WORD_BITS - shift))) & WORD_MASK


@inlined
def is_filled(words: Integers, cell: int) -> int:
    """Return 1 for a filled cell and 0 for an empty one."""
    bit = FIRST_BIT >> (cell % WORD_BITS)
    return 1 if words[unsigned(cell // WORD_BITS)] & bit else 0


@kernel
def compare_with_image(words: Integers, sources: Integers) -> int:
    """Return 1, 0 or -1 as a shape is above, equal to or below the image that `sources` picks."""
    for cell in range(len(sources)):
        order = is_filled(words, cell) - is_filled(words, sources[cell])
        if order:
            return order
    return 0


@inlined
def count_cycles(words: Integers, columns: int, not_last_column: Integers) -> int:
    """Return how many more pairs of cells share an edge than a tree of that size has."""
    cycles = 1
    for index in range(len(words)):
        start = index * WORD_BITS
        here = words[index]
        below = window(words, start + columns)
        right = window(words, start + 1) & not_last_column[index]
        cycles += count_ones(here & right) + count_ones(here & below) - count_ones(here)
    return cycles


@inlined
def count_holes(words: Integers, columns: int, not_last_column: Integers) -> int:
    """Return the holes of a connected shape, by Euler's formula.

    Each cycle surrounds a hole or is a 2×2 block, and cells that meet only at a corner close one.
    """
    holes = count_cycles(words, columns, not_last_column)
    for index in range(len(words)):
        start = index * WORD_BITS
        here = words[index]
        below = window(words, start + columns)
        right = window(words, start + 1) & not_last_column[index]
        across = window(words, start + columns + 1) & not_last_column[index]
        corner_to_corner = (here ^ right) & (here ^ below) & (right ^ across)
        holes += count_ones(corner_to_corner) - count_ones(here & right & below & across)
    return holes


@kernel
def is_connected(
    words: Integers, columns: int, not_last_column: Integers, start: int, reached: Integers
) -> bool:
    """Tell whether a flood from cell `start` fills the shape. `reached` is scratch space."""
    for index in range(len(words)):
        reached[index] = 0
    reached[start // WORD_BITS] = FIRST_BIT >> (start % WORD_BITS)
    newly_reached, unreached = 1, 0
    while newly_reached:
        newly_reached, unreached, from_left = 0, 0, 0
        for index in range(len(words)):
            first = index * WORD_BITS
            leaving_right = reached[index] & not_last_column[index]
            near = window(reached, first - columns) | window(reached, first + columns)
            near |= window(reached, first + 1) & not_last_column[index]
            near |= (leaving_right >> 1) | from_left
            from_left = (leaving_right & 1) * FIRST_BIT
            newly_reached |= near & words[index] & ~reached[index]
            reached[index] |= near & words[index]
            unreached |= words[index] & ~reached[index]
    return unreached == 0
