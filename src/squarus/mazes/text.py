"""The alphabets of mazes: rows of arrows, or of numbers."""

import operator
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from squarus.mazes.arrows import DOUBLE_GLYPHS, GLYPHS, Bytes, check_size
from squarus.mazes.codings import Numbers
from squarus.mazes.georeference import NOWHERE, Georeference, from_header
from squarus.refusals import RefusalError
from squarus.text.blocks import Block, Line, read_block
from squarus.text.cells import (
    STRANGER,
    Table,
    batches,
    load_numbers,
    look_up,
    split_table,
    translate,
    without_names,
)
from squarus.text.lines import (
    SEPARATORS,
    Alphabet,
    check_no_thousands,
    is_number,
    separator_in,
    to_number,
)

# Each is clockwise from east, with None for a direction that it can't spell.
_SPELLINGS: dict[str, Sequence[Sequence[str | None]]] = {
    "UDLR": [["R", None, "D", None, "L", None, "U", None]],
    "NSEW": [["E", "SE", "S", "SW", "W", "NW", "N", "NE"]],
    "^v<>": [[">", None, "V", None, "<", None, "^", None]],
    "↑↓←→": [GLYPHS, DOUBLE_GLYPHS, "➡⬊⬇⬋⬅⬉⬆⬈", "⭢⭨⭣⭩⭠⭦⭡⭧"],
}
ALPHABETS = {
    name: {
        spelling: direction
        for words in sets
        for direction, word in enumerate(words)
        for spelling in ((word, word.lower(), word.title()) if word else ())
    }
    for name, sets in _SPELLINGS.items()
}
_WORDS = {word for known in ALPHABETS.values() for word in known}
MAZES = Alphabet(
    frozenset(word for word in _WORDS if len(word) == 1), frozenset({*map(str.lower, _WORDS), "*"})
)
_SHORT_AND_PLAIN = re.compile(r"[UDLR]{1,99}(?:[/\n][UDLR]{1,99}){,99}")
_PLAIN_ARROWS = bytes.maketrans(b"RDLU", bytes([0, 2, 4, 6]))


def parse_text(
    text: str, settled: bool = False, is_weights: bool = False
) -> tuple[Bytes | Numbers, Georeference]:
    """Return the arrows or numbers of tidy `text`, and where they lie.

    If `settled`, a line that may be a row is one, and blank lines part nothing.
    """
    if _SHORT_AND_PLAIN.fullmatch(text):
        plain = text.split("\n" if "\n" in text else "/")
        if len({*map(len, plain)}) == 1 and "/" not in (joined := "".join(plain)):
            arrows = bytearray(joined, "ascii").translate(_PLAIN_ARROWS)
            return np.frombuffer(arrows, np.uint8).reshape(len(plain), -1), NOWHERE
    block = read_block(text, MAZES, settled)
    _drop_blank_lines(block, settled or block.size is not None)
    first = block.rows[0][1][:400].strip(" \"'")
    separator = separator_in(first)
    if block.size:
        check_size(*(max(side, 1) for side in block.size))
    cells: Bytes | Numbers
    if separator or block.header or len(first.split()) > 1 or not _is_joined(first, block):
        block.rows = without_names(block, separator, settled)
        if is_weights and (loaded := load_numbers(block, separator)):
            cells = Numbers(np.ma.masked_array(*loaded))
        else:
            table = split_table(block.rows, separator)
            if is_weights and not block.header:
                check_no_thousands(table.words)
            cells = read_table(table, block)
    else:
        cells = _joined_arrows(block.rows)
    rows, columns = (cells.grid if isinstance(cells, Numbers) else cells).shape
    block.check_size(rows, columns)
    check_size(rows, columns)
    return cells, from_header(block)


def _is_joined(row: str, block: Block) -> bool:
    is_column = block.size is not None and block.size[1] == 1 and block.size[0] == len(block.rows)
    return not (is_column or is_number(row) or block.is_no_data(row))


