import copy
import pickle
from collections.abc import MutableSet
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from squarus import Shape, ShapeSet, key


def test_it_holds_each_shape_once():
    seen = ShapeSet()
    assert isinstance(seen, MutableSet)
    assert [seen.add(art) for art in ("##./.##", ".##/##.", "#/#", "")] == [True, False, True, True]
    assert list(seen) == [Shape("##./.##"), Shape("##"), Shape("")]
    seen.remove([[1, 1]])
    seen.discard("###")
    assert ("#./##/.#" in seen, "##" in seen, seen.pop(), len(seen)) == (True, False, Shape(""), 1)
    with pytest.raises(KeyError):
        seen.remove("##")


def test_operators_keep_the_kind_and_the_colors():
    a, b = ShapeSet(["12", "1/2"], "fixed", colors=True), ["012", "21", ".21"]
    results = a & b, a | b, a - b, a ^ b, set(b) - a
    assert [len(result) for result in results] == [1, 3, 1, 2, 1]
    assert {(result.kind, result.colors) for result in results} == {("fixed", True)}
    a ^= b
    assert a == {"1/2", "21"}


def test_the_other_side_may_be_moved_and_repeat_itself():
    domino, turned = ShapeSet(["##"]), {"#/#", ".#/.#"}
    assert domino == turned
    assert domino <= turned
    assert domino >= turned
    assert not any([domino < turned, domino > turned, domino - turned])
    assert domino < {"#/#", "#"}
    assert domino != {1, 2}


def test_copies_are_independent():
    seen = ShapeSet(["#"], kind="one-sided")
    seen.add("##")
    for twin in (seen.copy(), copy.copy(seen), pickle.loads(pickle.dumps(seen))):
        assert (twin, twin.kind) == (seen, "one-sided")
        twin.clear()
        assert (len(twin), len(seen)) == (0, 2)


def test_a_string_is_not_taken_for_several_shapes():
    with pytest.raises(TypeError, match="several"):
        ShapeSet("fixed")


@pytest.mark.usefixtures("both_ways")
def test_threads_share_a_set():
    grids = list(np.random.default_rng(0).integers(0, 2, (1000, 3, 4)))
    seen = ShapeSet()
    with ThreadPoolExecutor(4) as pool:
        news = sum(pool.map(lambda _: sum(map(seen.add, grids)), range(4)))
    assert {shape.key("fixed") for shape in seen} == set(map(key, grids))
    assert news == len(seen)
