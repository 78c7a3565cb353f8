"""Expected work and memory, for planning, progress and refusals. No count depends on them.

Work is in state steps: one state taken past one cell. The laws are least-squares fits of logarithms
to single sweeps of up to 7 × 10^8 steps, and to the symmetric counts up to size 48.
"""

import math
from functools import cache, lru_cache
from typing import NamedTuple

from squarus.counting import fixed
from squarus.counting.floating import FloatingRuns
from squarus.counting.narrow_strips import NarrowStrip
from squarus.counting.orbits import Search
from squarus.counting.steps import Family
from squarus.counting.strips import Placement, Strip, strips

Swept = Strip | NarrowStrip | FloatingRuns
Design = Swept | Search

# Between a Zen 5 with AVX-512, at about 30 ns, and a Zen 3, at 70 to 90.
SECONDS_A_STEP, UNCOMPILED_SECONDS_A_STEP = 55e-9, 33e-6
SECONDS_A_MOVE, UNCOMPILED_SECONDS_A_MOVE = 14e-9, 4e-6
SECONDS_A_JOB = 5e-4
SECONDS_TO_COMPILE = 15.0
SEARCH_BYTES = 16 << 20
# Past this, a route that needs four times the memory must be twice as fast to be chosen.
_AMPLE_BYTES = 1 << 30
_MOST_ROWS_PAST_SPLIT = 5

# The coefficients of 1, rows, log(rows + 2), log(spare cells), and whether the rows are odd.
_NARROW_WORK = {
    "all": (4.809, 0.698, -1.028, 0.8, -0.077),
    "trees": (4.862, 0.722, -0.97, 0.806, -0.227),
    "no-holes": (2.068, 0.726, -0.612, 0.89, -0.164),
}
_NARROW_BYTES = {
    "all": (1.454, 0.668, 0.46, 0.587, 0.052),
    "trees": (1.76, 0.691, 0.412, 0.545, 0.104),
    "no-holes": (-0.164, 0.741, 0.111, 0.631, 0.169),
}
# Those laws are for bordered strips, in the families that use them.
_PLAIN_TO_BORDERED = 0.1
# With s spare cells: of 1, log(split), log(s), s, and s · log(1 + split / s).
_LONG_WORK = {
    "all": (-1.499, 3.026, 1.445, 0.521, 0.292),
    "trees": (-0.837, 2.752, 1.005, 0.59, 0.365),
    "no-holes": (0.221, 1.341, 1.089, 0.663, -0.003),
}
_FROM_CELL_TO_NOTHING = 0.55


class _Law(NamedTuple):
    """Work grows as size^2.4 · growth^size, and lies on a bell curve over the widths."""

    work_at_40: float
    growth: float
    middle_a_cell: float
    spread: float


_LAWS: dict[tuple[Family, Placement], _Law] = {
    ("all", "axis"): _Law(7.4e6, 1.186, 0.379, 0.61),
    ("all", "along-diagonal"): _Law(1.3e6, 1.167, 0.344, 0.39),
    ("all", "across-diagonal"): _Law(3.9e5, 1.15, 0.304, 0.36),
    ("all", "about-cell"): _Law(1.4e6, 1.22, 0.476, 0.64),
    ("all", "about-edge"): _Law(3.1e6, 1.218, 0.48, 0.65),
    ("trees", "axis"): _Law(9.7e6, 1.198, 0.37, 0.57),
    ("trees", "beside-axis"): _Law(2.5e6, 1.185, 0.308, 0.34),
    ("trees", "at-diagonal"): _Law(1.7e6, 1.176, 0.344, 0.38),
    ("trees", "across-diagonal"): _Law(4.9e5, 1.16, 0.304, 0.35),
    ("trees", "about-cell"): _Law(1.7e6, 1.225, 0.48, 0.63),
    ("trees", "about-edge"): _Law(3.8e6, 1.223, 0.48, 0.64),
    ("no-holes", "axis"): _Law(1.9e7, 1.207, 0.367, 0.55),
    ("no-holes", "beside-axis"): _Law(5.2e6, 1.194, 0.304, 0.32),
    ("no-holes", "along-diagonal"): _Law(3.1e7, 1.307, 0.45, 0.33),
    ("no-holes", "about-cell"): _Law(4.3e6, 1.238, 0.476, 0.59),
    ("no-holes", "about-edge"): _Law(9.7e6, 1.237, 0.48, 0.6),
}
_STRIP_BYTES_A_STEP = 0.4


