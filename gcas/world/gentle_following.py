"""Following the ground in an aircraft that cannot pull over it: climb early, and turn away from what is too high."""

import math

from gcas.core.compiled import Boxed, Floats, Floats32, Record, boxed, floats_named, kernel
from gcas.core.geometry import Vector, clip, local_scales, offset_to_degrees
from gcas.core.profile import Profile
from gcas.core.state import State
from gcas.core.surface import Patch, grid_position, height_at
from gcas.core.units import GRAVITY_MPS2

_PILOT = floats_named("height_m kept_m planned_rad steepest_rad slowest_kcas")
# Of the first escape's climb, which spends speed: what the pilot counts on keeping up, and the most that is flown.
_PLANNED_SHARE, _STEEPEST_SHARE = 0.22, 0.45
_FULL_CLIMB_PACE = 1.15
_BANK_RAD = math.radians(30)
_LOOK_AHEAD_S, _SAMPLE_S, _LAG_S, _RESPONSE_S = 60.0, 0.5, 4.0, 2.0
_TURN_STEP_RAD, _TURN_STEPS = math.radians(15), 16
_LEAST_KEPT_SHARE = 0.85
_MOST_CHANGE_G = 0.35


def gentle_pilot(profile: Profile, height_m: float) -> Boxed:
    climb_rad = math.radians(next(iter(profile.recovery.escapes.values())).climb_deg)
    return boxed(
        _PILOT,
        height_m=height_m,
        planned_rad=_PLANNED_SHARE * climb_rad,
        steepest_rad=_STEEPEST_SHARE * climb_rad,
        slowest_kcas=profile.recovery.min_climb_kcas,
    )


def follow_gently(pilot: Boxed, state: State, patch: Patch, turn_rad: float) -> tuple[float, float]:
    """The bank and the vertical acceleration for the next cycle, given the turn that the route asks for."""
    # A pilot who begins too low minds only the height already gained, until the rest is.
    beneath_m = state.altitude_msl_m - patch.height_m(state.latitude_deg, state.longitude_deg)
    pilot["kept_m"] = min(max(pilot["kept_m"][0], beneath_m), pilot["height_m"][0])
    velocity = state.north_mps, state.east_mps, state.down_mps
    wind = state.mean_wind_north_mps, state.mean_wind_east_mps, 0.0
    return _plan(pilot, patch.heights_m, patch.to_grid, state.position, velocity, wind, state.airspeed_kcas, turn_rad)


@kernel
def _plan(
    pilot_box: Boxed,
    heights_m: Floats32,
    to_grid: Floats,
    position: Vector,
    velocity: Vector,
    wind: Vector,
    airspeed_kcas: float,
    route_turn_rad: float,
) -> tuple[float, float]:
    """Take the turn nearest to the route's whose ground can be outclimbed or, failing that, the one that is lowest."""
    pilot, turn_rad, shortfall_m = pilot_box[0], route_turn_rad, math.inf
    for step in range(2 * _TURN_STEPS + 1):
        trial_rad = route_turn_rad + _TURN_STEP_RAD * ((step + 1) // 2) * (1 if step % 2 else -1)
        trial_m = _shortfall_m(pilot, heights_m, to_grid, position, velocity, wind, trial_rad)
        if trial_m < shortfall_m:
            turn_rad, shortfall_m = trial_rad, trial_m
        if shortfall_m < pilot.height_m - _LEAST_KEPT_SHARE * pilot.kept_m:
            break
    speed_mps = math.hypot(velocity[0] - wind[0], velocity[1] - wind[1])
    steepest_mps = pilot.steepest_rad * speed_mps
    spare_speed = clip((airspeed_kcas / pilot.slowest_kcas - 1.0) / (_FULL_CLIMB_PACE - 1.0), -1.0, 1.0)
    # A pilot who has had to leave the route climbs, so as to return to it.
    wanted_mps = shortfall_m / _LAG_S if turn_rad == route_turn_rad else steepest_mps
    wanted_mps = clip(wanted_mps, -steepest_mps, spare_speed * steepest_mps)
    most_mps2 = _MOST_CHANGE_G * GRAVITY_MPS2
    bank_rad = clip(turn_rad * speed_mps / (_LAG_S * GRAVITY_MPS2), -_BANK_RAD, _BANK_RAD)
    return bank_rad, clip((wanted_mps + velocity[2]) / _RESPONSE_S, -most_mps2, most_mps2)


@kernel
def _shortfall_m(
    pilot: Record,
    heights_m: Floats32,
    to_grid: Floats,
    position: Vector,
    velocity: Vector,
    wind: Vector,
    turn_rad: float,
) -> float:
    """How much too low the aircraft is now to keep its height round a turn and beyond, in a steady climb."""
    scales = local_scales(position[0], position[2])
    air_north_mps, air_east_mps = velocity[0] - wind[0], velocity[1] - wind[1]
    speed_mps, first_heading_rad = math.hypot(air_north_mps, air_east_mps), math.atan2(air_east_mps, air_north_mps)
    turn_radps = GRAVITY_MPS2 * math.tan(_BANK_RAD) / speed_mps
    north_m, east_m, shortfall_m = 0.0, 0.0, -pilot.height_m
    for sample in range(1, int(_LOOK_AHEAD_S / _SAMPLE_S)):
        ahead_s = sample * _SAMPLE_S
        turned_rad = turn_radps * max(ahead_s - _RESPONSE_S, 0.0)
        heading_rad = first_heading_rad + clip(turn_rad, -turned_rad, turned_rad)
        north_m += _SAMPLE_S * (speed_mps * math.cos(heading_rad) + wind[0])
        east_m += _SAMPLE_S * (speed_mps * math.sin(heading_rad) + wind[1])
        north_deg, east_deg = offset_to_degrees(scales, north_m, east_m)
        ground_m = height_at(heights_m, *grid_position(to_grid, position[0] + north_deg, position[1] + east_deg))
        climbed_m = pilot.planned_rad * speed_mps * max(ahead_s - _LAG_S, 0.0)
        if not math.isnan(ground_m):
            shortfall_m = max(shortfall_m, ground_m + pilot.height_m - position[2] - climbed_m)
    return float(shortfall_m)
