"""Missions in which the pilot follows the ground from one waypoint to the next."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gcas.core.compiled import Floats
from gcas.core.units import M_PER_FT
from gcas.studies.mission_sites import Briefing, Sites
from gcas.studies.variation import between, one_of

_FAR_M = 100_000.0
"""A last waypoint that is never reached, however long the flight is carried on."""


def route(briefing: Briefing, height_ft: float, places: int) -> dict[str, Any]:
    """Three minutes along legs of 12 km, over the smoothest of the routes from so many places."""
    draws = briefing.draws
    turns_rad = np.radians([0, between(draws["bank"], -60, 60), between(draws["overbank"], -60, 60)])
    legs = np.exp(1j * np.cumsum(turns_rad))
    corners = np.cumsum(legs * [12_000, 12_000, _FAR_M])
    along = np.interp(np.arange(0, 45_000, 400), np.cumsum([0, 12_000, 12_000, _FAR_M]), [0, *corners])

    def roughness_m(sites: Sites) -> Floats:
        return np.asarray(np.abs(np.diff(sites.ground_m(along.real, along.imag), 2)).mean(axis=1))

    site = Sites.drawn(briefing, places).best(roughness_m)
    return _fast_and_low(site, height_ft, site.waypoints(corners.real, corners.imag)) | {"duration_s": 180}


def ridge_crossing(briefing: Briefing) -> dict[str, Any]:
    """Straight over a crest 6 km ahead, which stands as high as any found above the ground on either side."""

    def depth_m(sites: Sites) -> Floats:
        before_m, crest_m, after_m = sites.ground_m([4500, 6000, 7500]).T
        return np.asarray(np.maximum(before_m, after_m) - crest_m)

    site = Sites.drawn(briefing, 8).best(depth_m)
    return _fast_and_low(site, 300, site.waypoints([_FAR_M])) | {"duration_s": 45}


def circuit(briefing: Briefing) -> dict[str, Any]:
    """Downwind at 1,000 ft, base, a final approach down to 250 ft, and a go-around, at the flattest place found."""
    side, airspeed_kcas = one_of(briefing.draws["side"], (-1, 1)), briefing.usual_kcas(0.2, 0.4)
    ahead_m, right_m = np.array([2200, 2200, -1200, -1200]), side * np.array([0, 1100, 1100, 0])
    corners = ahead_m + 1j * right_m
    around = np.interp(np.linspace(0, 4, 40), range(5), [corners[-1], *corners])

    def relief_m(sites: Sites) -> Floats:
        return np.asarray(np.ptp(sites.ground_m(around.real, around.imag), axis=1))

    site = Sites.drawn(briefing, 40).best(relief_m)
    waypoints = site.waypoints(ahead_m, right_m)
    downwind, base, final, go_around = (
        _following(briefing, height_ft, waypoints[leg:] + waypoints[:leg])
        for height_ft, leg in ((1000, 0), (600, 1), (250, 2), (1000, 2))
    )
    script = [
        downwind | {"until_range_m": 1800},
        base | {"until_range_m": 850},
        final | {"until_range_m": 2600},
        go_around,
    ]
    altitude_m = site.ground_m(np.arange(0, 2200, 100)).mean() + downwind["height_m"]
    return {"start": site.start(altitude_m, airspeed_kcas), "pilot": script, "duration_s": 210}


def mountain_pass(briefing: Briefing) -> dict[str, Any]:
    """At 500 ft through a gap 3 km ahead, with higher ground on both sides and lower ground before and beyond."""
    line_m = np.arange(0, 6001, 150)

    def shallowness_m(sites: Sites) -> Floats:
        left_m, gap_m, right_m = sites.ground_m(3000, [-800, 0, 800]).T
        barring_m = sites.ground_m(line_m).max(axis=1) - gap_m
        return np.asarray(barring_m + gap_m - np.minimum(left_m, right_m))

    site = Sites.drawn(briefing, 60).best(shallowness_m)
    entry = _following(briefing, 500, site.waypoints([3000, _FAR_M]))
    start = site.start(site.ground_m(line_m).max() + entry["height_m"], briefing.usual_kcas(0.4, 0.7))
    return {"start": start, "pilot": [entry], "duration_s": 120}


def _fast_and_low(site: Sites, height_ft: float, waypoints: list[dict[str, float]]) -> dict[str, Any]:
    entry = _following(site.briefing, height_ft, waypoints)
    ahead_m: ArrayLike = np.arange(0, 2500, 50)
    # High enough for the first ground ahead, until the pilot has had time to pull.
    needed_m = site.highest_m(ahead_m, 150) - np.square(np.maximum(np.subtract(ahead_m, 800), 0)) / 15_000
    start = site.start(needed_m.max() + entry["height_m"], site.briefing.usual_kcas(0.45, 0.7))
    return {"start": start, "pilot": [entry]}


def _following(briefing: Briefing, height_ft: float, waypoints: list[dict[str, float]]) -> dict[str, Any]:
    height_m = height_ft * M_PER_FT * between(briefing.draws["height"], 0.9, 1.1)
    return {"fly": "follow_terrain", "height_m": height_m, "waypoints": waypoints}
