import tracemalloc

import numpy as np
import pyproj
import pytest
import rasterio
from hypothesis import given, settings
from hypothesis import strategies as st
from rasterio.transform import Affine
from scipy.ndimage import map_coordinates

from gcas.core import bundled
from gcas.world.terrain import Terrain, patches

EARTH = pyproj.Geod(ellps="WGS84")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.floats(-85, 85), st.floats(-180, 180), st.sampled_from([500.0, 3000.0, 10_000.0]))
def test_a_patch_holds_everything_within_reach(terrain_of, latitude, longitude, reach_m):
    patch = terrain_of("flat", elevation_m=12).patch_at(latitude, longitude, reach_m)
    for bearing in range(0, 360, 20):
        assert patch.height_m(*EARTH.fwd(longitude, latitude, bearing, reach_m)[1::-1]) == 12


def test_patches_match_scipy_interpolation_of_the_file(terrain_of):
    terrain = terrain_of("sierra")
    latitudes, longitudes = np.array([terrain.interior_point(*uv) for uv in np.random.default_rng(0).random((50, 2))]).T
    with rasterio.open(bundled.TERRAIN / "sierra.tif") as file:
        x, y = pyproj.Transformer.from_crs(4326, file.crs, always_xy=True).transform(longitudes, latitudes)
        positions = (file.bounds.top - y) / 30 - 0.5, (x - file.bounds.left) / 30 - 0.5
        expected_m = map_coordinates(file.read(1).astype(float), positions, order=1)
    flown_m = [terrain.patch_at(*point, 10_000).height_m(*point) for point in zip(latitudes, longitudes, strict=True)]
    assert flown_m == pytest.approx(expected_m, abs=0.05)
    assert terrain.heights_on(latitudes, longitudes) == pytest.approx(expected_m, abs=1e-3)
    assert np.min(positions) > 100
    assert np.max(positions) < 1000


def test_a_patch_does_not_depend_on_what_was_asked_before(write, terrain_of):
    heights = np.random.default_rng(3).uniform(0, 500, (400, 400))
    heights[200:300, 100:350] = np.nan
    tiles = terrain_of(write("a.tif", heights)).tiles
    fresh, used = Terrain("fresh", tiles), Terrain("used", tiles)
    for latitude in np.linspace(45.99, 45.752, 30):
        used.patch_at(latitude, 10.2, 3000)
    first, second = fresh.patch_at(45.75, 10.2, 3000), used.patch_at(45.75, 10.2, 3000)
    assert np.array_equal(first.heights_m, second.heights_m, equal_nan=True)
    assert np.array_equal(first.to_grid, second.to_grid)
    assert fresh.patch_at(45.75, 10.2, 3000) is first


@pytest.mark.parametrize("point", [(37.44, -118.0), (-37.44, 60.75), (np.nan, 0.0), (90.0, 0.0)])
def test_off_the_map_is_unknown(terrain_of, point):
    terrain = terrain_of("sierra")
    assert terrain.height_m(*point) is None
    assert terrain.patch_at(*point, 5000).highest_m == -np.inf


def test_a_mirrored_map_matches_numpy_reflection(write, hills, terrain_of, flown_m):
    terrain = terrain_of(write("a.tif", hills), beyond_edge="mirror")
    steps = np.arange(-300, 300, 37)
    expected_m = np.pad(hills, 300, mode="reflect")[np.ix_(steps + 300, steps + 300)]
    latitudes, longitudes = 46 - 0.001 * steps[:, None], 10 + 0.001 * steps
    assert flown_m(terrain, latitudes, longitudes, 10_000) == pytest.approx(expected_m, abs=1e-3)
    assert terrain.heights_on(latitudes, longitudes) == pytest.approx(expected_m, abs=1e-3)


