"""What earlier releases wrote still opens."""

import json
import shutil
from pathlib import Path

import pytest

import gcas
from gcas.system.prediction.model import load_model

HERE = Path(__file__).parent


def test_a_scenario_keeps_its_whole_bound_and_flies_as_the_bundled_one_that_it_was():
    stored, bundled = gcas.simulate(HERE / "loop-0.1.0.toml"), gcas.simulate("loop")
    assert (stored.scenario.gcas.bound_scale, stored.summary["outcome"]) == (1, "no_impact")
    assert stored.flyups[0].start_s == bundled.flyups[0].start_s


@pytest.mark.parametrize(("aircraft", "stored"), [("t38", "t38-0.1.0/kinematic"), ("f16", "f16-0.2.0/bp")])
def test_a_model_for_an_earlier_law_opens_and_flying_it_is_refused_with_the_cure(over_flat, aircraft, stored):
    model = load_model(HERE / stored)
    assert model.point_mass == json.loads((HERE / stored / "model.json").read_text())["point_mass"]
    with pytest.raises(gcas.InputError, match=f"gcas train --again .*{model.name}.* --aircraft {aircraft}"):
        gcas.simulate(over_flat(aircraft__model=aircraft, gcas__predictor=str(HERE / stored)))


@pytest.fixture
def results(tmp_path):
    return shutil.copytree(HERE / "results-0.2.0", tmp_path / "results")


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize(
    ("name", "load", "words"),
    [
        ("study", gcas.load_study_result, "Protection is 100.0% at best and 0.0% at worst"),
        ("comparison", gcas.load_comparison, "No impact in 1 of 1 runs"),
        ("rare", gcas.load_rare_result, "within 82 m of the ground is 3.2e-02"),
    ],
)
def test_results_open_with_every_stored_value_and_show_their_page(results, name, load, words):
    loaded = load(results / name)
    assert holds(loaded.summary, json.loads((results / name / "summary.json").read_text()))
    assert words in loaded._repr_html_()


def test_the_tables_and_scenarios_of_results_open(results):
    study, compared = gcas.load_study_result(results / "study"), gcas.load_comparison(results / "comparison")
    assert (len(study.runs), set(study.paths["case"]), study.study.runs) == (4, {0, 1}, 2)
    assert study.summary["results"][1]["losses_by_cause"] == {"not diagnosed": 2}
    assert set(compared.trajectories["predictor"]) == {"kinematic", "system off"}
    assert (len(compared.recoveries) > 0, compared.scenario.title) == (True, "A dive")
    failure = gcas.load_rare_result(results / "rare").summary["results"][0]["failures"][0]
    replayed = gcas.simulate(results / "rare" / failure["scenario"]).summary
    assert replayed["min_clearance_m"] == pytest.approx(failure["min_clearance_m"], abs=0.1)


def test_a_finished_study_is_shown_and_judged_but_not_extended(results, capsys):
    folder, rows = results / "study", (results / "study" / "runs.parquet").read_bytes()
    judged = gcas.run_study(gcas.load_study(folder, {"require.protection": 0.9}), folder, workers=0).summary
    assert [requirement["status"] for requirement in judged["requirements"]] == ["not yet shown", "failed"]
    assert "another version of gcas" in capsys.readouterr().err
    with pytest.raises(gcas.InputError, match="What it holds is kept"):
        gcas.run_study(gcas.load_study(folder, {"runs": 3}), folder, workers=0)
    assert (folder / "runs.parquet").read_bytes() == rows


def test_a_finished_search_is_shown(results):
    summary = gcas.estimate_rare_failures(results / "rare", results / "rare", workers=0).summary
    assert summary["results"][0]["runs"] == 95
