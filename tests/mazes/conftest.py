import math

import pytest

from squarus.jit import effort


@pytest.fixture(autouse=True)
def _plain_kernels(monkeypatch):
    """Start each test as a fresh process would, whatever ran before it."""
    monkeypatch.setattr(effort, "_seconds_left", effort.SECONDS_TO_LOAD)


@pytest.fixture(params=["plain", "compiled"])
def _either_form(request, monkeypatch, _plain_kernels):
    monkeypatch.setattr(effort, "_seconds_left", math.inf if request.param == "plain" else -1)
