"""What holds for the output of every command."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from squarus.formats.files import replacing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a shell, links and /dev")
SQUARUS = [sys.executable, "-m", "squarus"]


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


def shell(words):
    return subprocess.run(f"{shlex.join(SQUARUS)} {words}", shell=True, capture_output=True)


@pytest.mark.parametrize("command", ["maze", "census", "cut", "unique", "draw"])
@pytest.mark.parametrize("output", ["in.txt", "./in.txt", "link.txt", "twin.txt"])
def test_an_output_that_is_an_input_is_refused(run, command, output):
    text = "RL\n" if command == "maze" else "##\n##\n"
    Path("in.txt").write_text(text)
    Path("link.txt").symlink_to("in.txt")
    Path("twin.txt").hardlink_to("in.txt")
    result = run(command, "in.txt", "-o", output)
    assert (result.exit_code, Path(output).read_text()) == (2, text)
    assert "also an input" in result.stderr


def test_standard_input_counts_as_an_input():
    Path("in.txt").write_text("RL\n")
    assert shell("maze - -o in.txt < in.txt").returncode == 2
    assert Path("in.txt").read_text() == "RL\n"


def test_a_title_is_no_input(run):
    for _ in range(2):
        assert run("draw", "##", "--title", "a.svg", "-o", "a.svg").exit_code == 0


@pytest.mark.parametrize("ending", ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/5 5>>"])
def test_a_log_is_appended_to(ending):
    Path("log").write_text("earlier\n")
    assert shell(f"list 2 --format key -o {ending} log").returncode == 0
    assert Path("log").read_text() == "earlier\n1x2-c\n"


@pytest.mark.parametrize("number", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_draft(number):
    number = getattr(signal, number)
    Path("all.keys").write_text("earlier")
    command = [*SQUARUS, "list", "30", "-o", "all.keys"]
    job = subprocess.Popen(command, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    try:
        while job.poll() is None and not list(Path().glob(".squarus-*")):
            time.sleep(0.01)
        job.send_signal(number)
        assert job.wait(120) == 128 + number
    finally:
        job.kill()
    assert [path.read_text() for path in Path().iterdir()] == ["earlier"]


def test_a_file_is_synced_before_it_replaces_another(monkeypatch):
    path, synced = Path("a.txt"), []
    path.write_text("old")
    monkeypatch.setattr(
        os, "fsync", lambda file: synced.append((os.fstat(file).st_size, path.read_text()))
    )
    with replacing(path) as draft:
        draft.write_text("longer")
    assert (synced, path.read_text()) == ([(6, "old")], "longer")


@pytest.mark.filterwarnings("ignore:.*geotransform")
def test_gdal_shows_the_new_values_of_a_replaced_raster(run):
    rasterio = pytest.importorskip("rasterio")
    run("maze", "/".join(["R" * 8] * 8), "-o", "fate.tif")
    with rasterio.Env(TIFF_USE_OVR=True), rasterio.open("fate.tif", "r+") as raster:
        raster.build_overviews([2])
    with rasterio.open("fate.tif") as raster:
        assert raster.stats()[0].max == 1
    assert len(list(Path().iterdir())) == 3
    run("maze", "/".join(["RL" * 4] * 8), "-o", "fate.tif")
    with rasterio.open("fate.tif") as raster:
        assert np.all(raster.read(1, out_shape=(4, 4)) == 3)
        assert raster.stats()[0].max == 3


def test_a_failed_write_keeps_the_sidecars():
    Path("a.tif.ovr").touch()
    with pytest.raises(KeyError), replacing(Path("a.tif")):
        raise KeyError
    assert [path.name for path in Path().iterdir()] == ["a.tif.ovr"]


@pytest.mark.parametrize(
    "words",
    [
        ["unique", "{}.json", "b.txt"],
        ["unique", "{}.json", "b.txt", "--format", "csv"],
        ["census", "{}.json", "b.txt"],
        ["key", "{}.missing"],
        ["draw", "b.txt", "-o", "{}.doc"],
        ["list", "3", "{}"],
    ],
)
def test_control_characters_are_spelled_out(run, words):
    name = "a\x1b]0;title\x07\x9b\r"
    Path(f"{name}.json").write_text(json.dumps({name: [[1, 1]], "other": [[1]]}))
    Path("b.txt").write_text("#\n")
    printed = run(*(word.format(name) for word in words)).output
    assert r"a\x1b]0;title\x07\x9b\r" in printed
    assert printed.replace("\n", "").isprintable()


@pytest.mark.parametrize("encoding", ["ascii", "utf-8:strict"])
def test_no_name_stops_a_report(run, encoding, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", encoding)
    Path(os.fsdecode(b"caf\xe9.txt")).write_text("##\n")
    Path("形.json").write_text('{"\\ud800": [[1]], "b": [[1, 1, 1]]}')
    done = shell("unique *.txt *.json")
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"caf\udce9" in done.stdout
    assert run("unique", *Path().iterdir(), "-o", "report.csv").exit_code == 0
    assert "形" in Path("report.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("key - <&-", b"is closed"),
        ("count <&-", b"is closed"),
        ("count 3 >&-", b"is closed"),
        ("list 3 >&-", b"is closed"),
        ("--help >&-", b"is closed"),
        ("same '#' '##' > /dev/full", b"No space left"),
        ("census '#' > /dev/full", b"No space left"),
    ],
)
def test_a_stream_that_fails_gets_one_line(words, cause):
    done = shell(words)
    assert done.returncode == 2
    assert cause in done.stderr.splitlines()[-1]
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    "words", ["count 26", "cut 16x16", "tile 16x16 dominoes --copies any --count"]
)
def test_a_count_that_is_not_written_keeps_its_checkpoint(words):
    words += " --checkpoint saved"
    assert shell(f"{words} > /dev/full").returncode == 2
    assert Path("saved").exists()
    assert shell(words).returncode == 0
    assert not Path("saved").exists()


def test_streams_that_are_not_needed_may_be_closed():
    assert shell("list 2 -o a.keys <&- >&- 2>&-").returncode == 0
    assert Path("a.keys").read_text() == "1x2-c\n"


@pytest.mark.parametrize(
    "words",
    ["list 3 -o loop.txt", "key loop.txt", "maze loop.txt", "count 20 --checkpoint loop.txt"],
)
def test_a_loop_of_links_is_named(run, words):
    Path("loop.txt").symlink_to("loop.txt")
    result = run(*words.split())
    assert result.exit_code == 2
    assert "loop.txt: Too many levels" in result.stderr
