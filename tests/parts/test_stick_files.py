"""A run that a pilot written in Python flew is repeated by its scenario.toml, without that pilot."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import gcas
from gcas.reporting.run import files

REPLAY = """
import json, sys, gcas
print(json.dumps([[cycle.state for cycle in gcas.simulate(path).cycles] for path in sys.argv[1:]]))
"""


class Stubborn:
    """Overrides the system once, a second into its first fly-up."""

    flown_up = 0

    def observe(self, time_s, state, warning, flying_up):
        self.flown_up += flying_up
        return flying_up and self.flown_up == 10

    def controls(self, state):
        return gcas.Controls(0.1, -0.1 * state.bank_rad, 0.3)


def stepped(scenario, every):
    simulation, rng = gcas.Simulation(scenario), np.random.default_rng(0)
    while not simulation.finished:
        simulation.step(None if len(simulation.cycles) % every else rng.uniform(-0.2, 0.2, 3))
    return simulation.result()


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_draw", lambda *_: None)

    def saved(result, name):
        result.save(tmp_path / "first" / name)
        return shutil.move(tmp_path / "first" / name, tmp_path / name) / "scenario.toml"

    return saved


def test_each_way_of_flying_is_replayed_in_a_fresh_process(dive, examples, save):
    gcas.register_pilot("weave", examples["pilot"])
    rough = {"wind__turbulence": "light", "sensors__latency_s": 0.2, "sensors__altitude_sigma_m": 3}
    script = [{"fly": "hold", "duration_s": 0.5}, {"fly": "weave"}]
    results = [
        gcas.simulate(dive(**rough), pilot=Stubborn()),
        gcas.simulate(dive(**rough, pilot=script)),
        stepped(dive(**rough), every=1),
        stepped(dive(**rough), every=3),
    ]
    named = [["Stubborn"], ["hold", "weave"], ["Simulation.step"], ["hold", "Simulation.step"]]
    assert [result.summary["pilots"] for result in results] == named
    assert all(result.flyups for result in results)
    assert results[0].flyups[0].ended_by == "overridden"
    paths = [save(result, str(number)) for number, result in enumerate(results)]
    replayed = subprocess.run([sys.executable, "-c", REPLAY, *paths], capture_output=True, text=True, check=True)
    assert json.loads(replayed.stdout) == [[list(cycle.state) for cycle in result.cycles] for result in results]


def test_the_file_holds_none_of_the_systems_flying(dive, save):
    result = stepped(dive(), every=1)
    assert result.summary["outcome"] == "no_impact"
    unprotected = gcas.simulate(gcas.load_scenario(save(result, "run"), {"gcas.enabled": False}))
    assert unprotected.summary["outcome"] == "impact"


@pytest.mark.parametrize("controls", [(0, 0), (0, float("nan"), 0), "pull", 0.5])
def test_bad_controls_get_a_message_and_fly_nothing(dive, controls):
    simulation = gcas.Simulation(dive())
    with pytest.raises(gcas.InputError, match="three finite numbers"):
        simulation.step(controls)
    assert (simulation.time_s, len(simulation.cycles)) == (0, 0)
