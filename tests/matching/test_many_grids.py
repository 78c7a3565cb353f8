import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import squarus as sq
from squarus.matching import many_keys, mosaics
from squarus.shapes.kinds import MATCH_KINDS
from tests import key_reference as plain


@settings(max_examples=40)
@given(
    st.lists(plain.grids(9, (1, 2)), min_size=2, max_size=6),
    st.sampled_from([0, 2, -1]),
    st.sampled_from([30, 10**6]),
    st.booleans(),
)
def test_a_census_of_many_grids_is_that_of_each(grids, background, room, as_stack):
    grids = [grid.astype(np.uint8) for grid in grids]
    given = np.array([np.resize(grid, (5, 6)) for grid in grids]) if as_stack else grids
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mosaics, "_CELLS_A_MOSAIC", room)
        found = sq.census(given, 8, background=background)
    each = [sq.census(grid, 8, background=background) for grid in given]
    assert [*found.objects] == [placed for one in each for placed in one.objects]
    assert found.grids.tolist() == [n for n, one in enumerate(each) for _ in one.objects]
    for number, (labels, one) in enumerate(zip(found.labels, each, strict=True)):
        before = np.count_nonzero(found.grids < number)
        assert np.array_equal(labels, np.where(one.labels, one.labels + before, 0))


@given(plain.grids(10, (1, 2)), st.integers(1, 5))
def test_min_size_hides_only_the_small_objects(grid, least):
    found = sq.census(grid, colors=True, min_size=least)
    assert [*found.objects] == [o for o in sq.census(grid, colors=True).objects if o.size >= least]
    assert found.sizes.tolist() == [placed.size for placed in found.objects]
    for label, placed in enumerate(found.objects, 1):
        assert placed.cells == set(plain.cells_of(found.labels == label))


@pytest.mark.parametrize("kind", MATCH_KINDS)
@pytest.mark.parametrize("odd_one", ["1x1-8", "0x0", "1X2-C-12", " 1x1-8\n", "1x1000-z0"])
def test_keys_in_batches_are_those_of_each(both_ways, kind, odd_one, monkeypatch):
    monkeypatch.setattr(many_keys, "_SHAPES_A_BATCH", 70)
    random = np.random.default_rng(0)
    grids = [plain.random_grid(random, *random.integers(3, 12, 2)) for _ in range(25)]
    keys = [sq.key(grid, "fixed") for grid in grids if grid.any()]
    shapes = [odd_one, *grids, *keys, *sq.unique(grids, "fixed").shapes, *map(sq.Shape, grids)]
    expected = [plain.key(plain.cells_of(sq.Shape(shape)), kind) for shape in shapes]
    assert [*many_keys.keys_of(iter(shapes), kind, False)] == expected


def test_a_batch_survives_a_reused_array_and_refuses_a_bad_key(both_ways):
    def growing(row):
        for length in range(100):
            row[0, length] = True
            yield row

    assert len(sq.ShapeSet(growing(np.zeros((1, 100), bool)))) == 100
    with pytest.raises(sq.RefusalError, match="2x2-c"):
        sq.ShapeSet(["1x1-8"] * 100 + ["2x2-c"])


def test_a_report_names_files_by_what_tells_them_apart(run, tmp_path):
    paths = [tmp_path / name for name in ("long/a/one.txt", "long/b/one.txt", "other/c/two.txt")]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.write_text("##\n")
    found = sq.unique([*map(sq.read_grids, paths)])
    assert ": a/one.txt, b/one.txt, two.txt\n" in run("unique", *paths).stdout
    assert sq.Report(found).text() == run("unique", *paths).stdout
    sq.save(found, tmp_path / "report.json")
    [shape] = json.loads((tmp_path / "report.json").read_text())["shapes"]
    assert [place["source"] for place in shape["places"]] == [*map(str, paths)]


def test_a_report_names_a_grid_once_for_its_objects():
    found = sq.census([np.array([[1, 0, 1]]), np.array([[0, 0, 1]])])
    assert ": [0] (0, 0), (0, 2), [1] (0, 2)\n" in str(sq.Report(found))


def test_the_census_of_a_long_file_can_be_pickled(tmp_path):
    (tmp_path / "a.keys").write_text("1x2-c\n" * 1000)
    found = pickle.loads(pickle.dumps(sq.census(sq.read_grids(tmp_path / "a.keys"))))
    assert found.names.short(999) == "line 1000"


def test_each_input_of_a_task_stands_beside_its_output(tmp_path):
    one = [[1, 0, 1]]
    task = {"train": [{"output": one, "input": one}], "test": [{"input": one}, {"input": one}]}
    Path(tmp_path, "task.json").write_text(json.dumps(task))
    grids = sq.read_grids(tmp_path / "task.json")
    for sheet in sq.draw_files(grids, names=True), sq.Report(sq.census(grids)).draw(as_grid=True):
        captions = [figure.caption for figure in sheet.figures]
        assert captions == [
            "train[0].input",
            "train[0].output",
            "test[0].input",
            "",
            "test[1].input",
        ]
        assert (sheet.columns, "test[1].input" in sheet.svg()) == (2, True)


def test_integers_are_not_rounded_to_join_floats():
    grids = [np.array([[2**53 + 1, 0, 0]]), np.array([[0.5, 0, 0]])]
    assert sq.census(grids).colors.tolist() == [2**53 + 1, 0.5]
    with pytest.raises(sq.RefusalError, match="exactly"):
        sq.unique(grids, tiles=True)


def test_a_background_that_no_grid_can_hold():
    assert len(sq.census([np.ones((1, 3), int)] * 2, background=10**20).objects) == 2
