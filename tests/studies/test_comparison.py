import shutil

import numpy as np
import pandas as pd
import pytest

import gcas
from gcas.core import bundled
from gcas.studies.comparison import usable_predictors
from gcas.studies.inputs import files_by_path
from gcas.system.prediction.catalogue import make_predictor


def test_only_what_an_aircraft_has_models_for_is_compared_by_default(dive, tmp_path):
    shutil.copy(bundled.AIRCRAFT / "f16" / "profile.toml", tmp_path)
    shutil.copytree(bundled.AIRCRAFT / "f16" / "kinematic", tmp_path / "kinematic")
    scenario = gcas.load_scenario(dive, {"aircraft.model": tmp_path})
    assert usable_predictors(scenario) == ["kinematic", "oracle", "altitude-floor", "time-to-impact"]


def test_a_study_of_the_forecast_trigger_depends_on_its_model(dive):
    files = files_by_path([gcas.load_scenario(dive, {"gcas.trigger": "forecast"})])["f16"]
    assert {file.parent.name for file in files} == {"f16", "kinematic", "forecast"}


def test_a_known_offset_shows_in_its_own_axis_and_is_stored(dive, register, tmp_path):
    class Offset:
        def __init__(self, profile):
            self.inner = make_predictor("kinematic", "f16", profile)

        def predict(self, situation):
            prediction = self.inner.predict(situation)
            return prediction._replace(path_m=prediction.path_m + np.outer(prediction.times_s > 0, [0, 200.0, 0]))

    register("offset", Offset)
    scenario = gcas.load_scenario(dive, {"duration_s": 12, "gcas.bound_scale": 1})
    comparison = gcas.compare(scenario, ["Kinematic", "offset", "time-to-impact"])
    plain, offset, baseline = comparison.summary["predictors"].values()
    alone, off = gcas.simulate(scenario).summary, comparison.summary["unprotected"]

    assert (plain["flyups"], plain["min_clearance_m"]) == (alone["flyups"], alone["min_clearance_m"])
    assert plain["reaction_time_s"] == pytest.approx(off["latest_flyup_s"] - alone["flyups"][0]["start_s"])
    first_pull = comparison.trajectories.query(f"predictor == 'kinematic' and time_s <= {plain['flyups'][0]['end_s']}")
    lowest_error_m = alone["flyups"][0]["predicted_lowest_msl_m"] - first_pull["altitude_msl_m"].min()
    assert plain["lowest_point_error_m"] == pytest.approx(lowest_error_m, abs=0.01)
    assert (offset["rmse_east_m"], offset["mae_east_m"]) == pytest.approx((200, 200), abs=5)
    assert offset["rmse_up_m"] == pytest.approx(plain["rmse_up_m"])
    assert plain["mae_up_m"] <= plain["rmse_up_m"] < 30
    assert plain["cost_per_call_us"] > 0
    assert (baseline["rmse_up_m"], baseline["cost_per_call_us"], off["outcome"]) == (None, None, "impact")

    comparison.save(tmp_path)
    stored = gcas.load_comparison(tmp_path)
    assert stored.summary == comparison.summary
    pd.testing.assert_frame_equal(stored.trajectories, comparison.trajectories)
    with pytest.raises(gcas.InputError, match="holds a comparison, not a study"):
        gcas.load_study_result(tmp_path)
