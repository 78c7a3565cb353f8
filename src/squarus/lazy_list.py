"""A list whose members are made only when asked for."""

from collections.abc import Sequence
from typing import overload

_MOST_SHOWN = 20


class LazyList[Member](Sequence[Member]):
    """A subclass gives `__len__` and `_member`. It equals any sequence of the same members."""

    def _member(self, index: int) -> Member:
        raise NotImplementedError

    @overload
    def __getitem__(self, index: int) -> Member: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Member]: ...
    def __getitem__(self, index: int | slice) -> Member | Sequence[Member]:
        chosen = range(len(self))[index]
        return [*map(self._member, chosen)] if isinstance(chosen, range) else self._member(chosen)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        if len(self) <= _MOST_SHOWN:
            return repr([*self])
        return f"{repr([*self[:3]])[:-1]}, ..., {repr([*self[-3:]])[1:]}"
