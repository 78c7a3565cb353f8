"""Runs a plan modulo enough primes to fix the count, as jobs of one or more primes each."""

import functools
import hashlib
import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from squarus.cutting.flows.blocks import additions, state_count
from squarus.cutting.flows.gates import PHASES
from squarus.cutting.flows.kernels import Counts, add_blocks, add_tiles
from squarus.cutting.flows.plan import Step
from squarus.cutting.flows.residues import combine, imaginary_unit
from squarus.jit import compiled
from squarus.jit.policy import worth_compiling
from squarus.running.jobs import Context, Job, Results
from squarus.threads import parallel_map

# Measured seconds. A step costs something for each slot of the boundary and each count it writes.
PLAIN_SLOT_SECONDS, PLAIN_COUNT_SECONDS = 7e-5, 3e-9
SLOT_SECONDS, COUNT_SECONDS = 2e-7, 5e-10
FRESH_MEMORY_SECONDS = 2.5e-9
LAYOUT_SECONDS = 3e-4
LARGE_SECONDS = 0.6
"""A sweep that machine code speeds up by more is split into jobs. Their names depend on this."""

COUNTS_A_JOB = 1 << 19
"""Compiled, primes share a job for as long as their counts fit in the cache together."""
COUNTS_A_CALL = 1 << 26
COUNTS_A_THREAD = 1 << 20
LAYOUT_BYTES = 100_000

Planner = Callable[[], Sequence[Step]]
"""Makes the steps. Jobs carry this, as it is smaller than they are; it must be picklable."""


class Sweep(NamedTuple):
    """One count: the jobs, and the primes of each."""

    jobs: list[Job]
    primes: list[tuple[int, ...]]

    def total(self, results: Results) -> int:
        """Return the count, from the results of the jobs."""
        residues = [residue for job in self.jobs for residue in results[job.name]]
        return combine(residues, list(itertools.chain(*self.primes)))


def work(steps: Sequence[Step]) -> int:
    """Return how many counts the steps write, for each prime."""
    return sum(state_count(step.after) for step in steps)


def _room(steps: Sequence[Step]) -> int:
    return max(state_count(step.before) + state_count(step.after) for step in steps)


def _counts_before(room: Counts, steps: Sequence[Step], number: int, primes: int) -> Counts:
    """Return the counts that step `number` reads. Steps use the two ends of the room in turn."""
    size = primes * (state_count(steps[number].before) if number < len(steps) else 1)
    return (room[-size:] if number % 2 else room[:size]).reshape(primes, -1)


def _residues(
    planner: Planner, moduli: tuple[int, ...], compiling: bool, context: Context
) -> list[int]:
    steps = planner()
    primes = np.array(moduli, np.uint32)
    powers = [[pow(imaginary_unit(p), phase, p) for phase in range(PHASES)] for p in moduli]
    weights = np.array(powers, np.uint32)
    ratios = ((weights.astype(np.uint64) << np.uint64(32)) // primes[:, None]).astype(np.uint32)
    saved = dict(context.restore() or {"step": np.array(0), "counts": np.array(1)})
    first = int(saved["step"])
    room = np.empty(len(primes) * _room(steps), np.uint32)
    old = _counts_before(room, steps, first, len(primes))
    old[:] = saved.pop("counts")
    done, total = work(steps[:first]), work(steps)
    with parallel_map(context.threads) as in_parallel:
        for number in range(first, len(steps)):
            new = _counts_before(room, steps, number + 1, len(primes))
            arrays = old, new, *additions(steps[number]), primes, weights
            threads = min(context.threads, math.ceil(new.size / COUNTS_A_THREAD))
            rounds = math.ceil(new.size / threads / COUNTS_A_CALL)
            for begun in range(rounds):
                context.report((done + new.shape[1] * begun / rounds) / total)
                if not compiling:
                    add_blocks(*arrays)
                    break
                share = functools.partial(compiled(add_tiles), *arrays, ratios, rounds * threads)
                parts = range(begun * threads, (begun + 1) * threads)
                list(in_parallel(share, parts) if threads > 1 else map(share, parts))
            old, done = new, done + new.shape[1]
            context.save(functools.partial(dict, step=np.array(number + 1), counts=old))
    return [int(residue) for residue in old[:, 0]]


@functools.lru_cache(maxsize=4)
def fingerprint(planner: Planner) -> str:
    """Identify the steps by all their additions, which also say where each count is kept."""
    digest = hashlib.sha256()
    for step in planner():
        for table in additions(step):
            digest.update(table.astype("<i8").tobytes())
    return digest.hexdigest()[:16]


def sweep(name: str, planner: Planner, primes: Sequence[int], may_load: bool = False) -> Sweep:
    """Return the jobs that count a plan's paths modulo the primes. `name` identifies the plan.

    If it `may_load` Numba needlessly, even a small sweep is compiled once many have been asked for.
    """
    steps = planner()
    room, counts = _room(steps), work(steps)
    slots = sum(sum(stack) for step in steps for stack in step.after.stacks)
    plain = slots * PLAIN_SLOT_SECONDS + len(primes) * counts * PLAIN_COUNT_SECONDS
    each = slots * SLOT_SECONDS + counts * COUNT_SECONDS + room * FRESH_MEMORY_SECONDS
    gain = plain - len(primes) * each
    is_large = plain > LARGE_SECONDS + len(primes) * each
    compiling = is_large or (may_load and worth_compiling(gain, add_tiles))
    together = max(1, COUNTS_A_JOB // room) if is_large else len(primes)
    batches = list(itertools.batched(primes, together, strict=False))
    layouts = len(set(steps))
    jobs = [
        Job(
            f"{name} modulo {len(batch)} primes from {batch[0]}",
            functools.partial(_residues, planner, batch, compiling),
            layouts * LAYOUT_SECONDS + (len(batch) * each if compiling else plain),
            len(batch) * room * np.uint32().itemsize + layouts * LAYOUT_BYTES,
            threaded=compiling,
            compiled=compiling,
            layout=functools.partial(fingerprint, planner),
            upgrade=dict,  # The steps are still those of checkpoint format 1; a test sees to that.
        )
        for batch in batches
    ]
    return Sweep(jobs, batches)
