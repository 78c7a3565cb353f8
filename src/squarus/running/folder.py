"""The folder beside a checkpoint: jobs' snapshots, and the pieces that lie on disk.

Every file's name starts with a digest of its job's name. docs/long-runs.md describes the formats.
"""

import errno
import hashlib
import json
import os
import re
import shutil
import uuid
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from squarus.running.jobs import Snapshot

FORMAT_1_LAYOUT = "format 1"
FILES = "files"
"""The array in which a phased job's snapshot names the files of its pieces."""
_BUFFER_BYTES = 1 << 16
_SIGNS_OF_DAMAGE = {errno.ENOENT: "missing", errno.EIO: "damaged"}
_OURS = re.compile(r"[0-9a-f]{16}\.(npz|previous\.npz|[0-9a-f]{32}\.(pieces|draft))")


class DamageError(OSError):
    """A piece or a snapshot is missing, or isn't as it was written."""


class Identity(NamedTuple):
    """What a snapshot says of itself."""

    job: str
    layout: str
    fraction: float


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _prefix(job: str) -> str:
    return hashlib.sha256(job.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Folder:
    """Any process that sees the folder may use it, but only a checkpoint makes or removes it."""

    path: Path

    def _file(self, job: str, ending: str) -> Path:
        return self.path / f"{_prefix(job)}.{ending}"

    def free_bytes(self) -> int:
        """Return the room on the folder's disk."""
        return shutil.disk_usage(self.path if self.path.exists() else self.path.parent).free

    def check_room(self, size: int) -> None:
        """Don't fill the disk with files that can't be finished."""
        if size > self.free_bytes():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.path))

    def bytes_of(self, names: Iterable[str]) -> int:
        """Return the size of those of the files that exist."""
        total = 0
        for name in names:
            with suppress(FileNotFoundError):
                total += (self.path / name).stat().st_size
        return total

    def write(self, job: str, arrays: Iterable[Any]) -> str:
        """Return the name of a new file that has these bytes."""
        path = self._file(job, f"{uuid.uuid4().hex}.pieces")
        try:
            with path.open("xb", buffering=_BUFFER_BYTES) as file:
                file.writelines(arrays)
        except OSError as error:
            path.unlink(missing_ok=True)
            raise OSError(error.errno, error.strerror, str(self.path)) from None
        return path.name

    def read(self, name: str, start: int, end: int) -> Any:
        """Return a file's bytes from `start` to `end`, or as many as it has."""
        path, data = self.path / name, np.empty(end - start, np.uint8)
        try:
            with path.open("rb") as file:
                file.seek(start)
                return data[: file.readinto(data.data)]
        except OSError as error:
            if error.errno not in _SIGNS_OF_DAMAGE:
                raise
            raise DamageError(error.errno, _SIGNS_OF_DAMAGE[error.errno], str(path)) from None

    def save(
        self,
        identity: Identity,
        snapshot: Snapshot,
        files: Collection[str] = (),
        syncs: bool = True,
        keeps_newest: bool = False,
    ) -> None:
        """Replace a job's newest snapshot at one stroke, or else keep that as the previous one.

        If it `syncs`, the snapshot and the `files` that it names will survive a power cut too.
        """
        if any(array.dtype.hasobject for array in snapshot.values()):
            raise TypeError("a snapshot can't hold Python objects")
        self.check_room(sum(array.nbytes for array in snapshot.values()))
        draft = self._file(identity.job, f"{uuid.uuid4().hex}.draft")
        newest = self._file(identity.job, "npz")
        try:
            with draft.open("xb") as file:
                about = np.array(json.dumps([*identity, list(snapshot)]))
                arrays: dict[str, Any] = {f"array-{key}": array for key, array in snapshot.items()}
                np.savez(file, about=about, **arrays)
            for path in (draft, *(self.path / name for name in files)) if syncs else ():
                _sync(path)
            if keeps_newest and newest.exists():
                newest.replace(self._file(identity.job, "previous.npz"))
            draft.replace(newest)
        finally:
            draft.unlink(missing_ok=True)
        if syncs and os.name == "posix":
            _sync(self.path)

    def snapshots(self, job: str) -> list[Path]:
        """Return the job's snapshots, newest first."""
        files = self._file(job, "npz"), self._file(job, "previous.npz")
        return [file for file in files if file.exists()]

    def identities(self) -> list[Identity]:
        """Return what the legible snapshots say of themselves, the older ones first."""
        found = []
        for file in sorted(self.path.glob("*.npz"), reverse=True):
            with suppress(DamageError), _opened(file) as archive:
                found.append(Identity(*json.loads(archive["about"].item())[:3]))
        return found

    def remove(self) -> None:
        """Delete all our files, and the folder unless it has others."""
        self._remove_files(lambda name: True)
        with suppress(OSError):
            self.path.rmdir()

    def remove_jobs(self, jobs: Iterable[str]) -> None:
        """Delete the files of these jobs."""
        prefixes = set(map(_prefix, jobs))
        self._remove_files(lambda name: name.partition(".")[0] in prefixes)

    def remove_parcels(self, job: str, spared: Collection[str]) -> None:
        """Delete a job's files of pieces, but for some."""
        prefix = _prefix(job)
        self._remove_files(
            lambda name: name not in spared and name.startswith(prefix) and name.endswith(".pieces")
        )

    def remove_leftovers(self) -> None:
        """Delete whatever a later run couldn't use."""
        spared = files_named_in(self.path.glob("*.npz"))
        self._remove_files(lambda name: name not in spared and not name.endswith(".npz"))
        with suppress(OSError):
            self.path.rmdir()

    def _remove_files(self, is_unwanted: Callable[[str], bool]) -> None:
        with suppress(FileNotFoundError):
            for name in os.listdir(self.path):  # noqa: PTH208, as paths take ten times as long
                if is_unwanted(name) and _OURS.fullmatch(name):
                    (self.path / name).unlink(missing_ok=True)


def files_named_in(snapshots: Iterable[Path]) -> set[str]:
    """Return the files of pieces that the legible ones among `snapshots` name."""
    names: set[str] = set()
    for snapshot in snapshots:
        with suppress(DamageError), _opened(snapshot) as archive:
            names.update(name.decode() for name in archive[f"array-{FILES}"])
    return names


@contextmanager
def _opened(snapshot: Path) -> Iterator[Any]:
    try:
        with snapshot.open("rb") as file, np.load(file) as archive:
            yield archive
    except MemoryError:
        raise
    except Exception as error:  # A damaged archive can fail in a dozen ways.
        if getattr(error, "errno", None) not in (None, errno.EINVAL, *_SIGNS_OF_DAMAGE):
            raise
        number = errno.ENOENT if isinstance(error, FileNotFoundError) else errno.EIO
        raise DamageError(number, _SIGNS_OF_DAMAGE[number], str(snapshot)) from error


def read_snapshot(file: Path) -> tuple[Identity, Snapshot]:
    """Return a snapshot as new arrays, having checked it."""
    with _opened(file) as archive:
        if archive.zip.testzip():
            raise zipfile.BadZipFile
        *identity, keys = json.loads(archive["about"].item())
        return Identity(*identity), {key: archive[f"array-{key}"] for key in keys}
