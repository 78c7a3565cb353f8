"""From any source of shapes to named grids."""

import json
import math
import mmap
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

from squarus.formats.files import read_bytes
from squarus.formats.grids import (
    READINGS,
    TONES,
    Allowance,
    Found,
    Grid,
    Grids,
    Picture,
    ReadAs,
    Reading,
    Tones,
    at_place,
)
from squarus.formats.json_grids import parse_json
from squarus.formats.npy import is_npy, parse_npy
from squarus.formats.rasters import raster_driver
from squarus.formats.recorded_grid import parse_svg
from squarus.formats.rle import looks_like_rle, parse_rle
from squarus.formats.stacks import parse_stack
from squarus.formats.text_grids import parse_blocks, parse_cells
from squarus.printable import printable
from squarus.refusals import RefusalError, check_choice
from squarus.shapes.grids import as_grid, as_numbers
from squarus.shapes.keys import looks_like_key
from squarus.shapes.names import is_name, name_of, named_boxes
from squarus.shapes.shape import Shape
from squarus.text.blocks import tidy
lazy from squarus.formats.images import parse_image

Source = str | os.PathLike[str]

_LEAST_BULK = 4096  # Shorter text is quicker to read line by line.
_INLINE_ART = re.compile(r"[#.01]+(?:/[#.01]+)+|\.*#[#.]*")
_OTHER_ART = re.compile(r"(?=.*[#.])[#.*0-9A-Zxo]{2,}(?:/[#.*0-9A-Zxo]+)+")
_PLAIN_NETPBM = re.compile(r"P[1-6]\s+(?:#.*\s+)*+[0-9]+\s+[0-9]+\s")
_MARKDOWN_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_JSON = re.compile(r'\s*(?:\[\s*(?:[-\[\]{"\d]|true|false|null|NaN|\Z)|\{\s*(?:["}]|\Z))')
_UNREAD_FORMATS = {
    r"\s*\[M2\]": "Golly's macrocell format; save it as RLE",
    r"\s*#Life 1\.05": "Life 1.05; save it as RLE",
    r"\s*(?:array\(|\[+ *[\d.]+ +[\d.]+[ \]])": "an array as NumPy prints it; use numpy.savetxt",
    r"\s*(?:[\[{]\s*[(']|\(\s*[(\d])": "a Python literal; save it as JSON or CSV",
    r"\s*(?:/\* XPM|#define \w*width)": "an XPM or XBM picture; save it as PNG",
    r"\s*<(?![\s\S]*<svg|svg)[?!a-zA-Z]": "XML or HTML; save its grid as CSV",
    r"\s*\\documentclass": "LaTeX; save the picture as SVG or PNG",
    r"%PDF|\{\\rtf": "a PDF or RTF document; save it as text or PNG",
}


def read_grids(
    source: Source,
    tones: Tones = "auto",
    *,
    read_as: ReadAs | None = None,
    background: float | str | None = None,
    threshold: float | None = None,
    colors: bool = True,
) -> Grids:
    """Return the grids in a file, on standard input (`-`), or in a key, a name or `##./.##`.

    The contents decide the format. Each grid has a `name` and an `array`, in which 0 is empty.
    What can be read in two ways is refused, unless one of these settles it:

    - `read_as`: text is `art`, a `table`, a list of `cells`, or `shapes` side by side.
    - `background`: the empty value, or a picture's empty color.
    - `threshold`: the gray level that splits a picture into object and background.
    - `tones`: `two` splits a picture at Otsu's threshold, and `all` keeps every color.

    If the `colors` won't be used, two columns of numbers are likelier to be a list of cells.

    >>> read_grids("2x3-cc")[0].array.astype(int).tolist()
    [[1, 1, 0], [0, 1, 1]]
    """
    check_choice("tones", tones, TONES)
    reading = Reading(read_as and check_choice("read_as", read_as, READINGS), colors)
    if not isinstance(threshold, Real | None) or not isinstance(background, Real | str | None):
        raise TypeError("threshold must be a number, and background a number or a color")
    if isinstance(background, Real) and not abs(background) < math.inf:
        raise RefusalError("the background must be finite: NaN is empty already")
    if isinstance(source, str) and _is_shape_itself(source):
        grid = Allowance().decode(source) if looks_like_key(source) else as_grid(source)
        return Grids(source, [grid], str, background=_empty_value(background))
    if isinstance(source, str) and is_name(source) and not Path(source).is_file():
        boxes = named_boxes(source)
        names = {index: name for index, box in enumerate(boxes) if (name := name_of(box))}
        return Grids(source, boxes, "[{}]".format, names if len(boxes) > 1 else {})
    if isinstance(source, str) and _OTHER_ART.fullmatch(source) and not os.path.lexists(source):
        raise RefusalError(
            f"{source}: no such file. Art in place of a file takes # and ., or 1 and 0"
        )
    return parse_grids(source, read_bytes(source), reading, Picture(tones, background, threshold))


