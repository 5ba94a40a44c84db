"""A pilot who follows the ground along a route. A fighter's pulls over it, and pushes to no less than 0 g."""

import math
from collections.abc import Sequence

from gcas.core.compiled import Floats, Floats32, kernel
from gcas.core.geometry import (
    Vector,
    clip,
    degrees_to_offset,
    local_scales,
    offset_to_degrees,
    wrap_rad,
)
from gcas.core.profile import Profile
from gcas.core.state import CYCLE_S, State
from gcas.core.surface import Patch, grid_position, height_at
from gcas.core.units import GRAVITY_MPS2
from gcas.scenario.pilot import Waypoint
from gcas.world.gentle_following import follow_gently, gentle_pilot
from gcas.world.manoeuvres import MAX_FOLLOWING_BANK_RAD, follow_plan

_LOOK_AHEAD_S = 16.0
_SAMPLE_S = 0.15
_RESPONSE_S = 1.0
_PLANNED_PULL_G = 1.55
_PLANNED_SHARE_OF_PULL = 0.55
_PLANNED_PUSH_G = 0.8
_LOWEST_CREST_SHARE, _LOWEST_SHAVED_M = 0.6, 46.0
_CREST_DRIFT_PER_S = 0.02
_ARRIVED_S = 10.0
_STRAIGHT_RAD = 0.003


class Follower:
    def __init__(
        self, profile: Profile, waypoints: Sequence[Waypoint], height_m: float, max_load_factor_g: float
    ) -> None:
        self.manoeuvre = follow_plan(max_load_factor_g, eases_roll=profile.limits.aerobatic)
        self._waypoints, self._height_m = waypoints, height_m
        self._pull_g = min(_PLANNED_PULL_G, _PLANNED_SHARE_OF_PULL * (max_load_factor_g - 1.0))
        self._leg, self._crest_share = 0, 0.8
        self._gentle = None if profile.limits.aerobatic else gentle_pilot(profile, height_m)

    def observe(self, state: State, patch: Patch) -> None:
        """Plan the next cycle."""
        turn_rad, plan = self._turn_to_route_rad(state), self.manoeuvre
        plan["bank_rad"], plan["climb_mps2"] = (
            self._look_ahead(state, patch, turn_rad)
            if self._gentle is None
            else follow_gently(self._gentle, state, patch, turn_rad)
        )

    def _look_ahead(self, state: State, patch: Patch, turn_rad: float) -> tuple[float, float]:
        """The bank and the vertical acceleration to fly for the next cycle."""
        velocity = (state.north_mps, state.east_mps, state.down_mps)
        # Valleys cannot be followed to the bottom, so crests are shaved until half the flight is below the set height.
        too_high = state.altitude_msl_m - patch.height_m(state.latitude_deg, state.longitude_deg) > self._height_m
        drift = _CREST_DRIFT_PER_S * CYCLE_S * (-1.0 if too_high else 1.0)
        self._crest_share = clip(self._crest_share + drift, _LOWEST_CREST_SHARE, 1.0)
        crest_m = max(self._crest_share * self._height_m, min(self._height_m, _LOWEST_SHAVED_M))
        climb_mps2 = _needed_climb_mps2(
            patch.heights_m, patch.to_grid, state.position, velocity, turn_rad, crest_m, self._pull_g
        )
        return clip(3.0 * turn_rad, -MAX_FOLLOWING_BANK_RAD, MAX_FOLLOWING_BANK_RAD), climb_mps2

    def _turn_to_route_rad(self, state: State) -> float:
        if not self._waypoints:
            return 0.0
        waypoint = self._waypoints[self._leg % len(self._waypoints)]
        north_m, east_m = degrees_to_offset(
            local_scales(state.latitude_deg, state.altitude_msl_m),
            waypoint.latitude_deg - state.latitude_deg,
            waypoint.longitude_deg - state.longitude_deg,
        )
        turn_rad = wrap_rad(math.atan2(east_m, north_m) - math.atan2(state.east_mps, state.north_mps))
        # A waypoint inside the turning circle could be orbited for ever, so abeam and near counts as reached.
        if math.hypot(north_m, east_m) < _ARRIVED_S * state.ground_speed_mps * (1.0 + 2.0 * abs(math.sin(turn_rad))):
            self._leg += 1
        return turn_rad


@kernel
def _needed_climb_mps2(
    heights_m: Floats32,
    to_grid: Floats,
    position: Vector,
    velocity: Vector,
    turn_rad: float,
    height_m: float,
    pull_g: float,
) -> float:
    """The vertical acceleration that the most demanding ground ahead asks for, straight on or round the turn."""
    scales = local_scales(position[0], position[2])
    speed_mps, track_rad = math.hypot(velocity[0], velocity[1]), math.atan2(velocity[1], velocity[0])
    turn_radps = GRAVITY_MPS2 * math.tan(MAX_FOLLOWING_BANK_RAD) / speed_mps
    pull_mps2, push_mps2 = pull_g * GRAVITY_MPS2, _PLANNED_PUSH_G * GRAVITY_MPS2
    wanted_mps = -0.5 * speed_mps
    for share in (0.0, 0.5, 1.0):
        if share > 0.0 and abs(turn_rad) < _STRAIGHT_RAD:
            break
        north_m = east_m = 0.0
        for sample in range(1, int(_LOOK_AHEAD_S / _SAMPLE_S)):
            ahead_s = sample * _SAMPLE_S
            heading_rad = track_rad + share * clip(turn_rad, -turn_radps * ahead_s, turn_radps * ahead_s)
            north_m += speed_mps * _SAMPLE_S * math.cos(heading_rad)
            east_m += speed_mps * _SAMPLE_S * math.sin(heading_rad)
            north_deg, east_deg = offset_to_degrees(scales, north_m, east_m)
            column, row = grid_position(to_grid, position[0] + north_deg, position[1] + east_deg)
            rise_m = height_at(heights_m, column, row) + height_m - position[2]
            if math.isnan(rise_m):
                continue
            # The climb rate from which a pull would just reach that ground, or a push would just top it.
            span_s, spare_s = max(ahead_s, 2.0 * _RESPONSE_S), max(ahead_s - 2.0 * _RESPONSE_S, 0.0)
            pulling_mps = (rise_m - 0.5 * pull_mps2 * spare_s * spare_s) / span_s
            topping_mps = rise_m / span_s + 0.5 * push_mps2 * span_s - 0.25 * pull_mps2 * spare_s * spare_s
            if rise_m > 0.0:
                pulling_mps = max(pulling_mps, min(topping_mps, math.sqrt(2.0 * push_mps2 * rise_m), rise_m / 2.0))
            wanted_mps = max(wanted_mps, pulling_mps)
    return 1.5 * (wanted_mps + velocity[2]) / _RESPONSE_S
