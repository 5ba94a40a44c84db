"""The standard recovery as kernels. The autopilot flies it, and the point mass integrates it."""

import math

from gcas.core.compiled import Boxed, Record, boxed, floats_named, kernel
from gcas.core.exchange import PULL_THROUGH, WayOut
from gcas.core.geometry import Axes, Vector, bank_relevance, climb_rad, clip, roll_error_rad
from gcas.core.profile import Recovery
from gcas.core.units import GRAVITY_MPS2

LAW = floats_named(
    "load_factor_g roll_direction bank_rad climb_rad pull_from_rad path_gain_per_s corner_kcas min_climb_kcas "
    "min_level_kcas onset_g_per_s most_roll_radps look_ahead_s"
)
LONG_WAY_ROUND_RAD = 2.0
"""With less roll than this to do, the recovery takes the short way whatever direction was chosen."""

_UNLOADED_G = 0.5
_PULL_BLEND_RAD = math.radians(30)
_DIRECTION_BINDS_S = 2.5
_TURNING_SHARE, _SLOWEST_TURN_G = 0.95, 1.1
_GENTLE_DESCENT_RAD = math.radians(2)
_LEAST_TRADE_RAD = math.radians(12)
_USUAL_CLIMB_RAD, _CLIMB_RAD_PER_PACE = math.radians(30), math.radians(60)
_FULL_CLIMB_PACE = 1.3


def law_settings(recovery: Recovery, way_out: WayOut) -> Boxed:
    """All that the kernels need to fly one way out. An escape that the profile lacks is taken for its first."""
    escape = recovery.escapes.get(way_out.escape) or next(iter(recovery.escapes.values()))
    return boxed(
        LAW,
        load_factor_g=way_out.load_factor_g,
        roll_direction=way_out.roll_direction,
        bank_rad=math.radians(escape.bank_deg),
        climb_rad=math.radians(escape.climb_deg),
        pull_from_rad=math.radians(recovery.pull_from_bank_deg),
        path_gain_per_s=recovery.path_gain_per_s,
        corner_kcas=recovery.corner_kcas,
        min_climb_kcas=recovery.min_climb_kcas,
        min_level_kcas=recovery.min_level_kcas or recovery.min_climb_kcas,
        onset_g_per_s=recovery.most_onset_g_per_s,
        most_roll_radps=recovery.most_roll_radps,
        look_ahead_s=recovery.look_ahead_s,
    )


class LawSettings(dict[WayOut, Boxed]):
    """Those of each way out, made when first asked for."""

    def __init__(self, recovery: Recovery) -> None:
        self._recovery = recovery

    def __missing__(self, way_out: WayOut) -> Boxed:
        self[way_out] = settings = law_settings(self._recovery, way_out)
        return settings

    def __deepcopy__(self, memo: dict[int, object]) -> "LawSettings":
        return self


@kernel
def wanted_climb_rad(law: Record, airspeed_kcas: float) -> float:
    """The climb follows the speed, and so settles at what the engine can sustain at that altitude."""
    pace = airspeed_kcas / law.min_climb_kcas
    if pace > _FULL_CLIMB_PACE:
        return float(min(law.climb_rad, _USUAL_CLIMB_RAD + _CLIMB_RAD_PER_PACE * (pace - _FULL_CLIMB_PACE)))
    usual_rad = min(law.climb_rad, _USUAL_CLIMB_RAD)
    if pace > 1.0:
        return float(usual_rad * (pace - 1.0) / (_FULL_CLIMB_PACE - 1.0))
    lacking = (airspeed_kcas - law.min_level_kcas) / law.min_climb_kcas / (_FULL_CLIMB_PACE - 1.0)
    return float(clip(lacking, -0.3, 0.0) * max(usual_rad, _LEAST_TRADE_RAD))


@kernel
def wanted_bank_rad(law: Record, airspeed_kcas: float, levelling_g: float) -> float:
    """Ending a descent comes first. A turn gets the lift that is left, and less of it as the speed falls."""
    if law.bank_rad == 0.0:
        return 0.0
    most_g = min(_TURNING_SHARE * law.load_factor_g, max((airspeed_kcas / law.min_climb_kcas) ** 2, _SLOWEST_TURN_G))
    most_rad = math.acos(min(levelling_g / most_g, 1.0))
    return clip(law.bank_rad, -most_rad, most_rad)


@kernel
def wanted_throttle(law: Record, airspeed_kcas: float, sinking: float) -> float:
    """`sinking` is the sine of the dive."""
    return clip(0.5 + 4.0 * (1.0 - airspeed_kcas / law.corner_kcas) - 1.5 * sinking, 0.0, 1.0)


@kernel
def guide(law: Record, axes: Axes, airspeed_kcas: float, roll_direction: float, elapsed_s: float) -> Vector:
    """The roll still to do in radians, the load factor and the throttle."""
    speed_mps, path, lift, wing = axes
    present_rad, level = climb_rad(path), math.sqrt(path[0] * path[0] + path[1] * path[1])
    g_per_rad = law.path_gain_per_s * speed_mps / GRAVITY_MPS2
    bank_rad = wanted_bank_rad(law, airspeed_kcas, 1.0 + g_per_rad * max(-present_rad - _GENTLE_DESCENT_RAD, 0.0))
    roll_rad = roll_error_rad(lift, wing, bank_rad)
    if elapsed_s < _DIRECTION_BINDS_S and roll_rad * roll_direction < -LONG_WAY_ROUND_RAD:
        roll_rad += math.tau * roll_direction
    pulling_through = roll_direction == PULL_THROUGH and lift[2] > 0.0 and path[2] > 0.0
    roll_rad *= 0.0 if pulling_through else bank_relevance(path)

    wanted_g = level + g_per_rad * (wanted_climb_rad(law, airspeed_kcas) - present_rad)
    wanted_g = clip(wanted_g / math.cos(bank_rad) if bank_rad else wanted_g, 0.0, law.load_factor_g)
    unloaded_g = min(wanted_g, _UNLOADED_G)
    pull_share = clip(0.5 + (law.pull_from_rad - abs(roll_rad)) / _PULL_BLEND_RAD, 0.0, 1.0)
    return roll_rad, unloaded_g + pull_share * (wanted_g - unloaded_g), wanted_throttle(law, airspeed_kcas, path[2])
