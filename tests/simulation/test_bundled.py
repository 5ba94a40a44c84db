import subprocess
import sys
import tomllib

import numpy as np
import pytest
import rasterio
from pyproj import Transformer
from scipy.ndimage import map_coordinates

import gcas
from gcas.core import bundled
from gcas.scenario.files import scenario_toml

MANOEUVRES = ["loop", "steep_climbing_turn", "oblique_loop"]
HARD = [
    "second_ridge", "box_canyon", "inverted_vertical_dive", "slow_nose_high", "supersonic_dive", "downdraught",
    "long_unconsciousness", "sensor_dropout", "f16_save_2016",
]  # fmt: skip


def fly(name, **keys):
    return gcas.simulate(gcas.load_scenario(name, {key.replace("__", "."): value for key, value in keys.items()}))


@pytest.mark.parametrize("name", MANOEUVRES + HARD)
def test_a_bundled_scenario_hits_without_the_system_and_is_saved_by_it(name):
    assert fly(name, gcas__enabled=False).summary["outcome"] == "impact"
    summary = fly(name).summary
    assert summary["outcome"] == "no_impact"
    assert summary["min_clearance_m"] > 5


@pytest.mark.parametrize("name", MANOEUVRES)
@pytest.mark.parametrize("predictor", ["kinematic", "cla"])
def test_each_manoeuvre_is_saved_by_the_other_predictors(name, predictor):
    assert fly(name, gcas__predictor=predictor).summary["outcome"] == "no_impact"


@pytest.mark.parametrize("name", MANOEUVRES)
def test_the_same_manoeuvres_flown_high_trigger_nothing(name):
    assert fly(name, start__altitude_agl_ft=20000).summary["flyups"] == []


def test_an_unconscious_pilot_is_saved_again_and_again():
    assert len(fly("long_unconsciousness").flyups) >= 3


def test_a_long_dropout_is_coasted_through_for_two_seconds_and_reported():
    summary = fly("sensor_dropout").summary
    assert (summary["coasted_s"], summary["stood_down_s"]) == pytest.approx((2, 1))


def test_the_2016_save_flies_up_near_the_published_height_and_speed():
    result = fly("f16_save_2016")
    at_flyup = result.trajectory.set_index("time_s").loc[result.flyups[0].start_s]
    assert at_flyup["altitude_msl_m"] / 0.3048 == pytest.approx(8700, abs=700)
    assert (at_flyup["airspeed_kcas"], at_flyup["flight_path_deg"]) == pytest.approx((650, -55), rel=0.06)


def test_a_run_repeats_bit_for_bit_from_its_saved_scenario():
    first = fly("loop", wind__turbulence="moderate", sensors__altitude_sigma_m=5, map__error_sigma_m=8, seed=5)
    fly("oblique_loop")
    again = gcas.simulate(tomllib.loads(scenario_toml(first.scenario)))
    assert again.summary == first.summary
    assert again.trajectory.equals(first.trajectory)


def test_clearance_and_impact_agree_with_the_raster_itself():
    flight = fly("oblique_loop", gcas__enabled=False).trajectory
    with rasterio.open(bundled.TERRAIN / "sierra.tif") as raster:
        x, y = Transformer.from_crs(4326, raster.crs, always_xy=True).transform(
            flight["longitude_deg"], flight["latitude_deg"]
        )
        column, row = ~raster.transform * (np.array(x), np.array(y))
        ground_m = map_coordinates(raster.read(1).astype(float), [row - 0.5, column - 0.5], order=1)
    assert flight["clearance_m"].to_numpy() == pytest.approx(flight["altitude_msl_m"] - ground_m, abs=0.3)
    assert flight["clearance_m"].iloc[-1] == pytest.approx(0, abs=1e-6)


def test_flying_needs_no_tensorflow():
    code = "import sys, gcas; gcas.simulate(gcas.load_scenario('loop', {'duration_s': 1})); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "ai_edge_litert" in modules
    assert not {"tensorflow", "keras"} & set(modules)
