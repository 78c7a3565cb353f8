"""How Squarus says no. Any other ValueError that escapes is a bug."""

import operator
from collections.abc import Collection
from typing import Any


class RefusalError(ValueError):
    """Bad input, or a job that is out of reach. The message names the cause."""


def check_choice[Word: str](name: str, value: Word, choices: Collection[str]) -> Word:
    """Return `value`, or raise a RefusalError that lists the `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise RefusalError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return value


def check_positive(name: str, value: Any) -> int:
    """Return `value` as an int, or raise if it isn't a whole number of at least 1."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if value < 1:
        raise RefusalError(f"{name} must be at least 1, not {value}")
    return operator.index(value)


def refuse_past(limit: int, value: int, what: str) -> None:
    """Refuse a job in which there are more than `limit` of `what`."""
    if value > limit:
        raise RefusalError(f"this is out of reach: the limit is {limit:,} {what}, not {value:,}")
