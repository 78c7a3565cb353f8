import pytest

from squarus.jit import effort


@pytest.fixture(autouse=True)
def _compiled(monkeypatch):
    monkeypatch.setattr(effort, "_seconds_left", -1.0)


@pytest.fixture
def plain(_compiled, monkeypatch):
    """Run the kernels uncompiled, which also checks every index."""
    monkeypatch.setattr(effort, "_seconds_left", float("inf"))
