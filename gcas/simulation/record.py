"""What a run keeps of each cycle and each fly-up."""

import math
from typing import NamedTuple

from gcas.core.exchange import Prediction, Predictor, Situation
from gcas.core.state import State
from gcas.system.assessment.predicted_path import lowest_point_m
from gcas.system.assessment.verdict import Verdict
from gcas.world.contact import Contact


class Cycle(NamedTuple):
    time_s: float
    state: State
    """The true state."""
    contact: Contact
    """How the flight met the ground on its way here."""
    verdict: Verdict
    flying_up: bool


class FlyUp(NamedTuple):
    start_s: float
    cause: str
    """"triggered" or "commanded"."""
    situation: Situation
    verdict: Verdict
    prediction: Prediction | None
    """None only for a fly-up commanded while the sensors were out."""
    end_s: float | None = None
    ended_by: str | None = None
    """"released" or "overridden"."""
    switches: tuple[tuple[float, str], ...] = ()
    """When it changed to another escape, and to which."""

    @property
    def predicted_lowest_msl_m(self) -> float:
        if self.prediction is None:
            return math.nan
        return self.situation.state.altitude_msl_m + lowest_point_m(self.prediction.path_m)


def describe_flyup(time_s: float, cause: str, situation: Situation, verdict: Verdict, predictor: Predictor) -> FlyUp:
    """A baseline trigger predicts no recovery, so the record asks for one."""
    prediction = verdict.prediction or (predictor.predict(situation) if verdict.valid else None)
    return FlyUp(time_s, cause, situation, verdict, prediction)
