import random
import sys

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from rasterio.control import GroundControlPoint

import squarus as sq
from tests.mazes.reference import NO_DATA, PIT, check

MAZE = [["E", "W", NO_DATA], ["N", "E", PIT]]
GRID = np.array([[1, 16, 255], [64, 1, 0]], np.uint8)
PLACE = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 500_000, 0, -30, 4_000_000)}

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


def raster(path, grid=GRID, mask=None, **profile):
    rows, columns = grid.shape
    profile = {"driver": "GTiff", "count": 1, "dtype": grid.dtype} | profile
    with rasterio.open(path, "w", height=rows, width=columns, **profile) as file:
        file.write(grid, 1)
        if mask is not None:
            file.write_mask(mask)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_text_in_any_unicode(tmp_path, encoding):
    (tmp_path / "maze").write_bytes("→↓\r\n↑←\r\n".encode(encoding))
    check(sq.trace_file(tmp_path / "maze"), [["E", "S"], ["N", "W"]])


def test_npy(tmp_path):
    np.save(tmp_path / "maze.npy", np.asfortranarray(GRID.astype(">i4")))
    check(sq.trace_file(tmp_path / "maze.npy", "esri", nodata=255), MAZE)


def test_a_geotiff_has_its_own_no_data(tmp_path):
    lowest = float(np.finfo(np.float32).min)
    floats = np.where(GRID == 255, lowest, GRID).astype(np.float32)
    check(sq.trace_file(raster(tmp_path / "tag.tif", nodata=255), "esri"), MAZE)
    check(sq.trace_file(raster(tmp_path / "float.tif", floats, nodata=lowest), "esri"), MAZE)
    check(sq.trace_file(raster(tmp_path / "mask.tif", mask=GRID != 255), "esri"), MAZE)


def test_pcraster(tmp_path):
    grid = np.array([[6, 4, 255], [8, 6, 5]], np.uint8)
    source = raster(tmp_path / "ldd.tif", grid, nodata=255, **PLACE)
    with rasterio.open(source, "r+") as file:
        file.update_tags(PCRASTER_VALUESCALE="VS_LDD")
    rasterio.shutil.copy(source, tmp_path / "ldd.map", "PCRaster")
    check(sq.trace_file(tmp_path / "ldd.map", "ldd"), MAZE)


def test_binary_files_on_standard_input(tmp_path, run):
    np.save(tmp_path / "maze.npy", GRID)
    for path in tmp_path / "maze.npy", raster(tmp_path / "maze.tif"):
        result = run("maze", "-", "--coding", "esri", "--nodata", 255, input=path.read_bytes())
        assert result.stdout.startswith("0 of 5 starts escape.")


@pytest.mark.parametrize("show", ["fate", "basin", "steps", "upstream"])
@pytest.mark.parametrize(("name", "driver"), [("in.tif", "GTiff"), ("in.asc", "AAIGrid")])
def test_a_geotiff_keeps_the_place(tmp_path, run, show, name, driver):
    source = raster(tmp_path / name, driver=driver, nodata=255, **PLACE)
    run("maze", source, "--coding", "esri", "--show", show, "-o", tmp_path / "out.tif")
    with rasterio.open(tmp_path / "out.tif") as file:
        assert (file.crs.to_epsg(), file.transform) == (32633, PLACE["transform"])
        assert (file.read(1) == getattr(sq.trace_file(source, "esri"), show)).all()
        assert ((file.read_masks(1) == 0) == (GRID == 255)).all()


def test_an_ascii_grid_placed_by_its_center(tmp_path, run):
    text = "ncols 2\nnrows 1\nxllcenter 10\nyllcenter 20\ndx 2\ndy 4\n1 16"
    result = run("maze", "-", "--coding", "esri", "-o", tmp_path / "out.tif", input=text)
    assert result.stdout.splitlines()[3].split()[-2:] == ["10", "20"]
    with rasterio.open(tmp_path / "out.tif") as file:
        assert file.xy(0, 1) == (12, 20)


def test_control_points_are_kept(tmp_path, run):
    points = [GroundControlPoint(0, 0, 5, 6), GroundControlPoint(2, 3, 7, 8)]
    source = raster(tmp_path / "in.tif", gcps=points, crs="EPSG:4326")
    run("maze", source, "--coding", "esri", "-o", tmp_path / "out.tif")
    with rasterio.open(tmp_path / "out.tif") as file:
        assert [(point.x, point.y) for point in file.gcps[0]] == [(5, 6), (7, 8)]


def test_an_oversized_raster_is_refused_unread(tmp_path):
    size = {"height": 50_000, "width": 50_000, "count": 1, "dtype": "uint8"}
    rasterio.open(tmp_path / "huge.tif", "w", **size, tiled=True, sparse_ok=True).close()
    with pytest.raises(ValueError, match=r"huge\.tif: the maze has 50000x50000 cells"):
        sq.trace_file(tmp_path / "huge.tif", "esri")


def test_other_files_are_refused(tmp_path):
    with pytest.raises(ValueError, match="one band"):
        sq.trace_file(raster(tmp_path / "photo.tif", count=3), "esri")
    for data, message in (b"", "empty"), (b"\x89PNG\r\n\x1a\n\0\0\0\r", "not text, .npy"):
        (tmp_path / "file").write_bytes(data)
        with pytest.raises(ValueError, match=message):
            sq.trace_file(tmp_path / "file")


def test_a_truncated_geotiff_is_refused(tmp_path):
    data = raster(tmp_path / "maze.tif", **PLACE).read_bytes()
    for length in random.Random(4).sample(range(4, len(data)), 20):
        (tmp_path / "maze.tif").write_bytes(data[:length])
        with pytest.raises(ValueError, match="damaged"):
            sq.trace_file(tmp_path / "maze.tif", "esri")


def test_without_rasterio_the_extra_is_named(tmp_path, run, monkeypatch):
    source = raster(tmp_path / "maze.tif")
    monkeypatch.setitem(sys.modules, "rasterio", None)
    result = run("maze", source, "--coding", "esri")
    assert result.exit_code == 2
    assert "geo extra" in result.stderr


def test_one_line_may_stand_in_place_of_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert sq.trace_file("RRD/RDD/ULL").trapped == 9
    assert sq.trace_file(">v/^<").trapped == 4
    assert sq.trace_file("RL").trapped == 2
    (tmp_path / "RL").write_text("LR")
    assert sq.trace_file("RL").escaped == 2


def test_a_grid_that_was_read_can_be_traced(tmp_path):
    (tmp_path / "flow.csv").write_text("1,16\n4,4\n")
    assert sq.trace(sq.read_grids(tmp_path / "flow.csv")[0], "esri").trapped == 2
