"""Tiles whose posts lie on one grid, joined into one raster."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, product

import numpy as np

from gcas.core.compiled import Floats
from gcas.world.terrain.grid import Grid
from gcas.world.terrain.posts import BLOCK_POSTS, Box, Posts
from gcas.world.terrain.tiles import Tile

MOST_POSTS_READ_WHOLE = 64_000_000
_CHUNK_SHAPE = 256, 16384


@dataclass(frozen=True, eq=False)
class Mosaic:
    tiles: list[Tile]
    boxes: list[Box]

    @cached_property
    def grid(self) -> Grid:
        return self.tiles[0].grid.covering(self.boxes)

    @cached_property
    def _edges(self) -> Floats:
        return np.array(self.boxes, float).T

    def parts(self, box: Box) -> list[tuple[Tile, Box]]:
        """The tiles that a box touches, and where each lies. Past the antimeridian they come round again."""
        turn = self.grid.columns_round_globe
        return [
            (tile, place.moved(0, shift))
            for shift in ((0, -turn, turn) if turn else (0,))
            if self.grid.box.moved(0, shift).overlap(box).size
            for tile, place in zip(self.tiles, self.boxes, strict=True)
            if place.moved(0, shift).overlap(box).size
        ]

    @cached_property
    def _band_deg(self) -> tuple[float, float]:
        latitudes = self.grid.outline(self.grid.box.grown(BLOCK_POSTS))[0]
        margin_deg = np.ptp(latitudes) / 4  # for the bulge of an edge between the points of the outline
        return float(latitudes.min() - margin_deg), float(latitudes.max() + margin_deg)

    def is_far_from(self, south_deg: float, north_deg: float) -> bool:
        """A quick test that spares projecting points on to each of many grids. In doubt, it answers no."""
        return north_deg < self._band_deg[0] or south_deg > self._band_deg[1]

    def distance_m(self, latitude_deg: float, longitude_deg: float) -> float:
        """About how far a point is from the nearest tile."""
        column, row = self.grid.position(latitude_deg, longitude_deg)
        tops, lefts, bottoms, rights = self._edges
        across = np.maximum(np.maximum(lefts - column, column - rights + 1), 0) * self.grid.spacing_m[0]
        down = np.maximum(np.maximum(tops - row, row - bottoms + 1), 0) * self.grid.spacing_m[1]
        return float(np.fmin.reduce(np.hypot(across, down), initial=np.inf))

    def read(self, box: Box) -> Posts:
        """Where tiles overlap, a height wins over a void and the higher over the lower."""
        heights_m, on_map = Posts.off_map(box)
        for tile, place in self.parts(box):
            shared = place.overlap(box)
            part = shared.within(box)
            reading = tile.read(shared.moved(-place.top, -place.left))
            np.fmax(heights_m[part], reading.heights_m, out=heights_m[part])
            on_map[part] = True
        void = on_map & np.isnan(heights_m)
        if void.any() and self._footprint is not None and (own := box.overlap(self.grid.box)).size:
            first, last = self._footprint[:, own.within(self.grid.box)[0], None]
            columns = np.arange(own.left, own.right)
            void[own.within(box)] &= (first <= columns) & (columns <= last)
        return Posts(heights_m, void)

    def chunks(self) -> Iterator[tuple[Tile, Box, Box]]:
        """Every post once: a tile, where it lies, and a box of it. Wide boxes suit files in strips and in squares."""
        rows, columns = _CHUNK_SHAPE
        for tile, place in zip(self.tiles, self.boxes, strict=True):
            for top, left in product(range(0, place.shape[0], rows), range(0, place.shape[1], columns)):
                yield tile, place, Box(top, left, top + rows, left + columns).overlap(tile.grid.box)

    @cached_property
    def _footprint(self) -> Floats | None:
        """For each row, the first and last column that known posts enclose.

        A reprojected raster has a collar of no data outside these. It is the edge of the map: filled like a void, it
        would be a wall. Finding it takes a pass over every post, so a very large map keeps the wall.
        """
        if sum(box.size for box in self.boxes) > MOST_POSTS_READ_WHOLE:
            return None
        # The last column is negated, so that both sides shrink to their least.
        sides = np.full((2, self.grid.box.shape[0]), np.inf)
        for tile, place, chunk in self.chunks():
            known = ~np.isnan(tile.read(chunk).heights_m)
            part = chunk.moved(place.top, place.left)
            ends = part.left + known.argmax(axis=1), known[:, ::-1].argmax(axis=1) + 1 - part.right
            rows = part.within(self.grid.box)[0]
            sides[:, rows] = np.minimum(sides[:, rows], np.where(known.any(axis=1), ends, np.inf))
        from_top = np.minimum.accumulate(sides, axis=1)
        from_bottom = np.minimum.accumulate(sides[:, ::-1], axis=1)[:, ::-1]
        return np.asarray(np.maximum(from_top, from_bottom) * [[1], [-1]])


def group_by_grid(tiles: list[Tile]) -> list[Mosaic]:
    """The finest mosaic comes first."""
    mosaics = []
    while tiles:
        boxes = tiles[0].grid.boxes_of([tile.grid for tile in tiles])
        boxes[0] = tiles[0].grid.box  # one that spans the globe may find itself a turn away
        mosaics.append(Mosaic(list(compress(tiles, boxes)), list(filter(None, boxes))))
        tiles = [tile for tile, box in zip(tiles, boxes, strict=True) if box is None]
    return sorted(mosaics, key=lambda mosaic: float(np.prod(mosaic.grid.spacing_m)))
