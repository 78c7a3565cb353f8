"""Expected time and memory, for scheduling, progress and refusals. No count depends on them.

Steps and memory are fitted to fixed counts up to size 36, and to symmetric ones up to 54. The
seconds for a step or a move come from longer runs too.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from squarus.counting.orbits import Search
from squarus.counting.strips import Design, Family

SECONDS_A_STEP = 27e-9
SECONDS_A_STRIP = 5e-4
SECONDS_A_MOVE = 8e-9
LEAST_MEMORY = 24 << 20

# Below this, passing states between blocks costs more than threads gain.
_HEAVY_STEPS = 1e8
# The peak memory of a job, in layers of its largest size.
_LAYERS_WHOLE = 2.6
_LAYERS_IN_BLOCKS = 1.8


class _Law(NamedTuple):
    """Work grows as size^2.4 · growth^size, and lies on a bell curve over the widths."""

    steps_at_40: float
    growth: float
    middle_slope: float
    middle_intercept: float
    spread: float
    layer_bytes_at_40: float
    layer_growth: float


_HALF_TURN = _Law(3.9e6, 1.222, 0.38, 4.4, 0.62, 1.1e6, 1.27)
_LAWS: dict[Family, _Law] = {
    "fixed": _Law(1.15e9, 1.347, 0.51, 2.9, 0.44, 3.6e7, 1.37),
    "axis": _Law(1.05e7, 1.195, 0.31, 3.0, 0.58, 2.6e5, 1.23),
    "along-diagonal": _Law(1.9e6, 1.178, 0.325, 0.8, 0.38, 1.7e5, 1.2),
    "across-diagonal": _Law(5.2e5, 1.16, 0.28, 1.0, 0.34, 8e4, 1.18),
    "about-cell": _HALF_TURN,
    "about-corner": _HALF_TURN,
    "about-edge": _HALF_TURN,
}


class StripCost(NamedTuple):
    """What one strip is expected to take."""

    steps: float
    layer_bytes: float

    @property
    def seconds(self) -> float:
        return SECONDS_A_STRIP + self.steps * SECONDS_A_STEP

    @property
    def is_heavy(self) -> bool:
        return self.steps > _HEAVY_STEPS

    @property
    def is_large(self) -> bool:
        return self.layer_bytes > LEAST_MEMORY

    @property
    def memory(self) -> int:
        return LEAST_MEMORY + int(_LAYERS_WHOLE * self.layer_bytes)

    @property
    def memory_in_blocks(self) -> int:
        return LEAST_MEMORY + int(_LAYERS_IN_BLOCKS * self.layer_bytes)


def of_strips(designs: list[Design]) -> Iterator[tuple[Design, StripCost]]:
    """Yield each of the strips of one family and budget with its cost."""
    if not designs:
        return
    law, size = _LAWS[designs[0].family], designs[0].budget
    total_steps = law.steps_at_40 * law.growth ** (size - 40) * (size / 40) ** 2.4
    largest_layer = law.layer_bytes_at_40 * law.layer_growth ** (size - 40)
    middle = law.middle_slope * size + law.middle_intercept

    def bell(distance: float) -> float:
        return math.exp(-(distance**2) / (2 * size * law.spread**2))

    def weight(design: Design) -> float:
        if design.family == "axis":
            # Most halves begin a little below their axis.
            return bell(design.width - design.offset - 0.11 * size - 1.3)
        return 0.8 if design.folds else 1

    shares = [bell(design.width - middle) * weight(design) for design in designs]
    steps_a_share = total_steps / sum(shares)
    for design, share in zip(designs, shares, strict=True):
        # Narrower strips have longer windows, so memory peaks a little before work does.
        distance = max(abs(design.width - middle + 1.5) - 1, 0)
        yield design, StripCost(1 + steps_a_share * share, largest_layer * bell(distance))


def moves_of_search(search: Search) -> float:
    """Return about how many moves an enumeration makes."""
    cells = search.budget / (8 if search.group == "all" else 4)
    moves: float = 4**cells
    return moves * (0.1 if search.group == "quarter-turn" and search.prunes else 1)
