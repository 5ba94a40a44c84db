"""A tile is one grid of heights: a raster file, or an array in memory."""

from copy import copy
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gcas.core.compiled import Floats32
from gcas.core.errors import InputError
from gcas.scenario.terrain import RasterSettings
from gcas.world.terrain import ascii_grid, gdal, header, pits, vertical
from gcas.world.terrain.band import Band
from gcas.world.terrain.grid import Enlargement, Grid
from gcas.world.terrain.posts import Box
from gcas.world.terrain.sea_floor import DEEPEST_SEA_M, LOWEST_LAND_M, holds_sea_floor

HIGHEST_LAND_M = 9000.0
# Void markers take a few values. More than this, over a share of the ground, is real relief misread.
_MOST_MARKER_VALUES = 32
_MISREAD_SHARE = 0.02
_CHECK_WHOLE_POSTS = 4_000_000
_CHECK_SAMPLE_POSTS = 64


class ReadPosts(NamedTuple):
    heights_m: Floats32
    """NaN at voids."""
    implausible: int
    """How many of those voids are posts that the source does not flag."""


class Tile(Protocol):
    @property
    def grid(self) -> Grid: ...

    def read(self, box: Box) -> ReadPosts: ...

    def enlarged(self, enlargement: Enlargement) -> "Tile": ...


def scaled_heights_m(heights_m: Floats32, scale: float) -> Floats32:
    if scale == 1:
        return heights_m
    for limit_m, extreme in ((HIGHEST_LAND_M, np.fmax), (LOWEST_LAND_M, np.fmin)):
        if (extreme_m := float(extreme.reduce(heights_m, axis=None))) * scale / limit_m > 1:
            raise InputError(
                f"terrain.scale = {scale:g} would take ground at {extreme_m:,.0f} m to {extreme_m * scale:,.0f} m, "
                f"past the limit of {limit_m:,.0f} m. That ground allows at most {100 * limit_m // extreme_m / 100:g}."
            )
    return heights_m * np.float32(scale)


@dataclass(frozen=True, eq=False)
class ArrayTile:
    grid: Grid
    heights_m: Floats32

    def read(self, box: Box) -> ReadPosts:
        return ReadPosts(self.heights_m[box.within(self.grid.box)], 0)

    def enlarged(self, enlargement: Enlargement) -> "ArrayTile":
        grid = replace(self.grid, enlargement=enlargement)
        return ArrayTile(grid, scaled_heights_m(self.heights_m, enlargement.scale))


class _Decoded(NamedTuple):
    heights_m: Floats32
    """NaN where the file flags a void."""
    usual_fill: NDArray[np.bool_]
    marker: NDArray[np.bool_]
    """The stored value stands for a void, even if a scale makes a plausible height of it."""


