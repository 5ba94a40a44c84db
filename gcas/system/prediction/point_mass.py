"""A point mass that flies the recovery law."""

import math
from enum import IntEnum

import numpy as np

from gcas.core.atmosphere import air_at, calibrated_airspeed_kcas
from gcas.core.compiled import Floats, Floats32, kernel
from gcas.core.geometry import Axes, clip, combine, cross, path_axes, unit
from gcas.core.state import States
from gcas.core.units import GRAVITY_MPS2
from gcas.system.coupling.law import Law, guide

PATH_POINTS = 31
MAX_LOOK_AHEADS = 2.0
"""A dive too fast to end within the look-ahead is followed for up to this many of them."""
PAST_BOTTOM_S = 3.0

_ROLL_IN_S, _FINE_STEP_S, _STEP_S = 2.0, 0.125, 0.25


class Constant(IntEnum):
    """Where each constant stands in the array. The first two come from the profile; the rest are fitted."""

    REFERENCE_KCAS = 0
    REFERENCE_MASS_KG = 1
    ROLL_RATE_RADPS = 2
    ROLL_RATE_EXPONENT = 3
    MAX_ROLL_RATE_RADPS = 4
    ROLL_GAIN_PER_S = 5
    ROLL_LAG_S = 6
    AVAILABLE_G = 7
    PITCH_DAMPING_MPS = 8
    PULL_LAG_S = 9
    FULL_PULL_LAG_S = 10
    PULL_SHARE = 11
    THRUST_G = 12
    THRUST_G_PER_MACH = 13
    IDLE_DRAG_G_PER_MACH = 14
    ENGINE_LAG_S = 15
    DRAG_G = 16
    WAVE_DRAG_SHARE = 17
    INDUCED_DRAG_G = 18
    TRANSONIC_MACH = 19
    AVAILABLE_G_MASS_EXPONENT = 20
    SUPERSONIC_G_LOSS = 21
    THROTTLE_CURVE = 22
    ROLL_LOSS_UNDER_LIFT = 23
    RIGHT_AILERON_G = 24
    LEFT_AILERON_G = 25


@kernel
def axes_at(history: States, row: int) -> Axes:
    state = history[row]
    return path_axes(
        state["north_mps"] - state["mean_wind_north_mps"],
        state["east_mps"] - state["mean_wind_east_mps"],
        state["down_mps"],
        state["bank_rad"],
        state["pitch_rad"],
        state["heading_rad"],
    )


@kernel
def _lag_share(step_s: float, lag_s: float) -> float:
    return step_s / (lag_s + 0.6 * step_s)


