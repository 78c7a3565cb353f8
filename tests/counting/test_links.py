"""The moves on bracket words against plain component labels."""

from functools import cache

import pytest

from squarus.frontier import links as code


@cache
def partitions(cells):
    """Every non-crossing partition, as each cell's label."""
    if cells == 0:
        return [()]
    return [
        (*labels, label)
        for labels in partitions(cells - 1)
        for label in {*labels, cells}
        if label == cells or not set(labels[: _last(labels, label)]) & _after(labels, label)
    ]


def _last(labels, label):
    return max(cell for cell, other in enumerate(labels) if other == label)


def _after(labels, label):
    return set(labels[_last(labels, label) + 1 :])


def word(labels):
    return sum(
        code.at_cell((label in labels[:cell]) + 2 * (label in labels[cell + 1 :]), cell)
        for cell, label in enumerate(labels)
    )


@pytest.mark.parametrize("cells", range(1, 8))
def test_moves(cells):
    assert len(partitions(cells)) == [1, 2, 5, 14, 42, 132, 429][cells - 1]
    for labels in partitions(cells):
        links = word(labels)
        assert code.upside_down(links, cells) == word(labels[::-1])
        for cell, label in enumerate(labels):
            before, after = labels[:cell], labels[cell + 1 :]
            survives = label in before + after or cells == 1
            assert code.without_cell(links, cell, cells, False) == (word(before + after), survives)
            assert code.with_cell(links, cell, False) == word((*before, "new", label, *after))
            assert code.with_cell(links, cell, True) == word((*before, label, label, *after))
            if after:
                merged = tuple(label if other == after[0] else other for other in labels)
                assert code.joined(links, cell, cells, False) == word(merged)
