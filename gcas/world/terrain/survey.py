"""One pass over every post of a terrain, in bounded memory."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gcas.core.compiled import Floats32
from gcas.world.terrain.grid import Grid
from gcas.world.terrain.posts import Box
from gcas.world.terrain.terrain import Terrain
from gcas.world.terrain.tiles import ArrayTile, Tile

_PREVIEW_POSTS_A_SIDE = 1500


@dataclass(frozen=True)
class Summit:
    height_m: float
    latitude_deg: float
    longitude_deg: float


@dataclass
class Survey:
    """Counts are by tile, so a post that two tiles share is counted twice."""

    voids: int = 0
    implausible: int = 0
    lowest_m: float | None = None
    highest: Summit | None = None

    def add(self, grid: Grid, chunk: Box, heights_m: Floats32, implausible: int) -> None:
        voids = int(np.count_nonzero(np.isnan(heights_m)))
        self.voids += voids
        self.implausible += implausible
        if voids == chunk.size:
            return
        lowest_m, highest_m = float(np.nanmin(heights_m)), float(np.nanmax(heights_m))
        self.lowest_m = lowest_m if self.lowest_m is None else min(self.lowest_m, lowest_m)
        if self.highest is None or highest_m > self.highest.height_m:
            row, column = np.argwhere(heights_m == highest_m)[0]
            latitude, longitude = grid.place(chunk.left + column, chunk.top + row)
            self.highest = Summit(highest_m, float(latitude), float(longitude))


def survey(terrain: Terrain, on_posts_read: Callable[[int], None] = lambda posts: None) -> tuple[Survey, Terrain]:
    """The statistics, and a copy of the terrain that is thinned enough to draw."""
    found = Survey()
    previews: list[Tile] = []
    for mosaic in terrain.mosaics:
        whole = mosaic.grid.box
        stride = math.ceil(max(whole.shape) * math.sqrt(len(terrain.mosaics)) / _PREVIEW_POSTS_A_SIDE)
        thin = mosaic.grid.thinned(stride)
        preview_m = np.full(thin.box.shape, np.nan, np.float32)
        for tile, place, chunk in mosaic.chunks():
            heights_m, implausible = tile.read(chunk)
            found.add(tile.grid, chunk, heights_m, implausible)
            top, left = place.top + chunk.top - whole.top, place.left + chunk.left - whole.left
            kept_m = heights_m[-top % stride :: stride, -left % stride :: stride]
            part = Box(0, 0, *kept_m.shape).moved(math.ceil(top / stride), math.ceil(left / stride)).within(thin.box)
            preview_m[part] = np.fmax(preview_m[part], kept_m)
            on_posts_read(chunk.size)
        previews.append(ArrayTile(thin, preview_m))
    return found, Terrain(terrain.name, previews)
