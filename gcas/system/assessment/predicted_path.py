"""The corridor round a predicted path, and its lowest point."""

import math

import numpy as np

from gcas.core.compiled import Floats, kernel
from gcas.core.exchange import Corridor, Prediction
from gcas.core.geometry import clip
from gcas.core.state import State


@kernel
def corridor_points(
    path_m: Floats,
    below_m: Floats,
    aside_m: Floats,
    altitude_msl_m: float,
    widening_m: float,
    bound_scale: float,
    scatter_m: float,
    deepest_m: float,
) -> tuple[Floats, Floats]:
    """The floor of the corridor round a predicted path, and each point's allowance.

    Independent errors add in quadrature, so that allowance is what the bound adds to the `scatter_m` held elsewhere.
    """
    points_m, lowered_m = np.empty((len(path_m), 4)), np.empty(len(path_m))
    for point in range(len(path_m)):
        # A pull-out hangs below the straight lines between its points.
        middle = min(max(point, 1), len(path_m) - 2)
        sag_m = max(path_m[middle - 1, 2] - 2.0 * path_m[middle, 2] + path_m[middle + 1, 2], 0.0) / 8.0
        lowered_m[point] = math.sqrt((bound_scale * below_m[point]) ** 2 + scatter_m**2) - scatter_m
        floor_msl_m = altitude_msl_m + clip(path_m[point, 2] - lowered_m[point] - sag_m, -deepest_m, math.inf)
        points_m[point] = (path_m[point, 0], path_m[point, 1], floor_msl_m, bound_scale * aside_m[point] + widening_m)
    return points_m, lowered_m


def bare_corridor(state: State, prediction: Prediction, bound_scale: float = 1.0) -> Corridor:
    """With no allowance for the map or the sensors."""
    points_m = corridor_points(
        prediction.path_m,
        prediction.vertical_bound_m,
        prediction.horizontal_bound_m,
        state.altitude_msl_m,
        0.0,
        bound_scale,
        0.0,
        math.inf,
    )[0]
    return Corridor(state.latitude_deg, state.longitude_deg, points_m)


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
