"""A scene as SVG."""

import base64
import html
import io
from collections.abc import Iterable

import svg

from squarus.drawing.colors import BLACK, PAPER
from squarus.drawing.scene import Bitmap, Boxes, Item, Loop, Outlines, Rules, Scene, Text, Trail
lazy from squarus.drawing.to_png import bitmap_image

FONTS = "Helvetica, Arial, sans-serif"


def render_svg(scene: Scene) -> str:
    """Return an SVG document."""
    width, height = scene.width, scene.height
    elements = [_element(item, scene.ink) for item in scene.items]
    root = svg.SVG(width=width, height=height, viewBox=svg.ViewBoxSpec(0, 0, width, height))
    if scene.is_line_art:
        root.style = f"background-color:{PAPER}"  # A cutter would cut around a rectangle.
    else:
        elements.insert(0, svg.Rect(width=width, height=height, fill=PAPER))
    if scene.is_on_paper:
        root.width, root.height = (
            svg.Length(round(side * scene.unit, 5), "mm") for side in (width, height)
        )
    root.elements = elements
    return f"{root}\n"


def _element(item: Item, ink: str) -> svg.Element:
    match item:
        case Boxes(corners, color):
            outlines = (f"M{x} {y}H{right}V{low}H{x}z" for x, y, right, low in corners.tolist())
            return _path(outlines, fill=_escaped(color))
        case Rules(ends, color, width, opacity):
            lines = (f"M{x} {y}L{right} {low}" for x, y, right, low in ends.tolist())
            path = _path(lines, fill="none")
            path.stroke, path.stroke_width, path.stroke_linecap = color, width, "square"
            path.stroke_opacity = opacity if opacity < 1 else None
            return path
        case Outlines(pieces, width):
            # Each path has its own pen, since not every cutter's program inherits one.
            pen = f'fill="none" stroke="{BLACK}" stroke-width="{width:.4g}"'
            paths = (f'<path d="{"".join(map(_loop, loops))}" {pen}/>' for loops in pieces)
            return svg.G(text="".join(paths))
        case Trail(points, color, width, filled):
            steps = ["M", "L".join(f"{x:.2f} {y:.2f}" for x, y in points)]
            if filled:
                return _path([*steps, "z"], fill=_escaped(color))
            path = _path(steps, fill="none")
            path.stroke, path.stroke_width = _escaped(color), round(width, 2)
            path.stroke_linecap = path.stroke_linejoin = "round"
            return path
        case Text(words, x, y, size, centered):
            return svg.Text(
                text=_escaped(words),
                x=x,
                y=y,
                fill=ink,
                font_family=FONTS,
                font_size=size,
                text_anchor="middle" if centered else "start",
            )
        case Bitmap():
            return _image(item)


def _loop(corners: Loop) -> str:
    x, y = corners[0]
    steps = "".join([f"H{across}V{down}" for across, down in corners[1:]])
    return f"M{x} {y}{steps}H{x}Z"


def _path(steps: Iterable[str], fill: str) -> svg.Path:
    # One string is many times faster than an object for every step.
    return svg.Path(extra={"d": "".join(steps)}, fill=fill)


def _image(bitmap: Bitmap) -> svg.Image:
    png = io.BytesIO()
    bitmap_image(bitmap).save(png, "PNG")
    rows, columns = bitmap.indices.shape
    return svg.Image(
        href=f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}",
        x=bitmap.left,
        y=bitmap.top,
        width=columns * bitmap.cell_size,
        height=rows * bitmap.cell_size,
        style="image-rendering:pixelated",
    )


def _escaped(words: str) -> str:
    """Keep text as text: XML has no way to write most control characters."""
    if not words.isprintable():
        words = "".join(letter if letter.isprintable() else " " for letter in words)
    return html.escape(words)
