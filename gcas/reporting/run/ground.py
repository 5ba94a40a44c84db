"""The piece of terrain that a recording carries with it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gcas.core.compiled import Floats, Floats32
from gcas.world.terrain import Extent, Terrain
from gcas.world.terrain.grid import degrees_per_metre
from gcas.world.terrain.resample import Sample

PIXELS = 360
_MARGIN_SHARE = 0.15
_MARGIN_M = 800.0
_POLAR_LIMIT_DEG = 89.0


@dataclass(frozen=True, eq=False)
class TerrainPatch:
    """A square of pixels, rows from north to south. Heights are NaN off the map, and filled in voids."""

    extent: Extent
    heights_m: Floats32
    void: NDArray[np.bool_]

    @classmethod
    def around(cls, terrain: Terrain, latitudes_deg: Floats, longitudes_deg: Floats) -> "TerrainPatch":
        longitudes_deg = np.unwrap(longitudes_deg, period=360)
        latitude_deg, longitude_deg = ((axis.min() + axis.max()) / 2 for axis in (latitudes_deg, longitudes_deg))
        north_per_m, east_per_m = degrees_per_metre(latitude_deg)
        side_m = max(np.ptp(latitudes_deg) / north_per_m, np.ptp(longitudes_deg) / east_per_m)
        half_m = side_m * (0.5 + _MARGIN_SHARE) + _MARGIN_M
        south, north = np.clip(
            latitude_deg + np.array([-1, 1]) * half_m * north_per_m, -_POLAR_LIMIT_DEG, _POLAR_LIMIT_DEG
        )
        width_deg = min(2 * half_m * east_per_m, 360.0)
        west = longitude_deg - width_deg / 2
        centres = (np.arange(PIXELS) + 0.5) / PIXELS
        heights_m, void = terrain.sample(
            north - centres[:, None] * (north - south), west + centres * width_deg, filled=True
        )
        return cls(Extent(*map(float, (south, north, west, west + width_deg))), heights_m.astype(np.float32), void)

    def sample(self, latitudes_deg: Floats, longitudes_deg: Floats) -> Sample:
        """The nearest pixel's height and whether it is a void, which is all that shaded relief asks of a terrain."""
        area, size = self.extent, len(self.heights_m)
        down = (area.north_deg - latitudes_deg) / (area.north_deg - area.south_deg)
        across = (longitudes_deg - area.west_deg) / area.width_deg
        rows, columns = (np.clip((share * size).astype(int), 0, size - 1) for share in (down, across))
        return self.heights_m[rows, columns].astype(float), self.void[rows, columns]

    def unwrapped(self, longitudes_deg: Floats) -> Floats:
        """Longitudes that run on past 180 where this ground does."""
        return (longitudes_deg - self.extent.west_deg) % 360 + self.extent.west_deg

    def east_north_m(self, latitudes_deg: Floats, longitudes_deg: Floats) -> tuple[Floats, Floats]:
        """Positions measured from the middle."""
        area = self.extent
        latitude_deg, longitude_deg = (area.south_deg + area.north_deg) / 2, area.west_deg + area.width_deg / 2
        north_per_m, east_per_m = degrees_per_metre(latitude_deg)
        east_deg = (longitudes_deg - longitude_deg + 180) % 360 - 180
        return east_deg / east_per_m, (latitudes_deg - latitude_deg) / north_per_m

    @cached_property
    def axes_m(self) -> tuple[Floats, Floats]:
        """How far east each column lies, and how far north each row."""
        area, centres = self.extent, (np.arange(len(self.heights_m)) + 0.5) / len(self.heights_m)
        return self.east_north_m(
            area.north_deg - centres * (area.north_deg - area.south_deg), area.west_deg + centres * area.width_deg
        )
