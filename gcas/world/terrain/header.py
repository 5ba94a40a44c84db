"""What a raster's header says about its place and its bands, and what to do when it is silent or contradicts itself."""

import re
from functools import lru_cache

import numpy as np
import pyproj
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader

from gcas.core.errors import InputError
from gcas.scenario.terrain import MapSettings, RasterSettings
from gcas.world.terrain.grid import WGS84, Grid

MOST_POSTS_A_SIDE = 2_000_000
FINEST_SPACING_M = 0.2
COARSEST_SPACING_M = 200_000.0

_NAMES_HEIGHTS = re.compile(r"(elevation|elev|height|altitude|dem|dsm|dtm|z)( *[(\[].*)?", re.IGNORECASE)
system_of = lru_cache(maxsize=128)(pyproj.CRS)


def key(settings: RasterSettings, field: str) -> str:
    """A key as a message names it."""
    if isinstance(settings, MapSettings):
        return f"map.{field}"
    return f"terrain.{field} (--{field.replace('_', '-')} in `gcas terrain`)"


def crs_name(crs: str) -> str:
    system = system_of(crs)
    if system.name in ("unknown", "unnamed") and system.datum and system.coordinate_operation:
        return f"{system.datum.name} / {system.coordinate_operation.method_name}"
    return system.name


def band_of_heights(name: str, dataset: DatasetReader, settings: RasterSettings) -> int:
    """The band that the settings choose, the only one beside an alpha band, or the one that is named as heights."""
    if dataset.count == 0:
        raise InputError(f"{name} holds several rasters or none. Export the heights alone with gdal_translate.")
    is_picture = ColorInterp.palette in dataset.colorinterp or ColorInterp.red in dataset.colorinterp
    if is_picture and not settings.band:
        raise InputError(f"{name} is a colour image, not heights. Use the elevation model itself.")
    numbers = [number for number in dataset.indexes if dataset.colorinterp[number - 1] != ColorInterp.alpha]
    if settings.band:
        numbers = [settings.band] if settings.band <= dataset.count else []
    elif len(numbers) > 1:
        numbers = [number for number in numbers if _NAMES_HEIGHTS.fullmatch(dataset.descriptions[number - 1] or "")]
    if len(numbers) != 1:
        listed = ", ".join(f"{number} {text or 'unnamed'}" for number, text in enumerate(dataset.descriptions[:9], 1))
        raise InputError(
            f"{name} has {dataset.count} band(s): {listed}. "
            f"Set {key(settings, 'band')} to the number of the one that holds heights."
        )
    index = numbers[0] - 1
    if (
        dataset.dtypes[index] == "uint8"
        and dataset.scales[index] == 1
        and not (dataset.units[index] or settings.height_unit)
    ):
        raise InputError(
            f"{name} is an 8-bit grey image, such as a hillshade, not heights. Use the elevation model itself or, "
            f"if its values from 0 to 255 are heights, set {key(settings, 'height_unit')}."
        )
    return int(numbers[0])


def read_grid(name: str, dataset: DatasetReader, settings: RasterSettings) -> Grid:
    if not 2 <= min(dataset.shape) <= max(dataset.shape) <= MOST_POSTS_A_SIDE:
        raise InputError(
            f"{name} has {dataset.width:,} x {dataset.height:,} posts; each side must have 2 to "
            f"{MOST_POSTS_A_SIDE:,}. Cut out the area that you need."
        )
    if dataset.transform.is_identity or dataset.transform.is_degenerate:
        raise InputError(f"{name} does not say where it lies. Export it with its georeferencing, as GeoTIFF.")
    left, bottom, right, top = dataset.bounds
    span = f"x runs from {left:.8g} to {right:.8g} and y from {bottom:.8g} to {top:.8g}"
    if not (settings.crs or dataset.crs):
        in_degrees = max(abs(left), abs(right)) <= 361 and max(abs(bottom), abs(top)) <= 91
        example = f'"{WGS84}" if these are degrees' if in_degrees else 'its EPSG code, such as "EPSG:32611" for UTM 11N'
        raise InputError(f"{name} has no coordinate system (CRS); {span}. Set {key(settings, 'crs')} to {example}.")
    crs = settings.crs or dataset.crs.to_wkt()
    try:
        grid = Grid.of_pixels(crs, tuple(dataset.transform), *dataset.shape)
        system = system_of(crs)
        fits = (
            (system.is_geographic or system.is_projected)
            and FINEST_SPACING_M <= max(grid.spacing_m) <= COARSEST_SPACING_M
            and not np.any(np.abs(grid.outline(grid.box)[0]) > 90.001)
        )
    except pyproj.exceptions.ProjError as error:
        raise InputError(
            f"{name}: {crs[:60]!r} is not a coordinate system on the Earth. "
            f'Set {key(settings, "crs")} to an EPSG code, such as "{WGS84}".'
        ) from error
    if not fits:
        raise InputError(
            f"{name}: its coordinates and the unit of its CRS ({system.name}, {system.axis_info[0].unit_name}) "
            f"disagree: {span}, and posts must lie on the Earth, {FINEST_SPACING_M} m to "
            f"{COARSEST_SPACING_M / 1000:.0f} km apart. Set {key(settings, 'crs')} to the right system."
        )
    return grid
