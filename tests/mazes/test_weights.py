"""Weights and catchments: exact totals, files that line up, and the reports."""

import json

import numpy as np
import pytest
import rasterio

import squarus as sq
from tests.mazes.test_files import PLACE, raster

FLOW = np.array([[1, 1, 4], [64, 247, 4]], np.uint8)
RAIN = np.array([[1, 2, 3], [10, -9999, 0]], np.int16)
TOTALS = [[11, 13, 16], [10, 0, 16]]
HEADER = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 3999940\ncellsize 30\n"


@pytest.fixture
def flow(tmp_path):
    return raster(tmp_path / "flow.tif", FLOW, **PLACE)


@pytest.mark.parametrize(
    "weights",
    [
        np.full((1, 3), 255, np.uint8),
        np.full((1, 3), 2**31 - 1, np.int32),
        np.array([[2**62, -(2**62), 2**53 + 1]]),
        np.full((1, 3), -(2**63)),
        np.full((1, 3), 2**64 - 1, np.uint64),
        np.ones((1, 3), bool),
        [[-1, 2**63, 10**40 + 1]],
    ],
)
def test_integer_weights_are_exact(weights):
    expected = np.cumsum(np.array(weights, object) + 0).tolist()
    totals = sq.trace("RRR").accumulate(weights)
    assert totals[0].tolist() == expected
    assert totals.dtype == (np.int64 if max(map(abs, expected)) < 2**63 else object)
    assert sq.trace("RRL").accumulate(weights)[0].tolist() == [expected[0], *[expected[2]] * 2]


def test_narrow_floats_add_up_as_float64():
    assert sq.trace("RR").accumulate(np.float32([[2**24, 1]])).tolist() == [[2**24, 2**24 + 1]]


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([[1], [2]], "the weights are 2x1, but the maze is 1x2"),
        ([1, 2], "the weights are 2, but"),
        ([[1, np.nan]], "row 0, column 1 is a start"),
        ([[np.inf, 1]], "row 0, column 0 is a start"),
        (np.ma.masked_equal([[1, 2]], 2), "row 0, column 1 is a start"),
    ],
)
def test_weights_that_do_not_fit_are_refused(weights, message):
    with pytest.raises(sq.RefusalError, match=message):
        sq.trace("RR").accumulate(weights)


@pytest.mark.parametrize("weights", ["rain.tif", [["1", "2"]], [[1, None]], None, [[1j, 1]]])
def test_weights_must_be_numbers(weights):
    with pytest.raises(TypeError, match="numbers"):
        sq.trace("RR").accumulate(weights)


@pytest.mark.parametrize(
    "text",
    [
        "1,2,3\n10,NA,0",
        "Rain:\n1.0 2.0 3.0\n10.0 nan 0.0",
        "1,0;2,0;3,0\n10,0;5,5;0",
        HEADER + "1 2 3\n10 -9999 0",
        HEADER + "1 2 3 10\n-9999 0",
        HEADER + "nodata_value -3.4e+38\n1 2 3\n10 -3.4e38 0",
    ],
)
def test_weights_as_text(tmp_path, flow, text):
    (tmp_path / "rain.txt").write_text(text)
    totals = sq.trace_file(flow, "esri").accumulate(sq.read_weights(tmp_path / "rain.txt"))
    assert totals.tolist() == TOTALS


def test_large_integers_in_text_stay_exact(run, tmp_path):
    (tmp_path / "a.csv").write_text(f"{2**53 + 1},2,{2**64}")
    options = "maze", "RRR", "--weights", tmp_path / "a.csv"
    report = json.loads(run(*options, "--to", "0,1", "--format", "json").stdout)
    assert report == {"row": 0, "column": 1, "cells": 2, "weight": str(2**53 + 3)}
    assert "no array file holds" in run(*options, "-o", tmp_path / "a.npy").stderr


def test_packed_weights_are_unpacked(tmp_path, flow):
    with rasterio.open(raster(tmp_path / "rain.tif", RAIN, nodata=-9999, **PLACE), "r+") as file:
        file.scales = (0.5,)
    totals = sq.trace_file(flow, "esri").accumulate(sq.read_weights(tmp_path / "rain.tif"))
    assert (totals * 2).tolist() == TOTALS


@pytest.mark.parametrize(
    ("profile", "message"),
    [
        ({"transform": rasterio.Affine(30, 0, 500_015, 0, -30, 4e6)}, "x 500015 to 500105"),
        ({"transform": rasterio.Affine(20, 0, 500_000, 0, -20, 4e6)}, "don't line up"),
        ({"transform": rasterio.Affine(30, 0, 500_000, 0, 30, 3_999_940)}, "run another way"),
        ({"crs": "EPSG:32634"}, "EPSG:32634, and the maze in EPSG:32633"),
        ({"nodata": 0}, "row 1, column 2 is a start"),
    ],
)
def test_a_raster_that_does_not_line_up_is_refused(run, tmp_path, flow, profile, message):
    rain = raster(tmp_path / "rain.tif", RAIN, **PLACE | profile)
    result = run("maze", flow, "--coding", "esri", "--weights", rain)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("scale", [1, -1, 0, 0.5])
