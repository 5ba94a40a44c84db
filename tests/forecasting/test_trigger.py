import shutil
from importlib.util import find_spec

import numpy as np
import pytest

import gcas
from gcas.core.profile import profile_path
from gcas.core.state import HISTORY_CYCLES, STATE_DTYPE
from gcas.studies.unaided_flights import MANOEUVRES, encounter_flights
from gcas.system.prediction.forecast import Forecast, describe


@pytest.fixture(scope="module")
def flights():
    """Flights of a seed that the shipped model has not seen: their states, and their paths as north, east and up."""
    found = []
    for result in encounter_flights(MANOEUVRES, 6, seed=5, mishaps=False, duration_s=20):
        states = np.array([cycle.state for cycle in result.cycles], STATE_DTYPE)
        velocity_mps = np.column_stack([states["north_mps"], states["east_mps"], -states["down_mps"]])
        found.append((states, 0.1 * (np.cumsum(velocity_mps, axis=0) - velocity_mps / 2)))
    return found


def test_the_shipped_model_beats_the_arc_which_beats_a_straight_line(flights, f16):
    forecast, errors_m = Forecast("f16", f16), []
    for states, path_m in flights:
        for now in range(30, 140, 10):
            history, flown_m = states[now - HISTORY_CYCLES + 1 : now + 1], path_m[now + 50] - path_m[now]
            straight_m = 50 * (path_m[now] - path_m[now - 1])
            guesses_m = [forecast(history)[4], describe(history, np.array([5.0]))[1][0], straight_m]
            errors_m.append(np.linalg.norm(np.array(guesses_m) - flown_m, axis=1))
    network_m, arc_m, straight_m = np.mean(errors_m, axis=0)
    assert network_m < arc_m / 2 < straight_m / 4


@pytest.mark.parametrize("load_factor_g", [np.nan, 30.0])
def test_there_is_no_forecast_outside_the_range_of_training(flights, f16, load_factor_g):
    history = flights[0][0][20 : 20 + HISTORY_CYCLES].copy()
    history["load_factor_g"][3] = load_factor_g
    assert Forecast("f16", f16)(history) is None


def test_in_a_steady_dive_it_fires_its_look_ahead_before_the_impact(over_flat, monkeypatch):
    dive = {"start__flight_path_deg": -30, "start__altitude_agl_m": 1500, "gcas__predictor": "kinematic"}
    impact_s = gcas.simulate(over_flat(**dive, gcas__enabled=False)).summary["end_s"]

    def first_flyup_s(trigger):
        return gcas.simulate(over_flat(**dive, gcas__trigger=trigger, gcas__time_to_impact_s=5.5)).flyups[0].start_s

    assert first_flyup_s("forecast") == pytest.approx(impact_s - 5.5, abs=0.4)
    monkeypatch.setattr(Forecast, "__call__", lambda *_: None)
    assert first_flyup_s("forecast") == first_flyup_s("time-to-impact")


def test_it_lets_a_safe_loop_finish_where_a_straight_line_would_not(over_flat):
    loop = {"start__altitude_agl_m": 900, "pilot": [{"fly": "loop", "load_factor_g": 6}], "duration_s": 36}
    loop |= {"gcas__predictor": "kinematic", "gcas__time_to_impact_s": 10}
    assert gcas.simulate(over_flat(**loop, gcas__enabled=False)).summary["min_clearance_m"] > 300
    assert gcas.simulate(over_flat(**loop, gcas__trigger="time-to-impact")).flyups
    assert not gcas.simulate(over_flat(**loop, gcas__trigger="forecast")).flyups


def test_an_aircraft_without_a_model_or_with_another_s_is_refused(f16, tmp_path):
    profile = shutil.copy(profile_path("f16"), tmp_path)
    with pytest.raises(gcas.InputError, match=r"has no forecast model.*gcas train --task in-loop-forecast"):
        Forecast(profile, f16)
    with pytest.raises(gcas.InputError, match="trained for other jsbsim_model"):
        Forecast("f16", f16.model_copy(update={"jsbsim_model": "T38"}))


@pytest.mark.skipif(not find_spec("tensorflow"), reason="needs the train extra")
def test_a_track_forecast_is_a_task_of_the_trainer_and_can_be_trained_again(holding, command, tmp_path):
    holding(300).to_csv(track := tmp_path / "flight.csv", index=False)
    words = ["--task", "track-forecast", "--predictors", "bp", "--horizon", 10, "--seed", 3, "--out", tmp_path]
    command("train", *words, "--track", track, "--workers", 1)
    first = gcas.load_forecaster(tmp_path / "bp").model
    assert "up to 10 s ahead" in (tmp_path / "bp" / "card.md").read_text()
    with pytest.raises(gcas.InputError, match="--track"):
        gcas.train_again(tmp_path / "bp")
    command("train", "--again", tmp_path / "bp", "--track", track, "--workers", 1)
    assert gcas.load_forecaster(tmp_path / "bp").model.settings == first.settings
