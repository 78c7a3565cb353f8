"""Chooses the search for a question, and refuses one that is out of its reach."""

import logging
import operator
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from squarus.cover.board import MOST_CELLS_IN_BOX
from squarus.cover.counting import LEAST_BYTES, MOST_TO_CHECK, NOMINAL_SECONDS
from squarus.cutting.bitboard import BitBoard
from squarus.cutting.center_paths import turned_cuts
from squarus.cutting.cut import Cut
from squarus.cutting.halves import halvings, unturned_halvings
from squarus.cutting.path_counting import path_jobs
from squarus.cutting.pieces.counting import Count, fingerprint
from squarus.cutting.pieces.listing import fixed_cuts
from squarus.cutting.pieces.search import MOST_CELLS_IF_SMALL, Search, has_small_pieces
from squarus.cutting.question import Question
from squarus.cutting.symmetry import (
    Stack,
    count_unchanged,
    counts_by_kind,
    distinct_cuts,
    symmetries_of,
)
from squarus.refusals import refuse_past
from squarus.running import progress
from squarus.running.jobs import Context, Job
from squarus.running.runner import Settings, cross_check, run_jobs
from squarus.shapes.kinds import Kind
from squarus.shapes.motions import MOTIONS, Motion
from squarus.shapes.regions import find_regions

MOST_CELLS = 10_000
# Each edge that a cut line may take holds a bit for each place in the box.
MOST_CELLS_TIMES_BOX = 1_000_000_000
# A symmetric board has up to about 1.7 times as many cuts for each inner grid point of a piece.
MOST_CROSSINGS_A_PIECE = 31
FEWEST_CROSSINGS_A_PATH, MOST_CROSSINGS_A_PATH = 25, 50
MOST_CELLS_BY_PIECES = {3: 2500, 4: 1000}
MOST_CELLS_IN_MORE_PIECES = 400
MOST_CELLS_IF_TINY = 40
TINY_SECONDS = 0.01
SECONDS_A_CELL_HALVED = 1e-4

Lister = Callable[[Question, progress.Report], Iterator[Stack]]
Run = Callable[[Context], list[int]]

_log = logging.getLogger(__name__)


def _has_one_motion(question: Question) -> bool:
    """Tell whether repeating one motion leads through all the pieces."""
    return question.pieces <= 2 or question.pinwheel


def _check_reach(question: Question) -> None:
    refuse_past(MOST_CELLS_IN_BOX, question.rows * question.columns, "cells in the bounding box")
    cells, pieces = question.cells, question.pieces
    refuse_past(MOST_CELLS, cells, "cells for a search")
    if _has_one_motion(question) and pieces > 1 and question.is_kept_by(Motion.HALF_TURN):
        what = "cells times the cells of the bounding box, on a symmetric board"
        refuse_past(MOST_CELLS_TIMES_BOX, cells * question.rows * question.columns, what)
    if not _has_one_motion(question) and cells // pieces > MOST_CELLS_IF_SMALL:
        limit = MOST_CELLS_BY_PIECES.get(pieces, MOST_CELLS_IN_MORE_PIECES)
        refuse_past(limit, cells, f"cells in {pieces} pieces of over {MOST_CELLS_IF_SMALL} cells")


def _search(question: Question, wants_shapes: bool = False) -> Search:
    return Search(question.grid, question.pieces, question.flips, question.pinwheel, wants_shapes)


def _fixed_cuts(question: Question, report: progress.Report) -> Iterator[Stack]:
    if not _has_one_motion(question):
        return fixed_cuts(_search(question), report)
    board = BitBoard(question.grid)
    if question.pieces == 1:
        return board.stacks([[board.cells]] * board.is_connected(board.cells))
    if question.pinwheel:
        return board.stacks(turned_cuts(board, question.pieces, report))
    return board.stacks(halvings(board, question.flips, report))


def _count_listed(question: Question, cuts: Lister, context: Context) -> list[int]:
    symmetries = symmetries_of(question.grid)
    stacks = cuts(question, context.report)
    return _total(count_unchanged(stack, symmetries) for stack in stacks)


def _total(counts: Iterable[list[int]]) -> list[int]:
    total = [0] * len(MOTIONS)
    for each in counts:
        total = [*map(operator.add, total, each, strict=True)]
    return total


def _cuts_by_shape(question: Question, report: progress.Report) -> Iterator[Stack]:
    listed = 0
    for stack in fixed_cuts(_search(question, wants_shapes=True), report):
        listed += len(stack)
        refuse_past(MOST_TO_CHECK, listed, "cuts for a double check, which lists them")
        yield stack


