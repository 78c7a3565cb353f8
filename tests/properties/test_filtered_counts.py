"""Counts with filters: against the reference, one method against the other, and published."""

import itertools
import logging
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import squarus as sq
from squarus.counting.family_sums import MOTION_NAMES
from squarus.listing import enumeration
from squarus.listing.tally import Tally
from squarus.properties import table
from squarus.properties.methods import Sweeping, Visiting, method_for
from squarus.shapes.kinds import KINDS, SYMMETRY_CLASSES
from tests import published, reference
from tests.listing.properties import passing

EITHER = None, True, False
FAMILIES = [{}, {"holes": False}, {"holes": True}, {"trees": True}, {"trees": False}]
REFERENCE_MOTIONS = {name: name for name in MOTION_NAMES} | {"axis": "other-axis"}


def method(*arguments, **options):
    return method_for(sq.PolyominoCounts(*arguments, **options)._question)


def assert_methods_agree(monkeypatch, sizes, *arguments, **options):
    assert method(sizes, *arguments, **options) is Sweeping
    counts = sq.PolyominoCounts(sizes, *arguments, **options)
    swept = counts._answer(counts._question)
    with monkeypatch.context() as patch:
        patch.setattr(table, "method_for", lambda question: Visiting)
        assert counts._answer(counts._question) == swept


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("within", [None, (3, 4), (4, 3), (2, 8)])
@pytest.mark.parametrize("symmetry", [None, *SYMMETRY_CLASSES])
def test_filters_combine(kind, within, symmetry):
    sizes = range(0, 9, 4) if symmetry else range(9)
    for holes, trees in itertools.product(EITHER, EITHER):
        filters = {"holes": holes, "trees": trees, "within": within, "symmetry": symmetry}
        wanted = {size: len(passing(size, kind, **filters)) for size in sizes}
        assert sq.counts(sizes, kind, **filters) == wanted


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("by", ["holes", "perimeter", "box", "symmetry"])
@pytest.mark.parametrize(
    "filters", [{}, {"trees": True}, {"within": (4, 3), "holes": True}, {"symmetry": "axis"}]
)
def test_tables_equal_the_reference(kind, by, filters):
    tables = sq.PolyominoCounts(range(9), kind, by=by, double_check=True, **filters).tables()
    for size, found in tables.items():
        assert Counter(found) == Counter(getattr(s, by) for s in passing(size, kind, **filters))
        assert list(found) == (list(SYMMETRY_CLASSES) if by == "symmetry" else sorted(found))
    assert sq.count_by(8, by, kind, **filters) == tables[8]


@pytest.mark.parametrize(
    "filters", [{}, {"trees": True}, {"within": (8, 4)}, {"within": (4, 3), "symmetry": "axis"}]
)
def test_one_run_counts_every_kind(filters):
    tables = sq.PolyominoCounts(range(9), by="kind", **filters).tables()
    assert tables == {n: {k: len(passing(n, k, **filters)) for k in KINDS} for n in range(9)}


@pytest.mark.parametrize("motion", MOTION_NAMES)
@pytest.mark.parametrize(
    "filters",
    [*FAMILIES, {"within": (3, 4)}, {"symmetry": "axis"}, {"symmetry": "axis", "within": (5, 2)}],
)
def test_unchanged_counts_equal_the_reference(motion, filters):
    for size in (0, 7, 8):
        shapes = [shape.cells for shape in passing(size, "fixed", **filters)]
        wanted = sum(reference.moved(s, REFERENCE_MOTIONS[motion]) == s for s in shapes)
        assert sq.count_unchanged(size, motion, double_check=True, **filters) == wanted


@pytest.mark.parametrize("family", FAMILIES, ids=str)
@pytest.mark.parametrize("kind", KINDS)
def test_sweeps_equal_enumeration_for_kinds(family, kind, monkeypatch):
    assert_methods_agree(monkeypatch, range(14), kind, **family)
    assert_methods_agree(monkeypatch, range(11, 13), kind, by="symmetry", **family)


