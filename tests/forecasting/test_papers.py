import json
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gcas
from gcas.learning.availability import can_train
from gcas.papers import c_cla, sine_ssa_bp
from gcas.papers.protocol import PROTOCOLS, split

SERIES = np.random.default_rng(0).normal(size=(100, 6)).cumsum(axis=0)


def rmse_by_name(summary):
    return {(r["case"], r["protocol"], r["method"]): np.array(r["rmse"]) for r in summary["results"]}


@settings(max_examples=10)
@given(window=st.integers(1, 10), row=st.integers(80, 99))
def test_only_the_published_protocol_lets_test_rows_reach_training(window, row):
    spoilt = SERIES.copy()
    spoilt[row] += 1000
    for protocol in PROTOCOLS:
        before, after = (split(series, protocol, window, 0.8, lowest=0.0) for series in (SERIES, spoilt))
        assert all(map(np.array_equal, before[:4], after[:4])) == (protocol == "corrected")
    np.testing.assert_array_equal(before.test_x[: row - 79], after.test_x[: row - 79])


def test_the_published_targets_are_the_rows_after_their_windows():
    parts = split(SERIES, "published", 10, 0.8, lowest=-1.0)
    np.testing.assert_allclose(parts.restore(parts.valid_y), SERIES[80:, :4])
    assert np.corrcoef(parts.test_x[:, -1, 1], SERIES[79:-1, 1])[0, 1] == pytest.approx(1)


@pytest.fixture
def least_squares(monkeypatch):
    """Takes Keras's place, and lists each training. Each curve's validation loss favours other units."""
    trainings, favoured = [], {}

    def fit_deep(architecture, problem, recipe):
        def flat(windows):
            return np.column_stack([windows.reshape(len(windows), -1), np.ones(len(windows))])

        weights = np.linalg.lstsq(flat(problem.train_x), problem.train_y, rcond=1e-3)[0]
        rows = problem.valid_y.tobytes()
        best_units = favoured.setdefault(rows, 40 + 40 * len(favoured))
        trainings.append((rows, architecture, recipe, recipe.epochs * len(problem.train_x)))
        return lambda windows: flat(windows) @ weights, ([1.0], [abs(recipe.units - best_units)])

    monkeypatch.setitem(sys.modules, "gcas.learning.fitting", SimpleNamespace(fit_deep=fit_deep))
    monkeypatch.setattr(c_cla, "can_train", lambda: True)
    return trainings


def test_least_squares_in_place_of_the_networks_reaches_the_noise_of_the_curves(least_squares):
    """The curves are sums of sines, so a linear fit leaves only the wind that was added to two axes of three."""
    summary = c_cla.reproduce_c_cla(seeds=1, epochs=6, tuning_trials=1, workers=1).summary
    for (_, protocol, method), rmse in rmse_by_name(summary).items():
        if protocol in PROTOCOLS:
            assert rmse[0] == pytest.approx([0.01, 0.01, 0], abs=0.002)
        elif method == "constant-velocity":
            assert rmse[0, :2] == pytest.approx([0.01 * 6**0.5] * 2, rel=0.3)


def test_each_curve_is_tuned_on_the_rows_and_loss_of_its_own_training(least_squares, capsys):
    tuned = c_cla.reproduce_c_cla(1, 6, 30, workers=1, protocols=["published"]).summary["tuned"]
    assert [found["units"] for found in tuned.values()] == pytest.approx([40, 80, 120], abs=15)
    assert "oblique loop, published: tuning trial 30 of 30" in capsys.readouterr().err
    trials, finals = least_squares[:-12], least_squares[-12:]
    tried = {(rows, replace(recipe, epochs=3)) for rows, _, recipe, _ in trials}
    assert all((rows, recipe) in tried for rows, _, recipe, _ in finals[3::4])
    assert [recipe.units for _, _, recipe, _ in finals[:4]] == [64, 64, 64, tuned["loop, published"]["units"]]
    assert {rows_seen for *_, rows_seen in finals} == {6 * 790}


@pytest.mark.skipif(not can_train(), reason="TensorFlow is not installed")
def test_keras_tunes_and_trains_a_network_that_beats_the_last_position(monkeypatch):
    curve = c_cla.curves()["climbing turn"]
    monkeypatch.setattr(c_cla, "curves", lambda: {"turn": curve})
    monkeypatch.setattr(c_cla, "DEEP_NETWORKS", {"c-cla": "cla"})
    monkeypatch.setattr(c_cla, "MOST_UNITS", 24)
    # One trial is one random draw, and ten epochs are too few for a low rate.
    monkeypatch.setattr("gcas.learning.tuning.LEARNING_RATES", (3e-3, 1e-2))
    summary = c_cla.reproduce_c_cla(1, 10, 1, workers=1, protocols=["corrected"]).summary
    rmse = {method: np.linalg.norm(errors) for (_, _, method), errors in rmse_by_name(summary).items()}
    assert rmse["c-cla"] < rmse["last-position"] / 4
    assert 0 < summary["tuned"]["turn, corrected"]["loss"] < 1


def test_as_published_the_test_rows_choose_neither_the_size_nor_the_weights_of_bp(monkeypatch):
    monkeypatch.setattr(sine_ssa_bp, "HIDDEN_UNITS", [1, 3, 5])
    parts = split(SERIES[:, :4], "published", 1, 0.6, lowest=-1.0)
    spoilt = parts._replace(valid_y=np.zeros_like(parts.valid_y))
    assert sine_ssa_bp._hidden_units(parts, "published") == sine_ssa_bp._hidden_units(spoilt, "published")
    fits = [sine_ssa_bp._fit(one, "published", 3, "uniform", 0) for one in (parts, spoilt)]
    np.testing.assert_array_equal(*(fit.predict(parts.test_x[:, 0]) for fit in fits))


def test_the_sparrow_experiment_runs_and_is_drawn(holding, command, tmp_path, monkeypatch):
    monkeypatch.setattr(sine_ssa_bp, "HIDDEN_UNITS", [3])
    monkeypatch.setattr("gcas.learning.backprop.SEARCH_EVALUATIONS", 60)
    flight = holding(300).assign(altitude_m=lambda f: 8100 - 500 * ((f.time_s - 150) / 110) ** 2)
    flight.to_csv(tmp_path / "flight.csv", index=False)
    out = tmp_path / "out"
    summary = json.loads(command("paper", "sine-ssa-bp", tmp_path / "flight.csv", "--seeds", 2, "--out", out, "--json"))
    rmse = rmse_by_name(summary)
    assert rmse["climb", "trivial", "constant-velocity"][0, 2] == pytest.approx(1000 / 110**2)
    assert rmse["descent", "corrected", "sine-ssa-bp"].shape == (2, 3)
    assert rmse["descent", "corrected", "bp"][:, 2].max() < rmse["descent", "trivial", "last-position"][0, 2]
    assert (out / "report.html").read_text().count("<img") == 4


def test_a_flight_that_stays_low_is_refused(holding, cleaned):
    with pytest.raises(gcas.InputError, match="a minute each of climb"):
        sine_ssa_bp.reproduce_sine_ssa_bp(cleaned(holding(300)))
