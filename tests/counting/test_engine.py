"""However a sweep is run, it gives the same counts."""

import random
from dataclasses import replace

import numpy as np
import pytest

from squarus.counting.floating import FloatingRuns
from squarus.counting.narrow_strips import NarrowStrip
from squarus.counting.strips import Strip
from squarus.frontier import sweep
from squarus.frontier.records import counts_by_weight, encode
from squarus.frontier.sweep import Start, Sweep
from squarus.running.blocks import add_counts

DESIGNS = [
    NarrowStrip("all", 24, 10, True),
    NarrowStrip("trees", 24, 9, True),
    NarrowStrip("no-holes", 24, 11, False),
    FloatingRuns("all", 22, 6, 9),
    FloatingRuns("trees", 22, 8, 8),
    FloatingRuns("no-holes", 19, 9, 9),
    Strip("all", "axis", 34, 12, 7),
    Strip("no-holes", "along-diagonal", 32, 11),
    Strip("all", "about-cell", 30, 13),
    Strip("no-holes", "about-edge", 30, 14, 1),
]


def counts(problem, compiles=True, chance=None):
    """With `chance`, take any level's pieces in any blocks, and split them into any parts."""
    phases = Sweep(problem, compiles)
    total, waiting, _ = phases.start()
    while waiting:
        level = min(piece.level for piece in waiting)
        block = [p for p in waiting if p.level == level and not (chance and chance.random() < 0.1)]
        if block:
            parts = chance.choice([1, 2, 8]) if chance else 1
            output = phases.run(level, [piece.data for piece in block], parts, lambda: None)
            waiting = [piece for piece in waiting if all(piece is not taken for taken in block)]
            waiting += [replace(piece, data=piece.data.copy()) for piece in output.pieces]
            total = add_counts(total, output.counts)
    assert any(total)
    return total


@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: design.name)
def test_compiled_equals_plain_python(design):
    smaller = {"budget": design.budget - 10}
    if isinstance(design, FloatingRuns):
        smaller |= {"split": design.split - 3, "rows": design.rows - 3}
    if isinstance(design, NarrowStrip):
        smaller["rows"] = design.rows - 4
    problem = replace(design, **smaller).problem()
    assert counts(problem, compiles=True) == counts(problem, compiles=False)


@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: design.name)
def test_any_blocks_and_chunks_give_the_same_counts(design, monkeypatch):
    expected = counts(design.problem())
    monkeypatch.setattr(sweep, "CHUNK_BYTES", 1 << 10)
    assert counts(design.problem(), chance=random.Random(1)) == expected


@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: design.name)
@pytest.mark.parametrize("factor", [2**48 - 1, 3**100, 2**400 - 1], ids=int.bit_length)
def test_counts_of_any_length_carry_exactly(design, factor):
    problem = design.problem()
    scaled = replace(problem, starts=[start._replace(counts=[factor]) for start in problem.starts])
    assert counts(scaled) == [factor * count for count in counts(problem)]


def test_any_number_of_equal_states_merge_without_overflow():
    problem = NarrowStrip("all", 9, 2, False).problem()
    copies, factor = 100_000, 2**48 - 1
    crowded = replace(problem, starts=[Start(0, (0, 0, 0), 0, [factor])] * copies)
    assert counts(crowded) == [copies * factor * count // 2 for count in counts(problem)]


def test_the_widest_shapes_fit_the_boundary():
    # Of the shapes with 90 cells in 45 columns of two, one is a V that spans 90 rows.
    runs = FloatingRuns("all", 90, 44, 44)
    by_length = [
        counts(replace(runs, budget=2 * n, split=n - 1, rows=n - 1).problem())[2 * n]
        for n in (5, 36, 45)
    ]
    assert by_length == list(map(two_cells_a_column, (5, 36, 45)))


def two_cells_a_column(columns):
    """Count the shapes whose columns all have two cells, by their distance and whether joined."""
    ways = {(distance, False): 1 for distance in range(2, 2 * columns + 2, 2)}
    for _ in range(columns - 1):
        following = {}
        for (distance, is_joined), number in ways.items():
            reach = range(-2 * columns - 1, distance + 2 * columns + 2, 2)
            near = {-1, 1, distance - 1, distance + 1}
            for upper, lower in {tuple(sorted((a, b))) for a in near for b in reach if a != b}:
                first = {row for row in (upper, lower) if abs(row) == 1}
                second = {row for row in (upper, lower) if abs(row - distance) == 1}
                groups = [first | second] if is_joined or first & second else [first, second]
                if (
                    all(groups)
                    and (is_joined or (first and second))
                    and lower - upper <= 2 * columns
                ):
                    state = lower - upper, any(len(group) == 2 for group in groups)
                    following[state] = following.get(state, 0) + number
        ways = following
    return sum(number for (_, is_joined), number in ways.items() if is_joined)


def test_records_read_back():
    chance = random.Random(2)
    windows = [
        [chance.getrandbits(chance.randrange(300)) + 1 for _ in range(n)] for n in (1, 9, 70)
    ]
    records = b"".join(encode(65_535, (2**56 - 1, 0, 256), 7, window) for window in windows)
    expected = [(7 + n, count) for window in windows for n, count in enumerate(window)]
    assert list(counts_by_weight(np.frombuffer(records, np.uint8).tobytes())) == expected
