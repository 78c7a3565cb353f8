"""Picture files as grids, in which the background is 0.

What the file states comes first. Otherwise the border gives the background, if it leaves no doubt.
"""

import io
import struct
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageOps, ImageSequence, UnidentifiedImageError

from squarus.formats.grids import (
    PICTURE_COLOR,
    Allowance,
    Found,
    Grid,
    Picture,
    TooLargeError,
)
from squarus.formats.rasters import raster_driver, read_bands
from squarus.formats.recorded_grid import RECORD_NAME, unpack_record
from squarus.formats.thresholding import (
    LEAST_CONTRAST,
    NOISE,
    Pixels,
    border,
    color_numbers,
    is_smooth,
    split_at,
    split_in_two,
)
from squarus.refusals import RefusalError
from squarus.shapes.grids import as_numbers
from squarus.shapes.named_grids import emptied

# Pillow knows more, but hands some of them to other programs.
FORMATS = ("PNG", "PPM", "GIF", "BMP", "JPEG", "TIFF", "WEBP")
CLEAR_MARGIN = 0.75  # The share of the border that leaves no doubt in a detailed picture.
LEAST_DETAIL = 16  # A picture with fewer different rows or columns may be one cropped shape.

_DAMAGE = (
    OSError,
    ValueError,
    OverflowError,
    SyntaxError,
    EOFError,
    TypeError,
    LookupError,
    struct.error,
)
_BLACK_AND_WHITE = {True: (0, 255), False: (0xFF000000, 0xFFFFFFFF)}  # As gray, and as RGBA.
_SUBFILE_TYPE, _COMPRESSION = 254, 259
_OVERVIEW, _MASK = 1, 4
_RASTER_TAGS = {33550, 33922, 34264, 34735, 42113}  # GeoTIFF's place on the map, and no-data.


class _Frame(NamedTuple):
    image: Image.Image
    white: int | None
    """The greatest level that the file can store, if Pillow has rescaled the levels."""
    format: str | None


def parse_image(data: bytes, asked: Picture, path: Path | None = None) -> list[Found]:
    """Return each frame of a picture. Some rasters can be read only from their `path`."""
    try:
        frames = _frames(data)
    except Image.DecompressionBombError, TooLargeError:
        raise TooLargeError from None
    except UnidentifiedImageError:
        frames = None
    except _DAMAGE as error:
        raise RefusalError(f"the picture is damaged: {error}") from None
    if frames is None:
        return [Found("", _raster_grid(data, asked, path))]
    return [Found(f"frame {index}", _grid(frame, asked)) for index, frame in enumerate(frames)]


def stored_pixels(data: bytes) -> list[Pixels]:
    """Return each frame's pixels. There are none unless Pillow gives them as they are stored."""
    with suppress(*_DAMAGE, Image.DecompressionBombError):
        frames = _frames(data) or []
        if not any(frame.white and frame.white > 255 for frame in frames):
            return [emptied(_pixels(image), _clear_level(image) or 0) for image, _, _ in frames]
    return []


def _frames(data: bytes) -> list[_Frame] | None:
    """Return the frames, or None for a TIFF that only GDAL reads as it is meant."""
    allowance, frames = Allowance(), []
    # Pillow warns at a size that is within our limit, and of damaged tags that it skips.
    with (
        warnings.catch_warnings(action="ignore"),
        Image.open(io.BytesIO(data), formats=FORMATS) as image,
    ):
        for frame in [image] if image.format == "MPO" else ImageSequence.Iterator(image):
            tags = getattr(frame, "tag_v2", {})
            is_swapped = data[:2] == b"MM" and frame.mode in "IF" and tags.get(_COMPRESSION, 1) != 1
            if is_swapped or _RASTER_TAGS & {*tags} or tags.get(_SUBFILE_TYPE, 0) & _MASK:
                return None
            if not tags.get(_SUBFILE_TYPE, 0) & _OVERVIEW:
                allowance.take(frame.height, frame.width)
                if tags and _stored_area(frame) < frame.height * frame.width:
                    raise EOFError("its strips don't fill it")  # Pillow would leave them black.
                white = _stored_white(frame)
                frames.append(_Frame(ImageOps.exif_transpose(frame), white, image.format))
    return frames


