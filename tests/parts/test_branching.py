import copy
import math

import numpy as np
import pytest

import gcas

ROUGH = {
    "wind__turbulence": "moderate",
    "wind__speed_kt": 25,
    "sensors__latency_s": 0.3,
    "sensors__altitude_sigma_m": 5,
    "sensors__velocity_sigma_mps": 0.1,
    "map__error_sigma_m": 10,
}
LIGHT_AIRCRAFT = {
    "aircraft__model": "c172p",
    "start__airspeed_kcas": 100,
    "start__altitude_agl_m": 130,
    "start__flight_path_deg": -12,
    "start__bank_deg": 30,
}


def apart_m(one, other):
    north_m = 111_000 * (one.latitude_deg - other.latitude_deg)
    east_m = 111_000 * (one.longitude_deg - other.longitude_deg)
    return math.hypot(north_m, east_m, one.altitude_msl_m - other.altitude_msl_m)


def states(result):
    return [cycle.state for cycle in result.cycles]


@pytest.mark.parametrize(
    "keys",
    [
        {"gcas__predictor": "c-cla"},
        {"gcas__predictor": "oracle", "start__altitude_agl_m": 550, "duration_s": 4},
        {"gcas__predictor": "arc", "gcas__recovery": "blended", "pilot": [{"fly": "weave"}]},
        {"gcas__trigger": "time-to-impact", "gcas__time_to_impact_s": 5},
        {"pilot": [{"fly": "random_stick"}], "mismatch__control_delay_s": 0.1},
        {"gcas__trigger": "forecast", "gcas__time_to_impact_s": 5},
        LIGHT_AIRCRAFT,
    ],
    ids=["network", "oracle", "own parts", "baseline", "random stick", "forecast", "light aircraft"],
)
def test_a_branch_before_or_during_a_flyup_ends_with_its_parent(dive, examples, keys):
    gcas.register_predictor("arc", examples["predictor"])
    gcas.register_recovery("blended", examples["recovery"])
    gcas.register_pilot("weave", examples["pilot"])
    parent = gcas.Simulation(dive(**ROUGH | keys))
    parent.step()
    parent.sense()
    twins = [parent.branch()]
    while not parent.flying_up:
        parent.step()
    for _ in range(5):
        parent.step()
    twins.append(copy.deepcopy(parent))
    assert twins[-1].flying_up
    flown = parent.run()
    for twin in twins:
        again = twin.run()
        assert apart_m(twin.state, parent.state) < 1
        np.testing.assert_array_equal(again.columns["flyup_active"], flown.columns["flyup_active"])


def test_a_branch_never_disturbs_its_parent(dive):
    scenario = dive(**ROUGH, gcas__predictor="c-cla")
    parent = gcas.Simulation(scenario)
    while not parent.finished:
        if len(parent.cycles) % 25 == 0:
            twin = parent.branch()
            for _ in range(20):
                twin.step(gcas.Controls(0.8, -1, 1))
        parent.step()
    undisturbed = gcas.simulate(scenario)
    assert states(parent.result()) == states(undisturbed)
    assert parent.result().summary == undisturbed.summary


def test_a_diverged_branch_poisons_no_other(dive):
    parent = gcas.Simulation(dive(gcas__enabled=False, duration_s=2))
    parent.step()
    doomed, earlier = parent.branch(), parent.branch()
    doomed.world.plant.jsbsim["atmosphere/wind-down-fps"] = math.nan
    assert doomed.run().summary["outcome"] == "diverged"
    assert doomed.branch().result().summary["outcome"] == "diverged"
    expected = states(gcas.simulate(parent.scenario))
    assert [states(one.run()) for one in (earlier, parent.branch(), parent)] == [expected] * 3
    assert apart_m(parent.world.branch(15, reusing=doomed.world).state, expected[15]) < 0.1


@pytest.mark.parametrize("model", ["f16", "t38"])
def test_a_trial_from_the_first_second_has_the_thrust_of_the_flight(dive, model):
    parent = gcas.Simulation(dive(aircraft__model=model, gcas__enabled=False, duration_s=2))
    flown = states(parent.run())[9]
    fresh = parent.world.branch(9)
    assert apart_m(fresh.state, flown) < 0.05
    assert apart_m(parent.world.branch(9, reusing=fresh).state, flown) < 0.05


def test_a_reading_that_is_kept_stays_as_it_was(dive):
    simulation = gcas.Simulation(dive())
    kept, then = simulation.sense(), simulation.state
    simulation.step()
    assert kept.state == then != simulation.sense().state


def test_reading_the_sensors_changes_nothing(dive):
    scenario = dive(**ROUGH)
    watched = gcas.Simulation(scenario)
    while not watched.finished:
        assert watched.sense().state == watched.sense().state != watched.state
        watched.step()
    assert states(watched.result()) == states(gcas.simulate(scenario))


def test_the_guides_what_if(guide_code):
    exec(guide_code("own-parts.md")[-1], names := {"print": lambda *_: None})
    assert (len(names["alert"].flyups), len(names["simulation"].flyups)) == (0, 1)
