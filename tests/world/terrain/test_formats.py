"""Each way of storing the same ground gives the same height at the same place."""

import gzip
import zipfile

import numpy as np
import pytest
import rasterio.shutil
from rasterio.transform import Affine

# The posts of `hills` as `write` places them.
LATITUDES, LONGITUDES = 46 - 0.001 * np.arange(60)[:, None], 10 + 0.001 * np.arange(80)


@pytest.mark.parametrize(
    ("name", "driver"),
    [("a.tif", "GTiff"), ("a.tif", "COG"), ("a.asc", "AAIGrid"), ("a.vrt", "VRT"), ("a.img", "HFA"), ("a.bil", "EHdr")],
)
def test_formats_give_their_posts(write, hills, terrain_of, tmp_path, name, driver):
    rasterio.shutil.copy(write("plain.tif", hills), tmp_path / name, driver=driver)
    assert terrain_of(tmp_path / name).heights_on(LATITUDES, LONGITUDES) == pytest.approx(hills, abs=1e-3)


@pytest.mark.parametrize("name", ["S29W072.hgt", "S29W072.hgt.zip", "S29W072.hgt.gz", "download (1).zip"])
def test_srtm_tiles_plain_or_packed(tmp_path, terrain_of, name):
    heights = np.zeros((1201, 1201), ">i2")
    heights[300, 900] = 1234
    path = tmp_path / name
    if name.endswith(".zip"):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("tiles/S29W072.hgt", heights.tobytes())
    else:
        path.write_bytes(gzip.compress(heights.tobytes()) if name.endswith(".gz") else heights.tobytes())
    assert terrain_of(path).height_m(-28.25, -71.25) == pytest.approx(1234)


def test_between_posts_the_surface_is_bilinear(write, hills, terrain_of, flown_m):
    terrain = terrain_of(write("a.tif", hills))
    expected_m = [0.75, 0.25] @ hills[20:22, 30:32] @ [0.4, 0.6]
    assert terrain.height_m(45.97975, 10.0306) == pytest.approx(expected_m)
    assert flown_m(terrain, 45.97975, 10.0306) == pytest.approx(expected_m)


@pytest.mark.parametrize("registration", ["Point", "Area"])
def test_no_half_post_shift(write, hills, terrain_of, registration):
    terrain = terrain_of(write("a.tif", hills, tags={"AREA_OR_POINT": registration}))
    assert terrain.heights_on(LATITUDES, LONGITUDES) == pytest.approx(hills)


@pytest.mark.parametrize("anchor", ["xllcenter 10\nyllcenter 45", "xllcorner 9.95\nyllcorner 44.95"])
def test_ascii_grids_anchored_at_a_post_or_a_corner(tmp_path, terrain_of, anchor):
    (tmp_path / "a.asc").write_text(f"ncols 2\nnrows 2\n{anchor}\ncellsize 0.1\n100 200\n300 400\n")
    assert terrain_of(tmp_path / "a.asc", crs="EPSG:4326").height_m(45, 10.025) == pytest.approx(325)


@pytest.mark.parametrize("prj_encoding", ["utf-8", "utf-8-sig"])
def test_an_ascii_grid_as_notepad_saves_it(tmp_path, terrain_of, prj_encoding):
    grid = "ncols 2\nnrows 2\nxllcenter 10\nyllcenter 45\ncellsize 0.1\n1 2\n3 4\n"
    (tmp_path / "a.asc").write_text(grid, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "a.prj").write_text(rasterio.CRS.from_epsg(4326).to_wkt(), encoding=prj_encoding)
    terrain = terrain_of(tmp_path / "a.asc")
    assert terrain.heights_on([45.1, 45], [10, 10.1]) == pytest.approx([1, 4])
    assert terrain.tiles[0].files == [str(tmp_path / "a.asc"), str(tmp_path / "a.prj")]


def test_land_below_sea_level(write, terrain_of, flown_m):
    terrain = terrain_of(write("a.tif", np.full((40, 40), -392, "int16"), 35.5, 31.5))
    assert terrain.height_m(31.48, 35.52) == flown_m(terrain, 31.48, 35.52) == -392
    assert not terrain.patch_at(31.48, 35.52, 3000).has_voids