@pytest.mark.parametrize("beyond_edge", ["stop", "mirror"])
def test_a_shared_window_gives_the_ground_of_a_patch_cut_for_one_cell(terrain_of, monkeypatch, beyond_edge):
    terrain, rng = terrain_of("sierra", beyond_edge=beyond_edge), np.random.default_rng(4)
    places = np.add((37.44, -119.25), rng.uniform(-0.6, 0.6, (12, 2)))
    shared = [terrain.patch_at(*place, 3000) for place in places]
    assert len({id(patch.heights_m) for patch in shared if patch is not patches.NOWHERE}) == 1
    monkeypatch.setattr(patches, "MOST_SHARED_POSTS", 0)
    alone = Terrain("alone", terrain.tiles, beyond_edge == "mirror")
    for place, patch in zip(places, shared, strict=True):
        points = place + rng.uniform(-0.018, 0.018, (20, 2))
        found_m, cut_m = ([it.height_m(*point) for point in points] for it in (patch, alone.patch_at(*place, 3000)))
        assert found_m == pytest.approx(cut_m, abs=1e-3, nan_ok=True)
        assert found_m == pytest.approx(terrain.heights_on(*points.T), abs=0.05, nan_ok=True)


@pytest.mark.parametrize("place", [(45, 7), (0, 180), (-60, -179.99), (89.9, 30), (-90, 0)])
def test_flat_has_no_edge_however_far_a_scan_looks(terrain_of, place):
    patch = terrain_of("flat", elevation_m=12).patch_at(*place, 1000)
    assert patch.is_whole
    for bearing in range(0, 360, 45):
        assert patch.height_m(*EARTH.fwd(*place[::-1], bearing, 500_000)[1::-1]) == 12


def test_cumberland_is_the_right_way_up(terrain_of):
    from matplotlib.cbook import get_sample_data

    sample = get_sample_data("jacksboro_fault_dem.npz")
    north_west = sample["ymin"] - 10.5 / 1200, sample["xmin"] + 20.5 / 1200
    assert terrain_of("cumberland").height_m(*north_west) == pytest.approx(sample["elevation"][10, 20], abs=0.01)


def test_a_huge_raster_is_read_only_within_reach(tmp_path, terrain_of, to_degrees):
    profile = {"width": 40_000, "height": 40_000, "count": 1, "dtype": "int16", "tiled": True, "sparse_ok": True}
    transform = Affine(30, 0, -600_015, 0, -30, 2_600_015)
    with rasterio.open(tmp_path / "huge.tif", "w", crs="EPSG:5070", transform=transform, **profile) as file:
        block = np.pad(np.full((1, 1), 2500, "int16"), ((48, 207), (168, 87)), constant_values=100)
        file.write(block, 1, window=((29_952, 30_208), (24_832, 25_088)))
    summit = to_degrees("EPSG:5070", 150_000, 1_700_000)
    tracemalloc.start()
    patch = terrain_of(tmp_path / "huge.tif", void_height_m=100).patch_at(*summit, 10_000)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert patch.height_m(*summit) == pytest.approx(2500, abs=5)
    assert peak_bytes < 50e6


def test_a_map_too_fine_to_hold_is_coarsened_and_keeps_its_summit(write, terrain_of, monkeypatch):
    monkeypatch.setattr(patches, "MOST_PATCH_POSTS", 40_000)
    heights = np.zeros((300, 300), "int16")
    heights[151, 149] = 90
    patch = terrain_of(write("a.tif", heights, step=0.00005)).patch_at(45.9925, 10.0075, 1000)
    assert patch.heights_m.size < 44_000  # the limit, and a border
    assert patch.height_m(45.99245, 10.00745) == pytest.approx(90)


def test_a_flight_of_450_km_across_tiles_stays_on_their_surface(write, terrain_of, flown_m, tmp_path):
    def waves_m(latitudes, longitudes):
        return 1000 + 500 * np.sin(9 * latitudes) * np.cos(7 * longitudes)

    posts = np.linspace(0, 1, 201)
    for north in range(45, 49):
        for west in range(8, 12):
            write(f"tiles/{north}_{west}.tif", waves_m(north - posts[:, None], west + posts), west, north, 0.005)
    latitudes, longitudes = np.linspace(44.2, 47.5, 3000), np.linspace(8.3, 11.7, 3000)
    found_m = flown_m(terrain_of(tmp_path / "tiles"), latitudes, longitudes, 10_000)
    assert found_m == pytest.approx(waves_m(latitudes, longitudes), abs=0.25)
