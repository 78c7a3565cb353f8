"""How states and their counts lie in memory.

States are grouped by their occupied slots. Each has its links and a window: its counts by spare
weight, where entry j counts the partial shapes of weight `budget − bound − j`. A count is split
into limbs, and each limb has a plane of its own, so that small counts cost one word.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from squarus.frontier.links import MOST_CELLS
from squarus.frontier.steps import Start, Step
from squarus.jit.lanes import MOST_LANES

# A window is one word. From its lowest byte: its length, the state's bound, how many of its first
# entries are known to be 0 and aren't stored, and where entry 0 is in each plane.
BYTE = 255
BOUND_SHIFT = 8
SKIP_SHIFT = 16
START_SHIFT = 24

# Windows are read a whole vector at a time, so a plane has a margin at each end.
MARGIN = 256

# The items of `Layer.used`. PLANE is the distance from one limb of a count to the next.
GROUPS, STATES, ENTRIES, LIMBS, PLANE = range(5)

# How sparse the table for merging is: at this load, probes seldom need a second try.
TABLE_SLOTS_A_STATE = 8


class Layer(NamedTuple):
    """All states between two steps."""

    used: Any
    occupied: Any
    first_state: Any
    end_state: Any
    links: Any
    windows: Any
    counts: Any


class Scratch(NamedTuple):
    """Room for making one group."""

    gaps: Any
    links: Any
    windows: Any
    destinations: Any
    extents: Any
    sums: Any
    table: Any


def _words(count: int) -> NDArray[np.int64]:
    """Return zeros that start on a cache line. Pages that are never written cost no memory."""
    words = np.zeros(count + MOST_LANES, np.int64)
    start = -words.ctypes.data // words.itemsize % MOST_LANES
    return words[start : start + count]


def new_layer(groups: int, states: int, entries: int, limbs: int) -> Layer:
    """Return an empty layer with this much room."""
    plane = entries + 2 * MARGIN
    return Layer(
        used=np.array([0, 0, MARGIN, limbs, plane], np.int64),
        occupied=_words(groups),
        first_state=_words(groups),
        end_state=_words(groups),
        links=_words(states + MOST_LANES),
        windows=_words(states + MOST_LANES),
        counts=_words(limbs * plane),
    )


def can_hold(layer: Layer, groups: int, states: int, entries: int, limbs: int) -> bool:
    """Return whether `layer` has as much room as `new_layer` would give."""
    has_states = groups <= len(layer.occupied) and states + MOST_LANES <= len(layer.links)
    has_counts = entries + 2 * MARGIN <= layer.used[PLANE] and limbs <= layer.used[LIMBS]
    return has_states and bool(has_counts)


def emptied(layer: Layer) -> Layer:
    """Drop all states of `layer`, and return it."""
    layer.used[[GROUPS, STATES, ENTRIES]] = 0, 0, MARGIN
    return layer


def new_scratch(states: int, budget: int) -> Scratch:
    """Return room for a group that comes from this many `states`."""
    states += MOST_LANES
    return Scratch(
        gaps=_words(MOST_CELLS + 2),
        links=_words(states),
        windows=_words(states),
        destinations=_words(states),
        extents=_words(states),
        sums=_words(states * (budget + MOST_LANES)),
        table=np.zeros(2 * TABLE_SLOTS_A_STATE * states + 1, np.int32),
    )


def layer_of(starts: Sequence[Start], budget: int) -> Layer:
    """Return a layer with one group for each of the `starts`."""
    count = len(starts)
    occupied, links, weights = np.array(starts, np.int64).reshape(-1, 3).T
    states = np.arange(count)
    layer = new_layer(count, count, count, 1)
    layer.used[[GROUPS, STATES, ENTRIES]] += count
    layer.occupied[:], layer.first_state[:], layer.end_state[:] = occupied, states, states + 1
    layer.links[:count] = links
    # A window of one entry; the first step aligns it with the real bound.
    bounds = budget - weights
    layer.windows[:count] = ((MARGIN + states) << START_SHIFT) | (bounds << BOUND_SHIFT) | 1
    layer.counts[MARGIN : MARGIN + count] = 1
    return layer


def sort_groups(layer: Layer, step: Step) -> None:
    """Put the groups in the order that `step` expects: this column's slots count the most."""
    occupied = layer.occupied[: layer.used[GROUPS]]
    decided = 0 if step.folds or step.shift else (1 << step.slot) - 1
    order = np.lexsort((occupied, occupied & decided))
    for array in (layer.occupied, layer.first_state, layer.end_state):
        array[: len(order)] = array[order]


def to_arrays(layer: Layer) -> dict[str, NDArray[np.int64]]:
    """Return views of the parts in use, by name."""
    groups, states, entries, limbs, _ = layer.used.tolist()
    ends = (len(layer.used), groups, groups, groups, states + MOST_LANES, states + MOST_LANES)
    arrays = {
        name: array[:end] for name, array, end in zip(Layer._fields, layer, ends, strict=False)
    }
    return arrays | {"counts": layer.counts.reshape(limbs, -1)[:, : entries + MARGIN]}


def from_arrays(arrays: Mapping[str, NDArray[np.int64]]) -> Layer:
    """Undo `to_arrays`."""
    layer = Layer(*(arrays[name].reshape(-1) for name in Layer._fields))
    layer.used[PLANE] = arrays["counts"].shape[1]
    return layer
