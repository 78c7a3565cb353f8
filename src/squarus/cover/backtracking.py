"""Lists the solutions of a problem depth first, with a memo of dead ends that has a fixed cap."""

import numpy as np

from squarus.cover.problem import Cover, Indices, Solutions
from squarus.cover.step import (
    States,
    empty_states,
    hash_key,
    is_same_key,
    keep_viable,
    lay_tiles,
)
from squarus.cover.tables import Tables, lay_out
from squarus.jit import kernel
from squarus.jit.bits import unsigned
from squarus.jit.policy import prepared

# A step is a state or a child of one.
FIRST_STEPS = 256
MOST_STEPS = 1 << 20
PLAIN_SECONDS_A_STEP = 4e-6
MOST_MEMO_WORDS = 1 << 23
CELLS_A_BATCH = 1 << 16
LEVELS_OF_PROGRESS = 20
# The columns of the notes on each state of the stack. Only those on the path have children.
CHILDREN, FOUND_BEFORE = range(2)


@kernel
def _search(
    tables: Tables,
    tiles: Indices,
    stack: States,
    notes: Indices,
    memo: Indices,
    solutions: Solutions,
    height: int,
    found_before: int,
    most_steps: int,
) -> tuple[int, int, int]:
    """Go on until a limit is met. Return the stack's height, the solutions and the steps."""
    words, found, steps = len(tables.window), 0, 0
    room = len(notes) - tables.most_children - 1
    while 0 < height < room and found < len(solutions) and steps < most_steps:
        top = height - 1
        cell = stack.cells[unsigned(top)]
        slot = hash_key(stack.keys, top, words, cell << 40) & len(memo) - 1
        if cell == tables.size:
            while top:
                parent = stack.parents[top]
                solutions[found, stack.cells[parent]] = tiles[stack.placements[top]] + 1
                top = parent
            found += 1
        elif notes[unsigned(top), CHILDREN]:
            if notes[unsigned(top), FOUND_BEFORE] == found_before + found:
                for word in range(words):
                    memo[slot, word] = stack.keys[unsigned(top), word]
                memo[slot, words] = cell + 1
            notes[unsigned(top), CHILDREN] = 0
        elif memo[slot, words] != cell + 1 or not is_same_key(memo, slot, stack.keys, top, words):
            end = lay_tiles(tables, words, stack.keys, top, cell, stack, height)
            steps += 1 + end - height
            end = keep_viable(tables, words, stack, height, end)
            if end > height:
                notes[unsigned(top), CHILDREN] = end - height
                notes[unsigned(top), FOUND_BEFORE] = found_before + found
                height = end
                continue
        height -= 1
    return height, found, steps


class Backtracking:
    """A search that can be paused. Batches are the same on every run, and start with one row."""

    def __init__(self, cover: Cover) -> None:
        self.layout = layout = lay_out(cover)
        self.stack = empty_states(1, layout.words)
        self.stack.keys[0], self.stack.cells[0] = layout.start_key, layout.start_cell
        self.notes = np.zeros((1, 2), np.int64)
        self.memo = np.zeros((0, 0), np.int64)
        self.height = 1
        """The search is over when this is 0."""
        self.found = 0
        self.steps = 0

    def next_batch(self) -> Solutions:
        """Search for a moment, and return what turned up."""
        self._make_room()
        tables = self.layout.tables
        solutions = np.zeros(
            (1 + min(self.found, CELLS_A_BATCH // tables.size), tables.size), np.int32
        )
        most_steps = min(FIRST_STEPS + self.steps // 4, MOST_STEPS // self.layout.words)
        arrays = self.layout.tiles, self.stack, self.notes, self.memo, solutions
        seconds = PLAIN_SECONDS_A_STEP * most_steps * self.layout.words
        self.height, found, steps = prepared(_search, seconds)(
            tables, *arrays, self.height, self.found, most_steps
        )
        self.found += found
        self.steps += steps
        return solutions[:found]

    def fraction_done(self) -> float:
        """Guess how far the search is, as if each child of a state took equally long."""
        path = np.flatnonzero(self.notes[: self.height, CHILDREN])[:LEVELS_OF_PROGRESS]
        children = self.notes[path[:-1], CHILDREN]
        return float(((children - np.diff(path)) / children.astype(float).cumprod()).sum())

    def _make_room(self) -> None:
        needed = self.height + self.layout.tables.most_children + 2
        if needed > len(self.notes):
            more = empty_states(4 * needed, self.layout.words)
            self.stack = States(*map(np.concatenate, zip(self.stack, more, strict=True)))
            self.notes = np.vstack([self.notes, np.zeros((len(more.cells), 2), np.int64)])
        width = self.layout.words + 1
        if 4 * len(self.memo) <= self.steps and 8 * len(self.memo) * width <= MOST_MEMO_WORDS:
            first = min(1 << 14, 1 << (MOST_MEMO_WORDS // width).bit_length() - 1)
            self.memo = np.zeros((8 * len(self.memo) or first, width), np.int64)
