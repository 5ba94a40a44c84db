import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gcas
from gcas.learning.availability import can_train
from gcas.tracks.forecasting.examples import learning_moments, make_problem, validation_moments
from gcas.tracks.forecasting.references import tune_references
from gcas.tracks.forecasting.validation import conformal_bounds, shows_gain

ONE_TIME_S = np.array([30.0])


@given(count=st.integers(10, 60), seed=st.integers(0, 99))
def test_a_bound_holds_nine_in_ten_of_the_errors_left_out_of_it(count, seed):
    errors_m, held = np.random.default_rng(seed).standard_cauchy((count, 1, 3)), np.zeros(2)
    for row, (north_m, east_m, up_m) in enumerate(errors_m[:, 0]):
        (bound,) = conformal_bounds(np.delete(errors_m, row, axis=0), ONE_TIME_S)
        held += abs(complex(north_m, east_m)) <= bound.horizontal_m, abs(up_m) <= bound.vertical_m
    assert all(9 * count <= 10 * one < 9 * count + 10 for one in held)


def test_too_few_errors_give_no_bound():
    assert conformal_bounds(np.ones((8, 1, 3)), ONE_TIME_S) == []


def test_luck_passes_for_a_gain_one_time_in_twenty_and_a_true_gain_nearly_always():
    runs_m = np.random.default_rng(0).normal(size=(600, 8)).repeat(30, axis=1)
    assert 0.03 < np.mean([shows_gain(gains_m, 8) for gains_m in runs_m]) < 0.07
    assert np.mean([shows_gain(gains_m + 2, 8) for gains_m in runs_m[:100]]) > 0.95
    assert not shows_gain(np.ones(30), 1)


def test_the_moments_that_judge_a_network_are_those_held_back_from_it(holding, cleaned):
    tracks = [cleaned(holding(duration_s).assign(load_factor_g=1.0)) for duration_s in (400, 20, 700)]
    references = tune_references(tracks[:1], 30)
    held_back = validation_moments(learning_moments(tracks, ONE_TIME_S))
    errors_m = np.concatenate([truth_m - references.guess(track, rows, [30]) for track, rows, truth_m in held_back])
    answers_m = make_problem(tracks, references, ONE_TIME_S).valid_y
    np.testing.assert_allclose(np.linalg.norm(answers_m, axis=1), np.linalg.norm(errors_m[:, 0], axis=1), rtol=1e-4)


def test_bounds_hold_on_the_later_part_of_a_noisy_flight(holding, cleaned):
    flight, rng = holding(2000), np.random.default_rng(0)
    flight["latitude_deg"] += rng.normal(0, 1e-4, len(flight))
    flight["altitude_m"] += rng.normal(0, 3, len(flight))
    found = gcas.forecast(cleaned(flight), 5, ["constant-velocity"])
    result, table = found.summary["predictors"]["constant-velocity"], found.table
    onward = result["onward"][-1]
    coverage = {
        "horizontal": np.mean(np.hypot(table["error_north_m"], table["error_east_m"]) <= onward["horizontal_bound_m"]),
        "vertical": np.mean(table["error_up_m"].abs() <= onward["vertical_bound_m"]),
    }
    assert result["coverage"] == coverage
    assert list(coverage.values()) == pytest.approx([0.9, 0.9], abs=0.04)


@pytest.mark.skipif(not can_train(), reason="TensorFlow is not installed")
def test_a_network_that_learnt_too_little_forecasts_as_the_best_baseline_even_when_saved(holding, command, tmp_path):
    path = tmp_path / "flight.csv"
    holding(300).assign(load_factor_g=1.0).to_csv(path, index=False)
    options = ["--horizon", 10, "--predictors", "bp,constant-velocity,constant-turn,imm", "--workers", 1]
    printed = command("forecast", path, *options, "--out", tmp_path / "out", "--save-models", tmp_path)
    results = json.loads((tmp_path / "out/summary.json").read_text())["predictors"]
    network = results.pop("bp")
    best = min(results, key=lambda name: results[name]["mean_error_m"])
    assert network | {"fit": None} == results[best] | {"fit": None}
    assert f"{best} has the least mean error" in printed
    assert f"no clear gain from bp, so {best} makes" in printed
    again = json.loads(command("forecast", path, "--model", tmp_path / "bp", "--json"))["predictors"]["bp"]
    assert again == {"onward": results[best]["onward"], "fit": {"fallback": best}}
