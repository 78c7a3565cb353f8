"""What one line is: a row of cells, or words about the rows below it.

A line is words only if it could not be a row, even with a slip in it. Where it could be either,
the answer is None, and the caller refuses.
"""

import itertools
import math
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

from squarus.refusals import RefusalError

# A comma comes last because it may be a decimal mark among the others.
SEPARATORS = ";|\t,"
MISSING = ("na", "nan", "n/a", "#n/a", "null", "none")

_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:[.,][0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_LETTERS = re.compile(r"[^\W\d_]+")
_LABEL = re.compile(r"(?:# ?)?[0-9]+\.?|[^\W\d_]")
_SIDE_BY_SIDE = re.compile(r"[A-Za-z.#]+(?: {3,}[A-Za-z.#]+)+")
_DECIMAL_COMMAS = re.compile(r"\d,\d[\deE+-]* +-?\d")
_PADDING = re.compile(r"^\s+|(?<=,)[ \t]+|(?<!\s)\s+$", re.MULTILINE)
_PAIRS = re.compile(
    r"\W*(x\W+y|y\W+x|r\W+c|i\W+j|row\W+col(?:umn)?|col(?:umn)?\W+row)(?:\W+(?:value|colou?r))?\W*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Alphabet:
    """What may stand for a cell, besides a number."""

    marks: frozenset[str]
    """Characters that need no separator."""
    words: frozenset[str]
    """Longer cells, in lower case."""
    empty: str = ""
    """The marks that pad a row."""
    has_letters: bool = False
    """Whether every letter is a cell too."""
    is_record: Callable[[str], bool] = lambda line: False
    """Tells a line that holds whole grids, such as keys."""


def is_number(word: str) -> bool:
    """Tell whether `word` is a decimal number, with a point or a comma."""
    return _NUMBER.fullmatch(word) is not None


def to_number(word: str) -> float | None:
    """Return the finite number that `word` spells, as an exact int if it is whole."""
    if not is_number(word) or not math.isfinite(number := float(word.replace(",", "."))):
        return None
    with suppress(ValueError):
        return int(re.sub(r"[.,]0*$", "", word))
    return int(number) if number.is_integer() else number


def check_no_thousands(words: Collection[str]) -> None:
    """Refuse a table's 1,200 unless others have decimal commas, and its 1.200 if they do."""
    marked = [word for word in words if "," in word and is_number(word)]
    if not marked:
        return
    mark = "," if all(map(_THOUSANDS.fullmatch, marked)) else "."
    for word in words:
        if mark in word and _THOUSANDS.fullmatch(word):
            raise RefusalError(
                f"{word!r} may be {word.replace(mark, '')}, or {to_number(word)}: "
                "write numbers with a decimal point, and no mark between thousands"
            )


def separator_in(text: str) -> str | None:
    """Return what parts the cells of `text`, if anything but spaces does."""
    if "\t" in text:
        text = _PADDING.sub("", text)
    found = next((separator for separator in SEPARATORS if separator in text), None)
    return None if found == "," and _DECIMAL_COMMAS.search(text) else found


def fields_of(line: str, separator: str | None) -> list[str]:
    """Return the fields of a line, without their quotes."""
    return [field.strip(" \t\"'") for field in line.split(separator)]


def pair_order(heading: str) -> int:
    """Return 1 if `heading` names pairs of (row, column), -1 for the reverse, or else 0."""
    named = _PAIRS.fullmatch(heading)
    return 0 if named is None else -1 if named[1][0].lower() in "xc" else 1


def names_coordinates(names: Collection[str]) -> bool:
    """Tell whether x and y, or row and column, are among the names of a table's columns."""
    known = {name.lower() for name in names}
    # With a w, the columns are lettered in turn.
    pairs = {"x", "y"}, {"row", "col"}, {"row", "column"}
    return "w" not in known and any(pair <= known for pair in pairs)


def is_word(letters: str) -> bool:
    """Tell a word from a row of lettered pieces, in which letters repeat."""
    runs = sum(1 for _ in itertools.groupby(letters))
    has_vowel = re.search("[aeiouy]", letters, re.IGNORECASE) or not letters.isascii()
    return bool(has_vowel) and len({*letters}) > 2 and 4 * runs >= 3 * len(letters)


def is_prose(line: str, alphabet: Alphabet) -> bool:
    """Tell whether `line` is words, whatever stands around it."""
    if (
        _SIDE_BY_SIDE.fullmatch(line)
        or alphabet.is_record(line)
        or {*line} <= alphabet.marks | {"/"}
    ):
        return False
    if _is_marked_title(line):
        return True
    fields = [field for field in fields_of(line, separator_in(line)) if field]
    words = [field for field in fields if not _is_cell(field, alphabet, True)]
    if len(fields) == 1 and re.search(r"[#.].*[#./]|\.\w", fields[0]):
        return False
    return 2 * len(words) >= len(fields) and any(map(is_word, _LETTERS.findall(" ".join(words))))


def is_title(line: str, rows: list[str], alphabet: Alphabet) -> bool | None:
    """Tell whether `line` is words about the `rows` below it, or return None if it may be.

    >>> from squarus.shapes.art import SHAPES
    >>> [is_title(line, ["XXX", ".X."], SHAPES) for line in ("Tee", "X?X", "X")]
    [True, False, None]
    """
    if alphabet.is_record(rows[0]) or _SIDE_BY_SIDE.fullmatch(line):
        return is_prose(line, alphabet)
    if _is_marked_title(line):
        return True
    body = "\n".join(rows)
    separator = separator_in(body)
    cells = [*{cell for row in rows for cell in fields_of(row, separator)} - {""}]
    is_spaced = " " in body and all(_is_cell(cell, alphabet, True) for cell in cells)
    if separator or (is_spaced and " " in line):
        width = max(len(fields_of(row, separator)) for row in rows)
        return _is_table_title(line, separator, width, cells, alphabet)
    if all(map(is_number, [line, *cells])) and re.search(r"\d[eE]|\d\.0|0\.\d", body + line):
        return False
    return _is_art_title(line, rows, alphabet)


def _is_marked_title(line: str) -> bool:
    return line.endswith((":", ")")) and re.search(r"\w", line) is not None


def _is_cell(field: str, alphabet: Alphabet, with_letters: bool) -> bool:
    if len(field) == 1 and with_letters and alphabet.has_letters and field.isalpha():
        return True
    word = field.lower()
    return field in alphabet.marks or word in alphabet.words or word in MISSING or is_number(word)


def _is_table_title(
    line: str, separator: str | None, width: int, cells: list[str], alphabet: Alphabet
) -> bool:
    has_letters = any(len(cell) == 1 and cell.isalpha() for cell in cells)
    if pair_order(line) and not has_letters:
        return True
    fields = [field for field in fields_of(line, separator) if field]
    words = [field for field in fields if not _is_cell(field, alphabet, has_letters)]
    if separator and 1 < len(words) != len({*words}):
        return False  # Columns have different names.
    could_be_row = 2 * len(words) < len(fields) + (len(fields) == width)
    return not could_be_row and any(_LETTERS.search(word) and word[0] != "#" for word in words)


def _family(mark: str) -> str:
    return "A" if mark.isupper() else "a" if mark.islower() else "1" if mark.isdigit() else "#"


def _is_art_title(line: str, rows: list[str], alphabet: Alphabet) -> bool | None:
    ink = {*"".join(rows)} - {*alphabet.empty, " ", "/"}
    families = {*map(_family, ink)}
    widths = {*map(len, rows)}
    is_marks = {*line} <= alphabet.marks | {" ", "/"}
    if not ink:
        return is_prose(line, alphabet) and (len(line) not in widths or not line.isupper())
    if _LABEL.fullmatch(line) and (alphabet.has_letters or not is_marks):
        return _is_label(line, rows, ink, alphabet)
    first = line.split()[0]
    has_remark = {*first} <= alphabet.marks and not first.isalnum() and len(first) > 1
    if is_marks or (has_remark and (len(first) in widths or {*first} != {"#"})):
        return False
    words = _LETTERS.findall(line)
    if not words:
        return False
    if not alphabet.has_letters:
        cells = sum(mark in alphabet.marks for mark in line)
        return len(line) not in widths and 3 * cells <= 2 * len(line)
    is_capitalized = any(word.istitle() and len(word) > 2 for word in words)
    if is_capitalized and not {"A", "a"} <= families and "." not in line.rstrip("."):
        return True
    kin = [mark in alphabet.empty or _family(mark) in families for mark in line]
    if families <= {"A", "a"} and line.replace(".", "").isalpha():
        if (
            len(ink) == 1
            and ink <= alphabet.marks
            and ink.isdisjoint(line)
            and len({*line} - {"."}) > 1
        ):
            return (len(line) not in widths and "." not in line) or None
        # Lettered pieces in a rectangle are a row. So is what no one would take for a word.
        if not is_word(line) or "." in line:
            return False
        if len(line) == max(widths) and len(ink) > 1:
            return False if all(kin) else None
        return True if not all(kin) else None
    if any(map(is_word, words)) and len(line) not in widths:
        return True
    if len({*line} - {*alphabet.empty, " "}) == 1:
        return None if line.isalpha() else False  # II may be a row in another mark, or a numeral.
    has_slip = len(line) in widths and not ink.isdisjoint(line)
    return not (has_slip or 2 * sum(kin) > len(line) or line[0] in alphabet.empty)


def _is_label(line: str, rows: list[str], ink: set[str], alphabet: Alphabet) -> bool | None:
    """Judge a number or one letter, which may name the art or be its first row."""
    mark = line.strip("#. ")[0]
    families = {*map(_family, ink)}
    if _family(mark) not in families and not (line.isalpha() and families & {"A", "a"}):
        return line.strip("0") != "" if alphabet.has_letters else True
    widths = {*map(len, rows)}
    if line[-1] == "." or len(line) >= max(widths):
        return False
    # Whoever pads the other rows would have padded this one.
    is_padded = len(widths) == 1 and any(row[-1] in alphabet.empty or "0" in row for row in rows)
    is_foreign = mark not in ink and (ink <= {*"01"} or ink <= {*"XxOo"} or line == str(len(rows)))
    if is_foreign and (is_padded or len(rows) > 1):
        return True
    return None if (is_padded and len(rows) > 1) or line == str(len(rows)) != "1" else False
