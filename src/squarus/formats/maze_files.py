"""Mazes and their weights from files of any format."""

import mmap
import os
import re
from dataclasses import replace
from pathlib import Path

from squarus.formats.files import read_bytes
from squarus.formats.grids import at_place
from squarus.formats.npy import is_npy, parse_npy
from squarus.formats.rasters import raster_driver, read_bands
from squarus.formats.reading import Source, decode_text, is_binary, source_name
from squarus.mazes.api import read_cells, to_arrows
from squarus.mazes.arrows import Bytes, check_size
from squarus.mazes.codings import Coding, Numbers
from squarus.mazes.georeference import Georeference
from squarus.mazes.text import parse_text
from squarus.mazes.tracing import Trace
from squarus.mazes.weights import Weights
from squarus.refusals import RefusalError, check_choice

READINGS = ("art", "table")

_FILE_AND_VARIABLE = re.compile(r"(.+\.nc4?):([^:/]+)", re.IGNORECASE)
_INLINE_MAZE = re.compile(r"[UDLR][UDLR/]+|[v<>^][v<>^/]+")


def trace_file(
    source: Source,
    coding: Coding | None = None,
    *,
    nodata: float | None = None,
    threads: int | None = None,
    read_as: str | None = None,
) -> Trace:
    """Return the `trace` of the maze in a file, or on standard input for `-`.

    The contents decide the format: text, an ESRI or GRASS grid, `.npy`, or a raster such as
    GeoTIFF. With `read_as` as "art" or "table", a line of text that may be a row is one.
    """
    return Trace(*read_maze(source, coding, nodata, read_as), threads)


def read_maze(
    source: Source, coding: Coding | None, nodata: float | None, read_as: str | None = None
) -> tuple[Bytes, Georeference]:
    """Return the arrows in a file, as they point on the map, and where they lie."""
    with at_place(source_name(source)):
        cells, place = _read_cells(source, read_as)
        return to_arrows(cells, coding, nodata), place


def read_weights(source: Source, *, read_as: str | None = None) -> Weights:
    """Return the numbers in a file of a format that `trace_file` reads, for `Trace.accumulate`."""
    with at_place(source_name(source)):
        cells, place = _read_cells(source, read_as, is_weights=True)
        if not isinstance(cells, Numbers):
            raise RefusalError("weights are numbers, not arrows")
        return Weights(cells.masked(), place)


def _read_cells(
    source: Source, read_as: str | None, is_weights: bool = False
) -> tuple[Bytes | Numbers, Georeference]:
    settled = bool(read_as and check_choice("read_as", read_as, READINGS))
    if isinstance(source, str) and _INLINE_MAZE.fullmatch(source) and not os.path.lexists(source):
        return parse_text(source)
    variable = None
    if (named := _FILE_AND_VARIABLE.fullmatch(str(source))) and not os.path.lexists(source):
        source, variable = named.groups()
    path = Path(source)
    on_disk = source != "-" and path.is_file() and path.stat().st_size > 0
    # Mapping the file lets a header refuse an oversized grid before any of it is read.
    data = _mapped(path) if on_disk else read_bytes(source)
    if driver := raster_driver(data[:32], path if on_disk else None):
        raster = path if on_disk else data[:]
        bands, nodata, place = read_bands(raster, driver, check_size, variable=variable)
        return Numbers(bands[0], nodata), place
    if is_npy(data[:32]):
        return read_cells(parse_npy(data))
    if is_binary(data[:4096]):
        raise RefusalError(
            "it is not text, .npy, or a raster such as GeoTIFF, or BIL with its header"
        )
    text = decode_text(data)
    del data
    if re.match(r"\s*(?:[\[{]|<[?!]|<[a-uw-zA-UW-Z]|<VRT)", text):
        raise RefusalError("a maze isn't read from JSON, XML or VRT: save it as CSV or GeoTIFF")
    cells, place = parse_text(text, settled, is_weights)
    sidecar = path.with_suffix(".prj")
    if place.transform and sidecar.is_file():
        place = replace(place, crs=decode_text(read_bytes(sidecar)))
    return cells, place


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
