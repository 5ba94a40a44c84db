"""Ground that a file lacks is unknown, however the file fails to say so. Real sea and low land keep their heights."""

from pathlib import Path

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from hypothesis import given, settings
from hypothesis import strategies as st
from rasterio.enums import ColorInterp
from rasterio.transform import Affine
from rasterio.vrt import WarpedVRT
from scipy import ndimage

from gcas.core.errors import InputError
from gcas.world.terrain.pits import find_pits

HOLE = np.s_[20:25, 30:36]
IN_HOLE, BESIDE_HOLE = (45.978, 10.032), (45.99, 10.01)


@pytest.fixture
def lowland():
    """So low that a 0 in it is no pit, and only what the file states can tell."""
    return np.full((60, 80), 20, "int16")


@pytest.fixture
def vrt(tmp_path):
    """Write a VRT of 60 x 80 posts from (file, first column, columns), each drawn from its own first column."""

    def vrt(name, *sources, kind="SimpleSource", extra=""):
        entries = "".join(
            f'<{kind}><SourceFilename relativeToVRT="1">{Path(file).name}</SourceFilename>{extra}'
            f'<SrcRect xOff="0" yOff="0" xSize="{width}" ySize="60"/>'
            f'<DstRect xOff="{left}" yOff="0" xSize="{width}" ySize="60"/></{kind}>'
            for file, left, width in sources
        )
        (tmp_path / name).write_text(
            '<VRTDataset rasterXSize="80" rasterYSize="60"><SRS>EPSG:4326</SRS>'
            "<GeoTransform>9.9995, 0.001, 0, 46.0005, 0, -0.001</GeoTransform>"
            f'<VRTRasterBand dataType="Int16" band="1">{entries}</VRTRasterBand></VRTDataset>'
        )
        return tmp_path / name

    return vrt


@pytest.fixture
def assert_hole(terrain_of, flown_m):
    def assert_hole(path, ground_m=20, **keys):
        terrain = terrain_of(path, **keys)
        assert terrain.height_m(*IN_HOLE) is None
        assert terrain.height_m(*BESIDE_HOLE) == pytest.approx(ground_m)
        assert flown_m(terrain, *IN_HOLE) >= ground_m - 1e-3

    return assert_hole


def test_a_gap_between_the_sources_of_a_vrt_at_any_depth(write, lowland, vrt, assert_hole):
    tile = write("a.tif", lowland[:, :30])
    inner = vrt("inner.vrt", (tile, 0, 30), (tile, 50, 30))
    assert_hole(inner)
    assert_hole(vrt("outer.vrt", (vrt("middle.vrt", (inner, 0, 80)), 0, 80)))


def test_a_source_that_is_smaller_than_its_vrt_says(write, lowland, vrt, assert_hole):
    tile = write("a.tif", lowland[:, :30])
    assert_hole(vrt("a.vrt", (tile, 0, 50), (tile, 50, 30)))


@pytest.mark.parametrize(
    ("stored", "nodata", "kind", "extra"),
    [
        (5, 5, "SimpleSource", ""),
        (-32768, -32768, "ComplexSource", "<NODATA>-32768</NODATA>"),
        (5, None, "ComplexSource", "<NODATA>5</NODATA>"),
        (5, 5, "ComplexSource", "<UseMaskBand>true</UseMaskBand>"),
    ],
)
def test_a_void_behind_a_vrt_that_has_no_nodata(write, lowland, vrt, assert_hole, stored, nodata, kind, extra):
    lowland[HOLE] = stored
    assert_hole(vrt("a.vrt", (write("a.tif", lowland, nodata=nodata), 0, 80), kind=kind, extra=extra))


def test_a_vrt_shows_its_lower_source_through_a_void_and_keeps_real_zeros(write, lowland, vrt, terrain_of):
    lowland[HOLE] = -1
    layers = [(write("sea.tif", lowland * 0), 0, 80), (write("land.tif", lowland, nodata=-1), 0, 80)]
    assert terrain_of(vrt("a.vrt", *layers, kind="ComplexSource", extra="<NODATA>-1</NODATA>")).height_m(*IN_HOLE) == 0


def test_a_warped_vrt_keeps_its_sea_but_not_its_collar(write, lowland, terrain_of, tmp_path):
    lowland[HOLE] = 0
    wider = {"transform": Affine(0.001, 0, 9.9495, 0, -0.001, 46.0005), "width": 130, "height": 60}
    with rasterio.open(write("a.tif", lowland)) as source, WarpedVRT(source, **wider) as warped:
        rasterio.shutil.copy(warped, tmp_path / "a.vrt", driver="VRT")
    terrain = terrain_of(tmp_path / "a.vrt")
    assert [terrain.height_m(*place) for place in (IN_HOLE, BESIDE_HOLE, (45.98, 9.97))] == [0, pytest.approx(20), None]


@pytest.mark.parametrize("layout", [{"tiled": True, "blockxsize": 16, "blockysize": 16}, {"blockysize": 4}])
def test_the_blocks_that_a_sparse_geotiff_leaves_out(write, lowland, vrt, assert_hole, terrain_of, layout):
    lowland[16:32] = lowland[50, 50] = 0
    path = write("a.tif", lowland, sparse_ok=True, **layout)
    assert_hole(path)
    assert_hole(vrt("a.vrt", (path, 0, 80)))
    assert terrain_of(path).height_m(45.95, 10.05) == pytest.approx(0, abs=1e-3)
    assert terrain_of(path, void_height_m=0).height_m(*IN_HOLE) == 0


