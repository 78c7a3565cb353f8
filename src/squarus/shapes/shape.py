"""`Shape`, a set of cells wherever it lies, and `Motion`. Each returns the other."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum
from functools import total_ordering
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.refusals import RefusalError
from squarus.shapes import motion_bits
from squarus.shapes.canonical import canonical_key, distinct_images, motions_between
from squarus.shapes.cells import from_pairs
from squarus.shapes.grids import ShapeLike, as_grid, crop
from squarus.shapes.holes import count_holes
from squarus.shapes.keys import box_size, decode_valid, encode
from squarus.shapes.kinds import MatchKind, SymmetryClass
from squarus.shapes.names import name_of, named_box
lazy from squarus.drawing.api import draw
lazy from squarus.shapes.art import to_art


class Motion(Enum):
    """A turn or a mirroring. Every motion is true, so `if match(a, b):` means what it says.

    >>> print(Motion.TURN_CLOCKWISE)
    turn 90 degrees clockwise
    >>> print(Motion.TURN_CLOCKWISE.apply("###/#.."))
    ##
    .#
    .#
    """

    IDENTITY = 0
    TURN_CLOCKWISE = motion_bits.CLOCKWISE
    HALF_TURN = motion_bits.HALF_TURN
    TURN_COUNTERCLOCKWISE = motion_bits.COUNTERCLOCKWISE
    MIRROR_LEFT_RIGHT = motion_bits.FLIP_COLUMNS
    MIRROR_TOP_BOTTOM = motion_bits.FLIP_ROWS
    MIRROR_DIAGONAL = motion_bits.TRANSPOSE
    MIRROR_ANTIDIAGONAL = motion_bits.ANTIDIAGONAL

    __hash__ = object.__hash__  # An Enum's own runs in Python, and reports look up millions.

    def __str__(self) -> str:
        return _WORDS[self]

    def __repr__(self) -> str:
        return f"<Motion.{self.name}: {self}>"

    @property
    def transposes(self) -> bool:
        """Whether rows become columns."""
        return bool(self._value_ & motion_bits.TRANSPOSE)

    @property
    def mirrors(self) -> bool:
        """Whether a left hand becomes a right hand."""
        return self._value_ not in motion_bits.TURNS

    @property
    def inverse(self) -> Motion:
        """The motion that undoes this one."""
        return next(other for other in Motion if self.then(other) is Motion.IDENTITY)

    def then(self, other: Motion) -> Motion:
        """Return the one motion that does this one and then `other`."""
        return Motion(motion_bits.compose(self._value_, other._value_))

    def keeps(self, grid: NDArray[Any]) -> bool:
        """Tell whether a grid, with its padding and values, is the same after this motion."""
        return np.array_equal(self.move(grid), grid)

    def move(self, grid: NDArray[Any]) -> NDArray[Any]:
        """Return a moved view of a grid, or of a stack of grids, with its padding and values."""
        return motion_bits.move(grid, self._value_)

    def move_cells(
        self, rows: Any, columns: Any, size: tuple[int, int] = (1, 1)
    ) -> tuple[Any, Any]:
        """Return where `move` takes these cells of a grid of `size`. By default, (0, 0) stays."""
        return motion_bits.move_cells(rows, columns, size, self._value_)

    def apply(self, shape: ShapeLike) -> Shape:
        """Return the moved shape. A `Shape` that has colors keeps them."""
        shape = shape if isinstance(shape, Shape) else Shape(shape)
        return Shape._from_box(self.move(shape.array), shape.has_colors)


_WORDS = {
    Motion.IDENTITY: "no turn or mirror",
    Motion.TURN_CLOCKWISE: "turn 90 degrees clockwise",
    Motion.HALF_TURN: "turn 180 degrees",
    Motion.TURN_COUNTERCLOCKWISE: "turn 90 degrees counterclockwise",
    Motion.MIRROR_LEFT_RIGHT: "mirror left to right",
    Motion.MIRROR_TOP_BOTTOM: "mirror top to bottom",
    Motion.MIRROR_DIAGONAL: "mirror in the diagonal from top left to bottom right",
    Motion.MIRROR_ANTIDIAGONAL: "mirror in the diagonal from top right to bottom left",
}


@total_ordering
class Shape:
    """An immutable shape. Two are equal when one is a translation of the other.

    It is made from text art, a key, a 2-D array, nested lists or a set of (row, column), and may
    be disconnected or empty. With `colors` it keeps the cells' values, which must then match too.
    It iterates over its cells in reading order. Shapes sort by size, then rows, columns and key.

    >>> shape = Shape("##./.##")
    >>> shape.key(), len(shape), shape.symmetry
    ('2x3-cc', 4, 'half-turn')
    """

    __slots__ = ("_array", "_key")

    def __init__(self, source: ShapeLike, colors: bool = False) -> None:
        if isinstance(colors, str):
            raise TypeError(f"colors must be True or False, not {colors!r}; only a key has a kind")
        self._start(crop(as_grid(source, colors)), colors)

    def _start(self, box: NDArray[Any], colors: bool) -> None:
        # A shape starts from its cells or from its key, and makes the other only when asked.
        self._key: str | None = None
        self._array: NDArray[Any] | None = None
        if colors:
            self._key = encode(box, colors)  # The key settles the type of the values.
        else:
            self._array = box.astype(bool, "C")
            self._array.flags.writeable = False

    @classmethod
    def from_cells(cls, pairs: Iterable[Any]) -> Shape:
        """Return the shape with these cells: any iterable or array of (row, column).

        >>> Shape.from_cells([(0, 0), (0, 1), (1, 1), (1, 2)])
        Shape('2x3-cc')
        """
        return cls(from_pairs(pairs).dense())

    @classmethod
    def named(cls, name: str) -> Shape:
        """Return a pentomino by its letter, or a smaller piece by a name such as "L4".

        >>> Shape.named("S4"), Shape("###/#.#").name
        (Shape('2x3-78'), 'U')
        """
        return cls(named_box(name))

    @classmethod
    def _from_box(cls, box: NDArray[Any], colors: bool) -> Shape:
        """Wrap an array of numbers that has no empty border."""
        shape = cls.__new__(cls)
        shape._start(box, colors)
        return shape

    @classmethod
    def _from_valid_key(cls, key: str) -> Shape:
        """Wrap a key that this library wrote, without checking or decoding it."""
        shape = cls.__new__(cls)
        shape._key = key
        shape._array = None
        return shape

    @property
    def _fixed_key(self) -> str:
        if self._key is None:
            self._key = encode(self.array)
        return self._key

    @property
    def array(self) -> NDArray[Any]:
        """The bounding box, read-only: booleans, or numbers if the shape has colors."""
        if self._array is None:
            array = decode_valid(self._fixed_key)
            array.flags.writeable = False
            self._array = array
        return self._array

    @property
    def cells(self) -> frozenset[tuple[int, int]]:
        """The filled cells as (row, column), counted from the corner of the bounding box."""
        return frozenset(self)

    @property
    def rows(self) -> int:
        """How many rows the bounding box has."""
        return self._box_size[0]

    @property
    def columns(self) -> int:
        """How many columns the bounding box has."""
        return self._box_size[1]

    @property
    def _box_size(self) -> tuple[int, ...]:
        return box_size(self._fixed_key) if self._array is None else self._array.shape

    @property
    def name(self) -> str | None:
        """The name that `named` knows these cells by, however they lie, or None."""
        return name_of(self.array)

    @property
    def has_colors(self) -> bool:
        """Whether the cells carry values."""
        return self._key is not None and self._key.count("-") == 2

    @property
    def symmetries(self) -> tuple[Motion, ...]:
        """The motions that map the shape onto itself."""
        return tuple(map(Motion, motions_between(self.array, self.array, "free")))

    @property
    def symmetry(self) -> SymmetryClass:
        """The name of the shape's symmetry class."""
        return motion_bits.name_of_group(
            motion_bits.as_set(motions_between(self.array, self.array, "free"))
        )

    @property
    def holes(self) -> int:
        """How many empty regions no edge-connected path of empty cells joins to the outside."""
        return count_holes(self.array)

    @property
    def perimeter(self) -> int:
        """How many edges lie between a filled cell and an empty one, those of holes included."""
        filled = self.array.astype(bool, copy=False)
        across = np.count_nonzero(filled[:, 1:] & filled[:, :-1])
        return 4 * len(self) - 2 * int(across + np.count_nonzero(filled[1:] & filled[:-1]))

    def key(self, kind: MatchKind = "free") -> str:
        """Return the string that this shape shares with exactly the same shapes of this `kind`."""
        if kind == "fixed":
            return self._fixed_key
        return canonical_key(self.array, kind, self.has_colors)

    def canonical(self, kind: MatchKind = "free") -> Shape:
        """Return the one orientation that stands for all the same shapes of this `kind`."""
        return Shape._from_valid_key(self.key(kind))

    def orientations(self, kind: MatchKind = "free") -> list[Shape]:
        """Return each different way that it can lie after the motions of `kind`, this one first.

        >>> Shape("##./.##").orientations("one-sided")
        [Shape('2x3-cc'), Shape('3x2-78')]
        """
        images = distinct_images(self.array, kind).values()
        return [Shape._from_box(image, self.has_colors) for image in images]

    def turned(self, quarter_turns: int = 1) -> Shape:
        """Return it turned clockwise, or for a negative number, counterclockwise."""
        return Motion(motion_bits.TURNS[quarter_turns % 4]).apply(self)

    def mirrored(self) -> Shape:
        """Return it mirrored left to right."""
        return Motion.MIRROR_LEFT_RIGHT.apply(self)

    def cells_at(self, row: int, column: int) -> frozenset[tuple[int, int]]:
        """Return its cells when the top left of its bounding box lies at (row, column)."""
        return frozenset((row + down, column + across) for down, across in self)

    def _repr_svg_(self) -> str:
        # The one import that points up the layers: notebooks look for this method on the object.
        return draw(self).svg()

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_valid_key, (self._fixed_key,)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.array, dtype, copy=copy)

    def __len__(self) -> int:
        return int(np.count_nonzero(self.array))

    def __iter__(self) -> Iterator[tuple[int, int]]:
        rows, columns = self.array.nonzero()
        return zip(rows.tolist(), columns.tolist(), strict=True)

    def __contains__(self, cell: object) -> bool:
        match cell.tolist() if isinstance(cell, np.ndarray) else cell:
            case (Integral() as row, Integral() as column):
                is_inside = int(row) in range(self.rows) and int(column) in range(self.columns)
                return is_inside and bool(self.array[int(row), int(column)])
        return False

    def __lt__(self, other: Shape) -> bool:
        return self._rank < other._rank if isinstance(other, Shape) else NotImplemented

    @property
    def _rank(self) -> tuple[int, tuple[int, ...], str]:
        return len(self), self._box_size, self._fixed_key

    def __eq__(self, other: object) -> bool:
        return self._fixed_key == other._fixed_key if isinstance(other, Shape) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._fixed_key)

    def __str__(self) -> str:
        with suppress(RefusalError):
            return to_art(self.array, self.has_colors)
        return self._fixed_key

    def __repr__(self) -> str:
        return f"Shape({self._fixed_key!r}{', colors=True' * self.has_colors})"
