"""An OEIS b-file that exists already, and is to be extended."""

import re
from pathlib import Path
from typing import NamedTuple

from squarus.refusals import RefusalError
lazy from squarus.formats.grids import at_place
lazy from squarus.formats.reading import decode_text

NAME = re.compile(r"b[0-9]{6}\.txt", re.IGNORECASE)
_TERM = re.compile(r"\s*([0-9]{1,4})\s+([0-9]{1,4000})\s*")


class BFile(NamedTuple):
    """Its comment lines, and its terms by size."""

    comments: list[str]
    terms: dict[int, int]


def read_b_file(path: Path) -> BFile:
    """Return what `path` holds, which is nothing if it isn't a file."""
    found = BFile([], {})
    with at_place(str(path)):
        text = decode_text(path.read_bytes()) if path.is_file() else ""
    for number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith("#"):
            found.comments.append(line)
        elif (term := _TERM.fullmatch(line)) and int(term[1]) not in found.terms:
            found.terms[int(term[1])] = int(term[2])
        elif line.strip():
            raise RefusalError(f"{path}: line {number} is neither a further term nor a comment")
    return found


def sizes_to_join(old: BFile, sizes: range) -> range:
    """Widen `sizes` to share a term with the file, which shows that it is the same sequence."""
    if not old.terms:
        return sizes
    nearest = min(old.terms, key=lambda size: max(sizes[0] - size, size - sizes[-1]))
    return range(min(sizes[0], nearest), max(sizes[-1], nearest) + 1)


def extended(old: BFile, counts: dict[int, int], path: Path) -> str:
    """Return the text of the file with `counts` in it. Refuse one that differs from its term."""
    for size, count in counts.items():
        if old.terms.get(size, count) != count:
            raise RefusalError(
                f"{path} has {old.terms[size]} at size {size}, but the count is {count}: "
                "check the options, or write to another file"
            )
    terms = sorted((old.terms | counts).items())
    return "\n".join([*old.comments, *(f"{size} {count}" for size, count in terms)])