def parse_grids(source: Source, data: bytes, reading: Reading, picture: Picture) -> Grids:
    """Return the grids in `data`, the contents of `source`."""
    name, background = source_name(source), picture.background
    path = Path(source) if source != "-" and Path(source).is_file() else None
    with at_place(name):
        if is_npy(data):
            stack = _as_stack(parse_npy(data), reading)
            grids = Grids(name, stack, "[{}]".format, background=_empty_value(background))
        elif (
            is_binary(data)
            or raster_driver(data[:32], path)
            or _PLAIN_NETPBM.match(data[:4096].decode("latin-1"))
        ):
            grids = _collect(name, parse_image(data, picture, path), 0)
        else:
            reading = replace(reading, background=_empty_value(background))
            grids = _read_text(name, decode_text(data), reading)
        if not grids:
            raise RefusalError("it holds no shapes")
    return grids


def read_grid(source: Source, tones: Tones = "auto", **options: Any) -> Grid:
    """Return the array of the one grid that `read_grids` finds; more than one is an error."""
    grids = read_grids(source, tones, **options)
    if len(grids) > 1:
        raise RefusalError(
            f"{grids.source}: it holds {len(grids):,} shapes, not one "
            f"(the second is at {grids.place(1)})"
        )
    return grids[0].array


def read_shapes(
    source: Source, colors: bool = False, tones: Tones = "auto", **options: Any
) -> list[Shape]:
    """Return a `Shape` for each grid that `read_grids` finds."""
    return [Shape(grid, colors) for grid in read_grids(source, tones, colors=colors, **options)]


def source_name(source: Source) -> str:
    """Return what messages and reports call `source`."""
    return "standard input" if source == "-" else printable(os.fspath(source))


def is_binary(data: bytes) -> bool:
    """Tell whether a file that starts with `data` isn't text."""
    start = data[:4096].decode(json.detect_encoding(data), "replace")
    return re.search(r"[\x00-\x06\x0e-\x19]", start) is not None


def decode_text(data: bytes | mmap.mmap) -> str:
    """Return Unicode text, with or without a byte-order mark."""
    try:
        return tidy(str(data, json.detect_encoding(data[:4])))
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise RefusalError(f"line {line} is not {error.encoding}: save the file as UTF-8") from None


def _empty_value(background: float | str | None) -> float:
    if isinstance(background, str):
        raise RefusalError(f"only a picture has colors such as {background!r}: give a number")
    return background or 0


def _is_shape_itself(source: str) -> bool:
    is_key = looks_like_key(source) and not re.search(r"[./\\]", source)
    return bool(is_key or _INLINE_ART.fullmatch(source)) and not os.path.lexists(source)


def _as_stack(array: Grid, reading: Reading) -> Any:
    if array.ndim not in (2, 3):
        raise RefusalError(f"a grid has 2 dimensions and a stack of them 3, not {array.ndim}")
    if not array.size and any(array.shape):
        raise RefusalError(f"its array of shape {array.shape} has no cells")
    return as_numbers(array) if array.ndim == 3 else [reading.table(as_numbers(array))]


def _collect(name: str, found: Iterable[Found], background: float) -> Grids:
    found = list(found)
    titles = {index: title for index, (_, _, title) in enumerate(found) if title}
    positions = [position for position, _, _ in found]
    return Grids(name, [grid for _, grid, _ in found], positions.__getitem__, titles, background)


def _read_text(name: str, text: str, reading: Reading) -> Grids:
    extension, background = Path(name).suffix.lower(), reading.background
    is_bulk = len(text) >= _LEAST_BULK and not reading.read_as and extension != ".cells"
    if is_bulk and (bulk := parse_stack(text)):
        stack, lines = bulk
        return Grids(name, stack, lambda index: f"line {lines[index]}", background=background)
    return _collect(name, _parse_text(text, extension, reading), background)


def _parse_text(text: str, extension: str, reading: Reading) -> Iterable[Found]:
    for start, what in _UNREAD_FORMATS.items():
        if re.match(start, text):
            raise RefusalError(f"Squarus doesn't read {what}")
    if "```" in text:
        text = _MARKDOWN_FENCE.sub("", text)
    if _JSON.match(text) or extension in (".json", ".jsonl"):
        return parse_json(text, reading)
    if re.match(r"\s*<[?!s]", text):
        return [Found("", parse_svg(text))]
    if re.match(r"\s*!", text) or extension == ".cells":
        return parse_cells(text)
    if extension == ".rle" or looks_like_rle(text):
        return parse_rle(text)
    return parse_blocks(text, reading, extension in (".csv", ".tsv"))
