import pytest

import gcas
from gcas.core import registry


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
