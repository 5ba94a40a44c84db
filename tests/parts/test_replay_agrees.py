"""Replay and the simulator share one system, so they agree on a flight's first fly-up."""

import pytest

import gcas

SLOW = {"start.airspeed_kcas": 170, "start.flight_path_deg": -8, "start.altitude_agl_m": 300}
ROUGH = {
    "start.altitude_agl_m": 400,
    "wind.speed_kt": 35,
    "wind.turbulence": "moderate",
    "atmosphere.temperature_offset_c": 20,
    "aircraft.mass_kg": 10500,
}
FLIGHTS = {
    "loop": ("loop", {}),
    "oblique loop": ("oblique_loop", {}),
    "heavy loop in rough, hot air": ("loop", ROUGH),
    "slow descent": (None, SLOW),
    "slow and nose high": ("slow_nose_high", {}),
    "light aircraft": (
        None,
        SLOW | {"aircraft.model": "c172p", "start.airspeed_kcas": 70, "start.altitude_agl_m": 90},
    ),
}


@pytest.mark.parametrize("predictor", ["kinematic", "c-cla"])
@pytest.mark.parametrize("flight", FLIGHTS)
def test_the_first_flyup_is_the_same(over_flat, cleaned, flight, predictor):
    name, keys = FLIGHTS[flight]
    scenario = gcas.load_scenario(name or over_flat(duration_s=30), keys | {"gcas.predictor": predictor})
    unprotected = gcas.simulate(gcas.load_scenario(scenario, {"gcas.enabled": False})).trajectory
    ground = gcas.Simulation(scenario).world.terrain
    replayed = gcas.replay(cleaned(unprotected), ground, profile=scenario.aircraft.model, predictor=predictor)
    flown_s = gcas.simulate(scenario).flyups[0].start_s
    assert replayed.summary["flyups"][0]["start_s"] == pytest.approx(flown_s, abs=0.11)
