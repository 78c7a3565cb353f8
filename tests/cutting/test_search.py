import itertools
import random

import numpy as np
import pytest

import squarus as sq
from squarus.cutting import methods, path_counting
from squarus.cutting.pieces import counting, search
from squarus.jit import policy
from tests.cutting.exhaustive import all_cuts, image, rectangle, same_cuts
from tests.reference import KIND_MOTIONS, MOTIONS, canonical, neighbors, normalized, polyominoes


def check(board, pieces, pinwheel=False, flips=True):
    """Compare the counts and the lists of every kind with the definition."""
    board = frozenset(normalized(board))
    expected, how = all_cuts(board, pieces, flips), {"pinwheel": pinwheel, "flips": flips}
    if pinwheel:
        expected = {cut for cut in expected if image(cut, "quarter-turn") == cut}
    counts = sq.cut_counts(board, pieces, **how, double_check=True)
    for kind in KIND_MOTIONS:
        classes = {same_cuts(board, cut, kind) for cut in expected}
        listed = [frozenset(cut.pieces) for cut in sq.cuts(board, pieces, kind, **how)]
        assert counts[kind] == len(listed) == len(classes), (board, kind)
        assert {same_cuts(board, cut, kind) for cut in listed} == classes, (board, kind)
    return len(expected)


def glued(rng, size, pieces):
    """Return a board made of copies of one piece, which nearly always touch."""
    piece = {(0, 0)}
    while len(piece) < size:
        piece.add(rng.choice(neighbors(rng.choice(sorted(piece)))))
    board = set(piece)
    while len(board) < size * pieces:
        motion = MOTIONS[rng.choice(sorted(MOTIONS))]
        row, column = rng.choice(neighbors(rng.choice(sorted(board))))
        row += 3 * (rng.random() < 0.03)
        turned = sorted(itertools.starmap(motion, piece))
        top, left = rng.choice(turned)
        copy = {(r - top + row, c - left + column) for r, c in turned}
        if not copy & board:
            board |= copy
    return board


def symmetric(rng, rows, columns, motion, density):
    board = frozenset()
    full = rectangle(rows, columns)
    for cell in sorted(full):
        if rng.random() < density:
            board |= {cell}
    for _ in range(3):
        turned = {cell: MOTIONS[motion](*cell) for cell in full}
        top, left = (min(point[axis] for point in turned.values()) for axis in (0, 1))
        board |= {(turned[cell][0] - top, turned[cell][1] - left) for cell in board}
    return board


@pytest.mark.parametrize(
    ("board", "pieces", "expected"),
    [
        ((4, 4), 2, (22, 11, 6)),
        ((6, 6), 2, (1018, 509, 255)),
        ((3, 4), 2, (9, 9, 5)),
        ((4, 6), 2, (90, 90, 46)),
        ((5, 5), 2, (0, 0, 0)),
        ("#####/#####/##.##/#####/#####", 2, (60, 30, 15)),
        ((4, 4), 4, (15, 9, 6)),
        ((6, 6), 4, (139, 84, 48)),
        ("##../##../####/####", 4, (1, 1, 1)),
        ("#.../###./####", 2, (1, 1, 1)),
    ],
)
def test_known_cases(board, pieces, expected):
    for kind, count in zip(("fixed", "one-sided", "free"), expected, strict=True):
        assert sq.count_cuts(board, pieces, kind) == count
        assert len(set(sq.cuts(board, pieces, kind))) == count


@pytest.mark.parametrize(
    ("rows", "columns"), [(1, 2), (1, 7), (2, 7), (3, 5), (4, 3), (4, 4), (4, 5)]
)
def test_the_half_turn_accounts_for_every_halving_of_a_rectangle(rows, columns):
    board = rectangle(rows, columns, without_center=rows * columns % 2)
    assert check(board, 2)
    assert all(image(cut, "half-turn") == cut for cut in all_cuts(board, 2))


def test_every_hexomino_in_every_number_of_pieces():
    assert sum(check(board, pieces) for board in polyominoes(6) for pieces in range(1, 8)) > 100


@pytest.mark.parametrize("compiling", [False, True])
@pytest.mark.parametrize(
    ("size", "pieces"), [(4, 2), (7, 2), (3, 3), (5, 3), (4, 4), (3, 5), (4, 6), (2, 7)]
)
def test_boards_glued_from_copies(size, pieces, compiling, monkeypatch):
    monkeypatch.setattr(policy, "_seconds_left", 0 if compiling else 1e9)
    rng = random.Random(f"{size} {pieces} {compiling}")
    for _ in range(12 if compiling else 3):
        board = glued(rng, size, pieces)
        assert check(board, pieces)
        check(board, pieces, flips=False)


@pytest.mark.parametrize("flips", [True, False])
@pytest.mark.parametrize(
    ("rows", "columns", "pieces"),
    [
        (3, 6, 3),
        (4, 6, 3),
        (4, 4, 4),
        (4, 6, 4),
        (5, 4, 5),
        (2, 5, 5),
        (4, 6, 6),
        (3, 8, 8),
        (1, 9, 9),
    ],
)
def test_rectangles_in_several_pieces(rows, columns, pieces, flips):
    assert check(rectangle(rows, columns), pieces, flips=flips)


