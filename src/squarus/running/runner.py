"""Runs a list of jobs."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

from squarus.running.jobs import Job, Snapshot
from squarus.running.progress import task
from squarus.running.settings import LIBRARY_BYTES, RunOptions, Settings
from squarus.running.units import format_bytes

__all__ = ["Estimate", "RunOptions", "Settings", "cross_check", "estimate", "run_jobs"]

INLINE_SECONDS = 0.05


@dataclass(frozen=True)
class Estimate:
    """What a run is expected to take."""

    seconds: float
    memory: int


class _Context:
    def __init__(self, threads: int, stop: threading.Event) -> None:
        self.threads, self.stop, self.fraction = threads, stop, 0.0

    def report(self, fraction: float) -> None:
        self.fraction = fraction
        if self.stop.is_set():
            raise InterruptedError

    def restore(self) -> Snapshot | None:
        return None

    def save(self, snapshot: Callable[[], Snapshot]) -> None:
        pass


def estimate(jobs: Sequence[Job], settings: Settings) -> Estimate:
    """Return the expected time and peak memory of `run_jobs`."""
    largest = sorted(job.memory for job in jobs)[-settings.workers() :]
    seconds = sum(job.seconds for job in jobs) / settings.workers()
    return Estimate(seconds, LIBRARY_BYTES + sum(largest))


def cross_check(first: object, second: object) -> None:
    """Raise an ArithmeticError unless two routes gave the same answer."""
    if first != second:
        raise ArithmeticError(f"the double check FAILED: {first} against {second}")


def run_jobs(question: str, jobs: Sequence[Job], settings: Settings) -> dict[str, list[int]]:
    """Return each job's result by its name. `question` titles the progress and the checkpoint.

    Make one call a command, with both routes of a double check in it: a checkpoint holds one
    question, and is removed when the call returns.
    """
    stop = threading.Event()
    total = sum(job.seconds for job in jobs)
    if total < INLINE_SECONDS:
        return {job.name: job.run(_Context(1, stop)) for job in jobs}
    largest = max(job.memory for job in jobs)
    if largest > settings.job_memory():
        raise ValueError(f"{question} needs {format_bytes(largest + LIBRARY_BYTES)} of memory")
    workers = min(settings.workers(), len(jobs), settings.job_memory() // max(largest, 1))
    ordered = sorted(jobs, key=lambda job: -job.seconds)
    contexts = [_Context(settings.workers() // workers if j.threaded else 1, stop) for j in ordered]
    pool = ThreadPoolExecutor(workers)
    try:
        with task(question) as report:
            futures = [pool.submit(j.run, c) for j, c in zip(ordered, contexts, strict=True)]
            while wait(futures, 0.2).not_done:
                done = sum(j.seconds * c.fraction for j, c in zip(ordered, contexts, strict=True))
                report(done / total)
            return {job.name: f.result() for job, f in zip(ordered, futures, strict=True)}
    finally:
        stop.set()
        pool.shutdown(wait=False, cancel_futures=True)
