"""Tiles make one surface, and no change of grid lowers a summit."""

import numpy as np
import pyproj
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gcas.core.errors import InputError
from gcas.world.terrain import Terrain, resample
from gcas.world.terrain.grid import Grid
from gcas.world.terrain.tiles import ArrayTile


@pytest.mark.parametrize("shared_columns", [0, 1])
@pytest.mark.parametrize("west", [10.0, 179.96])
def test_tiles_equal_the_raster_they_were_cut_from(write, hills, terrain_of, flown_m, tmp_path, shared_columns, west):
    write("tiles/west.tif", hills[:, : 40 + shared_columns], x=west)
    write("tiles/east.tif", hills[:, 40:], x=(west + 0.04 + 180) % 360 - 180)
    terrain = terrain_of(tmp_path / "tiles")
    longitudes = (west + 0.001 * np.arange(0.5, 79) + 180) % 360 - 180
    expected_m = (hills[20, :-1] + hills[20, 1:]) / 2
    assert flown_m(terrain, 45.98, longitudes) == pytest.approx(expected_m, abs=1e-3)
    assert terrain.heights_on(45.98, longitudes) == pytest.approx(expected_m, abs=1e-3)
    assert terrain.extent.width_deg == pytest.approx(0.079)
    terrain.require_inside(45.98, longitudes[39])


def test_a_raster_of_the_whole_globe_meets_itself(write, terrain_of, flown_m):
    heights = np.zeros((180, 360), "int16")
    heights[:, 0], heights[:, -1] = 100, 300
    terrain = terrain_of(write("a.tif", heights, -179.5, 89.5, 1))
    assert flown_m(terrain, 10, [179.75, -179.75]) == pytest.approx([250, 150])
    terrain.require_inside(10, 179.75)


def test_a_missing_tile_is_off_the_map(write, hills, terrain_of, tmp_path):
    write("tiles/a.tif", hills)
    write("tiles/c.tif", hills, x=10.16)
    write("tiles/c_num.tif", np.ones((60, 80), "uint8"), x=10.16)
    terrain = terrain_of(tmp_path / "tiles")
    assert terrain.height_m(45.98, 10.12) is None
    assert np.isnan(terrain.patch_at(45.98, 10.12, 3000).height_m(45.98, 10.12))
    with pytest.raises(InputError, match="does not fill that range"):
        terrain.require_inside(45.98, 10.12)
    assert all(terrain.height_m(*terrain.interior_point(u, u)) for u in np.linspace(0, 1, 21))
    write("tiles/b.tif", hills, x=10.08)
    assert terrain_of(tmp_path / "tiles").height_m(45.98, 10.12) == pytest.approx(hills[20, 40])


def slope_m(latitudes, longitudes):
    return 1000 + 8000 * (latitudes - 46) + 5000 * (longitudes - 12)


@pytest.fixture
def two_zones(write, to_degrees, tmp_path):
    """One slope in two UTM zones, each void beyond 12 E, where they meet. The eastern one has a spike."""
    for crs, side in (("EPSG:32632", -1), ("EPSG:32633", 1)):
        x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(12 + 0.02 * side, 46)
        offsets = 30.0 * np.arange(-70, 70)
        latitudes, longitudes = to_degrees(crs, *np.meshgrid(x + offsets, y - offsets))
        heights = np.where((longitudes - 12) * side > 0, slope_m(latitudes, longitudes), np.nan)
        heights[40, 50] += 300 * (side > 0)
        write(f"zones/{side}.tif", heights, x + offsets[0], y - offsets[0], 30, crs)
    return tmp_path / "zones", (latitudes[40, 50], longitudes[40, 50]), heights[40, 50]


@pytest.mark.parametrize("beyond_edge", ["stop", "mirror"])
def test_two_utm_zones_are_one_surface(two_zones, terrain_of, beyond_edge):
    folder, spike, spike_m = two_zones
    terrain = terrain_of(folder, beyond_edge=beyond_edge)
    longitudes = np.linspace(11.98, 12.02, 401)
    assert terrain.heights_on(46, longitudes) == pytest.approx(slope_m(46, longitudes), abs=2)
    for seen_from in (11.98, 12.02):
        patch = terrain.patch_at(46, seen_from, 4000)
        assert [patch.height_m(46, east) for east in longitudes] == pytest.approx(slope_m(46, longitudes), abs=2)
        assert patch.height_m(*spike) >= spike_m - 0.1


