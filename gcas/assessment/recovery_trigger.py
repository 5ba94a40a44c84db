"""The trigger that waits for the last cycle at which the predicted recovery still clears the ground."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gcas.assessment.verdict import STAND_DOWN, Buffer, Ground, Verdict
from gcas.compiled import Floats, kernel
from gcas.flight.exchange import Corridor, Predictor, Situation
from gcas.flight.recovery import PULL_THROUGH, roll_directions
from gcas.flight.state import CYCLE_S

_SINK_SMOOTHING = 0.3
_WORTH_SWITCHING_M, _CLEAR_AHEAD_CYCLES = 15.0, 5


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


_Trends = dict[tuple[str, bool], _Trend]


class RecoveryTrigger:
    """With several escapes it fires when the last is about to close, and names that one."""

    def __init__(self, predictor: Predictor, escapes: Iterable[str], allowances: Allowances, warning_s: float) -> None:
        self._predictor, self._allowances, self._warning_s = predictor, allowances, warning_s
        self._first, *self._others = escapes
        self._most_open, self._clear_ahead_cycles = self._first, 0
        self._trends: _Trends = {}

    def assess(self, situation: Situation, ground: Ground) -> Verdict:
        """`situation.escape` is the one being flown, or else the first."""
        trends, self._trends = self._trends, {}
        if not self._others:
            return self._assess_escape(situation, ground, trends)
        verdicts = {}
        for escape in dict.fromkeys((self._first, situation.escape or self._first, self._most_open, *self._others)):
            verdicts[escape] = verdict = self._assess_escape(situation._replace(escape=escape), ground, trends)
            # While one escape gives no warning, the rest can change no decision.
            if verdict.valid and not verdict.warning:
                break
        best = max(verdicts.values(), key=_openness)
        if best.escape is None:
            return best
        self._most_open, flown = best.escape, verdicts.get(situation.escape)
        self._clear_ahead_cycles = (
            self._clear_ahead_cycles + 1 if best.escape == self._first and not best.warning else 0
        )
        outdone = flown is not None and _spare_m(flown) < min(0.0, _spare_m(best) - _WORTH_SWITCHING_M)
        return best._replace(switch=outdone or self._clear_ahead_cycles >= _CLEAR_AHEAD_CYCLES)

    def _assess_escape(self, situation: Situation, ground: Ground, trends: _Trends) -> Verdict:
        """Inverted in a steep dive it may roll upright or pull through, and the ground decides which."""
        verdict = self._assess_path(situation, ground, trends)
        for direction in roll_directions(situation.state)[1:] if verdict.warning else ():
            other = self._assess_path(situation._replace(roll_direction=direction), ground, trends)
            verdict = max(verdict, other, key=_openness)
        return verdict

    def _assess_path(self, situation: Situation, ground: Ground, trends: _Trends) -> Verdict:
        state, allowances = situation.state, self._allowances
        way = situation.escape, situation.roll_direction == PULL_THROUGH
        trend = trends.get(way)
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


def _openness(verdict: Verdict) -> tuple[bool, bool, float, float]:
    # Once every escape is closing, the one to fly is the one that clears best now.
    return verdict.valid, not verdict.fire, verdict.time_to_flyup_s, _spare_m(verdict)


def _spare_m(verdict: Verdict) -> float:
    return verdict.clearance_m - verdict.buffer.prediction_m


@kernel
def corridor_points(
    path_m: Floats, below_m: Floats, aside_m: Floats, altitude_msl_m: float, widening_m: float, bound_scale: float
) -> tuple[Floats, float]:
    """The floor of the corridor round a predicted path, and the path's own lowest altitude."""
    points_m = np.empty((len(path_m), 4))
    for point in range(len(path_m)):
        # A pull-out hangs below the straight lines between its points.
        middle = min(max(point, 1), len(path_m) - 2)
        sag_m = max(path_m[middle - 1, 2] - 2.0 * path_m[middle, 2] + path_m[middle + 1, 2], 0.0) / 8.0
        floor_msl_m = altitude_msl_m + path_m[point, 2] - bound_scale * below_m[point] - sag_m
        points_m[point] = (path_m[point, 0], path_m[point, 1], floor_msl_m, bound_scale * aside_m[point] + widening_m)
    return points_m, altitude_msl_m + lowest_point_m(path_m)


@kernel
def lowest_point_m(path_m: Floats) -> float:
    """The lowest height of the smooth curve through a path's evenly spaced points."""
    point = int(np.argmin(path_m[:, 2]))
    middle = min(max(point, 1), len(path_m) - 2)
    before_m, here_m, after_m = path_m[middle - 1, 2], path_m[middle, 2], path_m[middle + 1, 2]
    bend_m, slope_m = before_m - 2.0 * here_m + after_m, 0.5 * (after_m - before_m)
    if abs(slope_m) < bend_m:
        return float(here_m - slope_m * slope_m / (2.0 * bend_m))
    return float(path_m[point, 2])
