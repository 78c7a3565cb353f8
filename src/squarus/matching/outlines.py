"""The key of a large, plain object, found from its corners without filling its box.

Nested rings have boxes that add up to far more than the grid, but few corners each. A corner is a
point of the lattice with a weight, such that a cell's value is the sum of the weights above and
left of it. So of two shapes, the greater has the greater weight at the first point that differs.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.shapes.canonical import greatest, upright_motions
from squarus.shapes.keys import encode_corners
from squarus.shapes.kinds import Kind
from squarus.shapes.motions import FLIP_COLUMNS, FLIP_ROWS, Motion

Numbers = NDArray[np.int64]

_BEYOND_ALL_POINTS = 2**40


def is_plain(cells_in_box: Numbers, runs: NDArray[Any]) -> NDArray[np.bool_]:
    """Tell which objects are quicker to key here. Their keys are all lists of corners."""
    return cells_in_box > 2**19 + 256 * runs.astype(np.int64)


def settle_outline(
    spans: NDArray[Any], stride: int, rows: int, columns: int, kind: Kind
) -> tuple[str, int]:
    """Return the key of an object, and the set of motions that give its canonical form.

    `spans` has the start and end of each run, counted from the top left of the object's box.
    """
    points, weights = _corners(spans, stride)
    motions = upright_motions(kind, rows, columns)
    images = {motion: _image(points, weights, rows, columns, motion) for motion in motions}
    ties = greatest(motions, [_rank(*images[motion]) for motion in motions])
    if ties[0].transposes:
        rows, columns = columns, rows
    positions, weights = images[ties[0]]
    row, column = np.divmod(positions, columns + 1)
    listed = (weights % 2 == 1) & (row < rows) & (column < columns)
    key = f"{rows}x{columns}-{encode_corners((positions - row)[listed])}"
    return key, sum(1 << motion.value for motion in ties)


def _corners(spans: NDArray[Any], stride: int) -> tuple[tuple[Numbers, Numbers], Numbers]:
    # Starts and ends alternate, so both halves are already in order and the sort only merges.
    edges = spans.ravel().astype(np.int64) << 1
    edges[::2] |= 1
    marks = np.sort(np.concatenate((edges, (edges ^ 1) + 2 * stride)), kind="stable")
    # An edge that goes straight on leaves a fall and then a rise at the same point.
    cancels = marks[:-1] ^ marks[1:] == 1
    marks = marks[~(np.append(cancels, False) | np.append(False, cancels))]
    positions, firsts = np.unique(marks >> 1, return_index=True)
    return np.divmod(positions, stride), np.add.reduceat(2 * (marks & 1) - 1, firsts)


def _image(
    points: tuple[Numbers, Numbers], weights: Numbers, rows: int, columns: int, motion: Motion
) -> tuple[Numbers, Numbers]:
    """Return the positions of the moved corners in reading order, and their weights."""
    row, column = points
    if motion.transposes:
        row, column, rows, columns = column, row, columns, rows
    if motion.value & FLIP_ROWS:
        row, weights = rows - row, -weights
    if motion.value & FLIP_COLUMNS:
        column, weights = columns - column, -weights
    positions = row * (columns + 1) + column
    order = positions.argsort()
    return positions[order], weights[order]


def _rank(positions: Numbers, weights: Numbers) -> bytes:
    """Return bytes that compare as the shapes do: an early rise wins, and an early fall loses."""
    earliness = np.sign(weights) * (_BEYOND_ALL_POINTS - 4 * positions) + weights
    return (earliness + 2 * _BEYOND_ALL_POINTS).astype(">u8").tobytes()
