"""The two ways to answer a question, and the choice between them."""

from collections.abc import Iterable
from dataclasses import replace

from squarus.counting.burnside import Formula, MotionName, formula
from squarus.counting.family_sums import LARGEST_SIZE, FamilySum
from squarus.counting.steps import Family
from squarus.listing.query import Query
from squarus.properties.question import NAMED_COLUMNS, Question, Table
from squarus.running.jobs import Results
from squarus.shapes.kinds import KINDS, Kind, SymmetryClass
from squarus.shapes.motions import Motion
lazy from squarus.listing.enumeration import Enumeration

# By the filters on holes and on trees: the families whose counts are added or subtracted.
_FAMILIES: dict[tuple[bool | None, bool | None], dict[Family, int]] = {
    (None, None): {"all": 1},
    (False, None): {"no-holes": 1},
    (True, None): {"all": 1, "no-holes": -1},
    (None, True): {"trees": 1},
    (None, False): {"all": 1, "trees": -1},
}

_MOTIONS: dict[MotionName | None, Motion] = {
    None: Motion.IDENTITY,
    "half-turn": Motion.HALF_TURN,
    "quarter-turn": Motion.TURN_CLOCKWISE,
    "axis": Motion.MIRROR_LEFT_RIGHT,
    "diagonal": Motion.MIRROR_DIAGONAL,
}


class Sweeping:
    """Burnside's sums over whole families. It finds every smaller size on the way."""

    def __init__(self, question: Question, second_route: bool) -> None:
        self._sizes, query = question.sizes, question.query
        subject = question.unchanged_by or query.kind
        self._formulas: dict[SymmetryClass | Kind | int, Formula]
        if question.by == "symmetry":
            self._formulas = {name: formula(subject, [name]) for name in question.classes}
        elif question.by == "kind":
            self._formulas = {kind: formula(kind, question.classes) for kind in KINDS}
        else:
            self._formulas = {0: formula(subject, question.classes)}
        needed = [symmetry for each in self._formulas.values() for symmetry in each.weights]
        self._sum = FamilySum(_FAMILIES[query.holes, query.trees], needed, query.size, second_route)
        self.jobs = self._sum.jobs

    def tables(self, results: Results) -> dict[int, Table]:
        """Return the table of each size."""
        unchanged, formulas = self._sum.unchanged(results), self._formulas.items()
        return {
            size: +Table({value: each.evaluate(unchanged[size]) for value, each in formulas})
            for size in self._sizes
        }


class Visiting:
    """Enumeration of each size, a class or a kind at a time if the question is about those."""

    def __init__(self, question: Question, second_route: bool) -> None:
        self._question, query = question, question.query
        by = None if question.by == "symmetry" or question.by == "kind" else question.by
        classes: Iterable[SymmetryClass | None] = [query.symmetry]
        if question.unchanged_by or question.by == "symmetry":
            classes = question.classes
        motion = _MOTIONS[question.unchanged_by]
        # The largest size comes first, as it may be refused.
        queries = (
            replace(query, size=size, kind=kind, symmetry=name)
            for size in reversed(question.sizes)
            for kind in (KINDS if question.by == "kind" else [query.kind])
            for name in classes
        )
        self._parts = {each: Enumeration(each, by, motion, second_route) for each in queries}
        self.jobs = [job for part in self._parts.values() for job in part.jobs]

    def tables(self, results: Results) -> dict[int, Table]:
        """Return the table of each size."""
        tables = {size: Table() for size in self._question.sizes}
        for query, part in self._parts.items():
            name = {"symmetry": query.symmetry, "kind": query.kind}.get(self._question.by or "")
            for value, count in part.table(results).items():
                tables[query.size][name or value] += count
        return tables


def method_for(question: Question) -> type[Sweeping | Visiting]:
    """Return the sweeps if they can answer `question`, and otherwise enumeration."""
    query = question.query
    box_matters = query.extent != Query(query.size, query.kind).extent
    is_family = (query.holes, query.trees) in _FAMILIES and not box_matters
    # The most symmetric shapes are few enough to visit at sizes that no sweep takes.
    is_past_sweeps = query.size > LARGEST_SIZE and query.symmetry
    is_swept = is_family and question.by in (None, *NAMED_COLUMNS) and not is_past_sweeps
    return Sweeping if is_swept else Visiting
