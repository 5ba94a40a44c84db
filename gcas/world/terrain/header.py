"""What a raster's header says about place and unit, and what to do when it is silent or contradicts itself."""

from functools import lru_cache

import numpy as np
import pyproj
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader

from gcas.core.errors import InputError
from gcas.core.units import M_PER_FT
from gcas.scenario.terrain import MapSettings, RasterSettings
from gcas.world.terrain.grid import WGS84, Grid

MOST_POSTS_A_SIDE = 2_000_000
FINEST_SPACING_M = 0.2
COARSEST_SPACING_M = 200_000.0

_M_PER_US_FT = 1200 / 3937
_UNIT_NAMES = {
    1.0: ("m", "metre", "metres", "meter", "meters"),
    0.1: ("dm", "decimetre", "decimetres", "decimeter", "decimeters"),
    0.01: ("cm", "centimetre", "centimetres", "centimeter", "centimeters"),
    0.001: ("mm", "millimetre", "millimetres", "millimeter", "millimeters"),
    M_PER_FT: ("ft", "foot", "feet", "international foot", "international feet"),
    _M_PER_US_FT: ("us ft", "ftus", "ft us", "foot us", "us foot", "us feet", "us survey foot", "us survey feet"),
}
_METRES_PER_UNIT = {name: metres for metres, names in _UNIT_NAMES.items() for name in names}
_system = lru_cache(maxsize=128)(pyproj.CRS)


def key(settings: RasterSettings, field: str) -> str:
    """A key as a message names it."""
    if isinstance(settings, MapSettings):
        return f"map.{field}"
    return f"terrain.{field} (--{field.replace('_', '-')} in `gcas terrain`)"


def crs_name(crs: str) -> str:
    system = _system(crs)
    if system.name in ("unknown", "unnamed") and system.datum and system.coordinate_operation:
        return f"{system.datum.name} / {system.coordinate_operation.method_name}"
    return system.name


def metres_in(unit: str | None) -> float | None:
    """The length of a named unit, if it is one."""
    return _METRES_PER_UNIT.get((unit or "").lower().replace("_", " ").replace("-", " ").strip())


def require_heights(name: str, dataset: DatasetReader, settings: RasterSettings) -> None:
    if dataset.count == 0:
        raise InputError(f"{name} holds several rasters or none. Export the heights alone with gdal_translate.")
    if {ColorInterp.red, ColorInterp.palette} & set(dataset.colorinterp) or dataset.count >= 3:
        raise InputError(
            f"{name} is a colour image ({dataset.count} band(s)), not heights. "
            "Use the elevation model itself: a raster with one band of heights."
        )
    if dataset.dtypes[0] == "uint8" and dataset.scales[0] == 1 and not (dataset.units[0] or settings.height_unit):
        raise InputError(
            f"{name} is an 8-bit grey image, such as a hillshade, not heights. Use the elevation model itself or, "
            f"if its values from 0 to 255 are heights, set {key(settings, 'height_unit')}."
        )
    if not 2 <= min(dataset.shape) <= max(dataset.shape) <= MOST_POSTS_A_SIDE:
        raise InputError(
            f"{name} has {dataset.width:,} x {dataset.height:,} posts; each side must have 2 to "
            f"{MOST_POSTS_A_SIDE:,}. Cut out the area that you need."
        )


def read_grid(name: str, dataset: DatasetReader, settings: RasterSettings) -> Grid:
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
        system = _system(crs)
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


def metres_per_unit(name: str, dataset: DatasetReader, settings: RasterSettings, source_units: set[str]) -> float:
    """The unit of the heights. `source_units` are those of the files behind a VRT, which often drops them."""
    if stated := metres_in(settings.height_unit):
        return stated
    cure = f'Set {key(settings, "height_unit")} to "m", "ft" or "us-ft".'
    band_unit = dataset.units[0] or dataset.tags(1).get("units")
    of_band = metres_in(band_unit)
    if band_unit and not of_band and band_unit.lower() not in ("unknown", "unspecified"):
        raise InputError(f"{name} gives its heights in {band_unit!r}, which is not a known unit of length. {cure}")
    system = _system(settings.crs or dataset.crs.to_wkt())
    vertical = next((axis for axis in system.axis_info if axis.direction == "up"), None)
    if of_band and vertical and abs(vertical.unit_conversion_factor / of_band - 1) > 1e-3:
        raise InputError(
            f"{name}: its CRS gives heights in {vertical.unit_name} but its band says {band_unit!r}. {cure}"
        )
    if of_band or vertical:
        return of_band or (vertical.unit_conversion_factor if vertical else 1.0)
    if system.is_projected and system.axis_info[0].unit_conversion_factor != 1:
        raise InputError(
            f"{name}: its CRS is in {system.axis_info[0].unit_name} and its heights have no unit, so they may be "
            f"feet or metres. {cure}"
        )
    if others := sorted(unit for unit in source_units if metres_in(unit) != 1):
        raise InputError(f"{name} gives no height unit, but draws on files in {others[0]!r}. {cure}")
    return 1.0
