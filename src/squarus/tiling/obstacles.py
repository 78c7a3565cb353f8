"""Simple reasons why a puzzle has no tiling, which take no search."""

from collections.abc import Iterable

import numpy as np

from squarus.cover.board import Cells
from squarus.plurals import counted
from squarus.shapes.regions import find_regions
from squarus.tiling.puzzle import Puzzle


def obstacle(puzzle: Puzzle) -> str | None:
    """Return why there is no tiling, if that is plain."""
    return _area(puzzle) or _misfit(puzzle) or _part(puzzle) or _checkerboard(puzzle)


def _sums(terms: Iterable[tuple[int, int]], most: int) -> int:
    """Return as bits the sums up to `most`, given each term and how often it may be taken."""
    sums = 1
    for term, times in terms:
        times, taken = min(times, most // term), 1
        while times > 0:
            sums = (sums | sums << term * min(taken, times)) & (2 << most) - 1
            times, taken = times - taken, 2 * taken
    return sums


def _cells(count: int) -> str:
    return counted(count, "cell")


def _area(puzzle: Puzzle) -> str | None:
    area, least, pieces = puzzle.board.area, puzzle.least_area, puzzle.pieces_and_gap
    most = sum(piece.size * piece.copies.high for piece in pieces)
    if not least <= area <= most:
        bound = "" if least == most else "at least " if area < least else "at most "
        cover = least if area < least else most
        return f"the board has {_cells(area)}, and the pieces have {bound}{cover:,}"
    optional = ((piece.size, piece.copies.high - piece.copies.low) for piece in pieces)
    if not _sums(optional, area - least) >> area - least:
        return f"no choice of the pieces has the board's {_cells(area)}"
    return None


def _misfit(puzzle: Puzzle) -> str | None:
    cover = puzzle.placements.cover
    placed = {tile.pieces[0] for tile in cover.tiles}
    for index, piece in enumerate(puzzle.pieces):
        if piece.copies.low and index not in placed:
            return f"piece {puzzle.letters[index]} fits nowhere on the board"
    bare = cover.cells.copy()
    for tile in cover.tiles:
        bare[tile.cells()] = False
        if not bare.any():
            return None
    row, column = np.argwhere(bare[puzzle.board.numbers])[0]
    return f"no piece can cover the cell in row {row}, column {column}, counting from 0"


def _part(puzzle: Puzzle) -> str | None:
    board = puzzle.board
    if board.area == board.grid.size or not puzzle.has_connected_pieces:
        return None
    regions = find_regions(board.grid, neighbors=4)
    areas = np.zeros(regions.total, np.int64)
    np.add.at(areas, regions.labels, regions.ends - regions.starts)
    sums = _sums(((piece.size, piece.copies.high) for piece in puzzle.pieces_and_gap), board.area)
    for area in sorted(set(areas.tolist())):
        if not sums >> area & 1:
            return f"no choice of the pieces fills a part of the board that has {_cells(area)}"
    return None


def _imbalance(grid: Cells) -> int:
    """Return by how many cells one color of a checkerboard outnumbers the other."""
    dark = np.count_nonzero(grid[::2, ::2]) + np.count_nonzero(grid[1::2, 1::2])
    return abs(int(2 * dark - np.count_nonzero(grid)))


def _checkerboard(puzzle: Puzzle) -> str | None:
    """Each piece adds its imbalance or takes it away. Start with all taken away, and go up."""
    board, lowest, terms = puzzle.board, 0, []
    for piece in puzzle.pieces_and_gap:
        if imbalance := _imbalance(piece.orientations[0]):
            low = piece.copies.low
            high = min(piece.copies.high, low + (board.area - puzzle.least_area) // piece.size)
            is_only_piece = len(puzzle.pieces_and_gap) == 1
            lowest += imbalance * high
            is_exact = low == high or is_only_piece
            terms.append((2 * imbalance, high) if is_exact else (imbalance, 2 * high))
    excess = _imbalance(board.grid)
    if _sums(terms, lowest + excess) >> lowest + excess:
        return None
    balance = f"{_cells(excess)} more of one color" if excess else "as many cells of each color"
    return f"colored as a checkerboard, the board has {balance}, which the pieces can't match"
