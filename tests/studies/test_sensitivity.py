import json

import pytest
import tomli_w

import gcas
from gcas.studies.cases import arms_of, draw_case, scenario_of
from gcas.studies.sensitivity import FACTORS, measure_sensitivity, study_of_factor


def test_an_untold_bias_loses_the_aircraft_once_it_passes_the_height_to_spare(dive, command, tmp_path):
    """The floor is 30 m, and a descent this shallow is stopped within 10."""
    dive["start"] |= {"altitude_agl_m": 45, "flight_path_deg": -2}
    dive |= {"duration_s": 8, "gcas": {"trigger": "altitude-floor", "floor_m": 30}}
    (file := tmp_path / "study.toml").write_text(tomli_w.dumps({"scenario": dive}))
    ran = command("sensitivity", file, "--factors", "altitude_bias", "--runs", 1, "--out", tmp_path / "out", "--json")
    lost = {point["size"]: point["lost"]["rate"] for point in json.loads(ran.stdout)["results"]}
    assert lost == {0: 0, 10: 0, 20: 0, 40: 1, 80: 1}
    assert command("report", tmp_path / "out").exit_code == 0
    assert {"summary.json", "sensitivity.png", "report.html"} < {path.name for path in (tmp_path / "out").iterdir()}


def test_each_factor_reaches_the_scenario_and_keeps_the_faults_that_were_there(dive):
    own = {"kind": "thrust_loss", "share": 0.1}
    study = gcas.load_study({"scenario": dive | {"faults": [own]}, "vary": {"faults.0.start_s": {"uniform": [3, 4]}}})
    for factor in FACTORS.values():
        swept = study_of_factor(study, factor)
        scenario = scenario_of(swept, draw_case(swept, 0), arms_of(swept)[-1])
        table = {"faults": scenario.faults[-1], "mismatch": scenario.mismatch}.get(factor.key.split(".")[0])
        assert getattr(table or scenario.sensors.dropouts[0], factor.key.split(".")[-1]) == factor.sizes[-1]
        assert (scenario.faults[0].share, 3 < scenario.faults[0].start_s < 4) == (0.1, True)


def test_an_unknown_factor_or_another_sweep_is_refused(tmp_path):
    with pytest.raises(gcas.InputError, match=r"none named 'dropot'.*dropout"):
        measure_sensitivity("standard_encounters", tmp_path, factors=["dropot"])
    with pytest.raises(gcas.InputError, match="only sweep"):
        measure_sensitivity("loop_wind_noise", tmp_path)
