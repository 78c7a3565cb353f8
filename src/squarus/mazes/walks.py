"""Fates, walks and loops: what a trace hands back besides arrays."""

import enum
from collections.abc import Iterator
from typing import Any, overload

import numpy as np

from squarus.lazy_list import LazyList
from squarus.mazes.arrows import Cell, Integers, blocks


class Fate(enum.IntEnum):
    """How a walk ends: the values of `Trace.fate`."""

    NO_DATA = 0
    ESCAPED = 1
    STOPPED = 2
    TRAPPED = 3


class Cells(LazyList[Cell]):
    """A sequence of `(row, column)`, kept as one integer a cell. `numpy.array` makes it N×2."""

    def __init__(self, numbers: Integers, columns: int) -> None:
        self._numbers = numbers
        self._columns = columns

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, index: int) -> Cell: ...
    @overload
    def __getitem__(self, index: slice) -> Cells: ...
    def __getitem__(self, index: int | slice) -> Cell | Cells:
        if isinstance(index, slice):
            return Cells(self._numbers[index], self._columns)
        return divmod(int(self._numbers[index]), self._columns)

    def __iter__(self) -> Iterator[Cell]:
        for block in blocks(len(self)):
            yield from (divmod(number, self._columns) for number in self._numbers[block].tolist())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Integers:
        return np.stack(np.divmod(self._numbers, self._columns), axis=1, dtype=dtype)


class Walk(Cells):
    """The cells that one start visits, in order and each once."""

    def __init__(self, numbers: Integers, columns: int, fate: Fate, steps: int) -> None:
        super().__init__(numbers, columns)
        self.fate = fate
        self.steps = steps
        """The steps to get off the grid, to the pit, or to the loop."""

    @property
    def tail(self) -> Cells:
        """The cells before the loop: all of them, unless the walk is trapped."""
        return self[: self.steps] if self.fate is Fate.TRAPPED else self[:]

    @property
    def loop(self) -> Cells:
        """The loop, from the cell where the walk joins it. It is empty unless trapped."""
        return self[len(self.tail) :]

    @property
    def length(self) -> int:
        """The steps until the walk ends or first comes back to a cell."""
        return self.steps + len(self.loop)


class Loop(Cells):
    """The cells of a loop in walking order, from the one that comes first in reading order."""

    def __init__(self, numbers: Integers, columns: int, trapped: int) -> None:
        super().__init__(numbers, columns)
        self.trapped = trapped
        """How many starts are on the loop or lead to it."""

    @property
    def start(self) -> Cell:
        """The loop's place: its first cell."""
        return self[0]

    @property
    def length(self) -> int:
        return len(self)

    def __repr__(self) -> str:
        return f"Loop(start={self.start}, length={self.length}, trapped={self.trapped})"
