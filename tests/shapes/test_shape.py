import pickle
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import squarus as sq
from squarus import Motion, Shape
from squarus.shapes.kinds import MATCH_KINDS
from tests import key_reference as plain
from tests import reference


def test_shapes_are_equal_after_moving_only():
    shape = Shape("##.\n.##")
    assert shape == Shape({(7, -3), (7, -2), (8, -2), (8, -1)}) == Shape("2X3-CC\n")
    assert shape != Shape(".##/##.")
    assert shape != "##./.##"
    assert len({shape, Shape([[0, 5, 5, 0], [0, 0, 6, 6]])}) == 1
    assert shape.cells == {(0, 0), (0, 1), (1, 1), (1, 2)}
    assert (str(shape), repr(shape), len(shape)) == ("##.\n.##", "Shape('2x3-cc')", 4)


def test_colors_are_kept_on_request():
    shape = Shape("12/3.", colors=True)
    assert shape != Shape("21/3.", colors=True)
    assert Shape(shape) == Shape("##/#.")
    assert (str(shape), shape.key(), shape.symmetry) == ("12\n3.", "2x2-e-132", "none")
    assert Motion.HALF_TURN.apply(shape) == Shape(".3/21", colors=True)


def test_a_shape_cannot_be_changed():
    source = np.ones((2, 2), bool)
    shape = Shape(source)
    source[0, 0] = False
    assert len(shape) == 4
    for copy in (shape, pickle.loads(pickle.dumps(shape))):
        assert copy == shape
        with pytest.raises(ValueError, match="read-only"):
            copy.array[0, 0] = False
    with pytest.raises(AttributeError):
        shape.array = source


@pytest.mark.parametrize("source", ["", "..", "0x0", [], [[]], set(), np.zeros((0, 5))])
def test_the_empty_shape(source):
    shape = Shape(source)
    assert (shape.key(), shape.cells, shape.array.shape) == ("0x0", set(), (0, 0))
    assert (shape.symmetry, shape.holes, shape.perimeter, str(shape)) == ("all", 0, 0, "")


def test_symmetry_classes_and_holes_of_the_octominoes():
    shapes = {cells: Shape(set(cells)) for cells in reference.polyominoes(8)}
    for cells, shape in shapes.items():
        assert shape.symmetry == reference.symmetry_class(cells)
    assert len({shape.symmetry for shape in shapes.values()}) == 8
    assert Counter(shape.holes for shape in shapes.values()) == {0: 363, 1: 6}  # OEIS A000104


@pytest.mark.usefixtures("both_ways")
@given(plain.grids())
def test_holes_and_perimeter_agree_with_the_reference(grid):
    shape, cells = Shape(grid), plain.cells_of(grid)
    assert shape.holes == len(plain.objects(plain.cells_of(np.pad(grid, 1) == 0))) - 1
    edges = [near for cell in cells for near in reference.neighbors(cell) if near not in cells]
    assert shape.perimeter == len(edges)


def test_holes_of_a_large_shape():
    assert Shape(np.indices((81, 81)).prod(0) % 2 == 0).holes == 40 * 40


@given(plain.grids(5, (1, 2)), st.sampled_from(MATCH_KINDS), st.booleans())
def test_the_methods_agree_with_the_reference(grid, kind, colors):
    shape, cells = Shape(np.pad(grid, 1), colors), plain.cells_of(grid, colors)
    images = [plain.moved(cells, motion) for motion in plain.KIND_MOTIONS[kind]]
    found = [plain.cells_of(each, colors) for each in shape.orientations(kind)]
    assert sorted(sorted(each.items()) for each in found) == sorted(
        map(list, {tuple(sorted(image.items())) for image in images})
    )
    assert shape.canonical(kind).key("fixed") == plain.key(cells, kind, colors)
    assert list(shape) == sorted(images[0]) == [c for c in np.ndindex(6, 6) if c in shape]
    assert (shape.rows, shape.columns) == shape.array.shape
    assert plain.cells_of(shape.turned(), colors) == plain.moved(cells, "quarter-turn")
    assert plain.cells_of(shape.mirrored(), colors) == plain.moved(cells, "other-axis")
    assert shape.turned(-1) == shape.turned(3) == shape.turned().turned(2)


