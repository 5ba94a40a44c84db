import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod
from scipy.spatial.transform import Rotation

from gcas.core.atmosphere import air_at, calibrated_airspeed_kcas, true_airspeed_mps
from gcas.core.geometry import body_up, degrees_to_offset, euler_angles_rad, local_scales, offset_to_degrees, path_axes

angles = st.floats(-math.pi, math.pi)
offsets_m = st.floats(-6000, 6000)


@given(angles, angles, angles)
def test_the_canopy_direction_matches_scipy(bank, pitch, heading):
    expected = Rotation.from_euler("ZYX", [heading, pitch, bank]).apply([0, 0, -1])
    assert body_up(bank, pitch, heading) == pytest.approx(expected, abs=1e-12)


@given(angles, st.floats(-1.5, 1.5), angles, st.floats(-0.3, 0.5))
def test_the_path_axes_are_the_bodys_turned_by_alpha(bank, pitch, heading, alpha):
    body = Rotation.from_euler("ZYX", [heading, pitch, bank])
    along, wing, down = (body * Rotation.from_euler("Y", -alpha)).as_matrix().T
    speed_mps, *axes = path_axes(*(200 * along), bank, pitch, heading)
    assert np.array(axes) == pytest.approx(np.array([along, -down, wing]), abs=1e-9)
    assert speed_mps == pytest.approx(200)
    found = Rotation.from_euler("ZYX", euler_angles_rad(*body.as_matrix().T[:2])[::-1])
    assert (found.inv() * body).magnitude() < 1e-6


@given(st.floats(-75, 75), offsets_m, offsets_m)
def test_local_offsets_match_pyproj_geodesics(latitude_deg, north_m, east_m):
    azimuth_deg, distance_m = math.degrees(math.atan2(east_m, north_m)), math.hypot(north_m, east_m)
    longitude, latitude, _ = Geod(ellps="WGS84").fwd(0, latitude_deg, azimuth_deg, distance_m)
    scales = local_scales(latitude_deg, 0.0)
    assert degrees_to_offset(scales, latitude - latitude_deg, longitude) == pytest.approx((north_m, east_m), abs=0.3)
    there_and_back = degrees_to_offset(scales, *offset_to_degrees(scales, north_m, east_m))
    assert there_and_back == pytest.approx((north_m, east_m), abs=0.3)


def test_the_atmosphere_matches_the_1976_standard_table():
    pressure, sound_mps = np.array([air_at(altitude_m, 0.0) for altitude_m in (0.0, 5000.0, 15000.0)]).T
    assert pressure * 101325 == pytest.approx([101325, 54048, 12111], rel=3e-4)
    assert sound_mps == pytest.approx([340.29, 320.55, 295.07], rel=1e-4)


@given(st.floats(60, 800), st.floats(-400, 12000), st.floats(-50, 50))
def test_airspeed_conversions_undo_each_other_on_both_sides_of_mach_1(airspeed_kcas, altitude_m, offset_c):
    pressure, sound_mps = air_at(altitude_m, offset_c)
    mach = true_airspeed_mps(airspeed_kcas, altitude_m, offset_c) / sound_mps
    assert calibrated_airspeed_kcas(mach, pressure) == pytest.approx(airspeed_kcas, rel=2e-3)
