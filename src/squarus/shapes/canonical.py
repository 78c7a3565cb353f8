"""The canonical form of a shape, as `squarus.shapes.keys` defines it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.shapes.keys import encode
from squarus.shapes.kinds import Kind
from squarus.shapes.motions import Motion, motions_of


def canonical_motions(box: NDArray[Any], kind: Kind, colors: bool = False) -> list[Motion]:
    """Return every motion of `kind` that takes `box`, a cropped grid, to its canonical form."""
    motions = list(motions_of(kind))
    rows, columns = box.shape
    if rows != columns and len(motions) > 1:
        motions = [motion for motion in motions if motion.transposes == (rows > columns)]
    filled = box.astype(bool, copy=False)
    ranks: list[Any] = [np.packbits(motion.move(filled)).tobytes() for motion in motions]
    motions = [motion for motion, rank in zip(motions, ranks, strict=True) if rank == max(ranks)]
    if colors:
        ranks = [motion.move(box).tolist() for motion in motions]
        motions = [
            motion for motion, rank in zip(motions, ranks, strict=True) if rank == max(ranks)
        ]
    return motions


def canonical_key(box: NDArray[Any], kind: Kind, colors: bool = False) -> str:
    """Return the key of the canonical form of `box`."""
    return encode(canonical_motions(box, kind, colors)[0].move(box), colors)
