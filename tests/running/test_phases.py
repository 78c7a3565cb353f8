"""Phased jobs in this process: spilling, saving, and getting over damage and full disks."""

import errno
import itertools
import os
import random
import shutil
import subprocess
import threading
import weakref
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest

import squarus as sq
from squarus.frontier import sweep
from squarus.running import capacity, drivers, parcels, rounds
from squarus.running.blocks import run_in_memory
from squarus.running.checkpoint import state_folder
from squarus.running.folder import DamageError, Folder
from squarus.running.runner import Settings, estimate, run_jobs
from tests.published import column
from tests.running import toys

RING = toys.Ring(60_000, 6)
RIGHT = {"ring": RING.answer()}


@pytest.fixture
def saving(monkeypatch):
    monkeypatch.setenv("SQUARUS_SAVE_SECONDS", "0")


@pytest.fixture
def tiny_blocks(monkeypatch):
    monkeypatch.setattr(capacity, "LEAST_BLOCK_BYTES", 8000)
    monkeypatch.setattr(capacity, "USUAL_BLOCK_BYTES", 8000)
    monkeypatch.setattr(rounds, "LEAST_SHARED_BYTES", 2000)
    monkeypatch.setattr(parcels, "LEAST_PARCEL_BYTES", 2000)


@pytest.fixture
def no_room(monkeypatch):
    monkeypatch.setattr(capacity.Capacity, "room", lambda *_: 0)


def count(ring=RING, **options):
    return run_jobs("Ring", [ring.job()], Settings(**options))


def stop_at(level, ring=RING, **options):
    with pytest.raises(ZeroDivisionError):
        count(ring.watched(lambda reached, _: 1 / (reached - level)), **options)


def first_level_on_resuming(ring=RING, **options):
    levels = []
    watched = ring.watched(lambda level, _: levels.append(level))
    assert count(watched, **options) == {"ring": ring.answer()}
    assert not list(state_folder().iterdir())
    return min(levels)


def files_in(folder, ending="pieces"):
    return sorted(folder.glob(f"*.pieces/*.{ending}"))


def spoil(file, chance):
    data = bytearray(file.read_bytes())
    # The first and last bytes of a snapshot say nothing that matters.
    place = chance.randrange(len(data)) if file.suffix == ".pieces" else len(data) // 2
    data[place] ^= 1 << chance.randrange(8)
    if (way := chance.choice(["flipped", "cut short", "missing"])) == "missing":
        file.unlink()
    else:
        file.write_bytes(data if way == "flipped" else data[:place])


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("memory", [toys.NO_ROOM, toys.NO_ROOM + 600_000, "1G"])
def test_any_threads_and_memory_give_one_count(threads, memory):
    assert count(threads=threads, memory=memory) == RIGHT == {"ring": run_in_memory(RING.job())}
    assert not list(state_folder().iterdir())


@pytest.mark.parametrize(("memory", "spills"), [(toys.NO_ROOM, True), ("1G", False)])
def test_pieces_go_to_the_scratch_folder_only_if_they_must(tmp_path, memory, spills):
    seen = []
    ring = RING.watched(lambda *_: seen.extend(files_in(tmp_path)))
    assert count(ring, memory=memory, scratch=tmp_path) == RIGHT
    assert bool(seen) == spills == bool(estimate([RING.job()], Settings(memory=memory)).disk)
    assert not [*tmp_path.iterdir(), *state_folder().iterdir()]


def test_without_a_state_folder_pieces_still_spill(tmp_path, monkeypatch):
    monkeypatch.setenv("SQUARUS_STATE_DIR", os.devnull + "/state")
    assert count(memory=toys.NO_ROOM, scratch=tmp_path) == RIGHT
    stop_at(3, memory=toys.NO_ROOM, scratch=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_count_that_the_disk_cannot_hold_is_refused_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=500_000))
    ring = RING.watched(lambda *_: toys.fail(None))
    with pytest.raises(ValueError, match=r"with 1.4 MiB of disk, but .* has only 488 KiB free"):
        count(ring, memory=toys.NO_ROOM, scratch=tmp_path)
    assert not estimate([ring.job()], Settings(memory=toys.NO_ROOM)).fits
    assert count(memory="1G") == RIGHT


@pytest.mark.usefixtures("tiny_blocks", "no_room")
def test_a_short_disk_holds_little_more_than_the_pieces(tmp_path, monkeypatch):
    """Here every piece is of one level, which is the worst case."""
    ring, sizes = toys.Ring(400_000, 4), []
    disk = int(1.5 * ring.job().peak_bytes)

    def used():
        return sum(file.stat().st_size for file in files_in(tmp_path))

    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=disk - used()))
    monkeypatch.setattr(rounds, "LEAST_BLOCKS_A_WORKER_A_ROUND", 4)
    monkeypatch.setattr(drivers, "WORK_TO_QUICK_SAVING", 10**6)
    monkeypatch.setattr(
        Folder,
        "remove_parcels",
        lambda *how, real=Folder.remove_parcels: sizes.append(used()) or real(*how),
    )
    assert count(ring, threads=1, scratch=tmp_path) == {"ring": ring.answer()}
    assert ring.job().peak_bytes <= max(sizes) <= disk


