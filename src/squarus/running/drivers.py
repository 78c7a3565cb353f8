"""Takes one job from its start, or its snapshot, to its result, as rounds of tasks.

Between rounds, a phased job's whole state is its counts and its pieces, wherever they lie. Saving
it puts those on disk that aren't there already.
"""

import errno
import logging
import time
from collections import deque
from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path

from squarus.running import blocks
from squarus.running.capacity import Capacity
from squarus.running.checkpoint import snapshot_interval
from squarus.running.folder import DamageError, files_named_in
from squarus.running.jobs import Job, Output, PhasedJob
from squarus.running.parcels import files_of, total_size
from squarus.running.rounds import TASK_SECONDS, Dealer
from squarus.running.snapshots import run_whole, usable_snapshot
from squarus.running.tasks import Run, Task

# How often in a row damage may send a job back before it has come further than ever.
MOST_SETBACKS = 5
# A job with this many times more pieces than fit in memory has most of them on disk anyway. It
# saves after each round, without waiting for the disk, if it has worked long enough to afford that.
PIECES_TO_ROOM = 4
WORK_TO_QUICK_SAVING = 20
# The snapshot before the newest is only a precaution, kept if the disk has this much to spare.
FREE_TO_PIECES = 10

# Gets the outputs of each round that it yields, or is thrown the first failure among them.
Rounds = Generator[deque[Task], list[Output], Output]

_log = logging.getLogger(__name__)


class Driver:
    """A job under way, as one task."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.width = 1
        """How many workers it should keep busy. The schedule sets this."""

    def rounds(self) -> Rounds:
        """Yield the rounds, and return the job's result."""
        job = self._job
        [output] = yield deque([Task(partial(run_whole, job), (), job.seconds, job.memory)])
        return output


