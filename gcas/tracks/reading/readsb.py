"""A readsb or tar1090 trace: JSON with one array a position."""

import json

import pandas as pd

from gcas.core.errors import InputError
from gcas.tracks.reading.columns import Layout
from gcas.tracks.reading.sheet import Sheet

READSB = Layout("readsb", "", "ft,kt,fpm")
POINT = {0: "time_s", 1: "lat", 2: "lon", 3: "altitude", 4: "gs", 5: "track", 7: "roc", 10: "alt_geom", 13: "roll"}
FLAGS = 6
NEW_LEG, GEOMETRIC_ALTITUDE = 2, 8


def read_readsb(source: str, data: bytes) -> Sheet:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not valid JSON ({error}). Export the trace again.") from error
    try:
        points = pd.DataFrame(document["trace"]).reindex(columns=[*POINT, FLAGS]).rename(columns=POINT)
        points["time_s"] = pd.to_numeric(points["time_s"]) + float(document["timestamp"])
        flags = pd.to_numeric(points[FLAGS]).fillna(0).astype(int)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{source}: not a readsb trace, which has a 'timestamp' in Unix seconds and a 'trace' list of "
            "[seconds, lat, lon, altitude, speed, track, flags, ...]. Save any other track as CSV."
        ) from error
    points["new_leg"] = flags & NEW_LEG > 0
    # The two kinds of height differ by hundreds of metres, so they must not share a column.
    geometric = flags & GEOMETRIC_ALTITUDE > 0
    points["alt_geom"] = points["alt_geom"].astype(object).mask(geometric, points["altitude"])
    points["altitude"] = points["altitude"].mask(geometric)
    return Sheet.of_table(source, points, "point", READSB)
