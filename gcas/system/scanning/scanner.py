"""Scanning corridors over a map."""

import math
from typing import Protocol

import numpy as np

from gcas.core.compiled import Floats, Floats32, kernel
from gcas.core.exchange import Corridor, Scan
from gcas.core.geometry import Vector, local_scales, offset_to_degrees
from gcas.core.sharing import Shared
from gcas.core.surface import Patch, any_filled
from gcas.system.scanning.corridor import least_clearance, leaves_map, onto_grid, segment_box, segment_clearance, shift

_SWEEP_STEP_S = 1.0
_INTERPOLATION_REACH_M = 300.0


class Map(Protocol):
    def patch_at(self, latitude_deg: float, longitude_deg: float, reach_m: float) -> Patch: ...


class Scanner(Shared):
    """A corridor that is not finite scans as NaN, never as clear."""

    def __init__(self, ground: Map, reach_m: float) -> None:
        self._map, self._reach_m = ground, reach_m

    def _patch(self, corridor: Corridor) -> Patch:
        return self._map.patch_at(corridor.latitude_deg, corridor.longitude_deg, self._reach_m)

    def patch_at(self, latitude_deg: float, longitude_deg: float) -> Patch:
        """All the ground in reach of a point."""
        return self._map.patch_at(latitude_deg, longitude_deg, self._reach_m)

    def scan(self, corridor: Corridor) -> Scan:
        """The least clearance of a corridor."""
        patch = self._patch(corridor)
        clearance_m, segment, uncovered, box = _scan(
            patch.heights_m, patch.block_maxima_m, patch.highest_m, patch.to_grid, *corridor
        )
        return Scan(clearance_m, segment, uncovered, is_on_void(patch, box))

    def highest_m(self, latitude_deg: float, longitude_deg: float) -> float:
        """No corridor that starts here passes over higher ground than this."""
        return self._map.patch_at(latitude_deg, longitude_deg, self._reach_m).highest_m

    def is_mapped(self, latitude_deg: float, longitude_deg: float, north_m: float, east_m: float) -> bool:
        patch = self._map.patch_at(latitude_deg, longitude_deg, self._reach_m)
        if patch.is_whole:
            return True
        north_deg, east_deg = offset_to_degrees(local_scales(latitude_deg, 0.0), north_m, east_m)
        return not math.isnan(patch.height_m(latitude_deg + north_deg, longitude_deg + east_deg))

    def time_to_floor_s(
        self, corridor: Corridor, clearance_m: float, velocity_mps: Vector, floor_m: float, horizon_s: float
    ) -> float:
        """When the corridor's clearance falls to a floor as it moves north, east and up. Infinite if not in time."""
        patch = self._patch(corridor)
        return _sweep(
            patch.heights_m,
            patch.block_maxima_m,
            patch.highest_m,
            patch.to_grid,
            *corridor,
            clearance_m,
            velocity_mps,
            floor_m,
            horizon_s,
        )

    def profile_m(self, corridor: Corridor) -> Floats:
        """The highest ground under each stretch of a corridor; NaN off the map."""
        patch, level_m = self._patch(corridor), corridor.points_m * (1, 1, 0, 1)
        grid = onto_grid(patch.to_grid, corridor.latitude_deg, corridor.longitude_deg, level_m)
        depths_m = np.array([segment_clearance(patch.heights_m, grid, index) for index in range(len(grid) - 1)])
        return np.where(np.isfinite(depths_m), -depths_m, np.nan)


def is_on_void(patch: Patch, box: tuple[int, int, int, int]) -> bool:
    return patch.has_voids and any_filled(patch.filled, *box)


@kernel
def _scan(
    heights_m: Floats32,
    maxima_m: Floats32,
    highest_m: float,
    to_grid: Floats,
    latitude_deg: float,
    longitude_deg: float,
    points_m: Floats,
) -> tuple[float, int, bool, tuple[int, int, int, int]]:
    if not math.isfinite(points_m.sum()):
        return math.nan, 0, True, (0, -1, 0, -1)
    grid = onto_grid(to_grid, latitude_deg, longitude_deg, points_m)
    clearance_m, segment = least_clearance(heights_m, maxima_m, highest_m, grid, math.inf)
    return clearance_m, segment, leaves_map(heights_m, grid), segment_box(grid, segment, heights_m.shape)


@kernel
def _sweep(
    heights_m: Floats32,
    maxima_m: Floats32,
    highest_m: float,
    to_grid: Floats,
    latitude_deg: float,
    longitude_deg: float,
    points_m: Floats,
    clearance_m: float,
    velocity_mps: Vector,
    floor_m: float,
    horizon_s: float,
) -> float:
    if not clearance_m > floor_m:
        return 0.0
    if points_m[:, 2].min() + min(velocity_mps[2] * horizon_s, 0.0) - highest_m >= floor_m:
        return math.inf
    grid, before_s = onto_grid(to_grid, latitude_deg, longitude_deg, points_m), 0.0
    while before_s < horizon_s:
        time_s = min(before_s + _SWEEP_STEP_S, horizon_s)
        shift(grid, velocity_mps, time_s - before_s)
        later_m = least_clearance(heights_m, maxima_m, highest_m, grid, floor_m)[0]
        if later_m < floor_m:
            if before_s > 0.0:
                shift(grid, velocity_mps, before_s - time_s)
                clearance_m = least_clearance(heights_m, maxima_m, highest_m, grid, math.inf)[0]
            spare_m = min(clearance_m - floor_m, _INTERPOLATION_REACH_M)
            return before_s + (time_s - before_s) * spare_m / (spare_m + floor_m - later_m)
        before_s = time_s
    return math.inf
