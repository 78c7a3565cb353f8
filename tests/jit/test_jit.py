import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import squarus
from squarus.jit import bits, compiled, kernel, lanes


@kernel
def _bit_tricks(words, results):
    for place in range(len(words)):
        word = words[place]
        bits.prefetch(words, place + 100)
        results[place, 0] = bits.count_ones(word)
        results[place, 1] = bits.bit_length(word)
        results[place, 2] = bits.trailing_zeros(word)
        results[place, 3] = bits.reverse_bits(word)
        results[place, 4] = bits.reverse_bytes(word)
        results[place, 5] = bits.wrapping_multiply(word, 0x1E3779B97F4A7C15)


@kernel
def _odd_ones_changed(words, count, results):
    kept = 0
    for start in range(0, count, lanes.lane_count()):
        word = lanes.load(words, start)
        keep = word & 1 & (lanes.lane_numbers() < count - start)
        changed = lanes.where(word > 500, min(word, 700) * 3, max(word >> 2, 9) << 1) - 1
        lanes.store(results, kept, lanes.packed(changed, keep))
        kept += lanes.count_lanes(keep)
    return kept


def test_intrinsics_equal_their_plain_twins():
    words = np.random.default_rng(1).integers(-(2**63), 2**63 - 1, 200) >> np.arange(200) % 64
    words[:3] = 0, -1, -(2**63)
    plain, fast = np.zeros((2, len(words), 6), np.int64)
    _bit_tricks(words, plain)
    compiled(_bit_tricks)(words, fast)
    assert (plain == fast).all()


def test_lanes_mean_the_same_compiled_or_not():
    words = np.random.default_rng(2).integers(0, 1000, 120)
    expected = [(min(w, 700) * 3 if w > 500 else max(w >> 2, 9) << 1) - 1 for w in words if w % 2]
    for function in (_odd_ones_changed, compiled(_odd_ones_changed)):
        results = np.zeros(140, np.int64)
        kept = function(np.pad(words, (0, 11), constant_values=1)[:-3], len(words), results)
        assert results[:kept].tolist() == expected


def test_the_cache_follows_callees_and_is_optional(tmp_path):
    package = shutil.copytree(
        Path(squarus.__file__).parent / "jit", tmp_path / "squarus/jit"
    ).parent
    (package / "__init__.py").touch()
    shutil.copy(Path(squarus.__file__).with_name("threads.py"), package)
    (package / "outer.py").write_text(
        "from squarus.inner import inner\ndef outer(): return inner()\n"
    )
    program = (
        "import logging; logging.basicConfig(); logging.getLogger('squarus').setLevel('INFO')\n"
        "from squarus import jit, outer; print(jit.compiled(outer.outer)())"
    )

    def run(value, cache):
        (package / "inner.py").write_text(
            f"from squarus.jit import kernel\n@kernel\ndef inner(): return {value}\n"
        )
        environment = os.environ | {"SQUARUS_CACHE_DIR": str(cache)}
        command = [sys.executable, "-B", "-c", program]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return int(done.stdout), "Compiling" in done.stderr

    assert run(1, tmp_path / "cache") == (1, True)
    assert run(1, tmp_path / "cache") == (1, False)
    assert run(2, tmp_path / "cache") == (2, True)
    assert run(3, package / "outer.py" / "not a folder") == (3, True)


def test_no_kernel_holds_a_float(tmp_path):
    # Mixed signed and unsigned arithmetic silently turns into floats.
    program = """
import re, squarus as sq
from squarus.jit import policy, entries
policy.SECONDS_TO_COMPILE = 0
policy.worth_compiling(1)
sq.count(16), sq.count_cuts((18, 18)), sq.count_cuts((3, 4), pieces=3), list(sq.polyominoes(5))
sq.unique([[[1, 1]]]).keys, sq.census('#.#').keys, sq.trace('RL').basin
code = [text for entry in entries.values() for text in entry.inspect_llvm().values()]
print(len(code) >= 10, [re.findall(r"[su]itofp .*", text) for text in code if "itofp" in text])
"""
    environment = os.environ | {"SQUARUS_CACHE_DIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment) == b"True []\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_fork_while_another_thread_imports_numba():
    program = """
import os, signal, sys, threading, time, squarus
from squarus.jit import policy
policy.SECONDS_TO_COMPILE = 0  # Or else, with a cold cache, Numba would never be imported.
policy.worth_compiling(1)
count = squarus.count
threading.Thread(target=count, args=[14]).start()
while "numba" not in sys.modules:
    time.sleep(0.001)
if not os.fork():
    signal.alarm(200)
    os._exit(count(14) != 901971)
print(os.wait()[1])
"""
    assert subprocess.check_output([sys.executable, "-c", program], timeout=300) == b"0\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")
def test_ctrl_c_and_a_fork_during_a_compilation(tmp_path):
    program = """
import os, signal, threading
import numpy as np
from squarus.jit import compiled
from squarus.jit.compiler import global_compiler_lock
from tests.jit.test_jit import _odd_ones_changed as function

def interrupt():
    while global_compiler_lock._lock.acquire(False):
        global_compiler_lock._lock.release()
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
fast, arguments = compiled(function), (np.ones(20, np.int64), 3, np.zeros(20, np.int64))
threading.Thread(target=interrupt).start()
try:
    fast(*arguments)
except KeyboardInterrupt:
    if not os.fork():
        os._exit(fast(*arguments))
    print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    environment = os.environ | {"SQUARUS_CACHE_DIR": str(tmp_path)}
    root = Path(__file__).parents[2]
    command = [sys.executable, "-c", program]
    assert subprocess.check_output(command, cwd=root, env=environment, timeout=300) == b"3\n"
