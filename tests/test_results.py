"""The b-files agree with every published term, and with each other."""

from pathlib import Path

import pytest

from squarus.counting.family_sums import MOTION_NAMES
from tests.published import column

PUBLISHED = {
    "b000105": column("polyominoes", "free"),
    "b001168": column("polyominoes", "fixed"),
    "b003155": column("cuts", "halves"),
    "b064941": {s // 2: n for s, n in column("cuts", "pinwheel-quarters").items() if s % 2 == 0},
} | {f"unchanged-{name}": column("polyominoes", f"unchanged:{name}") for name in MOTION_NAMES}


def read(name):
    lines = (Path(__file__).parents[1] / "results" / f"{name}.txt").read_text().splitlines()
    return dict(map(int, line.split()) for line in lines if not line.startswith("#"))


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_terms(name):
    ours, theirs = read(name), PUBLISHED[name]
    shared = ours.keys() & theirs.keys()
    assert len(shared) >= 13
    assert {n: ours[n] for n in shared} == {n: theirs[n] for n in shared}


@pytest.mark.parametrize(
    ("name", "offset"), [("b000105", 0), ("b001168", 0), ("b003155", 1), ("b064941", 1)]
)
def test_a_b_file_has_every_term_from_its_offset(name, offset):
    sizes = list(read(name))
    assert sizes == list(range(offset, offset + len(sizes)))


def test_the_free_counts_follow_from_their_parts():
    free, fixed = read("b000105"), column("polyominoes", "fixed")
    half, quarter, axis, diagonal = (read(f"unchanged-{name}") for name in MOTION_NAMES)
    for size in range(1, 71):
        twice = quarter[size] + axis[size] + diagonal[size]
        assert 8 * free[size] == fixed[size] + half[size] + 2 * twice
