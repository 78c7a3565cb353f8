"""Mazes: small ones, basins, catchments and weights against pyflwdir, reading, and a huge grid."""

import importlib.util
import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import squarus as sq
from benchmarks.harness import SQUARUS, Row, best_time, run_process
from squarus.formats.maze_files import read_maze
from squarus.jit import policy
from squarus.mazes.arrows import DIRECTIONS

SIDE = 4000
ESRI = np.array([1, 2, 4, 8, 16, 32, 64, 128], np.uint8)

SOLVERS = {
    "squarus": """
import squarus, squarus.jit.policy
squarus.jit.policy.SECONDS_TO_COMPILE = 0
def solve(grid):
    maze = squarus.trace(grid, "esri", threads=threads)
    return maze.basin, maze.upstream
""",
    "pyflwdir": """
import pyflwdir
def solve(grid):
    flow = pyflwdir.from_array(grid, ftype="d8", check_ftype=False)
    return flow.basins(), flow.upstream_area()
""",
}
# Prints the megabytes in use once the kernels are loaded, their peak in the first run, and the
# seconds of the best run.
MEASURE = """
import resource, sys, timeit, numpy, psutil
threads = int(sys.argv[3]) or None
solve(numpy.resize(numpy.uint8([1, 16, 4, 4]), (1000, 1000)))
loaded = psutil.Process().memory_info().rss / 2**20
grid = numpy.load(sys.argv[1])
run = lambda: timeit.timeit(lambda: solve(grid), number=1)
first = run()
unit = 2**20 if sys.platform == "darwin" else 2**10
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
print(loaded, peak, min([first, *(run() for _ in range(int(sys.argv[2]) - 1))]))
"""


def terrain(side: int) -> np.ndarray:
    """Steepest descent on hills of many sizes, with a slope that makes the rivers long."""
    chance = np.random.default_rng(1)
    height = np.linspace(0, 2, side + 2, dtype=np.float32)[:, None]
    for hills in 4, 12, 40, 120, 400, 1200:
        noise = Image.fromarray(chance.random((hills, hills), np.float32) / hills)
        height = height + np.asarray(noise.resize((side + 2, side + 2), Image.Resampling.BICUBIC))
    grid, steepest = np.zeros((side, side), np.uint8), np.zeros((side, side), np.float32)
    for code, (down, right) in zip(ESRI, DIRECTIONS, strict=True):
        drop = height[1:-1, 1:-1] - height[1 + down :, 1 + right :][:side, :side]
        drop /= np.hypot(down, right)
        np.copyto(grid, code, where=drop > steepest)
        np.maximum(steepest, drop, out=steepest)
    return grid


def random_arrows(side: int, codes: np.ndarray = ESRI) -> np.ndarray:
    return codes[np.random.default_rng(1).integers(len(codes), size=(side, side), dtype=np.uint8)]


def snake(side: int) -> np.ndarray:
    grid = np.ones((side, side), np.uint8)
    grid[1::2] = 16
    grid[::2, -1] = grid[1::2, 0] = 4
    return grid


GRIDS = {
    "terrain": terrain,
    "random, 8 ways": random_arrows,
    "random, 4 ways": partial(random_arrows, codes=ESRI[::2]),
    "one snake": snake,
}


def write_text(path: Path, grid: np.ndarray) -> None:
    letters = np.zeros(256, np.uint8)
    letters[ESRI[::2]] = list(b"RDLU")
    path.write_bytes(b"".join(row.tobytes() + b"\n" for row in letters[grid]))


def measure(solver: str, path: Path, runs: int, threads: int = 0) -> tuple[float, float, float]:
    """Return the seconds, the megabytes that the job adds, and those of the whole process."""
    process = run_process(
        [sys.executable, "-c", SOLVERS[solver] + MEASURE, *map(str, (path, runs, threads))]
    )
    loaded, peak, seconds = map(float, process.stdout.split())
    return seconds, peak - loaded, peak


