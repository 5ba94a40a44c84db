"""From the sensors' readings to the state that the system believes.

It coasts through a short dropout. It also holds the position against the velocity, and the height against the radar
altimeter, and where they disagree it believes the lower height.
"""

import math

import numpy as np

from gcas.core.compiled import Boxed, Floats, Floats32, Record, boxed, floats_named, kernel
from gcas.core.exchange import Reading, SensorGrade
from gcas.core.geometry import (
    body_up,
    combine,
    cross,
    degrees_to_offset,
    euler_angles_rad,
    local_scales,
    offset_to_degrees,
    unit,
)
from gcas.core.state import CYCLE_S, HISTORY_CYCLES, STATE_DTYPE, States
from gcas.core.surface import grid_position, height_at
from gcas.core.units import GRAVITY_MPS2
from gcas.system.assessment.allowances import Allowances
from gcas.system.assessment.verdict import Ground

MOST_COASTED_CYCLES = 20
_ROWS = 128
_LEAST_FAULT_M, _FAULT_SIGMAS, _STEP_SIGMAS, _ALLOWED_SIGMAS, _VELOCITY_WALK_S = 3.0, 6.0, 7.0, 2.5, 2.5
_UNSEEN_MPS2 = 1.5 * GRAVITY_MPS2
_FORGETTING_S, _RADAR_SHARE, _RADAR_FORGETTING_S = 120.0, 0.25, 60.0
_NAVIGATION = floats_named(
    "latitude_deg longitude_deg altitude_msl_m north_mps east_mps down_mps latency_s",
    *((name, float, 3) for name in ("stray_m", "fault_m", "step_m", "allowed_m")),
    ("disagrees", int, 3),
    ("missed_cycles", int),
)
"""The last reading; then, north, east and up, how far the position has strayed from the velocity, and its limits."""
_UP = 2


class Navigator:
    def __init__(self, sensors: SensorGrade, allowances: Allowances) -> None:
        sigmas_m = np.array([sensors.position_sigma_m, sensors.position_sigma_m, sensors.altitude_sigma_m])
        wander_m = sigmas_m + _VELOCITY_WALK_S * sensors.velocity_sigma_mps
        step_m = (
            sigmas_m * math.sqrt(2 * -math.expm1(-CYCLE_S / sensors.correlation_s))
            + CYCLE_S * sensors.velocity_sigma_mps
        )
        self._memory = boxed(
            _NAVIGATION,
            fault_m=_LEAST_FAULT_M + _FAULT_SIGMAS * wander_m,
            step_m=_LEAST_FAULT_M + _STEP_SIGMAS * step_m,
            allowed_m=_LEAST_FAULT_M + _ALLOWED_SIGMAS * wander_m,
            missed_cycles=MOST_COASTED_CYCLES + 1,
        )
        self._states, self._row = np.zeros(_ROWS, STATE_DTYPE), HISTORY_CYCLES - 1
        self._horizontal_m, self._radar_m = allowances.horizontal_m, 0.0
        self._radar_allowed_m = allowances.map_m + allowances.navigation_m + 2 * sensors.radar_sigma_m
        self._radar_fault_m = (
            self._radar_allowed_m + _LEAST_FAULT_M + 2 * (allowances.scatter_m + sensors.radar_sigma_m)
        )
        self.coasted_cycles, self.doubt_m = 0, 0.0
        """How much lower than it reads the height is believed to be."""
        self.disagreement: tuple[str, float] | None = None
        """What the height disagrees with, and how much too high it reads."""

    def believe(self, reading: Reading, ground: Ground) -> States | None:
        """The last ten believed states. None once a dropout has gone on too long."""
        if self._row == _ROWS:
            earlier, self._states, self._row = self._states, np.zeros(_ROWS, STATE_DTYPE), HISTORY_CYCLES - 1
            self._states[: self._row] = earlier[-self._row :]
        self._row += 1
        history = self._states[self._row - HISTORY_CYCLES : self._row]
        if self._radar_m or reading.radar_height_m == reading.radar_height_m:
            self._compare_with_radar(reading, ground)
        radar_fails = self._radar_m > self._radar_fault_m
        least_doubt_m = self._radar_m if radar_fails else self._radar_m - self._radar_allowed_m
        self.coasted_cycles, self.doubt_m, stray_m = _believe(
            self._memory, history, reading.states, reading.latency_s, least_doubt_m
        )
        self.disagreement = (
            ("velocity", stray_m) if stray_m else ("radar altimeter", self._radar_m) if radar_fails else None
        )
        return history if self.coasted_cycles <= MOST_COASTED_CYCLES else None

    def _compare_with_radar(self, reading: Reading, ground: Ground) -> None:
        """Out of the radar's range, what it last found is slowly forgotten."""
        above_m = math.nan
        if math.isfinite(reading.radar_height_m):
            patch = ground.patch_at(reading.states["latitude_deg"].item(), reading.states["longitude_deg"].item())
            above_m = _least_height_m(reading.states, patch.heights_m, patch.to_grid, self._horizontal_m)
        if math.isfinite(above_m):
            self._radar_m += _RADAR_SHARE * (above_m - reading.radar_height_m - self._radar_m)
        else:
            self._radar_m *= 1.0 - CYCLE_S / _RADAR_FORGETTING_S


