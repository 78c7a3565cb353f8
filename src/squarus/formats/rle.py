"""Life's run-length encoding, with Golly's letters for more than two states."""

import itertools
import re
from collections.abc import Iterator
from string import ascii_lowercase, ascii_uppercase

import numpy as np

from squarus.formats.grids import Allowance, Grid, at_line

LINE_LENGTH = 70
MANY_STATES_RULE = "//256"

_PREFIXES = ["", *"pqrstuvwxy"]
_STATE_TAGS = [".", *(first + last for first in _PREFIXES for last in ascii_uppercase[:24])][:256]
_STATES = dict.fromkeys(ascii_lowercase, 1) | {"b": 0} | {t: n for n, t in enumerate(_STATE_TAGS)}

_HEADER_START = re.compile(r"x\s*=", re.IGNORECASE)
_HEADER = re.compile(
    r"x\s*=\s*([0-9]{1,18})[\s,;]+y\s*=\s*([0-9]{1,18})[\s,;]*(?:rule\s*=(.*))?", re.IGNORECASE
)
_BARE_RUNS = re.compile(r"[^$]*\$|[0-9bo\s]++(?:!|\Z)", re.IGNORECASE)
_STRANGER = re.compile(r"[^0-9a-zA-X.$]")
_RUN = re.compile(r"([0-9]*+)(y[A-O]|[p-x][A-X]|.|\Z)")
_SIGNS = re.compile(r"^[ \t]*+(?:x[ \t]*=|[0-9bo \t]++(?:\$|![ \t]*$)|\$)", re.I | re.M)


def looks_like_rle(text: str) -> bool:
    """Tell whether `text` has a header or a line of runs."""
    return any(sign in text for sign in "!$=") and _SIGNS.search(text) is not None


def parse_rle(text: str) -> Iterator[tuple[str, Grid]]:
    """Yield each pattern with its first line. Words outside the patterns are comments.

    >>> [grid.tolist() for _, grid in parse_rle("bo$2o!")]
    [[[0, 1], [1, 1]]]
    """
    allowance = Allowance()
    lines = ((number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    lines = (numbered for numbered in lines if numbered[1] and not numbered[1].startswith("#"))
    for number, line in lines:
        if _HEADER_START.match(line):
            with at_line(number):
                rows, columns, rule = _parse_header(line)
            runs = _join_runs(lines, number)
        elif _BARE_RUNS.match(line):
            rows, columns, rule = 0, 0, ""
            runs = _join_runs(itertools.chain([(number, line)], lines), number)
        else:
            continue
        if rule.count("/") < 2 and not runs.strip("0123456789BO$"):
            runs = runs.lower()  # Typed in capitals, not states 2 and 15.
        with at_line(number):
            grid = _unpack(runs, rows, columns, allowance)
        yield f"line {number}", grid


def _parse_header(line: str) -> tuple[int, int, str]:
    header = _HEADER.fullmatch(line)
    if header is None:
        raise ValueError("an RLE header looks like 'x = 3, y = 2'")
    return int(header[2]), int(header[1]), header[3] or ""


def _join_runs(lines: Iterator[tuple[int, str]], number: int) -> str:
    """Consume `lines` up to the `!` that ends the pattern of line `number`."""
    parts = []
    for number, line in lines:
        runs, end, _ = "".join(line.split()).partition("!")
        if stranger := _STRANGER.search(runs):
            raise ValueError(f"line {number}: {stranger[0]!r} has no meaning in RLE")
        parts.append(runs)
        if end:
            return "".join(parts)
    raise ValueError(f"line {number}: the pattern ends without its '!'; is the file cut short?")


def _unpack(runs: str, rows: int, columns: int, allowance: Allowance) -> Grid:
    filled = []
    row = column = 0
    for digits, tag in _RUN.findall(runs):
        count = int(digits.lstrip("0")[:18] or 0) if digits else 1
        if tag == "$":
            row, column = row + count, 0
        elif tag:
            if state := _STATES[tag]:
                filled.append((row, column, count, state))
            column += count
            rows, columns = max(rows, row + 1), max(columns, column)
        elif digits:
            raise ValueError("the pattern ends in a count with nothing to repeat")
    allowance.take(rows, columns)
    cells = bytearray(rows * columns)
    for row, column, count, state in filled:
        start = row * columns + column
        cells[start : start + count] = state.to_bytes() * count
    return np.frombuffer(cells, np.uint8).reshape(rows, columns)


def format_rle(grid: Grid) -> str:
    """Return `grid` as a header and runs, in lines of at most 70 characters.

    >>> print(format_rle(np.array([[0, 1, 0], [0, 0, 0], [1, 1, 1]])))
    x = 3, y = 3, rule = B3/S23
    bo2$3o!
    """
    rows = grid.tolist()
    values = set(itertools.chain.from_iterable(rows))
    if not values.issubset(range(len(_STATE_TAGS))):
        raise ValueError("RLE holds only the values 0 to 255; write JSON, or leave out the colors")
    tags, rule = (["b", "o"], "B3/S23") if values <= {0, 1} else (_STATE_TAGS, MANY_STATES_RULE)
    lines = [f"x = {grid.shape[1]}, y = {grid.shape[0]}, rule = {rule}", ""]
    for item in [*_items(rows, tags), "!"]:
        if len(lines[-1]) + len(item) > LINE_LENGTH:
            lines.append("")
        lines[-1] += item
    return "\n".join(lines)


def _items(rows: list[list[int]], tags: list[str]) -> Iterator[str]:
    written = 0
    for index, row in enumerate(rows):
        runs = [(len(list(run)), tags[int(value)]) for value, run in itertools.groupby(row)]
        if row and not row[-1]:
            runs.pop()
        if runs and index > written:
            runs.insert(0, (index - written, "$"))
            written = index
        for count, tag in runs:
            yield tag if count == 1 else f"{count}{tag}"
