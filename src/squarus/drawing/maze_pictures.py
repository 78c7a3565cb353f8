"""A maze as a picture: cells colored by one result, with the loops marked."""

import math
import sys
from collections.abc import Iterator, Sequence
from decimal import ROUND_FLOOR, Context, Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from squarus.drawing.colors import INK, PALETTE, PAPER
from squarus.drawing.sheet import Figure, Mark, Sheet
from squarus.formats.maze_reports import catchment_headline, counted, headline, spelled
from squarus.mazes.arrows import DIRECTIONS, NO_DATA, PIT, Cell
from squarus.mazes.tracing import RESULTS, Result, Trace
from squarus.mazes.walks import Walk
from squarus.refusals import RefusalError, check_choice

# Sides, in cells: up to which each arrow is drawn, and past which cells share a pixel.
LARGEST_WITH_ARROWS = 80
LARGEST_IN_FULL = 2000
MOST_RINGS = 50
MOST_WALK_POINTS = 5000

LOOP_COLOR = "#8f1d22"
WALK_COLOR = "#ff6d00"
BASINS_IN_LEGEND = 5
_ELSEWHERE = "#e6e6e6"
_ESCAPED, _STOPPED, _TRAPPED = PALETTE[2], PALETTE[0], PALETTE[3]
_RAMP = ("#f7fbff", "#e3eef8", "#cfe1f2", "#b0d2e8", "#89bedc", "#60a6d2", "#3d8dc4", "#1f6eb3")

# An arrow's outline, as (forward, sideways) from the center of its cell.
_HALF_ARROW = ((-0.3, 0.04), (0.05, 0.04), (0.05, 0.17))
_ARROW = (*_HALF_ARROW, (0.33, 0), *((ahead, -aside) for ahead, aside in reversed(_HALF_ARROW)))

Legend = list[tuple[str, str]]


class _Coloring(NamedTuple):
    title: str
    fills: NDArray[Any]
    """Each dot's place in the palette, from 1."""
    palette: Sequence[str]
    legend: Legend


def draw_maze(
    maze: Trace,
    show: Result = "fate",
    walk: Walk | None = None,
    *,
    to: Cell | None = None,
    totals: NDArray[Any] | None = None,
) -> Sheet:
    """Return a picture of `maze`, colored by "fate", "basin", "steps" or "upstream".

    In place of those, it shows the catchment of the cell `to`, or `totals` from `maze.accumulate`.
    Loops are dark, and a `walk` from `maze.path` is a line. The picture shows in a notebook, and
    its `save` writes .svg, .png or .tex.
    """
    if not isinstance(maze, Trace):
        raise TypeError(f"draw_maze takes what trace returns, not this {type(maze).__name__}")
    check_choice("show", show, RESULTS)
    side = max(maze.shape)
    stride = math.ceil(side / LARGEST_IN_FULL)
    loops = maze.loops.mask
    if to is not None:
        catchment = maze.catchment(*to)
        title, fills, palette, legend = _by_catchment(maze, to, catchment, stride)
        loops &= catchment
    elif totals is not None:
        if np.shape(totals) != maze.shape:
            raise RefusalError("totals must be what this maze's accumulate returns")
        title = "The weight that passes through each cell"
        title, fills, palette, legend = _by_value(maze, title, totals, stride, is_skewed=True)
    else:
        title, fills, palette, legend = _by_result(maze, show, stride)
    starts = maze.loops.starts
    starts = starts[loops[*starts.T]]
    if len(starts):
        fills[_largest(loops, stride)] = len(palette) + 1
        legend.append((LOOP_COLOR, f"on a loop ({counted(len(starts), 'loop')})"))
    marks = [_walk_line(walk, side, stride)] if walk else []
    if side <= LARGEST_WITH_ARROWS:
        marks += _arrows(maze, loops)
    elif len(starts) <= MOST_RINGS:
        marks += [_ring(start, LOOP_COLOR, side, stride) for start in starts.tolist()]
    if walk:
        legend.append((WALK_COLOR, "the walk from {},{}".format(*walk[0])))
    if to is not None:
        marks.append(_ring(to, WALK_COLOR, side, stride))
        legend.append((WALK_COLOR, "the cell {},{}".format(*to)))
    pieces = maze.basin if side <= LARGEST_WITH_ARROWS else fills != 0
    caption = f"Each dot stands for {stride}x{stride} cells." if stride > 1 else ""
    figure = Figure(pieces, fills, [*palette, LOOP_COLOR], caption, marks, framed=True)
    return Sheet([figure], title, legend)


def _by_result(maze: Trace, show: Result, stride: int) -> _Coloring:
    if show == "basin":
        return _by_basin(maze, stride)
    if show == "steps":
        title = "The steps from each cell to its exit, pit or loop"
        return _by_value(maze, title, maze.steps, stride, is_skewed=False)
    if show == "upstream":
        title = "The starts that pass through each cell"
        return _by_value(maze, title, maze.upstream, stride, is_skewed=True)
    counts = {"escaped": maze.escaped, "stopped": maze.stopped, "trapped": maze.trapped}
    colors = _ESCAPED, _STOPPED, _TRAPPED
    entries = zip(colors, counts.items(), strict=True)
    legend = [(color, f"{count} {fate}") for color, (fate, count) in entries if count]
    return _Coloring(headline(maze), maze.fate[::stride, ::stride].copy(), colors, legend)


