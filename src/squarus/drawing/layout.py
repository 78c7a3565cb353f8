"""Where the title, each figure, each caption and the legend of a sheet go."""

import math
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from squarus.drawing.lengths import PIXEL
from squarus.drawing.page import Figure, Page, Pen, check_sheet_size
from squarus.drawing.painting import SMALLEST_OUTLINED_CELL, is_always_outlined, paint
from squarus.drawing.scene import Boxes, Item, Scene, Text
from squarus.formats.grids import MAX_CELLS
from squarus.refusals import RefusalError

MAX_OUTLINED_CELLS = 10_000_000

MARGIN = 12
GAP = 18
TITLE_SIZE = 16
TITLE_HEIGHT = 32
TEXT_SIZE = 11
LINE_HEIGHT = 14
LETTER_WIDTH = 0.58  # Of the font size: enough for the digits and words of a sans serif.
SWATCH = 10

ASPECT = 1.7  # A sheet's width over its height.
LONE_CELL, LONE_SIDE = 28, 1000  # The largest cell and side of a figure that stands alone,
SHEET_CELL, SHEET_SIDE = 16, 400  # and of one among others.
USUAL_SIDE = 240  # Nine in ten figures of a sheet should be no larger.
CROWDED_CELL = 8
SHEET_AREA = 1000 * 1000  # Cells shrink toward CROWDED_CELL once the figures cover this much.


class _Panel(NamedTuple):
    """A figure and its caption, measured."""

    figure: Figure
    cell_size: int
    width: int
    height: int
    caption: list[str]


