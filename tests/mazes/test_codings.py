import random

import numpy as np
import pytest

import squarus as sq
from tests.mazes.reference import COMPASS, NO_DATA, PIT, check

# Each tool's own diagram, row by row around the center.
AROUND = ["NW", "N", "NE", "W", PIT, "E", "SW", "S", "SE"]
DIAGRAMS = {
    "esri": [32, 64, 128, 16, 0, 1, 8, 4, 2],
    "ldd": [7, 8, 9, 4, 5, 6, 1, 2, 3],
    "taudem": [4, 3, 2, 5, None, 1, 6, 7, 8],
    "grass": [3, 2, 1, 4, 0, 8, 5, 6, 7],
    "whitebox": [64, 128, 1, 32, 0, 2, 16, 8, 4],
}


@pytest.mark.parametrize("coding", DIAGRAMS)
@pytest.mark.parametrize("dtype", ["u1", "i2", ">u2", "i4", "u8", "f2", "f4", "f8", object])
def test_each_coding_in_each_type(coding, dtype):
    pairs = zip(AROUND, DIAGRAMS[coding], strict=True)
    codes = {point: code for point, code in pairs if code is not None} | {NO_DATA: 99}
    chance = random.Random(1)
    maze = [chance.choices([*codes], k=9) for _ in range(8)]
    grid = np.array([[codes[cell] for cell in row] for row in maze], dtype)
    check(sq.trace(grid, coding, nodata=99), maze)
    if dtype is not object:
        check(sq.trace(np.asfortranarray(grid), coding, nodata=99), maze)
        check(sq.trace(np.ma.masked_equal(grid[None], 99), coding), maze)


@pytest.mark.parametrize(
    "grid",
    [
        np.array([[1, -1, -9, 128]], np.int16),
        np.array([[1, 255, 247, 128]], np.uint8),
        np.array([[1, -1, -9, -128]], np.int8),
        [[1, 0, float("nan"), 128]],
        [[1, 0, None, 128]],
    ],
)
def test_pits_and_no_data_of_merit(grid):
    check(sq.trace(grid, "esri"), [["E", PIT, NO_DATA, "NE"]])


def test_ldd_has_its_own_no_data():
    check(sq.trace([[6, 255]], "ldd"), [["E", NO_DATA]])


@pytest.mark.parametrize("value", [0, 255])
def test_a_named_no_data_value_wins_over_a_pit(value):
    check(sq.trace(np.array([[1, value]], np.uint8), "esri", nodata=value), [["E", NO_DATA]])


def test_a_negative_grass_direction_leaves_at_once():
    maze = sq.trace([[8, -8, 4]], "grass")
    assert (maze.escaped, maze.steps.tolist()) == (3, [[2, 1, 2]])


@pytest.mark.parametrize(
    ("grid", "advice"),
    [
        ([[1, 128]], "fit: esri, whitebox."),
        ([[3, 8]], "fit: ldd, taudem, grass."),
        ([[9, 5]], "fit: ldd."),
        ([[1, 2]], "fit: esri, ldd, taudem, grass, whitebox."),
        ([[1, -9999]], "No coding fits: row 0, column 1 holds -9999"),
    ],
)
def test_numbers_never_choose_their_coding(grid, advice):
    with pytest.raises(ValueError, match=advice):
        sq.trace(grid)


@pytest.mark.parametrize("value", [3, 1.5, 1 + 1e-12, 257, -255, 2**32 + 1, 1e300, -128, np.inf])
def test_a_stray_number_is_placed(value):
    with pytest.raises(ValueError, match=r"row 1, column 0 holds .* the esri coding doesn't have"):
        sq.trace([[1, 1], [value, 1]], "esri")


def test_a_stray_number_is_placed_in_a_later_block():
    grid = np.ones((500, 500), np.int16)
    grid[400, 7] = 3
    with pytest.raises(ValueError, match="row 400, column 7 holds 3"):
        sq.trace(grid, "esri")


@pytest.mark.parametrize(
    ("maze", "message"),
    [
        ([], "empty"),
        (np.zeros((0, 3)), "empty"),
        ([1, 2], "two dimensions"),
        (np.ones((2, 2, 2)), "two dimensions"),
        ([[True]], "not values of type bool"),
        ([[1, 1], [1]], "row 1, column 1: the row's length is 1,"),
        ([["R", ""], ["R", ""]], "row 0, column 1"),
        (np.ma.masked_equal([["R", "L"]], "L"), "masked"),
    ],
)
def test_other_arrays_are_refused(maze, message):
    with pytest.raises(ValueError, match=message):
        sq.trace(maze, "esri")


def test_wrong_arguments():
    with pytest.raises(TypeError, match="trace_file reads files"):
        sq.trace(None)
    with pytest.raises(TypeError, match="nodata must be a number"):
        sq.trace([[1]], "esri", nodata="9")
    with pytest.raises(ValueError, match="coding must be one of esri"):
        sq.trace([[1]], "d8")


def test_grids_of_letters():
    for maze in ["RD", "UL"], [["R", "D"], ["U", "L"]], np.array([[b"R", b"D"], [b"U", b"L"]]):
        check(sq.trace(maze), [["E", "S"], ["N", "W"]])
    check(sq.trace([[point] for point in COMPASS]), [[point] for point in COMPASS])
