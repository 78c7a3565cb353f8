"""Writing long runs of Boolean grids, a stack of equal size at a time, in flat memory."""

from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from squarus.formats.writing import format_grids

# The formats that spell a grid with one character for each cell, always in the same place.
PATTERNED_FORMATS = ("art", "json", "csv")


def separator(text_format: str) -> bytes:
    """Return what `text_format` puts between two grids."""
    first, second = format_grids(np.ones((2, 1, 1), bool), text_format)
    return second.removesuffix(first).encode()


def format_stack(stack: NDArray[np.bool_], text_format: str) -> memoryview:
    """Return the text of `stack` in one of `PATTERNED_FORMATS`, with a separator before each grid.

    >>> bytes(format_stack(np.array([[[1, 0]], [[1, 1]]], bool), "art"))
    b'\\n#.\\n\\n##\\n'
    """
    blank = np.zeros(stack.shape[1:], bool)
    _, *patterns = format_grids([blank, blank, ~blank], text_format)
    empty, full = (np.frombuffer(pattern.encode(), np.uint8) for pattern in patterns)
    differs = empty != full
    text = stack.reshape(len(stack), -1).view(np.uint8).take(differs.cumsum() - 1, axis=1)
    text *= full - empty
    text += empty
    return memoryview(text.reshape(-1))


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
