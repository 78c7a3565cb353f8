"""Finding, listing and counting the tilings of a board by given pieces."""

import logging
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Unpack

from squarus.cover.board import BoardLike
from squarus.cover.listing import solutions
from squarus.cover.numbering import Numbering
from squarus.refusals import check_choice
from squarus.running import progress
from squarus.running.settings import RunOptions, Settings
from squarus.shapes.art import LETTERS
from squarus.shapes.kinds import KINDS, Kind
from squarus.shapes.motions import motions_of
from squarus.tiling.obstacles import obstacle
from squarus.tiling.pieces import CopiesLike, Pieces
from squarus.tiling.puzzle import Puzzle
from squarus.tiling.tiling import Tiling
lazy from squarus.tiling.counting import count

_log = logging.getLogger(__name__)


def tile(
    board: BoardLike,
    pieces: Pieces,
    *,
    copies: CopiesLike = 1,
    flips: bool = True,
    turns: bool = True,
    gaps: bool = False,
) -> Tiling | None:
    """Return one tiling, or None if there is none. The reason is then logged.

    The board is (rows, columns), "6x10" or a shape. Each piece is a shape, a name such as "F", or
    the name of a set such as "pentominoes". `copies` is a number, "LOW..HIGH" or "any", once for
    all pieces or once for each. With `gaps`, cells may stay empty.

    >>> tile((2, 4), "L4", copies=2)
    <Tiling LLLA/LAAA>
    """
    with closing(
        tilings(board, pieces, copies=copies, flips=flips, turns=turns, gaps=gaps)
    ) as found:
        return next(found, None)


def tilings(
    board: BoardLike,
    pieces: Pieces,
    kind: Kind = "free",
    *,
    copies: CopiesLike = 1,
    flips: bool = True,
    turns: bool = True,
    gaps: bool = False,
) -> Generator[Tiling]:
    """Return a lazy iterator of the tilings that `count_tilings` counts, always in one order.

    >>> len([*tilings((3, 20), "pentominoes")])
    2
    """
    check_choice("kind", kind, KINDS)
    puzzle = Puzzle(board, pieces, copies, flips, turns, gaps)
    return (tiling for tiling in list[Tiling]()) if _is_blocked(puzzle) else _stream(puzzle, kind)


def count_tilings(
    board: BoardLike,
    pieces: Pieces,
    kind: Kind = "free",
    *,
    copies: CopiesLike = 1,
    flips: bool = True,
    turns: bool = True,
    gaps: bool = False,
    **options: Unpack[RunOptions],
) -> int:
    """Return the number of tilings. The board, the pieces and the rules are those of `tile`.

    Tilings are the same if a motion of this `kind` that keeps the board and the set of pieces
    takes one to the other. Copies of one piece are not told apart.

    >>> count_tilings((8, 8), ["##"], copies="any", kind="fixed")
    12988816
    """
    check_choice("kind", kind, KINDS)
    puzzle = Puzzle(board, pieces, copies, flips, turns, gaps)
    return _counts(puzzle, [kind], Settings.of("count_tilings", options))[kind]


def tiling_counts(
    board: BoardLike,
    pieces: Pieces,
    *,
    copies: CopiesLike = 1,
    flips: bool = True,
    turns: bool = True,
    gaps: bool = False,
    **options: Unpack[RunOptions],
) -> dict[Kind, int]:
    """Return the number of tilings of each kind. The arguments are those of `count_tilings`.

    >>> tiling_counts((6, 10), "pentominoes")
    {'free': 2339, 'one-sided': 4678, 'fixed': 9356}
    """
    puzzle = Puzzle(board, pieces, copies, flips, turns, gaps)
    return _counts(puzzle, KINDS, Settings.of("tiling_counts", options))


def _is_blocked(puzzle: Puzzle) -> bool:
    if reason := obstacle(puzzle):
        _log.info("There is no tiling: %s.", reason)
    return bool(reason)


def _counts(puzzle: Puzzle, kinds: Sequence[Kind], settings: Settings) -> dict[Kind, int]:
    return dict.fromkeys(kinds, 0) if _is_blocked(puzzle) else count(puzzle, kinds, settings)


def _stream(puzzle: Puzzle, kind: Kind) -> Generator[Tiling]:
    numbering = Numbering(puzzle.placements, hidden=[len(puzzle.pieces)])
    letters, is_empty = puzzle.letters, True
    spare_letters = "".join(sorted(LETTERS, key=letters.__contains__))
    board = puzzle.board.grid
    board.flags.writeable = False
    with progress.task("Searching") as report:
        for batch in solutions(puzzle.placements.group(motions_of(kind)), report):
            is_empty = False
            for array, pieces in zip(*numbering(batch), strict=True):
                yield Tiling(array, [letters[piece] for piece in pieces], board, spare_letters)
    if is_empty:
        _log.info("There is no tiling: a complete search found none.")
