import csv
import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import squarus as sq
from squarus.matching import erosion, placements
from squarus.shapes.kinds import MATCH_KINDS
from tests import key_reference as plain

pytestmark = pytest.mark.usefixtures("both_ways")


def slowly(shape, grid, kind, colors):
    """Return the set of cells of each placement."""
    filled = plain.cells_of(grid, colors)
    images = [plain.moved(plain.cells_of(shape, colors), m) for m in plain.KIND_MOTIONS[kind]]
    return {
        frozenset((row + r, column + c) for r, c in image)
        for image in images
        for row, column in np.ndindex(grid.shape)
        if all(filled.get((row + r, column + c)) == value for (r, c), value in image.items())
    }


def check(shape, grids, kind="free", colors=False):
    found = sq.find(shape, grids, kind, colors)
    expected = {(n, cells) for n, g in enumerate(grids) for cells in slowly(shape, g, kind, colors)}
    assert len(found) == len(expected)
    assert {(each.grid, each.cells) for each in found} == expected
    corners = [(each.grid, each.row, each.column) for each in found]
    assert corners == sorted(corners) == [*zip(found.grids, found.rows, found.columns, strict=True)]
    for each, motion in zip(found[:40], found.motions, strict=False):
        assert each.motion is motion is sq.match(sq.Shape(shape, True), each.shape, kind, colors)
    return found


@settings(max_examples=60)
@given(
    plain.grids(4, (1, 1, 1, 2)),
    st.lists(plain.grids(9, (1, 1, 1, 2)), min_size=1, max_size=3),
    st.sampled_from(MATCH_KINDS),
    st.booleans(),
)
def test_small_grids_agree_with_the_reference(shape, grids, kind, colors):
    assume(shape.any())
    check(np.pad(shape, 1), grids, kind, colors)


@pytest.mark.parametrize("size", [(1, 70), (2, 9), (5, 13), (12, 3)])
@pytest.mark.parametrize("colors", [False, True])
@pytest.mark.parametrize("cost_of_call", [1, 10**9])
def test_long_runs_across_words(size, colors, cost_of_call, monkeypatch):
    monkeypatch.setattr(erosion, "_COST_OF_CALL", cost_of_call)
    monkeypatch.setattr(placements, "_WORDS_A_STEP", 3)
    grid = np.random.default_rng(size).choice(3, (13, 131), p=[0.08, 0.85, 0.07])
    assert check(grid[: size[0], 60 : 60 + size[1]], [grid], colors=colors)


def test_a_large_shape_is_found_where_it_was_planted():
    random = np.random.default_rng(0)
    grid, sprite = random.integers(1, 200, (300, 300)), random.integers(0, 200, (40, 70))
    grid[5:75, 250:290], grid[200:240, 3:73] = np.rot90(sprite), sprite
    grid[100:140, 100:170] = sprite
    grid[139, 169] += 1
    found = [(*each[:2], each.motion.name) for each in sq.find(sprite, grid, colors=True)]
    assert found == [(5, 250, "TURN_COUNTERCLOCKWISE"), (200, 3, "IDENTITY")]


def test_a_shape_with_a_gap_stays_within_one_grid_of_a_stack():
    assert len(sq.find("#/./#", np.ones((5, 2, 2)), "fixed")) == 0


def test_colors_are_compared_exactly():
    assert not sq.find([[257]], np.ones((2, 3), np.uint8), colors=True)
    assert not sq.find([[2**53 + 1]], np.full((1, 1), 2.0**53), colors=True)
    assert len(sq.find([[2.0]], [[2, 3, 2]], colors=True)) == 2


def test_the_result_can_be_pickled():
    assert pickle.loads(pickle.dumps(sq.find("##", "###")))[-1].cells == {(0, 1), (0, 2)}


def test_the_command(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("=a.txt").write_text("12.\n.21\n")
    assert run("find", "##./.##", "=a.txt").stdout == "1 placement\n(0, 0): no turn or mirror\n"
    assert run("find", "S4", "=a.txt", "--kind", "one-sided", "--count").stdout == "0\n"
    assert run("find", "1x2-c-12", "=a.txt", "=a.txt", "--colors", "--count").stdout == "4\n"
    assert run("find", "##", "=a.txt", "--background", 1, "--count").stdout == "3\n"
    assert run("find", "##", "=a.txt", "-o", "a.json").exit_code == 0
    found = json.loads(Path("a.json").read_text())
    rows = list(csv.reader(io.StringIO(run("find", "##", "=a.txt", "--format", "csv").stdout)))
    assert found["count"] == len(found["placements"]) == len(rows) - 1 == 3
    assert [*found["placements"][1].values()] == ["=a.txt", 0, 1, "turn 90 degrees clockwise"]
    assert rows[2] == ["'=a.txt", "0", "1", "turn 90 degrees clockwise"]
    assert "no cells" in run("find", "0x0", "=a.txt").stderr


def test_scattered_cells_are_never_taken_for_a_grid(run, tmp_path):
    shape, task = tmp_path / "shape.json", tmp_path / "task.json"
    shape.write_text("[[0,0],[1,1],[2,2]]")
    task.write_text('{"input": [[1,1,0,0],[1,1,0,0],[0,0,1,0],[0,0,0,1]]}')
    assert "may be a list of cells" in run("find", shape, task).stderr
    assert run("find", shape, task, "--count", "--read-as", "cells").stdout == "2\n"
    assert run("find", shape, task, "--count", "--read-as", "table").stdout == "1\n"
    with pytest.raises(sq.RefusalError, match="may be a list of cells"):
        sq.find([[0, 0], [1, 1], [2, 2]], "###/###/###")


def test_no_placements_equal_an_empty_list():
    assert sq.find("##", "#.") == []
