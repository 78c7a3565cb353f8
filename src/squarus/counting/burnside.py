"""From the fixed shapes that have at least each symmetry to every other count.

Burnside's lemma: the number of different shapes is the average, over the motions allowed, of the
fixed shapes that a motion maps onto themselves.

    8 · free      = fixed + half-turn + 2 · quarter-turn + 2 · axis + 2 · diagonal
    4 · one-sided = fixed + half-turn + 2 · quarter-turn

It holds within each symmetry class too, and inclusion and exclusion give a class's fixed shapes.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, cast

from squarus.shapes.burnside import exact_average
from squarus.shapes.kinds import SYMMETRY_CLASSES, Kind, SymmetryClass

MotionName = Literal["half-turn", "quarter-turn", "axis", "diagonal"]
Symmetry = Literal["fixed", MotionName, "two-axes", "two-diagonals", "all"]
"""What a fixed shape has at least: nothing, one motion, or a group of mirrors."""

_MOTIONS_OF_KIND: dict[str, dict[Symmetry, int]] = {
    "one-sided": {"fixed": 1, "half-turn": 1, "quarter-turn": 2},
    "free": {"fixed": 1, "half-turn": 1, "quarter-turn": 2, "axis": 2, "diagonal": 2},
}

# The fixed shapes whose motions are exactly one group of the class.
_EXACTLY: dict[SymmetryClass, dict[Symmetry, int]] = {
    "none": {
        "fixed": 1,
        "half-turn": -1,
        "axis": -2,
        "diagonal": -2,
        "two-axes": 2,
        "two-diagonals": 2,
    },
    "axis": {"axis": 1, "two-axes": -1},
    "diagonal": {"diagonal": 1, "two-diagonals": -1},
    "half-turn": {
        "half-turn": 1,
        "two-axes": -1,
        "two-diagonals": -1,
        "quarter-turn": -1,
        "all": 2,
    },
    "two-axes": {"two-axes": 1, "all": -1},
    "two-diagonals": {"two-diagonals": 1, "all": -1},
    "quarter-turn": {"quarter-turn": 1, "all": -1},
    "all": {"all": 1},
}

# The class of each group that holds the motion. A single mirror can lie in two ways.
_GROUPS_WITH: dict[Symmetry, tuple[SymmetryClass, ...]] = {
    "fixed": (*SYMMETRY_CLASSES, "axis", "diagonal"),
    "half-turn": ("half-turn", "two-axes", "two-diagonals", "quarter-turn", "all"),
    "quarter-turn": ("quarter-turn", "all"),
    "axis": ("axis", "two-axes", "all"),
    "diagonal": ("diagonal", "two-diagonals", "all"),
}


class Formula(NamedTuple):
    """A count as a weighted sum over symmetries, and a divisor."""

    weights: dict[Symmetry, int]
    divisor: int

    def evaluate(self, unchanged: Mapping[Symmetry, int]) -> int:
        """Return the count, given the fixed shapes that have each symmetry in `weights`."""
        total = sum(weight * unchanged[symmetry] for symmetry, weight in self.weights.items())
        return exact_average(total, self.divisor)


def formula(subject: Kind | MotionName, classes: Iterable[SymmetryClass]) -> Formula:
    """Return how to count, within `classes`, a kind's shapes or the fixed ones that a motion keeps.

    >>> formula("free", ["axis"])
    Formula(weights={'axis': 4, 'two-axes': -4}, divisor=8)
    """
    motions = _MOTIONS_OF_KIND.get(subject) or {cast(Symmetry, subject): 1}
    weights: Counter[Symmetry] = Counter()
    for name in classes:
        keeping = sum(times * _GROUPS_WITH[each].count(name) for each, times in motions.items())
        weights.update({each: keeping * weight for each, weight in _EXACTLY[name].items()})
    needed = {symmetry: weight for symmetry, weight in weights.items() if weight}
    return Formula(needed, sum(motions.values()))
