"""Progress and messages on standard error."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import Any

import click
lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from squarus.printable import printable_lines
from squarus.running.progress import Report

SECONDS_BEFORE_BAR = 1.5
SECONDS_BEFORE_LINE = 5.0
# A search can stand at one fraction for long. So can a job that waits for the compiler, but less.
SECONDS_BEFORE_LINE_WITHOUT_ESTIMATE = 30.0
LONGEST_SECONDS_BETWEEN_LINES = 600.0


class MessageHandler(logging.Handler):
    """Prints the library's messages above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        click.echo(printable_lines(record.getMessage()), file=sys.stderr)


class _Display:
    """A bar on a terminal; elsewhere plain lines, at ever longer intervals."""

    def __init__(self, title: str, cleanup: ExitStack) -> None:
        self.title = printable_lines(title)
        self.cleanup = cleanup
        self.on_terminal = sys.stderr.isatty()
        self.started = time.monotonic()
        self.next_update = SECONDS_BEFORE_BAR if self.on_terminal else SECONDS_BEFORE_LINE
        # Time left is measured from the first progress, which leaves out compiling and resuming.
        self.first: tuple[float, float] | None = None
        self.bar: Any = None

    def report(self, fraction: float) -> None:
        elapsed = time.monotonic() - self.started
        if self.first is None and fraction > 0:
            self.first = elapsed, fraction
        if elapsed < self.next_update:
            return
        left = self._time_left(fraction, elapsed)
        if self.on_terminal:
            self._draw(fraction, left)
            self.next_update = elapsed + 0.1
        elif left or elapsed >= SECONDS_BEFORE_LINE_WITHOUT_ESTIMATE:
            click.echo(f"{self.title}: {int(100 * fraction)}%, {left or 'still working'}", err=True)
            self.next_update = elapsed + min(elapsed, LONGEST_SECONDS_BETWEEN_LINES)

    def _time_left(self, fraction: float, elapsed: float) -> str:
        if self.first is None or fraction <= self.first[1]:
            return ""
        seconds = (1 - fraction) * (elapsed - self.first[0]) / (fraction - self.first[1])
        return f"about {timedelta(seconds=round(min(max(seconds, 1), 1e12)))} left"

    def _draw(self, fraction: float, left: str) -> None:
        if self.bar is None:
            title = TextColumn("{task.description}", markup=False)
            columns = title, BarColumn(), TaskProgressColumn(), "{task.fields[left]}"
            self.bar = Progress(
                *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self.bar.add_task(self.title, total=1, left=left)
            # In this order, Ctrl-C in between can't leave the cursor hidden.
            self.cleanup.callback(self.bar.stop)
            self.bar.start()
        self.bar.update(self.bar.task_ids[0], completed=fraction, left=left)


@contextmanager
def terminal_progress(title: str) -> Iterator[Report]:
    """Show the progress of one task, once it has run for long enough to need it."""
    with ExitStack() as cleanup:
        yield _Display(title, cleanup).report
