"""Everything that can stand for a shape, turned into one thing: a 2-D array of numbers."""

import os
import re
from collections.abc import Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from squarus.refusals import RefusalError
from squarus.shapes.cells import are_pairs, could_be_cells, from_pairs
from squarus.shapes.keys import decode, looks_like_key
lazy from squarus.shapes.art import from_art

type ShapeLike = ArrayLike | str | Set[tuple[int, int]]
"""A `Shape`, text art, a key, a 2-D array, nested lists, or a set of (row, column)."""

_SMALL_SIZE = 1024
_PIECE_LETTERS = re.compile(r"[FILNPT-Z](?:\n[FILNPT-Z])*")
_FILE_NAME = re.compile(r"[^\n]*\w\.(?:txt|keys?|jsonl?|rle|cells|csv|npy|png|svg|tiff?|pbm)", re.I)


def as_grid(source: ShapeLike, colors: bool = True) -> NDArray[Any]:
    """Return `source` as a 2-D array of numbers, with its padding. An array isn't copied.

    What may as well be a list of cells is refused. That is likelier if `colors` don't count.
    """
    is_array = type(source) is np.ndarray and source.ndim == 2 and _is_plain(source)
    grid: NDArray[Any] = source if is_array else _to_grid(source)  # type: ignore[assignment]
    if grid.shape[1] == 2 and isinstance(source, np.ndarray | list | tuple):
        is_tuples = not isinstance(source, np.ndarray) and all(type(r) is tuple for r in source)
        is_doubtful = are_pairs(grid) if is_tuples else not colors and could_be_cells(grid)
        if is_doubtful and not is_text(source) and not hasattr(source, "_fields"):
            raise RefusalError(
                "this may be a list of cells, or a grid of two columns: "
                "pass Shape.from_cells(pairs), or numpy.array(grid) != 0"
            )
    return grid


def _is_plain(array: NDArray[Any]) -> bool:
    """Tell at a glance that `_checked_numbers` has nothing to refuse or repair."""
    kind = array.dtype.kind
    if kind == "b":
        return array.size <= _SMALL_SIZE and not array.tobytes().strip(b"\0\1")
    return kind in "iu"


def _to_grid(source: ShapeLike) -> NDArray[Any]:
    if isinstance(source, str):
        if looks_like_key(source):
            return decode(source)
        if _FILE_NAME.fullmatch(source[-60:]):
            raise RefusalError(f"{source[-60:]!r} looks like a file's name; read_grids reads files")
        return _art(source)
    if isinstance(source, os.PathLike):
        raise TypeError("a path is not a shape; read_grids reads files")
    if isinstance(source, Set):
        return from_pairs(source).dense()
    array = _as_array(source)
    if array.dtype.kind == "U" and (array.ndim == 1 or (array.ndim, array.itemsize) == (2, 4)):
        return _art("\n".join("".join(row).rstrip("\r\n") for row in array.tolist()))
    grid = _checked_numbers(array, source)
    if grid.shape == (0,):
        return grid.reshape(0, 0)
    if grid.ndim != 2:
        raise RefusalError(f"a grid must have 2 dimensions, not {grid.ndim}")
    return grid


def _art(text: str) -> NDArray[Any]:
    if _PIECE_LETTERS.fullmatch(text) and text.strip("X\n"):
        raise RefusalError(
            f"{text.split()[0][:1]} may be the name of a piece, or one cell: "
            "pass Shape.named(letter), or art with # or digits"
        )
    return from_art(text)


def is_text(rows: Any) -> bool:
    """Tell whether `rows` are strings, or rows of them."""
    return np.issubdtype(np.asarray(rows[:1]).dtype, np.str_)


def without_no_data(source: Any) -> Any:
    """Return an xarray, or a list of masked rows, as a masked array; else `source` itself."""
    if isinstance(source, list | tuple) and any(hasattr(row, "filled") for row in source):
        return np.ma.array(source)
    if not (hasattr(source, "attrs") and hasattr(source, "dims")):
        return source
    values = np.asarray(source)
    is_missing = np.isin(values, stated_no_data(source.attrs)) | (values != values)
    return np.ma.masked_array(values, is_missing)


def stated_no_data(attributes: Mapping[str, Any]) -> list[Any]:
    """Return the values that the attributes of an xarray or a NetCDF variable give for no-data."""
    names = ("_FillValue", "missing_value", "nodata", "nodatavals")
    return [*np.ravel(attributes[name]) for name in names if attributes.get(name) is not None]


def as_numbers(source: Any) -> NDArray[Any]:
    """Return `source` as an array of finite numbers, in which a masked cell is empty."""
    return _checked_numbers(_as_array(source), source)


def is_rounded_in(common_type: np.dtype[Any], array: NDArray[Any]) -> bool:
    """Tell whether integers would be lost in the float type that NumPy joins them to others in."""
    if common_type.kind != "f" or array.dtype.kind not in "iu" or not array.size:
        return False
    return max(-int(array.min()), int(array.max())) > 2**53


def crop(grid: NDArray[Any]) -> NDArray[Any]:
    """Return a view of `grid` without its empty border."""
    rows = np.logical_or.reduce(grid, 1, bool).nonzero()[0]
    if not len(rows):
        return grid[:0, :0]
    grid = grid[rows[0] : rows[-1] + 1]
    columns = np.logical_or.reduce(grid, 0, bool).nonzero()[0]
    return grid[:, columns[0] : columns[-1] + 1]


def _as_array(source: Any) -> NDArray[Any]:
    try:
        source = without_no_data(source)
        if hasattr(source, "filled"):
            source = source.filled(0)
        array = np.asarray(source)
        if array.dtype == object and array.ndim:
            source = array.tolist()
            array = np.asarray(source)
    except ValueError:
        raise RefusalError("the rows of a grid must all have the same length") from None
    if array.dtype.kind == "f" and isinstance(source, list | tuple):
        # NumPy rounds integers to floats when no one integer type holds them all.
        exact = np.array(source, object)
        if _all_integers(exact) and exact.size:
            return exact
    return array


def _all_integers(array: NDArray[Any]) -> bool:
    return all(isinstance(cell, int) for cell in array.flat)


def _checked_numbers(array: NDArray[Any], source: object) -> NDArray[Any]:
    kind = array.dtype.kind
    if kind == "f":
        if not np.isfinite(array).all():
            raise RefusalError("a grid can't hold NaN or infinity: replace them first")
        return array.astype(float) if array.itemsize > 8 else array
    if kind == "b" and array.size and array.view(np.uint8).max() > 1:
        return array.view(np.uint8).astype(bool)  # Pillow stores True as 255.
    if kind in "biu" or (kind == "O" and _all_integers(array)):
        return array
    raise TypeError(
        "a shape must be text art, a key, a grid of numbers or a set of (row, column), "
        f"not this {type(source).__name__}"
    )
