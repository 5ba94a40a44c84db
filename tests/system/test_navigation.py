"""What the system believes when its sensors fail, and what it makes of healthy ones."""

import math

import numpy as np
import pytest
from pyproj import Geod

import gcas
from gcas.core.exchange import Reading
from gcas.core.state import STATE_DTYPE, state_of, states_of
from gcas.world.sensors import GPS_GRADE, Sensors

GPS = GPS_GRADE.model_dump(exclude_unset=True) | {"latency_s": 0.1}
DIVE = {"start__flight_path_deg": -30, "start__altitude_agl_m": 1500, "duration_s": 16}


def step(size_m, start_s=1):
    return [{"kind": "altitude_step", "start_s": start_s, "size_m": size_m}]


def test_healthy_gps_grade_sensors_raise_no_false_fault_in_ten_hours(over_flat):
    simulation = gcas.Simulation(over_flat(sensors=GPS | {"radar_altimeter": True}, start__altitude_agl_m=500))
    navigator, ground = simulation.system.navigator, simulation.system.scanner
    truth, sensors = simulation.state._replace(north_mps=0.0), Sensors(simulation.scenario.sensors, 11)
    now, worst_doubt_m = states_of(truth), 0.0
    for _ in range(360_000):
        reading = sensors.sense(now, truth, 0.0)
        believed = navigator.believe(reading, ground)
        assert navigator.disagreement is None
        assert believed.item(-1)[:2] == reading.states.item()[:2]
        worst_doubt_m = max(worst_doubt_m, navigator.doubt_m)
    assert worst_doubt_m < 3 * GPS["altitude_sigma_m"]


@pytest.mark.parametrize(
    "keys",
    [
        {"pilot": [{"fly": "random_stick"}], "start__altitude_agl_m": 6000, "wind__turbulence": "severe"},
        {"start__airspeed_kcas": 750, "start__latitude_deg": 45, "sensors__latency_s": 0.3},
        {
            "pilot": [{"fly": "random_stick"}],
            "start__altitude_agl_m": 9000,
            "start__airspeed_kcas": 550,
            "sensors__dropouts": [{"start_s": 3 * n + 1, "duration_s": 0.1 + n % 20 / 10} for n in range(66)],
        },
        {"start__latitude_deg": -80, "start__longitude_deg": 179.5, "start__heading_deg": 80},
    ],
)
def test_exact_sensors_are_believed_as_they_are_however_the_aircraft_is_flown(over_flat, keys):
    simulation = gcas.Simulation(over_flat(**keys, duration_s=200, gcas__enabled=False))
    system = gcas.Simulation(over_flat(**keys)).system
    while not simulation.finished:
        reading = simulation.sense()
        believed = state_of(system.navigator.believe(reading, system.scanner))
        assert system.navigator.coasted_cycles or believed == state_of(reading.states)
        simulation.step()


def test_a_healthy_radar_altimeter_agrees_with_a_map_of_the_stated_grade_over_mountains():
    keys = {"sensors": GPS | {"radar_altimeter": True}, "map.error_sigma_m": 8, "duration_s": 90}
    assert gcas.simulate(gcas.load_scenario("terrain_following", keys)).summary["height_disagreements"] == []


@pytest.mark.parametrize("pilot", [{"fly": "overbank", "bank_deg": 60}, {"fly": "stick", "roll_stick": 0.1}])
def test_coasting_follows_a_steady_turn_or_roll_and_ends_after_two_seconds(over_flat, pilot):
    scenario = over_flat(pilot=[pilot], duration_s=7)
    system, flown = gcas.Simulation(scenario).system, [cycle.state for cycle in gcas.simulate(scenario).cycles]
    out = Reading(np.full(1, np.nan, STATE_DTYPE))
    for state in flown[:40]:
        system.navigator.believe(Reading(states_of(state)), system.scanner)
    coasted = [system.navigator.believe(out, system.scanner) for _ in range(21)]
    believed, truth = state_of(coasted[19]), flown[59]
    assert Geod(ellps="WGS84").inv(*believed.position[1::-1], *truth.position[1::-1])[2] < 5
    # No sensor gives the side force, which is up to 0.3 g here.
    assert (believed.altitude_msl_m, believed.down_mps) == pytest.approx((truth.altitude_msl_m, truth.down_mps), abs=6)
    for name in ("bank_rad", "pitch_rad", "heading_rad"):
        assert abs(math.remainder(getattr(believed, name) - getattr(truth, name), math.tau)) < 0.05
    assert coasted[20] is None


