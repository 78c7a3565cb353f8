"""Long runs of Boolean grids, written and read a stack of equal size at a time."""

import re
from collections.abc import Iterable
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.lib import format as npy_format
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from squarus.formats.text_grids import could_be_one
from squarus.shapes.bulk_reading import (
    KEY_SIZE,
    Bits,
    read_keys,
    read_records,
    rows_equal,
    split_lines,
)
from squarus.shapes.named_grids import MAX_CELLS, PaddedStack
from squarus.text.cells import Bytes

_MOST_PADDING = 16  # How many times their own cells the grids of a file may take once padded.


class _Layout(NamedTuple):
    """A format that spells a grid with one character for each cell, always in the same place."""

    marks: bytes
    before: bytes
    between_cells: bytes
    between_rows: bytes
    after: bytes
    between_grids: bytes

    def blank(self, rows: int, columns: int) -> tuple[Bytes, Bits]:
        """Return the text of an empty grid, and which of its characters are cells."""
        row = self.between_cells.join([self.marks[:1]] * columns)
        text = np.frombuffer(self.before + self.between_rows.join([row] * rows) + self.after, "u1")
        return text, text == self.marks[0]


_LAYOUTS = {
    "art": _Layout(b".#", b"", b"", b"\n", b"\n", b"\n"),
    "json": _Layout(b"01", b"[[", b",", b"],[", b"]]\n", b""),
    "csv": _Layout(b"01", b"", b",", b"\n", b"\n", b"\n"),
}
PATTERNED_FORMATS = tuple(_LAYOUTS)
_LAYOUT_OF_START = {
    re.compile(r"[.#]+\n"): _LAYOUTS["art"],
    re.compile(r"[01](?:,[01])*\n"): _LAYOUTS["csv"],
    re.compile(r"\[\[[01](?:\]\]|\]?,\S)"): _LAYOUTS["json"],
    re.compile(r"\[\[[01]\]?, "): _LAYOUTS["json"]._replace(
        between_cells=b", ", between_rows=b"], ["
    ),
}


def separator(text_format: str) -> bytes:
    """Return what `text_format` puts between two grids."""
    return _LAYOUTS[text_format].between_grids


def format_stack(stack: Bits, text_format: str) -> memoryview:
    """Return the text of `stack` in one of `PATTERNED_FORMATS`, with a separator before each grid.

    >>> bytes(format_stack(np.array([[[1, 0]], [[1, 1]]], bool), "art"))
    b'\\n#.\\n\\n##\\n'
    """
    layout = _LAYOUTS[text_format]
    layout = layout._replace(before=layout.between_grids + layout.before)
    blank, is_cell = layout.blank(*stack.shape[1:])
    text = stack.reshape(len(stack), -1).view(np.uint8).take(is_cell.cumsum() - 1, axis=1)
    text *= is_cell * np.uint8((layout.marks[1] - layout.marks[0]) % 256)
    text += blank
    return memoryview(text.reshape(-1))


def parse_stack(text: str) -> tuple[PaddedStack, NDArray[np.intp]] | None:
    """Return the grids of `text` and their lines, if it has only plain keys or one layout.

    This is a shortcut. Whatever it doesn't recognize in full is left to the other readers.
    """
    layout = next((each for start, each in _LAYOUT_OF_START.items() if start.match(text)), None)
    if not text.isascii() or not (layout or KEY_SIZE.match(text)):
        return None
    data, starts, ends = split_lines(text)
    lines = np.arange(len(starts))
    if layout and layout.between_grids:
        (blanks,) = (ends - starts == 1).nonzero()
        lines, ends = np.concatenate([[0], blanks + 1]), np.append(starts[blanks], len(data))
        lines, ends = (lines[:-1], ends[:-1]) if lines[-1] == len(starts) else (lines, ends)
        starts = starts[lines]
    parts = read_records(data, starts, ends, partial(_read_layout, layout) if layout else read_keys)
    if parts is None:
        return None
    rows, columns = np.max([stack.shape[1:] for _, stack in parts], axis=0).tolist()
    if layout == _LAYOUTS["csv"] and could_be_one(
        [stack.shape[1:] for _, stack in parts for _ in stack[:2]]
    ):
        return None
    cells = sum(stack.size for _, stack in parts)
    if cells > MAX_CELLS or len(starts) * rows * columns > _MOST_PADDING * cells:
        return None
    padded, sizes = np.zeros((len(starts), rows, columns), bool), np.empty((len(starts), 2), "i4")
    for items, stack in parts:
        padded[items, : stack.shape[1], : stack.shape[2]] = stack
        sizes[items] = stack.shape[1:]
    return PaddedStack(padded if not layout else padded.view(np.uint8), sizes), lines + 1


def _read_layout(layout: _Layout, records: Bytes) -> tuple[Bits, Bits] | None:
    """Return which `records` have the size of the first, and their grids."""
    empty, full = layout.marks
    first = records[0].tobytes()
    rows = first.removesuffix(layout.after).count(layout.between_rows) + 1
    filled = records == full
    cells = int(np.count_nonzero(filled[0]) + np.count_nonzero(records[0] == empty))
    blank, _ = layout.blank(rows, columns := cells // rows)
    if len(blank) != len(first) or cells < rows:
        return None
    fits = rows_equal(records + filled.view(np.uint8) * np.uint8((empty - full) % 256), blank)
    marks = (filled if fits.all() else filled[fits])[:, len(layout.before) :]
    step = 1 + len(layout.between_cells)
    row_length = step * (columns - 1) + 1
    windows = sliding_window_view(marks, row_length, axis=1)
    grids = windows[:, :: row_length + len(layout.between_rows), ::step][:, :rows]
    return (fits, grids) if fits[0] else None


def write_json(stacks: Iterable[NDArray[np.bool_]], file: BinaryIO) -> None:
    """Write `stacks` as one JSON list, with a grid on each line."""
    file.write(b"[")
    for index, stack in enumerate(stacks):
        file.write(b",\n" if index else b"\n")
        file.write(bytes(format_stack(stack, "json")[:-1]).replace(b"\n", b",\n"))
    file.write(b"\n]\n")


def write_npy(stacks: Iterable[NDArray[np.bool_]], extent: tuple[int, int], file: BinaryIO) -> None:
    """Write `stacks` as one 3-D array, with each grid in the top left corner of `extent`."""

    def write_header(length: int) -> None:
        # NumPy pads the header so that the first axis can grow in place.
        header = {"descr": "|b1", "fortran_order": False, "shape": (length, *extent)}
        file.seek(0)
        npy_format.write_array_header_1_0(file, header)

    write_header(0)
    length = 0
    for stack in stacks:
        padded = np.zeros((len(stack), *extent), bool)
        padded[:, : stack.shape[1], : stack.shape[2]] = stack
        file.write(padded.data)
        length += len(stack)
    write_header(length)
