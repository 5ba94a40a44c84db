import re
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import gcas
from gcas.core.profile import load_profile
from gcas.learning import card, training
from gcas.learning.problem import Problem, Recipe
from gcas.learning.recovery_data import RecoveryData
from gcas.system.prediction.inference import Network
from gcas.system.prediction.model import load_model

STORED = Path(__file__).parents[1] / "stored"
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
def test_a_model_of_an_earlier_release_is_trained_again_from_its_card_and_then_flies(work, over_flat, tmp_path):
    shutil.copytree(work, tmp_path / ".work")
    folder = shutil.copytree(STORED / "f16-0.2.0" / "bp", tmp_path / "mine")
    text = (folder / "card.md").read_text().replace("50,000", "100").replace("seed 0", "seed 7")
    (folder / "card.md").write_text(text)
    scores = gcas.train_again(folder, workers=1)
    settings = load_model(folder).settings
    assert (settings["flights"], settings["recipe"]["seed"]) == (100, 7)
    assert [path.read_text() for path in tmp_path.glob(".work/replaced/*/card.md")] == [text]
    dive = over_flat(gcas__predictor=str(folder), start__flight_path_deg=-25, start__altitude_agl_m=1500)
    assert gcas.simulate(dive).summary["outcome"] == "no_impact"

    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob(".work/*/from-100/*")}
    assert gcas.train_again(folder, workers=1) == scores
    assert {path: path.stat().st_mtime_ns for path in kept} == kept


def test_a_card_claims_a_search_only_for_the_flights_that_it_was_run_on(tmp_path):
    data, borrowed = RecoveryData(load_profile("t38"), 100, tmp_path), training.stored_tuning("t38")
    assert re.fullmatch("No search was run for this model.* flights of the F-16.", card._origin(data, borrowed))
    assert "were chosen by a search" in card._origin(data, borrowed | {"data": data.identity})


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"task": "forecast"}, "Did you mean 'track-forecast'"),
        ({"horizon_s": 30}, "'recovery' has no use for horizon_s"),
        ({"task": "track-forecast"}, "--track: name"),
        ({"predictors": ["oracle"]}, "needs no training"),
        ({"predictors": "c-cla"}, "as lists"),
        ({"predictors": {"../gru": print}}, "letters, digits and hyphens"),
        ({"predictors": ["kinematic"], "flights": 5}, "--flights must be from 100"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused_before_anything_is_written(tmp_path, request_, words):
    with pytest.raises(gcas.InputError, match=words):
        gcas.train(out=tmp_path, **request_)
    assert not list(tmp_path.iterdir())


def test_a_model_is_never_replaced_by_one_for_another_task(tmp_path):
    folder = shutil.copytree(STORED / "f16-0.2.0" / "bp", tmp_path / "bp")
    with pytest.raises(gcas.InputError, match="holds a model for the task 'recovery'"):
        gcas.load_forecaster(STORED / "forecast-0.1.0" / "bp").save(folder)
    with pytest.raises(gcas.InputError, match="holds a model for the task 'recovery'"):
        gcas.calibrate("kinematic", folder)
    # Earlier releases could leave both in one folder.
    shutil.copytree(STORED / "forecast-0.1.0" / "bp", folder, dirs_exist_ok=True)
    assert load_model(folder).network != gcas.load_forecaster(folder).model.network
