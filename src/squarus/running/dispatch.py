"""Hands a run's tasks to an executor or a cluster, and gathers the results, each exactly once."""

import logging
import queue
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from typing import Protocol

from squarus.running.checkpoint import Checkpoint
from squarus.running.jobs import AnyJob, Results
from squarus.running.machine import few_full_collections, resident_memory, trim_heap
from squarus.running.progress import Report, task
from squarus.running.schedule import Schedule, Started
from squarus.running.settings import Settings
from squarus.running.tasks import Batch, Outcome, Run
lazy from squarus.running.cluster import joined

POLL_SECONDS = 0.1
# How long a stopped run waits for its tasks to free their memory. One that is compiling can't
# be stopped: it ends by itself at its next report.
GRACE_SECONDS = 0.3
# Beyond this part of the cap, what the allocator keeps of freed parcels goes back to the system.
NEARLY_FULL = 0.8

_log = logging.getLogger(__name__)


class Workers(Protocol):
    """Where batches run."""

    def submit(self, batch: Batch, on_end: Callable[[], None]) -> Callable[[], Outcome]:
        """Start a batch, and return a function for its outcome."""

    def workers(self) -> int:
        """Return how many tasks can run at once."""


class _Pool:
    def __init__(self, executor: Executor, workers: int, run: Run) -> None:
        self._executor, self._workers, self._run = executor, workers, run
        self._futures: set[Future[Outcome]] = set()

    def submit(self, batch: Batch, on_end: Callable[[], None]) -> Callable[[], Outcome]:
        future = self._executor.submit(batch.run, batch.data())
        self._futures.add(future)
        future.add_done_callback(lambda _: on_end())

        def outcome() -> Outcome:
            self._futures.remove(future)
            return future.result()

        return outcome

    def workers(self) -> int:
        return self._workers

    def stop(self) -> None:
        self._run.stopped.set()
        wait([future for future in self._futures if not future.cancel()], GRACE_SECONDS)


def _announce_resumption(checkpoint: Checkpoint, jobs: Mapping[str, AnyJob], done: float) -> None:
    if saved := checkpoint.results.keys() | checkpoint.fractions.keys():
        _log.info("Resuming from %s, %d%% done.", checkpoint.path, 100 * done)
    if unused := sorted(saved - jobs.keys()):
        kinds = ", ".join(sorted({f"'{' '.join(name.split()[:2])} ...'" for name in unused}))
        _log.info("%d of the %d saved jobs aren't needed now: %s.", len(unused), len(saved), kinds)


def _finish(schedule: Schedule, run: Run, workers: Workers, report: Callable[[], None]) -> Results:
    ended: queue.SimpleQueue[Started] = queue.SimpleQueue()
    outcomes: dict[Started, Callable[[], Outcome]] = {}
    results: Results = {}
    report_at = 0.0
    while not schedule.is_finished():
        schedule.workers = workers.workers()
        for started in schedule.start():
            batch = Batch(started.tasks, run)
            outcomes[started] = workers.submit(batch, partial(ended.put, started))
        run.checkpoint.save_results()
        if time.monotonic() >= report_at:
            report()
            report_at = time.monotonic() + POLL_SECONDS
        try:
            started = ended.get(timeout=POLL_SECONDS)
        except queue.Empty:
            continue
        for name, counts in schedule.finish(started, outcomes.pop(started)()).items():
            results[name] = counts
            run.checkpoint.add(name, counts)
    return results


def dispatch(checkpoint: Checkpoint, jobs: Mapping[str, AnyJob], settings: Settings) -> Results:
    """Run whichever of `jobs` the checkpoint doesn't hold, and return the results of all."""
    with few_full_collections(), ExitStack() as stack:
        run = Run(checkpoint, dict(checkpoint.fractions))
        unfinished = [job for name, job in jobs.items() if name not in checkpoint.results]
        schedule = Schedule(unfinished, run, settings.survey())
        total_seconds = sum(job.seconds for job in jobs.values()) or 1.0

        def fraction_done() -> float:
            return min(max(1 - schedule.seconds_left() / total_seconds, 0), 1)

        _announce_resumption(checkpoint, jobs, fraction_done())
        workers: Workers
        if settings.cluster is not None:
            workers = stack.enter_context(joined(settings.cluster, run, settings.threads))
        else:
            if (executor := settings.executor) is None:
                executor = ThreadPoolExecutor(schedule.workers, "squarus")
                stack.callback(executor.shutdown, wait=False)
            workers = _Pool(executor, schedule.workers, run)
            stack.callback(workers.stop)
        report: Report = stack.enter_context(task(checkpoint.question))

        def look_after_run() -> None:
            report(fraction_done())
            if resident_memory() > NEARLY_FULL * settings.survey().cap:
                trim_heap()

        results = checkpoint.results | _finish(schedule, run, workers, look_after_run)
    return {name: results[name] for name in jobs}
