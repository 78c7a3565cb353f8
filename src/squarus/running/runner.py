"""Runs a list of jobs, or says what running it would take."""

import logging
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from squarus.refusals import RefusalError
from squarus.running.capacity import Capacity
from squarus.running.checkpoint import (
    LONGEST_SNAPSHOT_SECONDS,
    Checkpoint,
    default_path,
    state_folder,
)
from squarus.running.jobs import AnyJob, Job, Results, Snapshot
from squarus.running.machine import return_freed_memory
from squarus.running.settings import INTERPRETER_BYTES, LIBRARY_BYTES, RunOptions, Settings
from squarus.running.units import format_bytes, format_seconds
lazy from squarus.running.blocks import run_in_memory
lazy from squarus.running.dispatch import dispatch
lazy from squarus.threads import run_interruptibly

__all__ = [
    "Estimate",
    "RunOptions",
    "Settings",
    "cross_check",
    "estimate",
    "keeping_checkpoint",
    "run_jobs",
]

INLINE_SECONDS = 0.05
INLINE_BYTES = 64 << 20
# Importing Numba and loading compiled kernels.
LIBRARY_SECONDS = 0.6
ANNOUNCED_SECONDS = 120
# Saving puts all of a job's pieces on disk, and the old ones stay until the new ones are whole. A
# job saves sooner when the disk is short, so it can do with less than it would take.
LEAST_DISK_TO_PIECES, DISK_TO_PIECES = 1.25, 1.5
TIME_SPILLING_TO_IN_MEMORY = 1.4

_log = logging.getLogger(__name__)
_keeper: ContextVar[ExitStack | None] = ContextVar("keeper", default=None)


@dataclass(frozen=True)
class Estimate:
    """What a run is expected to take."""

    seconds: float
    """From start to finish, on the threads or the cluster of the settings."""
    memory: int
    """The peak bytes of a process. It passes the cap only if the run would be refused."""
    fits: bool = True
    """Whether the run can keep within the memory and the disk that it may use."""
    disk: int = 0
    """The peak bytes on disk for what doesn't fit in memory, and for saving it."""

    def __str__(self) -> str:
        disk = f", with {format_bytes(self.disk)} of disk" if self.disk else ""
        return f"{format_seconds(self.seconds)} and {format_bytes(self.memory)} of memory{disk}"


class _InlineContext:
    """For jobs that are over before there is anything to show or to save."""

    threads = 1

    def report(self, fraction: float) -> None:
        pass

    def restore(self) -> Snapshot | None:
        return None

    def save(self, snapshot: Callable[[], Snapshot]) -> None:
        pass


def _distinct(jobs: Sequence[AnyJob]) -> list[AnyJob]:
    """Jobs with the same name compute the same thing, so one of them is enough."""
    return list({job.name: job for job in jobs}.values())


def _is_tiny(jobs: Sequence[AnyJob]) -> bool:
    light = all(job.memory <= INLINE_BYTES for job in jobs if isinstance(job, Job))
    return light and sum(job.seconds for job in jobs) < INLINE_SECONDS


def _run_inline(job: AnyJob) -> list[int]:
    if isinstance(job, Job):
        return job.run(_InlineContext())
    return run_in_memory(job)


def _run_tiny(jobs: Sequence[AnyJob]) -> Results:
    def run_all() -> Results:
        return {job.name: _run_inline(job) for job in jobs}

    if not any(job.compiled for job in jobs):
        return run_all()
    # Ctrl-C in a thread that is compiling comes late, gets lost or breaks Numba.
    results: Results = run_interruptibly(run_all)
    return results


def _startup(jobs: Sequence[AnyJob]) -> tuple[float, int]:
    """Return the seconds and the bytes that a process needs before any of `jobs` can start."""
    if any(job.compiled for job in jobs):
        return LIBRARY_SECONDS, LIBRARY_BYTES
    return 0.0, INTERPRETER_BYTES


def _spills(jobs: Sequence[AnyJob], capacity: Capacity) -> bool:
    """Return whether the run can't do without the disk. On a cluster, that is Dask's matter."""
    return capacity.piece_bytes(jobs) > capacity.room(jobs) and not capacity.is_cluster


def _memory_shortage(jobs: Sequence[AnyJob], settings: Settings) -> str | None:
    capacity = settings.survey()
    if _startup(jobs)[1] + max(map(capacity.task_memory, jobs), default=0) <= capacity.cap:
        return None
    limit = "is available" if settings.memory is None else "is allowed"
    limit = "a worker may use" if capacity.is_cluster else limit
    return f"only {format_bytes(capacity.cap)} {limit}"


