"""What every network reads, and the frame in which it answers.

The frame points along the heading on which the point mass leaves the recovery, which stays defined in a vertical dive.
It is mirrored for a roll to the left, so that one flight teaches both sides.
"""

import math

import numpy as np

from gcas.core.compiled import Floats, Floats32, Record, kernel
from gcas.core.geometry import Vector, axes_of, bank_relevance, dot
from gcas.core.state import States
from gcas.system.coupling.guidance import guide

CYCLE_FEATURES = (
    "path_ahead", "path_aside", "path_down", "lift_ahead", "lift_aside", "lift_down", "wing_down", "roll_to_do",
    "wanted_g", "roll_rate", "pitch_rate", "yaw_rate", "load_factor", "axial_g", "alpha", "alpha_rate", "beta",
    "airspeed", "mach", "speed", "elevator", "aileron", "pitch_stick", "roll_stick", "throttle", "thrust_per_mass",
    "gust_along", "gust_lifting", "gust_sideways",
)  # fmt: skip
CONTEXT_FEATURES = (
    "altitude", "mass", "wind_ahead", "wind_aside", "roll_direction", "latency", "noise_level", "roughness",
    "root_height_lost", "horizon", "offset_aside", "bank_relevance", "escape_bank", "escape_climb",
    "vertical_roughness", "escape_g", "temperature", "turbulence", "seconds_per_g", "seconds_per_roll",
    "pull_from_bank", "time_to_bottom", "height_gained",
)  # fmt: skip
FEATURES = CYCLE_FEATURES + CONTEXT_FEATURES
_CYCLE_COUNT, _COUNT = len(CYCLE_FEATURES), len(FEATURES)


@kernel
def _mirror(roll_direction: float) -> float:
    return -1.0 if roll_direction < 0.0 else 1.0


@kernel
def exit_frame(history: States, times_s: Floats, path_m: Floats, roll_direction: float) -> tuple[Vector, Vector]:
    """The horizontal unit vectors ahead and aside."""
    step_s = times_s[-1] - times_s[-2]
    north = path_m[-1, 0] - path_m[-2, 0] - history[-1].mean_wind_north_mps * step_s
    east = path_m[-1, 1] - path_m[-2, 1] - history[-1].mean_wind_east_mps * step_s
    heading_rad = math.atan2(east, north)
    sine, cosine = math.sin(heading_rad), math.cos(heading_rad)
    side = _mirror(roll_direction)
    return (cosine, sine, 0.0), (-sine * side, cosine * side, 0.0)


@kernel
def _roughness(history: States) -> tuple[float, float]:
    """How much the level and the vertical gusts changed from cycle to cycle: the only sign of those to come."""
    level = vertical = 0.0
    for row in range(1, len(history)):
        now, before = history[row], history[row - 1]
        level += (now.gust_north_mps - before.gust_north_mps) ** 2
        level += (now.gust_east_mps - before.gust_east_mps) ** 2
        vertical += (now.gust_down_mps - before.gust_down_mps) ** 2
    return math.sqrt(math.sqrt(level / len(history))), math.sqrt(math.sqrt(vertical / len(history)))


@kernel
def _time_to_bottom_s(times_s: Floats, path_m: Floats) -> float:
    """Smoothed, as the time for which the path is falling."""
    total_s, step_s = 0.0, times_s[1]
    for point in range(1, len(path_m)):
        sink_mps = (path_m[point - 1, 2] - path_m[point, 2]) / step_s
        total_s += step_s * min(max(0.5 + sink_mps / 30.0, 0.0), 1.0)
    return total_s


@kernel
def describe(
    history: States, law: Record, latency_s: float, noise_level: float, times_s: Floats, path_m: Floats, rows: int
) -> Floats32:
    """A row of FEATURES for each of the last `rows` cycles, given the point mass's path."""
    roll = law.roll_direction
    ahead, aside = exit_frame(history, times_s, path_m, roll)
    now, side = history[-1], _mirror(roll)
    wind = (now.mean_wind_north_mps, now.mean_wind_east_mps, 0.0)
    offset = (path_m[-1, 0] - wind[0] * times_s[-1], path_m[-1, 1] - wind[1] * times_s[-1], 0.0)
    level_roughness, vertical_roughness = _roughness(history)
    context = (
        now.altitude_msl_m, now.mass_kg, dot(wind, ahead), dot(wind, aside), roll, latency_s, noise_level,
        level_roughness, math.sqrt(max(-path_m[:, 2].min(), 0.0)), times_s[-1], dot(offset, aside),
        bank_relevance(axes_of(now)[1]), law.bank_rad * side, law.climb_rad, vertical_roughness,
        law.load_factor_g, now.temperature_offset_c, now.turbulence_mps, 1.0 / law.onset_g_per_s,
        1.0 / law.most_roll_radps, law.pull_from_rad, _time_to_bottom_s(times_s, path_m), path_m[-1, 2],
    )  # fmt: skip
    features = np.empty((rows, _COUNT), np.float32)
    for row in range(rows):
        state = history[row - rows]
        axes = speed_mps, path, lift, wing = axes_of(state)
        roll_rad, wanted_g, _ = guide(law, axes, state.airspeed_kcas, roll, 0.0)
        gust = (state.gust_north_mps, state.gust_east_mps, state.gust_down_mps)
        cycle = (
            dot(path, ahead), dot(path, aside), path[2], dot(lift, ahead), dot(lift, aside), lift[2], wing[2] * side,
            roll_rad * side, wanted_g, state.roll_rate_radps * side, state.pitch_rate_radps,
            state.yaw_rate_radps * side, state.load_factor_g, state.axial_g, state.alpha_rad,
            state.alpha_rate_radps, state.beta_rad * side, state.airspeed_kcas, state.mach, speed_mps,
            state.elevator, state.aileron * side, state.pitch_stick, state.roll_stick * side,
            state.throttle, state.thrust_n / state.mass_kg, dot(gust, path), dot(gust, lift),
            dot(gust, wing) * side,
        )  # fmt: skip
        for column in range(_CYCLE_COUNT):
            features[row, column] = cycle[column]
        for column in range(_CYCLE_COUNT, _COUNT):
            features[row, column] = context[column - _CYCLE_COUNT]
    return features


@kernel
def corrected(
    history: States, times_s: Floats, path_m: Floats, roll: float, correction_m: Floats32
) -> tuple[Floats, bool]:
    """The path with rows of ahead, aside and up added to every point but the first, and whether it is finite."""
    ahead, aside = exit_frame(history, times_s, path_m, roll)
    result_m = path_m.copy()
    for point in range(1, len(path_m)):
        ahead_m, aside_m, up_m = correction_m[3 * point - 3], correction_m[3 * point - 2], correction_m[3 * point - 1]
        result_m[point, 0] += ahead_m * ahead[0] + aside_m * aside[0]
        result_m[point, 1] += ahead_m * ahead[1] + aside_m * aside[1]
        result_m[point, 2] += up_m
    return result_m, math.isfinite(result_m.sum())
