"""The kernels that hold a way out against the map: now, after one more cycle, and along the pilot's path.

A `chart` here is a patch's heights, block maxima and `to_grid`. The `terms` are a record of TERMS.
"""

import math

import numpy as np

from gcas.core.compiled import Boxed, Floats, Floats32, Record, Records, floats_named, kernel
from gcas.core.geometry import clip
from gcas.core.state import CYCLE_S, States
from gcas.system.assessment.far_path import with_far_path
from gcas.system.assessment.predicted_path import corridor_points
from gcas.system.prediction.bounds import bounds_at
from gcas.system.prediction.features import describe
from gcas.system.prediction.point_mass import PATH_POINTS, WORST_STICK, first_guess, fly_point_mass, path_at
from gcas.system.scanning.corridor import least_clearance, leaves_map, onto_grid, segment_box, segment_clearance

TERMS = floats_named(
    "fixed_m horizontal_m bound_scale scatter_m reach_m least_kcas release_margin_m "
    "latency_s noise_level deepest_m highest_m coasting_m"
)
Chart = tuple[Floats32, Floats32, Floats]
Found = tuple[Floats, float, float, float, int, bool, tuple[int, int, int, int]]
"""The corridor's points; its clearance; what the bound and one more cycle take; then as a Scan, with the posts' box."""

_MOST_STALLED_BOUND_M = 400.0
_AMPLE_S, _AMPLE_SHARE_OF_SPEED, _AMPLE_SHARE_OF_DEPTH = 0.3, 0.15, 0.2
_FAR_M = 150.0
_FAST_ROLL_RADPS, _ROLL_BLEND_RADPS = math.radians(60), math.radians(50)
_DIVING_SLOPE, _ESCAPES_PART_AFTER_S = math.tan(math.radians(5)), 1.2


@kernel
def begin_cycle(
    terms_box: Boxed, latency_s: float, noise_level: float, deepest_m: float, highest_m: float, coasting_m: float
) -> None:
    terms = terms_box[0]
    terms.latency_s, terms.noise_level, terms.deepest_m = latency_s, noise_level, deepest_m
    terms.highest_m, terms.coasting_m = highest_m, coasting_m


@kernel
def _corridor(
    state: Record,
    law: Record,
    aircraft: Record,
    terms: Record,
    times_s: Floats,
    path_m: Floats,
    below_m: Floats,
    aside_m: Floats,
    share: float,
) -> tuple[Floats, Floats]:
    """A whole way out with a share of its allowances, and how far that lowers each predicted point."""
    scale = share * terms.bound_scale
    if state.airspeed_kcas < terms.least_kcas:
        # No bound was measured this slow, and a fly-up on the strength of a wild one would only stall the aircraft.
        scale = min(scale, _MOST_STALLED_BOUND_M / max(below_m[-1], 1.0))
    widening_m = share * (terms.horizontal_m + terms.coasting_m)
    points_m, lowered_m = corridor_points(
        path_m, below_m, aside_m, state.altitude_msl_m, widening_m, scale, terms.scatter_m, terms.deepest_m
    )
    above_all_msl_m = terms.highest_m + terms.fixed_m + terms.coasting_m + terms.release_margin_m + _FAR_M
    return with_far_path(points_m, times_s, path_m, state, law, aircraft, above_all_msl_m, terms.reach_m), lowered_m


@kernel
def _least(chart: Chart, terms: Record, state: Record, points_m: Floats, ceiling_m: float) -> tuple[float, int, Floats]:
    heights_m, maxima_m, to_grid = chart
    grid = onto_grid(to_grid, state.latitude_deg, state.longitude_deg, points_m)
    if not math.isfinite(grid.sum()):
        return math.nan, 0, np.zeros_like(grid)
    clearance_m, segment = least_clearance(heights_m, maxima_m, terms.highest_m, grid, ceiling_m)
    return clearance_m, segment, grid


@kernel
def _found(
    chart: Chart, points_m: Floats, lowered_m: Floats, clearance_m: float, segment: int, grid: Floats, timing_m: float
) -> Found:
    prediction_m = lowered_m[min(segment + 1, len(lowered_m) - 1)]
    uncovered = leaves_map(chart[0], grid[: len(lowered_m)])
    return (
        points_m,
        clearance_m + prediction_m,
        prediction_m,
        timing_m,
        segment,
        uncovered,
        segment_box(grid, segment, chart[0].shape),
    )


