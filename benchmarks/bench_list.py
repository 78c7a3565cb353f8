"""Listing, beside the Snowman generator (Wagyx/SnowmanPolycubeGenerator, branch polyominoes)."""

import multiprocessing
import subprocess
from collections.abc import Iterator
from typing import Any

import squarus as sq
from benchmarks.harness import SQUARUS, Row, best_time, peer_program, run_process
from squarus.listing.convert import to_key_lines
from squarus.listing.query import Query
from squarus.listing.stream import chunks


def _length(*arguments: Any, **options: Any) -> int:
    return sum(map(len, sq.polyomino_batches(*arguments, **options)))


def _on_one_thread(_: object) -> int:
    return _length(15, "one-sided", threads=1)


def _pipe_keys() -> None:
    """Do what `squarus list 15 --kind one-sided --format key | cat` does once it has started."""
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as reader:
        assert reader.stdin
        for chunk in chunks(Query(15, "one-sided"), to_key_lines, threads=1):
            reader.stdin.write(chunk.result)


def _against_snowman(seconds: float, shapes: int) -> Row:
    name, program = "one-sided 15-ominoes as batches, a core", peer_program("snowman")
    if program is None:
        return Row(name, None, "×", detail=f"{seconds:.3f} s; set SQUARUS_PEER_SNOWMAN")
    peer = run_process([program, "15", "-t", "1"])
    assert str(shapes) in peer.stdout
    detail = f"{seconds:.3f} s, Snowman {peer.seconds:.2f} s"
    return Row(name, peer.seconds / seconds, "×", at_least=10, detail=detail)


def rows() -> Iterator[Row]:
    shapes = _length(15, "one-sided")
    _pipe_keys()
    with multiprocessing.get_context("spawn").Pool(2, _on_one_thread, [None]) as pair:
        jobs = (
            lambda: _on_one_thread(None),
            lambda: _length(15, "one-sided", threads=2),
            lambda: pair.map(_on_one_thread, range(2), chunksize=1),
            _pipe_keys,
        )
        # Taking turns lets a slow spell of the machine fall on all of them alike.
        turns = [[best_time(job, repeats=1) for job in jobs] for _ in range(6)]
    one, two, twice, piped = map(min, zip(*turns, strict=True))
    yield _against_snowman(one, shapes)
    yield Row("the same, two threads against one", one / two, "×", 1.7, detail=f"{two:.3f} s")
    detail = "the most that this machine's second core adds"
    yield Row("the same, in each of two processes at once", 2 * one / twice, "×", detail=detail)
    name = "the same as keys into a pipe, against batches"
    yield Row(name, piped / one, "×", at_most=2, detail=f"{piped:.3f} s")

    first = run_process([*SQUARUS, "list", "10"], first_run=True)
    yield Row("squarus list 10, first run", first.seconds, "s", at_most=2)
    script = "import squarus; print(sum(map(len, squarus.polyomino_batches(18))))"
    everything = run_process([SQUARUS[0], "-c", script])
    detail = f"{int(everything.stdout):,} shapes, {everything.megabytes:.0f} MB at most"
    yield Row("free 18-ominoes as batches, whole process", everything.seconds, "s", detail=detail)

    for name, size, filters in (
        ("24 cells within 5×5", 24, {"within": (5, 5)}),
        ("size 15 without holes", 15, {"holes": False}),
        ("size 24, axis", 24, {"symmetry": "axis"}),
        ("size 24, half-turn", 24, {"symmetry": "half-turn"}),
        ("size 80, all symmetries", 80, {"symmetry": "all"}),
    ):
        seconds = best_time(lambda s=size, f=filters: _length(s, threads=1, **f), repeats=1)
        yield Row(f"{name}, a core", seconds, "s", detail=f"{_length(size, **filters):,} shapes")