@pytest.mark.parametrize("motion", ["half-turn", "quarter-turn", "axis", "diagonal"])
def test_symmetric_boards_in_several_pieces(motion):
    rng, found = random.Random(motion), 0
    for _ in range(20):
        board = symmetric(rng, *[rng.choice([4, 5])] * 2, motion, 0.6)
        choices = [pieces for pieces in range(3, 11) if len(board) % pieces == 0]
        if choices and board:
            found += check(board, rng.choice(choices), flips=rng.random() < 0.5)
    assert found


@pytest.mark.parametrize("motion", ["half-turn", "quarter-turn", "axis"])
def test_paths_counted_in_shares(motion, monkeypatch):
    monkeypatch.setattr(methods, "FEWEST_CROSSINGS_A_PATH", 0)
    monkeypatch.setattr(path_counting, "SECONDS_A_SHARE", 1e-8)
    monkeypatch.setattr(path_counting, "MOST_SHARES", 3)
    monkeypatch.setattr(path_counting, "SHARED_LENGTH", 2)
    rng, found = random.Random(motion), 0
    for rows, columns in [(6, 6), (5, 5), (7, 7), (5, 6), (3, 7)] * 4:
        if motion != "quarter-turn" or rows == columns:
            half = symmetric(rng, rows, columns, motion, 0.7)
            board = half | {(rows - 1 - r, columns - 1 - c) for r, c in half}
            board -= {((rows - 1) / 2, (columns - 1) / 2)}
            for pinwheel in (False, True):
                counts = sq.cut_counts(board, pinwheel=pinwheel, double_check=True)
                assert counts["free"] == sum(1 for _ in sq.cuts(board, pinwheel=pinwheel))
                found += counts["free"]
    assert found > 100


def test_a_mirrored_half_needs_flips():
    assert sq.count_cuts("#......#/########") == 1
    assert sq.count_cuts("#......#/########", flips=False) == 0


@pytest.mark.parametrize(("size", "pieces"), [(50, 3), (200, 3), (40, 4), (30, 5), (25, 8)])
def test_large_pieces_are_found_again(size, pieces):
    board = glued(random.Random(size), size, pieces)
    cut = next(sq.cuts(board, pieces))
    assert len({canonical(piece) for piece in cut.pieces}) == 1
    assert set().union(*cut.pieces) == set(normalized(board))
    assert sq.count_cuts(board, pieces) >= 1


def test_rectangles_in_three_large_pieces_are_cut_straight():
    assert sq.cut_counts("5x15", 3) == {"free": 1, "one-sided": 1, "fixed": 1}
    assert sq.cut_counts("9x9", 3) == {"free": 1, "one-sided": 1, "fixed": 2}
    assert {cut.shape.key() for cut in sq.cuts("10x15", 3)} == {sq.key(np.ones((5, 10)))}


@pytest.mark.parametrize(("board", "pieces"), [("4x8", 4), ("5x8", 5), ("6x6", 6), ("6x8", 8)])
def test_motions_and_shapes_agree(board, pieces, monkeypatch):
    counts = []
    for few in (2, 8):
        monkeypatch.setattr(search, "FEW_PIECES", few)
        counts.append(sq.cut_counts(board, pieces))
    assert counts[0] == counts[1]


@pytest.mark.parametrize("motion", ["half-turn", "axis", "diagonal"])
def test_symmetric_boards_with_holes_and_islands(motion):
    rng = random.Random(motion)
    sizes = [(4, 4), (5, 5)] if motion == "diagonal" else [(4, 4), (3, 6), (4, 5), (5, 5)]
    boards = [symmetric(rng, *rng.choice(sizes), motion, 0.5) for _ in range(40)]
    assert sum(check(board, 2) for board in boards if 0 < len(board) <= 18)


def test_pinwheels_of_boards_with_holes_and_islands():
    rng = random.Random(4)
    boards = [symmetric(rng, side, side, "quarter-turn", 0.3) for side in [4, 5, 6] * 12]
    assert sum(check(board, 4, pinwheel=True) for board in boards if 0 < len(board) <= 28)


@pytest.mark.parametrize("art", ["##.##", "#.#/.../#.#", "###/#.#/###", ".##./####/####/.##."])
@pytest.mark.parametrize("pieces", [1, 2, 4])
def test_unusual_boards(art, pieces):
    check(sq.Shape(art).cells, pieces)
    check(sq.Shape(art).cells, 4, pinwheel=True)


def test_tilings_are_counted_without_being_visited():
    # OEIS A004003: the domino tilings of a square.
    assert sq.count_cuts((12, 12), 72, "fixed") == 53_060_477_521_960_000
    assert sq.count_cuts((8, 8), 32, "fixed") == 12_988_816


