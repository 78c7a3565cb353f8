"""Numbers with their nouns, for messages and titles."""


def counted(count: int, noun: str, spec: str = ",") -> str:
    """Return `count`, in the format `spec`, with its noun.

    >>> counted(1, "cell"), counted(1200, "cell")
    ('1 cell', '1,200 cells')
    """
    return f"{count:{spec}} {noun}{'' if count == 1 else 's'}"
