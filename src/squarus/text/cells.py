"""The rows of a block as cells: one a character, or separated as in a table.

A grid has millions of cells but mostly few different words, so each word is interpreted once.
"""

import csv
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from squarus.jit import compiled, kernel
from squarus.jit.bits import unsigned
from squarus.jit.policy import worth_compiling
from squarus.refusals import RefusalError
from squarus.slicing import slices
from squarus.text.blocks import Block, Line, ambiguous
from squarus.text.lines import fields_of, is_number, is_word, to_number

Bytes = NDArray[np.uint8]

STRANGER = 255
_SPACE, _LINE_END = b" \n"
_SECOND_SURROGATE = 0xDC00
_MOST_WORDS, _MOST_NODES = 256, 1024
_BYTES_A_STEP = 2**16
_LARGEST_EXACT_FLOAT = 2**53
_SECONDS_A_CHARACTER = 4e-8
_ROW_NAMES = ("", "row", "id", "index", "#")


class Table(NamedTuple):
    """Separated cells, in reading order."""

    words: list[str]
    """The different words. The first is the blank one."""
    cells: NDArray[Any]
    """For each cell, the index of its word."""
    lengths: NDArray[np.int64]
    """For each row, its number of cells."""

    def padded(self) -> NDArray[Any]:
        """Return the cells as a grid, with blanks at the ends of short rows."""
        width = int(self.lengths.max())
        if self.lengths.min() == width:
            return self.cells.reshape(len(self.lengths), width)
        grid = np.zeros((len(self.lengths), width), self.cells.dtype)
        grid[np.arange(width) < self.lengths[:, None]] = self.cells
        return grid

    def as_stated(self, block: Block) -> NDArray[Any]:
        """Return the cells in the size of the header. Lines may break anywhere."""
        rows, columns = block.size or (0, 0)
        cells = self.cells if self.cells.size == rows * columns else self.cells[self.cells != 0]
        looks_swapped = len(self.lengths) == columns > 1 and (self.lengths == rows).all()
        if cells.size != rows * columns or (looks_swapped and rows != columns):
            raise RefusalError(
                f"line {block.rows[0][0]}: the header says {rows} rows of {columns} cells, "
                f"but {len(self.lengths)} lines hold {cells.size}"
            )
        return cells.reshape(rows, columns)


