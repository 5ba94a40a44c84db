import sys

import pytest
from typer.testing import CliRunner

import gcas
from gcas.cli.app import app
from gcas.core import registry
from gcas.studies import runner
from gcas.studies.workers import Workers

ARC = """
import numpy as np

import arc_settings
import gcas


class Arc:
    def __init__(self, profile):
        self.times_s = np.linspace(0, profile.recovery.look_ahead_s, 31)

    def predict(self, situation):
        state, times_s = situation.state, self.times_s
        up_m = -state.down_mps * times_s + arc_settings.PULL_MPS2 * np.maximum(times_s - 1, 0) ** 2 / 2
        path_m = np.column_stack([state.north_mps * times_s, state.east_mps * times_s, up_m])
        return gcas.Prediction(times_s, path_m, 20, 20)
"""


@pytest.fixture
def dive():
    """Hits flat ground after about 5 s with the system off."""
    start = {"latitude_deg": 10, "longitude_deg": 20, "altitude_agl_m": 500, "airspeed_kcas": 400}
    return {
        "duration_s": 6,
        "terrain": {"source": "flat"},
        "start": start | {"flight_path_deg": -30},
        "gcas": {"predictor": "kinematic"},
    }


@pytest.fixture
def brief(dive):
    """A study of safe flights that last three cycles."""
    scenario = dive | {"duration_s": 0.3, "start": dive["start"] | {"altitude_agl_m": 5000}}
    return {"scenario": scenario, "runs": 6, "seed": 3, "vary": {"start.airspeed_kcas": {"uniform": [350, 450]}}}


@pytest.fixture
def register(monkeypatch):
    """Register a predictor for one test."""
    return lambda name, factory: monkeypatch.setitem(registry.registered, registry.PartName("predictor", name), factory)


@pytest.fixture
def run(tmp_path):
    """Run a study in this process."""
    return lambda study, name="out", **options: gcas.run_study(study, tmp_path / name, **{"workers": 0} | options)


@pytest.fixture
def command(monkeypatch):
    """Run a command in this process, workers included. Parts that it registers last for one test."""
    monkeypatch.setattr(runner, "local_workers", lambda *_: Workers())
    monkeypatch.setattr(registry, "registered", dict(registry.registered))
    monkeypatch.setattr(sys, "path", list(sys.path))
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def arc(tmp_path, monkeypatch):
    """The folder of a user's predictor `arc:Arc`, whose pull comes from the module beside it."""
    (folder := tmp_path / "my code").mkdir()
    (folder / "arc.py").write_text(ARC)
    (folder / "arc_settings.py").write_text("PULL_MPS2 = 35\n")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(folder)
    yield folder
    for name in ("arc", "arc_settings"):
        sys.modules.pop(name, None)
