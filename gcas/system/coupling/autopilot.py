"""Flying a recovery law."""

from collections.abc import Sequence

from gcas.core.compiled import Boxed, kernel
from gcas.core.exchange import Guidance, WayOut
from gcas.core.geometry import Vector, clip
from gcas.core.profile import Profile
from gcas.core.state import CONTROL_S, States, state_of
from gcas.core.steering import inner_loop, steer
from gcas.system.coupling.law import RecoveryLaw, StandardRecovery, check_guidance, guide_from


class Autopilot:
    """One fly-up, from its first instant. It steers by the flight controls' own sensors, which are exact."""

    def __init__(self, profile: Profile, law: RecoveryLaw, way_out: WayOut) -> None:
        self._law, self._inner_loop, self._periods = law, inner_loop(profile, recovering=True), 0
        self.way_out, self.spare_m = way_out, 0.0
        self.change_to(way_out)

    def change_to(self, way_out: WayOut) -> None:
        if way_out.escape != self.way_out.escape:
            self._periods = 0
        self.way_out, law = way_out, self._law
        # The standard guidance need not pass through Python.
        is_compiled = isinstance(law, StandardRecovery) and type(law).guide is StandardRecovery.guide
        self._settings = law.settings[way_out] if isinstance(law, StandardRecovery) and is_compiled else None

    def fly(self, states: States) -> Sequence[float]:
        elapsed_s = self._periods * CONTROL_S
        self._periods += 1
        if self._settings is not None:
            return _fly(self._settings, self._inner_loop, states, elapsed_s)
        wanted = self._law.guide(state_of(states), self.way_out, elapsed_s, self.spare_m)
        check_guidance(wanted)
        if isinstance(wanted, Guidance):
            return steer(self._inner_loop, states, *map(float, wanted))
        return clip(wanted.pitch_stick, -1.0, 1.0), clip(wanted.roll_stick, -1.0, 1.0), clip(wanted.throttle, 0.0, 1.0)


@kernel
def _fly(law_box: Boxed, loop_box: Boxed, states: States, elapsed_s: float) -> Vector:
    roll_rad, load_factor_g, throttle = guide_from(law_box, states, elapsed_s)
    return steer(loop_box, states, roll_rad, load_factor_g, throttle)
