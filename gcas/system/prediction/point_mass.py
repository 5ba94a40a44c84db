"""A point mass that flies the standard recovery, at once or after a wait."""

import math

import numpy as np

from gcas.core.atmosphere import air_at, calibrated_airspeed_kcas
from gcas.core.compiled import Floats, Floats32, Record, Records, floats_named, kernel
from gcas.core.geometry import Axes, axes_of, clip, combine, cross, roll_error_rad, unit
from gcas.core.units import GRAVITY_MPS2
from gcas.system.coupling.guidance import guide
from gcas.system.prediction.performance import (
    carried_by_side_force,
    drag_g,
    lift_coefficient,
    most_pull_g,
    steady_thrust_g,
)

PATH_POINTS = 31
MAX_LOOK_AHEADS = 2.0
"""A dive too fast to end within the look-ahead is followed for up to this many of them."""
PAST_BOTTOM_S = 3.0

WORST_STICK, CARRYING_ON, STRAIGHT_ON = range(3)
"""How the wait is flown: with the stick that most hinders the recovery, as the pilot is flying, or straight on."""

_STEP = floats_named("time_s north_m east_m up_m north_mps east_mps up_mps")
_FINE_STEP_S, _STEP_S, _COARSE_STEP_S = 0.125, 0.25, 0.5
_FINE_UNTIL_S, _COARSE_FROM_S = 1.5, 6.0
_ROLL_FADES_S, _PUSH_FADES_S, _ROUND_OUT_SHARE = 0.5, 0.7, 0.8


@kernel
def _lag_share(step_s: float, lag_s: float) -> float:
    return step_s / (lag_s + 0.6 * step_s)


@kernel
def _while_waiting(
    waiting: int, state: Record, axes: Axes, roll_rad: float, least_g: float, time_s: float
) -> tuple[float, float]:
    """The roll rate and the load factor that are wanted before the recovery begins."""
    _, _, lift, wing = axes
    if waiting == WORST_STICK:
        return -math.copysign(math.inf, roll_rad), least_g if abs(roll_rad) < math.pi / 2 else math.inf
    straight_g = -lift[2]
    if waiting == STRAIGHT_ON:
        return roll_error_rad(lift, wing, 0.0), straight_g
    # A pull is kept, but an upright pilot who pushes soon stops, and follows a gentle push with a round-out.
    load_g = state.load_factor_g
    if straight_g > max(load_g, 0.5):
        push_g = straight_g - load_g
        round_out_g = _ROUND_OUT_SHARE * max(min(push_g, 2.0 - push_g), 0.0)
        load_g += (push_g + round_out_g) * (1.0 - math.exp(-time_s / _PUSH_FADES_S))
    return state.roll_rate_radps * math.exp(-time_s / _ROLL_FADES_S), load_g