@kernel
def check_way(
    history: States,
    law_box: Boxed,
    aircraft_box: Boxed,
    terms_box: Boxed,
    chart: Chart,
    times_s: Floats,
    path_m: Floats,
    below_m: Floats,
    aside_m: Floats,
    waits: bool,
) -> Found:
    """A predicted way out. If it `waits`, also what it would lose in one more cycle of the worst stick."""
    state, law, aircraft, terms = history[-1], law_box[0], aircraft_box[0], terms_box[0]
    points_m, lowered_m = _corridor(state, law, aircraft, terms, times_s, path_m, below_m, aside_m, 1.0)
    clearance_m, segment, grid = _least(chart, terms, state, points_m, math.inf)
    timing_m = 0.0
    if waits and terms.fixed_m < clearance_m < math.inf:
        # The point mass gives only the change that the wait makes, in which its own errors cancel.
        at_once_m = path_at(fly_point_mass(state, law, aircraft, terms.latency_s, 0.0, WORST_STICK)[0], times_s)
        # How far a fast roll runs on is the least sure part of a prediction, and its cost grows fastest.
        wait_s = CYCLE_S * (1.0 + clip((abs(state.roll_rate_radps) - _FAST_ROLL_RADPS) / _ROLL_BLEND_RADPS, 0.0, 1.0))
        waited_m = path_at(
            fly_point_mass(state, law, aircraft, terms.latency_s, wait_s, WORST_STICK)[0], times_s + wait_s
        )
        later_m = _corridor(state, law, aircraft, terms, times_s, path_m + waited_m - at_once_m, below_m, aside_m, 1.0)[
            0
        ]
        timing_m = clearance_m - _least(chart, terms, state, later_m, clearance_m)[0]
    return _found(chart, points_m, lowered_m, clearance_m, segment, grid, timing_m)


@kernel
def screen_way(
    history: States,
    law_box: Boxed,
    aircraft_box: Boxed,
    terms_box: Boxed,
    chart: Chart,
    own_bounds: Boxed,
    kinematic_bounds: Boxed,
) -> tuple[bool, Floats, Floats, Floats, Floats, Found]:
    """Whether the point mass alone shows a way out to be wide open, whatever the predictor would say of it.

    The corridor is widened by the point mass's own error, and must then clear by more than three cycles could take.
    Also gives the point mass's times and path, with the predictor's two bounds.
    """
    state, law, aircraft, terms = history[-1], law_box[0], aircraft_box[0], terms_box[0]
    times_s, path_m = first_guess(state, law, aircraft, terms.latency_s)
    features = describe(history, law, terms.latency_s, terms.noise_level, times_s, path_m, 1)
    below_m, aside_m, in_range = bounds_at(features, own_bounds[0])
    rough_below_m, rough_aside_m, _ = bounds_at(features, kinematic_bounds[0])
    share = 1.0 / min(max(terms.bound_scale, 1e-6), 1.0)
    speed_mps = math.sqrt(state.north_mps**2 + state.east_mps**2 + state.down_mps**2)
    rough_aside_m += _AMPLE_S * speed_mps
    points_m, lowered_m = _corridor(
        state,
        law,
        aircraft,
        terms,
        times_s,
        path_m,
        below_m + share * rough_below_m,
        aside_m + share * rough_aside_m,
        1.0,
    )
    clearance_m, segment, grid = _least(chart, terms, state, points_m, math.inf)
    ample_m = (
        _AMPLE_S * (max(state.down_mps, 0.0) + _AMPLE_SHARE_OF_SPEED * speed_mps)
        - _AMPLE_SHARE_OF_DEPTH * path_m[:, 2].min()
    )
    is_open = in_range and clearance_m > terms.fixed_m + terms.coasting_m + terms.release_margin_m + ample_m
    return (
        is_open,
        times_s,
        path_m,
        below_m,
        aside_m,
        _found(chart, points_m, lowered_m, clearance_m, segment, grid, 0.0),
    )