@kernel
def fly_point_mass(
    history: States, law: Floats, constants: Floats, roll_direction: float, latency_s: float
) -> tuple[Floats, Floats]:
    """Evenly spaced times, and the north, east and up at each, from the last sensed position."""
    state, c = history[-1], constants
    speed_mps, path, lift, wing = axes_at(history, -1)
    wind = (state["mean_wind_north_mps"], state["mean_wind_east_mps"], 0.0)
    lightness = c[Constant.REFERENCE_MASS_KG] / state["mass_kg"]
    heaviness = lightness ** -c[Constant.AVAILABLE_G_MASS_EXPONENT]
    roll_radps, load_g = state["roll_rate_radps"], state["load_factor_g"]
    thrust_g = state["thrust_n"] / (state["mass_kg"] * GRAVITY_MPS2)
    place = combine(path, speed_mps * latency_s, wind, latency_s)

    longest_s = MAX_LOOK_AHEADS * law[Law.LOOK_AHEAD_S]
    steps = np.empty((int(longest_s / _STEP_S + _ROLL_IN_S / _FINE_STEP_S) + 2, 7))
    time_s, horizon_s, count = 0.0, law[Law.LOOK_AHEAD_S], 0
    while True:
        velocity = combine(path, speed_mps, wind, 1.0)
        steps[count] = (time_s, place[0], place[1], -place[2], velocity[0], velocity[1], -velocity[2])
        count += 1
        if time_s >= horizon_s:
            break
        step_s = _FINE_STEP_S if time_s < _ROLL_IN_S else _STEP_S
        pressure, sound_mps = air_at(state["altitude_msl_m"] - place[2])
        mach = speed_mps / sound_mps
        airspeed_kcas = calibrated_airspeed_kcas(mach, pressure)
        roll_rad, wanted_g, throttle = guide(law, speed_mps, path, lift, wing, airspeed_kcas, roll_direction, time_s)
        pace = max(airspeed_kcas / c[Constant.REFERENCE_KCAS], 0.1)

        fastest_radps = c[Constant.ROLL_RATE_RADPS] * pace ** c[Constant.ROLL_RATE_EXPONENT]
        fastest_radps = min(fastest_radps, c[Constant.MAX_ROLL_RATE_RADPS])
        wanted_radps = clip(c[Constant.ROLL_GAIN_PER_S] * roll_rad, -fastest_radps, fastest_radps)
        aileron = wanted_radps / fastest_radps
        lift_coefficient = clip(load_g / (pace * pace * lightness), -30.0, 30.0)
        wanted_radps /= 1.0 + c[Constant.ROLL_LOSS_UNDER_LIFT] * max(lift_coefficient, 0.0) ** 2
        roll_radps += (wanted_radps - roll_radps) * _lag_share(step_s, c[Constant.ROLL_LAG_S])
        supersonic = clip(0.5 + (mach - c[Constant.TRANSONIC_MACH]) / 0.3, 0.0, 1.0)
        # At full stick the elevator's power is shared between holding alpha and overcoming the pitch damping.
        stiffness = (1.0 + c[Constant.SUPERSONIC_G_LOSS] * supersonic) * heaviness / (pace * pace)
        available_g = 1.0 / (stiffness / c[Constant.AVAILABLE_G] + c[Constant.PITCH_DAMPING_MPS] / speed_mps)
        load_g += min(
            (wanted_g - load_g) * _lag_share(step_s, c[Constant.PULL_LAG_S]),
            (available_g - load_g) * _lag_share(step_s, c[Constant.FULL_PULL_LAG_S] / pace),
        )

        full_g = (c[Constant.THRUST_G] + c[Constant.THRUST_G_PER_MACH] * mach) * math.sqrt(
            pressure * math.sqrt(pressure)
        )
        idle_g = -c[Constant.IDLE_DRAG_G_PER_MACH] * mach * pressure
        power = throttle * (1.0 + c[Constant.THROTTLE_CURVE] * (throttle - 1.0))
        steady_g = (idle_g + power * (full_g - idle_g)) * lightness
        thrust_g += (steady_g - thrust_g) * _lag_share(step_s, c[Constant.ENGINE_LAG_S])
        wave = 1.0 + c[Constant.WAVE_DRAG_SHARE] * supersonic
        drag_g = c[Constant.DRAG_G] * pace * pace * wave * lightness
        drag_g += c[Constant.INDUCED_DRAG_G] * load_g * lift_coefficient
        aileron_g = aileron * c[Constant.RIGHT_AILERON_G if aileron > 0.0 else Constant.LEFT_AILERON_G]
        lift_g = load_g * c[Constant.PULL_SHARE] + aileron_g * min(pace * pace, 1.0) * lightness

        rolled_rad = roll_radps * step_s
        mid_lift = unit(combine(lift, 1.0, wing, 0.5 * rolled_rad))
        force_g = combine(combine(path, thrust_g - drag_g, mid_lift, lift_g), 1.0, (0.0, 0.0, 1.0), 1.0)
        turned = combine(path, speed_mps, force_g, GRAVITY_MPS2 * step_s)
        sinking = path[2]
        speed_mps = max(speed_mps + GRAVITY_MPS2 * step_s * (thrust_g - drag_g + sinking), 10.0)
        path = unit(turned)
        wing = unit(cross(path, combine(lift, math.cos(rolled_rad), wing, math.sin(rolled_rad))))
        lift = cross(wing, path)
        place = combine(place, 1.0, combine(velocity, 1.0, combine(path, speed_mps, wind, 1.0), 1.0), 0.5 * step_s)
        if sinking > 0.0:
            bottom_s = time_s + step_s * (sinking / (sinking - path[2]) if path[2] < 0.0 else 1.0)
            horizon_s = clip(bottom_s + PAST_BOTTOM_S, law[Law.LOOK_AHEAD_S], longest_s)
        time_s += step_s
    return _resample(steps[:count], horizon_s)


@kernel
def _resample(steps: Floats, horizon_s: float) -> tuple[Floats, Floats]:
    times_s, path_m = np.linspace(0.0, horizon_s, PATH_POINTS), np.empty((PATH_POINTS, 3))
    step = 0
    for point in range(PATH_POINTS):
        while step < len(steps) - 2 and steps[step + 1, 0] < times_s[point]:
            step += 1
        into_s, span_s = times_s[point] - steps[step, 0], steps[step + 1, 0] - steps[step, 0]
        for axis in range(3):
            before_mps, after_mps = steps[step, 4 + axis], steps[step + 1, 4 + axis]
            mean_mps = before_mps + 0.5 * (after_mps - before_mps) * into_s / span_s
            path_m[point, axis] = steps[step, 1 + axis] + into_s * mean_mps
    return times_s, path_m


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
