"""The options that every picture takes, in Python and in the commands."""

from dataclasses import replace
from pathlib import Path
from typing import TypedDict

from squarus.drawing.lengths import PIXEL, Length, is_on_paper, millimeters
from squarus.drawing.page import STYLES, Page, Style
from squarus.formats.files import FORMAT_OF_EXTENSION
from squarus.refusals import RefusalError, check_choice, check_positive

CELL_SIZES = 0.1, 4000  # The least and the most, in millimeters.
LINE_WIDTHS = 0.001, 5


class PictureOptions(TypedDict, total=False):
    """What `draw` takes besides shapes and captions. None is the same as leaving one out."""

    title: str | None
    columns: int | None
    cell_size: Length | None
    style: Style | None
    line_width: Length | None
    cell_lines: bool | None
    labels: bool | None


def with_options[AnyPage: Page](page: AnyPage, options: PictureOptions) -> AnyPage:
    """Return a copy of `page`. Without labels, its only words are a title given here."""
    if unknown := sorted(options.keys() - PictureOptions.__optional_keys__):
        known = ", ".join(PictureOptions.__annotations__)
        raise TypeError(f"a picture has no option {unknown[0]!r}, only {known}")
    pen = page.pen
    if (labels := options.get("labels")) is not None and not labels:
        figures = [replace(figure, caption="", labels=()) for figure in page.figures]
        page = replace(page, figures=figures, title="", legend=())
    if (title := options.get("title")) is not None:
        page = replace(page, title=str(title))
    if (columns := options.get("columns")) is not None:
        page = replace(page, columns=check_positive("columns", columns))
    if (size := options.get("cell_size")) is not None:
        pixels = millimeters("cell size", size, *CELL_SIZES) / PIXEL
        page = replace(page, cell_size=pixels, is_on_paper=is_on_paper(size))
    if (style := options.get("style")) is not None:
        pen = replace(pen, style=check_choice("style", style, STYLES))
    if (width := options.get("line_width")) is not None:
        pen = replace(pen, line_width=millimeters("line width", width, *LINE_WIDTHS) / PIXEL)
    if (cell_lines := options.get("cell_lines")) is not None:
        pen = replace(pen, cell_lines=bool(cell_lines))
    return replace(page, pen=pen)


def is_picture(path: Path | None) -> bool:
    """Return whether `path` names a file that a sheet can be saved as."""
    return path is not None and FORMAT_OF_EXTENSION.get(path.suffix.lower()) == "picture"


def check_picture_options(path: Path | None, options: PictureOptions) -> None:
    """Refuse, before any work is done, options that are wrong or that `path` has no use for."""
    with_options(Page([]), options)
    given = [name for name, value in options.items() if value not in (None, "")]
    if given and not is_picture(path):
        raise RefusalError(
            f"the option {given[0].replace('_', ' ')} is only for a picture, "
            "which needs -o FILE.svg, .png or .tex" + (f", not {path.name}" if path else "")
        )
