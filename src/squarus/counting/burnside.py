"""From the fixed shapes that each motion leaves unchanged to every other count.

Burnside's lemma: the number of different shapes is the average, over the motions allowed, of the
fixed shapes that a motion maps onto themselves.

    8 · free      = fixed + half-turn + 2 · quarter-turn + 2 · axis + 2 · diagonal
    4 · one-sided = fixed + half-turn + 2 · quarter-turn
"""

from collections.abc import Mapping
from typing import Literal

from squarus.shapes.kinds import SYMMETRY_CLASSES, Kind, SymmetryClass

Symmetry = Literal[
    "fixed", "half-turn", "quarter-turn", "axis", "diagonal", "two-axes", "two-diagonals", "all"
]
"""What a fixed shape has at least: nothing, one motion, or a group of mirrors."""

MOTIONS_OF_KIND: dict[Kind, dict[Symmetry, int]] = {
    "fixed": {"fixed": 1},
    "one-sided": {"fixed": 1, "half-turn": 1, "quarter-turn": 2},
    "free": {"fixed": 1, "half-turn": 1, "quarter-turn": 2, "axis": 2, "diagonal": 2},
}

_COPIES: dict[Kind, tuple[int, ...]] = {
    "fixed": (8, 4, 4, 4, 2, 2, 2, 1),
    "one-sided": (2, 1, 1, 2, 1, 1, 2, 1),
    "free": (1,) * 8,
}


def _exactly(total: int, divisor: int) -> int:
    quotient, remainder = divmod(total, divisor)
    if remainder or quotient < 0:
        raise ArithmeticError(
            f"a sum over symmetries, {total}, isn't a multiple of {divisor}: "
            "this is a fault in Squarus or in the machine"
        )
    return quotient


def count_of_kind(unchanged: Mapping[Symmetry, int], kind: Kind) -> int:
    """Return the number of different shapes of this `kind`."""
    motions = MOTIONS_OF_KIND[kind]
    total = sum(times * unchanged[symmetry] for symmetry, times in motions.items())
    return _exactly(total, sum(motions.values()))


def classes_of_kind(unchanged: Mapping[Symmetry, int], kind: Kind) -> dict[SymmetryClass, int]:
    """Return the number of different shapes of this `kind` in each symmetry class."""
    every, turning = unchanged["all"], unchanged["quarter-turn"]
    two_axes, two_diagonals = unchanged["two-axes"], unchanged["two-diagonals"]
    beyond_half_turn = two_axes + two_diagonals + turning - 2 * every
    free: dict[SymmetryClass, int] = {
        "axis": _exactly(unchanged["axis"] - two_axes, 2),
        "diagonal": _exactly(unchanged["diagonal"] - two_diagonals, 2),
        "half-turn": _exactly(unchanged["half-turn"] - beyond_half_turn, 4),
        "two-axes": _exactly(two_axes - every, 2),
        "two-diagonals": _exactly(two_diagonals - every, 2),
        "quarter-turn": _exactly(turning - every, 2),
        "all": every,
    }
    free["none"] = count_of_kind(unchanged, "free") - sum(free.values())
    copies = zip(SYMMETRY_CLASSES, _COPIES[kind], strict=True)
    return {name: times * free[name] for name, times in copies}
