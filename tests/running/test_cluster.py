"""A real Dask scheduler and real worker processes, on loopback."""

import json
import logging
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from unittest.mock import ANY

import distributed
import psutil
import pytest

import squarus as sq
from squarus.running import cluster, tasks
from squarus.running.checkpoint import state_folder
from squarus.running.folder import Folder
from squarus.running.jobs import Job
from squarus.running.progress import watching
from squarus.running.runner import Settings, run_jobs
from squarus.running.settings import LIBRARY_BYTES
from tests.published import column
from tests.running import toys


class Loopback:
    def __init__(self, folder, cleanup, protocol):
        self.folder, self.cleanup, self.workers = folder, cleanup, []
        file = folder / "scheduler.json"
        hidden = "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        self.private = "--host", f"{protocol}://127.0.0.1", *hidden, "--scheduler-file", str(file)
        self.scheduler = self._start("scheduler", "--port", "0")
        toys.wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def _start(self, program, *arguments):
        words = [sys.executable, "-m", f"distributed.cli.dask_{program}", *self.private, *arguments]
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join([str(toys.ROOT), *sys.path]),
            "SQUARUS_SAVE_SECONDS": "0.05",
        }
        log = self.cleanup.enter_context((self.folder / "log").open("a"))
        process = subprocess.Popen(words, env=environment, cwd=self.folder, stderr=log)
        self.cleanup.callback(process.wait)
        self.cleanup.callback(process.kill)
        return process

    def add_worker(self, *options):
        options = "--no-nanny", "--nthreads", "1", "--memory-limit", "2GiB", *options
        self.workers.append(self._start("worker", *options))

    def grow_to(self, workers):
        for _ in range(workers - len(cluster.survey(self.address))):
            self.add_worker()
        toys.wait_for(lambda: len(cluster.survey(self.address)) == workers)


@contextmanager
def loopback(folder, protocol="tcp"):
    with ExitStack() as cleanup:
        yield Loopback(folder, cleanup, protocol)


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with loopback(tmp_path_factory.mktemp("dask")) as started:
        started.add_worker()
        yield started


@pytest.fixture(autouse=True)
def _allow_for_a_busy_machine(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", toys.PATIENCE / 2)


def gated_jobs(folder, count):
    return [Job(f"gated {n}", partial(toys.gated, folder), 10, 0) for n in range(count)]


def running_in(folder):
    return [int(sign.name.split("-")[1]) for sign in folder.glob("running-*")]


def test_settings_describe_the_cluster(dask):
    dask.grow_to(2)
    settings = Settings(cluster=dask.address)
    assert settings.survey().workers == 2
    assert settings.job_memory() == int(0.8 * 2**31) - LIBRARY_BYTES
    capped = Settings(cluster=dask.address, memory="1G", threads=1)
    assert (capped.survey().workers, capped.survey().share) == (1, 2**30 - LIBRARY_BYTES)
    with pytest.raises(ValueError, match=r"only 1\.6 GiB a worker may use"):
        run_jobs("Huge", toys.constants(1, memory=2**32), settings)


def test_thousands_of_jobs_each_count_once(dask):
    results = run_jobs("Many", toys.constants(2000, 0.001), Settings(cluster=dask.address))
    assert list(results.values()) == [[n] for n in range(2000)]


def test_a_lost_workers_job_resumes_from_its_snapshot_on_another(dask, tmp_path):
    dask.grow_to(2)
    with ThreadPoolExecutor() as caller:
        run = caller.submit(
            run_jobs, "Lost", gated_jobs(tmp_path, 2), Settings(cluster=dask.address)
        )
        try:
            toys.wait_for(lambda: len(running_in(tmp_path)) == 2)
            os.kill(running_in(tmp_path)[0], signal.SIGKILL)
        finally:
            (tmp_path / "open").touch()
        assert sorted(run.result().values()) == [[False], [True]]
    assert not list(state_folder().iterdir())


@pytest.mark.slow
def test_a_count_that_loses_a_worker_gives_the_published_value(dask):
    dask.grow_to(2)
    sq.count(38, "fixed")  # Compiles once, for both workers.
    victims = [worker for worker in dask.workers if worker.poll() is None][:1]

    def kill_once_under_way(fraction):
        if fraction > 0.2 and victims:
            victims.pop().kill()

    with watching(lambda _: nullcontext(kill_once_under_way)):
        assert sq.count(44, "fixed", cluster=dask.address) == column("polyominoes", "fixed")[44]
    assert not victims


@pytest.mark.parametrize("save_seconds", ["0.1", "1000"], ids=["saving", "never saving"])
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 6))]
)
def test_a_worker_lost_at_a_random_moment_changes_no_count(dask, monkeypatch, seed, save_seconds):
    monkeypatch.setenv("SQUARUS_SAVE_SECONDS", save_seconds)
    dask.grow_to(2)
    ring, chance = toys.Ring(100_000, 8, 0.01), random.Random(f"{seed} {save_seconds}")
    victims = [chance.choice([worker for worker in dask.workers if worker.poll() is None])]
    moment = chance.uniform(0.1, 0.7)

    def kill(fraction):
        if fraction > moment and victims:
            time.sleep(chance.uniform(0, 0.03))
            victims.pop().kill()

    with watching(lambda _: nullcontext(kill)):
        results = run_jobs("Lost", [ring.job()], Settings(cluster=dask.address))
    assert (results, victims) == ({"ring": ring.answer()}, [])
    assert not list(state_folder().iterdir())


