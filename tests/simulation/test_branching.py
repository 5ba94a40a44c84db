import copy

import numpy as np
import pytest

import gcas
from gcas.world.sensors import GPS_GRADE

EVERYTHING = {
    "terrain.beyond_edge": "mirror",
    "duration_s": 16,
    "start.altitude_agl_m": 900,
    "start.flight_path_deg": -30,
    "pilot": [{"fly": "hold", "duration_s": 4}, {"fly": "random_stick"}],
    "wind": {"speed_mps": 12, "turbulence": "moderate", "follows_terrain": True},
    "atmosphere.temperature_offset_c": 20,
    "mismatch": {"lift_scale": 0.97, "mass_scale": 1.04, "control_delay_s": 0.05},
    "sensors": GPS_GRADE.model_dump() | {"latency_s": 0.2, "radar_altimeter": True},
    "sensors.dropouts": [{"start_s": 1.5, "duration_s": 1}],
    "faults": [{"kind": "altitude_freeze", "start_s": 0.5}, {"kind": "thrust_loss", "start_s": 1, "share": 0.5}],
}


@pytest.fixture(scope="module")
def whole():
    return gcas.simulate(gcas.load_scenario("loop", EVERYTHING))


@pytest.mark.parametrize("cycle", [0, 20, 70])
def test_a_branch_and_its_trunk_both_fly_on_as_the_unbranched_flight_did(whole, cycle):
    trunk = gcas.Simulation(whole.scenario)
    for _ in range(cycle):
        trunk.step()
    stray, twin = trunk.branch(), copy.deepcopy(trunk)
    while not stray.finished:
        stray.step(gcas.Controls(1, -1, 0))
    assert whole.flyups
    assert stray.state != whole.cycles[-1].state
    for simulation in (twin, trunk):
        result = simulation.run()
        assert result.summary == whole.summary
        assert result.trajectory.equals(whole.trajectory)


def test_the_world_taken_back_to_any_cycle_flies_on_nearly_as_it_did(whole):
    simulation = gcas.Simulation(whole.scenario)
    simulation.run()
    branch = None
    for cycle in (75, 9, 10, 11, 40):
        branch, controls = simulation.world.branch(cycle, branch), iter(whole.controls[3 * cycle :])
        for _ in range(30):
            branch.advance(lambda _, controls=controls: next(controls))
        flown = whole.cycles[cycle + 30].state
        assert branch.state.altitude_msl_m == pytest.approx(flown.altitude_msl_m, abs=0.5)
        assert np.array(branch.state.wind) == pytest.approx(flown.wind, abs=0.1)
