from collections import Counter

import pytest

import squarus as sq
from squarus.counting.burnside import formula
from squarus.counting.family_sums import LARGEST_SIZE, MOTION_NAMES
from squarus.properties.table import PolyominoCounts
from squarus.shapes.kinds import KINDS, SYMMETRY_CLASSES
from tests import reference
from tests.published import column


@pytest.mark.parametrize("size", range(1, 9))
@pytest.mark.parametrize("kind", KINDS)
def test_kinds_and_classes_equal_the_reference(size, kind):
    shapes = reference.polyominoes(size, kind)
    classes = Counter(map(reference.symmetry_class, shapes))
    assert sq.count(size, kind) == len(shapes)
    assert sq.symmetry_classes(size, kind) == {name: classes[name] for name in SYMMETRY_CLASSES}


@pytest.mark.parametrize("size", range(1, 9))
@pytest.mark.parametrize("motion", MOTION_NAMES)
def test_unchanged_counts_equal_the_reference(size, motion):
    shapes = reference.polyominoes(size, "fixed")
    expected = sum(reference.moved(shape, motion) == shape for shape in shapes)
    assert sq.count_unchanged(size, motion) == expected


@pytest.mark.parametrize("largest", [13, 22, 31, pytest.param(40, marks=pytest.mark.slow)])
def test_every_published_column(largest):
    sizes = range(1, largest + 1)
    kinds = PolyominoCounts(sizes, by="kind").tables()
    ours = {kind: {n: kinds[n][kind] for n in sizes} for kind in KINDS}
    for motion in MOTION_NAMES:
        ours[f"unchanged:{motion}"] = PolyominoCounts(sizes, unchanged_by=motion).counts()
    classes = PolyominoCounts(sizes, by="symmetry").tables()
    ours |= {f"class:{name}": {n: classes[n][name] for n in sizes} for name in SYMMETRY_CLASSES}
    assert ours == {name: {n: column("polyominoes", name)[n] for n in sizes} for name in ours}


@pytest.mark.parametrize("motion", MOTION_NAMES)
def test_each_motion_alone_at_a_larger_size(motion):
    assert sq.count_unchanged(44, motion) == column("polyominoes", f"unchanged:{motion}")[44]


@pytest.mark.parametrize("size", [49, 52])
def test_rings_are_all_found_however_soon_they_are_given_up(size):
    published = column("polyominoes", "unchanged:quarter-turn")
    ours = PolyominoCounts(range(1, size + 1), unchanged_by="quarter-turn", double_check=True)
    assert ours.counts().items() <= published.items()


@pytest.mark.parametrize("threads", [1, 3])
def test_counts_gives_every_size_on_any_threads(threads):
    published = column("polyominoes", "one-sided")
    assert sq.counts(25, "one-sided", threads=threads) == {n: published[n] for n in range(1, 26)}


def test_a_double_check_takes_other_jobs_and_agrees():
    single, double = (PolyominoCounts(20, by="symmetry", double_check=on) for on in (False, True))
    routes = double._routes(double._question)
    first, second = ({job.name for job in route.jobs} for route in routes)
    assert len(second - first) > 0.9 * len(first)
    assert double.tables() == single.tables()


def test_a_remainder_is_an_error_and_is_never_rounded():
    unchanged = {"fixed": 20, "half-turn": 7, "quarter-turn": 1}
    with pytest.raises(ArithmeticError, match="multiple of 4"):
        formula("one-sided", SYMMETRY_CLASSES).evaluate(unchanged)


@pytest.mark.parametrize("size", [-1, LARGEST_SIZE + 1, 10**50])
def test_sizes_out_of_range(size):
    with pytest.raises(ValueError, match="size must be at"):
        sq.count(size)


@pytest.mark.parametrize("size", [2.0, "5", True, None])
def test_sizes_that_are_not_whole_numbers(size):
    with pytest.raises(TypeError, match="whole number"):
        sq.count(size)


def test_unknown_words():
    with pytest.raises(ValueError, match="free, one-sided, fixed"):
        sq.count(5, "mirror")
    with pytest.raises(ValueError, match="half-turn"):
        sq.count_unchanged(5, "all")


def test_a_count_keeps_within_a_cap():
    whole, split = (
        PolyominoCounts(60, "fixed", memory=cap, threads=1).estimate() for cap in ("8G", "360M")
    )
    assert split.fits
    assert split.memory <= 360 << 20 < whole.memory


def test_a_size_that_cannot_fit_is_refused_with_the_estimate():
    with pytest.raises(ValueError, match=r"would take .* of memory.*only 100 MiB"):
        sq.count(70, memory="100M", threads=2)
