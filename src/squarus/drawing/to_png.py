"""A scene as pixels."""

from functools import cache

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from squarus.drawing.colors import INK, PAPER
from squarus.drawing.scene import Bitmap, Boxes, Rules, Scene, Text, Trail


def render_image(scene: Scene) -> Image.Image:
    scale = 2 if scene.width * scene.height < 16_000_000 else 1
    image = Image.new("RGB", (scene.width * scale, scene.height * scale), PAPER)
    pen = ImageDraw.Draw(image, "RGBA")
    for item in scene.items:
        match item:
            case Boxes(corners, color):
                for box in (corners * scale - [0, 0, 1, 1]).tolist():
                    pen.rectangle(box, color)
            case Rules(ends, color, width):
                pixels = max(1, round(width * scale))
                before, after = pixels // 2, (pixels - 1) // 2
                for box in (ends * scale + [-before, -before, after, after]).tolist():
                    pen.rectangle(box, color)
            case Trail(points, color, width, filled):
                path = [(x * scale, y * scale) for x, y in points]
                if filled:
                    pen.polygon(path, color)
                else:
                    pen.line(path, color, max(1, round(width * scale)), "curve")
            case Text(words, x, y, size, centered):
                pen.text(
                    (x * scale, y * scale),
                    words,
                    INK,
                    _font(size * scale),
                    "ms" if centered else "ls",
                )
            case Bitmap(indices, _, left, top, cell_size):
                extent = indices.shape[1] * cell_size * scale, indices.shape[0] * cell_size * scale
                image.paste(
                    bitmap_image(item).resize(extent, Image.Resampling.NEAREST),
                    (left * scale, top * scale),
                )
    return image


def bitmap_image(bitmap: Bitmap) -> Image.Image:
    """Return the bitmap at one pixel a cell."""
    colors = np.array([ImageColor.getrgb(color)[:3] for color in bitmap.palette], np.uint8)
    if len(colors) > 256:
        return Image.fromarray(colors[bitmap.indices])
    image = Image.fromarray(bitmap.indices.astype(np.uint8, copy=False))
    image.putpalette(colors.tobytes())
    return image


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
