"""Whether one predicted recovery clears the ground by the buffer, and for how much longer it will."""

import math
from typing import NamedTuple

from gcas.assessment.predicted_path import corridor_points
from gcas.assessment.verdict import STAND_DOWN, Buffer, Ground, Verdict
from gcas.flight.exchange import Corridor, Predictor, Situation
from gcas.flight.recovery import PULL_THROUGH
from gcas.flight.state import CYCLE_S

_SINK_SMOOTHING = 0.3


class Allowances(NamedTuple):
    """What the system is told to allow for, whatever it predicts."""

    minimum_m: float
    map_m: float = 0.0
    navigation_m: float = 0.0
    horizontal_m: float = 0.0
    bound_scale: float = 1.0


class _Trend(NamedTuple):
    clearance_m: float
    lowest_msl_m: float
    rise_mps: float
    regime: tuple[float, bool]


class RecoveryCheck:
    """Remembers, for each way out that was assessed in the last cycle, how its clearance was changing."""

    def __init__(self, predictor: Predictor, allowances: Allowances, warning_s: float) -> None:
        self._predictor, self._allowances, self._warning_s = predictor, allowances, warning_s
        self._trends: dict[tuple[str, bool], _Trend] = {}
        self._last_trends = self._trends

    def begin_cycle(self) -> None:
        self._last_trends, self._trends = self._trends, {}

    def assess(self, situation: Situation, ground: Ground) -> Verdict:
        state, allowances = situation.state, self._allowances
        way = situation.escape, situation.roll_direction == PULL_THROUGH
        trend = self._last_trends.get(way)
        prediction = self._predictor.predict(situation)
        points_m, lowest_msl_m = corridor_points(
            *prediction[1:4], state.altitude_msl_m, allowances.horizontal_m, allowances.bound_scale
        )
        corridor = Corridor(state.latitude_deg, state.longitude_deg, points_m)
        scan = ground.scan(corridor)
        if math.isnan(scan.clearance_m):
            return STAND_DOWN

        # Waiting moves the whole recovery along the path, and a manoeuvre bends it further: take the worse.
        step_m = (state.north_mps * CYCLE_S, state.east_mps * CYCLE_S, -state.down_mps * CYCLE_S)
        timing_m = scan.clearance_m - ground.scan(corridor, step_m).clearance_m
        rise_mps = -state.down_mps
        regime = situation.roll_direction, prediction.fallback
        prediction_m = allowances.bound_scale * float(prediction.vertical_bound_m[scan.segment + 1])
        clearance_m = scan.clearance_m + prediction_m
        if trend is not None:
            # The jump when the roll changes side, or another predictor takes over, is no trend.
            most_m = math.inf if regime == trend.regime else 2.0 * math.hypot(*step_m)
            timing_m = max(timing_m, min(trend.clearance_m - clearance_m, most_m))
            risen_m = min(max(lowest_msl_m - trend.lowest_msl_m, -most_m), most_m)
            rise_mps = trend.rise_mps + _SINK_SMOOTHING * (risen_m / CYCLE_S - trend.rise_mps)
        self._trends[way] = _Trend(clearance_m, lowest_msl_m, rise_mps, regime)
        timing_m = timing_m if 0.0 < timing_m < math.inf else 0.0

        floor_m = allowances.minimum_m + allowances.map_m + allowances.navigation_m + timing_m
        velocity_mps = (state.north_mps, state.east_mps, rise_mps)
        time_to_flyup_s = ground.time_to_floor_s(corridor, scan.clearance_m, velocity_mps, floor_m, self._warning_s)
        return Verdict(
            scan.clearance_m <= floor_m,
            time_to_flyup_s <= self._warning_s,
            time_to_flyup_s,
            clearance_m,
            Buffer(allowances.minimum_m, prediction_m, allowances.map_m, allowances.navigation_m, timing_m),
            situation.escape,
            prediction,
            corridor,
            scan,
            fallback=prediction.fallback,
            roll_direction=situation.roll_direction,
        )
