"""The map that the system carries, which may differ from the true ground."""

import math

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.sharing import Shared
from gcas.core.surface import Patch
from gcas.scenario.terrain import MapSettings, TerrainSettings
from gcas.world.terrain.grid import degrees_per_metre
from gcas.world.terrain.map_error import HeightError
from gcas.world.terrain.patches import NOWHERE, GridPatch, Placing, placed, with_heights
from gcas.world.terrain.posts import Box
from gcas.world.terrain.sources import open_source, open_terrain
from gcas.world.terrain.terrain import SPARE_REACH_M, Terrain

STATED_ERROR_SIGMAS = 2.0
_WORTH_DOING_WHOLE = 1.5


class ImperfectMap(Shared):
    """A terrain, shifted and with a correlated height error. The error is drawn once, when the map is made."""

    def __init__(self, terrain: Terrain, settings: MapSettings, rng: np.random.Generator) -> None:
        self._terrain, self._settings = terrain, settings
        self._error = HeightError(settings.error_sigma_m, settings.error_correlation_m, rng)
        self._shift_m = math.hypot(settings.shift_north_m, settings.shift_east_m)
        self._latest: dict[float, tuple[GridPatch, GridPatch]] = {}
        self._erred: dict[float, tuple[object, GridPatch]] = {}
        vertical_m, horizontal_m = settings.stated_vertical_error_m, settings.stated_horizontal_error_m
        self.vertical_error_m = vertical_m or 0.0
        self.vertical_scatter_m = STATED_ERROR_SIGMAS * settings.error_sigma_m if vertical_m is None else 0.0
        self.horizontal_error_m = self._shift_m if horizontal_m is None else horizontal_m

    def patch_at(self, latitude_deg: float, longitude_deg: float, reach_m: float) -> Patch:
        # Every patch holds a little more than its reach, so a small shift can share the true terrain's patches.
        reach_m += self._shift_m if self._shift_m > SPARE_REACH_M else 0.0
        if self._settings.error_sigma_m:
            exact = self._terrain.grid_patch_at(latitude_deg, longitude_deg, reach_m)
        else:
            exact = self._terrain.patch_at(latitude_deg, longitude_deg, reach_m)
        latest, shown = self._latest.get(reach_m, (NOWHERE, NOWHERE))
        if exact is not latest:
            shown = exact
            if self._settings.error_sigma_m and exact.placing:
                shown = self._with_error(exact, exact.placing, reach_m)
            shown = placed(shown, self._shifted(shown.to_grid), None)
            self._latest[reach_m] = exact, shown
        return shown

    def _with_error(self, exact: GridPatch, placing: Placing, reach_m: float) -> GridPatch:
        """Only the posts in reach are worked out, or all of them if that is little more and saves doing it again."""
        whole = Box(0, 0, *exact.heights_m.shape)
        box = whole if whole.size <= _WORTH_DOING_WHOLE * placing.in_reach.size else placing.in_reach
        posts = placing.sheet, placing.window, placing.strides, placing.across, placing.down, box
        latest, erred = self._erred.get(reach_m, (None, NOWHERE))
        if posts != latest:
            heights_m = self._error.added_to(exact.heights_m, box, placing.across, placing.down)
            erred = with_heights(exact, placing, box, heights_m)
            self._erred[reach_m] = posts, erred
        to_grid = exact.to_grid.copy()
        to_grid[[2, 8]] -= box.left, box.top
        return placed(erred, to_grid, None)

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
