"""Turns the counts that a question needs into jobs, and their results back into counts."""

import logging
import time
from collections.abc import Iterable, Iterator
from dataclasses import astuple, replace
from functools import partial

import numpy as np

from squarus.counting import costs
from squarus.counting.burnside import Symmetry
from squarus.counting.orbits import Search, enumerate_shapes, grow, searches
from squarus.counting.strips import LIMB_BITS, Design, Family, build, designs
from squarus.frontier.advance import advance
from squarus.frontier.sweep import Sweep
from squarus.jit import is_loaded
from squarus.running.jobs import Context, Job, Results
from squarus.running.settings import Settings

_FAMILIES: dict[Symmetry, tuple[Family, ...]] = {
    "fixed": ("fixed",),
    "axis": ("axis",),
    "diagonal": ("along-diagonal", "across-diagonal"),
    "half-turn": ("about-cell", "about-corner", "about-edge"),
}
# Up to here, plain Python is done before Numba would have loaded.
_LARGEST_UNCOMPILED = 12

_log = logging.getLogger(__name__)


def _load_kernels() -> None:
    """Run each kernel once, so that the first large count compiles all that any will need."""
    if not (is_loaded(advance) and is_loaded(grow)):
        list(Sweep(build(Design("fixed", 1, 1))).run_in_blocks(threads=1))
        list(enumerate_shapes(Search("all", 1, True, True, 0), np.zeros(2, np.int64), True))


def _run_strip(
    design: Design, expected_steps: float, compile: bool, in_blocks: bool, context: Context
) -> list[int]:
    if compile:
        _load_kernels()
    started = time.perf_counter()
    sweep = Sweep(build(design), context.restore())
    in_blocks = in_blocks or context.threads > 1
    for can_save in sweep.run_in_blocks(context.threads) if in_blocks else sweep.run_whole(compile):
        context.report(min(sweep.work / expected_steps, 0.99))
        if can_save:
            context.save(sweep.snapshot)
    seconds = time.perf_counter() - started
    _log.debug("%s: %d steps, %.2f s, %d threads", design, sweep.work, seconds, context.threads)
    return sweep.counts


def _run_search(
    search: Search, expected_moves: float, compile: bool, context: Context
) -> list[int]:
    if compile:
        _load_kernels()
    counts = np.zeros(search.budget + 1, np.int64)
    for moves in enumerate_shapes(search, counts, compile):
        context.report(min(moves / expected_moves, 0.99))
    return [int(count) for count in counts]


def _name(method: str, piece: Design | Search) -> str:
    return " ".join([method, *map(str, astuple(piece))])


class Plan:
    """The jobs for some `symmetries` at every size up to `largest`.

    The second route prunes for one size more, so it keeps other states and windows, and it
    splits counts into other limbs.
    """

    def __init__(
        self,
        symmetries: Iterable[Symmetry],
        largest: int,
        settings: Settings,
        second_route: bool = False,
    ) -> None:
        self._largest, self._settings, self._second_route = largest, settings, second_route
        self._compile = largest > _LARGEST_UNCOMPILED or is_loaded(advance)
        self._jobs = {symmetry: list(self._jobs_for(symmetry, largest)) for symmetry in symmetries}
        # A shape with a mirror between its cells is any fixed shape, doubled.
        self._halves: list[Job] = []
        if "axis" in self._jobs:
            self._halves = self._jobs.get("fixed") or list(self._jobs_for("fixed", largest // 2))

    @property
    def jobs(self) -> list[Job]:
        """Everything to run."""
        return [job for jobs in (*self._jobs.values(), self._halves) for job in jobs]

    def unchanged(self, results: Results) -> dict[int, dict[Symmetry, int]]:
        """Return, by size, the fixed shapes with each symmetry."""

        def total(jobs: list[Job], size: int) -> int:
            return sum(results[job.name][size] for job in jobs)

        table = {}
        for size in range(1, self._largest + 1):
            table[size] = {symmetry: total(jobs, size) for symmetry, jobs in self._jobs.items()}
            if self._halves and size % 2 == 0:
                table[size]["axis"] += total(self._halves, size // 2)
        return table

    def _jobs_for(self, symmetry: Symmetry, largest: int) -> Iterator[Job]:
        budget = largest + self._second_route
        if symmetry in ("quarter-turn", "two-axes", "two-diagonals", "all"):
            for search in searches(symmetry, budget):
                yield self._search_job(replace(search, prunes=not self._second_route))
            return
        for family in _FAMILIES[symmetry]:
            for design, cost in costs.of_strips(list(designs(family, budget))):
                limb_bits = LIMB_BITS - self._second_route
                yield self._strip_job(replace(design, limb_bits=limb_bits), cost)

    def _search_job(self, search: Search) -> Job:
        moves = costs.moves_of_search(search)
        run = partial(_run_search, search, moves, self._compile)
        seconds = moves * costs.SECONDS_A_MOVE
        return Job(_name("search", search), run, seconds, costs.LEAST_MEMORY, False, self._compile)

    def _strip_job(self, design: Design, cost: costs.StripCost) -> Job:
        in_blocks = cost.is_large and cost.memory > self._settings.job_memory()
        return Job(
            _name("strip", design),
            partial(_run_strip, design, cost.steps, self._compile, in_blocks),
            cost.seconds,
            cost.memory_in_blocks if in_blocks else cost.memory,
            threaded=cost.is_heavy and not in_blocks,
            compiled=self._compile,
        )
