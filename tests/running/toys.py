"""Jobs with obvious answers, and a command that runs them: python -m tests.running.toys."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from squarus.running.jobs import Job

ROOT = Path(__file__).parents[2]
PATIENCE = 300


def constant(value, context):
    return [value]


def fail(context):
    raise ZeroDivisionError("this job always fails")


def constants(count, seconds=1.0, memory=0):
    return [Job(f"constant {n}", partial(constant, n), seconds, memory) for n in range(count)]


def tally(size, steps, pause, context):
    """Add each step's number to every item: a step lost or done twice changes the sum."""
    state = context.restore() or {"step": np.zeros((), int), "sums": np.zeros(size, int)}
    for step in range(int(state["step"]), steps):
        state["sums"] += step
        state["step"] += 1
        time.sleep(pause)
        context.report((step + 1) / steps)
        context.save(lambda: state)
    return [int(state["sums"].sum())]


def tallies(count, size, steps, pause):
    """Return jobs, and what they must give."""
    jobs = [
        Job(f"tally {n}", partial(tally, size + n, steps, pause), 1.0, 8 * size)
        for n in range(count)
    ]
    return jobs, {job.name: [(size + n) * steps * (steps - 1) // 2] for n, job in enumerate(jobs)}


def gated(folder, context):
    """Save a snapshot, sign in, and wait for a file named `open`. Tell whether it resumed."""
    resumed = context.restore() is not None
    context.report(0.5)
    built = []
    while not built and os.getenv("SQUARUS_SAVE_SECONDS"):
        context.save(lambda: built.append(True) or {"mark": np.ones(1)})
    sign = folder / f"running-{os.getpid()}"
    sign.touch()
    try:
        while not (folder / "open").exists():
            context.report(0.5)
            time.sleep(0.01)
    finally:
        sign.unlink(missing_ok=True)
    return [resumed]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.005)
    return found


def kill_repeatedly(start_run, checkpoint, kills, chance):
    """Kill runs soon after they begin to save, let the last finish, and return what they print."""

    def last_change():
        with suppress(FileNotFoundError):
            return checkpoint.stat().st_mtime_ns
        return None

    outputs, resumed = set(), False
    while kills > 0 or not resumed or checkpoint.exists() or not outputs:
        before, process = last_change(), start_run()
        if kills > 0 or not resumed:
            wait_for(lambda p=process, b=before: last_change() != b or p.poll() is not None)
            time.sleep(chance.expovariate(10))
            process.kill()
        output, errors = process.communicate()
        assert process.returncode in (0, -9), errors
        kills -= process.returncode == -9
        resumed |= "Resuming" in errors
        outputs |= {output} - {""}
    return outputs


def start(*arguments, **options):
    """Start this module's command in a process of its own."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    words = [sys.executable, "-m", "tests.running.toys", *map(str, arguments)]
    return subprocess.Popen(words, cwd=ROOT, **options)


def _main():
    import signal

    import click

    from squarus.cli import main
    from squarus.cli.long_runs import long_run_options, print_estimate
    from squarus.running import runner

    @click.command()
    @click.argument("numbers", type=int, nargs=3)
    @click.argument("pause", type=float)
    @long_run_options
    def command(numbers, pause, options, estimate):
        jobs, expected = tallies(*numbers, pause)
        settings = runner.Settings(**options)
        if estimate:
            return print_estimate(runner.estimate(jobs, settings))
        click.echo("started")
        return click.echo(
            "right" if runner.run_jobs("Toy", jobs, settings) == expected else "WRONG"
        )

    # A shell's background jobs, such as some test runs, start with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    main.squarus.get_command = lambda *_: command
    sys.argv.insert(1, "toy")
    main.main()


if __name__ == "__main__":
    # Jobs must be pickled under this module's real name.
    from tests.running import toys

    toys._main()