@pytest.mark.parametrize("save_seconds", ["0", "1000"], ids=["saving", "never saving"])
def test_pieces_never_pass_through_the_client(dask, monkeypatch, save_seconds):
    from distributed.comm import tcp

    monkeypatch.setenv("SQUARUS_SAVE_SECONDS", save_seconds)
    dask.grow_to(2)
    ring, traffic = toys.Ring(400_000, 3), []

    async def sending(*arguments, real=tcp.to_frames, **options):
        frames = await real(*arguments, **options)
        traffic.extend(memoryview(frame).nbytes for frame in frames)
        return frames

    async def receiving(frames, real=tcp.from_frames, **options):
        traffic.extend(memoryview(frame).nbytes for frame in frames)
        return await real(frames, **options)

    monkeypatch.setattr(tcp, "to_frames", sending)
    monkeypatch.setattr(tcp, "from_frames", receiving)
    assert run_jobs("Far", [ring.job()], Settings(cluster=dask.address)) == {"ring": ring.answer()}
    assert 0 < sum(traffic) < ring.job().peak_bytes / 8


def note_process(folder, level, pieces):
    (folder / f"{level}-{os.getpid()}").touch()


def test_one_phased_job_spreads_over_the_workers(dask, tmp_path):
    dask.grow_to(2)
    ring = toys.Ring(400_000, 4, on_block=partial(note_process, tmp_path))
    assert run_jobs("Wide", [ring.job()], Settings(cluster=dask.address)) == {"ring": ring.answer()}
    assert [len(list(tmp_path.glob(f"{level}-*"))) for level in (2, 3)] == [2, 2]


def flip_bits(dask_worker):
    """On a worker: damage the parcels that it holds, as a bad disk might when Dask spills them."""
    arrays = [array for _, held in dask_worker.data.values() for array in held if array is not None]
    for array in {id(array): array for array in arrays if array.flags.writeable}.values():
        array[8::1600] += 1


def test_a_piece_damaged_on_a_worker_is_counted_again(dask, caplog):
    dask.grow_to(2)
    ring = toys.Ring(100_000, 8, 0.02)
    with distributed.Client(dask.address, set_as_default=False) as client:

        def damage(fraction):
            if fraction > 0.2 and not caplog.text:
                client.run(flip_bits)

        with watching(lambda _: nullcontext(damage)):
            results = run_jobs("Spoilt", [ring.job()], Settings(cluster=dask.address))
    assert results == {"ring": ring.answer()}
    assert "A piece on a worker is damaged" in caplog.text


