"""How far a list has got, judged by an estimate of each box's shapes."""

import logging
import time
from collections.abc import Generator, Iterator

from squarus.listing.boxes import boxes_of
from squarus.listing.estimate import estimate_levels
from squarus.listing.query import Query
from squarus.listing.stream import Chunk
from squarus.running.progress import task

SECONDS_BEFORE_ESTIMATE = 1.0
SHARE_OF_TIME_TO_ESTIMATE = 0.2
ENDLESS = 10**17

_log = logging.getLogger(__name__)


def with_progress[Result](
    query: Query, chunks: Iterator[Chunk[Result]]
) -> Generator[Chunk[Result]]:
    """Pass on the `chunks` of `query`, and report progress once that has taken a while."""
    parts = query.part[1] if query.part else 1
    estimates = _estimates(query)
    starts: list[int] | None = None
    box_number = found_in_box = found = 0
    estimate_at = time.monotonic() + SECONDS_BEFORE_ESTIMATE
    with task(f"Listing size {query.size}") as report:
        for chunk in chunks:
            yield chunk
            if chunk.box_number != box_number:
                box_number, found_in_box = chunk.box_number, 0
            found_in_box += chunk.length * parts
            found += chunk.length
            of_limit = found / query.limit if query.limit else 0.0
            if starts:
                passed = min(starts[box_number] + found_in_box, starts[box_number + 1])
                report(max(passed / starts[-1], of_limit))
                continue
            if query.limit:
                report(of_limit)
            if (started := time.monotonic()) >= estimate_at:
                starts = next(estimates, None)
                estimate_at = started + (time.monotonic() - started) / SHARE_OF_TIME_TO_ESTIMATE


def _estimates(query: Query) -> Iterator[list[int] | None]:
    """Yield None for each box, and then about how many shapes come before each, and in all."""
    starts = [0]
    for box in boxes_of(query):
        shapes = dict(estimate_levels(box)).get(0, 0)
        starts.append(starts[-1] + shapes + 1)
        if starts[-1] > ENDLESS:
            if not query.limit:
                _log.info("This list has more than 10^17 shapes: too many to show any progress.")
            return
        yield None
    yield starts
