"""The canonical form of a shape and its key, as `squarus.shapes.keys` defines them."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.jit import compiled
from squarus.shapes.bitmaps import Bytes, key_room, new_planes, read_keys, settle_grids
from squarus.shapes.boards import Words
from squarus.shapes.effort import Runner, worth_compiling
from squarus.shapes.grids import crop
from squarus.shapes.keys import encode
from squarus.shapes.kinds import KINDS, Kind, check_choice
from squarus.shapes.motions import Motion, motions_of

_SMALL_SIDE = 128
_MOTION_SETS = {kind: sum(1 << motion.value for motion in motions_of(kind)) for kind in KINDS}

# Allocating takes longer than keying a small grid, so calls borrow their arrays from this list.
_spare_arrays: list[tuple[Words, Bytes, Bytes, bytearray]] = []


def motion_set(kind: Kind) -> int:
    """Return the motions of `kind` as the kernels take them."""
    return _MOTION_SETS[check_choice("kind", kind, KINDS)]


def canonical_key(grid: NDArray[Any], kind: Kind, colors: bool = False) -> str:
    """Return the key of the canonical form of the shape in `grid`."""
    if colors or not worth_compiling(2e-5 + 2e-8 * grid.size):
        box = crop(grid)
        return encode(canonical_motions(box, kind, colors)[0].move(box), colors)
    allowed, stack = motion_set(kind), grid.astype(bool, "C")[None]
    rows, columns = grid.shape
    if rows > _SMALL_SIDE or columns > _SMALL_SIDE:
        return stack_keys(stack, allowed, np.empty(1, np.uint8), compiled)[0]
    try:
        arrays = _spare_arrays.pop()
    except IndexError:
        letters = bytearray(key_room(_SMALL_SIDE**2))
        planes = new_planes(_SMALL_SIDE, _SMALL_SIDE)
        arrays = planes, np.frombuffer(letters, np.uint8), np.empty(1, np.uint8), letters
    planes, text, ties, letters = arrays
    key = letters[: compiled(settle_grids)(stack, allowed, planes, text, ties) - 1].decode()
    _spare_arrays.append(arrays)
    return key


def stack_keys(stack: NDArray[np.bool_], allowed: int, ties: Bytes, run: Runner) -> list[str]:
    """Return the key of each grid, and put the motions to its canonical form in `ties`."""
    count, rows, columns = stack.shape
    text = np.empty(count * key_room(rows * columns), np.uint8)
    return read_keys(text, run(settle_grids)(stack, allowed, new_planes(rows, columns), text, ties))


def canonical_motions(box: NDArray[Any], kind: Kind, colors: bool = False) -> list[Motion]:
    """Return every motion of `kind` that takes `box`, a cropped grid, to its canonical form."""
    motions = upright_motions(kind, *box.shape)
    filled = box.astype(bool, copy=False)
    motions = greatest(motions, [np.packbits(motion.move(filled)).tobytes() for motion in motions])
    if colors and len(motions) > 1:
        motions = greatest(motions, [motion.move(box).tolist() for motion in motions])
    return motions


def upright_motions(kind: Kind, rows: int, columns: int) -> list[Motion]:
    """Return the motions of `kind` that leave a box with the fewest rows."""
    motions = motions_of(kind)
    if rows == columns or kind == "fixed":
        return list(motions)
    return [motion for motion in motions if motion.transposes == (rows > columns)]


def greatest(motions: list[Motion], ranks: list[Any]) -> list[Motion]:
    """Return the motions that share the greatest rank."""
    best = max(ranks)
    return [motion for motion, rank in zip(motions, ranks, strict=True) if rank == best]


def motions_between(
    box: NDArray[Any], other: NDArray[Any], motions: Iterable[Motion]
) -> Iterator[Motion]:
    """Yield those of `motions` that turn one cropped grid into the other."""
    for motion in motions:
        image = motion.move(box)
        # The first row alone rules out most motions of a large shape.
        if np.array_equal(image[:1], other[:1]) and np.array_equal(image, other):
            yield motion
