"""What every predictor owes the loop, checked against recoveries flown in JSBSim."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import gcas
from gcas.core import bundled, registry
from gcas.core.state import cycle_at
from gcas.learning.calibration import COVERAGE
from gcas.learning.flights import fly_batch
from gcas.learning.samples import sense_flights
from gcas.learning.scoring import coverage, lowest_point_errors
from gcas.simulation.rollout import offsets_m
from gcas.system.prediction.catalogue import BUILT_IN, make_predictor
from gcas.system.prediction.plugin import retimed_m

EXAMPLE = re.search(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/own-predictor.md").read_text(), re.S)[1]
DIVE = {"start__flight_path_deg": -35, "start__bank_deg": 70, "start__altitude_agl_m": 1700, "duration_s": 16}


@pytest.fixture
def plug_in(monkeypatch):
    return lambda factory: monkeypatch.setitem(registry.registered, registry.PartName("predictor", "mine"), factory)


@pytest.fixture(scope="module")
def cases(f16):
    return sense_flights(fly_batch(f16, (99,), 120), 0.0, 0)


def example_class():
    namespace = {}
    exec(EXAMPLE, namespace)
    return namespace["Arc"]


@pytest.mark.parametrize("name", [*BUILT_IN, "mine"])
def test_every_predictor_saves_a_dive_within_its_own_bound(over_flat, plug_in, name):
    plug_in(example_class())
    result = gcas.simulate(over_flat(**DIVE, gcas__predictor=name, wind__speed_kt=30))
    flyup = result.flyups[0]
    times_s, _, below_m, aside_m, fallback = flyup.prediction
    assert (result.summary["outcome"], fallback, times_s[0]) == ("no_impact", False, 0)
    assert times_s[-1] >= 15
    assert np.all(np.diff([below_m, aside_m]) >= 0)
    states = [cycle.state for cycle in result.cycles[cycle_at(flyup.start_s) : cycle_at(flyup.end_s)]]
    flown_m = offsets_m(states[0], states)
    if name != "mine":
        lowest_s = flown_m[:, 2].argmin() / 10
        error_m = flown_m[round(10 * lowest_s)] - retimed_m(flyup.prediction, np.array([lowest_s]))[0]
        assert -error_m[2] <= np.interp(lowest_s, times_s, below_m)
        assert np.hypot(*error_m[:2]) <= np.interp(lowest_s, times_s, aside_m)


def test_on_fresh_flights_the_default_network_beats_the_point_mass_and_both_bounds_hold(f16, cases):
    dives, typical_m = (
        [case for case in cases if not (case.air or case.mismatched) and case.situation.state.down_mps > 40],
        {},
    )
    for name in ("kinematic", "c-cla"):
        predict = make_predictor(name, "f16", f16).predict
        held = coverage(cases, [predict(case.situation) for case in cases], COVERAGE)
        assert min(side["p_value"] for side in held.values()) > 0.01
        # In so few flights one bad one would decide an RMS.
        errors_m = [lowest_point_errors([case], [predict(case.situation)]).get("lowest_rms_m") for case in dives]
        typical_m[name] = np.median([error_m for error_m in errors_m if error_m is not None])
    assert typical_m["c-cla"] < min(3, typical_m["kinematic"])


def test_outside_its_range_a_network_yields_and_the_result_says_so(over_flat):
    summary = gcas.simulate(over_flat(**DIVE, sensors__latency_s=0.8)).summary
    assert summary["outcome"] == "no_impact"
    assert summary["fallback_share"] > 0.95


def test_a_history_with_a_gap_yields_to_the_point_mass(f16, cases):
    situation = cases[0].situation
    history = situation.history.copy()
    history["alpha_rad"][3] = np.nan
    prediction = make_predictor("c-cla", "f16", f16).predict(situation._replace(history=history))
    assert prediction.fallback
    assert np.array_equal(prediction.path_m, make_predictor("kinematic", "f16", f16).predict(situation).path_m)


@pytest.mark.parametrize("load_factor_g", [3, 7])
def test_one_network_serves_other_pulls(over_flat, load_factor_g):
    keys = DIVE | {"start__altitude_agl_m": 2500, "duration_s": 25}
    result = gcas.simulate(over_flat(**keys, gcas__load_factor_g=load_factor_g))
    assert (result.summary["outcome"], result.summary["fallback_share"] < 0.02) == ("no_impact", True)
    pulled_g = result.cycles[cycle_at(result.flyups[0].start_s + 3)].state.load_factor_g
    assert pulled_g == pytest.approx(load_factor_g, abs=0.3)


@pytest.mark.parametrize(
    ("times_s", "start_m", "words"),
    [
        ([0, np.nan, 10], 0, "finite, rising times_s"),
        ([0, 5, np.inf], 0, "finite, rising times_s"),
        ([0, 10, 5], 0, "finite, rising times_s"),
        ([0, 5, 5], 0, "finite, rising times_s"),
        ([1, 5, 10], 0, "finite, rising times_s"),
        ([0, 5000, 10000], 0, "in seconds"),
        ([0, 5, 10], 1700, "starts 1,700 m from the aircraft"),
    ],
)
def test_bad_times_or_a_path_that_starts_elsewhere_are_a_clear_error(over_flat, plug_in, times_s, start_m, words):
    answer = gcas.Prediction(times_s, [[0, 0, start_m], [900, 0, 0], [1800, 0, 200]], 5, 5)
    plug_in(lambda profile: SimpleNamespace(predict=lambda situation: answer))
    with pytest.raises(gcas.InputError, match=f"'mine'.*{words}"):
        gcas.simulate(over_flat(**DIVE, gcas__predictor="mine"))


def test_a_plug_in_that_answers_nan_yields_and_one_of_the_wrong_shape_is_refused(over_flat, plug_in):
    def answering(path_m):
        class Fixed:
            def predict(self, situation):
                return gcas.Prediction([0, 1, 2], path_m, 1, 1)

        plug_in(lambda profile: Fixed())
        return gcas.simulate(over_flat(**DIVE, gcas__predictor="mine")).summary

    summary = answering(np.full((3, 3), np.nan))
    assert (summary["outcome"], summary["fallback_share"]) == ("no_impact", 1)
    with pytest.raises(gcas.InputError, match="row of north, east and up"):
        answering(np.zeros((3, 2)))


def test_an_import_path_works_from_the_command_line_and_never_from_a_file(tmp_path):
    (tmp_path / "arc.py").write_text(EXAMPLE + "\nopen('imported', 'w').close()\n")
    command = [Path(sys.executable).with_name("gcas"), "run", "--json", "--out", "out"]
    typed = subprocess.run(
        [*command, "loop", "--set", "gcas.predictor=arc:Arc", "--set", "duration_s=1"],
        cwd=tmp_path,
        capture_output=True,
    )
    assert json.loads(typed.stdout)["predictor"] == "arc:Arc"
    (tmp_path / "imported").unlink()
    filed = subprocess.run([*command, "out/scenario.toml"], cwd=tmp_path, capture_output=True, text=True)
    assert (filed.returncode, (tmp_path / "imported").exists()) == (2, False)
    assert "a file may not run code" in filed.stderr


def test_an_installed_entry_point_is_found(over_flat, tmp_path, monkeypatch):
    (tmp_path / "installed_arc.py").write_text(EXAMPLE)
    (metadata := tmp_path / "arc-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: arc\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[gcas.predictors]\narc = installed_arc:Arc\n")
    monkeypatch.syspath_prepend(tmp_path)
    result = gcas.simulate(over_flat(duration_s=0.1, gcas__predictor="arc"))
    assert len(result.cycles[0].verdict.prediction.times_s) == 61


@pytest.mark.parametrize("damaged", ["network.tflite", "bounds.json", "model.json"])
def test_a_damaged_model_is_refused(over_flat, tmp_path, damaged):
    folder = shutil.copytree(bundled.AIRCRAFT / "f16" / "bp", tmp_path / "model")
    (folder / damaged).write_bytes((folder / damaged).read_bytes()[:300])
    with pytest.raises(gcas.InputError, match="Train it again"):
        gcas.simulate(over_flat(gcas__predictor=str(folder)))


def test_the_shipped_models_weigh_under_10_mb():
    assert sum(path.stat().st_size for path in bundled.AIRCRAFT.rglob("*")) < 10e6