LARGEST_OF_CLASS = dict(zip(SYMMETRY_CLASSES, (13, 21, 21, 19, 34, 34, 33, 57), strict=True))


@pytest.mark.parametrize("family", [FAMILIES[1], FAMILIES[3]], ids=str)
@pytest.mark.parametrize("more", [0, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", SYMMETRY_CLASSES)
def test_sweeps_equal_enumeration_for_classes(family, name, more, monkeypatch):
    largest = LARGEST_OF_CLASS[name] * (3 + more) // 3
    assert_methods_agree(monkeypatch, range(largest + 1), symmetry=name, **family)


@pytest.mark.parametrize("family", FAMILIES, ids=str)
@pytest.mark.parametrize("motion", MOTION_NAMES)
def test_sweeps_equal_enumeration_for_motions(family, motion, monkeypatch):
    assert_methods_agree(monkeypatch, range(16, 18), unchanged_by=motion, **family)


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        ({"sizes": 40, "holes": True, "symmetry": "axis"}, Sweeping),
        ({"sizes": 40, "within": (40, 20)}, Sweeping),
        ({"sizes": 40, "within": (40, 19)}, Visiting),
        ({"sizes": 40, "within": (40, 20), "kind": "fixed"}, Visiting),
        ({"sizes": 40, "holes": False, "trees": True}, Visiting),
        ({"sizes": 40, "by": "box"}, Visiting),
        ({"sizes": 92, "symmetry": "all"}, Visiting),
    ],
)
def test_the_method_is_a_sweep_where_there_is_one(arguments, wanted):
    assert method(**arguments) is wanted


@pytest.mark.parametrize("largest", [28, pytest.param(42, marks=pytest.mark.slow)])
def test_published_counts_without_holes(largest):
    subjects = {kind: {"kind": kind} for kind in ("free", "fixed")}
    subjects |= {f"unchanged:{motion}": {"unchanged_by": motion} for motion in MOTION_NAMES}
    for heading, subject in subjects.items():
        ours = sq.PolyominoCounts(range(1, largest + 1), holes=False, **subject).counts()
        assert ours.items() <= published.column("without-holes", heading).items()


@pytest.mark.parametrize("kind", ["free", "fixed"])
def test_published_trees(kind):
    trees = published.column("trees", kind)
    assert sq.counts(max(trees), kind, trees=True) == trees


@pytest.mark.parametrize("largest", [15, pytest.param(19, marks=pytest.mark.slow)])
def test_published_tables_by_holes(largest):
    one, two = (published.column("by-holes", f"free-{n}") for n in ("one-hole", "two-holes"))
    for size, found in sq.PolyominoCounts(range(7, largest + 1), by="holes").tables().items():
        assert (found[1], found.get(2, 0)) == (one[size], two[size])


def test_published_tables_by_perimeter():
    tables = sq.PolyominoCounts(range(1, 12), by="perimeter").tables()
    ours = [(size, *row) for size, found in tables.items() for row in found.items()]
    assert ours == [tuple(map(int, row.values())) for row in published.rows("by-perimeter")]


@pytest.mark.parametrize("kind", ["free", "fixed"])
@pytest.mark.parametrize("within", [(5, 5), (3, 7), pytest.param((5, 6), marks=pytest.mark.slow)])
def test_published_tables_by_box(kind, within):
    sizes = range(1, within[0] * within[1] + 1)
    tables = sq.PolyominoCounts(sizes, kind, by="box", within=within).tables()
    ours = sum(map(Counter, tables.values()), Counter())
    boxes = {(int(r["height"]), int(r["width"])): int(r[kind]) for r in published.rows("by-box")}
    assert within in ours
    assert ours == {box: boxes[tuple(sorted(box))] for box in ours}


def test_size_0_is_the_first_term_where_oeis_has_one():
    # A000105, A000988, A001168, A000104 and A142886.
    assert [sq.count(0, kind) for kind in KINDS] == [1, 1, 1]
    assert (sq.count(0, holes=False), sq.count(0, symmetry="all")) == (1, 1)
    assert (sq.counts(0), sq.count(0, holes=True)) == ({0: 1}, 0)


