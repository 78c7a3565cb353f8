"""North is the map's north, and the whole globe wraps."""

import itertools
from types import MappingProxyType, SimpleNamespace

import netCDF4
import numpy as np
import pytest
import rasterio
import rasterio.shutil

import squarus as sq
from squarus.mazes.arrows import DIRECTIONS
from tests.mazes.test_files import PLACE, raster

pytestmark = pytest.mark.usefixtures("_either_form")


class DataArray(SimpleNamespace):
    """As much of xarray's class as Squarus looks at."""

    def __array__(self, dtype=None, copy=None):
        return self.values


def flow(seed, rows=6, columns=8):
    return 2 ** np.random.default_rng(seed).integers(8, size=(rows, columns))


@pytest.mark.parametrize("motion", sq.Motion)
def test_an_xarray_may_lie_any_way(motion):
    grid = flow(1)
    grid[2, 3] = 99
    y, x = (motion.move(axis) for axis in np.mgrid[6:0:-1, 0:8])
    coords = {"x": x[:, 0], "y": y[0]} if motion.transposes else {"y": y[:, 0], "x": x[0]}
    array = DataArray(
        values=motion.move(grid), dims=(*coords,), coords=coords, attrs={"nodata": 99}
    )
    expected = sq.trace(grid, "esri", nodata=99).upstream
    assert np.array_equal(sq.trace(array, "esri").upstream, motion.move(expected))
    row, column = sq.trace(array, "esri").cell_at(5.2, 1.9)
    assert (x[row, column], y[row, column]) == (5, 2)


def test_one_axis_marked_by_its_attributes_gives_north():
    class Coordinate(list):
        attrs = MappingProxyType({"axis": "Y"})

    grid = flow(3)
    coords = {"rlat": Coordinate(range(6))}
    array = DataArray(values=grid[::-1], dims=("rlat", "rlon"), coords=coords, attrs={})
    assert np.array_equal(sq.trace(array, "esri").upstream[::-1], sq.trace(grid, "esri").upstream)


@pytest.mark.parametrize(
    ("driver", "name"),
    [
        ("EHdr", "a.bil"),
        ("SAGA", "a.sdat"),
        ("RST", "a.rst"),
        ("HFA", "a.img"),
        ("netCDF", "a.nc"),
        ("PCRaster", "a.map"),
    ],
)
def test_each_driver_serves_mazes_and_shapes(tmp_path, driver, name):
    grid = flow(4).astype(np.float32)
    raster(tmp_path / "a.tif", grid, nodata=-9999, **PLACE)
    rasterio.shutil.copy(tmp_path / "a.tif", tmp_path / name, driver)
    maze = sq.trace_file(tmp_path / name, "esri")
    assert np.array_equal(maze.upstream, sq.trace(grid, "esri").upstream)
    assert maze.cell_at(500_040, 3_999_930) == (2, 1)
    assert np.array_equal(sq.read_grid(tmp_path / name), grid)


def test_an_xarray_of_weights_must_lie_as_the_maze_does():
    def array(values, y):
        return DataArray(values=values, dims=("y", "x"), coords={"y": y, "x": [0, 1]}, attrs={})

    maze, rain = sq.trace(array(np.full((3, 2), 4), [2, 1, 0]), "esri"), np.ones((3, 2))
    assert maze.accumulate(array(rain, [2, 1, 0]))[:, 0].tolist() == [1, 2, 3]
    with pytest.raises(sq.RefusalError, match="run another way"):
        maze.accumulate(array(rain, [0, 1, 2]))
    with pytest.raises(sq.RefusalError, match="no even map coordinates"):
        sq.trace(array(np.full((3, 2), 4), [9, 1, 0]), "esri").cell_at(0, 1)


@pytest.mark.parametrize("driver", ["GTiff", "EHdr"])
def test_a_raster_from_south_to_north_keeps_its_layout(tmp_path, driver):
    grid, path = flow(2).astype(np.uint8), tmp_path / "flow.bil"
    step = 1 if driver == "GTiff" else -1
    place = rasterio.Affine(30, 0, 100, 0, 30 * step, 100)
    with rasterio.open(path, "w", driver, 8, 6, 1, transform=place, dtype="uint8") as file:
        file.write(grid[::-step], 1)
    expected = sq.trace(grid, "esri").upstream[::-step]
    assert np.array_equal(sq.trace_file(path, "esri").upstream, expected)


