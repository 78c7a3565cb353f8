"""How a long count is to be run. No setting changes its answer."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict
lazy from concurrent.futures import Executor

from squarus.refusals import RefusalError
from squarus.running.capacity import Capacity
from squarus.running.machine import available_memory, resident_memory, thread_count
from squarus.running.units import parse_bytes
lazy from squarus.running.cluster import survey

# Python with NumPy, and that plus Numba with what a first compilation leaves behind.
INTERPRETER_BYTES = 45 << 20
LIBRARY_BYTES = 230 << 20

# These classes evaluate their annotations, which would import the module; an alias waits.
type _AnyExecutor = Executor


class RunOptions(TypedDict, total=False):
    """The keywords that every long count takes: the fields of `Settings`."""

    threads: int | None
    checkpoint: str | os.PathLike[str] | None
    memory: int | str | None
    executor: _AnyExecutor | None
    cluster: str | None
    double_check: bool
    scratch: str | os.PathLike[str] | None


@dataclass(frozen=True)
class Settings:
    """Where and within what limits jobs run.

    An instance looks at the machine or the cluster once, so use the same one to plan and to run.
    """

    threads: int | None = None
    """How many threads to use, or how many jobs to hand to `executor` at once."""
    checkpoint: str | os.PathLike[str] | None = None
    """The file to save progress in; by default, one in the user's state folder."""
    memory: int | str | None = None
    """The cap on a process's peak, as bytes or as text such as "512M"."""
    executor: _AnyExecutor | None = None
    cluster: str | None = None
    """The address of a Dask scheduler."""
    double_check: bool = False
    scratch: str | os.PathLike[str] | None = None
    """The folder for what doesn't fit in memory; by default, the checkpoint's."""
    _surveyed: list[Capacity] = field(default_factory=list, init=False, repr=False, compare=False)

    @classmethod
    def of(cls, function: str, options: RunOptions) -> Settings:
        """Return the settings in the keywords that a public `function` was given."""
        for name in options.keys() - RunOptions.__annotations__.keys():
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")
        return cls(**options)

    def __post_init__(self) -> None:
        if self.threads is not None:
            thread_count(self.threads)
        if self.memory is not None:
            parse_bytes(self.memory)
        if self.checkpoint is not None and not os.fspath(self.checkpoint):
            raise RefusalError("checkpoint must name a file")
        if (scratch := self.scratch_path()) is not None and not scratch.is_dir():
            raise RefusalError(f"scratch must be a folder that exists, not {str(scratch)!r}")
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise TypeError(f"executor must be a concurrent.futures.Executor: {self.executor!r}")
        if self.cluster is not None:
            if not isinstance(self.cluster, str):
                raise TypeError(f"cluster must be a scheduler's address, not {self.cluster!r}")
            if not self.cluster.strip():
                raise RefusalError("cluster must be an address, such as tcp://127.0.0.1:8786")
            if self.executor is not None:
                raise RefusalError("give either a cluster or an executor, not both")

    def checkpoint_path(self) -> Path | None:
        """Return the checkpoint that the user named, if any."""
        return None if self.checkpoint is None else Path(self.checkpoint).expanduser()

    def scratch_path(self) -> Path | None:
        """Return the scratch folder that the user named, if any."""
        return None if self.scratch is None else Path(self.scratch).expanduser()

    def job_memory(self) -> int:
        """Return the bytes for jobs in one process, after the interpreter and its libraries."""
        return self.survey().memory

    def survey(self) -> Capacity:
        """Ask this machine or the cluster, the first time, what it offers under these settings."""
        if not self._surveyed:
            self._surveyed.append(self._capacity())
        return self._surveyed[0]

    def _capacity(self) -> Capacity:
        chosen = None if self.memory is None else parse_bytes(self.memory)
        if self.cluster is None:
            threads, cap = thread_count(self.threads), chosen or _default_cap()
            return Capacity(threads, threads, cap, _for_jobs(cap), _for_jobs(cap) // threads)
        workers = [(w.threads, min(w.memory, chosen or w.memory)) for w in survey(self.cluster)]
        total = sum(threads for threads, _ in workers)
        smallest = min(cap for _, cap in workers)
        return Capacity(
            workers=min(total, self.threads or total),
            threads=max(threads for threads, _ in workers),
            cap=smallest,
            memory=_for_jobs(smallest),
            share=min(_for_jobs(cap) // threads for threads, cap in workers),
            is_cluster=True,
        )


def _for_jobs(cap: int) -> int:
    return max(cap - LIBRARY_BYTES, 0)


def _default_cap() -> int:
    return int(0.95 * available_memory()) + min(resident_memory(), LIBRARY_BYTES)
