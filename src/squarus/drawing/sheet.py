"""Makes figures of grids, and sheets of figures."""

import itertools
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from squarus.drawing.colors import DIGIT_PALETTE, PALETTE, distinct_colors
from squarus.drawing.options import PictureOptions, with_options
from squarus.drawing.page import MAX_FIGURES, Figure, Mark, Page, check_sheet_size
from squarus.drawing.rendering import save_picture, svg_text, tikz_text
from squarus.formats.grids import PICTURE_COLOR, has_colors
from squarus.shapes.grids import crop

__all__ = ["Figure", "Mark", "Sheet", "check_sheet_size", "grid_figure", "sheet_of"]


class Sheet(Page):
    """A page of figures that can be saved, and that shows itself in a notebook."""

    def styled(self, **options: Unpack[PictureOptions]) -> Sheet:
        """Return a copy with these options of `draw`. One that is None changes nothing."""
        return with_options(self, options)

    def svg(self) -> str:
        """Return the picture as an SVG document."""
        return svg_text(self)

    def tikz(self) -> str:
        """Return the picture as a LaTeX document."""
        return tikz_text(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture as .svg, .png or .tex, by the extension."""
        save_picture(self, Path(path))

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Sheet of {len(self.figures)}>"


def grid_figure(grid: NDArray[Any], caption: str = "") -> Figure:
    """Return the figure of a shape, or of a grid whose values are colors.

    A grid with an empty border, such as an ARC input, is framed.
    """
    framed = crop(grid).shape != grid.shape
    return Figure(grid, *_coloring(grid), caption, framed=framed, recorded=True)


def _coloring(grid: NDArray[Any]) -> tuple[NDArray[Any], Sequence[str]]:
    if not has_colors(grid):
        return grid.astype(bool, copy=False), PALETTE
    filled = grid != 0
    values = np.unique(grid[filled])
    if np.isin(values, range(1, len(DIGIT_PALETTE) + 1)).all():
        return grid.astype(np.uint8), DIGIT_PALETTE
    fills = (np.searchsorted(values, grid) + 1) * filled
    if PICTURE_COLOR <= int(values[0]) <= int(values[-1]) < 2 * PICTURE_COLOR:
        return fills, [f"#{int(value) - PICTURE_COLOR:06x}" for value in values]
    return fills, distinct_colors(min(len(values), 255))


def sheet_of(figures: Iterable[Figure], title: str = "", hint: str = "draw fewer") -> Sheet:
    """Return a sheet, or refuse with `hint` as soon as `figures` yields too many."""
    taken = list(itertools.islice(figures, MAX_FIGURES + 1))
    check_sheet_size(len(taken), hint)
    return Sheet(taken, title)
