import logging
import random
import shutil
import sqlite3
import tracemalloc
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from squarus.running import store
from squarus.running.checkpoint import Checkpoint, snapshot_interval, state_folder
from squarus.running.folder import DamageError, Folder, Identity, read_snapshot
from squarus.running.jobs import Job
from squarus.running.runner import Settings, run_jobs
from squarus.running.store import Store
from tests.running import toys

RESULTS = {"done": [0, -5, 10**5000]}
SNAPSHOT = {"counts": np.arange(200)}
HALF = Identity("half", "", 0.5)
PAGE_BYTES = 4096


@pytest.fixture(autouse=True)
def _save_at_every_chance(monkeypatch):
    monkeypatch.setenv("SQUARUS_SAVE_SECONDS", "0")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.checkpoint"


@pytest.fixture
def saved(path):
    with closing(Store(path, "Question")) as opened:
        opened.add_results(RESULTS)
    return path


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def assert_holds_what_was_saved(opened):
    assert opened.results == RESULTS


def assert_refused(path, reason, question="Question"):
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    for seconds in (0.001, 100):
        with pytest.raises(ValueError, match=reason):
            run_jobs(question, toys.constants(1, seconds), Settings(checkpoint=path))
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


@pytest.mark.parametrize("named", [True, False])
def test_a_run_carries_on_from_results_and_snapshots_and_then_removes_them(path, named, caplog):
    caplog.set_level(logging.INFO, "squarus")
    settings = Settings(threads=1, checkpoint=path if named else None)

    def stumble(context):
        context.report(0.5)
        context.save(lambda: {"so far": np.array([41])})
        toys.fail(context)

    first = [Job("a", lambda _: [1], 9, 0), Job("old", lambda _: [2], 8, 0)]
    with pytest.raises(ZeroDivisionError):
        run_jobs("Question", [*first, Job("b", stumble, 2, 0)], settings)
    assert "Progress is saved in" in caplog.text
    replanned = [
        Job("a", toys.fail, 7, 0),
        Job("b", lambda context: [context.restore()["so far"][0] + 1], 2, 0),
        Job("new", lambda context: [context.restore() is None], 1, 0),
    ]
    assert run_jobs("Question", replanned, settings) == {"a": [1], "b": [42], "new": [1]}
    assert "80% done" in caplog.text
    assert "1 of the 3 saved jobs aren't needed" in caplog.text
    assert not [*path.parent.iterdir(), *state_folder().iterdir()]


def test_a_snapshot_is_not_even_built_before_it_is_due(monkeypatch):
    monkeypatch.delenv("SQUARUS_SAVE_SECONDS")
    job = Job("quick", lambda context: context.save(lambda: toys.fail(context)) or [1], 1, 0)
    assert run_jobs("Question", [job], Settings()) == {"quick": [1]}


def test_snapshots_are_spaced_by_their_cost(monkeypatch):
    monkeypatch.delenv("SQUARUS_SAVE_SECONDS")
    intervals = map(snapshot_interval, [0] * 4, [0, 1, 20, 100], strict=True)
    assert list(intervals) == [10, 50, 180, 300]


@pytest.mark.parametrize("text", ["soon", "-1", "nan"])
def test_a_bad_interval_is_refused(monkeypatch, text):
    monkeypatch.setenv("SQUARUS_SAVE_SECONDS", text)
    with pytest.raises(ValueError, match="SQUARUS_SAVE_SECONDS must be"):
        Checkpoint("Question")


def test_arrays_of_any_layout_come_back_equal_and_writable(folder):
    grid = np.arange(600, dtype=np.uint64).reshape(20, 30) << np.uint64(54)
    snapshot = {
        "grid": grid,
        "empty": np.zeros((0, 3), np.int8),
        "turned": grid.T,
        "strided": grid[::3, 1::2],
        "lone": np.array(7),
        "scalar": np.int32(8),
        "flags": grid % 3 == 0,
        "big-endian": np.arange(9, dtype=">i4"),
        "records": np.ones(5, [("state", "u8"), ("counts", "u4", 3)]),
    }
    folder.save(HALF, snapshot)
    with pytest.raises(TypeError):
        folder.save(HALF, {"objects": np.array([10**30])})
    identity, restored = read_snapshot(*folder.snapshots("half"))
    assert identity == HALF
    assert list(restored) == list(snapshot)
    for key, array in snapshot.items():
        np.testing.assert_array_equal(restored[key], array, strict=True)
        assert restored[key].flags.writeable


def test_a_large_snapshot_is_never_copied_and_never_piles_up(folder):
    large = np.ones(18 << 20, np.int64)
    tracemalloc.start()
    try:
        for array in (large.reshape(3, -1).T, large):
            folder.save(HALF, {"large": array}, syncs=False)
        _, saving = tracemalloc.get_traced_memory()
        read_snapshot(*folder.snapshots("half"))
        _, restoring = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert saving < 0.25 * large.nbytes
    assert restoring < 1.25 * large.nbytes
    assert sum(file.stat().st_size for file in folder.path.iterdir()) < 1.1 * large.nbytes
    folder.remove()


def test_a_snapshot_with_a_flipped_bit_or_cut_short_is_noticed_or_harmless(folder):
    folder.save(HALF, SNAPSHOT)
    [file] = folder.snapshots("half")
    chance, original, noticed = random.Random(2), file.read_bytes(), 0
    for _ in range(400):
        damaged, place = bytearray(original), chance.randrange(len(original))
        damaged[place] ^= 1 << chance.randrange(8)
        file.write_bytes(damaged if chance.random() < 0.9 else original[:place])
        folder.identities()
        try:
            np.testing.assert_equal(read_snapshot(file), (HALF, SNAPSHOT))
        except DamageError:
            noticed += 1
    assert noticed > 300


