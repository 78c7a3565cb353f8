"""Runs each `bench_NAME` module, or those named, and prints every figure beside its target."""

import importlib
import sys
from pathlib import Path

if __name__ == "__main__":
    files = sorted(Path(__file__).parent.glob("bench_*.py"))
    for name in sys.argv[1:] or [file.stem.removeprefix("bench_") for file in files]:
        print(f"\n{name}", flush=True)
        for row in importlib.import_module(f"benchmarks.bench_{name}").rows():
            print(f"  {row}", flush=True)
