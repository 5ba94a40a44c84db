"""What the name of a height says: its unit, how it was measured, and from where."""

import re
from typing import NamedTuple

from gcas.tracks.reading.units import UNITS
from gcas.tracks.track import Datum, HeightKind

_KINDS: dict[HeightKind, str] = {
    "barometric": "barometric|baro|pressure|press|indicated|qnh",
    "geometric": "geometric|geom|geo|gnss|gps|true",
}
_DATUMS: dict[Datum, str] = {
    "ground": "agl|abovegroundlevel|aboveground|aboveterrain|radio|radar",
    "sea_level": "amsl|msl|asl|abovemeansealevel|abovesealevel|orthometric|egm96|egm2008|(?<=h)sl",
    "ellipsoid": "hae|aboveellipsoid|ellipsoidal|ellipsoid|wgs84|wgs",
}
_REMARKS = f"(?:{'|'.join([*_KINDS.values(), *_DATUMS.values()])}){{0,3}}"
_NOUNS = "altitude|alt|height|elevation|elev|ele|h(?=m?sl|agl)|hae|agl|msl"
_NAME = re.compile(f"{_REMARKS}({_NOUNS}){_REMARKS}?({'|'.join(UNITS['height'])})?{_REMARKS}")


class HeightName(NamedTuple):
    """`factor` converts to metres, and is None where the name has no unit."""

    noun: str
    without_unit: str
    factor: float | None
    kind: HeightKind
    datum: Datum

    @property
    def rank(self) -> tuple[int, int]:
        """Lowest for the height that a track follows. Vertical rates are barometric, so that kind precedes GNSS."""
        if self.datum == "ground":
            return 4, 0
        if self.is_vague:
            return 3 if self.noun == "height" else 5, 0
        kinds, datums = ("unknown", "barometric", "geometric"), ("sea_level", "unstated", "ellipsoid")
        return kinds.index(self.kind), datums.index(self.datum)

    @property
    def is_vague(self) -> bool:
        """A bare "height" may be above the ground, and a bare "elevation" may be the ground's own."""
        return self.noun in ("height", "elevation", "elev") and (self.kind, self.datum) == ("unknown", "unstated")


def parse_height(name: str) -> HeightName | None:
    """The meaning of a name such as "gpsaltitudeftmsl"; None if it is no height of the aircraft."""
    if not (parts := _NAME.fullmatch(name)):
        return None
    datum: Datum = next((datum for datum, words in _DATUMS.items() if re.search(words, name)), "unstated")
    usual: HeightKind = "geometric" if datum in ("ellipsoid", "ground") else "unknown"
    kind = next((kind for kind, words in _KINDS.items() if re.search(words, name)), usual)
    without_unit = name[: parts.start(2)] + name[parts.end(2) :] if parts[2] else name
    return HeightName(parts[1], without_unit, UNITS["height"].get(parts[2]), kind, datum)
