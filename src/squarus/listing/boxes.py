"""The bounding boxes that a list goes through, and the tables that guide the search in each.

Shapes that a group of motions keeps are unions of that group's orbits, so the search works on
*nodes*: orbits, each named by its first cell. With no symmetry asked for, a node is one cell.
"""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from squarus.listing.packed_shapes import FIRST_BIT, WORD_BITS, Integers
from squarus.listing.query import Query
from squarus.shapes.kinds import SymmetryClass
from squarus.shapes.motions import MOTIONS, Motion, motions_of, symmetry_class

type Group = tuple[Motion, ...]

# Several small numbers share a word as bit fields, so that one instruction serves them all.
FIELD_SPACE = 62
EITHER = -1


class Box(NamedTuple):
    """The search for the shapes of one bounding box and one group. Arrays are indexed by node."""

    size: int
    rows: int
    columns: int
    group_size: int
    may_fall_apart: bool
    """Whether nodes that touch can still make separate copies of one piece."""

    weight: Integers
    """How many cells a node has; 0 for a cell that names none."""
    words: Integers
    """Those cells, as a shape."""
    neighbors: Integers
    """Four places a node. The node past the last cell stands for the outside."""
    rank: Integers
    """The leftmost column of the top row to which a motion of the kind takes the node."""

    unit: int
    gap: Integers
    """A bit field for each line that a shape must touch, with a bit for every `unit` cells that
    it takes to get there. So `&` keeps the shorter of two gaps, and counting bits adds them up."""
    onward_gap: Integers
    """The shortest gaps among the node's neighbors."""
    missed: Integers
    """Whole fields, for the lines on which the node doesn't lie."""

    lead: Integers
    """A bit field for each rival image, with what the node adds to the shape's lead over that
    image when their first few cells are read as numbers."""
    field_ones: int
    guard_bits: int
    """Fields start one below their guard bit, which is therefore set when the shape is ahead."""

    images: Integers
    """For each motion outside the group, the cell that it brings to each place."""
    rival_count: int
    """The first of `images` are the rivals: those of the kind, which a shape must not trail."""
    exact_group: bool
    """Whether a shape must differ from all `images`."""
    holes: int
    """1 to keep only shapes with holes, 0 only those without, or `EITHER`."""
    cycles: int
    """The same for cycles."""
    most_touching: int
    """How many of a branch's nodes a new one may touch. The orbits of a tree form a tree."""
    not_last_column: Integers


class Frame(NamedTuple):
    """A bounding box, and the motions of it that a shape must have."""

    rows: int
    columns: int
    group: Group

    def transposed(self) -> Frame:
        """Return the frame of the same shapes, mirrored in the diagonal."""
        mirror = Motion.MIRROR_DIAGONAL
        group = tuple(mirror.then(motion).then(mirror) for motion in self.group)
        return Frame(self.columns, self.rows, group)


def boxes_of(query: Query) -> Iterator[Box]:
    """Yield the search of each frame."""
    return (box_of(query, frame) for frame in frames_of(query))


