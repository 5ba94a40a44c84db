"""Whether one predicted recovery clears the ground by the buffer, and for how much longer it will."""

import math
from typing import NamedTuple

from gcas.core.exchange import Corridor, Predictor, Situation
from gcas.core.state import CYCLE_S
from gcas.system.assessment.predicted_path import corridor_points
from gcas.system.assessment.verdict import STAND_DOWN, Buffer, Ground, Verdict
from gcas.system.coupling.law import PULL_THROUGH, rolls_reluctantly

_SINK_SMOOTHING = 0.3
_RELUCTANT_CYCLES, _FAR_M = 3.0, 1e5
_MOST_STALLED_BOUND_M = 400.0


class Allowances(NamedTuple):
    """What the system is told to allow for, whatever it predicts."""

    minimum_m: float
    map_m: float = 0.0
    navigation_m: float = 0.0
    horizontal_m: float = 0.0
    bound_scale: float = 1.0
    scatter_m: float = 0.0
    """The part of the map's and navigation's allowances that is for random error."""
    least_kcas: float = 0.0
    """The aircraft's least flying speed."""

    @property
    def fixed_m(self) -> float:
        return self.minimum_m + self.map_m + self.navigation_m


class RecoveryCheck:
    """Remembers, for each way out that was assessed in the last cycle, how its clearance was changing."""

    def __init__(self, predictor: Predictor, allowances: Allowances, warning_s: float) -> None:
        self._predictor, self._allowances, self._warning_s = predictor, allowances, warning_s
        self._trends: dict[tuple[str, bool], tuple[float, float, float, tuple[float, bool]]] = {}
        self._last_trends, self._deepest_m = self._trends, math.inf

    def begin_cycle(self, deepest_m: float) -> None:
        """`deepest_m` is the most height that any recovery could lose from here."""
        self._last_trends, self._trends, self._deepest_m = self._trends, {}, deepest_m

    def assess(self, situation: Situation, ground: Ground, falls_to_m: float = math.inf) -> Verdict:
        """`falls_to_m` is a clearance to which this corridor's may drop at any moment."""
        state, _, escape, roll_direction, _, _ = situation
        latitude_deg, longitude_deg, altitude_msl_m, north_mps, east_mps, down_mps = state[:6]
        minimum_m, map_m, navigation_m, horizontal_m, bound_scale, scatter_m, least_kcas = self._allowances
        prediction = _, path_m, below_m, aside_m, fallback = self._predictor.predict(situation)
        if state.airspeed_kcas < least_kcas and bound_scale * below_m[-1] > _MOST_STALLED_BOUND_M:
            # No bound was measured this slow, and a fly-up on the strength of a wild one would only stall the aircraft.
            bound_scale = _MOST_STALLED_BOUND_M / float(below_m[-1])
        points_m, lowest_msl_m, lowered_m = corridor_points(
            path_m, below_m, aside_m, altitude_msl_m, horizontal_m, bound_scale, scatter_m, self._deepest_m
        )
        corridor = Corridor(latitude_deg, longitude_deg, points_m)
        step_m = (north_mps * CYCLE_S, east_mps * CYCLE_S, -down_mps * CYCLE_S)
        scan = ground.scan(corridor, step_m)
        if math.isnan(scan.clearance_m):
            return STAND_DOWN
        prediction_m = lowered_m.item(scan.segment + 1)
        clearance_m = scan.clearance_m + prediction_m

        # Waiting moves the whole recovery along the path, and a manoeuvre bends it further: take the worse.
        timing_m, rise_mps = scan.closing_m, -down_mps
        way, regime = (escape, roll_direction == PULL_THROUGH), (roll_direction, fallback)
        if way in self._last_trends:
            last_clearance_m, last_lowest_msl_m, last_rise_mps, last_regime = self._last_trends[way]
            lost_m, risen_m = last_clearance_m - clearance_m, lowest_msl_m - last_lowest_msl_m
            if regime != last_regime:
                # The jump when the roll changes side, or another predictor takes over, is no trend.
                most_m = 2.0 * math.hypot(*step_m)
                lost_m, risen_m = min(lost_m, most_m), min(max(risen_m, -most_m), most_m)
            timing_m = lost_m if timing_m < lost_m < math.inf else timing_m
            rise_mps = last_rise_mps + _SINK_SMOOTHING * (risen_m / CYCLE_S - last_rise_mps)
        self._trends[way] = clearance_m, lowest_msl_m, rise_mps, regime
        if roll_direction != PULL_THROUGH and rolls_reluctantly(state):
            timing_m = max(_RELUCTANT_CYCLES * timing_m, min(scan.clearance_m, _FAR_M) - falls_to_m)

        floor_m = self._allowances.fixed_m + timing_m
        velocity_mps = (north_mps, east_mps, rise_mps)
        time_to_flyup_s = ground.time_to_floor_s(corridor, scan.clearance_m, velocity_mps, floor_m, self._warning_s)
        fire, warning = scan.clearance_m <= floor_m, time_to_flyup_s <= self._warning_s
        buffer = Buffer(minimum_m, prediction_m, map_m, navigation_m, timing_m)
        return Verdict(
            fire, warning, time_to_flyup_s, clearance_m, buffer, escape, prediction, corridor, scan,
            True, fallback, roll_direction, False, altitude_msl_m,
        )  # fmt: skip
