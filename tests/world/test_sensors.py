import numpy as np
import pytest
from pyproj import Geod

import gcas
from gcas.core.state import State, states_of
from gcas.scenario.environment import SensorSettings
from gcas.scenario.surprises import Fault
from gcas.world.sensors import GPS_GRADE, Sensors

STILL = State._make([0.0] * len(State._fields))
CRUISING = STILL._replace(altitude_msl_m=1000.0, airspeed_kcas=300.0, mach=0.5, mass_kg=9000.0, thrust_n=30000.0)


def readings(truths, faults=(), **keys):
    sensors = Sensors(SensorSettings(**keys), 0, [Fault(**fault) for fault in faults])
    return [sensors.sense(states_of(truth), truth, 200.0) for truth in truths]


def sensed(truths, faults=(), **keys):
    return np.concatenate([reading.states for reading in readings(truths, faults, **keys)]).view(np.recarray)


def counting(cycles, *fields):
    """States whose fields count the cycles."""
    return [CRUISING._replace(**dict.fromkeys(fields, float(cycle))) for cycle in range(cycles)]


def test_latency_delays_and_a_dropout_blanks():
    mach = sensed(counting(8, "mach"), latency_s=0.2, dropouts=[{"start_s": 0.5, "duration_s": 0.2}]).mach
    assert mach == pytest.approx([0, 0, 0, 1, 2, np.nan, np.nan, 5], nan_ok=True)


def test_noise_and_bias_have_their_stated_size():
    keys = {"altitude_sigma_m": 5, "altitude_bias_m": 20, "north_bias_m": 110.574, "velocity_sigma_mps": 0.3}
    state = sensed([STILL] * 8000, correlation_s=0.5, **keys)
    assert (state.altitude_msl_m.mean(), state.altitude_msl_m.std()) == pytest.approx((20, 5), abs=0.5)
    assert np.corrcoef(state.altitude_msl_m[:-5], state.altitude_msl_m[5:])[0, 1] == pytest.approx(0.368, abs=0.07)
    assert state.latitude_deg == pytest.approx(0.001, rel=1e-4)
    assert state.down_mps.std() == pytest.approx(0.3, rel=0.05)


def test_with_imperfect_sensors_only_the_stick_and_throttle_reach_a_predictor_exactly(over_flat):
    result = gcas.simulate(over_flat(sensors=GPS_GRADE.model_dump(), gcas__command_flyup_at_s=1, duration_s=2))
    told, truth = result.flyups[0].situation.state, result.cycles[10].state
    assert {name for name in State._fields if getattr(told, name) == getattr(truth, name)} == set(gcas.Controls._fields)


@pytest.mark.parametrize(
    ("fault", "field", "expected"),
    [
        ({"kind": "altitude_step", "size_m": 60}, "altitude_msl_m", [0, 1, 62, 63, 64, 5]),
        ({"kind": "altitude_drift", "rate_mps": -20}, "altitude_msl_m", [0, 1, 2, 1, 0, 5]),
        ({"kind": "altitude_freeze"}, "altitude_msl_m", [0, 1, 2, 2, 2, 5]),
        ({"kind": "position_freeze"}, "latitude_deg", [0, 1, 2, 2, 2, 5]),
        ({"kind": "position_freeze"}, "longitude_deg", [0, 1, 2, 2, 2, 5]),
        ({"kind": "airspeed_step", "size_kt": 30}, "airspeed_kcas", [0, 1, 32, 33, 34, 5]),
        ({"kind": "airspeed_drift", "rate_mps2": 1852 / 360}, "airspeed_kcas", [0, 1, 2, 4, 6, 5]),
        ({"kind": "airspeed_freeze"}, "airspeed_kcas", [0, 1, 2, 2, 2, 5]),
    ],
)
def test_a_fault_spoils_its_own_reading_for_as_long_as_it_lasts(fault, field, expected):
    truths = counting(6, field)
    states = sensed(truths, [fault | {"start_s": 0.2, "duration_s": 0.3}])
    assert states[field] == pytest.approx(expected)
    spoilt = {name for name in State._fields if not np.array_equal(states[name], states_of(*truths)[name])}
    assert spoilt - {"mach"} == {field}


@pytest.mark.parametrize(
    "fault", [{"kind": "position_step", "size_m": 50}, {"kind": "position_drift", "rate_mps": 100}]
)
def test_a_position_reads_wrong_toward_its_bearing(fault):
    last = sensed([STILL._replace(latitude_deg=60.0)] * 6, [fault | {"toward_deg": 120}])[-1]
    bearing_deg, _, distance_m = Geod(ellps="WGS84").inv(0, 60, last.longitude_deg, last.latitude_deg)
    assert (bearing_deg, distance_m) == pytest.approx((120, 50), abs=0.01)


def test_the_radar_altimeter_reads_the_true_height_within_its_range_and_tilt():
    faults = [{"kind": "altitude_step", "size_m": 60}]
    heights_m = [reading.radar_height_m for reading in readings([CRUISING] * 500, faults, radar_altimeter=True)]
    assert (np.mean(heights_m), np.std(heights_m)) == pytest.approx((800, 1), abs=0.15)
    blind = [
        CRUISING._replace(**change) for change in ({"bank_rad": 0.8}, {"pitch_rad": -0.8}, {"altitude_msl_m": 1701})
    ]
    assert np.isnan([reading.radar_height_m for reading in readings(blind, radar_altimeter=True)]).all()
    assert np.isnan(readings([CRUISING], faults)[0].radar_height_m)


def test_the_buffer_allows_for_the_errors_that_the_system_is_told_of(over_flat):
    dive = {"start__flight_path_deg": -20, "start__altitude_agl_m": 800, "sensors__altitude_bias_m": 150}
    told = gcas.simulate(over_flat(**dive)).summary
    assert (told["outcome"], told["flyups"][0]["buffer"]["navigation_m"]) == ("no_impact", 150)
    assert gcas.simulate(over_flat(**dive, sensors__stated_vertical_error_m=0)).summary["outcome"] == "impact"


def test_without_sensors_the_system_stands_down_and_says_so(over_flat):
    dropouts = [{"start_s": 1, "duration_s": 100}]
    summary = gcas.simulate(over_flat(start__flight_path_deg=-45, sensors__dropouts=dropouts)).summary
    assert (summary["outcome"], summary["flyups"]) == ("impact", [])
    assert summary["stood_down_s"] == pytest.approx(summary["end_s"] - 3, abs=0.11)