@pytest.mark.parametrize(("layout", "resumes"), [("old steps", True), ("new steps", False)])
def test_a_snapshot_serves_only_the_layout_that_made_it(path, caplog, layout, resumes):
    def stumble(context):
        context.save(lambda: SNAPSHOT)
        toys.fail(context)

    settings = Settings(checkpoint=path)
    with pytest.raises(ZeroDivisionError):
        run_jobs("Question", [Job("a", stumble, 1, 0, layout=lambda: "old steps")], settings)
    job = Job("a", lambda context: [context.restore() is not None], 1, 0, layout=lambda: layout)
    assert run_jobs("Question", [job], settings) == {"a": [resumes]}
    assert ("saved with other steps" in caplog.text) != resumes


def test_another_question_is_refused(saved):
    assert_refused(saved, r"belongs to another question \(Question\)", "Other")


def test_another_format_is_refused(saved, monkeypatch):
    monkeypatch.setattr(store, "FORMAT", 1)
    assert_refused(saved, "has checkpoint format 2")


@pytest.mark.parametrize("contents", [b"x", b"my thesis\n" * 100, bytes(5000)], ids=len)
def test_another_file_is_refused(path, contents):
    path.write_bytes(contents)
    assert_refused(path, "is not a Squarus checkpoint")


def test_another_database_is_refused(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE records (kind)")
    assert_refused(path, "is not a Squarus checkpoint")


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(ValueError, match="is not a regular file"):
        run_jobs("Question", toys.constants(1), Settings(checkpoint=tmp_path))


def test_an_empty_file_is_a_new_checkpoint(path):
    path.touch()
    assert run_jobs("Question", toys.constants(1), Settings(checkpoint=path)) == {"constant 0": [0]}
    assert not path.exists()


@pytest.mark.parametrize("target", [b'"-0x5"', b"done"])
def test_a_changed_result_or_name_is_refused(saved, target):
    assert target in saved.read_bytes()
    saved.write_bytes(saved.read_bytes().replace(target, target[:-2] + b"7" + target[-1:]))
    assert_refused(saved, "is damaged")


def test_a_damaged_header_is_not_taken_for_a_read_only_file(saved):
    saved.write_bytes(saved.read_bytes().replace(b"\1\1", b"\5\1", 1))
    assert_refused(saved, "is damaged")


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.99])
def test_a_truncated_file_is_refused(saved, kept):
    saved.write_bytes(saved.read_bytes()[: int(kept * saved.stat().st_size)])
    assert_refused(saved, "is damaged")


@pytest.mark.parametrize("flips", [400, pytest.param(5000, marks=pytest.mark.slow)])
def test_a_flipped_bit_is_refused_or_harmless(saved, flips):
    chance, original, refusals = random.Random(1), saved.read_bytes(), 0
    for _ in range(flips):
        # The structure sits at both ends of each page.
        place = chance.randrange(len(original) // PAGE_BYTES) * PAGE_BYTES + int(
            chance.gauss(0, 150)
        )
        damaged = bytearray(original)
        damaged[place] ^= 1 << chance.randrange(8)
        saved.write_bytes(damaged)
        try:
            with closing(Store(saved, "Question")) as opened:
                assert_holds_what_was_saved(opened)
        except ValueError as error:
            assert "left as it is" in str(error)  # noqa: PT017
            assert saved.read_bytes() == damaged
            refusals += 1
    assert refusals > flips / 10


def test_a_second_run_in_this_process_neither_gets_in_nor_unlocks_the_file(saved):
    with closing(Store(saved, "Question")):
        with pytest.raises(OSError, match="another run is using"):
            run_jobs("Question", toys.constants(1), Settings(checkpoint=saved))
        _, errors = toys.start(1, 1, 1, 0, "--checkpoint", saved).communicate()
        assert "another run is using" in errors
    with closing(Store(saved, "Question")) as opened:
        assert_holds_what_was_saved(opened)


def test_a_full_disk_keeps_what_was_saved_and_saving_resumes_later(saved):
    with closing(Store(saved, "Question")) as opened:
        opened._ask(f"PRAGMA max_page_count = {saved.stat().st_size // PAGE_BYTES + 20}")
        with pytest.raises(OSError, match="disk is full"):
            opened.add_results({"half": [10**100] * 50_000})
        assert_holds_what_was_saved(opened)
        opened.add_results({"half": [1]})
    with closing(Store(saved, "Question")) as opened:
        assert opened.results == RESULTS | {"half": [1]}


def test_a_run_goes_on_when_the_disk_has_no_room(path, monkeypatch, caplog):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    jobs, expected = toys.tallies(2, 10, 5, 0)
    assert run_jobs("Question", jobs, Settings(checkpoint=path)) == expected
    assert caplog.text.count("No space left") == 1


def test_without_a_state_folder_a_run_goes_on_and_says_so(path, monkeypatch, caplog):
    path.touch()
    monkeypatch.setenv("SQUARUS_STATE_DIR", str(path / "state"))
    jobs, expected = toys.tallies(2, 10, 5, 0)
    assert run_jobs("Question", jobs, Settings()) == expected
    assert caplog.text.count("Can't save progress") == 1


def test_a_named_checkpoint_that_cannot_be_made_is_refused_at_the_start(path):
    with pytest.raises(FileNotFoundError):
        run_jobs("Question", [Job("a", toys.fail, 1, 0)], Settings(checkpoint=path / "no" / "file"))
