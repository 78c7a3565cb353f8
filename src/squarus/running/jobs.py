"""A long count as a list of independent, repeatable jobs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from numpy.typing import NDArray

Snapshot = Mapping[str, "NDArray[Any]"]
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
    """One piece of a count. It can be pickled, and gives the same result on every run."""

    name: str
    """Says exactly what is computed: a checkpoint matches results and snapshots by it."""
    run: Callable[[Context], list[int]]
    seconds: float
    """Expected time on one core."""
    memory: int
    """Expected peak bytes, beyond the interpreter and libraries."""
    threaded: bool = False
    """Whether the job can spread over `Context.threads` threads by itself."""
    compiled: bool = True
    """Whether it needs Numba. Without that, a run takes less memory, and a tiny one no thread."""
