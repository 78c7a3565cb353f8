"""Merges the states proposed for one group, and adds up their counts.

A group is small enough for its table and sums to stay in the cache, however large the layer.
"""

from squarus.frontier.layers import (
    BYTE,
    LIMBS,
    PLANE,
    SKIP_SHIFT,
    START_SHIFT,
    TABLE_SLOTS_A_STATE,
    Layer,
    Scratch,
)
from squarus.jit import inlined
from squarus.jit.bits import bit_length, unsigned, wrapping_multiply
from squarus.jit.lanes import count_lanes, lane_count, lane_numbers, load, spread, store, where

_GOLDEN_RATIO = 0x1E3779B97F4A7C15
_LENGTH_AND_BOUND = (1 << SKIP_SHIFT) - 1
_LAST_STAMP = 2**31 - 1


@inlined
def merge_states(scratch: Scratch, proposed: int, target: Layer, first: int) -> int:
    """Write the distinct proposals to `target` from state `first`, and return their number."""
    table, links = scratch.table, target.links
    table_bits = bit_length(TABLE_SLOTS_A_STATE * proposed)
    last_slot = (1 << table_bits) - 1
    # The table is never cleared: numbers up to the stamp, in its last word, are earlier groups'.
    if table[len(table) - 1] + proposed >= _LAST_STAMP:
        for slot in range(len(table)):
            table[slot] = 0
    stamp = table[len(table) - 1] + 1
    distinct = 0
    for proposal in range(proposed):
        word = scratch.links[unsigned(proposal)]
        slot = wrapping_multiply(word, _GOLDEN_RATIO) >> (64 - table_bits)
        # Written in advance, a new state matches itself, and needs no branch of its own.
        links[unsigned(first + distinct)] = word
        while True:
            slot &= last_slot
            state = min((table[unsigned(slot)] - stamp) & _LAST_STAMP, distinct)
            if links[unsigned(first + state)] == word:
                break
            slot += 1
        table[unsigned(slot)] = stamp + state
        distinct += state == distinct
        scratch.destinations[unsigned(proposal)] = state
        extent = scratch.windows[unsigned(proposal)] & _LENGTH_AND_BOUND
        scratch.extents[unsigned(state)] = max(scratch.extents[unsigned(state)], extent)
    table[len(table) - 1] = stamp + distinct
    return distinct


@inlined
def _gather(scratch: Scratch, proposed: int, source: Layer, plane: int) -> None:
    """Add one limb of each proposal's window to its state's sums."""
    capacity = len(scratch.extents)
    for proposal in range(proposed):
        window = scratch.windows[unsigned(proposal)]
        length, skipped = window & BYTE, (window >> SKIP_SHIFT) & BYTE
        start = plane + (window >> START_SHIFT)
        place = scratch.destinations[unsigned(proposal)] * lane_count()
        entry = 0
        while True:
            entries = lane_numbers() + entry
            inside = (entries >= skipped) & (entries < length)
            counts = where(inside, load(source.counts, start + entry), 0)
            store(scratch.sums, place, load(scratch.sums, place) + counts)
            entry += lane_count()
            if entry >= length:
                break
            place += capacity * lane_count()


@inlined
def _emit(scratch: Scratch, distinct: int, target: Layer, start: int, limb_bits: int) -> bool:
    """Write one limb of the sums from `start`, keep the carries, and say if there are any."""
    capacity = len(scratch.extents)
    carried = spread(0)
    for state in range(distinct):
        end = start + (scratch.extents[unsigned(state)] & BYTE)
        place = state * lane_count()
        while True:
            sums = load(scratch.sums, place)
            store(target.counts, start, sums & ((1 << limb_bits) - 1))
            store(scratch.sums, place, sums >> limb_bits)
            carried |= sums >> limb_bits
            start += lane_count()
            if start >= end:
                break
            place += capacity * lane_count()
        start = end
    return count_lanes(carried) > 0


@inlined
def add_counts(
    scratch: Scratch,
    proposed: int,
    distinct: int,
    source: Layer,
    target: Layer,
    start: int,
    limb_bits: int,
) -> bool:
    """Write the merged states' counts from entry `start`. Return whether they fit the limbs."""
    source_plane, target_plane = source.used[PLANE], target.used[PLANE]
    overflows = False
    for limb in range(target.used[LIMBS]):
        if limb < source.used[LIMBS]:
            _gather(scratch, proposed, source, limb * source_plane)
        overflows = _emit(scratch, distinct, target, limb * target_plane + start, limb_bits)
    return not overflows


@inlined
def place_windows(scratch: Scratch, distinct: int, target: Layer, first: int, start: int) -> int:
    """Give the merged states their windows from entry `start`, and return where those end."""
    for state in range(distinct):
        extent = scratch.extents[unsigned(state)]
        scratch.extents[unsigned(state)] = 0
        target.windows[unsigned(first + state)] = (start << START_SHIFT) | extent
        start += extent & BYTE
    return start
