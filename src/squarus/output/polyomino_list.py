"""A whole list of polyominoes as a number, text, a file or a sheet: `listing` joined to writers."""

import logging
import os
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Unpack

import numpy as np
from numpy.typing import NDArray

from squarus.drawing.options import PictureOptions, check_picture_options
from squarus.formats.files import format_of, replacing
from squarus.formats.stacks import PATTERNED_FORMATS, format_stack, separator, write_json, write_npy
from squarus.formats.writing import FILE_FORMATS, TEXT_FORMATS, format_grids, terminal_width
from squarus.listing.boxes import Box
from squarus.listing.convert import to_arrays, to_key_lines
from squarus.listing.packed_shapes import Integers
from squarus.listing.progress import with_progress
from squarus.listing.query import Query
from squarus.listing.stream import chunks
from squarus.refusals import check_choice
from squarus.running.machine import thread_count
from squarus.shapes.names import name_of
lazy from squarus.drawing.sheet import Sheet, grid_figure, sheet_of

SHEET_HINT = "narrow the list with --limit, --within, --symmetry or --holes, or write .keys"
SLOW_TO_COUNT = 19

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PolyominoList(Query):
    """The shapes that `polyominoes` gives for the same arguments, to count, write or draw.

    >>> PolyominoList(5, within=(3, 3)).count()
    8
    """

    threads: int | None = field(default=None, kw_only=True, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        thread_count(self.threads)

    def count(self) -> int:
        """Return how many shapes there are, by visiting each."""
        is_swept = None in (self.holes, self.trees) and not (self.within or self.symmetry)
        if self.size >= SLOW_TO_COUNT and is_swept and not (self.part or self.limit):
            _log.info("This visits every shape; `squarus count` gives the same number much sooner.")
        return sum(self._results(lambda box, shapes: len(shapes)))

    def print(self, format: str = "art") -> None:
        """Write the shapes to standard output as they come, in art, key, json or rle."""
        check_choice("format", format, TEXT_FORMATS)
        width = terminal_width() if format == "art" else 0
        sys.stdout.flush()
        # The shapes are their own sign of progress, and a bar would break into them.
        for text in self._texts(format, width, shows_progress=False):
            if hasattr(sys.stdout, "buffer"):
                sys.stdout.buffer.write(text)
            else:  # A notebook takes only strings.
                sys.stdout.write(str(text, "ascii"))
            sys.stdout.flush()

    def draw(self, **picture: Unpack[PictureOptions]) -> Sheet:
        """Return a sheet with the options of `draw`. By default, its title says what it holds."""
        with closing(self._results(to_arrays)) as stacks:
            figures = (grid_figure(grid, self._caption(grid)) for grid in _each_grid(stacks))
            sheet = sheet_of(figures, hint=SHEET_HINT)
        return sheet.styled(title=self._title(len(sheet.figures))).styled(**picture)

    def save(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        **picture: Unpack[PictureOptions],
    ) -> None:
        """Write the shapes in the format of the extension. A failure leaves the file as it was."""
        path = Path(path)
        chosen = format_of(path, format, FILE_FORMATS)
        check_picture_options(path, picture)
        if chosen == "picture":
            self.draw(**picture).save(path)
            return
        with replacing(path) as draft, draft.open("wb") as file:
            self._write(chosen, path.suffix.lower() == ".json", file)

    def _write(self, file_format: str, is_one_document: bool, file: BinaryIO) -> None:
        # Closing takes the progress bar down before any message about a failure.
        with (
            closing(self._results(to_arrays)) as stacks,
            closing(self._texts(file_format)) as texts,
        ):
            if file_format == "npy":
                write_npy(stacks, self.extent, file)
            elif is_one_document and self.size:
                write_json(stacks, file)
            elif is_one_document:
                file.write(b"[%s]\n" % b"".join(texts).strip())
            else:
                file.writelines(texts)

    def _texts(
        self, text_format: str, width: int = 0, shows_progress: bool = True
    ) -> Generator[bytes | memoryview]:
        if text_format == "key":
            yield from self._results(to_key_lines, shows_progress)
        elif text_format in PATTERNED_FORMATS and self.size and not width:
            texts = self._results(
                lambda box, shapes: format_stack(to_arrays(box, shapes), text_format),
                shows_progress,
            )
            for index, text in enumerate(texts):
                yield text if index else text[len(separator(text_format)) :]
        else:
            grids = _each_grid(self._results(to_arrays, shows_progress))
            yield from map(str.encode, format_grids(grids, text_format, width))

    def _results[Result](
        self, convert: Callable[[Box, Integers], Result], shows_progress: bool = True
    ) -> Generator[Result]:
        found = chunks(self, convert, self.threads)
        is_empty = True
        for chunk in with_progress(self, found) if shows_progress else found:
            is_empty = False
            yield chunk.result
        if is_empty:
            _log.info("No polyomino fits this description.")

    def _caption(self, grid: NDArray[np.bool_]) -> str:
        return name_of(grid, tell_mirrored=self.kind != "free") or ""

    def _title(self, count: int) -> str:
        start = "The first " if count == self.limit else ""
        words = [f"{start}{count:,} {self.kind} polyomino{'es' * (count != 1)} of size {self.size}"]
        words += self.filter_words()
        if self.part:
            words.append("part {} of {}".format(*self.part))
        return ", ".join(words)


def _each_grid(stacks: Iterator[NDArray[np.bool_]]) -> Iterator[NDArray[np.bool_]]:
    return (grid for stack in stacks for grid in stack)
