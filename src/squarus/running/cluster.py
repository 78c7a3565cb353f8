"""Runs tasks on a Dask cluster. Dask does all the networking, placing, spilling and retrying."""

import logging
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from squarus.refusals import RefusalError
from squarus.running.machine import resident_memory, trim_heap
from squarus.running.tasks import Batch, Outcome, Run
from squarus.running.version import check_worker_version, exact_version

try:
    import distributed
    from distributed.client import ClosedClientError
    from distributed.comm.core import CommClosedError
    from distributed.system import MEMORY_LIMIT
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "a cluster needs Dask: install Squarus with its cluster extra, as squarus[cluster]"
    ) from error

CONNECT_SECONDS = 10
RECOUNT_SECONDS = 2.0
# Dask pauses a worker that holds more than this part of its memory limit.
USABLE_MEMORY = 0.8

_log = logging.getLogger(__name__)


class Worker(NamedTuple):
    """One process of a cluster."""

    version: str
    threads: int
    memory: int


def _is_installed() -> bool:
    return True


def _memory_limit(dask_worker: Any) -> int:
    return int(dask_worker.memory_manager.memory_limit or MEMORY_LIMIT)


def _describe(dask_worker: Any) -> Worker:
    usable = int(USABLE_MEMORY * _memory_limit(dask_worker))
    return Worker(exact_version(), dask_worker.state.nthreads, usable)


def _tell_client(topic: str, name: str, fraction: float) -> None:
    """Send a job's progress from its worker, or stop the job if nobody waits for it any more."""
    worker = distributed.get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    if task is None or task.state == "cancelled":
        # Unlike an error, this lets the job run again should the scheduler want it after all.
        raise distributed.Reschedule
    worker.log_event(topic, [name, fraction])


def squarus(batch: Batch, sources: list[Outcome], numbers: list[int]) -> Outcome:
    """Run a batch on parcels of earlier outcomes. Dask's dashboard shows it under this name."""
    # Dask would take freed parcels that the allocator keeps for a reason to spill all the others.
    if 2 * resident_memory() > _memory_limit(distributed.get_worker()):
        trim_heap()
    return batch.run([_array(*parcel) for parcel in zip(sources, numbers, strict=True)])


def _array(outcome: Outcome, number: int) -> Any:
    # A task may give fewer parcels than it is allowed, or fail when it is repeated.
    return outcome[1][number] if number < len(outcome[1]) else np.empty(0, np.uint8)


def _outputs(outcome: Outcome) -> Outcome:
    return outcome[0], [None] * len(outcome[1])


def _parcel(outcome: Outcome, number: int) -> Outcome:
    return [], [_array(outcome, number)]


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        client = distributed.Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise ConnectionError(f"no Dask scheduler answers at {address}") from error
    except (ValueError, TypeError, RuntimeError, AssertionError) as error:
        raise RefusalError(f"can't connect to the cluster at {address}: {error}") from error
    try:
        yield client
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise ConnectionError(f"lost the Dask scheduler at {address}") from error
    except distributed.KilledWorker as error:
        raise ChildProcessError(
            "one job has lost its worker several times over; the workers may be short of memory"
        ) from error
    finally:
        with suppress(OSError):
            client.close(timeout=0.5)


def _not_installed(place: str, error: BaseException) -> RefusalError:
    return RefusalError(f"the {place} doesn't have Squarus {exact_version()}: {error}")


def survey(address: str) -> list[Worker]:
    """Return the cluster's workers, once it has any, having checked their versions."""
    with _connected(address) as client:
        try:
            # The scheduler unpickles each task, though it runs none.
            client.run_on_scheduler(_is_installed)
        except (ImportError, AttributeError) as error:
            raise _not_installed(f"scheduler at {address}", error) from error
        if not client.nthreads():
            _log.info("Waiting for a worker to join the cluster.")
        while True:
            workers = []
            for place, answer in client.run(_describe, on_error="return").items():
                if isinstance(answer, OSError):
                    continue  # The worker is leaving.
                if isinstance(answer, BaseException):
                    raise _not_installed(f"worker at {place}", answer)
                workers.append(Worker(*answer))
                check_worker_version(workers[-1].version, exact_version())
            if workers:
                return workers
            time.sleep(0.25)


class _Held(NamedTuple):
    """Stands for a parcel's array, which is in a task's outcome on some worker."""

    outcome: Any
    number: int
    worker: str


class Cluster:
    """The connection of one run."""

    def __init__(self, client: Any, most_workers: int | None) -> None:
        self._client = client
        self._most_workers = most_workers
        self._threads: dict[str, int] = {}
        self._busy: Counter[str] = Counter()
        self._recount_at = 0.0

    def submit(self, batch: Batch, on_end: Callable[[], None]) -> Callable[[], Outcome]:
        """Start a batch, and return a function for its outcome. Its parcels stay on the workers."""
        client, data, count = self._client, batch.data(), batch.separate_parcels()
        worker, threads = self._suggested_worker(data), batch.tasks[0].threads
        self._busy[worker] += threads
        arguments = batch, [held.outcome for held in data], [held.number for held in data]
        # A pure task would be shared with an identical one, which defeats counting twice.
        whole = client.submit(
            squarus, *arguments, pure=False, workers=[worker], allow_other_workers=True
        )
        # Each parcel is then spilled and sent by itself. The client is told of none of their bytes.
        parcels = client.map(_parcel, [whole] * count, range(count), pure=False, priority=2)
        outputs = client.submit(_outputs, whole, pure=False, priority=1)
        outputs.add_done_callback(lambda _: on_end())
        unsplit = None if parcels else whole

        def outcome() -> Outcome:
            self._busy[worker] -= threads
            found, arrays = outputs.result()
            places = [(parcels[n], 0) if parcels else (unsplit, n) for n in range(len(arrays))]
            return list(found), [_Held(*place, worker) for place in places]

        return outcome

    def _suggested_worker(self, data: list[_Held]) -> str:
        """Return the worker with a free thread that has most of `data`.

        Dask alone would keep a job on its first worker, as it takes transfers to be too slow.
        """
        held = Counter(each.worker for each in data)

        def merit(worker: str) -> tuple[int, int, int]:
            free = self._threads[worker] - self._busy[worker]
            return min(free, 1), held[worker], free

        return max(self._threads, key=merit)

    def workers(self) -> int:
        """Return how many tasks can run at once, as workers come and go."""
        if time.monotonic() >= self._recount_at:
            if self._client.status != "running":
                raise CancelledError
            workers = self._client.scheduler_info(n_workers=-1).get("workers", {})
            # Dask pauses a full worker for good if the allocator keeps what has been spilled.
            if paused := [place for place, it in workers.items() if it["status"] == "paused"]:
                self._client.run(trim_heap, workers=paused, on_error="ignore")
            threads = self._client.nthreads()
            if self._threads and not threads:
                _log.info("The cluster has lost all its workers. Waiting for one to join.")
            self._threads = threads
            self._recount_at = time.monotonic() + RECOUNT_SECONDS
        total = sum(self._threads.values())
        return min(total, self._most_workers or total)


@contextmanager
def joined(address: str, run: Run, most_workers: int | None) -> Iterator[Cluster]:
    """Connect `run` to a cluster. Leaving the block stops its jobs there."""

    def note_progress(event: tuple[float, tuple[str, float]]) -> None:
        _, (name, fraction) = event
        run.fractions[name] = fraction

    with _connected(address) as client:
        topic = f"squarus-{uuid.uuid4().hex}"
        client.subscribe_topic(topic, note_progress)
        run.remote_relay = partial(_tell_client, topic)
        yield Cluster(client, most_workers)
