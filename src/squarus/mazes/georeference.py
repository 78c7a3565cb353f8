"""Where a raster lies on the map, and so which way its north is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from squarus.mazes.arrows import DIRECTIONS, PIT, Bytes, Cell
from squarus.refusals import RefusalError
from squarus.text.blocks import Block
from squarus.text.cells import translate

# The names of coordinates, and what the CF conventions put in their attributes.
_X_NAMES = {"x", "lon", "long", "longitude", "easting", "degrees_east", "projection_x_coordinate"}
_Y_NAMES = {"y", "lat", "latitude", "northing", "degrees_north", "projection_y_coordinate"}
_FARTHEST = 1e100  # Below this, no corner or area overflows.
_SLACK = 0.05  # The share of a cell by which coordinates may be off, as they are often rounded.


@dataclass(frozen=True)
class Georeference:
    """Where a raster lies. The default is nowhere."""

    transform: tuple[float, ...] | None = None
    """The corner of a cell is at x = a·column + b·row + c and y = d·column + e·row + f."""
    crs: Any = None
    """A rasterio CRS, or its text."""
    control_points: list[Any] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    is_even: bool = True
    """Whether the cells are evenly spaced. If not, `transform` gives only their directions."""

    def __post_init__(self) -> None:
        if not all(abs(number) < _FARTHEST for number in self.transform or ()):
            raise RefusalError("the raster's position or cell size is NaN, or too large for a map")

    def centers(self, cells: NDArray[Any]) -> NDArray[np.float64] | None:
        """Return the map coordinates (x, y) of N×2 `cells`."""
        return self._points(cells + 0.5) if self.transform and self.is_even else None

    def cell_at(self, x: float, y: float, rows: int, columns: int) -> Cell:
        """Return the cell that holds a point of the map, in a raster of this size."""
        if self.transform is None or not self.is_even:
            raise RefusalError("the maze has no even map coordinates: give a row and a column")
        a, b, c, d, e, f = self.transform
        # A point on a boundary must not hang on how the division rounds.
        row = round((a * (y - f) - d * (x - c)) / self._cell_area(), 9)
        column = round((e * (x - c) - b * (y - f)) / self._cell_area(), 9)
        column = column % columns if self.wraps(rows, columns) else column
        if not (0 <= row <= rows and 0 <= column <= columns):
            raise RefusalError(
                f"x {x:.10g}, y {y:.10g} is outside the raster, which spans "
                + self._extent(rows, columns)
            )
        return min(int(row), rows - 1), min(int(column), columns - 1)

    def check_lines_up(self, other: Georeference, rows: int, columns: int) -> None:
        """Refuse weights at the `other` place, if what both state about their cells differs."""
        if self.transform and other.transform:
            a, b, _, d, e, _ = self.transform
            apart = np.abs(self._corners(rows, columns) - other._corners(rows, columns))
            if (apart > _SLACK * np.hypot([a, d], [b, e])).any():
                theirs, ours = (place._extent(rows, columns) for place in (other, self))
                cause = f"they span {theirs}, and the maze {ours}"
                raise RefusalError(
                    "the weights don't line up with the maze: "
                    + ("their rows or columns run another way" if theirs == ours else cause)
                )
        codes = [place.crs.to_epsg() for place in (other, self) if hasattr(place.crs, "to_epsg")]
        if len({*codes} - {None}) > 1:
            raise RefusalError("the weights are in EPSG:{}, and the maze in EPSG:{}".format(*codes))

    def _points(self, places: NDArray[Any]) -> NDArray[np.float64]:
        a, b, c, d, e, f = self.transform or ()
        rows, columns = places.T
        return np.stack([a * columns + b * rows + c, d * columns + e * rows + f], axis=1)

    def _corners(self, rows: int, columns: int) -> NDArray[np.float64]:
        return self._points(np.array([[0, 0], [0, columns], [rows, 0], [rows, columns]], float))

    def _extent(self, rows: int, columns: int) -> str:
        xs, ys = self._corners(rows, columns).T
        return f"x {xs.min():.10g} to {xs.max():.10g}, y {ys.min():.10g} to {ys.max():.10g}"

    def orient(self, arrows: Bytes) -> None:
        """Turn `arrows` from the map's directions to those of the rows and columns."""
        if self.transform is None:
            return
        a, b, _, d, e, _ = np.sign(self.transform).tolist()
        if self._is_transposed():
            steps = [(b * east, -d * south) for south, east in DIRECTIONS]
        else:
            steps = [(-e * south, a * east) for south, east in DIRECTIONS]
        if sorted(steps) != sorted(DIRECTIONS) or not self._cell_area():
            raise RefusalError("the raster's cells have no size on the map")
        if steps != [*DIRECTIONS]:
            table = np.arange(256, dtype=np.uint8)
            table[:PIT] += np.resize([*map(DIRECTIONS.index, steps)], PIT).astype(np.uint8)
            table[:PIT] -= np.arange(PIT, dtype=np.uint8) % len(DIRECTIONS)
            translate(table, arrows, in_place=True)

    def wraps(self, rows: int, columns: int) -> bool:
        """Tell whether a raster of this size spans 360 degrees of longitude."""
        if self.transform is None:
            return False
        a, b, left, d, e, top = self.transform
        step, count = (b, rows) if self._is_transposed() else (a, columns)
        if count < 2 or not math.isclose(abs(step) * count, 360, abs_tol=abs(step) / 4):
            return False
        if self.crs:
            is_degrees = str(self.crs).lstrip().startswith("GEOG")
            is_globe = bool(getattr(self.crs, "is_geographic", is_degrees))
        else:
            # With no system stated, a corner at (0, 0) is just a grid that was never placed.
            west = min(left, left + step * count)
            south, north = sorted((top, top + e * rows + d * columns))
            is_globe = min(abs(west + 180), abs(west)) <= abs(step) and (west, south) != (0, 0)
            is_globe &= max(-south, north) <= 90 + abs(d + e)
        if is_globe and self._is_transposed():
            raise RefusalError("a raster of the whole globe must have longitude along its rows")
        return is_globe

    def _cell_area(self) -> float:
        """Return the area, which is negative if the rows run south and the columns east."""
        a, b, _, d, e, _ = self.transform or ()
        return a * e - b * d

    def _is_transposed(self) -> bool:
        a, b, _, d, e, _ = self.transform or ()
        return abs(b * d) > abs(a * e)


