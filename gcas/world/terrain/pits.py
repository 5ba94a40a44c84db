"""Finding missing ground that a file holds as a number, such as 0, without flagging it.

Such a fill is a pit: one exact value, far below every post on its rim. A real sea or lake has a beach somewhere.
"""

import numpy as np
from numpy.typing import NDArray

from gcas.core.compiled import Floats32, kernel
from gcas.world.terrain.posts import Box

Mask = NDArray[np.bool_]

USUAL_FILLS = 0, 1, -1, -9, -99, -999, -9999
"""As stored, before any scale. Any other level counts only if it is below sea level and among mountains."""
_LEAST_DEPTH_M = 50.0
_LOWEST_MOUNTAIN_RIM_M = 750.0
# A level that is open to the edge of the raster may be the sea under a cliff, or the plain round a hill.
_OPEN_SHARE_OF_EDGE = 0.1
_LEAST_OPEN_DEPTH_M = 400.0
_PLAIN_SHARE_OF_AREA = 0.8

_WHOLE_POSTS_A_SIDE = 3601
_WINDOW_POSTS_A_SIDE = 1024


def windows(whole: Box, box: Box) -> list[Box]:
    """The fixed parts of a raster, among those that are each searched alone, that a box touches."""
    longest = max(whole.shape)
    size = longest if longest <= _WHOLE_POSTS_A_SIDE else _WINDOW_POSTS_A_SIDE
    return [block.overlap(whole) for block in box.blocks(size)]


@kernel
def find_pits(heights_m: Floats32, suspect: Mask, usual: Mask) -> Mask:
    """The suspect posts that lie in a pit. `usual` marks those whose stored value is one of the usual fills."""
    rows, columns = heights_m.shape
    pits, unvisited = np.zeros_like(suspect), suspect.copy()
    level = np.empty(suspect.sum(), np.int32)
    for first in range(suspect.size):
        if not unvisited[first // columns, first % columns]:
            continue
        size, on_edge, rim_m = _flood(heights_m, unvisited, first, level)
        depth_m = rim_m - heights_m[first // columns, first % columns]
        if on_edge < _OPEN_SHARE_OF_EDGE * 2 * (rows + columns):
            is_pit = _LEAST_DEPTH_M < depth_m < np.inf
        else:
            is_pit = _LEAST_OPEN_DEPTH_M < depth_m < np.inf and size < _PLAIN_SHARE_OF_AREA * suspect.size
        if is_pit and (usual[first // columns, first % columns] or rim_m > _LOWEST_MOUNTAIN_RIM_M):
            for post in level[:size]:
                pits[post // columns, post % columns] = True
    return pits


@kernel
def _flood(heights_m: Floats32, unvisited: Mask, first: int, level: NDArray[np.int32]) -> tuple[int, int, float]:
    """List in `level` the posts joined to the first at its height. Returns how many, how many on the edge, and the rim.

    The rim is the lowest known post beside them.
    """
    rows, columns = heights_m.shape
    level_m, rim_m = heights_m[first // columns, first % columns], np.inf
    level[0], done, size, on_edge = first, 0, 1, 0
    unvisited[first // columns, first % columns] = False
    while done < size:
        row, column = level[done] // columns, level[done] % columns
        done += 1
        on_edge += row == 0 or row == rows - 1 or column == 0 or column == columns - 1
        for i in range(max(row - 1, 0), min(row + 2, rows)):
            for j in range(max(column - 1, 0), min(column + 2, columns)):
                if heights_m[i, j] != level_m:
                    rim_m = heights_m[i, j] if heights_m[i, j] < rim_m else rim_m
                elif unvisited[i, j]:
                    unvisited[i, j], level[size] = False, i * columns + j
                    size += 1
    return size, on_edge, rim_m
