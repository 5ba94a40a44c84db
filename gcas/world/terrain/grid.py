"""Where the posts of a raster lie on the Earth."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from threading import Lock, Thread, current_thread
from typing import NamedTuple

import numpy as np
import pyproj
from numpy.typing import ArrayLike
from pyproj.network import is_network_enabled, set_network_enabled  # type: ignore[attr-defined]

from gcas.core.compiled import Floats
from gcas.world.terrain.posts import Box

WGS84 = "EPSG:4326"
ELLIPSOID = pyproj.Geod(ellps="WGS84")
ALIGNED_POSTS = 0.01
_NETWORK_SETTING = Lock()


def _from_wgs84(crs: str) -> pyproj.Transformer:
    # pyproj builds a transformer anew in each thread that uses it, under whatever setting it then finds.
    return _offline_transformer(crs, current_thread())


@lru_cache(maxsize=128)
def _offline_transformer(crs: str, thread: Thread) -> pyproj.Transformer:
    """One that is built with PROJ's network off never chooses a datum grid that it would have to fetch."""
    with _NETWORK_SETTING:
        was_enabled = is_network_enabled()
        set_network_enabled(False)
        try:
            return pyproj.Transformer.from_crs(WGS84, pyproj.CRS(crs).to_2d(), always_xy=True)
        finally:
            set_network_enabled(was_enabled)


@lru_cache(maxsize=128)
def _full_turn(crs: str) -> float | None:
    """The x that spans the globe in a geographic system; None in a projected one."""
    system = pyproj.CRS(crs)
    return round(math.tau / system.axis_info[0].unit_conversion_factor, 6) if system.is_geographic else None


def degrees_per_metre(latitude_deg: float) -> tuple[float, float]:
    """Of latitude going north, and of longitude going east."""
    latitude = math.radians(latitude_deg)
    flattened = 1 - ELLIPSOID.es * math.sin(latitude) ** 2
    normal_m = ELLIPSOID.a / math.sqrt(flattened)
    meridian_m = normal_m * (1 - ELLIPSOID.es) / flattened
    return math.degrees(1 / meridian_m), math.degrees(1 / (normal_m * math.cos(latitude)))


class Enlargement(NamedTuple):
    """Each place keeps its bearing from a middle, and lies `scale` times as far from it."""

    scale: float = 1.0
    latitude_deg: float = 0.0
    longitude_deg: float = 0.0

    def moved(self, latitudes_deg: ArrayLike, longitudes_deg: ArrayLike, back: bool = False) -> tuple[Floats, Floats]:
        latitudes, longitudes = np.asarray(latitudes_deg, float), np.asarray(longitudes_deg, float)
        if self.scale == 1:
            return latitudes, longitudes
        middle = np.full(latitudes.shape, self.longitude_deg), np.full(latitudes.shape, self.latitude_deg)
        bearings_deg, _, distances_m = ELLIPSOID.inv(*middle, longitudes, latitudes)
        distances_m = np.minimum(distances_m * (1 / self.scale if back else self.scale), math.pi * ELLIPSOID.b)
        longitudes, latitudes, _ = ELLIPSOID.fwd(*middle, bearings_deg, distances_m)
        return latitudes, longitudes


TRUE_SIZE = Enlargement()


