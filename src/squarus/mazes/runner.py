"""Chooses how to run a kernel: as plain Python, compiled, or on threads."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np

from squarus.jit import Function, compiled

Item = TypeVar("Item")

# Plain Python takes about as long for this many steps as Numba takes to load.
PLAIN_STEPS = 2_000_000
# More steps than this could keep Ctrl-C waiting.
LONG_JOB = 2**26

_plain_steps_left = PLAIN_STEPS


def runner(function: Function, steps: int, in_parts: bool = False) -> Function:
    """Return the kernel `function`, ready for a job of about `steps` steps, perhaps `in_parts`.

    Jobs run uncompiled until together they have cost as much as loading the machine code would.
    """
    global _plain_steps_left
    _plain_steps_left -= steps
    if _plain_steps_left >= 0:
        return cast(Function, partial(_run_plain, function))
    if steps > LONG_JOB and not in_parts:
        return cast(Function, partial(_run_aside, compiled(function)))
    return compiled(function)


def _run_plain(function: Callable[..., Any], *arguments: Any) -> Any:
    # A memoryview's items are Python's integers, which are much quicker than NumPy's.
    return function(*(item.data if isinstance(item, np.ndarray) else item for item in arguments))


def _run_aside(function: Callable[..., Any], *arguments: Any) -> Any:
    """Wait for `function` where Ctrl-C is heard. If it is, the call runs out unobserved."""
    return _start(partial(function, *arguments)).result()


def _start(call: Callable[[], Any]) -> Future[Any]:
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    # Unlike a pool's threads, a daemon doesn't hold up the program's exit.
    threading.Thread(target=run, daemon=True).start()
    return outcome


def each_at_once(function: Callable[[Item], Any], items: Sequence[Item]) -> None:
    """Call `function` for all `items`, each but the first on a thread of its own."""
    others = [_start(partial(function, item)) for item in items[1:]]
    function(items[0])
    for outcome in others:
        outcome.result()
