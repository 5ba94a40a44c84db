"""Keeping out the layers that come with a tile of heights: masks, dates, counts, errors and pictures."""

import re
from collections import defaultdict
from itertools import pairwise, product
from pathlib import PurePath

import numpy as np

from gcas.core.errors import InputError
from gcas.world.terrain.posts import Box
from gcas.world.terrain.tiles import FileTile

_LAST_WORDS = (
    "acm edm flm hem wbm ql amp am2 com cov lsm wam",  # Copernicus and TanDEM-X
    "num att msk stk swb err",  # ASTER, ALOS and NASADEM
    "browse count countmt mad mindate maxdate datamask bitmask matchtag ortho",  # ArcticDEM and REMA
    "date dates error mask quality uncertainty std stdev hillshade",
)
_COMPANION = re.compile(rf"[_.-]({'|'.join(' '.join(_LAST_WORDS).split())})(_v[\d.]+)?\.\w+$", re.IGNORECASE)
_HEIGHTS = re.compile(r"(^|[_.-])(dem|dsm|dtm|elev|elevation|heights?)(_v[\d.]+)?\.\w+$", re.IGNORECASE)
_MOST_DISAGREEMENT_M = 100.0
_SAMPLE_POSTS = 64


def is_companion(path: PurePath) -> bool:
    """Whether a file is named as the known products name their other layers."""
    return bool(_COMPANION.search(path.name))


def without_companions(tiles: list[FileTile]) -> list[FileTile]:
    """Of files with the very same posts, those that are named as heights. The ones that are kept must agree."""
    by_posts: dict[object, list[FileTile]] = defaultdict(list)
    for tile in tiles:
        by_posts[tile.grid.crs, tile.grid.origin.tobytes(), tile.grid.steps.tobytes(), tile.grid.box].append(tile)
    kept = set()
    for layers in by_posts.values():
        layers = [tile for tile in layers if _HEIGHTS.search(PurePath(tile.name).name)] or layers
        for first, second in pairwise(layers):
            _require_same_ground(first, second)
        kept.update(layers)
    return [tile for tile in tiles if tile in kept]


def _require_same_ground(first: FileTile, second: FileTile) -> None:
    whole = first.grid.box
    corners = product(*((posts // 8, posts // 2, posts * 3 // 4) for posts in whole.shape))
    samples = [Box(top, left, top + _SAMPLE_POSTS, left + _SAMPLE_POSTS).overlap(whole) for top, left in corners]
    gaps_m = np.concatenate([abs(first.read(box).heights_m - second.read(box).heights_m).ravel() for box in samples])
    if np.count_nonzero(gaps_m > _MOST_DISAGREEMENT_M) > np.count_nonzero(gaps_m <= _MOST_DISAGREEMENT_M):
        raise InputError(
            f"{first.name} and {second.name} cover the same posts with different values, so one is not the ground. "
            "Name the file of heights as the source, or move the other out."
        )
