"""Finding missing ground that a file holds as a number, such as 0, without flagging it.

Such a fill is a pit: one exact value, far below every post on its rim. A real sea or lake has a beach somewhere.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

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
# A level that a window cannot settle is judged on a thinned copy of the ground this far round it.
_WIDE_VIEW_POSTS, _WIDE_VIEW_STRIDE = 4096, 8


class Suspects(NamedTuple):
    """A box of heights with NaN at its voids, the posts that could be a fill, and those that hold a usual fill."""

    heights_m: Floats32
    suspect: Mask
    usual: Mask


Reader = Callable[[Box], Suspects]


def pits_in(read: Reader, whole: Box, box: Box) -> Mask:
    """Which posts of a box lie in a pit. Fixed windows are searched, so the answer does not depend on the box."""
    longest, pits = max(whole.shape), np.zeros(box.shape, np.bool_)
    for block in box.blocks(longest if longest <= _WHOLE_POSTS_A_SIDE else _WINDOW_POSTS_A_SIDE):
        window, shared = block.overlap(whole), block.overlap(box)
        if (packed := _packed_pits(read, whole, window)) is not None:
            rows, columns = shared.within(window)
            pits[shared.within(box)] = np.unpackbits(packed[rows], axis=1)[:, columns]
    return pits


@lru_cache(maxsize=64)
def _packed_pits(read: Reader, whole: Box, window: Box) -> NDArray[np.uint8] | None:
    pits, doubtful = find_pits(*read(window))
    if window != whole and doubtful.any():
        view = window.grown(_WIDE_VIEW_POSTS).overlap(whole)
        parts = [_thinned(read, block.overlap(whole)) for block in view.blocks(_WINDOW_POSTS_A_SIDE)]
        across = len(range(view.left, view.right, _WINDOW_POSTS_A_SIDE))
        layers = (
            np.block([list(layer[first : first + across]) for first in range(0, len(parts), across)])
            for layer in zip(*parts, strict=True)
        )
        top, left = ((edge - origin) // _WIDE_VIEW_STRIDE for edge, origin in zip(window[:2], view[:2], strict=True))
        rows, columns = np.nonzero(doubtful[::_WIDE_VIEW_STRIDE, ::_WIDE_VIEW_STRIDE])
        if 2 * np.count_nonzero(find_pits(*layers)[0][top + rows, left + columns]) > rows.size:
            pits |= doubtful
    return np.packbits(pits, axis=1) if pits.any() else None


@lru_cache(maxsize=256)
def _thinned(read: Reader, window: Box) -> Suspects:
    """A square that is not level takes its second lowest height, so that the narrowest beach still shows."""
    heights_m, suspect, usual = read(window)
    stride = _WIDE_VIEW_STRIDE
    padded_m = np.pad(heights_m, [(0, -posts % stride) for posts in window.shape], mode="edge")
    squares_m = padded_m.reshape(len(padded_m) // stride, stride, -1, stride)
    lowest_m = np.fmin.reduce(squares_m, axis=(1, 3), keepdims=True)
    second_m = np.fmin.reduce(np.where(squares_m > lowest_m, squares_m, np.nan), axis=(1, 3))
    is_level = np.isnan(second_m)
    thinned_m = np.where(is_level, lowest_m[:, 0, :, 0], second_m)
    return Suspects(thinned_m, is_level & suspect[::stride, ::stride], usual[::stride, ::stride].copy())


@kernel
def find_pits(heights_m: Floats32, suspect: Mask, usual: Mask) -> tuple[Mask, Mask]:
    """The suspect posts that lie in a pit, and those whose level has no beach here but may be open ground."""
    rows, columns = heights_m.shape
    pits, doubtful, unvisited = np.zeros_like(suspect), np.zeros_like(suspect), suspect.copy()
    level = np.empty(suspect.sum(), np.int32)
    for row in range(rows):
        for column in range(columns):
            if not unvisited[row, column]:
                continue
            size, on_edge, rim_m = _flood(heights_m, unvisited, row * columns + column, level)
            depth_m = rim_m - heights_m[row, column]
            if depth_m <= _LEAST_DEPTH_M or not (usual[row, column] or rim_m > _LOWEST_MOUNTAIN_RIM_M):
                continue
            is_enclosed = on_edge < _OPEN_SHARE_OF_EDGE * 2 * (rows + columns)
            is_pit = is_enclosed or (depth_m > _LEAST_OPEN_DEPTH_M and size < _PLAIN_SHARE_OF_AREA * suspect.size)
            marked = pits if is_pit and rim_m < np.inf else doubtful
            for post in level[:size]:
                marked[post // columns, post % columns] = True
    return pits, doubtful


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
