"""Where each figure, caption and legend entry of a sheet goes."""

import math

from squarus.drawing.figure import Sheet, check_sheet_size
from squarus.drawing.painting import paint
from squarus.drawing.scene import Item, Scene

MARGIN = 12
TITLE_SIZE = 16
CAPTION_SIZE = 11
LINE_HEIGHT = 15
LETTER_WIDTH = 0.6  # Of the font size: enough for the digits and most words of a sans serif.


def lay_out(sheet: Sheet) -> Scene:
    """Return the scene of `sheet`."""
    check_sheet_size(len(sheet.figures))
    figures = sheet.figures
    rows = max((figure.pieces.shape[0] for figure in figures), default=0)
    columns = max((figure.pieces.shape[1] for figure in figures), default=0)
    cell_size = sheet.cell_size or max(1, min(20, 1600 // max(rows, columns, 1)))
    across = sheet.columns or max(1, math.ceil(math.sqrt(len(figures))))
    slot = columns * cell_size + 20
    items: list[Item] = []
    top = MARGIN
    for first in range(0, len(figures), across):
        for index, figure in enumerate(figures[first : first + across]):
            items += paint(figure, MARGIN + index * slot, top, cell_size)
        top += rows * cell_size + 20
    return Scene(across * slot + MARGIN, top, items)
