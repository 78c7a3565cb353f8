"""The alphabet of shapes: art, with one character a cell, and tables of numbers or marks."""

import re
import textwrap
from contextlib import suppress
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.refusals import RefusalError
from squarus.shapes.keys import MOST_CELLS_IN_BOX, looks_like_key
from squarus.text.blocks import Block, Line, ambiguous, read_block, tidy
from squarus.text.cells import (
    STRANGER,
    exact_array,
    load_numbers,
    look_up,
    split_table,
    without_names,
)
from squarus.text.lines import (
    Alphabet,
    check_no_thousands,
    is_number,
    pair_order,
    separator_in,
    to_number,
)

Grid = NDArray[Any]

FILLED = "#XxOo*@█▓■●⬛"
EMPTY = "._-·░□○⬜"
LETTERS = ascii_uppercase + ascii_lowercase

_BLANKS = dict.fromkeys(EMPTY + " ", 0)
_MARKS = _BLANKS | dict.fromkeys(FILLED, 1) | {digit: int(digit) for digit in digits}
_PLAIN = bytes.maketrans(b".0#X1", b"\0\0\1\1\1")
_TRUTHS = {"true": 1, "false": 0}
_HINT = "write # for filled and . for empty, and either digits or letters for colors"
_SIZE = re.compile(r"\s*[1-9][0-9]*[xX][1-9][0-9]*\s*")
_SPACED_ROW = re.compile(r"(?:. )*+.?")
_DECIMAL = re.compile(r"-?\d+\.0+|-?0\.\d+|[-+]?[\d.]+[eE][-+]\d+|(?i:true|false)")

SHAPES = Alphabet(
    frozenset(FILLED + EMPTY + digits),
    frozenset(_TRUTHS),
    EMPTY,
    has_letters=True,
    is_record=lambda line: looks_like_key(re.split(r'[\s,;"]', line.lstrip(' \t"'), maxsplit=1)[0]),
)


def from_art(text: str, most_cells: int = MOST_CELLS_IN_BOX) -> Grid:
    """Return the one grid that `text` holds, with its padding and values.

    >>> from_art("##./.2").tolist()
    [[1, 1, 0], [0, 2, 0]]
    """
    if (plain := _plain_art(text.replace("/", "\n").split("\n"))) is not None:
        return plain
    if _SIZE.fullmatch(text):
        raise RefusalError(f"line 1: {text.strip()[:40]!r} is a size, not a shape")
    block = read_block(tidy(text), SHAPES)
    if pair_order(block.heading):
        raise RefusalError("this is a list of cells: give its pairs to Shape.from_cells")
    return block_grid(block, None, most_cells) if block.rows else np.zeros((0, 0), np.uint8)


def _plain_art(rows: list[str]) -> Grid | None:
    """Read even rows of the usual marks, without asking what else they might be."""
    cells = "".join(rows)
    if len({*map(len, rows)}) > 1 or not any(
        not cells.strip(marks) for marks in ("#.", "X.", "01")
    ):
        return None
    values = np.frombuffer(bytearray(cells, "ascii").translate(_PLAIN), np.uint8)
    return values.reshape(len(rows), -1) if cells else None


def block_grid(block: Block, read_as: str | None, most_cells: int, background: float = 0) -> Grid:
    """Return the grid of a block, which is read as `art`, as a `table`, or as whichever fits."""
    if (
        not (read_as or block.size)
        and (plain := _plain_art([row for _, row in block.rows])) is not None
    ):
        return plain
    text = "\n".join(line.rstrip() for _, line in block.rows)
    separator = None if read_as == "art" else separator_in(text)
    if separator or block.header or (read_as == "table" if read_as else _is_spaced_table(text)):
        grid = _table_grid(block, separator, read_as is not None, most_cells, background)
    else:
        grid = art_grid(block.rows, read_as is not None, most_cells)
    block.check_size(*grid.shape)
    return grid


def _characters(text: str) -> set[str]:
    found = {*text[:1000]}
    return found | {*text[1000:].translate(dict.fromkeys(map(ord, found)))}


def _has_even_spaces(rows: list[str]) -> bool:
    return all(map(_SPACED_ROW.fullmatch, rows)) and any(re.search(r"\S \S", row) for row in rows)


def _is_spaced_table(text: str) -> bool:
    """Tell whether spaces part the cells here, rather than stand for empty ones."""
    rows = [line.split() for line in text.split("\n", 200)[:200] if line.strip()]
    words = {*row for row in rows}
    if not rows:
        return True
    if max(map(len, rows)) == 1:
        return any(map(_DECIMAL.fullmatch, words)) and all(
            is_number(word) or word.lower() in _TRUTHS for word in words
        )
    if "0" in words or any(map(_DECIMAL.fullmatch, words)):
        return True
    if _has_even_spaces(textwrap.dedent(text).split("\n")):
        return False
    is_even = len({*map(len, rows)}) == 1
    if all(len(word) == 1 for word in words) and not words.isdisjoint(EMPTY):
        return True
    if not any(map(is_number, words)):
        return False
    # Art in digits that leaves its empty cells blank is ragged, and has no wide gaps.
    return is_even or (len(words - {*EMPTY}) > 2 and bool(re.search(r"\d  +\d|\d \.|\. +\d", text)))


def _values(marks: set[str], first: Line) -> dict[str, int]:
    """Return what each character means in art that uses `marks`."""
    letters = marks & {*LETTERS}
    has_symbols = not marks.isdisjoint({*FILLED, *digits[1:]} - letters)
    if letters - {*FILLED} and not has_symbols and "0" not in marks:
        # Beside capitals, small letters carry on from Z.
        order = ascii_lowercase if letters.isdisjoint(ascii_uppercase) else LETTERS
        return _BLANKS | {letter: value for value, letter in enumerate(order, 1)}
    if marks & {*"Oo"} and marks & {*FILLED} - {*"Oo"} and not marks & {*EMPTY, "0", " "}:
        raise RefusalError(f"line {first[0]}: O may mean filled or empty here: {_HINT}")
    return _MARKS