@dataclass(frozen=True, eq=False)
class Grid:
    """An endless lattice of posts, of which `box` holds data. A post lies at `origin + steps @ (column, row)`."""

    crs: str
    origin: Floats
    steps: Floats
    box: Box
    enlargement: Enlargement = TRUE_SIZE

    @classmethod
    def of_pixels(cls, crs: str, transform: tuple[float, ...], rows: int, columns: int) -> "Grid":
        """GDAL gives the corner of the first pixel for point and area rasters alike; the post is at its centre."""
        matrix = np.reshape(transform[:6], (2, 3)).astype(float)
        return cls(crs, matrix @ (0.5, 0.5, 1.0), matrix[:, :2], Box(0, 0, rows, columns))

    @property
    def middle(self) -> tuple[float, float]:
        return (self.box.left + self.box.right - 1) / 2, (self.box.top + self.box.bottom - 1) / 2

    @cached_property
    def _inverse(self) -> Floats:
        return np.linalg.inv(self.steps).astype(float)

    @cached_property
    def columns_round_globe(self) -> int | None:
        """After how many columns a geographic grid meets itself, if it does."""
        turn = _full_turn(self.crs)
        if turn is None:
            return None
        columns, rows = np.abs(self._inverse[:, 0] * turn)
        return round(columns) if max(abs(columns - round(columns)), rows) < ALIGNED_POSTS else None

    def position(
        self, latitudes_deg: ArrayLike, longitudes_deg: ArrayLike, near: tuple[float, float] | None = None
    ) -> tuple[Floats, Floats]:
        """Fractional columns and rows, NaN where the projection has none. Longitudes wrap towards `near`."""
        latitudes, longitudes = self.enlargement.moved(latitudes_deg, longitudes_deg, back=True)
        x, y = _from_wgs84(self.crs).transform(longitudes, latitudes)
        known = np.isfinite(x) & np.isfinite(y)
        return self._position_of(np.where(known, x, np.nan), np.where(known, y, np.nan), near or self.middle)

    def _position_of(self, x: Floats, y: Floats, near: tuple[float, float]) -> tuple[Floats, Floats]:
        x, y = x - self.origin[0], y - self.origin[1]
        if turn := _full_turn(self.crs):
            x = x - turn * np.round((x - self.steps[0] @ near) / turn)
        (a, b), (c, d) = self._inverse
        return a * x + b * y, c * x + d * y

    def _coordinates(self, columns: ArrayLike, rows: ArrayLike) -> tuple[Floats, Floats]:
        (a, b), (c, d), across, down = *self.steps, np.asarray(columns), np.asarray(rows)
        return self.origin[0] + a * across + b * down, self.origin[1] + c * across + d * down

    def place(self, columns: ArrayLike, rows: ArrayLike) -> tuple[Floats, Floats]:
        """Latitudes and longitudes, NaN where the projection has none."""
        longitudes, latitudes = _from_wgs84(self.crs).transform(*self._coordinates(columns, rows), direction="INVERSE")
        latitudes, longitudes = self.enlargement.moved(latitudes, longitudes)
        known = np.isfinite(latitudes) & np.isfinite(longitudes)
        return np.where(known, latitudes, np.nan), (np.where(known, longitudes, np.nan) + 180) % 360 - 180

    def outline(self, box: Box, knots: int = 9) -> tuple[Floats, Floats]:
        """The latitudes and longitudes of a sparse net over a box, its edges included."""
        return self.place(
            *np.meshgrid(np.linspace(box.left, box.right - 1, knots), np.linspace(box.top, box.bottom - 1, knots))
        )

    def spacing_at_m(self, column: float, row: float) -> tuple[float, float]:
        """The ground distance from one column to the next, and from one row to the next."""
        latitudes, longitudes = self.place(np.add(column, [0, 0, 1, 0]), np.add(row, [0, 0, 0, 1]))
        distances_m = ELLIPSOID.inv(longitudes[:2], latitudes[:2], longitudes[2:], latitudes[2:])[2]
        return float(distances_m[0]), float(distances_m[1])

    @cached_property
    def spacing_m(self) -> tuple[float, float]:
        return self.spacing_at_m(*self.middle)

    @cached_property
    def _frame(self) -> Floats:
        """Three corner posts: their x and y, and their columns and rows."""
        rows, columns = self.box.shape
        corners = np.array([[0, columns - 1, 0], [0, 0, rows - 1]])
        return np.array([self._coordinates(*corners), corners])

    def boxes_of(self, others: list["Grid"]) -> list[Box | None]:
        """Where the posts of each other grid lie on this one, if they coincide with its posts."""
        coordinates, corners = np.stack([other._frame for other in others], axis=1)
        firsts = np.array(self._position_of(coordinates[:, 0, 0], coordinates[:, 1, 0], self.middle)).T[..., None]
        offsets = np.round(firsts)
        misses = firsts + self._inverse @ (coordinates - coordinates[..., :1]) - offsets - corners
        aligned = np.abs(misses).max(axis=(1, 2)) <= ALIGNED_POSTS
        return [
            other.box.moved(int(row), int(column)) if is_aligned and other.crs == self.crs else None
            for other, is_aligned, (column, row) in zip(others, aligned, offsets[..., 0].tolist(), strict=True)
        ]

    def thinned(self, stride: int) -> "Grid":
        """One post in each stride, from the first post of the box."""
        rows, columns = (math.ceil(posts / stride) for posts in self.box.shape)
        first = self.origin + self.steps @ (self.box.left, self.box.top)
        return replace(self, origin=first, steps=self.steps * stride, box=Box(0, 0, rows, columns))

    def covering(self, boxes: list[Box]) -> "Grid":
        tops, lefts, bottoms, rights = zip(*boxes, strict=True)
        return replace(self, box=Box(min(tops), min(lefts), max(bottoms), max(rights)))
