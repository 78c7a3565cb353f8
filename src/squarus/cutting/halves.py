"""Finds the cuts in two by the motion that takes one piece to the other.

Repeating the motion leads from cell to cell, in alternate pieces. Each chain of cells enters the
board in the first piece, so unless the motion leads round in a cycle, it decides the whole cut.
"""

import itertools
import random
from collections.abc import Iterator

from squarus.cutting.bitboard import BitBoard, PieceBits
from squarus.cutting.center_paths import turned_cuts
from squarus.running.progress import Report
from squarus.shapes.motions import MOTIONS, Motion, motions_of

Point = tuple[int, int]
# What each motion makes of a step down and of a step right.
_MATRICES = {motion: (motion.move_cells(1, 0), motion.move_cells(0, 1)) for motion in MOTIONS}


def _first_piece(bits: dict[Point, int], motion: Motion, anchor: Point, target: Point) -> int:
    """Return the piece for the motion that takes `anchor` to `target`, or 0 if it has none."""
    (a, c), (b, d) = _MATRICES[motion]
    down = target[0] - a * anchor[0] - b * anchor[1]
    right = target[1] - c * anchor[0] - d * anchor[1]
    mirrors = motion.mirrors
    seen: set[Point] = set()
    piece: list[Point] = []
    for start in bits:
        if start in seen:
            continue
        row, column = start
        while True:  # Go back to where the chain enters. The inverse matrix is the transpose.
            y, x = row - down, column - right
            if (earlier := (a * y + c * x, b * y + d * x)) == start or earlier not in bits:
                break
            row, column = earlier
        chain: list[Point] = []
        while (row, column) in bits and (row, column) not in seen:
            chain.append((row, column))
            seen.add((row, column))
            row, column = a * row + b * column + down, c * row + d * column + right
        if len(chain) % 2:
            return 0
        if earlier == start:
            # A cycle. A piece that held opposite cells of a quarter turn's cycle would cross its
            # own copy. A mirror's is a pair across a line, and a piece keeps to one side of it.
            if not mirrors:
                return 0
            chain.sort(reverse=anchor > target)
        piece += chain[::2]
    return sum(1 << bits[point] for point in piece) if anchor in piece else 0


def _is_turned(board: BitBoard, piece: int) -> bool:
    """Tell whether a half turn of the board takes the piece to the rest."""
    return int(f"{piece:0{board.length - 1}b}"[::-1], 2) == board.cells ^ piece


def halvings(board: BitBoard, flips: bool, report: Report) -> Iterator[PieceBits]:
    """Yield every fixed cut in two."""
    if Motion.HALF_TURN.keeps(board.grid):
        yield from turned_cuts(board, 2, report)
        yield from unturned_halvings(board, flips, lambda fraction: report(1))
    else:
        yield from unturned_halvings(board, flips, report)


def unturned_halvings(board: BitBoard, flips: bool, report: Report) -> Iterator[PieceBits]:
    """Yield the fixed cuts in two whose pieces no half turn of the board exchanges."""
    points = [(row, column) for row, column in board.points.tolist()]
    # A wrong motion often fits one region of the board, so scattered cells refute it soonest.
    bits = dict(
        random.Random(0).sample([*zip(points, board.bits.tolist(), strict=True)], board.size)
    )
    allowed = motions_of("free" if flips else "one-sided")
    others = [motion for motion in allowed if motion is not Motion.HALF_TURN]
    found = {0}  # A symmetric piece has several motions to the other.
    for tried, (motion, target) in enumerate(itertools.product(others, points)):
        report(tried / len(others) / len(points))
        piece = _first_piece(bits, motion, points[0], target)
        if piece not in found and not _is_turned(board, piece) and board.is_connected(piece):
            found.add(piece)
            yield piece, board.cells ^ piece
