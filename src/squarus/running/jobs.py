"""A long count as a list of independent, repeatable jobs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

lazy import numpy as np
lazy from numpy.typing import NDArray

type Snapshot = Mapping[str, NDArray[Any]]
Results = dict[str, list[int]]


class Context(Protocol):
    """What a running job may ask of whoever runs it."""

    @property
    def threads(self) -> int:
        """How many threads the job may use. It stays the same while the job runs."""

    def report(self, fraction: float) -> None:
        """Tell how far the job is. Call it several times a second: it raises to stop the job."""

    def restore(self) -> Snapshot | None:
        """Return what an earlier run saved, if anything: new arrays, to use without copying."""

    def save(self, snapshot: Callable[[], Snapshot]) -> None:
        """Offer a point to resume from. `snapshot` is called only when a save is due."""


@dataclass(frozen=True)
class Job:
    """A part of a count that runs as one task. It can be pickled, and always gives one result."""

    name: str
    """Says exactly what is computed, so a checkpoint matches results by it. It never changes."""
    run: Callable[[Context], list[int]]
    seconds: float
    """Expected time on one core."""
    memory: int
    """Expected peak bytes, beyond the interpreter and libraries."""
    threaded: bool = False
    """Whether the job can spread over `Context.threads` threads by itself."""
    compiled: bool = True
    """Whether it needs Numba. Without that, a run takes less memory, and a tiny one no thread."""
    layout: Callable[[], str] = str
    """Identifies the steps and arrays of its snapshots. One with another layout isn't used."""
    upgrade: Callable[[Snapshot], Snapshot] | None = None
    """Converts a snapshot of checkpoint format 1, which has no layout."""


@dataclass(slots=True)
class Piece:
    """Some of the states that wait at one level of a sweep."""

    level: int
    part: int
    """States in different parts of a level needn't meet, so the parts can be spread over tasks."""
    size: int
    data: Any
    """The bytes as an array or, between tasks, their `parcels.Place`."""


class Output(NamedTuple):
    """What a task adds to its job."""

    counts: list[int]
    pieces: Sequence[Piece] = ()
    work: int = 0


class Phases(Protocol):
    """A count that is a sum over its pieces, each of which turns into counts and later pieces."""

    def layout(self) -> str:
        """Identify the steps, and how states are written in pieces."""

    def start(self) -> Output:
        """Return the first pieces."""

    def upgrade(self, snapshot: Snapshot) -> Output:
        """Return where a snapshot of checkpoint format 1 had come to."""

    def run(
        self, level: int, pieces: Sequence[NDArray[np.uint8]], parts: int, pause: Callable[[], None]
    ) -> Output:
        """Take a block through the phase from `level`, and split the outcome into `parts`.

        `parts` is a power of two, and a piece's part is the lowest bits of a hash. The new pieces
        are valid until this thread's next call. `pause` raises to stop the run.
        """


@dataclass(frozen=True)
class PhasedJob:
    """A part of a count whose tasks are blocks of phases, so it can outgrow memory or a machine."""

    name: str
    phases: Callable[[], Phases]
    seconds: float
    work: float
    """The expected sum of `Output.work`."""
    peak_bytes: int
    """The expected size of all its pieces, at its largest."""
    compiled: bool = True

    def fraction(self, work: int) -> float:
        """Return how far the job is after so much `work`, if it hasn't ended."""
        return min(work / max(self.work, 1), 0.99)


AnyJob = Job | PhasedJob
