"""What every pass over a maze needs: its kernel in the right form, and memory."""

from functools import partial
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from squarus.jit import policy
from squarus.jit.cache import Kernel
from squarus.running.machine import available_memory
from squarus.threads import run_interruptibly

PLAIN_SECONDS_A_STEP = 2e-7
# More steps than this could keep Ctrl-C waiting.
LONG_JOB = 2**26
_CELLS_WORTH_CHECKING = 2**25


def prepared[Function: Kernel](kernel: Function, steps: int) -> Function:
    """Return `kernel` in the form that suits a job of about `steps` steps."""
    chosen = policy.prepared(kernel, steps * PLAIN_SECONDS_A_STEP)
    return cast(Function, partial(run_interruptibly, chosen)) if steps > LONG_JOB else chosen


def new_array(cells: int, dtype: DTypeLike = np.int32) -> NDArray[Any]:
    """Return an unfilled array, or refuse now rather than be killed while filling it."""
    if cells > _CELLS_WORTH_CHECKING:
        needed = (np.dtype(dtype).itemsize + 1) * cells  # Most come with a byte a cell beside them.
        if needed > (free := available_memory()):
            raise MemoryError(
                f"the maze needs {needed / 2**30:.1f} GB more memory, "
                f"and {free / 2**30:.1f} GB is free"
            )
    return np.empty(cells, dtype)
