"""The square grid's side of a problem: a board's scan, its placements and its symmetries."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from squarus.cover.problem import ANY, Copies, Cover, Indices, Symmetry, Tile
from squarus.cover.symmetry import Group
from squarus.refusals import RefusalError, check_positive, refuse_past
from squarus.shapes.grids import ShapeLike, as_grid, crop
from squarus.shapes.motions import MOTIONS, Motion
from squarus.text.sizes import parse_size

Cells = NDArray[np.bool_]
BoardLike = tuple[int, int] | ShapeLike

MOST_CELLS_IN_BOX = 250_000
MOST_PLACED_CELLS = 100_000_000


def _pattern(grid: Cells) -> tuple[tuple[int, ...], bytes]:
    return grid.shape, grid.tobytes()


def orientations(grid: Cells, motions: Iterable[Motion]) -> list[Cells]:
    """Return the different images of a bounding box."""
    images = (motion.move(grid) for motion in motions)
    return list({_pattern(image): image for image in images}.values())


def patterns(grids: Iterable[Cells]) -> frozenset[Any]:
    """Return a value that is equal for equal sets of grids."""
    return frozenset(map(_pattern, grids))


class Piece(NamedTuple):
    """The ways in which a piece may lie, and how often it is used."""

    orientations: Sequence[Cells]
    copies: Copies = ANY

    @property
    def size(self) -> int:
        """How many cells it has."""
        return int(np.count_nonzero(self.orientations[0]))


def board_size(board: BoardLike) -> tuple[int, int] | None:
    """Return the rows and columns of a pair or of text such as "6x10", or None for a shape."""
    if isinstance(board, str) and (size := parse_size(board)):
        board = size
    if isinstance(board, tuple) and len(board) == 2 and all(isinstance(n, Number) for n in board):
        return check_positive("rows", board[0]), check_positive("columns", board[1])
    return None


def board_grid(board: BoardLike) -> Cells:
    """Return the bounding box of a size or of a shape."""
    if size := board_size(board):
        refuse_past(MOST_CELLS_IN_BOX, size[0] * size[1], "cells in the bounding box")
        return np.ones(size, bool)
    grid = crop(as_grid(board, colors=False))
    if not grid.size:
        raise RefusalError("the board has no cells")
    return grid.astype(bool)


class Board:
    """A bounding box, numbered along its shorter side so that few cells are in play at once."""

    def __init__(self, grid: Cells) -> None:
        refuse_past(MOST_CELLS_IN_BOX, grid.size, "cells in the bounding box")
        self.grid = grid
        self.area = int(np.count_nonzero(grid))
        rows, columns = grid.shape
        self.scan = Motion.MIRROR_DIAGONAL if columns > rows else Motion.IDENTITY
        """The motion after which cells are numbered in reading order."""
        self.scanned = np.ascontiguousarray(self.scan.move(grid))
        self._scanned_numbers = np.arange(grid.size).reshape(self.scanned.shape)
        self.numbers: Indices = self.scan.move(self._scanned_numbers)
        """Of each place in `grid`."""
        self.places: Indices = self.scan.move(np.arange(grid.size).reshape(grid.shape)).ravel()
        """Of each number, in the flattened `grid`."""

    def tile(self, orientation: Cells, piece: int = 0) -> Tile:
        """Return every placement of a piece as it lies."""
        box = self.scan.move(orientation)
        height, width = (
            max(outer - inner + 1, 0)
            for outer, inner in zip(self.scanned.shape, box.shape, strict=True)
        )
        rows, columns = box.nonzero()
        fits = np.ones((height, width), bool)
        if self.area < self.grid.size:
            for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
                fits &= self.scanned[row : row + height, column : column + width]
        numbers = rows * self.scanned.shape[1] + columns
        anchors = self._scanned_numbers[:height, :width][fits] + numbers[0]
        return Tile(numbers - numbers[0], anchors, (piece,))

    def permutation(self, motion: Motion) -> Indices:
        """Return the image of each cell under a motion that keeps the board."""
        images = np.empty(self.grid.size, np.int64)
        images[motion.move(self.numbers)] = self.numbers
        return images

    def joined(self) -> Cells:
        """Return whether each cell has a neighbor next in its line, and one in the next line."""
        cells, joined = self.scanned, np.zeros((2, *self.scanned.shape), bool)
        joined[0, :, :-1] = cells[:, :-1] & cells[:, 1:]
        joined[1, :-1] = cells[:-1] & cells[1:]
        return joined.reshape(2, -1)


class Placements:
    """The problem of covering a board with pieces.

    The pieces fill no connected region of fewer than `smallest_region` cells: saying so saves time.
    """

    def __init__(self, board: Board, pieces: Sequence[Piece], smallest_region: int = 1) -> None:
        self.board = board
        self.pieces = pieces
        fitting, placed_cells = [], 0
        for index, piece in enumerate(pieces):
            for grid in piece.orientations:
                tile = board.tile(grid, index)
                placed_cells += len(tile.anchors) * len(tile.offsets)
                refuse_past(
                    MOST_PLACED_CELLS, placed_cells, "cells in all placements of the pieces"
                )
                if len(tile.anchors):
                    fitting.append((tile, grid))
        # Searches start from the last: large pieces, in the ways that reach least far ahead.
        fitting.sort(
            key=lambda pair: (len(pair[0].offsets), -pair[0].offsets[-1], -pair[0].pieces[0])
        )
        self.grids = [grid for _, grid in fitting]
        """Of each tile."""
        self.cover = Cover(
            cells=board.scanned.ravel(),
            tiles=[tile for tile, _ in fitting],
            copies=[self._limit(piece) for piece in pieces],
            strides=(1, board.scanned.shape[1]),
            joined=board.joined(),
            smallest_region=smallest_region,
        )

    def symmetries(self, motions: Iterable[Motion] = MOTIONS) -> dict[Motion, Symmetry]:
        """Return those of `motions`, but the identity, that keep the board and the pieces."""
        grid = self.board.grid
        moves = [m for m in motions if m is not Motion.IDENTITY and m.keeps(grid)]
        found = {motion: self._symmetry(motion) for motion in moves}
        return {motion: symmetry for motion, symmetry in found.items() if symmetry}

    def group(self, motions: Iterable[Motion] = MOTIONS) -> Group:
        """Return the problem with its symmetries among `motions`."""
        return Group(self.cover, list(self.symmetries(motions).values()))

    def _limit(self, piece: Piece) -> Copies | None:
        """Return the copies to count, or None if the board's area sees to them."""
        (low, high), room = piece.copies, self.board.area // piece.size
        if low <= (room if len(self.pieces) == 1 else 0) and room <= high:
            return None
        low = min(low, room + 1)
        return Copies(low, max(low, min(high, room)))

    def _symmetry(self, motion: Motion) -> Symmetry | None:
        pieces = []
        for index, piece in enumerate(self.pieces):
            image = patterns(map(motion.move, piece.orientations)), piece.copies
            # A gap looks like a piece of one cell, and each is its own image.
            if image == self._signatures[index]:
                pieces.append(index)
            elif image in self._signatures:
                pieces.append(self._signatures.index(image))
            else:
                return None
        owned = [(t.pieces[0], grid) for t, grid in zip(self.cover.tiles, self.grids, strict=True)]
        tile_of = {(piece, _pattern(grid)): tile for tile, (piece, grid) in enumerate(owned)}
        tiles = [tile_of[pieces[piece], _pattern(motion.move(grid))] for piece, grid in owned]
        return Symmetry(self.board.permutation(motion), tiles, pieces)

    @cached_property
    def _signatures(self) -> list[tuple[frozenset[Any], Copies]]:
        return [(patterns(piece.orientations), piece.copies) for piece in self.pieces]