@pytest.mark.parametrize(
    ("band", "keys", "expected_m"),
    [
        ({"units": "ft"}, {}, 3048),
        ({"units": "US survey foot"}, {}, 3048.0061),
        ({}, {"height_unit": "ft"}, 3048),
        ({"units": "m"}, {"height_unit": "ft"}, 3048),
        ({"scales": 0.1, "offsets": -50}, {}, 950),
        ({"scales": 0.5, "offsets": 1000, "units": "feet"}, {}, 1828.8),
    ],
)
def test_units_scale_and_offset(write, terrain_of, band, keys, expected_m):
    path = write("a.tif", np.full((9, 9), 10000, "int16"), band=band)
    assert terrain_of(path, **keys).height_m(45.996, 10.004) == pytest.approx(expected_m, abs=1e-3)


@pytest.mark.parametrize(
    ("crs", "band", "to_m"),
    [("EPSG:2227", {"units": "m"}, 1), ("EPSG:2227", {"units": "ft"}, 0.3048), ("EPSG:2227+6360", {}, 1200 / 3937)],
)
def test_a_crs_in_feet(write, hills, terrain_of, to_degrees, flown_m, crs, band, to_m):
    terrain = terrain_of(write("a.tif", hills, 6_500_000, 2_000_000, 100, crs, band))
    place = to_degrees("EPSG:2227", 6_503_000, 1_998_000)
    assert flown_m(terrain, *place) == pytest.approx(hills[20, 30] * to_m, abs=0.05)
    assert terrain.mosaics[0].grid.spacing_m == pytest.approx((30.48, 30.48), abs=0.01)


@pytest.mark.parametrize(
    ("arrange", "transform"),
    [
        (np.flipud, Affine(0.001, 0, 9.9995, 0, 0.001, 45.9405)),
        (np.transpose, Affine(0, 0.001, 9.9995, -0.001, 0, 46.0005)),
    ],
)
def test_south_up_and_transposed_rasters_match_their_twin(write, hills, terrain_of, flown_m, arrange, transform):
    terrain = terrain_of(write("a.tif", arrange(hills), transform=transform))
    assert flown_m(terrain, LATITUDES[1:-1], LONGITUDES[1:-1]) == pytest.approx(hills[1:-1, 1:-1], abs=1e-3)


def test_a_rotated_raster(write, hills, terrain_of, to_degrees, flown_m):
    cos, sin = 30 * np.cos(0.5), 30 * np.sin(0.5)
    path = write("a.tif", hills, crs="EPSG:32632", transform=Affine(cos, sin, 600_000, sin, -cos, 5_100_000))
    place = to_degrees("EPSG:32632", 600_000 + 30.5 * cos + 20.5 * sin, 5_100_000 + 30.5 * sin - 20.5 * cos)
    assert flown_m(terrain_of(path), *place) == pytest.approx(hills[20, 30], abs=0.05)


def test_dted_above_50_degrees_has_oblong_posts(write, terrain_of, flown_m, tmp_path):
    heights = np.random.default_rng(2).integers(0, 2000, (121, 61)).astype("int16")
    rasterio.shutil.copy(write("twin.tif", heights, 7, 62, (1 / 60, 1 / 120)), tmp_path / "n61.dt0", driver="DTED")
    assert flown_m(terrain_of(tmp_path / "n61.dt0"), 61.75, 7.25) == pytest.approx(heights[30, 15], abs=1e-3)


def test_longitudes_stored_from_0_to_360(write, hills, terrain_of, flown_m):
    assert flown_m(terrain_of(write("a.tif", hills, x=250)), 45.98, -109.97) == pytest.approx(hills[20, 30], abs=1e-3)


def test_awkward_characters_in_the_path(write, hills, terrain_of):
    assert terrain_of(write("Pyrénées #1/a b!.tif", hills)).height_m(46, 10) == hills[0, 0]


def test_a_file_is_opened_once_and_again_when_it_changes(write, hills, terrain_of):
    path = write("a.tif", hills)
    first = terrain_of(path)
    assert terrain_of(path) is first
    assert first.height_m(46, 10) == hills[0, 0]
    assert terrain_of(write("a.tif", hills + 7)).height_m(46, 10) == hills[0, 0] + 7
