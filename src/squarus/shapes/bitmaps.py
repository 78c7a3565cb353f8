"""Kernels that find the canonical form and write the key of a shape of any size.

A bitmap holds a box row after row, each row in whole words with its leftmost cell highest. The
work is done in four `planes`: the bitmap, its mirror image, its transpose, and the mirror image of
that. Reading each from the top or from the bottom gives the eight images.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.jit import inlined, kernel
from squarus.jit.bits import bit_length, count_ones, reverse_bits, trailing_zeros, unsigned
from squarus.shapes.boards import (
    NO_CELLS,
    NOT_TRANSPOSING,
    ONE_ROW,
    SIDE,
    TRANSPOSING,
    Word,
    Words,
    board_size,
    transpose_board,
    with_fewest_rows,
)
from squarus.shapes.keys import MOST_CELLS_WITHOUT_CORNERS
from squarus.shapes.motions import FLIP_COLUMNS, FLIP_ROWS, TRANSPOSE

Bytes = NDArray[np.uint8]

FULL_WORD = np.uint64(2**64 - 1)
_LAST_CELL = np.uint64(1)
_HEX_DIGIT = np.uint64(15)
_ZERO, _LETTER_A, _TIMES, _DASH, _CORNERS, _LINE_BREAK = b"0ax-z\n"


def new_planes(rows: Any, columns: Any) -> Words:
    """Return planes that suit a box of this size, or each of several."""
    words = np.maximum(rows * (columns + 63 >> 6), columns * (rows + 63 >> 6))
    return np.empty((4, int(np.max(words))), np.uint64)


def key_room(cells: Any) -> Any:
    """Return how many characters of `text` it may take to write the key of a box of `cells`."""
    return cells // 4 + 48


def read_keys(text: Bytes, length: int) -> list[str]:
    """Return the keys that kernels wrote to `text`, one a line."""
    return str(text[:length].data, "ascii").split("\n")[:-1]


@inlined
def words_in_row(columns: int) -> int:
    """Return how many words a row takes."""
    return (columns + 63) >> 6


@kernel
def _transpose(source: Words, rows: int, columns: int, target: Words) -> None:
    source_width, target_width = words_in_row(columns), words_in_row(rows)
    target[: columns * target_width] = NO_CELLS
    for top in range(0, rows, SIDE):
        for left in range(0, columns, SIDE):
            board = NO_CELLS
            for row in range(min(SIDE, rows - top)):
                word = source[unsigned((top + row) * source_width + (left >> 6))]
                board |= (word >> 56 - (left & 63) & ONE_ROW) << 56 - SIDE * row
            board = transpose_board(board)
            for row in range(min(SIDE, columns - left)):
                cells = (board >> 56 - SIDE * row & ONE_ROW) << 56 - (top & 63)
                target[unsigned((left + row) * target_width + (top >> 6))] |= cells


@kernel
def _mirror(source: Words, rows: int, columns: int, target: Words) -> None:
    width, spare = words_in_row(columns), -columns & 63
    for start in range(0, rows * width, width):
        carried = NO_CELLS
        for index in range(width):
            word = reverse_bits(source[unsigned(start + index)])
            target[unsigned(start + width - 1 - index)] = word << spare | carried
            carried = word >> 1 >> 63 - spare


@inlined
def _word(planes: Words, motion: int, rows: int, width: int, row: int, index: int) -> Word:
    """Return a word of the image under `motion`, which has `rows` of `width` words."""
    plane = (motion & TRANSPOSE) >> 1 | motion & FLIP_COLUMNS
    row = rows - 1 - row if motion & FLIP_ROWS else row
    return planes[unsigned(plane), unsigned(row * width + index)]


@inlined
def _compare(planes: Words, motion: int, other: int, rows: int, width: int) -> int:
    for row in range(rows):
        for index in range(width):
            word = _word(planes, motion, rows, width, row, index)
            other_word = _word(planes, other, rows, width, row, index)
            if word != other_word:
                return 1 if word > other_word else -1
    return 0


@inlined
def _digit(value: Any) -> Any:
    return value + (_ZERO if value < 10 else _LETTER_A - 10)


@kernel
def _write_decimal(number: int, text: Bytes, end: int) -> int:
    start, rest = end, number
    while rest or end == start:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, start - 1, -1):
        text[unsigned(place)] = _ZERO + number % 10
        number //= 10
    return end


@inlined
def _write_cells(planes: Words, motion: int, rows: int, columns: int, text: Bytes, end: int) -> int:
    width = words_in_row(columns)
    waiting, waiting_count = NO_CELLS, 0
    for row in range(rows):
        # Half a word at a time leaves room for the bits that wait for their digit to fill.
        for left in range(0, columns, 32):
            count = min(32, columns - left)
            word = _word(planes, motion, rows, width, row, left >> 6) << (left & 32)
            waiting = waiting << count | word >> 64 - count
            waiting_count += count
            while waiting_count >= 4:
                waiting_count -= 4
                text[unsigned(end)] = _digit(np.int64(waiting >> waiting_count & _HEX_DIGIT))
                end += 1
    text[unsigned(end)] = _digit(np.int64(waiting << 4 - waiting_count & _HEX_DIGIT))
    return end + (waiting_count > 0)


@inlined
def _write_corners(
    planes: Words, motion: int, rows: int, columns: int, text: Bytes, end: int
) -> int:
    """Return the end of the list of corners, or 0 if it isn't the shorter spelling."""
    width, limit = words_in_row(columns), end + (rows * columns + 3) // 4
    text[end] = _CORNERS
    end, last_corner = end + 1, -1
    for row in range(rows):
        changed_before = NO_CELLS
        for index in range(width):
            changed = _word(planes, motion, rows, width, row, index)
            changed ^= _word(planes, motion, rows, width, row - 1, index) if row else NO_CELLS
            corners = changed ^ (changed >> 1 | changed_before << 63)
            corners = reverse_bits(corners & FULL_WORD << max(64 * index + 64 - columns, 0))
            changed_before = changed
            for _ in range(count_ones(corners)):
                corner = row * columns + 64 * index + trailing_zeros(corners)
                corners &= corners - _LAST_CELL
                gap, last_corner = corner - last_corner - 1, corner
                for shift in range((bit_length(gap) - 1) & ~3, 0, -4):
                    text[unsigned(end)] = _digit(16 | gap >> shift & 15)
                    end += 1
                text[unsigned(end)] = _digit(gap & 15)
                end += 1
                if end >= limit:
                    return 0
    return end