def test_order_and_membership():
    shapes = [Shape(art) for art in ("#", "##", "#/#", "###", "#./##", "##/#.")]
    assert sorted(set(shapes)) == shapes
    assert shapes[1] >= shapes[1] > shapes[0]
    assert not any(cell in shapes[0] for cell in [(-1, 0), (0, 1), "ab", 0, (0.5, 0)])


@pytest.mark.parametrize("motion", Motion)
def test_cells_move_as_their_grid_does(motion):
    grid = np.arange(6).reshape(2, 3)
    assert (motion.move(grid)[motion.move_cells(*np.indices((2, 3)), (2, 3))] == grid).all()


@pytest.mark.parametrize("source", ["##./.##", ""])
def test_a_notebook_gets_a_picture(source):
    assert ElementTree.fromstring(Shape(source)._repr_svg_()).tag.endswith("svg")


@pytest.mark.parametrize(
    ("motion", "words", "image"),
    [
        (Motion.IDENTITY, "no turn or mirror", "123/456"),
        (Motion.TURN_CLOCKWISE, "turn 90 degrees clockwise", "41/52/63"),
        (Motion.HALF_TURN, "turn 180 degrees", "654/321"),
        (Motion.TURN_COUNTERCLOCKWISE, "turn 90 degrees counterclockwise", "36/25/14"),
        (Motion.MIRROR_LEFT_RIGHT, "mirror left to right", "321/654"),
        (Motion.MIRROR_TOP_BOTTOM, "mirror top to bottom", "456/123"),
        (Motion.MIRROR_DIAGONAL, "from top left to bottom right", "14/25/36"),
        (Motion.MIRROR_ANTIDIAGONAL, "from top right to bottom left", "63/52/41"),
    ],
)
def test_each_motion_does_what_it_says(motion, words, image):
    shape = Shape("123/456", colors=True)
    assert motion
    assert str(motion).endswith(words)
    assert motion.mirrors == str(motion).startswith("mirror")
    assert motion.apply(shape) == Shape(image, colors=True)
    assert motion.inverse.apply(motion.apply(shape)) == shape
    for other in Motion:
        assert motion.then(other).apply(shape) == other.apply(motion.apply(shape))


@pytest.mark.parametrize(
    ("source", "error", "words"),
    [
        (None, TypeError, "not this NoneType"),
        (b"##", TypeError, "not this bytes"),
        ({1: 2}, TypeError, "not this dict"),
        ([[1, None]], TypeError, "grid of numbers"),
        ([[1j]], TypeError, "grid of numbers"),
        ({1, 2}, TypeError, "pairs"),
        ({(0.5, 1)}, TypeError, "pairs"),
        ({(0, 0), (10**6, 10**6)}, ValueError, "past the limit"),
        ([[1, 1], [1]], ValueError, "same length"),
        ([1, 1], ValueError, "2 dimensions, not 1"),
        ([[1, np.nan]], ValueError, "NaN"),
    ],
)
def test_bad_input(source, error, words):
    with pytest.raises(error, match=words):
        Shape(source)


@pytest.mark.parametrize("source", ["F", list("FLN")])
def test_the_letter_of_a_piece_is_not_taken_for_a_cell(source):
    with pytest.raises(ValueError, match=r"Shape\.named"):
        Shape(source)
    assert (len(Shape("X")), len(Shape("FF"))) == (1, 2)


@pytest.mark.parametrize(
    "job",
    [
        lambda grid: (sq.key(grid), sq.key(grid, colors=True), sq.match(grid, ".#/##/#.")),
        lambda grid: (Shape(grid).symmetry, Shape(grid).perimeter, sq.match("##./.##", grid)),
        lambda grid: (
            len(sq.find(grid, "###/###", colors=True)),
            len(sq.find("##", grid, colors=True)),
        ),
        lambda grid: (sq.census(grid, colors=True).keys, sq.unique([grid, "##./.##"]).keys),
        lambda grid: (sq.cut_counts(grid), sq.tiling_counts(grid, [grid]), sq.draw(grid).svg()),
    ],
)
def test_true_may_be_stored_as_255(job):
    grid = np.array([[1, 1, 0], [0, 1, 1]], np.uint8)
    assert job((255 * grid).view(bool)) == job(grid.view(bool))
