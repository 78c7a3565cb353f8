"""Grids anywhere in JSON or JSON Lines, which covers ARC tasks."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from squarus.formats.grids import MAX_CELLS, Allowance, Found, Grid, Reading
from squarus.printable import printable
from squarus.refusals import RefusalError
from squarus.shapes.art import SHAPES, art_grid, from_art, word_values
from squarus.shapes.cells import SparseGrid, are_pairs
from squarus.shapes.grids import as_numbers
from squarus.shapes.keys import looks_like_key
from squarus.text.lines import check_no_thousands, is_number, is_word, pair_order

Steps = tuple[str | int, ...]

_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_SPACE = re.compile(r"\s*")
_NAMES_OF_CELLS = ("cells", "coords", "coordinates")
_NAMES_OF_GRIDS = ("input", "output", "grid", "rows", "board", "art")


def _members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise RefusalError("an object has two members of one name")
    return members


_DECODER = json.JSONDecoder(object_pairs_hook=_members)


class _BadGridError(RefusalError):
    """A fault in the value that `steps` lead to."""

    def __init__(self, steps: Steps, message: str) -> None:
        super().__init__(message)
        self.steps = steps


def parse_json(text: str, reading: Reading) -> Iterator[Found]:
    """Yield each grid with its path, such as `train[0].input`, or with its line in JSON Lines."""
    allowance = Allowance()
    first = start = _skip(_SPACE, text, 0)
    line, counted = 1, 0
    while start < len(text):
        line += text.count("\n", counted, start)
        try:
            document, end = _decode(text, start, line)
            found = list(_grids_in(document, (), "", reading, allowance))
        except RecursionError:
            raise RefusalError(f"line {line}: the JSON is nested too deeply") from None
        except _BadGridError as error:
            line += text.count("\n", start, _offset(text, start, error.steps))
            place = f" ({_spell(error.steps)})" if error.steps else ""
            raise RefusalError(f"line {line}{place}: {error}") from None
        end = _skip(_SPACE, text, end)
        alone = start == first and end == len(text)
        for steps, grid, title in found:
            yield Found(
                _spell(steps) if alone else f"line {line} {_spell(steps)}".strip(), grid, title
            )
        counted, start = start, end


def _decode(text: str, start: int, line: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise RefusalError(f"{place}: not valid JSON: {error.msg}") from None
    except RefusalError as error:
        raise RefusalError(f"line {line}: {error}") from None
    except ValueError:
        raise RefusalError(f"line {line}: a number has more digits than Python reads") from None


def _grids_in(
    value: Any, steps: Steps, title: str, reading: Reading, allowance: Allowance
) -> Iterator[tuple[Steps, Grid | SparseGrid, str]]:
    if isinstance(value, dict):
        title = value["name"] if isinstance(value.get("name"), str) else ""
    try:
        grid = _as_grid(value, steps, reading, allowance)
    except _BadGridError:
        raise
    except RefusalError as error:
        raise _BadGridError(steps, str(error)) from None
    if grid is not None:
        yield steps, grid, title
    elif isinstance(value, dict | list):
        members = value.items() if isinstance(value, dict) else enumerate(value)
        found = [
            *_grids_in(member, (*steps, step), title, reading, allowance)
            for step, member in members
        ]
        if isinstance(value, list) and (read := {path[len(steps)] for path, _, _ in found}):
            for index, item in enumerate(value):
                if index not in read and _is_marks(item) and "/" in item:
                    raise _BadGridError((*steps, index), "art in one string takes # and .")
        # A name that several grids share would hide which is which.
        for path, each, name in found:
            yield path, each, "" if name == title and len(found) > 1 else name


def _as_grid(
    value: Any, steps: Steps, reading: Reading, allowance: Allowance
) -> Grid | SparseGrid | None:
    """Return the grid that `value` is, or None if it only may hold some."""
    name = str(steps[-1]).lower() if steps else ""
    if isinstance(value, dict) and looks_like_key(str(value.get("key"))):
        # The other fields describe this shape, and their lists of places aren't grids.
        return allowance.decode(value["key"])
    if isinstance(value, str) and name not in ("name", "id", "source"):
        if looks_like_key(value):
            return allowance.decode(value)
        if not (_is_marks(value) and "#" in value and re.search(r"[/\n]|[#.]{2}", value)):
            return None
        grid = from_art(value, MAX_CELLS)
        allowance.take(*grid.shape)
        return grid
    if not isinstance(value, list) or not value:
        return None
    first = value[0]
    if isinstance(first, dict):
        # Members have no order, and sorted ones put a color before x and y.
        names = sorted(first, key=lambda name: name.lower() in ("value", "color", "colour"))
        if order := pair_order(",".join(names)):
            return reading.table(_from_rows([_fields(cell, names) for cell in value], steps), order)
    if isinstance(first, list) and not any(isinstance(x, list | dict) for x in first[:1]):
        if _is_decimals(value, reading):
            return reading.table(_from_rows(value, steps))
        if first and isinstance(first[0], str) and len(first[0]) > 1 and _is_art(first, ""):
            return (
                None if not first[0].isdigit() or first[0][0] == "0" else _from_rows(value, steps)
            )
        grid = _from_rows(value, steps)
        if name in _NAMES_OF_GRIDS:
            return grid
        return reading.table(grid, name in _NAMES_OF_CELLS and are_pairs(grid))
    if isinstance(first, str) and _is_art(value, name):
        grid = art_grid([*enumerate(map(str, value), 1)], reading.read_as is not None, MAX_CELLS)
        allowance.take(*grid.shape)
        return grid
    return None


def _is_decimals(rows: list[Any], reading: Reading) -> bool:
    """Tell whether rows of strings such as "1.5" are a table, and not shapes drawn in digits."""
    first = next(iter(rows[0]), None)
    if reading.read_as == "art" or not (
        isinstance(first, str) and re.fullmatch(r"\d+\.\d+", first)
    ):
        return False
    if not all(
        isinstance(row, list)
        and len(row) == len(rows[0])
        and all(is_number(str(cell)) for cell in row)
        for row in rows
    ):
        return False
    if reading.read_as is None:
        advice = "give --read-as table or --read-as art"
        raise RefusalError(f"{first[:40]!r} may be a number, or a row of art: {advice}")
    return True


def _is_marks(value: Any) -> bool:
    return isinstance(value, str) and {*value} <= SHAPES.marks | {*"/\n "}


def _fields(cell: Any, names: list[str]) -> Any:
    return [cell.get(name) for name in names] if isinstance(cell, dict) else cell


def _is_art(rows: list[Any], name: str) -> bool:
    """Tell rows of art from other strings, such as tags, keys or whole shapes."""
    if not all(isinstance(row, str) and "/" not in row and "\n" not in row for row in rows):
        return False
    if any(map(looks_like_key, rows)):
        return False
    if name in _NAMES_OF_GRIDS or any(
        row.strip() and {*row} <= SHAPES.marks | {" "} for row in rows
    ):
        return True
    is_lettered = all(re.fullmatch("[A-Za-z. ]+", row) for row in rows)
    return is_lettered and not all(is_word(row) and "." not in row for row in rows)


def _from_rows(rows: list[Any], steps: Steps) -> Grid:
    words: list[str] = []
    try:
        if isinstance(next(iter(rows[0]), None), str):
            words = [*{cell for row in rows for cell in row if isinstance(cell, str)}]
            values = dict(zip(words, word_values(words, (1, "")), strict=True))
            rows = [
                [cell if values.get(cell) is None else values[cell] for cell in row] for row in rows
            ]
        grid = as_numbers(rows)
    except TypeError, ValueError:
        pass  # Find the place.
    else:
        check_no_thousands(sorted(words))
        if grid.ndim == 2:
            return grid
    for index, row in enumerate(rows):
        if not isinstance(row, list) or len(row) != len(rows[0]):
            message = f"this should be a row of {len(rows[0])} cells, like the first"
            raise _BadGridError((*steps, index), message)
        for column, cell in enumerate(row):
            if not isinstance(cell, int) and not (isinstance(cell, float) and np.isfinite(cell)):
                message = f"a cell must be a number, not {json.dumps(cell)[:40]}"
                raise _BadGridError((*steps, index, column), message)
    raise _BadGridError(steps, "this grid mixes huge integers with other kinds of number")


def _spell(steps: Steps) -> str:
    words = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return printable("".join(words).removeprefix("."))


def _skip(pattern: re.Pattern[str], text: str, offset: int) -> int:
    return offset + len(pattern.match(text, offset)[0])  # type: ignore[index]


def _offset(text: str, offset: int, steps: Steps) -> int:
    """Return where the value starts that `steps` lead to, from the valid JSON at `offset`."""

    def read(offset: int) -> tuple[Any, int]:
        value, end = _DECODER.raw_decode(text, offset)
        return value, _skip(_BETWEEN_VALUES, text, end)

    for step in steps:
        offset = _skip(_SPACE, text, offset + 1)
        if isinstance(step, int):
            for _ in range(step):
                offset = read(offset)[1]
        else:
            name, offset = read(offset)
            while name != step:
                name, offset = read(read(offset)[1])
    return offset
