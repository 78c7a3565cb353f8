"""Kernels: plain Python functions that Numba compiles on request.

Importing Numba costs half a second and 100 MB, so a kernel stays an ordinary function until
`compiled` asks for it. Small inputs call the same function uncompiled.
"""

from collections.abc import Callable
from typing import Any, cast

from squarus.jit.forks import loading

# Every marked function, with the Numba options for it.
marked: dict[Callable[..., Any], dict[str, Any]] = {}
# The dispatcher of each function that `compiled` was asked for.
entries: dict[Callable[..., Any], Any] = {}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Let compiled code call `function`.

    Kernels allocate nothing and return no array: callers pass every array in. That lets them
    compile without reference counting, which otherwise dominates calls that take arrays.
    """
    marked[function] = {}
    return function


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a kernel that LLVM must inline into its callers."""
    marked[function] = {"forceinline": True}
    return function


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Return `function` as machine code that releases the GIL and is cached on disk."""
    with loading:
        from squarus.jit.compiler import compile_entry

    return cast(Function, compile_entry(function))
