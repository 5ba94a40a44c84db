"""A tile is one grid of heights: a raster file, or an array in memory."""

from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from rasterio.io import DatasetReader

from gcas.core.compiled import Floats32
from gcas.core.errors import InputError
from gcas.scenario.terrain import RasterSettings
from gcas.world.terrain import ascii_grid, gdal, header
from gcas.world.terrain.grid import Enlargement, Grid
from gcas.world.terrain.posts import Box

# The shore of the Dead Sea and Everest, with room to spare.
LOWEST_LAND_M = -500.0
HIGHEST_LAND_M = 9000.0
_DEEPEST_SEA_M = -11_000.0
# Void markers take a few values. More than this, over a share of the ground, is real relief misread.
_MOST_MARKER_VALUES = 32
_MISREAD_SHARE = 0.02
_CHECK_WHOLE_POSTS = 4_000_000
_CHECK_SAMPLE_POSTS = 64


class Reading(NamedTuple):
    heights_m: Floats32
    """NaN at voids."""
    implausible: int
    """How many of those voids are posts that the source does not flag."""


class Tile(Protocol):
    @property
    def grid(self) -> Grid: ...

    def read(self, box: Box) -> Reading: ...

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

    def read(self, box: Box) -> Reading:
        return Reading(self.heights_m[box.within(self.grid.box)], 0)

    def enlarged(self, enlargement: Enlargement) -> "ArrayTile":
        grid = replace(self.grid, enlargement=enlargement)
        return ArrayTile(grid, scaled_heights_m(self.heights_m, enlargement.scale))


class FileTile:
    """Reads the header at once, and heights only when they are asked for."""

    def __init__(self, name: str, settings: RasterSettings) -> None:
        self.name, self._settings, self._checked = name, settings, False
        with gdal.reading(name):
            sources, source_units = gdal.vrt_sources(name), set()
            for source in sources:
                with gdal.open_dataset(source) as dataset:
                    source_units |= set(filter(None, dataset.units))
            self._copies = ascii_grid.unmarked_copies(Path(name))
            with self.open() as dataset:
                header.require_heights(name, dataset, settings)
                self.grid = header.read_grid(name, dataset, settings)
                self._metres_per_unit = header.metres_per_unit(name, dataset, settings, source_units)
                self._is_text = dataset.driver == "AAIGrid" and Path(name).is_file()
                self.files: list[str] = [*(self._copies or dataset.files), *sources]

    def open(self) -> DatasetReader:
        return gdal.open_dataset(self._copies[self.name].name if self._copies else self.name)

    def read(self, box: Box) -> Reading:
        self.check()
        heights_m, implausible = self._read(box)
        return Reading(scaled_heights_m(heights_m, self.grid.enlargement.scale), implausible)

    def enlarged(self, enlargement: Enlargement) -> "FileTile":
        tile = copy(self)
        tile.grid = replace(self.grid, enlargement=enlargement)
        return tile

    def check(self) -> None:
        """Find a truncated file or a wrong unit now, even if the ground that is asked for does not show it."""
        if self._checked:
            return
        whole, size = self.grid.box, _CHECK_SAMPLE_POSTS
        if self._is_text:
            ascii_grid.require_numbers(Path(self.name), whole.size)
        corners = product(*((0, (posts - size) // 2, posts - size) for posts in whole.shape))
        samples = [Box(top, left, top + size, left + size).overlap(whole) for top, left in corners]
        for box in [whole] if whole.size <= _CHECK_WHOLE_POSTS else samples:
            self._read(box)
        self._checked = True

    def _read(self, box: Box) -> Reading:
        with gdal.reading(self.name):
            dataset = _kept_open(self)
            stored = dataset.read(1, window=((box.top, box.bottom), (box.left, box.right)), masked=True)
            scale, offset = dataset.scales[0] * self._metres_per_unit, dataset.offsets[0] * self._metres_per_unit
        values = stored.data
        with np.errstate(over="ignore", invalid="ignore"):
            heights_m = (values if (scale, offset) == (1, 0) else values * np.float64(scale) + offset).astype("f4")
        heights_m[stored.mask] = np.nan
        lowest_m = LOWEST_LAND_M if self._settings.sea_level_m is None else _DEEPEST_SEA_M
        implausible = (heights_m < lowest_m) | (heights_m > HIGHEST_LAND_M)
        self._require_few(heights_m[implausible], box.size)
        if values.dtype == np.int16:  # a scale can bring these markers into the range of real heights
            implausible |= ((values == 32767) | (values <= -32767)) & ~stored.mask
        heights_m[implausible] = np.nan
        if self._settings.void_height_m is not None:
            heights_m[stored.mask | np.isnan(values)] = self._settings.void_height_m
        if self._settings.sea_level_m is not None:
            np.maximum(heights_m, self._settings.sea_level_m, out=heights_m)
        return Reading(heights_m, int(np.count_nonzero(implausible)))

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


_kept_open = lru_cache(maxsize=16)(FileTile.open)
