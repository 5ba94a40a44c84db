import json
import shutil
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import gcas
from gcas.cli.app import app
from gcas.learning.availability import can_train
from gcas.tracks.baselines import BASELINES
from gcas.tracks.forecasting.examples import make_problem, moments
from gcas.tracks.forecasting.features import FEATURES, describe
from gcas.tracks.forecasting.frames import mirror_signs
from gcas.tracks.forecasting.practice import practice_flights
from gcas.tracks.forecasting.references import MEDIAN, References
from gcas.tracks.forecasting.scoring import scores, worst_moments

UNTUNED = References(BASELINES, MEDIAN, 100.0)
needs_tensorflow = pytest.mark.skipif(not can_train(), reason="TensorFlow is not installed")


@pytest.fixture(scope="module")
def trained(holding, command, tmp_path_factory):
    """The folder of a whole forecast, of a file whose name is markup. An onboard log is quick to learn from."""
    folder = tmp_path_factory.mktemp("forecast")
    holding().assign(load_factor_g=1.0).to_csv(folder / "$<b>$.csv", index=False)
    options = ["--predictors", "constant-turn,IMM,c-cla,bp", "--epochs", 15, "--workers", 1]
    places = ["--out", folder / "out", "--save-models", folder / "models"]
    return folder, json.loads(command("forecast", folder / "$<b>$.csv", *options, *places, "--json"))


@needs_tensorflow
def test_networks_learn_when_a_holding_pattern_turns(trained):
    errors_m = {name: result["mean_error_m"] for name, result in trained[1]["predictors"].items()}
    assert trained[1]["horizon_s"] == 30
    assert errors_m["c-cla"] < 0.5 * min(errors_m["imm"], errors_m["constant-turn"])
    assert errors_m["bp"] < errors_m["imm"]
    assert trained[1]["predictors"]["c-cla"]["fit"]["fallback"] is None


@needs_tensorflow
def test_a_saved_model_forecasts_onward_as_it_did(trained, command):
    folder, summary = trained
    again = json.loads(command("forecast", folder / "$<b>$.csv", "--model", folder / "models/c-cla", "--json"))
    assert again["predictors"]["c-cla"]["onward"] == summary["predictors"]["c-cla"]["onward"]
    with pytest.raises(gcas.InputError, match="30 s ahead"):
        command("forecast", folder / "$<b>$.csv", "--model", folder / "models/c-cla", "--horizon", 31)


@needs_tensorflow
def test_the_onward_forecast_is_where_the_flight_goes(trained, holding, cleaned):
    from gcas.tracks.forecasting.experiment import forecast_onward

    forecaster, flight = gcas.load_forecaster(trained[0] / "models/c-cla"), holding(track_deg=77)
    with pytest.raises(gcas.InputError, match="no track without load factor"):
        forecast_onward(forecaster, cleaned(flight[:401]), np.array([30.0]))
    (point,) = forecast_onward(forecaster, cleaned(flight[:401].assign(load_factor_g=1.0)), np.array([30.0]))
    assert point["time_s"] == 430
    for key in ("latitude_deg", "longitude_deg"):
        assert point[key] == pytest.approx(flight[key][430], abs=0.005)


@needs_tensorflow
@pytest.mark.parametrize(
    ("old", "new"),
    [('"format": 1', '"format": 2'), ("climb", "sink"), ('"corrected": "', '"corrected": "x'), ('256": "', '256": "0')],
)
def test_a_damaged_or_foreign_model_is_refused(trained, tmp_path, old, new):
    path = shutil.copytree(trained[0] / "models/bp", tmp_path / "bp") / "model.json"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(gcas.InputError, match="--save-models"):
        gcas.load_forecaster(path.parent)


@needs_tensorflow
def test_the_report_is_drawn_again_and_keeps_a_name_as_text(trained, command):
    page = trained[0] / "out/report.html"
    page.unlink()
    assert "convergence.png" in command("report", page.parent, "--units", "aviation")
    assert "$&lt;b&gt;$.csv" in page.read_text()
    assert "Mean, ft" in page.read_text()


