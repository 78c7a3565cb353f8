"""When and where a run saves its progress, and how it carries on when it can't."""

import hashlib
import logging
import math
import os
import re
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import platformdirs

from squarus.refusals import RefusalError
from squarus.running.jobs import Results
lazy from squarus.running.folder import Folder, Identity
lazy from squarus.running.store import Store

RESULT_SECONDS = 3.0
SHORTEST_SNAPSHOT_SECONDS = 10.0
LONGEST_SNAPSHOT_SECONDS = 180.0
# Between those bounds, a job works this many times as long as it saves.
WORK_TO_SAVING = 50
# Beyond them, a slow disk still leaves most of the time to the work.
LEAST_WORK_TO_SAVING = 3
# A guess that spaces a job's first snapshot; later ones go by the time that the last took.
BYTES_SAVED_A_SECOND = 250 << 20

_log = logging.getLogger(__name__)


def state_folder() -> Path:
    """Return the folder for checkpoints that the user didn't name."""
    return Path(os.getenv("SQUARUS_STATE_DIR") or platformdirs.user_state_dir("squarus"))


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]


def default_path(question: str) -> Path:
    """Return the checkpoint of a run that names none."""
    words = "-".join(re.findall("[a-z0-9]+", question.lower()))
    return state_folder() / f"{words[:60]}-{_digest(question)}.checkpoint"


def _chosen_interval() -> float | None:
    if not (text := os.getenv("SQUARUS_SAVE_SECONDS")):
        return None
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise RefusalError(f"SQUARUS_SAVE_SECONDS must be a number of seconds, not {text!r}")


def snapshot_interval(size: int, seconds_to_save: float | None = None) -> float:
    """Return how long a job should work before saving `size` bytes, or after a timed save."""
    if (chosen := _chosen_interval()) is not None:
        return chosen
    seconds = size / BYTES_SAVED_A_SECOND if seconds_to_save is None else seconds_to_save
    interval = min(WORK_TO_SAVING * seconds, LONGEST_SNAPSHOT_SECONDS)
    return max(interval, SHORTEST_SNAPSHOT_SECONDS, LEAST_WORK_TO_SAVING * seconds)


class Checkpoint:
    """The saved work of one run: removed if the `with` block succeeds, and kept otherwise.

    A `path` that the user named must open at the start. Any other is made only when there is
    something to save, so that a short run never touches the disk. A save that fails is tried again
    later. The checkpoint's folder lies beside it, or in `scratch`.
    """

    def __init__(
        self, question: str, path: Path | None = None, scratch: Path | None = None
    ) -> None:
        self.question = question
        self.path = path or default_path(question)
        self._scratch = scratch
        self._interval = _chosen_interval()
        self._store: Store | None = None
        self._opening = threading.RLock()
        self._ended = self._warned = False
        self._own_folder: Folder | None = None
        self._temporary_folder: Folder | None = None
        self._unsaved: Results = {}
        self._started = self._flushed = time.monotonic()
        if path:
            self._open()
        elif os.path.lexists(self.path):
            with self.tolerating_failure():
                self._open()
        self.results: Results = dict(self._store.results) if self._store else {}
        """The results of the jobs that earlier runs finished."""
        saved: list[Identity] = self.folder.identities() if self.folder else []
        self.fractions = {job: fraction for job, _, fraction in saved if job not in self.results}
        """How far the jobs with a snapshot had come."""

    @property
    def folder(self) -> Folder | None:
        """Where pieces and snapshots lie. None until this run holds such a place."""
        return self._temporary_folder or self._own_folder

    def __enter__(self) -> Checkpoint:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure and (self._store or self._is_due(self._started)):
                self._flush()
        finally:
            with self._opening:
                self._ended = True
            try:
                if self._temporary_folder:
                    self._temporary_folder.remove()
                if self._own_folder and failure:
                    self._own_folder.remove_leftovers()
                elif self._own_folder and self._store:
                    self._own_folder.remove()
                    self._store.remove()
            except OSError as error:
                _log.warning("Can't remove %s: %s.", error.filename, error.strerror)
            if self._store:
                self._store.close()
            if self._store and failure:
                _log.info("Progress is saved in %s. Run the same count to carry on.", self.path)

    def add(self, name: str, counts: list[int]) -> None:
        """Take a finished job's result, to be written by `save_results`."""
        self._unsaved[name] = counts

    def save_results(self) -> None:
        """Write the new results if that is due."""
        if self._is_due(self._flushed):
            self._flush()

    def make_folder(self) -> Folder:
        """Return the folder, ready for files, or raise OSError."""
        with self._opening:
            if self._ended:
                raise InterruptedError
            if self.folder is None:
                self._open()
            assert self.folder
            self.folder.path.mkdir(exist_ok=True)
            return self.folder

    def spill_folder(self) -> Folder:
        """Return the folder, or a temporary one in its place if the checkpoint can't be opened."""
        with self._opening:
            if self.folder is None and not self._ended:
                with self.tolerating_failure():
                    self._open()
                if self._own_folder is None:
                    path = tempfile.mkdtemp(prefix="squarus-", dir=self._scratch)
                    self._temporary_folder = Folder(Path(path))
            return self.make_folder()

    @contextmanager
    def tolerating_failure(self) -> Iterator[None]:
        """Let the count go on if a save fails, with one warning."""
        try:
            yield
        except InterruptedError:
            pass  # The run has ended, or has given its own reason.
        except OSError as error:
            if not self._warned and not self._ended:
                self._warned = True
                _log.warning(
                    "Can't save progress in %s: %s. The count goes on, and will try again.",
                    error.filename or self.path,
                    error.strerror or error,
                )

    def _is_due(self, since: float) -> bool:
        interval = RESULT_SECONDS if self._interval is None else self._interval
        return time.monotonic() - since >= interval

    def _flush(self) -> None:
        if self._unsaved:
            with self.tolerating_failure():
                self._open().add_results(self._unsaved)
                finished, self._unsaved = self._unsaved, {}
                if self.folder:
                    self.folder.remove_jobs(finished)
            self._flushed = time.monotonic()

    def _open(self) -> Store:
        with self._opening:
            if self._store is None:
                if self.path.parent == state_folder():
                    self.path.parent.mkdir(parents=True, exist_ok=True)
                with ExitStack() as undoing:
                    store = undoing.enter_context(closing(Store(self.path, self.question)))
                    folder = self._claim_folder(store)
                    store.upgrade(folder)
                    undoing.pop_all()
                self._store, self._own_folder = store, folder
            return self._store

    def _claim_folder(self, store: Store) -> Folder:
        file = self.path.resolve()
        folder = Folder(Path(store.scratch or f"{file}.pieces"))
        if store.is_new:
            folder.remove()
        else:
            folder.remove_leftovers()
            folder.remove_jobs(store.results)
        if self._scratch is None:
            return folder
        wanted = Folder(self._scratch.resolve() / f"{file.name}-{_digest(str(file))}.pieces")
        is_there = not store.is_new and wanted.path.is_dir()
        if is_there and (not folder.path.is_dir() or wanted.path.samefile(folder.path)):
            store.set_scratch(str(wanted.path))  # The user has moved it.
        elif wanted != folder:
            # The old folder stays whole until the checkpoint names the new one.
            wanted.remove()
            if folder.path.is_dir():
                shutil.copytree(folder.path, wanted.path, copy_function=_link, dirs_exist_ok=True)
            store.set_scratch(str(wanted.path))
            folder.remove()
        return wanted


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
