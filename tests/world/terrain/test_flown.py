"""Awkward ground, with the whole loop flying over it."""

import numpy as np
import pytest

from gcas.core.errors import InputError


def test_a_dive_over_land_below_sea_level_goes_below_zero_and_is_saved(write, dive):
    terrain = {"source": write("a.tif", np.full((120, 120), -392, "int16"), 35.44, 31.58)}
    crash, save = dive(terrain, 31.5, 35.5, enabled=False), dive(terrain, 31.5, 35.5)
    assert (crash.summary["outcome"], save.summary["outcome"]) == ("impact", "no_impact")
    assert np.asarray(crash.trajectory["altitude_msl_m"])[-1] == pytest.approx(-392, abs=25)
    assert -392 < np.min(save.trajectory["altitude_msl_m"]) < -200


def test_a_dive_into_a_void_is_saved_and_the_void_is_reported(write, dive):
    plateau = np.full((120, 120), 1500, "int16")
    plateau[40:78, 40:80] = -32768
    summary = dive({"source": write("a.tif", plateau, nodata=-32768)}, 45.92, 10.06).summary
    assert summary["outcome"] == "no_impact"
    assert summary["flyups"][0]["predicted_lowest_msl_m"] > 1500
    assert summary["flyups"][0]["on_void"]
    assert summary["void_s"] > 0


def test_a_start_underground_gives_the_height_of_the_ground(write, dive):
    with pytest.raises(InputError, match=r"1,?500"):
        dive({"source": write("a.tif", np.full((9, 9), 1500, "int16"))}, 45.996, 10.004, altitude_msl_m=1000)