@pytest.mark.parametrize("columns", [2, 3, 8])
def test_walks_go_around_the_globe(columns):
    for seed in range(30):
        grid = flow(seed, 4, columns)
        header = (
            f"ncols {columns}\nnrows 4\nxllcorner -180\nyllcorner -90\ndx {360 / columns}\ndy 45\n"
        )
        maze = sq.trace(header + " ".join(map(str, grid.flat)), "esri")
        upstream = np.zeros_like(grid)
        for cell in np.ndindex(grid.shape):
            walk = []
            while 0 <= cell[0] < 4 and cell not in walk:
                walk.append(cell)
                upstream[cell] += 1
                down, right = DIRECTIONS[int(grid[cell]).bit_length() - 1]
                cell = cell[0] + down, (cell[1] + right) % columns
            assert list(maze.path(*walk[0])) == walk
            assert (maze.fate[walk[0]] == sq.Fate.TRAPPED) == (cell in walk)
        assert np.array_equal(maze.upstream, upstream)
        assert [maze.catchment(*cell).sum() for cell in np.ndindex(grid.shape)] == [*upstream.flat]
    assert maze.cell_at(181, 80) == maze.cell_at(-179, 80) == (0, 0)


def test_a_coding_may_be_eight_numbers():
    grid = np.random.default_rng(3).integers(8, size=(5, 5))
    for coding in [2, 3, 4, 5, 6, 7, 0, 1], "2,3,4,5,6,7,0,1", "saga":
        assert np.array_equal(
            sq.trace(grid, coding).arrows, sq.trace(2 ** ((grid - 2) % 8), "esri").arrows
        )


def netcdf(path, grids, coordinates):
    with netCDF4.Dataset(path, "w") as file:
        for name, centers in coordinates.items():
            file.createDimension(name, len(centers))
            file.createVariable(name, "f8", [name])[:] = centers
        for name, grid in grids.items():
            file.createVariable(name, grid.dtype, list(coordinates))[:] = grid
    return path


@pytest.mark.parametrize("names", [("y", "x"), ("lat", "lon"), ("Latitude", "LON")])
@pytest.mark.parametrize("motion", list(sq.Motion))
def test_netcdf_is_turned_north_up_however_it_is_stored(tmp_path, names, motion):
    grid = flow(5).astype(np.uint8)
    ys, xs = map(motion.move, np.meshgrid(47.5 - np.arange(6), 7.5 + np.arange(8), indexing="ij"))
    axes = {names[1]: xs[:, 0], names[0]: ys[0]}
    if not motion.transposes:
        axes = {names[0]: ys[:, 0], names[1]: xs[0]}
    maze = sq.trace_file(netcdf(tmp_path / "a.nc", {"flow": motion.move(grid)}, axes), "esri")
    assert np.array_equal(maze.upstream, sq.trace(grid, "esri").upstream)
    assert maze.cell_at(8.2, 45.9) == (2, 1)


def test_netcdf_with_several_variables_or_no_north(tmp_path):
    grids = {"flow": np.array([[1, 255], [64, 64]], np.uint8), "rain": np.full((2, 2), 0.5)}
    path = netcdf(tmp_path / "a.nc", grids, {"y": [1, 0], "x": [0, 1]})
    with pytest.raises(sq.RefusalError, match=r"one of its rasters \(flow, rain\)"):
        sq.trace_file(path, "esri")
    assert (
        sq.trace_file(f"{path}:flow", "esri").accumulate(sq.read_weights(f"{path}:rain"))[0, 1] == 2
    )
    with pytest.raises(sq.RefusalError, match="north isn't known"):
        sq.trace_file(f"{netcdf(path, grids, {'i': [0, 1], 'j': [0, 1]})}:flow", "esri")


def test_a_raster_holds_its_own_corners():
    for size, cell in itertools.product(range(1, 9), (0.1, 0.3, 1 / 120)):
        header = f"ncols {size}\nnrows {size}\nxllcorner 7.5\nyllcorner 47.5\ncellsize {cell}\n"
        maze = sq.trace(header + ("1 " * size + "\n") * size, "esri")
        assert maze.cell_at(7.5, 47.5) == (size - 1, 0)
        assert maze.cell_at(7.5 + size * cell, 47.5 + size * cell) == (0, size - 1)
