"""What this process may use."""

import os

from squarus.shapes.kinds import check_positive


def thread_count(threads: int | None = None) -> int:
    """Return `threads`, checked, or by default the cores that this process may use."""
    if threads is not None:
        return check_positive("threads", threads)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def available_memory() -> int:
    """Return the bytes that this process can still take."""
    import psutil

    return int(psutil.virtual_memory().available)
