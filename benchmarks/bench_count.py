"""Counting, beside Knuth's POLYNUM and Rote's diag180.

Each peer is a program that takes the size as its one argument, and runs on one thread.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from statistics import fmean
from typing import Any

import squarus as sq
from benchmarks.harness import SQUARUS, Row, best_time, peer_program, run_process


@contextmanager
def recorded_strips() -> Iterator[list[Any]]:
    """Collect (design, steps, seconds, threads) for each strip that runs in this block."""
    strips: list[Any] = []
    handler = logging.Handler()
    handler.emit = lambda record: strips.append(record.args)
    log = logging.getLogger("squarus.counting.plan")
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)
    try:
        yield strips
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)


def step_cost(size: int) -> tuple[int, float]:
    """Return the steps of the fixed count on one thread, and the nanoseconds that each takes."""
    with recorded_strips() as strips:
        seconds = best_time(partial(sq.count, size, "fixed", threads=1), repeats=1)
    steps = sum(strip[1] for strip in strips)
    return steps, seconds / steps * 1e9


def _race(name: str, peer: str, size: int, ours: Callable[[], object], target: float) -> Row:
    """The peer takes long enough to average out slow spells, so ours is a mean around it."""
    program = peer_program(peer)
    if program is None:
        return Row(name, None, "×", detail=f"set SQUARUS_PEER_{peer.upper()}")
    times = [best_time(ours, repeats=1) for _ in range(3)]
    theirs = run_process([program, str(size)]).seconds
    times += [best_time(ours, repeats=1) for _ in range(3)]
    detail = f"{fmean(times):.2f} s ({min(times):.2f} to {max(times):.2f}) against {theirs:.1f} s"
    return Row(name, theirs / fmean(times), "×", at_least=target, detail=detail)


def rows() -> Iterator[Row]:
    small = run_process([*SQUARUS, "count", "10"], first_run=True)
    yield Row("count 10, first run", small.seconds, "s", at_most=1)
    yield Row("count 10, first run", small.megabytes, "MB", at_most=128)
    first = run_process([*SQUARUS, "count", "20"], first_run=True)
    yield Row("count 20, first run, with compiling", first.seconds, "s", at_most=30)

    sq.count(20)
    alone, paired = (partial(sq.count, 36, threads=threads) for threads in (1, 2))
    turns = [(best_time(alone, repeats=1), best_time(paired, repeats=1)) for _ in range(3)]
    one, two = map(min, zip(*turns, strict=True))
    detail = f"{two:.2f} s against {one:.2f} s"
    yield Row("count(36), two threads against one", one / two, "×", 1.8, detail=detail)
    yield _race("count(36) against POLYNUM", "polynum", 36, alone, 30)
    half_turn = partial(sq.count_unchanged, 44, "half-turn", threads=1)
    yield _race("count_unchanged(44, half-turn) against diag180", "diag180", 44, half_turn, 10)

    for size in (30, 36, 40):
        steps, nanoseconds = step_cost(size)
        yield Row(f"a state step at size {size}", nanoseconds, "ns", detail=f"{steps:.3g} steps")
        command = run_process([*SQUARUS, "count", str(size), "--threads", "2"])
        seconds, megabytes = (120, 2048) if size == 40 else (None, None)
        yield Row(f"count {size}", command.seconds, "s", None, seconds, command.stdout.strip())
        yield Row(f"count {size}", command.megabytes, "MB", at_most=megabytes)