@settings(max_examples=5)
@given(cut_s=st.integers(20, 250))
def test_nothing_after_a_moment_reaches_its_window(holding, cleaned, cut_s):
    flight = holding(300).drop(columns="track_deg").sample(frac=0.8, random_state=cut_s)
    whole, part = cleaned(flight), cleaned(flight[flight["time_s"] <= cut_s])
    rows = np.arange(len(part))
    np.testing.assert_array_equal(describe(whole, rows, UNTUNED, 30)[0], describe(part, rows, UNTUNED, 30)[0])


def test_nothing_scored_reaches_tuning_or_scaling(holding, cleaned, monkeypatch):
    from gcas.tracks.forecasting import experiment

    seen, train = [], experiment.train_forecasters
    monkeypatch.setattr(
        experiment, "train_forecasters", lambda tracks, *rest: seen.extend(tracks) or train(tracks, *rest)
    )
    found = gcas.forecast(cleaned(holding(200)), 10, ["imm"])
    assert [track.column("time_s").max() for track in seen] == [found.table["time_s"].min() - 1]


def test_validation_shares_no_stretch_with_training(holding, cleaned, monkeypatch):
    monkeypatch.setattr("gcas.tracks.forecasting.examples.practice_flights", lambda _: [])
    # The vertical rate, which every window holds, counts the time.
    flight = holding(2400).assign(
        altitude_m=lambda f: 1000 + f.time_s**2 / 400, vertical_rate_mps=lambda f: f.time_s / 200
    )
    problem = make_problem([cleaned(flight)], UNTUNED, np.array([30.0]))
    starts_s = [np.sinh(x[:, -1, FEATURES.index("climb")]) * 100 / 30 * 200 for x in (problem.train_x, problem.valid_x)]
    train_s, valid_s = (np.abs(start_s + 15) for start_s in starts_s)
    assert (starts_s[0] < 0).any()
    assert np.abs(train_s[:, None] - valid_s).min() > 29.9


def test_a_feed_is_learnt_beside_practice_flights_and_an_onboard_log_alone(holding, cleaned, monkeypatch):
    monkeypatch.setattr("gcas.tracks.forecasting.practice.FLIGHTS", 3)
    feed, log = (
        make_problem([cleaned(holding(900).assign(**extra))], UNTUNED, np.array([30.0]))
        for extra in ({}, {"load_factor_g": 1.0})
    )
    speed = FEATURES.index("speed")
    assert np.ptp(feed.train_x[:, -1, speed]) > 0.3
    assert max(np.ptp(x[:, -1, speed]) for x in (feed.valid_x, log.train_x)) < 0.01


def test_practice_flights_move_as_they_report_and_turn_like_airliners(holding, cleaned):
    errors_m, banks_deg = [], []
    for flight in islice(practice_flights([cleaned(holding(20).assign(vertical_rate_mps=0.1))]), 20):
        _, rows, truth_m = moments(flight, np.array([2.0]))
        errors_m.append(np.linalg.norm(flight.reported_velocities_mps()[rows] * 2 - truth_m[:, 0], axis=1))
        course_rad = np.radians(flight.column("track_deg"))
        turned_rad = np.angle(np.exp(1j * (course_rad[5:] - course_rad[:-5])))
        rate_radps = turned_rad / (flight.column("time_s")[5:] - flight.column("time_s")[:-5])
        banks_deg.append(np.degrees(np.arctan(rate_radps * flight.column("ground_speed_mps")[5:] / 9.81)))
    assert np.nanmedian(np.concatenate(errors_m)) < 30
    assert 15 < np.nanquantile(np.abs(np.concatenate(banks_deg)), 0.9) < 35


def test_practice_flights_lack_what_the_real_one_lacks(holding, cleaned):
    flight = next(practice_flights([cleaned(holding(20))]))
    assert np.isfinite(flight.reported_velocities_mps()).any(axis=0).tolist() == [True, True, False]


def test_without_tensorflow_the_baselines_are_scored_and_the_cure_is_named(holding, tmp_path, monkeypatch):
    monkeypatch.setattr("gcas.learning.availability.find_spec", lambda name: None)
    holding(200).to_csv(tmp_path / "flight.csv", index=False)
    words = ["forecast", str(tmp_path / "flight.csv"), "--out", str(tmp_path / "out"), "--json"]
    ran = CliRunner().invoke(app, words, catch_exceptions=False)
    assert list(json.loads(ran.stdout)["predictors"]) == list(BASELINES)
    assert 'pip install ".[train]"' in ran.stderr
    with pytest.raises(gcas.InputError, match="needs TensorFlow"):
        CliRunner().invoke(app, [*words, "--predictors", "c-cla"], catch_exceptions=False)


