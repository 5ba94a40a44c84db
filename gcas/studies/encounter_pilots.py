"""What the pilot does in each kind of encounter."""

import math
from typing import Any

from gcas.core.atmosphere import true_airspeed_mps
from gcas.core.profile import Limits, Profile
from gcas.core.units import GRAVITY_MPS2, MPS_PER_KT
from gcas.studies.encounter_starts import Draws, Start, leaning
from gcas.studies.kinds import Kind
from gcas.studies.variation import between, one_of

Script = list[dict[str, Any]]

_TRUE_PER_CALIBRATED = 1.15
# Slow entries cannot reach the commanded g, and the longest circles must leave time to come down.
_CIRCLE_RANGE_S = (24.0, 50.0)
_EARLIEST_MISHAP_SHARE = 0.05
_PULL_ONSET_S = 0.6
_UNCONSCIOUS = {"fly": "unconscious"}


def script_of(kind: Kind, draws: Draws, start: Start, ground_m: float, profile: Profile) -> Script:
    """The [[pilot]] entries."""
    limits, passes_out = profile.limits, one_of(draws["mishap"], (False, True))
    side, throttle = one_of(draws["side"], (-1, 1)), between(draws["overbank"], 0, 1)
    match kind:
        case "loop" | "oblique_loop" | "steep_climbing_turn":
            return _figure(kind, draws, start, limits)
        case "rising_ground":
            return [{"fly": "hold"}]
        case "random_stick":
            return [{"fly": "random_stick"}]
        case "sustained_roll":
            pitch_stick = _stick_for(between(draws["load_factor"], 0, 3), start, profile)
            roll_stick = side * between(draws["moment"], 0.1, 1)
            return [{"fly": "stick", "pitch_stick": pitch_stick, "roll_stick": roll_stick, "throttle": throttle}]
        case "hard_push":
            pitch_stick = _stick_for(between(draws["load_factor"], limits.min_load_factor_g, 0), start, profile)
            push = {"fly": "stick", "pitch_stick": pitch_stick, "duration_s": between(draws["moment"], 2, 10)}
            return [push, _UNCONSCIOUS if passes_out else {"fly": "hold"}]
        case "split_s":
            load_factor_g = _share_of_limit_g(between(draws["load_factor"], 0.3, 0.95), limits)
            half_circle_s = _circle_s(start, load_factor_g) / 2
            return [
                {"fly": "overbank", "bank_deg": side * 180, "load_factor_g": 1},
                {"fly": "loop", "load_factor_g": load_factor_g, "duration_s": half_circle_s, "throttle": throttle},
                {"fly": "climb", "load_factor_g": load_factor_g},
            ]
        case "high_start" if not limits.aerobatic:  # A dive held for so long would break it up.
            return [_UNCONSCIOUS]
        case "slow_start" | "high_start":
            return [(_UNCONSCIOUS if passes_out else {"fly": "hold"}) | {"throttle": throttle}]
        case "already_recovering":
            return _late_pull_out(draws, start, ground_m, limits)
    return [_UNCONSCIOUS]


def _figure(kind: Kind, draws: Draws, start: Start, limits: Limits) -> Script:
    """A loop or turn, in which the pilot may pass out or overbank."""
    side, passes_out = one_of(draws["side"], (-1, 1)), one_of(draws["mishap"], (False, True))
    turning_g = load_factor_g = _share_of_limit_g(between(draws["load_factor"], 0.25, 0.75), limits)
    manoeuvre: dict[str, Any] = {"fly": kind, "load_factor_g": load_factor_g}
    if kind == "oblique_loop":
        manoeuvre["tilt_deg"] = side * between(draws["bank"], 20, 70)
    if kind == "steep_climbing_turn":
        manoeuvre["bank_deg"] = side * leaning(limits) * between(draws["bank"], 60, 80)
        turning_g = min(load_factor_g, math.tan(math.radians(abs(manoeuvre["bank_deg"]))))
    elif not passes_out:
        return [manoeuvre]
    manoeuvre["duration_s"] = _circle_s(start, turning_g) * between(draws["moment"], _EARLIEST_MISHAP_SHARE, 1)
    overbank_deg = side * leaning(limits) * between(draws["overbank"], 100, 150)
    overbank = {"fly": "overbank", "bank_deg": overbank_deg, "load_factor_g": load_factor_g}
    return [manoeuvre, _UNCONSCIOUS if passes_out else overbank]


def _late_pull_out(draws: Draws, start: Start, ground_m: float, limits: Limits) -> Script:
    """The pull begins at about the height that it needs, so that some flights clear the ground and some do not."""
    load_factor_g = _share_of_limit_g(between(draws["load_factor"], 0.3, 0.95), limits)
    speed_mps, dive_rad = true_airspeed_mps(start.airspeed_kcas, ground_m, 0.0), -math.radians(start.flight_path_deg)
    radius_m = speed_mps**2 / ((load_factor_g - 1) * GRAVITY_MPS2)
    needed_m = radius_m * (1 - math.cos(dive_rad)) + _PULL_ONSET_S * speed_mps * math.sin(dive_rad)
    return [
        {"fly": "hold", "until_below_agl_m": needed_m * between(draws["moment"], 0.6, 1.8)},
        {"fly": "climb", "load_factor_g": load_factor_g, "throttle": 1},
    ]


def _share_of_limit_g(share: float, limits: Limits) -> float:
    return 1 + (limits.max_load_factor_g - 1) * share


def _circle_s(start: Start, turning_g: float) -> float:
    circle_s = math.tau * _TRUE_PER_CALIBRATED * start.airspeed_kcas * MPS_PER_KT / (turning_g * GRAVITY_MPS2)
    return min(max(circle_s, _CIRCLE_RANGE_S[0]), _CIRCLE_RANGE_S[1])


def _stick_for(load_factor_g: float, start: Start, profile: Profile) -> float:
    """Roughly the stick that gives a load factor, if a centred one gives 1 g."""
    gains = profile.gains
    g_per_stick = gains.g_per_stick * (start.airspeed_kcas / gains.reference_kcas) ** gains.g_per_stick_exponent
    return min(max((load_factor_g - 1) / g_per_stick, -1.0), 1.0)