def _disk_shortage(
    jobs: Sequence[AnyJob], settings: Settings, saved: Path | None = None
) -> str | None:
    """The pieces that a stopped run has `saved` are part of what this one needs."""
    capacity, checkpoint = settings.survey(), settings.checkpoint_path()
    if not _spills(jobs, capacity):
        return None
    wanted = (
        saved or settings.scratch_path() or (checkpoint.parent if checkpoint else state_folder())
    )
    folder = next(filter(os.path.isdir, (wanted, *wanted.absolute().parents)))
    held = sum(file.stat().st_size for file in saved.glob("*.pieces")) if saved else 0
    free = shutil.disk_usage(folder).free
    if LEAST_DISK_TO_PIECES * capacity.piece_bytes(jobs) <= free + held:
        return None
    return f"{folder} has only {format_bytes(free)} free. Name another folder with --scratch"


def estimate(jobs: Sequence[AnyJob], settings: Settings) -> Estimate:
    """Return the expected time, memory and disk of `run_jobs`, starting from nothing."""
    jobs, capacity = _distinct(jobs), settings.survey()
    startup_seconds, startup_memory = _startup(jobs)
    tasks, pieces = capacity.task_bytes(jobs), capacity.piece_bytes(jobs)
    in_a_process = pieces * capacity.threads // capacity.workers
    memory = startup_memory + max(min(tasks + in_a_process, capacity.memory), tasks)
    spills = _spills(jobs, capacity)
    seconds = capacity.seconds(jobs) * (TIME_SPILLING_TO_IN_MEMORY if spills else 1)
    saves = pieces and seconds > LONGEST_SNAPSHOT_SECONDS
    disk = int(DISK_TO_PIECES * pieces) if saves or spills else 0
    fits = not (_memory_shortage(jobs, settings) or _disk_shortage(jobs, settings))
    return Estimate(startup_seconds + seconds, memory, fits, disk)


@contextmanager
def keeping_checkpoint() -> Iterator[ExitStack]:
    """Keep a run's checkpoint unless the outermost such block succeeds, its output included."""
    with ExitStack() as own, _keeper.set(keeper := _keeper.get() or own):
        yield keeper


def run_jobs(question: str, jobs: Sequence[AnyJob], settings: Settings) -> Results:
    """Return each job's result by its name. `question` titles the progress and the checkpoint.

    Make one call a command, with both routes of a double check in it: a checkpoint holds one
    question, and is removed when the call returns, or else when `keeping_checkpoint` ends.

    >>> jobs = [Job(f"square {n}", lambda context, n=n: [n * n], 0.001, 0) for n in (2, 3)]
    >>> run_jobs("Squares", jobs, Settings())
    {'square 2': [4], 'square 3': [9]}
    """

    def refuse(shortage: str | None) -> None:
        if shortage:
            raise RefusalError(f"{question} would take {estimate(jobs, settings)}, but {shortage}")

    jobs = _distinct(jobs)
    # For tiny jobs, asking the machine would take longer than they do.
    if settings.memory is not None or not _is_tiny(jobs):
        refuse(_memory_shortage(jobs, settings))
    here = settings.executor is None and settings.cluster is None
    path = settings.checkpoint_path()
    if _is_tiny(jobs) and here and not (path and path.exists()):
        return _run_tiny(jobs)
    if not (resumes := os.path.lexists(path or default_path(question))):
        refuse(_disk_shortage(jobs, settings))
    if sum(job.seconds for job in jobs) > ANNOUNCED_SECONDS:
        _log.info("%s should take %s.", question, estimate(jobs, settings))
    capacity = settings.survey()
    largest = max(map(capacity.task_memory, jobs), default=0)
    if capacity.is_cluster and largest > capacity.share:
        _log.warning(
            "Some jobs need more than a thread's share of its worker's memory, so few can run at "
            "once. Start the workers with more memory or fewer threads."
        )
    if here and 2 * (largest * capacity.threads + capacity.piece_bytes(jobs)) > capacity.memory:
        return_freed_memory()
    with keeping_checkpoint() as keeper:
        checkpoint = keeper.enter_context(Checkpoint(question, path, settings.scratch_path()))
        if resumes:
            unfinished = [job for job in jobs if job.name not in checkpoint.results]
            saved = checkpoint.folder.path if checkpoint.folder else None
            refuse(_disk_shortage(unfinished, settings, saved))
        return dispatch(checkpoint, {job.name: job for job in jobs}, settings)


def cross_check(first: object, second: object) -> None:
    """Raise an ArithmeticError that shows the difference, unless two routes gave one answer."""
    if first == second:
        _log.info("The double check passed: two routes gave the same answer.")
        return
    place = ""
    while isinstance(first, Mapping) and isinstance(second, Mapping):
        key = next(k for k in (*first, *second) if first.get(k, ...) != second.get(k, ...))
        place, first, second = f"{place} at {key}", first.get(key), second.get(key)
    raise ArithmeticError(
        f"THE DOUBLE CHECK FAILED{place}: one route gave {first} and the other {second}. "
        "Trust neither: this is a fault in Squarus or in the machine. Delete any checkpoint "
        "before you count again"
    )