def lose_sight_of_folders(is_blind):
    """On a worker: look for the checkpoint's folder where another machine would, in vain."""
    if is_blind:
        tasks._RemoteFiles.__init__ = lambda files, folder: setattr(
            files, "folder", Folder(folder.path / "on another machine")
        )
    else:
        tasks._RemoteFiles.__init__ = lambda files, folder: setattr(files, "folder", folder)


@pytest.mark.parametrize("blind", [1, 2])
@pytest.mark.parametrize("resumes", [False, True])
def test_workers_that_do_not_share_the_folder_still_count(
    dask, monkeypatch, caplog, blind, resumes
):
    monkeypatch.setenv("SQUARUS_SAVE_SECONDS", "0")
    dask.grow_to(2)
    ring = toys.Ring(100_000, 4, 0.02)
    if resumes:
        with pytest.raises(ZeroDivisionError):
            run_jobs("Apart", [ring.watched(lambda level, _: 1 / (level - 2)).job()], Settings())
    jobs, expected = toys.tallies(2, 10, 5, 0.02)
    with distributed.Client(dask.address, set_as_default=False) as client:
        client.run(lose_sight_of_folders, True, workers=list(client.nthreads())[:blind])
        try:
            results = run_jobs("Apart", [ring.job(), *jobs], Settings(cluster=dask.address))
        finally:
            client.run(lose_sight_of_folders, False)
    assert results == expected | {"ring": ring.answer()}
    assert blind == 1 or "A worker can't see" in caplog.text
    assert not list(state_folder().iterdir())


@pytest.mark.slow
def test_a_count_runs_on_workers_too_small_for_its_largest_level(tmp_path, monkeypatch):
    monkeypatch.setenv("SQUARUS_SAVE_SECONDS", "100000")
    limit, flood = 500 << 20, toys.Flood(520 << 20)
    with loopback(tmp_path) as dask:
        for _ in range(2):
            dask.add_worker("--memory-limit", str(limit), "--local-directory", str(tmp_path))
        toys.wait_for(lambda: len(cluster.survey(dask.address)) == 2)
        processes, peaks = [psutil.Process(worker.pid) for worker in dask.workers], []

        def measure(_):
            peaks.extend(process.memory_info().rss for process in processes)

        with watching(lambda _: nullcontext(measure)):
            results = run_jobs("Large", [flood.job()], Settings(cluster=dask.address))
    assert results == {"flood": [flood.size]}
    assert max(peaks) < limit


def test_a_cut_is_counted_and_checked_on_the_cluster(run, dask):
    counted = run("cut", "10x10", "--kind", "free", "--double-check", "--cluster", dask.address)
    assert counted.stdout == f"{column('cuts', 'halves')[10]}\n"


def test_progress_comes_back_and_ctrl_c_frees_the_workers(dask, tmp_path):
    def interrupt_half_way(fraction):
        if fraction == 0.5:
            raise KeyboardInterrupt

    settings = Settings(cluster=dask.address)
    with watching(lambda _: nullcontext(interrupt_half_way)), pytest.raises(KeyboardInterrupt):
        run_jobs("Stopped", gated_jobs(tmp_path, 1), settings)
    toys.wait_for(lambda: not running_in(tmp_path))
    (tmp_path / "open").touch()
    assert run_jobs("Stopped", gated_jobs(tmp_path, 1), settings) == {"gated 0": [True]}


def test_a_jobs_error_comes_back(dask):
    with pytest.raises(ZeroDivisionError, match="always fails"):
        run_jobs("Failing", [Job("fails", toys.fail, 1, 0)], Settings(cluster=dask.address))


