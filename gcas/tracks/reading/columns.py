"""Which column holds what, in which unit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from gcas.tracks.reading.height_names import HeightName, parse_height
from gcas.tracks.reading.units import UNITS, plain

GEOCENTRIC = "latitudegeocentric geocentriclatitude latgeocentric geocentriclat latgc"
_GEODETIC = "latitudegeodetic geodeticlatitude latgeodetic geodeticlat latgeod"
_TIMES = "timestamp time ts t datetime timeutc timestamputc datetimeutc utctime utc unixtime epoch lcltime lastcontact"

# For each field, its kind and its names, best first. height_names.py has those of the two heights.
FIELDS = {
    "time_s": ("time", f"{_TIMES} hhmmss"),
    "date": ("text", "date dateutc utcdate lcldate"),
    "utc_offset": ("text", "utcofst utcoffset"),
    "latitude_deg": ("angle", f"{_GEODETIC} latitude lat {GEOCENTRIC}"),
    "longitude_deg": ("angle", "longitude lon long lng longgc"),
    "position": ("text", "position latlon"),
    "altitude_m": ("height", ""),
    "geometric_altitude_m": ("height", ""),
    "ground_speed_mps": ("speed", "groundspeed gs gspeed gndspd velocity speed"),
    "track_deg": ("angle", "track trk truetrack groundtrack course direction"),
    "vertical_rate_mps": ("rate", "verticalrate vertrate verticalspeed vspeed vspd vs roc barorate climbrate"),
    "north_mps": ("component", "north vnorth"),
    "east_mps": ("component", "east veast"),
    "down_mps": ("component", "down vdown"),
    "heading_deg": ("angle", "heading hdg trueheading"),
    "pitch_deg": ("angle", "pitch"),
    "bank_deg": ("angle", "bank roll"),
    "flight_path_deg": ("angle", "flightpath"),
    "true_airspeed_mps": ("speed", "trueairspeed tas"),
    "load_factor_g": ("load", "loadfactor"),
    "position_time_s": ("time", "lastposition lastposupdate timeposition"),
    "on_ground": ("flag", "onground"),
    "new_leg": ("flag", "newleg"),
    "aircraft": ("text", "icao24 icao hex"),
    "callsign": ("text", "callsign"),
}
COORDINATES = ("latitude_deg", "longitude_deg")
_PROPERTY_FOLDER = re.compile(r"^.*\b(position|velocities)/")
_HEMISPHERE = re.compile(r"(?i)[\W_](?:n|e|north|east|(s|w|south|west))\W*$")
_CLOCK = re.compile("hhmmss+$")
_IDLE_REMARK = re.compile(r"(?i)\b(true|up|gs|decimal)\b|^\W*(n/?a|none)\W*$")


@dataclass(frozen=True)
class Column:
    """A column that could fill a field.

    Attributes:
        index: Its place in the file.
        header: Its name as the file spells it.
        name: The name in FIELDS that it matched.
        factor: What converts it to SI; None where the file states no known unit.
        strange_unit: What a row of units says of it, if that is no known unit or contradicts its name.
        clock: Whether it says that it is written as hhmmss.
        height: What its name says of it, if it is a height.
    """

    index: int
    header: str
    name: str
    factor: float | None
    strange_unit: str = ""
    clock: bool = False
    height: HeightName | None = None


def recognise(
    headers: Sequence[str], units: Sequence[str] = (), meanings: Mapping[str, str] | None = None
) -> dict[str, list[Column]]:
    """The columns that could fill each field, best first, given a row of units and a layout's own meanings."""
    ranked: dict[str, list[tuple[tuple[int, int], Column]]] = {}
    for index, (header, unit) in enumerate(zip_longest(headers, units, fillvalue="")):
        name = (meanings or {}).get(plain(header), _PROPERTY_FOLDER.sub("", header))
        if not (match := _match(index, header, name)):
            continue
        field, rank, column = match
        if plain(unit := _IDLE_REMARK.sub("", unit)):
            rank, column = _with_unit(field, rank, column, name, unit)
        ranked.setdefault(field, []).append((rank, column))
        if column.height and column.height.kind == "geometric" and column.height.datum != "ground":
            ranked.setdefault("geometric_altitude_m", []).append((rank, column))
    return {
        field: [column for _, column in sorted(ranked[field], key=lambda pair: pair[0])]
        for field in FIELDS
        if field in ranked
    }


def _spellings() -> dict[str, tuple[str, int, str, float | None]]:
    """Every name with every unit that it can take: its field, its rank there, the name and the unit's factor."""
    return {
        name + unit: (field, rank, name, factor)
        for field, (kind, names) in reversed(FIELDS.items())
        for rank, name in reversed(list(enumerate(names.split())))
        for unit, factor in (UNITS.get(kind, {}) | ({} if kind == "component" else {"": None})).items()
    }


_SPELLINGS = _spellings()


def _match(index: int, header: str, text: str) -> tuple[str, tuple[int, int], Column] | None:
    word = plain(text)
    if height := parse_height(word):
        return "altitude_m", height.rank, Column(index, header, height.noun, height.factor, height=height)
    clock = bool(_CLOCK.search(word))
    if known := _SPELLINGS.get(_CLOCK.sub("", word) or word):
        field, rank, name, factor = known
        # "Longitude (deg W)" counts westward. Its letter must not pass for the end of a unit, as in "degs".
        if not (field in COORDINATES and _HEMISPHERE.search(text)):
            return field, (rank, 0), Column(index, header, name, factor, clock=clock)
    side = _HEMISPHERE.search(text)
    if side and (known := _SPELLINGS.get(plain(text[: side.start()]))) and known[0] in COORDINATES:
        field, rank, name, factor = known
        return field, (rank, 0), Column(index, header, name, -(factor or 1.0) if side[1] else factor)
    return None


def _with_unit(
    field: str, rank: tuple[int, int], column: Column, name: str, unit: str
) -> tuple[tuple[int, int], Column]:
    """The column as a row of units describes it. The unit may repeat one that is in the name."""
    if column.factor:
        name = column.height.without_unit if column.height else column.name
    match = _match(column.index, column.header, f"{name} {unit}")
    if match and match[0] == field and abs(column.factor or 0) in (0, abs(match[2].factor or column.factor or 0)):
        return match[1], replace(match[2], factor=match[2].factor or column.factor)
    # Under a time or a coordinate, the rest are remarks such as UTC and WGS84.
    if FIELDS[field][0] in ("time", "text", "flag") or field in COORDINATES:
        return rank, column
    return rank, replace(column, factor=None, strange_unit=unit.strip())
