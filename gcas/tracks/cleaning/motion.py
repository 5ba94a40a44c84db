"""What the positions themselves say of the motion, looking back only."""

import numpy as np

from gcas.core.compiled import Floats
from gcas.tracks.cleaning.gate import TIMING_SLACK_S
from gcas.tracks.track import Flags, Rows

CHECK_WINDOW_S, DISTRUST_S = 30.0, 60.0
HARDEST_TURN_MPS2, VELOCITY_SLACK_MPS = 100.0, 10.0
PHASE_WINDOW_S, CLIMB_MPS, TAXI_MPS = 20.0, 1.5, 15.0
PHASES = ("ground", "climb", "descent", "cruise")


def last_true(flags: Flags) -> Rows:
    """For each row, the latest row up to it that is flagged; 0 before any is."""
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), 0))


def looking_back(time_s: Floats, starts: Rows, window_s: float) -> Rows:
    """The latest row at least a window earlier, or else the start of the segment."""
    return np.maximum(np.searchsorted(time_s, time_s - window_s, side="right") - 1, starts)


def mean_speed_mps(time_s: Floats, points_m: Floats, earlier: Rows, least_span_s: float) -> Floats:
    """The straight-line speed since an earlier row; NaN over too short a span."""
    span_s = time_s - time_s[earlier]
    distance_m = np.linalg.norm(points_m - points_m[earlier], axis=1)
    return np.asarray(distance_m / np.where(span_s >= least_span_s, span_s, np.nan))


def contradictions(time_s: Floats, starts: Rows, positions_m: Floats, velocities_mps: Floats) -> tuple[Flags, Flags]:
    """Where the reported ground velocity, and the vertical rate, do not add up to the distance flown of late."""
    rows = np.arange(len(time_s))
    previous = np.maximum(rows - 1, starts)
    earlier = np.minimum(looking_back(time_s, starts, CHECK_WINDOW_S), previous[previous])
    steps_m = positions_m - positions_m[previous]
    claimed_m = 0.5 * (velocities_mps + velocities_mps[previous]) * (time_s - time_s[previous])[:, None]
    flown_m = np.column_stack([np.hypot(steps_m[:, 0], steps_m[:, 1]), np.abs(steps_m[:, 2])])
    totals_m = np.cumsum(np.nan_to_num(np.column_stack([claimed_m - steps_m, flown_m])), axis=0)

    def misses(first: Rows, last: Rows) -> Flags:
        north_m, east_m, up_m, along_m, climbed_m = (totals_m[last] - totals_m[first]).T
        timing_m = TIMING_SLACK_S * along_m / np.maximum(time_s[last] - time_s[first], 1.0)
        late_m = TIMING_SLACK_S * np.abs(velocities_mps[last, 2])
        horizontal = np.hypot(north_m, east_m) > 100 + timing_m + 0.1 * along_m
        return np.array([horizontal, np.abs(up_m) > 100 + late_m + 0.3 * climbed_m])

    def distrusted(wrong: Flags) -> Flags:
        latest = last_true(wrong)
        return np.asarray(wrong[latest] & (time_s - time_s[latest] <= DISTRUST_S))

    # One late fix spoils any window that starts or ends on it, so two windows with no end in common must both miss.
    horizontal, vertical = misses(earlier, rows) & misses(previous[earlier], previous)
    # One wild row, such as a track angle averaged across its wrap, is lost in the sum but would upset a filter.
    change_mps = np.linalg.norm((velocities_mps - velocities_mps[previous])[:, :2], axis=1)
    leaps = change_mps > VELOCITY_SLACK_MPS + HARDEST_TURN_MPS2 * (time_s - time_s[previous])
    return distrusted(horizontal) | leaps, distrusted(vertical)


def phase_codes(time_s: Floats, starts: Rows, positions_m: Floats, rate_mps: Floats) -> Rows:
    """Indices into PHASES, from the last PHASE_WINDOW_S of heights, or the reported rate until there are enough."""
    earlier = looking_back(time_s, starts, PHASE_WINDOW_S)
    span_s = time_s - time_s[earlier]
    climb_mps = (positions_m[:, 2] - positions_m[earlier, 2]) / np.maximum(span_s, 1e-3)
    climb_mps = np.where((span_s < PHASE_WINDOW_S / 2) & np.isfinite(rate_mps), rate_mps, climb_mps)
    slow = mean_speed_mps(time_s, positions_m[:, :2], earlier, 1.0) < TAXI_MPS
    return np.select([climb_mps > CLIMB_MPS, climb_mps < -CLIMB_MPS, slow], [1, 2, 0], 3)
