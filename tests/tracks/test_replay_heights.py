"""Replay takes the best height in a file, and measures it from sea level as the terrain is."""

import numpy as np
import pytest

import gcas
from gcas.reporting.forecast.replay import replay_account
from gcas.reporting.style import SI
from gcas.scenario.terrain import TerrainSettings
from gcas.tracks import clean_track, read_track
from gcas.tracks.replay.geoid import geoid_heights_m
from gcas.tracks.replay.heights import with_best_height
from gcas.world.terrain import open_terrain


@pytest.fixture(scope="module")
def best():
    ground = open_terrain(TerrainSettings(source="flat", elevation_m=200))
    return lambda source: with_best_height(clean_track(read_track(source)), ground, 0.0)


@pytest.mark.parametrize(
    ("name", "clearance_m"),
    [
        ("two_heights", 20),
        ("opensky_metric", 3000),
        ("garmin", 914.4),
        ("jsbsim_output", 914.4),
        ("zero_altitude", 900),
    ],
)
def test_least_clearance_over_the_sea(case, name, clearance_m):
    summary = gcas.replay(clean_track(read_track(case(name))), "flat").summary
    assert (summary["min_clearance_m"], summary["flyups"]) == (pytest.approx(clearance_m), [])


def test_the_report_says_which_height_it_used(case):
    account = replay_account(gcas.replay(clean_track(read_track(case("two_heights"))), "flat").summary, SI)
    assert "geometric column 'geoaltitude_m'" in account.findings[1]
    assert "barometric" not in " ".join(account.findings + account.cautions)


def test_the_geoid_agrees_with_the_test_points_that_nga_publishes():
    latitudes_deg = np.array([38.628155, -14.621217, 46.874319, -23.617446, 38.625473, -0.466744])
    longitudes_deg = np.array([269.779155, 305.021114, 102.448729, 133.874712, 359.9995, 0.0023])
    published_m = [-31.628, -2.969, -43.575, 15.871, 50.066, 17.329]
    assert geoid_heights_m(latitudes_deg, longitudes_deg) == pytest.approx(published_m, abs=0.6)


@pytest.mark.parametrize(
    "heights",
    [
        {"altitude_m": 1100, "GPS Altitude (m)": 900},
        {"pressure_altitude_ft": 3500, "alt_hae_m": 948.5},
        {"ellipsoidal_height_m": 948.5},
        {"gps_alt_m": 948.5, "gps_alt_msl_m": 900},
        {"height_m": 700, "gps_altitude_m": 900},
        {"height_m": 700, "ele_m": 900},
        {"altitude_agl_m": 650, "height_msl_m": 900},
        {"radar_altitude_m": 700},
        {"height_agl_m": 700, "elevation_m": 200},
        {"altitude_m": 900, "gps_altitude_m": 0},
        {"baro_altitude_m": 0, "gps_altitude_m": 900},
    ],
    ids="+".join,
)
def test_every_way_of_giving_900_m(flight, best, heights):
    track, _ = best(flight(10).drop(columns="altitude_m").assign(**heights))
    assert track.column("altitude_m") == pytest.approx(900, abs=1)


def test_a_height_beside_an_elevation_is_asked_about(flight):
    with pytest.raises(gcas.InputError, match="either 'height_m' or 'elevation_m'"):
        read_track(flight(10).drop(columns="altitude_m").assign(height_m=700, elevation_m=200))


def test_each_height_covers_for_the_faults_of_the_other(flight, best):
    frame = flight(200, climb_mps=-5.0)
    true_m = frame["altitude_m"].to_numpy() - 180
    frame["gps_altitude_m"] = true_m
    frame.loc[20, "gps_altitude_m"] = 9000
    frame.loc[40:70, "gps_altitude_m"] = 0
    frame.loc[90:100, "gps_altitude_m"] = np.nan
    frame.loc[130:170, "altitude_m"] = np.nan
    track, _ = best(frame)
    assert track.column("altitude_m") == pytest.approx(true_m)


def test_a_lost_satellite_height_is_carried_for_a_minute_and_then_the_report_says_so(flight, best):
    frame = flight(200)
    frame.loc[:49, "gps_altitude_m"] = 2200
    track, account = best(frame)
    assert track.table.groupby("segment")["altitude_m"].agg(["min", "size"]).to_numpy().tolist() == [
        [2200, 110],
        [2000, 90],
    ]
    assert account["stand_in"]["rows"] == 90


def test_a_real_landing_at_toulouse_ends_at_the_airfields_elevation(real_track):
    track, account = with_best_height(clean_track(real_track("savan02")), None, 0.0)
    assert (account["datum"], track.column("altitude_m")[-1]) == ("ellipsoid", pytest.approx(152, abs=10))
