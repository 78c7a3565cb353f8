"""Counts the solutions of a problem without visiting each: equal states are expanded once.

States wait under their first empty cell. When they fill two thirds of the memory that is left,
they are set aside and swept a share at a time, which merges fewer of them.
"""

import hashlib
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from squarus.cover.merging import joined, merged, parts_by_hash, rows_by_cell
from squarus.cover.problem import Cover, Indices
from squarus.cover.step import expand, room_for_children
from squarus.cover.tables import lay_out
from squarus.refusals import RefusalError
from squarus.running.jobs import Context, Snapshot
from squarus.running.units import format_bytes
from squarus.threads import parallel_map

ROWS_A_PART = 1 << 15
"""So many are merged within the cache."""
PARTS_A_THREAD = 8
"""Between two looks at the memory and at Ctrl-C."""
MOST_BYTES_A_PART = 16 << 20
SHARES = 16
"""A share starts with this fraction of the memory that is left."""
MOST_NESTED_SHARES = 4
MOST_EARLY_ROWS = 1 << 25
"""In the first window and the first tenth of a board, states have barely begun to multiply."""

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


@dataclass
class _Frontier:
    """Rows by their cell, and the stretch of the whole count that they stand for."""

    start: float = 0.0
    stop: float = 1.0
    waiting: dict[int, list[Indices]] = field(default_factory=dict)
    bytes: int = 0

    def add(self, cell: int, rows: Indices) -> None:
        self.waiting.setdefault(cell, []).append(rows)
        self.bytes += rows.nbytes

    def pop(self, cell: int) -> list[Indices]:
        arrays = self.waiting.pop(cell)
        self.bytes -= sum(rows.nbytes for rows in arrays)
        return arrays

    def take_share(self, most_bytes: int) -> _Frontier:
        """Take out the states that are furthest on."""
        share, before = _Frontier(self.start), self.bytes
        while self.waiting and share.bytes <= most_bytes:
            arrays = self.pop(cell := max(self.waiting))
            while arrays and share.bytes <= most_bytes:
                share.add(cell, arrays.pop())
            for rows in arrays:
                self.add(cell, rows)
        self.start = share.stop = self.start + (self.stop - self.start) * share.bytes / before
        return share


