"""Tiny, obvious versions of everything that more than one job is tested against."""

from functools import cache

MOTIONS = {
    "identity": lambda r, c: (r, c),
    "quarter-turn": lambda r, c: (c, -r),
    "half-turn": lambda r, c: (-r, -c),
    "three-quarter-turn": lambda r, c: (-c, r),
    "axis": lambda r, c: (-r, c),
    "other-axis": lambda r, c: (r, -c),
    "diagonal": lambda r, c: (c, r),
    "other-diagonal": lambda r, c: (-c, -r),
}
KIND_MOTIONS = {"free": list(MOTIONS), "one-sided": list(MOTIONS)[:4], "fixed": ["identity"]}


def normalized(cells):
    top = min((r for r, _ in cells), default=0)
    left = min((c for _, c in cells), default=0)
    return tuple(sorted((r - top, c - left) for r, c in cells))


def moved(cells, motion):
    return normalized([MOTIONS[motion](*cell) for cell in cells])


def canonical(cells, kind="free"):
    return min(moved(cells, motion) for motion in KIND_MOTIONS[kind])


def neighbors(cell):
    r, c = cell
    return [(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)]


@cache
def polyominoes(size, kind="free"):
    if size == 1:
        return {((0, 0),)}
    return {
        canonical([*shape, new], kind)
        for shape in polyominoes(size - 1, kind)
        for new in {near for cell in shape for near in neighbors(cell)} - set(shape)
    }


def symmetry_class(cells):
    kept = {motion for motion in MOTIONS if moved(cells, motion) == normalized(cells)}
    if len(kept) == 8:
        return "all"
    if "quarter-turn" in kept:
        return "quarter-turn"
    if len(kept) == 4:
        return "two-axes" if "axis" in kept else "two-diagonals"
    return next((motion.removeprefix("other-") for motion in kept - {"identity"}), "none")
