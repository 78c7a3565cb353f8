import random
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given

from squarus import Shape
from squarus.shapes.art import from_art, to_art
from squarus.shapes.grids import crop
from squarus.shapes.keys import decode, encode
from tests import key_reference as plain


@pytest.mark.parametrize(
    "art",
    [
        ".#.\n#.#",
        "\ufeff.#\r\n#.#\r\n\r\n",
        "\n\t.X.\n\tx_x\n",
        "\n     #\n    # #\n    ",
        " #/# #",
        ".#. / #.#",
        ".#./ #.#",
        "0 1 0\n1 0 1",
        ". # ./# . #",
        " 1\n1 1",
        "⬜⬛\n⬛⬜⬛",
        "-O\n*-O",
    ],
)
def test_art_as_people_type_it(art):
    assert from_art(art).tolist() == [[0, 1, 0], [1, 0, 1]]


@pytest.mark.parametrize(
    ("art", "words"),
    [
        ("##\n\n#?", "line 3: '\\?' is not a cell"),
        ("#/#/#\n##", "line 1: '/'"),
        ("\nXO\nOX", "line 2: O may mean filled or empty"),
        ("#" * 40_000 + "/#" * 40_000, "past the limit"),
    ],
    ids=range(4),
)
def test_unclear_art_is_refused(art, words):
    with pytest.raises(ValueError, match=words):
        from_art(art)


@pytest.mark.parametrize("value", [-1, 53, 1.5, np.inf, np.nan, 2**70])
def test_a_color_without_a_mark_is_refused(value):
    with pytest.raises(ValueError, match="can't hold"):
        to_art(np.array([[1, value], [2, 2]]), colors=True)


@given(plain.grids(40, (1, 9)))
def test_art_and_keys_read_back(grid):
    box = crop(grid)
    assert np.array_equal(from_art(to_art(box, colors=True)), box)
    for colors in (False, True):
        key = encode(box, colors)
        assert re.fullmatch("[0-9][0-9a-z-]*", key)
        assert np.array_equal(decode(key), box if colors else box != 0)


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("2x3-c", "takes 2 hex digits"),
        ("2x3-cd", "spelled"),
        ("2x3-d8", "every side"),
        ("02x3-cc", "looks like"),
        ("0x0-", "looks like"),
        ("1x2-z0", "spelled"),
        ("1x1000-zg0", "spelled"),
        ("1x1000-" + "f" * 250, "spelled"),
        ("1x1000-z0vvv0", "outside its box"),
        ("99999x99999-z0", "past the limit"),
        ("1x2-c-1", "don't divide"),
        ("1x2-c-0102", "spelled"),
        ("1x3-e-101", "spelled"),
        ("1x1-8-r3ff0000000000000", "spelled"),
        ("1x1-8-r7ff8000000000000", "finite"),
        ("1x1-0-1", "don't divide"),
    ],
    ids=lambda value: value[:20],
)
def test_a_shape_has_only_one_spelling(key, words):
    with pytest.raises(ValueError, match=words):
        Shape(key)


def test_damaged_text_is_refused_or_read_exactly():
    chance = random.Random(0)
    seeds = ["2x3-cc-123a", "40x40-z0i8i5lq1i5", "1x3-a-02n11", "1x1-8-r3fe0000000000000", "#. #/1"]
    outcomes = Counter()
    for _ in range(3000):
        text = chance.choice(seeds)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text) + 1)
            new = chance.choice([*"0128fgvnrxz-# /\n\0é", ""])
            text = text[:at] + new + text[at + chance.randint(0, 2) :]
        try:
            shape = Shape(text, colors=text.count("-") == 2)
        except ValueError:
            outcomes["refused"] += 1
        else:
            if re.match(r"\d+x\d+-", text):
                assert shape.key("fixed") == text.strip()
                outcomes["read"] += 1
    assert min(outcomes["refused"], outcomes["read"]) > 30


@pytest.mark.parametrize("size", ["6x6", "10X4\n"])
def test_a_size_is_not_taken_for_a_row_of_three_cells(size):
    with pytest.raises(ValueError, match="is a size"):
        Shape(size)


def test_a_file_is_not_taken_for_art(tmp_path):
    with pytest.raises(ValueError, match="read_grids reads files"):
        Shape("tasks/0a1b.json")
    with pytest.raises(TypeError, match="read_grids reads files"):
        Shape(tmp_path)


def test_a_kind_is_not_taken_for_colors():
    with pytest.raises(TypeError, match="only a key has a kind"):
        Shape("##", "fixed")