def art_grid(lines: list[Line], settled: bool, most_cells: int) -> Grid:
    """Return the grid that `lines` draw. If `settled`, a space among marks is an empty cell."""
    rows = [line.rstrip() for _, line in lines]
    if any(row[:1].isspace() for row in rows):
        rows = textwrap.dedent("\n".join(rows)).split("\n")
    marks = _characters("".join(rows))
    if " " in marks and _has_even_spaces(rows):
        if not marks <= {*FILLED, " "}:
            rows, marks = [row[::2] for row in rows], _characters("".join(row[::2] for row in rows))
        elif not settled:
            advice = "write . for empty, or give --read-as art"
            raise ambiguous(lines[0], "cells with spaces between", "cells with gaps", advice)
    values, width = _values(marks, lines[0]), max(map(len, rows))
    _check_size(lines[0], len(rows) * width, most_cells)
    for (number, _), row in zip(lines, rows, strict=True) if marks & {*"-_"} else ():
        if "." in marks and re.fullmatch("-{3,}|_{3,}", row):
            raise RefusalError(f"line {number}: put a blank line between shapes, not {row[:40]!r}")
    if marks & {*FILLED} and " " in marks and marks & {*digits[1:]} and marks & {*EMPTY}:
        number, row = next(line for line in lines if re.search("[1-9]", line[1]))
        raise RefusalError(f"line {number}: put a blank line between shapes, not {row[:40]!r}")
    grid = look_up("".join(row.ljust(width) for row in rows), values).reshape(len(rows), width)
    if not marks <= values.keys():
        index, column = divmod(int((grid == STRANGER).argmax()), width)
        raise RefusalError(
            f"line {lines[index][0]}: {rows[index][column]!r} is not a cell: {_HINT}"
        )
    return grid


def _check_size(first: Line, cells: int, most_cells: int) -> None:
    if cells > most_cells:
        raise RefusalError(f"line {first[0]}: the grid is past the limit of {most_cells:,} cells")


def _table_grid(
    block: Block, separator: str | None, settled: bool, most_cells: int, background: float
) -> Grid:
    lines = block.rows = without_names(block, separator, settled)
    if loaded := load_numbers(block, separator):
        return np.where(loaded[1], background, loaded[0]) if background else loaded[0]
    table = split_table(lines, separator)
    _check_size(lines[0], len(lines) * int(table.lengths.max()), most_cells)
    cells = table.as_stated(block) if block.header else table.padded()
    # Where blanks stand for empty cells, spreadsheets may leave them off the end of a row.
    if not block.header and ("0" in table.words or not separator):
        used = ((cells != 0) * np.arange(1, cells.shape[1] + 1)).max(1, initial=0)
        first = int((used > 0).argmax())
        wrong = (used > table.lengths[first]) | ((used > 0) & (table.lengths < used[first]))
        if wrong.any():
            row, width = int(wrong.argmax()), table.lengths[first]
            raise RefusalError(
                f"line {lines[row][0]}: {table.lengths[row]} cells, but the first row has {width}"
            )
    words = ["" if block.is_no_data(word) else word for word in table.words]
    if not block.header:
        check_no_thousands(words)
    values = word_values(words, lines[0])
    if None in values:
        stray = values.index(None)
        row = int(table.lengths.cumsum().searchsorted((table.cells == stray).argmax(), "right"))
        raise RefusalError(
            f"line {lines[row][0]}: {words[stray][:40]!r} is not a cell: "
            "write a number, x for filled, or nothing"
        )
    values = [value if word else background for word, value in zip(words, values, strict=True)]
    separated: Grid = exact_array(values)[cells]
    return separated


def word_values(words: list[str], first: Line) -> list[float | None]:
    """Return the value of each word of a table, or None for one that isn't a cell."""
    marks = {word for word in words if len(word) == 1} | {"0" for word in words if is_number(word)}
    known = _values(marks, first) | _TRUTHS | {"": 0}
    return [known.get(word, known.get(word.lower(), to_number(word))) for word in words]


def to_art(grid: Grid, colors: bool = False) -> str:
    """Return `grid` drawn with `#` and `.`, with no final line break.

    With `colors`, cells show their values in digits, or past 9 in letters. Values that wouldn't
    read back are refused.

    >>> print(to_art(np.array([[1, 1, 0], [0, 12, 0]]), colors=True))
    AA.
    .L.
    """
    if not colors:
        return _spell(grid != 0, ".#")
    is_whole = grid.min(initial=0) >= 0 and (np.floor(grid) == grid).all()
    greatest = grid.max(initial=0)
    if is_whole and greatest < len(digits):
        return _spell(grid, "." + digits[1:])
    if is_whole and greatest <= len(LETTERS):
        art = _spell(grid, "." + LETTERS)
        # One line of letters could pass for a title, and so could some first rows.
        for text in (art, art.replace("", " ").replace(" \n ", "\n").strip())[len(grid) == 1 :]:
            with suppress(RefusalError):
                if grid.size > 1 and np.array_equal(from_art(text), grid):
                    return text
    raise RefusalError(
        "art can't hold this grid's values: write JSON or keys, or leave out the colors"
    )


def _spell(grid: Grid, marks: str) -> str:
    codes = np.empty((grid.shape[0], grid.shape[1] + 1), np.uint8)
    codes[:, :-1], codes[:, -1] = grid, len(marks)
    return codes.tobytes()[:-1].translate(marks.encode().ljust(256, b"\n")).decode()
