"""What every benchmark uses: timers, peak memory, and one line of the report."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass

SQUARUS = [sys.executable, "-m", "squarus"]

# A child's peak includes the size of its parent at the fork, so a small process does the forking.
_LAUNCHER = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(time.perf_counter() - started, usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Row:
    """One measured figure, beside its target if it has one. No value means no peer to race."""

    name: str
    value: float | None
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    def __str__(self) -> str:
        if self.value is None:
            return f"{self.name:<58} {'skipped':>12}  {self.detail}"
        verdict = ""
        if self.at_least is not None:
            verdict = f"≥ {self.at_least:g}: {'met' if self.value >= self.at_least else 'MISSED'}"
        if self.at_most is not None:
            verdict = f"≤ {self.at_most:g}: {'met' if self.value <= self.at_most else 'MISSED'}"
        return f"{self.name:<58} {self.value:>9.4g} {self.unit:<3} {verdict:<16} {self.detail}"


@dataclass(frozen=True)
class Process:
    seconds: float
    megabytes: float
    stdout: str


def best_time(function: Callable[[], object], repeats: int = 3) -> float:
    """Return the least seconds that `function` takes."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return min(times)


def run_process(command: list[str], first_run: bool = False, cwd: str | None = None) -> Process:
    """Time a whole process. `first_run` hides all compiled kernels from it."""
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | ({"SQUARUS_CACHE_DIR": empty} if first_run else {})
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, *command],
            env=environment,
            cwd=cwd,
            capture_output=True,
            text=True,
            check=True,
        )
    seconds, peak = done.stderr.split()[-2:]
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Process(float(seconds), int(peak) / unit, done.stdout)


def peer_program(name: str) -> str | None:
    """Return the path of a peer that was built elsewhere, from SQUARUS_PEER_<NAME>."""
    return os.getenv(f"SQUARUS_PEER_{name.upper()}")
