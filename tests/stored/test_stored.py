"""Checkpoints that users may hold. Add a file for each new format, and never rewrite one."""

import logging
import lzma
from pathlib import Path

import pytest

import squarus as sq
from squarus.running.checkpoint import Checkpoint
from tests.published import column

RUNS = {
    "format-1-count": (lambda **how: sq.count(24, "fixed", **how), "polyominoes", "fixed", 24),
    "format-1-cut": (lambda **how: sq.count_cuts((14, 14), **how), "cuts", "halves", 14),
}


@pytest.mark.parametrize("name", RUNS)
def test_an_old_checkpoint_resumes_whole(name, tmp_path, monkeypatch, caplog):
    count, table, heading, size = RUNS[name]
    path = tmp_path / name
    path.write_bytes(lzma.decompress(Path(__file__).with_name(f"{name}.xz").read_bytes()))
    restored = []

    def restore(self, job, real=Checkpoint.restore):
        restored.append(real(self, job))
        return restored[-1]

    monkeypatch.setattr(Checkpoint, "restore", restore)
    with caplog.at_level(logging.INFO, "squarus"):
        assert count(checkpoint=path) == column(table, heading)[size]
    assert any(restored)
    assert "Resuming" in caplog.text
    assert "can't be used" not in caplog.text
