"""The whole terrain as it appears on one grid: blended, filled, mirrored and coarsened, in that order."""

from enum import Enum, auto
from functools import cached_property

import numpy as np

from gcas.core.compiled import Floats
from gcas.world.terrain.blend import read_blended
from gcas.world.terrain.mosaic import Mosaic
from gcas.world.terrain.posts import BLOCK_POSTS, Box, Posts, Reader, fold, in_blocks, mirrored
from gcas.world.terrain.resample import Sample, coarsened, interpolate
from gcas.world.terrain.voids import fill_block


class Stage(Enum):
    OWN = auto()
    """The tiles that lie on this grid."""
    BLENDED = auto()
    """With the tiles of other grids too."""
    FILLED = auto()


class Sheet:
    def __init__(self, mosaic: Mosaic, mosaics: list[Mosaic], mirror: bool) -> None:
        self.mosaic, self.grid = mosaic, mosaic.grid
        self._mosaics = mosaics
        self.mirror_edges = self._edges() if mirror else None
        self._own = in_blocks(mosaic.read)
        self._unfilled = in_blocks(self._read_block)
        self._fills = in_blocks(self._fill_block)
        self._readers = {(1, 1): mirrored(self._filled, self.mirror_edges) if self.mirror_edges else self._filled}

    @cached_property
    def lone_box(self) -> Box | None:
        """The box beyond which there is no ground, unless there is another grid or this one may meet itself."""
        turn = self.grid.columns_round_globe
        return None if len(self._mosaics) > 1 or (turn and 2 * self.grid.box.shape[1] > turn) else self.grid.box

    def _edges(self) -> Box:
        others = [mosaic.grid for mosaic in self._mosaics if mosaic is not self.mosaic]
        positions = [self.grid.position(*grid.outline(grid.box)) for grid in others]
        boxes = [Box.around(columns, rows).grown(-1) for columns, rows in positions if not np.isnan(columns).any()]
        return self.grid.covering([self.grid.box, *boxes]).box

    def _read_block(self, block: Box) -> Posts:
        posts = read_blended(self.mosaic, self._mosaics, block)
        if self.mirror_edges and (inside := block.overlap(self.mirror_edges)).size:
            # A mirrored map has no edge, so a missing tile is a void.
            posts.void[inside.within(block)] = np.isnan(posts.heights_m[inside.within(block)])
        return posts

    def _fill_block(self, block: Box) -> Posts:
        return fill_block(self._unfilled, block, self.grid.spacing_m, self.grid.enlargement.scale)

    def _filled(self, box: Box) -> Posts:
        """Only the blocks that have a void are kept a second time."""
        posts = self._unfilled(box)
        for block in box.blocks(BLOCK_POSTS) if posts.void.any() else ():
            shared = block.overlap(box)
            if posts.void[shared.within(box)].any():
                posts.heights_m[shared.within(box)] = self._fills(shared).heights_m
        return posts

    def reader(self, strides: tuple[int, int]) -> Reader:
        """Filled posts, of one column and one row in each stride."""
        if strides not in self._readers:
            self._readers[strides] = coarsened(self._readers[1, 1], strides)
        return self._readers[strides]

    def has_ground_round(self, latitude_deg: float, longitude_deg: float) -> bool:
        """Whether a point lies among four known posts of this sheet. It is far quicker than `sample`."""
        column, row = self.grid.position(latitude_deg, longitude_deg)
        if np.isnan(column):
            return False
        box = Box.around(column, row)
        return box.overlap(self.grid.box) == box and not np.isnan(self._unfilled(box).heights_m).any()

    def sample(self, columns: Floats, rows: Floats, stage: Stage) -> Sample:
        """Bilinear heights at flat arrays of positions. Only the blocks that hold one are read."""
        if edges := self.mirror_edges:
            columns, rows = fold(columns, edges.left, edges.right - 1), fold(rows, edges.top, edges.bottom - 1)
        read = {Stage.OWN: self._own, Stage.BLENDED: self._unfilled, Stage.FILLED: self._filled}[stage]
        near = (self.mirror_edges or self.grid.box).grown(1 if stage is Stage.OWN else BLOCK_POSTS)
        on_sheet = (near.left <= columns) & (columns < near.right) & (near.top <= rows) & (rows < near.bottom)
        points = np.flatnonzero(on_sheet)
        blocks = rows[points] // BLOCK_POSTS * near.shape[1] + columns[points] // BLOCK_POSTS
        order = np.argsort(blocks)
        heights_m, void = np.full(columns.shape, np.nan), np.zeros(columns.shape, np.bool_)
        for group in np.split(points[order], np.flatnonzero(np.diff(blocks[order])) + 1) if points.size else []:
            box = Box.around(columns[group], rows[group])
            heights_m[group], void[group] = interpolate(read(box), box, columns[group], rows[group])
        return heights_m, void
