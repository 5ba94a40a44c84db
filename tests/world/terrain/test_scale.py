import numpy as np
import pyproj
import pytest
from pydantic import ValidationError

from gcas.core.errors import InputError
from gcas.scenario.terrain import MapSettings, TerrainSettings
from gcas.world.terrain import open_onboard_map


def stretched(middle_deg, latitudes, longitudes, scale):
    """Through PROJ's equidistant projection about the middle."""
    plane = pyproj.Proj(proj="aeqd", lat_0=middle_deg[0], lon_0=middle_deg[1], ellps="WGS84")
    return plane(*np.multiply(plane(longitudes, latitudes), scale), inverse=True)[::-1]


@pytest.mark.parametrize(("source", "scale"), [("sierra", 2.5), ("cumberland", 7), ("cumberland", 0.4)])
def test_every_view_shows_the_same_ground_enlarged(terrain_of, flown_m, source, scale):
    plain, tall = terrain_of(source), terrain_of(source, scale=scale)
    shares = np.random.default_rng(0).random((12, 2))
    before = np.transpose([plain.interior_point(*share) for share in shares])
    after = stretched(plain.extent.middle_deg, *before, scale)
    assert np.transpose([tall.interior_point(*share) for share in shares]) == pytest.approx(np.array(after), abs=1e-7)
    assert tall.heights_on(*after) == pytest.approx(scale * plain.heights_on(*before), abs=0.01)
    assert flown_m(tall, *after) == pytest.approx(tall.heights_on(*after), abs=0.05)
    assert tall.extent.width_deg == pytest.approx(scale * plain.extent.width_deg, rel=0.02)
    assert tall.mosaics[0].grid.spacing_m == pytest.approx(
        np.multiply(plain.mosaics[0].grid.spacing_m, scale), rel=1e-4
    )
    for point in np.transpose(after):
        tall.require_inside(*point)


def test_reflections_are_enlarged_too(terrain_of, flown_m):
    plain, tall = (terrain_of("sierra", beyond_edge="mirror", scale=scale) for scale in (1, 2.5))
    before = np.array([[37.9, 37.1], [-119.3, -118.7]])
    after = stretched(plain.extent.middle_deg, *before, 2.5)
    assert flown_m(tall, *after) == pytest.approx(2.5 * plain.heights_on(*before), abs=0.05)
    with pytest.raises(InputError, match="off the map"):
        tall.require_inside(after[0][0], after[1][0])


def test_an_onboard_map_of_another_extent_stays_in_register(write, hills, terrain_of):
    ground = TerrainSettings(source=str(write("all.tif", hills)), scale=3)
    corner = MapSettings(source=str(write("corner.tif", hills[:30, :30])))
    onboard = open_onboard_map(ground, corner, np.random.default_rng(0))
    point = onboard.interior_point(0.3, 0.6)
    assert onboard.height_m(*point) == pytest.approx(terrain_of(ground.source, scale=3).height_m(*point), abs=0.01)


def test_a_dive_is_saved_over_tall_ground(dive, terrain_of):
    start = terrain_of("sierra", scale=2.5).interior_point(0.02, 0.9)
    assert terrain_of("sierra").height_m(*start) is None
    ground = {"source": "sierra", "scale": 2.5}
    assert dive(ground, *start, enabled=False).summary["outcome"] == "impact"
    assert dive(ground, *start, altitude_agl_m=2000).summary["outcome"] == "no_impact"


def test_what_is_refused(terrain_of, write):
    assert terrain_of("flat", elevation_m=100, scale=2).height_m(3, 4) == 200
    with pytest.raises(InputError, match=r"terrain\.scale = 3 .* 3,374 m .* at most 2\.66"):
        terrain_of("sierra", scale=3)
    with pytest.raises(InputError, match="9,000 m"):
        terrain_of("flat", elevation_m=5000, scale=2)
    with pytest.raises(InputError, match="2,000 km"):
        terrain_of(write("wide.tif", np.full((20, 20), 50, "int16"), step=0.5), scale=5)
    for scale in (0, -1, 11, np.nan):
        with pytest.raises(ValidationError):
            terrain_of("sierra", scale=scale)