def test_a_mirrored_flight_gives_the_mirrored_window(holding, cleaned):
    flight, rows = holding(120, track_deg=20), np.arange(50, 120)
    mirrored = flight.assign(longitude_deg=-flight["longitude_deg"], track_deg=360 - flight["track_deg"])
    windows = [describe(cleaned(frame), rows, UNTUNED, 30)[0] for frame in (flight, mirrored)]
    np.testing.assert_allclose(windows[0] * mirror_signs(FEATURES), windows[1], atol=1e-4)


def test_a_bridged_height_is_not_truth(holding, cleaned):
    track = cleaned(holding(200))
    track = replace(track, table=track.table.assign(height_bridged=track.table["time_s"].between(100, 110)))
    assert set(range(10, 190)) - set(moments(track, np.array([10.0])).rows) == set(range(90, 101))


def test_measures_by_hand():
    errors_m, truth_m = np.array([[[3.0, 4, 0]], [[-9.0, 0, 12]]]), np.array([[[100.0, 0, 0]], [[0.0, 300, 0]]])
    found = scores(errors_m, truth_m, np.array(["climb", "cruise"]))
    assert (found["mean_error_m"], found["phases"]["cruise"]["mean_error_m"]) == (10, 15)
    assert found["rmse_m"]["north"] == pytest.approx(45**0.5)
    assert (found["mae_m"]["up"], found["mape_percent"]["north"]) == (6, pytest.approx(3))


def test_the_interval_covers_the_mean_of_errors_that_come_in_runs():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):
        errors_m = rng.uniform(0, 2, 40).repeat(10)[:, None, None] * [1.0, 0, 0]
        low_m, high_m = scores(errors_m, errors_m, np.full(400, "cruise"))["mean_error_interval_m"]
        covered += low_m < 1 < high_m
    assert 180 <= covered <= 198


def test_the_worst_moments_are_of_different_manoeuvres():
    error_m = np.outer([1, 8, 9, 2, 1, 5, 1], [0, 0, -1.0])
    assert [(one["time_s"], one["error_m"]) for one in worst_moments(np.arange(7.0), error_m, 2)] == [(2, 9), (5, 5)]


@pytest.mark.parametrize(
    ("duration_s", "keys", "cause"),
    [
        (25, {}, "no airborne row"),
        (60, {}, "the part to learn from"),
        (99, {"horizon_s": float("nan")}, "--horizon"),
        (99, {"predictors": ["kalman"]}, "no forecaster is named"),
    ],
)
def test_bad_requests_name_their_cause(holding, cleaned, duration_s, keys, cause):
    with pytest.raises(gcas.InputError, match=cause):
        gcas.forecast(cleaned(holding(duration_s)), **({"predictors": ["imm"]} | keys))


def test_the_scored_flight_cannot_also_be_learnt_from(holding, cleaned):
    with pytest.raises(gcas.InputError, match="holds the flight that is to be scored"):
        gcas.forecast(cleaned(holding(99)), 10, ["imm"], train_on=[cleaned(holding(200))])


def test_a_worst_forecast_is_replayed_from_its_time(holding, cleaned):
    track = cleaned(holding(600))
    worst = gcas.forecast(track, 30, ["constant-velocity"]).summary["predictors"]["constant-velocity"]["worst"][0]
    replayed = gcas.forecast(track, 30, ["constant-velocity"], onward_from_s=worst["time_s"])
    point = replayed.summary["predictors"]["constant-velocity"]["onward"][-1]
    truth = track.table.set_index("time_s").loc[point["time_s"]]
    assert (point["latitude_deg"] - truth["latitude_deg"]) * 110_574 == pytest.approx(worst["error_north_m"], abs=3)
    with pytest.raises(gcas.InputError, match="--from must lie within the track"):
        gcas.forecast(track, 30, ["imm"], onward_from_s=1e6)
