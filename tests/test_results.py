"""The b-files agree with every published term, and with each other."""

import hashlib
from fractions import Fraction
from math import prod
from pathlib import Path

import pytest

from squarus.counting.family_sums import MOTION_NAMES
from tests.published import column

PUBLISHED = {
    "b000105": column("polyominoes", "free"),
    "b000988": column("polyominoes", "one-sided"),
    "b001168": column("polyominoes", "fixed"),
    "b006724": column("without-holes", "fixed"),
    "b000104": column("without-holes", "free"),
    "b066158": column("trees", "fixed"),
    "b131482": column("trees", "free"),
    "b003155": column("cuts", "halves"),
    "b064941": {s // 2: n for s, n in column("cuts", "pinwheel-quarters").items() if s % 2 == 0},
} | {f"unchanged-{name}": column("polyominoes", f"unchanged:{name}") for name in MOTION_NAMES}
FROM_SIZE_0 = "b000105", "b000988", "b001168", "b000104"


def read(name):
    lines = (Path(__file__).parents[1] / "results" / f"{name}.txt").read_text().splitlines()
    return dict(map(int, line.split()) for line in lines if not line.startswith("#"))


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_terms(name):
    ours, theirs = read(name), PUBLISHED[name]
    shared = ours.keys() & theirs.keys()
    assert len(shared) >= 13
    assert {n: ours[n] for n in shared} == {n: theirs[n] for n in shared}


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_file_has_every_term_from_its_offset(name):
    sizes, offset = list(read(name)), int(name not in FROM_SIZE_0)
    assert sizes == list(range(offset, offset + len(sizes)))


def test_the_free_and_one_sided_counts_follow_from_their_parts():
    free, one_sided, fixed = map(read, ("b000105", "b000988", "b001168"))
    half, quarter, axis, diagonal = (read(f"unchanged-{name}") for name in MOTION_NAMES)
    for size in half:
        assert 4 * one_sided[size] == fixed[size] + half[size] + 2 * quarter[size]
        assert 4 * free[size] == 2 * one_sided[size] + axis[size] + diagonal[size]


def test_the_last_published_half_turn_count_is_in_the_one_sided_count():
    # No shape of 4k + 3 cells has a quarter turn.
    half = 4 * read("b000988")[71] - read("b001168")[71]
    assert half == column("polyominoes", "unchanged:half-turn")[71]


def test_the_fixed_trees_to_44_have_the_checksum_of_the_published_b_file():
    trees = read("b066158")
    text = "".join(f"{size} {trees[size]}\n" for size in range(1, 45)) + "\n" * 5
    published = "e0ed201123f0fa1c5929ed3a92f865459dd34e36a1a07a21415c5970ccba7df2"
    assert hashlib.sha256(text.encode()).hexdigest() == published


def predicted(counts, size):
    """Extrapolate the twelve ratios before `size`, as a polynomial in 1/n."""
    known = range(size - 12, size)
    return counts[size - 1] * sum(
        Fraction(counts[n], counts[n - 1])
        * prod(Fraction(n * (m - size), size * (m - n)) for m in known if m != n)
        for n in known
    )


@pytest.mark.parametrize(
    ("name", "first", "digits"), [("b001168", 71, 20), ("b006724", 47, 16), ("b066158", 45, 12)]
)
def test_each_new_fixed_count_follows_from_the_ratios_before_it(name, first, digits):
    counts = read(name)
    for size in range(first, max(counts) + 1):
        assert abs(predicted(counts, size) - counts[size]) * 10**digits < counts[size]