def frames_of(query: Query) -> Iterator[Frame]:
    """Yield the frames by rows and then by columns, which puts the quick, crowded ones first."""
    size = query.size
    most_rows, most_columns = query.extent
    thinnest = 3 if query.holes else 1
    for rows in range(thinnest, most_rows + 1):
        fewest_columns = max(-(-size // rows), thinnest if query.kind == "fixed" else rows)
        for columns in range(fewest_columns, min(most_columns, size + 1 - rows) + 1):
            if query.trees and size > _most_cells_of_tree(rows, columns):
                continue
            for group in _groups(query.symmetry or "none", rows == columns):
                lightest, unit = _orbit_sizes(group, rows % 2, columns % 2)
                if size % unit in (0, lightest):
                    yield Frame(rows, columns, group)


def _most_cells_of_tree(rows: int, columns: int) -> int:
    """Return a bound: each 2×2 block has an empty cell, and that takes at most four joins away."""
    area = rows * columns
    return min(area - (rows // 2) * (columns // 2), (2 * area + rows + columns - 1) // 3)


def _motions(square: bool) -> Group:
    return tuple(motion for motion in MOTIONS if square or not motion.transposes)


@functools.cache
def _groups(symmetry: SymmetryClass, square: bool) -> list[Group]:
    """Return the groups of a box's motions that have this class."""
    identity, *others = _motions(square)
    sets = (
        (identity, *more)
        for count in (0, 1, 3, 7)
        for more in itertools.combinations(others, count)
    )
    return [
        group
        for group in sets
        if symmetry_class(group) == symmetry
        and all(first.then(second) in group for first in group for second in group)
    ]


def _images(motions: Group, rows: int, columns: int) -> Integers:
    cells = np.arange(rows * columns).reshape(rows, columns)
    return np.array([motion.move(cells) for motion in motions], np.int64).reshape(-1, cells.size)


@functools.cache
def _orbit_sizes(group: Group, odd_rows: int, odd_columns: int) -> tuple[int, int]:
    """Return the size of the smallest orbit, and a number that divides all the other sizes."""
    nodes = _images(group, 4 + odd_rows, 4 + odd_columns).min(axis=0)
    sizes = np.sort(np.unique_counts(nodes).counts)
    return int(sizes[0]), int(np.gcd.reduce(sizes[1:]))


def empty_box() -> Box:
    """Return the box of the shape with no cells, which needs no search."""
    return next(boxes_of(Query(1)))._replace(size=0, rows=0, columns=0)


def box_of(query: Query, frame: Frame) -> Box:
    """Return the search for the shapes of `query` in one frame."""
    rows, columns, group = frame
    _, unit = _orbit_sizes(group, rows % 2, columns % 2)
    area = rows * columns
    cells = np.arange(area)
    node_of = _images(group, rows, columns).min(axis=0)
    weight = np.bincount(node_of, minlength=area + 1)
    word_of, bit_of = cells // WORD_BITS, FIRST_BIT >> (cells % WORD_BITS)
    words = np.zeros((area + 1, word_of[-1] + 1), np.int64)
    np.add.at(words, (node_of, word_of), bit_of)
    not_last_column = np.zeros(words.shape[1], np.int64)
    np.add.at(not_last_column, word_of, bit_of * (cells % columns != columns - 1))

    bordered = np.full((rows + 2, columns + 2), area)
    bordered[1:-1, 1:-1] = node_of.reshape(rows, columns)
    sides = bordered[:-2, 1:-1], bordered[2:, 1:-1], bordered[1:-1, :-2], bordered[1:-1, 2:]
    neighbors = np.stack(sides, axis=-1).reshape(area, 4)
    # A node on a mirror meets another on two sides, which must count as one touch.
    neighbors[np.tril(neighbors[:, :, None] == neighbors[:, None, :], -1).any(axis=2)] = area

    others = [motion for motion in _motions(rows == columns) if motion not in group]
    rivals = [motion for motion in others if motion in motions_of(query.kind)]
    unlike = [motion for motion in others if query.symmetry and motion not in rivals]
    images = _images((*rivals, *unlike), rows, columns)

    rank = np.full(area + 1, area)
    for sources in (cells, *images[: len(rivals)]):
        np.minimum.at(rank, node_of[sources[:columns]], cells[:columns])

    gap, missed = _gaps(_distances(rows, columns, group), weight[node_of], unit)
    lead, field_ones, guard_bits = _leads(images[: len(rivals)], node_of)
    return Box(
        size=query.size,
        rows=rows,
        columns=columns,
        group_size=len(group),
        may_fall_apart=Motion.HALF_TURN in group and Motion.MIRROR_LEFT_RIGHT not in group,
        weight=weight,
        words=words,
        neighbors=neighbors.ravel(),
        rank=rank,
        unit=unit,
        gap=gap,
        onward_gap=np.bitwise_and.reduce(gap[neighbors], axis=1),
        missed=missed,
        lead=lead,
        field_ones=field_ones,
        guard_bits=guard_bits,
        images=images,
        rival_count=len(rivals),
        exact_group=query.symmetry is not None,
        holes=EITHER if query.holes is None else int(query.holes),
        cycles=EITHER if query.trees is None else int(not query.trees),
        most_touching=1 if query.trees else len(sides),
        not_last_column=not_last_column,
    )


def _distances(rows: int, columns: int, group: Group) -> list[Integers]:
    """Return each cell's steps to each line that a shape must touch, besides the top row.

    The cells of an orbit are equally far from a line, and no step nears two lines at once.
    """
    top, left = np.divmod(np.arange(rows * columns), columns)
    bottom, right = rows - 1 - top, columns - 1 - left
    to_middle_row, to_middle_column = abs(top - bottom) // 2, abs(left - right) // 2
    turns_over = Motion.HALF_TURN in group
    if turns_over and any(motion.transposes for motion in group):
        return [np.minimum(to_middle_row, to_middle_column), abs(to_middle_row - to_middle_column)]
    if Motion.MIRROR_DIAGONAL in group:
        return [np.minimum(bottom, right), abs(top - left)]
    if Motion.MIRROR_ANTIDIAGONAL in group:
        return [np.minimum(bottom, left), abs(top - right)]
    down = to_middle_row if turns_over or Motion.MIRROR_TOP_BOTTOM in group else bottom
    if turns_over or Motion.MIRROR_LEFT_RIGHT in group:
        return [down, np.minimum(left, right), to_middle_column]
    return [down, left, right]


def _gaps(distances: list[Integers], weight: Integers, unit: int) -> tuple[Integers, Integers]:
    """Return `Box.gap` and `Box.missed`, given the weight of each cell's node."""
    width = FIELD_SPACE // len(distances)
    gap, missed = np.zeros((2, len(weight) + 1), np.int64)
    for field, distance in enumerate(distances):
        lightest = np.full(distance.max() + 1, len(MOTIONS))
        np.minimum.at(lightest, distance, weight)
        units = np.minimum((lightest.cumsum() - lightest) // unit, width)
        in_unary, full, shift = (1 << units) - 1, (1 << width) - 1, field * width
        gap[:-1] |= in_unary[distance] << shift
        missed[:-1] |= np.where(distance > 0, full << shift, 0)
    gap[-1] = -1
    return gap, missed


def _leads(rivals: Integers, node_of: Integers) -> tuple[Integers, int, int]:
    """Return `Box.lead`, `Box.field_ones` and `Box.guard_bits`."""
    width = FIELD_SPACE // max(len(rivals), 1)
    compared = min(width - 1, len(node_of))
    lead = np.zeros(len(node_of), np.int64)
    for field, sources in enumerate(rivals):
        worth = 1 << (field * width + np.arange(compared)[::-1])
        np.add.at(lead, node_of[:compared], worth)
        np.subtract.at(lead, node_of[sources[:compared]], worth)
    ones = sum(1 << (field * width) for field in range(len(rivals)))
    return lead, ones, ones << compared
