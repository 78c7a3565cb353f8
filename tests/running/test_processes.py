"""Whole processes that are killed, interrupted, or short of disk."""

import os
import random
import signal
import sys
from itertools import pairwise

import pytest

from squarus.running.checkpoint import state_folder
from tests.running import toys

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
ENDLESS = (2, 1000, 100_000, 0.01)


@pytest.fixture(autouse=True)
def _save_at_every_chance(monkeypatch):
    monkeypatch.setenv("SQUARUS_SAVE_SECONDS", "0")


@pytest.fixture
def start():
    processes = []

    def started(*arguments, **options):
        processes.append(toys.start(*arguments, **options))
        assert processes[-1].stdout.readline() == "started\n"
        return processes[-1]

    yield started
    for process in processes:
        process.kill()
        process.communicate()


def wait_for_snapshot(path):
    toys.wait_for(lambda: list(path.parent.glob("*.pieces/*.npz")))


@pytest.mark.parametrize("kills", [8, pytest.param(100, marks=pytest.mark.slow)])
def test_runs_killed_at_random_moments_end_with_the_right_answer(start, tmp_path, kills):
    chance, path = random.Random(7), tmp_path / "run"

    def attempt():
        return start(3, 300_000, 8, 0, "--threads", chance.randint(1, 3), "--checkpoint", path)

    assert toys.kill_repeatedly(attempt, path, kills, chance) == {"right\n"}
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("memory", [toys.NO_ROOM, "1G"], ids=["spilling", "in memory"])
@pytest.mark.parametrize("kills", [3, pytest.param(40, marks=pytest.mark.slow)])
def test_a_phased_job_killed_at_random_moments_loses_no_phase(start, tmp_path, memory, kills):
    chance, path, log = random.Random(5), tmp_path / "saved" / "run", tmp_path / "levels"
    path.parent.mkdir()

    def attempt():
        options = "--threads", chance.randint(1, 3), "--memory", memory, "--checkpoint", path
        return start(0, 60_000, 20, 0.003, "--ring", log, *options)

    assert toys.kill_repeatedly(attempt, path, kills, chance) == {"right\n"}
    # No block is of a lower level than one that had begun, unless the count had ended.
    assert all(b >= a or a == 20 for a, b in pairwise(toys.levels_in(log)))
    assert not list(path.parent.iterdir())


def test_ctrl_c_says_where_the_progress_is(start, tmp_path):
    process = start(*ENDLESS, "--checkpoint", tmp_path / "run")
    wait_for_snapshot(tmp_path / "run")
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate(timeout=toys.PATIENCE)
    assert (process.returncode, output) == (130, "")
    assert errors.startswith(f"Progress is saved in {tmp_path / 'run'}.")
    assert errors.endswith("Stopped.\n")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["run", "run.pieces"]


def test_a_second_run_on_a_named_checkpoint_is_refused(start, tmp_path):
    first = start(*ENDLESS, "--checkpoint", tmp_path / "run")
    wait_for_snapshot(tmp_path / "run")
    second = start(*ENDLESS, "--checkpoint", tmp_path / "run")
    assert "another run is using this checkpoint" in second.communicate()[1]
    assert (first.poll(), second.returncode) == (None, 2)


def test_a_second_run_on_the_default_checkpoint_goes_on_without_it(start):
    start(*ENDLESS)
    [path] = toys.wait_for(lambda: list(state_folder().glob("*.checkpoint")))
    wait_for_snapshot(path)
    output, errors = start(2, 10, 3, 0).communicate()
    assert output == "right\n"
    assert "another run is using this checkpoint" in errors
    assert path.exists()


@pytest.mark.parametrize("room", [0, 1 << 18])
def test_a_run_whose_writes_fail_still_gives_the_right_answer(start, room):
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    output, errors = start(2, 50_000, 10, 0, preexec_fn=limit_files).communicate()
    assert output == "right\n"
    assert errors.count("Can't save progress") == 1
    assert not list(state_folder().iterdir())


def test_a_terminal_gets_a_bar_and_its_cursor_back(start):
    screen, terminal = os.openpty()
    process = start(*ENDLESS, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    while b" left" not in shown:
        shown += os.read(screen, 4096)
    process.send_signal(signal.SIGINT)
    while b"Stopped." not in shown:
        shown += os.read(screen, 4096)
    os.close(screen)
    hide_cursor, show_cursor = b"\x1b[?25l", b"\x1b[?25h"
    assert b"Toy" in shown
    assert shown.rindex(show_cursor) > shown.rindex(hide_cursor)


def test_the_estimate_runs_nothing():
    output, errors = toys.start(600, 1, 10**9, 1, "--estimate", "--threads", 2).communicate()
    assert output.startswith("Time:   5 minutes\nMemory: ")
    assert not errors


def test_a_mistyped_command_gets_a_suggestion(run):
    assert "Did you mean 'count'?" in run("cuont").stderr


def test_a_bad_option_is_refused_before_the_prompt(run):
    refused = run("count", "--memory", "lots", input="q\n")
    assert refused.exit_code == 2
    assert "such as 512M" in refused.stderr