@pytest.mark.parametrize("dtype", ["float32", "int16", "int32", "uint16"])
def test_an_alpha_band_of_any_type(write, lowland, vrt, assert_hole, dtype):
    lowland[HOLE] = 0
    path = write("a.tif", np.array([lowland, (lowland > 0) * 255], dtype), alpha="YES")
    with rasterio.open(path) as file:
        assert file.colorinterp[1] == ColorInterp.alpha
    assert_hole(path)
    assert_hole(vrt("a.vrt", (path, 0, 80)))


@pytest.mark.parametrize("inside", [True, False])
def test_a_mask_and_a_nodata_value_both_count(write, lowland, assert_hole, terrain_of, inside):
    lowland[HOLE], lowland[50, 50] = 0, 7
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=inside):
        path = write("a.tif", lowland, nodata=0, mask=lowland != 7)
    assert_hole(path)
    assert terrain_of(path).height_m(45.95, 10.05) is None


@pytest.mark.parametrize(("fill", "ground_m"), [(0, 1800), (0, 80), (-1, 400), (-99, 400), (1, 900), (-250, 1800)])
@pytest.mark.parametrize("hole", [HOLE, np.s_[:, 30:36], np.s_[22, 32]], ids=["patch", "strip", "post"])
def test_an_unflagged_fill_far_below_its_rim(write, assert_hole, fill, ground_m, hole):
    ground = np.full((60, 80), ground_m, "int16")
    ground[hole] = fill
    assert_hole(write("a.tif", ground), ground_m)


@pytest.mark.parametrize("fill", [-9999, -999])
def test_a_fill_is_not_taken_for_sea_floor(write, hills, assert_hole, fill):
    hills[:] = 1000
    hills[HOLE] = fill
    assert_hole(write("a.tif", hills), 1000, sea_level_m=0)


def test_a_collar_of_zeros_is_off_the_map(write, hills, terrain_of, flown_m):
    assert np.isnan(flown_m(terrain_of(write("a.tif", np.pad(hills, 10))), 45.996, 10.004))


def test_a_fill_wider_than_the_part_that_is_read(write, terrain_of):
    ground = np.pad(np.zeros((800, 800), "int16"), 10, constant_values=1500)
    assert terrain_of(write("a.tif", ground)).height_m(45.6, 10.4) is None


@pytest.mark.parametrize(("shore_m", "expected_m"), [(1500, None), (3, 0)])
def test_a_level_wider_than_the_windows_of_a_large_raster(write, terrain_of, shore_m, expected_m):
    ground = np.full((300, 5000), 1500, "int16")
    ground[:, 900:3500], ground[:, 3500] = 0, shore_m
    assert terrain_of(write("a.tif", ground)).height_m(45.9, 11.5) == expected_m


@pytest.mark.parametrize(
    ("profile_m", "low_m"),
    [
        (np.clip(np.arange(80) - 40, 0, None) * 30, 0),
        (np.where(np.arange(80) < 40, 0, 300), 0),
        (np.where(np.arange(80) < 75, 0, 2000), 0),
        (np.where(np.arange(80) < 40, -86, 300), -86),
        (np.clip(abs(np.arange(80) - 32) - 10, 0, None) * 100 - 430, -430),
        (np.where(abs(np.arange(80) - 32) < 10, 500, 2000), 500),
    ],
    ids=["coast", "sea cliff", "plain beside a wall", "salt pan", "rift", "canyon"],
)
def test_low_ground_that_is_real(write, terrain_of, profile_m, low_m):
    assert terrain_of(write("a.tif", np.tile(profile_m, (60, 1)).astype("int16"))).height_m(*IN_HOLE) == low_m


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10_000))
def test_pits_match_scipy_labelling(seed):
    heights = np.random.default_rng(seed).choice([0, 30, 500, np.nan], (20, 25), p=[0.2, 0.05, 0.7, 0.05])
    heights = np.pad(heights, 1, constant_values=500).astype("f4")
    labels, count = ndimage.label(heights == 0, np.ones((3, 3)))
    rims = [heights[ndimage.binary_dilation(labels == label, np.ones((3, 3)))] for label in range(1, count + 1)]
    expected = np.array([False, *(500 in rim and 30 not in rim for rim in rims)])[labels]
    assert np.array_equal(find_pits(heights, heights == 0, heights == 0)[0], expected)


@pytest.mark.parametrize(
    ("depths_m", "west_deg", "north_deg"),
    [(np.repeat([-2000, -200, 300], [8, 62, 10]), 10, 46), (np.full(80, -35), 3, 55)],
    ids=["a shelf above deep water", "the North Sea"],
)
def test_a_shallow_sea_floor_needs_a_sea_level(write, terrain_of, depths_m, west_deg, north_deg):
    path = write("a.tif", np.tile(depths_m, (60, 1)).astype("int16"), west_deg, north_deg)
    with pytest.raises(InputError, match=r"sea floor.*terrain\.sea_level_m"):
        terrain_of(path)
    assert terrain_of(path, sea_level_m=0).height_m(north_deg - 0.02, west_deg + 0.03) == 0


@pytest.mark.parametrize(
    ("north_deg", "west_deg", "height_m"),
    [(31.5, 35.45, -430), (36.25, -116.85, -86), (52.5, 5.5, -6), (42, 50.5, -28), (11.68, 42.37, -155)],
    ids=["Dead Sea", "Death Valley", "Flevoland", "Caspian", "Assal"],
)
def test_dry_land_and_lakes_below_sea_level_with_a_void(write, terrain_of, north_deg, west_deg, height_m):
    ground = np.full((60, 80), height_m, "int16")
    ground[HOLE] = -9999
    assert terrain_of(write("a.tif", ground, west_deg, north_deg)).height_m(north_deg, west_deg) == height_m