class PhasedDriver:
    """A phased job under way."""

    def __init__(self, job: PhasedJob, run: Run, capacity: Capacity, room: float) -> None:
        self._job, self._run, self._room = job, run, room
        self._dealer = Dealer(job, capacity)
        self.width = 1
        self._setbacks = self._most_work = 0
        self._save_at = self._quick_save_at = 0.0
        self._saved_files: set[str] = set()
        self._has_files = self._newest_is_synced = False

    def rounds(self) -> Rounds:
        """Yield the rounds, and return the job's result."""
        while True:
            try:
                return (yield from self._from_snapshot())
            except DamageError as error:
                self._setbacks += 1
                if self._setbacks > MOST_SETBACKS:
                    raise
                self._get_over(error)

    def _from_snapshot(self) -> Rounds:
        self._save_at = time.monotonic() + snapshot_interval(self._job.peak_bytes)
        state = yield from self._restore()
        while True:
            self._run.fractions[self._job.name] = self._job.fraction(state.work)
            if state.work > self._most_work:
                self._most_work, self._setbacks = state.work, 0
            if not state.pieces:
                return state
            tasks, later = self._dealer.next_round(state.pieces, self.width)
            state = state._replace(pieces=later)
            del later  # A parcel is freed when nothing refers to it.
            state = _sum([state, *(yield tasks)])
            state = yield from self._tidy_and_save(state)

    def _restore(self) -> Rounds:
        """Return the state in the newest snapshot that can be used, or else the first state."""
        job, folder, found = self._job, self._run.checkpoint.folder, None
        if folder and (snapshots := folder.snapshots(job.name)):
            self._saved_files = files_named_in(snapshots)
            self._has_files, self._newest_is_synced = True, len(snapshots) == 1
            if self._run.shares_folder:
                found = usable_snapshot(folder, job.name, lambda: job.phases().layout(), True)
        if found is None:
            state = _sum((yield self._dealer.first_round(self.width)))
            return (yield from self._tidy_and_save(state))
        file, is_old, snapshot = found
        if not is_old:
            return blocks.state_in(snapshot)
        del found, snapshot
        return _sum((yield deque([Task(partial(blocks.upgrade, job, file), (), TASK_SECONDS)])))

    def _get_over(self, error: DamageError) -> None:
        file, folder = Path(error.filename), self._run.checkpoint.folder
        if error.errno == errno.ENOENT and file.exists():
            self._run.shares_folder = False
            _log.warning("A worker can't see %s, so its part is counted again.", file.parent)
            return
        _log.warning("%s is %s, so its part is counted again.", file, error.strerror)
        for snapshot in folder.snapshots(self._job.name) if folder else []:
            if file.name in files_named_in([snapshot]):
                snapshot.unlink(missing_ok=True)

    def _tidy_and_save(self, state: Output) -> Rounds:
        """Return `state`, with its pieces on disk if a save was due."""
        stale_bytes = self._remove_unused_files(state)
        if not (state.pieces and self._run.shares_folder):
            return state
        started, folder = time.monotonic(), self._run.checkpoint.folder
        syncs = started >= self._save_at
        if folder and stale_bytes and not syncs:
            # Only a new snapshot lets the files of the old one go.
            in_memory = total_size(p for p in state.pieces if not p.data.parcel.file)
            syncs = 2 * stale_bytes > folder.free_bytes() - in_memory
        if syncs:
            state = yield from self._save(state, syncs)
            self._save_at = time.monotonic() + snapshot_interval(0, time.monotonic() - started)
        elif started >= self._quick_save_at and self._is_mostly_on_disk(state):
            state = yield from self._save(state, syncs)
            ended = time.monotonic()
            self._quick_save_at = ended + WORK_TO_QUICK_SAVING * (ended - started)
        return state

    def _is_mostly_on_disk(self, state: Output) -> bool:
        return self._has_files and total_size(state.pieces) > PIECES_TO_ROOM * self._room

    def _save(self, state: Output, syncs: bool) -> Rounds:
        """Return `state` with its pieces on disk, or as it was if they can't be put there."""
        job, checkpoint = self._job, self._run.checkpoint
        with checkpoint.tolerating_failure():
            folder, self._has_files = checkpoint.make_folder(), True
            is_ample = folder.free_bytes() > FREE_TO_PIECES * total_size(state.pieces)
            state = yield from self._with_pieces_on_disk(state)
            how = {"syncs": syncs, "keeps_newest": self._newest_is_synced}
            save = partial(blocks.write_snapshot, job, blocks.snapshot_of(state), how)
            self._saved_files |= files_of(state.pieces)
            try:
                yield deque([Task(save, (), TASK_SECONDS)])
                self._newest_is_synced = syncs
                if syncs and not is_ample:
                    for older in folder.snapshots(job.name)[1:]:
                        older.unlink()
            finally:
                self._saved_files = files_named_in(folder.snapshots(job.name))
        self._remove_unused_files(state)
        return state

    def _with_pieces_on_disk(self, state: Output) -> Rounds:
        folder = self._run.checkpoint.make_folder()
        on_disk = [piece for piece in state.pieces if piece.data.parcel.file]
        in_memory = [piece for piece in state.pieces if not piece.data.parcel.file]
        folder.check_room(total_size(in_memory))
        try:
            written = _sum((yield self._dealer.saving_round(in_memory))).pieces
            for name in files_of(written):
                (folder.path / name).stat()
        except FileNotFoundError as error:
            if not folder.path.is_dir():
                raise
            self._run.shares_folder = False
            _log.warning("A worker can't see %s, so only finished jobs are saved.", folder.path)
            raise InterruptedError from error
        return state._replace(pieces=[*on_disk, *written])

    def _remove_unused_files(self, state: Output) -> int:
        """Return the bytes that stay on disk only because a snapshot names them."""
        live, folder = files_of(state.pieces), self._run.checkpoint.folder
        self._has_files |= bool(live)
        if not (folder and self._has_files):
            return 0
        folder.remove_parcels(self._job.name, live | self._saved_files)
        return folder.bytes_of(self._saved_files - live)


def _sum(outputs: Sequence[Output]) -> Output:
    counts: list[int] = []
    for output in outputs:
        counts = blocks.add_counts(counts, output.counts)
    pieces = [piece for output in outputs for piece in output.pieces]
    return Output(counts, pieces, sum(output.work for output in outputs))
