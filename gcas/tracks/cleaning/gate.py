"""Reject points that the motion so far cannot reach. One rule serves positions and heights."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcas.core.compiled import Floats, kernel
from gcas.tracks.track import Rows

ACCEPTED, REJECTED, RESTARTED = 0, 1, 2
VELOCITY_SPAN_S = 3.0
# Receivers stamp a report up to this much early or late, which moves it along its own path.
TIMING_SLACK_S = 2.5
SCATTER_GAIN, SCATTER_MEMORY = 3.0, 0.9
# A rival run of points takes over once it outnumbers the accepted run, or has lasted this long and this many rows.
TAKEOVER_S, TAKEOVER_ROWS = 15.0, 3


class Gate(NamedTuple):
    """How far a point may lie from where it is expected, before the allowance for recent scatter."""

    floor_m: float
    acceleration_mps2: float
    top_speed_mps: float


@kernel
def _miss_m(time_s: Floats, points_m: Floats, older: int, last: int, row: int) -> tuple[float, float]:
    """How far a row lies from the line through two earlier ones, timing slack apart; and the speed along that line."""
    span_s, step_s = time_s[last] - time_s[older], time_s[row] - time_s[last]
    squared_m2 = along = speed_squared = 0.0
    for axis in range(points_m.shape[1]):
        velocity_mps = (points_m[last, axis] - points_m[older, axis]) / span_s if span_s > 0 else 0.0
        miss_m = points_m[row, axis] - points_m[last, axis] - velocity_mps * step_s
        squared_m2 += miss_m**2
        along += miss_m * velocity_mps
        speed_squared += velocity_mps**2
    shift_s = min(max(along / speed_squared, -TIMING_SLACK_S), TIMING_SLACK_S) if speed_squared > 0 else 0.0
    return math.sqrt(max(squared_m2 - 2 * shift_s * along + shift_s**2 * speed_squared, 0.0)), math.sqrt(speed_squared)


@kernel
def _excess_m(
    time_s: Floats, points_m: Floats, run: Rows, length: int, row: int, reserve_mps: float, gate: Gate
) -> float:
    """How much further a row lies from the continuation of a run than a manoeuvre explains."""
    last, back = run[length - 1], length - 1
    while back > 0 and time_s[last] - time_s[run[back]] < VELOCITY_SPAN_S:
        back -= 1 + (length - back) // 4
    older = run[max(back, 0)]
    miss_m, speed_mps = _miss_m(time_s, points_m, older, last, row)
    span_s, step_s = time_s[last] - time_s[older], time_s[row] - time_s[last]
    if length == 1:
        return float(miss_m - min(gate.top_speed_mps, 3 * reserve_mps) * (step_s + min(step_s, TIMING_SLACK_S)))
    manoeuvre_m = 0.5 * gate.acceleration_mps2 * step_s * (step_s + span_s)
    return float(miss_m - min(manoeuvre_m, (2 * speed_mps + reserve_mps) * step_s))


@kernel
def screen(time_s: Floats, points_m: Floats, reserve_mps: Floats, gate: Gate) -> NDArray[np.int8]:
    """A verdict for each row. `reserve_mps` is the speed that could be gained beyond turning round.

    Rejected points that agree with one another form a rival run. If it persists, it was the accepted run that was
    false, or the source has jumped, and the track restarts from the rival's latest point.
    """
    verdicts = np.full(len(time_s), ACCEPTED, np.int8)
    run, rival = np.zeros(len(time_s), np.intp), np.zeros(len(time_s), np.intp)
    length, rivals, scatter_m = 1, 0, 0.0
    for row in range(1, len(time_s)):
        tolerance_m = gate.floor_m + SCATTER_GAIN * scatter_m
        excess_m = _excess_m(time_s, points_m, run, length, row, reserve_mps[row], gate)
        fits, follows_rival = excess_m <= tolerance_m, False
        if not (fits or rivals) and length > 2:
            # A late fix passes as a manoeuvre. The row after it, back on the old line, shows it up.
            older = run[max(length - 5, 0)]
            if _miss_m(time_s, points_m, older, run[length - 2], row)[0] <= gate.floor_m:
                run[length - 1] = row
                continue
        if rivals:
            follows_rival = _excess_m(time_s, points_m, rival, rivals, row, reserve_mps[row], gate) <= tolerance_m
        if fits and follows_rival:
            # The allowance grows while rows are rejected, and must not let a steady offset back in unmarked.
            own_m = _miss_m(time_s, points_m, run[max(length - 4, 0)], run[length - 1], row)[0]
            rival_m = _miss_m(time_s, points_m, rival[max(rivals - 4, 0)], rival[rivals - 1], row)[0]
            fits = own_m <= rival_m + tolerance_m
        if fits:
            if length > 1:
                scatter_m = max(SCATTER_MEMORY * scatter_m, min(excess_m, scatter_m + gate.floor_m))
            run[length], length, rivals = row, length + 1, 0
            continue
        rivals = rivals + 1 if follows_rival else 1
        rival[rivals - 1], verdicts[row] = row, REJECTED
        if rivals > length or (rivals >= TAKEOVER_ROWS and time_s[row] - time_s[rival[0]] >= TAKEOVER_S):
            run, rival, length, rivals, verdicts[row] = rival, run, rivals, 0, RESTARTED
    return verdicts
