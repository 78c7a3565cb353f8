"""NumPy's `.npy` files, which are never unpickled."""

import io
import math
import mmap
import tokenize
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from squarus.refusals import RefusalError


def is_npy(data: bytes) -> bool:
    """Return whether `data` starts as a `.npy` file does."""
    return data.startswith(npy_format.MAGIC_PREFIX)


def parse_npy(data: bytes | mmap.mmap) -> NDArray[Any]:
    """Return the array of numbers in a `.npy` file, as a read-only view of `data`."""
    file = io.BytesIO(data[: 2**16])  # NumPy accepts no longer header.
    try:
        if npy_format.read_magic(file) == (1, 0):
            shape, by_columns, dtype = npy_format.read_array_header_1_0(file)
        else:
            shape, by_columns, dtype = npy_format.read_array_header_2_0(file)
        np.broadcast_to(0.0, shape)  # Fails for a shape that no array can have.
    except ValueError, TypeError, SyntaxError, tokenize.TokenError:
        raise RefusalError("the .npy header is damaged") from None
    if dtype.kind not in "biuf":
        raise RefusalError(f"the array must hold numbers or Booleans, not {dtype.name}")
    if math.prod(shape) * dtype.itemsize > len(data) - file.tell():
        raise RefusalError(f"the file is too short for its array of shape {shape}")
    array = np.frombuffer(data, dtype, math.prod(shape), file.tell())
    array = array.reshape(shape, order="F" if by_columns else "C")
    return array.astype(dtype.newbyteorder("="), copy=False)
