"""The map that the system carries, which may differ from the true ground."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from gcas.core.compiled import Floats, Floats32, kernel
from gcas.core.surface import Patch
from gcas.scenario.terrain import MapSettings, TerrainSettings
from gcas.world.terrain.grid import degrees_per_metre
from gcas.world.terrain.patches import NOWHERE, GridPatch
from gcas.world.terrain.sources import open_source, open_terrain
from gcas.world.terrain.terrain import SPARE_REACH_M, Terrain

STATED_ERROR_SIGMAS = 2.0

_FIELD_CELLS = 1024
_FIELD_CELLS_PER_CORRELATION = 8


class ImperfectMap:
    """A terrain, shifted and with a correlated height error. The error is drawn once, when the map is made."""

    def __init__(self, terrain: Terrain, settings: MapSettings, rng: np.random.Generator) -> None:
        self._terrain, self._settings = terrain, settings
        self._field_offset = rng.uniform(0, _FIELD_CELLS, 2)
        self._sigma_m = settings.error_sigma_m * float(rng.choice((-1, 1)))
        self._shift_m = math.hypot(settings.shift_north_m, settings.shift_east_m)
        self._latest: tuple[GridPatch, GridPatch] = NOWHERE, NOWHERE
        vertical_m, horizontal_m = settings.stated_vertical_error_m, settings.stated_horizontal_error_m
        self.vertical_error_m = vertical_m or 0.0
        self.vertical_scatter_m = STATED_ERROR_SIGMAS * settings.error_sigma_m if vertical_m is None else 0.0
        self.horizontal_error_m = self._shift_m if horizontal_m is None else horizontal_m

    def patch_at(self, latitude_deg: float, longitude_deg: float, reach_m: float) -> Patch:
        # Every patch holds a little more than its reach, so a small shift can share the true terrain's patches.
        reach_m += self._shift_m if self._shift_m > SPARE_REACH_M else 0.0
        exact = self._terrain.patch_at(latitude_deg, longitude_deg, reach_m)
        if exact is not self._latest[0]:
            self._latest = (
                exact,
                replace(exact, heights_m=self._with_error(exact), to_grid=self._shifted(exact.to_grid)),
            )
        return self._latest[1]

    def _with_error(self, patch: GridPatch) -> Floats32:
        if self._sigma_m == 0:
            return patch.heights_m
        cells_per_m = _FIELD_CELLS_PER_CORRELATION / self._settings.error_correlation_m
        columns = (patch.columns_m * cells_per_m + self._field_offset[0]) % _FIELD_CELLS
        rows = (patch.rows_m * cells_per_m + self._field_offset[1]) % _FIELD_CELLS
        return _add_field(patch.heights_m, _error_field(), columns, rows, self._sigma_m)

    def _shifted(self, to_grid: Floats) -> Floats:
        north_per_m, east_per_m = degrees_per_metre(to_grid[0])
        east_deg = self._settings.shift_east_m * east_per_m
        shifted = to_grid.copy()
        shifted[:2] += self._settings.shift_north_m * north_per_m, east_deg
        # The same metres east are more degrees towards the pole.
        shifted[[3, 9]] -= shifted[[4, 10]] * math.radians(east_deg) * math.tan(math.radians(to_grid[0]))
        return shifted


OnboardMap = Terrain | ImperfectMap


def open_onboard_map(ground: TerrainSettings, settings: MapSettings, rng: np.random.Generator) -> OnboardMap:
    """The true terrain itself when the map is exact."""
    terrain = open_terrain(ground) if settings.source is None else open_source(settings.source, settings, ground)
    if settings.spacing_m:
        terrain = terrain.coarsened(settings.spacing_m)
    errors = settings.error_sigma_m, settings.shift_north_m, settings.shift_east_m
    if any((*errors, settings.stated_vertical_error_m, settings.stated_horizontal_error_m)):
        return ImperfectMap(terrain, settings, rng)
    return terrain


@cache
def _error_field() -> Floats32:
    """A periodic field of unit variance whose correlation is exp(-(distance / length)²), its first lines repeated."""
    noise = np.random.default_rng(0).standard_normal((_FIELD_CELLS, _FIELD_CELLS), np.float32)
    squared = np.fft.fftfreq(_FIELD_CELLS)[:, None] ** 2 + np.fft.rfftfreq(_FIELD_CELLS) ** 2
    field = np.fft.irfft2(np.fft.rfft2(noise) * np.exp(-0.5 * (math.pi * _FIELD_CELLS_PER_CORRELATION) ** 2 * squared))
    return np.pad((field - field.mean()) / field.std(), (0, 2), mode="wrap").astype(np.float32)


@kernel
def _add_field(heights_m: Floats32, field: Floats32, columns: Floats, rows: Floats, sigma_m: float) -> Floats32:
    result_m = np.empty_like(heights_m)
    lefts = columns.astype(np.uint32)
    across = (columns - lefts).astype(np.float32)
    line_m = np.empty(field.shape[1], np.float32)
    for i in range(rows.size):
        top = int(rows[i])
        lower_m = np.float32(sigma_m * (rows[i] - top))
        upper_m = np.float32(sigma_m) - lower_m
        for k in range(line_m.size):
            line_m[k] = upper_m * field[top, k] + lower_m * field[top + 1, k]
        for j in range(lefts.size):
            left_m = line_m[lefts[j]]
            result_m[i, j] = heights_m[i, j] + left_m + across[j] * (line_m[lefts[j] + np.uint32(1)] - left_m)
    return result_m
