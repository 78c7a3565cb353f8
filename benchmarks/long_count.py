"""The counting targets that take many minutes: `python -m benchmarks.long_count [PART...]`."""

import resource
import sys
import time
from collections.abc import Iterator
from functools import partial

import squarus as sq
from benchmarks.bench_count import recorded_strips, step_cost
from benchmarks.harness import Row, best_time
from squarus.counting.costs import StripCost
from squarus.counting.strips import Design, build
from squarus.frontier.sweep import Sweep
from squarus.running.jobs import Job
from squarus.running.schedule import Capacity, simulate

CORES = 32
PLENTY = 1 << 50


def _size_46() -> Iterator[Row]:
    (_, usual), (steps, large) = step_cost(36), step_cost(46)
    detail = f"{large:.1f} ns, {usual:.1f} ns; {steps:.3g} steps"
    yield Row("a state step at size 46 against 36", large / usual, "×", None, 1.5, detail)


def _blocks() -> Iterator[Row]:
    strip, seconds = build(Design("fixed", 45, 26)), []
    for run in (Sweep(strip).run_whole(), Sweep(strip).run_in_blocks(2)):
        seconds.append(best_time(partial(list, run), repeats=1))
    detail = f"{seconds[1]:.1f} s against {seconds[0]:.1f} s"
    yield Row(
        "one strip of size 45, two threads against one", seconds[0] / seconds[1], "×", detail=detail
    )


def _size_50() -> Iterator[Row]:
    started = time.perf_counter()
    with recorded_strips() as strips:
        counts = sq.counts(50, threads=2)
    minutes = (time.perf_counter() - started) / 60
    yield Row("count(50) on two threads", minutes, "min", at_most=30, detail=str(counts[50]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    yield Row("count(50) on two threads", peak, "GB", at_most=8)

    jobs = [
        Job(str(design), list, seconds * threads, 0, StripCost(steps, 0).is_heavy)
        for design, steps, seconds, threads in strips
    ]
    total = sum(job.seconds for job in jobs)
    detail = f"{sum(strip[1] for strip in strips):.3g} steps in {total:.0f} core seconds"
    heaviest = max(job.seconds for job in jobs)
    yield Row("the heaviest job's share", 100 * heaviest / total, "%", detail=detail)
    yield from _on_many_cores(jobs)


def _on_many_cores(jobs: list[Job]) -> Iterator[Row]:
    """Play the measured jobs through the scheduler, as if threads shared a strip perfectly."""
    total = sum(job.seconds for job in jobs)
    for threads in (32, 4, 1):
        seconds, _ = simulate(jobs, Capacity(CORES, threads, PLENTY, PLENTY, PLENTY))
        name = f"{CORES} cores kept busy, in processes of {threads} (simulated)"
        yield Row(name, 100 * total / CORES / seconds, "%", at_least=80)


if __name__ == "__main__":
    sq.count(20)
    for part in sys.argv[1:] or ["blocks", "46", "50"]:
        for row in {"blocks": _blocks, "46": _size_46, "50": _size_50}[part]():
            print(row, flush=True)
