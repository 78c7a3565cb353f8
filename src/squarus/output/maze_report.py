"""What `squarus maze` says about a trace, as text, JSON, a map, a picture or an array."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from squarus.drawing.maze_map import map_lines
from squarus.formats import maze_reports
from squarus.formats.files import format_of, replacing, text_output
from squarus.formats.rasters import import_rasterio, write_geotiff
from squarus.mazes.arrows import NO_DATA, Cell
from squarus.mazes.tracing import NO_DATA_VALUES, RESULTS, Result, Trace
from squarus.refusals import RefusalError, check_choice
lazy from squarus.drawing.maze_pictures import draw_maze
lazy from squarus.drawing.sheet import Sheet

REPORT_FORMATS = ("text", "json")
FILE_FORMATS = (*REPORT_FORMATS, "npy", "geotiff", "picture")

_NO_DATA_BYTE = 255


class MazeReport:
    """The summary of `maze`, or else the walk from `start`, or the catchment of the cell `to`.

    Both are (row, column), or with `xy` map coordinates. `weights` are those of `maze.accumulate`.
    `show` is the result that colors a picture or fills an array.

    >>> import squarus as sq
    >>> print(sq.MazeReport(sq.trace("RRD/UDL/LRU"), to=(0, 1), weights=2.5))
    3 of 9 starts visit row 0, column 1.
    Their weight is 7.5.
    """

    def __init__(
        self,
        maze: Trace,
        *,
        start: tuple[float, float] | None = None,
        to: tuple[float, float] | None = None,
        xy: bool = False,
        weights: Any = None,
        show: Result | None = None,
        all_loops: bool = False,
    ) -> None:
        if not isinstance(maze, Trace):
            raise TypeError(f"MazeReport takes what trace returns, not this {type(maze).__name__}")
        if to is not None and (start is not None or show):
            raise RefusalError("a catchment is a result of its own: leave out --from and --show")
        if xy and start is None and to is None:
            raise RefusalError("--xy needs a point from --from or --to")
        self._maze, self._all_loops = maze, all_loops
        usual: Result = "fate" if weights is None else "upstream"
        self._show = check_choice("show", show or usual, RESULTS)
        self._walk = None if start is None else maze.path(*_cell(maze, start, xy))
        self._to = None if to is None else _cell(maze, to, xy)
        self._catchment = None if self._to is None else maze.catchment(*self._to)
        self._totals = None if weights is None else maze.accumulate(weights)
        self._shown_totals = self._totals if self._show == "upstream" else None

    def __str__(self) -> str:
        return "".join(self._pieces("text")).rstrip("\n")

    __repr__ = __str__

    def json(self) -> str:
        """Return the report as one JSON object."""
        return "".join(self._pieces("json"))

    def write(self, file: TextIO, format: str = "text") -> None:
        """Write the report as "text" or "json". A long one is never held whole."""
        file.writelines(self._pieces(check_choice("format", format, REPORT_FORMATS)))

    def map_lines(self) -> Iterator[str]:
        """Yield the rows of arrows in a terminal's colors, with the walk or catchment reversed."""
        chosen = self._catchment
        if self._walk:
            chosen = np.zeros(self._maze.shape, np.bool_)
            chosen[*np.array(self._walk).T] = True
        return map_lines(self._maze, self._show == "basin", chosen)

    def draw(self) -> Sheet:
        """Return the picture."""
        return draw_maze(self._maze, self._show, self._walk, to=self._to, totals=self._shown_totals)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write .txt, .json, .npy, .tif or a picture. A failure leaves the file as it was."""
        path = Path(path)
        file_format = format_of(path, None, FILE_FORMATS)
        if file_format == "picture":
            self.draw().save(path)
        elif file_format in REPORT_FORMATS:
            with text_output(path) as text:
                self.write(text, file_format)
        elif file_format == "geotiff":
            with replacing(path) as draft:
                write_geotiff(draft, *self._raster(), self._maze.place)
        else:
            with replacing(path) as draft, draft.open("wb") as file:
                np.save(file, self._array())

    def _pieces(self, text_format: str) -> Iterator[str]:
        maze, totals, is_json = self._maze, self._totals, text_format == "json"
        if self._walk:
            write = maze_reports.walk_json if is_json else maze_reports.walk_text
            return write(self._walk, maze.place)
        if self._to:
            starts = int(np.count_nonzero(self._array()))
            if is_json:
                return maze_reports.catchment_json(maze, totals, self._to, starts)
            return maze_reports.catchment_text(maze, totals, self._to, starts)
        if is_json:
            return maze_reports.summary_json(maze, totals)
        return maze_reports.summary_text(maze, totals, self._all_loops)

    def _array(self) -> NDArray[Any]:
        if self._catchment is not None:
            return self._catchment
        if self._shown_totals is None:
            result: NDArray[Any] = getattr(self._maze, self._show)
            return result
        if self._shown_totals.dtype == object:
            raise RefusalError("the totals pass 2^63, which no array file holds exactly")
        return self._shown_totals

    def _raster(self) -> tuple[NDArray[Any], float]:
        """Return the array and its no-data value, which for weights and catchments can't be 0."""
        grid = self._array()
        if self._catchment is None and self._shown_totals is None:
            return grid, NO_DATA_VALUES[self._show]
        nodata: float
        if grid.dtype == bool:
            grid, nodata = grid.view(np.uint8), _NO_DATA_BYTE
        else:
            nodata = np.nan if grid.dtype.kind == "f" else _unused_integer(grid)
        return np.where(self._maze.arrows == NO_DATA, nodata, grid), nodata


def check_file(file_format: str, show: Result | None) -> None:
    """Refuse a file that can't hold the result, before any work is done."""
    if file_format == "geotiff":
        import_rasterio()
    if show in ("steps", "upstream") and file_format in REPORT_FORMATS:
        raise RefusalError(f"--show {show} needs -o with a picture or an array, such as {show}.npy")


def _cell(maze: Trace, place: tuple[float, float], xy: bool) -> Cell:
    if xy:
        return maze.cell_at(*place)
    row, column = place
    if row % 1 or column % 1:
        raise RefusalError("a row and a column are whole numbers; for map coordinates, add --xy")
    return int(row), int(column)


def _unused_integer(grid: NDArray[Any]) -> int:
    """Return a negative number that `grid` doesn't hold, and that a float holds exactly."""
    taken = {*np.unique(grid[grid < 0]).tolist()}
    return next(number for number in range(-1, -len(taken) - 2, -1) if number not in taken)