@kernel
def fly_point_mass(
    state: Record, law: Record, aircraft: Record, latency_s: float, wait_s: float, waiting: int
) -> tuple[Records, float]:
    """The steps of a flight from the sensed position, and how long its path should be followed."""
    speed_mps, path, lift, wing = axes_of(state)
    wind = (state.mean_wind_north_mps, state.mean_wind_east_mps, 0.0)
    lightness = aircraft.reference_mass_kg / state.mass_kg
    heaviness = lightness**-aircraft.available_g_mass_exponent
    roll_radps, load_g, thrust_g = (
        state.roll_rate_radps,
        state.load_factor_g,
        state.thrust_n / (state.mass_kg * GRAVITY_MPS2),
    )
    place = combine(path, speed_mps * latency_s, wind, latency_s)
    # After a long wait the recovery would choose its direction afresh.
    roll_direction = law.roll_direction if waiting == WORST_STICK else 1e-9

    longest_s, wait_steps = MAX_LOOK_AHEADS * law.look_ahead_s, math.ceil(wait_s / _COARSE_STEP_S)
    steps = np.empty(wait_steps + int(longest_s / _COARSE_STEP_S + _COARSE_FROM_S / _FINE_STEP_S), _STEP)
    time_s, horizon_s, count, commanded_g = -wait_s, law.look_ahead_s, 0, load_g
    pressure = sound_mps = kcas_per_mps = 0.0
    aileron_radps, elevator_g = roll_radps, load_g
    while True:
        velocity, step = combine(path, speed_mps, wind, 1.0), steps[count]
        step.time_s, step.north_m, step.east_m, step.up_m = time_s + wait_s, place[0], place[1], -place[2]
        step.north_mps, step.east_mps, step.up_mps = velocity[0], velocity[1], -velocity[2]
        if not time_s < horizon_s:
            return steps[: count + 1], horizon_s + wait_s
        is_waiting = count < wait_steps
        step_s = _FINE_STEP_S if time_s < _FINE_UNTIL_S else _STEP_S if time_s < _COARSE_FROM_S else _COARSE_STEP_S
        step_s = wait_s / wait_steps if is_waiting else step_s
        # The air changes slowly, and costs more than the rest of a step.
        if count == 0 or (count - wait_steps) % 3 == 0:
            midway_m = state.altitude_msl_m - place[2] - velocity[2] * step_s
            pressure, sound_mps = air_at(midway_m, state.temperature_offset_c)
            kcas_per_mps = calibrated_airspeed_kcas(speed_mps / sound_mps, pressure) / speed_mps
        mach, airspeed_kcas = speed_mps / sound_mps, speed_mps * kcas_per_mps
        pace = max(airspeed_kcas / aircraft.reference_kcas, 0.1)

        axes = speed_mps, path, lift, wing
        roll_rad, wanted_g, throttle = guide(law, axes, airspeed_kcas, roll_direction, time_s)
        wanted_radps = clip(aircraft.roll_gain_per_s * roll_rad, -law.most_roll_radps, law.most_roll_radps)
        if is_waiting:
            wanted_radps, wanted_g = _while_waiting(waiting, state, axes, roll_rad, aircraft.least_g, time_s + wait_s)
            commanded_g, throttle = load_g, state.throttle
        else:
            wanted_g = commanded_g = min(wanted_g, commanded_g + step_s * law.onset_g_per_s)
        if abs(wanted_radps) > 0.02:
            fastest_radps = min(
                aircraft.roll_rate_radps * pace**aircraft.roll_rate_exponent, aircraft.max_roll_rate_radps
            )
            wanted_radps = clip(wanted_radps, -fastest_radps, fastest_radps)
        wanted_radps /= 1.0 + aircraft.roll_loss_under_lift * max(lift_coefficient(load_g, pace, lightness), 0.0) ** 2
        # A coarse step would overshoot at the gain that suits a fine one.
        wanted_radps /= 1.0 if is_waiting else max(aircraft.roll_gain_per_s * step_s * 1.5, 1.0)
        aileron_radps += (wanted_radps - aileron_radps) * min(_lag_share(step_s, aircraft.aileron_lag_s), 1.0)
        roll_radps += (aileron_radps - roll_radps) * min(_lag_share(step_s, aircraft.roll_lag_s), 1.0)
        available_g = most_pull_g(aircraft, speed_mps, pace, mach, heaviness, lift[2])
        elevator_g += (min(wanted_g, 2.0 * available_g) - elevator_g) * min(
            _lag_share(step_s, aircraft.elevator_lag_s), 1.0
        )
        load_g += min(
            (elevator_g - load_g) * min(_lag_share(step_s, aircraft.pull_lag_s), 1.0),
            (available_g - load_g) * min(_lag_share(step_s, aircraft.full_pull_lag_s / pace), 1.0),
        )
        steady_g = steady_thrust_g(aircraft, throttle, mach, pressure) * lightness
        thrust_g += (steady_g - thrust_g) * _lag_share(step_s, aircraft.engine_lag_s)
        surge_g = thrust_g - drag_g(aircraft, load_g, pace, mach, lightness)

        # The accelerometer is tilted from the lift by alpha, which grows with the lift coefficient.
        lift_g = load_g * aircraft.pull_share - 0.01 * aircraft.pull_lost_to_alpha * load_g * lift_coefficient(
            load_g, pace, lightness
        )
        half_roll = 0.5 * roll_radps * step_s
        mid_lift = unit(combine(lift, 1.0, wing, half_roll))
        force_g = combine(combine(path, surge_g, mid_lift, lift_g), 1.0, (0.0, 0.0, 1.0), 1.0)
        force_g = combine(force_g, 1.0, wing, -carried_by_side_force(aircraft, pace) * wing[2])
        turned, sinking = combine(path, speed_mps, force_g, GRAVITY_MPS2 * step_s), path[2]
        speed_mps = max(speed_mps + GRAVITY_MPS2 * step_s * (surge_g + sinking), 10.0)
        path = unit(turned)
        wing = unit(cross(path, combine(lift, 1.0 - half_roll * half_roll, wing, 2.0 * half_roll)))
        lift = cross(wing, path)
        place = combine(place, 1.0, combine(velocity, 1.0, combine(path, speed_mps, wind, 1.0), 1.0), 0.5 * step_s)
        if sinking > 0.0:
            bottom_s = time_s + step_s * (sinking / (sinking - path[2]) if path[2] < 0.0 else 1.0)
            horizon_s = clip(bottom_s + PAST_BOTTOM_S, law.look_ahead_s, longest_s)
        count += 1
        time_s = 0.0 if count == wait_steps else time_s + step_s


