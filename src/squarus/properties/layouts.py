"""Tables of counts as aligned text, CSV, JSON or a b-file."""

import json
from collections.abc import Iterator
from typing import Any

from squarus.properties.question import NAMED_COLUMNS, By

FORMATS = ("text", "csv", "json", "bfile")

Tables = dict[int, dict[Any, int]]


def format_tables(tables: Tables, by: By | None, text_format: str) -> str:
    """Return the counts of each size, which are divided if there is a property `by`."""
    if text_format == "json":
        records = (json.dumps(_record(size, table, by)) for size, table in tables.items())
        return "[" + ",\n ".join(records) + "]"
    header, *rows = ([*map(str, row)] for row in _rows(tables, by, text_format == "csv"))
    if text_format == "csv":
        return "\n".join(map(",".join, [header, *rows]))
    if text_format == "bfile":
        return "\n".join(map(" ".join, rows))
    if len(tables) > 1:
        return _aligned([header, *rows] if by else rows)
    if by in NAMED_COLUMNS:
        return _aligned([*map(list, zip(header, *rows, strict=True))])
    return _aligned([row[1:] for row in (header, *rows)]) if by else rows[0][1]


def _rows(tables: Tables, by: By | None, splits_boxes: bool) -> Iterator[list[object]]:
    """Yield a header and then rows: one for each size, or for each size and value."""
    if by in (None, *NAMED_COLUMNS):
        rows = [
            {"size": size} | _total(table, by) | (table if by else {})
            for size, table in tables.items()
        ]
        yield from ([*rows[0]], *([*row.values()] for row in rows))
        return
    is_split = by == "box" and splits_boxes
    yield ["size", *(["rows", "columns"] if is_split else [by]), "count"]
    for size, table in tables.items():
        for value, count in table.items():
            yield [size, *(value if is_split else [_spelled(value)]), count]


def _total(table: dict[Any, int], by: By | None) -> dict[str, object]:
    return {} if by == "kind" else {"count": str(sum(table.values()))}


def _record(size: int, table: dict[Any, int], by: By | None) -> dict[str, object]:
    record = {"size": size} | _total(table, by)
    if by:
        parts = {_spelled(value): str(count) for value, count in table.items()}
        record["classes" if by == "symmetry" else by] = parts
    return record


def _spelled(value: object) -> str:
    return "{}x{}".format(*value) if isinstance(value, tuple) else str(value)


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths, strict=True)) for row in rows)
