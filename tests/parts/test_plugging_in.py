"""The manual's pilot, trigger, predictor and recovery law, by each route and in each kind of job."""

import json
import sys

import pandas as pd
import pytest
from typer.testing import CliRunner

import gcas
from gcas.cli.app import app
from gcas.cli.terminal import print_json
from gcas.core import registry
from gcas.scenario.files import scenario_toml
from gcas.studies.workers import Workers

NAMES = {"pilot": "weave", "trigger": "sink", "recovery": "blended", "predictor": "arc"}
ARMS = ["arc", "sink"]


def path_of(factory):
    return f"{factory.__module__}:{factory.__name__}"


def flown(summary):
    return {key: summary[key] for key in ("min_clearance_m", "peak_load_factor_g")}


@pytest.fixture
def command(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("gcas.reporting.run.files._draw", lambda *_: None)

    def run(*words):
        return json.loads(CliRunner().invoke(app, [*map(str, words), "--json"], catch_exceptions=False).stdout)

    return run


@pytest.fixture
def registered(examples):
    for kind, factory in examples.items():
        getattr(gcas, f"register_{kind}")(NAMES[kind], factory)


@pytest.fixture
def installed(examples, tmp_path, monkeypatch):
    (package := tmp_path / "site" / "my_parts-1.0.dist-info").mkdir(parents=True)
    (package / "METADATA").write_text("Name: my-parts\nVersion: 1.0\n")
    groups = {"pilot": "pilots", "trigger": "triggers", "recovery": "recoveries", "predictor": "predictors"}
    lines = [f"[gcas.{groups[kind]}]\n{NAMES[kind]} = {path_of(factory)}\n" for kind, factory in examples.items()]
    (package / "entry_points.txt").write_text("".join(lines))
    monkeypatch.syspath_prepend(package.parent)


@pytest.fixture(params=["registered", "installed"])
def mine(request, dive):
    """A scenario with the user's pilot and law."""
    request.getfixturevalue(request.param)
    return dive(pilot=[{"fly": "weave"}], gcas__recovery="blended", start__altitude_agl_m=600, duration_s=7)


@pytest.fixture
def study(mine):
    return {"scenario": mine, "runs": 2, "predictors": ARMS, "vary": {"start.airspeed_kcas": {"uniform": [400, 420]}}}


def test_a_comparison_flies_each_part_and_names_it(mine):
    summary = gcas.compare(mine, ARMS).summary
    assert {part["kind"]: part["name"] for part in summary["own_parts"]} == NAMES
    for kind in ("predictor", "trigger"):
        alone = gcas.simulate(gcas.load_scenario(mine, {f"gcas.{kind}": NAMES[kind]})).summary
        assert (alone[kind], alone["recovery"], alone["pilots"]) == (NAMES[kind], "blended", ["weave"])
        assert (alone["predictor"] is None) == (kind == "trigger")
        assert flown(summary["predictors"][NAMES[kind]]) == flown(alone)
    changes = [{}, {"pilot.0.fly": "hold"}, {"gcas.recovery": "standard"}, {"gcas.predictor": "kinematic"}]
    arc = gcas.load_scenario(mine, {"gcas.predictor": "arc"})
    assert len({gcas.simulate(gcas.load_scenario(arc, one)).summary["min_clearance_m"] for one in changes}) == 4


@pytest.mark.parametrize("mine", ["registered"], indirect=True)
def test_a_study_gives_the_same_rows_here_and_on_a_cluster(study, tmp_path):
    distributed = pytest.importorskip("distributed")
    here = gcas.run_study(study, tmp_path / "here", workers=0)
    assert {part["kind"]: part["name"] for part in here.summary["own_parts"]} == NAMES
    assert here.runs[["predictor", "pilot_script", "saved"]].values.tolist() == [[n, "weave", True] for n in ARMS] * 2
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "processes": False}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        there = gcas.run_study(study, tmp_path / "there", scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(there.runs, here.runs, check_exact=True)


@pytest.mark.parametrize("mine", ["installed"], indirect=True)
def test_a_search_for_rare_failures_flies_them_and_its_failures_fly_again(study, tmp_path):
    brief = {"predictors": ["sink"], "duration_s": 0.5, "start.altitude_agl_m": 3000}
    brief["rare"] = {"samples": 50, "max_levels": 1, "clearance_m": 2990}
    found = gcas.estimate_rare_failures(gcas.load_study(study, brief), tmp_path, workers=0).summary
    assert {part["name"] for part in found["own_parts"]} == {"weave", "blended", "sink"}
    failure = found["results"][0]["failures"][0]
    again = gcas.simulate(tmp_path / failure["scenario"]).summary
    assert (again["trigger"], again["min_clearance_m"]) == ("sink", failure["min_clearance_m"])


@pytest.mark.parametrize("kind", NAMES)
def test_an_import_path_on_the_command_line_flies_as_the_registered_part_does(dive, examples, command, tmp_path, kind):
    (file := tmp_path / "dive.toml").write_text(scenario_toml(dive()))
    key, path = "pilot.0.fly" if kind == "pilot" else f"gcas.{kind}", path_of(examples[kind])
    summary = command("run", file, "--set", f"{key}={path}", "--out", tmp_path / "out")
    assert path in (summary["pilots"] if kind == "pilot" else [summary[kind]])
    registry.registered.clear()
    with pytest.raises(gcas.InputError, match="may not run code"):
        gcas.simulate(dive(**{key: path}))
    registry.register(kind, "mine", examples[kind])
    assert flown(summary) == flown(gcas.simulate(dive(**{key: "mine"})).summary) != flown(gcas.simulate(dive()).summary)


def test_import_paths_may_name_the_arms_and_sweeps_of_a_study(dive, examples, command, tmp_path, monkeypatch):
    monkeypatch.setattr("gcas.studies.runner.local_workers", lambda *_: Workers())
    monkeypatch.setattr("gcas.cli.study_terminal.show", lambda *_: print_json({}))
    (tmp_path / "dive.toml").write_text(scenario_toml(dive()))
    (file := tmp_path / "study.toml").write_text('scenario = "dive.toml"\nruns = 1\n')
    sweep = 'vary.gcas.recovery={sweep = ["standard", "blended:Blended"]}'
    given = ["--predictors=arc:Arc,sink:SinkRate", "--set", sweep, '--set=pilot=[{fly = "weave:Weave"}]']
    command("study", file, *given, "--out", tmp_path / "out")
    results = gcas.load_study_result(tmp_path / "out")
    assert {part["kind"]: part["name"] for part in results.summary["own_parts"]} == {
        kind: path_of(factory) for kind, factory in examples.items()
    }
    assert results.runs["saved"].tolist() == [True] * 4


def test_installed_parts_are_listed(installed, command):
    listed = command("list")
    assert listed["recoveries"] == {"standard": "", "blended": "Installed: blended:Blended"}
    assert all(name in listed[f"{kind}s"] for kind, name in NAMES.items() if kind != "recovery")


@pytest.mark.parametrize("kind", NAMES)
def test_a_part_of_the_wrong_kind_gets_a_message(dive, examples, kind):
    registry.register(kind, "mine", examples["trigger" if kind == "pilot" else "pilot"])
    with pytest.raises(gcas.InputError, match=f"The {kind} 'mine' gave a .*, which has no method"):
        gcas.simulate(dive(**{"pilot.0.fly" if kind == "pilot" else f"gcas.{kind}": "mine"}))
