"""Tiles whose posts lie on one grid, joined into one raster."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gcas.compiled import Floats
from gcas.world.terrain.grid import Grid
from gcas.world.terrain.posts import Box, Posts
from gcas.world.terrain.tiles import Tile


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
        return Posts(heights_m, on_map & np.isnan(heights_m))


def group_by_grid(tiles: list[Tile]) -> list[Mosaic]:
    """The finest mosaic comes first."""
    groups: list[tuple[list[Tile], list[Box]]] = []
    for tile in tiles:
        for members, boxes in groups:
            if box := members[0].grid.box_of(tile.grid):
                members.append(tile)
                boxes.append(box)
                break
        else:
            groups.append(([tile], [tile.grid.box]))
    return sorted((Mosaic(*group) for group in groups), key=lambda mosaic: float(np.prod(mosaic.grid.spacing_m)))
