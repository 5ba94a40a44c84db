import numpy as np
import pytest

import gcas
from gcas.scenario.environment import WindSettings
from gcas.world.wind import TURBULENCE_SCALE_M, wind_draws, wind_history


def air_mps(cycles=60000, seed=3, **keys):
    """North, east and down at 10 Hz, flying north at 200 m/s."""
    settings = WindSettings(**keys)
    rows = np.array(wind_history(settings, wind_draws(settings, seed, cycles), 200.0, 0.0))[::3]
    return rows[:, 2:] + np.pad(rows[:, :2], ((0, 0), (0, 1)))


def correlation(signal, lag):
    return np.corrcoef(signal[:-lag], signal[lag:])[0, 1]


def test_turbulence_has_the_dryden_variance_and_correlations():
    air, lag = air_mps(turbulence="moderate"), 27
    crossings = lag * 0.1 * 200 / TURBULENCE_SCALE_M
    assert air.std(axis=0) == pytest.approx(3.048, rel=0.05)
    assert correlation(air[:, 0], lag) == pytest.approx(np.exp(-crossings), abs=0.04)
    assert correlation(air[:, 2], lag) == pytest.approx((1 - crossings / 2) * np.exp(-crossings), abs=0.04)


def test_wind_noise_is_horizontal_gauss_markov():
    air = air_mps(noise_sigma_mps=2, noise_correlation_s=1.5)
    assert air.std(axis=0) == pytest.approx([2, 2, 0], rel=0.04)
    assert correlation(air[:, 1], 15) == pytest.approx(np.exp(-1), abs=0.04)


def test_a_gust_peaks_half_way_and_blows_from_its_bearing():
    air = air_mps(100, gusts=[{"start_s": 2, "duration_s": 4, "speed_mps": 10, "from_deg": 90, "down_mps": 3}])
    assert air[[20, 30, 40, 60]] == pytest.approx(np.outer([0, 0.5, 1, 0], [0, -10, 3]), abs=1e-9)


def test_a_longer_run_meets_the_same_air_and_another_seed_other_air():
    short = air_mps(50, turbulence="light")
    assert np.array_equal(short, air_mps(90, turbulence="light")[:50])
    assert not np.allclose(short, air_mps(50, seed=4, turbulence="light"))


def test_a_west_wind_carries_the_aircraft_east_at_its_own_speed(over_flat):
    flight = gcas.simulate(over_flat(wind__from_deg=270, wind__speed_mps=20, duration_s=5)).trajectory
    assert flight["east_mps"].to_numpy() == pytest.approx(20, abs=0.3)
    assert flight["airspeed_kcas"].to_numpy() == pytest.approx(450, abs=1)
