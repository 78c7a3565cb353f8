"""When to switch from plain Python to compiled kernels.

Loading a kernel costs about half a second, which one small shape never repays but a loop over
small shapes does. So work runs uncompiled until that much time has gone into it.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.jit import compiled

Runner = Callable[[Any], Any]

SECONDS_TO_LOAD = 0.4

_seconds_left = SECONDS_TO_LOAD


def worth_compiling(seconds: float) -> bool:
    """Tell whether to compile for a job that would take about `seconds` otherwise."""
    global _seconds_left
    _seconds_left -= seconds
    return _seconds_left < 0


def runner(seconds: float) -> Runner:
    """Return `compiled`, or a function that leaves kernels as they are if that is quicker."""
    return compiled if worth_compiling(seconds) else lambda function: function


def as_ints(value: Any) -> Any:
    """Return an array, or a named tuple of them, as memory views.

    Their items are Python's ints, on which uncompiled kernels run several times faster.
    """
    if hasattr(value, "_make"):
        return value._make(map(as_ints, value))
    return value.data if isinstance(value, np.ndarray) else value


def steps(total: int, size: int) -> Iterator[slice]:
    """Split `range(total)` into slices of `size`. Ctrl-C is noticed between kernel calls."""
    size = max(size, 1)
    return (slice(start, min(start + size, total)) for start in range(0, total, size))


def batches(weights: NDArray[Any], budget: int) -> Iterator[slice]:
    """Split items into slices that each weigh at most `budget` more than their first item."""
    totals = np.cumsum(weights, dtype=np.int64)
    start = 0
    while start < len(totals):
        stop = int(totals.searchsorted(totals[start] + budget, "right"))
        yield slice(start, stop)
        start = stop
