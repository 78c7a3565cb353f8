"""The fixed count is the same wherever it is split between narrow strips and floating sweeps."""

from contextlib import suppress
from functools import cache
from itertools import product

import pytest

import squarus as sq
from squarus.counting import costs, fixed
from squarus.counting.floating import FloatingRuns
from squarus.counting.plan import Plan, jobs_of
from squarus.running.blocks import run_in_memory
from tests.published import column

TABLES = {"all": "polyominoes", "trees": "trees", "no-holes": "without-holes"}


@cache
def result_of(design):
    return run_in_memory(*jobs_of([design]))


@pytest.mark.parametrize("family", TABLES)
@pytest.mark.parametrize(
    "sizes", [range(1, 20), pytest.param(range(20, 28), marks=pytest.mark.slow)], ids=str
)
def test_every_route_gives_the_published_counts(family, sizes):
    published = column(TABLES[family], "fixed")
    for size in sizes:
        # The widest bordered strips would take most of the time, and hold nothing new.
        for rows, split in product(range(2, size + 3), range(1, size // 2 + 2)):
            if split >= rows or (rows - split > 5 and split != size // 2 + 1):
                continue
            sweeps = fixed.sweeps(family, size, fixed.Route(split, rows))
            results = [result_of(sweep) for sweep in sweeps]
            assert fixed.counts(family, size, results) == [
                0,
                *map(published.get, range(1, size + 1)),
            ]


@pytest.mark.parametrize(
    "sizes", [range(20, 35), pytest.param(range(35, 51), marks=pytest.mark.slow)], ids=str
)
def test_each_size_on_its_own(sizes):
    assert [sq.count(size) for size in sizes] == [column("polyominoes", "free")[n] for n in sizes]


@pytest.mark.parametrize("family", TABLES)
def test_the_second_route_takes_other_rows(family):
    for size in range(1, 91):
        assert costs.route(family, size, False).rows != costs.route(family, size, True).rows
    first, second = (
        {d.name for d in Plan(family, ["fixed"], 40, route).designs} for route in (0, 1)
    )
    assert not {name for name in first & second if name.startswith("long")}


def test_wide_runs_are_as_many_forward_as_backward():
    after_cell, from_nothing = (result_of(FloatingRuns("all", 88, n, 42)) for n in (41, 42))
    assert after_cell[2 * 89 : 3 * 89] == from_nothing[89:]
    assert from_nothing[-1] > 2**100


def test_runs_that_differ_backward_are_an_error():
    results = [list(result_of(sweep)) for sweep in fixed.sweeps("all", 12, fixed.Route(2, 4))]
    results[2][-1] += 1
    with pytest.raises(ArithmeticError, match="fault"):
        fixed.counts("all", 12, results)


@pytest.mark.parametrize("family", TABLES)
def test_no_fault_in_one_count_of_one_sweep_passes_both_routes(family):
    size, length = 20, 21
    routes = [fixed.sweeps(family, size, costs.route(family, size, on)) for on in (False, True)]
    right, noticed = fixed.counts(family, size, list(map(result_of, routes[0]))), 0
    for faulty in {*routes[0], *routes[1]}:
        for place in (p for p, count in enumerate(result_of(faulty)) if count and p % length > 9):
            wrong = [count + 2 * (p == place) for p, count in enumerate(result_of(faulty))]
            with suppress(ArithmeticError):
                first, second = (
                    fixed.counts(family, size, [wrong if s == faulty else result_of(s) for s in r])
                    for r in routes
                )
                assert first != second or first == right
                noticed += first != second
    assert noticed > 30
