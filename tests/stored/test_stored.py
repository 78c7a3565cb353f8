"""Checkpoints that users may hold. Add files for each new format, and never rewrite one."""

import hashlib
import logging
import lzma
import tarfile
from pathlib import Path

import pytest

import squarus as sq
from squarus.counting import costs
from squarus.counting.floating import FloatingRuns
from squarus.counting.narrow_strips import NarrowStrip
from squarus.counting.plan import jobs_of
from squarus.counting.steps import FAMILIES
from squarus.counting.strips import Strip, strips
from squarus.frontier.sweep import Sweep
from squarus.running.runner import Settings, run_jobs
from tests.published import column

PLACEMENTS = "axis", "along-diagonal", "across-diagonal", "about-cell", "about-corner", "about-edge"
FORMAT_2_SWEEPS = [
    *(
        NarrowStrip(family, 60, rows, family != "no-holes")
        for family in FAMILIES
        for rows in (7, 8)
    ),
    *(
        [s for s in strips(family, placement, 30) if s.width < 10 and s.offset < 5][-1]
        for family, placements in {
            "all": PLACEMENTS,
            "trees": ["axis", "beside-axis", "about-cell", "about-edge"],
            "no-holes": ["beside-axis", *(p for p in PLACEMENTS if p != "across-diagonal")],
        }.items()
        for placement in placements
    ),
]
FORMAT_2_FLOATING = [
    *(FloatingRuns(family, 40, split, 19) for family in ("all", "trees") for split in (18, 19)),
    FloatingRuns("no-holes", 30, 22, 22),
    *(NarrowStrip(family, 60, 9, False) for family in ("all", "trees")),
    *(Strip("trees", placement, 30, 9, 1) for placement in ("at-diagonal", "across-diagonal")),
]


@pytest.fixture
def unpacked(tmp_path, caplog):
    caplog.set_level(logging.INFO, "squarus")

    def unpack(name):
        path = tmp_path / name
        path.write_bytes(lzma.decompress(Path(__file__).with_name(f"{name}.xz").read_bytes()))
        return path

    return unpack


@pytest.fixture
def upgraded(monkeypatch):
    """The old names of the jobs whose snapshots were converted."""
    names = []

    def upgrade(self, snapshot, real=Sweep.upgrade):
        names.append(snapshot["name"].item())
        return real(self, snapshot)

    monkeypatch.setattr(Sweep, "upgrade", upgrade)
    return names


def test_a_fixed_count_of_format_1_says_which_jobs_are_not_needed(unpacked, caplog):
    path = unpacked("format-1-count")
    assert sq.count(24, "fixed", checkpoint=path) == column("polyominoes", "fixed")[24]
    assert "aren't needed now: 'strip fixed ...'." in caplog.text


def test_a_cut_of_format_1_resumes_whole(unpacked, caplog):
    path = unpacked("format-1-cut")
    assert sq.count_cuts((14, 14), checkpoint=path) == column("cuts", "halves")[14]
    assert "Resuming" in caplog.text
    assert "aren't needed" not in caplog.text
    assert "counted again" not in caplog.text


def test_every_symmetric_job_of_format_1_resumes(unpacked, upgraded, caplog):
    classes = sq.symmetry_classes(20, checkpoint=unpacked("format-1-classes"), double_check=True)
    assert classes == {name: column("polyominoes", f"class:{name}")[20] for name in classes}
    assert {(name.split()[1], name.split()[-1]) for name in upgraded} == {
        (placement, limb_bits) for placement in PLACEMENTS for limb_bits in ("53", "54")
    }
    assert "aren't needed now: 'strip fixed ...'." in caplog.text


def test_counts_of_several_limbs_in_format_1(unpacked, upgraded):
    jobs = jobs_of([Strip("all", "axis", 75, 9, 5), Strip("all", "about-cell", 75, 9, 0)])
    resumed = run_jobs("Strips", jobs, Settings(checkpoint=unpacked("format-1-limbs")))
    assert len(upgraded) == 2
    assert resumed == run_jobs("Strips", jobs, Settings())


@pytest.mark.parametrize(
    ("name", "sweeps"), [("sweeps", FORMAT_2_SWEEPS), ("floating", FORMAT_2_FLOATING)]
)
def test_every_sweep_of_format_2_resumes_from_its_middle(
    name, sweeps, tmp_path, monkeypatch, caplog
):
    jobs = jobs_of(sweeps)
    expected = run_jobs("Sweeps", jobs, Settings())
    with tarfile.open(Path(__file__).with_name(f"format-2-{name}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.delattr(Sweep, "start")
    assert run_jobs("Sweeps", jobs, Settings(checkpoint=tmp_path / "saved")) == expected
    assert not caplog.text
    assert not list(tmp_path.iterdir())


def test_the_strips_take_their_cells_in_the_order_of_format_1():
    """Its snapshots give only a step's number. If this fails, convert that number."""
    digest = hashlib.sha256()
    for placement in PLACEMENTS:
        for strip in strips("all", placement, 17):
            steps = strip.problem().course.steps[["column", "row", "slot", "shift", "weight"]]
            digest.update(repr(steps.tolist()).encode())
    assert digest.hexdigest()[:16] == "38ec3cb3aca2c2c5"


def test_the_routes_are_those_that_saved_jobs_have():
    """With other routes, a stopped count would start over."""
    sizes = 40, 50, 60, 72, 80, 90
    routes = [(14, 19), (18, 23), (22, 27), (27, 31), (30, 34), (34, 37)]
    assert [costs.route("all", size, False) for size in sizes] == routes
