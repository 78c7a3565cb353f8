import pytest

import squarus as sq


@pytest.fixture
def read(tmp_path):
    """Read these contents from a file of this name, as nested lists of numbers."""

    def read_contents(contents, name="shapes.txt", **options):
        path = tmp_path / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return [(grid + 0).tolist() for grid in sq.read_grids(path, **options).arrays]

    return read_contents
