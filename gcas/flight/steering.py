"""The inner loop that pilot and recovery share: from a wanted roll and load factor to the stick."""

import math

from gcas.flight.geometry import clip
from gcas.flight.profile import Profile
from gcas.flight.state import CONTROL_S, Controls, State


class Steering:
    """Keeps no state of its own. It moves the stick from where it is, so a hand-over has no bump."""

    def __init__(self, profile: Profile) -> None:
        self._gains = profile.gains
        self._max_alpha_rad = math.radians(profile.limits.max_alpha_deg)
        self._usual_mass_kg = profile.limits.usual_mass_kg

    def controls(self, state: State, roll_error_rad: float, load_factor_g: float, throttle: float) -> Controls:
        gains = self._gains
        speed_ratio = max(state.airspeed_kcas / gains.reference_kcas, 0.2)
        g_per_rad = gains.g_per_alpha_rad * speed_ratio * speed_ratio * self._usual_mass_kg / state.mass_kg
        # Lift that the ailerons spoil comes back when the roll ends: chasing it would overshoot.
        spoiled_g = max(-gains.g_per_aileron * state.aileron, 0.0) * min(speed_ratio * speed_ratio, 1.0)
        wing_g = state.load_factor_g + spoiled_g
        shortfall_g = min(load_factor_g - wing_g, g_per_rad * (self._max_alpha_rad - state.alpha_rad))
        coming_g = gains.pitch_lead_s * g_per_rad * state.alpha_rate_radps
        g_per_stick = gains.g_per_stick * speed_ratio**gains.g_per_stick_exponent
        pitch = state.pitch_stick + CONTROL_S * gains.pitch_bandwidth_per_s * (shortfall_g - coming_g) / g_per_stick
        roll = gains.roll_stick_per_rad * (roll_error_rad - gains.roll_lead_s * state.roll_rate_radps)
        return Controls(clip(pitch, -gains.max_push_stick, 1.0), clip(roll, -1.0, 1.0), clip(throttle, 0.0, 1.0))
