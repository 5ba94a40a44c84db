import numpy as np
import pandas as pd
import pytest

from gcas.core.errors import InputError
from gcas.tracks import clean_track
from gcas.tracks.baselines import BASELINES

POSITION = ["latitude_deg", "longitude_deg"]
HARMLESS = ("stale_position", "on_ground")
VELOCITY = ["ground_speed_mps", "track_deg", "vertical_rate_mps"]


def test_each_fault_is_dropped_and_counted_and_nothing_else(flight, cleaned):
    frame = flight(turn_deg_s=1, climb_mps=5)
    frame.loc[21:25, POSITION] = frame.loc[20, POSITION].to_numpy()
    frame.loc[50, "latitude_deg"] += 0.02
    frame.loc[70:78, "longitude_deg"] += 0.03
    frame.loc[100, POSITION] = 0.0
    frame.loc[120, "latitude_deg"] = np.nan
    frame.loc[[150, 160, 161], "altitude_m"] += [300, 9000, -1500]
    track = cleaned(pd.concat([frame, frame.loc[[200]]]))
    faults = {*range(21, 26), 50, *range(70, 79), 100, 120, 150, 160, 161}
    assert set(range(300)) - set(track.table["time_s"]) == faults
    counts = {"no_position": 1, "duplicate_time": 1, "stale_position": 5, "false_position": 11, "height_spike": 3}
    assert (track.report.dropped, track.report.changed, track.report.segments) == (counts, {}, 1)


def test_a_false_first_row_does_not_condemn_the_rest(flight, cleaned):
    frame = flight()
    frame.loc[0, POSITION] = 0.0
    assert cleaned(frame).table.groupby("segment").size().tolist() == [1, 298]


def test_a_lasting_jump_starts_a_new_segment(flight, cleaned):
    frame = flight()
    frame.loc[100:, "latitude_deg"] += 0.02
    assert cleaned(frame).table.groupby("segment")["time_s"].min().tolist() == [0, 115]


@pytest.mark.parametrize("step_s", [0.1, 1.0])
def test_sudden_nine_g_turns_and_loops_are_not_outliers(flight, cleaned, step_s):
    frame = flight(90, step_s, speed_mps=250.0, track_deg=0.0).drop(columns=VELOCITY)
    time_s, radius_m = frame["time_s"].to_numpy(), 250**2 / 88
    angle = (time_s - 20).clip(0) * 250 / radius_m
    frame["latitude_deg"] = 47 + (250 * time_s.clip(max=20) + radius_m * np.sin(angle)) / 111_200
    aside_m = radius_m * (1 - np.cos(angle))
    for manoeuvre in (frame.assign(altitude_m=8000 + aside_m), frame.assign(longitude_deg=8 + aside_m / 76_000)):
        report = cleaned(manoeuvre).report
        assert (report.dropped, report.segments) == ({}, 1)


def test_a_parabola_is_kept_and_its_frozen_heights_are_rebuilt(flight, cleaned):
    frame = flight(200)
    rate_mps = np.interp(frame["time_s"], [50, 70, 92, 112], [0, 108, -108, 0])
    true_m = 6000 + np.cumsum(rate_mps) - rate_mps / 2
    frame = frame.assign(altitude_m=true_m, vertical_rate_mps=rate_mps)
    assert cleaned(frame).report.rows_kept == 200
    frame.loc[40:75, "altitude_m"] = true_m[75]
    table = cleaned(frame).table
    assert len(table) >= 199
    assert table["altitude_m"].to_numpy() == pytest.approx(true_m[table["time_s"].astype(int)], abs=1)


def test_a_stuck_vertical_rate_does_not_move_level_flight(flight, cleaned):
    table = cleaned(flight().assign(vertical_rate_mps=12.0)).table
    assert (table["altitude_m"] == 2000).all()
    assert table["vertical_rate_mps"][30:].isna().all()


@pytest.mark.parametrize("wrong", [{"ground_speed_mps": 103.0}, {"track_deg": 280.0}])
def test_velocity_that_contradicts_the_positions_is_blanked(flight, cleaned, wrong):
    track = cleaned(flight().assign(**wrong))
    assert len(track) == 300
    assert np.isnan(track.reported_velocities_mps()[15:, :2]).all()


def test_one_reversed_track_angle_is_blanked_and_the_rest_are_kept(flight, cleaned):
    frame = flight()
    frame.loc[100, "track_deg"] += 180
    assert np.flatnonzero(np.isnan(cleaned(frame).column("track_deg"))).tolist() == [100, 101]


@pytest.mark.parametrize("rows", [slice(0, 40), slice(100, 140), slice(260, 299)], ids=str)
@pytest.mark.parametrize("placeholder", [0, -1, -999])
def test_a_placeholder_is_no_height_however_low_the_flight(flight, cleaned, rows, placeholder):
    frame = flight().drop(columns="altitude_m").assign(altitude_ft=150.0)
    frame.loc[rows, "altitude_ft"] = placeholder
    assert set(cleaned(frame).table["altitude_m"]) == {45.72}


