"""The standard encounters: six ways in which an aircraft meets the ground, drawn over any terrain."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from gcas.core.profile import Limits
from gcas.core.units import GRAVITY_MPS2, M_PER_FT, MPS_PER_KT
from gcas.studies.schema import Kind
from gcas.studies.variation import between, one_of
from gcas.world.terrain import Terrain

DRAWS = (
    "east", "south", "heading", "airspeed", "wind_speed", "wind_direction", "turbulence", "height", "path", "bank",
    "side", "load_factor", "mishap", "moment", "overbank",
)  # fmt: skip
INPUTS = (
    "start.latitude_deg", "start.longitude_deg", "start.altitude_agl_m", "start.airspeed_kcas", "start.heading_deg",
    "start.flight_path_deg", "start.bank_deg", "wind.speed_mps", "wind.from_deg",
)  # fmt: skip
"""The scenario keys that are drawn for every kind."""
TURBULENCE = ("none", "light", "moderate")

# A fighter's ranges of height above the ground in feet, path angle and bank.
_STARTS: dict[str, tuple[tuple[float, ...], ...]] = {
    "steep_dive": ((5000, 12000), (-70, -20), (-180, 180)),
    "shallow_descent": ((1300, 5000), (-20, -5), (-90, 90)),
    "rising_ground": ((500, 1600), (-3, 0), (0, 0)),
}
_MANOEUVRE_START = ((500, 4000), (0, 0), (0, 0))
_LOWEST_START_FT = 500
_FIGHTER_AIRSPEED_SUM_KCAS = 300 + 520
# The share of a fighter's steep dives, and of its banks, for an aircraft that is not aerobatic.
_GENTLE_SHARE, _GENTLE_BANK_SHARE = 0.5, 2 / 3
_TRUE_PER_CALIBRATED = 1.15
# Slow entries cannot reach the commanded g, and the longest circles must leave time to come down.
_CIRCLE_RANGE_S = (24.0, 50.0)
_EARLIEST_MISHAP_SHARE = 0.05


def flyable(kinds: Sequence[Kind], limits: Limits) -> Sequence[Kind]:
    """The kinds that an aircraft can fly. If it can fly none they all stay, to be refused with the reason."""
    return [kind for kind in kinds if limits.aerobatic or "loop" not in kind] or kinds


def draw_encounter(kind: Kind, draws: Mapping[str, float], terrain: Terrain, limits: Limits) -> dict[str, Any]:
    """The scenario keys of one encounter, from a standard normal draw for each of DRAWS."""
    heights_ft, paths_deg, banks_deg = _STARTS.get(kind, _MANOEUVRE_START)
    position = terrain.interior_point(between(draws["east"], 0, 1), between(draws["south"], 0, 1))
    airspeed_kcas = between(draws["airspeed"], *limits.usual_airspeeds_kcas)
    # A slower aircraft begins as much nearer to the lowest start, so that it meets the ground as soon.
    pace = min(sum(limits.usual_airspeeds_kcas) / _FIGHTER_AIRSPEED_SUM_KCAS, 1.0)
    heights_ft = tuple(_LOWEST_START_FT + pace * (height_ft - _LOWEST_START_FT) for height_ft in heights_ft)
    steepness = 1.0 if limits.aerobatic or kind != "steep_dive" else _GENTLE_SHARE
    return {
        "start": {
            "latitude_deg": position[0],
            "longitude_deg": position[1],
            "altitude_agl_m": between(draws["height"], *heights_ft) * M_PER_FT,
            "airspeed_kcas": airspeed_kcas,
            "heading_deg": between(draws["heading"], 0, 360),
            "flight_path_deg": steepness * between(draws["path"], *paths_deg),
            "bank_deg": _leaning(limits) * between(draws["bank"], *banks_deg),
        },
        "pilot": _pilot(kind, draws, airspeed_kcas, limits),
        "wind.speed_mps": between(draws["wind_speed"], 0, 40) * MPS_PER_KT,
        "wind.from_deg": between(draws["wind_direction"], 0, 360),
        "wind.turbulence": one_of(draws["turbulence"], TURBULENCE),
    }


def _leaning(limits: Limits) -> float:
    return 1.0 if limits.aerobatic else _GENTLE_BANK_SHARE


def _pilot(kind: Kind, draws: Mapping[str, float], airspeed_kcas: float, limits: Limits) -> list[dict[str, Any]]:
    unconscious = {"fly": "unconscious"}
    if kind in _STARTS:
        return [{"fly": "hold"} if kind == "rising_ground" else unconscious]
    side, passes_out = one_of(draws["side"], (-1, 1)), one_of(draws["mishap"], (False, True))
    turning_g = load_factor_g = 1 + (limits.max_load_factor_g - 1) * between(draws["load_factor"], 0.25, 0.75)
    manoeuvre: dict[str, Any] = {"fly": kind, "load_factor_g": load_factor_g}
    if kind == "oblique_loop":
        manoeuvre["tilt_deg"] = side * between(draws["bank"], 20, 70)
    if kind == "steep_climbing_turn":
        manoeuvre["bank_deg"] = side * _leaning(limits) * between(draws["bank"], 60, 80)
        turning_g = min(load_factor_g, math.tan(math.radians(abs(manoeuvre["bank_deg"]))))
    elif not passes_out:
        return [manoeuvre]
    circle_s = math.tau * _TRUE_PER_CALIBRATED * airspeed_kcas * MPS_PER_KT / (turning_g * GRAVITY_MPS2)
    circle_s = min(max(circle_s, _CIRCLE_RANGE_S[0]), _CIRCLE_RANGE_S[1])
    manoeuvre["duration_s"] = circle_s * between(draws["moment"], _EARLIEST_MISHAP_SHARE, 1)
    overbank_deg = side * _leaning(limits) * between(draws["overbank"], 100, 150)
    overbank = {"fly": "overbank", "bank_deg": overbank_deg, "load_factor_g": load_factor_g}
    return [manoeuvre, unconscious if passes_out else overbank]
