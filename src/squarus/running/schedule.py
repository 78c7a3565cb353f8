"""Which jobs start next: the heaviest first, within the threads and the memory that there are."""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from squarus.running.jobs import Job

# Batching never leaves a worker fewer batches than this, so that all finish at about one time.
BATCHES_A_WORKER = 50


@dataclass(frozen=True)
class Capacity:
    """What the jobs have to share: one process, or many on a cluster."""

    workers: int
    """How many jobs can run at once, in all."""
    threads: int
    """The most threads for one job."""
    cap: int
    """The bytes for one process."""
    memory: int
    """How many of those are left for jobs."""
    share: int
    """The bytes for each job with which all workers can be busy."""
    batch_seconds: float = 0.05
    """How long a batch must be for the cost of handing it out not to matter."""


@dataclass(eq=False)
class Batch:
    """One job, or several short ones that run in turn."""

    jobs: list[Job]
    seconds: float
    memory: int
    threads: int = 1
    jumped_queue: bool = False

    @property
    def threaded(self) -> bool:
        return all(job.threaded for job in self.jobs)


def _batches(jobs: Iterable[Job], capacity: Capacity) -> Iterator[Batch]:
    ordered = sorted(jobs, key=lambda job: (job.seconds, job.memory), reverse=True)
    even = sum(job.seconds for job in ordered) / (capacity.workers * BATCHES_A_WORKER)
    longest = min(capacity.batch_seconds, even)
    batch = Batch([], 0.0, 0)
    for job in ordered:
        if batch.jobs and batch.seconds + job.seconds >= longest:
            yield batch
            batch = Batch([], 0.0, 0)
        batch.jobs.append(job)
        batch.seconds += job.seconds
        batch.memory = max(batch.memory, job.memory)
    if batch.jobs:
        yield batch


class Schedule:
    """The queue of a run. A job that is too large for the memory runs alone."""

    def __init__(self, jobs: Iterable[Job], capacity: Capacity) -> None:
        self.workers = capacity.workers
        self.most_threads = capacity.threads
        self.waiting = deque(_batches(jobs, capacity))
        self.running: set[Batch] = set()
        self.seconds_left = sum(batch.seconds for batch in self.waiting)
        self.busy_threads = 0
        self.memory_in_use = 0
        largest = max((batch.memory for batch in self.waiting), default=0)
        # Wherever a cluster puts the jobs, they fit if each keeps to its share, or else if
        # all that run at once would fit into one process.
        self.memory = math.inf if largest <= capacity.share else max(capacity.memory, largest)

    def start(self) -> list[Batch]:
        """Take the batches that can start now, each with its number of threads."""
        started = []
        while self.busy_threads < self.workers and (batch := self._next()):
            self.running.add(batch)
            self.memory_in_use += batch.memory
            self.busy_threads += 1
            if batch.threaded:
                self._widen(batch, self._fair_threads(batch))
            started.append(batch)
        threaded = [batch for batch in started if batch.threaded]
        for place, batch in enumerate(threaded):
            idle = self.workers - self.busy_threads
            self._widen(batch, batch.threads + math.ceil(idle / (len(threaded) - place)))
        return started

    def finish(self, batch: Batch) -> None:
        """Free what `batch` held."""
        self.running.remove(batch)
        self.memory_in_use -= batch.memory
        self.busy_threads -= batch.threads
        self.seconds_left -= batch.seconds

    def _next(self) -> Batch | None:
        if not self.waiting:
            return None
        heaviest, lightest = self.waiting[0], self.waiting[-1]
        room = self.memory - self.memory_in_use
        if heaviest.memory <= room:
            return self.waiting.popleft()
        # Light jobs fill the wait for memory, until they are all that holds the heaviest back.
        borrowed = sum(batch.memory for batch in self.running if batch.jumped_queue)
        if lightest.memory <= room and heaviest.memory > room + borrowed:
            lightest.jumped_queue = True
            return self.waiting.pop()
        return None

    def _fair_threads(self, batch: Batch) -> int:
        """Return the threads that would otherwise idle, for lack of other work or of memory."""
        by_work = batch.seconds / max(self.seconds_left, batch.seconds, 1e-9)
        by_memory = 1 / (self.memory // max(batch.memory, 1)) if 0 < self.memory < math.inf else 0
        return round(self.workers * max(by_work, by_memory))

    def _widen(self, batch: Batch, threads: int) -> None:
        wanted = min(threads, self.most_threads) - batch.threads
        extra = max(min(wanted, self.workers - self.busy_threads), 0)
        batch.threads += extra
        self.busy_threads += extra


def simulate(jobs: Iterable[Job], capacity: Capacity) -> tuple[float, int]:
    """Return the seconds that `jobs` take if each goes as expected, and a process's peak bytes."""
    schedule = Schedule(jobs, capacity)
    endings: list[tuple[float, int, Batch]] = []
    order = itertools.count()
    now, peak, largest = 0.0, 0, 0
    while schedule.waiting or schedule.running:
        for batch in schedule.start():
            heapq.heappush(endings, (now + batch.seconds / batch.threads, next(order), batch))
            largest = max(largest, batch.memory)
        peak = max(peak, schedule.memory_in_use)
        now, _, batch = heapq.heappop(endings)
        schedule.finish(batch)
    return now, min(peak, largest * capacity.threads)
