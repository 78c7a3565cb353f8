"""`find` beside OpenCV, tile maps, and the everyday ways into keys and the census."""

import importlib.util
import tempfile
from pathlib import Path

import numpy as np

import squarus as sq
from benchmarks.harness import SQUARUS, Row, best_time, run_process

SIDE = 2000


def opencv_fits(grid, kernel, by_erosion):
    import cv2

    cv2.setNumThreads(1)
    if by_erosion:
        return cv2.erode(grid, kernel, anchor=(0, 0), borderType=cv2.BORDER_CONSTANT, borderValue=0)
    return (cv2.matchTemplate(grid, kernel, cv2.TM_CCORR) > kernel.sum() - 0.5).view(np.uint8)


def opencv_count(grid, kernels, by_erosion):
    import cv2

    return sum(cv2.countNonZero(opencv_fits(grid, kernel, by_erosion)) for kernel in kernels)


def opencv_list(grid, kernels, by_erosion):
    """List the rows and columns, by a way that is quicker than `findNonZero` or `nonzero`."""
    planes = (opencv_fits(grid, kernel, by_erosion) for kernel in kernels)
    return sum(len(np.divmod(np.flatnonzero(p.view(bool)), p.shape[1])[0]) for p in planes)


def race(name, shape, grid):
    kernels = [np.array(each, np.uint8) for each in sq.Shape(shape).orientations()]
    ways = {
        "list": (lambda: len(sq.find(shape, grid).rows), opencv_list),
        "count": (lambda: len(sq.find(shape, grid)), opencv_count),
    }
    for way, (ours, peer) in ways.items():
        assert ours() == peer(grid, kernels, True), name
        mine = best_time(ours, 9)
        theirs = min(
            best_time(lambda peer=peer: peer(grid, kernels, True), 5),
            best_time(lambda peer=peer: peer(grid, kernels, False), 1),
        )
        detail = f"{mine * 1e3:.3g} ms against {theirs * 1e3:.3g}; {ours():,} found"
        yield Row(f"find {name}, {way}, beside OpenCV", theirs / mine, "×", 2, detail=detail)


def rows():
    sq.compile_kernels("shapes", "list")
    random = np.random.default_rng(0)
    shapes = {
        "F": sq.Shape.named("F").array,
        "2×2": np.ones((2, 2), bool),
        "20×20 noise": random.random((20, 20)) < 0.5,
    }
    for name, density in ("F", 0.2), ("F", 0.5), ("F", 0.9), ("2×2", 0.5), ("20×20 noise", 0.9):
        if importlib.util.find_spec("cv2") is None:
            yield Row(f"find {name}", None, "×", detail="install squarus[bench]")
            continue
        grid = (random.random((SIDE, SIDE)) < density).view(np.uint8)
        yield from race(f"{name} at density {density}", shapes[name], grid)
    sheet = random.integers(0, 256, (2048, 2048, 3), np.uint8)
    seconds = best_time(lambda: sq.unique(sheet, tiles=(8, 8)))
    yield Row("unique of 65,536 different RGB tiles of 8×8", seconds, "s")
    shapes = list(sq.polyominoes(14))
    yield Row("ShapeSet of 901,971 shapes", best_time(lambda: sq.ShapeSet(shapes), 1), "s", None, 3)
    some = shapes[::100]
    seconds = best_time(lambda: [shape.holes for shape in some], 1)
    yield Row("Shape.holes", seconds / len(some) * 1e6, "µs", at_most=18.5)
    with tempfile.TemporaryDirectory() as folder:
        sq.PolyominoList(12).save(Path(folder, "stack.npy"))
        np.save(Path(folder, "noise.npy"), random.random((300, 300)) < 0.5)
        process = run_process([*SQUARUS, "census", "stack.npy"], cwd=folder)
        yield Row("squarus census of 63,600 small grids", process.seconds, "s", at_most=2)
        process = run_process([*SQUARUS, "census", "noise.npy"], first_run=True, cwd=folder)
        yield Row("squarus census of 300×300, first run", process.seconds, "s", at_most=2)
    process = run_process([*SQUARUS, "compile"], first_run=True)
    yield Row("squarus compile, from an empty cache", process.seconds, "s")
