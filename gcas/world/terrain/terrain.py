"""The ground of one source, asked by latitude and longitude."""

import math
from copy import copy
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.core.sharing import Shared
from gcas.world.terrain.extent import Extent, Interior
from gcas.world.terrain.grid import degrees_per_metre
from gcas.world.terrain.mosaic import group_by_grid
from gcas.world.terrain.patches import NOWHERE, GridPatch, cut_patch
from gcas.world.terrain.resample import Sample
from gcas.world.terrain.sheet import Sheet, Stage
from gcas.world.terrain.tiles import Tile

HIGHEST_LATITUDE_DEG = 85.0
SPARE_REACH_M = 100.0
# Wide lattice cells mean few patches to cut, but on a fine map they mean reading much ground that is out of reach.
_CELL_POSTS = 256
_MOST_REACHES_KEPT = 4
_NO_CELL = 1.0, math.nan, 1.0, math.nan, NOWHERE


class Terrain(Shared):
    """Heights are metres above mean sea level; positions are WGS 84."""

    # A map that is told of no error.
    vertical_error_m = vertical_scatter_m = horizontal_error_m = 0.0

    def __init__(self, name: str, tiles: list[Tile], mirror: bool = False) -> None:
        self.name, self.tiles = name, tiles
        self.mosaics = group_by_grid(tiles)
        # A mirrored map is reflected about the axes of one grid.
        on_grids = self.mosaics[:1] if mirror else self.mosaics
        self._sheets = [Sheet(mosaic, self.mosaics, mirror) for mosaic in on_grids]
        self._spacing_m = 0.0
        self._coarser: dict[float, Terrain] = {}
        self._latest: dict[float, tuple[float, float, float, float, GridPatch]] = {}

    def grid_patch_at(self, latitude_deg: float, longitude_deg: float, reach_m: float) -> GridPatch:
        """All ground within reach of a point. The patch depends on the arguments alone, and must not be changed."""
        height_deg, row, width_deg, column, patch = self._latest.get(reach_m, _NO_CELL)
        if latitude_deg // height_deg == row and longitude_deg // width_deg == column:
            return patch
        if not (abs(latitude_deg) < 89 and math.isfinite(longitude_deg + reach_m)):
            return NOWHERE
        held_m = 1000.0 * max(math.ceil(reach_m / 1000), 1)
        cell_m = min(max(_CELL_POSTS * max(self.mosaics[0].grid.spacing_m), held_m / 4), held_m)
        height_deg = cell_m * degrees_per_metre(0.0)[0]
        row = latitude_deg // height_deg
        middle_latitude_deg = (row + 0.5) * height_deg
        width_deg = cell_m * degrees_per_metre(middle_latitude_deg)[1]
        column = longitude_deg // width_deg
        middle = middle_latitude_deg, (column + 0.5) * width_deg
        # The grid is that of the nearest mosaic, the finest among equals.
        sheet = self._sheets[0]
        if len(self._sheets) > 1:
            sheet = min(self._sheets, key=lambda sheet: sheet.mosaic.distance_m(*middle))
        patch = cut_patch(sheet, *middle, held_m + SPARE_REACH_M + 0.73 * cell_m, self._spacing_m)
        if len(self._latest) > _MOST_REACHES_KEPT:
            self._latest.clear()
        self._latest[reach_m] = height_deg, row, width_deg, column, patch
        return patch

    patch_at = grid_patch_at
    """The same, except that level ground may answer with a patch that has no need of the map's grid."""

    def height_m(self, latitude_deg: float, longitude_deg: float) -> float | None:
        """The height that the source gives; None in a void and off the map."""
        height_m = float(self.sample(latitude_deg, longitude_deg)[0])
        return None if math.isnan(height_m) else height_m

    def heights_on(self, latitudes_deg: ArrayLike, longitudes_deg: ArrayLike) -> Floats:
        """Bilinear heights as a run meets them: voids are filled, and NaN is off the map."""
        return self.sample(latitudes_deg, longitudes_deg, filled=True)[0]

    def sample(self, latitudes_deg: ArrayLike, longitudes_deg: ArrayLike, filled: bool = False) -> Sample:
        """Bilinear heights, and whether each point is in a void."""
        latitudes, longitudes = np.broadcast_arrays(np.asarray(latitudes_deg, float), np.asarray(longitudes_deg, float))
        heights_m, void = np.full(latitudes.shape, np.nan), np.zeros(latitudes.shape, np.bool_)
        sheets = self._sheets
        if len(sheets) > 1 and latitudes.size:
            band_deg = float(latitudes.min()), float(latitudes.max())
            sheets = [sheet for sheet in sheets if not sheet.mosaic.is_far_from(*band_deg)]
        # Each grid's own posts answer first, which leaves only seams and voids to the later stages.
        stages = [Stage.OWN] if len(self.mosaics) > 1 else []
        for stage in [*stages, Stage.FILLED if filled else Stage.BLENDED]:
            for sheet in sheets:
                if (pending := np.isnan(heights_m)).any():
                    position = sheet.grid.position(latitudes[pending], longitudes[pending])
                    heights_m[pending], in_void = sheet.sample(*position, stage)
                    void[pending] = in_void | void[pending] & np.isnan(heights_m[pending])
        return heights_m, void

    def require_inside(self, latitude_deg: float, longitude_deg: float) -> None:
        """Raise InputError unless the point is on the map itself, rather than beyond it or on a reflection."""
        if self._holds(latitude_deg, longitude_deg):
            return
        if self._holds(longitude_deg, latitude_deg):
            cure = "Latitude and longitude seem to be swapped."
        elif self._holds(latitude_deg, -longitude_deg) or self._holds(-latitude_deg, longitude_deg):
            cure = "Check the signs: south and west are negative."
        elif HIGHEST_LATITUDE_DEG < abs(latitude_deg) <= 90:
            cure = f"Flights must start within {HIGHEST_LATITUDE_DEG:.0f} degrees of the equator."
        else:
            inside = self.interior_point(0.5, 0.5)
            cure = f"Choose a point on it, such as {inside[0]:.4f}, {inside[1]:.4f}."
            if self.extent.holds(latitude_deg, longitude_deg):
                cure = f"The map does not fill that range. {cure}"
        raise InputError(
            f"latitude_deg = {latitude_deg:.8g}, longitude_deg = {longitude_deg:.8g} is off the map '{self.name}', "
            f"which spans {self.extent}. {cure}"
        )

    def interior_point(self, u: float, v: float) -> tuple[float, float]:
        """Map the unit square evenly on to the map, less a border."""
        return self._interior.point(u, v)

    def coarsened(self, spacing_m: float) -> "Terrain":
        """The same ground, whose patches have posts about this far apart."""
        if spacing_m not in self._coarser:
            coarser = self._coarser[spacing_m] = copy(self)
            coarser._spacing_m, coarser._latest = spacing_m, {}
        return self._coarser[spacing_m]

    @cached_property
    def extent(self) -> Extent:
        return Extent.of([tile.grid for tile in self.tiles])

    @cached_property
    def _interior(self) -> Interior:
        return Interior(self.mosaics, HIGHEST_LATITUDE_DEG)

    def _holds(self, latitude_deg: float, longitude_deg: float) -> bool:
        if not (abs(latitude_deg) <= HIGHEST_LATITUDE_DEG and abs(longitude_deg) <= 360):
            return False
        distance_m = min(mosaic.distance_m(latitude_deg, longitude_deg) for mosaic in self.mosaics)
        if distance_m == 0 and self._sheets[0].has_ground_round(latitude_deg, longitude_deg):
            return True
        height_m, void = self.sample(latitude_deg, longitude_deg)
        # A seam between two grids is up to a post away from both.
        return distance_m < max(self.mosaics[-1].grid.spacing_m) and bool(void or not np.isnan(height_m))
