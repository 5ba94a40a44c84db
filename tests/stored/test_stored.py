"""What release 0.1.0 wrote still opens."""

from pathlib import Path

import pytest

import gcas

HERE = Path(__file__).parent


def test_a_scenario_keeps_its_whole_bound_and_fires_when_it_did():
    assert gcas.simulate(HERE / "loop-0.1.0.toml").flyups[0].start_s == 28.1


def test_a_model_from_before_the_damper_is_flown_without_one(over_flat):
    keys = {"aircraft__model": "t38", "start__flight_path_deg": -40, "start__bank_deg": 120, "duration_s": 25}
    simulation = gcas.Simulation(over_flat(**keys, gcas__predictor=str(HERE / "t38-0.1.0" / "kinematic")))
    summary = simulation.run().summary
    assert simulation.profile.damper is None
    assert summary["outcome"] == "no_impact"
    assert summary["min_clearance_m"] == pytest.approx(summary["flyups"][0]["predicted_lowest_msl_m"], abs=80)
    assert gcas.Simulation(over_flat(**keys)).profile.damper
