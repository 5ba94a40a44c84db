"""Moving heights to another grid without lowering a summit.

The new posts sample the old surface. Wherever an old post then stands above the new surface, the four corners of its
cell are lifted by the difference. A plane comes through unchanged.
"""

import math

import numpy as np
from numpy.typing import NDArray

from gcas.core.compiled import Floats, Floats32, kernel
from gcas.core.surface import height_at
from gcas.world.terrain.posts import BLOCK_POSTS, Box, Posts, Reader, block_cache, in_blocks

_MOST_FINE_POSTS_A_SIDE = 2048
# Apart from the fine blocks, whose flood would push out what has cost most to make.
_COARSE_BLOCKS = block_cache(96)

Sample = tuple[Floats, NDArray[np.bool_]]


def interpolate(posts: Posts, box: Box, columns: Floats, rows: Floats) -> Sample:
    """Bilinear heights, and whether the nearest post is a void. Beside a void, the known posts share its weight."""
    # Rounding keeps a point on the last post of the map from leaning on the next one.
    columns, rows = np.round(columns - box.left, 6), np.round(rows - box.top, 6)
    inside = (columns >= 0) & (columns <= box.shape[1] - 1) & (rows >= 0) & (rows <= box.shape[0] - 1)
    columns, rows = columns[inside], rows[inside]
    top, left = rows.astype(int), columns.astype(int)
    down, across = rows - top, columns - left
    total_m, weights, on_map = np.zeros(rows.size), np.zeros(rows.size), np.ones(rows.size, np.bool_)
    for row, row_weight in ((top, 1 - down), (top + (down > 0), down)):
        for column, column_weight in ((left, 1 - across), (left + (across > 0), across)):
            corner = row * box.shape[1] + column
            corner_m = posts.heights_m.take(corner)
            known = ~np.isnan(corner_m)
            on_map &= known | posts.void.take(corner)
            weight = known * row_weight * column_weight
            total_m += np.where(known, corner_m, 0) * weight
            weights += weight
    nearest = top + (down > 0.5), left + (across > 0.5)
    answered = on_map & ~np.isnan(posts.heights_m[nearest])
    heights_m, void = np.full(inside.shape, np.nan), np.zeros(inside.shape, np.bool_)
    heights_m[inside] = np.divide(total_m, weights, out=np.full(rows.size, np.nan), where=answered)
    void[inside] = posts.void[nearest]
    return heights_m, void


@kernel
def lift(heights_m: Floats32, columns: Floats, rows: Floats, old_m: Floats32) -> Floats32:
    """How much to raise each post so that the surface covers the old posts, which lie at these positions."""
    lift_m = np.zeros_like(heights_m)
    for i in range(old_m.shape[0]):
        for j in range(old_m.shape[1]):
            missing_m = old_m[i, j] - height_at(heights_m, columns[i, j], rows[i, j])
            if missing_m > 0.0:
                for row in (math.floor(rows[i, j]), math.ceil(rows[i, j])):
                    for column in (math.floor(columns[i, j]), math.ceil(columns[i, j])):
                        lift_m[row, column] = max(lift_m[row, column], missing_m)
    return lift_m


def coarsened(read: Reader, strides: tuple[int, int]) -> Reader:
    """Keep one column and one row in each stride. Post (0, 0) stays where it is."""
    across, down = strides

    def coarsen(box: Box) -> Posts:
        wide = box.grown(1)
        fine_box = Box(wide.top * down, wide.left * across, (wide.bottom - 1) * down + 1, (wide.right - 1) * across + 1)
        fine = read(fine_box)
        heights_m, void = fine.cut((slice(None, None, down), slice(None, None, across)))
        if np.isnan(heights_m).any():  # a cell that the edge of the map cuts is kept whole
            heights_m = np.where(np.isnan(heights_m), _highest_near(fine.heights_m, strides), heights_m)
        if fine.void.any():
            void = _highest_near(fine.void.astype(np.float32), strides) > 0
        return Posts(heights_m + _lift_over_strides(heights_m, fine.heights_m, strides), void).cut(box.within(wide))

    return in_blocks(coarsen, min(BLOCK_POSTS, max(_MOST_FINE_POSTS_A_SIDE // max(strides), 4)), _COARSE_BLOCKS)


def _lift_over_strides(coarse_m: Floats32, fine_m: Floats32, strides: tuple[int, int]) -> Floats32:
    """`lift` by whole rows, which evenly spaced posts allow. A fine map has a billion within reach."""
    (across, down), rows = strides, len(coarse_m)
    shares = np.arange(across, dtype=np.float32) / across
    lines_m = (coarse_m[:, :-1, None] + np.diff(coarse_m)[..., None] * shares).reshape(rows, -1)
    rises_m, line_lift_m = np.diff(lines_m, axis=0), np.zeros_like(lines_m)
    for offset in range(down):
        missing_m = fine_m[offset:-1:down, :-1] - (lines_m[:-1] + rises_m * (offset / down))
        for side_m in (line_lift_m[:-1], line_lift_m[1:])[: 1 + (offset > 0)]:
            np.fmax(side_m, missing_m, out=side_m)
    cells_m, lift_m = line_lift_m.reshape(rows, -1, across), np.zeros_like(coarse_m)
    lift_m[:, :-1] = cells_m.max(axis=2)
    lift_m[:, 1:] = np.maximum(lift_m[:, 1:], cells_m[..., 1:].max(axis=2, initial=0))
    return lift_m


def _highest_near(fine: Floats32, strides: tuple[int, int]) -> Floats32:
    """For each coarse post, the highest known value in the cells that meet there."""
    for axis, stride in zip((1, 0), strides, strict=True):
        fine = np.fmax.reduceat(fine, np.arange(0, fine.shape[axis], stride), axis=axis)
        lines = np.moveaxis(fine, axis, 0)
        lines[1:] = np.fmax(lines[1:], lines[:-1])
    return fine
