"""Opening files: `-` for standard input, and output that is replaced whole or not at all."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def read_bytes(source: str | os.PathLike[str]) -> bytes:
    """Return the contents of a file, or of standard input for `-`."""
    return sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()


def decode(data: bytes) -> str:
    """Return Unicode text, with or without a byte-order mark."""
    return data.decode(json.detect_encoding(data), errors="replace")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        yield path  # A device or a pipe can't be replaced.
        return
    target = path.resolve()
    draft = target.with_name(f".squarus-{os.urandom(6).hex()}{path.suffix}")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