@kernel
def path_at(steps: Records, times_s: Floats) -> Floats:
    """North, east and up at rising times. Past the last step the path goes straight on."""
    path_m, index = np.empty((len(times_s), 3)), 0
    for point, time_s in enumerate(times_s):
        while index < len(steps) - 2 and steps[index + 1].time_s < time_s:
            index += 1
        before, after = steps[index], steps[index + 1]
        into_s, span_s = time_s - before.time_s, after.time_s - before.time_s
        later_s = 0.5 * into_s * into_s / span_s if into_s < span_s else into_s - 0.5 * span_s
        path_m[point, 0] = before.north_m + (into_s - later_s) * before.north_mps + later_s * after.north_mps
        path_m[point, 1] = before.east_m + (into_s - later_s) * before.east_mps + later_s * after.east_mps
        path_m[point, 2] = before.up_m + (into_s - later_s) * before.up_mps + later_s * after.up_mps
    return path_m


@kernel
def first_guess(state: Record, law: Record, aircraft: Record, latency_s: float) -> tuple[Floats, Floats]:
    """Evenly spaced times, and the north, east and up at each, of a recovery that begins now."""
    steps, horizon_s = fly_point_mass(state, law, aircraft, latency_s, 0.0, WORST_STICK)
    times_s = np.linspace(0.0, horizon_s, PATH_POINTS)
    return times_s, path_at(steps, times_s)


@kernel
def resample_path(path_m: Floats | Floats32, step_s: float, times_s: Floats) -> Floats:
    """An evenly sampled path at other times: on a parabola through its points, and straight on past its end."""
    result_m = np.empty((len(times_s), 3))
    for point in range(len(times_s)):
        place = times_s[point] / step_s
        middle = min(max(round(place), 1), len(path_m) - 2)
        offset = place - middle
        for axis in range(3):
            before_m, here_m, after_m = path_m[middle - 1, axis], path_m[middle, axis], path_m[middle + 1, axis]
            bend_m = (before_m - 2.0 * here_m + after_m) * min(offset * offset, 1.0)
            result_m[point, axis] = here_m + 0.5 * offset * (after_m - before_m) + 0.5 * bend_m
    return result_m