def translate(table: Bytes, codes: NDArray[Any], in_place: bool = False) -> Bytes:
    """Return the entry of `table` for each of `codes`, which aren't negative."""
    entries = codes if in_place and codes.itemsize == 1 else np.empty(codes.shape, np.uint8)
    whole_table = table[:256].tobytes().ljust(256)
    for part in slices(len(codes), _BYTES_A_STEP * len(codes) // (codes.size or 1)):
        if codes.itemsize == 1:
            found = bytearray(np.ascontiguousarray(codes[part]).data).translate(whole_table)
            entries[part] = np.frombuffer(found, np.uint8).reshape(codes[part].shape)
        else:
            table.take(codes[part], mode="wrap", out=entries[part])
    return entries


def look_up(text: str, values: Mapping[str, int]) -> Bytes:
    """Return the value of each character, or STRANGER."""
    table = bytearray([STRANGER]) * 2**16
    for mark, value in values.items():
        table[ord(mark)] = value
    if text.isascii():
        return np.frombuffer(bytearray(text, "ascii").translate(table[:256]), np.uint8)
    codes = np.frombuffer(text.encode("utf-16", "replace"), np.uint16)[1:]
    if len(codes) > len(text):
        codes = codes[codes >> 10 != _SECOND_SURROGATE >> 10]
    return translate(np.frombuffer(table, np.uint8), codes)


def batches(lines: list[str]) -> Iterator[slice]:
    """Split `lines` into runs whose copies fit the cache."""
    return slices(len(lines), _BYTES_A_STEP * len(lines) // (sum(map(len, lines)) + 1))


def exact_array(numbers: Sequence[Any]) -> NDArray[Any]:
    """Return `numbers` as an array that rounds none of them, if all are integers."""
    array = np.array(numbers)
    if all(isinstance(number, int | np.integer | np.bool_) for number in numbers):
        return array if array.dtype.kind in "biu" else np.array([*map(int, numbers)], object)
    return array.astype(float)


def load_numbers(block: Block, separator: str | None) -> tuple[NDArray[Any], NDArray[Any]] | None:
    """Return a full table of plain numbers, and where no-data has left a 0. Else return None.

    This takes no longer if the numbers all differ, as `split_table` would.
    """
    lines = [line for _, line in block.rows]
    if not all(map(str.strip, lines)):
        return None
    try:
        grid = np.loadtxt(lines, float, None, separator, ndmin=2)
    except ValueError:
        return None
    stated = to_number(block.no_data)
    missing = np.isnan(grid) if stated is None else np.isnan(grid) | (grid == float(stated))
    grid[missing] = 0
    is_exact = max(grid.max(), -grid.min()) < _LARGEST_EXACT_FLOAT
    if not is_exact or (block.header and grid.shape != block.size):
        return None
    whole = grid.astype(np.int64)
    return whole if np.array_equal(whole, grid) else grid, missing


def without_names(block: Block, separator: str | None, settled: bool) -> list[Line]:
    """Return the rows of a table without the names or numbers of its rows and columns."""
    rows = block.rows
    if not separator or block.header:
        return rows
    first, names = fields_of(rows[0][1][:400], separator)[:20], fields_of(block.heading, separator)
    column = [line[:80].partition(separator)[0].strip(' "') for _, line in rows]
    if not names[1:] and rows[1:] and not settled:
        if not first[0] and _counts(first[1:]) and _counts(column[1:]) and first[1:] != ["1"]:
            return [(number, line.partition(separator)[2]) for number, line in rows[1:]]
        if first[0] == "0" and first[2:] and _counts(first):
            advice = "remove it, or give --read-as table"
            raise ambiguous(rows[0], "the numbers of the columns", "a row of cells", advice)
    if not (names[1:] and all(names[1:])):
        return rows
    is_named = names[0].lower() in _ROW_NAMES or all(
        is_word(name) and not is_number(name) and name.lower() not in ("true", "false")
        for name in column
    )
    if is_named and len({*column}) == len(column):
        return [(number, line.partition(separator)[2]) for number, line in rows]
    if _counts(column) and column[-1] not in "01" and not settled:
        advice = "blank the corner above it, or give --read-as table"
        raise ambiguous(rows[0], "numbered by its first field", "all cells", advice)
    return rows


def _counts(names: list[str]) -> bool:
    return any(names == [*map(str, range(start, start + len(names)))] for start in (0, 1))


def split_table(rows: list[Line], separator: str | None) -> Table:
    """Split `rows` at `separator`, or at any spaces."""
    lines = [line for _, line in rows]
    if (single := _split_single(lines, separator or " ")) is not None:
        return single
    if worth_compiling(_SECONDS_A_CHARACTER * sum(map(len, lines)), _number_words):
        table = _split_compiled(lines, separator)
        if table is not None:
            return table
    numbers: dict[str, int] = defaultdict(itertools.count(1).__next__, {"": 0})
    try:
        fields = (
            (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines)
            if separator
            else map(str.split, lines)
        )
        parts = [np.fromiter(map(numbers.__getitem__, row), np.int32, len(row)) for row in fields]
    except csv.Error as error:
        raise RefusalError(f"the table below line {rows[0][0]} is damaged: {error}") from None
    return _table([*numbers], np.concatenate(parts), np.array([*map(len, parts)]))


def _table(words: list[str], cells: NDArray[Any], lengths: NDArray[np.int64]) -> Table:
    words = [word.strip(" \t\"'") for word in words]
    for index, word in enumerate(words[1:], 1):
        if not word:
            cells[cells == index] = 0
    return Table(words, cells, lengths)


def _split_single(lines: list[str], separator: str) -> Table | None:
    """Do as `split_table` if the rows are even, and every cell is one letter or digit."""
    if {*map(len, lines)} != {len(lines[0]) | 1} or not all(map(str.isascii, lines)):
        return None
    marks = sorted(filter(str.isalnum, {*"".join(line[:999] for line in lines[:9])}))
    table = bytearray(256)
    for index, mark in enumerate(marks, 1):
        table[ord(mark)] = index
    cells = np.empty((len(lines), len(lines[0]) // 2 + 1), np.uint8)
    for batch in batches(lines):
        # A cell and the separator after it make a 16-bit number.
        pairs = np.frombuffer(separator.join([*lines[batch], ""]).encode(), "<u2")
        found = bytearray(pairs.astype(np.uint8).data).translate(table)
        if 0 in found or not pairs.min() >> 8 == pairs.max() >> 8 == ord(separator):
            return None
        cells[batch].reshape(-1)[:] = found
    return Table(["", *marks], cells.reshape(-1), np.full(len(cells), cells.shape[1]))


def _split_compiled(lines: list[str], separator: str | None) -> Table | None:
    """Do as `split_table`, unless there are many different words, or a separator in quotes."""
    size = sum(map(len, lines)) + len(lines)
    cells, lengths = np.empty(size, np.uint8), np.empty(len(lines), np.int64)
    trie, spans = np.zeros((_MOST_NODES, 256), np.uint16), np.zeros((_MOST_WORDS, 2), np.int64)
    words, nodes, count = [""], 1, 0
    for step in batches(lines):
        part = "\n".join([*lines[step], ""]).encode(errors="replace")
        part = part if separator else part.replace(b"\t", b" ")
        data, mark = np.frombuffer(part, np.uint8), ord(separator or " ")
        nodes, found = compiled(_number_words)(
            data, mark, trie, nodes, len(words), spans, cells[count:], lengths[step]
        )
        if found < 0:
            return None
        words += [part[start:stop].decode() for start, stop in spans[len(words) : found].tolist()]
        count += int(lengths[step].sum())
    if any(word.count('"') % 2 for word in words):
        return None
    return _table(words, cells[:count], lengths)


@kernel
def _number_words(
    data: Bytes,
    separator: int,
    trie: NDArray[np.uint16],
    nodes: int,
    words: int,
    spans: NDArray[np.int64],
    cells: Bytes,
    lengths: NDArray[np.int64],
) -> tuple[int, int]:
    """Split whole lines. Return the new numbers of `nodes` and `words`, or -1 if either is full.

    `trie[node, byte]` is a child, and `trie[node, _LINE_END]` the word that ends at `node`. The
    place of each new word goes into `spans`.
    """
    node = start = count = line = before = 0
    for position in range(len(data)):
        byte = data[position]
        if byte != separator and byte != _LINE_END:
            if trie[unsigned(node), byte] == 0:
                if nodes == _MOST_NODES:
                    return nodes, -1
                trie[unsigned(node), byte] = nodes
                nodes += 1
            node = trie[unsigned(node), byte]
            continue
        if node and trie[unsigned(node), _LINE_END] == 0:
            if words == _MOST_WORDS:
                return nodes, -1
            trie[unsigned(node), _LINE_END] = words
            spans[words, 0], spans[words, 1] = start, position
            words += 1
        cells[unsigned(count)] = trie[unsigned(node), _LINE_END]
        count += node != 0 or separator != _SPACE
        node, start = 0, position + 1
        if byte == _LINE_END:
            lengths[line] = count - before
            line, before = line + 1, count
    return nodes, words
