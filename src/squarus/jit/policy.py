"""When to switch from plain Python to compiled kernels: the ski rental rule.

Loading machine code costs about half a second, and compiling it several. One small job repays
neither, but a loop over small jobs does. So work runs uncompiled until it would have cost as much
as the switch. What a run loses for want of machine code counts in later runs too, so that a
command that is used again and again does get compiled. Once one kernel has repaid the compiler, the
run compiles the others that it needs too, so that the next run is at full speed.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import numpy as np

from squarus.jit import cache, compiled, entries
from squarus.jit.cache import Kernel

Chooser = Callable[[Any], Any]
"""Returns a kernel as it is, or compiled."""

SECONDS_TO_LOAD = 0.4
SECONDS_TO_COMPILE = 3.0

_seconds_left = SECONDS_TO_LOAD
# For each kernel without machine code: the seconds lost in earlier runs, and in this one.
_losses: dict[Kernel, tuple[float, float]] = {}
_has_chosen_to_compile = False


def worth_compiling(seconds: float, *kernels: Kernel) -> bool:
    """Tell whether to use `kernels` compiled, for a job that would take `seconds` otherwise."""
    global _seconds_left
    _seconds_left -= seconds
    if _seconds_left >= 0:
        return False
    for kernel in kernels:  # noqa: SIM110  A generator would slow the smallest calls.
        if not _repays_compiler(kernel, seconds):
            return False
    return True


def _repays_compiler(kernel: Kernel, seconds: float) -> bool:
    global _has_chosen_to_compile
    if kernel in entries or _has_chosen_to_compile:
        return True
    if kernel not in _losses:
        if cache.has_code(kernel):
            return True
        _losses[kernel] = cache.lost_seconds(kernel), 0.0
    earlier, before = _losses[kernel]
    after = before + min(seconds, -_seconds_left)
    if earlier + after >= SECONDS_TO_COMPILE:
        _has_chosen_to_compile = True
        return True
    _losses[kernel] = earlier, after
    cache.add_lost_seconds(kernel, before, after)
    return False


def quickest[Function: Kernel](kernel: Function, seconds: float) -> Function:
    """Return `kernel`, compiled if that is quicker for a job that takes `seconds` otherwise."""
    return compiled(kernel) if worth_compiling(seconds, kernel) else kernel


def prepared[Function: Kernel](kernel: Function, seconds: float) -> Function:
    """Do as `quickest`, but let an uncompiled `kernel` take its arrays `as_ints`."""
    if worth_compiling(seconds, kernel):
        return compiled(kernel)
    return cast(Function, lambda *arguments: kernel(*map(as_ints, arguments)))


def chooser(seconds: float) -> Chooser:
    """Return `quickest` for a job of several kernels, which together take `seconds` uncompiled."""
    if not worth_compiling(seconds):
        return lambda kernel: kernel
    chosen: dict[Kernel, Kernel] = {}

    def choose(kernel: Kernel) -> Kernel:
        if kernel not in chosen:
            chosen[kernel] = compiled(kernel) if _repays_compiler(kernel, seconds) else kernel
        return chosen[kernel]

    return choose


@contextmanager
def always_compiling() -> Iterator[None]:
    """Make every job in the block use its kernels compiled, however small it is."""
    global _seconds_left, _has_chosen_to_compile
    before = _has_chosen_to_compile
    _seconds_left, _has_chosen_to_compile = -1.0, True
    try:
        yield
    finally:
        _has_chosen_to_compile = before


def as_ints(value: Any) -> Any:
    """Return an array, or a named tuple of them, as memory views.

    Their items are Python's ints, on which uncompiled kernels run several times faster.
    """
    if hasattr(value, "_make"):
        return value._make(map(as_ints, value))
    return value.data if isinstance(value, np.ndarray) else value
