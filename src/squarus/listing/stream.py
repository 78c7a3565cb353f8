"""The list as a stream of chunks, in one order however it is shared among parts and threads.

The calling thread walks the top of each search tree and hands the branches to workers, whose
results it takes in the order in which it handed them out.
"""

import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from squarus.listing.boxes import Box, boxes_of, empty_box
from squarus.listing.dealing import Dealer, branches
from squarus.listing.estimate import estimate_levels
from squarus.listing.packed_shapes import Integers
from squarus.listing.query import Query
from squarus.listing.rounds import grow_fully, grow_round, runs_compiled
from squarus.listing.search import root_seeds
from squarus.running.machine import thread_count

# A worker's seed lacks this many nodes: enough that finding it is a tiny share of the work.
NODES_IN_BRANCH = 9
# Branches differ in size, so a part needs this many of a box's for the differences to cancel.
BRANCHES_IN_PART = 64
# A box with fewer shapes takes milliseconds, so every part walks it all and they share it exactly.
FEWEST_SHAPES_TO_DEAL_BRANCHES = 2**19
MOST_SHAPES_IN_CHUNK = 2**17
MOST_CELLS_IN_CHUNK = 2**25
# Jobs aim at this share of a round, so that few need a second one.
JOB_LOAD = 0.3
JOBS_AHEAD_PER_THREAD = 3

_NO_SHAPES: Integers = np.empty((0, 1), np.int64)


class Chunk[Result](NamedTuple):
    """Shapes of one box, which follow each other in the list."""

    box_number: int
    length: int
    result: Result


class _Job(NamedTuple):
    box_number: int
    box: Box
    seeds: Integers
    dealt_by_shape: bool


class _Outcome[Result](NamedTuple):
    rest: _Job
    shapes: Integers
    """Kept only if they may have to be dealt, or cut short by a limit."""
    chunk: Chunk[Result] | None
    """The shapes converted, unless there are none or they are yet to be dealt."""


def chunks[Result](
    query: Query, convert: Callable[[Box, Integers], Result], threads: int | None = None
) -> Iterator[Chunk[Result]]:
    """Return the list lazily. `convert` turns shapes from words into the result, on a worker."""
    threads = thread_count(threads)
    if query.size:
        return _Stream(query, convert, threads).chunks()
    is_listed = query.is_the_empty_shape and (query.part is None or query.part[0] == 1)
    return iter([Chunk(0, 1, convert(empty_box(), np.zeros((1, 1), np.int64)))] * is_listed)


class _Stream[Result]:
    def __init__(
        self, query: Query, convert: Callable[[Box, Integers], Result], threads: int
    ) -> None:
        self.query = query
        self.convert = convert
        self.threads = threads
        self.part = query.part or (1, 1)
        rows, columns = query.extent
        self.most_room = min(MOST_SHAPES_IN_CHUNK, MOST_CELLS_IN_CHUNK // (rows * columns))
        # Jobs start small, for the first shapes to come at once. Their size never changes the list.
        self.room = self.seeds_in_job = 16

    def chunks(self) -> Iterator[Chunk[Result]]:
        dealer = Dealer(self.part)
        left = self.query.limit or sys.maxsize
        with closing(self._outcomes()) as outcomes:
            for job, found, chunk in outcomes:
                if chunk is None or chunk.length > left:
                    shapes = (dealer.share(found) if job.dealt_by_shape else found)[:left]
                    chunk = self._chunk(job, shapes) if len(shapes) else None
                if chunk:
                    yield chunk
                    left -= chunk.length
                if not left:
                    return

    def _chunk(self, job: _Job, shapes: Integers) -> Chunk[Result]:
        return Chunk(job.box_number, len(shapes), self.convert(job.box, shapes))

    def _outcomes(self) -> Generator[_Outcome[Result]]:
        jobs = self._jobs()
        queue: deque[Callable[[], _Outcome[Result]]] = deque()
        pool = ThreadPoolExecutor(self.threads, "squarus-list")

        def sharing() -> bool:
            return self.threads > 1 and runs_compiled()

        def start(job: _Job) -> Callable[[], _Outcome[Result]]:
            return pool.submit(self._run, job).result if sharing() else partial(self._run, job)

        try:
            while True:
                ahead = JOBS_AHEAD_PER_THREAD * self.threads if sharing() else 1
                queue.extend(map(start, islice(jobs, max(ahead - len(queue), 0))))
                if not queue:
                    return
                outcome = queue.popleft()()
                # What a job left undone comes next, in halves so that it is shared too.
                halves = np.array_split(outcome.rest.seeds, 2) if len(outcome.rest.seeds) else []
                started = [start(outcome.rest._replace(seeds=half)) for half in filter(len, halves)]
                queue.extendleft(reversed(started))
                yield outcome
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _run(self, job: _Job) -> _Outcome[Result]:
        shapes, rest, load = grow_round(job.box, job.seeds, 0, self.room)
        suited = (len(job.seeds) - len(rest)) * JOB_LOAD / load
        self.seeds_in_job = min(int(suited) + 1, 2 * self.seeds_in_job)
        self.room = min(self.most_room, 2 * self.room)
        is_final = len(shapes) and not job.dealt_by_shape
        chunk = self._chunk(job, shapes) if is_final else None
        if chunk and not self.query.limit:
            # Freed now, their memory serves this thread's next job, with no new pages to fault in.
            shapes = _NO_SHAPES
        return _Outcome(job._replace(seeds=rest), shapes, chunk)

    def _jobs(self) -> Iterator[_Job]:
        for number, box in enumerate(boxes_of(self.query)):
            groups: Iterable[Integers] = [root_seeds(box)]
            stop, job_stop = box.size, NODES_IN_BRANCH * box.group_size
            if self.part[1] > 1 and (level := _deal_stop(box, self.part[1])):
                stop, groups = level, branches(box, level, Dealer(self.part, number))
            dealt_by_shape = self.part[1] > 1 and stop == box.size
            for seeds in _grown(box, groups, job_stop) if stop > job_stop else groups:
                while len(seeds):
                    taken = self.seeds_in_job
                    yield _Job(number, box, seeds[:taken], dealt_by_shape)
                    seeds = seeds[taken:]


def _grown(box: Box, groups: Iterable[Integers], stop: int) -> Iterator[Integers]:
    for seeds in groups:
        yield from grow_fully(box, seeds, stop)


def _deal_stop(box: Box, parts: int) -> int:
    """Return the level at which to deal branches to parts, or 0 to deal single shapes.

    A branch is up to about four times as large for each node that it lacks. Every part walks the
    whole tree above the level, so it rises with `parts`; but no branch may outweigh a part.
    """
    levels = dict(estimate_levels(box))
    if levels.get(0, 0) < FEWEST_SHAPES_TO_DEAL_BRANCHES:
        return 0
    share = levels[0] // parts
    lacking = min(NODES_IN_BRANCH - 2 + parts.bit_length() // 2, share.bit_length() // 2 - 1)
    suitable = (
        stop
        for stop, count in levels.items()
        if stop <= lacking * box.group_size and count >= BRANCHES_IN_PART * parts
    )
    return next(suitable, 0)
