"""Which jobs start next: the heaviest first, within the threads and the memory that there are."""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from squarus.running.jobs import Job

# Batching never leaves a worker fewer batches than this, so that all finish at about one time.
BATCHES_A_WORKER = 50
# A heavy job gets this much more than its share of the threads, so that it ends before the rest.
HEAD_START = 1.5


@dataclass(frozen=True)
class Capacity:
    """What the jobs have to share: one process, or many on a cluster."""

    workers: int
    """How many jobs can run at once, in all."""
    threads: int
    """The threads of one process."""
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


def _batches(jobs: Sequence[Job], capacity: Capacity) -> Iterator[Batch]:
    even_share = sum(job.seconds for job in jobs) / capacity.workers

    def urgency(job: Job) -> tuple[bool, float, int]:
        # A job that can't spread, and would outlast the rest, must not wait for any that can.
        return not job.threaded and job.seconds > even_share / 2, job.seconds, job.memory

    longest = min(capacity.batch_seconds, even_share / BATCHES_A_WORKER)
    batch = Batch([], 0.0, 0)
    for job in sorted(jobs, key=urgency, reverse=True):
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

    def __init__(self, jobs: Sequence[Job], capacity: Capacity) -> None:
        self.workers = capacity.workers
        self.most_threads = capacity.threads
        self.waiting = deque(_batches(jobs, capacity))
        self.running: set[Batch] = set()
        self.seconds_left = sum(batch.seconds for batch in self.waiting)
        self.busy_threads = 0
        largest = max((batch.memory for batch in self.waiting), default=0)
        self.memory = max(capacity.memory, largest)
        self.short_of_memory = largest > capacity.share

    def start(self) -> list[Batch]:
        """Take the batches that can start now, each with its number of threads."""
        started = []
        while self.busy_threads < self.workers and (batch := self._next()):
            self.running.add(batch)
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
        self.busy_threads -= batch.threads
        self.seconds_left -= batch.seconds

    def most_memory(self, batches: Iterable[Batch]) -> int:
        """Return the bytes that `batches` can take in one process, wherever a cluster puts them."""
        return sum(heapq.nlargest(self.most_threads, [batch.memory for batch in batches]))

    def _fit(self, batches: Iterable[Batch]) -> bool:
        return self.most_memory(batches) <= self.memory

    def _next(self) -> Batch | None:
        if not self.waiting:
            return None
        heaviest, lightest = self.waiting[0], self.waiting[-1]
        if not self.short_of_memory or self._fit([*self.running, heaviest]):
            return self.waiting.popleft()
        # Light jobs fill the wait for memory, until they are all that holds the heaviest back.
        in_turn = [batch for batch in self.running if not batch.jumped_queue]
        if self._fit([*self.running, lightest]) and not self._fit([*in_turn, heaviest]):
            lightest.jumped_queue = True
            return self.waiting.pop()
        return None

    def _fair_threads(self, batch: Batch) -> int:
        """Return the threads that would otherwise idle, for lack of other work or of memory."""
        share = self.workers * batch.seconds / max(self.seconds_left, batch.seconds, 1e-9)
        at_once = self.memory // max(batch.memory, 1) if self.short_of_memory else self.workers
        wanted = max(HEAD_START * share, self.most_threads / at_once)
        # Halves, quarters and eighths of a process leave gaps that the next such job fills.
        threads = self.most_threads
        while threads // 2 >= wanted:
            threads //= 2
        return threads

    def _widen(self, batch: Batch, threads: int) -> None:
        wanted = min(threads, self.most_threads) - batch.threads
        extra = max(min(wanted, self.workers - self.busy_threads), 0)
        batch.threads += extra
        self.busy_threads += extra


def simulate(jobs: Sequence[Job], capacity: Capacity) -> tuple[float, int]:
    """Return the seconds that `jobs` take if each goes as expected, and a process's peak bytes."""
    schedule = Schedule(jobs, capacity)
    endings: list[tuple[float, int, Batch]] = []
    order = itertools.count()
    now, peak = 0.0, 0
    while schedule.waiting or schedule.running:
        for batch in schedule.start():
            heapq.heappush(endings, (now + batch.seconds / batch.threads, next(order), batch))
        peak = max(peak, schedule.most_memory(schedule.running))
        now, _, batch = heapq.heappop(endings)
        schedule.finish(batch)
    return now, peak
