"""The libraries make up what a damaged raster lacks, so Squarus must refuse it first."""

import netCDF4
import numpy as np
import pytest
import rasterio

import squarus as sq
from tests.mazes.test_files import PLACE, raster

FLOW = np.array([[1, 1, 4], [64, 16, 4]], np.int32)
UPSTREAM = [[3, 4, 5], [2, 1, 6]]


@pytest.fixture(params=["CLASSIC", "64BIT_OFFSET", "64BIT_DATA"])
def classic(request, tmp_path):
    def write(rows=2):
        with netCDF4.Dataset(tmp_path / "a.nc", "w", format=f"NETCDF3_{request.param}") as file:
            file.title, file.levels = "A river", np.int16([1, 2, 3])
            for name, length, centers in ("y", rows, [1, 0]), ("x", 3, [0, 1, 2]):
                file.createDimension(name, length)
                file.createVariable(name, "f8", [name])[:] = centers
            file.createVariable("flow", "i4", ["y", "x"])[:] = FLOW
        return tmp_path / "a.nc"

    return write


@pytest.mark.parametrize("rows", [2, None], ids=["fixed", "unlimited"])
def test_netcdf_that_is_cut_short(classic, rows):
    path = classic(rows)
    assert sq.trace_file(path, "esri").upstream.tolist() == UPSTREAM
    whole = path.read_bytes()
    for length in range(4, len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(sq.RefusalError, match="cut short"):
            sq.trace_file(path, "esri")


def test_netcdf_with_a_huge_number_anywhere(classic):
    path = classic()
    whole = path.read_bytes()
    for place in range(4, len(whole), 4):
        path.write_bytes(whole[:place] + b"\x20" + whole[place + 1 :])
        try:
            assert sq.read_weights(path).array.shape == (2, 3)
        except sq.RefusalError:
            continue


@pytest.mark.parametrize("file_format", ["NETCDF3_CLASSIC", "NETCDF4"])
@pytest.mark.parametrize("dtype", ["i2", "f4"])
def test_netcdf_without_a_fill_value_has_the_default(tmp_path, file_format, dtype):
    with netCDF4.Dataset(tmp_path / "a.nc", "w", format=file_format) as file:
        file.createDimension("y", 1)
        file.createDimension("x", 2)
        file.createVariable("rain", dtype, ["y", "x"])[:] = np.ma.masked_equal([[5, 0]], 0)
    assert sq.read_weights(tmp_path / "a.nc").array.tolist() == [[5, None]]


@pytest.mark.parametrize(
    ("name", "profile"),
    [
        ("a.bil", {"driver": "EHdr"}),
        ("a.sdat", {"driver": "SAGA"}),
        ("a.map", {"driver": "PCRaster", "PCRASTER_VALUESCALE": "VS_NOMINAL"}),
    ],
)
def test_an_uncompressed_raster_that_is_cut_short(tmp_path, name, profile):
    path = raster(tmp_path / name, FLOW, **PLACE, **profile)
    assert sq.trace_file(path, "esri").upstream.tolist() == UPSTREAM
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(sq.RefusalError, match="too short for its 2x3 cells"):
        sq.trace_file(path, "esri")


@pytest.mark.parametrize("left", [np.nan, np.inf, 1e308])
def test_a_position_that_is_on_no_map(tmp_path, left):
    path = raster(tmp_path / "a.tif", FLOW, transform=rasterio.Affine(30, 0, left, 0, -30, 0))
    with pytest.raises(sq.RefusalError, match="too large for a map"):
        sq.read_weights(path)
