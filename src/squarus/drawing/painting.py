"""One figure, at a given place and cell size, as the items of a scene."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from squarus.drawing.colors import BLACK, FAINT, INK, PAPER
from squarus.drawing.edges import borders, closed_outlines, inner_lines, middles, runs
from squarus.drawing.page import Figure, Pen
from squarus.drawing.scene import Bitmap, Boxes, Item, Outlines, Rules, Text, Trail

SMALLEST_OUTLINED_CELL = 4
SMALLEST_RULED_CELL = 8
SMALLEST_LABELED_CELL = 10
LABEL_SIZE = 0.62  # Of a cell, for one or two characters.
CELL_LINE_OPACITY = 0.3
CELL_LINE_WIDTH = 0.5

_FRAME = np.array([[0, 0, 1, 0], [0, 1, 1, 1], [0, 0, 0, 1], [1, 0, 1, 1]])


def paint(figure: Figure, left: int, top: int, cell_size: int, pen: Pen) -> Iterator[Item]:
    """Yield the items that show `figure` with its top left corner at (`left`, `top`)."""
    yield from (_in_outline if pen.style == "outline" else _in_color)(
        figure, left, top, cell_size, pen
    )
    if figure.labels and cell_size >= SMALLEST_LABELED_CELL:
        for label, (y, x) in zip(figure.labels, middles(figure.pieces).tolist(), strict=True):
            size = round(LABEL_SIZE * cell_size * min(1, 2 / len(label)))
            baseline = round(top + (y + 0.5) * cell_size + 0.36 * size, 1)
            yield Text(label, left + (x + 0.5) * cell_size, baseline, size, centered=True)
    for mark in figure.marks:
        points = [
            (left + (column + 0.5) * cell_size, top + (row + 0.5) * cell_size)
            for row, column in mark.points
        ]
        yield Trail(points, mark.color, mark.width * cell_size, mark.filled)


def is_always_outlined(figure: Figure, pen: Pen) -> bool:
    """Return whether nothing but outlines would tell the pieces of `figure` apart."""
    return pen.style == "outline" or figure.needs_outlines


def filled_boxes(
    shades: NDArray[np.integer], palette: Sequence[str], left: int, top: int, cell_size: int
) -> Iterator[Boxes]:
    """Yield the cells of each color. Shade 0 is empty, and shade 1 is the first of `palette`."""
    row, start, stop, shade = runs(shades)
    boxes = np.array([start, row, stop, row + 1]).T * cell_size + (left, top, left, top)
    order = shade.argsort(kind="stable")
    used, firsts = np.unique(shade[order], return_index=True)
    for index, own in zip(used.tolist(), np.split(boxes[order], firsts)[1:], strict=True):
        yield Boxes(own, palette[index - 1])


def _in_color(figure: Figure, left: int, top: int, cell_size: int, pen: Pen) -> Iterator[Item]:
    corner = np.array([left, top, left, top])
    shades = _shades(figure)
    is_outlined = cell_size >= SMALLEST_OUTLINED_CELL or figure.needs_outlines
    if is_outlined:
        yield from filled_boxes(shades, figure.palette, left, top, cell_size)
    elif shades.size:
        yield Bitmap(shades, [PAPER, *figure.palette], left, top, cell_size)
    if cell_size >= SMALLEST_RULED_CELL if pen.cell_lines is None else pen.cell_lines:
        ruled = np.ones_like(shades, bool) if figure.framed else shades != 0
        lines = inner_lines(ruled) * cell_size + corner
        yield Rules(lines, INK, CELL_LINE_WIDTH, CELL_LINE_OPACITY)
    if figure.framed:
        rows, columns = shades.shape
        yield Rules(_FRAME * [columns, rows, columns, rows] * cell_size + corner, FAINT, 1)
    if is_outlined:
        yield Rules(borders(figure.pieces) * cell_size + corner, INK, _line_width(cell_size, pen))


def _in_outline(figure: Figure, left: int, top: int, cell_size: int, pen: Pen) -> Iterator[Item]:
    """A cutter follows every line, so there is no frame, and cell lines only if asked for."""
    if pen.cell_lines:
        lines = inner_lines(figure.pieces != 0) * cell_size + (left, top, left, top)
        yield Rules(lines, BLACK, CELL_LINE_WIDTH, CELL_LINE_OPACITY)
    paths = closed_outlines(figure.pieces, left, top, cell_size)
    board = figure.fills
    if board is not None and np.count_nonzero(board) > np.count_nonzero(figure.pieces):  # Gaps.
        paths += closed_outlines(board != 0, left, top, cell_size)
    yield Outlines(paths, _line_width(cell_size, pen))


def _line_width(cell_size: int, pen: Pen) -> float:
    usual = 1.5 if cell_size >= 14 else 1 if cell_size >= SMALLEST_RULED_CELL else 0.5
    return pen.line_width or usual


def _shades(figure: Figure) -> NDArray[np.integer]:
    """Return each cell's place in the palette, from 1, or 0 where it is empty."""
    fills = figure.pieces if figure.fills is None else figure.fills
    count = len(figure.palette)
    if fills.dtype != bool and (fills.min(initial=0) < 0 or fills.max(initial=0) > count):
        fills = np.where(fills == 0, 0, (fills.astype(np.int64) - 1) % count + 1)
    return fills.astype(np.min_scalar_type(count), copy=False)
