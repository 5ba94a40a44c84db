import json
from importlib.util import find_spec

import numpy as np
import pytest

import gcas
from gcas.learning import training
from gcas.learning.problem import Problem, Recipe
from gcas.system.prediction.inference import Network

needs_tensorflow = pytest.mark.skipif(not find_spec("tensorflow"), reason="needs the train extra")


def test_without_tensorflow_training_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setattr("gcas.learning.availability.find_spec", lambda name: None)
    with pytest.raises(gcas.InputError, match=r"pip install .*\[train\]"):
        training.train(out=tmp_path)


@needs_tensorflow
@pytest.mark.parametrize("name", ["cla", "sine-ssa-bp"])
def test_an_exported_network_has_learnt_a_known_function_in_its_own_units(name):
    from gcas.learning.fitting import fit_network

    x = np.random.default_rng(0).normal(100, 20, (900, 4, 3)).astype(np.float32)
    y = np.column_stack([3 * x[:, -1, 0] - x[:, -1, 1], 500 + x[:, -1, 2] / 10])
    recipe = Recipe(
        units=8, filters=8, dense_units=(16,), epochs=25, batch=32, learning_rate=0.01, hidden_units=4, iterations=15
    )
    network = Network(
        fit_network(name, Problem(x[:700], y[:700], x[700:800], y[700:800], np.ones(2, np.float32)), recipe).network
    )
    assert np.all(np.std([network(window) for window in x[800:]] - y[800:], axis=0) < 0.15 * y.std(axis=0))


@needs_tensorflow
def test_a_model_trained_for_another_g_flies_and_its_training_resumes(over_flat, tmp_path):
    request = {"predictors": ["c-cla"], "out": tmp_path, "flights": 100, "epochs": 2, "load_factor_g": 4, "workers": 1}
    scores = training.train(**request)
    kept = {path: path.stat().st_mtime_ns for path in (tmp_path / ".work").rglob("*.*")}
    (tmp_path / "c-cla" / "model.json").unlink()
    assert training.train(**request) == scores
    assert {path: path.stat().st_mtime_ns for path in kept} == kept

    assert json.loads((tmp_path / "c-cla" / "model.json").read_text())["trained_for"]["load_factor_g"] == 4
    assert {"card.md", "training.png"} < {path.name for path in (tmp_path / "c-cla").iterdir()}
    keys = {"gcas__predictor": str(tmp_path / "c-cla"), "start__flight_path_deg": -25, "start__altitude_agl_m": 1500}
    assert gcas.simulate(over_flat(**keys, gcas__load_factor_g=4)).summary["peak_load_factor_g"] == pytest.approx(
        4, abs=0.4
    )
    with pytest.raises(gcas.InputError, match="trained for load_factor_g = 4"):
        gcas.simulate(over_flat(**keys))
