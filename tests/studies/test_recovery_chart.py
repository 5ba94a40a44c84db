import json
import math

import pandas as pd
import pytest

import gcas


def test_the_height_lost_is_that_of_a_commanded_flyup(dive):
    (point,) = gcas.recovery_chart("f16", ["oracle"], speeds_kcas=[450], dives_deg=[40], banks_deg=[60]).summary[
        "points"
    ]
    start = {"latitude_deg": 0, "longitude_deg": 0, "altitude_msl_m": 3000, "airspeed_kcas": 450}
    start |= {"flight_path_deg": -40, "bank_deg": 60}
    flown = gcas.simulate(gcas.load_scenario(dive | {"start": start, "duration_s": 10}, {"gcas.command_flyup_at_s": 0}))
    assert point["flown_m"] == pytest.approx(3000 - flown.trajectory["altitude_msl_m"].min(), abs=0.1)
    assert point["allowed_m"] > point["predicted_m"] == pytest.approx(point["flown_m"], abs=2)
    # No pull-out loses less than an arc at the whole 5 g, flown at the calibrated speed.
    assert point["flown_m"] > 231**2 / (9.81 * (5 - math.cos(math.radians(40)))) * (1 - math.cos(math.radians(40)))


def test_the_command_writes_the_same_numbers_as_csv_and_json(command, arc, tmp_path):
    grid = ["--speeds-kcas", "400", "--dives-deg", "20,50", "--banks-deg", "0"]
    part = ["--part", "predictor.-arc=arc:Arc", "--predictors", "kinematic,-arc"]
    command("chart", *grid, *part, "--out", tmp_path / "chart")
    points = pd.DataFrame(json.loads((tmp_path / "chart" / "summary.json").read_text())["points"])
    table = pd.read_csv(tmp_path / "chart" / "chart.csv")
    assert table["predictor"].tolist() == ["kinematic", "'-arc"] * 2
    assert table["flown_m"].tolist() == pytest.approx(points["flown_m"].tolist())
    assert table["flown_m"][0] == table["flown_m"][1] < table["flown_m"][2]
    assert (table["allowed_m"] - table["predicted_m"])[1] == pytest.approx(20)
    assert {file.name for file in tmp_path.glob("chart/*.png")} == {"chart.png", "chart-2.png"}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"dives_deg": [-30]}, "Write 30"),
        ({"speeds_kcas": [5000]}, "outside the"),
        ({"overrides": {"start.bank_deg": 5}}, "a chart varies this key"),
        ({"speeds_kcas": range(300, 800)}, "the limit is 10,000"),
    ],
)
def test_a_chart_that_cannot_be_flown_is_refused(given, words):
    with pytest.raises(gcas.InputError, match=words):
        gcas.recovery_chart(**given)