def _stored_area(frame: Any) -> int:
    boxes = (tile.extents for tile in frame.tile)
    return sum((right - left) * (bottom - top) for left, top, right, bottom in boxes)


def _stored_white(frame: Any) -> int | None:
    arguments = frame.tile[0][3] if frame.tile else ()
    stored_mode, *rest = [arguments] if isinstance(arguments, str) else arguments or [""]
    if frame.format == "PPM" and rest and frame.tile[0][0] != "raw" and frame.mode != "1":
        return int(rest[-1])
    if str(stored_mode).startswith(("RGB;16", "RGBA;16", "LA;16")) and frame.format != "BMP":
        return 2**16 - 1
    return {"L;2": 3, "L;4": 15}.get(stored_mode)


def _raster_grid(data: bytes, asked: Picture, path: Path | None) -> Grid:
    driver = raster_driver(data[:32], path)
    if driver is None:
        raise RefusalError(
            f"this is not text, .npy, a raster or a picture ({', '.join(FORMATS)}); "
            "unpack an archive, and save a spreadsheet as CSV"
        )
    bands, nodata, _ = read_bands(path or data, driver, Allowance().take, (1, 3, 4))
    bands[np.isin(bands.data, nodata)] = np.ma.masked
    if len(bands) == 1:
        levels = np.ma.masked_invalid(bands[0]) if bands.dtype.kind == "f" else bands[0]
        if asked.threshold is not None or asked.tones == "two":
            return _from_pixels(levels.filled(0)[..., None], asked, False) & ~levels.mask
        if isinstance(asked.background, str):
            raise RefusalError("a raster of one band has no colors: give a number as background")
        return as_numbers(
            np.ma.masked_array(emptied(levels.data, asked.background or 0), levels.mask)
        )
    if bands.dtype != np.uint8:
        raise RefusalError("a raster in color must have 8 bits a band")
    alpha = ~np.ma.getmaskarray(bands).all(0) * np.uint8(255)
    image = Image.fromarray(np.dstack([*bands.data[:3], alpha]))
    return _grid(_Frame(image, None, "TIFF"), asked)


def _grid(frame: _Frame, asked: Picture) -> Grid:
    image, white, file_format = frame
    if RECORD_NAME in image.info:
        grid = unpack_record(str(image.info[RECORD_NAME]), image.tobytes())
        if grid is not None:
            return (
                grid if isinstance(asked.background, str) else emptied(grid, asked.background or 0)
            )
    pixels = _pixels(image)
    if file_format == "PPM" and image.mode == "1" and asked.background is None:
        ink: Grid = pixels[..., 0] == 0
        return ink
    if asked.background is None:
        asked = asked._replace(background=_clear_level(image))
    if white and image.mode in "IL":
        shown = 255 if image.mode == "L" else 2**16 - 1
        pixels = np.rint(pixels * (white / shown)).astype(pixels.dtype)
        if asked.background is None and (border(pixels) == white).all():
            asked = asked._replace(background=white)
    elif white and white > 255 and asked.tones == "auto" and asked.threshold is None:
        raise RefusalError(
            "16-bit color is read only to 8 bits, which may merge colors: "
            "give --tones all to accept that, or save it as gray"
        )
    return _from_pixels(pixels, asked, file_format in ("JPEG", "MPO"))


def _clear_level(image: Image.Image) -> Any:
    """Return the transparent level of a 16-bit gray picture, or None."""
    return image.info.get("transparency") if image.mode.startswith("I") else None


def _pixels(image: Image.Image) -> Pixels:
    """Return one channel for opaque grays, or else RGBA in which all transparent pixels are 0."""
    if image.mode == "F" or image.mode.startswith("I"):
        return as_numbers(np.asarray(image))[..., None]
    if image.mode in ("1", "L") and not image.has_transparency_data:
        return np.asarray(image.convert("L"))[..., None]
    pixels = np.array(image.convert("RGBA"))
    red, green, blue, alpha = np.moveaxis(pixels, 2, 0)
    if image.has_transparency_data and alpha.min() < 255:
        color_numbers(pixels)[alpha == 0] = 0
    elif np.array_equal(red, green) and np.array_equal(red, blue):
        pixels = red[..., None].copy()
    return pixels


