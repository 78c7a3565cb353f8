"""Turns marked functions into Numba dispatchers that keep their machine code in our cache."""

import functools
import logging
import pickle
from typing import Any

import llvmlite
import numba
import numpy as np
import numpy.ma  # Numba would import it at the first call, where no fork waits.
from numba.core import config, serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.extending import register_jitable

from squarus.jit import cache, entries, lane_lowering, lowering, marked
from squarus.jit.cache import Kernel
from squarus.threads import run_interruptibly

# Python's rule for division by zero would put a test before every division.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_LIBRARIES = numba.__version__, llvmlite.__version__, np.__version__
_HOW_TO_KEEP = "Set SQUARUS_CACHE_DIR to a folder with room, to keep the result."

_log = logging.getLogger(__name__)
_registered: set[Kernel] = set()

lowering.register()
lane_lowering.register()


@functools.cache
def _say_once(message: str) -> None:
    _log.info(message)


class _Cache(NullCache):
    """What a dispatcher asks before it compiles a signature, and tells afterwards."""

    def __init__(self, function: Kernel) -> None:
        self.function = function
        self.is_writable = False

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba's own cache refreshes the context here, which imports what only compiling needs.
        if code := cache.read_code(self.function, _variant(sig, target_context.codegen())):
            return CompileResult._rebuild(target_context, *pickle.loads(code))
        self.is_writable = cache.is_writable(self.function)
        outlook = "The result is kept for next time." if self.is_writable else _HOW_TO_KEEP
        _say_once(f"Compiling for this machine, which takes some seconds. {outlook}")
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        # Code that holds an address is of use to this process only.
        if self.is_writable and not cres.library.has_dynamic_globals:
            code = serialize.dumps(cres._reduce())
            try:
                cache.write_code(self.function, _variant(sig, cres.codegen), code)
            except OSError as error:
                _say_once(f"The compiled code wasn't kept: {error.strerror}. {_HOW_TO_KEEP}")


def _variant(signature: Any, codegen: Any) -> str:
    """Describe the arguments' types, the CPU with its features, and the libraries."""
    return repr((signature, codegen.magic_tuple(), _LIBRARIES))


def _dispatcher(function: Kernel) -> Any:
    options = {"nopython": True, "nogil": True, "boundscheck": None, **_OPTIONS}
    dispatcher: Any = CPUDispatcher(function, targetoptions=options)
    dispatcher._cache = _Cache(function)
    compile_signature = dispatcher.compile

    def compile_regardless(signature: Any) -> Any:
        # NUMBA_DISABLE_JIT is for debugging the user's own code. Our large jobs would never end.
        settings: Any = config
        with global_compiler_lock:
            previous, settings.DISABLE_JIT = settings.DISABLE_JIT, False
            try:
                return compile_signature(signature)
            finally:
                settings.DISABLE_JIT = previous

    # Inside the compiler, Ctrl-C would be swallowed or would end in a traceback.
    dispatcher.compile = functools.partial(run_interruptibly, compile_regardless)
    return dispatcher


def compile_entry(function: Kernel) -> Any:
    """Return the dispatcher for `function`, which compiles or loads on its first call."""
    if function not in entries:
        with global_compiler_lock:
            for callee in marked.keys() - _registered:
                register_jitable(**_OPTIONS, **marked[callee])(callee)
                _registered.add(callee)
            if function not in entries:
                entries[function] = _dispatcher(function)
    return entries[function]
