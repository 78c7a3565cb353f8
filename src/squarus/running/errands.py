"""What an executor is handed: a batch of jobs, to run in this process or in another."""

import operator
import pickle
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from squarus.running.checkpoint import Checkpoint, job_file
from squarus.running.jobs import Job, Results, Snapshot
from squarus.running.machine import thread_count
from squarus.running.version import check_worker_version, exact_version

# A guess that spaces a job's first snapshot; later ones go by the time that the last took.
BYTES_SAVED_A_SECOND = 250 << 20
RELAY_SECONDS = 1.0

# Takes a job's name and fraction done. It raises to stop the job.
Relay = Callable[[str, float], None]


class _StoppedError(Exception):
    """Unwinds a job whose run has ended."""


@dataclass
class Run:
    """What the jobs of one run share with the thread that waits for them."""

    checkpoint: Checkpoint
    fractions: dict[str, float] = field(default_factory=dict)
    stopped: threading.Event = field(default_factory=threading.Event)
    remote_relay: Relay | None = None
    """Called in place of `relay` by jobs in another process."""

    def relay(self, name: str, fraction: float) -> None:
        """Note a job's progress."""
        if self.stopped.is_set():
            raise _StoppedError
        self.fractions[name] = fraction


class _Context:
    def __init__(self, job: Job, threads: int, checkpoint: Checkpoint, relay: Relay) -> None:
        self.threads = threads if job.threaded else 1
        self._name = job.name
        self._checkpoint = checkpoint
        self._relay = relay
        self._fraction = checkpoint.fractions.get(job.name, 0.0)
        self._plan_save(job.memory / BYTES_SAVED_A_SECOND)

    def report(self, fraction: float) -> None:
        self._fraction = min(max(float(fraction), self._fraction), 1.0)
        self._relay(self._name, self._fraction)

    def restore(self) -> Snapshot | None:
        return self._checkpoint.restore(self._name)

    def save(self, snapshot: Callable[[], Snapshot]) -> None:
        started = time.monotonic()
        if started >= self._save_at:
            self._checkpoint.save_snapshot(self._name, snapshot(), self._fraction)
            self._plan_save(time.monotonic() - started)

    def _plan_save(self, seconds_to_save: float) -> None:
        self._save_at = time.monotonic() + self._checkpoint.snapshot_interval(seconds_to_save)


def _run_job(job: Job, threads: int, checkpoint: Checkpoint, relay: Relay) -> list[int]:
    context = _Context(job, threads, checkpoint, relay)
    context.report(0.0)
    return [operator.index(count) for count in job.run(context)]


class Errand:
    """Jobs that report to their run. Pickled, they turn into an errand that stands alone."""

    def __init__(self, jobs: list[Job], threads: int, run: Run) -> None:
        self._jobs = jobs
        self._threads = threads
        self._run = run

    def squarus(self) -> Results:
        """Run the jobs. Dask's dashboard shows them under this method's name."""
        checkpoint, relay = self._run.checkpoint, self._run.relay
        try:
            return {job.name: _run_job(job, self._threads, checkpoint, relay) for job in self._jobs}
        except _StoppedError:
            # Left in the future, the traceback would keep the job's arrays alive.
            return {}

    def __reduce__(self) -> tuple[Any, ...]:
        # The jobs travel sealed, because another version might fail to unpickle them.
        sealed = pickle.dumps((self._jobs, self._run.remote_relay))
        question = self._run.checkpoint.question
        return _RemoteErrand, (exact_version(), question, sealed, self._threads)


class _RemoteErrand:
    """Jobs that keep their snapshots in the state folder of the machine that they run on."""

    def __init__(self, version: str, question: str, sealed: bytes, threads: int) -> None:
        self._version = version
        self._question = question
        self._sealed = sealed
        self._threads = threads

    def squarus(self) -> Results:
        check_worker_version(exact_version(), self._version)
        jobs, remote_relay = pickle.loads(self._sealed)
        threads = min(self._threads, thread_count())
        relay_at = time.monotonic() + RELAY_SECONDS

        def relay(name: str, fraction: float) -> None:
            nonlocal relay_at
            if remote_relay and time.monotonic() >= relay_at:
                relay_at = time.monotonic() + RELAY_SECONDS
                remote_relay(name, fraction)

        results = {}
        for job in jobs:
            with Checkpoint(self._question, job_file(self._question, job.name)) as checkpoint:
                results[job.name] = _run_job(job, threads, checkpoint, relay)
        return results
