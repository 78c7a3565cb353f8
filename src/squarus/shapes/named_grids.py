"""What every reader returns: grids, each with a name that says where it was found."""

import bisect
import itertools
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import PurePath
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from squarus.printable import printable
from squarus.refusals import RefusalError
from squarus.shapes.cells import SparseGrid

Grid = NDArray[Any]

MAX_CELLS = 150_000_000  # What one file may unpack to.


class NamedGrid(NamedTuple):
    """A 2-D array in which 0 is empty, and where it came from, as in `a.json:test[0].input`."""

    name: str
    array: Grid

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Grid:
        return np.array(self.array, dtype, copy=copy)


@dataclass(frozen=True, eq=False)
class PaddedStack(Sequence[Grid]):
    """Grids of several sizes, in the top left corners of one 3-D array."""

    padded: Grid
    sizes: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.padded)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return PaddedStack(self.padded[index], self.sizes[index])
        rows, columns = self.sizes[index].tolist()
        return self.padded[index, :rows, :columns]


@dataclass(frozen=True, eq=False)
class Grids:
    """The grids of one source. Names are made only when asked for."""

    source: str
    stored: Sequence[Grid | SparseGrid] | Grid
    """The grids as the source holds them, in which `background` is the empty value."""
    position: Callable[[int], str]
    """Says where in the source a grid is."""
    titles: Mapping[int, str] = field(default_factory=dict)
    background: float = 0

    @classmethod
    def unnamed(cls, stored: Any) -> Grids:
        """Return grids that are known only by their numbers."""
        return cls("", stored, "[{}]".format)

    @cached_property
    def arrays(self) -> Sequence[Grid] | Grid:
        """The grids, in which 0 is empty: a sequence, or one 3-D array if the file is a stack."""
        if isinstance(self.stored, np.ndarray):
            return emptied(self.stored, self.background)
        if isinstance(self.stored, PaddedStack) and not self.background:
            return self.stored
        room, arrays = MAX_CELLS, []
        for grid in self.stored:
            room -= grid.shape[0] * grid.shape[1]
            if isinstance(grid, SparseGrid):
                if room < 0:
                    raise RefusalError(
                        f"{self.source}: this would unpack to more than {MAX_CELLS:,} cells, "
                        "which only a census can do without"
                    )
                grid = grid.dense()
            arrays.append(emptied(grid, self.background))
        return arrays

    def unpacked(self) -> Grids:
        """Return these grids, or refuse now if they are too large to hold as `arrays`."""
        len(self.arrays)
        return self

    def place(self, index: int) -> str:
        """Return a grid's title, or else where it is. Control characters are spelled out."""
        return printable(self.titles.get(index) or self.position(index))

    def name(self, index: int) -> str:
        """Return the source's name, and the grid's place if it has a title or there are several."""
        is_alone = len(self) == 1 and not self.titles
        if is_alone:
            return self.source
        return f"{self.source}:{self.place(index)}" if self.source else self.place(index)

    def __len__(self) -> int:
        return len(self.stored)

    def __repr__(self) -> str:
        return f"<Grids: {len(self):,} from {self.source}>"

    @overload
    def __getitem__(self, index: int) -> NamedGrid: ...
    @overload
    def __getitem__(self, index: slice) -> list[NamedGrid]: ...
    def __getitem__(self, index: int | slice) -> NamedGrid | list[NamedGrid]:
        if isinstance(index, slice):
            return [self[item] for item in range(len(self))[index]]
        index = range(len(self))[index]
        return NamedGrid(self.name(index), self.arrays[index])

    def __iter__(self) -> Iterator[NamedGrid]:
        return (NamedGrid(self.name(index), array) for index, array in enumerate(self.arrays))


def as_files(source: Any) -> list[Grids]:
    """Return what `read_grids` gave, or a list of such, as a list. For anything else, []."""
    files = source if isinstance(source, list | tuple) else [source]
    return [*files] if all(isinstance(file, Grids) for file in files) else []


def each_grid(source: Grids | Sequence[Grids], colors: bool = True) -> Iterator[Grid]:
    """Return the arrays of one file or several."""
    if not (files := as_files(source)):
        raise TypeError("this takes what read_grids returns, or a list of such")
    return (grid if colors else grid != 0 for file in files for grid in file.arrays)


class GridNames:
    """The names of the grids of several files, which are numbered one after another."""

    def __init__(self, files: Sequence[Grids]) -> None:
        self._files = [*map(_without_cells, files)]
        self._starts = [0, *itertools.accumulate(map(len, files))]

    @staticmethod
    @lru_cache(256)
    def unnamed(count: int) -> GridNames:
        """Return the names of grids that came from no file."""
        return GridNames([Grids.unnamed(range(count))])

    def __len__(self) -> int:
        return self._starts[-1]

    def __reduce__(self) -> tuple[Any, ...]:
        # A reader's `position` may be a closure, which can't be pickled.
        places = ([*map(file.position, range(len(file)))] for file in self._files)
        pairs = zip(self._files, places, strict=True)
        return GridNames, ([replace(file, position=each.__getitem__) for file, each in pairs],)

    def full(self, grid: int) -> str:
        """Return the name of a grid."""
        file, index = self.locate(grid)
        return self._files[file].name(index)

    def short(self, grid: int) -> str:
        """Return it with no more of its file's path than tells the files apart."""
        file, index = self.locate(grid)
        name, source = self._files[file].name(index), self._files[file].source
        if len(self._files) == 1:
            return name.removeprefix(f"{source}:")
        return self._short_sources[source] + name.removeprefix(source)

    def caption(self, grid: int) -> str:
        """Return it on two lines, the file and the place, without what all grids share."""
        number, index = self.locate(grid)
        file = self._files[number]
        place = [file.place(index)] if len(file) > 1 or index in file.titles else []
        if self._files[1:]:
            return "\n".join([self._short_sources[file.source], *place])
        return place[0] if place else self._short_sources[file.source]

    def position(self, grid: int) -> str:
        """Return where in its file a grid is."""
        file, index = self.locate(grid)
        return self._files[file].position(index)

    def locate(self, grid: int) -> tuple[int, int]:
        """Return the number of a grid's file, and its number in that file."""
        file = bisect.bisect_right(self._starts, grid) - 1
        return file, grid - self._starts[file]

    @cached_property
    def _short_sources(self) -> dict[str, str]:
        short = {file.source: file.source for file in self._files}
        # Art may stand in place of a file, and its slashes aren't those of folders.
        paths = {source: PurePath(source).parts for source in short if os.path.lexists(source)}
        endings = Counter(parts[start:] for parts in paths.values() for start in range(len(parts)))
        for source, parts in paths.items():
            own = [parts[start:] for start in range(len(parts)) if endings[parts[start:]] == 1]
            short[source] = str(PurePath(*own[-1])) if own else source
        return short


def _without_cells(file: Grids) -> Grids:
    stored: Any = range(len(file))
    return Grids(file.source, stored, file.position, file.titles)


def emptied(grid: Grid, background: Any) -> Grid:
    """Return `grid` with 0 for `background`. If 0 is a color, the two trade places."""
    if background == 0:
        return grid
    value = np.asarray(background)
    if grid.dtype == np.uint64 and value.dtype.kind == "i":
        grid = grid.astype(object)
    if grid.dtype == object:
        if background % 1:
            raise RefusalError("the background of a grid of huge integers must be a whole number")
        value = np.array(int(background), object)
    return np.where(grid == background, 0, np.where(grid == 0, value, grid))
