"""Counts a puzzle's tilings of each kind, by Burnside's lemma."""

import zlib
from collections.abc import Sequence

from squarus.cover.counting import MOST_TO_CHECK, count_solutions
from squarus.cover.listing import solutions
from squarus.cover.unchanged import unchanged_covers
from squarus.refusals import refuse_past
from squarus.running import progress
from squarus.running.runner import Settings, cross_check
from squarus.shapes.burnside import count_orbits
from squarus.shapes.kinds import Kind
from squarus.shapes.motions import motions_of
from squarus.tiling.puzzle import Puzzle


def count(puzzle: Puzzle, kinds: Sequence[Kind], settings: Settings) -> dict[Kind, int]:
    """Return the number of tilings of each of `kinds`."""
    description = puzzle.description()
    wanted = {motion for kind in kinds for motion in motions_of(kind)}
    names, covers = {}, {}
    for cover, motions in unchanged_covers(puzzle.placements, wanted):
        name = f"tilings: {description}; unchanged by motion {motions[0].value}"
        covers[name] = cover
        for motion in motions:
            names[motion] = name
    rows, columns = puzzle.board.grid.shape
    question = f"Tilings of {rows}x{columns} (puzzle {zlib.crc32(description.encode()):08x})"
    unchanged = count_solutions(question, covers, settings)
    counts = {
        kind: count_orbits([unchanged[names[m]] for m in motions_of(kind) if m in names])
        for kind in kinds
    }
    if settings.double_check:
        refuse_past(
            MOST_TO_CHECK, max(counts.values()), "tilings for a double check, which lists them"
        )
        cross_check(counts, {kind: _count_one_by_one(puzzle, kind) for kind in kinds})
    return counts


def _count_one_by_one(puzzle: Puzzle, kind: Kind) -> int:
    with progress.task("Checking") as report:
        return sum(map(len, solutions(puzzle.placements.group(motions_of(kind)), report)))