def test_totals_as_a_geotiff(run, tmp_path, flow, scale):
    rain = raster(tmp_path / "rain.tif", RAIN * scale, **PLACE)
    result = run("maze", flow, "--coding", "esri", "--weights", rain, "-o", tmp_path / "out.tif")
    assert f"has 5 starts with a weight of {16 * scale:g}, and ends at row 1" in result.stdout
    with rasterio.open(tmp_path / "out.tif") as file:
        totals = file.read(1, masked=True)
    assert totals.filled(0).tolist() == (np.array(TOTALS) * scale).tolist()
    assert (totals.mask == (FLOW == 247)).all()


def test_the_catchment_above_a_point(run, tmp_path, flow):
    options = "maze", flow, "--coding", "esri", "--to", "500045.5,3999990", "--xy", "-o"
    result = run(*options, tmp_path / "a.tif")
    assert result.stdout == "3 of 5 starts visit row 0, column 1 (x 500045, y 3999985).\n"
    with rasterio.open(tmp_path / "a.tif") as file:
        assert file.read(1, masked=True).tolist() == [[1, 1, 0], [1, None, 0]]
        assert file.transform == PLACE["transform"]
    run(*options, tmp_path / "a.npy")
    assert np.load(tmp_path / "a.npy").tolist() == [[True, True, False], [True, False, False]]


def test_points_on_the_map(flow):
    maze = sq.trace_file(flow, "esri")
    assert [maze.cell_at(500_000, 4e6), maze.cell_at(500_090, 3_999_940)] == [(0, 0), (1, 2)]
    for x in 499_999, 500_091, np.nan:
        with pytest.raises(sq.RefusalError, match="x 500000 to 500090, y 3999940 to 4000000"):
            maze.cell_at(x, 3_999_990)


def test_python_gives_what_the_command_prints(run, tmp_path, flow):
    report = sq.MazeReport(sq.trace_file(flow, "esri"), start=(500_010, 3_999_950), xy=True)
    options = "maze", flow, "--coding", "esri", "--from", "500010,3999950", "--xy"
    assert f"{report}\n" == run(*options).stdout
    report.save(tmp_path / "a.json")
    assert (
        report.json()
        == (tmp_path / "a.json").read_text()
        == run(*options, "--format", "json").stdout
    )
    assert json.loads(report.json())["steps"] == 5


def test_a_list_of_masked_rows_keeps_its_mask():
    rows = [np.ma.masked_array([1, 1, 1], [0, 1, 0])]
    assert sq.trace(rows, "esri").fate.tolist() == [[1, 0, 1]]
    assert sq.key(rows) == sq.key("#.#")
    with pytest.raises(sq.RefusalError, match="no-data"):
        sq.trace("RRR").accumulate(rows)


def test_totals_past_the_floats_are_refused():
    with pytest.raises(sq.RefusalError, match="too large for float64"):
        sq.trace("RRR").accumulate(np.array([[1e308, 1e308, 0.5]]))
    with pytest.raises(sq.RefusalError, match="too large to draw"):
        sq.MazeReport(sq.trace("RRR"), weights=10**308).draw()


def test_a_walk_has_no_use_for_weights(run, tmp_path):
    (tmp_path / "w.csv").write_text("1,2,3\n")
    assert (
        "no weight" in run("maze", "RRR", "--from", "0,0", "--weights", tmp_path / "w.csv").stderr
    )


@pytest.mark.parametrize("rows", [[["R", "D"], "UL"], [[1, 2], 3]])
def test_rows_of_different_sorts_are_refused(rows):
    with pytest.raises(sq.RefusalError, match="all be text"):
        sq.trace(rows, "esri")


def test_a_report_says_where_its_cells_are_on_the_map(flow):
    maze = sq.trace_file(flow, "esri")
    walk, catchment = sq.MazeReport(maze, start=(0, 1)), sq.MazeReport(maze, to=(0, 1))
    assert str(walk).startswith(
        "From row 0, column 1 (x 500045, y 3999985): escapes in 3 steps, "
        "leaving at row 1, column 2 (x 500075, y 3999955).\n"
    )
    for report in walk, catchment:
        assert json.loads(report.json()).items() >= {("x", 500_045), ("y", 3_999_985)}


def test_a_weight_that_may_have_thousands_is_refused(tmp_path):
    (tmp_path / "rain.csv").write_text('950,"1,200"\n')
    with pytest.raises(sq.RefusalError, match=r"'1,200' may be 1200, or 1\.2"):
        sq.read_weights(tmp_path / "rain.csv")
