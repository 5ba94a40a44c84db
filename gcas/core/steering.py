"""The inner loop that pilot and recovery share: from a wanted roll and load factor to the stick."""

import math

from gcas.core.geometry import clip
from gcas.core.profile import Damper, Profile
from gcas.core.state import CONTROL_S, Controls, State

_SLOWEST_PACE = 0.2


class Steering:
    """It moves the stick from where it is, so a hand-over has no bump."""

    def __init__(self, profile: Profile) -> None:
        # Copied out, because a profile's attributes are slow to read thirty times a second.
        gains = profile.gains
        self._reference_kcas, self._g_per_aileron = gains.reference_kcas, gains.g_per_aileron
        self._g_per_stick, self._stick_exponent = gains.g_per_stick, gains.g_per_stick_exponent
        self._g_kg_per_rad = gains.g_per_alpha_rad * profile.limits.usual_mass_kg
        self._bandwidth_per_s, self._lead_s = gains.pitch_bandwidth_per_s, gains.pitch_lead_s
        self._most_push, self._max_alpha_rad = -gains.max_push_stick, math.radians(profile.limits.max_alpha_deg)
        self._roll_stick_per_rad, self._roll_lead_s = gains.roll_stick_per_rad, gains.roll_lead_s

    def controls(self, state: State, roll_error_rad: float, load_factor_g: float, throttle: float) -> Controls:
        pitch = state.pitch_stick + self._pull(state, load_factor_g, self._lead_s * state.alpha_rate_radps)
        roll = self._roll_stick_per_rad * (roll_error_rad - self._roll_lead_s * state.roll_rate_radps)
        return Controls(clip(pitch, self._most_push, 1.0), clip(roll, -1.0, 1.0), clip(throttle, 0.0, 1.0))

    def _pull(self, state: State, load_factor_g: float, coming_rad: float) -> float:
        """The change of stick toward a load factor, or the greatest alpha, given the alpha that is still to come."""
        pace = state.airspeed_kcas / self._reference_kcas
        pace = pace if pace > _SLOWEST_PACE else _SLOWEST_PACE
        g_per_rad = self._g_kg_per_rad * pace * pace / state.mass_kg
        shortfall_g = load_factor_g - state.load_factor_g
        if (spoiled_g := -self._g_per_aileron * state.aileron) > 0.0:
            # Lift that the ailerons spoil comes back when the roll ends: chasing it would overshoot.
            shortfall_g -= spoiled_g * pace * pace if pace < 1.0 else spoiled_g
        spare_g = g_per_rad * (self._max_alpha_rad - state.alpha_rad)
        wanted_g = (shortfall_g if shortfall_g < spare_g else spare_g) - g_per_rad * coming_rad
        g_per_stick: float = self._g_per_stick * pace**self._stick_exponent
        return CONTROL_S * self._bandwidth_per_s * wanted_g / g_per_stick


class DampedSteering(Steering):
    """For an aircraft with no stability augmentation of its own, which would overshoot its limits in a rolling pull.

    It works from changes of alpha and pitch rate, because JSBSim's rate of alpha is false while turning in a wind.
    """

    def __init__(self, profile: Profile, damper: Damper) -> None:
        super().__init__(profile)
        self._damper, self._bandwidth_per_s = damper, damper.bandwidth_per_s
        self._stick_per_rad = profile.gains.g_per_alpha_rad / profile.gains.g_per_stick
        self._last: tuple[float, float] | None = None

    def _pull(self, state: State, load_factor_g: float, coming_rad: float) -> float:
        damper, pitch_rate_radps = self._damper, state.pitch_rate_radps
        # A roll turns alpha into sideslip, which turns back into alpha when the roll ends.
        stored_rad = damper.sideslip_share * (math.hypot(state.alpha_rad, state.beta_rad) - abs(state.alpha_rad))
        alpha_rad = state.alpha_rad + stored_rad
        last_alpha_rad, last_rate_radps = self._last or (alpha_rad, pitch_rate_radps)
        self._last = alpha_rad, pitch_rate_radps
        # The elevator's power grows with the square of the speed, and the damping must not.
        rate_gain_s = damper.rate_gain_s / max(state.airspeed_kcas / self._reference_kcas, 1.0) ** 2
        resisted_rad = damper.alpha_gain * (alpha_rad - last_alpha_rad)
        resisted_rad += rate_gain_s * (pitch_rate_radps - last_rate_radps)
        return super()._pull(state, load_factor_g, stored_rad) - self._stick_per_rad * resisted_rad


def recovery_steering(profile: Profile) -> Steering:
    return Steering(profile) if profile.damper is None else DampedSteering(profile, profile.damper)
