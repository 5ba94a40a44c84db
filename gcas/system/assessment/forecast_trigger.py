"""The C-CLA paper's predictor taken literally: fly up when the pilot's own forecast path meets the ground."""

from typing import Protocol

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.exchange import Corridor, Situation
from gcas.core.state import States
from gcas.system.assessment.baselines import TimeToImpact, judge_corridor
from gcas.system.assessment.verdict import Ground, Verdict


class PathForecast(Protocol):
    times_s: Floats

    def __call__(self, history: States) -> Floats | None: ...


class ForecastTrigger:
    """Where there is no forecast it looks straight ahead, as `time-to-impact` does."""

    def __init__(self, forecast: PathForecast, ahead_s: float, minimum_m: float, warning_s: float) -> None:
        self._forecast, self._minimum_m, self._warning_s = forecast, minimum_m, warning_s
        self._straight = TimeToImpact(ahead_s, minimum_m, warning_s)
        knots_s = np.append(0.0, forecast.times_s)
        wanted_s = np.append(knots_s[knots_s < ahead_s], ahead_s)
        # Cuts the path at the look-ahead, and starts it at the aircraft.
        self._shares = np.column_stack([np.interp(wanted_s, knots_s, knot) for knot in np.eye(len(knots_s))[1:]])

    def assess(self, situation: Situation, ground: Ground) -> Verdict:
        state, path_m = situation.state, self._forecast(situation.history)
        if path_m is None:
            return self._straight.assess(situation, ground)._replace(fallback=True)
        points_m = np.zeros((len(self._shares), 4))
        points_m[:, :3] = self._shares @ path_m
        points_m[:, 2] += state.altitude_msl_m
        corridor = Corridor(state.latitude_deg, state.longitude_deg, points_m)
        return judge_corridor(corridor, state, ground, self._minimum_m, self._warning_s)
