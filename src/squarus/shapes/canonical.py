"""The canonical form of a shape and its key, as `squarus.shapes.keys` defines them."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.jit import compiled
from squarus.jit.policy import Chooser, worth_compiling
from squarus.shapes.bitboards import Words
from squarus.shapes.bitmaps import new_planes
from squarus.shapes.grids import crop
from squarus.shapes.key_writer import Bytes, key_room, split_keys, write_grid_keys
from squarus.shapes.keys import EMPTY_KEY, encode, encode_colors
from squarus.shapes.kinds import MatchKind
from squarus.shapes.motion_bits import as_set, compose, members, motion_set, move, with_fewest_rows

SECONDS_A_KEY = 2e-5
_SMALL_SIDE = 128
_remembered = cache(compiled)  # Asking `compiled` again for each small key is too slow.

# Allocating takes longer than keying a small grid, so calls borrow their arrays from this list.
_spare_arrays: list[tuple[Words, Bytes, Bytes, bytearray]] = []


def canonical_key(grid: NDArray[Any], kind: MatchKind, colors: bool = False) -> str:
    """Return the key of the canonical form of the shape in `grid`."""
    if worth_compiling(SECONDS_A_KEY + 2e-8 * grid.size, write_grid_keys):
        key, ties = _key_by_kernel(grid, motion_set(kind))
    else:
        key, ties = _key_by_numpy(grid, motion_set(kind))
    if not colors or key == EMPTY_KEY:
        return key
    images = (move(grid, motion) for motion in members(ties))
    return f"{key}-{encode_colors(reduce(_greater, (image[image != 0] for image in images)))}"


def _key_by_numpy(grid: NDArray[Any], allowed: int) -> tuple[str, int]:
    """Return the key without colors, and the set of motions that give its shape."""
    box = crop(grid).astype(bool, copy=False)
    motions = members(with_fewest_rows(allowed, *box.shape))
    ties = greatest(motions, [np.packbits(move(box, motion)).tobytes() for motion in motions])
    return encode(move(box, ties[0])), as_set(ties)


def _key_by_kernel(grid: NDArray[Any], allowed: int) -> tuple[str, int]:
    stack = grid.astype(bool, "C")[None]
    rows, columns = grid.shape
    if rows > _SMALL_SIDE or columns > _SMALL_SIDE:
        ties = np.empty(1, np.uint8)
        return stack_keys(stack, allowed, ties, compiled)[0], ties.item()
    try:
        arrays = _spare_arrays.pop()
    except IndexError:
        letters = bytearray(key_room(_SMALL_SIDE**2))
        planes = new_planes(_SMALL_SIDE, _SMALL_SIDE)
        arrays = planes, np.frombuffer(letters, np.uint8), np.empty(1, np.uint8), letters
    planes, text, ties, letters = arrays
    end = _remembered(write_grid_keys)(stack, allowed, planes, text, ties)
    result = letters[: end - 1].decode(), ties.item()
    _spare_arrays.append(arrays)
    return result


def _greater(values: NDArray[Any], others: NDArray[Any]) -> NDArray[Any]:
    # The kernel in `matching.colors` does this for many shapes, but uncompiled is far slower.
    first_difference = (values != others).argmax()
    return values if values[first_difference] > others[first_difference] else others


def stack_keys(stack: NDArray[np.bool_], allowed: int, ties: Bytes, choose: Chooser) -> list[str]:
    """Return the key of each grid, and put the motions to its canonical form in `ties`."""
    count, rows, columns = stack.shape
    planes, text = new_planes(rows, columns), np.empty(count * key_room(rows * columns), np.uint8)
    return split_keys(text, choose(write_grid_keys)(stack, allowed, planes, text, ties))


def greatest(motions: Sequence[int], ranks: list[Any]) -> list[int]:
    """Return the motions that share the greatest rank."""
    best = max(ranks)
    return [motion for motion, rank in zip(motions, ranks, strict=True) if rank == best]


def distinct_images(box: NDArray[Any], kind: MatchKind) -> dict[int, NDArray[Any]]:
    """Return the different images of a cropped grid, each under its simplest motion."""
    symmetries = [*motions_between(box, box, kind)]
    images, seen = {}, set[int]()
    for motion in members(motion_set(kind)):
        if motion not in seen:
            images[motion] = move(box, motion)
            seen.update(compose(symmetry, motion) for symmetry in symmetries)
    return images


def motions_between(box: NDArray[Any], other: NDArray[Any], kind: MatchKind) -> Iterator[int]:
    """Yield the motions of `kind` that turn one cropped grid into the other, simplest first."""
    is_small = box.size <= _SMALL_SIDE**2 and box.dtype == other.dtype and box.dtype.kind in "biu"
    wanted = other.tobytes() if is_small else None
    for motion in members(motion_set(kind)):
        image = move(box, motion)
        if image.shape != other.shape:
            continue
        # The first row alone rules out most motions of a large shape.
        if (
            image.tobytes() == wanted
            if is_small
            else (image[:1] == other[:1]).all() and (image == other).all()
        ):
            yield motion
