"""Rows of a count: a key, and then the number of ways to reach it, in limbs from the lowest."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from squarus.cover.problem import Indices
from squarus.cover.step import States, hash_key, is_same_key
from squarus.jit import inlined, kernel
from squarus.jit.bits import unsigned
from squarus.jit.policy import prepared

PLAIN_SECONDS_A_LIMB = 1e-6
_FREE = -1


@inlined
def _merge_rows(rows: Indices, words: int, width: int, slots: NDArray[np.int32]) -> int:
    kept, mask = 0, len(slots) - 1
    for row in range(len(rows)):
        slot = hash_key(rows, row, words, 0) & mask
        first = slots[unsigned(slot)]
        while first != _FREE and not is_same_key(rows, row, rows, first, words):
            slot = slot + 1 & mask
            first = slots[unsigned(slot)]
        if first == _FREE:
            slots[unsigned(slot)] = kept
            for column in range(width):
                rows[unsigned(kept), column] = rows[row, column]
            kept += 1
        else:
            for limb in range(words, width):
                rows[unsigned(first), unsigned(limb)] += rows[row, unsigned(limb)]
    return kept


@kernel
def _merge(rows: Indices, words: int, limb_bits: int, slots: NDArray[np.int32]) -> tuple[int, int]:
    """Add up rows with equal keys at the front. Return how many, and the top limbs' union."""
    width = rows.shape[1]
    if width == 2:
        kept = _merge_rows(rows, 1, 2, slots)
    elif words == 1 and width == 3:
        kept = _merge_rows(rows, 1, 3, slots)
    else:
        kept = _merge_rows(rows, words, width, slots)
    top = 0
    for row in range(kept):
        for limb in range(words, width - 1):
            rows[row, unsigned(limb + 1)] += rows[row, unsigned(limb)] >> limb_bits
            rows[row, unsigned(limb)] &= (1 << limb_bits) - 1
        top |= rows[row, unsigned(width - 1)]
    return kept, top


def joined(arrays: Sequence[Indices]) -> Indices:
    """Return all the rows in one new array, with as many limbs as any has."""
    width = max(rows.shape[1] for rows in arrays)
    return np.concatenate([_widened(rows, width) for rows in arrays])


def _widened(rows: Indices, width: int) -> Indices:
    if rows.shape[1] == width:
        return rows
    return np.hstack([rows, np.zeros((len(rows), width - rows.shape[1]), np.int64)])


def merged(rows: Indices, words: int, limb_bits: int) -> Indices:
    """Return one row for each key, with every limb under `limb_bits`. It overwrites `rows`."""
    slots = np.full(2 << len(rows).bit_length(), _FREE, np.int32)
    kept, top = prepared(_merge, PLAIN_SECONDS_A_LIMB * rows.size)(rows, words, limb_bits, slots)
    if top >> limb_bits:
        return merged(_widened(rows[:kept], rows.shape[1] + 1), words, limb_bits)
    return rows[:kept]


@inlined
def _find_starts(labels: Indices, least: int, starts: Indices) -> None:
    """Put in `starts`, which is zero, where the rows of each label will start."""
    for row in range(len(labels)):
        starts[unsigned(labels[row] - least)] += 1
    total = 0
    for label in range(len(starts)):
        starts[label], total = total, total + starts[label]


@inlined
def _file_rows(
    parents: Indices,
    children: States,
    words: int,
    width: int,
    weights: Indices,
    least: int,
    starts: Indices,
    rows: Indices,
) -> None:
    for child in range(len(children.cells)):
        label = children.cells[child] - least
        row = starts[unsigned(label)]
        starts[unsigned(label)] = row + 1
        parent, weight = children.parents[child], weights[unsigned(children.placements[child])]
        for word in range(words):
            rows[unsigned(row), word] = children.keys[child, word]
        for limb in range(words, width):
            rows[unsigned(row), unsigned(limb)] = parents[unsigned(parent), unsigned(limb)] * weight


@kernel
def _file(
    parents: Indices, children: States, weights: Indices, least: int, ends: Indices, rows: Indices
) -> None:
    _find_starts(children.cells, least, ends)
    words, width = children.keys.shape[1], rows.shape[1]
    if width == 2:
        _file_rows(parents, children, 1, 2, weights, least, ends, rows)
    elif words == 1 and width == 3:
        _file_rows(parents, children, 1, 3, weights, least, ends, rows)
    else:
        _file_rows(parents, children, words, width, weights, least, ends, rows)


def rows_by_cell(parents: Indices, children: States, weights: Indices) -> list[tuple[int, Indices]]:
    """Return the children's rows, in an array for each cell. `weights` are the placements'."""
    if not len(children.cells):
        return []
    least = int(children.cells.min())
    ends = np.zeros(children.cells.max() - least + 1, np.int64)
    rows = np.empty((len(children.cells), parents.shape[1]), np.int64)
    prepared(_file, PLAIN_SECONDS_A_LIMB * rows.size)(parents, children, weights, least, ends, rows)
    # Copies, so that the rows of one cell don't keep those of the others in memory.
    return [(cell, part.copy()) for cell, part in enumerate(_cut(rows, ends), least) if len(part)]


@kernel
def _scatter(rows: Indices, words: int, labels: Indices, ends: Indices, parts: Indices) -> None:
    for row in range(len(rows)):
        labels[row] = hash_key(rows, row, words, 1) * len(ends) >> 32
    _find_starts(labels, 0, ends)
    for row in range(len(rows)):
        place = ends[unsigned(labels[row])]
        ends[unsigned(labels[row])] = place + 1
        for column in range(rows.shape[1]):
            parts[unsigned(place), column] = rows[row, column]


def parts_by_hash(rows: Indices, words: int, count: int) -> list[Indices]:
    """Split rows into `count` parts, so that equal keys share one."""
    labels, ends = np.empty(len(rows), np.int64), np.zeros(count, np.int64)
    parts = np.empty_like(rows)
    prepared(_scatter, PLAIN_SECONDS_A_LIMB * rows.size)(rows, words, labels, ends, parts)
    return _cut(parts, ends)


def _cut(rows: Indices, ends: Indices) -> list[Indices]:
    stops = ends.tolist()
    return [rows[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]