def test_a_stopped_enumeration_resumes(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("SQUARUS_SAVE_SECONDS", "0")
    wanted, started = sq.count_by(15, "holes"), []

    def run(self, *arguments, real=Tally.run):
        started.append(self.frame)
        if len(started) == 30:
            raise InterruptedError
        return real(self, *arguments)

    monkeypatch.setattr(Tally, "run", run)
    with pytest.raises(InterruptedError):
        sq.count_by(15, "holes", checkpoint=tmp_path / "saved", threads=1)
    with caplog.at_level(logging.INFO, "squarus"):
        assert sq.count_by(15, "holes", checkpoint=tmp_path / "saved") == wanted
    assert "Resuming" in caplog.text
    assert len(started) < 30 + len(set(started))


def test_enumeration_runs_in_other_processes():
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert sq.count_by(7, "holes", executor=executor) == {0: 107, 1: 1}


def test_a_long_enumeration_says_so_first(monkeypatch, caplog):
    def dispatch(*arguments):
        raise InterruptedError

    monkeypatch.setattr("squarus.running.runner.dispatch", dispatch)
    with caplog.at_level(logging.INFO, "squarus"), pytest.raises(InterruptedError):
        sq.count(33, within=(7, 7), threads=1)
    assert "Counting to size 33 (free, within 7×7) should take" in caplog.text


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("count", [5]),
        ("counts", [5]),
        ("count_by", [5, "holes"]),
        ("symmetry_classes", [5]),
        ("count_unchanged", [5, "axis"]),
        ("PolyominoCounts", [5]),
    ],
)
def test_a_wrong_keyword_names_the_function(name, arguments):
    with pytest.raises(TypeError, match=rf"^{name}\(\) got an unexpected keyword argument 'tree'"):
        getattr(sq, name)(*arguments, tree=True)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: sq.count(5, by="holes"), TypeError, "unexpected keyword"),
        (lambda: sq.count(range(5)), TypeError, "whole number"),
        (lambda: sq.count(5, trees="no"), TypeError, "trees must be True"),
        (lambda: sq.counts(range(-1, 5)), sq.RefusalError, "at least 0"),
        (lambda: sq.counts(range(10**30)), sq.RefusalError, "at most"),
        (lambda: sq.counts(range(5, 5)), sq.RefusalError, "must go up"),
        (lambda: sq.counts(range(5, 0, -1)), sq.RefusalError, "must go up"),
        (lambda: sq.count_by(5, "area"), sq.RefusalError, "holes, perimeter, box"),
        (lambda: sq.count_by(5, None), sq.RefusalError, "holes, perimeter, box"),
        (lambda: sq.count_by(50, "box"), sq.RefusalError, "years"),
        (lambda: sq.count_by(5, "kind", "fixed"), sq.RefusalError, "give no kind"),
        (lambda: sq.PolyominoCounts(5, by="kind").counts(), sq.RefusalError, "no total"),
        (lambda: sq.PolyominoCounts(5).tables(), sq.RefusalError, "need a property"),
        (lambda: sq.PolyominoCounts(5).print("xml"), sq.RefusalError, "format must be"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize("filters", [{}, {"trees": True}, {"kind": "fixed", "holes": True}])
def test_a_hopeless_count_within_a_box_is_refused_after_one_sample(filters, monkeypatch):
    sampled, estimate = [], enumeration.estimate_levels
    monkeypatch.setattr(
        enumeration, "estimate_levels", lambda box: sampled.append(box) or estimate(box)
    )
    with pytest.raises(sq.RefusalError, match="years"):
        sq.count(300, within=(200, 200), **filters)
    assert len(sampled) == 1


def test_numpy_numbers_are_accepted():
    assert sq.count(np.uint8(7), holes=np.True_, within=np.array([3, 3])) == 1
    assert list(sq.counts(np.uint8(255), within=(1, 255)).values()) == [1] * 255
