"""Level ground over the whole Earth."""

import math

import numpy as np

from gcas.world.terrain.grid import WGS84, Grid
from gcas.world.terrain.patches import NOWHERE, GridPatch, placed
from gcas.world.terrain.terrain import Terrain
from gcas.world.terrain.tiles import ArrayTile

_POSTS_PER_DEG = 1200
_MERIDIANS_DEG = 0.0, 90.0, 180.0, 270.0
# Posts one degree apart, out past the poles and past the far side of the Earth.
_HALF_ROWS, _HALF_COLUMNS = 100, 181


class Flat(Terrain):
    """Every patch holds the whole Earth, so no scan, however long, meets an edge."""

    def __init__(self, elevation_m: float) -> None:
        step, shape = 1 / _POSTS_PER_DEG, (180 * _POSTS_PER_DEG + 1, 360 * _POSTS_PER_DEG + 1)
        grid = Grid.of_pixels(WGS84, (step, 0, -180 - step / 2, 0, -step, 90 + step / 2), *shape)
        super().__init__("flat", [ArrayTile(grid, np.broadcast_to(np.float32(elevation_m), shape))])
        heights_m = np.full((2 * _HALF_ROWS + 1, 2 * _HALF_COLUMNS + 1), elevation_m, np.float32)
        earth = GridPatch(heights_m, np.zeros(heights_m.shape, np.bool_), NOWHERE.to_grid)
        to_column, to_row = (_HALF_COLUMNS, 0, 1, 0, 0, 0), (_HALF_ROWS, -1, 0, 0, 0, 0)
        self._patches = [placed(earth, np.array([0, east, *to_column, *to_row]), None) for east in _MERIDIANS_DEG]

    def patch_at(self, latitude_deg: float, longitude_deg: float, reach_m: float) -> GridPatch:
        if not math.isfinite(latitude_deg + longitude_deg):
            return NOWHERE
        return self._patches[round(longitude_deg / 90) % 4]
