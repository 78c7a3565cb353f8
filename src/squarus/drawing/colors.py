"""The colors of every picture."""

import colorsys

PAPER = "#ffffff"
INK = "#1f2933"
FAINT = "#d9dde2"

# Light enough for dark outlines and arrows to show on every one.
PALETTE = (
    "#7eb0dd",
    "#f5b461",
    "#7fc8a0",
    "#ea8a85",
    "#b39ddb",
    "#f2e077",
    "#8fdbe6",
    "#f1b0d3",
    "#c2a184",
    "#bcd475",
    "#b4bcc6",
    "#4f9e9e",
)

# Values 1 to 9 have the hues in which ARC tasks are usually shown.
DIGIT_PALETTE = (
    "#5b9bdc",
    "#ea6a62",
    "#6cc487",
    "#f5dc5c",
    "#b4bcc6",
    "#e583c4",
    "#f5a14f",
    "#a5e1f2",
    "#a8505f",
)

_GOLDEN_SECTION = (3 - 5**0.5) / 2


def distinct_colors(count: int) -> tuple[str, ...]:
    """Return `count` colors: the palette, and then hues that fall between those already taken."""
    return PALETTE[:count] + tuple(_spread_color(index) for index in range(len(PALETTE), count))


def _spread_color(index: int) -> str:
    lightness = (0.52, 0.82, 0.42, 0.58, 0.74)[index % 5]
    channels = colorsys.hls_to_rgb(index * _GOLDEN_SECTION % 1, lightness, 0.55)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
