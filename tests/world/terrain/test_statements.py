"""What a file states about its bands and its vertical axis holds, loose or packed."""

import gzip
import zipfile

import numpy as np
import pyproj
import pytest
import rasterio
import rasterio.shutil

from gcas.core.errors import InputError

PLACE = 45.98, 10.03
GRID = "ncols 2\nnrows 2\nxllcenter 10\nyllcenter 45\ncellsize 0.1\n"


def level(height, dtype="int16"):
    return np.full((60, 80), height, dtype)


def through_vrt(*paths):
    """A VRT that keeps nothing of its sources but their values."""
    sources = "".join(f"<SimpleSource><SourceFilename>{path}</SourceFilename></SimpleSource>" for path in paths)
    (vrt := paths[0].with_name(f"{paths[0].name}.vrt")).write_text(
        '<VRTDataset rasterXSize="80" rasterYSize="60"><SRS>EPSG:4326</SRS><GeoTransform>10, 0.001, 0, 46, 0, -0.001'
        f'</GeoTransform><VRTRasterBand dataType="Int16" band="1">{sources}</VRTRasterBand></VRTDataset>'
    )
    return vrt


def zipped(*paths):
    with zipfile.ZipFile(archive := paths[0].with_name("packed.zip"), "w") as file:
        for path in paths:
            file.write(path, f"inner/{path.name}")
    return archive


each_wrapping = pytest.mark.parametrize(
    "wrap", [str, zipped, lambda path: through_vrt(through_vrt(path))], ids=["loose", "zip", "nested VRT"]
)


@each_wrapping
def test_ellipsoidal_heights_need_the_geoid(write, terrain_of, wrap):
    source = wrap(write("a.tif", level(250), crs="EPSG:4979"))
    for keys in ({}, {"crs": "EPSG:4326"}, {"height_unit": "m"}):
        with pytest.raises(InputError, match=r"ellipsoidal.*terrain\.geoid_height_m"):
            terrain_of(source, **keys)
    assert terrain_of(source, geoid_height_m=49).height_m(*PLACE) == pytest.approx(201)


def test_a_projected_system_with_an_ellipsoidal_axis(write, terrain_of):
    crs = pyproj.CRS("EPSG:32632").to_3d().to_wkt()
    with pytest.raises(InputError, match="ellipsoidal"):
        terrain_of(write("a.tif", level(250), 600_000, 5_100_000, 30, crs))


def test_the_geoid_is_not_taken_from_heights_that_are_stated_above_sea_level(write, terrain_of):
    path = write("a.tif", level(250), crs="EPSG:4326+3855")
    assert terrain_of(path, geoid_height_m=49).height_m(*PLACE) == pytest.approx(250)


@each_wrapping
def test_depths_are_not_heights(write, terrain_of, wrap):
    depths = level(80)
    depths[:, 60:] = -30
    source = wrap(write("a.tif", depths, crs="EPSG:4326+5715"))
    with pytest.raises(InputError, match=r"depths.*terrain\.sea_level_m"):
        terrain_of(source)
    assert terrain_of(source, sea_level_m=0).heights_on(45.98, [10.03, 10.07]) == pytest.approx([0, 30])


def test_a_vrt_that_drops_a_scale_or_an_axis_in_feet(write, terrain_of):
    scaled = write("scaled.tif", level(5000), band={"scales": 0.1, "offsets": 700})
    assert terrain_of(through_vrt(scaled)).height_m(*PLACE) == pytest.approx(1200)
    with pytest.raises(InputError, match="differ in scale"):
        terrain_of(through_vrt(write("plain.tif", level(1200)), scaled))
    with pytest.raises(InputError, match=r"draws on files in 'US survey foot'"):
        terrain_of(through_vrt(write("feet.tif", level(5000), crs="EPSG:4326+6360")))


@pytest.mark.parametrize("count", [2, 3, 5])
def test_several_bands_are_told_apart_by_name_or_by_key(write, terrain_of, count):
    path = write("a.tif", [level(100 * number, "float32") for number in range(1, count + 1)])
    for keys in ({}, {"band": 6}):
        with pytest.raises(InputError, match=rf"has {count} band.*terrain\.band"):
            terrain_of(path, **keys)
    assert terrain_of(path, band=count).height_m(*PLACE) == pytest.approx(100 * count)
    with rasterio.open(path, "r+") as file:
        file.set_band_description(1, "height error")
        file.set_band_description(2, "Elevation (ft)")
        file.set_band_unit(2, "ft")
    assert terrain_of(path).height_m(*PLACE) == pytest.approx(200 * 0.3048)