@kernel
def _least_height_m(states: States, heights_m: Floats32, to_grid: Floats, within_m: float) -> float:
    """Above the map, anywhere that the aircraft may really be."""
    state, highest_m = states[0], -math.inf
    north_deg_per_m, east_deg_per_m, _ = local_scales(state.latitude_deg, 0.0)
    for north_m in (-within_m, 0.0, within_m):
        for east_m in (-within_m, 0.0, within_m):
            place = grid_position(
                to_grid, state.latitude_deg + north_m * north_deg_per_m, state.longitude_deg + east_m * east_deg_per_m
            )
            ground_m = height_at(heights_m, *place)
            highest_m = ground_m if ground_m > highest_m else highest_m
    return float(state.altitude_msl_m - highest_m)


@kernel
def _believe(
    memory: Boxed, history: States, sensed: States, latency_s: float, least_doubt_m: float
) -> tuple[int, float, float]:
    """Fill in the last row of the history. Gives the cycles missed, the doubt, and any disagreement."""
    last, reading = memory[0], sensed[0]
    is_valid = math.isfinite(sensed.view(np.float64).sum())
    if is_valid and last.missed_cycles <= MOST_COASTED_CYCLES:
        _compare_with_velocity(last, reading, (1 + last.missed_cycles) * CYCLE_S - (latency_s - last.latency_s))
    stray_m = last.stray_m[_UP]
    doubt_m = max(stray_m if last.disagrees[_UP] else stray_m - last.allowed_m[_UP], least_doubt_m, 0.0)
    if is_valid:
        last.latitude_deg, last.longitude_deg, last.altitude_msl_m = (
            reading.latitude_deg,
            reading.longitude_deg,
            reading.altitude_msl_m,
        )
        last.north_mps, last.east_mps, last.down_mps, last.latency_s = (
            reading.north_mps,
            reading.east_mps,
            reading.down_mps,
            latency_s,
        )
        history[-1] = reading
        history[-1].altitude_msl_m -= doubt_m
        if last.disagrees[0] or last.disagrees[1]:
            _move(history[-1], -last.stray_m[0], -last.stray_m[1])
        if last.missed_cycles > MOST_COASTED_CYCLES:
            for row in range(len(history) - 1):
                history[row] = history[-1]
        last.missed_cycles = 0
    else:
        history[-1] = history[-2]
        last.missed_cycles += 1
        if last.missed_cycles <= MOST_COASTED_CYCLES:
            _coast(history[-1])
    return last.missed_cycles, doubt_m, stray_m if last.disagrees[_UP] else 0.0


@kernel
def _compare_with_velocity(last: Record, reading: Record, elapsed_s: float) -> None:
    scales = local_scales(last.latitude_deg, last.altitude_msl_m)
    north_m, east_m = degrees_to_offset(
        scales, reading.latitude_deg - last.latitude_deg, reading.longitude_deg - last.longitude_deg
    )
    leaps_m = (
        north_m - 0.5 * elapsed_s * (last.north_mps + reading.north_mps),
        east_m - 0.5 * elapsed_s * (last.east_mps + reading.east_mps),
        reading.altitude_msl_m - last.altitude_msl_m + 0.5 * elapsed_s * (last.down_mps + reading.down_mps),
    )
    for axis, leap_m in enumerate(leaps_m):
        # Across a dropout, a pull that changed unseen could explain this much.
        if last.missed_cycles and abs(leap_m) < last.step_m[axis] + _UNSEEN_MPS2 * elapsed_s * elapsed_s:
            continue
        # Honest error wanders back, so it is forgotten. A fault is not.
        last.stray_m[axis] = leap_m + last.stray_m[axis] * (
            1.0 if last.disagrees[axis] else 1.0 - CYCLE_S / _FORGETTING_S
        )
        if abs(last.stray_m[axis]) < last.allowed_m[axis]:
            last.disagrees[axis] = 0
        elif abs(last.stray_m[axis]) > last.fault_m[axis] or abs(leap_m) > last.step_m[axis]:
            last.disagrees[axis] = 1


@kernel
def _move(state: Record, north_m: float, east_m: float) -> None:
    north_deg, east_deg = offset_to_degrees(local_scales(state.latitude_deg, state.altitude_msl_m), north_m, east_m)
    state.latitude_deg += north_deg
    state.longitude_deg += east_deg


@kernel
def _coast(state: Record) -> None:
    """Carry a state one cycle on, with the same forces and rates."""
    level = math.cos(state.pitch_rad)
    nose = (level * math.cos(state.heading_rad), level * math.sin(state.heading_rad), -math.sin(state.pitch_rad))
    canopy = body_up(state.bank_rad, state.pitch_rad, state.heading_rad)
    wing = cross(nose, canopy)
    force_g = combine(combine(nose, state.axial_g, canopy, state.load_factor_g), 1.0, (0.0, 0.0, 1.0), 1.0)
    before = (state.north_mps, state.east_mps, state.down_mps)
    after = combine(before, 1.0, force_g, GRAVITY_MPS2 * CYCLE_S)
    north_m, east_m, down_m = combine(before, 0.5 * CYCLE_S, after, 0.5 * CYCLE_S)
    _move(state, north_m, east_m)
    state.altitude_msl_m -= down_m
    state.north_mps, state.east_mps, state.down_mps = after
    turned = unit(combine(nose, 1.0, combine(canopy, state.pitch_rate_radps, wing, state.yaw_rate_radps), CYCLE_S))
    rolled = combine(canopy, math.cos(state.roll_rate_radps * CYCLE_S), wing, math.sin(state.roll_rate_radps * CYCLE_S))
    state.bank_rad, state.pitch_rad, state.heading_rad = euler_angles_rad(turned, unit(cross(turned, rolled)))
