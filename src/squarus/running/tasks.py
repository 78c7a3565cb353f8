"""What a worker is handed: a batch of tasks, to run in this process or in another."""

import pickle
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from squarus.running.checkpoint import Checkpoint
from squarus.running.jobs import Output, Piece
from squarus.running.machine import thread_count
from squarus.running.version import check_worker_version, exact_version
lazy from squarus.running.folder import Folder

RELAY_SECONDS = 1.0

# Takes a job's name and fraction done. It raises to stop the job.
Relay = Callable[[str, float], None]
# Each task's output or failure, and the data of their parcels in memory, where Dask can find it.
Outcome = tuple[list[Output | OSError], list[Any]]


@dataclass(eq=False, slots=True, weakref_slot=True)
class Parcel:
    """The bytes of some pieces, in a file of the checkpoint's folder or else in memory."""

    size: int
    file: str | None = None
    data: Any = None
    """The array, or on a cluster what stands for it. It is never pickled with the parcel."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (self.size, self.file)


def held_parcels(holders: Iterable[Task | Output | OSError]) -> list[Parcel]:
    """Return the parcels in memory that the pieces of `holders` lie in."""
    pieces = (piece for each in holders if not isinstance(each, OSError) for piece in each.pieces)
    return [parcel for parcel in {piece.data.parcel: 0 for piece in pieces} if not parcel.file]


class Files(Protocol):
    """The checkpoint, as far as a task may use it."""

    @property
    def folder(self) -> Folder | None: ...

    def make_folder(self) -> Folder: ...

    def spill_folder(self) -> Folder: ...

    def tolerating_failure(self) -> AbstractContextManager[None]: ...


@dataclass(frozen=True)
class Worker:
    """What a running task has to work with."""

    files: Files
    relay: Relay
    is_remote: bool
    threads: int
    room: float
    parcels: int


@dataclass(eq=False)
class Task:
    """One call on a worker. It can be pickled, and may be repeated."""

    call: Callable[[Worker, Sequence[Piece]], Output]
    pieces: Sequence[Piece] = ()
    seconds: float = 0.0
    memory: int = 0
    parcels: int = 0
    """How many its output may be packed in, if that must be known beforehand."""
    threads: int = 1
    room: float = 0
    """The bytes of parcels that it may leave in memory."""


class _StoppedError(Exception):
    """Unwinds a task whose run has ended."""


@dataclass
class Run:
    """What the tasks of one run share with the thread that waits for them."""

    checkpoint: Checkpoint
    fractions: dict[str, float] = field(default_factory=dict)
    stopped: threading.Event = field(default_factory=threading.Event)
    remote_relay: Relay | None = None
    """Called in place of `relay` by tasks in another process."""
    shares_folder: bool = True
    """False once a worker has turned out not to see the checkpoint's folder."""

    def relay(self, name: str, fraction: float) -> None:
        """Note a job's progress."""
        if self.stopped.is_set():
            raise _StoppedError
        if fraction > self.fractions.get(name, 0):
            self.fractions[name] = fraction


def _run(tasks: list[Task], files: Files, relay: Relay, is_remote: bool) -> Outcome:
    outputs: list[Output | OSError] = []
    for task in tasks:
        worker = Worker(files, relay, is_remote, task.threads, task.room, task.parcels)
        try:
            outputs.append(task.call(worker, task.pieces))
        except OSError as error:
            # Its job may get over this, and the other tasks needn't suffer.
            outputs.append(error.with_traceback(None))
    arrays = []
    for parcel in held_parcels(outputs):
        arrays.append(parcel.data)
        parcel.data = None
    return outputs, arrays


class Batch:
    """Tasks that report to their run. Pickled, they turn into a batch that stands alone."""

    def __init__(self, tasks: list[Task], run: Run) -> None:
        self.tasks, self._run = tasks, run

    def data(self) -> list[Any]:
        """Return what `run` takes: the data of the tasks' parcels in memory."""
        return [parcel.data for parcel in held_parcels(self.tasks)]

    def separate_parcels(self) -> int:
        """Return how many parcels of the outcome are worth keeping apart on a cluster, if any."""
        count = self.tasks[0].parcels
        return count if count > 1 and len(self.tasks) == 1 else 0

    def run(self, data: list[Any]) -> Outcome:
        """Run the tasks. In the run's own process, their parcels still have their data."""
        try:
            return _run(self.tasks, self._run.checkpoint, self._run.relay, is_remote=False)
        except _StoppedError:
            # Left in the future, the traceback would keep the task's arrays alive.
            return [], []

    def __reduce__(self) -> tuple[Any, ...]:
        # The tasks travel sealed, because another version might fail to unpickle them.
        contents = self.tasks, self._run.checkpoint.spill_folder(), self._run.remote_relay
        return _RemoteBatch, (exact_version(), pickle.dumps(contents))


@dataclass
class _RemoteFiles:
    """The checkpoint's folder, which a worker on another machine may not see."""

    folder: Folder

    def make_folder(self) -> Folder:
        return self.folder

    spill_folder = make_folder

    def tolerating_failure(self) -> AbstractContextManager[None]:
        return suppress(OSError)


class _RemoteBatch:
    def __init__(self, version: str, sealed: bytes) -> None:
        self._version = version
        self._sealed = sealed

    def run(self, data: list[Any]) -> Outcome:
        check_worker_version(exact_version(), self._version)
        tasks, folder, remote_relay = pickle.loads(self._sealed)
        for parcel, array in zip(held_parcels(tasks), data, strict=True):
            parcel.data = array
        relay_at = time.monotonic() + RELAY_SECONDS

        def relay(name: str, fraction: float) -> None:
            nonlocal relay_at
            if remote_relay and time.monotonic() >= relay_at:
                relay_at = time.monotonic() + RELAY_SECONDS
                remote_relay(name, fraction)

        tasks = [replace(task, threads=min(task.threads, thread_count())) for task in tasks]
        return _run(tasks, _RemoteFiles(folder), relay, is_remote=True)
