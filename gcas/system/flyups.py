"""What is kept of each fly-up."""

import math
from typing import NamedTuple

from gcas.core.exchange import Prediction, Situation, WayOut
from gcas.system.assessment.predicted_path import lowest_point_m
from gcas.system.assessment.verdict import Verdict


class FlyUp(NamedTuple):
    start_s: float
    cause: str
    """"triggered" or "commanded"."""
    situation: Situation
    """What was known as it began, with the way out that was taken."""
    verdict: Verdict
    prediction: Prediction | None
    """None for a fly-up commanded while the sensors were out, and where there is no predictor."""
    end_s: float | None = None
    ended_by: str | None = None
    """"released" or "overridden"."""
    switches: tuple[tuple[float, WayOut], ...] = ()
    """When it changed to another way out, and to which."""

    @property
    def predicted_lowest_msl_m(self) -> float:
        if self.prediction is None:
            return math.nan
        return self.situation.state.altitude_msl_m + lowest_point_m(self.prediction.path_m)
