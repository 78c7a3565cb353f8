"""Takes a layer of states through the steps of a strip.

A step changes one slot, so a new group comes from at most two old ones. Groups are kept in the
order of a radix sort whose latest digit is the slot just decided. That makes those two
neighbors, and a step one pass through memory.
"""

from typing import Any

from squarus.frontier.bound import Outline, least_completion, measure
from squarus.frontier.layers import (
    BOUND_SHIFT,
    BYTE,
    ENTRIES,
    GROUPS,
    LIMBS,
    MARGIN,
    PLANE,
    SKIP_SHIFT,
    START_SHIFT,
    STATES,
    Layer,
    Scratch,
)
from squarus.frontier.links import joined, upside_down, with_cell, without_cell
from squarus.frontier.merging import add_counts, merge_states, place_windows
from squarus.frontier.steps import Rules, Step
from squarus.jit import inlined, kernel
from squarus.jit.bits import count_ones, prefetch, reverse_bits, unsigned
from squarus.jit.lanes import (
    MOST_LANES,
    Lanes,
    count_lanes,
    lane_count,
    lane_numbers,
    load,
    packed,
    spread,
    store,
)

# Why `advance` returned.
PAUSED, NEEDS_ROOM, NEEDS_SCRATCH, NEEDS_LIMB = range(4)

_NO_GROUP = -1
_WORDS_AHEAD = 64
_LINES_OF_COUNTS = 5


@inlined
def move(links: Lanes, old: int, new: int, step: Step, rules: Rules) -> tuple[Lanes, Lanes]:
    """Return the links after the occupied slots go from `old` to `new`, and which are alive."""
    cells = count_ones(old)
    cell = count_ones(old & ((1 << step.slot) - 1))
    replaces, meets_next = (old >> step.slot) & 1, (old >> (step.slot + 1)) & 1
    alive = spread(1)
    if step.folds:
        if old != new:
            links = upside_down(links, cells)
    elif (new >> step.slot) & 1:
        if not replaces:
            links = with_cell(links, cell, meets_next != 0)
        elif meets_next:
            links = joined(links, cell, cells, rules.has_center != 0)
        links |= step.touches
    elif replaces:
        links, alive = without_cell(links, cell, cells, rules.has_center != 0)
    return links, alive


@inlined
def _fetch_ahead(source: Layer, state: int) -> None:
    """Start loading the counts that merging will want, while the arithmetic is busy."""
    prefetch(source.links, state + _WORDS_AHEAD)
    prefetch(source.windows, state + _WORDS_AHEAD)
    start = source.windows[unsigned(state)] >> START_SHIFT
    for _ in range(source.used[LIMBS]):
        for line in range(_LINES_OF_COUNTS):
            prefetch(source.counts, start + line * MOST_LANES)
        start += source.used[PLANE]


@inlined
def _propose(
    source: Layer,
    group: int,
    occupied: int,
    outline: Outline,
    step: Step,
    rules: Rules,
    scratch: Scratch,
    proposed: int,
) -> int:
    """Append the successors of `group` that pruning keeps, and return the new total."""
    old = source.occupied[group] << step.shift
    weight = step.weight * ((occupied >> step.slot) & 1)
    state, end = source.first_state[group], source.end_state[group]
    while state < end:
        _fetch_ahead(source, state)
        links, alive = move(load(source.links, state), old, occupied, step, rules)
        bound = least_completion(links, outline, scratch.gaps, step, rules)
        window = load(source.windows, state)
        spent = bound + weight - ((window >> BOUND_SHIFT) & BYTE)
        length = (window & BYTE) - spent
        keep = alive & (length > 0) & (lane_numbers() < end - state)
        start = (window >> START_SHIFT) + spent
        skipped = max(0 - spent, 0)
        window = (start << START_SHIFT) | (skipped << SKIP_SHIFT) | (bound << BOUND_SHIFT) | length
        store(scratch.links, proposed, packed(links, keep))
        store(scratch.windows, proposed, packed(window, keep))
        proposed += count_lanes(keep)
        state += lane_count()
    return proposed


