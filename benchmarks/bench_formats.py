"""Reading and drawing. Where a library reads the same file, its time stands beside ours."""

import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import squarus as sq
from benchmarks.harness import Row, best_time

PEERS = {
    ".csv": ("numpy.loadtxt", partial(np.loadtxt, delimiter=",")),
    ".json": ("json and NumPy", lambda path: np.array(json.loads(path.read_bytes()))),
    ".png": ("Pillow", lambda path: np.asarray(Image.open(path))),
}


def rows():
    grid = np.random.default_rng(0).random((2000, 2000)) < 0.4
    with tempfile.TemporaryDirectory() as folder:
        for extension in ".txt", ".rle", ".csv", ".json", ".png":
            path = Path(folder, f"noise{extension}")
            if extension == ".png":
                Image.fromarray(grid).save(path)
            else:
                sq.save(grid, path)
            assert np.array_equal(sq.read_grid(path), grid)
            detail = ""
            if extension in PEERS:
                name, peer = PEERS[extension]
                detail = f"{name}: {best_time(partial(peer, path), 2):.3f} s"
            seconds = best_time(partial(sq.read_grid, path), 2)
            yield Row(f"read 2000×2000 noise from {extension}", seconds, "s", detail=detail)
        shapes = list(sq.polyominoes(9))
        for extension in ".svg", ".png":
            seconds = best_time(partial(sq.save, shapes, Path(folder, f"sheet{extension}")), 2)
            yield Row(f"draw the {len(shapes):,} 9-ominoes as {extension}", seconds, "s")
