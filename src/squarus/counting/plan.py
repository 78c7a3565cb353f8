"""Turns the counts that a question needs into jobs, and their results back into counts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from squarus.counting import costs, fixed
from squarus.counting.burnside import Symmetry
from squarus.counting.costs import Design
from squarus.counting.floating import FloatingRuns, advance_floating_runs
from squarus.counting.halves import advance_halves
from squarus.counting.narrow_strips import NarrowStrip, advance_narrow_strip
from squarus.counting.orbits import Search, enumerate_shapes, grow, searches
from squarus.counting.steps import Family
from squarus.counting.strips import Placement, Strip, strips
from squarus.frontier.sweep import Sweep
from squarus.jit.cache import Kernel, has_code
from squarus.jit.policy import SECONDS_TO_COMPILE, worth_compiling
from squarus.running.jobs import AnyJob, Context, Job, PhasedJob, Results

_KERNELS: dict[type, Kernel] = {
    NarrowStrip: advance_narrow_strip,
    FloatingRuns: advance_floating_runs,
    Strip: advance_halves,
    Search: grow,
}


class _Sum(NamedTuple):
    """Some shapes by size, as a function of the results of some sweeps or searches."""

    designs: Sequence[Design]
    counts: Callable[[list[list[int]]], list[int]]


def _added(results: list[list[int]]) -> list[int]:
    return [sum(counts) for counts in zip(*results, strict=True)]


def _doubled(counts: Callable[[list[list[int]]], list[int]], results: list[list[int]]) -> list[int]:
    return [count for half in counts(results) for count in (half, 0)]


def _placements(family: Family, symmetry: Symmetry) -> tuple[Placement, ...]:
    if symmetry == "axis":
        return ("axis",) if family == "all" else ("axis", "beside-axis")
    if symmetry == "diagonal":
        along: Placement = "at-diagonal" if family == "trees" else "along-diagonal"
        return (along,) if family == "no-holes" else (along, "across-diagonal")
    about_corner: tuple[Placement, ...] = () if family == "trees" else ("about-corner",)
    return "about-cell", *about_corner, "about-edge"


@lru_cache(maxsize=64)
def _sweep(design: costs.Swept, compiles: bool) -> Sweep:
    return Sweep(design.problem(), compiles)


def _run_search(search: Search, moves: float, compiles: bool, context: Context) -> list[int]:
    counts = np.zeros(search.budget + 1, np.int64)
    for made in enumerate_shapes(search, counts, compiles):
        context.report(min(made / moves, 0.99))
    return [int(count) for count in counts]


def jobs_of(designs: Iterable[Design]) -> list[AnyJob]:
    """Return the jobs, compiled if that is quicker."""
    expected = {design: costs.of(design) for design in designs}
    seconds = sum(cost.uncompiled_seconds for cost in expected.values())
    kernels = dict.fromkeys(_KERNELS[type(design)] for design in expected)
    if not all(map(has_code, kernels)):
        seconds *= SECONDS_TO_COMPILE / costs.SECONDS_TO_COMPILE
    compiles = worth_compiling(seconds, *kernels)
    jobs: list[AnyJob] = []
    for design, cost in expected.items():
        if isinstance(design, Search):
            run = partial(_run_search, design, cost.work, compiles)
            jobs.append(Job(design.name, run, cost.seconds, cost.peak_bytes, compiled=compiles))
        else:
            sweep = partial(_sweep, design, compiles)
            jobs.append(PhasedJob(design.name, sweep, *cost[:3], compiles))
    return jobs


class Plan:
    """The sweeps and searches for some `symmetries` of a family, at every size up to `largest`.

    The second route divides the fixed shapes at another length. For the symmetric ones it prunes
    for one size more, so it keeps other states and windows.
    """

    def __init__(
        self, family: Family, symmetries: Iterable[Symmetry], largest: int, second_route: bool
    ) -> None:
        self._family, self._largest, self._second_route = family, largest, second_route
        self._sums = {symmetry: [self._sum(symmetry)] for symmetry in symmetries}
        if family == "all" and "axis" in self._sums:
            # A shape with a mirror between its cells is any fixed shape, doubled.
            halves = self._sums["fixed"][0] if "fixed" in self._sums else self._fixed(largest // 2)
            self._sums["axis"].append(_Sum(halves.designs, partial(_doubled, halves.counts)))
        self.designs = [d for sums in self._sums.values() for each in sums for d in each.designs]

    def unchanged(self, results: Results) -> dict[int, dict[Symmetry, int]]:
        """Return, by size, the fixed shapes with each symmetry."""
        sizes = range(1, self._largest + 1)
        table = {size: dict.fromkeys(self._sums, 0) for size in sizes}
        for symmetry, sums in self._sums.items():
            for designs, counts in sums:
                by_size = counts([results[design.name] for design in designs])
                for size, count in zip(sizes, by_size[1:], strict=False):
                    table[size][symmetry] += count
        return table

    def _fixed(self, budget: int) -> _Sum:
        budget = max(budget, 1)
        route = costs.route(self._family, budget, self._second_route)
        designs = fixed.sweeps(self._family, budget, route)
        return _Sum(designs, partial(fixed.counts, self._family, budget))

    def _sum(self, symmetry: Symmetry) -> _Sum:
        family, budget = self._family, self._largest + self._second_route
        if symmetry == "fixed":
            return self._fixed(self._largest)
        if symmetry in ("quarter-turn", "two-axes", "two-diagonals", "all"):
            found = searches(family, symmetry, budget)
            return _Sum([replace(each, is_strict=not self._second_route) for each in found], _added)
        placements = _placements(family, symmetry)
        return _Sum(
            [strip for each in placements for strip in strips(family, each, budget)], _added
        )
