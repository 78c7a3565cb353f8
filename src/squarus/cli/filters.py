"""The filters on polyominoes, which `count` and `list` share."""

from collections.abc import Callable

import click

from squarus.cli.options import choice, with_options
from squarus.shapes.kinds import SYMMETRY_CLASSES
from squarus.text.sizes import parse_size


def _box(text: str) -> tuple[int, int]:
    if size := parse_size(text):
        return size
    raise click.BadParameter(f"write ROWSxCOLUMNS, as in 3x4, not {text!r}")


_OPTIONS = (
    click.option(
        "--holes/--no-holes", default=None, help="Only shapes with holes, or only without."
    ),
    click.option(
        "--trees/--no-trees",
        default=None,
        help="Only shapes with no cycle of edge-joined cells, or only those with one.",
    ),
    click.option(
        "--within",
        metavar="ROWSxCOLUMNS",
        type=_box,
        help="Only shapes that fit this box, turned if the kind allows.",
    ),
    click.option("--symmetry", type=choice(*SYMMETRY_CLASSES), help="Only shapes of this class."),
)


def filter_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, which are passed as `holes`, `trees`, `within` and `symmetry`."""
    return with_options(_OPTIONS, command)
