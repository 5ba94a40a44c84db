import numpy as np
import pandas as pd
import pytest
from pyproj import Geod
from scipy.stats import kstest

import gcas
from gcas.core.profile import load_profile
from gcas.world.pilot import ScriptedPilot


@pytest.fixture
def fly(over_flat):
    def flown(*pilot, duration_s=45, **keys):
        scenario = over_flat(pilot=list(pilot), duration_s=duration_s, gcas__enabled=False, **keys)
        return gcas.simulate(scenario).trajectory.set_index("time_s", drop=False)

    return flown


def directions(flight):
    velocity = flight[["north_mps", "east_mps", "down_mps"]].to_numpy()
    return velocity / np.linalg.norm(velocity, axis=1, keepdims=True)


@pytest.mark.parametrize("tilt_deg", [0, 45, -60])
def test_a_loop_turns_once_in_its_plane_and_then_the_next_entry_flies(fly, tilt_deg):
    entry = {"fly": "oblique_loop", "tilt_deg": tilt_deg} if tilt_deg else {"fly": "loop"}
    flight = fly(entry, {"fly": "dive", "flight_path_deg": 0})
    tilt, path = np.radians(tilt_deg), directions(flight)
    inward, normal = (0, np.sin(tilt), -np.cos(tilt)), (0, np.cos(tilt), np.sin(tilt))
    turned_deg = np.degrees(np.unwrap(np.arctan2(path @ inward, path[:, 0])))
    assert turned_deg[-1] == pytest.approx(360, abs=5)
    assert np.abs(path @ normal)[turned_deg < 355].max() < 0.06
    assert flight["load_factor_g"].loc[3:7].mean() == pytest.approx(5, abs=0.4)


def test_a_climbing_turn_is_a_helix_at_its_load_factor(fly):
    flight = fly({"fly": "steep_climbing_turn", "load_factor_g": 4, "flight_path_deg": 15})
    assert flight["flight_path_deg"].loc[15:].to_numpy() == pytest.approx(15, abs=1.5)
    assert flight["load_factor_g"].loc[15:30].to_numpy() == pytest.approx(4, abs=0.3)
    assert np.ptp(np.unwrap(flight["heading_deg"], period=360)) > 330


def test_hold_keeps_the_path_and_bank_in_turbulence(fly):
    flight = fly({"fly": "hold"}, duration_s=20, start__bank_deg=50, wind__turbulence="light")
    assert flight["altitude_msl_m"].to_numpy() == pytest.approx(3000, abs=25)
    assert flight["bank_deg"].to_numpy() == pytest.approx(50, abs=4)


def test_entries_follow_one_another(fly):
    flight = fly(
        {"fly": "dive", "flight_path_deg": -15, "duration_s": 10},
        {"fly": "overbank", "bank_deg": -120, "duration_s": 3},
        {"fly": "unconscious"},
        duration_s=15,
    )
    assert flight["flight_path_deg"][9.9] == pytest.approx(-15, abs=1)
    assert flight["bank_deg"][12.9] == pytest.approx(-120, abs=8)
    assert flight[["pitch_stick", "roll_stick", "throttle"]].loc[13.2:].nunique().tolist() == [1, 1, 1]


def test_a_dive_is_taken_up_again_after_a_flyup(over_flat):
    summary = gcas.simulate(over_flat(start__altitude_agl_m=500, start__flight_path_deg=-10, duration_s=50)).summary
    assert summary["outcome"] == "no_impact"
    assert len(summary["flyups"]) >= 2


@pytest.mark.parametrize(("delay_s", "flyups"), [(1.5, False), (7, True)])
def test_a_pilot_who_answers_the_warning_in_time_needs_no_flyup(over_flat, delay_s, flyups):
    scenario = over_flat(start__flight_path_deg=-25, start__altitude_agl_m=1500, reaction__warning_delay_s=delay_s)
    summary = gcas.simulate(scenario).summary
    assert (summary["outcome"], bool(summary["flyups"])) == ("no_impact", flyups)


def test_terrain_following_keeps_its_height_and_load_limits_over_several_routes():
    """One flight's median depends on the valleys that it happens to cross, so several are pooled."""
    keys = {"duration_s": 100, "gcas.enabled": False, "pilot.0.waypoints": [], "start.altitude_agl_ft": 2500}
    starts = [keys | {"start.heading_deg": heading_deg} for heading_deg in range(0, 360, 60)]
    flown = pd.concat(gcas.simulate(gcas.load_scenario("terrain_following", start)).trajectory for start in starts)
    assert flown["clearance_m"].median() == pytest.approx(152.4, rel=0.2)
    assert flown["clearance_m"].min() > 60
    assert flown["load_factor_g"].between(-0.25, 4.1).mean() > 0.98
    assert flown["load_factor_g"].between(-1, 4.5).all()


@pytest.mark.parametrize("source", ["sierra", "flat"])
def test_terrain_following_draws_no_flyup(source):
    flight = gcas.simulate(gcas.load_scenario("terrain_following", {"terrain.source": source, "duration_s": 120}))
    assert flight.summary["flyups"] == []


@pytest.mark.parametrize("name", ["c172p_canyon", "737_descent"])
def test_a_slow_climber_follows_ground_that_it_would_hit_by_holding(name):
    keys = {"pilot": [{"fly": "follow_terrain"}], "duration_s": 150, "gcas.enabled": False}
    clearances_m = gcas.simulate(gcas.load_scenario(name, keys)).trajectory["clearance_m"]
    assert len(clearances_m) > 1500
    assert 100 < clearances_m.min() < 200


