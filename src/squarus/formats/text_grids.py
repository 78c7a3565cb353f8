"""The shapes in plain text: blocks of art, keys, tables or cells, and Life's `.cells`."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from squarus.formats.grids import MAX_CELLS, Allowance, Found, Grid, Reading, at_place, has_colors
from squarus.refusals import RefusalError
from squarus.shapes.art import SHAPES, art_grid, block_grid
from squarus.shapes.grids import crop
from squarus.shapes.keys import looks_like_key
from squarus.shapes.regions import find_regions
from squarus.text.blocks import Block, Line, ambiguous, read_blocks
from squarus.text.cells import exact_array
from squarus.text.lines import (
    SEPARATORS,
    check_no_thousands,
    fields_of,
    is_number,
    names_coordinates,
    pair_order,
    separator_in,
    to_number,
)

GAP = 3  # The spaces between shapes that stand side by side.

_BETWEEN_KEYS = re.compile(r'[\s,;"]+')
_LIFE_106 = re.compile(r"\s*#Life 1\.06.*", re.IGNORECASE)


def parse_cells(text: str) -> Iterator[Found]:
    """Yield the one pattern of a `.cells` file, in which a blank line is an empty row."""
    lines = [line for line in enumerate(text.split("\n"), 1) if line[1].lstrip()[:1] != "!"]
    drawn = [index for index, (_, line) in enumerate(lines) if line.strip()]
    if drawn:
        name = re.search(r"^!Name:(.*)", text, re.MULTILINE)
        grid = art_grid(lines[drawn[0] : drawn[-1] + 1], True, MAX_CELLS)
        yield Found("", grid, name[1].strip() if name else "")


def parse_blocks(text: str, reading: Reading, is_csv: bool = False) -> list[Found]:
    """Return each grid with its first line and its title.

    >>> found = parse_blocks("Bar\\n##\\n\\n1,0\\n1,2", Reading())
    >>> [(position, grid.tolist(), title) for position, grid, title in found]
    [('line 2', [[1, 1]], 'Bar'), ('line 4', [[1, 0], [1, 2]], '')]
    """
    found = [*_parse_blocks(text, reading, is_csv)]
    if found[1:] and not (is_csv or reading.read_as or found[0].title):
        _check_not_a_count(text, found)
    return found


def _check_not_a_count(text: str, found: list[Found]) -> None:
    """Refuse a number that stands apart at the top, if it may count the shapes or number them."""
    line = int(re.findall(r"\d+", found[0].position)[0])
    first, *below = (row.strip() for row in text.split("\n", line + 2)[line - 1 : line + 2])
    may_be_label = first == "1" and not any(map(str.isdigit, "".join(below)))
    if below[:1] == [""] and (first == str(len(found) - 1) or may_be_label):
        advice = "end it with a colon, or give --read-as art"
        raise ambiguous((line, first), "a number for the shapes below", "a shape itself", advice)


def _parse_blocks(text: str, reading: Reading, is_csv: bool) -> Iterator[Found]:
    allowance = Allowance()
    if _LIFE_106.match(text):
        lines = [line for line in enumerate(text.split("\n"), 1) if line[1].strip()[:1] not in "#"]
        blocks = iter([Block(lines, heading="x y")] if lines else [])
    else:
        is_column = is_csv and re.fullmatch(r"(?:\s*+(?:0|[1-9]\d*+)\n)*+\d*\s*", text) is not None
        blocks = read_blocks(text, SHAPES, is_column or reading.read_as is not None)
    if is_csv and reading.read_as != "shapes":
        blocks = iter(_joined_if_one([*blocks], reading))
    for block in blocks:
        position = f"line {block.rows[0][0]}"
        if SHAPES.is_record(block.rows[0][1]):
            yield from _parse_keys(block, allowance)
        elif parts := _side_by_side(block, reading):
            for column, rows in parts:
                grid = art_grid(rows, True, MAX_CELLS)
                yield Found(f"{position}, column {column + 1}", grid)
        else:
            read_as = None if reading.read_as == "shapes" else reading.read_as
            order = _order_of_pairs(block, read_as)
            if read_as == "cells" or (order and read_as != "table"):
                grid = _list_of_cells(block, order)
            else:
                is_column = is_csv and not read_as and _is_column(block.rows)
                grid = block_grid(
                    block, "table" if is_column else read_as, MAX_CELLS, reading.background
                )
            with at_place(position):
                allowance.take(*grid.shape)
                is_art = grid.dtype == "u1"
                found = grid if is_art else reading.table(grid, order)
            yield Found(position, found, "" if order else block.title)


def _order_of_pairs(block: Block, read_as: str | None) -> int:
    """Return the `pair_order` of a block's heading. Other columns beside them leave a doubt."""
    if block.header or not block.heading:
        return 0
    if (order := pair_order(block.heading)) or read_as in ("art", "table"):
        return order
    separator = separator_in(block.heading)
    names = fields_of(block.heading, separator)
    if not names_coordinates(names) or len(names) != len(fields_of(block.rows[0][1], separator)):
        return 0
    if read_as == "cells" and (order := pair_order(",".join(names[:2]))):
        return order
    if not (read_as or any(re.search(r"[2-9]|1\d", line) for _, line in block.rows)):
        return 0  # Only bits, which are a grid under any names.
    advice = "put the coordinates first and give --read-as cells, or give --read-as table"
    raise ambiguous(block.rows[0], "one cell of a list", "a row of a grid", advice)


