"""The option of every command that reads shapes from pictures."""

import click

from squarus.cli.options import choice
from squarus.formats.grids import TONES

tones_option = click.option(
    "--tones",
    type=choice(*TONES),
    default="auto",
    show_default=True,
    help="Split a picture into two tones, or keep all its colors. auto splits only photographs "
    "and anti-aliased drawings.",
)
