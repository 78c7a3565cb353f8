"""The tasks of a phased job, as they run on a worker."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from squarus.running.jobs import Output, PhasedJob, Phases, Piece, Snapshot
from squarus.running.parcels import Place, fetch, put_away, total_size
from squarus.running.tasks import Parcel, Worker
lazy from squarus.running.folder import FILES, Identity, read_snapshot


def add_counts(first: Sequence[int], second: Sequence[int]) -> list[int]:
    """Return the sum of two lists of counts."""
    return [one + other for one, other in itertools.zip_longest(first, second, fillvalue=0)]


@dataclass(frozen=True)
class Block:
    """Takes pieces through one phase, or through more if no other task has a share in those."""

    job: PhasedJob
    parts: int
    horizon: float = 0
    """The first level for which the job has other pieces."""
    most_bytes: float = math.inf
    most_work: float = math.inf

    def start(self, worker: Worker, _: Sequence[Piece]) -> Output:
        """Take the job's first pieces."""
        phases = self.job.phases()
        return self._finish(phases, phases.start(), worker)

    def resume(self, worker: Worker, pieces: Sequence[Piece]) -> Output:
        """Take pieces that were put away."""
        return self._finish(self.job.phases(), Output([], fetch(pieces, worker)), worker)

    def _finish(self, phases: Phases, state: Output, worker: Worker) -> Output:
        state = self.advance(phases, state, lambda: worker.relay(self.job.name, 0))
        return state._replace(pieces=put_away(self.job.name, state.pieces, worker))

    def advance(self, phases: Phases, state: Output, pause: Callable[[], None]) -> Output:
        """Return where `state` comes to. Its pieces are valid until this thread's next call."""
        counts, waiting, work = state
        while waiting:
            level = min(piece.level for piece in waiting)
            block = [piece.data for piece in waiting if piece.level == level]
            output = phases.run(level, block, self.parts, pause)
            counts, work = add_counts(counts, output.counts), work + output.work
            waiting = [piece for piece in waiting if piece.level > level] + list(output.pieces)
            if work >= self.most_work or not self._can_go_on(waiting):
                break
            for piece in output.pieces:
                piece.data = piece.data.copy()
        return Output(counts, waiting, work)

    def _can_go_on(self, waiting: Sequence[Piece]) -> bool:
        level = min((piece.level for piece in waiting), default=math.inf)
        return level < self.horizon and total_size(waiting) <= self.most_bytes


def run_in_memory(job: PhasedJob) -> list[int]:
    """Return the result of a job that is over before there is anything to show or to save."""
    phases = job.phases()
    return Block(job, 1, math.inf).advance(phases, phases.start(), lambda: None).counts


def upgrade(job: PhasedJob, file: Path, worker: Worker, _: Sequence[Piece]) -> Output:
    """Return the state in a snapshot that came from checkpoint format 1."""
    state = job.phases().upgrade(read_snapshot(file)[1])
    return state._replace(pieces=put_away(job.name, state.pieces, worker))


def write_pieces(job: str, worker: Worker, pieces: Sequence[Piece]) -> Output:
    """Put pieces on disk, for a snapshot to name."""
    return Output([], put_away(job, fetch(pieces, worker), replace(worker, room=-1)))


def snapshot_of(state: Output) -> Snapshot:
    """Return a state, all of whose pieces are on disk, as arrays."""
    files: dict[str, int] = {}
    table = [
        (piece.level, piece.part, piece.size, files.setdefault(parcel.file, len(files)), *place)
        for piece in state.pieces
        for parcel, *place in [piece.data]
    ]
    return {
        "counts": np.array([hex(count) for count in state.counts], np.bytes_),
        "work": np.array(state.work),
        FILES: np.array(list(files), np.bytes_),
        "pieces": np.array(table, np.int64),
    }


def state_in(snapshot: Snapshot) -> Output:
    """Undo `snapshot_of`."""
    parcels = [Parcel(0, name.decode()) for name in snapshot[FILES]]
    pieces = [
        Piece(level, part, size, Place(parcels[file], offset, checksum))
        for level, part, size, file, offset, checksum in snapshot["pieces"].tolist()
    ]
    return Output([int(count, 16) for count in snapshot["counts"]], pieces, int(snapshot["work"]))


def write_snapshot(
    job: PhasedJob, snapshot: Snapshot, how: dict[str, bool], worker: Worker, _: Sequence[Piece]
) -> Output:
    """Save what `snapshot_of` gave, with the options of `Folder.save`."""
    identity = Identity(job.name, job.phases().layout(), job.fraction(int(snapshot["work"])))
    files = [name.decode() for name in snapshot[FILES]]
    worker.files.make_folder().save(identity, snapshot, files, **how)
    return Output([])
