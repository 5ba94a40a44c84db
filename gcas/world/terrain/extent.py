"""The area that a map covers: its range of latitude and longitude, and its interior."""

from dataclasses import dataclass

import numpy as np

from gcas.world.terrain.grid import Grid
from gcas.world.terrain.mosaic import Mosaic

BORDER_SHARE = 0.1


@dataclass(frozen=True)
class Extent:
    """Across the antimeridian, `east_deg` is less than `west_deg`."""

    south_deg: float
    north_deg: float
    west_deg: float
    east_deg: float

    @classmethod
    def of(cls, grids: list[Grid]) -> "Extent":
        latitudes, longitudes = np.stack([grid.outline(grid.box) for grid in grids], axis=1)
        longitudes = np.sort(longitudes[~np.isnan(longitudes)])
        gaps = np.diff(longitudes, append=longitudes[0] + 360)
        widest = int(gaps.argmax())
        west, east = longitudes[(widest + 1) % longitudes.size], longitudes[widest]
        if gaps[widest] <= 46:  # no wider than the step of the outline of a grid that spans the globe
            west, east = -180.0, 180.0
        return cls(float(np.nanmin(latitudes)), float(np.nanmax(latitudes)), float(west), float(east))

    @property
    def width_deg(self) -> float:
        return self.east_deg - self.west_deg + 360 * (self.east_deg < self.west_deg)

    @property
    def middle_deg(self) -> tuple[float, float]:
        return (self.south_deg + self.north_deg) / 2, (self.west_deg + self.width_deg / 2 + 180) % 360 - 180

    def holds(self, latitude_deg: float, longitude_deg: float) -> bool:
        return (
            self.south_deg <= latitude_deg <= self.north_deg and (longitude_deg - self.west_deg) % 360 <= self.width_deg
        )

    def __str__(self) -> str:
        return (
            f"latitude {self.south_deg:.4f} to {self.north_deg:.4f} "
            f"and longitude {self.west_deg:.4f} to {self.east_deg:.4f}"
        )


class Interior:
    """The tiles, less a border of a tenth of a tile along each outer edge of their mosaic."""

    def __init__(self, mosaics: list[Mosaic], highest_latitude_deg: float) -> None:
        self._highest_latitude_deg = highest_latitude_deg
        self._parts: list[tuple[Grid, float, float, float, float]] = []
        areas_m2 = []
        for mosaic in mosaics:
            outer = mosaic.grid.box
            for tile, box in zip(mosaic.tiles, mosaic.boxes, strict=True):
                rows, columns = box.shape[0] - 1, box.shape[1] - 1
                top, left, bottom, right = BORDER_SHARE * np.equal(box, outer) * (rows, columns, rows, columns)
                width, height = columns - left - right, rows - top - bottom
                self._parts.append((tile.grid, left, width, top, height))
                areas_m2.append(width * height * np.prod(tile.grid.spacing_m))
        self._shares = np.cumsum([0, *areas_m2]) / np.sum(areas_m2)

    def point(self, u: float, v: float) -> tuple[float, float]:
        """`u` picks a tile, by its area, and a column in it; `v` picks the row."""
        index = min(int(np.searchsorted(self._shares, u, side="right")), len(self._parts)) - 1
        grid, left, width, top, height = self._parts[index]
        along = (u - self._shares[index]) / (self._shares[index + 1] - self._shares[index])
        latitude, longitude = grid.place(left + along * width, top + v * height)
        return float(np.clip(latitude, -self._highest_latitude_deg, self._highest_latitude_deg)), float(longitude)
