"""Raster files, through rasterio."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squarus.formats.netcdf import read_netcdf
from squarus.mazes.georeference import Georeference
from squarus.refusals import RefusalError

# Naming the driver keeps GDAL from formats that refer to other files or to servers.
_DRIVERS = {
    b"II*\0": "GTiff",
    b"MM\0*": "GTiff",
    b"II+\0": "GTiff",
    b"MM\0+": "GTiff",
    b"RUU CROSS SYSTEM MAP FORMAT": "PCRaster",
    b"CDF\x01": "netCDF",
    b"CDF\x02": "netCDF",
    b"CDF\x05": "netCDF",
    b"\x89HDF": "netCDF",
    b"EHFA_HEADER_TAG": "HFA",
}
# These hold bare numbers, and have a header file beside them.
_BARE_DRIVERS = dict.fromkeys((".bil", ".bip", ".bsq", ".flt"), ("EHdr", ".hdr")) | {
    ".sdat": ("SAGA", ".sgrd"),
    ".rst": ("RST", ".rdc"),
}
_BYTES_BEFORE_CELLS = {"PCRaster": 256, "EHdr": 0, "SAGA": 0, "RST": 0}

_log = logging.getLogger(__name__)


def raster_driver(start: bytes, path: Path | None) -> str | None:
    """Return GDAL's name for the format of a file that begins with `start`, if it is a raster."""
    known = next((driver for magic, driver in _DRIVERS.items() if start.startswith(magic)), None)
    if known or path is None or path.suffix.lower() not in _BARE_DRIVERS:
        return known
    driver, header = _BARE_DRIVERS[path.suffix.lower()]
    has_header = path.with_suffix(header).exists() or path.with_suffix(header.upper()).exists()
    return driver if has_header else None


def import_rasterio() -> Any:
    """Return rasterio, or say how to get it."""
    try:
        import rasterio
    except ModuleNotFoundError:
        raise ModuleNotFoundError(
            "GeoTIFF and other rasters need rasterio: install Squarus with its geo extra"
        ) from None
    return rasterio


@contextmanager
def _gdal(**settings: str) -> Iterator[Any]:
    rasterio = import_rasterio()
    with rasterio.Env(**settings), warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        yield rasterio


def read_bands(
    source: Path | bytes,
    driver: str,
    check_size: Callable[[int, int], None],
    counts: tuple[int, ...] = (1,),
    variable: str | None = None,
) -> tuple[Any, tuple[float, ...], Georeference]:
    """Return the masked bands of a raster, its no-data value if it has one, and where it lies."""
    if driver == "netCDF":
        grid, place = read_netcdf(source, variable, check_size)
        return grid[np.newaxis], (), place
    if variable:
        raise RefusalError("only NetCDF has variables to name")
    with _gdal() as rasterio, ExitStack() as files:
        try:
            if isinstance(source, bytes):
                opened = files.enter_context(rasterio.MemoryFile(source)).open(driver=driver)
            else:
                opened = rasterio.open(source.absolute(), driver=driver)
            raster = files.enter_context(opened)
            if raster.subdatasets:
                parts = ", ".join(name.rpartition(":")[2] for name in raster.subdatasets)
                raise RefusalError(f"it holds several rasters ({parts[:200]}): save one by itself")
            if raster.count not in counts or "complex" in raster.dtypes[0]:
                bands = ", ".join(raster.dtypes)
                raise RefusalError(f"it must be one band of real numbers, but has: {bands}")
            check_size(raster.height, raster.width)
            _check_length(
                raster, len(source) if isinstance(source, bytes) else source.stat().st_size
            )
            has_mask = rasterio.enums.MaskFlags.per_dataset in raster.mask_flag_enums[0]
            scale, offset = raster.scales[0], raster.offsets[0]
            if (scale, offset) != (1, 0):
                return raster.read(masked=True) * scale + offset, (), _georeference(raster)
            values = np.ma.asarray(raster.read(masked=has_mask))
            return values, () if raster.nodata is None else (raster.nodata,), _georeference(raster)
        except (rasterio.errors.RasterioError, rasterio.errors.CRSError, UnicodeError) as error:
            raise RefusalError(f"the raster is damaged: {error.__cause__ or error}") from None


def _check_length(raster: Any, length: int) -> None:
    """Refuse an uncompressed file that was cut short, for which GDAL would make up cells."""
    if raster.driver in _BYTES_BEFORE_CELLS:
        whole = 8 * np.dtype(raster.dtypes[0]).itemsize
        bits = int(raster.tags(1, "IMAGE_STRUCTURE").get("NBITS", whole))
        room = 8 * (length - _BYTES_BEFORE_CELLS[raster.driver]) // bits
        if room < raster.count * raster.height * raster.width:
            raise RefusalError(
                f"the file is too short for its {raster.height}x{raster.width} cells"
            )


def _georeference(raster: Any) -> Georeference:
    transform = None if raster.transform.is_identity else tuple(raster.transform)[:6]
    points, points_crs = raster.gcps
    tags = {name: value for name, value in raster.tags().items() if name == "AREA_OR_POINT"}
    return Georeference(transform, raster.crs or points_crs, points, tags)


def write_geotiff(path: Path, grid: NDArray[Any], nodata: float, place: Georeference) -> None:
    """Write `grid` as a compressed GeoTIFF that lies at `place`."""
    with _gdal(GDAL_PAM_ENABLED="NO") as rasterio:
        try:
            crs = rasterio.CRS.from_wkt(place.crs) if isinstance(place.crs, str) else place.crs
        except rasterio.errors.CRSError:
            _log.info("The .prj file isn't WKT, so the result has no coordinate system.")
            crs = None
        with rasterio.open(
            path.absolute(),
            "w",
            driver="GTiff",
            height=grid.shape[0],
            width=grid.shape[1],
            count=1,
            dtype=grid.dtype,
            nodata=nodata,
            crs=crs,
            transform=place.transform and rasterio.Affine(*place.transform),
            gcps=place.control_points or None,
            tiled=True,
            compress="deflate",
            zlevel=1,
            bigtiff="if_safer",
        ) as raster:
            raster.update_tags(**place.tags)
            # In strips, so that Ctrl-C is heard.
            for top in range(0, len(grid), 512):
                strip = grid[top : top + 512]
                raster.write(strip, 1, window=((top, top + len(strip)), (0, grid.shape[1])))
