"""The patch that serves one cell of a fixed lattice of latitude and longitude.

The cells of a map that is small enough share one window of posts, and differ only in how they place a point on it.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from gcas.core.compiled import Floats, Floats32
from gcas.core.errors import InputError
from gcas.core.surface import Patch
from gcas.world.terrain.grid import ELLIPSOID, Grid
from gcas.world.terrain.posts import BLOCK_POSTS, Box
from gcas.world.terrain.sheet import Sheet

MOST_PATCH_POSTS = 12_000_000
MOST_SHARED_POSTS = 16_000_000
WINDOW_CACHE_BYTES = 128 * 2**20
MOST_MISPLACEMENT_M = 5.0

# Rings of points round the middle of a patch, through which its `to_grid` is fitted.
_BEARINGS_DEG, _FRACTIONS = (axis.ravel() for axis in np.meshgrid(np.arange(0.0, 360, 15), [0.3, 0.6, 0.85, 1.0]))
_RING_OVERSIZE = 1.01  # so that the polygon of the outer ring holds the whole circle
_MOST_CELLS_KEPT = 4096
_ORIGIN = Box(0, 0, 0, 0)


class Axis(NamedTuple):
    """Post `n` along an axis of a patch is post `first + direction * n` of the map's endless grid."""

    first: int
    direction: int
    spacing_m: float


class Placing(NamedTuple):
    """Where a cell lies on a window of posts."""

    sheet: Sheet
    window: Box
    strides: tuple[int, int]
    to_grid: Floats
    in_reach: Box
    """The part of the window that the cell needs, counted from the window's first post."""
    across: Axis
    down: Axis


@dataclass(frozen=True, eq=False)
class GridPatch(Patch):
    """A patch that knows where it lies on the map's grid."""

    placing: Placing | None = None


NOWHERE = GridPatch(np.full((2, 2), np.nan, np.float32), np.zeros((2, 2), np.bool_), np.zeros(14))


def cut_patch(sheet: Sheet, latitude_deg: float, longitude_deg: float, radius_m: float, spacing_m: float) -> GridPatch:
    """All ground within a radius, with posts about `spacing_m` apart if the map's own are closer."""
    placing = _place(sheet, latitude_deg, longitude_deg, radius_m, spacing_m)
    if placing is None:
        return NOWHERE
    return placed(_window(sheet, placing.strides, placing.window), placing.to_grid, placing)


def placed(patch: GridPatch, to_grid: Floats, placing: Placing | None) -> GridPatch:
    """The same posts elsewhere, without working out their maxima again."""
    _ = patch.highest_m, patch.is_whole, patch.has_voids
    moved = object.__new__(GridPatch)
    vars(moved).update(vars(patch), to_grid=to_grid, placing=placing)
    return moved


def with_heights(patch: GridPatch, placing: Placing, box: Box, heights_m: Floats32) -> GridPatch:
    """A box of a patch with other heights, but the same voids and edges. It has still to be `placed`."""
    is_whole, has_voids = _traits(placing.sheet, placing.strides, placing.window, box)
    filled = patch.filled[box.within(_ORIGIN)].copy() if has_voids else np.zeros(box.shape, np.bool_)
    part = GridPatch(heights_m, filled, NOWHERE.to_grid)
    vars(part).update(is_whole=is_whole, has_voids=has_voids)
    return part


@lru_cache(maxsize=_MOST_CELLS_KEPT)
def _traits(sheet: Sheet, strides: tuple[int, int], window: Box, box: Box) -> tuple[bool, bool]:
    patch, part = _window(sheet, strides, window), box.within(_ORIGIN)
    return not math.isnan(patch.heights_m[part].max()), bool(patch.filled[part].any())


@cached(LRUCache(WINDOW_CACHE_BYTES, lambda patch: patch.heights_m.nbytes + patch.filled.nbytes), lock=Lock())
def _window(sheet: Sheet, strides: tuple[int, int], box: Box) -> GridPatch:
    return GridPatch(*sheet.reader(strides)(box), NOWHERE.to_grid)