@pytest.mark.parametrize("sensors", [{}, GPS], ids=["exact", "gps"])
@pytest.mark.parametrize(
    "fault", [step(80), step(400), [{"kind": "altitude_drift", "rate_mps": 15}], [{"kind": "altitude_freeze"}]]
)
def test_a_height_that_disagrees_with_the_velocity_is_caught_and_loses_no_aircraft(over_flat, sensors, fault):
    healthy = gcas.simulate(over_flat(**DIVE, sensors=sensors)).summary
    summary = gcas.simulate(over_flat(**DIVE, sensors=sensors, faults=fault)).summary
    assert summary["outcome"] == "no_impact"
    assert summary["flyups"][0]["start_s"] == pytest.approx(healthy["flyups"][0]["start_s"], abs=0.21)
    assert [found["found_by"] for found in summary["height_disagreements"]] == ["velocity"]


@pytest.mark.parametrize("dropouts", [[], [{"start_s": 0.5, "duration_s": 1.5}]], ids=["seen", "during a dropout"])
def test_a_step_is_recorded_with_its_size(over_flat, dropouts):
    (found,) = gcas.simulate(over_flat(**DIVE, faults=step(80), sensors__dropouts=dropouts)).summary[
        "height_disagreements"
    ]
    assert (found["start_s"], found["size_m"]) == (2 if dropouts else 1, pytest.approx(80, abs=2))


def test_a_height_that_reads_too_low_is_believed(over_flat):
    healthy, low = (gcas.simulate(over_flat(**DIVE, faults=faults)).summary for faults in ([], step(-80)))
    assert low["min_clearance_m"] - healthy["min_clearance_m"] == pytest.approx(80, abs=15)


def test_a_step_in_position_is_taken_out(over_flat):
    faults = [{"kind": "position_step", "start_s": 1, "size_m": 300, "toward_deg": 45}]
    result = gcas.simulate(over_flat(faults=faults, gcas__command_flyup_at_s=2, duration_s=3))
    assert result.flyups[0].situation.state.position[:2] == pytest.approx(
        result.cycles[20].state.position[:2], abs=1e-5
    )


@pytest.mark.parametrize(
    "pilot", [{"fly": "hold"}, {"fly": "stick", "roll_stick": 0.3, "pitch_stick": 0.2}], ids=["steady", "rolling"]
)
def test_a_dropout_of_a_second_and_a_half_at_any_moment_of_a_dive_loses_no_aircraft(over_flat, pilot):
    keys = DIVE | {"pilot": [pilot], "sensors": GPS, "duration_s": 14, "start__altitude_agl_m": 1200}
    flyup_s = gcas.simulate(over_flat(**keys)).flyups[0].start_s
    for start_s in np.arange(max(flyup_s - 2.4, 0.2), flyup_s + 2, 0.3).tolist():
        summary = gcas.simulate(over_flat(**keys, sensors__dropouts=[{"start_s": start_s, "duration_s": 1.5}])).summary
        assert (summary["outcome"], summary["coasted_s"], summary["stood_down_s"]) == ("no_impact", 1.5, 0)
        assert summary["flyups"][0]["start_s"] <= flyup_s + 0.2


@pytest.mark.parametrize("sensors", [{}, GPS], ids=["exact", "gps"])
def test_only_the_radar_altimeter_catches_a_constant_bias_in_a_shallow_descent(over_flat, sensors):
    keys = {"start__flight_path_deg": -3, "start__altitude_agl_m": 200, "faults": step(40, 0), "sensors": sensors}
    blind, fitted = (gcas.simulate(over_flat(**keys, sensors__radar_altimeter=has)).summary for has in (False, True))
    assert fitted["outcome"] == "no_impact"
    assert fitted["min_clearance_m"] > max(blind["min_clearance_m"] + 10, 5)
    assert blind["height_disagreements"] == []
    assert sensors or fitted["height_disagreements"][0]["found_by"] == "radar altimeter"
