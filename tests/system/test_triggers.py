import math

import numpy as np
import pytest

import gcas
from gcas.system.assessment.predicted_path import lowest_point_m

DIVE = {"start__flight_path_deg": -30, "start__altitude_agl_m": 2000, "duration_s": 22}


def test_the_flyup_comes_at_the_last_cycle_whose_clearance_covers_the_itemised_buffer(over_flat):
    result = gcas.simulate(over_flat(**DIVE, gcas__minimum_clearance_m=100))
    flyup, flight = result.summary["flyups"][0], result.trajectory
    before = flight[flight["time_s"] < flyup["start_s"]]
    assert (before["predicted_clearance_m"] > before["buffer_m"]).all()
    assert sum(flyup["buffer"].values()) == pytest.approx(flyup["buffer_m"])
    assert flyup["buffer_m"] - 1.2 * flyup["buffer"]["timing_m"] < flyup["predicted_clearance_m"] <= flyup["buffer_m"]
    assert 100 < result.summary["min_clearance_m"] < 160
    lowest_m = flight["altitude_msl_m"][flight["time_s"] <= flyup["end_s"]].min()
    assert lowest_m == pytest.approx(flyup["predicted_lowest_msl_m"], abs=5)


def test_the_warning_comes_five_seconds_ahead_and_counts_down(over_flat):
    result = gcas.simulate(over_flat(**DIVE))
    start_s, flight = result.flyups[0].start_s, result.trajectory
    assert start_s - result.summary["first_warning_s"] == pytest.approx(5, abs=0.6)
    warned = flight[(flight["warning"] == 1) & (flight["time_s"] < start_s)]
    assert warned["time_to_flyup_s"].to_numpy() == pytest.approx(start_s - warned["time_s"], abs=0.6)


def test_release_comes_in_a_climb_and_without_chatter_in_severe_turbulence(over_flat):
    result = gcas.simulate(over_flat(**DIVE, wind__turbulence="severe", pilot=[{"fly": "unconscious"}]))
    (flyup,) = result.flyups
    assert result.trajectory.set_index("time_s")["down_mps"][flyup.end_s] < 0


def test_the_altitude_floor_fires_at_its_height(over_flat):
    result = gcas.simulate(over_flat(**DIVE, gcas__trigger="altitude-floor", gcas__floor_m=900))
    assert 900 - 14 < result.flyups[0].situation.state.altitude_msl_m <= 900


def test_time_to_impact_fires_at_height_over_sink_rate(over_flat):
    state = gcas.simulate(over_flat(**DIVE, gcas__trigger="time-to-impact")).flyups[0].situation.state
    assert state.altitude_msl_m / state.down_mps == pytest.approx(6, abs=0.15)


def test_the_edge_of_the_map_is_reported_and_draws_no_flyup():
    keys = {"pilot": [{"fly": "hold"}], "start.altitude_msl_m": 4500, "duration_s": 120}
    summary = gcas.simulate(gcas.load_scenario("loop", keys)).summary
    assert (summary["outcome"], summary["flyups"]) == ("left_terrain", [])
    assert summary["uncovered_s"] > 10


def test_the_lowest_point_of_an_arc_is_found_between_its_points():
    angles = np.arange(-0.63, 0.6, 0.1)
    path_m = 1000 * np.column_stack([np.sin(angles), 0 * angles, 1 - np.cos(angles)])
    assert lowest_point_m(path_m) == pytest.approx(0, abs=0.01)
    assert path_m[:, 2].min() == pytest.approx(1000 * (1 - math.cos(0.03)))


@pytest.mark.parametrize(("roll_direction", "exit_north"), [(0.0, -1), (1.0, 1)])
def test_on_the_way_down_a_loop_both_ways_out_are_predicted_and_flown(over_flat, f16, roll_direction, exit_north):
    class Fixed:
        def assess(self, situation, ground):
            return gcas.Verdict(fire=False, warning=False, way_out=gcas.WayOut("ahead", roll_direction, 5.0))

    keys = {"start__flight_path_deg": -50, "start__bank_deg": 180, "start__altitude_agl_m": 4000, "duration_s": 16}
    scenario = over_flat(**keys, pilot=[{"fly": "loop", "load_factor_g": 4}], gcas__command_flyup_at_s=1)
    result = gcas.simulate(scenario, trigger=Fixed())
    offered = gcas.StandardRecovery(f16).ways_out(result.flyups[0].situation.state)
    assert {way.roll_direction for way in offered} == {-1, 0, 1}
    assert result.cycles[-1].state.north_mps * exit_north > 100
    assert result.summary["min_clearance_m"] == pytest.approx(result.flyups[0].predicted_lowest_msl_m, abs=25)


def test_when_both_ways_out_of_a_loop_close_it_flies_the_one_that_may_still_clear():
    study = gcas.load_study("imperfect_encounters", {"seed": 7001, "terrain.source": "cumberland"})
    result = gcas.simulate(gcas.case_scenarios(study, 741)[0][1])
    assert result.summary["outcome"] == "no_impact"


def test_it_fires_before_the_roll_gives_way_at_the_bottom_of_an_inverted_dive():
    study = gcas.load_study("imperfect_encounters", {"seed": 7200})
    assert gcas.simulate(gcas.case_scenarios(study, 135)[0][1]).summary["outcome"] == "no_impact"


def test_random_errors_add_in_quadrature_and_a_stated_one_in_full(over_flat):
    keys = {"map__error_sigma_m": 8, "sensors__altitude_sigma_m": 6, "sensors__altitude_bias_m": 30}
    flyup = gcas.simulate(over_flat(**DIVE, **keys, gcas__bound_scale=1)).flyups[0]
    buffer, bound_m = flyup.verdict.buffer, flyup.prediction.vertical_bound_m[flyup.verdict.scan.segment + 1]
    assert buffer.prediction_m + buffer.map_m + buffer.navigation_m == pytest.approx(30 + math.hypot(bound_m, 16, 12))
