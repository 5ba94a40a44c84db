"""Which column holds what, in which unit."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from gcas.core.errors import InputError, suggest
from gcas.core.units import M_PER_FT, MPS_PER_KT
from gcas.tracks.track import HeightKind

# For each kind of quantity, the spellings of each unit and its factor to SI. Angles stay in degrees.
_UNIT_SPELLINGS = {
    "height": {"ft feet": M_PER_FT, "m meter meters metre metres": 1.0, "km": 1000.0},
    "speed": {"kt kts kn knots": MPS_PER_KT, "mps ms": 1.0, "kmh kph kmph": 1 / 3.6, "mph": 0.44704},
    "rate": {"fpm ftmin ftpermin": M_PER_FT / 60, "fps fts": M_PER_FT, "mps ms": 1.0},
    "angle": {"deg degree degrees": 1.0, "rad radians": 180 / math.pi},
    "time": {"s sec secs seconds": 1.0, "ms millis": 1e-3, "us": 1e-6, "ns": 1e-9, "min minutes": 60.0},
    "load": {"g": 1.0},
    "component": {},
}
UNITS = {
    kind: {word: factor for words, factor in spellings.items() for word in words.split()}
    for kind, spellings in _UNIT_SPELLINGS.items()
}
KINDS_TO_ASK = ("height", "speed", "rate")

_BAROMETRIC = "baroaltitude altbaro baroalt altitudebaro barometricaltitude pressurealtitude"
_GEOMETRIC = "geoaltitude altgeom altgnss altgps gpsaltitude gpsalt gnssaltitude geometricaltitude"
_MSL = "altitudemsl altmsl mslaltitude heightmsl"

# For each field, its kind and its names, best first, in lower case and without punctuation.
FIELDS = {
    "time_s": ("time", "timestamp time ts t datetime timeutc timestamputc datetimeutc utctime utc unixtime epoch"),
    "date": ("text", "date dateutc utcdate"),
    "latitude_deg": ("angle", "latitude lat"),
    "longitude_deg": ("angle", "longitude lon long lng"),
    "position": ("text", "position latlon"),
    "altitude_m": ("height", f"{_MSL} altitude alt {_BAROMETRIC} height {_GEOMETRIC} elevation ele"),
    "geometric_altitude_m": ("height", _GEOMETRIC),
    "ground_speed_mps": ("speed", "groundspeed gs gspeed gndspd velocity speed"),
    "track_deg": ("angle", "track trk truetrack groundtrack course direction"),
    "vertical_rate_mps": ("rate", "verticalrate vertrate verticalspeed vspeed vs roc barorate climbrate"),
    "north_mps": ("component", "northmps"),
    "east_mps": ("component", "eastmps"),
    "down_mps": ("component", "downmps"),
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


@dataclass(frozen=True)
class Layout:
    """A source whose set of column names settles the units."""

    name: str
    signature: str
    units: str
    height_kind: HeightKind = "barometric"


LAYOUTS = (
    Layout("OpenSky", "icao24 velocity baroaltitude", "m,mps"),
    Layout("traffic", "timestamp icao24 latitude longitude altitude groundspeed", "ft,kt,fpm"),
    Layout("traffic", "timestamp latitude longitude altitude groundspeed track verticalrate", "ft,kt,fpm"),
    Layout("Flightradar24", "callsign position altitude speed direction", "ft,kt"),
    Layout("gcas", "times altitudemslm clearancem", "", "geometric"),
)
GENERIC = Layout("generic", "", "", "unknown")


@dataclass(frozen=True)
class Column:
    """`factor` converts to SI; it is None where the header names no unit."""

    index: int
    header: str
    name: str
    factor: float | None


def plain(header: str) -> str:
    return re.sub(r"[^\w\0]|_", "", header.lower())


def recognise(headers: Iterable[str]) -> dict[str, list[Column]]:
    """The columns that could fill each field, best first."""
    named = [(index, header, plain(header)) for index, header in enumerate(headers)]
    found = {}
    for field, (kind, names) in FIELDS.items():
        units = {**UNITS.get(kind, {}), "": None}
        columns = [
            Column(index, header, name, units[word.removeprefix(name)])
            for name in names.split()
            for index, header, word in named
            if word.startswith(name) and word.removeprefix(name) in units
        ]
        if columns:
            found[field] = columns
    return found


def layout_of(headers: Iterable[str]) -> Layout:
    names = {plain(header) for header in headers}
    return next((layout for layout in LAYOUTS if names.issuperset(layout.signature.split())), GENERIC)


def height_kind_of(column: Column, layout: Layout) -> HeightKind:
    if column.name in _BAROMETRIC.split():
        return "barometric"
    return "geometric" if column.name in _GEOMETRIC.split() else layout.height_kind


def parse_units(units: str) -> dict[str, float]:
    """The factor for each kind that a list such as "ft,kt,fpm" names. `mps` serves both speeds, unless another does."""
    factors: dict[str, float] = {}
    words = [word for word in map(plain, units.split(",")) if word]
    for word in words:
        kinds = [kind for kind in KINDS_TO_ASK if word in UNITS[kind]]
        if not kinds:
            known = {word for kind in KINDS_TO_ASK for word in UNITS[kind]}
            raise InputError(f"units: unknown unit '{word}'. {suggest(word, known)}")
        if len(kinds) == 1 and factors.setdefault(kinds[0], UNITS[kinds[0]][word]) != UNITS[kinds[0]][word]:
            raise InputError(f"units: {units!r} gives two units of {kinds[0]}. Keep one.")
    return {"speed": 1.0, "rate": 1.0, **factors} if {"mps", "ms"} & set(words) else factors
