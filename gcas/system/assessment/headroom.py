"""The most height that a recovery can lose, and so when the aircraft is too high to need one predicted."""

import math

from gcas.core.exchange import Scan
from gcas.core.profile import Profile
from gcas.core.state import CYCLE_S, State
from gcas.core.units import GRAVITY_MPS2
from gcas.system.assessment.recovery_check import Allowances
from gcas.system.assessment.verdict import Buffer, Ground, Verdict

_LEAST_UPRIGHT = 0.5
_LEAST_SHARE_OF_CORNER = 0.7
_FREE_FALL_S = 6.0
_SURE_SHARE_OF_PULL = 0.5
_DOWNDRAUGHT_MPS = 35.0


class Headroom:
    """Its limit comes from the aircraft's physics. No corridor is let below it, so it holds for any predictor."""

    def __init__(self, profile: Profile, allowances: Allowances, warning_s: float, skips: bool = True) -> None:
        recovery = profile.recovery
        self._look_ahead_s, self._lead_s = recovery.look_ahead_s, warning_s + CYCLE_S
        self._slowest_kcas = _LEAST_SHARE_OF_CORNER * recovery.corner_kcas
        self._pull_mps2 = _SURE_SHARE_OF_PULL * (recovery.load_factor_g - 1.0) * GRAVITY_MPS2
        self._fall_m = 0.5 * GRAVITY_MPS2 * _FREE_FALL_S**2 + _DOWNDRAUGHT_MPS * recovery.look_ahead_s
        self._scale = max(allowances.bound_scale, 1.0)
        self._buffer = Buffer(allowances.minimum_m, 0.0, allowances.map_m, allowances.navigation_m)
        self._enough_m = allowances.fixed_m + profile.release_margin_m if skips else math.inf

    def deepest_m(self, state: State) -> float:
        """Fall freely, then pull at half strength, all in a violent downdraught.

        There is no limit for an aircraft that is steep, steeply banked, or too slow to be sure of the pull.
        """
        upright = math.cos(state.bank_rad) * math.cos(state.pitch_rad)
        if upright < _LEAST_UPRIGHT or state.airspeed_kcas < self._slowest_kcas:
            return math.inf
        sink_mps = state.down_mps if state.down_mps > 0.0 else 0.0
        fallen_mps = sink_mps + GRAVITY_MPS2 * _FREE_FALL_S
        # An arc of radius v²/a that starts at a sink rate w loses no more than w²/a.
        return self._scale * (sink_mps * _FREE_FALL_S + self._fall_m + fallen_mps * fallen_mps / self._pull_mps2)

    def all_clear(self, state: State, deepest_m: float, ground: Ground) -> Verdict | None:
        """A verdict with no prediction, if that depth would clear the highest ground throughout the warning time."""
        latitude_deg, longitude_deg, altitude_msl_m, north_mps, east_mps, down_mps = state[:6]
        clearance_m = altitude_msl_m - deepest_m - ground.highest_m(latitude_deg, longitude_deg)
        if not clearance_m > self._enough_m + (down_mps * self._lead_s if down_mps > 0.0 else 0.0):
            return None
        ahead_s = self._look_ahead_s
        mapped = ground.is_mapped(latitude_deg, longitude_deg, north_mps * ahead_s, east_mps * ahead_s)
        scan = Scan(clearance_m, 0, not mapped, False)
        return Verdict(False, False, math.inf, clearance_m, self._buffer, None, None, None, scan)