@pytest.mark.parametrize("checker", [cluster, tasks], ids=["at the start", "joining later"])
def test_a_worker_with_another_version_is_refused(dask, monkeypatch, checker):
    monkeypatch.setattr(checker, "exact_version", lambda: "9.9")
    with pytest.raises(ValueError, match=r"a worker has Squarus .*, but this is 9\.9"):
        run_jobs("Mixed", toys.constants(1), Settings(cluster=dask.address))


def test_nothing_listens_beyond_loopback(dask):
    listening = {
        connection.laddr.ip
        for process in (psutil.Process(), *psutil.Process().children())
        if process.status() != psutil.STATUS_ZOMBIE
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening == {"127.0.0.1"}


@pytest.mark.slow
def test_a_run_waits_for_its_first_worker_and_reports_a_lost_scheduler(tmp_path, caplog):
    caplog.set_level(logging.INFO, "squarus")
    with loopback(tmp_path) as dask, ThreadPoolExecutor() as caller:
        run = caller.submit(
            run_jobs, "Lost", gated_jobs(tmp_path, 1), Settings(cluster=dask.address)
        )
        toys.wait_for(lambda: "Waiting for a worker" in caplog.text)
        dask.add_worker()
        toys.wait_for(lambda: running_in(tmp_path))
        dask.scheduler.kill()
        with pytest.raises(ConnectionError, match="lost the Dask scheduler"):
            run.result(toys.PATIENCE)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_tls_admits_only_those_with_the_key(tmp_path, monkeypatch):
    pem = tmp_path / "cluster.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=squarus -days 90"
    subprocess.run([*request.split(), "-keyout", pem, "-out", pem], check=True)
    prefix = "DASK_DISTRIBUTED__COMM__"
    monkeypatch.setenv(f"{prefix}REQUIRE_ENCRYPTION", "True")
    for name in ("CA_FILE", "SCHEDULER__CERT", "WORKER__CERT", "CLIENT__CERT"):
        monkeypatch.setenv(f"{prefix}TLS__{name}", str(pem))
    with loopback(tmp_path, "tls") as dask:
        dask.add_worker()
        arguments = 3, 10, 3, 0, "--cluster", dask.address
        assert toys.start(*arguments).communicate() == ("started\nright\n", ANY)
        monkeypatch.delenv(f"{prefix}TLS__CLIENT__CERT")
        keyless = toys.start(*arguments)
        assert "TLS" in keyless.communicate()[1]
        assert keyless.returncode == 2


@pytest.mark.slow
@pytest.mark.parametrize("program", ["scheduler", "worker"])
def test_a_machine_without_squarus_is_named(tmp_path, program):
    # Python looks in the working folder first.
    empty = tmp_path / "squarus.py"
    if program == "scheduler":
        empty.touch()
    with loopback(tmp_path) as dask:
        if program == "worker":
            with distributed.Client(dask.address, set_as_default=False) as client:
                client.run_on_scheduler(cluster._is_installed)
        empty.touch()
        dask.add_worker()
        with pytest.raises(ValueError, match=f"the {program} at .* doesn't have Squarus"):
            cluster.survey(dask.address)


def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ConnectionError, match=f"no Dask scheduler answers at {address}"):
            run_jobs("Alone", toys.constants(1, 0.001), Settings(cluster=address))


@pytest.mark.parametrize("address", ["127.0.0.1", "pigeon://127.0.0.1:1", "127.0.0.1:port"])
def test_a_bad_address(address):
    with pytest.raises(ValueError, match="can't connect to the cluster"):
        Settings(cluster=address).survey()


def test_a_missing_extra():
    program = (
        "import sys, squarus.__main__ as command; sys.modules['distributed'] = None; command.main()"
    )
    arguments = "count", "5", "--cluster", "tcp://127.0.0.1:1"
    ended = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True)
    assert ended.returncode == 2
    assert b"squarus[cluster]" in ended.stderr
