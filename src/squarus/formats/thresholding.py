"""Telling flat colors from smooth ones, and splitting a smooth picture into two tones.

Pictures here are arrays of (row, column, channel): one channel of gray, or red, green, blue, alpha.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.refusals import RefusalError
from squarus.shapes.regions import find_regions

Pixels = NDArray[Any]

SAMPLED_PIXELS = 500_000
NOISE = 12  # Of 255: how far a blend may stray from the colors on its two sides.
LEAST_CONTRAST = 32  # Gray levels closer than this are the labels of a mask, not shades.
LEAST_SHADES = 16  # With fewer colors, blends may be the shading of pixel art.
EDGE_WIDTH = 4  # How far a smooth edge may reach from its object.
JPEG_NOISE = 32


def border(pixels: Pixels) -> Pixels:
    """Return the outermost pixels, each once."""
    if min(pixels.shape[:2]) <= 2:
        return pixels.reshape(-1, *pixels.shape[2:])
    return np.concatenate([pixels[0], pixels[-1], pixels[1:-1, 0], pixels[1:-1, -1]])


def color_numbers(pixels: Pixels) -> Pixels:
    """Return one number for each pixel: its gray level, or 0xAABBGGRR."""
    return (pixels if pixels.shape[-1] == 1 else pixels.view("<u4"))[..., 0]


def is_smooth(pixels: Pixels) -> bool:
    """Tell a photograph or an anti-aliased drawing from flat colors.

    A pixel is a blend if it differs from two opposite neighbors and lies between them. In a smooth
    picture at least two colors, and a quarter of all, appear mainly as blends. If it has few
    colors, those are nearly always blends, and lie around solid areas.
    """
    rows, columns = pixels.shape[:2]
    step = max(1, min(rows, rows * columns // SAMPLED_PIXELS))
    chosen = np.arange(step // 2, rows, step)
    above, middle, below = (pixels[np.clip(chosen + down, 0, rows - 1)] for down in (-1, 0, 1))
    if pixels.dtype.kind == "f" and (middle % 1).any():
        return True
    if float(middle.max()) - float(middle.min()) < LEAST_CONTRAST:
        return False
    if pixels.shape[2] == 1 and not ((middle != middle.min()) & (middle != middle.max())).any():
        return False
    blends = _is_blend(above, middle, below)
    blends[:, 1:-1] |= _is_blend(middle[:, :-2], middle[:, 1:-1], middle[:, 2:])
    numbers = color_numbers(middle)
    colors, uses = np.unique(numbers, return_counts=True)
    blended, uses_as_blend = np.unique(numbers[blends], return_counts=True)
    shares = uses_as_blend / uses[np.searchsorted(colors, blended)]
    if len(colors) < LEAST_SHADES:
        is_solid = (numbers == color_numbers(above)) & (numbers == color_numbers(below))
        is_solid[:, 1:-1] &= (numbers[:, 1:-1] == numbers[:, :-2]) & (
            numbers[:, 1:-1] == numbers[:, 2:]
        )
        if np.count_nonzero(is_solid & (numbers != numbers[0, 0])) < max(int(blends.sum()), 1):
            return False
    least_share = 0.5 if len(colors) >= LEAST_SHADES else 0.9
    return bool(np.count_nonzero(shares >= least_share) >= max(2, len(colors) / 4))


def _is_blend(before: Pixels, middle: Pixels, after: Pixels) -> NDArray[np.bool_]:
    numbers = color_numbers(middle)
    blends: NDArray[np.bool_] = (numbers != color_numbers(before)) & (
        numbers != color_numbers(after)
    )
    one, own, other = (_weighted(side[blends]) for side in (before, middle, after))
    span = other - one
    along = ((own - one) * span).sum(1) / np.maximum((span * span).sum(1), 1e-9)
    nearest = one + np.clip(along, 0, 1)[:, None] * span
    blends[blends.copy()] = (np.abs(own - nearest) <= NOISE).all(1)
    return blends


def _weighted(colors: Pixels) -> Pixels:
    """Return colors times their opacity, so that a fading edge lies on a straight line."""
    weighted = colors.astype(np.float32)
    if colors.shape[1] == 4:
        weighted[:, :3] *= weighted[:, 3:] / 255
    return weighted


def split_at(pixels: Pixels, threshold: float, background: Pixels | None) -> NDArray[np.bool_]:
    """Return the pixels whose gray level is on the other side of `threshold` from the background.

    On a transparent background, the level is the opacity.
    """
    background = _median_of_border(pixels) if background is None else background

    def level(colors: Pixels) -> Pixels:
        if len(background) == 1 or background[3] == 0:
            return colors[..., -1]
        gray: Pixels = np.rint(colors[..., :3] @ np.array([0.299, 0.587, 0.114], np.float32))
        return gray

    filled: NDArray[np.bool_] = (level(pixels) > threshold) != (level(background) > threshold)
    return filled if len(background) == 1 else filled & (pixels[..., 3] > 0)


def split_in_two(
    pixels: Pixels, background: Pixels | None, must_be_clear: bool, is_lossy: bool
) -> NDArray[np.bool_]:
    """Return the pixels that stand out from the background, by Otsu's threshold."""
    contrast = _contrast(pixels, _median_of_border(pixels) if background is None else background)
    threshold = _otsu(contrast)
    filled = contrast > threshold
    if must_be_clear and background is None and border(filled).mean() > 0.25:
        raise RefusalError(
            "the border doesn't tell which tone is the background: give --background or --threshold"
        )
    if must_be_clear and not _is_clear(contrast, threshold, JPEG_NOISE if is_lossy else NOISE // 4):
        raise RefusalError(
            "its objects change with the level at which it is split: give --threshold, "
            "--tones two for Otsu's threshold, or --tones all to keep every color"
        )
    return filled


def _is_clear(contrast: NDArray[np.uint8], threshold: int, least_noise: int) -> bool:
    """Tell whether nothing pale is lost at `threshold`, and others near it give as many objects."""
    near = contrast > threshold
    for _ in range(EDGE_WIDTH):
        for lines in near, near.T:
            lines[1:] |= lines[:-1]
            lines[:-1] |= lines[1:]
    noise = border(contrast)[~border(near)]
    floor = min(2 * int(np.quantile(noise, 0.99) if noise.size else 0) + least_noise, threshold)
    if ((contrast > floor) & ~near).any():
        return False
    levels = (threshold * quarters // 4 for quarters in (3, 4, 5))
    return len({find_regions(contrast > level, 8, False).total for level in levels}) == 1


def _median_of_border(pixels: Pixels) -> Pixels:
    median: Pixels = np.quantile(border(pixels), 0.5, axis=0, method="higher")
    return median


def _otsu(contrast: NDArray[np.uint8]) -> int:
    step = max(1, len(contrast) * len(contrast[0]) // (8 * SAMPLED_PIXELS))
    counts = np.bincount(contrast[::step].ravel(), minlength=256).astype(float)
    below = counts.cumsum()
    sums = (counts * np.arange(256)).cumsum()
    spread = (sums[-1] * below - sums * below[-1]) ** 2 / np.maximum(below * (below[-1] - below), 1)
    best = np.flatnonzero(spread == spread.max())
    return int(best[0] + best[-1]) // 2


def _contrast(pixels: Pixels, background: Pixels) -> NDArray[np.uint8]:
    """Return how far each pixel is from the background, from 0 to 255."""
    if pixels.dtype != np.uint8:
        distance = np.abs(pixels[..., 0] - np.float32(background[0]))
        return (distance / (distance.max() or 1) * 255).astype(np.uint8)
    has_alpha = len(background) == 4
    if has_alpha and background[3] == 0:
        return pixels[..., 3]
    contrast = np.zeros(pixels.shape[:2], np.uint8)
    for channel, level in enumerate(background[:3]):
        plane = pixels[..., channel]
        np.maximum(contrast, np.maximum(plane, level) - np.minimum(plane, level), out=contrast)
    if has_alpha:
        contrast = (contrast * pixels[..., 3].astype(np.uint16) // 255).astype(np.uint8)
    return contrast
