import numpy as np
import pytest
import rasterio

from gcas.core import bundled
from gcas.core.errors import InputError

HOLE = np.s_[20:25, 30:36]
IN_HOLE = 45.978, 10.032


@pytest.mark.parametrize(
    ("dtype", "value", "flag"),
    [
        ("int16", -32767, "nodata"),
        ("int16", -32768, "nodata"),
        ("int16", 32767, "nodata"),
        ("float32", np.nan, "nodata"),
        ("int16", 0, "mask"),
        ("int16", 32767, None),
        ("int16", -32768, None),
        ("int16", -9999, None),
        ("float32", np.nan, None),
        ("float64", -1e300, None),
    ],
)
def test_a_void_is_unknown_but_never_a_hole(write, hills, terrain_of, dtype, value, flag):
    stored = hills.astype(dtype)
    stored[HOLE] = value
    flags = {"nodata": {"nodata": value}, "mask": {"mask": stored != value}, None: {}}[flag]
    terrain = terrain_of(write("a.tif", stored, **flags))
    patch = terrain.patch_at(*IN_HOLE, 10_000)
    assert terrain.height_m(*IN_HOLE) is None
    assert patch.filled.sum() == 30
    assert hills[19, 29:37].max() <= patch.heights_m[patch.filled].min()
    assert patch.highest_m < 1400
    assert terrain.heights_on(*IN_HOLE) == pytest.approx(patch.height_m(*IN_HOLE))


def test_an_unflagged_marker_is_caught_even_when_a_scale_makes_it_plausible(write, hills, terrain_of):
    hills[22, 32] = 32767
    assert terrain_of(write("a.tif", hills, band={"scales": 0.1})).height_m(*IN_HOLE) is None


def test_a_post_beside_a_void_keeps_its_height(write, hills, terrain_of):
    hills[HOLE] = -32768
    assert terrain_of(write("a.tif", hills, nodata=-32768)).height_m(45.9809, 10.032) == pytest.approx(hills[19, 32])


def test_a_void_in_a_plain_stays_level(write, terrain_of, flown_m):
    plain = np.full((60, 80), 120.0)
    plain[HOLE] = np.nan
    assert flown_m(terrain_of(write("a.tif", plain)), *IN_HOLE) == 120


def test_voids_can_be_declared_sea(write, hills, terrain_of):
    hills[HOLE] = -32768
    terrain = terrain_of(write("a.tif", hills, nodata=-32768), void_height_m=0)
    assert terrain.height_m(*IN_HOLE) == 0
    assert not terrain.patch_at(*IN_HOLE, 3000).has_voids


def test_the_fill_covers_a_real_summit_that_was_cut_out(write, terrain_of):
    with rasterio.open(bundled.TERRAIN / "sierra.tif") as sierra:
        true_m = sierra.read(1)[300:700, 300:700]
    row, column = np.add(np.unravel_index(true_m[20:-20, 20:-20].argmax(), (360, 360)), 20)
    holed = true_m.copy()
    holed[row - 8 : row + 9, column - 8 : column + 9] = -32768
    terrain = terrain_of(write("a.tif", holed, step=0.0003, nodata=-32768))
    filled_m = terrain.heights_on(46 - 0.0003 * np.arange(400)[:, None], 10 + 0.0003 * np.arange(400))
    assert (filled_m >= true_m - 1e-3).all()


def test_the_middle_of_a_vast_void_is_above_its_shores(write, terrain_of, flown_m):
    heights = np.full((900, 900), -32768, "int16")
    heights[:10] = heights[-1] = 700
    terrain = terrain_of(write("a.tif", heights, step=0.0003, nodata=-32768))
    assert 700 <= flown_m(terrain, 45.88, 10.15) <= 1200


def test_a_collar_is_the_edge_of_the_map_but_a_strip_across_it_is_a_void(write, hills, terrain_of, flown_m):
    rows, columns = np.indices(hills.shape)
    hills[(rows + columns < 25) | (columns > 75) | (rows > 55) | (columns == 40) | (rows == 30)] = -32768
    terrain = terrain_of(write("a.tif", hills, nodata=-32768))
    assert np.isnan(flown_m(terrain, [45.995, 45.97, 45.942], [10.005, 10.078, 10.05])).all()
    assert (flown_m(terrain, [45.998, 45.97], [10.04, 10.002]) > 1000).all()
    with pytest.raises(InputError, match="off the map"):
        terrain.require_inside(45.995, 10.005)


def test_nan_among_the_whole_numbers_of_an_ascii_grid(terrain_of, tmp_path):
    (tmp_path / "a.asc").write_text(
        "ncols 2\r\nnrows 2\r\nxllcenter 10\r\nyllcenter 45\r\ncellsize 0.1\r\n1 2\r\n3 NaN"
    )
    assert terrain_of(tmp_path / "a.asc", crs="EPSG:4326").height_m(45, 10.1) is None
