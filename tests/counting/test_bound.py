"""The bounds against the true cheapest completion of every state, with no pruning at all."""

from dataclasses import replace
from math import inf

import pytest

from squarus.counting import floating, halves, moves
from squarus.counting.bound import spanning_tree
from squarus.counting.links import TOUCHED_ALL, Boundary, boundary_of, shifted
from squarus.counting.steps import FAMILIES, Rules, Step, strip_steps
from squarus.counting.strips import strips

# Columns beyond those required, so that a completion has room for any detour.
SPARE_COLUMNS = 6


def successors(state, step, rules):
    old = shifted(state, step.shift)
    for move, weight in [(moves.left_empty, 0), (moves.occupied, step.weight)][
        : 1 + bool(step.weight)
    ]:
        new, alive = move(old, step, rules, rules.has_center)
        if alive:
            yield new, weight


def cheapest_before(moves_from, cheapest):
    return {
        state: min((weight + cheapest.get(new, inf) for new, weight in found), default=inf)
        for state, found in moves_from.items()
    }


def bounds_and_truths_of_halves(strip):
    problem = replace(strip, budget=3 * strip.width + SPARE_COLUMNS).problem()
    steps = [Step(*fields) for fields in problem.course.steps.tolist()]
    steps, rules = [s for s in steps if s.missing_columns >= -SPARE_COLUMNS], problem.course.rules
    layer, history = {boundary_of(start.state, 0) for start in problem.starts}, []
    for step in steps:
        unfinished = [state for state in layer if state.occupied or step.column == 0]
        history.append({state: list(successors(state, step, rules)) for state in unfinished})
        layer = {new for found in history[-1].values() for new, _ in found}
    cheapest = {}
    for step, moves_from in zip(reversed(steps), reversed(history), strict=True):
        if step.column > 0 and step.missing_columns <= 0:
            for state in {new for found in moves_from.values() for new, _ in found}:
                if not state.occupied and state.flags == TOUCHED_ALL:
                    cheapest[state] = 0
        for state, truth in cheapest.items():
            if state.occupied and truth < inf:
                assert state.flags & step.required == step.required
                yield halves.least_completion(state, step, rules), truth
        cheapest = cheapest_before(moves_from, cheapest)


def slowly(*cases):
    return [pytest.param(*case, marks=pytest.mark.slow) for case in cases]


@pytest.mark.parametrize(
    ("family", "placement", "widest"),
    [
        ("all", "axis", 8),
        ("all", "along-diagonal", 9),
        ("all", "across-diagonal", 9),
        ("all", "about-cell", 11),
        ("all", "about-corner", 11),
        ("all", "about-edge", 12),
        *(
            (family, placement, widest)
            for family in ("trees", "no-holes")
            for placement, widest in [
                ("axis", 5),
                ("beside-axis", 5),
                ("at-diagonal" if family == "trees" else "along-diagonal", 7),
                ("about-cell", 9),
                ("about-edge", 8),
            ]
        ),
        ("trees", "across-diagonal", 9),
        ("no-holes", "about-corner", 9),
        *slowly(
            *((family, "axis", 9) for family in ("trees", "no-holes")),
            *((family, "about-cell", 13) for family in ("trees", "no-holes")),
            ("all", "axis", 12),
            ("all", "along-diagonal", 13),
            ("all", "across-diagonal", 13),
            ("all", "about-cell", 15),
            ("all", "about-corner", 15),
            ("all", "about-edge", 16),
        ),
    ],
)
def test_the_bound_of_halves_never_overestimates_and_is_often_exact(family, placement, widest):
    checked = exact = 0
    for strip in strips(family, placement, 3 * widest):
        if strip.width <= widest:
            for bound, truth in bounds_and_truths_of_halves(strip):
                assert bound <= truth, strip
                checked, exact = checked + 1, exact + (bound == truth)
    assert checked > 2000
    assert exact > checked / (3 if family == "all" else 6)


def all_moves(steps, rules):
    """Return the moves of every state that a strip reaches, for each step of two columns."""
    moves_from, fresh = [{} for _ in steps], [(0, Boundary(0, 0, 0, 0))]
    while fresh:
        number, state = fresh.pop()
        if state not in moves_from[number]:
            moves_from[number][state] = found = list(successors(state, steps[number], rules))
            following = (number + 1) % len(steps)
            fresh += [(following, new) for new, _ in found if new.occupied or not state.occupied]
    return moves_from


def bounds_and_truths_of_runs(family, thickness, thin, width, most_owed):
    """The strip's sides can only raise a true cost, and states in its middle don't feel them."""
    rules = Rules(FAMILIES.index(family), thickness=thickness)
    steps = [Step(*fields)._replace(touches=0) for fields in strip_steps(2, width, 0, 1).tolist()]
    moves_from = all_moves(steps, rules)
    columns = [[n for n, step in enumerate(steps) if step.column == column] for column in (0, 1)]
    at_start = [{}, {}]
    for owed in range(-width - SPARE_COLUMNS, most_owed + 1):
        following, at_start = at_start, [{}, {}]
        for parity, numbers in enumerate(columns):
            least_cells = thickness if owed >= thin else 1
            cheapest = following[1 - parity].items()
            cheapest = {s: cost for s, cost in cheapest if s.occupied.bit_count() >= least_cells}
            for number in reversed(numbers):
                step = steps[number]._replace(missing_columns=owed + 1, length_discount=thin)
                for state, truth in cheapest.items():
                    if state.occupied and truth < inf and owed >= -1:
                        yield floating.least_completion(state, step, rules), truth
                        if owed == -1:
                            yield spanning_tree(state, step.slot, False).rows, truth
                if owed < 0:
                    ends = (new for found in moves_from[number].values() for new, _ in found)
                    cheapest |= {new: 0 for new in ends if not new.occupied}
                cheapest = cheapest_before(moves_from[number], cheapest)
                cheapest = {state: cost for state, cost in cheapest.items() if state.occupied}
            at_start[parity] = cheapest


@pytest.mark.parametrize(
    ("family", "thickness", "thin", "width"),
    [
        ("all", 2, 0, 13),
        ("all", 2, 3, 13),
        ("trees", 2, 1, 11),
        ("no-holes", 1, 0, 11),
        *slowly(("all", 2, 0, 19), ("all", 2, 3, 17), ("trees", 2, 2, 16), ("no-holes", 1, 0, 16)),
    ],
)
def test_the_bound_of_runs_never_overestimates_and_is_often_exact(family, thickness, thin, width):
    checked = exact = 0
    for bound, truth in bounds_and_truths_of_runs(family, thickness, thin, width, width // 2 + 2):
        assert bound <= truth
        checked, exact = checked + 1, exact + (bound == truth)
    assert exact > checked / 4 > 5000