def first_run(folder: Path) -> Iterator[Row]:
    write_text(folder / "small.txt", random_arrows(10, ESRI[::2]))
    process = run_process([*SQUARUS, "maze", str(folder / "small.txt")], first_run=True)
    yield Row("10x10, first run: time", process.seconds, "s", at_most=1)
    yield Row("10x10, first run: memory", process.megabytes, "MB", at_most=128)


def race(name: str, path: Path) -> Iterator[Row]:
    title = f"{SIDE}x{SIDE} {name}"
    if not importlib.util.find_spec("pyflwdir"):
        yield Row(f"{title}: against pyflwdir", None, "x", detail="needs the bench extra")
        return
    ours, peers = (measure(solver, path, runs=4) for solver in SOLVERS)
    alone = measure("squarus", path, runs=4, threads=1)[0]
    detail = f"{ours[0]:.3f} s against {peers[0]:.3f} s; {alone:.3f} s on one thread"
    yield Row(f"{title}: speed over pyflwdir's", peers[0] / ours[0], "x", 3, detail=detail)
    detail = f"{ours[1]:.0f} against {peers[1]:.0f} MB; processes {ours[2]:.0f} and {peers[2]:.0f}"
    yield Row(f"{title}: added memory", ours[1] / peers[1], "x", at_most=0.5, detail=detail)


def race_weights_and_catchment(name: str, grid: np.ndarray) -> Iterator[Row]:
    """Each side starts from the array of directions. The outlet is that of the largest basin."""
    if not importlib.util.find_spec("pyflwdir"):
        return
    import pyflwdir

    def flow() -> Any:
        return pyflwdir.from_array(grid, ftype="d8", check_ftype=False)

    rain = np.random.default_rng(2).random(grid.shape)
    counts = (rain * 1000).astype(np.int64)
    outlet = sq.trace(grid, "esri").largest_basin or (0, 0)
    index = np.array([np.ravel_multi_index(outlet, grid.shape)])
    jobs = {
        "float weights": (lambda maze: maze.accumulate(rain), lambda: flow().accuflux(rain)),
        "whole weights": (lambda maze: maze.accumulate(counts), lambda: flow().accuflux(counts)),
        "catchment": (lambda maze: maze.catchment(*outlet), lambda: flow().basins(idxs=index)),
    }
    for job, (solve, peer) in jobs.items():
        ours, alone = (
            best_time(lambda solve=solve, n=n: solve(sq.trace(grid, "esri", threads=n)))
            for n in (None, 1)
        )
        theirs = best_time(peer)
        detail = f"{ours:.3f} s against {theirs:.3f} s; {alone:.3f} s on one thread"
        target = None if name == "one snake" else 3
        yield Row(f"{SIDE}x{SIDE} {name}: {job}", theirs / ours, "x", target, detail=detail)


def reading(name: str, grid: np.ndarray, folder: Path) -> Row:
    write_text(folder / "maze.txt", grid)
    read = best_time(lambda: read_maze(folder / "maze.txt", None, None))
    trace = best_time(lambda: sq.trace(grid, "esri").escaped)
    detail = f"{read:.3f} s against {trace:.3f} s"
    return Row(f"{SIDE}x{SIDE} {name}: reading over tracing", read / trace, "x", None, 1, detail)


def huge(folder: Path) -> Row:
    title = "20000x20000 terrain: basins and upstream counts"
    if not os.getenv("SQUARUS_BENCH_HUGE"):
        return Row(title, None, "s", detail="set SQUARUS_BENCH_HUGE=1; it needs 5 GB")
    np.save(folder / "huge.npy", np.tile(terrain(SIDE), (5, 5)))
    seconds, _, megabytes = measure("squarus", folder / "huge.npy", runs=1)
    return Row(title, seconds, "s", detail=f"{megabytes:.0f} MB")


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        yield from first_run(folder)
        policy.SECONDS_TO_COMPILE = 0
        for name, make in GRIDS.items():
            grid = make(SIDE)
            np.save(folder / "grid.npy", grid)
            yield from race(name, folder / "grid.npy")
            yield from race_weights_and_catchment(name, grid)
            if name in ("random, 4 ways", "one snake"):
                yield reading(name, grid, folder)
        yield huge(folder)