@inlined
def _make_group(
    source: Layer,
    parents: tuple[int, int],
    target: Layer,
    group: int,
    occupied: int,
    step: Step,
    rules: Rules,
    scratch: Scratch,
) -> int:
    """Make the states of the slots `occupied` as `group` of `target`; there may be none."""
    outline = measure(occupied, step, rules, scratch.gaps)
    proposed = 0
    for parent in parents:
        if parent != _NO_GROUP:
            states = source.end_state[parent] - source.first_state[parent]
            if proposed + states + MOST_LANES > len(scratch.links):
                return NEEDS_SCRATCH
            proposed = _propose(source, parent, occupied, outline, step, rules, scratch, proposed)
    first, start = target.used[STATES], target.used[ENTRIES]
    most_entries = start + proposed * (rules.budget + 1) + MARGIN
    if first + proposed + MOST_LANES > len(target.links):
        return NEEDS_ROOM
    if most_entries > target.used[PLANE]:
        return NEEDS_ROOM
    if proposed:
        distinct = merge_states(scratch, proposed, target, first)
        if not add_counts(scratch, proposed, distinct, source, target, start, rules.limb_bits):
            return NEEDS_LIMB
        target.used[ENTRIES] = place_windows(scratch, distinct, target, first, start)
        target.used[STATES] += distinct
    target.occupied[group] = occupied
    target.first_state[group], target.end_state[group] = first, target.used[STATES]
    return PAUSED


@inlined
def _mirror_group(layer: Layer, group: int, step: Step) -> int:
    """Return the group of the mirrored slots. Between columns, groups are in numerical order."""
    wanted = reverse_bits(layer.occupied[group] << 1) >> (62 - step.slot)
    low, high = 0, layer.used[GROUPS] - 1
    while low < high:
        middle = (low + high) >> 1
        if layer.occupied[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low if layer.occupied[low] == wanted and low != group else _NO_GROUP


@inlined
def _move_groups(layer: Layer, first: int, end: int, destination: int) -> int:
    """Move groups toward the front, and return where they end."""
    for group in range(first, end):
        layer.occupied[destination] = layer.occupied[group]
        layer.first_state[destination] = layer.first_state[group]
        layer.end_state[destination] = layer.end_state[group]
        destination += 1
    return destination


@inlined
def _take_step(source: Layer, target: Layer, step: Step, rules: Rules, scratch: Scratch) -> int:
    groups = source.used[GROUPS]
    if 2 * groups > len(target.occupied):
        return NEEDS_ROOM
    target.used[STATES], target.used[ENTRIES] = 0, MARGIN
    slot_bit = 0 if step.folds else 1 << step.slot
    # Groups with this cell occupied are gathered further back, and follow the others in the end.
    empty_end, filled_end = 0, groups
    group = 0
    while group < groups:
        others = (source.occupied[group] << step.shift) & ~slot_bit
        parents = (group, _NO_GROUP)
        if step.folds:
            parents = (group, _mirror_group(source, group, step))
        elif group + 1 < groups and source.occupied[group + 1] << step.shift == others | slot_bit:
            parents = (group, group + 1)
            group += 1
        group += 1
        if parents[1] > parents[0] and step.folds:
            continue
        for filled in range(2 if step.weight else 1):
            place = filled_end if filled else empty_end
            occupied = others | (filled * slot_bit)
            status = _make_group(source, parents, target, place, occupied, step, rules, scratch)
            if status != PAUSED:
                return status
            if target.end_state[place] > target.first_state[place]:
                filled_end += filled
                empty_end += 1 - filled
    target.used[GROUPS] = _move_groups(target, groups, filled_end, empty_end)
    return PAUSED


@inlined
def _collect_finished(layer: Layer, column: int, finished: Any, rules: Rules) -> None:
    """Move the counts of the empty boundary to `finished[column, limb, size]`."""
    if layer.used[GROUPS] == 0 or layer.occupied[0] != 0:
        return
    window = layer.windows[layer.first_state[0]]
    for limb in range(layer.used[LIMBS]):
        for spare in range(window & BYTE):
            count = layer.counts[limb * layer.used[PLANE] + (window >> START_SHIFT) + spare]
            finished[column, limb, rules.budget - spare] += count
    layer.used[GROUPS] = _move_groups(layer, 1, layer.used[GROUPS], 0)


@kernel
def advance(
    source: Layer,
    target: Layer,
    scratch: Scratch,
    steps: Any,
    finished: Any,
    rules: Rules,
    position: int,
    work_limit: int,
) -> tuple[int, int, int]:
    """Take steps from `position`, swapping the layers after each, until `work_limit` states.

    Return why it stopped, the position reached, and the states that it took a step from.
    """
    work = 0
    while position < len(steps) and source.used[GROUPS] and work < work_limit:
        step = steps[position]
        if target.used[LIMBS] < source.used[LIMBS]:
            return NEEDS_ROOM, position, work
        status = _take_step(source, target, step, rules, scratch)
        if status != PAUSED:
            return status, position, work
        work += source.used[STATES]
        source, target = target, source
        position += 1
        # In the first column, the empty boundary is the shape that has yet to begin.
        if step.column > 0 or step.row >= rules.width - 1:
            _collect_finished(source, step.column, finished, rules)
    return PAUSED, position, work