@pytest.mark.usefixtures("saving")
@pytest.mark.parametrize("before", [toys.NO_ROOM, "1G"])
@pytest.mark.parametrize("after", [toys.NO_ROOM, "1G"])
def test_a_job_resumes_at_its_phase_under_other_settings(before, after):
    stop_at(4, memory=before, threads=3)
    assert first_level_on_resuming(memory=after, threads=1) == 4


def test_a_job_whose_pieces_are_on_disk_anyway_saves_every_phase(monkeypatch):
    monkeypatch.setattr(drivers, "WORK_TO_QUICK_SAVING", 0)
    stop_at(4, memory=toys.NO_ROOM)
    assert first_level_on_resuming() == 4


@pytest.mark.usefixtures("saving")
def test_saved_pieces_follow_the_scratch_folder(tmp_path):
    for level, name in ((2, "first"), (4, "second")):
        (tmp_path / name).mkdir()
        stop_at(level, scratch=tmp_path / name)
    assert files_in(tmp_path / "second")
    assert first_level_on_resuming() == 4
    assert not list(tmp_path.glob("*/*"))


@pytest.mark.usefixtures("saving")
def test_a_snapshot_with_another_layout_is_not_used(caplog):
    stop_at(4)
    assert first_level_on_resuming(replace(RING, stride=8)) == 0
    assert "saved with other steps" in caplog.text


@pytest.mark.usefixtures("saving")
@pytest.mark.parametrize("ending", ["pieces", "npz"])
@pytest.mark.parametrize("seed", range(6))
def test_one_damaged_file_of_a_checkpoint_costs_one_save_at_most(ending, seed):
    chance = random.Random(seed)
    stop_at(4)
    spoil(chance.choice(files_in(state_folder(), ending)), chance)
    assert first_level_on_resuming() >= 3


@pytest.mark.parametrize("save_seconds", ["0", "1000"])
@pytest.mark.parametrize("seed", range(6))
def test_pieces_damaged_at_a_random_moment_are_counted_again(
    monkeypatch, caplog, seed, save_seconds
):
    monkeypatch.setenv("SQUARUS_SAVE_SECONDS", save_seconds)
    chance, blocks = random.Random(seed), itertools.count()
    moment = chance.randrange(1, 15)

    def damage(*_):
        if next(blocks) == moment:
            for file in files_in(state_folder()):
                spoil(file, chance)

    assert count(RING.watched(damage), memory=toys.NO_ROOM, threads=1) == RIGHT
    assert "counted again" in caplog.text
    assert not list(state_folder().iterdir())


def test_a_disk_that_damages_everything_ends_the_run(monkeypatch):
    monkeypatch.setattr(Folder, "read", lambda *how, real=Folder.read: ~real(*how))
    with pytest.raises(DamageError):
        count(memory=toys.NO_ROOM)


@pytest.mark.usefixtures("saving")
@pytest.mark.parametrize("memory", [toys.NO_ROOM, "1G"], ids=["spilling", "saving"])
@pytest.mark.parametrize("seed", range(4))
def test_a_disk_that_fills_at_a_random_moment_loses_no_phase(monkeypatch, caplog, memory, seed):
    writes, moment, levels = itertools.count(), random.Random(seed).randrange(4, 14), []

    def then_full(arrays):
        yield arrays[0]
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def write(folder, job, arrays, real=Folder.write):
        return real(folder, job, arrays if next(writes) < moment else then_full(arrays))

    ring = replace(RING, levels=16).watched(lambda level, _: levels.append(level))
    with monkeypatch.context() as full:
        full.setattr(Folder, "write", write)
        if memory != toys.NO_ROOM:
            assert count(ring, memory=memory) == {"ring": ring.answer()}
            assert caplog.text.count("No space left") == 1
            return
        with pytest.raises(OSError, match="No space left"):
            count(ring, memory=memory)
    assert first_level_on_resuming(ring) == max(levels)


