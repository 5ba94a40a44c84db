import json

import numpy as np
import pandas as pd
import pytest

import gcas
from gcas.core.exchange import Corridor
from gcas.reporting.run import capture
from gcas.reporting.run.close_up import refined
from gcas.reporting.run.recording import RECORDING_FILE, CheckedPath
from gcas.reporting.run.report import run_page
from gcas.reporting.style import AVIATION


def test_the_unprotected_flight_is_the_one_flown_with_the_system_off(dive, result):
    off = gcas.simulate(dive({"gcas.enabled": False}))
    assert result.recording.unprotected[:2] == ("impact", off.summary["end_s"])
    pd.testing.assert_frame_equal(
        pd.DataFrame(result.recording.unprotected_columns), off.trajectory[20:].reset_index(drop=True)
    )


def test_the_look_at_a_flyup_lies_along_the_recovery_that_was_flown(result):
    checked, flown = result.recording.checked_paths[20], result.trajectory[20:]
    assert checked.altitude_msl_m[0] == pytest.approx(flown["altitude_msl_m"].iloc[0])
    assert checked.altitude_msl_m.min() == pytest.approx(flown["altitude_msl_m"].min(), abs=60)
    assert np.interp(flown["longitude_deg"], checked.longitude_deg, checked.altitude_msl_m)[:40] == pytest.approx(
        flown["altitude_msl_m"][:40], abs=60
    )
    assert checked.ground_msl_m == pytest.approx(100)


def test_a_pilot_of_your_own_is_not_credited_with_the_scenarios_unprotected_flight(dive):
    class Pusher:
        def observe(self, *_):
            return False

        def controls(self, _):
            return gcas.Controls(-0.1, 0, 0.5)

    recording = gcas.simulate(dive({"duration_s": 3}), pilot=Pusher()).recording
    assert (recording.unprotected, recording.stand_ins) == (None, ["pilot"])


def test_a_trigger_of_your_own_is_shown_with_the_predicted_recovery(dive):
    class AtOnce:
        def assess(self, *_):
            return gcas.Verdict(fire=True, warning=True)

    recording = gcas.simulate(dive({"duration_s": 3}), trigger=AtOnce()).recording
    assert (list(recording.checked_paths), recording.stand_ins) == ([20], ["trigger"])
    assert recording.checked_paths[20].is_recovery.all()


def test_what_is_stored_reads_back_the_same(result, saved):
    stored = gcas.load_recording(saved)
    assert stored.summary == result.summary == json.loads((saved / "summary.json").read_text())
    assert stored.unprotected == result.recording.unprotected
    assert run_page(stored, AVIATION).fragment() == run_page(result.recording, AVIATION).fragment()
    pd.testing.assert_frame_equal(stored.trajectory, result.trajectory)
    assert (saved / "trajectory.csv").read_text() == result.trajectory.to_csv(index=False, lineterminator="\n")


@pytest.mark.parametrize("share_kept", [0, 0.01, 0.5, 0.99])
def test_a_truncated_recording_is_refused(saved, tmp_path, share_kept):
    whole = (saved / RECORDING_FILE).read_bytes()
    (tmp_path / RECORDING_FILE).write_bytes(whole[: int(share_kept * len(whole))])
    with pytest.raises(gcas.InputError, match=r"recording\.npz is damaged"):
        gcas.load_recording(tmp_path)


@pytest.mark.parametrize(("facts", "complaint"), [('{"format": 2}', "Upgrade"), (np.array([print]), "damaged")])
def test_a_later_format_and_a_pickle_are_refused(tmp_path, facts, complaint):
    np.savez(tmp_path / RECORDING_FILE, facts=facts)
    with pytest.raises(gcas.InputError, match=complaint):
        gcas.load_recording(tmp_path)


def test_wind_draws_given_in_python_are_saved_with_the_scenario(dive, tmp_path):
    draws = np.random.default_rng(5).standard_normal((40, 5))
    flown = gcas.simulate(dive({"duration_s": 3, "wind.turbulence": "severe"}), wind_draws=draws)
    flown.save(tmp_path)
    assert flown.recording.unprotected is not None
    pd.testing.assert_frame_equal(gcas.simulate(tmp_path / "scenario.toml").trajectory, flown.trajectory)


def test_a_long_run_keeps_its_flyup_among_a_bounded_number_of_looks(result, monkeypatch):
    monkeypatch.setattr(capture, "_EVENLY_SPACED_PATHS", 10)
    monkeypatch.setattr(capture, "_CLOSE_UP_CYCLES", 2)
    thinned = capture.capture(result)
    assert {19, 20, 21} <= set(thinned.checked_paths)
    assert len(thinned.checked_paths) <= 18
    assert thinned.whole_rows.tolist() == [*thinned.checked_paths, 120]


def test_the_ground_spans_the_antimeridian(dive):
    recording = gcas.simulate(dive({"duration_s": 3, "start.longitude_deg": 179.998})).recording
    east_m, _ = recording.ground.east_north_m(recording.columns["latitude_deg"], recording.columns["longitude_deg"])
    assert recording.columns["longitude_deg"][-1] < 0
    assert recording.ground.extent.width_deg < 0.1
    assert east_m - east_m[0] == pytest.approx(recording.distance_m, abs=2)


def test_a_path_that_climbs_a_slope_is_not_drawn_through_it():
    """The path is 20 m above a slope of 1 in 2, so that one step for each 80 m stretch would stand 20 m above it."""
    ahead_m, zeros = 80.0 * np.arange(5), np.zeros(5)
    checked = CheckedPath._make([zeros] * len(CheckedPath._fields))._replace(
        ahead_m=ahead_m,
        floor_msl_m=ahead_m / 2 + 20,
        ground_msl_m=ahead_m / 2 + 40,
        margin_m=zeros + 15,
        is_tightest=1.0 * (ahead_m == 160),
    )
    corridor = Corridor(0, 0, np.column_stack([ahead_m, zeros, checked.floor_msl_m, zeros]))
    finer = refined(checked, corridor, lambda cut: cut.points_m[1:, 0] / 2)
    assert finer.floor_msl_m == pytest.approx(finer.ahead_m / 2 + 20)
    assert (finer.floor_msl_m - finer.ground_msl_m)[:-1] == pytest.approx(16)
    assert 160 <= finer.ahead_m[finer.is_tightest.argmax()] < 240
