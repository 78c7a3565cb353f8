"""The two passes over a whole maze, with one strip of it for each thread."""

from itertools import pairwise

import numpy as np

from squarus.mazes import kernels
from squarus.mazes.arrows import (
    LEAVES,
    LOOP_START,
    NO_DATA,
    Bytes,
    Integers,
    Offsets,
    blocks,
    find,
    neighbors,
)
from squarus.mazes.runner import each_at_once, runner
from squarus.running.machine import available_memory

SCAN_CELLS = 2**13
SMALLEST_STRIP = 2**20
_CELLS_WORTH_CHECKING = 2**25


def new_integers(cells: int) -> Integers:
    """Return an unfilled array, or refuse now rather than be killed while filling it."""
    needed = 5 * cells  # Most come with a byte a cell beside them.
    if cells > _CELLS_WORTH_CHECKING and needed > (free := available_memory()):
        raise MemoryError(
            f"the maze needs {needed / 2**30:.1f} GB more memory, and {free / 2**30:.1f} GB is free"
        )
    return np.empty(cells, np.int32)


def _strips(cells: int, reach: int, threads: int) -> list[slice]:
    """Split the cells into strips that are each at least two steps' `reach` long."""
    parts = max(1, min(threads, cells // max(SMALLEST_STRIP, 2 * reach)))
    return [slice(*ends) for ends in pairwise(cells * part // parts for part in range(parts + 1))]


def count_upstream(arrows: Bytes, offsets: Offsets, threads: int) -> Integers:
    """Return the upstream counts of a flat array of `arrows`, and mark its loops."""
    totals = new_integers(arrows.size)
    waiting = np.empty(arrows.size, np.uint8)
    reach = int(offsets.max())
    strips = _strips(arrows.size, reach, threads)
    kernel = runner(kernels.accumulate, 3 * arrows.size)

    def prepare(strip: slice) -> None:
        for part in blocks(strip.stop - strip.start):
            block = slice(strip.start + part.start, strip.start + part.stop)
            totals[block] = arrows[block] != NO_DATA
            # A cell that leads nowhere is left waiting for two, which tells it from one on a loop.
            waiting[block] = (arrows[block] >= LEAVES).view(np.uint8) * np.uint8(2) + np.uint8(1)
            for direction, sources, targets in neighbors(block, offsets, arrows.size):
                waiting[targets] += (arrows[sources] == direction).view(np.uint8)

    def accumulate(ends: tuple[int, int]) -> None:
        kernel(arrows, offsets, waiting, totals, np.empty(SCAN_CELLS, np.int32), *ends)

    each_at_once(prepare, strips)
    # No cell moves before it is scanned, so seams that are scanned last keep the threads apart.
    seams = [end for strip in strips[1:] for end in (strip.start - reach, strip.start + reach)]
    stretches = list(pairwise([0, *seams, arrows.size]))
    each_at_once(accumulate, stretches[::2])
    for seam in stretches[1::2]:
        accumulate(seam)
    if any((waiting[block] == 1).any() for block in blocks(arrows.size)):
        close_loops = runner(kernels.close_loops, arrows.size)
        close_loops(arrows, offsets, waiting, totals, np.empty(SCAN_CELLS, np.int32))
    return totals


def count_basins(arrows: Bytes) -> int:
    """Return the number of exits, pits and loops."""
    return sum(map(len, find(arrows, LOOP_START, NO_DATA)))


def label_basins(arrows: Bytes, offsets: Offsets, threads: int) -> Integers:
    """Return the basin of each of `arrows`, whose loops are marked."""
    links = new_integers(arrows.size)
    strips = _strips(arrows.size, int(offsets.max()), threads)
    before = {0: 0}
    for strip in strips[:-1]:
        before[strip.stop] = before[strip.start] + count_basins(arrows[strip])
    link = runner(kernels.link_cells, arrows.size)
    resolve = runner(kernels.resolve_links, 2 * arrows.size)
    each_at_once(
        lambda strip: link(arrows, offsets, links, before[strip.start], strip.start, strip.stop),
        strips,
    )
    each_at_once(lambda strip: resolve(offsets, links, strip.start, strip.stop), strips)
    each_at_once(lambda strip: np.invert(links[strip], out=links[strip]), strips)
    return links
