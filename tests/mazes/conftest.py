import math

import pytest

from squarus.mazes import runner


@pytest.fixture(autouse=True)
def _plain_kernels(monkeypatch):
    """Start each test as a fresh process would, whatever ran before it."""
    monkeypatch.setattr(runner, "_plain_steps_left", runner.PLAIN_STEPS)


@pytest.fixture(params=["plain", "compiled"])
def _either_form(request, monkeypatch, _plain_kernels):
    monkeypatch.setattr(runner, "_plain_steps_left", math.inf if request.param == "plain" else -1)
