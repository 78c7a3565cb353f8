"""What this process may use, within any limits that a container or a batch system sets."""

import functools
import gc
import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
lazy import ctypes

lazy import psutil

from squarus.refusals import check_positive

MEMBERSHIPS = Path("/proc/self/cgroup")
GROUPS = Path("/sys/fs/cgroup")
# For versions 2 and 1 of control groups: the limit, the usage, and the prefix in memory.stat.
_MEMORY_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.high", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)
_M_MMAP_THRESHOLD = -3
_FULL_COLLECTION_THRESHOLD = 2000
# More than any machine has cores for. Further threads would only use up memory.
_MOST_THREADS = 4096
_QUOTA_FILES = (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us"))


def _control_groups(controller: str) -> Iterator[Path]:
    """Yield the folders of this process's control groups, and of all that contain them."""
    with suppress(OSError):
        for line in MEMBERSHIPS.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                group = Path(name.lstrip("/"))
                # Listed as "cpuacct,cpu", controllers may be mounted as "cpu,cpuacct".
                for mount in {controllers, ",".join(sorted(controllers.split(",")))}:
                    yield from (GROUPS / mount / part for part in (group, *group.parents))


@functools.cache
def _core_quotas() -> list[int]:
    quotas = []
    for folder in _control_groups("cpu"):
        for names in _QUOTA_FILES:
            # A missing file, "max" and -1 all mean no limit.
            with suppress(OSError, ValueError):
                words = [word for name in names for word in (folder / name).read_text().split()]
                quota, period = map(int, words)
                if quota > 0:
                    quotas.append(math.ceil(quota / period))
    return quotas


def _room_in_groups() -> Iterator[int]:
    for folder in _control_groups("memory"):
        for limit_file, usage_file, prefix in _MEMORY_FILES:
            with suppress(OSError, ValueError):
                room = int((folder / limit_file).read_text())
                room -= int((folder / usage_file).read_text())
                # Cached files count as used, but the kernel gives them up on demand.
                with suppress(OSError):
                    for line in (folder / "memory.stat").read_text().splitlines():
                        if line.startswith((f"{prefix}active_file ", f"{prefix}inactive_file ")):
                            room += int(line.split()[1])
                yield room


def thread_count(threads: int | None = None) -> int:
    """Return `threads`, checked, or by default the cores that this process may use."""
    if threads is not None:
        return min(check_positive("threads", threads), _MOST_THREADS)
    return min([os.process_cpu_count() or 1, *_core_quotas()])


def available_memory() -> int:
    """Return the bytes that this process can still take."""
    rooms = [psutil.virtual_memory().available, *_room_in_groups()]
    if sys.platform == "linux":
        process = psutil.Process()
        usage = process.memory_info()
        for resource, used in ((psutil.RLIMIT_AS, usage.vms), (psutil.RLIMIT_DATA, usage.data)):
            limit, _ = process.rlimit(resource)
            if limit != psutil.RLIM_INFINITY:
                rooms.append(limit - used)
    return max(int(min(rooms)), 0)


def return_freed_memory() -> None:
    """From now on, have the allocator give each large array back to the system when it is freed.

    Left alone, glibc keeps freed arrays of up to 32 MB for each thread, which can triple a job's
    footprint.
    """
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, 1 << 20)


def trim_heap() -> None:
    """Give the system back the small arrays that have been freed, too."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


@contextmanager
def few_full_collections() -> Iterator[None]:
    """Have the garbage collector go through all objects only seldom, within this block.

    A sweep's many pieces each outlive the young collections and are then freed without it. Left
    alone, it would stop every thread for a fifth of a second in most rounds, and find nothing.
    """
    *young, full = gc.get_threshold()
    gc.set_threshold(young[0], young[1], max(full, _FULL_COLLECTION_THRESHOLD))
    try:
        yield
    finally:
        if full < _FULL_COLLECTION_THRESHOLD:
            gc.set_threshold(young[0], young[1], full)


def resident_memory() -> int:
    """Return the bytes that this process holds now."""
    return int(psutil.Process().memory_info().rss)
