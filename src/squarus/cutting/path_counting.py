"""Counts the paths of `center_paths` without making their cuts, in shares that are jobs.

A symmetry leaves a cut unchanged only if it keeps each edge of the path, up to the turn. So a path
carries the set of those symmetries along, as bits, and is counted under that set.
"""

import hashlib
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from squarus.cutting.bitboard import BitBoard
from squarus.cutting.center_paths import OUTSIDE, Junctions
from squarus.jit import kernel
from squarus.jit.bits import unsigned
from squarus.jit.policy import prepared
from squarus.running.jobs import Context, Job
from squarus.shapes.motions import MOTIONS

Ints = NDArray[np.int64]

ALL_MOTIONS = (1 << len(MOTIONS)) - 1
SHARED_LENGTH = 10
FIRST_STEPS, MOST_STEPS = 256, 1 << 22
PLAIN_SECONDS_A_STEP = 5e-7
SECONDS_A_SHARE, MOST_SHARES = 0.5, 1000
SECONDS_A_PATH, GROWTH_A_CROSSING = 1e-8, 1.7
JOB_BYTES = 1 << 20
# The columns of the path: the moves left at a junction, its orbit, and the symmetries so far.
NEXT, STOP, ORBIT, KEPT = range(4)


class Graph(NamedTuple):
    """The moves from each junction, in one list. The center is the last junction."""

    first_moves: Ints
    ends: Ints
    keeps: Ints
    """By move: the symmetries that keep its edge."""
    orbits: Ints


class Share(NamedTuple):
    """The paths are dealt out in turn as they go past so many edges."""

    number: int
    out_of: int
    length: int


@kernel
def _walk(
    graph: Graph,
    path: Ints,
    visited: Ints,
    counts: Ints,
    share: Share,
    length: int,
    dealt: int,
    steps: int,
) -> tuple[int, int]:
    """Go on for so many steps. Return the path's length, or -1 at the end, and the paths dealt."""
    while length >= 0 and steps:
        steps -= 1
        move = path[unsigned(length), NEXT]
        if move == path[unsigned(length), STOP]:
            visited[unsigned(path[unsigned(length), ORBIT])] = 0
            length -= 1
            continue
        path[unsigned(length), NEXT] += 1
        end = graph.ends[unsigned(move)]
        orbit = graph.orbits[unsigned(end)]
        if visited[unsigned(orbit)]:
            continue
        if length == share.length or (length < share.length and end == OUTSIDE):
            dealt += 1
            if dealt % share.out_of != share.number:
                continue
        kept = path[unsigned(length), KEPT] & graph.keeps[unsigned(move)]
        if end == OUTSIDE:
            counts[unsigned(kept)] += 1
            continue
        length += 1
        visited[unsigned(orbit)] = 1
        path[unsigned(length), NEXT] = graph.first_moves[unsigned(end)]
        path[unsigned(length), STOP] = graph.first_moves[unsigned(end + 1)]
        path[unsigned(length), ORBIT], path[unsigned(length), KEPT] = orbit, kept
    return length, dealt


def _graph(board: BitBoard, pieces: int) -> Graph:
    junctions = Junctions(board, pieces)
    images = {
        1 << bit: board.permutation(motion).tolist()
        for bit, motion in enumerate(MOTIONS)
        if motion.keeps(board.grid)
    }
    keeps = {
        edge: sum(bit for bit, to in images.items() if frozenset(to[c] for c in edge) in copies)
        for edge, copies in junctions.copies.items()
    }
    starts = [*range(len(junctions.orbits) - 1), junctions.center]
    options = [junctions.moves[start] for start in starts]
    moves = [move for each in options for move in each]
    return Graph(
        np.cumsum([0, *map(len, options)]),
        np.array([end for end, _ in moves], np.int64),
        np.array([keeps[edge] for _, edge in moves], np.int64),
        np.array([*junctions.orbits[:-1], junctions.center % len(starts)]),
    )


def _count(graph: Graph, share: Share, context: Context) -> list[int]:
    """Return how many of one share of the cuts each of `MOTIONS` leaves unchanged."""
    path, visited = np.zeros((len(graph.orbits), 4), np.int64), np.zeros_like(graph.orbits)
    path[0] = *graph.first_moves[-2:], graph.orbits[-1], ALL_MOTIONS
    visited[graph.orbits[-1]] = 1
    counts = np.zeros(ALL_MOTIONS + 1, np.int64)
    length, dealt, steps = 0, 0, FIRST_STEPS
    while length >= 0:
        context.report(0.0)  # Shares are short, so this is only for Ctrl-C.
        arguments = graph, path, visited, counts, share, length, dealt, steps
        length, dealt = prepared(_walk, PLAIN_SECONDS_A_STEP * steps)(*arguments)
        steps = min(2 * steps, MOST_STEPS)
    has_motion = np.arange(len(counts)) >> np.arange(len(MOTIONS))[:, None] & 1
    return [int(count) for count in has_motion @ counts]


def path_jobs(name: str, board: BitBoard, pieces: int, crossings: int) -> list[Job]:
    """Return the jobs for a connected board that the turn keeps, with so many inner grid points."""
    graph = _graph(board, pieces)
    seconds = SECONDS_A_PATH * GROWTH_A_CROSSING ** (crossings / pieces)
    shares = min(1 + int(seconds / SECONDS_A_SHARE), MOST_SHARES)
    digest = hashlib.sha256(np.concatenate(graph).astype("<i8").tobytes()).hexdigest()[:16]
    dealing = f"{shares} of the paths from edge {SHARED_LENGTH} in graph {digest}"
    runs = (partial(_count, graph, Share(share, shares, SHARED_LENGTH)) for share in range(shares))
    return [
        Job(f"{name}; share {share} of {dealing}", run, seconds / shares, JOB_BYTES)
        for share, run in enumerate(runs)
    ]
