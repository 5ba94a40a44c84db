"""Telling the floor of the sea from dry land below sea level."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from gcas.core import bundled
from gcas.core.compiled import Floats, Floats32
from gcas.world.terrain.grid import Grid
from gcas.world.terrain.posts import Box

# The shore of the Dead Sea, with room to spare, and the deepest trench.
LOWEST_LAND_M = -500.0
DEEPEST_SEA_M = -11_000.0

OPEN_SEA = bundled.TERRAIN / "open_sea.npz"
CELLS_PER_DEG = 24

# A model of the surface puts the sea a little below 0 at low tide, and has stray posts that are far lower.
_LOW_TIDE_M = -5.0
_LEAST_POSTS = 8
_SAMPLES_A_SIDE = 48


def holds_sea_floor(heights_m: Floats32, grid: Grid, box: Box) -> bool:
    """Whether ground below sea level runs down deeper than any land, or lies where the sea is. Voids must be NaN."""
    low = heights_m < _LOW_TIDE_M
    if np.count_nonzero(low) < _LEAST_POSTS:
        return False
    deep = (heights_m < LOWEST_LAND_M) & (heights_m > DEEPEST_SEA_M)
    shelf = low & (heights_m >= LOWEST_LAND_M)
    brinks = sum(np.count_nonzero(a[1:] & b[:-1] | a[:-1] & b[1:]) for a, b in ((deep, shelf), (deep.T, shelf.T)))
    if brinks >= _LEAST_POSTS:
        return True
    rows, columns = np.meshgrid(*(np.arange(0, posts, posts // _SAMPLES_A_SIDE + 1) for posts in box.shape))
    at_sea_m = heights_m[rows, columns][_is_open_sea(*grid.place(columns + box.left, rows + box.top))]
    under_water = np.count_nonzero((at_sea_m < _LOW_TIDE_M) & (at_sea_m > DEEPEST_SEA_M))
    return bool(under_water >= _LEAST_POSTS and under_water >= np.count_nonzero(at_sea_m >= _LOW_TIDE_M))


def _is_open_sea(latitudes_deg: Floats, longitudes_deg: Floats) -> NDArray[np.bool_]:
    """Whether each point lies in a cell that holds no land."""
    rows = np.nan_to_num((90 - latitudes_deg) * CELLS_PER_DEG).astype(int).clip(0, 180 * CELLS_PER_DEG - 1)
    columns = np.nan_to_num((longitudes_deg + 180) * CELLS_PER_DEG).astype(int) % (360 * CELLS_PER_DEG)
    return np.asarray((_open_sea_bits()[rows, columns // 8] & (128 >> columns % 8) > 0) & np.isfinite(latitudes_deg))


@cache
def _open_sea_bits() -> NDArray[np.uint8]:
    with np.load(OPEN_SEA) as stored:
        return np.asarray(stored["bits"])
