"""A list whose members are made only when asked for."""

from collections.abc import Sequence
from typing import overload

_MOST_SHOWN = 20


class LazyList[Member](Sequence[Member]):
    """A subclass gives `__len__` and `_member`."""

    def _member(self, index: int) -> Member:
        raise NotImplementedError

    @overload
    def __getitem__(self, index: int) -> Member: ...
    @overload
    def __getitem__(self, index: slice) -> list[Member]: ...
    def __getitem__(self, index: int | slice) -> Member | list[Member]:
        chosen = range(len(self))[index]
        return [*map(self._member, chosen)] if isinstance(chosen, range) else self._member(chosen)

    def __repr__(self) -> str:
        return f"[{', '.join(map(repr, self[:_MOST_SHOWN]))}{', ...' * (len(self) > _MOST_SHOWN)}]"
