import json

import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from typer.testing import CliRunner

from gcas.cli.terrain import app
from gcas.core.errors import InputError
from gcas.reporting.relief import VOID_COLOUR

GRID = (
    "ncols 3\nnrows 3\nxllcenter 10\nyllcenter 45\ncellsize 0.01\nNODATA_value -1\n100 200 32767\n-1 900 400\n5 6 7\n"
)


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


@pytest.fixture
def grid(tmp_path):
    path = tmp_path / "$x^ [bold].asc"
    path.write_text(GRID)
    return path, "--crs", "EPSG:4326"


def test_info_as_json(grid):
    facts = json.loads(run("info", *grid, "--json"))
    assert facts["extent"] == pytest.approx({"south_deg": 45, "north_deg": 45.02, "west_deg": 10, "east_deg": 10.02})
    assert facts["spacing_m"] == pytest.approx([788.3, 1111.3], abs=0.1)
    assert facts["highest"] == pytest.approx({"height_m": 900, "latitude_deg": 45.01, "longitude_deg": 10.01})
    assert (facts["lowest_m"], facts["voids"], facts["implausible"], facts["relief"]) == (5, 2, 1, None)


def test_info_describes_the_map_and_draws_its_voids(grid, tmp_path):
    text = run("info", *grid, "--out", tmp_path / "out")
    assert "5 to 900 m, highest at 45.0100, 10.0100" in text
    assert "1 hold an implausible height" in text
    picture = imread(next((tmp_path / "out").glob("*.png")))[..., :3]
    assert 0.05 < (abs(picture - to_rgb(VOID_COLOUR)).max(axis=-1) < 0.01).mean() < 1 / 8


@pytest.mark.parametrize(
    ("latitude", "longitude", "height_m", "text"),
    [
        (45.01, 10.015, 650, "650.0 m"),
        (45.01, 10.001, None, "unknown: the source has a void"),
        (-3, 4, None, "off the map"),
    ],
)
def test_height(grid, latitude, longitude, height_m, text):
    arguments = "height", *grid, "--lat", latitude, "--lon", longitude
    assert json.loads(run(*arguments, "--json")) == {"height_m": height_m}
    assert text in run(*arguments)


def test_height_in_a_stated_unit(grid):
    assert run("height", *grid, "--height-unit", "ft", "--lat", 45.01, "--lon", 10.01).startswith("274.3 m")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--lat", -119.2, "--lon", 37.4), "latitude runs from -90 to 90"),
        (("--lat", "nan", "--lon", 0), "latitude runs from -90 to 90"),
        (("--lat", 0, "--lon", 0, "--sea-level-m", 1e6), "--sea-level-m"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        run("height", "sierra", *options)


def test_info_refuses_a_raster_that_would_take_hours(tmp_path):
    (tmp_path / "a.vrt").write_text(
        '<VRTDataset rasterXSize="1000000" rasterYSize="1000000"><SRS>EPSG:4326</SRS><GeoTransform>0, 1e-5, 0, 40, 0, '
        '-1e-5</GeoTransform><VRTRasterBand dataType="Int16" band="1"/></VRTDataset>'
    )
    with pytest.raises(InputError, match=r"1,000,000,000,000 posts.*gcas terrain height"):
        run("info", tmp_path / "a.vrt")


def test_info_shows_progress_without_a_terminal_and_keeps_its_json_clean(grid, monkeypatch):
    monkeypatch.setattr("gcas.cli.terrain._PROGRESS_EVERY_S", 0)
    result = CliRunner().invoke(app, ["info", *map(str, grid), "--json"])
    assert "Read 100.0% of 9 posts" in result.stderr
    assert json.loads(result.stdout)["posts"] == 9


def test_height_with_a_band_and_a_geoid(grid):
    assert run("height", *grid, "--band", 1, "--geoid-height-m", 50, "--lat", 45.01, "--lon", 10.01).startswith("850.0")
