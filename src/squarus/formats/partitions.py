"""Tilings and cuts as text and JSON."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from squarus.cover.partition import Partition
from squarus.formats.files import text_output
from squarus.formats.writing import as_json_document, side_by_side, terminal_width
from squarus.refusals import check_choice
from squarus.tiling.tiling import Tiling


def _as_json(partition: Partition) -> str:
    value = partition.array.tolist()
    if isinstance(partition, Tiling):
        value = {"grid": value, "letters": dict(enumerate(partition.letters, 1))}
    return json.dumps(value, separators=(",", ":")) + "\n"


def format_partitions(
    partitions: Iterable[Partition], text_format: str = "text", width: int = 0
) -> Iterator[str]:
    """Yield lettered text, side by side within `width` if given, or a line of JSON for each."""
    if check_choice("format", text_format, ("text", "json")) == "json":
        return map(_as_json, partitions)
    blocks = side_by_side(map(str, partitions), width) if width else map(str, partitions)
    return (f"{'\n' * (number > 0)}{block}\n" for number, block in enumerate(blocks))


def write_partitions(partitions: Iterable[Partition], path: Path | None, text_format: str) -> None:
    """Write to a file, which a failure leaves as it was, or else to standard output."""
    lines = format_partitions(partitions, text_format, 0 if path else terminal_width())
    with text_output(path) as file:
        file.writelines(
            as_json_document(lines) if path and path.suffix.lower() == ".json" else lines
        )