def test_a_large_figure_is_halved_by_its_motion():
    rng = random.Random(1)
    board = glued(rng, 400, 2)
    [cut] = sq.cuts(board)
    assert canonical(cut.pieces[0]) == canonical(cut.pieces[1])
    assert cut.pieces[0] | cut.pieces[1] == set(normalized(board))


@pytest.mark.parametrize("pinwheel", [False, True])
def test_cuts_of_a_large_board_come_lazily(pinwheel):
    found = list(itertools.islice(sq.cuts((20, 20), pinwheel=pinwheel), 200))
    assert len(set(found)) == 200
    assert len({canonical(piece) for piece in found[-1].pieces}) == 1


def test_a_cut_is_a_read_only_grid_of_piece_numbers():
    [cut] = sq.cuts(np.array([[0, 0, 0, 0], [0, 7, 3, 0]]))
    assert np.asarray(cut).tolist() == [[1, 2]]
    assert cut.shape == sq.Shape("#")
    assert not cut.array.flags.writeable


def test_past_the_alphabet_pieces_are_numbered():
    [cut] = sq.cuts((1, 53), 53)
    assert str(cut).split() == [str(number) for number in range(1, 54)]


def test_leaving_out_the_center_keeps_the_callers_array():
    grid = np.ones((3, 3), bool)
    assert sq.count_cuts(grid, kind="fixed", without_center=True) == 4
    assert grid.all()


def test_the_double_check_lists_what_was_counted(caplog):
    with caplog.at_level("INFO"):
        assert sq.count_cuts((4, 4), 4, double_check=True) == 6
    assert "double check passed" in caplog.text


@pytest.mark.parametrize(
    ("board", "keywords", "error", "words"),
    [
        ((0, 4), {}, ValueError, "rows must be at least 1"),
        ((4, 2.5), {}, TypeError, "columns must be a whole number"),
        ((4, 4), {"pieces": 0}, ValueError, "pieces must be at least 1"),
        ((4, 4), {"kind": "same"}, ValueError, "kind must be one of"),
        ((4, 4), {"without_center": True}, ValueError, "no center cell"),
        ((1, 1), {"without_center": True}, ValueError, "no cells"),
        ("...", {}, ValueError, "no cells"),
        ((4, 4), {"pieces": 2, "pinwheel": True}, ValueError, "has 4 pieces"),
        ((90, 90), {"pieces": 3}, ValueError, "cells in 3 pieces"),
        ((24, 24), {"pieces": 8}, ValueError, "limit is 400 cells in 8"),
        ((10**9, 10**9), {"pieces": 4}, ValueError, "out of reach"),
    ],
)
def test_bad_questions_are_refused_before_any_work(board, keywords, error, words):
    for function in (sq.count_cuts, sq.cuts):
        with pytest.raises(error, match=words):
            function(board, **keywords)


def test_a_wide_symmetric_board_is_too_much_to_count_but_can_be_listed():
    board = rectangle(12, 12) - {(0, 0), (11, 11)}
    with pytest.raises(ValueError, match="limit is 100 inner grid points"):
        sq.count_cuts(board)
    assert len(next(sq.cuts(board)).shape) == 71


@pytest.mark.parametrize("flips", [True, False])
def test_growing_the_piece_counts_what_the_search_does(flips, monkeypatch):
    rng = random.Random(14)
    sizes = [(rng.randint(1, 8), rng.randint(3, 5)) for _ in range(60)]
    cases = [(glued(rng, size, pieces), pieces) for size, pieces in sizes]
    cases += [(rectangle(6, 6), pieces) for pieces in (4, 6, 12)] + [(rectangle(5, 8), 4)]
    for board, pieces in cases:
        counts = []
        for is_compiled in (True, False):
            monkeypatch.setattr(counting, "worth_compiling", lambda *_, it=is_compiled: it)
            counts.append(sq.cut_counts(board, pieces, flips=flips))
        assert counts[0] == counts[1], (board, pieces)


def test_a_board_of_many_holes_is_refused_rather_than_listed_for_years():
    board = np.zeros((22, 22), bool)
    board[::3] = board[:, ::3] = True
    with pytest.raises(sq.RefusalError, match="inner grid points"):
        sq.count_cuts(board)


def test_a_board_in_two_parts_needs_no_cut_line():
    board = np.ones((8, 19), bool)
    board[:, 9] = False
    assert sq.count_cuts(board) == 1


def test_a_double_check_lists_only_so_many(monkeypatch):
    monkeypatch.setattr(methods, "MOST_TO_CHECK", 100)
    assert sq.count_cuts((4, 4), 8, "fixed", double_check=True) == 36
    with pytest.raises(sq.RefusalError, match="double check"):
        sq.count_cuts((6, 6), 18, double_check=True)


def test_a_vast_thin_frame_is_refused():
    board = np.ones((500, 500), bool)
    board[5:-5, 5:-5] = False
    with pytest.raises(sq.RefusalError, match="cells times"):
        sq.cuts(board, pinwheel=True)


def test_two_rows_of_art_are_not_a_size():
    assert sq.count_cuts(("##", "##")) == 1