@kernel
def _write_key(planes: Words, motion: int, rows: int, columns: int, text: Bytes, end: int) -> int:
    end = _write_decimal(rows, text, end)
    text[end] = _TIMES
    end = _write_decimal(columns, text, end + 1)
    if rows:
        text[end] = _DASH
        listed = 0
        if rows * columns > MOST_CELLS_WITHOUT_CORNERS:
            listed = _write_corners(planes, motion, rows, columns, text, end + 1)
        end = listed if listed else _write_cells(planes, motion, rows, columns, text, end + 1)
    text[end] = _LINE_BREAK
    return end + 1


@kernel
def settle_bitmap(
    planes: Words, rows: int, columns: int, allowed: int, text: Bytes, end: int
) -> tuple[int, int]:
    """Write the key of the box in `planes[0]` as a line of `text`, from `end`.

    Return the motions that give the canonical form, and the new end of the text.
    """
    motions = with_fewest_rows(allowed, rows, columns)
    if rows and motions & NOT_TRANSPOSING > 1:
        _mirror(planes[0], rows, columns, planes[1])
    if rows and motions & TRANSPOSING:
        _transpose(planes[0], rows, columns, planes[2])
        rows, columns = columns, rows
        _mirror(planes[2], rows, columns, planes[3])
    best = trailing_zeros(motions)
    ties = 1 << best
    for motion in range(best + 1, 8):
        if motions >> motion & 1:
            order = _compare(planes, motion, best, rows, words_in_row(columns))
            if order > 0:
                best, ties = motion, 0
            ties |= (order >= 0) << motion
    return ties, _write_key(planes, best, rows, columns, text, end)


@inlined
def _pack(cells: NDArray[np.bool_], row: int, start: int, stop: int) -> Word:
    word = NO_CELLS
    for column in range(min(64, stop - start)):
        word |= np.uint64(cells[unsigned(row), unsigned(start + column)]) << 63 - column
    return word


@kernel
def _load(cells: NDArray[np.bool_], bitmap: Words) -> tuple[int, int]:
    """Put the bounding box of a grid into `bitmap`, and return its size."""
    rows, columns = cells.shape
    top, bottom, left, right = rows, 0, columns, 0
    for row in range(rows):
        for start in range(0, columns, 64):
            word = _pack(cells, row, start, columns)
            if word:
                top, bottom = min(top, row), row + 1
                left = min(left, start + 64 - bit_length(word))
                right = max(right, start + 64 - trailing_zeros(word))
    filled = 0
    for row in range(top, bottom):
        for start in range(left, right, 64):
            bitmap[unsigned(filled)] = _pack(cells, row, start, right)
            filled += 1
    return max(bottom - top, 0), max(right - left, 0)


@kernel
def settle_grids(
    stack: NDArray[np.bool_], allowed: int, planes: Words, text: Bytes, ties: Bytes
) -> int:
    """Write the key of each grid as a line of `text`, and return the length of the text."""
    end = 0
    for index in range(len(stack)):
        rows, columns = _load(stack[index], planes[0])
        ties[index], end = settle_bitmap(planes, rows, columns, allowed, text, end)
    return end


@kernel
def write_board_keys(boards: Words, planes: Words, text: Bytes) -> int:
    """Write the key of each board, as it lies, as a line of `text`, and return the length."""
    end = 0
    for board in boards:
        rows, columns = board_size(board)
        for row in range(SIDE):
            planes[0, row] = board >> 56 - SIDE * row << 56
        end = _write_key(planes, 0, rows, columns, text, end)
    return end
