"""The start, pilot and wind of a drawn encounter, over any terrain and for any aircraft."""

from collections.abc import Iterator, Sequence
from typing import Any

from gcas.core.atmosphere import air_at, calibrated_airspeed_kcas
from gcas.core.profile import Profile
from gcas.core.units import MPS_PER_KT
from gcas.studies.encounter_pilots import script_of
from gcas.studies.encounter_starts import Draws, start_of
from gcas.studies.kinds import Kind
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

# Steps that spread points evenly over a square, whatever their number (Roberts's R2 sequence).
_EAST_STEP, _SOUTH_STEP = 0.7548776662466927, 0.5698402909980532
_MOST_PLACES = 100
_UNDER_CEILING_M = 1.0
_COLDEST_OFFSET_C = -50.0


def draw_encounter(kind: Kind, draws: Draws, terrain: Terrain, profile: Profile) -> dict[str, Any]:
    """The scenario keys of one encounter, from a standard normal draw for each of DRAWS."""
    limits, start = profile.limits, start_of(kind, draws, profile.limits)
    position, ground_m = _place_under(limits.max_altitude_msl_m - _UNDER_CEILING_M - start.height_m, draws, terrain)
    room_m = limits.max_altitude_msl_m - _UNDER_CEILING_M - ground_m
    # With no room at all, the run refuses the start and says why.
    height_m = min(start.height_m, room_m) if room_m > 0 else start.height_m
    fastest_kcas = calibrated_airspeed_kcas(limits.max_mach, air_at(ground_m + height_m, _COLDEST_OFFSET_C)[0])
    start = start._replace(height_m=height_m, airspeed_kcas=min(start.airspeed_kcas, fastest_kcas))
    return {
        "start": {
            "latitude_deg": position[0],
            "longitude_deg": position[1],
            "altitude_agl_m": start.height_m,
            "airspeed_kcas": start.airspeed_kcas,
            "heading_deg": between(draws["heading"], 0, 360),
            "flight_path_deg": start.flight_path_deg,
            "bank_deg": start.bank_deg,
        },
        "pilot": script_of(kind, draws, start, ground_m, profile),
    } | draw_wind(draws)


def draw_wind(draws: Draws, strongest_kt: float = 40, turbulence: Sequence[str] = TURBULENCE) -> dict[str, Any]:
    return {
        "wind.speed_mps": between(draws["wind_speed"], 0, strongest_kt) * MPS_PER_KT,
        "wind.from_deg": between(draws["wind_direction"], 0, 360),
        "wind.turbulence": one_of(draws["turbulence"], turbulence),
    }


def places(draws: Draws, terrain: Terrain, count: int) -> Iterator[tuple[float, float]]:
    """The drawn place, and then others that spread evenly over the map."""
    east, south = between(draws["east"], 0, 1), between(draws["south"], 0, 1)
    yield terrain.interior_point(east, south)
    for step in range(1, count):
        yield terrain.interior_point((east + step * _EAST_STEP) % 1, (south + step * _SOUTH_STEP) % 1)


def _place_under(highest_m: float, draws: Draws, terrain: Terrain) -> tuple[tuple[float, float], float]:
    """The first place whose ground is low enough, or else the lowest, with the height of that ground."""
    tried = {}
    for position in places(draws, terrain, _MOST_PLACES):
        tried[position] = ground_m = float(terrain.heights_on(*position))
        if not ground_m > highest_m:
            return position, ground_m
    return min(tried.items(), key=lambda item: item[1])
