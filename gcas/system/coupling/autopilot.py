"""Flying the recovery law."""

from gcas.core.geometry import axes_of
from gcas.core.profile import Profile
from gcas.core.state import CONTROL_S, Controls, State
from gcas.core.steering import recovery_steering
from gcas.system.coupling.law import guide, law_settings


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
