"""Makes a fork wait while Numba loads or compiles: no thread of the child would free its locks."""

import logging  # noqa: F401  Its fork hook must run after ours, as loading Numba takes its lock.
import os
import sys
import threading
from typing import Any

loading = threading.RLock()
_held: list[Any] = []


def _before() -> None:
    loading.acquire()
    _held.append(loading)
    if module := sys.modules.get("numba.core.compiler_lock"):
        module.global_compiler_lock.acquire()
        _held.append(module.global_compiler_lock)


def _after() -> None:
    for _ in range(len(_held)):
        _held.pop().release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=_after, after_in_child=_after)