def _from_pixels(pixels: Pixels, asked: Picture, is_lossy: bool) -> Grid:
    is_gray, numbers = pixels.shape[2] == 1, color_numbers(pixels)
    given = None if asked.background is None else _color(asked.background, pixels)
    if asked.threshold is not None:
        return split_at(pixels, asked.threshold, given)
    is_mask = is_gray and not is_lossy and _is_mask(numbers)
    if asked.tones == "two" or (
        asked.tones == "auto" and not is_mask and (is_lossy or is_smooth(pixels))
    ):
        return split_in_two(pixels, given, asked.tones == "auto", is_lossy)
    background: Any
    if given is not None:
        background = color_numbers(given)[()]
    elif is_mask or (not is_gray and not numbers.all()):
        background = 0
    else:
        background = _border_color(numbers)
    filled: Grid = numbers != background
    if not is_gray:
        filled &= numbers != 0
    ink = numbers.flat[filled.argmax()]
    is_one_ink = not (filled & (numbers != ink)).any()
    if is_one_ink and ink in _BLACK_AND_WHITE[is_gray]:
        return filled
    if is_gray and (background == 0 or numbers.dtype != np.uint8):
        return emptied(numbers, background)
    if background != 0 and asked.tones == "auto":
        _check_contrast(numbers, background, pixels)
    rgb = numbers * np.uint32(0x010101) if is_gray else pixels.view(">u4")[..., 0] >> 8
    values: Grid = (rgb + PICTURE_COLOR) * filled
    return values


def _color(background: float | str, pixels: Pixels) -> Pixels:
    """Return the pixel that a level or a color's name stands for."""
    is_gray = pixels.shape[2] == 1
    try:
        color = ImageColor.getrgb(background) if isinstance(background, str) else (background,) * 3
        exact = color[:1] if is_gray else (*color, 255)[:4]
        pixel = np.array(exact, pixels.dtype)
    except ValueError, OverflowError:
        pixel = None
    if pixel is None or (is_gray and len({*color[:3]}) > 1) or not np.allclose(pixel, exact):
        raise RefusalError(f"the background {background!r} is no level or color of this picture")
    return pixel


def _is_mask(levels: Grid) -> bool:
    """Tell whether the levels are labels: too close to be shades, or wide, or numbered in turn."""
    greatest = levels.max()
    if greatest == 0 or (levels.dtype.kind == "f" and (levels % 1).any()):
        return False
    if greatest < LEAST_CONTRAST or (levels.dtype != np.uint8 and greatest != 2**16 - 1):
        return bool(greatest < LEAST_CONTRAST or not levels.all())
    if greatest >= 255:
        return False
    uses = np.bincount(levels.ravel())
    # In an anti-aliased drawing, the ink far outnumbers the levels below it.
    return bool(uses.all() and uses[-1] < 8 * np.median(uses))


def _border_color(numbers: Grid) -> Any:
    colors, uses = np.unique(border(numbers), return_counts=True)
    if len(colors) == 1 and (numbers != colors[0]).any():
        return colors[0]
    if len(colors) > 1 and uses.max() >= CLEAR_MARGIN * uses.sum():
        detail = min((lines[1:] != lines[:-1]).any(1).sum() for lines in (numbers, numbers.T))
        if detail >= LEAST_DETAIL:
            return colors[uses.argmax()]
    raise RefusalError(
        "the border's commonest color may be the background, or a shape with no margin: "
        "give --background, such as --background white"
    )


def _check_contrast(numbers: Grid, background: Any, pixels: Pixels) -> None:
    is_gray = pixels.shape[2] == 1
    colors = np.flatnonzero(np.bincount(numbers.ravel())) if is_gray else np.unique(numbers)
    channels = np.append(colors, background).astype("<u4")[:, None].view(np.uint8).astype(int)
    distances = np.abs(channels - channels[-1]).max(1)
    if background >= LEAST_CONTRAST and ((distances > 0) & (distances <= NOISE // 4)).any():
        raise RefusalError(
            "a color that barely differs from the background may be an object, or noise: "
            "give --tones all to keep it, or --threshold"
        )
