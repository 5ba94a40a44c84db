import json

import numpy as np
import pandas as pd
import pytest

import gcas
from gcas.tracks.replay.estimating import Estimator

POSITIONS = ["time_s", "latitude_deg", "longitude_deg", "altitude_msl_m"]


@pytest.fixture(scope="module")
def dive():
    """A banked dive into the bundled terrain with the system off, and when the system flies up in it."""
    scenario = {
        "duration_s": 25,
        "terrain": {"source": "sierra"},
        "start": {"latitude_deg": 37.44, "longitude_deg": -119.25, "altitude_agl_m": 2000, "airspeed_kcas": 400}
        | {"flight_path_deg": -25, "bank_deg": 40},
        "pilot": [{"fly": "hold"}],
    }
    protected = gcas.simulate(gcas.load_scenario(scenario, {"gcas.predictor": "kinematic"}))
    return gcas.simulate(gcas.load_scenario(scenario, {"gcas.enabled": False})).trajectory, protected.summary


def test_a_replay_fires_when_the_simulated_system_did(dive, command, tmp_path):
    flight, protected = dive
    flight.to_csv(tmp_path / "trajectory.csv", index=False)
    words = ["replay", tmp_path / "trajectory.csv", "--terrain", "sierra", "--out", tmp_path / "out"]
    summary = json.loads(command(*words, "--json"))
    assert summary["flyups"][0]["start_s"] == pytest.approx(protected["flyups"][0]["start_s"], abs=0.31)
    assert summary["warnings"][0]["start_s"] == pytest.approx(protected["first_warning_s"], abs=0.51)
    assert (summary["height_kind"], summary["estimated"]) == ("geometric", {})
    table = pd.read_parquet(tmp_path / "out/table.parquet")
    flown_m = np.interp(table["time_s"], flight["time_s"], flight["clearance_m"])
    np.testing.assert_allclose(table["clearance_m"], flown_m, atol=0.5)


def test_positions_alone_at_one_hertz_nearly_do_too(dive, command, tmp_path):
    flight, protected = dive
    sparse = flight[POSITIONS][::10].rename(columns={"altitude_msl_m": "baroaltitude_m"})
    sparse.to_csv(tmp_path / "adsb.csv", index=False)
    printed = command("replay", tmp_path / "adsb.csv", "--terrain", "sierra", "--out", tmp_path / "out")
    assert "Heights are barometric" in printed
    assert "bank (100% of rows)" in printed
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["flyups"][0]["start_s"] == pytest.approx(protected["flyups"][0]["start_s"], abs=0.7)
    command("report", tmp_path / "out", "--units", "aviation")
    assert "Clearance: least, ft" in (tmp_path / "out/report.html").read_text()


def test_bank_and_load_factor_are_those_of_a_coordinated_turn(holding, cleaned, f16):
    state = Estimator(cleaned(holding(120)), f16).states(np.array([45.0]))[0]
    bank_rad = np.arctan(100 * np.radians(6) / 9.80665)
    assert state["bank_rad"] == pytest.approx(bank_rad, rel=0.02)
    assert state["load_factor_g"] == pytest.approx(1 / np.cos(bank_rad), rel=0.02)
    assert state["pitch_rate_radps"] == pytest.approx(np.radians(6) * np.sin(bank_rad), rel=0.02)


def test_a_false_first_row_raises_no_alarm(holding, cleaned):
    flight = holding(60)
    flight.loc[0, ["latitude_deg", "altitude_m"]] = 3.0, 1.0
    summary = gcas.replay(cleaned(flight), "flat").summary
    assert summary["skipped_rows"] == {"short_stretch": 1}
    assert (summary["warnings"], summary["min_clearance_m"]) == ([], pytest.approx(1000, abs=2))


def test_an_offset_moves_the_clearance(holding, cleaned):
    summary = gcas.replay(cleaned(holding(20)), "flat", height_offset_m=-995).summary
    assert (summary["min_clearance_m"], len(summary["flyups"])) == (pytest.approx(5), 1)


def test_a_flight_elsewhere_is_refused(holding, cleaned):
    with pytest.raises(gcas.InputError, match="never crosses the map"):
        gcas.replay(cleaned(holding(20)), "sierra")
