"""The four rules that keep a recovery safe, each flown."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import gcas
from gcas.world.sensors import GPS_GRADE

TALL_SLOPE = Path(__file__).parents[1] / "simulation" / "cases" / "tall_slope_level.toml"


@pytest.mark.parametrize(("path_deg", "bank_deg", "roll_stick"), [(-30, 0, 0), (-25, 100, 0.3), (-55, 175, 0)])
def test_whatever_the_stick_does_in_the_last_cycle_of_waiting_a_way_out_is_left(
    over_flat, path_deg, bank_deg, roll_stick
):
    keys = {"start__flight_path_deg": path_deg, "start__bank_deg": bank_deg, "start__altitude_agl_m": 2200}
    scenario = over_flat(**keys, pilot=[{"fly": "stick", "roll_stick": roll_stick}])
    flyup_s, simulation = gcas.simulate(scenario).flyups[0].start_s, gcas.Simulation(scenario)
    while simulation.time_s < flyup_s - 0.15:
        simulation.step()
    for pitch_stick, roll_stick in itertools.product((-1, 1), (-1, 0, 1)):
        twin = simulation.branch()
        while twin.time_s < flyup_s + 10 and not twin.finished:
            twin.step(gcas.Controls(pitch_stick, roll_stick, 1))
        assert twin.result().summary["outcome"] == "no_impact"


@pytest.mark.parametrize("roll_stick", [-1, -0.5, 0.25, 0.5])
def test_a_sustained_roll_is_saved_whatever_its_phase_at_the_ground(over_flat, roll_stick):
    keys = {"start__airspeed_kcas": 480, "start__flight_path_deg": -25, "duration_s": 12}
    pilot = [{"fly": "stick", "roll_stick": roll_stick, "throttle": 0.5}]
    for height_m in range(660, 1000, 60):
        summary = gcas.simulate(over_flat(**keys, pilot=pilot, start__altitude_agl_m=height_m)).summary
        assert (summary["outcome"], bool(summary["flyups"])) == ("no_impact", True)


@pytest.mark.parametrize("roll_direction", [-1.0, 1.0])
def test_near_inverted_either_side_is_offered_and_the_chosen_one_is_flown(over_flat, f16, roll_direction):
    way_out = gcas.WayOut("ahead", roll_direction, 5.0)

    class Chooser:
        def assess(self, situation, ground):
            return gcas.Verdict(fire=True, warning=True, way_out=way_out)

    result = gcas.simulate(over_flat(start__bank_deg=160, start__flight_path_deg=-20, duration_s=7), trigger=Chooser())
    assert way_out in gcas.StandardRecovery(f16).ways_out(result.cycles[0].state)
    rolled_deg = np.unwrap(result.columns["bank_deg"], period=360)[-1] - 160
    assert rolled_deg == pytest.approx(200 if roll_direction > 0 else -160, abs=5)
    assert result.summary["min_clearance_m"] == pytest.approx(result.flyups[0].predicted_lowest_msl_m, abs=20)


def test_a_climb_that_the_ground_overtakes_beyond_the_look_ahead_is_no_way_out():
    result = gcas.simulate(gcas.load_scenario(TALL_SLOPE, {"gcas.escapes": ["ahead"], "duration_s": 50}))
    flyup = result.flyups[0]
    assert result.summary["outcome"] == "no_impact"
    assert flyup.verdict.scan.segment >= len(flyup.prediction.times_s) - 1
    drawn = result.recording.checked_paths[round(10 * flyup.start_s)]
    assert drawn.altitude_msl_m[-1] > flyup.situation.state.altitude_msl_m + flyup.prediction.path_m[-1, 2]


def test_where_the_ground_is_steeper_than_the_usual_climb_it_waits_for_a_steeper_or_turning_escape():
    straight, free = (
        gcas.simulate(gcas.load_scenario(TALL_SLOPE, keys | {"duration_s": 45})).flyups[0]
        for keys in ({"gcas.escapes": ["ahead"]}, {})
    )
    assert free.situation.escape != "ahead"
    assert free.start_s > straight.start_s + 1


def test_a_pilot_who_is_pulling_7_g_is_never_given_less(over_flat):
    pilot = [{"fly": "dive", "flight_path_deg": 0, "load_factor_g": 7}]
    keys = {"start__flight_path_deg": -60, "start__airspeed_kcas": 500, "pilot": pilot, "duration_s": 9}
    scenario = over_flat(**keys, start__altitude_agl_m=1200, gcas__minimum_clearance_m=600)
    scenario = gcas.load_scenario(scenario, {"sensors.dropouts": [{"start_s": 0, "duration_s": 1.5}]})
    alone, protected = (gcas.simulate(gcas.load_scenario(scenario, {"gcas.enabled": on})) for on in (False, True))
    assert protected.flyups[0].situation.load_factor_g >= 7
    assert protected.summary["min_clearance_m"] >= alone.summary["min_clearance_m"] - 1


def test_when_the_usual_pull_would_hit_it_uses_all_the_g_that_the_limits_allow(over_flat, f16):
    keys = {"start__flight_path_deg": -60, "start__airspeed_kcas": 500, "start__altitude_agl_m": 850, "duration_s": 10}
    assert gcas.simulate(over_flat(**keys, gcas__command_flyup_at_s=0)).summary["outcome"] == "impact"
    summary = gcas.simulate(over_flat(**keys)).summary
    assert summary["outcome"] == "no_impact"
    assert 7 < summary["peak_load_factor_g"] <= f16.limits.max_load_factor_g


@pytest.mark.parametrize(("airspeed_kcas", "path_deg", "bank_deg"), [(250, -40, 0), (350, -20, 150), (550, -60, 60)])
def test_the_worst_real_aircraft_on_a_hot_high_day_is_saved(over_flat, airspeed_kcas, path_deg, bank_deg):
    start = {"start__airspeed_kcas": airspeed_kcas, "start__flight_path_deg": path_deg, "start__bank_deg": bank_deg}
    scenario = over_flat(
        **start,
        duration_s=30,
        terrain__elevation_m=3000,
        atmosphere__temperature_offset_c=30,
        mismatch={"lift_scale": 0.95, "drag_scale": 1.3, "thrust_scale": 0.85, "mass_scale": 1.05},
        mismatch__control_delay_s=0.06,
        sensors=GPS_GRADE.model_dump() | {"latency_s": 0.1},
        pilot=[{"fly": "unconscious"}],
    )
    summary = gcas.simulate(scenario).summary
    assert (summary["outcome"], bool(summary["flyups"])) == ("no_impact", True)
