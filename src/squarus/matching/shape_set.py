"""A set that holds each shape once, however it is moved."""

from collections.abc import Iterable, Iterator, MutableSet, Set
from typing import Any, Self

from squarus.matching.api import key
from squarus.matching.many_keys import keys_of
from squarus.refusals import check_choice
from squarus.shapes.grids import ShapeLike
from squarus.shapes.kinds import MATCH_KINDS, MatchKind
from squarus.shapes.shape import Shape


class ShapeSet(MutableSet[Any]):
    """A set of shapes of one kind. It takes anything that `Shape` takes, and keeps only keys.

    It yields canonical forms, in the order that they were added. In `&`, `|`, `-`, `^` and
    comparisons, this set's kind decides which of the other side's shapes are the same.

    >>> seen = ShapeSet()
    >>> seen.add("##/#."), seen.add(".#/##"), "#./##" in seen, list(seen)
    (True, False, True, [Shape('2x2-e')])
    """

    def __init__(
        self, shapes: Iterable[ShapeLike] = (), kind: MatchKind = "free", colors: bool = False
    ) -> None:
        if isinstance(shapes, str | Shape):
            raise TypeError("ShapeSet takes several shapes: put one in a list, or write kind=...")
        self._kind = check_choice("kind", kind, MATCH_KINDS)
        self._colors = colors
        self._keys: dict[str, object] = dict.fromkeys(keys_of(shapes, kind, colors))

    @property
    def kind(self) -> MatchKind:
        """Which shapes are the same."""
        return self._kind

    @property
    def colors(self) -> bool:
        """Whether the cells' values must match too."""
        return self._colors

    def add(self, value: ShapeLike) -> bool:  # type: ignore[override]
        """Add a shape, and return whether it is new."""
        # One dictionary call, so that of several threads that add a shape, just one is told True.
        ticket = object()
        return self._keys.setdefault(self._key(value), ticket) is ticket

    def discard(self, value: ShapeLike) -> None:
        """Remove a shape if it is here."""
        self._keys.pop(self._key(value), None)

    def pop(self) -> Shape:
        """Remove and return the shape that was added last."""
        return Shape._from_valid_key(self._keys.popitem()[0])

    def clear(self) -> None:
        """Remove every shape."""
        self._keys.clear()

    def copy(self) -> Self:
        """Return an independent set of the same shapes."""
        twin = self._from_iterable(())
        twin._keys = self._keys.copy()
        return twin

    __copy__ = copy

    def __contains__(self, value: Any) -> bool:
        return self._key(value) in self._keys

    def __iter__(self) -> Iterator[Shape]:
        return map(Shape._from_valid_key, self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __repr__(self) -> str:
        return f"ShapeSet({list(self._keys)}, kind={self.kind!r}{', colors=True' * self.colors})"

    # `Set` builds its other operators on these, but would ask the other side what it contains.

    def __eq__(self, other: object) -> bool:
        try:
            return isinstance(other, Set) and self._keys.keys() == self._keys_of(other)
        except TypeError, ValueError:
            return False

    def __le__(self, other: Set[Any]) -> bool:
        return self._keys.keys() <= self._keys_of(other)

    def __lt__(self, other: Set[Any]) -> bool:
        return self._keys.keys() < self._keys_of(other)

    def __ge__(self, other: Set[Any]) -> bool:
        return self._keys.keys() >= self._keys_of(other)

    def __gt__(self, other: Set[Any]) -> bool:
        return self._keys.keys() > self._keys_of(other)

    def __sub__(self, other: Iterable[Any]) -> Self:
        rest = self.copy()
        for found in self._keys_of(other):
            rest._keys.pop(found, None)
        return rest

    def __xor__(self, other: Iterable[Any]) -> Set[Any]:
        return super().__xor__(self._from_iterable(other))

    def __ixor__(self, other: Iterable[Any]) -> Self:
        return super().__ixor__(self._from_iterable(other))

    def _from_iterable(self, shapes: Iterable[Any]) -> Self:  # type: ignore[override]
        return type(self)(shapes, self.kind, self.colors)

    def _key(self, shape: ShapeLike) -> str:
        return key(shape, self._kind, self._colors)

    def _keys_of(self, shapes: Iterable[Any]) -> Set[str]:
        rules = self.kind, self.colors
        if not isinstance(shapes, ShapeSet) or (shapes.kind, shapes.colors) != rules:
            shapes = self._from_iterable(shapes)
        return shapes._keys.keys()
