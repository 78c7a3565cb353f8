"""How a long count is to be run. No setting changes its answer."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypedDict

from squarus.running.machine import available_memory, thread_count
from squarus.running.units import parse_bytes

if TYPE_CHECKING:
    from concurrent.futures import Executor

LIBRARY_BYTES = 230 << 20


class RunOptions(TypedDict, total=False):
    """The keywords that every long count takes: the fields of `Settings`."""

    threads: int | None
    checkpoint: str | os.PathLike[str] | None
    memory: int | str | None
    executor: Executor | None
    cluster: str | None
    double_check: bool


@dataclass(frozen=True)
class Settings:
    """Where and within what limits jobs run. Use one instance to plan and to run."""

    threads: int | None = None
    checkpoint: str | os.PathLike[str] | None = None
    memory: int | str | None = None
    executor: Executor | None = None
    cluster: str | None = None
    double_check: bool = False

    def __post_init__(self) -> None:
        thread_count(self.threads)
        if self.memory is not None:
            parse_bytes(self.memory)

    def job_memory(self) -> int:
        """Return the bytes left for jobs, after the interpreter and its libraries."""
        return self._job_memory

    def workers(self) -> int:
        """Return how many jobs can run at once."""
        return thread_count(self.threads)

    @cached_property
    def _job_memory(self) -> int:
        cap = available_memory() if self.memory is None else parse_bytes(self.memory)
        return max(cap - LIBRARY_BYTES, 0)
