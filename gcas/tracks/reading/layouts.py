"""The known sources of tracks, and what each leaves unsaid."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from gcas.tracks.reading.units import plain
from gcas.tracks.track import Datum, HeightKind


@dataclass(frozen=True)
class Layout:
    """What a source's files mean where they do not say.

    Attributes:
        name: The source.
        signature: The names that all its files have.
        units: The units of columns that state none.
        height_kind: How an altitude that does not say was measured.
        gnss_datum: What a satellite height that does not say is measured from.
        meanings: Names that mean something else in this source. An empty meaning leaves the column out.
    """

    name: str
    signature: str = ""
    units: str = ""
    height_kind: HeightKind = "barometric"
    gnss_datum: Datum = "unstated"
    meanings: Mapping[str, str] = field(default_factory=dict)


_AVIATION, _METRIC = "ft,kt,fpm", "m,mps"
# Garmin's directions are magnetic, so they are estimated from the path wherever that could matter.
_GARMIN = {"altb": "baro altitude", "altind": "baro altitude", "hdg": ""}
_JSBSIM = {"phideg": "bank", "thetadeg": "pitch", "psideg": "heading", "vtotalfts": "tas fps"}

GENERIC = Layout("generic", height_kind="unknown")
GPX = Layout("GPX", units=_METRIC, height_kind="geometric")
READSB = Layout("readsb", units=_AVIATION, gnss_datum="ellipsoid")
LAYOUTS = (
    Layout("OpenSky", "icao24 velocity baroaltitude", _METRIC, gnss_datum="ellipsoid", meanings={"heading": "course"}),
    Layout("OpenSky", "icao24 origincountry positionsource altitude", _METRIC, gnss_datum="ellipsoid"),
    Layout("traffic", "timestamp icao24 latitude longitude altitude groundspeed", _AVIATION, gnss_datum="ellipsoid"),
    Layout("traffic", "timestamp latitude longitude altitude groundspeed track verticalrate", _AVIATION),
    Layout("Flightradar24", "callsign position altitude speed direction", "ft,kt"),
    Layout("Garmin", "lcldate lcltime magvar", _AVIATION, "geometric", "ellipsoid", _GARMIN | {"trk": ""}),
    Layout("Garmin", "lcldate lcltime utcofst", _AVIATION, "geometric", "ellipsoid", _GARMIN),
    Layout("JSBSim", "time altitudeaslft latitudedeg longitudedeg", "", "geometric", meanings=_JSBSIM),
    Layout("gcas", "times altitudemslm clearancem", "", "geometric"),
)


def layout_of(headers: Iterable[str]) -> Layout:
    """The first layout whose names are all among the headers."""
    names = {plain(header) for header in headers}
    return next((layout for layout in LAYOUTS if names.issuperset(layout.signature.split())), GENERIC)
