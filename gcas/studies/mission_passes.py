"""Missions in which the pilot flies a planned path to a lowest point, and then climbs away."""

import math
from typing import Any, NamedTuple

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.units import GRAVITY_MPS2, M_PER_FT
from gcas.studies.mission_sites import Briefing, Sites
from gcas.studies.variation import between

_PULL_ONSET_S = 0.42
"""From the decision to pull until the path bends as if the whole pull were in."""
_GATHERED_IN_VERTICAL_DIVE = 0.2
"""The share by which the speed grows in a dive, even at idle."""
_PATIENCE = 1.3
"""A descent that has taken this many times as long as planned, as after a fly-up, is given up."""
_COUNTED_SHARE_OF_HEIGHT = 0.7
_LOOP_S = 26.0
_GET_AWAY_DEG = 25.0
_GET_AWAY = {"fly": "follow_terrain", "height_m": 2000 * M_PER_FT}


class _Path(NamedTuple):
    """Through the air from the start. Heights are above its bottom."""

    ahead_m: list[float]
    height_m: list[float]
    bottom_ahead_m: float
    half_width_m: float
    delays_s: tuple[float, ...] = (0.0,)
    """It is flown once after each of these, by when the wind has moved it."""


def strafe(briefing: Briefing) -> dict[str, Any]:
    """A dive of about 10 degrees, pulled out at 75 ft."""
    return _attack(briefing, between(briefing.draws["path"], 8, 12), 75, 10)


def dive_attack(briefing: Briefing) -> dict[str, Any]:
    """A dive of about 30 degrees, pulled out at 500 ft."""
    return _attack(briefing, between(briefing.draws["path"], 27, 33), 500, 8)


def display_loop(briefing: Briefing) -> dict[str, Any]:
    """A loop that begins and ends at 500 ft."""
    airspeed_kcas, load_factor_g = briefing.usual_kcas(0.55, 0.7), between(briefing.draws["load_factor"], 4.8, 5.4)
    site, ground_m = _fit(
        briefing, _Path([0, 2500, 3300, 6000], [0, 0, 80, 1000], 1500, 150, (0.0, _LOOP_S)), airspeed_kcas
    )
    bottom_m = ground_m + _scattered_m(briefing, 500)
    script = [
        {"fly": "hold", "duration_s": 2},
        {"fly": "loop", "load_factor_g": load_factor_g, "bottom_msl_m": bottom_m},
        {"fly": "climb", "flight_path_deg": _GET_AWAY_DEG, "load_factor_g": 4, "duration_s": 8},
        _GET_AWAY,
    ]
    return {"start": site.start(bottom_m, airspeed_kcas), "pilot": script, "duration_s": 50}


def step_down_descent(briefing: Briefing) -> dict[str, Any]:
    """Three steps of 600 ft down to 500 ft above the ground, a level segment, and a missed approach."""
    airspeed_kcas, step_m, slope_deg = (
        briefing.usual_kcas(0.0, 0.15),
        600 * M_PER_FT,
        between(briefing.draws["path"], 3, 4),
    )
    down_m, level_m, missed_deg = step_m / math.tan(math.radians(slope_deg)), 2500.0, 7.0
    ahead_m = np.cumsum([0, *[down_m, level_m] * 3, 1200, 7000])
    heights_m = [step_m * steps for steps in (3, 2, 2, 1, 1, 0, 0, 0)] + [7000 * math.tan(math.radians(missed_deg))]
    site, ground_m = _fit(briefing, _Path(ahead_m.tolist(), heights_m, ahead_m[5] + level_m / 2, 300), airspeed_kcas)
    bottom_m, script = ground_m + _scattered_m(briefing, 500), list[dict[str, Any]]()
    sink_mps = briefing.true_mps(airspeed_kcas, bottom_m).item() * math.radians(slope_deg)
    most_s = _PATIENCE * step_m / sink_mps
    for steps in (2, 1, 0):
        level_off_m = bottom_m + steps * step_m + 2.5 * sink_mps
        script += [
            {"fly": "dive", "flight_path_deg": -slope_deg, "until_below_msl_m": level_off_m, "duration_s": most_s},
            {"fly": "dive", "flight_path_deg": 0, "duration_s": level_m * math.radians(slope_deg) / sink_mps},
        ]
    script += [{"fly": "climb", "flight_path_deg": missed_deg, "duration_s": 30}, _GET_AWAY]
    return {"start": site.start(bottom_m + 3 * step_m, airspeed_kcas, -slope_deg), "pilot": script, "duration_s": 150}


