"""Counts over a range of sizes, to estimate, compute, print or save."""

import os
from pathlib import Path
from typing import Any, Unpack, cast

from squarus.counting.burnside import MotionName
from squarus.counting.family_sums import MOTION_NAMES
from squarus.formats.files import format_of, text_output
from squarus.listing.query import Query, check_size
from squarus.properties import b_files
from squarus.properties.layouts import FORMATS, Tables, format_tables
from squarus.properties.methods import Sweeping, Visiting, method_for
from squarus.properties.question import BY_NAMES, NAMED_COLUMNS, By, Question, Table
from squarus.refusals import RefusalError, check_choice
from squarus.running.jobs import AnyJob
from squarus.running.runner import (
    Estimate,
    RunOptions,
    Settings,
    cross_check,
    estimate,
    keeping_checkpoint,
    run_jobs,
)
from squarus.shapes.kinds import Kind, SymmetryClass

_FILTERS = "holes", "trees", "within", "symmetry"


class CountOptions(RunOptions, total=False):
    """The filters of `polyominoes`, and the keywords of a long run."""

    holes: bool | None
    trees: bool | None
    within: tuple[int, int] | None
    symmetry: SymmetryClass | None


def check_keywords(function: str, options: CountOptions) -> Settings:
    """Return the settings in `options`, or name the public `function` in refusing a keyword."""
    others = {name: value for name, value in options.items() if name not in _FILTERS}
    return Settings.of(function, cast(RunOptions, others))


class PolyominoCounts:
    """The numbers of polyominoes of one size or a `range` of sizes, as `squarus count` gives them.

    - `kind` is free unless you say otherwise.
    - `by` divides each count by "holes", "perimeter", "box" or "symmetry". With "kind", one
      run gives the counts of all three kinds.
    - `unchanged_by` counts the fixed shapes that this motion maps onto themselves.
    - The other keywords are those of `count`.

    Every method but `estimate` does the counting anew.

    >>> PolyominoCounts(range(6, 9), holes=True).print("bfile")
    6 0
    7 1
    8 6
    """

    def __init__(
        self,
        sizes: int | range,
        kind: Kind | None = None,
        *,
        by: By | None = None,
        unchanged_by: MotionName | None = None,
        **options: Unpack[CountOptions],
    ) -> None:
        self._settings = check_keywords(type(self).__name__, options)
        if by is not None:
            check_choice("by", by, BY_NAMES)
        if unchanged_by is not None:
            check_choice("motion", unchanged_by, MOTION_NAMES)
            if kind not in (None, "fixed"):
                raise RefusalError(
                    f"the shapes that a motion leaves unchanged are fixed, not {kind}"
                )
        if by == "kind" and (kind or unchanged_by):
            raise RefusalError("a table by kind has all three kinds: give no kind and no motion")
        if kind is None:
            kind = "fixed" if unchanged_by or by == "kind" else "free"
        sizes = _checked_sizes(sizes)
        filters: dict[str, Any] = {name: options.get(name) for name in _FILTERS}
        self._question = Question(sizes, Query(sizes[-1], kind, **filters), by, unchanged_by)

    def estimate(self) -> Estimate:
        """Return the `seconds`, `memory` and `disk` that counting would take, and if it `fits`."""
        return estimate(_jobs(self._routes(self._question)), self._settings)

    def counts(self) -> dict[int, int]:
        """Return the count of each size."""
        if self._question.by == "kind":
            raise RefusalError("the kinds have no total: call tables()")
        return _totals(self._answer(self._question))

    def tables(self) -> Tables:
        """Return what `count_by` gives for each size."""
        if self._question.by is None:
            raise RefusalError("tables need a property, such as by='holes'")
        return self._answer(self._question)

    def print(self, format: str = "text") -> None:
        """Write the counts to standard output, as text, csv, json or bfile."""
        self._write(None, check_choice("format", format, FORMATS))

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write the counts in the format of the extension.

        A name like b000105.txt is a b-file. One that exists is extended, and keeps all it has.
        """
        path = Path(path)
        if format is not None:
            check_choice("format", format, FORMATS)
        if b_files.NAME.fullmatch(path.name) and format in (None, "bfile"):
            self._extend(path)
        else:
            self._write(path, format_of(path, format, FORMATS))

    def _check_format(self, text_format: str) -> None:
        if self._question.by and text_format == "bfile":
            raise RefusalError("a b-file holds one number a size: write a table as csv")

    def _write(self, path: Path | None, text_format: str) -> None:
        self._check_format(text_format)
        # The file is opened first, so that a name that can't be written costs no counting.
        with keeping_checkpoint(), text_output(path) as file:
            tables = self._answer(self._question)
            print(format_tables(tables, self._question.by, text_format), file=file)

    def _extend(self, path: Path) -> None:
        self._check_format("bfile")
        old = b_files.read_b_file(path)
        wider = self._question.with_sizes(b_files.sizes_to_join(old, self._question.sizes))
        with keeping_checkpoint(), text_output(path) as file:
            print(b_files.extended(old, _totals(self._answer(wider)), path), file=file)

    def _routes(self, question: Question) -> list[Sweeping | Visiting]:
        method = method_for(question)
        routes = (False, True) if self._settings.double_check else (False,)
        return [method(question, second_route) for second_route in routes]

    def _answer(self, question: Question) -> Tables:
        routes = self._routes(question)
        with keeping_checkpoint():
            results = run_jobs(question.title, _jobs(routes), self._settings)
            first, *others = (route.tables(results) for route in routes)
            for other in others:
                cross_check(first, other)
        return {size: self._in_order(table) for size, table in first.items()}

    def _in_order(self, table: Table) -> dict[Any, int]:
        return {name: table[name] for name in NAMED_COLUMNS.get(self._question.by) or sorted(table)}


def _totals(tables: Tables) -> dict[int, int]:
    return {size: sum(table.values()) for size, table in tables.items()}


def _jobs(routes: list[Sweeping | Visiting]) -> list[AnyJob]:
    return [job for route in routes for job in route.jobs]


def _checked_sizes(sizes: int | range) -> range:
    if not isinstance(sizes, range):
        size = check_size(sizes)
        return range(size, size + 1)
    if not sizes or sizes.step < 0:
        raise RefusalError(f"a range of sizes must go up and hold at least one, unlike {sizes}")
    check_size(sizes[0])
    return sizes
