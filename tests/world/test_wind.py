"""The air against MIL-F-8785C, potential flow and the gas law."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gcas
from gcas.core.geometry import local_scales
from gcas.core.state import STATE_DTYPE
from gcas.core.surface import Patch
from gcas.scenario.environment import WindSettings
from gcas.world.slope_wind import rising_mps
from gcas.world.turbulence import first_order, second_order, transverse
from gcas.world.wind import Air

FT, KT = 0.3048, 1852 / 3600
PLATEAU_M = 2000.0
POSTS, POST_M = 401, 20.0


def ground(height_m=lambda north_m, east_m: 0 * north_m + PLATEAU_M):
    """8 km square, centred on the equator."""
    north_m, east_m = POST_M * (np.mgrid[:POSTS, :POSTS] - POSTS // 2)
    rows_per_deg, columns_per_deg = 1 / POST_M / np.array(local_scales(0.0, 0.0)[:2])
    to_grid = np.array([0, 0, POSTS // 2, 0, columns_per_deg, 0, 0, 0, POSTS // 2, rows_per_deg, 0, 0, 0, 0])
    return Patch(height_m(north_m, east_m).astype(np.float32), np.zeros((POSTS, POSTS), bool), to_grid)


def air_mps(cycles=30000, seed=3, height_m=3000.0, speed_mps=200.0, track_deg=0.0, **keys):
    """North, east and down at 10 Hz, for an aircraft that crosses the air above a plateau."""
    states, plateau, track_rad = np.zeros(1, STATE_DTYPE), ground(), math.radians(track_deg)
    states["altitude_msl_m"] = PLATEAU_M + height_m
    states["north_mps"], states["east_mps"] = speed_mps * math.cos(track_rad), speed_mps * math.sin(track_rad)
    air = Air(WindSettings(**keys), seed, None, track_rad, height_m)
    rows = np.array([air.at_start, *(air.advance(cycle, states, plateau)[-1] for cycle in range(cycles))])
    return rows[:, 2:5] + np.pad(rows[:, :2], ((0, 0), (0, 1)))


def correlation(signal, lag):
    return np.corrcoef(signal[:-lag], signal[lag:])[0, 1]


@pytest.mark.parametrize(
    ("turbulence", "height_ft", "level_fps", "vertical_fps", "level_scale_ft", "vertical_scale_ft"),
    [
        # Worked by hand from the standard, in which the vertical intensity is a tenth of the wind at 20 ft.
        ("light", 200, 3.89, 2.53, 726, 200),
        ("moderate", 200, 7.78, 5.06, 726, 200),
        ("severe", 500, 9.39, 7.60, 945, 500),
        ("moderate", 1500, 7.53, 7.53, 1375, 1375),
        ("light", 5000, 7, 7, 1750, 1750),
        ("severe", 5000, 23, 23, 1750, 1750),
    ],
)
def test_turbulence_has_the_intensities_and_scales_of_mil_f_8785c(
    turbulence, height_ft, level_fps, vertical_fps, level_scale_ft, vertical_scale_ft
):
    east, north, down = air_mps(height_m=height_ft * FT, track_deg=90, turbulence=turbulence).T[[1, 0, 2]] / FT
    assert [east.std(), north.std(), down.std()] == pytest.approx([level_fps, level_fps, vertical_fps], rel=0.06)
    for gusts, scale_ft, is_along in (
        (east, level_scale_ft, 1),
        (north, level_scale_ft, 0),
        (down, vertical_scale_ft, 0),
    ):
        lag = round(0.7 * scale_ft * FT / 20)
        scales = lag * 20 / (scale_ft * FT)
        assert correlation(gusts, lag) == pytest.approx((1 - (not is_along) * scales / 2) * math.exp(-scales), abs=0.05)


def test_turbulence_is_at_full_strength_from_the_first_instant():
    starts = [Air(WindSettings(turbulence="moderate"), seed, None, 0.0, 200 * FT).at_start[2:5] for seed in range(600)]
    assert np.std(starts, axis=0) / FT == pytest.approx([7.78, 7.78, 5.06], rel=0.1)


@given(st.floats(1e-3, 30))
def test_the_filters_keep_a_variance_of_one_whatever_the_step(scales):
    """The steady covariance of a linear filter solves a Lyapunov equation."""
    columns = [second_order(*unit, scales) for unit in np.eye(3).tolist()]
    step, noise = np.array(columns[:2]).T, np.array(columns[2])
    covariance = np.linalg.solve(np.eye(4) - np.kron(step, step), np.outer(noise, noise).ravel()).reshape(2, 2)
    weights = np.array([transverse(1.0, 0.0), transverse(0.0, 1.0)])
    assert weights @ covariance @ weights == pytest.approx(1, rel=1e-3)
    assert first_order(1.0, 0.0, scales) ** 2 + first_order(0.0, 1.0, scales) ** 2 == pytest.approx(1)


@pytest.mark.parametrize("wavelength_m", [600, 2000, 6000])
@pytest.mark.parametrize("heights_a_wavelength", [40, 12, 5])
@pytest.mark.parametrize("across_deg", [0, 50])
def test_slope_wind_is_within_20_percent_of_potential_flow(wavelength_m, heights_a_wavelength, across_deg):
    k, height_m, across_rad = math.tau / wavelength_m, wavelength_m / heights_a_wavelength, math.radians(across_deg)
    waves = ground(lambda north_m, _: 0.2 / k * np.sin(k * north_m))
    north_m = np.linspace(-0.5, 0.5, 41) * min(wavelength_m, 900)
    wind_mps = 15 * math.cos(across_rad), 15 * math.sin(across_rad)
    found = [
        rising_mps(waves.heights_m, waves.to_grid, each_m * local_scales(0.0, 0.0)[0], 0.0, height_m, *wind_mps)
        for each_m in north_m
    ]
    expected = wind_mps[0] * 0.2 * np.cos(k * north_m) * math.exp(-k * height_m)
    assert np.linalg.norm(found - expected) < 0.2 * np.linalg.norm(expected)


@given(st.floats(-3, 3), st.floats(-3, 3), st.floats(0, 60))
def test_over_a_plane_the_air_follows_the_ground_up_to_a_limit(north_slope, east_slope, height_m):
    plane = ground(lambda north_m, east_m: north_slope * north_m + east_slope * east_m)
    expected_mps = np.clip(6 * north_slope - 8 * east_slope, -5, 5)
    assert rising_mps(plane.heights_m, plane.to_grid, 0.0, 0.0, height_m, 6.0, -8.0) == pytest.approx(
        expected_mps, abs=0.01
    )


def test_the_aircraft_meets_rising_air_on_the_windward_side_and_sinking_air_in_the_lee():
    keys = {"pilot": [{"fly": "follow_terrain"}], "duration_s": 30, "gcas.enabled": False, "wind.speed_mps": 15}
    keys |= {"wind.from_deg": 270, "start.heading_deg": 90, "start.altitude_agl_m": 150, "wind.follows_terrain": True}
    flight = gcas.simulate(gcas.load_scenario("loop", keys)).columns
    assert np.corrcoef(np.gradient(flight["terrain_msl_m"]), -flight["wind_down_mps"])[0, 1] > 0.6


@pytest.mark.parametrize(("offset_c", "elevation_m"), [(30, 0), (-20, 0), (30, 3000)])
def test_true_airspeed_follows_the_gas_law(over_flat, offset_c, elevation_m):
    keys = {"aircraft__model": "c172p", "start__airspeed_kcas": 90, "start__altitude_msl_m": elevation_m + 100}
    scenario = over_flat(**keys, atmosphere__temperature_offset_c=offset_c, duration_s=2, gcas__enabled=False)
    flight = gcas.simulate(scenario).columns
    kelvin = 288.15 + offset_c - 0.0065 * flight["altitude_msl_m"]
    pascals = 101325 * (kelvin / (288.15 + offset_c)) ** (9.80665 / (0.0065 * 287.053))
    density = pascals / (287.053 * kelvin)
    assert flight["airspeed_kcas"][0] == pytest.approx(90, abs=0.05)
    assert flight["true_airspeed_mps"] == pytest.approx(flight["airspeed_kcas"] * KT * (1.225 / density) ** 0.5, 2e-3)


def test_wind_noise_is_horizontal_gauss_markov():
    air = air_mps(noise_sigma_mps=2, noise_correlation_s=1.5)
    assert air.std(axis=0) == pytest.approx([2, 2, 0], rel=0.04)
    assert correlation(air[:, 1], 15) == pytest.approx(np.exp(-1), abs=0.04)


def test_a_gust_peaks_half_way_and_blows_from_its_bearing():
    air = air_mps(100, gusts=[{"start_s": 2, "duration_s": 4, "speed_mps": 10, "from_deg": 90, "down_mps": 3}])
    assert air[[20, 30, 40, 60]] == pytest.approx(np.outer([0, 0.5, 1, 0], [0, -10, 3]), abs=1e-9)


def test_a_longer_run_meets_the_same_air_and_another_seed_other_air():
    short = air_mps(50, turbulence="light")
    assert np.array_equal(short, air_mps(900, turbulence="light")[:51])
    assert not np.allclose(short, air_mps(50, seed=4, turbulence="light"))


def test_a_west_wind_carries_the_aircraft_east_at_its_own_speed(over_flat):
    flight = gcas.simulate(over_flat(wind__from_deg=270, wind__speed_mps=20, duration_s=5)).trajectory
    assert flight["east_mps"].to_numpy() == pytest.approx(20, abs=0.3)
    assert flight["airspeed_kcas"].to_numpy() == pytest.approx(450, abs=1)