def _unturned_halvings(question: Question, report: progress.Report) -> Iterator[Stack]:
    board = BitBoard(question.grid)
    return board.stacks(unturned_halvings(board, question.flips, report))


def _count_by_search(question: Question, memory: int, context: Context) -> list[int]:
    return Count(_search(question), memory, context).finish()


def _fingerprint(question: Question) -> str:
    return fingerprint(_search(question))


def _crossings(grid: Stack) -> int:
    """Return the inner grid points. A hole counts as several, since many edges lead to it."""
    edges = sum(np.count_nonzero(each[1:] & each[:-1]) for each in (grid, grid.T))
    empty = find_regions(~np.pad(grid, 1), neighbors=8)
    holes = np.bincount(empty.labels, empty.ends - empty.starts)[1:]
    for_holes = sum(1 + int(area).bit_length() // 2 for area in holes)
    return int(edges - np.count_nonzero(grid)) + 1 + for_holes


def _job(question: Question, part: str, run: Run, memory: int = LEAST_BYTES) -> Job:
    is_tiny = question.cells <= MOST_CELLS_IF_TINY
    seconds = TINY_SECONDS if is_tiny else NOMINAL_SECONDS
    return Job(f"cuts: {question.description}; {part}", run, seconds, memory, compiled=not is_tiny)


def _listing_job(question: Question, part: str, cuts: Lister) -> Job:
    return _job(question, part, partial(_count_listed, question, cuts))


def _search_job(question: Question, settings: Settings) -> Job:
    memory = LEAST_BYTES
    if has_small_pieces(question.cells, question.pieces) and question.cells > MOST_CELLS_IF_TINY:
        memory = max(settings.job_memory(), memory)
    job = _job(question, "by search", partial(_count_by_search, question, memory), memory)
    return replace(job, threaded=True, layout=partial(_fingerprint, question))


def _jobs(question: Question, settings: Settings) -> list[Job]:
    """Return jobs whose results add up to how many cuts each of `MOTIONS` leaves unchanged."""
    pieces, crossings = question.pieces, _crossings(question.grid)
    has_paths = pieces in (2, 4) and question.is_kept_by(Motion.HALF_TURN)
    if _has_one_motion(question) and len(question.parts) > 1:
        has_paths = False
    if has_paths:
        limit = MOST_CROSSINGS_A_PATH if _has_one_motion(question) else MOST_CROSSINGS_A_PIECE
        what = f"inner grid points for counting a symmetric board in {pieces} pieces"
        refuse_past(limit * pieces, crossings, what)
    if not _has_one_motion(question):
        return [_search_job(question, settings)]
    if not has_paths or crossings < FEWEST_CROSSINGS_A_PATH * pieces:
        return [_listing_job(question, "by listing", _fixed_cuts)]
    jobs = path_jobs(f"cuts: {question.description}", BitBoard(question.grid), pieces, crossings)
    if pieces == 2:
        job = _listing_job(question, "not by the half turn", _unturned_halvings)
        jobs.append(replace(job, seconds=SECONDS_A_CELL_HALVED * question.cells, compiled=False))
    return jobs


def _checking_job(question: Question, settings: Settings) -> Job:
    """Return a job that counts in another way than `_jobs` do."""
    if not _has_one_motion(question):
        return _listing_job(question, "by listing the tilings by each shape", _cuts_by_shape)
    refuse_past(MOST_CELLS_BY_PIECES[3], question.cells, "cells for a double check")
    return _search_job(question, settings)


def count(question: Question, settings: Settings) -> dict[Kind, int]:
    """Return the number of cuts of each kind."""
    _check_reach(question)
    jobs = _jobs(question, settings)
    checks = [_checking_job(question, settings)] if settings.double_check else []
    size, checksum = (
        f"{question.rows}x{question.columns}",
        zlib.crc32(question.description.encode()),
    )
    results = run_jobs(f"Cuts of {size} (question {checksum:08x})", jobs + checks, settings)
    unchanged = _total(results[job.name] for job in jobs)
    for check in checks:
        cross_check(unchanged, results[check.name])
    return counts_by_kind(unchanged, question.grid)


def _stream(question: Question, kind: Kind) -> Generator[Cut]:
    cut = None
    with progress.task("Listing") as report:
        for cut in distinct_cuts(_fixed_cuts(question, report), symmetries_of(question.grid, kind)):
            yield cut
    if cut is None:
        _log.info("There is no such cut.")


def listed(question: Question, kind: Kind) -> Generator[Cut]:
    """Return the cuts, to be found on demand. A refusal comes at once."""
    _check_reach(question)
    return _stream(question, kind)
