"""Opening files: `-` for standard input, and output that is replaced whole or not at all."""

import errno
import io
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO, cast
lazy import tempfile

from squarus.printable import printable_lines
from squarus.refusals import RefusalError

FORMAT_OF_EXTENSION = {
    ".keys": "key",
    ".key": "key",
    ".json": "json",
    ".jsonl": "json",
    ".rle": "rle",
    ".csv": "csv",
    ".npy": "npy",
    ".tif": "geotiff",
    ".tiff": "geotiff",
    ".svg": "picture",
    ".png": "picture",
    ".tex": "picture",
}

_STANDARD_INPUT, *_STANDARD_OUTPUTS = range(3)
# GDAL keeps overviews, masks and statistics beside a raster, and trusts them over a new file.
_RASTER_EXTENSIONS = (".tif", ".tiff", ".png")
_GDAL_SIDECARS = (".aux.xml", ".aux", ".ovr", ".ovr.aux.xml", ".msk", ".msk.ovr")


def read_bytes(source: str | os.PathLike[str]) -> bytes:
    """Return the contents of a file, or of standard input for `-`."""
    return sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()


def extensions_of(formats: Sequence[str]) -> str:
    """List the extensions of files in these `formats`."""
    known = (extension for extension, name in FORMAT_OF_EXTENSION.items() if name in formats)
    return ", ".join([".txt", *known])


def format_of(path: Path | None, asked: str | None, formats: Sequence[str]) -> str:
    """Return which of `formats` to write. The first is the default, and that of .txt files.

    >>> format_of(Path("cuts.PNG"), None, ["text", "picture"]), format_of(None, None, ["text"])
    ('picture', 'text')
    """
    if path is None or path.suffix.lower() == ".txt":
        return asked or formats[0]
    chosen = FORMAT_OF_EXTENSION.get(path.suffix.lower(), asked)
    if chosen is None or chosen not in formats:
        raise RefusalError(f"{path}: the extension must be one of {extensions_of(formats)}")
    if asked not in (None, chosen):
        clash = "is a picture" if chosen == "picture" else f"means {chosen}, not {asked}"
        raise RefusalError(f"{path} {clash}; leave out --format")
    return chosen


class _PrintableOutput(io.TextIOBase):
    """Standard output, for reports that quote the names in users' files."""

    def write(self, text: str) -> int:
        sys.stdout.write(printable_lines(text))
        return len(text)

    def flush(self) -> None:
        sys.stdout.flush()

    def isatty(self) -> bool:
        return sys.stdout.isatty()


@contextmanager
def text_output(path: Path | None) -> Iterator[TextIO]:
    """Yield standard output, or a file that takes the place of `path` if the block succeeds."""
    if path is None:
        with _PrintableOutput() as output:
            yield cast(TextIO, output)
        return
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file


def check_not_an_input(output: Path | None, inputs: Iterable[object]) -> None:
    """Refuse an `output` that is, under any name, one of the files among `inputs`."""
    written = output and _identity(output)
    for source in inputs:
        if isinstance(source, str | Path):
            read = _identity(_STANDARD_INPUT if source == "-" else source)
            if read and read == written:
                raise RefusalError(f"{output} is also an input; write to another file")


def _identity(file: str | Path | int) -> tuple[int, int] | None:
    """Return what all names and descriptors of a regular file share, or None for anything else."""
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `path` only if the block succeeds."""
    identity = _identity(path)
    if identity is None and path.exists():
        yield path  # A device or a pipe can't be replaced.
        return
    # The shell may have opened the file for us to append to, and /dev/stdout or /dev/fd/3 name it.
    numbered = [int(path.name)] if re.fullmatch("[0-9]{1,9}", path.name) else []
    for descriptor in (*numbered, *_STANDARD_OUTPUTS):
        if identity and identity == _identity(descriptor):
            yield from _draft_for_descriptor(descriptor)
            return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".squarus-{os.urandom(6).hex()}{path.suffix}")
    try:
        draft.touch(exist_ok=False)
        if identity:
            shutil.copymode(target, draft)
        yield draft
        if identity:
            # Or a power cut could leave the new name on an empty file, with the old one gone.
            with draft.open("ab") as file:
                os.fsync(file.fileno())
        _remove_sidecars(path)
        _remove_sidecars(target)
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def _draft_for_descriptor(descriptor: int) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft")
        yield draft
        sys.stdout.flush()
        with draft.open("rb") as source, os.fdopen(descriptor, "wb", closefd=False) as file:
            shutil.copyfileobj(source, file)


def _remove_sidecars(path: Path) -> None:
    if path.suffix.lower() in _RASTER_EXTENSIONS:
        for ending in _GDAL_SIDECARS:
            path.with_name(path.name + ending).unlink(missing_ok=True)
