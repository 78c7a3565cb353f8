"""Counting and listing the ways to cut a board into congruent pieces."""

import logging
from collections.abc import Generator
from typing import Unpack

from squarus.cover.board import BoardLike
from squarus.cutting import methods
from squarus.cutting.cut import Cut
from squarus.cutting.question import Question, ask
from squarus.cutting.rectangles import count_by_sweep, estimate_sweep
from squarus.refusals import RefusalError, check_choice
from squarus.running.runner import Estimate, RunOptions, Settings, estimate
from squarus.shapes.kinds import KINDS, Kind

_log = logging.getLogger(__name__)


def cut_counts(
    board: BoardLike,
    pieces: int | None = None,
    *,
    without_center: bool = False,
    pinwheel: bool = False,
    flips: bool = True,
    **options: Unpack[RunOptions],
) -> dict[Kind, int]:
    """Return the number of cuts of each kind. The arguments are those of `count_cuts`.

    >>> cut_counts((6, 6))
    {'free': 255, 'one-sided': 509, 'fixed': 1018}
    """
    question = ask(board, pieces, without_center, pinwheel, flips)
    return _counts(question, Settings.of("cut_counts", options))


def count_cuts(
    board: BoardLike,
    pieces: int | None = None,
    kind: Kind = "free",
    *,
    without_center: bool = False,
    pinwheel: bool = False,
    flips: bool = True,
    **options: Unpack[RunOptions],
) -> int:
    """Return the number of ways to cut a board along its grid lines into congruent pieces.

    The board is (rows, columns), "6x10" or a shape. Each piece is edge-connected, and may be a
    moved, turned or, with `flips`, mirrored copy of the others. There are two unless `pieces` says
    otherwise, or four that a quarter turn takes to each other if `pinwheel`. Cuts are the same
    if a motion of this `kind` that keeps the board takes one to the other.

    A board that can't be divided evenly gives 0; one that is out of reach, a RefusalError.

    >>> count_cuts("6x6", kind="one-sided")
    509
    >>> count_cuts("##../##../####/####", pieces=4)
    1
    """
    check_choice("kind", kind, KINDS)
    question = ask(board, pieces, without_center, pinwheel, flips)
    return _counts(question, Settings.of("count_cuts", options))[kind]


def estimate_cuts(
    board: BoardLike,
    pieces: int | None = None,
    *,
    without_center: bool = False,
    pinwheel: bool = False,
    flips: bool = True,
    **options: Unpack[RunOptions],
) -> Estimate:
    """Return the time and memory that `count_cuts` is expected to take, if it takes a sweep."""
    question = ask(board, pieces, without_center, pinwheel, flips)
    settings = Settings.of("estimate_cuts", options)
    if _is_blocked(question):
        return estimate([], settings)
    if cone := question.cone():
        return estimate_sweep(cone, settings)
    raise RefusalError("an estimate is only for rectangles in two pieces and squares in a pinwheel")


def cuts(
    board: BoardLike,
    pieces: int | None = None,
    kind: Kind = "free",
    *,
    without_center: bool = False,
    pinwheel: bool = False,
    flips: bool = True,
) -> Generator[Cut]:
    """Return a lazy iterator of the cuts that `count_cuts` counts.

    >>> [*cuts((2, 3))]
    [<Cut AAB/ABB>, <Cut AAA/BBB>]
    """
    check_choice("kind", kind, KINDS)
    question = ask(board, pieces, without_center, pinwheel, flips)
    return (cut for cut in list[Cut]()) if _is_blocked(question) else methods.listed(question, kind)


def _is_blocked(question: Question) -> bool:
    if obstacle := question.obstacle():
        _log.info("%s", obstacle)
    return bool(obstacle)


def _counts(question: Question, settings: Settings) -> dict[Kind, int]:
    if _is_blocked(question):
        return dict.fromkeys(KINDS, 0)
    if cone := question.cone():
        return count_by_sweep(cone, settings)
    return methods.count(question, settings)