def lay_out(sheet: Page) -> Scene:
    """Return the scene of `sheet`."""
    check_sheet_size(len(sheet.figures))
    cell_size, stretch = _whole_cell(sheet.cell_size)
    pen = replace(sheet.pen, line_width=sheet.pen.line_width and sheet.pen.line_width / stretch)
    panels = list(_measure(sheet, cell_size))
    slots = _slot_widths(panels)
    rows = _break_rows(panels, slots, sheet.columns)
    row_widths = [sum(slots[index] + GAP for index in row) - GAP for row in rows]
    entries = [SWATCH + 5 + _text_width(words, TEXT_SIZE) for _, words in sheet.legend]
    width = max(_text_width(sheet.title, TITLE_SIZE), *row_widths, *entries, 0)

    items: list[Item] = []
    top = MARGIN
    if sheet.title:
        items.append(Text(sheet.title, MARGIN + width // 2, top + TITLE_SIZE, TITLE_SIZE, True))
        top += TITLE_HEIGHT
    for row in rows:
        left = MARGIN + (width - max(row_widths)) // 2
        height = max(panels[index].height for index in row)
        for index in row:
            items += _place(panels[index], left + slots[index] // 2, top, height, pen)
            left += slots[index] + GAP
        caption_lines = max(len(panels[index].caption) for index in row)
        top += height + (caption_lines and caption_lines * LINE_HEIGHT + 4) + GAP
    bottom = top - GAP if rows else top
    left = width
    for (color, words), length in zip(sheet.legend, entries, strict=True):
        if left + length > width:
            left, bottom = 0, bottom + SWATCH + 9
        x = MARGIN + left
        items.append(Boxes(np.array([[x, bottom - SWATCH, x + SWATCH, bottom]]), color))
        items.append(Text(words, x + SWATCH + 5, bottom - 1, TEXT_SIZE, False))
        left += length + GAP // 2
    is_line_art = pen.style == "outline"
    size = width + 2 * MARGIN, bottom + MARGIN
    return Scene(
        *size, items, stretch * PIXEL, is_line_art, is_line_art or sheet.is_on_paper or stretch != 1
    )


def _whole_cell(pixels: float | None) -> tuple[int | None, float]:
    """Return a whole number of units for a cell, and the pixels that one unit then takes."""
    if pixels is None:
        return None, 1
    units = max(1, round(pixels))
    return units, round(pixels / units, 12)


def _measure(sheet: Page, given_size: int | None) -> Iterator[_Panel]:
    """Give all figures one scale, except those that would then dwarf the rest."""
    cell, side = (LONE_CELL, LONE_SIDE) if len(sheet.figures) == 1 else (SHEET_CELL, SHEET_SIDE)
    cells = sum(min(figure.pieces.size, (side // cell) ** 2) for figure in sheet.figures)
    shared = min(cell, max(CROWDED_CELL, math.isqrt(SHEET_AREA // max(cells, 1))))
    if len(sheet.figures) > 1:
        usual = int(np.quantile([max(figure.pieces.shape) for figure in sheet.figures], 0.9))
        shared = min(shared, max(SMALLEST_OUTLINED_CELL, USUAL_SIDE // max(usual, 1)))
    room = MAX_CELLS
    for figure in sheet.figures:
        rows, columns = figure.pieces.shape
        least = SMALLEST_OUTLINED_CELL if is_always_outlined(figure, sheet.pen) else 1
        cell_size = given_size or max(least, min(shared, side // max(rows, columns, 1)))
        has_lines = max(least, cell_size) >= SMALLEST_OUTLINED_CELL or sheet.pen.cell_lines
        room -= rows * columns * (MAX_CELLS // MAX_OUTLINED_CELLS if has_lines else 1)
        if room < 0:
            raise RefusalError(
                f"a picture holds at most {MAX_CELLS:,} cells, "
                f"or {MAX_OUTLINED_CELLS:,} with outlines; draw less"
            )
        width, height = columns * cell_size, rows * cell_size
        yield _Panel(figure, cell_size, width, height, _wrap(figure.caption, width))


def _wrap(caption: str, width: int) -> list[str]:
    letters = max(24, int(width / (LETTER_WIDTH * TEXT_SIZE)))
    return [
        part
        for line in caption.splitlines()
        for part in textwrap.wrap(line[: 4 * letters], letters, max_lines=3, placeholder="...")
    ]


def _text_width(words: str, size: int) -> int:
    letters = len(words) + sum(map(str.isupper, words)) / 4
    if not words.isascii():
        letters += sum(unicodedata.east_asian_width(letter) in "WF" for letter in words)
    return math.ceil(letters * LETTER_WIDTH * size)


def _slot_widths(panels: Sequence[_Panel]) -> list[int]:
    """Return the room for each panel: the same for all, unless that would waste most of it."""
    widths = [
        max([panel.width, *(_text_width(line, TEXT_SIZE) for line in panel.caption)])
        for panel in panels
    ]
    widest = max(widths, default=0)
    is_even = widest <= USUAL_SIDE / 2 or widest * len(panels) <= 1.7 * sum(widths)
    return [widest] * len(panels) if is_even else widths


def _break_rows(panels: Sequence[_Panel], slots: Sequence[int], columns: int | None) -> list[range]:
    """Return the indices of the panels in each row."""
    count = len(panels)
    area = sum(
        (slot + GAP) * (panel.height + len(panel.caption) * LINE_HEIGHT + GAP)
        for slot, panel in zip(slots, panels, strict=True)
    )
    width = math.sqrt(ASPECT * area)
    if columns is None and len(set(slots)) == 1:
        columns = _even_columns(count, width / (slots[0] + GAP))
    if columns is not None:
        return [range(first, min(first + columns, count)) for first in range(0, count, columns)]
    starts, used = [], math.inf
    for index, slot in enumerate(slots):
        if used + slot / 2 > width:
            starts.append(index)
            used = 0
        used += slot + GAP
    return [range(*ends) for ends in pairwise([*starts, count])]


def _even_columns(count: int, ideal: float) -> int:
    """Return about `ideal` columns, with the last row as full as it can be."""
    near = range(max(1, round(0.85 * ideal)), math.ceil(1.4 * ideal) + 1)
    return min(near, key=lambda columns: (-count % columns, abs(columns - ideal)))


def _place(panel: _Panel, center: int, top: int, row_height: int, pen: Pen) -> Iterator[Item]:
    """Stand a captioned figure on its caption, and center any other in its row."""
    spare = row_height - panel.height
    corner = center - panel.width // 2, top + (spare if panel.caption else spare // 2)
    yield from paint(panel.figure, *corner, panel.cell_size, pen)
    for number, line in enumerate(panel.caption, 1):
        yield Text(line, center, top + row_height + number * LINE_HEIGHT + 2, TEXT_SIZE, True)
