"""How long tasks tell whoever is watching how far they are."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Report = Callable[[float], None]
Watcher = Callable[[str], AbstractContextManager[Report]]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Send the progress of every task in this block to `watcher`."""
    with _watcher.set(watcher):
        yield


def task(title: str) -> AbstractContextManager[Report]:
    """Open a task, and yield a function that takes the fraction done."""
    watcher = _watcher.get()
    return watcher(title) if watcher else nullcontext(lambda fraction: None)