@pytest.mark.parametrize("ground", ["t_dem.tif", "t.tif"])
def test_companion_layers_are_not_ground(write, terrain_of, tmp_path, ground):
    layers = [write(f"tiles/t_{layer}.tif", level(7000)) for layer in ("maxdate", "count", "mad", "ERR", "num_v4.1")]
    layers.append(write(f"tiles/{ground}", level(300)))
    for source in (tmp_path / "tiles", zipped(*layers)):
        assert terrain_of(source).height_m(*PLACE) == pytest.approx(300)


def test_a_companion_with_an_unknown_name(write, terrain_of):
    for folder in ("named", "unnamed"):
        write(f"{folder}/t_acquired.tif", level(7000))
    assert terrain_of(write("named/t_DSM.tif", level(300)).parent).height_m(*PLACE) == pytest.approx(300)
    with pytest.raises(InputError, match=r"t\.tif and .*t_acquired\.tif cover the same posts"):
        terrain_of(write("unnamed/t.tif", level(300)).parent)


def gzipped(path):
    (packed := path.with_suffix(".asc.gz")).write_bytes(gzip.compress(path.read_bytes()))
    return packed


@pytest.mark.parametrize("wrap", [zipped, gzipped, through_vrt])
@pytest.mark.parametrize(("body", "message"), [("1 2\n3 NA", "line 7"), ("1 2 3\n4 5 6", "6 values")])
def test_an_ascii_grid_is_checked_wherever_it_lies(terrain_of, tmp_path, wrap, body, message):
    (tmp_path / "a.asc").write_text(GRID + body)
    with pytest.raises(InputError, match=message):
        terrain_of(wrap(tmp_path / "a.asc"), crs="EPSG:4326")


@pytest.mark.parametrize("header", [GRID.replace("nrows", " nrows"), GRID.replace("xll", "  \nxll")])
def test_an_indent_in_the_header_of_an_ascii_grid(terrain_of, tmp_path, header):
    (path := tmp_path / "a.asc").write_text(header + " 1 2\n 3 4\n")
    for source in (path, zipped(path)):
        assert terrain_of(source, crs="EPSG:4326").heights_on([45.1, 45], [10, 10.1]) == pytest.approx([1, 4])
    with pytest.raises(InputError, match="begins with a space"):
        terrain_of(through_vrt(path))


def test_an_ascii_grid_as_notepad_saves_it_in_a_zip(terrain_of, tmp_path):
    (tmp_path / "a.asc").write_text(GRID + "1 2\n3 4\n", encoding="utf-8-sig")
    (tmp_path / "a.prj").write_text(rasterio.CRS.from_epsg(4326).to_wkt())
    assert terrain_of(zipped(tmp_path / "a.asc", tmp_path / "a.prj")).height_m(45, 10.1) == pytest.approx(4)


@pytest.mark.parametrize(("name", "driver"), [("a.tif", "GTiff"), ("a.dt0", "DTED"), ("a.bil", "EHdr")])
def test_a_truncated_file_in_a_zip(write, terrain_of, tmp_path, name, driver):
    whole = write("source/whole.tif", np.full((121, 121), 500, "int16"), step=1 / 120)
    rasterio.shutil.copy(whole, path := tmp_path / name, driver=driver)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match=f"{name}.*truncated"):
        terrain_of(zipped(*tmp_path.glob("a.*")))


def test_the_callers_network_setting_is_left_as_it_was(write, terrain_of):
    crs = "+proj=tmerc +lon_0=10.123 +datum=WGS84"  # no other test has built its transformer, and it needs no grid
    path = write("a.tif", level(250), 0, 5_100_000, 30, crs)
    pyproj.network.set_network_enabled(True)
    try:
        terrain_of(path)
        assert pyproj.network.is_network_enabled()
    finally:
        pyproj.network.set_network_enabled(None)
