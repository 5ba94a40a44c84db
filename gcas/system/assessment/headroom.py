"""Telling when the aircraft is so high that no recovery could reach the ground."""

import math

from gcas.core.exchange import Scan
from gcas.core.profile import Profile
from gcas.core.state import CYCLE_S, State
from gcas.system.assessment.allowances import Allowances
from gcas.system.assessment.verdict import Buffer, Ground, Verdict
from gcas.system.coupling.law import RecoveryLaw


class Headroom:
    """The law says how much height a recovery can lose. No corridor goes below that, so it holds for any predictor."""

    def __init__(
        self, profile: Profile, law: RecoveryLaw, allowances: Allowances, warning_s: float, skips: bool = True
    ) -> None:
        self._law, self._look_ahead_s, self._lead_s = law, profile.recovery.look_ahead_s, warning_s + CYCLE_S
        self._scale = max(allowances.bound_scale, 1.0)
        self._buffer = Buffer(allowances.minimum_m, 0.0, allowances.map_m, allowances.navigation_m)
        self._enough_m = allowances.fixed_m + profile.release_margin_m if skips else math.inf

    def deepest_m(self, state: State) -> float:
        return self._scale * self._law.deepest_m(state)

    def all_clear(self, state: State, deepest_m: float, ground: Ground) -> Verdict | None:
        """A verdict with no prediction, if that depth would clear the highest ground throughout the warning time."""
        latitude_deg, longitude_deg, down_mps = state.latitude_deg, state.longitude_deg, state.down_mps
        patch = ground.patch_at(latitude_deg, longitude_deg)
        clearance_m = state.altitude_msl_m - deepest_m - patch.highest_m
        if not clearance_m > self._enough_m + (down_mps * self._lead_s if down_mps > 0.0 else 0.0):
            return None
        ahead_m = state.north_mps * self._look_ahead_s, state.east_mps * self._look_ahead_s
        mapped = patch.is_whole or ground.is_mapped(latitude_deg, longitude_deg, *ahead_m)
        scan = Scan(clearance_m, 0, not mapped, False)
        return Verdict(False, False, math.inf, clearance_m, self._buffer, None, None, None, scan)
