"""Exact answers about shapes on a square grid.

>>> import squarus as sq
>>> sq.count(5)
12
"""

# Each name loads on first use, so that a command starts without the other jobs' imports.
lazy from squarus.cutting.api import count_cuts as count_cuts
lazy from squarus.cutting.api import cut_counts as cut_counts
lazy from squarus.cutting.api import cuts as cuts
lazy from squarus.cutting.api import estimate_cuts as estimate_cuts
lazy from squarus.cutting.cut import Cut as Cut
lazy from squarus.drawing.api import draw as draw
lazy from squarus.drawing.examples import draw_files as draw_files
lazy from squarus.drawing.maze_pictures import draw_maze as draw_maze
lazy from squarus.formats.dlx import export_dlx as export_dlx
lazy from squarus.formats.maze_files import read_weights as read_weights
lazy from squarus.formats.maze_files import trace_file as trace_file
lazy from squarus.formats.reading import read_grid as read_grid
lazy from squarus.formats.reading import read_grids as read_grids
lazy from squarus.formats.reading import read_shapes as read_shapes
lazy from squarus.formats.sprite_sheets import read_sprite_sheet as read_sprite_sheet
lazy from squarus.listing.api import polyomino_batches as polyomino_batches
lazy from squarus.listing.api import polyominoes as polyominoes
lazy from squarus.listing.api import unpack_batch as unpack_batch
lazy from squarus.matching.api import key as key
lazy from squarus.matching.api import match as match
lazy from squarus.matching.census import census as census
lazy from squarus.matching.distinct import unique as unique
lazy from squarus.matching.placements import find as find
lazy from squarus.matching.shape_set import ShapeSet as ShapeSet
lazy from squarus.mazes.api import trace as trace
lazy from squarus.mazes.tracing import Trace as Trace
lazy from squarus.mazes.walks import Fate as Fate
lazy from squarus.output.converting import convert as convert
lazy from squarus.output.maze_report import MazeReport as MazeReport
lazy from squarus.output.polyomino_list import PolyominoList as PolyominoList
lazy from squarus.output.saving import save as save
lazy from squarus.output.shape_report import Report as Report
lazy from squarus.precompiling import compile_kernels as compile_kernels
lazy from squarus.properties.api import count as count
lazy from squarus.properties.api import count_by as count_by
lazy from squarus.properties.api import count_unchanged as count_unchanged
lazy from squarus.properties.api import counts as counts
lazy from squarus.properties.api import symmetry_classes as symmetry_classes
lazy from squarus.properties.table import PolyominoCounts as PolyominoCounts
lazy from squarus.refusals import RefusalError as RefusalError
lazy from squarus.shapes.shape import Motion as Motion
lazy from squarus.shapes.shape import Shape as Shape
lazy from squarus.tiling.api import count_tilings as count_tilings
lazy from squarus.tiling.api import tile as tile
lazy from squarus.tiling.api import tiling_counts as tiling_counts
lazy from squarus.tiling.api import tilings as tilings
lazy from squarus.tiling.tiling import Tiling as Tiling

__all__ = sorted(name for name in globals() if not name.startswith("_"))


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> str:
    if name != "__version__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib.metadata import version

    return version(__name__)
