"""Published counts, credited in SOURCES.md."""

import csv
from pathlib import Path


def column(table, name):
    """Return {size: count} for one column of `polyominoes` or `cuts`."""
    with (Path(__file__).parent / f"{table}.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    return {int(next(iter(row.values()))): int(row[name]) for row in rows if row[name]}