def test_tiles_whose_spacing_changes_at_50_degrees(write, terrain_of, flown_m, tmp_path):
    for name, north, columns, step in (("south", 49.999, 81, 0.001), ("north", 50.039, 41, 0.002)):
        heights = slope_m(north - 4 - 0.001 * np.arange(40)[:, None], 12 + step * np.arange(columns))
        write(f"tiles/{name}.tif", heights, 12, north, (step, 0.001))
    terrain, latitudes = terrain_of(tmp_path / "tiles"), np.linspace(49.97, 50.03, 241)
    assert flown_m(terrain, latitudes, 12.0413) == pytest.approx(slope_m(latitudes - 4, 12.0413), abs=0.01)
    terrain.require_inside(49.9995, 12.04)


def test_a_fine_inset_wins_over_the_coarse_map_round_it(write, terrain_of, tmp_path):
    write("tiles/coarse.tif", np.full((200, 200), 500.0))
    inset = np.full((50, 50), 480.0)
    inset[23, 27] = 650
    write("tiles/fine.tif", inset, 10.1, 45.9, 0.0001)
    terrain = terrain_of(tmp_path / "tiles")
    assert terrain.heights_on([45.8977, 45.899, 45.95], 10.1027) == pytest.approx([650, 480, 500])
    assert terrain.patch_at(45.95, 10.05, 8000).height_m(45.8977, 10.1027) >= 650 - 1e-3


@settings(max_examples=20, derandomize=True, deadline=None)
@given(seed=st.integers(0, 1000), spacing_m=st.sampled_from([200, 350, 900]), rows=st.integers(3, 40))
def test_coarsening_lowers_no_post(seed, spacing_m, rows):
    heights = np.random.default_rng(seed).uniform(0, 1000, (rows, 23)).astype("float32")
    grid = Grid.of_pixels("EPSG:4326", (0.001, 0, 9.9995, 0, -0.001, 46.0005), *heights.shape)
    patch = Terrain("random", [ArrayTile(grid, heights)]).coarsened(spacing_m).patch_at(45.98, 10.01, 4000)
    assert patch.placing.down.spacing_m == pytest.approx(spacing_m, rel=0.12)
    for (row, column), height_m in np.ndenumerate(heights[1:, 1:]):
        assert patch.height_m(45.999 - 0.001 * row - 1e-9, 10.001 + 0.001 * column + 1e-9) >= height_m - 0.01


@pytest.mark.parametrize("strides", [(1, 3), (4, 1), (5, 3)])
def test_the_quick_lift_of_a_coarsening_is_the_general_one(strides):
    fine = np.random.default_rng(2).uniform(0, 1000, (31, 41)).astype("float32")
    fine[:7, :4] = np.nan
    coarse, (rows, columns) = fine[:: strides[1], :: strides[0]].copy(), np.indices(fine.shape)
    general = resample.lift(coarse, columns / strides[0], rows / strides[1], fine)
    assert resample._lift_over_strides(coarse, fine, strides)[:-1, :-1] == pytest.approx(general[:-1, :-1], abs=1e-3)


def test_tiles_that_each_have_their_own_grid_are_one_surface(write, terrain_of, flown_m, tmp_path):
    for index in range(6):
        steps = np.linspace(0, 0.1, 41 + index)
        north = 46.6 - 0.1 * index
        write(f"tiles/{index}.tif", slope_m(north - steps[:, None], 12 + steps), 12, north, steps[1])
    terrain, latitudes = terrain_of(tmp_path / "tiles"), np.linspace(46.21, 46.39, 19)
    assert len(terrain.mosaics) == 6
    assert terrain.heights_on(latitudes, 12.05) == pytest.approx(slope_m(latitudes, 12.05), abs=0.01)
    assert flown_m(terrain, latitudes, 12.05) == pytest.approx(slope_m(latitudes, 12.05), abs=0.01)


def test_coarsening_leaves_a_plane_alone(write, terrain_of, flown_m):
    plane = slope_m(46 - 0.001 * np.arange(60)[:, None], 12 + 0.001 * np.arange(80))
    coarse = terrain_of(write("a.tif", plane, x=12)).coarsened(400)
    assert flown_m(coarse, 45.9712, 12.0377) == pytest.approx(slope_m(45.9712, 12.0377), abs=0.01)
