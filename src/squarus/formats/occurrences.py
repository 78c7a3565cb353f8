"""What `unique` and `census` print: each distinct shape, how often it occurs, and where."""

import csv
import functools
import io
import itertools
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from squarus.matching.census import Census
from squarus.matching.groups import Groups, Integers
from squarus.plurals import counted
from squarus.refusals import RefusalError
from squarus.shapes.art import to_art
from squarus.shapes.keys import box_size, decode_valid
from squarus.shapes.motions import Motion
from squarus.slicing import slices

FORMATS = ("text", "key", "json", "csv")

_MOST_PLACES_IN_TEXT = 6
_LARGEST_SIDE_IN_TEXT = 60
PLACES_A_STEP = 2**14


@dataclass(frozen=True)
class Occurrences:
    """Items, numbered across all the files, and their shapes."""

    noun: str
    """What an item is called."""
    keys: NDArray[np.object_]
    inverse: Integers
    """The shape of each item."""
    fields: tuple[str, ...]
    details: Callable[[Integers], Sequence[list[Any]]]
    """For each of `fields`, its values for the given items."""
    places_in_words: Callable[[Integers], list[tuple[str, str]]]
    """Says briefly where the given items are: in which grid, and where in it."""
    shown: Integers
    """The shapes to report, in order."""

    @property
    def counts(self) -> Integers:
        """How many items have each shape."""
        return np.bincount(self.inverse, minlength=len(self.keys))

    @property
    def title(self) -> str:
        """The totals, in words."""
        totals = counted(len(self.inverse), self.noun), counted(len(self.keys), "distinct shape")
        return ", ".join(totals)

    def shapes(self) -> Iterator[tuple[str, int]]:
        """Yield the key and the count of each shape to report."""
        return zip(self.keys[self.shown], self.counts[self.shown].tolist(), strict=True)

    def items(self, most: int = sys.maxsize) -> Iterator[Integers]:
        """Yield the first `most` items of one shape after another, in batches."""
        counts = self.counts
        starts, taken = (counts.cumsum() - counts)[self.shown], counts[self.shown].clip(max=most)
        ranks = np.repeat(starts - (taken.cumsum() - taken), taken) + np.arange(taken.sum())
        items = self.inverse.argsort(kind="stable")[ranks]
        return (items[step] for step in slices(len(items), PLACES_A_STEP))


def of(found: Groups, top: int | None) -> Occurrences:
    """Return what `unique` or `census` found, to report all of it or the `top` commonest."""
    return _of_objects(found, top) if isinstance(found, Census) else _of_grids(found, top)


def _of_grids(found: Groups, top: int | None) -> Occurrences:
    """Without `top`, shapes come in the order first seen."""
    names = found.names
    return Occurrences(
        "grid",
        found.keys,
        found.inverse,
        ("source",),
        lambda items: [[*map(names.full, items.tolist())]],
        lambda items: [(names.short(item), "") for item in items.tolist()],
        commonest(found.inverse, top) if top else np.arange(len(found.keys)),
    )


def _of_objects(found: Census, top: int | None) -> Occurrences:
    names, words = found.names, {motion: str(motion) for motion in Motion}
    colors = (found.colors != 0).view(np.uint8) if found.colors.dtype == bool else found.colors
    full_name = functools.cache(names.full)

    def details(items: Integers) -> list[list[Any]]:
        return [
            [*map(full_name, found.grids[items].tolist())],
            *found.boxes[items, :2].T.tolist(),
            [*map(words.__getitem__, found.motions[items])],
            colors[items].tolist(),
        ]

    def in_words(items: Integers) -> list[tuple[str, str]]:
        places = zip(found.grids[items].tolist(), found.boxes[items, :2].tolist(), strict=True)
        return [
            (names.short(grid) if len(names) > 1 else "", f"({row}, {column})")
            for grid, (row, column) in places
        ]

    fields = ("source", "row", "column", "motion", "color")
    shown = commonest(found.inverse, top)
    return Occurrences("object", found.keys, found.inverse, fields, details, in_words, shown)


def commonest(inverse: Integers, top: int | None) -> Integers:
    """Return the `top` shapes, or all, by falling count and then by first occurrence."""
    return np.argsort(-np.bincount(inverse), kind="stable")[:top]


def _write_text(found: Occurrences, file: TextIO) -> None:
    file.write(f"{found.title}\n")
    places = itertools.chain.from_iterable(
        map(found.places_in_words, found.items(_MOST_PLACES_IN_TEXT))
    )
    for key, count in found.shapes():
        listed = min(count, _MOST_PLACES_IN_TEXT)
        where = ", ".join(_without_repeats(itertools.islice(places, listed)))
        if count > listed:
            where += f" and {count - listed:,} more"
        art, times = _art(key), counted(count, "time")
        file.write(f"\n{times} {key}: {where}\n{art}\n" if art else f"\n{times}: {where}\n{key}\n")


def _without_repeats(places: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Name a grid only before the first of its corners."""
    last = ""
    for grid, corner in places:
        yield grid if not corner else corner if grid == last else f"{grid} {corner}"
        last = grid


def _art(key: str) -> str:
    """Return the shape's art, or nothing if it is empty, too large, or art can't hold it."""
    if max(box_size(key)) > _LARGEST_SIDE_IN_TEXT:
        return ""
    box = decode_valid(key)
    with suppress(RefusalError):
        return to_art(box, box.dtype != bool)
    return ""


def _write_keys(found: Occurrences, file: TextIO) -> None:
    for step in slices(len(found.shown), PLACES_A_STEP):
        file.write("\n".join(found.keys[found.shown[step]]) + "\n")


def _write_json(found: Occurrences, file: TextIO) -> None:
    file.write(f'{{"{found.noun}s": {len(found.inverse)}, "shapes": [')
    places = (
        dict(zip(found.fields, place, strict=True))
        for items in found.items()
        for place in zip(*found.details(items), strict=True)
    )
    for index, (key, count) in enumerate(found.shapes()):
        file.write(f'{"," * (index > 0)}\n{{"key": "{key}", "count": {count}, "places": [')
        for done in range(0, count, PLACES_A_STEP):
            some = list(itertools.islice(places, min(count - done, PLACES_A_STEP)))
            file.write(", " * (done > 0) + json.dumps(some)[1:-1])
        file.write("]}")
    file.write("\n]}\n")


def _write_csv(found: Occurrences, file: TextIO) -> None:
    counts = found.counts

    def columns(items: Integers) -> list[list[Any]]:
        shapes = found.inverse[items]
        return [found.keys[shapes].tolist(), counts[shapes].tolist(), *found.details(items)]

    write_table(("key", "count", *found.fields), map(columns, found.items()), file)


def write_table(fields: Sequence[str], batches: Iterable[list[list[Any]]], file: TextIO) -> None:
    """Write CSV from batches of columns, of which one is the `source`."""
    file.write(",".join(fields) + "\n")
    source = fields.index("source")
    for columns in batches:
        text = io.StringIO()
        columns[source] = [*map(functools.cache(_as_text), columns[source])]
        csv.writer(text, lineterminator="\n").writerows(zip(*columns, strict=True))
        file.write(text.getvalue())


def _as_text(name: str) -> str:
    """Keep a spreadsheet from running a file's name as a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name


WRITERS = {"text": _write_text, "key": _write_keys, "json": _write_json, "csv": _write_csv}
