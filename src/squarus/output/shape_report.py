"""What `unique`, `census` and `find` return, as text, a file or a picture."""

import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np

from squarus.formats import occurrences, places
from squarus.formats.files import format_of, replacing, text_output
from squarus.matching.census import Census
from squarus.matching.groups import Groups
from squarus.matching.placements import Placements
from squarus.matching.tiles import Tiles
from squarus.refusals import RefusalError, check_choice, check_positive
lazy from squarus.drawing import occurrences as sheets
lazy from squarus.drawing.sheet import Sheet

FILE_FORMATS = {
    Tiles: (*places.FORMATS, "npy", "picture"),
    Groups: (*occurrences.FORMATS, "picture"),
    Placements: places.FORMATS,
}


@dataclass(frozen=True)
class Report:
    """What the commands write of a result of `unique`, `census` or `find`.

    With `top`, only that many of the commonest shapes are reported.

    >>> from squarus.matching.census import census
    >>> Report(census("##.#/...#")).print("key")
    1x2-c
    """

    found: Groups | Placements
    top: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.found, Groups | Placements):
            raise TypeError("a report is of what unique, census or find returns")
        if self.top is not None:
            check_positive("top", self.top)
            if isinstance(self.found, Tiles | Placements):
                raise RefusalError("only a report of shapes has a top: a map needs all its tiles")

    def __str__(self) -> str:
        return self.text().removesuffix("\n")

    def text(self, format: str = "text") -> str:
        """Return the report as text, json or csv, or of shapes, as keys."""
        file = io.StringIO()
        self._write(format, file)
        return file.getvalue()

    def print(self, format: str = "text") -> None:
        """Write `text` to standard output."""
        with text_output(None) as file:
            self._write(format, file)

    def draw(self, as_grid: bool = False) -> Sheet:
        """Return a sheet of the shapes or tiles. `as_grid` colors a census's grids by shape."""
        found = self.found
        if isinstance(found, Placements):
            raise RefusalError("a report of placements has no picture")
        if as_grid:
            if not isinstance(found, Census):
                raise RefusalError("only a census can be drawn as its grids")
            return sheets.colored_grids(found, occurrences.of(found, self.top))
        if isinstance(found, Tiles):
            return sheets.tile_set(found)
        return sheets.shape_counts(occurrences.of(found, self.top))

    def save(
        self, path: str | os.PathLike[str], format: str | None = None, as_grid: bool = False
    ) -> None:
        """Write the format of the extension. For tiles, .npy is the stack of the distinct ones."""
        path = Path(path)
        chosen = check_output(type(self.found), path, format, as_grid)
        if chosen == "picture":
            self.draw(as_grid).save(path)
        elif chosen == "npy" and isinstance(self.found, Tiles):
            with replacing(path) as draft, draft.open("wb") as binary:
                np.save(binary, self.found.tiles, allow_pickle=False)
        else:
            with text_output(path) as file:
                self._write(chosen, file)

    def _write(self, text_format: str, file: TextIO) -> None:
        found = self.found
        if isinstance(found, Placements):
            places.write_placements(found, _checked(text_format), file)
        elif isinstance(found, Tiles):
            places.write_tile_maps(found, _checked(text_format), file)
        else:
            write = occurrences.WRITERS[check_choice("format", text_format, occurrences.FORMATS)]
            write(occurrences.of(found, self.top), file)


def _checked(text_format: str) -> str:
    return check_choice("format", text_format, places.FORMATS)


def check_output(result: type, path: Path | None, format: str | None, as_grid: bool = False) -> str:
    """Return the format in which a `result` would be written, or refuse before any work is done."""
    formats = next(each for base, each in FILE_FORMATS.items() if issubclass(result, base))
    chosen = format_of(path, format, formats)
    if as_grid and chosen != "picture":
        raise RefusalError("--as-grid needs -o FILE.svg, .png or .tex")
    return chosen
