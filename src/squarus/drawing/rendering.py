"""A page as SVG or TikZ text, or as a picture file."""

from pathlib import Path

from squarus.drawing.layout import lay_out
from squarus.drawing.options import is_picture
from squarus.drawing.page import Page
from squarus.formats.files import replacing
from squarus.formats.grids import Grid
from squarus.formats.recorded_grid import add_to_svg
from squarus.refusals import RefusalError
lazy from squarus.drawing.to_png import write_png
lazy from squarus.drawing.to_svg import render_svg
lazy from squarus.drawing.to_tikz import render_tikz


def svg_text(page: Page) -> str:
    """Return `page` as an SVG document."""
    document, grid = render_svg(lay_out(page)), _recorded_grid(page)
    return document if grid is None else add_to_svg(document, grid)


def tikz_text(page: Page) -> str:
    """Return `page` as a LaTeX document."""
    return render_tikz(lay_out(page))


def save_picture(page: Page, path: Path) -> None:
    """Write `page` in the format of the extension. A failure leaves `path` as it was."""
    if not is_picture(path):
        raise RefusalError(f"{path}: a picture's name must end in .svg, .png or .tex")
    with replacing(path) as draft:
        if to_text := {".svg": svg_text, ".tex": tikz_text}.get(path.suffix.lower()):
            draft.write_text(to_text(page), encoding="utf-8")
        else:
            with draft.open("wb") as file:
                write_png(lay_out(page), file, _recorded_grid(page))


def _recorded_grid(page: Page) -> Grid | None:
    figures = page.figures
    return figures[0].pieces if len(figures) == 1 and figures[0].recorded else None
