"""A pilot who follows the ground along a route, pushing to no less than 0 g."""

import math
from collections.abc import Callable, Sequence

from gcas.core.compiled import Floats, Floats32, kernel
from gcas.core.geometry import (
    Axes,
    Vector,
    clip,
    degrees_to_offset,
    local_scales,
    offset_to_degrees,
    roll_error_rad,
    wrap_rad,
)
from gcas.core.state import CONTROLS_PER_CYCLE, CYCLE_S, State
from gcas.core.surface import Patch, grid_position, height_at
from gcas.core.units import GRAVITY_MPS2
from gcas.scenario.pilot import Waypoint

_LOOK_AHEAD_S = 16.0
_SAMPLE_S = 0.15
_RESPONSE_S = 1.0
_PLANNED_PULL_G = 1.55
_SPARING_SHARE = 0.9
_PLANNED_PUSH_G = 0.8
_LOWEST_CREST_SHARE = 0.6
_CREST_DRIFT_PER_S = 0.02
_GENTLE_ROLL_RAD = 0.12
_MAX_BANK_RAD = math.radians(50)
_ARRIVED_M = 2500.0
_LEAST_G = 0.15
_STRAIGHT_RAD = 0.003


class FollowTerrain:
    complete = False

    def __init__(
        self, ground: Callable[[State], Patch], waypoints: Sequence[Waypoint], height_m: float, max_load_factor_g: float
    ) -> None:
        self._ground, self._waypoints, self._height_m, self._max_g = ground, waypoints, height_m, max_load_factor_g
        self._leg = self._periods = 0
        self._plan = 0.0, 0.0
        self._crest_share = 0.8

    def steer(self, state: State, axes: Axes) -> tuple[float, float]:
        _, path, lift, wing = axes
        if self._periods % CONTROLS_PER_CYCLE == 0:
            self._plan = self._look_ahead(state)
        self._periods += 1
        bank_rad, climb_mps2 = self._plan
        upright = max(-lift[2], 0.3)
        upward_g = (1.0 - path[2] ** 2) * (1.0 + climb_mps2 / GRAVITY_MPS2)
        # The ground comes before the route: a turn gets only the lift that the climb can spare.
        most_bank_rad = math.acos(clip(upward_g / (_SPARING_SHARE * self._max_g), 0.0, 1.0))
        roll_rad = roll_error_rad(lift, wing, clip(bank_rad, -most_bank_rad, most_bank_rad))
        if abs(state.bank_rad) < 1.2 * _MAX_BANK_RAD:
            # Sudden aileron spoils lift, so the roll is eased in.
            most_rad = min(0.02 + 0.4 * abs(state.roll_rate_radps), _GENTLE_ROLL_RAD)
            roll_rad = clip(roll_rad, -most_rad, most_rad)
        return roll_rad, clip(upward_g / upright, _LEAST_G, self._max_g - _LEAST_G)

    def _look_ahead(self, state: State) -> tuple[float, float]:
        """The bank and the vertical acceleration to fly for the next cycle."""
        patch, turn_rad = self._ground(state), self._turn_to_route_rad(state)
        position = (state.latitude_deg, state.longitude_deg, state.altitude_msl_m)
        velocity = (state.north_mps, state.east_mps, state.down_mps)
        # Valleys cannot be followed to the bottom, so crests are shaved until half the flight is below the set height.
        too_high = position[2] - patch.height_m(*position[:2]) > self._height_m
        drift = _CREST_DRIFT_PER_S * CYCLE_S * (-1.0 if too_high else 1.0)
        self._crest_share = clip(self._crest_share + drift, _LOWEST_CREST_SHARE, 1.0)
        crest_m = self._crest_share * self._height_m
        climb_mps2 = _needed_climb_mps2(patch.heights_m, patch.to_grid, position, velocity, turn_rad, crest_m)
        return clip(3.0 * turn_rad, -_MAX_BANK_RAD, _MAX_BANK_RAD), climb_mps2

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
        if math.hypot(north_m, east_m) < _ARRIVED_M * (1.0 + 2.0 * abs(math.sin(turn_rad))):
            self._leg += 1
        return turn_rad


@kernel
def _needed_climb_mps2(
    heights_m: Floats32, to_grid: Floats, position: Vector, velocity: Vector, turn_rad: float, height_m: float
) -> float:
    """The vertical acceleration that the most demanding ground ahead asks for, straight on or round the turn."""
    scales = local_scales(position[0], position[2])
    speed_mps, track_rad = math.hypot(velocity[0], velocity[1]), math.atan2(velocity[1], velocity[0])
    turn_radps = GRAVITY_MPS2 * math.tan(_MAX_BANK_RAD) / speed_mps
    pull_mps2, push_mps2 = _PLANNED_PULL_G * GRAVITY_MPS2, _PLANNED_PUSH_G * GRAVITY_MPS2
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