class Sweep:
    """One count under way, within `memory` bytes."""

    def __init__(self, cover: Cover, memory: int) -> None:
        self.layout = layout = lay_out(cover)
        self.memory = memory
        self.can_share = any(cover.copies)  # Otherwise each share grows back to the whole.
        # A state is reached at most once by each placement, so a sum of limbs fits in a word.
        self.limb_bits = 62 - int(layout.weights.sum()).bit_length()
        self.total = 0
        self.rows_seen = 0
        self.frontiers = [_Frontier()]
        """The last one is being swept, and the others are set aside."""
        self.frontiers[0].add(layout.start_cell, np.append(layout.start_key, 1)[None])
        self.scratch = threading.local()

    def begin(self, rows: int) -> int | None:
        """Return the count, or None on passing so many rows or on filling the memory."""
        has_room = True
        while self.frontiers and has_room and self.rows_seen < rows:
            has_room = self._step(map, 1, lambda: None)
        return None if self.frontiers else self.total

    def finish(self, context: Context) -> int:
        """Return the count, with the threads, progress and checkpoints of a job."""
        self.restore(context.restore())
        with parallel_map(context.threads) as in_parallel:
            while self.frontiers:
                report = partial(context.report, self._fraction())
                if not self._step(in_parallel, context.threads, report):
                    self._set_aside()
                context.save(self.snapshot)
        return self.total

    def _fraction(self) -> float:
        frontier = self.frontiers[-1]
        passed = min(frontier.waiting, default=0) / self.layout.tables.size
        return frontier.start + (frontier.stop - frontier.start) * passed

    def _memory_left(self) -> int:
        return self.memory - sum(frontier.bytes for frontier in self.frontiers[:-1])

    def _step(self, in_parallel: Map, threads: int, report: Callable[[], None]) -> bool:
        """Expand the states of the first cell. Return False if the memory fills up first."""
        frontier, size = self.frontiers[-1], self.layout.tables.size
        cell = min(frontier.waiting)
        arrays = frontier.pop(cell)
        count = sum(map(len, arrays))
        self.rows_seen += count
        if count > MOST_EARLY_ROWS and cell < min(self.layout.span, size // 10):
            raise RefusalError(
                f"this count is out of reach: the limit is {MOST_EARLY_ROWS:,} ways to reach a "
                "cell within one piece's length of the board's start"
            )
        if count <= 2 * ROWS_A_PART:
            parts, in_parallel = [arrays], map
        else:
            parts = _parts(arrays, self.layout.words, count // ROWS_A_PART, in_parallel, threads)
        in_parts = sum(rows.nbytes for part in parts for rows in part)
        limit = (self._memory_left() - in_parts) * 2 // 3
        while parts:
            report()
            batch, parts = parts[: PARTS_A_THREAD * threads], parts[PARTS_A_THREAD * threads :]
            if cell == size:
                self.total += sum(map(self._sum, batch))
                continue
            allowed = min((limit - frontier.bytes) // len(batch), MOST_BYTES_A_PART)
            for filed in in_parallel(partial(self._children, cell, allowed), batch):
                for later_cell, rows in filed:
                    frontier.add(later_cell, rows)
            if frontier.waiting and frontier.bytes > limit:
                for part in parts:
                    frontier.add(cell, joined(part))
                return False
        if not frontier.waiting:
            self._start_share()
        return True

    def _set_aside(self) -> None:
        if not self.can_share or len(self.frontiers) > MOST_NESTED_SHARES:
            raise RefusalError(
                f"this count is out of reach in {format_bytes(self.memory)}, which is the memory "
                "that its states may take"
            )
        self.frontiers[-1].start = self._fraction()
        self._start_share()

    def _start_share(self) -> None:
        while self.frontiers and not self.frontiers[-1].waiting:
            self.frontiers.pop()
        if self.frontiers:
            left = self._memory_left() - self.frontiers[-1].bytes
            self.frontiers.append(self.frontiers[-1].take_share(max(left // SHARES, 0)))

    def _merged(self, part: list[Indices]) -> Indices:
        return merged(joined(part), self.layout.words, self.limb_bits)

    def _sum(self, part: list[Indices]) -> int:
        limbs = self._merged(part)[:, self.layout.words :].T.tolist()
        return sum(sum(limb) << place * self.limb_bits for place, limb in enumerate(limbs))

    def _children(self, cell: int, allowed: int, part: list[Indices]) -> list[tuple[int, Indices]]:
        """Return rows by cell. Past `allowed` bytes of them, the other parents go back to wait."""
        if not hasattr(self.scratch, "room"):
            self.scratch.room = room_for_children(self.layout.tables, ROWS_A_PART)
        rows, filed = self._merged(part), []
        cells = np.full(len(rows), cell)
        while True:
            done, children = expand(self.layout.tables, rows, cells, self.scratch.room)
            filed += rows_by_cell(rows, children, self.layout.weights)
            allowed -= len(children.cells) * rows[0].nbytes
            rows = rows[done:]
            if not len(rows):
                return filed
            if allowed < 0:
                return [*filed, (cell, rows.copy())]

    def fingerprint(self) -> str:
        """Identify the meaning of the rows: the scan, the bits of a key and those of a limb."""
        tables = self.layout.tables
        meaning = tables.board, tables.window, tables.counters, tables.addends, self.layout.weights
        digest = hashlib.sha256(f"cover sweep 1, limbs of {self.limb_bits} bits".encode())
        for array in (*meaning, tables.entries, tables.first_entry):
            digest.update(array.astype("<i8").tobytes())
        return digest.hexdigest()

    def snapshot(self) -> Snapshot:
        """Return the whole state. It shares arrays that the sweep never changes."""
        total = self.total.to_bytes(self.total.bit_length() // 8 + 1, "little")
        snapshot: dict[str, Any] = {
            "total": np.frombuffer(total, np.uint8),
            "stretches": np.array([[each.start, each.stop] for each in self.frontiers]),
        }
        for depth, frontier in enumerate(self.frontiers):
            for cell, arrays in frontier.waiting.items():
                snapshot |= {f"rows {depth} {cell} {n}": rows for n, rows in enumerate(arrays)}
        return snapshot

    def restore(self, snapshot: Snapshot | None) -> None:
        """Go on from a snapshot, if there is one, of a sweep with the same fingerprint."""
        if snapshot is None:
            return
        self.total = int.from_bytes(snapshot["total"].tobytes(), "little")
        self.frontiers = [_Frontier(*stretch) for stretch in snapshot["stretches"].tolist()]
        for name, rows in snapshot.items():
            if name.startswith("rows"):
                depth, cell, _ = map(int, name.split()[1:])
                self.frontiers[depth].add(cell, rows)


def _parts(
    arrays: list[Indices], words: int, count: int, in_parallel: Map, threads: int
) -> list[list[Indices]]:
    """Empty `arrays` into up to `count` parts with no key in common."""
    bundles = min(len(arrays), max(threads, count // 32))
    pending = [arrays[first::bundles] for first in range(bundles)]
    arrays.clear()

    def split(bundle: list[Indices]) -> list[Indices]:
        rows = joined(bundle)
        bundle.clear()
        return parts_by_hash(rows, words, count)

    parts = zip(*in_parallel(split, pending), strict=True)
    return [list(part) for part in parts if any(map(len, part))]
