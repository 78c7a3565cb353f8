"""Threads for kernels, which release the GIL. The thread that waits for them hears Ctrl-C."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any
lazy from concurrent.futures import ThreadPoolExecutor


def start_in_background(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """Begin the call. Unlike a pool's threads, this one doesn't hold up the program's exit."""
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(function(*arguments))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def run_interruptibly(function: Callable[..., Any], *arguments: Any) -> Any:
    """Return the call's result. After Ctrl-C, it runs out unobserved."""
    return start_in_background(function, *arguments).result()


@contextmanager
def parallel_map(threads: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """Yield a `map` that shares its calls among `threads`, which last for the whole block.

    Results come in order, and none is held once it is taken. Leaving the block drops the calls
    that haven't begun, and waits for the others.

    >>> with parallel_map(2) as each:
    ...     list(each(pow, [2, 3], [5, 2]))
    [32, 9]
    """
    if threads == 1:
        yield map
        return
    pool = ThreadPoolExecutor(threads, "squarus")
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
