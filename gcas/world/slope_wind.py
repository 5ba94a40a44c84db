"""Wind that rises and sinks with the ground, as neutral potential flow.

At a height z the flow follows the ground's slope, smoothed by the Poisson kernel of width z. That average is taken over
rings of points, spaced so that each ring carries an equal share of it.
"""

import math

import numpy as np

from gcas.core.compiled import Floats, Floats32, kernel
from gcas.core.geometry import clip, local_scales
from gcas.core.surface import grid_position, height_at

_RINGS, _PAIRS = 12, 5
_STEEPEST_FOLLOWED = 0.5
"""Real flow separates from steeper ground."""
_LEAST_HEIGHT_M, _FARTHEST_M = 10.0, 3500.0


def _ring_points() -> Floats:
    """Rows of the radius in heights, and the cosine and sine of the bearing from the wind."""
    # The share within a radius is 1 - 1.5 s + 0.5 s³, where s is the cosine of the angle that it subtends.
    shares = (np.arange(_RINGS) + 0.5) / _RINGS
    cosines = 2 * np.cos((np.arccos(shares - 1) + 4 * np.pi) / 3)
    bearings_rad = np.pi / _PAIRS * (np.arange(_PAIRS) + np.arange(_RINGS)[:, None] * 0.618 % 1).ravel()
    return np.column_stack([np.repeat(np.sqrt(1 / cosines**2 - 1), _PAIRS), np.cos(bearings_rad), np.sin(bearings_rad)])


_POINTS = _ring_points()


@kernel
def rising_mps(
    heights_m: Floats32,
    to_grid: Floats,
    latitude_deg: float,
    longitude_deg: float,
    height_m: float,
    wind_north_mps: float,
    wind_east_mps: float,
) -> float:
    """The upward wind at a height above the ground. Unknown ground counts as level."""
    speed_mps = math.hypot(wind_north_mps, wind_east_mps)
    if speed_mps == 0.0:
        return 0.0
    north_deg_per_m, east_deg_per_m, _ = local_scales(latitude_deg, 0.0)
    north, east, slope = wind_north_mps / speed_mps, wind_east_mps / speed_mps, 0.0
    for radius, along, across in _POINTS:
        radius_m = radius * max(height_m, _LEAST_HEIGHT_M)
        if radius_m > _FARTHEST_M:
            break
        north_deg = radius_m * (along * north - across * east) * north_deg_per_m
        east_deg = radius_m * (along * east + across * north) * east_deg_per_m
        ahead_m = height_at(heights_m, *grid_position(to_grid, latitude_deg + north_deg, longitude_deg + east_deg))
        behind_m = height_at(heights_m, *grid_position(to_grid, latitude_deg - north_deg, longitude_deg - east_deg))
        if math.isfinite(ahead_m - behind_m):
            slope += along * (ahead_m - behind_m) / radius_m
    return speed_mps * clip(slope / len(_POINTS), -_STEEPEST_FOLLOWED, _STEEPEST_FOLLOWED)
