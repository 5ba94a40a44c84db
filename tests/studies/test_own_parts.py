import html
import importlib
import json
import re
import shlex
import sys
import time

import pytest

import gcas
from gcas.core import registry
from gcas.studies import parts
from gcas.studies.arm_names import arm_keys
from gcas.studies.cases import arms_of


def first_command(results):
    return shlex.split(html.unescape(re.search(r"<code>(.*?)</code>", results._repr_html_())[1]))


def forget(folder):
    """As in a new terminal, where nothing is registered or imported."""
    registry.registered.clear()
    sys.path.remove(str(folder))
    del sys.modules["arc"], sys.modules["arc_settings"]


def test_a_predictor_redefined_in_a_notebook_is_refused(brief, run, register, arc):
    def define(source):
        exec(source, cell := {"__name__": "__main__"})
        register("mine", cell["Arc"])

    source, study = (arc / "arc.py").read_text(), brief | {"predictors": ["mine"], "runs": 1}
    define(source)
    assert "gcas.simulate(gcas.case_scenarios(" in run(study)._repr_html_()
    define(source)
    assert run(study | {"runs": 2}).summary["cases"] == 2
    define(source.replace("20, 20", "25, 20"))
    with pytest.raises(gcas.InputError, match="the behaviour of the predictor mine"):
        run(study | {"runs": 3})


def test_a_predictor_whose_helper_was_edited_is_refused(brief, run, register, arc):
    register("mine", importlib.import_module("arc").Arc)
    run(brief | {"predictors": ["mine"], "runs": 1})
    (arc / "arc_settings.py").write_text("PULL_MPS2 = 34.5\n")
    importlib.reload(sys.modules["arc_settings"])
    with pytest.raises(gcas.InputError, match="the behaviour of the predictor mine"):
        run(brief | {"predictors": ["mine"], "runs": 2})


def test_a_run_that_hangs_becomes_an_error_row(brief, run, register, arc):
    class Hanging(importlib.import_module("arc").Arc):
        def predict(self, situation):
            while situation.state.altitude_msl_m > 7000:
                time.sleep(0.01)
            return super().predict(situation)

    register("mine", Hanging)
    gcas.simulate(gcas.load_scenario(brief["scenario"], {"gcas.predictor": "mine"}))  # Compiling takes time too.
    vary = {"start.altitude_agl_m": {"sweep": [5000, 8000, 6000]}}
    rows = run(brief | {"predictors": ["mine"], "runs": 1, "vary": vary, "time_limit_s": 1}).runs
    assert rows["outcome"].tolist() == ["no_impact", "error", "no_impact"]
    assert "time_limit_s" in rows["error"][1]
    assert not any(frame.f_code is Hanging.predict.__code__ for frame in sys._current_frames().values())


def test_the_command_on_a_studys_page_flies_one_arm_with_the_users_predictor(dive, run, command, arc, monkeypatch):
    gcas.register_predictor("my arc", importlib.import_module("arc").Arc)
    result = run(
        {"scenario": dive, "runs": 1, "predictors": ["altitude-floor", "my arc"], "set": {"gcas.floor_m": 480}}
    )
    words = first_command(result)
    forget(arc)
    monkeypatch.chdir(result.folder)
    (replayed,) = json.loads(command(*words[1:], "--json").stdout)["runs"]
    assert (replayed["predictor"], replayed["differs"]) == ("my arc", {})
    assert replayed["min_clearance_m"] == result.runs["min_clearance_m"].min()


def test_a_comparison_marks_an_uncalibrated_arm_and_its_command_finds_it(dive, command, arc, tmp_path, monkeypatch):
    registry.register_import_path("predictor", "arc:Arc")
    compared = gcas.compare(dive, ["arc:Arc", "kinematic"])
    arms = compared.summary["predictors"]
    assert [(arm["calibrated"], arm["bound_scale"]) for arm in arms.values()] == [(False, 1), (True, 1)]
    page = html.unescape(compared._repr_html_())
    assert "The error bound of arc:Arc is not calibrated" in page
    compared.save(tmp_path / "out")
    forget(arc)
    monkeypatch.chdir(tmp_path / "out")
    assert gcas.load_comparison(".").summary == compared.summary
    words = shlex.split(re.search(r"gcas (run scenario.toml --set gcas.predictor=arc.*?)</code>", page)[1])
    assert json.loads(command(*words, "--json").stdout)["min_clearance_m"] == arms["arc:Arc"]["min_clearance_m"]


def test_what_a_part_prints_stays_out_of_the_json(dive, command, arc, tmp_path):
    (arc / "arc_settings.py").write_text("print('loading'); PULL_MPS2 = 35\n")
    settings = ["--set=duration_s=0.2", "--set=gcas.predictor=mine", "--part=predictor.mine=arc:Arc"]
    ran = command("run", "loop", "--json", *settings, "--out", tmp_path / "out")
    assert (json.loads(ran.stdout)["predictor"], "loading" in ran.stderr) == ("mine", True)


def test_a_predictors_arm_keeps_the_users_trigger_unless_that_has_an_arm_of_its_own(command):
    gcas.register_trigger("late", lambda profile: None)
    assert arm_keys("late") == {"gcas.trigger": "late"}
    assert arm_keys("cla", "late", ["cla", "lstm"])["gcas.trigger"] == "late"
    assert arm_keys("cla", "late", ["cla", "late"])["gcas.trigger"] == "recovery"
    assert arm_keys("cla", "Altitude floor")["gcas.trigger"] == "recovery"


@pytest.mark.parametrize("written", ["arc:Arc", "wing.mine=arc:Arc", "predictor.mine=nowhere/absent:Arc"])
def test_a_part_that_is_miswritten_gets_a_message(command, written):
    with pytest.raises(gcas.InputError, match="--part"):
        command("study", "standard_encounters", "--part", written)


def test_no_row_is_named_for_a_trigger_that_did_not_fly(brief):
    study = brief | {"vary": {"gcas.trigger": {"choice": ["recovery", "altitude-floor"]}}}
    assert [arm.predictor for arm in arms_of(gcas.load_study(study))] == ["kinematic"]
    with pytest.raises(gcas.InputError, match="Keep one"):
        gcas.load_study(study | {"predictors": ["time-to-impact"]})


@pytest.mark.parametrize(("model", "airspeed_kcas"), [("f16", 400), ("c172p", 100), ("737", 250)])
def test_the_flights_that_fingerprint_a_part_can_be_flown_and_call_on_it(brief, register, arc, model, airspeed_kcas):
    register("mine", importlib.import_module("arc").Arc)
    keys = {"aircraft.model": model, "start.airspeed_kcas": airspeed_kcas, "gcas.predictor": "mine"}
    scenario = gcas.load_scenario(brief["scenario"], keys)
    _, *dives = parts._probes(scenario, registry.PartName("predictor", "mine"))
    assert len({parts._observe(*dive, scenario) for dive in dives}) == len(dives) == 2
    assert gcas.simulate(gcas.load_scenario(scenario, dives[0][0])).flyups
