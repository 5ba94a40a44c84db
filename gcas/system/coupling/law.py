"""The recovery law. The coupling flies it and the point-mass predictor integrates it."""

import math
from enum import IntEnum

import numpy as np

from gcas.core.compiled import Floats, kernel
from gcas.core.geometry import Vector, axes_of, bank_meaning, clip, combine, roll_error_rad, unit
from gcas.core.profile import Escape, Recovery
from gcas.core.state import State
from gcas.core.units import GRAVITY_MPS2

LAW_VERSION = 1
"""Part of every model's fingerprint: raise it when this law or the steering changes."""

PULL_THROUGH = 0.0

_UNLOADED_G = 0.5
_PULL_BLEND_RAD = math.radians(30)
_DIRECTION_BINDS_S = 1.0
_ROLL_CARRY_S = 0.25
_EITHER_WAY_RAD = math.radians(174)
_MAY_PULL_THROUGH_SINE = math.sin(math.radians(55))
_WINGS_LEVEL_SINE, _STEADY_ROLL_RADPS = math.sin(math.radians(6)), math.radians(40)
_STEEP_NOSE_RAD, _SOON_S = math.radians(-30), 0.2
_TURNING_SHARE, _SLOWEST_TURN_G = 0.95, 1.1
_GENTLE_DESCENT_RAD = math.radians(2)
_LEAST_TRADE_RAD = math.radians(12)


class Law(IntEnum):
    """Where each setting stands in the array that the kernels take."""

    LOAD_FACTOR_G = 0
    PULL_FROM_RAD = 1
    PATH_GAIN_PER_S = 2
    CORNER_KCAS = 3
    MIN_CLIMB_KCAS = 4
    BANK_RAD = 5
    CLIMB_RAD = 6
    LOOK_AHEAD_S = 7


def law_settings(recovery: Recovery, escape: Escape) -> Floats:
    return np.array(
        [
            recovery.load_factor_g,
            math.radians(recovery.pull_from_bank_deg),
            recovery.path_gain_per_s,
            recovery.corner_kcas,
            recovery.min_climb_kcas,
            math.radians(escape.bank_deg),
            math.radians(escape.climb_deg),
            recovery.look_ahead_s,
        ]
    )


def choose_roll_direction(state: State) -> float:
    """1 rolls right and -1 left. It is chosen once for both predictor and law, because inverted either might do."""
    _, _, lift, wing = axes_of(state)
    roll_rad = roll_error_rad(lift, wing, -_ROLL_CARRY_S * state.roll_rate_radps)
    # A loop is flown exactly inverted, where the side would otherwise change from cycle to cycle.
    return 1.0 if abs(roll_rad) > _EITHER_WAY_RAD else math.copysign(1.0, roll_rad)


def may_pull_through(state: State) -> bool:
    """On the way down a loop. That seldom loses less height, but it leaves over other ground and is easy to predict."""
    if state.pitch_rad > _STEEP_NOSE_RAD:
        return False
    _, path, lift, wing = axes_of(state)
    wings_level = abs(wing[2]) < _WINGS_LEVEL_SINE and abs(state.roll_rate_radps) < _STEADY_ROLL_RADPS
    return wings_level and lift[2] > 0.0 and path[2] >= _MAY_PULL_THROUGH_SINE


def roll_directions(state: State) -> tuple[float, ...]:
    """The ways to begin a recovery, the usual one first."""
    return (choose_roll_direction(state), PULL_THROUGH) if may_pull_through(state) else (choose_roll_direction(state),)


def rolls_reluctantly(state: State) -> bool:
    """Inverted and about to be nearly straight down, where the roll gives way to pulling and its cost can leap."""
    if state.pitch_rad > _STEEP_NOSE_RAD:
        return False
    _, path, lift, _ = axes_of(state)
    soon = unit(combine(path, 1.0, lift, _SOON_S * max(state.pitch_rate_radps, 0.0)))
    return lift[2] > 0.0 and bank_meaning(soon) < 1.0


@kernel
def guide(
    law: Floats,
    speed_mps: float,
    path: Vector,
    lift: Vector,
    wing: Vector,
    airspeed_kcas: float,
    roll_direction: float,
    elapsed_s: float,
) -> Vector:
    """The roll still to do in radians, the load factor and the throttle."""
    climb_rad, level = math.asin(clip(-path[2], -1.0, 1.0)), math.sqrt(path[0] * path[0] + path[1] * path[1])
    pace, g_per_rad = airspeed_kcas / law[Law.MIN_CLIMB_KCAS], law[Law.PATH_GAIN_PER_S] * speed_mps / GRAVITY_MPS2
    bank_rad, upright = law[Law.BANK_RAD], 1.0
    if bank_rad != 0.0:
        # Ending a descent comes first. A turn gets the lift that is left, and less of it as the speed falls.
        most_g = min(_TURNING_SHARE * law[Law.LOAD_FACTOR_G], max(pace * pace, _SLOWEST_TURN_G))
        most_rad = math.acos(min((1.0 + g_per_rad * max(-climb_rad - _GENTLE_DESCENT_RAD, 0.0)) / most_g, 1.0))
        bank_rad = clip(bank_rad, -most_rad, most_rad)
        upright = math.cos(bank_rad)
    roll_rad = roll_error_rad(lift, wing, bank_rad)
    if elapsed_s < _DIRECTION_BINDS_S and roll_rad * roll_direction < -2.0:
        roll_rad += math.tau * roll_direction
    pulling_through = roll_direction == PULL_THROUGH and lift[2] > 0.0 and path[2] > 0.0
    roll_rad *= 0.0 if pulling_through else bank_meaning(path)

    # The climb follows the speed, and so settles at what the engine can sustain at that altitude.
    spare_speed = clip((pace - 1.0) / 0.3, -0.3, 1.0)
    wanted_rad = spare_speed * (law[Law.CLIMB_RAD] if spare_speed > 0.0 else max(law[Law.CLIMB_RAD], _LEAST_TRADE_RAD))
    wanted_g = (level + g_per_rad * (wanted_rad - climb_rad)) / upright
    wanted_g = clip(wanted_g, 0.0, law[Law.LOAD_FACTOR_G])
    unloaded_g = min(wanted_g, _UNLOADED_G)
    pull_share = clip(0.5 + (law[Law.PULL_FROM_RAD] - abs(roll_rad)) / _PULL_BLEND_RAD, 0.0, 1.0)

    throttle = 0.5 + 4.0 * (1.0 - airspeed_kcas / law[Law.CORNER_KCAS]) - 1.5 * path[2]
    return roll_rad, unloaded_g + pull_share * (wanted_g - unloaded_g), clip(throttle, 0.0, 1.0)