class FileTile:
    """Reads the header at once, and heights only when they are asked for."""

    def __init__(self, name: str, settings: RasterSettings) -> None:
        self.name, self._settings, self._checked = name, settings, False
        self._lowest_m = LOWEST_LAND_M if settings.sea_level_m is None else DEEPEST_SEA_M
        self._texts: dict[str, int] = {}
        with gdal.reading(name):
            sources = gdal.vrt_sources(name)
            for source in sources:
                with gdal.open_dataset(source) as dataset:
                    self._texts |= ascii_grid.posts_by_name(source, dataset)
            self._band = Band(name)
            with self._band.open() as dataset:
                self._band.number = header.band_of_heights(name, dataset, settings)
                self.grid = self._true_grid = header.read_grid(name, dataset, settings)
                self._scale, self._offset_m = vertical.to_metres(self._band, dataset, settings)
                self._texts |= ascii_grid.posts_by_name(name, dataset)
                self.files: list[str] = [*(self._band.copies or dataset.files), *sources]

    def read(self, box: Box) -> ReadPosts:
        self.check()
        heights_m, implausible = self._read(box)
        return ReadPosts(scaled_heights_m(heights_m, self.grid.enlargement.scale), implausible)

    def enlarged(self, enlargement: Enlargement) -> "FileTile":
        tile = copy(self)
        tile.grid = replace(self.grid, enlargement=enlargement)
        return tile

    def check(self) -> None:
        """Find a truncated file or a wrong unit now, even if the ground that is asked for does not show it."""
        if self._checked:
            return
        whole, size = self.grid.box, _CHECK_SAMPLE_POSTS
        for name, posts in self._texts.items():
            with gdal.reading(name):
                ascii_grid.require_numbers(name, posts)
        corners = product(*((0, (posts - size) // 2, posts - size) for posts in whole.shape))
        samples = [Box(top, left, top + size, left + size).overlap(whole) for top, left in corners]
        for box in [whole] if whole.size <= _CHECK_WHOLE_POSTS else samples:
            self._read(box)
        self._checked = True

    def _read(self, box: Box) -> ReadPosts:
        decoded = self._decode(box)
        heights_m, flagged = decoded.heights_m, np.isnan(decoded.heights_m)
        implausible = self._implausible(decoded)
        self._require_few(heights_m[implausible], box.size)
        if self._may_be_fill(decoded).any():
            implausible |= pits.pits_in(self._suspects, self.grid.box, box)
        heights_m[implausible & (decoded.usual_fill | decoded.marker)] = np.nan
        if self._settings.sea_level_m is None and holds_sea_floor(heights_m, self._true_grid, box):
            raise InputError(
                f"{self.name} holds the sea floor, where a flight would go under water. "
                f"Set {header.key(self._settings, 'sea_level_m')} to 0, or to {LOWEST_LAND_M:.0f} if it is dry land."
            )
        heights_m[implausible] = np.nan
        if self._settings.void_height_m is not None:
            heights_m[flagged] = self._settings.void_height_m
        if self._settings.sea_level_m is not None:
            np.maximum(heights_m, self._settings.sea_level_m, out=heights_m)
        return ReadPosts(heights_m, int(np.count_nonzero(implausible)))

    def _decode(self, box: Box) -> _Decoded:
        with gdal.reading(self.name):
            values, known = self._band.read(box)
        scale, offset_m = np.float64(self._scale), self._offset_m
        with np.errstate(over="ignore", invalid="ignore"):
            heights_m = (values if (self._scale, offset_m) == (1, 0) else values * scale + offset_m).astype("f4")
        heights_m[~known] = np.nan
        marker = values == -9999
        if values.dtype in (np.int16, np.uint16):
            marker |= (values == np.iinfo(values.dtype).max) | (values <= -32767)
        usual_fill = reduce(np.logical_or, (values == fill for fill in pits.USUAL_FILLS))
        return _Decoded(heights_m, usual_fill & known, marker & known)

    def _implausible(self, decoded: _Decoded) -> NDArray[np.bool_]:
        return (decoded.heights_m < self._lowest_m) | (decoded.heights_m > HIGHEST_LAND_M) | decoded.marker

    def _may_be_fill(self, decoded: _Decoded) -> NDArray[np.bool_]:
        is_low = decoded.heights_m < 0 if self._settings.sea_level_m is None else False
        return (decoded.usual_fill | is_low) & ~self._implausible(decoded)

    def _suspects(self, box: Box) -> pits.Suspects:
        decoded = self._decode(box)
        suspect = self._may_be_fill(decoded)
        decoded.heights_m[self._implausible(decoded)] = np.nan
        return pits.Suspects(decoded.heights_m, suspect, decoded.usual_fill)

    def _require_few(self, implausible_m: Floats32, posts: int) -> None:
        if implausible_m.size <= _MISREAD_SHARE * posts or np.unique(implausible_m).size <= _MOST_MARKER_VALUES:
            return
        typical_m = np.median(implausible_m)
        cure = (
            f'If they are feet, set {header.key(self._settings, "height_unit")} to "ft".'
            if typical_m > 0
            else f"If that is the sea floor, set {header.key(self._settings, 'sea_level_m')} to 0."
        )
        raise InputError(
            f"{self.name} has many implausible heights, around {typical_m:,.0f} m; land lies between "
            f"{LOWEST_LAND_M:,.0f} and {HIGHEST_LAND_M:,.0f} m. {cure}"
        )
