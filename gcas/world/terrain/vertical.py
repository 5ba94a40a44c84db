"""What a raster's values mean: their unit, whether they run up or down, and what they are measured from."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from rasterio.io import DatasetReader

from gcas.core.errors import InputError
from gcas.core.units import M_PER_FT
from gcas.scenario.terrain import RasterSettings
from gcas.world.terrain.band import Band
from gcas.world.terrain.header import key, system_of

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


class Datum(StrEnum):
    """What the values are, where a file says so."""

    SEA_LEVEL = "heights above sea level"
    ELLIPSOID = "heights above the ellipsoid"
    DEPTH = "depths"


class Statement(NamedTuple):
    """What one file says of its values. None is silence."""

    band_unit: str | None
    axis_unit: str | None
    axis_unit_m: float | None
    datum: Datum | None
    scale_and_offset: tuple[float, float]


def to_metres(band: Band, dataset: DatasetReader, settings: RasterSettings) -> tuple[float, float]:
    """The factor and the addend that turn stored values into metres above mean sea level."""
    own, behind = _statement(dataset, band.number, settings.crs), set(_behind(band))
    if own.scale_and_offset == (1, 0):
        behind_scales = {statement.scale_and_offset for statement in behind}
        own = own._replace(scale_and_offset=next(iter(behind_scales), (1, 0)))
    else:
        behind_scales = {statement.scale_and_offset for statement in behind if statement.scale_and_offset != (1, 0)}
    datums = {own.datum} if own.datum else {statement.datum for statement in behind}
    if len(behind_scales) > 1 or (len(datums) > 1 and datums - {None, Datum.SEA_LEVEL}):
        raise InputError(
            f"{band.name} draws on files whose values differ in scale or datum. Name their folder as the source."
        )
    unit_m = _metres_in(settings.height_unit) or _stated_unit_m(band.name, dataset, own, behind, settings)
    if Datum.ELLIPSOID in datums and settings.geoid_height_m is None:
        raise InputError(
            f"{band.name} holds ellipsoidal heights, which lie up to 106 m from heights above mean sea level. "
            f"Set {key(settings, 'geoid_height_m')} to the height of the geoid above the ellipsoid there."
        )
    if Datum.DEPTH in datums and settings.sea_level_m is None:
        raise InputError(
            f"{band.name} holds depths below the water's surface, not heights. "
            f"Set {key(settings, 'sea_level_m')} to 0 to fly over the sea."
        )
    geoid_m = 0.0 if datums & {Datum.SEA_LEVEL, Datum.DEPTH} else settings.geoid_height_m or 0.0
    up_m = -unit_m if Datum.DEPTH in datums else unit_m
    return own.scale_and_offset[0] * up_m, own.scale_and_offset[1] * up_m - geoid_m


def _statement(dataset: DatasetReader, number: int, stated_crs: str | None = None) -> Statement:
    """A `crs` key with no vertical axis leaves that of the file in force."""
    systems = [system_of(crs) for crs in (stated_crs, dataset.crs and dataset.crs.to_wkt()) if crs]
    axes = [(system, axis) for system in systems for axis in system.axis_info if axis.direction in ("up", "down")]
    tags, datum, unit, unit_m = dataset.tags(number), None, None, None
    if axes:
        system, axis = axes[0]
        unit, unit_m = axis.unit_name, axis.unit_conversion_factor
        names = f"{axis.name} {system.sub_crs_list[-1].name if system.is_compound else ''}"
        datum = Datum.ELLIPSOID if "ellipsoid" in names.lower() else Datum.SEA_LEVEL
        datum = Datum.DEPTH if axis.direction == "down" else datum
    elif tags.get("positive", "").lower() == "down":
        datum = Datum.DEPTH
    elif "ellipsoid" in tags.get("standard_name", ""):
        datum = Datum.ELLIPSOID
    band_unit = dataset.units[number - 1] or tags.get("units")
    band_unit = None if (band_unit or "").lower() in ("", "unknown", "unspecified") else band_unit
    return Statement(band_unit, unit, unit_m, datum, (dataset.scales[number - 1], dataset.offsets[number - 1]))


def _behind(band: Band) -> Iterator[Statement]:
    """The statements of the files behind a VRT, which often drops them. One that it rescales has been dealt with."""
    for source in band.sources:
        if any(source.entry.find(tag) is not None for tag in ("ScaleRatio", "ScaleOffset")):
            continue
        with source.band.open() as dataset:
            if source.band.number > dataset.count:
                raise InputError(f"{band.name} names a band that {source.band.name} lacks. Build the VRT again.")
            statement = _statement(dataset, source.band.number)
        is_silent = statement == Statement(None, None, None, None, (1, 0))
        if not (is_silent and source.band.sources):
            yield statement
        if is_silent:
            yield from _behind(source.band)


def _metres_in(unit: str | None) -> float | None:
    return _METRES_PER_UNIT.get((unit or "").lower().replace("_", " ").replace("-", " ").strip())


def _stated_unit_m(
    name: str, dataset: DatasetReader, own: Statement, behind: set[Statement], settings: RasterSettings
) -> float:
    cure = f'Set {key(settings, "height_unit")} to "m", "ft" or "us-ft".'
    band_unit_m = _metres_in(own.band_unit)
    if own.band_unit and not band_unit_m:
        raise InputError(f"{name} gives its heights in {own.band_unit!r}, which is not a known unit of length. {cure}")
    if band_unit_m and own.axis_unit_m and abs(own.axis_unit_m / band_unit_m - 1) > 1e-3:
        raise InputError(
            f"{name}: its CRS gives heights in {own.axis_unit} but its band says {own.band_unit!r}. {cure}"
        )
    unit_m = band_unit_m or own.axis_unit_m
    level = system_of(settings.crs or dataset.crs.to_wkt())
    if not unit_m and level.is_projected and level.axis_info[0].unit_conversion_factor != 1:
        raise InputError(
            f"{name}: its CRS is in {level.axis_info[0].unit_name} and its heights have no unit, so they may be "
            f"feet or metres. {cure}"
        )
    for unit in sorted(filter(None, {statement.band_unit or statement.axis_unit for statement in behind})):
        if abs((_metres_in(unit) or 0) / (unit_m or 1) - 1) > 1e-3:
            raise InputError(
                f"{name} gives {'another' if unit_m else 'no'} height unit, but draws on files in {unit!r}. {cure} "
                "If their units differ, name their folder as the source."
            )
    return unit_m or 1.0
