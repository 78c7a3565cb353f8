"""The fixed shapes, from narrow strips and floating sweeps. docs/counting.md derives the formulas.

Mirroring swaps columns with rows, so plain strips count the shapes of up to `rows` columns.

In a longer shape, a column with a single cell cuts it into independent parts. With x for cells and
y for columns, let S be the runs of thick columns from a single cell to the next, and E those from a
single cell to the shape's end:

    the shapes with a single-cell column = xy · E² / (1 − S)
    those whose first column is a single cell = xy · E / (1 − S)
    those whose first and last both are = xy / (1 − S)

Bordered strips give the last two left sides, and thereby the runs of up to `split` columns. Longer
runs, and shapes with no such cut, are swept; they owe two cells a column, which is what prunes.

Parts on the two sides of a single cell can enclose a hole together, so shapes without holes aren't
cut at all.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from squarus.counting.floating import FloatingRuns
from squarus.counting.narrow_strips import NarrowStrip
from squarus.counting.steps import Family

# A power series in x is one integer, its value at x = 2^bits, so that Python does the arithmetic.
# Series in y are lists of those. There are fewer than 8^n shapes of size n.
_BITS_A_CELL = 3


class Route(NamedTuple):
    """Where the strips hand over to the floating sweeps: for runs, and for whole shapes."""

    split: int
    rows: int


def sweeps(family: Family, budget: int, route: Route) -> list[NarrowStrip | FloatingRuns]:
    """Return what `counts` needs the results of."""
    split, rows = route
    plain = [NarrowStrip(family, budget, width, False) for width in (rows - 1, rows)]
    uncut: list[NarrowStrip | FloatingRuns] = [*plain, FloatingRuns(family, budget, rows, rows)]
    if family == "no-holes":
        return uncut
    bordered = [NarrowStrip(family, budget, width, True) for width in range(split + 1)]
    return [*uncut, FloatingRuns(family, budget, split, rows), *bordered]


def counts(family: Family, budget: int, results: Sequence[Sequence[int]]) -> list[int]:
    """Return the number of shapes of each size from 0 to `budget`, with 0 for size 0."""
    bits = _BITS_A_CELL * (budget + 1)
    x, length = 1 << bits, budget + 1
    modulus = x**length

    def series(result: Sequence[int]) -> list[int]:
        rows = (result[start : start + length] for start in range(0, len(result), length))
        return [sum(count << bits * size for size, count in enumerate(row)) for row in rows]

    narrower, narrow, (uncut, ends_backward), *others = map(series, results)
    # A shape of r rows lies in a strip of m rows in m − r + 1 ways.
    total = narrow[0] - narrower[0] + uncut
    if family != "no-holes":
        long_runs, *bordered = others
        if ends_backward != long_runs[-2]:
            raise ArithmeticError(
                "the runs that end a shape differ from those that begin one: "
                "this is a fault in Squarus or in the machine"
            )
        total += _long_and_cut(bordered, long_runs, x, modulus)
    return [total % modulus // x**size % x for size in range(length)]


def _long_and_cut(bordered: list[list[int]], long_runs: list[int], x: int, modulus: int) -> int:
    """Return xy · E² / (1 − S) without the terms of the plain strips' lengths, at y = 1.

    Where the counts of long runs aren't whole, they show in those terms only.
    """

    def term(first: Sequence[int], second: Sequence[int], power: int) -> int:
        return sum(first[part] * second[power - part] for part in range(power + 1)) % modulus

    def quotient(dividend: Sequence[int], divisor: Sequence[int]) -> list[int]:
        terms: list[int] = []
        for power, coefficient in enumerate(dividend):
            terms.append(coefficient - term([*terms, 0], divisor, power))
        return terms

    _, one_outer, two_outer = zip(*bordered, strict=True)
    # The second and third left sides, divided by xy. A shape of a single cell is in both.
    single_first = [(more - fewer) // (2 * x) for fewer, more in pairwise((0, *one_outer))]
    single_both = [1, *(count // x for count in two_outer)]
    ends = quotient(single_first, single_both) + [runs // x for runs in long_runs[::2]]
    one_less_links = quotient([1] + [0] * len(bordered), single_both)
    one_less_links += [-runs // x for runs in long_runs[1::2]]
    rows = len(ends) - 2
    short = quotient([term(ends, ends, power) for power in range(rows)], one_less_links)
    return x * (sum(ends) ** 2 * pow(sum(one_less_links), -1, modulus) - sum(short))