NOWHERE = Georeference()


def from_header(block: Block) -> Georeference:
    """Return where the header of an ESRI or GRASS grid places it."""
    if not (block.header and block.size):
        return NOWHERE
    rows, columns = block.size
    try:
        if "north" in block.header:
            top, bottom, left, right = map(block.number, ("north", "south", "west", "east"))
            width, height = (right - left) / columns, (top - bottom) / rows
        else:
            width, height = (
                block.number(name if name in block.header else "cellsize") for name in ("dx", "dy")
            )
            left, bottom = (
                block.number(f"{axis}llcenter") - size / 2
                if f"{axis}llcenter" in block.header
                else block.number(f"{axis}llcorner")
                for axis, size in (("x", width), ("y", height))
            )
    except RefusalError:
        return NOWHERE
    return Georeference((width, 0, left, 0, -height, bottom + rows * height))


def from_xarray(array: Any) -> Georeference:
    """Return where the coordinates of an xarray place it. Anything else lies nowhere."""
    if not (hasattr(array, "dims") and hasattr(array, "coords")):
        return NOWHERE
    if hasattr(array, "data_vars"):
        raise TypeError("this is a Dataset: pick one of its variables")
    attributes = {name: getattr(each, "attrs", {}) for name, each in array.coords.items()}
    axes = [
        axis_of(name, attributes[name], array.coords[name]) if name in attributes else None
        for name in array.dims[-2:]
    ]
    systems = (each.get("crs_wkt") for each in attributes.values())
    return from_axes(axes, next(filter(None, systems), None))


def from_axes(axes: Sequence[Axis | None], crs: str | None) -> Georeference:
    """Return where the axes of its rows and of its columns place a grid."""
    if len(axes) < 2 or not any(axes):
        return NOWHERE
    # An axis that isn't stated is the other one, and runs the usual way.
    is_x = not any(axis and axis.is_x for axis in axes)
    row, column = (axis or Axis(is_x, 1 if is_x else -1, 0, False) for axis in axes)
    if row.is_x == column.is_x:
        return NOWHERE
    transform: tuple[float, ...] = column.step, 0, column.edge, 0, row.step, row.edge
    return Georeference(
        transform[3:] + transform[:3] if row.is_x else transform,
        crs,
        is_even=row.is_even and column.is_even,
    )


class Axis(NamedTuple):
    """The map coordinate that changes along a grid's rows, or its columns."""

    is_x: bool
    step: float
    edge: float
    is_even: bool

    def reversed(self, length: int) -> Axis:
        """Return the axis of the same cells, from the other end."""
        return self._replace(step=-self.step, edge=self.edge + length * self.step)


def axis_of(name: Any, attributes: Mapping[str, Any], coordinate: Any) -> Axis | None:
    """Return the axis whose cells have these centers, unless it is neither x nor y."""
    stated = map(attributes.get, ("axis", "standard_name", "units"))
    names = {str(word).lower() for word in (name, *stated)}
    is_x = bool(names & _X_NAMES)
    if not (is_x or names & _Y_NAMES) or len(coordinate) < 2:
        return None
    centers = np.asarray(coordinate, float)
    if is_x and (np.diff(centers) > 0).any() and (np.diff(centers) < 0).any():
        centers = np.unwrap(centers, period=360)  # Longitudes start again at the date line.
    step = float(centers[-1] - centers[0]) / (len(centers) - 1)
    drift = np.abs(centers - np.linspace(centers[0], centers[-1], len(centers))).max()
    return Axis(is_x, step, float(centers[0]) - step / 2, bool(drift <= _SLACK * abs(step)))
