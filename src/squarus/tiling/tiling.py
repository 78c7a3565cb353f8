"""`Tiling`: one way to lay the pieces on a board."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from squarus.cover.partition import Partition
from squarus.shapes.art import FILLED, LETTERS


class Tiling(Partition):
    """It prints each piece in its letter, and further copies of a piece in spare letters.

    >>> from squarus import tile
    >>> tiling = tile((3, 5), ["P", "U", "V"])
    >>> print(tiling)
    VPPUU
    VPPPU
    VVVUU
    >>> tiling.letters, sorted(tiling.pieces[0])
    (('V', 'P', 'U'), [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2)])
    """

    __slots__ = ("_spare_letters", "board", "letters")

    def __init__(
        self, array: NDArray[Any], letters: Sequence[str], board: NDArray[Any], spare_letters: str
    ) -> None:
        self.array = array
        self.letters = tuple(letters)
        """Of each of `pieces`. Copies of one piece share theirs."""
        self.board = board
        """Which places of `array` are on the board. A gap is on it, and 0 in `array`."""
        self._spare_letters = spare_letters

    def _printed_letters(self) -> str | None:
        letters = "".join(self.letters)
        if len(letters) > len(LETTERS) or not set(letters).issubset(LETTERS):
            return None
        if set(letters).issubset(FILLED):  # X and O alone would be read back as one piece.
            letters = letters[:1] * len(letters)
        if len(set(letters)) == len(letters):
            return letters
        spare = (letter for letter in self._spare_letters if letter not in letters)
        return "".join(
            letter if letters.index(letter) == place else next(spare)
            for place, letter in enumerate(letters)
        )
