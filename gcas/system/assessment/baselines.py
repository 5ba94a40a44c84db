"""Triggers that predict no recovery, to compare against."""

import numpy as np

from gcas.core.exchange import Corridor, Situation
from gcas.core.state import State
from gcas.system.assessment.verdict import Buffer, Ground, Verdict


def _straight_ahead(state: State, ahead_s: float, ground: Ground, floor_m: float, warning_s: float) -> Verdict:
    """Fire when the line flown in the next `ahead_s` at constant velocity comes within `floor_m` of the ground."""
    velocity_mps = (state.north_mps, state.east_mps, -state.down_mps)
    points_m = np.outer(np.linspace(0.0, ahead_s, 2 + int(ahead_s)), (*velocity_mps, 0.0))
    points_m[:, 2] += state.altitude_msl_m
    return judge_corridor(
        Corridor(state.latitude_deg, state.longitude_deg, points_m), state, ground, floor_m, warning_s
    )


def judge_corridor(corridor: Corridor, state: State, ground: Ground, floor_m: float, warning_s: float) -> Verdict:
    velocity_mps = (state.north_mps, state.east_mps, -state.down_mps)
    scan = ground.scan(corridor)
    time_s = ground.time_to_floor_s(corridor, scan.clearance_m, velocity_mps, floor_m, warning_s)
    return Verdict(
        time_s == 0.0, time_s <= warning_s, time_s, scan.clearance_m, Buffer(floor_m), corridor=corridor, scan=scan
    )


class AltitudeFloor:
    """Fires at a set height above the ground beneath, like a radar altimeter's warning."""

    def __init__(self, floor_m: float, warning_s: float) -> None:
        self._floor_m, self._warning_s = floor_m, warning_s

    def assess(self, situation: Situation, ground: Ground) -> Verdict:
        return _straight_ahead(situation.state, 0.0, ground, self._floor_m, self._warning_s)


class TimeToImpact:
    """Fires when flying straight on would meet the ground within a set time."""

    def __init__(self, time_to_impact_s: float, minimum_m: float, warning_s: float) -> None:
        self._ahead_s, self._minimum_m, self._warning_s = time_to_impact_s, minimum_m, warning_s

    def assess(self, situation: Situation, ground: Ground) -> Verdict:
        return _straight_ahead(situation.state, self._ahead_s, ground, self._minimum_m, self._warning_s)
