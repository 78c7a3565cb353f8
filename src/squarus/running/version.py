"""Which Squarus this is: work may pass only between programs that compute alike."""

import functools
import hashlib
from pathlib import Path
lazy from importlib.metadata import version

from squarus.refusals import RefusalError

_PACKAGE = Path(__file__).parents[1]


@functools.cache
def exact_version() -> str:
    """Return the release and a hash of all the sources, which tells two commits apart."""
    digest = hashlib.sha256()
    for source in sorted(_PACKAGE.rglob("*.py")):
        digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
    return f"{version('squarus')}+{digest.hexdigest()[:8]}"


def check_worker_version(worker_version: str, client_version: str) -> None:
    """Raise a RefusalError unless a worker runs the same Squarus as its client."""
    if worker_version != client_version:
        raise RefusalError(
            f"a worker has Squarus {worker_version}, but this is {client_version}: "
            "install the same version everywhere, and restart the workers"
        )
