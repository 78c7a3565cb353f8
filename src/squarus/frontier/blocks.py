"""Splits a layer into blocks that can take several steps without each other.

States that differ in a slot can't merge until a step comes to that slot (Jensen 2003). So for a
phase of about half a column, the slots that it leaves alone sort the states into blocks. Blocks
run on separate threads, and only those that are running need a second layer to write to.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from squarus.frontier.layers import (
    BYTE,
    ENTRIES,
    GROUPS,
    LIMBS,
    PLANE,
    START_SHIFT,
    STATES,
    Layer,
    can_hold,
    emptied,
    new_layer,
)
from squarus.frontier.steps import Strip
from squarus.jit import compiled, kernel
from squarus.jit.bits import unsigned

_SCRAMBLE = 0x9E3779B1


class Phase(NamedTuple):
    """The steps before `end`, which leave the slots `resting` as they are."""

    end: int
    resting: list[int]
    mirrored: bool
    """Whether a fold may put the resting slots in the opposite order."""


def next_phase(strip: Strip, position: int) -> Phase:
    """Return the longest phase from `position` that leaves half of the slots alone."""
    slots = (strip.rules.width + 1) // 2
    resting, shifted, mirror_sum = set(range(slots)), 0, None
    phase = Phase(position, [], False)
    for end in range(position + 1, len(strip.steps) + 1):
        step = strip.step(end - 1)
        shifted += step.shift
        if step.folds:
            if mirror_sum is not None:
                break
            mirror_sum = step.slot - 2 * shifted
        else:
            resting.discard(step.slot - shifted)
        if mirror_sum is not None:
            resting &= {mirror_sum - slot for slot in resting}
        if len(resting) < slots // 2 and end > position + 1:
            break
        phase = Phase(end, sorted(resting), mirror_sum is not None)
    return phase


@kernel
def _append_groups(source: Layer, groups: Any, target: Layer) -> None:
    for group in groups:
        first, end = source.first_state[group], source.end_state[group]
        old_start = source.windows[first] >> START_SHIFT
        last_window = source.windows[end - 1]
        entries = (last_window >> START_SHIFT) + (last_window & BYTE) - old_start
        place, new_first, new_start = target.used[GROUPS], target.used[STATES], target.used[ENTRIES]
        target.occupied[place] = source.occupied[group]
        target.first_state[place], target.end_state[place] = new_first, new_first + end - first
        moved = (new_start - old_start) << START_SHIFT
        for state in range(end - first):
            old, new = first + state, new_first + state
            target.links[unsigned(new)] = source.links[unsigned(old)]
            target.windows[unsigned(new)] = source.windows[unsigned(old)] + moved
        for limb in range(target.used[LIMBS]):
            old, new = limb * source.used[PLANE] + old_start, limb * target.used[PLANE] + new_start
            is_stored = limb < source.used[LIMBS]
            for entry in range(entries):
                count = source.counts[unsigned(old + entry)] if is_stored else 0
                target.counts[unsigned(new + entry)] = count
        target.used[GROUPS] += 1
        target.used[STATES] += end - first
        target.used[ENTRIES] += entries


def _copy(parts: Sequence[tuple[Layer, NDArray[np.int64]]], room: Layer | None = None) -> Layer:
    """Return the chosen groups of each part as one layer: `room`, if that is large enough."""
    states = entries = 0
    for layer, groups in parts:
        first, end = layer.first_state[groups], layer.end_state[groups]
        starts, last = layer.windows[first] >> START_SHIFT, layer.windows[end - 1]
        states += int((end - first).sum())
        entries += int(((last >> START_SHIFT) + (last & BYTE) - starts).sum())
    limbs = max(int(layer.used[LIMBS]) for layer, _ in parts)
    sizes = sum(len(groups) for _, groups in parts), states, entries, limbs
    copy = emptied(room) if room is not None and can_hold(room, *sizes) else new_layer(*sizes)
    for layer, groups in parts:
        compiled(_append_groups)(layer, groups, copy)
    return copy


def split(layer: Layer, phase: Phase, blocks: int) -> dict[int, Layer]:
    """Return copies of the states of `layer`, by the block that each belongs to in `phase`."""
    occupied = layer.occupied[: layer.used[GROUPS]]
    bits = (occupied[:, np.newaxis] >> np.array(phase.resting, np.int64)) & 1
    values = 1 << np.arange(len(phase.resting))
    pattern = np.minimum(bits @ values, bits @ values[::-1]) if phase.mirrored else bits @ values
    block_of = (pattern * _SCRAMBLE % 2**32 * blocks) >> 32
    return {
        block: _copy([(layer, np.flatnonzero(block_of == block))])
        for block in np.unique(block_of).tolist()
    }


def combine(pieces: Sequence[Layer], room: Layer | None) -> Layer:
    """Return the states of all `pieces` as one layer, with its groups in no particular order."""
    if len(pieces) == 1 and room is None:
        return pieces[0]
    return _copy([(piece, np.arange(piece.used[GROUPS])) for piece in pieces], room)
