"""A maze's results, one walk or one catchment, in words or as JSON. Long lists come in pieces."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus import plurals
from squarus.mazes.arrows import Cell
from squarus.mazes.georeference import Georeference
from squarus.mazes.tracing import Trace
from squarus.mazes.walks import Cells, Fate, Walk
from squarus.slicing import slices

LOOPS_SHOWN = 20
_ROWS_AT_A_TIME = 2**14


def counted(number: int, noun: str) -> str:
    """Return `1 loop` or `1200 loops`: with a comma, it would look like a cell."""
    return plurals.counted(number, noun, "d")


def spelled(number: float) -> str:
    """Return an integer in full, and a float to 12 digits."""
    return str(number) if isinstance(number, int) else f"{number:.12g}"


def headline(maze: Trace) -> str:
    """Return how many starts escape."""
    return f"{maze.escaped} of {counted(maze.cells, 'start')} escape{'s' * (maze.escaped == 1)}"


def summary_text(maze: Trace, totals: NDArray[Any] | None, all_loops: bool) -> Iterator[str]:
    """Yield the counts, a table of the loops, the longest walk and the largest basin."""
    yield f"{headline(maze)}.\n"
    if maze.stopped:
        yield f"{maze.stopped} stop{'s' * (maze.stopped == 1)} in a pit.\n"
    if maze.loops:
        yield f"{maze.trapped} are trapped in {counted(len(maze.loops), 'loop')}:\n"
        yield from _loop_table(maze, len(maze.loops) if all_loops else LOOPS_SHOWN)
    else:
        yield "There are no loops.\n"
    if maze.longest:
        steps = counted(maze.longest.length, "step")
        yield f"The longest walk takes {steps}, from {where(maze.longest[0])}.\n"
    if end := maze.largest_basin:
        largest = (
            f"There are {maze.basins} basins. The largest" if maze.basins > 1 else "The one basin"
        )
        load = _load(maze.upstream.item(end), totals, end)
        yield f"{largest} has {load}, and ends at {where(end)}.\n"


def _load(starts: int, totals: NDArray[Any] | None, cell: Cell) -> str:
    weight = "" if totals is None else f" with a weight of {spelled(totals.item(cell))}"
    return counted(starts, "start") + weight


def _load_fields(starts: int, totals: NDArray[Any] | None, cell: Cell) -> dict[str, Any]:
    fields: dict[str, Any] = {"row": cell[0], "column": cell[1], "cells": starts}
    if totals is not None:
        weight = totals.item(cell)
        # Most programs round a JSON number past 2^53.
        fields["weight"] = (
            str(weight) if isinstance(weight, int) and abs(weight) > 2**53 else weight
        )
    return fields


def catchment_text(
    maze: Trace, totals: NDArray[Any] | None, cell: Cell, starts: int
) -> Iterator[str]:
    """Yield how many of the starts visit `cell`."""
    yield f"{catchment_headline(maze, cell, starts)}{_on_map(cell, maze.place)}.\n"
    if totals is not None:
        yield f"Their weight is {spelled(totals.item(cell))}.\n"


def catchment_headline(maze: Trace, cell: Cell, starts: int) -> str:
    """Return how many of the starts visit `cell`."""
    return f"{starts} of {counted(maze.cells, 'start')} visit{'s' * (starts == 1)} {where(cell)}"


def catchment_json(
    maze: Trace, totals: NDArray[Any] | None, cell: Cell, starts: int
) -> Iterator[str]:
    """Yield one JSON object with the size of the catchment of `cell`."""
    yield json.dumps(_load_fields(starts, totals, cell) | _center(cell, maze.place)) + "\n"


def _loop_table(maze: Trace, most: int) -> Iterator[str]:
    """Yield the `most` loops that trap the most starts, and those first."""
    columns = _loop_columns(maze)
    trapped = columns["trapped"]
    least = np.partition(trapped, -most)[-most] if most < len(trapped) else 0
    (candidates,) = np.nonzero(trapped >= least)
    shown = candidates[np.argsort(-trapped[candidates], kind="stable")[:most]]
    columns = {name: values[shown] for name, values in columns.items()}
    heading = line = ""
    for name, values in columns.items():
        whole = values.dtype.kind == "i"
        width = max(len(name), len(str(values.max()))) if whole else 12
        heading += f"  {name:>{width}}"
        line += f"  %{width}{'d' if whole else '.10g'}"
    yield heading + "\n"
    yield from _joined(line + "\n", "", columns.values())
    if len(shown) < len(trapped):
        yield f"  and {len(trapped) - len(shown)} more, which --all-loops lists\n"


def _loop_columns(maze: Trace) -> dict[str, NDArray[Any]]:
    starts = maze.loops.starts
    columns: dict[str, NDArray[Any]] = {"row": starts[:, 0], "column": starts[:, 1]}
    columns |= {"length": maze.loops.lengths, "trapped": maze.loops.trapped}
    centers = maze.place.centers(starts)
    return columns if centers is None else columns | {"x": centers[:, 0], "y": centers[:, 1]}


def _joined(template: str, separator: str, columns: Iterable[NDArray[Any]]) -> Iterator[str]:
    """Yield `template` filled in with each row of `columns`."""
    columns = list(columns)
    for block in slices(len(columns[0]), _ROWS_AT_A_TIME):
        rows = zip(*(values[block].tolist() for values in columns), strict=True)
        yield separator * (block.start > 0) + separator.join(map(template.__mod__, rows))


def summary_json(maze: Trace, totals: NDArray[Any] | None) -> Iterator[str]:
    """Yield one JSON object with the counts, the longest walk and every loop."""
    end = maze.largest_basin
    summary = {
        "cells": maze.cells,
        "escaped": maze.escaped,
        "stopped": maze.stopped,
        "trapped": maze.trapped,
        "loops": len(maze.loops),
        "basins": maze.basins,
        "rows": maze.shape[0],
        "columns": maze.shape[1],
        "largest_upstream": int(maze.upstream.max()),
        "largest_basin": end and _load_fields(maze.upstream.item(end), totals, end),
        "longest_walk": maze.longest and _walk_fields(maze.longest),
    }
    columns = _loop_columns(maze)
    template = "{" + ", ".join(f'"{name}": %r' for name in columns) + "}"
    yield json.dumps(summary).removesuffix("}") + ', "loop_list": ['
    yield from _joined(template, ", ", columns.values())
    yield "]}\n"


def _walk_fields(walk: Walk) -> dict[str, Any]:
    row, column = walk[0]
    fate = walk.fate.name.lower()
    return {"row": row, "column": column, "fate": fate, "steps": walk.steps, "length": walk.length}


def walk_json(walk: Walk, place: Georeference) -> Iterator[str]:
    """Yield one JSON object with the fate of `walk` and its cells."""
    yield json.dumps(_walk_fields(walk) | _center(walk[0], place)).removesuffix("}")
    for name, cells in ("tail", walk.tail), ("loop", walk.loop):
        yield f', "{name}": ['
        yield from _joined("[%d, %d]", ", ", np.array(cells).T)
        yield "]"
    yield "}\n"


def _ending(walk: Walk, place: Georeference) -> str:
    """Return how `walk` ends."""
    first, last = (where(cell) + _on_map(cell, place) for cell in (walk[0], walk[-1]))
    start, steps = f"From {first}", counted(walk.steps, "step")
    if walk.fate is Fate.TRAPPED:
        return f"{start}: trapped, after {steps}, in a loop of {len(walk.loop)} cells"
    if walk.fate is Fate.STOPPED:
        return f"{start}: stops after {steps}, in the pit at {last}"
    return f"{start}: escapes in {steps}, leaving at {last}"


def walk_text(walk: Walk, place: Georeference) -> Iterator[str]:
    """Yield how `walk` ends, and then its cells."""
    yield f"{_ending(walk, place)}.\n"
    yield from _cell_line("Tail" if walk.loop else "Walk", walk.tail)
    yield from _cell_line("Loop", walk.loop)


def _cell_line(title: str, cells: Cells) -> Iterator[str]:
    if cells:
        yield f"{title}: "
        yield from _joined("%d,%d", " ", np.array(cells).T)
        yield "\n"


def _center(cell: Cell, place: Georeference) -> dict[str, float]:
    centers = place.centers(np.array([cell]))
    return {} if centers is None else dict(zip("xy", centers[0].tolist(), strict=True))


def _on_map(cell: Cell, place: Georeference) -> str:
    center = _center(cell, place)
    return " (x {x:.10g}, y {y:.10g})".format(**center) if center else ""


def where(cell: Cell) -> str:
    """Return a cell's place in words."""
    return f"row {cell[0]}, column {cell[1]}"
