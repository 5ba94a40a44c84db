import numpy as np
import pytest

import gcas
from gcas.core.state import State
from gcas.scenario.environment import SensorSettings
from gcas.world.sensors import Sensors


def sensed(cycles, **keys):
    """A true state whose Mach number counts the cycles."""
    sensors = Sensors(SensorSettings(**keys), cycles, np.random.default_rng(0))
    still = State._make([0.0] * len(State._fields))
    return State._make(np.array([sensors.sense(still._replace(mach=float(k)))[0] for k in range(cycles)]).T)


def test_latency_delays_and_a_dropout_blanks():
    mach = sensed(8, latency_s=0.2, dropouts=[{"start_s": 0.5, "duration_s": 0.2}]).mach
    assert mach == pytest.approx([0, 0, 0, 1, 2, np.nan, np.nan, 5], nan_ok=True)


def test_noise_and_bias_have_their_stated_size():
    state = sensed(
        8000, altitude_sigma_m=5, correlation_s=0.5, altitude_bias_m=20, north_bias_m=110.574, velocity_sigma_mps=0.3
    )
    assert (state.altitude_msl_m.mean(), state.altitude_msl_m.std()) == pytest.approx((20, 5), abs=0.5)
    assert state.latitude_deg == pytest.approx(0.001, rel=1e-4)
    assert state.down_mps.std() == pytest.approx(0.3, rel=0.05)


def test_the_buffer_allows_for_the_errors_that_the_system_is_told_of(over_flat):
    dive = {"start__flight_path_deg": -20, "start__altitude_agl_m": 800, "sensors__altitude_bias_m": 150}
    told = gcas.simulate(over_flat(**dive)).summary
    assert (told["outcome"], told["flyups"][0]["buffer"]["navigation_m"]) == ("no_impact", 150)
    assert gcas.simulate(over_flat(**dive, sensors__stated_vertical_error_m=0)).summary["outcome"] == "impact"


def test_without_sensors_the_system_stands_down_and_says_so(over_flat):
    dropouts = [{"start_s": 1, "duration_s": 100}]
    summary = gcas.simulate(over_flat(start__flight_path_deg=-45, sensors__dropouts=dropouts)).summary
    assert (summary["outcome"], summary["flyups"]) == ("impact", [])
    assert summary["stood_down_s"] == pytest.approx(summary["end_s"] - 1, abs=0.11)
