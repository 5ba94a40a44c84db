"""A user's own model gets what a shipped one gets. The guide's examples run here, on the smallest data set."""

import json
import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import gcas
from gcas.cli.app import app
from gcas.system.prediction.inference import Network
from gcas.system.prediction.model import load_model

DOCS = Path(__file__).parents[2] / "docs"
KERAS, LINEAR = re.findall(r"```python\n(.*?)```", (DOCS / "training.md").read_text(), re.S)
DIVE = {"start__flight_path_deg": -35, "start__bank_deg": 70, "start__altitude_agl_m": 2000, "duration_s": 18}
RECKLESS = """
import numpy as np
import gcas

class Reckless:
    '''It supposes that any descent can be ended at 12 g, at once.'''
    pull_mps2 = 120
    def __init__(self, profile):
        self.times_s = np.linspace(0, 15, 31)
    def predict(self, situation):
        state, t = situation.state, self.times_s
        sinking_s = np.minimum(t, max(state.down_mps, 0) / self.pull_mps2)
        up_m = -state.down_mps * sinking_s + self.pull_mps2 * sinking_s**2 / 2 + 40 * (t - sinking_s)
        return gcas.Prediction(t, np.column_stack([state.north_mps * t, state.east_mps * t, up_m]), 0, 0)

class Other(Reckless):
    pass
"""


def run_small(example, work, folder, monkeypatch):
    shutil.copytree(work, folder / "models" / ".work")
    monkeypatch.chdir(folder)
    small = example.replace("=7200", "=100").replace("epochs=30", "epochs=3, workers=1").replace("ions=24", "ions=1")
    exec(small, namespace := {})
    return namespace


@pytest.mark.skipif(not find_spec("tensorflow"), reason="needs the train extra")
def test_a_keras_architecture_is_searched_and_flies_alike_as_a_model_and_as_a_calibrated_plug_in(
    work, tmp_path, monkeypatch, over_flat, capsys
):
    run_small(KERAS, work, tmp_path, monkeypatch)
    assert capsys.readouterr().out.endswith("no_impact\n")
    assert "Optimizer, on this aircraft's flights" in Path("models/gru/card.md").read_text()

    alone = shutil.copytree("models/gru", tmp_path / "alone" / "gru")  # so that both fall back on the same point mass
    network = Network(load_model(alone).network)
    gcas.register_predictor("same", gcas.recovery_examples(flights=100, work=work).predictor(network))
    gcas.calibrate("same", "same", flights=100, work=work)
    assert np.allclose(load_model(tmp_path / "same").bounds.quantiles, load_model(alone).bounds.quantiles)
    as_model = gcas.simulate(over_flat(**DIVE, gcas__predictor=str(alone)))
    plugged_in = gcas.simulate(over_flat(**DIVE, gcas__predictor="same", gcas__calibration="./same"))
    assert not as_model.flyups[0].prediction.fallback
    assert np.array_equal(as_model.trajectory["altitude_msl_m"], plugged_in.trajectory["altitude_msl_m"])


def test_a_model_from_another_library_learns_from_named_features_and_is_calibrated(work, tmp_path, monkeypatch, capsys):
    examples = run_small(LINEAR, work, tmp_path, monkeypatch)["examples"]
    assert capsys.readouterr().out.endswith("no_impact\n")
    sets = examples.training, examples.validation, examples.calibration, examples.test
    speeds = [set(some.features[:, -1, examples.feature_names.index("speed")]) for some in sets]
    assert len(set.union(*speeds)) == sum(map(len, speeds))
    assert 30 < min(set.union(*speeds)) < max(set.union(*speeds)) < 700


@pytest.fixture
def calibrated(work, tmp_path, monkeypatch):
    (tmp_path / "reckless.py").write_text(RECKLESS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    words = ["calibrate", "reckless:Reckless", "--flights", "100", "--work", str(work), "--out", "bound", "--json"]
    assert json.loads(CliRunner().invoke(app, words, catch_exceptions=False).stdout)["bound"]["below"]["stated"] == 0.9
    yield sys.modules["reckless"]
    del sys.modules["reckless"]


def test_a_reckless_predictor_loses_a_dive_until_it_is_calibrated(calibrated, over_flat):
    gcas.register_predictor("mine", calibrated.Reckless)
    assert gcas.simulate(over_flat(**DIVE, gcas__predictor="mine")).summary["outcome"] == "impact"
    summary = gcas.simulate(over_flat(**DIVE, gcas__predictor="mine", gcas__calibration="./bound")).summary
    assert (summary["outcome"], summary["fallback_share"] < 0.5) == ("no_impact", True)


def test_a_calibration_is_refused_for_another_predictor_or_aircraft_and_after_an_edit(calibrated, over_flat):
    def fly(**keys):
        return gcas.simulate(
            over_flat(**{"gcas__predictor": "reckless:Reckless", "gcas__calibration": "./bound"} | keys)
        )

    gcas.register_predictor("other", calibrated.Other)
    with pytest.raises(gcas.InputError, match="made for 'reckless:Reckless', not for 'other'"):
        fly(gcas__predictor="other")
    with pytest.raises(gcas.InputError, match="not a calibration for this aircraft"):
        fly(aircraft__model="t38")
    with pytest.raises(gcas.InputError, match="holds a calibration, not a predictor"):
        fly(gcas__predictor="./bound")
    calibrated.Reckless.pull_mps2 = 150
    with pytest.raises(gcas.InputError, match="no longer answers as it did"):
        fly()


def test_a_predictor_that_never_answers_cannot_be_calibrated(work, tmp_path):
    examples = gcas.recovery_examples(flights=100, work=work)
    gcas.register_predictor("mute", examples.predictor(lambda _: np.full(90, np.nan)))
    with pytest.raises(gcas.InputError, match="in only 0% of the flights"):
        gcas.calibrate("mute", tmp_path, flights=100, work=work)