def _by_basin(maze: Trace, stride: int) -> _Coloring:
    """The largest basins have a color each, and the others share the rest of the palette."""
    ends = maze.basin_ends
    sizes = maze.upstream[*ends.T]
    by_size = np.argsort(-sizes, kind="stable")
    ranks = np.arange(len(sizes))
    ranks[BASINS_IN_LEGEND:] = np.resize(
        ranks[BASINS_IN_LEGEND : len(PALETTE)], len(ranks[BASINS_IN_LEGEND:])
    )
    shades = np.zeros(len(sizes) + 1, np.uint8)
    shades[by_size + 1] = ranks + 1
    legend = [
        (color, "{} to {},{}".format(counted(sizes[basin], "start"), *ends[basin]))
        for color, basin in zip(PALETTE, by_size[:BASINS_IN_LEGEND], strict=False)
    ]
    fills = shades[maze.basin[::stride, ::stride]]
    return _Coloring(counted(maze.basins, "basin"), fills, PALETTE, legend)


def _by_catchment(maze: Trace, to: Cell, catchment: NDArray[np.bool_], stride: int) -> _Coloring:
    starts = int(np.count_nonzero(catchment))
    fills = _largest((maze.arrows != NO_DATA).view(np.uint8) + catchment, stride)
    legend = [
        (_RAMP[4], f"{starts} in the catchment"),
        (_ELSEWHERE, f"{maze.cells - starts} elsewhere"),
    ]
    return _Coloring(catchment_headline(maze, to, starts), fills, [_ELSEWHERE, _RAMP[4]], legend)


def _by_value(
    maze: Trace, title: str, grid: NDArray[Any], stride: int, is_skewed: bool
) -> _Coloring:
    """Shade by ranges of value, which grow by a factor if `is_skewed`, as a river's flow does."""
    is_start = maze.arrows != NO_DATA
    # Taking each block's largest value keeps thin rivers whole.
    values, shown = (
        _largest(np.where(is_start, grid, grid.min()), stride),
        _largest(is_start, stride),
    )
    bounds = _bounds(values[shown], is_skewed) if shown.any() else []
    ramp = [_RAMP[round(place)] for place in np.linspace(0, len(_RAMP) - 1, len(bounds))]
    fills = sum((values >= bound for bound in bounds[1:]), shown.astype(np.uint8)) * shown
    words = [f"{spelled(bound)} or more" for bound in bounds]
    return _Coloring(title, fills, ramp, [*zip(ramp, words, strict=True)])


def _bounds(values: NDArray[Any], is_skewed: bool) -> list[float]:
    """Return where each range of `values` starts: at the least, and then at round numbers."""
    least, most = values[[values.argmin(), values.argmax()]].tolist()
    if max(-least, most) > sys.float_info.max:
        raise RefusalError("the totals are too large to draw")
    limits = np.linspace(float(least), float(most), len(_RAMP), endpoint=False)
    if is_skewed and least >= 0 and most > 0:
        # A few weights near 0 would use up the shades.
        low = max(float(values[values > 0].min()), float(most) / values.size)
        limits = np.geomspace(low, float(most), len(_RAMP), endpoint=False)
    rounded = [Decimal(f"{limit:.2g}") for limit in limits[1:]]
    bounds = map(math.ceil, rounded) if isinstance(least, int) else map(float, rounded)
    first = (
        least
        if isinstance(least, int)
        else float(Context(2, ROUND_FLOOR).create_decimal(str(least)))
    )
    return [first, *sorted({bound for bound in bounds if least < bound <= most})]


def _largest(grid: NDArray[Any], stride: int) -> NDArray[Any]:
    """Return the largest value in each square of `stride` cells a side."""
    for _ in range(2):
        largest = grid[::stride].copy()
        for first in range(1, min(stride, len(grid))):
            rows = grid[first::stride]
            np.maximum(largest[: len(rows)], rows, out=largest[: len(rows)])
        grid = largest.T
    return grid


def _arrows(maze: Trace, on_loop: NDArray[np.bool_]) -> Iterator[Mark]:
    for (row, column), arrow in np.ndenumerate(maze.arrows):
        if arrow == PIT:
            yield Mark(_circle(row, column, 0.17), filled=True)
        elif arrow != NO_DATA:
            step = DIRECTIONS[arrow % len(DIRECTIONS)]
            down, right = (part / math.hypot(*step) for part in step)
            points = [
                (row + ahead * down + aside * right, column + ahead * right - aside * down)
                for ahead, aside in _ARROW
            ]
            yield Mark(points, PAPER if on_loop[row, column] else INK, filled=True)


def _ring(cell: Sequence[int], color: str, side: int, stride: int) -> Mark:
    """Ring a cell, which may be too small to see among many."""
    dots = side / stride
    radius = 0.42 if side <= LARGEST_WITH_ARROWS else dots / 100 + 1
    return Mark(_circle(cell[0] // stride, cell[1] // stride, radius), color, max(0.1, dots / 400))


def _circle(row: float, column: float, radius: float) -> list[tuple[float, float]]:
    angles = (step * math.tau / 24 for step in range(25))
    return [(row + radius * math.sin(angle), column + radius * math.cos(angle)) for angle in angles]


def _walk_line(walk: Walk, side: int, stride: int) -> Mark:
    """Return a line through the cells where `walk` turns, or an even sample of very many."""
    cells = np.array(walk)
    cells = np.concatenate([cells, [walk.loop[0] if walk.loop else walk[-1]]], dtype=np.int32)
    turns = np.diff(cells, 2, axis=0).any(axis=1)
    corners = cells[np.concatenate([[True], turns, [True]])]
    sample = np.linspace(0, len(corners) - 1, min(len(corners), MOST_WALK_POINTS)).astype(np.intp)
    points = [(row, column) for row, column in (corners[sample] // stride).tolist()]
    return Mark(points, WALK_COLOR, max(0.2, side / stride / 400))
