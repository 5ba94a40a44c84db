"""The best height that a track has, above mean sea level as the terrain's is."""

from dataclasses import replace
from typing import Any

import numpy as np

from gcas.core.compiled import Floats
from gcas.tracks.replay.geoid import geoid_heights_m
from gcas.tracks.track import CleanTrack, HeightSource
from gcas.world.terrain import Terrain

# The gap between the two heights changes with the weather and the altitude, so it is carried no further than this.
_LONGEST_CARRY_S = 60.0


def with_best_height(track: CleanTrack, ground: Terrain, offset_m: float) -> tuple[CleanTrack, dict[str, Any]]:
    """The track with that height as its `altitude_m`, and an account of the choice for the summary."""
    time_s, table = track.column("time_s"), track.table.copy()
    own = track.height_sources.get("altitude_m", HeightSource("altitude_m"))
    gnss = track.height_sources.get("geometric_altitude_m", HeightSource("geometric_altitude_m"))
    own_m = _above_sea_m(track, "altitude_m", own, ground)
    gap_m = _above_sea_m(track, "geometric_altitude_m", gnss, ground) - own_m
    fixed, near = np.isfinite(gap_m), np.zeros(len(track), np.bool_)
    if fixed.any() and (track.height_kind != "geometric" or own.datum == "unstated"):
        fixes_s = time_s[fixed]
        near = np.searchsorted(fixes_s, time_s - _LONGEST_CARRY_S) < np.searchsorted(
            fixes_s, time_s + _LONGEST_CARRY_S, side="right"
        )
        own_m = own_m + np.where(near, np.interp(time_s, fixes_s, gap_m[fixed]), 0.0)
        table["height_bridged"] &= ~fixed
        # A change of source is a step in height that the aircraft did not fly.
        table["segment"] += np.cumsum(np.diff(near, prepend=near[0]))
    table["altitude_m"] = own_m + offset_m

    source = gnss if near.any() else own
    geoid_m = geoid_heights_m(track.column("latitude_deg"), track.column("longitude_deg"))
    account = {"column": source.header, "datum": source.datum, "geoid_m": round(float(np.median(geoid_m)), 1)}
    if near.any() and not near.all():
        account["stand_in"] = {"column": own.header, "kind": track.height_kind, "rows": int((~near).sum())}
    return replace(track, table=table, height_kind="geometric" if near.any() else track.height_kind), account


def _above_sea_m(track: CleanTrack, name: str, source: HeightSource, ground: Terrain) -> Floats:
    places = track.column("latitude_deg"), track.column("longitude_deg")
    if source.datum == "ellipsoid":
        return track.column(name) - geoid_heights_m(*places)
    return track.column(name) + (ground.heights_on(*places) if source.datum == "ground" else 0.0)
