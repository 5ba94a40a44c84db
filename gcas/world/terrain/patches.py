"""Cutting the patch that serves one cell of a fixed lattice of latitude and longitude."""

import math
from dataclasses import dataclass

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.core.surface import Patch
from gcas.world.terrain.grid import ELLIPSOID, Grid
from gcas.world.terrain.posts import Box
from gcas.world.terrain.sheet import Sheet

MOST_PATCH_POSTS = 12_000_000
MOST_MISPLACEMENT_M = 5.0

# Rings of points round the middle of a patch, through which its `to_grid` is fitted.
_BEARINGS_DEG, _FRACTIONS = (axis.ravel() for axis in np.meshgrid(np.arange(0.0, 360, 15), [0.3, 0.6, 0.85, 1.0]))
_RING_OVERSIZE = 1.01  # so that the polygon of the outer ring holds the whole circle


@dataclass(frozen=True, eq=False)
class GridPatch(Patch):
    """A patch that knows where its columns and rows lie along the axes of the map's grid."""

    columns_m: Floats
    rows_m: Floats


NOWHERE = GridPatch(
    np.full((2, 2), np.nan, np.float32), np.zeros((2, 2), np.bool_), np.zeros(14), np.zeros(2), np.zeros(2)
)


def cut_patch(sheet: Sheet, latitude_deg: float, longitude_deg: float, radius_m: float, spacing_m: float) -> GridPatch:
    """All ground within a radius, with posts about `spacing_m` apart if the map's own are closer."""
    grid = sheet.grid
    middle = np.full(_BEARINGS_DEG.shape, longitude_deg), np.full(_BEARINGS_DEG.shape, latitude_deg)
    longitudes, latitudes, _ = ELLIPSOID.fwd(*middle, _BEARINGS_DEG, _FRACTIONS * radius_m * _RING_OVERSIZE)
    column, row = grid.position(latitude_deg, longitude_deg)
    columns, rows = grid.position(latitudes, longitudes, near=(float(column), float(row)))
    if np.isnan(columns).any():
        return NOWHERE
    across, down = _strides(grid, Box.around(columns, rows), spacing_m)
    columns, rows = columns / across, rows / down
    box = Box.around(columns, rows).grown(1)
    heights_m, filled = sheet.reader((across, down))(box)

    north, east = latitudes - latitude_deg, (longitudes - longitude_deg + 180) % 360 - 180
    terms = np.stack([np.ones_like(north), north, east, north * north, north * east, east * east], axis=1)
    positions = np.stack([columns - box.left, rows - box.top], axis=1)
    coefficients = np.linalg.lstsq(terms, positions)[0]
    steps_m = np.multiply(grid.spacing_m, (across, down))
    if np.abs((terms @ coefficients - positions) * steps_m).max() > MOST_MISPLACEMENT_M:
        if np.isnan(heights_m).all():
            return NOWHERE
        raise InputError(
            f"terrain.source: the map's projection bends too much within {radius_m / 1000:.0f} km of "
            f"{latitude_deg:.2f}, {longitude_deg:.2f}. Reproject it to EPSG:4326 with `gdalwarp -r max`."
        )
    return GridPatch(
        heights_m,
        filled,
        np.concatenate([[latitude_deg, longitude_deg], *coefficients.T]),
        np.arange(box.left, box.right) * steps_m[0],
        np.arange(box.top, box.bottom) * steps_m[1],
    )


def _strides(grid: Grid, native: Box, spacing_m: float) -> tuple[int, int]:
    """Those asked for, unless the patch would then be too large to hold."""
    across, down = (max(round(spacing_m / native_m), 1) for native_m in grid.spacing_m)
    # Powers of two, so that neighbouring patches agree and share their blocks.
    doublings = max(math.ceil(math.log(native.size / (across * down) / MOST_PATCH_POSTS, 4)), 0)
    return across << doublings, down << doublings
