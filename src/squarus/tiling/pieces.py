"""The pieces of a puzzle, from what a user gives: their shapes, copies and letters."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

from squarus.cover.board import Cells, Piece, orientations, patterns
from squarus.cover.problem import ANY, Copies
from squarus.refusals import RefusalError
from squarus.shapes.art import LETTERS
from squarus.shapes.grids import ShapeLike, as_grid, crop
from squarus.shapes.motions import MOTIONS, Motion
from squarus.shapes.named_grids import NamedGrid
from squarus.shapes.names import MIRRORED, name_of, named_boxes
from squarus.shapes.several import one_or_many

Pieces = ShapeLike | Iterable[ShapeLike] | Mapping[str, ShapeLike]
CopiesLike = int | str | range | Iterable[int | str | range]

# Letters are art too, but a line that starts with a word is taken for names, so that a slip shows.
_NAMES = re.compile(r" *[A-Za-z]+[0-9]?'?(?:[ ,].*)?")
_ROW = re.compile(r"([A-Za-z])\1+")
_COPIES = re.compile(r"([0-9]{1,18})(?:\s*\.\.\s*([0-9]{1,18}))?")


def allowed_motions(flips: bool, turns: bool) -> list[Motion]:
    """Return how a piece may be moved. Flips over both axes make a half turn."""
    if turns:
        return [motion for motion in MOTIONS if flips or not motion.mirrors]
    return [motion for motion in MOTIONS if not motion.transposes] if flips else [Motion.IDENTITY]


def gather_pieces(
    given: Pieces, copies: CopiesLike, motions: Sequence[Motion]
) -> tuple[list[Piece], list[str]]:
    """Return the pieces that have any copies, and their titles. Equal pieces become one."""
    boxes = [(title, box) for title, shape in _titled(given) for box in _boxes(shape, motions)]
    if not boxes:
        raise RefusalError("give at least one piece")
    pieces: dict[frozenset[Any], Piece] = {}
    titles: dict[frozenset[Any], str] = {}
    for number, (low, high) in enumerate(_copies_of_each(copies, len(boxes))):
        title, box = boxes[number]
        if not box.size:
            raise RefusalError(f"piece {number + 1} has no cells")
        images = orientations(box, motions)
        if high:
            same = pieces.get(key := patterns(images), Piece(images, Copies(0, 0)))
            total = Copies(same.copies.low + low, min(same.copies.high + high, ANY.high))
            pieces[key] = same._replace(copies=total)
            titles.setdefault(key, title)
    return list(pieces.values()), list(titles.values())


def _titled(given: Pieces) -> Iterator[tuple[str, Any]]:
    if isinstance(given, Mapping):
        yield from ((str(title), shape) for title, shape in given.items())
        return
    shapes = one_or_many(given)
    # The order of a set, and so the letters, would change from run to run.
    for shape in sorted(shapes, key=repr) if isinstance(shapes, Set) else shapes:
        yield shape.name.rpartition(":")[2] if isinstance(shape, NamedGrid) else "", shape


def _boxes(shape: Any, motions: Sequence[Motion]) -> list[Cells]:
    if not (isinstance(shape, str) and _NAMES.fullmatch(shape) and not _ROW.fullmatch(shape)):
        return [crop(as_grid(shape, colors=False)).astype(bool)]
    return [box for name in shape.replace(",", " ").split() for box in named_boxes(name, motions)]


def _copies_of_each(copies: CopiesLike, count: int) -> list[Copies]:
    if isinstance(copies, str):
        copies = copies.split(",")
    given = [copies] if isinstance(copies, range) or not isinstance(copies, Iterable) else [*copies]
    if len(given) not in (1, count):
        raise RefusalError(
            f"give copies once for all pieces, or once for each of the {count:,}, "
            f"not {len(given):,} times"
        )
    return [_parse_copies(each) for each in given] * (count // len(given))


def _parse_copies(copies: object) -> Copies:
    if isinstance(copies, range) and copies and copies.step == 1:
        copies = f"{copies[0]}..{copies[-1]}"
    text = str(copies).strip().lower()
    if text == "any":
        return ANY
    found = _COPIES.fullmatch(text)
    if not found or int(found[1]) > int(found[2] or found[1]):
        raise RefusalError(f"copies must be a number, LOW..HIGH or any, not {copies!r}")
    return Copies(int(found[1]), int(found[2] or found[1]))


def piece_letters(pieces: Sequence[Piece], titles: Sequence[str], flips: bool) -> list[str]:
    """Return each piece's letter: its title, that of its name, or a spare one, or else numbers.

    Without flips, a mirrored pentomino is in lower case. The largest piece gets a shared letter.
    """
    if len(pieces) > len(LETTERS):
        return [str(number) for number in range(1, len(pieces) + 1)]
    owners: dict[str, int] = {}
    for index, title in enumerate(titles):
        if len(title) == 1 and title in LETTERS:
            owners.setdefault(title, index)
    for index, piece in sorted(enumerate(pieces), key=lambda pair: -pair[1].size):
        name = name_of(piece.orientations[0], tell_mirrored=not flips)
        if name and index not in owners.values():
            owners.setdefault(name[0].lower() if name.endswith(MIRRORED) else name[0], index)
    own = {index: letter for letter, index in owners.items()}
    spare = (letter for letter in LETTERS if letter not in owners)
    return [own.get(index) or next(spare) for index in range(len(pieces))]
