"""Hands a run's jobs to an executor and gathers their results, each exactly once."""

import logging
import queue
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack

from squarus.running.checkpoint import Checkpoint, remove_job_files
from squarus.running.errands import Errand, Run
from squarus.running.jobs import Job, Results
from squarus.running.progress import Report, task
from squarus.running.schedule import Batch, Schedule
from squarus.running.settings import Settings

POLL_SECONDS = 0.1
# How long a stopped run waits for its jobs to free their memory. One that is compiling can't
# be stopped: it ends by itself at its next report.
GRACE_SECONDS = 0.3

_log = logging.getLogger(__name__)


class _Dispatcher:
    def __init__(self, jobs: Mapping[str, Job], run: Run, settings: Settings) -> None:
        self.jobs = jobs
        self.run = run
        saved = run.checkpoint.results
        self.results = {name: saved[name] for name in jobs.keys() & saved.keys()}
        unfinished = [job for name, job in jobs.items() if name not in self.results]
        self.schedule = Schedule(unfinished, settings.capacity)
        self.total_seconds = sum(job.seconds for job in jobs.values()) or 1.0
        self.futures: dict[Future[Results], Batch] = {}

    def fraction_done(self) -> float:
        under_way = 0.0
        # Jobs write to this from their own threads.
        for name, fraction in self.run.fractions.copy().items():
            if name in self.results or name not in self.jobs:
                del self.run.fractions[name]
            else:
                under_way += fraction * self.jobs[name].seconds
        return min(max(1 - (self.schedule.seconds_left - under_way) / self.total_seconds, 0), 1)

    def announce_resumption(self) -> None:
        checkpoint = self.run.checkpoint
        if saved := checkpoint.results.keys() | checkpoint.fractions.keys():
            _log.info("Resuming from %s, %d%% done.", checkpoint.path, 100 * self.fraction_done())
        if unused := saved - self.jobs.keys():
            _log.info(
                "%d of the %d saved jobs can't be used: they were planned with other options.",
                len(unused),
                len(saved),
            )

    def finish(self, executor: Executor, workers: Callable[[], int], report: Report) -> None:
        ended: queue.SimpleQueue[Future[Results]] = queue.SimpleQueue()
        report_at = 0.0
        while self.schedule.waiting or self.schedule.running:
            self.schedule.workers = workers()
            for batch in self.schedule.start():
                future = executor.submit(Errand(batch.jobs, batch.threads, self.run).squarus)
                self.futures[future] = batch
                future.add_done_callback(ended.put)
            self.run.checkpoint.save_results()
            if time.monotonic() >= report_at:
                report(self.fraction_done())
                report_at = time.monotonic() + POLL_SECONDS
            try:
                future = ended.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            results = future.result()
            self.results |= results
            self.run.checkpoint.add(results)
            self.schedule.finish(self.futures.pop(future))

    def stop(self) -> None:
        self.run.stopped.set()
        wait([future for future in self.futures if not future.cancel()], GRACE_SECONDS)


def dispatch(question: str, jobs: Mapping[str, Job], settings: Settings) -> Results:
    """Run whichever of `jobs` the checkpoint doesn't hold, and return the results of all."""
    path = settings.checkpoint_path()
    with ExitStack() as stack:
        checkpoint = stack.enter_context(Checkpoint(question, path, required=path is not None))
        run = Run(checkpoint, dict(checkpoint.fractions))
        dispatcher = _Dispatcher(jobs, run, settings)
        dispatcher.announce_resumption()
        executor, workers = settings.executor, settings.workers
        if settings.cluster is not None:
            from squarus.running.cluster import joined

            cluster = stack.enter_context(joined(settings.cluster, run, settings.threads))
            executor, workers = cluster.executor, cluster.workers
        else:
            if executor is None:
                executor = ThreadPoolExecutor(settings.workers(), "squarus")
                stack.callback(executor.shutdown, wait=False)
            stack.callback(dispatcher.stop)
        dispatcher.finish(executor, workers, stack.enter_context(task(question)))
    remove_job_files(question)
    return {name: dispatcher.results[name] for name in jobs}
