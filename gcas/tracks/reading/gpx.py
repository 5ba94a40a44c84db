"""The recorded tracks of a GPX file."""

import gpxpy
import gpxpy.gpx
import pandas as pd

from gcas.core.errors import InputError
from gcas.tracks.reading.layouts import GPX
from gcas.tracks.reading.sheet import TrackSheet

_COLUMNS = ["track_number", "time", "lat", "lon", "ele (MSL)", "speed", "course"]


def read_gpx(source: str, data: bytes) -> TrackSheet:
    """Tracks that follow one another are legs of one aircraft. Tracks that overlap in time are different aircraft."""
    try:
        tracks = gpxpy.parse(data.decode("utf-8-sig", "replace")).tracks
    except (gpxpy.gpx.GPXException, ValueError, RecursionError) as error:
        raise InputError(f"{source}: not valid GPX ({error}). Export the track again.") from error
    points = pd.DataFrame(
        [
            (number, point.time, point.latitude, point.longitude, point.elevation, point.speed, point.course)
            for number, track in enumerate(tracks)
            for point in track.walk(only_points=True)
        ],
        columns=_COLUMNS,
    )
    if points[["time", "ele (MSL)"]].isna().all().any():
        raise InputError(
            f"{source}: has no track points with <time> and <ele>. Export the recorded track, not a route or waypoints."
        )
    points["time"] = pd.to_datetime(points["time"], utc=True)
    spans = points.groupby("track_number")["time"].agg(["min", "max"]).sort_values("min")
    if (spans["min"] < spans["max"].shift()).any():
        points["icao"] = (points["track_number"] + 1).astype(str)
        points["callsign"] = [tracks[number].name for number in points["track_number"]]
    points["new_leg"] = points["track_number"].diff().fillna(0) != 0
    return TrackSheet.of_table(source, points, "point", GPX)
