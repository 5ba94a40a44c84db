"""Where a way out leads after the look-ahead, until it ends somewhere safe.

By then the recovery has settled into a climb or a turn, so its path follows from the aircraft's energy.
"""

import math

import numpy as np

from gcas.core.atmosphere import air_at, calibrated_airspeed_kcas
from gcas.core.compiled import Floats, Record, kernel
from gcas.core.units import GRAVITY_MPS2
from gcas.system.coupling.guidance import wanted_bank_rad, wanted_climb_rad, wanted_throttle
from gcas.system.prediction.performance import carried_by_side_force, drag_g, steady_thrust_g

FAR_LOOK_AHEADS = 2.0
_POINTS, _SUBSTEPS, _MOST_TURN_RAD = 12, 2, 0.4
_THRUST_SHARE, _DRAG_SHARE = 0.95, 1.05
_CLIMB_LAG_S = 1.5


@kernel
def with_far_path(
    points_m: Floats,
    times_s: Floats,
    path_m: Floats,
    state: Record,
    law: Record,
    aircraft: Record,
    above_all_msl_m: float,
    reach_m: float,
) -> Floats:
    """A corridor carried on from the end of its path, with the same width and the same allowance beneath.

    It stops once it is climbing above all ground in reach, has turned a whole circle, or is out of reach.
    """
    wind_north_mps, wind_east_mps, last_s = (
        state.mean_wind_north_mps,
        state.mean_wind_east_mps,
        times_s[-1] - times_s[-2],
    )
    north_mps = (path_m[-1, 0] - path_m[-2, 0]) / last_s - wind_north_mps
    east_mps = (path_m[-1, 1] - path_m[-2, 1]) / last_s - wind_east_mps
    up_mps = (path_m[-1, 2] - path_m[-2, 2]) / last_s
    north_m, east_m, floor_msl_m, half_width_m = points_m[-1]
    if floor_msl_m > above_all_msl_m and up_mps > 0.0:
        return points_m
    speed_mps = max(math.sqrt(north_mps**2 + east_mps**2 + up_mps**2), 10.0)
    track_rad, climb_rad = math.atan2(east_mps, north_mps), math.asin(up_mps / speed_mps)
    lowered_m, lightness = (
        state.altitude_msl_m + path_m[-1, 2] - floor_msl_m,
        aircraft.reference_mass_kg / state.mass_kg,
    )
    whole_m, count, turned_rad = np.empty((len(points_m) + _POINTS, 4)), len(points_m), -1.0
    whole_m[:count] = points_m
    while count < len(whole_m):
        pressure, sound_mps = air_at(floor_msl_m + lowered_m, state.temperature_offset_c)
        kcas_per_mps = calibrated_airspeed_kcas(speed_mps / sound_mps, pressure) / speed_mps
        bank_rad = wanted_bank_rad(law, speed_mps * kcas_per_mps, 1.0)
        turning = 1.0 - carried_by_side_force(aircraft, speed_mps * kcas_per_mps / aircraft.reference_kcas)
        turn_radps = turning * GRAVITY_MPS2 * math.tan(bank_rad) / speed_mps
        if turned_rad < 0.0:
            turned_rad, track_rad = 0.8 * abs(turn_radps) * times_s[-1], track_rad + 0.5 * turn_radps * last_s
        if turned_rad > math.tau or north_m * north_m + east_m * east_m > reach_m * reach_m:
            break
        step_s = (
            min(FAR_LOOK_AHEADS * law.look_ahead_s / _POINTS, _MOST_TURN_RAD / max(abs(turn_radps), 1e-6)) / _SUBSTEPS
        )
        for _ in range(_SUBSTEPS):
            airspeed_kcas, mach = speed_mps * kcas_per_mps, speed_mps / sound_mps
            climb_rad += (wanted_climb_rad(law, airspeed_kcas) - climb_rad) * step_s / (step_s + _CLIMB_LAG_S)
            rising, level = math.sin(climb_rad), math.cos(climb_rad)
            thrust_g = (
                steady_thrust_g(aircraft, wanted_throttle(law, airspeed_kcas, -rising), mach, pressure) * lightness
            )
            resisting_g = drag_g(
                aircraft, level / math.cos(bank_rad), airspeed_kcas / aircraft.reference_kcas, mach, lightness
            )
            gained_mps = GRAVITY_MPS2 * step_s * (_THRUST_SHARE * thrust_g - _DRAG_SHARE * resisting_g - rising)
            flown_m, midway_rad = (speed_mps + 0.5 * gained_mps) * step_s, track_rad + 0.5 * turn_radps * step_s
            north_m += flown_m * level * math.cos(midway_rad) + wind_north_mps * step_s
            east_m += flown_m * level * math.sin(midway_rad) + wind_east_mps * step_s
            floor_msl_m += flown_m * rising
            speed_mps = max(speed_mps + gained_mps, 10.0)
            track_rad, turned_rad = track_rad + turn_radps * step_s, turned_rad + abs(turn_radps) * step_s
        whole_m[count] = north_m, east_m, floor_msl_m, half_width_m
        count += 1
        if floor_msl_m > above_all_msl_m and climb_rad > 0.0:
            break
    return whole_m[:count]
