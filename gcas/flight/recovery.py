"""The recovery law. The coupling flies it and the point-mass predictor integrates it."""

import math
from enum import IntEnum

import numpy as np

from gcas.compiled import Floats, kernel
from gcas.flight.geometry import Vector, axes_of, bank_meaning, clip, roll_error_rad
from gcas.flight.profile import Escape, Recovery
from gcas.flight.state import State
from gcas.units import GRAVITY_MPS2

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


def roll_directions(state: State) -> tuple[float, ...]:
    """The ways to begin a recovery, the usual one first: 1 rolls right, -1 left, and 0 pulls through.

    One is chosen once for both predictor and law, because inverted any of them might do.
    """
    _, path, lift, wing = axes_of(state)
    roll_rad = roll_error_rad(lift, wing, -_ROLL_CARRY_S * state.roll_rate_radps)
    # A loop is flown exactly inverted, where the side would otherwise change from cycle to cycle.
    side = 1.0 if abs(roll_rad) > _EITHER_WAY_RAD else math.copysign(1.0, roll_rad)
    # Pulling through seldom loses less height, but it leaves over other ground and is far easier to predict.
    wings_level = abs(wing[2]) < _WINGS_LEVEL_SINE and abs(state.roll_rate_radps) < _STEADY_ROLL_RADPS
    on_the_way_down_a_loop = wings_level and lift[2] > 0.0 and path[2] >= _MAY_PULL_THROUGH_SINE
    return (side, PULL_THROUGH) if on_the_way_down_a_loop else (side,)


def choose_roll_direction(state: State) -> float:
    return roll_directions(state)[0]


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
    climb_rad = math.asin(clip(-path[2], -1.0, 1.0))
    pace, g_per_rad = airspeed_kcas / law[Law.MIN_CLIMB_KCAS], law[Law.PATH_GAIN_PER_S] * speed_mps / GRAVITY_MPS2
    bank_rad = law[Law.BANK_RAD]
    if bank_rad != 0.0:
        # Ending a descent comes first. A turn gets the lift that is left, and less of it as the speed falls.
        most_g = min(_TURNING_SHARE * law[Law.LOAD_FACTOR_G], max(pace * pace, _SLOWEST_TURN_G))
        most_rad = math.acos(min((1.0 + g_per_rad * max(-climb_rad - _GENTLE_DESCENT_RAD, 0.0)) / most_g, 1.0))
        bank_rad = clip(bank_rad, -most_rad, most_rad)
    roll_rad = roll_error_rad(lift, wing, bank_rad)
    if elapsed_s < _DIRECTION_BINDS_S and roll_rad * roll_direction < -2.0:
        roll_rad += math.tau * roll_direction
    pulling_through = roll_direction == PULL_THROUGH and lift[2] > 0.0 and path[2] > 0.0
    roll_rad *= 0.0 if pulling_through else bank_meaning(path)

    # The climb follows the speed, and so settles at what the engine can sustain at that altitude.
    spare_speed = clip((pace - 1.0) / 0.3, -0.3, 1.0)
    wanted_rad = spare_speed * (law[Law.CLIMB_RAD] if spare_speed > 0.0 else max(law[Law.CLIMB_RAD], _LEAST_TRADE_RAD))
    wanted_g = (math.cos(climb_rad) + g_per_rad * (wanted_rad - climb_rad)) / math.cos(bank_rad)
    wanted_g = clip(wanted_g, 0.0, law[Law.LOAD_FACTOR_G])
    unloaded_g = min(wanted_g, _UNLOADED_G)
    pull_share = clip(0.5 + (law[Law.PULL_FROM_RAD] - abs(roll_rad)) / _PULL_BLEND_RAD, 0.0, 1.0)

    throttle = 0.5 + 4.0 * (1.0 - airspeed_kcas / law[Law.CORNER_KCAS]) - 1.5 * path[2]
    return roll_rad, unloaded_g + pull_share * (wanted_g - unloaded_g), clip(throttle, 0.0, 1.0)
