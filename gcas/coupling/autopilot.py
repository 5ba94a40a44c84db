"""Flying the recovery law."""

from gcas.flight.geometry import axes_of
from gcas.flight.profile import Profile
from gcas.flight.recovery import guide, law_settings
from gcas.flight.state import CONTROL_S, Controls, State
from gcas.flight.steering import recovery_steering


class Autopilot:
    """One fly-up, from its first instant. It steers by the flight controls' own sensors, which are exact."""

    def __init__(self, profile: Profile, escape: str, roll_direction: float) -> None:
        self.escape = escape
        self._law = law_settings(profile.recovery, profile.recovery.escapes[escape])
        self._steering = recovery_steering(profile)
        self._roll_direction = roll_direction
        self._periods = 0

    def controls(self, state: State) -> Controls:
        elapsed_s = self._periods * CONTROL_S
        self._periods += 1
        wanted = guide(self._law, *axes_of(state), state.airspeed_kcas, self._roll_direction, elapsed_s)
        return self._steering.controls(state, *wanted)
