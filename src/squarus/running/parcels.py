"""Pieces at rest. A task packs its pieces into a few parcels, each an array or a file.

A parcel is what is freed, deleted or sent between workers as a whole. It holds pieces that will be
needed at about the same time.
"""

import errno
import functools
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from squarus.running.jobs import Piece
from squarus.running.tasks import Parcel, Worker
lazy from squarus.running.folder import DamageError

PARCELS_A_TASK = 8
LEAST_PARCEL_BYTES = 1 << 20


class Place(NamedTuple):
    """Where a piece lies."""

    parcel: Parcel
    offset: int
    checksum: int | None
    """None for bytes that stay in the memory of the run's own process."""


def total_size(pieces: Iterable[Piece]) -> int:
    """Return the bytes of `pieces`."""
    return sum(piece.size for piece in pieces)


def files_of(pieces: Iterable[Piece]) -> set[str]:
    """Return the files that any of `pieces` lie in."""
    return {piece.data.parcel.file for piece in pieces} - {None}


@functools.cache
def order_of(part: int) -> str:
    """Sort parts by their lowest bits, so that each follows the coarser part that contains it."""
    return f"{part:b}"[::-1]


def put_away(job: str, pieces: Sequence[Piece], worker: Worker) -> list[Piece]:
    """Return one piece for each level and part: in memory if needed soonest, or else on disk."""
    joined: dict[tuple[int, int], list[Piece]] = defaultdict(list)
    for piece in pieces:
        joined[piece.level, piece.part].append(piece)
    total, before = max(total_size(pieces), 1), 0
    count = worker.parcels or min(1 + total // LEAST_PARCEL_BYTES, PARCELS_A_TASK)
    shares: dict[int, list[list[Piece]]] = defaultdict(list)
    for level, part in sorted(joined, key=lambda place: (place[0], order_of(place[1]))):
        shares[before * count // (total + 1)].append(joined[level, part])
        before += total_size(joined[level, part])
    room, stored = worker.room, []
    for share in shares.values():
        arrays = [piece.data for same in share for piece in same]
        parcel, offset = Parcel(sum(map(len, arrays))), 0
        room -= parcel.size
        if room >= 0:
            parcel.data = np.concatenate(arrays)
        else:
            parcel.file = worker.files.spill_folder().write(job, arrays)
        for same in share:
            checksum = _checksum(same) if parcel.file or worker.is_remote else None
            place, size = Place(parcel, offset, checksum), total_size(same)
            stored.append(Piece(same[0].level, same[0].part, size, place))
            offset += size
    return stored


def _checksum(pieces: Iterable[Piece]) -> int:
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(piece.data, checksum)
    return checksum


def fetch(pieces: Iterable[Piece], worker: Worker) -> list[Piece]:
    """Return the pieces with their bytes, which are checked wherever they could have changed.

    That includes a parcel that Dask has spilled, or has computed again for a lost worker.
    """
    by_parcel: dict[Parcel, list[Piece]] = defaultdict(list)
    for piece in pieces:
        by_parcel[piece.data.parcel].append(piece)
    fetched = []
    for parcel, wanted in by_parcel.items():
        source, first, data = _bytes_of(parcel, wanted, worker)
        for piece in wanted:
            _, offset, checksum = piece.data
            array = data[offset - first : offset - first + piece.size]
            if len(array) < piece.size or (checksum is not None and checksum != zlib.crc32(array)):
                raise DamageError(errno.EIO, "damaged", source)
            fetched.append(Piece(piece.level, piece.part, piece.size, array))
    return fetched


def _bytes_of(parcel: Parcel, wanted: list[Piece], worker: Worker) -> tuple[str, int, Any]:
    """Return what to call a parcel, an offset in it, and the bytes from there that are wanted."""
    if parcel.file is None:
        return "A piece on a worker", 0, parcel.data
    folder = worker.files.folder
    assert folder, "a file was written there"
    first = min(piece.data.offset for piece in wanted)
    end = max(piece.data.offset + piece.size for piece in wanted)
    return str(folder.path / parcel.file), first, folder.read(parcel.file, first, end)