@pytest.mark.slow
@pytest.mark.parametrize("memory", [toys.NO_ROOM, "1G"], ids=["spilling", "saving"])
@pytest.mark.parametrize("seed", range(5))
def test_a_real_disk_that_another_program_fills(tmp_path, saving, memory, seed):
    mounting = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path]
    if not shutil.which("mount") or subprocess.run(mounting, capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    chance, blocks, levels = random.Random(seed), itertools.count(), []
    moment, options = chance.randrange(4, 12), {"memory": memory, "checkpoint": tmp_path / "run"}

    def fill(level, _):
        levels.append(level)
        if next(blocks) == moment:
            spare = chance.randrange(100_000)
            (tmp_path / "other").write_bytes(bytes(shutil.disk_usage(tmp_path).free - spare))

    try:
        if memory == toys.NO_ROOM:
            with pytest.raises(OSError, match="No space left"):
                count(RING.watched(fill), **options)
            (tmp_path / "other").unlink()
            assert first_level_on_resuming(**options) == max(levels)
        else:
            assert count(RING.watched(fill), **options) == RIGHT
        assert {file.name for file in tmp_path.iterdir()} <= {"other"}
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.usefixtures("tiny_blocks")
@pytest.mark.parametrize("way", ["one thread", "threads", "spilling", "saving", "processes"])
@pytest.mark.parametrize("kind", ["fixed", pytest.param("free", marks=pytest.mark.slow)])
def test_a_real_count_in_tiny_blocks(kind, way, request, monkeypatch):
    options = {"threads": 1 if way == "one thread" else 3}
    if way in ("spilling", "saving"):
        request.getfixturevalue("no_room" if way == "spilling" else "saving")
    if way == "processes":
        options["executor"] = ProcessPoolExecutor(2)
        request.addfinalizer(options["executor"].shutdown)
    size = 27 if way == "saving" else 30
    assert sq.count(size, kind, **options) == column("polyominoes", kind)[size]
    assert not list(state_folder().iterdir())


def test_a_block_that_outgrows_its_room_hands_the_rest_back(monkeypatch):
    handed_back, real = [], sweep._with_rest_handed_back
    monkeypatch.setattr(sweep, "_with_rest_handed_back", lambda c: handed_back.append(1) or real(c))
    for name, value in (("CHUNK_BYTES", 2000), ("MOST_GROWTH", 1), ("LEAST_OUTPUT_BYTES", 5000)):
        monkeypatch.setattr(sweep, name, value)
    assert sq.count(32, "fixed") == column("polyominoes", "fixed")[32]
    assert handed_back


def test_a_chunk_that_outgrows_its_layers_is_cut_up(monkeypatch):
    cut, real = [], sweep.Sweep._cut_up
    monkeypatch.setattr(sweep.Sweep, "_cut_up", lambda *how: cut.append(real(*how)) or cut[-1])
    monkeypatch.setattr(sweep, "LEAST_STATES", 256)
    monkeypatch.setattr(sweep, "USUAL_STATES", 256)
    assert sq.count(34, "fixed") == column("polyominoes", "fixed")[34]
    assert any(cut)


def test_a_thread_that_outlives_a_count_lets_go_of_its_buffers(monkeypatch):
    monkeypatch.setattr(sweep, "KEPT_BYTES", 0)
    monkeypatch.setattr(sweep, "IDLE_SECONDS", 0.2)
    held = []

    def array(*how, real=sweep._Buffers.array):
        found = real(*how)
        held.append((threading.current_thread(), weakref.ref(found)))
        return found

    monkeypatch.setattr(sweep._Buffers, "array", array)
    with ThreadPoolExecutor(1) as pool:
        sq.count(28, "fixed", executor=pool)
        assert held
        toys.wait_for(lambda: all(array() is None for _, array in held))
        assert held[0][0].is_alive()


@pytest.mark.usefixtures("saving")
@pytest.mark.parametrize("leaves_link", [False, True])
def test_a_scratch_folder_that_was_moved_is_found(tmp_path, leaves_link):
    (tmp_path / "old").mkdir()
    stop_at(4, scratch=tmp_path / "old")
    (tmp_path / "old").rename(tmp_path / "new")
    if leaves_link:
        (tmp_path / "old").symlink_to("new")
    assert first_level_on_resuming(scratch=tmp_path / "new") == 4


@pytest.mark.usefixtures("saving")
def test_a_passing_failure_to_open_a_snapshot_loses_nothing(monkeypatch):
    def fail(*_):
        raise OSError(errno.ESTALE, "Stale file handle")

    stop_at(4)
    with monkeypatch.context() as patch:
        patch.setattr("numpy.load", fail)
        with pytest.raises(OSError, match="Stale"):
            count(checkpoint=next(state_folder().glob("*.checkpoint")))
    assert first_level_on_resuming() == 4


@pytest.mark.usefixtures("saving", "no_room")
def test_only_its_own_saved_pieces_count_as_room_on_disk(monkeypatch):
    (state_folder() / "other.pieces").mkdir()
    (state_folder() / "other.pieces" / "large.pieces").write_bytes(bytes(5_000_000))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(ValueError, match="has only 1000 bytes free"):
        count()
