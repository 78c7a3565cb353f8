"""A scene as a LaTeX document that holds one TikZ picture."""

import itertools
import logging
import unicodedata
from collections.abc import Iterable, Iterator

from squarus.drawing.colors import BLACK
from squarus.drawing.lengths import INCH
from squarus.drawing.painting import filled_boxes
from squarus.drawing.scene import Bitmap, Boxes, Item, Loop, Outlines, Rules, Scene, Text, Trail
from squarus.refusals import RefusalError

LARGEST_NUMBER = 16_383  # That TeX can compute with.
LARGEST_PAGE = 200 * INCH  # That a PDF can have.
MOST_POINTS_FOR_PDFLATEX = 40_000
STEPS_IN_A_PATH = 50  # TikZ takes quadratic time over a long path.
STEPS_IN_A_LINE = 8

# All is defined inside the picture, so that it can be copied into another document. A letter that
# the font lacks would stop pdfLaTeX and vanish in the other engines, so it shows as its code.
_MACROS = r"""\def\words#1#2{\ifdefined\Umathchar\else\fontencoding{T1}\fi
  \fontfamily{lmss}\fontsize{#1}{#1}\selectfont#2}
\ifdefined\Umathchar
  \def\letter#1#2{\iffontchar\font"#2 #1\else[U+#2]\fi}
\else
  \def\letter#1#2{\ifcsname u8:\detokenize{#1}\endcsname#1\else[U+#2]\fi}
\fi"""
_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    **{mark: rf"{mark}\/" for mark in "-,"},  # Two of these would join into another sign.
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless\/",
    ">": r"\textgreater\/",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "\ufffd": "[U+FFFD]",  # LuaTeX takes it for a damaged file.
}

_log = logging.getLogger(__name__)


def render_tikz(scene: Scene) -> str:
    """Return a document of the class `standalone`, whose page is the picture."""
    side = max(scene.width, scene.height)
    if side > LARGEST_NUMBER or side * scene.unit > LARGEST_PAGE:
        raise RefusalError(
            f"a picture of {side * scene.unit / 1000:.1f} m is too large for TeX; "
            "use SVG, or smaller cells"
        )
    body = "\n".join(line for item in scene.items for line in _commands(item, scene))
    if body.count("(") > MOST_POINTS_FOR_PDFLATEX:
        _log.info("This may be more than pdflatex can hold; lualatex has no such limit.")
    return "\n".join(
        [
            r"\documentclass[tikz]{standalone}",
            r"\begin{document}",
            rf"\begin{{tikzpicture}}[x={_length(1, scene)},y=-{_length(1, scene)},",
            rf"  inner ysep=0pt,inner xsep=1mm,line cap=rect,text={_color(scene.ink)}]",
            _MACROS,
            rf"\path (0,0) rectangle ({scene.width},{scene.height});",
            body,
            r"\end{tikzpicture}",
            "\\end{document}\n",
        ]
    )


def escaped(words: str) -> str:
    r"""Return TeX that prints `words` as they are.

    >>> print(escaped("50% of {a_b} ×2"))
    50\% of \{a\_b\} \letter{×}{00D7}2
    """
    return "".join(map(_escaped_letter, unicodedata.normalize("NFC", words)))


def _escaped_letter(letter: str) -> str:
    if not letter.isprintable():
        return " "
    if letter.isascii() or letter in _ESCAPES:
        return _ESCAPES.get(letter, letter)
    return rf"\letter{{{letter}}}{{{ord(letter):04X}}}"


def _commands(item: Item, scene: Scene) -> Iterator[str]:
    match item:
        case Boxes(corners, color):
            boxes = ("({},{})rectangle({},{})".format(*box) for box in corners.tolist())
            yield from _paths(rf"\fill[fill={_color(color)}]", boxes)
        case Rules(ends, color, width, opacity):
            pen = _pen(color, width, scene) + f",opacity={opacity}" * (opacity < 1)
            lines = ("({},{})--({},{})".format(*line) for line in ends.tolist())
            yield from _paths(rf"\draw[{pen}]", lines)
        case Outlines(pieces, width):
            command = rf"\draw[{_pen(BLACK, width, scene)}]"
            yield from (_path(command, _loop_steps(loops)) for loops in pieces)
        case Trail(points, color, width, filled):
            first, *others = (f"({x:.2f},{y:.2f})" for x, y in points)
            pen = f"{_pen(color, width, scene)},line cap=round,line join=round"
            command = rf"\fill[fill={_color(color)}]" if filled else rf"\draw[{pen}]"
            yield _path(command, [first, *(f"--{point}" for point in others)])
        case Text(words, x, y, size, centered):
            anchor = "base" if centered else "base west,inner xsep=0pt"
            text = rf"\words{{{_length(size, scene)}}}{{{escaped(words)}}}"
            yield rf"\node[anchor={anchor}] at ({x:g},{y:g}) {{{text}}};"
        case Bitmap(indices, palette, left, top, cell_size):
            for cells in filled_boxes(indices, palette[1:], left, top, cell_size):
                yield from _commands(cells, scene)


def _loop_steps(loops: list[Loop]) -> Iterator[str]:
    for loop in loops:
        yield from (f"({x},{y})-|" for x, y in loop)
        yield "cycle"


def _paths(command: str, steps: Iterable[str]) -> Iterator[str]:
    return (
        _path(command, some) for some in itertools.batched(steps, STEPS_IN_A_PATH, strict=False)
    )


def _path(command: str, steps: Iterable[str]) -> str:
    """TeX reads a line at a time, into a buffer of fixed size."""
    lines = "\n  ".join(map("".join, itertools.batched(steps, STEPS_IN_A_LINE, strict=False)))
    return f"{command} {lines};"


def _pen(color: str, width: float, scene: Scene) -> str:
    return f"draw={_color(color)},line width={_length(width, scene)}"


def _color(color: str) -> str:
    if color == BLACK:
        return "black"
    return "{{rgb,255:red,{};green,{};blue,{}}}".format(*bytes.fromhex(color[1:]))


def _length(units: float, scene: Scene) -> str:
    return f"{round(units * scene.unit, 6):f}".rstrip("0").rstrip(".") + "mm"