def _list_of_cells(block: Block, order: int) -> Grid:
    """Return the numbers of each line. A blank or missing one is never taken for 0."""
    separator = separator_in(block.rows[0][1])
    names = fields_of(block.heading, separator) if order else []
    has_index = bool(names) and not names[0]
    width, numbers = len(re.findall(r"\w+", block.heading)) if order else 0, []
    words: list[str] = []
    for number, line in block.rows:
        fields = fields_of(line.rstrip(SEPARATORS + ' "'), separator)[has_index:]
        row = [*map(to_number, fields)] if any(fields) else []
        width = width or len(row)
        if row and (None in row or len(row) != width):
            raise RefusalError(f"line {number}: a cell needs {width} numbers, not {line[:40]!r}")
        numbers += row
        words += itertools.filterfalse(str.isdigit, fields)
    check_no_thousands(words)
    return exact_array(numbers).reshape(-1, width or 2)


def could_be_one(sizes: list[tuple[int, ...]]) -> bool:
    """Tell whether tables of these sizes may as well be one table with stray blank lines."""
    heights, widths = ({size[axis] for size in sizes} for axis in (0, 1))
    return len(sizes) > 1 and len(widths) == 1 and (len(heights) > 1 or heights == {1})


def _joined_if_one(blocks: list[Block], reading: Reading) -> list[Block]:
    pairs = itertools.pairwise(block.rows for block in blocks)
    separator = separator_in(blocks[0].rows[0][1]) if blocks else None
    if not separator or any(below[0][0] != above[-1][0] + 2 for above, below in pairs):
        return blocks
    if not could_be_one([(len(block.rows), block.rows[0][1].count(separator)) for block in blocks]):
        return blocks
    if not reading.read_as:
        if _are_polyominoes_of_one_size(blocks):
            return blocks
        advice = "give --read-as shapes or --read-as table"
        raise ambiguous(blocks[1].rows[0], "a new grid", "a row after a stray blank line", advice)
    return [replace(blocks[0], rows=[row for block in blocks for row in block.rows])]


def _are_polyominoes_of_one_size(blocks: list[Block]) -> bool:
    """Tell a list, as `squarus list` writes it, from the parts of one grid."""
    sizes = set()
    for block in blocks:
        grid = block_grid(block, None, MAX_CELLS)
        if (
            has_colors(grid)
            or crop(grid).shape != grid.shape
            or find_regions(grid != 0, 4, False).total != 1
        ):
            return False
        sizes.add(np.count_nonzero(grid))
    return len(sizes) == 1 and len({len(block.rows) for block in blocks}) > 1


def _is_column(lines: list[Line]) -> bool:
    """Tell a column of numbers from art in digits, which has even rows of bits or leading zeros."""
    rows = [line.strip() for _, line in lines]
    if not all(is_number(row) and "," not in row and row[-1] != "." for row in rows):
        return False
    is_bits = len({*map(len, rows)}) == 1 and {*"".join(rows)} <= {*"01"}
    return not is_bits and not any(re.match(r"0\d|\.", row) for row in rows)


def _side_by_side(block: Block, reading: Reading) -> list[tuple[int, list[Line]]]:
    """Return the first column and the rows of each shape, if several stand side by side."""
    if reading.read_as not in (None, "shapes") or block.size:
        return []
    rows = [line.rstrip() for _, line in block.rows]
    spans = band_spans(rows)
    if spans and not reading.read_as and not is_clear_band(rows):
        if re.search(r"\d", "".join(rows)):
            return []  # Numbers in a table.
        advice = "give --read-as shapes or --read-as art"
        raise ambiguous(block.rows[0], "shapes side by side", "one shape with gaps", advice)
    numbers = [number for number, _ in block.rows]
    return [
        (
            a,
            [
                (number, row[a:b])
                for number, row in zip(numbers, rows, strict=True)
                if row[a:b].strip()
            ],
        )
        for a, b in spans
    ]


def band_spans(rows: list[str]) -> list[tuple[int, int]]:
    """Return the columns of each shape, if `rows` are full rectangles with `GAP` between them."""
    if " " * GAP not in rows[0].strip() or re.search(r"[,;|\t]|\S {1,2}\S|\S {4,}\S", rows[0]):
        return []
    spans = [word.span() for word in re.finditer(r"\S+", rows[0])]
    standing = {*spans}
    for row in rows:
        words = {word.span() for word in re.finditer(r"\S+", row)}
        if not words <= standing:
            return []
        standing = words
    return spans


def is_clear_band(rows: list[str]) -> bool:
    """Tell whether shapes side by side can't be one shape with gaps, or a table."""
    marks = {*"".join(rows)} - {" "}
    is_wide = any(len(word) > 1 for word in rows[0].split())
    return is_wide and not any(map(str.isdigit, marks)) and len(marks) > 1


def _parse_keys(block: Block, allowance: Allowance) -> Iterator[Found]:
    """Yield the keys that start each line. What follows them, such as a count, is a comment."""
    for number, line in block.rows:
        words = [word for word in _BETWEEN_KEYS.split(line) if word]
        keys = [*words[:1], *filter(looks_like_key, words[1:])]
        keys = keys if len(keys) == len(words) or "," not in line else keys[:1]
        with at_place(f"line {number}"):
            grids = [allowance.decode(key) for key in keys]
        title = block.title if len(block.rows) == len(grids) == 1 else ""
        yield from (Found(f"line {number}", grid, title) for grid in grids)
