"""The checks run in a fresh process, whose kernels no other test has loaded."""

import ast
import importlib
import inspect
import pkgutil
import subprocess
import sys
import types
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import squarus as sq
from squarus import jit
from squarus.cli.main import squarus
from squarus.jit import policy

# Unlike the jobs that do the compiling.
COMMANDS = """
count 20
count 16 --no-holes --double-check
count 15 --trees --kind one-sided
count 8 --by holes
count 8 --within 3x4
list 8 --format key
list 8 --no-holes --symmetry axis -o list.npy
key noise.npy --colors
unique stack.npy --colors --format json
unique noise.npy --tile 4x4
census noise.npy table.csv --neighbors 8 --colors --min-size 2
census stack.npy --colors --join-colors
find T stack.npy noise.npy
tile 4x15 pentominoes
tile 4x5 tetrominoes --copies any --list
tile 6x6 ## --copies any --count
tile 4x4 I3 L3 --gaps --count
cut 8x8
cut 5x5 --without-center --pieces 4
cut 4x6 --pieces 3 --list
cut 4x5 --list
maze maze.npy --coding esri
maze maze.npy --coding esri --from 1,1
maze maze.npy --coding esri --to 1,1
maze maze.npy --coding esri --weights noise.npy -o upstream.npy
"""


def signatures():
    return {
        (name(kernel), types) for kernel, each in jit.entries.items() for types in each.signatures
    }


def name(function):
    return f"{function.__module__}.{function.__name__}"


def reached_from(functions):
    """Return `functions` and all that they can call."""
    reached = list(functions)
    for function in reached:
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        named = [function.__globals__.get(word) for word in function.__code__.co_names]
        modules = [each for each in named if isinstance(each, types.ModuleType)]
        named += [vars(each).get(word) for each in modules for word in function.__code__.co_names]
        reached += {each for each in cells + named if inspect.isfunction(each)} - {*reached}
    return set(reached)


def all_kernels():
    """Return the marked functions, and the others that are handed to the compiler by name."""
    found = set()
    for _, module_name, _ in pkgutil.walk_packages(sq.__path__, "squarus."):
        module = importlib.import_module(module_name)
        for node in ast.walk(ast.parse(Path(module.__file__).read_bytes())):
            match node:
                case ast.Call(
                    func=ast.Name("compiled" | "quickest" | "choose" | "prepared"),
                    args=[ast.Name(word), *_],
                ) if inspect.isfunction(vars(module).get(word)):
                    found.add(vars(module)[word])
    return found | {*jit.marked}


def check():
    assert CliRunner().invoke(squarus, "compile", catch_exceptions=False).exit_code == 0
    compiled = signatures()
    loaded = [kernel for kernel, entry in jit.entries.items() if entry.signatures]
    unreached = sorted(map(name, all_kernels() - reached_from(loaded)))
    assert not unreached, f"add a job to precompiling.py that reaches {unreached}"
    random = np.random.default_rng(1)
    np.save("noise.npy", random.integers(0, 3, (40, 40), np.uint8))
    np.save("stack.npy", random.integers(0, 3, (100, 9, 9)) / 2)
    np.save("maze.npy", 2 ** random.integers(0, 8, (40, 40), np.int16))
    Path("table.csv").write_text("10,0,200\n0,3,0\n")
    for line in COMMANDS.strip().split("\n"):
        with policy.always_compiling():
            result = CliRunner().invoke(squarus, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, (line, result.stderr)
        assert signatures() == compiled, (line, signatures() - compiled)


def test_no_job_compiles_afterwards(tmp_path):
    done = subprocess.run([sys.executable, __file__], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    # Machine code must load in a process that has never run the compiler.
    command = [sys.executable, "-m", "squarus", "compile"]
    assert "Compiling" not in subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)


def test_a_cache_that_cannot_keep_them_is_refused(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SQUARUS_CACHE_DIR", str(tmp_path / "file" / "kernels"))
    with pytest.raises(sq.RefusalError, match="SQUARUS_CACHE_DIR"):
        sq.compile_kernels("list")


if __name__ == "__main__":
    check()
