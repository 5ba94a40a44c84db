from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gcas.core.errors import InputError
from gcas.tracks import (
    clean_track,
    forecast_rows,
    future_displacements_m,
    past_displacements_m,
    past_values,
    to_geographic,
)
from gcas.tracks.baselines import BASELINES, ConstantVelocity, Imm, tune

VELOCITY = ["ground_speed_mps", "track_deg", "vertical_rate_mps"]


def everything_a_forecast_sees(track, rows):
    lags_s = [0, 0.4, 2.5, 30]
    return [
        past_displacements_m(track, rows, lags_s),
        past_values(track, rows, lags_s, VELOCITY),
        *(baseline.forecast(track, rows, [1, 30]) for baseline in BASELINES.values()),
    ]


def assert_blind_to_the_future(whole, part):
    pd.testing.assert_frame_equal(part.table, whole.table[: len(part)], check_exact=True)
    rows = np.arange(len(part))[-40:]
    for cut, uncut in zip(everything_a_forecast_sees(part, rows), everything_a_forecast_sees(whole, rows), strict=True):
        np.testing.assert_array_equal(cut, uncut)


def mean_error_m(forecaster, track, horizon_s, history_s=30):
    rows = forecast_rows(track, history_s, horizon_s)
    errors_m = forecaster.forecast(track, rows, [horizon_s]) - future_displacements_m(track, rows, [horizon_s])
    return np.linalg.norm(errors_m, axis=-1).mean()


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10_000), st.integers(20, 280))
def test_nothing_after_a_moment_reaches_it_in_a_faulty_track(flight, cleaned, seed, cut_s):
    rng, frame = np.random.default_rng(seed), flight(turn_deg_s=1, climb_mps=8.0).assign(on_ground=False)
    for column in rng.choice(frame.columns[1:-1], 12):
        first = rng.integers(5, 300)
        rows = slice(first, first + rng.integers(40))
        frame.loc[rows, column] = rng.choice([np.nan, frame.loc[first, column], 0.0]) + rng.choice([0, 0, 0.1, 500])
    frame = frame[rng.random(300) < 0.8]
    whole, part = cleaned(frame), cleaned(frame[frame["time_s"] < cut_s])
    assert len(part) == len(whole.before(cut_s - frame["time_s"].min()))
    assert_blind_to_the_future(whole, part)
    assert all(np.isfinite(each.forecast(whole, np.arange(len(whole)), [30])).all() for each in BASELINES.values())


@pytest.mark.parametrize("name", ["zero_g", "b738", "tanker", "readsb", "opensky", "a380"])
def test_nothing_after_a_moment_reaches_it_in_a_real_track(real_track, name):
    track = real_track(name)
    whole = clean_track(track)
    for share in (0.14, 0.56, 0.79):
        assert_blind_to_the_future(whole, clean_track(track.before(share * track.column("time_s")[-1])))


def test_sampling_stays_within_the_segment(flight, cleaned):
    track, rows = cleaned(flight(400, track_deg=90.0).drop(range(100, 200))), np.array([95, 105])
    past_m, future_m = past_displacements_m(track, rows, [2.5, 20]), future_displacements_m(track, rows, [2.5, 20])
    assert past_m[..., 1] == pytest.approx(np.array([[-500, -4000], [-500, np.nan]]), rel=1e-3, nan_ok=True)
    assert future_m[..., 1] == pytest.approx(np.array([[500, np.nan], [500, 4000]]), rel=1e-3, nan_ok=True)
    np.testing.assert_array_equal(past_values(track, rows, [2.5, 20], ["time_s"])[..., 0], [[92, 75], [202, np.nan]])
    assert track.column("time_s")[forecast_rows(track, 10, 30)].tolist() == [*range(10, 70), *range(210, 370)]
    with pytest.raises(InputError, match="none negative"):
        past_displacements_m(track, rows, [-1])


def test_a_displacement_maps_back_across_the_date_line(flight, cleaned):
    track = cleaned(flight(longitude_deg=179.95))
    point = to_geographic(track, 10, future_displacements_m(track, np.array([10]), [60])[0])[0]
    assert point == pytest.approx(
        track.table.loc[70, ["latitude_deg", "longitude_deg", "altitude_m"]].tolist(), abs=1e-6
    )


@pytest.mark.parametrize("dropped", [[], VELOCITY], ids=["reported velocity", "positions alone"])
def test_baselines_against_closed_forms(flight, cleaned, dropped):
    straight, turning = (cleaned(flight(turn_deg_s=turn, climb_mps=5).drop(columns=dropped)) for turn in (0, 3))
    assert all(mean_error_m(baseline, straight, 30) < 20 for baseline in BASELINES.values())
    assert mean_error_m(BASELINES["constant-turn"], turning, 30) < 10
    assert mean_error_m(Imm(position_noise_m=1, manoeuvre_s=1e6), turning, 30) < 60
    radius_m = 200 / np.radians(3)
    tangent_miss_m = np.hypot(6000 - radius_m, radius_m)
    assert mean_error_m(ConstantVelocity(window_s=1), turning, 30) == pytest.approx(tangent_miss_m, rel=0.04)


def test_imm_follows_a_loop(flight, cleaned):
    frame = flight(40, 0.1).drop(columns=VELOCITY)
    angle = frame["time_s"] * 0.25
    loop = frame.assign(latitude_deg=47 + 800 * np.sin(angle) / 111_200, longitude_deg=8.0)
    track = cleaned(loop.assign(altitude_m=2000 - 800 * np.cos(angle)))
    imm = Imm(0.1, 0.1, jerk_mps3=2, vertical_jerk_mps3=2, manoeuvre_s=1e6, vertical_manoeuvre_s=1e6)
    assert mean_error_m(imm, track, 5, history_s=10) < 0.1 * mean_error_m(BASELINES["constant-turn"], track, 5, 10)


def test_tuning_on_one_flight_mends_a_bad_setting_on_another(flight, cleaned):
    def noisy(seed):
        frame = flight(400, turn_deg_s=0.5).drop(columns=VELOCITY)
        frame["latitude_deg"] += np.random.default_rng(seed).normal(0, 3e-4, 400)
        return cleaned(frame)

    bad = replace(Imm(), position_noise_m=1.0)
    assert mean_error_m(tune(bad, [noisy(1)], 30, 100), noisy(2), 30) < 0.3 * mean_error_m(bad, noisy(2), 30)
    with pytest.raises(InputError, match="unbroken flight"):
        tune(bad, [noisy(1)], 600)


def test_the_manuals_example_runs(flight, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/reference/tracks.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    flight(800).to_csv("flight.csv", index=False)
    names = {}
    for block in manual.split("```python")[1:]:
        exec(block.split("```")[0], names)
    assert np.abs(names["errors_m"]).max() < 10
