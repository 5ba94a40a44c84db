"""Finding out whether a fly-up would have worked, by flying it until it ends somewhere safe."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gcas.core.exchange import Corridor, WayOut
from gcas.core.geometry import wrap_rad
from gcas.core.profile import Profile
from gcas.core.state import State, cycle_at
from gcas.core.units import GRAVITY_MPS2
from gcas.simulation.rollout import roll_out
from gcas.system.assessment.far_path import FAR_LOOK_AHEADS
from gcas.system.coupling.law import RecoveryLaw
from gcas.system.scanning import Scanner
from gcas.world.contact import Outcome
from gcas.world.world import World

_LOOK_EVERY_CYCLES = 5
_SURE_SHARE, _SURE_MARGIN_M, _SURE_HALF_WIDTH_M, _SURE_POINTS = 0.7, 30.0, 60.0, 12
_WINGS_LEVEL_RAD, _SLOWEST_PACE = math.radians(8), 1.3
_STILL_DIVING_SINE = math.sin(math.radians(2))


class Probe(NamedTuple):
    least_clearance_m: float
    ended_diving: bool
    """Whether it was given up before the descent had ended, when every escape would have done the same."""


class Prober:
    """Branches fly-ups from the past of a world. They are flown in the true air, by the true aircraft."""

    def __init__(self, world: World) -> None:
        self._world, self._scanner = world, Scanner(world.terrain, world.profile.reach_m)
        self.spent: World | None = None

    def clears(
        self, cycle: int, profile: Profile, law: RecoveryLaw, ways: Sequence[WayOut], margin_m: float
    ) -> WayOut | None:
        """The first of some ways out that stays more than a margin above the ground."""
        hopeless: set[tuple[float, float]] = set()
        for way in ways:
            if (start := (way.roll_direction, way.load_factor_g)) not in hopeless:
                probe = self.fly(cycle, profile, law, way, margin_m)
                if probe.least_clearance_m > margin_m:
                    return way
                if probe.ended_diving:
                    hopeless.add(start)
        return None

    def fly(self, cycle: int, profile: Profile, law: RecoveryLaw, way_out: WayOut, give_up_m: float = 0.0) -> Probe:
        """Until it is sure to clear, has flown a circle or three look-aheads, or comes down to `give_up_m`."""
        # A flight that has ended has no more use for its aircraft.
        self.spent = world = self._world.branch(cycle, self.spent or (None if self._world.is_flying else self._world))
        escape, least_m, turned_rad, before = profile.recovery.escapes.get(way_out.escape), math.inf, 0.0, world.state
        longest = cycle_at((1 + FAR_LOOK_AHEADS) * profile.recovery.look_ahead_s)
        for flown, state in enumerate(roll_out(world, profile, law, way_out), 1):
            least_m = min(least_m, world.contact.least_clearance_m)
            if least_m <= give_up_m:
                return Probe(least_m, state.down_mps > _STILL_DIVING_SINE * state.ground_speed_mps)
            if flown >= longest or world.contact.outcome is Outcome.LEFT_TERRAIN:
                return Probe(least_m, False)
            if flown % _LOOK_EVERY_CYCLES == 0:
                turned_rad += wrap_rad(state.heading_rad - before.heading_rad) * (abs(state.pitch_rad) < 1.0)
                before, is_straight = state, escape is not None and escape.bank_deg == 0
                if abs(turned_rad) > math.tau or self._climbs_away(world, state, is_straight, max(give_up_m, 0.0)):
                    return Probe(least_m, False)
        return Probe(0.0, False)

    def _climbs_away(self, world: World, state: State, is_straight: bool, margin_m: float) -> bool:
        """Above all ground in reach, or sure to stay above it on the speed that it already has."""
        if state.down_mps >= 0.0 or state.pitch_rate_radps < -0.02 or abs(state.bank_rad) > 1.3:
            return False
        speed_mps = state.ground_speed_mps
        slowest_mps = speed_mps * _SLOWEST_PACE * world.profile.recovery.min_climb_kcas / state.airspeed_kcas
        if state.altitude_msl_m - world.ground.highest_m > margin_m + _SURE_MARGIN_M * (
            1 + 5 * (slowest_mps > speed_mps)
        ):
            return True
        if not is_straight or abs(state.bank_rad) > _WINGS_LEVEL_RAD or slowest_mps > speed_mps:
            return False
        shares = np.linspace(0.0, 1.0, _SURE_POINTS) ** 2
        times_s = shares * world.profile.reach_m / speed_mps
        most_m = (speed_mps**2 - slowest_mps**2) / (2 * GRAVITY_MPS2)
        altitudes_m = state.altitude_msl_m + _SURE_SHARE * np.minimum(-state.down_mps * times_s, most_m)
        widths_m = _SURE_HALF_WIDTH_M * times_s / (times_s + 5.0) + 0.03 * speed_mps * times_s
        points_m = np.column_stack([state.north_mps * times_s, state.east_mps * times_s, altitudes_m, widths_m])
        corridor = Corridor(state.latitude_deg, state.longitude_deg, points_m)
        return self._scanner.scan(corridor).clearance_m > margin_m + _SURE_MARGIN_M
