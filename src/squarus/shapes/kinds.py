"""The words for which shapes are the same, and for how symmetric one is."""

import operator
from collections.abc import Collection
from typing import Any, Literal, TypeVar, get_args

Kind = Literal["free", "one-sided", "fixed"]
SymmetryClass = Literal[
    "none", "axis", "diagonal", "half-turn", "two-axes", "two-diagonals", "quarter-turn", "all"
]

KINDS: tuple[Kind, ...] = get_args(Kind)
SYMMETRY_CLASSES: tuple[SymmetryClass, ...] = get_args(SymmetryClass)

Word = TypeVar("Word", bound=str)


def check_choice(name: str, value: Word, choices: Collection[str]) -> Word:
    """Return `value`, or raise a ValueError that lists the `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return value


def check_positive(name: str, value: Any) -> int:
    """Return `value` as an int, or raise if it isn't a whole number of at least 1."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if value < 1:
        raise ValueError(f"{name} must be at least 1, not {value}")
    return operator.index(value)