def _drop_blank_lines(block: Block, settled: bool) -> None:
    """Pass over blank edges and double spacing. Other blank lines may part two mazes."""
    is_blank = [not line or line.isspace() for _, line in block.rows]
    if (
        any(is_blank)
        and not settled
        and not all(map(operator.or_, is_blank, is_blank[1:], strict=False))
    ):
        number = block.rows[is_blank.index(True)][0]
        raise RefusalError(
            f"line {number}: a blank line may start another maze, or be a slip: "
            "remove it, or give --read-as table"
        )
    block.rows = [line for line, blank in zip(block.rows, is_blank, strict=True) if not blank]
    for end in 0, -1:
        while block.rows and not block.rows[end][1].strip(SEPARATORS + ' "'):
            del block.rows[end]
    if not block.rows:
        raise RefusalError("the maze is empty")


def _fault(lines: list[Line], row: int, column: int, problem: str) -> RefusalError:
    line = f" (line {lines[row][0]})" if row < len(lines) else ""
    return RefusalError(f"row {row}, column {column}{line}: {problem}")


def _check_lengths(lines: list[Line], lengths: list[int]) -> None:
    usual = Counter(lengths[:100]).most_common(1)[0][0]
    for row, length in enumerate(lengths):
        if length != usual:
            problem = f"the row's length is {length}, but that of other rows is {usual}"
            raise _fault(lines, row, min(length, usual), problem)


def _commonest_alphabet(words: Sequence[str]) -> tuple[str, dict[str, int]]:
    """Alphabets don't mix, because an S among UDLR may mean "start"."""
    scores = {name: sum(map(known.__contains__, words)) for name, known in ALPHABETS.items()}
    name = max(scores, key=scores.__getitem__)
    return f"an arrow of {name if scores[name] else ', '.join(ALPHABETS)}", ALPHABETS[name]


def _joined_arrows(lines: list[Line]) -> Bytes:
    rows = [line.strip(" \t\"'") for _, line in lines]
    what, known = _commonest_alphabet("".join(row[:100] for row in rows[:100])[:1000])
    marks = {word: arrow for word, arrow in known.items() if len(word) == 1}
    arrows, done = np.empty(sum(map(len, rows)), np.uint8), 0
    for batch in batches(rows):
        found = look_up("".join(rows[batch]), marks)
        arrows[done : done + len(found)] = found
        done += len(found)
    check_size(1, done)
    if arrows.max() == STRANGER:
        row = next(index for index, line in enumerate(rows) if not {*line} <= known.keys())
        column = next(index for index, mark in enumerate(rows[row]) if mark not in known)
        raise _fault(lines, row, column, f"{rows[row][column]!r} is not {what}")
    _check_lengths(lines, [*map(len, rows)])
    return arrows.reshape(len(rows), -1)


def read_table(table: Table, block: Block) -> Bytes | Numbers:
    """Return the arrows or numbers of separated cells. `block` says where they were."""
    grid = table.as_stated(block) if block.header else table.padded()
    check_size(*grid.shape)
    if block.rows and not grid.min():
        used = np.flatnonzero(grid.any(0))
        if not len(used):
            raise RefusalError("the maze is empty")
        grid = grid[:, used[0] : used[-1] + 1]
        _check_lengths(block.rows, ((grid != 0) * np.arange(1, grid.shape[1] + 1)).max(1).tolist())
    sample = [table.words[word] for word in grid.flat[:1000].tolist()]
    values = (
        np.nan if word == "*" or block.is_no_data(word) else to_number(word) for word in table.words
    )
    numbers = {
        word: value for word, value in zip(table.words, values, strict=True) if value is not None
    }
    is_numbers = 2 * sum(map(numbers.__contains__, sample)) >= len(sample)
    what, known = ("a number", numbers) if is_numbers else _commonest_alphabet(sample)
    strays = [index for index, word in enumerate(table.words) if word not in known]
    if strays[1:] or not grid.min():
        row, column = divmod(int(np.isin(grid, strays).argmax()), grid.shape[1])
        word = table.words[grid[row, column]]
        problem = f"{word[:20]!r} is not {what}" if word else "the cell is empty"
        raise _fault([] if block.header else block.rows, row, column, problem)
    palette = [known.get(word, 0) for word in table.words]
    if is_numbers:
        return Numbers(grid, palette=np.array(palette, object))
    return np.ascontiguousarray(translate(np.array(palette, np.uint8), grid, in_place=True))
