"""Published elevation models, against values that were read from them independently."""

from pathlib import Path
from typing import NamedTuple

import pytest

from gcas.world.terrain.grid import ELLIPSOID
from gcas.world.terrain.survey import survey

FOLDER = Path(__file__).parents[4] / "shared" / "data" / "dem"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="the real elevation files are not beside this checkout")


class Known(NamedTuple):
    name: str
    lowest_m: float
    summit_m: float
    latitude_deg: float
    longitude_deg: float
    crs: str | None = None


FILES = [
    Known("sierra_nevada_albers.tif", 826, 3374, 37.6114, -119.1646),
    Known("N42E001.hgt", 349, 3100, 42.6667, 1.3983),
    Known("N41E001.hgt.zip", -20, 1204, 41.6050, 1.8117),
    Known("S29W072.hgt.zip", -5, 1899, -28.8317, -71.0383),
    Known("n00_e006_3arc_v2.dt1", -7, 1979, 0.2692, 6.5417),
    Known("bigtujunga_utm11.tif", 315, 2295, 34.3420, -117.9545),
    Known("colorado_front_range.asc", 1547, 4320, 40.2550, -105.6167, "EPSG:4326"),
    Known("idaho_feet_albers.tif", 4413 * 0.3048, 12128 * 0.3048, 44.0661, -113.7135),
    Known("st_helens.dem", 682, 2543, 46.1910, -122.1944),
]
each_file = pytest.mark.parametrize("known", FILES, ids=lambda known: known.name)


@each_file
def test_the_summit_has_its_height_and_place(terrain_of, known):
    terrain = terrain_of(FOLDER / known.name, crs=known.crs)
    found = survey(terrain)[0]
    summit = found.highest.latitude_deg, found.highest.longitude_deg
    assert (found.lowest_m, found.highest.height_m) == pytest.approx((known.lowest_m, known.summit_m), abs=0.01)
    assert summit == pytest.approx((known.latitude_deg, known.longitude_deg), abs=6e-5)
    assert terrain.height_m(*summit) == pytest.approx(known.summit_m, abs=0.01)


def test_a_plain_and_a_zipped_tile_join(terrain_of, tmp_path):
    for name in ("N42E001.hgt", "N41E001.hgt.zip"):
        (tmp_path / name).symlink_to(FOLDER / name)
    patch = terrain_of(tmp_path).patch_at(42, 1.5, 10_000)
    for name, latitude in (("N42E001.hgt", 42.0004), ("N41E001.hgt.zip", 41.9996)):
        assert patch.height_m(latitude, 1.5) == pytest.approx(terrain_of(FOLDER / name).height_m(latitude, 1.5))
    assert survey(terrain_of(FOLDER / "N42E001.hgt"))[0].voids == 7652


@each_file
def test_a_dive_from_above_the_summit_is_saved(dive, terrain_of, known):
    terrain = {"source": FOLDER / known.name, "crs": known.crs}
    summit = known.latitude_deg, known.longitude_deg
    inwards_deg = ELLIPSOID.inv(*summit[::-1], *terrain_of(**terrain).interior_point(0.5, 0.5)[::-1])[0] % 360
    unprotected, protected = (
        dive(terrain, *summit, enabled, altitude_agl_m=900, heading_deg=inwards_deg).summary
        for enabled in (False, True)
    )
    assert unprotected["outcome"] == "impact"
    assert protected["outcome"] == "no_impact"
    assert protected["flyups"][0]["start_s"] > 0
