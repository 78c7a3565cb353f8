"""The key format. Users store keys, so nothing stated here may ever change.

A key is `ROWSxCOLUMNS-CELLS`, or `ROWSxCOLUMNS-CELLS-COLORS`. The empty shape's key is `0x0`.

- ROWS and COLUMNS measure the shape's bounding box, in decimal without leading zeros.
- CELLS is the box read row by row from the top left, 1 for filled, with no padding between rows.
  Zeros are appended to reach a multiple of four bits, and each four become a lowercase hex digit,
  the first bit highest. So `##./.##` is 1100 11(00), and its key is `2x3-cc`.
- COLORS lists the filled cells' values in the same order, in hex, each as wide as the widest.
  `n` stands before a negative one. If any value isn't a whole number, COLORS is instead `r` and
  the 16 hex digits of each value as a big-endian IEEE 754 double.

A shape's canonical form is the one, among its images under the kind's motions, that has

1. the fewest rows, then
2. the greatest CELLS: compare rows from the top, each as a number whose highest bit is its
   leftmost cell, then
3. the greatest list of values, compared as numbers in order.

The key of a shape under a kind is the key of its canonical form.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

EMPTY_KEY = "0x0"

_KEY = re.compile(r"([0-9]{1,18})x([0-9]{1,18})(?:-([0-9a-f]+)(?:-([0-9a-fnr]+))?)?")
_START_OF_KEY = re.compile(r"\s*(?:[0-9]+x[0-9]+-|0x0\s*\Z)", re.IGNORECASE)


def looks_like_key(text: str) -> bool:
    """Tell whether `text` is meant as a key, even a damaged one."""
    return _START_OF_KEY.match(text) is not None


def encode(box: NDArray[Any], colors: bool = False) -> str:
    """Return the key of a shape as it lies. `box` must have no empty border.

    >>> encode(np.array([[1, 2, 0], [0, 3, 10]]), colors=True)
    '2x3-cc-123a'
    """
    if not box.size:
        return EMPTY_KEY
    filled = box.astype(bool, copy=False)
    cells = np.packbits(filled).tobytes().hex()[: (box.size + 3) // 4]
    key = f"{box.shape[0]}x{box.shape[1]}-{cells}"
    return f"{key}-{_encode_colors(box[filled])}" if colors else key


def decode(key: str) -> NDArray[Any]:
    """Return the box that `key` spells: booleans, or numbers if the key has colors.

    Capital letters and surrounding space are accepted. Any other second spelling is refused.

    >>> decode("2x3-cc-123a").tolist()
    [[1, 2, 0], [0, 3, 10]]
    """
    spelling = key.strip().lower()
    if spelling == EMPTY_KEY:
        return np.zeros((0, 0), bool)
    try:
        return _decode(spelling)
    except ValueError as error:
        shown = key if len(key) <= 40 else f"{key[:37]}..."
        raise ValueError(f"{shown!r} is not a key: {error}") from None


def _decode(key: str) -> NDArray[Any]:
    parts = _KEY.fullmatch(key)
    if parts is None or parts[3] is None:
        raise ValueError("a key looks like 2x3-cc")
    rows, columns, cells, colors = int(parts[1]), int(parts[2]), parts[3], parts[4]
    digits = (rows * columns + 3) // 4
    if len(cells) != digits:
        raise ValueError(f"a {rows}x{columns} box takes {digits} hex digits, not {len(cells)}")
    packed = np.frombuffer(bytes.fromhex(cells + "0" * (digits % 2)), np.uint8)
    filled = np.unpackbits(packed, count=rows * columns).view(bool).reshape(rows, columns)
    if not all(edge.any() for edge in (filled[0], filled[-1], filled[:, 0], filled[:, -1])):
        raise ValueError("its shape doesn't reach every side of its box")
    box: NDArray[Any] = filled
    if colors:
        values = _decode_colors(colors, int(np.count_nonzero(filled)))
        box = np.zeros(filled.shape, values.dtype)
        box[filled] = values
    if encode(box, bool(colors)) != key:
        raise ValueError("it has stray bits or zeros")
    return box


def _encode_colors(values: NDArray[Any]) -> str:
    if values.dtype.kind == "f" and (values != np.floor(values)).any():
        return "r" + values.astype(">f8").tobytes().hex()
    least, greatest = int(values.min()), int(values.max())
    width = len(f"{max(greatest, -least):x}")
    if least < 0 or width > 16:
        return "".join(
            f"{'n' * (value < 0)}{abs(int(value)):0{width}x}" for value in values.tolist()
        )
    size = next(size for size in (1, 2, 4, 8) if 2 * size >= width)
    digits = np.frombuffer(values.astype(f">u{size}").tobytes().hex().encode(), np.uint8)
    return digits.reshape(-1, 2 * size)[:, -width:].tobytes().decode()


def _decode_colors(text: str, count: int) -> NDArray[Any]:
    if re.fullmatch(f"r[0-9a-f]{{{16 * count}}}", text):
        values = np.frombuffer(bytes.fromhex(text[1:]), ">f8").astype(float)
        if not np.isfinite(values).all():
            raise ValueError("its colors must be finite")
        return values
    width = max((len(text) - text.count("n")) // count, 1)
    words = re.findall(f"n?[0-9a-f]{{{width}}}", text)
    if len(words) != count or sum(map(len, words)) != len(text):
        raise ValueError(f"its colors don't divide among its {count} cells")
    numbers = [int(word.replace("n", "-"), 16) for word in words]
    fits_a_word = max(map(abs, numbers)) < 2**63
    return np.array(numbers, np.int64 if fits_a_word else object)
