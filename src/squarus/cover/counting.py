"""Counts of several problems as one run, with threads, progress, a memory cap and checkpoints."""

from collections.abc import Mapping
from functools import partial

from squarus.cover.problem import Cover
from squarus.cover.sweep import Sweep
from squarus.refusals import RefusalError
from squarus.running.jobs import Context, Job, Snapshot
from squarus.running.runner import Settings, estimate, run_jobs
from squarus.running.units import format_bytes

# A count that ends within these, in a few hundredths of a second, needs no job.
QUICK_ROWS = 1 << 20
QUICK_BYTES = 8 << 20
LEAST_BYTES = 32 << 20
MOST_TO_CHECK = 100_000_000
NOMINAL_SECONDS = 10.0
"""Nothing short of the sweep itself tells how many states will merge."""


def _begin(cover: Cover) -> int | Snapshot:
    if not any(len(tile.anchors) for tile in cover.tiles):
        return 0
    sweep = Sweep(cover, QUICK_BYTES)
    count = sweep.begin(QUICK_ROWS)
    return sweep.snapshot() if count is None else count


def _finish(cover: Cover, begun: Snapshot, memory: int, context: Context) -> list[int]:
    sweep = Sweep(cover, memory)
    sweep.restore(begun)
    return [sweep.finish(context)]


def _fingerprint(cover: Cover) -> str:
    return Sweep(cover, QUICK_BYTES).fingerprint()


def count_solutions(
    question: str, covers: Mapping[str, Cover], settings: Settings
) -> dict[str, int]:
    """Return the weighted number of solutions of each problem, by the name of its job."""
    results, jobs = {}, []
    for name, cover in covers.items():
        begun = _begin(cover)
        if isinstance(begun, int):
            results[name] = [begun]
        else:
            memory = max(settings.job_memory(), LEAST_BYTES)
            run = partial(_finish, cover, begun, memory)
            layout = partial(_fingerprint, cover)
            jobs.append(Job(name, run, NOMINAL_SECONDS, memory, threaded=True, layout=layout))
    if jobs:
        if not (needs := estimate(jobs, settings)).fits:
            raise RefusalError(f"this count needs at least {format_bytes(needs.memory)} of memory")
        results |= run_jobs(question, jobs, settings)
    return {name: results[name][0] for name in covers}