@lru_cache(maxsize=_MOST_CELLS_KEPT)
def _place(
    sheet: Sheet, latitude_deg: float, longitude_deg: float, radius_m: float, spacing_m: float
) -> Placing | None:
    grid = sheet.grid
    middle = np.full(_BEARINGS_DEG.shape, longitude_deg), np.full(_BEARINGS_DEG.shape, latitude_deg)
    longitudes, latitudes, _ = ELLIPSOID.fwd(*middle, _BEARINGS_DEG, _FRACTIONS * radius_m * _RING_OVERSIZE)
    column, row = grid.position(latitude_deg, longitude_deg)
    columns, rows = grid.position(latitudes, longitudes, near=(float(column), float(row)))
    if np.isnan(columns).any():
        return None
    strides = _strides(grid, Box.around(columns, rows), spacing_m)
    steps_m = np.multiply(grid.spacing_m, strides)
    across, down = Axis(0, 1, steps_m[0]), Axis(0, 1, steps_m[1])
    if (edges := sheet.mirror_edges) and strides == (1, 1):
        across = _reflection(across, float(column), edges.left, edges.right - 1)
        down = _reflection(down, float(row), edges.top, edges.bottom - 1)
    columns = (columns / strides[0] - across.first) * across.direction
    rows = (rows / strides[1] - down.first) * down.direction
    needed = Box.around(columns, rows).grown(1)
    window = _shared_window(sheet, strides, needed) or needed
    if min(needed.overlap(window).shape) < 2:
        return None

    north, east = latitudes - latitude_deg, (longitudes - longitude_deg + 180) % 360 - 180
    terms = np.stack([np.ones_like(north), north, east, north * north, north * east, east * east], axis=1)
    positions = np.stack([columns - window.left, rows - window.top], axis=1)
    coefficients = np.linalg.lstsq(terms, positions)[0]
    if np.abs((terms @ coefficients - positions) * steps_m).max() > MOST_MISPLACEMENT_M:
        if np.isnan(sheet.reader(strides)(needed).heights_m).all():
            return None
        raise InputError(
            f"terrain.source: the map's projection bends too much within {radius_m / 1000:.0f} km of "
            f"{latitude_deg:.2f}, {longitude_deg:.2f}. Reproject it to EPSG:4326 with `gdalwarp -r max`."
        )
    return Placing(
        sheet,
        window,
        strides,
        np.concatenate([[latitude_deg, longitude_deg], *coefficients.T]),
        needed.overlap(window).moved(-window.top, -window.left),
        across._replace(first=across.first + across.direction * window.left),
        down._replace(first=down.first + down.direction * window.top),
    )


def _reflection(axis: Axis, position: float, first: int, last: int) -> Axis:
    """The axis on which the copy of a mirrored map that holds a position is the map itself."""
    span = last - first
    copies = math.floor((position - first) / span)
    if copies % 2:
        return axis._replace(first=(copies + 1) * span + 2 * first, direction=-1)
    return axis._replace(first=copies * span)


def _shared_window(sheet: Sheet, strides: tuple[int, int], needed: Box) -> Box | None:
    """The whole map, with a border that is off the map or mirrored, if that is small enough and serves the cell."""
    whole = sheet.mirror_edges or sheet.lone_box
    if whole is None:
        return None
    across, down = strides
    whole = Box(whole.top // down, whole.left // across, -(-whole.bottom // down), -(-whole.right // across))
    if sheet.mirror_edges:
        whole = whole.grown(math.ceil((max(needed.shape) / 2 + 2) / BLOCK_POSTS) * BLOCK_POSTS)
        return whole if whole.size <= MOST_SHARED_POSTS and needed.overlap(whole) == needed else None
    return whole.grown(2) if whole.size <= MOST_SHARED_POSTS else None


def _strides(grid: Grid, native: Box, spacing_m: float) -> tuple[int, int]:
    """Those asked for, unless the patch would then be too large to hold."""
    across, down = (max(round(spacing_m / native_m), 1) for native_m in grid.spacing_m)
    # Powers of two, so that neighbouring patches agree and share their blocks.
    doublings = max(math.ceil(math.log(native.size / (across * down) / MOST_PATCH_POSTS, 4)), 0)
    return across << doublings, down << doublings
