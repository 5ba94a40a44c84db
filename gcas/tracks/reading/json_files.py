"""JSON: a readsb or tar1090 trace, or a table as pandas and the `traffic` library save it."""

import json
from typing import Any

import pandas as pd

from gcas.core.errors import InputError
from gcas.tracks.reading.layouts import READSB
from gcas.tracks.reading.sheet import TrackSheet
from gcas.tracks.reading.times import LAST_UNIX_S

POINT = {0: "time_s", 1: "lat", 2: "lon", 3: "altitude", 4: "gs", 5: "track", 7: "roc", 10: "alt_geom", 13: "roll"}
FLAGS = 6
NEW_LEG, GEOMETRIC_ALTITUDE = 2, 8


def read_json(source: str, data: bytes) -> TrackSheet:
    """The cells of either kind of file."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not valid JSON ({error}). Export the track again.") from error
    try:
        if "trace" in document:
            return TrackSheet.of_table(source, _trace(document), "point", READSB)
        return TrackSheet.of_table(source, _table(document), "row")
    except (KeyError, TypeError, ValueError, OverflowError, AttributeError) as error:
        raise InputError(
            f"{source}: neither a table, with an object for each row or each column, nor a readsb trace, which has a "
            "'timestamp' in Unix seconds and a 'trace' list of [seconds, lat, lon, altitude, speed, track, flags, ...]."
            " Save any other track as CSV."
        ) from error


def _table(document: Any) -> pd.DataFrame:
    if isinstance(document, dict) and "data" in document:
        return pd.DataFrame(document["data"], columns=document.get("columns"))
    return pd.DataFrame(document)


def _trace(document: Any) -> pd.DataFrame:
    points = pd.DataFrame(document["trace"]).reindex(columns=[*POINT, FLAGS]).rename(columns=POINT)
    start = float(document["timestamp"])
    points["time_s"] = pd.to_numeric(points["time_s"]) + (start / 1000 if start > LAST_UNIX_S else start)
    flags = pd.to_numeric(points[FLAGS]).fillna(0).astype(int)
    points["new_leg"] = flags & NEW_LEG > 0
    # The two kinds of height differ by hundreds of metres, so they must not share a column.
    geometric = flags & GEOMETRIC_ALTITUDE > 0
    points["alt_geom"] = points["alt_geom"].astype(object).mask(geometric, points["altitude"])
    points["altitude"] = points["altitude"].mask(geometric)
    return points
