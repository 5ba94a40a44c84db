import json
import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from typer.testing import CliRunner

import gcas
from gcas.cli.app import app
from gcas.studies import runner
from gcas.studies.workers import Workers

DIVE = """
title = '[red]A $\\frac dive'
duration_s = 6
terrain.source = "flat"
gcas.predictor = "kinematic"
start = { latitude_deg = 10, longitude_deg = 20, altitude_agl_m = 500, airspeed_kcas = 400, flight_path_deg = -30 }
"""
STUDY = """
title = '[red]A $\\frac study'
scenario = "dive.toml"
runs = 1
[vary]
"wind.speed_kt" = { uniform = [0, 40] }
"wind.noise_sigma_mps" = { sweep = [0, 2] }
"""


@pytest.fixture
def invoke(tmp_path, monkeypatch):
    (tmp_path / "dive.toml").write_text(DIVE)
    (tmp_path / "noise.toml").write_text(STUDY)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(runner, "local_workers", lambda *_: Workers())
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout


def test_a_study_is_compared_drawn_and_replayed(invoke, tmp_path):
    summary = json.loads(invoke("compare noise.toml --predictors Kinematic --seed 5 --out out --json"))
    runs = pd.read_parquet("out/runs.parquet")
    assert summary == json.loads((tmp_path / "out/summary.json").read_text())
    assert [entry["reaction_time_s"]["median"] for entry in summary["results"]] == runs["reaction_time_s"].tolist()
    assert all(entry["cost_per_call_us"] > 0 for entry in summary["results"])
    assert {"protection", "distributions", "paths", "accuracy"} <= {file.stem for file in tmp_path.glob("out/*.png")}

    (replayed,) = json.loads(invoke("study out --case 0 --set wind.noise_sigma_mps=2 --json"))["runs"]
    assert replayed["min_clearance_m"] == runs["min_clearance_m"][1]
    assert (tmp_path / replayed["folder"] / "trajectory.csv").exists()


def test_a_scenario_is_compared_in_a_table(invoke, tmp_path):
    lines = invoke(
        "compare dive.toml --predictors kinematic,altitude-floor --set gcas.floor_m=5 --out out"
    ).splitlines()
    assert lines[0] == "[red]A $\\frac dive"
    rows = [line.split()[:2] for line in lines]
    assert all(row in rows for row in (["kinematic", "no"], ["altitude-floor", "impact"], ["system", "off"]))
    assert {file.stem for file in tmp_path.glob("out/*.png")} == {"flights", "errors", "accuracy"}


def test_the_study_schema_describes_the_distributions(invoke):
    schema = json.loads(invoke("schema --study"))
    assert {"runs", "vary", "set"} <= set(schema["properties"])
    assert {"uniform", "normal", "choice", "sweep"} <= set(schema["$defs"]["Variation"]["properties"])


@pytest.mark.skipif(os.name != "posix", reason="kills with a signal")
def test_a_killed_study_leaves_no_workers_and_resumes(invoke, tmp_path):
    settings = {"duration_s": 0.2, "start.altitude_agl_m": 5000, "wind.noise_sigma_mps": 1}
    command = [sys.executable, "-c", "from gcas.cli.app import main; main()", "study", "noise.toml", "--workers", "1"]
    command += ["--runs", "99999", "--out", "out", *(f"--set={key}={value}" for key, value in settings.items())]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(tmp_path.glob("out/parts/0*.parquet")):
            time.sleep(0.05)
        process.send_signal(signal.SIGKILL)
        process.communicate(timeout=60)  # The pipe closes only when the workers have gone too.
    stored = pd.read_parquet("out/parts")
    runs = gcas.run_study(gcas.load_study("noise.toml", settings | {"runs": len(stored) + 2}), "out").runs
    assert runs["case"].tolist() == list(range(len(stored) + 2))
    pd.testing.assert_frame_equal(runs[: len(stored)], stored)