def _attack(briefing: Briefing, dive_deg: float, bottom_ft: float, tracking_s: float) -> dict[str, Any]:
    """The pilot tracks the target, and pulls at an altitude worked out for the speed and the day."""
    airspeed_kcas, load_factor_g = briefing.usual_kcas(0.55, 0.75), between(briefing.draws["load_factor"], 4, 5)
    dive_rad = math.radians(dive_deg)

    def pull_out_m(speed_mps: float) -> tuple[float, float]:
        """The radius of the pull, and the height that it takes."""
        radius_m = speed_mps**2 / (GRAVITY_MPS2 * (load_factor_g - math.cos(dive_rad / 2)))
        return radius_m, radius_m * (1 - math.cos(dive_rad)) + _PULL_ONSET_S * speed_mps * math.sin(dive_rad)

    speed_mps = briefing.true_mps(airspeed_kcas, Sites.drawn(briefing, 1).ground_m(0.0).item(0)).item()
    radius_m, arc_rad = pull_out_m(speed_mps)[0], np.linspace(-dive_rad, math.radians(_GET_AWAY_DEG), 12)
    bottom_ahead_m = tracking_s * speed_mps * math.cos(dive_rad) + radius_m * math.sin(dive_rad)
    ahead_m, heights_m = bottom_ahead_m + radius_m * np.sin(arc_rad), radius_m * (1 - np.cos(arc_rad))
    top_m = heights_m[0] + tracking_s * speed_mps * math.sin(dive_rad)
    away_m = 2500 * math.tan(arc_rad[-1])
    path = _Path([0, *ahead_m, ahead_m[-1] + 2500], [top_m, *heights_m, heights_m[-1] + away_m], bottom_ahead_m, 25)
    site, ground_m = _fit(briefing, path, airspeed_kcas)
    bottom_m = ground_m + _scattered_m(briefing, bottom_ft)
    gathered = 1 + _GATHERED_IN_VERTICAL_DIVE * math.sin(dive_rad) ** 2
    pull_at_m = bottom_m + pull_out_m(gathered * briefing.true_mps(airspeed_kcas, bottom_m).item())[1]
    script = [
        {"fly": "hold", "until_below_msl_m": pull_at_m, "duration_s": _PATIENCE * tracking_s},
        {"fly": "climb", "flight_path_deg": _GET_AWAY_DEG, "load_factor_g": load_factor_g, "duration_s": 12},
        _GET_AWAY,
    ]
    return {"start": site.start(bottom_m + top_m, airspeed_kcas, -dive_deg), "pilot": script, "duration_s": 25}


def _fit(briefing: Briefing, path: _Path, airspeed_kcas: float) -> tuple[Sites, float]:
    """The site where the bottom can come closest to the ground, and its altitude if the path just touched."""
    ahead_m = np.linspace(0, path.ahead_m[-1], 40)
    # The bottom may come early or late, and ground away from it is given a wider berth.
    slack_m = 0.06 * path.bottom_ahead_m

    def touching_m(sites: Sites, ahead_m: Floats) -> Floats:
        shifted = (np.interp(ahead_m + shift_m, path.ahead_m, path.height_m) for shift_m in (-slack_m, 0, slack_m))
        blown_s = ahead_m / briefing.true_mps(airspeed_kcas, sites.ground_m(0.0))
        heights_m = _COUNTED_SHARE_OF_HEIGHT * np.minimum.reduce(list(shifted))
        ground_m = [sites.highest_m(ahead_m, path.half_width_m, blown_s + delay_s) for delay_s in path.delays_s]
        return np.asarray((np.max(ground_m, axis=0) - heights_m).max(axis=1))

    def wasted_m(sites: Sites) -> Floats:
        blown_s = path.bottom_ahead_m / briefing.true_mps(airspeed_kcas, sites.ground_m(0.0))
        return touching_m(sites, ahead_m) - sites.ground_m(path.bottom_ahead_m, 0.0, blown_s)[:, 0]

    site = Sites.drawn(briefing, 16).best(wasted_m)
    return site, touching_m(site, np.arange(0, path.ahead_m[-1], 15.0)).item()


def _scattered_m(briefing: Briefing, height_ft: float) -> float:
    return height_ft * M_PER_FT * between(briefing.draws["height"], 0.9, 1.1)