class Cost(NamedTuple):
    """What one sweep or search is expected to take."""

    seconds: float
    work: float
    peak_bytes: int
    uncompiled_seconds: float


def _fitted(coefficients: tuple[float, ...], *terms: float) -> float:
    return math.exp(sum(c * term for c, term in zip(coefficients, (1, *terms), strict=True)))


def _narrow(strip: NarrowStrip) -> tuple[float, float]:
    spare = max(strip.budget - strip.rows * (1.5 if strip.has_outer_rows else 1), 2)
    terms = strip.rows, math.log(strip.rows + 2), math.log(spare), strip.rows % 2
    share = 1 if strip.has_outer_rows or strip.family == "no-holes" else _PLAIN_TO_BORDERED
    work, peak_bytes = (_fitted(law[strip.family], *terms) for law in (_NARROW_WORK, _NARROW_BYTES))
    return share * work, share * peak_bytes


def _long(runs: FloatingRuns) -> tuple[float, float]:
    spare = max(runs.budget - runs.thickness * runs.split - runs.other_columns, 1)
    terms = math.log(runs.split), math.log(spare), spare, spare * math.log1p(runs.split / spare)
    work = _fitted(_LONG_WORK[runs.family], *terms) * (
        _FROM_CELL_TO_NOTHING if runs.from_cell else 1
    )
    # The largest level is among those of about `split` columns.
    return work, 2 * work / runs.split


@cache
def _work_of_strips(family: Family, placement: Placement, size: int) -> dict[Strip, float]:
    law = _LAWS[family, "about-cell" if placement == "about-corner" else placement]

    def bell(distance: float) -> float:
        return math.exp(-(distance**2) / (2 * size * law.spread**2))

    # Most halves begin a little below their axis.
    shares = {
        strip: bell(strip.width - law.middle_a_cell * size)
        * (bell(strip.width - strip.offset - 0.11 * size - 1.3) if "axis" in placement else 1)
        for strip in strips(family, placement, size)
    }
    total = law.work_at_40 * law.growth ** (size - 40) * (size / 40) ** 2.4
    work_a_share = total / sum(shares.values())
    return {strip: 1 + work_a_share * share for strip, share in shares.items()}


def _moves(search: Search) -> float:
    moves: float = 4 ** (search.budget / (8 if search.group == "all" else 4))
    if search.group == "quarter-turn" and search.family == "all":
        return moves * (0.015 if search.is_strict else 0.03)
    return moves * (0.1 if search.family == "trees" or search.group == "quarter-turn" else 0.5)


@lru_cache(maxsize=1024)
def of(design: Design) -> Cost:
    """Return what `design` is expected to take."""
    if isinstance(design, Search):
        work, peak_bytes = _moves(design), float(SEARCH_BYTES)
        each, uncompiled = SECONDS_A_MOVE, UNCOMPILED_SECONDS_A_MOVE
    else:
        each, uncompiled = SECONDS_A_STEP, UNCOMPILED_SECONDS_A_STEP
        if isinstance(design, Strip):
            work = _work_of_strips(design.family, design.placement, design.budget)[design]
            peak_bytes = _STRIP_BYTES_A_STEP * work
        else:
            work, peak_bytes = _narrow(design) if isinstance(design, NarrowStrip) else _long(design)
    return Cost(
        SECONDS_A_JOB + work * each, work, int(peak_bytes), SECONDS_A_JOB + work * uncompiled
    )


def _best_route(family: Family, budget: int, taken: fixed.Route | None) -> fixed.Route:
    """Return the cheapest route, or the one with other rows that adds least to the one `taken`."""
    shared = fixed.sweeps(family, budget, taken) if taken else []

    def penalty(route: fixed.Route) -> float:
        expected = [of(sweep) for sweep in {*shared, *fixed.sweeps(family, budget, route)}]
        peak_bytes = max(_AMPLE_BYTES, *(cost.peak_bytes for cost in expected))
        return math.fsum(cost.seconds for cost in expected) * math.sqrt(peak_bytes)

    routes = (
        fixed.Route(split, rows)
        for rows in range(max(budget // 3, 2), 2 * budget // 3 + 4)
        for split in range(max(rows - _MOST_ROWS_PAST_SPLIT, 1), rows)
        if not taken or rows != taken.rows
    )
    return min(routes, key=penalty)


@cache
def route(family: Family, budget: int, is_second: bool) -> fixed.Route:
    """Return how to count the fixed shapes, or how to count them again."""
    return _best_route(family, budget, route(family, budget, False) if is_second else None)
