import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gcas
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


def test_least_squares_in_place_of_the_networks_reaches_the_noise_of_the_curves(monkeypatch):
    """The curves are sums of sines, so a linear fit leaves only the wind that was added to two axes of three."""
    trained = []

    def fit_deep(architecture, problem, recipe):
        def flat(windows):
            return np.column_stack([windows.reshape(len(windows), -1), np.ones(len(windows))])

        weights = np.linalg.lstsq(flat(problem.train_x), problem.train_y, rcond=1e-3)[0]
        trained.append((architecture, recipe.units, recipe.epochs * len(problem.train_x)))
        return lambda windows: flat(windows) @ weights, ([1.0], [abs(recipe.units - 200)])

    monkeypatch.setitem(sys.modules, "gcas.learning.fitting", SimpleNamespace(fit_deep=fit_deep, scale=lambda p: p))
    monkeypatch.setattr(c_cla, "can_train", lambda: True)
    summary = c_cla.reproduce_c_cla(seeds=1, epochs=6, tuning_trials=8, workers=1).summary
    for (_, protocol, method), rmse in rmse_by_name(summary).items():
        if protocol in PROTOCOLS:
            assert rmse[0] == pytest.approx([0.01, 0.01, 0], abs=0.002)
        elif method == "constant-velocity":
            assert rmse[0, :2] == pytest.approx([0.01 * 6**0.5] * 2, rel=0.3)
    tuned = summary["tuned"]["published"]["units"]
    assert abs(tuned - 200) < 50
    assert {("lstm", 64, 6 * 790), ("cla", 64, 6 * 790), ("cla", tuned, 6 * 790)} <= set(trained)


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
