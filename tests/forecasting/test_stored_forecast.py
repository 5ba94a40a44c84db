"""What `gcas forecast --horizon 10 --predictors imm,bp` stored under release 0.1.0, of five minutes of holding."""

import json
import shutil
from pathlib import Path

import pytest

import gcas

STORED = Path(__file__).parents[1] / "stored" / "forecast-0.1.0"


def test_stored_results_are_drawn_again_whole(command, tmp_path):
    folder = shutil.copytree(STORED / "results", tmp_path / "results")
    command("report", folder)
    page = (folder / "report.html").read_text()
    assert page.count("<img") == 3
    assert "66.0 (17.5 to 115)" in page
    assert "68.9 (21.2 to 117)" in page
    assert "Onward from 299.0 s, by imm" in page
    for name in ("summary.json", "table.parquet"):
        assert (folder / name).read_bytes() == (STORED / "results" / name).read_bytes()


def test_a_stored_model_forecasts_as_it_did(holding, command, tmp_path):
    holding(300).assign(load_factor_g=1.0).to_csv(tmp_path / "flight.csv", index=False)
    now = json.loads(command("forecast", tmp_path / "flight.csv", "--model", STORED / "bp", "--json"))
    then = json.loads((STORED / "results" / "summary.json").read_text())
    for point, stored in zip(*(summary["predictors"]["bp"]["onward"] for summary in (now, then)), strict=True):
        assert point == pytest.approx(stored, rel=1e-5)


@pytest.mark.parametrize(
    "damage", [{"fallback": "kalman"}, {"bounds": [{"ahead_s": 1, "horizontal_m": -1, "vertical_m": 1}]}, {"bounds": 3}]
)
def test_a_damaged_fallback_or_bound_is_refused(tmp_path, damage):
    path = shutil.copytree(STORED / "bp", tmp_path / "bp") / "forecast.json"
    description = json.loads(path.read_text())
    path.write_text(json.dumps(description | {"settings": description["settings"] | damage}))
    with pytest.raises(gcas.InputError, match="--save-models"):
        gcas.load_forecaster(path.parent)
