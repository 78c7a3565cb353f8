"""Estimates against real runs, the memory cap, and what safety costs."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import SQUARUS, Row, best_time, run_process
from squarus.running.jobs import Job
from squarus.running.runner import Settings, run_jobs
from squarus.running.store import Store
from squarus.running.units import parse_bytes

SECONDS = {"seconds": 1, "minutes": 60}


def _estimate_rows(command, cap=None):
    words = [*SQUARUS, *command.split()]
    time, memory = run_process([*words, "--estimate"]).stdout.splitlines()
    _, amount, unit = time.split()
    seconds = float(amount) * SECONDS[unit]
    megabytes = parse_bytes(memory.removeprefix("Memory:").replace(",", "")) / 2**20
    run = run_process(words)
    for name, expected, measured, unit in (
        ("time", seconds, run.seconds, "s"),
        ("memory", megabytes, run.megabytes, "MB"),
    ):
        error = max(expected / measured, measured / expected)
        detail = f"expected {expected:.0f} {unit}, took {measured:.0f} {unit}"
        yield Row(f"{command}: error in {name}", error, "×", at_most=2, detail=detail)
    if cap:
        yield Row(f"{command}: peak", run.megabytes, "MB", at_most=cap)


def _nothing(context):
    return [0]


def rows():
    for command in ("count 24", "cut 20x20"):
        run_process([*SQUARUS, *command.split()])
    yield from _estimate_rows("count 38 --memory 512M", cap=512)
    yield from _estimate_rows("count 40")
    yield from _estimate_rows("cut 22x22 --memory 6G", cap=6144)

    jobs = [Job(str(number), _nothing, 1.0, 0) for number in range(5000)]
    seconds = best_time(partial(run_jobs, "Nothing", jobs, Settings()))
    yield Row("handing out a job and taking its result", 1e6 * seconds / len(jobs), "µs")

    snapshot = {"counts": np.arange(1 << 26)}
    megabytes = snapshot["counts"].nbytes / 2**20
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder) / "checkpoint", "Snapshots")
        for name, action in (
            ("saving", partial(store.write_snapshot, "job", snapshot, 0)),
            ("restoring", partial(store.read_snapshot, "job")),
        ):
            yield Row(f"{name} a snapshot of {megabytes:.0f} MB", best_time(action, 1), "s")
        store.remove()
