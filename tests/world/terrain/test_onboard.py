import numpy as np
import pyproj
import pytest

from gcas.core.errors import InputError
from gcas.scenario.terrain import MapSettings, TerrainSettings
from gcas.world.terrain import Terrain, open_onboard_map, open_terrain
from gcas.world.terrain.grid import Grid
from gcas.world.terrain.onboard import ImperfectMap
from gcas.world.terrain.tiles import ArrayTile

PLACE = 37.44, -119.25


def onboard(ground="sierra", seed=0, **keys):
    return open_onboard_map(TerrainSettings(source=ground), MapSettings(**keys), np.random.default_rng(seed))


def test_an_exact_map_is_the_terrain_itself():
    exact = onboard()
    assert exact is open_terrain(TerrainSettings(source="sierra"))
    assert (exact.vertical_error_m, exact.horizontal_error_m) == (0, 0)


def test_what_the_system_is_told():
    derived = onboard(error_sigma_m=10, shift_north_m=30, shift_east_m=-40)
    assert (derived.vertical_error_m, derived.vertical_scatter_m) == (0, 20)
    assert derived.horizontal_error_m == 50
    stated = onboard(error_sigma_m=10, shift_north_m=30, stated_vertical_error_m=0, stated_horizontal_error_m=7)
    assert (stated.vertical_error_m, stated.vertical_scatter_m, stated.horizontal_error_m) == (0, 0, 7)


@pytest.mark.parametrize("posts", [2, 10, 40])
def test_the_error_has_the_asked_size_and_correlation(posts):
    heights = np.zeros((1000, 1000), "float32")
    grid = Grid.of_pixels("EPSG:32611", (30, 0, 485_000, 0, -30, 4_115_000), *heights.shape)
    settings, level = MapSettings(error_sigma_m=10, error_correlation_m=30 * posts), ArrayTile(grid, heights)
    maps = [ImperfectMap(Terrain("level", [level]), settings, np.random.default_rng(seed)) for seed in range(4)]
    error_m = np.array([it.patch_at(37.05, -117, 20_000).heights_m for it in maps])
    assert np.nanmean(error_m) == pytest.approx(0, abs=0.5)
    assert np.nanstd(error_m) == pytest.approx(10, rel=0.05)
    for along in (error_m, error_m.swapaxes(1, 2)):
        correlation = np.nanmean(along[:, posts:] * along[:, :-posts]) / np.nanvar(along)
        assert correlation == pytest.approx(1 / np.e, abs=0.04)


@pytest.mark.parametrize("correlation_m", [300, 5000])
def test_the_error_runs_on_unbroken_over_the_edges_of_a_mirrored_map(correlation_m):
    ground = TerrainSettings(source="sierra", beyond_edge="mirror")
    settings = MapSettings(error_sigma_m=20, error_correlation_m=correlation_m)
    imperfect = open_onboard_map(ground, settings, np.random.default_rng(1))
    for step in range(-8, 8):
        place = np.add(PLACE, step * 0.05)
        seen_m = [imperfect.patch_at(*(place + aside), 5000).height_m(*place) for aside in (-0.03, 0, 0.03)]
        assert np.ptp(seen_m) < 0.05
        assert 0 < abs(seen_m[0] - open_terrain(ground).height_m(*place)) < 100


def test_a_map_with_error_does_not_depend_on_what_was_asked_before():
    fresh, used = onboard(error_sigma_m=10), onboard(error_sigma_m=10)
    for north, reach_m in [(-0.1, 3000), (0.1, 20_000), (0.05, 3000)]:
        used.patch_at(PLACE[0] + north, PLACE[1], reach_m)
    first, second = fresh.patch_at(*PLACE, 3000), used.patch_at(*PLACE, 3000)
    assert np.array_equal(first.heights_m, second.heights_m)
    assert np.array_equal(first.to_grid, second.to_grid)
    assert first.highest_m == second.highest_m == first.heights_m.max()


def test_a_map_with_error_keeps_the_voids_and_edges_of_the_ground(write):
    heights = np.full((600, 600), 500, "int16")
    heights[100:105, 100:105] = -32768
    imperfect = onboard(str(write("a.tif", heights)), error_sigma_m=10)
    patches = [imperfect.patch_at(*place, 2000) for place in [(45.9, 10.1), (45.6, 10.4), (45.401, 10.4)]]
    assert [(patch.is_whole, patch.has_voids) for patch in patches] == [(True, True), (True, False), (False, False)]
    assert [(np.isfinite(it.heights_m).all(), it.filled.sum()) for it in patches] == [(True, 25), (True, 0), (False, 0)]


def test_each_seed_draws_its_own_error_and_repeats_it():
    def error_m(seed):
        return onboard("flat", seed, error_sigma_m=10).patch_at(*PLACE, 1000).height_m(*PLACE)

    assert error_m(1) == error_m(1)
    assert np.std([error_m(seed) for seed in range(300)]) == pytest.approx(10, rel=0.15)


def test_the_error_at_a_place_is_the_same_through_every_patch():
    imperfect = onboard(error_sigma_m=20, shift_east_m=800, spacing_m=90)
    patches = [imperfect.patch_at(PLACE[0] + north, PLACE[1] - north, 10_000) for north in (-0.06, 0, 0.06)]
    assert patches[0] is not patches[2]
    assert np.ptp([patch.height_m(*PLACE) for patch in patches]) < 0.05


def test_a_shift_moves_the_ground_that_way():
    longitude, latitude, _ = pyproj.Geod(ellps="WGS84").fwd(*PLACE[::-1], np.degrees(np.arctan2(-40, 30)), 50)
    shown_m = onboard(shift_north_m=30, shift_east_m=-40).patch_at(*PLACE, 5000).height_m(latitude, longitude)
    assert shown_m == pytest.approx(onboard().height_m(*PLACE), abs=0.05)


def test_another_file_as_the_map(write):
    path = str(write("a.tif", np.full((9, 9), 1000, "int16"), -119.254, 37.444, crs=None))
    with pytest.raises(InputError, match=r"map\.crs"):
        onboard(source=path)
    patch = onboard(source=path, crs="EPSG:4326", height_unit="ft").patch_at(*PLACE, 1000)
    assert patch.height_m(*PLACE) == pytest.approx(304.8)
