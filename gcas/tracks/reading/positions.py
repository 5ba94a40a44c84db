"""Latitude and longitude, with their hemispheres, as signed geodetic degrees."""

import re

import numpy as np
import pandas as pd
from pyproj import Geod

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.tracks.reading.columns import GEOCENTRIC, Column
from gcas.tracks.reading.sheet import BLANKS, Found, TrackSheet
from gcas.tracks.reading.units import plain

# For each coordinate: its limit, its hemispheres, and how the name of a column of them starts.
_AXES = {
    "latitude_deg": (90, {"n": 1, "north": 1, "s": -1, "south": -1}, "ns|northsouth|lat|.*hem"),
    "longitude_deg": (360, {"e": 1, "east": 1, "w": -1, "west": -1}, "ew|eastwest|lon|lng|.*hem"),
}
_OTHER_HALF = {"latitude_deg": r"\s*[,;].*", "longitude_deg": r"^[^,;]*[,;]?\s*"}


def read_positions(sheet: TrackSheet, found: Found, altitude_m: Floats) -> dict[str, Floats]:
    """`latitude_deg` and `longitude_deg`, from their own columns or from one that holds both."""
    apart = all(field in found for field in _AXES)
    positions = {}
    for field, (limit_deg, _, _) in _AXES.items():
        column = found[field if apart else "position"]
        degrees = _degrees(sheet, column, field, apart) * (column.factor or 1.0)
        if (outside := np.abs(degrees) > limit_deg).sum() > np.isfinite(degrees).sum() / 2:
            cure = "Write decimal degrees, and check that latitude and longitude are not swapped."
            raise sheet.refuse(column, outside, cure)
        positions[field] = degrees
    name = found["latitude_deg"].name if apart else ""
    if name == "latitude" and sheet.layout.name == "JSBSim":
        raise InputError(
            f"{sheet.source}: in JSBSim's logs 'Latitude (deg)' is geocentric, up to 21 km from a map's. Keep its "
            "'Latitude Geodetic (deg)' too, or rename the column latitude_geocentric or latitude_geodetic."
        )
    if name in GEOCENTRIC.split():
        positions["latitude_deg"] = _geodetic_deg(positions["latitude_deg"], np.nan_to_num(altitude_m))
    return positions


def _degrees(sheet: TrackSheet, column: Column, field: str, apart: bool) -> Floats:
    signs_of = _AXES[field][1]
    letters = _hemisphere_column(sheet, column, field) if apart else None
    if sheet.is_numeric(column):
        degrees = sheet.numbers(column)
    else:
        words = sheet.words(column) if apart else sheet.words(column).str.replace(_OTHER_HALF[field], "", regex=True)
        letter = f"[{''.join(word for word in signs_of if len(word) == 1)}]"
        if (marked := words.str.fullmatch(rf"{letter} ?[\d.,]+°?|[\d.,]+°? ?{letter}")).any():
            letters = words.str.replace(r"[^a-z]", "", regex=True).where(marked, "")
            words = words.mask(marked, words.str.replace(r"[a-z ]", "", regex=True))
        degrees = sheet.parse_numbers(column, words, sheet.decimal if apart else ".")
    if letters is None:
        return degrees
    signs = letters.map(signs_of).to_numpy(np.float64, na_value=np.nan)
    if (bad := (degrees < 0) & (signs > 0)).any():
        raise sheet.refuse(column, bad, "Its sign contradicts its hemisphere. Keep one of them.")
    return np.where(degrees < 0, degrees, signs * degrees)


def _hemisphere_column(sheet: TrackSheet, coordinate: Column, field: str) -> "pd.Series[str] | None":
    """The words of a column that holds hemispheres, and lies beside the coordinate or is named for them."""
    _, signs_of, names = _AXES[field]
    for index, header in enumerate(sheet.headers):
        column = Column(index, header, "", None)
        named, surely = re.match(names, plain(header)), plain(header) in names.split("|")[:2]
        if not surely and (sheet.is_numeric(column) or not (named or abs(index - coordinate.index) == 1)):
            continue
        words = sheet.words(column).str.replace(r"^([ns])\W?([ew])$", r"\1" if "n" in signs_of else r"\2", regex=True)
        known, given = words.isin(list(signs_of)), ~words.isin(BLANKS)
        if (surely or (named and known.any())) and (bad := given & ~known).any():
            raise sheet.refuse(column, bad.to_numpy(np.bool_), "Write N, S, E or W.")
        # A neighbour that only ever says N may mean "no".
        if known.equals(given) and (known & (bool(named) | (words != "n"))).any():
            return words
    return None


def _geodetic_deg(geocentric_deg: Floats, altitude_m: Floats) -> Floats:
    earth = Geod(ellps="WGS84")
    flattening = 1 - earth.es * earth.a / (earth.a + altitude_m)
    return np.asarray(np.degrees(np.arctan(np.tan(np.radians(geocentric_deg)) / flattening)))
