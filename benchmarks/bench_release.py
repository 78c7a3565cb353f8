"""Reading files and tracing a small maze, beside the Python of SQUARUS_PEER_RELEASE."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

import squarus as sq
from benchmarks.bench_maze import ESRI, random_arrows
from benchmarks.harness import Row, peer_program, run_process

SIDE = 2000
TIMED = """
import timeit, numpy as np, squarus as sq
from squarus.formats.maze_files import read_maze
arrows = np.uint8([[1, 1, 4], [64, 4, 16], [16, 1, 64]])
{setup}
print(min(timeit.repeat(lambda: {call}, number={calls}, repeat=5)) / {calls})
"""
COMPILING = "for _ in range(9): sq.trace(np.ones((2000, 2000), np.uint8), 'esri').escaped"


def _race(name: str, call: str, target: float, calls: int = 1, setup: str = "") -> Row:
    script = TIMED.format(call=call, calls=calls, setup=setup)
    pythons = filter(None, [sys.executable, peer_program("release")])
    ours, *theirs = (float(run_process([python, "-c", script]).stdout) for python in pythons)
    if not theirs:
        return Row(name, None, "×", detail=f"{ours * 1e3:.3g} ms; no SQUARUS_PEER_RELEASE")
    detail = f"{ours * 1e3:.3g} ms against {theirs[0] * 1e3:.3g}"
    return Row(f"{name}, against 0.1.0", theirs[0] / ours, "×", target, detail=detail)


def _grids(folder: Path) -> Iterator[Row]:
    # A picture needs a margin to show its background.
    noise = np.pad(np.random.default_rng(0).random((SIDE - 2, SIDE - 2)) < 0.4, 1)
    for extension in ".txt", ".rle", ".csv", ".json", ".png":
        path = folder / f"noise{extension}"
        if extension == ".png":
            Image.fromarray(~noise).save(path)
        else:
            sq.save(noise, path)
        assert sq.read_grid(path).sum() == noise.sum()
        yield _race(f"read noise from {extension}", f"sq.read_grid({str(path)!r})", 1)


def _mazes(folder: Path) -> Iterator[Row]:
    grid = random_arrows(SIDE, np.arange(4))
    header = f"ncols {SIDE}\nnrows {SIDE}\nxllcorner 0\nyllcorner 0\ncellsize 1\n"
    for name, start, marks, gap, coding in (
        ("esri.asc", header, map(str, ESRI[::2]), " ", "esri"),
        ("letters.txt", "", "RDLU", "", None),
        ("spaced.txt", "", "RDLU", " ", None),
        ("unicode.txt", "", "→↓←↑", "", None),
    ):
        lines = (gap.join(row) + "\n" for row in np.array([*marks])[grid].tolist())
        (path := folder / name).write_text(start + "".join(lines), encoding="utf-8")
        yield _race(f"read a maze from {name}", f"read_maze({str(path)!r}, {coding!r}, None)", 1)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _grids(Path(folder))
        yield from _mazes(Path(folder))
    text = "sq.trace('RRD/UDL/LRU').escaped"
    yield _race("trace 3x3 as text", text, 4, 200)
    yield _race("trace 3x3 as text, once compiled", text, 4, 200, COMPILING)
    yield _race("trace 3x3 as an array", "sq.trace(arrows, 'esri').escaped", 4, 200)