@kernel
def is_in_pull_out(times_s: Floats, path_m: Floats, segment: int, wait_s: float) -> bool:
    """Whether a stretch of a recovery that begins after a wait comes before its dive has well ended."""
    for point in range(min(segment, len(times_s) - 1)):
        level_m = math.hypot(path_m[point + 1, 0] - path_m[point, 0], path_m[point + 1, 1] - path_m[point, 1])
        if times_s[point] >= wait_s and path_m[point, 2] - path_m[point + 1, 2] < _DIVING_SLOPE * level_m:
            return bool(segment < len(times_s) and times_s[segment] <= times_s[point] + _ESCAPES_PART_AFTER_S)
    return segment < len(times_s)


@kernel
def _first_contact_s(chart: Chart, times_s: Floats, grid: Floats, far_step_s: float) -> float:
    for segment in range(len(grid) - 1):
        if segment_clearance(chart[0], grid, segment) <= 0.0:
            return float(
                times_s[segment] if segment < len(times_s) else times_s[-1] + (segment - len(times_s) + 1) * far_step_s
            )
    return math.inf


@kernel
def bare_way(
    history: States,
    law_box: Boxed,
    aircraft_box: Boxed,
    terms_box: Boxed,
    chart: Chart,
    times_s: Floats,
    path_m: Floats,
) -> tuple[float, float]:
    """The clearance of a predicted path with no allowance at all, and when it first meets the ground."""
    state, law, terms = history[-1], law_box[0], terms_box[0]
    points_m = _corridor(state, law, aircraft_box[0], terms, times_s, path_m, times_s, times_s, 0.0)[0]
    clearance_m, _, grid = _least(chart, terms, state, points_m, math.inf)
    return clearance_m, math.inf if clearance_m > 0.0 else _first_contact_s(
        chart, times_s, grid, law.look_ahead_s / 6.0
    )


@kernel
def pilot_clearance_m(
    history: States, law_box: Boxed, aircraft_box: Boxed, terms_box: Boxed, chart: Chart, waiting: int
) -> float:
    """The clearance of the pilot's own forecast path, over the look-ahead."""
    state, law, terms = history[-1], law_box[0], terms_box[0]
    times_s = np.linspace(0.0, law.look_ahead_s, PATH_POINTS)
    path_m = path_at(
        fly_point_mass(state, law, aircraft_box[0], terms.latency_s, law.look_ahead_s, waiting)[0], times_s
    )
    points_m = corridor_points(path_m, times_s, times_s, state.altitude_msl_m, 0.0, 0.0, 0.0, math.inf)[0]
    return _least(chart, terms, state, points_m, math.inf)[0]


@kernel
def spare_after_m(
    history: States,
    laws: Records,
    aircraft_box: Boxed,
    terms_box: Boxed,
    chart: Chart,
    bound_times_s: Floats,
    below_m: Floats,
    aside_m: Floats,
    wait_s: float,
    waiting: int,
) -> tuple[float, int]:
    """What the best of some ways out would have to spare if the pilot flew on first, and which way that is."""
    state, aircraft, terms = history[-1], aircraft_box[0], terms_box[0]
    best_m, best = -math.inf, 0
    for index, law in enumerate(laws):
        steps, horizon_s = fly_point_mass(state, law, aircraft, terms.latency_s, wait_s, waiting)
        times_s = np.linspace(0.0, horizon_s, PATH_POINTS)
        path_m, into_s = path_at(steps, times_s), times_s - wait_s
        later_below_m, later_aside_m = _at(into_s, bound_times_s, below_m), _at(into_s, bound_times_s, aside_m)
        points_m = _corridor(state, law, aircraft, terms, times_s, path_m, later_below_m, later_aside_m, 1.0)[0]
        floor_m = terms.fixed_m + terms.coasting_m
        clearance_m, segment, _ = _least(chart, terms, state, points_m, floor_m + (_FAR_M if len(laws) == 1 else 1.0))
        if clearance_m - floor_m > best_m:
            best_m, best = clearance_m - floor_m, index
        # Until the descent has ended, every escape flies the same path.
        if best_m > 0.0 or is_in_pull_out(times_s, path_m, segment, wait_s):
            break
    return best_m, best


@kernel
def _at(times_s: Floats, known_s: Floats, values: Floats) -> Floats:
    """The value at the first known time that is not earlier."""
    result, index = np.empty(len(times_s)), 0
    for point, time_s in enumerate(times_s):
        while index < len(known_s) - 1 and known_s[index] < time_s:
            index += 1
        result[point] = values[index]
    return result
