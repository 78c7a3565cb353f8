"""Takes records through the steps of a phase, a chunk at a time.

States whose resting bits differ can't merge before the phase ends (Jensen 2003). So a chunk that
holds all the states with its resting bits needs no other, and its steps stay within the cache.
Counts only add up, so any other way to split the states loses time but never a shape.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from squarus.frontier.children import Children, Parents, offer
from squarus.frontier.layers import (
    BYTE,
    EXIT_SHIFT,
    STATE_WORDS,
    STATES,
    Layer,
    Scratch,
    row_length,
)
from squarus.frontier.merging import carry, merge
from squarus.frontier.records import NO_ROOM, Levels, pack, unpack
from squarus.jit import inlined
from squarus.jit.lanes import (
    MOST_LANES,
    align_stack,
    count_lanes,
    lane_count,
    lane_numbers,
    load,
    spread,
    where,
)

Expand = Callable[[Parents, Any, Any, Children], Children]

# Why `advance` returned.
PAUSED, NEEDS_LAYERS, NEEDS_OUTPUT = range(3)
# The items of `Chunks.progress`.
CHUNKS_DONE, OUTPUT_END, STATE_STEPS = range(3)

# A level with fewer states than this goes on through the next phase without being packed.
FEW_STATES = 6000
_STATE_STEPS_A_CALL = 2_000_000
_EMPTY_WINDOW = BYTE


class Chunks(NamedTuple):
    """The records of one level, and what has come of them so far."""

    level: int
    records: Any
    bounds: Any
    """Where each chunk starts, and where the last one ends."""
    progress: Any
    output: Any
    reached: Any
    """Whether the output has a record, for each level and tally."""


class Workspace(NamedTuple):
    """What a thread reuses from chunk to chunk."""

    source: Layer
    target: Layer
    scratch: Scratch


class Course(NamedTuple):
    """A problem as the kernel takes it. The steps and rules are the model's own."""

    budget: int
    levels: Levels
    steps: Any
    rules: Any


@inlined
def _expand_layer(
    expand: Expand, layer: Layer, step: Any, course: Course, words: Any
) -> tuple[int, bool]:
    """Write the children of `layer` to `words`. Return how many, and whether any state moved."""
    children, length, moved = Children(words, 0), row_length(layer.words), spread(0)
    states = layer.used[STATES]
    for first in range(0, states, lane_count()):
        state = (
            load(layer.words, first),
            load(layer.words, length + first),
            load(layer.words, 2 * length + first),
        )
        window = load(layer.words, STATE_WORDS * length + first)
        exists = lane_numbers() < states - first
        waits = exists & (state[0] >> EXIT_SHIFT != 0)
        if count_lanes(waits):
            waiting = Parents(state, window, course.budget)
            children = offer(waiting, state, waits, 0, spread(0), children)
        moves = exists ^ waits
        state = where(moves, state[0], 0), where(moves, state[1], 0), where(moves, state[2], 0)
        parents = Parents(state, where(moves, window, _EMPTY_WINDOW), course.budget)
        children = expand(parents, step, course.rules, children)
        moved |= moves
    return children.number, count_lanes(moved) > 0


@inlined
def advance(expand: Expand, course: Course, chunks: Chunks, workspace: Workspace) -> int:
    """Take chunks through their phase for a while. One that lacks room is left as if not begun."""
    align_stack()
    levels, progress, scratch = course.levels, chunks.progress, workspace.scratch
    pause_at = progress[STATE_STEPS] + _STATE_STEPS_A_CALL
    is_alone = len(chunks.bounds) == 2
    for chunk in range(progress[CHUNKS_DONE], len(chunks.bounds) - 1):
        source, target = workspace.source, workspace.target
        if not unpack(chunks.records, chunks.bounds[chunk], chunks.bounds[chunk + 1], source):
            return NEEDS_LAYERS
        level, state_steps = chunks.level, 0
        while level < len(course.steps):
            step = course.steps[level]
            children, moved = _expand_layer(expand, source, step, course, scratch.children)
            if not moved:
                break
            if children + MOST_LANES > row_length(scratch.children):
                return NEEDS_LAYERS
            if not merge(scratch, children, source, target):
                return NEEDS_LAYERS
            level, state_steps = level + 1, state_steps + source.used[STATES]
            source, target = target, source
            is_small = is_alone and source.used[STATES] < FEW_STATES
            if levels.starts_phase[level] > is_small:
                break
        if not carry(source):
            return NEEDS_LAYERS
        end = pack(source, level, levels, chunks.output, progress[OUTPUT_END], chunks.reached)
        if end == NO_ROOM:
            return NEEDS_OUTPUT
        progress[CHUNKS_DONE], progress[OUTPUT_END] = chunk + 1, end
        progress[STATE_STEPS] += state_steps
        if progress[STATE_STEPS] >= pause_at:
            break
    return PAUSED
