"""Pictures with every pixel as it is: no background is sought, and no colors are merged."""

import os
from typing import Any

import numpy as np

from squarus.formats.files import read_bytes
from squarus.formats.grids import PICTURE_COLOR, Grid, Grids, Picture, Reading
from squarus.formats.reading import Source, parse_grids, read_grids, source_name
lazy from squarus.formats.images import stored_pixels

TRANSPARENCY = 2 * PICTURE_COLOR
"""A pixel that shows through has this times 255 minus its alpha added to its color."""


def read_sprite_sheet(source: Source, **options: Any) -> Grids:
    """Return a picture's frames, in which only fully transparent pixels are 0.

    Anything else is read by `read_grids`, and so is a picture if any of its `options` is set.
    """
    if any(value not in (None, "auto") for value in options.values()):
        return read_grids(source, **options)
    if source != "-" and not os.path.exists(source):  # noqa: PTH110  Art may be too long a name.
        return read_grids(source)
    data = read_bytes(source)
    if frames := stored_pixels(data):
        return Grids(source_name(source), [*map(_values, frames)], "frame {}".format)
    return parse_grids(source, data, Reading(), Picture())


def _values(pixels: Grid) -> Grid:
    if pixels.dtype != np.uint8:
        return pixels[..., 0]
    if pixels.shape[2] == 1:
        return pixels[..., 0] * np.int64(0x010101) + PICTURE_COLOR
    alpha = pixels[..., 3]
    values: Grid = (pixels.view(">u4")[..., 0] >> 8) + np.int64(PICTURE_COLOR)
    if alpha.min() < 255:
        values += ~alpha * np.int64(TRANSPARENCY)
        values *= alpha > 0
    return values
