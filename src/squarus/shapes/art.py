"""Text art: one line a row, one character a cell."""

import re
import textwrap
from typing import Any

import numpy as np
from numpy.typing import NDArray

FILLED = "#XxOo*@█▓■●⬛"
EMPTY = "._-·░□○⬜"

_VALUES = (
    dict.fromkeys(FILLED, 1)
    | dict.fromkeys(EMPTY + " ", 0)
    | {str(digit): digit for digit in range(10)}
)
_TO_BYTES = str.maketrans(_VALUES)
_STRANGER = re.compile(f"[^{re.escape(''.join(_VALUES))}]")
_EMPTY_MARK = re.compile(f"[{re.escape(EMPTY)}0-9]")
_SPACED_ROW = re.compile(r"(?:[^ ](?: +[^ ])*)?")


def from_art(text: str, first_line: int = 1) -> NDArray[np.uint8]:
    """Return the grid that `text` draws, with its padding. Digits keep their values.

    Rows end at a line break or `/` and may be ragged. A space is an empty cell, except where it
    stands between all the cells of art that has digits or its own mark for empty. Errors count
    lines from `first_line`.

    >>> from_art("##./.2").tolist()
    [[1, 1, 0], [0, 2, 0]]
    """
    lines = textwrap.dedent("\n".join(line.rstrip() for line in text.splitlines())).split("\n")
    rows = []
    for number, line in enumerate(lines, first_line):
        for row in line.split("/"):
            if stranger := _STRANGER.search(row):
                raise ValueError(
                    f"line {number}: {stranger[0]!r} is not a cell: "
                    "write # for filled and . for empty, or digits for colors"
                )
            rows.append(row)
    drawn = [index for index, row in enumerate(rows) if row]
    rows = rows[drawn[0] : drawn[-1] + 1] if drawn else []
    if _EMPTY_MARK.search(text) and all(_SPACED_ROW.fullmatch(row.strip()) for row in rows):
        rows = [row.replace(" ", "") for row in rows]
    width = max(map(len, rows), default=0)
    cells = "".join(row.ljust(width) for row in rows).translate(_TO_BYTES)
    return np.frombuffer(bytearray(cells, "ascii"), np.uint8).reshape(len(rows), width)


def to_art(grid: NDArray[Any], colors: bool = False) -> str:
    """Return `grid` drawn with `#` and `.`, with no final line break.

    With `colors`, filled cells show their values if these are all digits.

    >>> print(to_art(np.array([[1, 1, 0], [0, 2, 0]]), colors=True))
    11.
    .2.
    """
    marks = np.full((grid.shape[0], grid.shape[1] + 1), ord("\n"), np.uint8)
    if colors and np.isin(grid, range(10)).all():
        marks[:, :-1] = np.frombuffer(b".123456789", np.uint8)[grid.astype(np.uint8)]
    else:
        marks[:, :-1] = np.where(grid, np.uint8(ord("#")), np.uint8(ord(".")))
    return marks.tobytes()[:-1].decode()
