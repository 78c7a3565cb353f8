"""The distinct tiles of a sprite sheet. Unlike a shape, a tile keeps its frame and every color."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.jit.policy import chooser
from squarus.matching.groups import Groups, Integers, Tally
from squarus.refusals import RefusalError, check_positive
from squarus.shapes.canonical import canonical_key
from squarus.shapes.grids import as_grid, as_numbers, is_rounded_in
from squarus.shapes.kinds import MatchKind
from squarus.shapes.motion_bits import NOT_TRANSPOSING, members, motion_set, move
from squarus.shapes.motions import Motion
from squarus.shapes.named_grids import GridNames, as_files, each_grid
from squarus.slicing import slices

TileSize = tuple[int, int]

_BYTES_A_STEP = 2**20
_MOTION_OF_VALUE = np.array([*map(Motion, range(8))])


@dataclass(frozen=True, eq=False, repr=False)
class Tiles(Groups):
    """A tile map. Item `i` is `tiles[inverse[i]]` after `motions[i]`.

    A tile's key is that of the full rectangle, with 1 added to each color from 0 up.
    """

    tiles: NDArray[Any]
    """Each distinct tile, as it lies where it first occurs."""
    map_sizes: list[TileSize]
    """How many tiles each sheet has down and across. Items are in reading order."""
    _motion_values: NDArray[np.uint8]

    @cached_property
    def motions(self) -> NDArray[np.object_]:
        """For each item, the simplest `Motion` that turns its tile into it."""
        return _MOTION_OF_VALUE[self._motion_values]

    @property
    def maps(self) -> list[tuple[Integers, NDArray[np.object_]]]:
        """For each sheet, `inverse` and `motions` laid out like its tiles."""
        ends = itertools.accumulate((rows * columns for rows, columns in self.map_sizes), initial=0)
        return [
            (self.inverse[start:end].reshape(size), self.motions[start:end].reshape(size))
            for size, (start, end) in zip(self.map_sizes, itertools.pairwise(ends), strict=True)
        ]


def unique_tiles(source: Any, size: TileSize | None, kind: MatchKind) -> Tiles:
    """Group the tiles of `size` in one or more sheets, or without a size, those of a stack."""
    files = as_files(source)
    if files and size is None:
        source = each_grid(files)
    if size is None:
        stack = _as_stack(source)
        map_sizes, names = [(len(stack), 1)], GridNames.unnamed(1)
    else:
        sheets = [*each_grid(files)] if files else [_as_pixels(source)]
        names = GridNames(files) if files else GridNames.unnamed(1)
        sliced = [_slice(sheet, size, names.full(index)) for index, sheet in enumerate(sheets)]
        map_sizes = [(each.shape[0], each.shape[1]) for each in sliced]
        stack = _joined([each.reshape(-1, *each.shape[2:]) for each in sliced])
    if stack.dtype == object:
        raise RefusalError("the colors of tiles must fit in 64 bits")
    # Equal colors must have equal bytes, and -0.0 doesn't.
    stack = np.ascontiguousarray(stack + 0 if stack.dtype.kind == "f" else stack)
    pixels = _whole_pixels(stack)
    is_square = stack.shape[1] == stack.shape[2]
    motions = members(motion_set(kind) if is_square else motion_set(kind) & NOT_TRANSPOSING)
    tally = Tally(np.empty(len(stack), np.uint64), chooser(5e-6 * len(stack)))
    steps = list(slices(len(stack), _BYTES_A_STEP // max(stack[:1].nbytes, 1)))
    for step in steps:
        images = (_whole_tiles(move(pixels[step], motion)).tolist() for motion in motions)
        tally.name(step, map(min, zip(*images, strict=True)))
    groups = tally.groups(names)
    motion_values = np.zeros(len(stack), np.uint8)
    for step in steps:
        firsts, wanted = pixels[groups.first[groups.inverse[step]]], _whole_tiles(pixels[step])
        (left,) = (_whole_tiles(firsts) != wanted).nonzero()
        for motion in motions[1:]:
            fits = _whole_tiles(move(firsts[left], motion)) == wanted[left]
            motion_values[step][left[fits]] = motion
            left = left[~fits]
    tiles = stack[groups.first]
    groups = replace(groups, _spell_keys=partial(_spell_keys, tiles, kind))
    return Tiles(**vars(groups), tiles=tiles, map_sizes=map_sizes, _motion_values=motion_values)


def _as_pixels(source: Any) -> NDArray[Any]:
    """Return a grid, or a picture whose last axis is its channels."""
    is_grid = isinstance(source, str) or np.ndim(array := as_numbers(source)) != 3
    return as_grid(source) if is_grid else array


def _joined(stacks: list[NDArray[Any]]) -> NDArray[Any]:
    joined = np.concatenate(stacks)
    if any(is_rounded_in(joined.dtype, stack) for stack in stacks):
        raise RefusalError("no one type holds the colors of all these tiles exactly")
    return joined


def _as_stack(source: Any) -> NDArray[Any]:
    if not hasattr(source, "__array__"):
        tiles = [*map(_as_pixels, source)]
        if len(sizes := {tile.shape for tile in tiles}) > 1:
            raise RefusalError("tiles must have one size, not {} and {}".format(*sorted(sizes)))
        source = (
            _joined([tile[np.newaxis] for tile in tiles]) if tiles else np.zeros((0, 1, 1), bool)
        )
    stack = as_numbers(source)
    if stack.ndim not in (3, 4) or not all(stack.shape[1:]):
        raise RefusalError(
            f"a stack of tiles is (tiles, rows, columns) and perhaps channels, not {stack.shape}; "
            "to slice a sheet, pass tiles=(rows, columns)"
        )
    return stack


def _slice(sheet: NDArray[Any], size: TileSize, name: str) -> NDArray[Any]:
    """Return a view whose first two axes are those of the map."""
    if np.shape(size) != (2,):
        raise TypeError(f"tiles must be True or (rows, columns), not {size!r}")
    rows, columns = check_positive("rows", size[0]), check_positive("columns", size[1])
    height, width, *channels = sheet.shape
    if height % rows or width % columns or not sheet.size:
        raise RefusalError(
            f"{name or 'the sheet'} has {height} rows and {width} columns, "
            f"which don't divide into tiles of {rows} rows and {columns} columns"
        )
    return sheet.reshape(height // rows, rows, width // columns, columns, *channels).swapaxes(1, 2)


def _whole_pixels(stack: NDArray[Any]) -> NDArray[Any]:
    """Return a view with one item for all the channels of a pixel."""
    if stack.ndim == 3:
        return stack
    size = stack.shape[3] * stack.itemsize
    return stack.view(f">u{size}" if size in (1, 2, 4, 8) else f"V{size}")[..., 0]


def _whole_tiles(pixels: NDArray[Any]) -> NDArray[np.void]:
    count, rows, columns = pixels.shape
    flat = np.ascontiguousarray(pixels).reshape(count, rows * columns)
    return flat.view(f"V{rows * columns * pixels.itemsize}")[:, 0]


def _spell_keys(tiles: NDArray[Any], kind: MatchKind) -> Iterator[str]:
    for pixels in _whole_pixels(tiles):
        if pixels.dtype.kind in "fV":
            numbers = map(int.from_bytes, pixels.view(f"V{pixels.itemsize}").ravel().tolist())
            pixels = np.array([*numbers], object).reshape(pixels.shape)
        exact = pixels.astype(object if pixels.itemsize >= 8 else np.int64)
        yield canonical_key(exact + (exact >= 0), kind, colors=True)
