"""A check of classic NetCDF's header, which lists its dimensions, attributes and variables.

The library trusts the counts in a header: a damaged one takes gigabytes, or crashes it. It also
reads zeros for what a file that was cut short has lost.
"""

import io
import math
from collections.abc import Iterator
from typing import BinaryIO

from squarus.refusals import RefusalError

_LONGEST_NAME = 256
_BYTES_OF_TYPE = dict(enumerate([1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8], 1))


def check_classic_header(file: BinaryIO) -> None:
    """Refuse a header that lists more than its file holds. An unknown id is a LookupError."""
    length = file.seek(0, io.SEEK_END)
    file.seek(0)
    if not (magic := file.read(4)).startswith(b"CDF"):
        return
    count_bytes, offset_bytes = {1: (4, 4), 2: (4, 8), 5: (8, 8)}[magic[3]]

    def need(end: int) -> int:
        if end > length:
            raise RefusalError("the raster is damaged or cut short: it ends before its data")
        return end

    def number(size: int = count_bytes) -> int:
        need(file.tell() + size)
        return int.from_bytes(file.read(size))

    def skip(size: int) -> None:
        file.seek(need(file.tell() + size + -size % 4))

    def named_items() -> Iterator[None]:
        skip(4)  # The list's tag.
        for _ in range(number()):
            if not 0 < (letters := number()) <= _LONGEST_NAME:
                raise RefusalError(f"the raster is damaged: a name has {letters} letters")
            skip(letters)
            yield

    def skip_attributes() -> None:
        for _ in named_items():
            skip(_BYTES_OF_TYPE[number(4)] * number())

    records = number()
    dimensions = [number() for _ in named_items()]
    skip_attributes()
    record_bytes = record_end = 0
    for _ in named_items():
        shape = [dimensions[number()] for _ in range(number())]
        skip_attributes()
        size = _BYTES_OF_TYPE[number(4)] * math.prod(filter(None, shape))
        skip(count_bytes)  # The size again, which overflows in large files.
        end = number(offset_bytes) + size
        if all(shape):
            need(end)
        else:
            record_bytes, record_end = record_bytes + size, max(record_end, end)
    need(records and record_end + (records - 1) * record_bytes)
