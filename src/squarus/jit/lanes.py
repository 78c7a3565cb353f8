"""Vector arithmetic: compiled, a value holds eight 64-bit lanes; uncompiled, it is one int.

A kernel that walks its arrays in strides of `lane_count()` means the same either way. Lanes
take the integer operators, with an int standing for all lanes alike. Comparisons give 0 or 1,
and `>>` is for values that aren't negative. LLVM splits the vectors to suit any CPU.
"""

from typing import Any

type Lanes = int

MOST_LANES = 8


def align_stack() -> None:
    """Keep the vectors that this kernel spills from crossing cache lines."""


def lane_count() -> int:
    """Return how many lanes a value has."""
    return 1


def lane_numbers() -> Lanes:
    """Return 0 in the first lane, 1 in the second, and so on."""
    return 0


def spread(value: int) -> Lanes:
    """Return `value` in every lane."""
    return value


def load(array: Any, start: int) -> Lanes:
    """Return consecutive items of a flat int64 array, which needs room for all the lanes."""
    value: int = array[start]
    return value


def store(array: Any, start: int, value: Lanes) -> None:
    """Write consecutive items of a flat int64 array, which needs room for all the lanes."""
    array[start] = value


def where(condition: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """Return `chosen` in the lanes where `condition` isn't 0."""
    return chosen if condition else otherwise


def packed(value: Lanes, keep: Lanes) -> Lanes:
    """Move the lanes where `keep` isn't 0 to the front. The rest are arbitrary."""
    return value


def count_lanes(condition: Lanes) -> int:
    """Return how many lanes aren't 0."""
    return 1 if condition else 0
