"""Runs of more than a given number of columns, of any width, each with a least number of cells.

The boundary floats: at the end of a column it is moved to the top of the frame, and turned upside
down if that makes it the smaller. So a pattern is one state, wherever it lies.
"""

from dataclasses import dataclass

import numpy as np

from squarus.counting import moves
from squarus.counting.bound import spanning_tree
from squarus.counting.links import (
    SLOTS,
    STATE_FORMAT,
    Boundary,
    boundary_of,
    choose,
    shifted,
    smaller,
    state_of,
    upside_down,
)
from squarus.counting.steps import FAMILIES, STEP_RECORD, Family, Rules, Step, job_name, levels_of
from squarus.frontier.advance import Chunks, Course, Workspace, advance
from squarus.frontier.children import Children, Parents, can_afford, offer
from squarus.frontier.layers import FIRST_TALLY, JUMPS
from squarus.frontier.sweep import Problem, Start, Tally
from squarus.jit import inlined
from squarus.jit.bits import trailing_zeros
from squarus.jit.lanes import Lanes, count_lanes, spread, where

# The tallies of each length: runs that end the shape, and runs with the single cell after them.
ENDS, MEETS_CELL = range(2)


@inlined
def least_completion(boundary: Boundary, step: Step, rules: Rules) -> Lanes:
    """Return a lower bound on the cells still to come, in a run of `rules.thickness`."""
    tree = spanning_tree(boundary, step.slot, False)
    owed = step.missing_columns - 1
    for_length = max(owed - tree.reach, 0)
    if rules.thickness == 2:
        cells = 2 * owed - step.length_discount
        for_length = max(for_length, cells - tree.three_reaches - tree.shorter_strand)
    return tree.rows + for_length


@inlined
def _at_top(old: Boundary) -> Boundary:
    lift = trailing_zeros(old.occupied | old.above | 1 << SLOTS)
    return Boundary(old.occupied >> lift, old.above >> lift, old.below >> lift, old.flags)


@inlined
def _canonical(column: Boundary, slot: int) -> Boundary:
    """Return the whole `column`, which ends before `slot`, at the top and the right way up."""
    own_marks = column.above & ((2 << slot) - 1)
    one = _at_top(Boundary(column.occupied, own_marks, column.below, column.flags))
    return smaller(one, _at_top(upside_down(one, SLOTS - 1, False)))


@inlined
def expand(parents: Parents, step: Step, rules: Rules, children: Children) -> Children:
    """Offer the children of `parents`. A column ends when no further cell can be afforded."""
    old = source = boundary_of(parents.state, step.shift)
    fits, tries = spread(0), spread(1)
    while count_lanes(tries):
        new, alive = moves.occupied(source, step, rules, False)
        bound = least_completion(new, step, rules)
        children = offer(parents, state_of(new, spread(0)), alive & tries, 1, bound, children)
        affordable = tries & can_afford(parents, 1 + bound)
        fits |= affordable
        if not step.shift:
            break
        # The first step of a column stands for all the rows above it too. A cell there costs more
        # the higher it is, and a lane must stop in time, or its cells would leave the word.
        tries = affordable | source.occupied >> 1 & tries
        source = shifted(source, 1)
    new, alive = moves.left_empty(old, step, rules, False)
    bound = where(new.occupied, least_completion(new, step, rules), 0)
    ends_column = (old.occupied >> step.slot | fits) == 0
    ends_run = (new.occupied == 0) | ends_column & (
        (new.occupied & (new.occupied - 1) == 0) & (rules.thickness == 2)
    )
    exit_taken = where(ends_column, JUMPS, 0)
    past_shortest = step.length_discount - step.missing_columns
    tallies = FIRST_TALLY + 2 * min(max(past_shortest, 0), step.length_discount + 1)
    exit_taken = where(ends_run, tallies + where(new.occupied, MEETS_CELL, ENDS), exit_taken)
    if count_lanes(ends_column & (old.occupied != 0)):
        new = choose(ends_column, _canonical(new, step.slot), new)
    alive &= (ends_run == 0) | (past_shortest >= 0)
    return offer(parents, state_of(new, exit_taken), alive, 0, bound, children)


def advance_floating_runs(course: Course, chunks: Chunks, workspace: Workspace) -> int:
    """Run the engine on this model."""
    return advance(expand, course, chunks, workspace)


@dataclass(frozen=True)
class FloatingRuns:
    """Its result has the two tallies for each length from `split` + 1 to `rows`, and then for all
    longer runs. A count is whole if such a run can be part of a shape within the budget.
    """

    family: Family
    budget: int
    split: int
    """The runs have more columns than this."""
    rows: int
    """The shapes have more columns than this. If it passes `split`, the runs follow a single cell,
    which their sizes include. Otherwise they begin the shape."""

    @property
    def name(self) -> str:
        return job_name(f"long {self.budget} {self.split} {self.rows}", self.family)

    @property
    def from_cell(self) -> bool:
        return self.rows > self.split

    @property
    def thickness(self) -> int:
        return 1 if self.family == "no-holes" else 2

    @property
    def other_columns(self) -> int:
        """How many the shape needs besides the shortest run and its cell. They may be thin."""
        return self.rows - self.split - self.from_cell

    def problem(self) -> Problem:
        """Return the runs for the engine."""
        slots = min(self.budget // 2 + 3, SLOTS)
        steps = np.zeros((self.budget + 1) * slots, STEP_RECORD)
        steps["column"], steps["slot"] = np.divmod(np.arange(len(steps)), slots)
        steps["shift"], steps["weight"] = steps["slot"] == 0, 1
        steps["missing_columns"] = self.split + 1 + self.other_columns - steps["column"]
        steps["length_discount"] = self.other_columns
        # From nothing, the first step has been taken: the column begins with its top cell.
        skipped = int(not self.from_cell)
        steps = steps[skipped:]
        levels = levels_of(steps, (steps["column"] + 1) * slots - skipped)
        rules = Rules(FAMILIES.index(self.family), thickness=self.thickness)
        course = Course(self.budget, levels, steps, rules)
        starts = [Start(0, state_of(Boundary(1, 0, 0, 0), 0), 1)]
        lengths = range(self.rows - self.split + 1) if self.from_cell else (0, 0)
        tallies = [Tally(2 * length + end) for length in lengths for end in (ENDS, MEETS_CELL)]
        return Problem(advance_floating_runs, course, Step, starts, tallies, STATE_FORMAT)
