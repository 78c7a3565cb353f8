"""Machine code on disk, where it can't go stale, mix CPUs or be loaded when damaged.

A kernel has a folder, named by a hash of every source that it can reach. In it is one file for each
signature and target, which begins with its own checksum. No file lists the others, so processes
need no lock. Nothing here imports Numba, so that asking what is on disk is quick.
"""

import functools
import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

lazy import platformdirs

type Kernel = Callable[..., Any]

_SOURCE_ROOT = Path(__file__).parents[2]
_COMPILER = Path(__file__).with_name("compiler.py")
_SETTINGS = ("NUMBA_BOUNDSCHECK", "NUMBA_OPT")
# Parsing the sources in full would take longer than many a job.
_IMPORT = re.compile(r"^from (squarus[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size
# This file grows by a byte for each tenth of a second, so that processes can add to it at once.
_LOST_TIME = "lost-time"
_BYTES_A_SECOND = 10


def _source_file(module: str) -> Path | None:
    path = _SOURCE_ROOT.joinpath(*module.split("."))
    files = (path.with_suffix(".py"), path / "__init__.py")
    return next((file for file in files if file.is_file()), None)


@functools.cache
def _imports(file: Path) -> set[Path]:
    """Return the files that `file` imports from at once, as kernels must."""
    names = [
        name
        for module, imported in _IMPORT.findall(file.read_text("utf-8"))
        for name in (module, *(f"{module}.{word}" for word in re.findall(r"\w+", imported)))
    ]
    return {found for found in map(_source_file, names) if found}


def root() -> Path:
    """Return the folder that holds all machine code."""
    return Path(os.getenv("SQUARUS_CACHE_DIR") or platformdirs.user_cache_dir("squarus"))


@functools.cache
def _folder(function: Kernel) -> Path:
    # Numba's own cache watches only the kernel's file, and would miss a change in a callee.
    files: set[Path] = set()
    fresh = {Path(function.__code__.co_filename), _COMPILER}
    while fresh:
        files |= fresh
        fresh = {imported for file in fresh for imported in _imports(file)} - files
    settings = sys.implementation.cache_tag, function.__module__, *map(os.getenv, _SETTINGS)
    digest = hashlib.sha256(repr(settings).encode())
    for file in sorted(files):
        digest.update(file.read_bytes())
    return root() / f"{function.__name__}-{digest.hexdigest()[:16]}"


def _file(function: Kernel, variant: str) -> Path:
    return _folder(function) / f"{hashlib.sha256(variant.encode()).hexdigest()[:32]}.code"


def _checksum(variant: str, code: bytes) -> bytes:
    return hashlib.sha256(variant.encode() + code).digest()


def has_code(function: Kernel) -> bool:
    """Tell whether any machine code of `function` is on disk."""
    with suppress(OSError):
        return any(_folder(function).glob("*.code"))
    return False


def is_writable(function: Kernel) -> bool:
    """Tell whether machine code of `function` can be kept."""
    return has_room(_folder(function))


def has_room(folder: Path) -> bool:
    """Make `folder` if need be, and tell whether it takes a file."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(b"A full disk still takes an empty file.")
    except OSError:
        return False
    return True


def read_code(function: Kernel, variant: str) -> bytes | None:
    """Return what `write_code` kept, or None if that is missing or damaged."""
    try:
        data = _file(function, variant).read_bytes()
    except OSError:
        return None
    checksum, code = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
    return code if checksum == _checksum(variant, code) else None


def write_code(function: Kernel, variant: str, code: bytes) -> None:
    """Keep `code`. The `variant` says all that it depends on, other than our sources."""
    draft = _folder(function) / f"{os.urandom(8).hex()}.draft"
    try:
        draft.write_bytes(_checksum(variant, code) + code)
        draft.replace(_file(function, variant))
    finally:
        draft.unlink(missing_ok=True)


def lost_seconds(function: Kernel) -> float:
    """Return the time that earlier runs have lost for want of machine code of `function`."""
    with suppress(OSError):
        return (_folder(function) / _LOST_TIME).stat().st_size / _BYTES_A_SECOND
    return 0.0


def add_lost_seconds(function: Kernel, before: float, after: float) -> None:
    """Record that this run's loss has grown from `before` to `after`."""
    if growth := int(after * _BYTES_A_SECOND) - int(before * _BYTES_A_SECOND):
        with suppress(OSError):
            _folder(function).mkdir(parents=True, exist_ok=True)
            with (_folder(function) / _LOST_TIME).open("ab") as file:
                file.write(bytes(growth))
