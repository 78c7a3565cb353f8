"""However a strip is run, it gives the same counts."""

import random
from dataclasses import replace

import numpy as np
import pytest

from squarus.counting.strips import Design, build
from squarus.frontier import stepper
from squarus.frontier.sweep import Sweep

DESIGNS = [
    Design("fixed", 21, 12),
    Design("fixed", 21, 13, 1),
    Design("axis", 34, 12, 7),
    Design("along-diagonal", 36, 11),
    Design("about-cell", 30, 13),
    Design("about-edge", 30, 14, 1),
]


def counts(design, compile=True):
    sweep = Sweep(build(design))
    list(sweep.run_whole(compile))
    assert any(sweep.counts)
    return sweep.counts


@pytest.mark.parametrize("design", DESIGNS)
def test_compiled_equals_plain_python(design):
    small = replace(design, budget=design.budget - 6)
    assert counts(small, compile=True) == counts(small, compile=False)


@pytest.mark.parametrize("design", DESIGNS)
def test_tiny_limbs_and_arrays_grow_as_needed(design, monkeypatch):
    expected = counts(design)
    monkeypatch.setattr(stepper, "LEAST_ROOM", 1)
    assert counts(replace(design, limb_bits=5)) == expected


def test_counts_far_past_64_bits():
    narrow = counts(Design("fixed", 75, 7))
    assert narrow[75] > 2**110
    assert narrow == counts(Design("fixed", 75, 7, limb_bits=17), compile=True)


def test_the_widest_strip_holds_the_two_bars():
    assert sum(counts(Design("fixed", 75, 75))) == 2


@pytest.mark.parametrize("design", DESIGNS)
def test_resuming_in_any_mode_from_any_snapshot(design, monkeypatch):
    expected = counts(design)
    monkeypatch.setattr(stepper, "WORK_A_CALL", 3000)
    chance, strip, saved = random.Random(1), build(replace(design, limb_bits=9)), None
    while True:
        sweep = Sweep(strip, saved)
        run = sweep.run_in_blocks(2) if chance.random() < 0.4 else sweep.run_whole()
        if not any(can_save and chance.random() < 0.5 for can_save in run):
            break
        saved = {name: np.array(array) for name, array in sweep.snapshot().items()}
    assert saved is not None
    assert sweep.counts == expected
