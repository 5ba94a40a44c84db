"""What an agent sees: the sensed state, and the ground ahead on the onboard map."""

import math

import numpy as np

from gcas.core.compiled import Floats, Floats32, Record, Records, kernel
from gcas.core.geometry import Vector, local_scales, offset_to_degrees
from gcas.core.profile import Profile
from gcas.core.state import States
from gcas.core.surface import grid_position, height_at, line_clearance
from gcas.core.units import MPS_PER_KT
from gcas.system.scanning import Scanner
from gcas.world.terrain.patches import NOWHERE

BEARINGS_DEG = (-25, 0, 25)
STRETCHES = 6
_HEIGHTS_M = (-10_000.0, 30_000.0)
_RANGES = {
    "height_m": _HEIGHTS_M,
    "altitude_msl_m": _HEIGHTS_M,
    "airspeed_kcas": (0.0, 1500.0),
    **dict.fromkeys(("north_mps", "east_mps", "down_mps"), (-1000.0, 1000.0)),
    **dict.fromkeys(("sin_bank", "cos_bank", "sin_pitch", "cos_pitch", "sin_heading", "cos_heading"), (-1.0, 1.0)),
    **dict.fromkeys(("roll_rate_radps", "pitch_rate_radps", "yaw_rate_radps"), (-10.0, 10.0)),
    "load_factor_g": (-20.0, 20.0),
    **dict.fromkeys(("alpha_rad", "beta_rad"), (-math.pi, math.pi)),
    **dict.fromkeys(("pitch_stick", "roll_stick"), (-1.0, 1.0)),
    **dict.fromkeys(("throttle", "warning", "flying_up", "sensors_out"), (0.0, 1.0)),
}
_OBSERVATION = np.dtype(
    [*((name, np.float32) for name in _RANGES), ("ahead_m", np.float32, (len(BEARINGS_DEG), STRETCHES))]
)
_AHEAD = [f"ahead_{bearing_deg}deg_{stretch}_m" for bearing_deg in BEARINGS_DEG for stretch in range(STRETCHES)]
OBSERVATION_NAMES = (*_RANGES, *_AHEAD)
"""The name of each number in an observation."""
LOWEST, HIGHEST = np.array([*_RANGES.values(), *[_HEIGHTS_M] * len(_AHEAD)], np.float32).T.copy()
_SLOWEST_TRACK_MPS = 1.0


class Observer:
    """Makes the observations of one flight. While the sensors are out, it repeats what they last gave."""

    def __init__(self, scanner: Scanner, profile: Profile) -> None:
        self._scanner, self._latest = scanner, np.zeros(1, _OBSERVATION)
        fastest_mps = max(profile.limits.usual_airspeeds_kcas) * MPS_PER_KT
        self._range_m = min(fastest_mps * profile.recovery.look_ahead_s, profile.reach_m)

    def observe(self, sensed: States, warning: bool, flying_up: bool) -> Floats32:
        observation = np.empty(len(OBSERVATION_NAMES), np.float32)
        latitude_deg, longitude_deg = sensed["latitude_deg"].item(), sensed["longitude_deg"].item()
        is_placed = math.isfinite(latitude_deg + longitude_deg)
        patch = self._scanner.patch_at(latitude_deg, longitude_deg) if is_placed else NOWHERE
        _observe(observation, self._latest, sensed, patch.heights_m, patch.to_grid, self._range_m, warning, flying_up)
        return observation


@kernel
def _observe(
    observation: Floats32,
    latest: Records,
    sensed: States,
    heights_m: Floats32,
    to_grid: Floats,
    range_m: float,
    warning: bool,
    flying_up: bool,
) -> None:
    seen = latest[0]
    seen.warning, seen.flying_up = warning, flying_up
    seen.sensors_out = not math.isfinite(sensed.view(np.float64).sum())
    if not seen.sensors_out:
        _copy_state(seen, sensed[0])
        _look_ahead(seen, sensed[0], heights_m, to_grid, range_m)
    for index, value in enumerate(latest.view(np.float32)):
        observation[index] = min(max(value, LOWEST[index]), HIGHEST[index])


@kernel
def _copy_state(seen: Record, state: Record) -> None:
    seen.altitude_msl_m, seen.airspeed_kcas = state.altitude_msl_m, state.airspeed_kcas
    seen.north_mps, seen.east_mps, seen.down_mps = state.north_mps, state.east_mps, state.down_mps
    seen.sin_bank, seen.cos_bank = math.sin(state.bank_rad), math.cos(state.bank_rad)
    seen.sin_pitch, seen.cos_pitch = math.sin(state.pitch_rad), math.cos(state.pitch_rad)
    seen.sin_heading, seen.cos_heading = math.sin(state.heading_rad), math.cos(state.heading_rad)
    seen.roll_rate_radps, seen.pitch_rate_radps = state.roll_rate_radps, state.pitch_rate_radps
    seen.yaw_rate_radps, seen.load_factor_g = state.yaw_rate_radps, state.load_factor_g
    seen.alpha_rad, seen.beta_rad = state.alpha_rad, state.beta_rad
    seen.pitch_stick, seen.roll_stick, seen.throttle = state.pitch_stick, state.roll_stick, state.throttle


@kernel
def _look_ahead(seen: Record, state: Record, heights_m: Floats32, to_grid: Floats, range_m: float) -> None:
    """The height above the highest ground on each stretch of each bearing. Ground off the map is never below."""
    scales = local_scales(state.latitude_deg, 0.0)
    has_track = math.hypot(state.north_mps, state.east_mps) > _SLOWEST_TRACK_MPS
    track_rad = math.atan2(state.east_mps, state.north_mps) if has_track else state.heading_rad
    here = _on_grid(state, scales, to_grid, 0.0, 0.0)
    ground_m = height_at(heights_m, here[0], here[1])
    seen.height_m = 0.0 if math.isnan(ground_m) else state.altitude_msl_m - ground_m
    for ray, bearing_deg in enumerate(BEARINGS_DEG):
        start, bearing_rad = here, track_rad + math.radians(bearing_deg)
        for stretch in range(STRETCHES):
            end = _on_grid(state, scales, to_grid, bearing_rad, range_m * (stretch + 1) / STRETCHES)
            above_m = line_clearance(heights_m, start, end)[0]
            is_mapped = not math.isnan(height_at(heights_m, end[0], end[1]))
            seen.ahead_m[ray, stretch], start = above_m if is_mapped or above_m < 0.0 else 0.0, end


@kernel
def _on_grid(state: Record, scales: Vector, to_grid: Floats, bearing_rad: float, distance_m: float) -> Vector:
    """The column and row of a point, and the aircraft's altitude."""
    north_deg, east_deg = offset_to_degrees(
        scales, distance_m * math.cos(bearing_rad), distance_m * math.sin(bearing_rad)
    )
    column, row = grid_position(to_grid, state.latitude_deg + north_deg, state.longitude_deg + east_deg)
    return column, row, state.altitude_msl_m
