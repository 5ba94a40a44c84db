import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import gcas
from gcas.cli.app import app
from gcas.tracks.replay.estimating import Estimator

POSITIONS = ["time_s", "latitude_deg", "longitude_deg", "altitude_msl_m"]


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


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


def test_a_replay_fires_when_the_simulated_system_did(dive, tmp_path):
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


def test_the_impact_in_the_last_row_is_found(dive, cleaned):
    flown, _ = dive
    summary = gcas.replay(cleaned(flown), "sierra").summary
    assert summary["min_clearance_m"] == pytest.approx(0, abs=0.01)
    assert summary["impact_s"] == pytest.approx(flown["time_s"].iloc[-1], abs=1e-5)


def test_an_impact_at_sea_level_is_no_placeholder(flight, cleaned):
    frame = flight(11, climb_mps=-200.0)
    frame.loc[10, "time_s"] = 10.05
    assert gcas.replay(cleaned(frame), "flat").summary["impact_s"] == 10.05


def test_positions_alone_at_one_hertz_nearly_do_too(dive, tmp_path):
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


def test_bank_and_load_factor_are_those_of_a_coordinated_turn(flight, cleaned, f16):
    state = Estimator(cleaned(flight(120, speed_mps=100.0, turn_deg_s=6)), f16).states(np.array([45.0]))[0]
    bank_rad = np.arctan(100 * np.radians(6) / 9.80665)
    assert state["bank_rad"] == pytest.approx(bank_rad, rel=0.02)
    assert state["load_factor_g"] == pytest.approx(1 / np.cos(bank_rad), rel=0.02)
    assert state["pitch_rate_radps"] == pytest.approx(np.radians(6) * np.sin(bank_rad), rel=0.02)


def test_a_false_first_row_raises_no_alarm(flight, cleaned):
    frame = flight(60)
    frame.loc[0, ["latitude_deg", "altitude_m"]] = 46.5, 1.0
    summary = gcas.replay(cleaned(frame), "flat").summary
    assert summary["skipped_rows"] == {"short_stretch": 1}
    assert (summary["warnings"], summary["min_clearance_m"]) == ([], pytest.approx(2000))


def test_an_offset_moves_the_clearance(flight, cleaned):
    summary = gcas.replay(cleaned(flight(20)), "flat", height_offset_m=-1995).summary
    assert (summary["min_clearance_m"], len(summary["flyups"])) == (pytest.approx(5), 1)


def test_a_flight_elsewhere_is_refused(flight, cleaned):
    with pytest.raises(gcas.InputError, match="never crosses the map"):
        gcas.replay(cleaned(flight(20)), "sierra")


def test_a_folder_from_release_0_2_opens_whole(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "stored_replay", tmp_path / "replay")
    stored = (folder / "summary.json").read_bytes()
    command("report", folder)
    page = (folder / "report.html").read_text()
    for words in ("1 warning", "least clearance is 15 m", "Heights are barometric", "37.03420", "Kept 40 of 40"):
        assert words in page
    assert (folder / "replay.png").exists()
    assert (folder / "summary.json").read_bytes() == stored
