"""The copy of its grid that a drawing of one figure carries, so that it can be read back.

A record is `CHECKSUM:DATA`. DATA is a `.npy` file, deflated and in base 64. CHECKSUM is the CRC-32
of the drawing, so that a picture which has been edited no longer answers with its old grid.
"""

import base64
import io
import re
import zlib

import numpy as np

from squarus.formats.grids import MAX_CELLS, Grid
from squarus.formats.npy import parse_npy
from squarus.refusals import RefusalError
from squarus.shapes.grids import as_grid

RECORD_NAME = "squarus"
HEADER_BYTES = 128
MAX_PACKED_BYTES = 40_000_000  # In base 64, under the 64 MiB of text that Pillow opens.

_SVG_RECORD = re.compile(rf'<metadata id="{RECORD_NAME}">([^<]*)</metadata>')


def pack_record(grid: Grid, drawing: bytes) -> str:
    """Return the record of `grid`, or nothing if it is past what can be read back."""
    if grid.dtype.hasobject or grid.nbytes + HEADER_BYTES > MAX_CELLS:
        return ""
    file = io.BytesIO()
    np.save(file, grid)
    packed = zlib.compress(file.getbuffer(), 1)
    if len(packed) > MAX_PACKED_BYTES:
        return ""
    return f"{zlib.crc32(drawing):08x}:{base64.b64encode(packed).decode()}"


def unpack_record(record: str, drawing: bytes) -> Grid | None:
    """Return the recorded grid, or None if `drawing` has changed since."""
    checksum, _, data = record.partition(":")
    if checksum != f"{zlib.crc32(drawing):08x}":
        return None
    try:
        unpacked = zlib.decompressobj().decompress(base64.b64decode(data), MAX_CELLS)
        return as_grid(parse_npy(unpacked))
    except zlib.error, ValueError:
        raise RefusalError("the grid recorded in this drawing is damaged") from None


def add_to_svg(document: str, grid: Grid) -> str:
    """Return an SVG document with the record of `grid` as its last element."""
    record = pack_record(grid, _svg_drawing(document))
    return document.replace("</svg>", f'<metadata id="{RECORD_NAME}">{record}</metadata></svg>')


def parse_svg(document: str) -> Grid:
    """Return the grid recorded in an SVG document."""
    found = _SVG_RECORD.search(document)
    grid = found and unpack_record(found[1], _svg_drawing(document.replace(found[0], "")))
    if grid is None:
        raise RefusalError("SVG is read only if it is one figure, as Squarus drew it; use a PNG")
    return grid


def _svg_drawing(document: str) -> bytes:
    return "".join(document.split()).encode()
