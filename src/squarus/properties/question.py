"""What is to be counted."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal, get_args

from squarus.counting.burnside import MotionName
from squarus.listing.query import Query
from squarus.listing.tally import Property, Value
from squarus.shapes.kinds import KINDS, SYMMETRY_CLASSES, Kind, SymmetryClass

By = Literal[Property, "symmetry", "kind"]
BY_NAMES: tuple[By, ...] = get_args(By)

Table = Counter[Value | SymmetryClass | Kind]
"""The shapes of one size by their value of a property. With no property, all have the value 0."""

NAMED_COLUMNS: dict[By | None, tuple[SymmetryClass | Kind, ...]] = {
    "symmetry": SYMMETRY_CLASSES,
    "kind": KINDS,
}
"""The tables that have the same values at every size."""


@dataclass(frozen=True)
class Question:
    """Sizes, filters, and how to divide the shapes that pass."""

    sizes: range
    query: Query
    """The kind and the filters, with the largest size."""
    by: By | None
    unchanged_by: MotionName | None

    def with_sizes(self, sizes: range) -> Question:
        """Return the same question about other sizes."""
        return replace(self, sizes=sizes, query=replace(self.query, size=sizes[-1]))

    @property
    def title(self) -> str:
        """Names the question in its progress and its checkpoint, so these words must not change."""
        plural = {"symmetry": "classes", "kind": "kinds"}.get(self.by or "")
        subject = self.unchanged_by or plural or self.query.kind
        by = [f"by {self.by}"] if self.by and not plural else []
        words = ", ".join([subject, *self.query.filter_words(), *by])
        return f"Counting to size {self.query.size} ({words})"

    @property
    def classes(self) -> tuple[SymmetryClass, ...]:
        """The symmetry classes that pass."""
        return (self.query.symmetry,) if self.query.symmetry else SYMMETRY_CLASSES
