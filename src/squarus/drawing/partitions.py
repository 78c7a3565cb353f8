"""Figures of cuts and tilings."""

from functools import cache

import numpy as np

from squarus.cover.partition import Partition
from squarus.drawing.colors import PALETTE, distinct_colors
from squarus.drawing.page import Figure
from squarus.shapes.art import LETTERS
from squarus.shapes.names import PENTOMINO_LETTERS
from squarus.tiling.tiling import Tiling

_GAP_COLOR = "#eef0f3"
# A letter has one color in every picture, and the pentominoes have the twelve best.
_COLOR_ORDER = "".join(dict.fromkeys(PENTOMINO_LETTERS + LETTERS))
_PALETTE = (_GAP_COLOR, *distinct_colors(254, pale=True))


def partition_figure(partition: Partition) -> Figure:
    """Return a cut with a color for each piece, or a tiling with its letters and gray gaps."""
    if not isinstance(partition, Tiling):
        return Figure(partition.array, needs_outlines=partition.array.max(initial=0) > len(PALETTE))
    letters = partition.letters
    shades = np.array([1, *map(_shade, letters)], np.uint8)
    fills = shades[partition.array] * partition.board
    return Figure(
        partition.array, fills, _PALETTE, recorded=True, labels=letters, needs_outlines=True
    )


@cache
def _shade(letter: str) -> int:
    index = int(letter) - 1 if letter.isdigit() else _COLOR_ORDER.index(letter)
    return 2 + index % (len(_PALETTE) - 1)
