"""How many polyominoes there are: the public functions."""

from typing import Any, Unpack

from squarus.counting.burnside import MotionName
from squarus.counting.family_sums import MOTION_NAMES
from squarus.listing.query import check_size
from squarus.properties.question import BY_NAMES, By
from squarus.properties.table import CountOptions, PolyominoCounts, check_keywords
from squarus.refusals import check_choice
from squarus.shapes.kinds import Kind, SymmetryClass


def count(size: int, kind: Kind = "free", **options: Unpack[CountOptions]) -> int:
    """Return the number of different shapes made of `size` squares joined edge to edge.

    The filters are those of `polyominoes`: `holes`, `trees`, `within` and `symmetry`. The options
    of a long run are `threads`, `memory`, `checkpoint`, `scratch`, `executor`, `cluster` and
    `double_check`. A count that is out of reach raises RefusalError before it starts.

    >>> count(4), count(4, kind="one-sided"), count(4, kind="fixed")
    (5, 7, 19)
    >>> count(7, holes=False), count(7, trees=True), count(7, within=(3, 3))
    (107, 83, 7)
    """
    check_keywords("count", options)
    return PolyominoCounts(check_size(size), kind, **options).counts()[size]


def counts(
    size: int | range, kind: Kind = "free", **options: Unpack[CountOptions]
) -> dict[int, int]:
    """Return the number of polyominoes of each size from 1 to `size`, or of each in a range.

    >>> counts(5)
    {1: 1, 2: 1, 3: 2, 4: 5, 5: 12}
    >>> counts(range(5), trees=True)
    {0: 1, 1: 1, 2: 1, 3: 2, 4: 4}
    """
    check_keywords("counts", options)
    sizes = size if isinstance(size, range) else range(min(check_size(size), 1), int(size) + 1)
    return PolyominoCounts(sizes, kind, **options).counts()


def count_by(
    size: int, by: By, kind: Kind | None = None, **options: Unpack[CountOptions]
) -> dict[Any, int]:
    """Return how many polyominoes have each number of "holes", each "perimeter" or each "box".

    A box is (rows, columns). Unless the kind is fixed, it has no more rows than columns. The kind
    is free unless you say otherwise; by "kind", one run counts all three.

    >>> count_by(6, "perimeter")
    {10: 1, 12: 7, 14: 27}
    >>> count_by(3, "box", kind="fixed")
    {(1, 3): 1, (2, 2): 4, (3, 1): 1}
    >>> count_by(4, "kind")
    {'free': 5, 'one-sided': 7, 'fixed': 19}
    """
    check_keywords("count_by", options)
    check_choice("by", by, BY_NAMES)
    return PolyominoCounts(check_size(size), kind, by=by, **options).tables()[size]


def symmetry_classes(
    size: int, kind: Kind = "free", **options: Unpack[CountOptions]
) -> dict[SymmetryClass, int]:
    """Return how many polyominoes have exactly each symmetry. They add up to `count`.

    >>> {name: count for name, count in symmetry_classes(4).items() if count}
    {'none': 1, 'axis': 1, 'half-turn': 1, 'two-axes': 1, 'all': 1}
    """
    check_keywords("symmetry_classes", options)
    return count_by(size, "symmetry", kind, **options)


def count_unchanged(size: int, motion: MotionName, **options: Unpack[CountOptions]) -> int:
    """Return the number of fixed polyominoes that one `motion` maps onto themselves.

    "axis" mirrors left to right, and "diagonal" is one of the two mirrors of that sort.

    >>> count_unchanged(4, "half-turn")
    7
    """
    check_keywords("count_unchanged", options)
    check_choice("motion", motion, MOTION_NAMES)
    return PolyominoCounts(check_size(size), unchanged_by=motion, **options).counts()[size]
