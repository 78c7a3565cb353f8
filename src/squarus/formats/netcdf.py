"""NetCDF files. GDAL would guess their orientation, so they go by their coordinates instead."""

import io
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from squarus.formats.netcdf_header import check_classic_header
from squarus.mazes.georeference import Axis, Georeference, axis_of, from_axes
from squarus.refusals import RefusalError
from squarus.shapes.grids import stated_no_data


def read_netcdf(
    source: Path | bytes, variable: str | None, check_size: Callable[[int, int], None]
) -> tuple[Any, Georeference]:
    """Return a masked grid with north at its top and west at its left, and where it lies."""
    try:
        import netCDF4
    except ModuleNotFoundError:
        raise ModuleNotFoundError(
            "NetCDF needs netCDF4: install Squarus with its geo extra"
        ) from None
    name, memory = ("memory", source) if isinstance(source, bytes) else (source.absolute(), None)
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as stored:
            check_classic_header(stored)
        with netCDF4.Dataset(name, memory=memory) as file:
            # The library would also hide 255, which is a pit in some codings.
            file.set_auto_maskandscale(False)
            return _placed_grid(file, _chosen(file, variable), check_size)
    except RefusalError:
        raise
    except (OSError, RuntimeError, ValueError, TypeError, AttributeError, LookupError) as error:
        raise RefusalError(f"the raster is damaged: {getattr(error, 'strerror', error)}") from None


def _chosen(file: Any, variable: str | None) -> Any:
    bounds = {getattr(each, "bounds", None) for each in file.variables.values()}
    names = [name for name, each in file.variables.items() if each.ndim > 1 and name not in bounds]
    if not names:
        raise RefusalError("it holds no variable of two dimensions")
    if variable not in names and (variable or names[1:]):
        raise RefusalError(
            f"name one of its rasters ({', '.join(names)[:200]}) after a colon, as in FILE.nc:NAME"
        )
    return file.variables[variable or names[0]]


def _axis(file: Any, dimension: str) -> Axis | None:
    found = file.variables.get(dimension)
    return None if found is None else axis_of(dimension, vars(found), _values(found))


def _values(variable: Any) -> Any:
    stored, stated = np.asarray(variable[...]), vars(variable)
    # With no _FillValue, a missing cell holds its type's default. A byte has no value to spare.
    default = variable.get_fill_value() if stored.itemsize > 1 else None
    mask = np.isin(stored, stated_no_data({"_FillValue": default, **stated}))
    if stored.dtype.kind == "i" and str(stated.get("_Unsigned")).lower() == "true":
        stored = stored.view(stored.dtype.str.replace("i", "u"))
    scale, offset = stated.get("scale_factor", 1), stated.get("add_offset", 0)
    if (scale, offset) != (1, 0):
        stored = stored * np.float64(scale) + offset
    return np.ma.masked_array(stored, mask)


def _placed_grid(
    file: Any, variable: Any, check_size: Callable[[int, int], None]
) -> tuple[Any, Georeference]:
    if math.prod(variable.shape[:-2]) != 1 or np.dtype(variable.dtype).kind not in "iuf":
        raise RefusalError(f"{variable.name} must be one grid of numbers, but is {variable.shape}")
    check_size(*variable.shape[-2:])
    y, x = (_axis(file, dimension) for dimension in variable.dimensions[-2:])
    grid = _values(variable).reshape(variable.shape[-2:])
    if (y and y.is_x) or (x and not x.is_x):
        grid, y, x = grid.T, x, y
    if (len(grid) > 1 and not (y and not y.is_x)) or (x and not x.is_x):
        raise RefusalError("it has no coordinate y or latitude, so its north isn't known")
    if y and y.step > 0:
        grid, y = grid[::-1], y.reversed(grid.shape[0])
    if x and x.step < 0:
        grid, x = grid[:, ::-1], x.reversed(grid.shape[1])
    mapping = file.variables.get(getattr(variable, "grid_mapping", None))
    crs = getattr(mapping, "crs_wkt", None) or getattr(mapping, "spatial_ref", None)
    return grid, from_axes([y, x], crs and str(crs))
