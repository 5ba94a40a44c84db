"""The inner loop that pilot and recovery share: from a wanted roll and load factor to the stick.

It moves the stick from where it is, so a hand-over has no bump.
"""

import math

from gcas.core.compiled import Boxed, Record, boxed, floats_named, kernel
from gcas.core.geometry import Vector, clip
from gcas.core.profile import Profile
from gcas.core.state import CONTROL_S, States

_SLOWEST_PACE = 0.2
_LIMITER_GAIN, _LIMITER_DAMPING = 0.25, 0.7
_LOOP = floats_named(
    "reference_kcas g_per_stick stick_exponent g_kg_per_rad bandwidth_per_s lead_s most_push max_alpha_rad "
    "roll_stick_per_rad roll_lead_s stick_per_rad alpha_gain rate_gain_s sideslip_share onset_g_per_s most_roll_radps "
    "last_alpha_rad last_pitch_rate_radps last_roll_rate_radps last_wanted_g",
    ("damped", bool),
    ("begun", bool),
)


def inner_loop(profile: Profile, *, damped: bool = False, recovering: bool = False) -> Boxed:
    """The gains and the memory of one loop.

    A recovery keeps to the profile's limits on onset and roll rate. It is also `damped`, if the profile has a damper:
    an aircraft with no stability augmentation of its own would overshoot its limits in a rolling pull.
    """
    gains, recovery = profile.gains, profile.recovery
    loop = boxed(
        _LOOP,
        reference_kcas=gains.reference_kcas,
        g_per_stick=gains.g_per_stick,
        stick_exponent=gains.g_per_stick_exponent,
        g_kg_per_rad=gains.g_per_alpha_rad * profile.limits.usual_mass_kg,
        bandwidth_per_s=gains.pitch_bandwidth_per_s,
        lead_s=gains.pitch_lead_s,
        most_push=-gains.max_push_stick,
        max_alpha_rad=math.radians(profile.limits.max_alpha_deg),
        roll_stick_per_rad=gains.roll_stick_per_rad,
        roll_lead_s=gains.roll_lead_s,
        onset_g_per_s=recovery.most_onset_g_per_s if recovering else math.inf,
        most_roll_radps=recovery.most_roll_radps if recovering else math.inf,
    )
    if (damped or recovering) and profile.damper:
        loop["damped"], loop["stick_per_rad"] = True, gains.g_per_alpha_rad / gains.g_per_stick
        for name, value in profile.damper:
            loop[name] = value
    return loop


@kernel
def steer(loop_box: Boxed, states: States, roll_rad: float, load_factor_g: float, throttle: float) -> Vector:
    """The controls for one control period, from the last of the states and the roll still to do."""
    loop, state = loop_box[0], states[-1]
    # A roll turns alpha into sideslip, which turns back into alpha when the roll ends.
    stored_rad = loop.sideslip_share * (math.hypot(state.alpha_rad, state.beta_rad) - abs(state.alpha_rad))
    if not loop.begun:
        loop.begun, loop.last_wanted_g = True, state.load_factor_g
        _remember(loop, state, stored_rad)
    loop.last_wanted_g = min(load_factor_g, loop.last_wanted_g + CONTROL_S * loop.onset_g_per_s)
    pitch = state.pitch_stick + _pull(loop, state, loop.last_wanted_g, stored_rad)
    roll = _within_roll_limit(
        loop, state, loop.roll_stick_per_rad * (roll_rad - loop.roll_lead_s * state.roll_rate_radps)
    )
    _remember(loop, state, stored_rad)
    return clip(pitch, loop.most_push, 1.0), clip(roll, -1.0, 1.0), clip(throttle, 0.0, 1.0)


@kernel
def _remember(loop: Record, state: Record, stored_rad: float) -> None:
    loop.last_alpha_rad = state.alpha_rad + stored_rad
    loop.last_pitch_rate_radps, loop.last_roll_rate_radps = state.pitch_rate_radps, state.roll_rate_radps


@kernel
def _pull(loop: Record, state: Record, load_factor_g: float, stored_rad: float) -> float:
    """The change of stick toward a load factor, or the greatest alpha."""
    pace = max(state.airspeed_kcas / loop.reference_kcas, _SLOWEST_PACE)
    g_per_rad = loop.g_kg_per_rad * pace * pace / state.mass_kg
    # The damper works from changes of alpha, because JSBSim's rate of alpha is false while turning in a wind.
    coming_rad = stored_rad if loop.damped else loop.lead_s * state.alpha_rate_radps
    spare_g = g_per_rad * (loop.max_alpha_rad - state.alpha_rad)
    wanted_g = min(load_factor_g - state.load_factor_g, spare_g) - g_per_rad * coming_rad
    change = CONTROL_S * loop.bandwidth_per_s * wanted_g / (loop.g_per_stick * pace**loop.stick_exponent)
    # The elevator's power grows with the square of the speed, and the damping must not.
    resisted_rad = loop.rate_gain_s / max(pace, 1.0) ** 2 * (state.pitch_rate_radps - loop.last_pitch_rate_radps)
    resisted_rad += loop.alpha_gain * (state.alpha_rad + stored_rad - loop.last_alpha_rad)
    return float(change - loop.stick_per_rad * resisted_rad)


@kernel
def _within_roll_limit(loop: Record, state: Record, stick: float) -> float:
    if math.isinf(loop.most_roll_radps):
        return stick
    stick_per_radps, gained_radps = (
        loop.roll_stick_per_rad * max(loop.roll_lead_s, 0.1),
        state.roll_rate_radps - loop.last_roll_rate_radps,
    )
    held = state.roll_stick - stick_per_radps * (
        _LIMITER_GAIN * state.roll_rate_radps + _LIMITER_DAMPING * gained_radps
    )
    room = stick_per_radps * _LIMITER_GAIN * loop.most_roll_radps
    return clip(stick, min(held - room, 0.0), max(held + room, 0.0))
