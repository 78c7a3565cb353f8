"""Sorting many shapes into groups of the same shape."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.jit import inlined, kernel
from squarus.jit.bits import bit_length, prefetch, unsigned, wrapping_multiply
from squarus.jit.policy import Chooser, quickest
from squarus.matching.colors import Cells, arrange_colors
from squarus.refusals import RefusalError
from squarus.shapes.bitboards import SIDE, Word, Words, canonicalize_bitboards
from squarus.shapes.key_writer import key_room, split_keys, write_bitboard_keys
from squarus.shapes.keys import encode_colors
from squarus.shapes.named_grids import GridNames
from squarus.shapes.shape import Shape
from squarus.slicing import slices

Integers = NDArray[np.intp]

SHAPES_A_STEP = 2**20
_LEAST_BOARD = 2**56
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_LOOKAHEAD = 32
_ENTRY_BITS = 2**31 - 1


@dataclass(frozen=True, eq=False, repr=False)
class Groups:
    """The distinct shapes among some items, in the order of their first occurrence."""

    counts: Integers
    """How many items have each shape."""
    first: Integers
    """The first item that has each shape."""
    inverse: Integers
    """The shape of each item, so that `keys[inverse]` is the key of each item."""
    names: GridNames
    """Of the grids that the items came from."""
    _spell_keys: Callable[[], Iterable[str]]

    @cached_property
    def keys(self) -> NDArray[np.object_]:
        """The key of each shape, as an array of strings."""
        return np.fromiter(self._spell_keys(), object, len(self.counts))

    @cached_property
    def shapes(self) -> list[Shape]:
        """Each shape in its canonical form."""
        return list(map(Shape._from_valid_key, self.keys))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.inverse)} in all, {len(self.counts)} distinct>"


def merge(parts: Sequence[Groups], names: GridNames) -> Groups:
    """Return the groups of the items of all `parts`, one after another."""
    if len(parts) == 1:
        return replace(parts[0], names=names)
    numbers: dict[str, int] = {}
    renumbered = ([numbers.setdefault(key, len(numbers)) for key in part.keys] for part in parts)
    inverse = np.concatenate(
        [np.array(new, np.intp)[part.inverse] for new, part in zip(renumbered, parts, strict=True)]
    )
    _, first, counts = np.unique(inverse, return_index=True, return_counts=True)
    return Groups(counts, first, inverse, names, partial(list, numbers))


class Tally:
    """One word for each item, the same for two items exactly when their shapes are the same.

    A shape within 8×8 may be its own word: its canonical bitboard. Any other gets a serial number,
    which can't be taken for one because it leaves the top row empty.
    """

    def __init__(self, words: Words, choose: Chooser) -> None:
        self.words = words
        self.ties = np.empty(len(words), np.uint8)
        """For each item, the set of motions that give its canonical form."""
        self._choose = choose
        self._serials: dict[Any, int] = {}
        self._unused_serials = itertools.count(1)
        self._color_type: np.dtype[Any] | None = None

    def canonicalize_bitboards(self, items: slice, allowed: int) -> None:
        """Take the words of `items` as bitboards, and make them canonical."""
        self._choose(canonicalize_bitboards)(self.words[items], allowed, self.ties[items])

    def name(self, items: Any, names: Iterable[Any]) -> None:
        """Identify `items` by their keys, or other `names`."""
        serials = map(self._serials.setdefault, names, self._unused_serials, strict=False)
        self.words[items] = np.fromiter(serials, np.uint64)

    def color(self, items: slice, cells: Cells) -> None:
        """Tell apart `items`, whose outlines are already identified, by the values of `cells`."""
        values = arrange_colors(cells, self.ties[items])
        self._color_type = values.dtype
        data, ends = values.tobytes(), (cells.bounds * values.itemsize).tolist()
        colors = (data[start:end] for start, end in itertools.pairwise(ends))
        self.name(items, zip(self.words[items].tolist(), colors, strict=True))

    def color_evenly(self, values: NDArray[Any], sizes: NDArray[Any]) -> None:
        """Do as `color` for all items, when each has `sizes` cells of just one of `values`."""
        palette = np.unique(values)
        pairs = self.groups().inverse * len(palette) + palette.searchsorted(values)
        same = Tally(pairs.astype(np.uint64), self._choose).groups()
        self._color_type = values.dtype
        colors = (
            values[item : item + 1].tobytes() * int(sizes[item]) for item in same.first.tolist()
        )
        self.name(same.first, zip(self.words[same.first].tolist(), colors, strict=True))
        self.words = self.words[same.first][same.inverse]

    def groups(self, names: GridNames | None = None) -> Groups:
        """Group the items by their words. Without `names`, each is a grid of its own."""
        total = len(self.words)
        if total > _ENTRY_BITS:
            raise RefusalError(f"{total:,} shapes are past the limit of {_ENTRY_BITS:,}")
        table = np.zeros(2 << total.bit_length(), np.int32)
        counts, first, inverse = (np.empty(total, np.intp) for _ in range(3))
        found, number = 0, self._choose(_number_words)
        for step in slices(total, SHAPES_A_STEP):
            found = number(self.words, step.start, step.stop, found, table, counts, first, inverse)
        counts.resize(found, refcheck=False)
        first.resize(found, refcheck=False)
        spell = partial(_spell_keys, self.words, first, self._serials, self._color_type)
        return Groups(counts, first, inverse, names or GridNames.unnamed(total), spell)


def _spell_keys(
    all_words: Words, first: Integers, serials: dict[Any, int], color_type: Any
) -> Iterable[str]:
    words = all_words[first]
    names = dict(zip(serials.values(), serials, strict=True))
    if color_type is None:
        return _spell_outlines(words, names)
    pairs = [names[word] for word in words.tolist()]
    outlines = _spell_outlines(np.array([outline for outline, _ in pairs], np.uint64), names)
    return (
        f"{outline}-{encode_colors(np.frombuffer(colors, color_type))}" if colors else outline
        for outline, (_, colors) in zip(outlines, pairs, strict=True)
    )


def _spell_outlines(words: Words, names: dict[int, str]) -> NDArray[np.object_]:
    keys = np.empty(len(words), object)
    is_board = (words >= _LEAST_BOARD) | (words == 0)
    keys[~is_board] = [names[word] for word in words[~is_board].tolist()]
    places = np.flatnonzero(is_board)
    write = quickest(write_bitboard_keys, 3e-5 * len(places))
    for step in slices(len(places), 2**14):
        boards = words[places[step]]
        text = np.empty(len(boards) * key_room(SIDE * SIDE), np.uint8)
        keys[places[step]] = split_keys(text, write(boards, np.empty((1, SIDE), np.uint64), text))
    return keys


@inlined
def _hash(word: Word) -> Any:
    """Return 63 bits, of which the highest are mixed best."""
    return np.int64(wrapping_multiply(word ^ (word >> 32), _GOLDEN_RATIO) >> 1)


@kernel
def _number_words(
    words: Words,
    start: int,
    stop: int,
    found: int,
    table: NDArray[np.int32],
    counts: Integers,
    first: Integers,
    inverse: Integers,
) -> int:
    """Look up each word in a hash table, and return how many groups there are so far.

    An entry is a group's number from 1. Its spare high bits hold more of the hash, which saves a
    cache miss on nearly every entry of another word.
    """
    shift, number_bits = 64 - bit_length(len(table)), len(table) // 2 - 1
    tag_bits = _ENTRY_BITS & ~number_bits
    for item in range(start, stop):
        coming = words[unsigned(min(item + _LOOKAHEAD, stop - 1))]
        prefetch(table, _hash(coming) >> shift)
        word = words[unsigned(item)]
        hashed = _hash(word)
        slot, tag = hashed >> shift, (hashed >> (shift - 31)) & tag_bits
        while True:
            entry = table[unsigned(slot)]
            if not entry:
                group = found
                found += 1
                table[unsigned(slot)] = tag | found
                first[unsigned(group)], counts[unsigned(group)] = item, 1
                break
            group = (entry ^ tag) - 1
            if group < number_bits and words[unsigned(first[unsigned(group)])] == word:
                counts[unsigned(group)] += 1
                break
            slot = (slot + 1) & (len(table) - 1)
        inverse[unsigned(item)] = group
    return found
