"""What cannot be read safely gets a message with the cause and the cure."""

import socket

import numpy as np
import pytest
import rasterio.shutil

from gcas.core.errors import InputError


def vrt(source, size=(80, 60)):
    return f"""<VRTDataset rasterXSize="{size[0]}" rasterYSize="{size[1]}"><SRS>EPSG:4326</SRS>
    <GeoTransform>10, 0.0001, 0, 46, 0, -0.0001</GeoTransform><VRTRasterBand dataType="Int16" band="1">
    <SimpleSource><SourceFilename>{source}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"""


@pytest.mark.parametrize(
    ("profile", "message"),
    [
        ({"crs": None}, r"no coordinate system.*terrain\.crs.*EPSG:4326"),
        ({"x": 500_000, "y": 4_000_000, "step": 30}, r"disagree.*terrain\.crs"),
        ({"crs": "EPSG:32611"}, r"disagree.*terrain\.crs"),
        ({"crs": "EPSG:4326+5703", "band": {"units": "ft"}}, r"metre but its band says 'ft'.*terrain\.height_unit"),
        ({"crs": "EPSG:2227", "x": 6.5e6, "y": 2e6, "step": 100}, r"feet or metres.*terrain\.height_unit"),
        ({"band": {"units": "degC"}}, r"'degC'.*terrain\.height_unit"),
    ],
)
def test_a_doubtful_header_names_the_key_that_settles_it(write, hills, terrain_of, profile, message):
    with pytest.raises(InputError, match=f"a.tif.*{message}"):
        terrain_of(write("a.tif", hills, **profile))


def test_an_unknown_crs(write, hills, terrain_of):
    with pytest.raises(InputError, match=r"'EPSG:1' is not a coordinate system.*terrain\.crs"):
        terrain_of(write("a.tif", hills), crs="EPSG:1")


def test_unlabelled_feet_are_noticed_when_they_pass_everest(write, hills, terrain_of):
    with pytest.raises(InputError, match=r"implausible.*terrain\.height_unit"):
        terrain_of(write("a.tif", hills * 9))


def test_a_vrt_that_drops_the_feet_of_its_source(write, hills, terrain_of, tmp_path):
    (tmp_path / "a.vrt").write_text(vrt(write("feet.tif", hills, band={"units": "ft"})))
    with pytest.raises(InputError, match=r"draws on files in 'ft'.*terrain\.height_unit"):
        terrain_of(tmp_path / "a.vrt")


def test_the_sea_floor_needs_a_sea_level(write, hills, terrain_of):
    path = write("a.tif", hills - 4000)
    with pytest.raises(InputError, match=r"sea floor.*terrain\.sea_level_m"):
        terrain_of(path)
    assert terrain_of(path, sea_level_m=0).height_m(45.98, 10.03) == 0


@pytest.mark.parametrize(("bands", "message"), [(3, "colour image"), (1, "grey image")])
def test_a_picture_is_not_terrain(write, terrain_of, bands, message):
    with pytest.raises(InputError, match=message):
        terrain_of(write("a.tif", np.full((bands, 9, 9), 128, "uint8")))


@pytest.mark.parametrize(
    ("name", "driver"), [("a.tif", "GTiff"), ("a.asc", "AAIGrid"), ("a.dt0", "DTED"), ("a.bil", "EHdr")]
)
def test_a_truncated_file(write, terrain_of, tmp_path, name, driver):
    path = tmp_path / name
    rasterio.shutil.copy(write("whole.tif", np.full((121, 121), 500, "int16"), step=1 / 120), path, driver=driver)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match=f"{name}.*truncated"):
        terrain_of(path)


@pytest.mark.parametrize("name", ["N42E001.hgt", "N42E001.hgt.zip", "a.vrt", "notes.txt"])
def test_a_file_that_is_no_raster(terrain_of, tmp_path, name):
    (tmp_path / name).write_text("not terrain")
    with pytest.raises(InputError, match=f"{name}.*truncated"):
        terrain_of(tmp_path / name)


def test_a_missing_source_and_an_empty_folder(terrain_of, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'sierra'"):
        terrain_of("siera")
    with pytest.raises(InputError, match="holds no terrain tiles"):
        terrain_of(tmp_path)


def test_a_raster_past_the_size_limit(write, hills, terrain_of, tmp_path):
    (tmp_path / "a.vrt").write_text(vrt(write("a.tif", hills), size=(2_000_001, 60)))
    with pytest.raises(InputError, match="2 to 2,000,000"):
        terrain_of(tmp_path / "a.vrt")


@pytest.mark.parametrize(
    ("point", "hint"), [((10.03, 45.98), "swapped"), ((45.98, -10.03), "signs"), ((47, 10), "such as 45.97")]
)
def test_a_start_off_the_map(write, hills, terrain_of, point, hint):
    terrain = terrain_of(write("a.tif", hills))
    terrain.require_inside(45.98, 10.03)
    with pytest.raises(InputError, match=f"latitude 45.9410 to 46.0000 and longitude 10.0000 to 10.0790.*{hint}"):
        terrain.require_inside(*point)


@pytest.fixture
def local_url(monkeypatch):
    """The address of a listener of our own. The test fails if anything connects to it."""
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/a.tif"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize("source", ["remote.vrt", "outer.vrt", "disguised.tif", "service.xml", "uses_service.vrt"])
def test_a_local_file_never_opens_a_connection(terrain_of, tmp_path, local_url, source):
    files = {
        "remote.vrt": vrt(f"/vsicurl/{local_url}"),
        "outer.vrt": vrt(tmp_path / "remote.vrt"),
        "disguised.tif": vrt(local_url),
        "service.xml": f"<GDAL_WMTS><GetCapabilitiesUrl>{local_url}</GetCapabilitiesUrl></GDAL_WMTS>",
        "uses_service.vrt": vrt(tmp_path / "service.xml"),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=r"not a local file|not an elevation raster"):
        terrain_of(tmp_path / source)


def test_a_side_file_never_opens_a_connection(write, hills, terrain_of, tmp_path, local_url):
    path = write("a.tif", hills)
    (tmp_path / "a.tif.ovr").write_text(f"<GDAL_WMTS><GetCapabilitiesUrl>{local_url}</GetCapabilitiesUrl></GDAL_WMTS>")
    assert terrain_of(path).height_m(46, 10) == hills[0, 0]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1 2\n3 NA", "line 7: not every value"),
        ("- 2\n3 4", "line 6"),
        ("1 2\n3", "3 values"),
        ("1 2 3\n4 5 6", "6 values"),
    ],
)
def test_an_ascii_grid_that_gdal_would_misread(terrain_of, tmp_path, body, message):
    (tmp_path / "a.asc").write_text(f"ncols 2\nnrows 2\nxllcenter 10\nyllcenter 45\ncellsize 0.1\n{body}\n")
    with pytest.raises(InputError, match=message):
        terrain_of(tmp_path / "a.asc", crs="EPSG:4326")
