"""Kernels for boards: shapes within 8×8, each in one word with the top left cell highest.

Comparing two boards as numbers compares their rows from the top, as the canonical form asks. Here
and in `bitmaps`, a set of motions is a byte with bit `motion.value` set for each.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.jit import inlined, kernel
from squarus.jit.bits import bit_length, reverse_bits, reverse_bytes, trailing_zeros
from squarus.shapes.motions import FLIP_COLUMNS, FLIP_ROWS, TRANSPOSE

Word = Any
Words = NDArray[np.uint64]

SIDE = 8
NO_CELLS = np.uint64(0)
ONE_ROW = np.uint64(0xFF)
TRANSPOSING = 0xF0
NOT_TRANSPOSING = 0x0F

# What lies above the diagonal in each block of 2×2, 4×4 and 8×8, in quarters of that block.
_ABOVE_IN_2 = np.uint64(0x00AA00AA00AA00AA)
_ABOVE_IN_4 = np.uint64(0x0000CCCC0000CCCC)
_ABOVE_IN_8 = np.uint64(0x00000000F0F0F0F0)


@inlined
def _exchange(board: Word, lower: Word, distance: int) -> Word:
    """Exchange the `lower` bits with those `distance` above them."""
    changes = (board ^ board >> distance) & lower
    return board ^ changes ^ changes << distance


@inlined
def transpose_board(board: Word) -> Word:
    """Return the board mirrored in its main diagonal."""
    board = _exchange(board, _ABOVE_IN_2, 7)
    board = _exchange(board, _ABOVE_IN_4, 14)
    return _exchange(board, _ABOVE_IN_8, 28)


@inlined
def _used_columns(board: Word) -> Word:
    board |= board >> 32
    board |= board >> 16
    return (board | board >> 8) & ONE_ROW


@inlined
def board_size(board: Word) -> tuple[int, int]:
    """Return the rows and columns that a board uses, counted from its top left."""
    return SIDE - (trailing_zeros(board) >> 3), max(SIDE - trailing_zeros(_used_columns(board)), 0)


@inlined
def with_fewest_rows(motions: int, rows: int, columns: int) -> int:
    """Return those of `motions` that leave a box with the fewest rows."""
    if rows > columns and motions & TRANSPOSING:
        return motions & TRANSPOSING
    return motions & NOT_TRANSPOSING if rows < columns else motions


@inlined
def _image(board: Word, rows: int, columns: int, motion: int) -> Word:
    if motion & TRANSPOSE:
        board, rows, columns = transpose_board(board), columns, rows
    if motion & FLIP_COLUMNS:
        board = reverse_bytes(reverse_bits(board)) << (-columns & 7)
    if motion & FLIP_ROWS:
        board = reverse_bytes(board) << (-rows & 7) * SIDE
    return board


@kernel
def settle_boards(boards: Words, allowed: int, ties: NDArray[np.uint8]) -> None:
    """Replace each board by its canonical form, and put the motions that give it in `ties`."""
    for index in range(len(boards)):
        board = boards[index]
        board <<= (64 - bit_length(board)) & 56 | -bit_length(_used_columns(board)) & 7
        rows, columns = board_size(board)
        motions = with_fewest_rows(allowed, rows, columns)
        best, tied = NO_CELLS, 0
        for motion in range(8):
            image = _image(board, rows, columns, motion) if motions >> motion & 1 else NO_CELLS
            tied = (0 if image > best else tied) | int(image >= best) << motion
            best = max(best, image)
        boards[index] = best
        ties[index] = tied & motions
