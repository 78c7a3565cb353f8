"""A board divided into numbered pieces, which is what users get of a solution."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.shapes.art import LETTERS
from squarus.shapes.shape import Shape


class Partition:
    """Pieces on a grid. It prints as letters, or as numbers when the letters run out."""

    __slots__ = ("array",)

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array
        """Each cell's piece, numbered from 1 in reading order, or 0 for none. Read-only."""

    @property
    def pieces(self) -> tuple[frozenset[tuple[int, int]], ...]:
        """The cells of each piece, as (row, column)."""
        cells: list[list[tuple[int, int]]] = [[] for _ in range(int(self.array.max()) + 1)]
        for row, numbers in enumerate(self.array.tolist()):
            for column, number in enumerate(numbers):
                cells[number].append((row, column))
        return tuple(map(frozenset, cells[1:]))

    def _printed_letters(self) -> str | None:
        """Return a different letter for each piece, if there are enough."""
        count = int(self.array.max())
        return LETTERS[:count] if count <= len(LETTERS) else None

    # The same method, so that only one import points up the layers.
    _repr_svg_: Any = Shape._repr_svg_

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.array, dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return np.array_equal(self.array, other.array)

    def __hash__(self) -> int:
        return hash(self.array.tobytes())

    def __str__(self) -> str:
        letters = self._printed_letters()
        if letters is None:
            width = len(str(self.array.max()))
            rows = self.array.tolist()
            return "\n".join(" ".join(f"{piece or '.':>{width}}" for piece in row) for row in rows)
        text = self.array.astype(np.uint8).tobytes().translate(f".{letters:255}".encode())
        width = self.array.shape[1]
        return b"\n".join([text[at : at + width] for at in range(0, len(text), width)]).decode()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {str(self).replace('\n', '/')}>"