def test_a_descent_to_sea_level_keeps_its_zeros(flight, cleaned):
    frame = flight(60).drop(columns=VELOCITY).assign(altitude_m=lambda frame: (100 - 4 * frame["time_s"]).clip(0))
    assert len(cleaned(frame)) == 60


@pytest.mark.parametrize("placeholders", [(-1, -1), (-1, 40), (200, -1), (0, 0)])
def test_a_placeholder_is_no_velocity(flight, cleaned, placeholders):
    frame = flight()
    frame.loc[100:103, VELOCITY[:2]] = placeholders
    missing = np.isnan(cleaned(frame).reported_velocities_mps()[:, 0])
    assert np.flatnonzero(missing).tolist() == [100, 101, 102, 103]


@pytest.mark.parametrize(("step_s", "late_s"), [(5, 4), (15, 7), (15, -7), (30, 20), (60, 25)])
def test_one_late_fix_condemns_neither_the_velocity_nor_the_next_rows(flight, cleaned, step_s, late_s):
    exact = flight(20 * step_s, 1.0, speed_mps=230.0, climb_mps=5.0)
    frame = exact[::step_s].copy()
    frame.loc[10 * step_s, POSITION] = exact.loc[10 * step_s - late_s, POSITION]
    track = cleaned(frame)
    assert (track.report.changed, track.report.segments) == ({}, 1)
    assert set(frame["time_s"]) - set(track.table["time_s"]) <= {10 * step_s}


def test_a_forecast_just_after_a_late_fix_stays_on_the_line(case, cleaned):
    track = cleaned(case("late_fix"))
    forecast_m = BASELINES["constant-velocity"].forecast(track, np.array([61]), [30])[0, 0]
    assert forecast_m == pytest.approx(track.positions_m()[63] - track.positions_m()[61], abs=20)


def test_the_date_line_and_north_are_no_seams(flight, cleaned):
    there = cleaned(flight(turn_deg_s=-0.5, longitude_deg=179.95))
    here = cleaned(flight(turn_deg_s=-0.5))
    assert there.table["longitude_deg"].min() < -179
    assert (there.report.dropped, there.report.changed) == ({}, {})
    assert there.positions_m() == pytest.approx(here.positions_m(), abs=0.01)


def test_gaps_split_segments_and_landings_split_legs(flight, cleaned):
    frame = flight(900, speed_mps=60.0).assign(on_ground=False)
    frame.loc[500:700, "on_ground"] = True
    table = cleaned(frame.drop(range(100, 250))).table
    assert table.groupby(["leg", "segment"])["time_s"].min().to_dict() == {(0, 0): 0, (0, 1): 250, (1, 2): 701}


def test_a_late_position_is_brought_up_to_its_rows_time(flight, cleaned):
    exact = flight(step_s=0.5).assign(time_s=lambda frame: frame["time_s"] + 1.7e9)
    late = exact[::2].assign(last_position=exact["time_s"], time_s=exact["time_s"] + 0.5)
    assert cleaned(late).table[POSITION].to_numpy() == pytest.approx(exact[POSITION][1::2].to_numpy(), abs=1e-6)


def test_phases(flight, cleaned):
    frame = flight(600).drop(columns=VELOCITY)
    frame["altitude_m"] = np.interp(frame["time_s"], [0, 200, 400, 600], [500, 2500, 2500, 500])
    assert cleaned(frame).table["phase"][[100, 300, 500]].tolist() == ["climb", "cruise", "descent"]


def test_a_track_with_nothing_usable_says_why(flight, cleaned):
    with pytest.raises(InputError, match="no height: 300"):
        cleaned(flight().assign(altitude_m=np.nan))
    with pytest.raises(InputError, match="time_ms"):
        cleaned(flight().assign(time_s=lambda frame: frame["time_s"] * 1000))


@pytest.mark.parametrize("name", ["a380", "b787", "savan02", "savan15", "citation", "opensky", "readsb"])
def test_real_flights_keep_nearly_all_their_fresh_airborne_rows(real_track, name):
    report = clean_track(real_track(name)).report
    assert report.rows_kept + sum(report.dropped.values()) == report.rows_read
    assert report.rows_kept > 0.95 * (report.rows_read - sum(report.dropped.get(key, 0) for key in HARMLESS))


def test_known_faults_of_real_flights(real_track):
    tanker, spoofed, takeoff, zero_g = (
        clean_track(real_track(name)).table for name in ("tanker", "b738", "takeoff", "zero_g")
    )
    assert tanker["altitude_m"].max() < 9000
    assert tanker["track_deg"].notna().mean() < 0.03
    assert not spoofed["latitude_deg"].between(49, 50).any()
    assert takeoff["altitude_m"].max() < 7000
    parabolas = zero_g["altitude_m"][zero_g["time_s"].between(1300, 7400)]
    assert 8300 < parabolas.max() < 9000
    assert zero_g["vertical_rate_mps"].abs().max() > 100
    assert clean_track(real_track("readsb")).report.legs == 4
