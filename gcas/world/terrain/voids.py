"""Filling voids on the safe side.

Radar voids lie on cliffs and summits, so interpolation across one is too low. A void is instead given the highest post
on its rim, and goes on rising towards its middle as steeply as the ground climbs at the rim.
"""

from functools import lru_cache

import numpy as np

from gcas.core.compiled import Floats32
from gcas.world.terrain.posts import BLOCK_POSTS, Box, Posts, Reader
from gcas.world.terrain.tiles import HIGHEST_LAND_M

RIM_SEARCH_POSTS = 64
STEEPEST_RISE = 1.0
MOST_RISE_M = 500.0
_FARTHEST_SEARCH_BLOCKS = 4


def fill_block(read: Reader, block: Box, spacing_m: tuple[float, float], scale: float) -> Posts:
    posts = read(block)
    if not posts.void.any():
        return posts
    wide = block.grown(RIM_SEARCH_POSTS)
    heights_m = _from_rims(read(wide), spacing_m, MOST_RISE_M * scale)[block.within(wide)]
    if (rimless := posts.void & ~np.isfinite(heights_m)).any():
        heights_m[rimless] = _far_from_any_rim_m(read, block, MOST_RISE_M * scale)
    return Posts(np.ascontiguousarray(heights_m), posts.void)


def _from_rims(posts: Posts, spacing_m: tuple[float, float], most_rise_m: float) -> Floats32:
    """Heights with each void filled; -inf in a void that has no rim here."""
    from scipy import ndimage  # slow to import, and most maps have no voids

    heights_m, void = posts
    unknown = np.isnan(heights_m)
    if unknown.all():
        return heights_m
    labels, count = ndimage.label(void, structure=np.ones((3, 3), bool))
    slopes = np.zeros_like(heights_m)
    slopes[:, 1:] = np.abs(np.diff(heights_m, axis=1)) / spacing_m[0]
    slopes[1:] = np.fmax(slopes[1:], np.abs(np.diff(heights_m, axis=0)) / spacing_m[1])

    def greatest_on_rim(values: Floats32, size: int) -> Floats32:
        greatest = np.full(count + 1, -np.inf, np.float32)
        np.maximum.at(greatest, labels[void], ndimage.maximum_filter(values, size)[void])
        return greatest[labels[void]]

    rim_m = greatest_on_rim(np.where(unknown, -np.inf, heights_m), 3)
    slope = np.minimum(greatest_on_rim(np.nan_to_num(slopes), 5), STEEPEST_RISE)
    inward_m = ndimage.distance_transform_edt(unknown, sampling=spacing_m[::-1])[void]
    heights_m[void] = rim_m + np.minimum(slope * inward_m, most_rise_m)
    return heights_m


def _far_from_any_rim_m(read: Reader, block: Box, most_rise_m: float) -> float:
    """The highest of the nearest known ground with the full rise; where there is none, the highest land of all."""
    for ring in range(1, _FARTHEST_SEARCH_BLOCKS + 1):
        highest_m = max(_highest_m(read, near) for near in block.grown(ring * BLOCK_POSTS).blocks(BLOCK_POSTS))
        if highest_m > -np.inf:
            return highest_m + most_rise_m
    return HIGHEST_LAND_M


@lru_cache(maxsize=4096)
def _highest_m(read: Reader, block: Box) -> float:
    return float(np.fmax.reduce(read(block).heights_m, axis=None, initial=-np.inf))
