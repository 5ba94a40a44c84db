"""Mosaics on different grids, such as two UTM zones, as one surface on one of those grids."""

import math

import numpy as np

from gcas.core.compiled import Floats, Floats32
from gcas.world.terrain.grid import Grid
from gcas.world.terrain.mosaic import Mosaic
from gcas.world.terrain.posts import Box, Posts
from gcas.world.terrain.resample import interpolate, lift

_MARGIN_POSTS = 16
_NET_KNOTS = 33
_MOST_POSTS_AT_ONCE = 4_000_000
# Grids of about the same spacing are equally good, so the one that needs no resampling is preferred.
_CLEARLY_FINER = 0.8


def read_blended(own: Mosaic, mosaics: list[Mosaic], box: Box) -> Posts:
    """A box of `own`'s grid. Each place takes the finest mosaic that knows it; `mosaics` has the finest first."""
    if len(mosaics) == 1:
        return own.read(box)
    wide = box.grown(_MARGIN_POSTS)
    own_posts, outline = own.read(wide), own.grid.outline(wide)
    cell_m2 = math.prod(own.grid.spacing_m)
    finer = [mosaic for mosaic in mosaics if math.prod(mosaic.grid.spacing_m) < _CLEARLY_FINER * cell_m2]
    wanted = mosaics if np.isnan(own_posts.heights_m).any() else finer
    band_deg = float(outline[0].min()), float(outline[0].max())
    wanted = [mosaic for mosaic in wanted if mosaic is not own and not mosaic.is_far_from(*band_deg)]
    others = {mosaic: under for mosaic in wanted if (under := _box_under(mosaic, outline))}
    if not others:
        return own_posts.cut(box.within(wide))
    if max(under.size for under in others.values()) > _MOST_POSTS_AT_ONCE and min(box.shape) > _MARGIN_POSTS:
        return _by_quarters(own, mosaics, box)

    heights_m, void = Posts.off_map(wide)
    seam_posts = 2 * max(max(mosaic.grid.spacing_m) for mosaic in (own, *others)) / min(own.grid.spacing_m) + 1
    summits = []
    for mosaic in dict.fromkeys([*filter(others.get, finer), own, *others]):
        if mosaic is own:
            part_m, part_void = own_posts
        else:
            under, posts = others[mosaic], mosaic.read(others[mosaic])
            sampled_m, part_void = interpolate(posts, under, *_positions(own.grid, wide, mosaic.grid, under))
            part_m = sampled_m.astype(np.float32)
            columns, rows = _positions(mosaic.grid, under, own.grid, wide)
            columns, rows = columns - wide.left, rows - wide.top
            nearest = np.round(rows).astype(int) % wide.shape[0], np.round(columns).astype(int) % wide.shape[1]
            summits.append((columns, rows, np.where(np.isnan(heights_m[nearest]), posts.heights_m, np.nan)))
        heights_m, void = _join(heights_m, part_m, seam_posts), void | part_void
    heights_m += np.max([lift(heights_m, *summit) for summit in summits], axis=0)
    return Posts(heights_m, void & np.isnan(heights_m)).cut(box.within(wide))


def _box_under(mosaic: Mosaic, outline: tuple[Floats, Floats]) -> Box | None:
    columns, rows = mosaic.grid.position(*outline)
    if np.isnan(columns).any():
        return None
    under = Box.around(columns, rows).grown(1).overlap(mosaic.grid.box)
    return under if mosaic.parts(under) else None


def _positions(grid: Grid, box: Box, other: Grid, near: Box) -> tuple[Floats, Floats]:
    """Where the posts of a box lie on another grid. Projecting a net and interpolating is exact to millimetres."""
    knots = np.linspace(0, 1, _NET_KNOTS)
    down, across = (
        np.maximum(1 - np.abs(np.linspace(0, 1, posts)[:, None] - knots) * (_NET_KNOTS - 1), 0) for posts in box.shape
    )
    columns, rows = other.position(*grid.outline(box, _NET_KNOTS), near=(near.left, near.top))
    return down @ columns @ across.T, down @ rows @ across.T


def _by_quarters(own: Mosaic, mosaics: list[Mosaic], box: Box) -> Posts:
    posts = Posts.off_map(box)
    for quarter in box.blocks(max(box.shape) // 2):
        part = quarter.overlap(box)
        posts.heights_m[part.within(box)], posts.void[part.within(box)] = read_blended(own, mosaics, part)
    return posts


def _join(first_m: Floats32, second_m: Floats32, seam_posts: float) -> Floats32:
    """The first where it is known, else the second, with a ramp across the strip between their outermost posts."""
    from scipy.ndimage import distance_transform_edt

    joined_m = np.where(np.isnan(first_m), second_m, first_m)
    gap = np.isnan(joined_m)
    if not gap.any() or np.isnan(first_m).all() or np.isnan(second_m).all():
        return joined_m
    to_first, in_first = distance_transform_edt(np.isnan(first_m), return_indices=True)
    to_second, in_second = distance_transform_edt(np.isnan(second_m), return_indices=True)
    width = to_first + to_second
    # A void that both grids share has its nearest posts on one side, and is no seam.
    between = np.hypot(*(in_first - in_second)) > np.maximum(to_first, to_second)
    seam = gap & between & (width <= seam_posts)
    joined_m[seam] = (first_m[tuple(in_first)] * to_second + second_m[tuple(in_second)] * to_first)[seam] / width[seam]
    return joined_m