def test_stick_holds_the_controls_that_it_is_given(fly):
    flight = fly({"fly": "stick", "pitch_stick": 0.2, "roll_stick": -0.1, "throttle": 0.9}, duration_s=2)
    assert (flight[["pitch_stick", "roll_stick", "throttle"]].loc[0.1:].to_numpy() == (0.2, -0.1, 0.9)).all()
    assert flight["bank_deg"][2.0] < -10
    assert flight["load_factor_g"][2.0] > 1.5


def test_a_climb_reaches_its_path_and_bank(fly):
    flight = fly({"fly": "climb", "flight_path_deg": 25, "bank_deg": -20}, duration_s=15)
    assert flight[["flight_path_deg", "bank_deg"]].loc[15.0].tolist() == pytest.approx([25, -20], abs=1.5)


def range_m(flight):
    origin = np.broadcast_to([-119.0, 37.0], (len(flight), 2)).T
    return Geod(ellps="WGS84").inv(*origin, flight["longitude_deg"], flight["latitude_deg"])[2]


@pytest.mark.parametrize(
    ("entry", "is_met"),
    [
        ({"fly": "dive", "until_below_agl_ft": 9000}, lambda flight: flight["clearance_m"] <= 2743.2),
        ({"fly": "climb", "until_above_agl_m": 3200}, lambda flight: flight["clearance_m"] >= 3200),
        ({"fly": "hold", "throttle": 0, "until_below_kcas": 430}, lambda flight: flight["airspeed_kcas"] <= 430),
        ({"fly": "hold", "throttle": 1, "until_above_kcas": 470}, lambda flight: flight["airspeed_kcas"] >= 470),
        ({"fly": "hold", "until_range_m": 1000}, lambda flight: range_m(flight) >= 1000),
        (
            {"fly": "overbank", "bank_deg": 70, "until_heading_deg": 20},
            lambda flight: abs(flight["heading_deg"] - 90) <= 70,
        ),
        (
            {"fly": "overbank", "bank_deg": -70, "until_heading_deg": -20},
            lambda flight: abs(flight["heading_deg"] - 270) <= 70,
        ),
        ({"fly": "hold", "until_range_m": 9000, "duration_s": 2}, lambda flight: flight["time_s"] >= 2),
    ],
)
def test_an_entry_ends_at_the_first_cycle_that_meets_its_condition(fly, entry, is_met):
    flight = fly(entry, {"fly": "stick", "throttle": 0.123}, duration_s=8, terrain__elevation_m=500)
    assert np.flatnonzero(flight["throttle"] == 0.123)[0] - 1 == np.flatnonzero(is_met(flight))[0]


def test_a_heading_is_not_met_by_turning_through_its_opposite(fly):
    entry = {"fly": "overbank", "bank_deg": 70, "until_heading_deg": 200}
    flight = fly(entry, {"fly": "stick", "throttle": 0.123}, duration_s=8)
    assert flight["heading_deg"][8.0] > 25
    assert 0.123 not in flight["throttle"].tolist()


def test_random_stick_moves_over_its_whole_range_every_few_seconds_with_quiet_spells(over_flat, f16):
    simulation = gcas.Simulation(over_flat(pilot=[{"fly": "random_stick"}], gcas__enabled=False))
    pilot, world = ScriptedPilot(simulation.scenario, f16, simulation.state), simulation.world
    held = []
    for cycle in range(20000):
        pilot.observe(cycle / 10, world.state, world.ground, False, False)
        held.append(pilot.fly(world.plant.now))
    changes = np.flatnonzero(np.diff(held, axis=0).any(axis=1))
    moves, lasting_s = np.array(held)[changes], np.diff(changes) / 10
    quiet = (moves[:, :2] == 0).all(axis=1)
    assert (lasting_s.min(), lasting_s.max(), lasting_s.mean()) == pytest.approx((0.3, 4, 2.15), abs=0.11)
    assert 0.15 < quiet.mean() < 0.35
    for shares in (moves[~quiet, 0] / 2 + 0.5, moves[~quiet, 1] / 2 + 0.5, moves[:, 2]):
        assert kstest(shares, "uniform").pvalue > 0.001


def test_random_stick_follows_its_seed_and_the_clock_whatever_the_system_does(over_flat):
    def sticks(**keys):
        flight = gcas.simulate(
            over_flat(pilot=[{"fly": "random_stick"}], duration_s=25, start__altitude_agl_m=9000, **keys)
        )
        return flight.columns["roll_stick"][200:]

    assert np.array_equal(sticks(), sticks(gcas__command_flyup_at_s=1, wind__turbulence="light"))
    assert not np.array_equal(sticks(), sticks(seed=2))


@pytest.mark.parametrize("aircraft", ["c172p", "737"])
@pytest.mark.parametrize("manoeuvre", ["follow_terrain", "steep_climbing_turn", "climb", "random_stick"])
def test_a_manoeuvres_defaults_suit_an_aircraft_that_is_not_aerobatic(fly, aircraft, manoeuvre):
    limits = load_profile(aircraft).limits
    keys = {"start__airspeed_kcas": np.mean(limits.usual_airspeeds_kcas).item(), "start__altitude_agl_m": 1500}
    flight = fly({"fly": manoeuvre}, aircraft__model=aircraft, duration_s=30, **keys)
    assert flight.index[-1] == 30
    assert flight["load_factor_g"].between(limits.min_load_factor_g, limits.max_load_factor_g).all()
    assert flight["airspeed_kcas"].between(limits.min_airspeed_kcas, limits.max_airspeed_kcas).all()
    assert flight["alpha_deg"].max() < limits.stall_alpha_deg
