"""A weight for each start, such as rainfall, and their exact totals."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from squarus.mazes.accumulation import Totals, accumulate
from squarus.mazes.arrows import NO_DATA, Bytes, Offsets
from squarus.mazes.georeference import Georeference, from_xarray
from squarus.refusals import RefusalError
from squarus.shapes.grids import without_no_data
from squarus.text.cells import exact_array

_LIMB = 2**31  # As many numbers below this as a maze has cells add up to less than 2^63.


class Weights(NamedTuple):
    """A grid of numbers, which is masked or NaN where it has none, and where it lies."""

    array: NDArray[Any]
    place: Georeference


def as_weights(source: Any) -> Weights:
    """Return an array, an xarray, a list of rows or one number as `Weights`."""
    if isinstance(source, Weights):
        return source
    place, source = from_xarray(source), without_no_data(source)
    array = np.array(source, object) if isinstance(source, list | tuple) else np.asanyarray(source)
    if array.dtype == object and all(isinstance(cell, Real | np.bool_) for cell in array.flat):
        array = exact_array(array.ravel().tolist()).reshape(array.shape)
    elif array.dtype.kind not in "biuf":
        raise TypeError("weights must be even rows of numbers; read_weights reads files")
    return Weights(array[0] if array.ndim == 3 and len(array) == 1 else array, place)


def total_weights(arrows: Bytes, offsets: Offsets, weights: NDArray[Any], threads: int) -> Totals:
    """Return the flat totals of `weights` on a grid of `arrows`: floats, or exact integers."""
    flat, columns = arrows.reshape(-1), arrows.shape[1]
    masked = np.ma.getmaskarray(weights).reshape(-1) if np.ma.is_masked(weights) else None

    def add_up(values: NDArray[Any]) -> Totals:
        def weigh(cells: slice, out: Totals) -> None:
            out[:] = values[cells]
            is_start = flat[cells] != NO_DATA
            if not is_start.all():
                np.copyto(out, 0, where=~is_start)
            is_missing = ~np.isfinite(out)
            if masked is not None:
                is_missing |= masked[cells] & is_start
            if is_missing.any():
                row, column = divmod(cells.start + int(is_missing.argmax()), columns)
                raise RefusalError(
                    f"row {row}, column {column} is a start, but its weight is no-data or "
                    "infinite: give it one, such as 0"
                )

        if values.dtype.kind == "f":
            with np.errstate(over="ignore", invalid="ignore"):
                sums = accumulate(flat, offsets, weigh, np.float64, threads)
            if values.itemsize >= 8 and not np.isfinite([sums.min(), sums.max()]).all():
                raise RefusalError("a total of the weights is too large for float64")
            return sums
        if values.itemsize < 8 or max(-int(values.min()), int(values.max())) * flat.size < 2**63:
            return accumulate(flat, offsets, weigh, np.int64, threads)
        totals: Totals = add_up(values // _LIMB).astype(object) * _LIMB + add_up(values % _LIMB)
        return (
            totals.astype(np.int64) if -(2**63) <= totals.min() <= totals.max() < 2**63 else totals
        )

    return add_up(np.broadcast_to(np.ma.getdata(weights), arrows.shape).reshape(-1))
