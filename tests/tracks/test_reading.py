import gzip
import json
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from gcas.core.errors import InputError
from gcas.tracks import read_track
from gcas.tracks.reading import files

START = pd.Timestamp("2024-03-30 23:59:58", tz="UTC")
ELAPSED_S = [0, 1.5, 3]
MOMENTS = START + pd.to_timedelta(ELAPSED_S, unit="s")
TABLE = pd.DataFrame(
    {
        "time": START.timestamp() + np.array(ELAPSED_S),
        "lat": [47.125, 47.126, 47.127],
        "lon": [-8.5, -8.501, -8.502],
        "altitude_ft": [35000, 35025, 35050],
    }
)
CSV = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, *LINES = CSV.splitlines(keepends=True)


def assert_is_the_flight(track, dated=True):
    assert track.column("time_s") == pytest.approx(ELAPSED_S)
    assert track.column("latitude_deg") == pytest.approx([47.125, 47.126, 47.127])
    assert track.column("longitude_deg") == pytest.approx([-8.5, -8.501, -8.502])
    assert track.column("altitude_m") == pytest.approx([10668, 10675.62, 10683.24])
    assert track.start_utc == (datetime(2024, 3, 30, 23, 59, 58, tzinfo=UTC) if dated else None)


SAVED_AS = {
    "plain": CSV,
    "semicolons and decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "grouped thousands": CSV.replace(",350", ',"35,0').replace("00\n", '00"\n').replace("5\n", '5"\n')[:-1] + '"\n',
    "points for thousands": TABLE.to_csv(index=False, sep=";", decimal=",").replace(";350", ";35.0"),
    "tabs": CSV.replace(",", "\t"),
    "spaces": CSV.replace(",", "  "),
    "windows": "\ufeff" + CSV.replace("\n", "\r\n"),
    "title and footer": 'Track, "lat and lon\n\n' + CSV + "\n3 rows\n",
    "unsorted": HEADER + "".join(LINES[::-1]),
    "joined files": HEADER + LINES[0] + HEADER + "".join(LINES[1:]),
    "trailing separator": HEADER + "".join(LINES).replace("\n", ",\n"),
    "units in brackets": "Time, Latitude (°), Longitude [deg], Altitude (feet)\n" + "".join(LINES),
    "row of units": "time,lat,lon,alt\nUTC,deg,deg,ft\n" + "".join(LINES),
    "row of units that repeats the header": HEADER + "-,-,-,(ft)\n" + "".join(LINES),
    "units above": "#s,deg,deg,ft\n" + CSV.replace("altitude_ft", "alt"),
    "title as wide as the header": "Pilot,A. N. Other,Type,C 172 S\n" + CSV,
    "gzip": gzip.compress(CSV.encode()),
    "parquet": TABLE.assign(time=MOMENTS).set_index("time").to_parquet(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(read, form):
    assert_is_the_flight(read(SAVED_AS[form]))


@pytest.mark.parametrize(
    "times",
    [
        MOMENTS.map(pd.Timestamp.isoformat),
        MOMENTS.tz_convert("Asia/Kolkata").astype(str),
        MOMENTS.strftime("%d.%m.%Y %H:%M:%S,%f"),
        MOMENTS.strftime("%m/%d/%Y %I:%M:%S.%f %p"),
        MOMENTS.strftime("%d/%m/%y %H:%M:%S.%f"),
        MOMENTS.strftime("%d %b %Y %H:%M:%S.%f UTC"),
        (TABLE["time"] * 1000).astype(int),
        TABLE["time"] / 86400 + 25569,
    ],
    ids=lambda times: str(times[0]),
)
def test_spellings_of_time(read, times):
    assert_is_the_flight(read(TABLE.assign(time=times).to_csv(index=False)))


def test_clock_times_run_past_midnight_with_or_without_a_date(read):
    table = TABLE.assign(time=MOMENTS.strftime("%H:%M:%S.%f"))
    assert_is_the_flight(read(table.to_csv(index=False)), dated=False)
    assert_is_the_flight(read(table.assign(date=MOMENTS.strftime("%Y-%m-%d")).to_csv(index=False)))


def test_an_ambiguous_date_is_refused_only_where_it_changes_the_flight():
    one_day = ["01/02/2024 10:00:00", "01/02/2024 10:00:01.5", "01/02/2024 10:00:03"]
    assert_is_the_flight(read_track(TABLE.assign(time=one_day)), dated=False)
    with pytest.raises(InputError, match="either way round"):
        read_track(TABLE.assign(time=[*one_day[:2], "02/02/2024 00:00:00"]))


def test_units_are_asked_for_not_guessed():
    table = TABLE.rename(columns={"altitude_ft": "altitude"}).assign(speed=360)
    with pytest.raises(InputError, match="'altitude' has no unit"):
        read_track(table)
    heights_only = read_track(table, units="ft")
    assert_is_the_flight(heights_only)
    assert "ground_speed_mps" not in heights_only.table
    assert "'speed' has no unit" in heights_only.notes[0]
    assert read_track(table, units="m,km/h").table.loc[0, ["altitude_m", "ground_speed_mps"]].tolist() == [35000, 100]
    with pytest.raises(InputError, match="two units of height"):
        read_track(table, units="m,ft")


def test_opensky_is_metric_and_its_heading_is_the_track(read):
    track = read("time,icao24,lat,lon,velocity,heading,vertrate,baroaltitude\n1700000000,3e0001,50,1,120,275,3,900\n")
    row = track.table.loc[0, ["altitude_m", "ground_speed_mps", "track_deg", "vertical_rate_mps"]]
    assert (row.tolist(), track.height_kind) == ([900, 120, 275, 3], "barometric")


@pytest.mark.parametrize("feet", ["1000", "1.000", '"1,000"'])
def test_flightradar24_has_a_quoted_position_and_no_height_on_the_ground(read, feet):
    table = read(
        "Timestamp,UTC,Callsign,Position,Altitude,Speed,Direction\n"
        f'1700000060,2023-11-14T22:14:20Z,AB1,"51.5,-0.25",{feet},180,270\n'
        '1700000000,2023-11-14T22:13:20Z,AB1,"51.4,-0.2",0,20,270\n'
    ).table
    assert table["on_ground"].tolist() == [True, False]
    assert table.iloc[1, :6].tolist() == pytest.approx([60, 51.5, -0.25, 304.8, 92.6, 270])


def test_readsb_trace_with_ground_a_new_leg_and_a_geometric_height(read):
    points = [[0, 1, 2, "ground", 5, 9, 0, None], [10, 1.1, 2, 1000, 180, 9, 2, 600], [20, 1.2, 2, 1500, 180, 9, 8, 0]]
    table = read(gzip.compress(json.dumps({"timestamp": 1.7e9, "trace": points}).encode()), "trace.json").table
    assert table["altitude_m"].tolist() == pytest.approx([np.nan, 304.8, np.nan], nan_ok=True)
    assert table.loc[2, "geometric_altitude_m"] == pytest.approx(457.2)
    assert table.loc[1, "vertical_rate_mps"] == pytest.approx(3.048)
    assert (table["on_ground"].tolist(), table["new_leg"].tolist()) == ([True, False, False], [False, True, False])


def test_our_own_trajectory_keeps_its_attitude_and_heading_is_not_taken_for_track(read):
    track = read(
        "time_s,latitude_deg,longitude_deg,altitude_msl_m,clearance_m,airspeed_kcas,load_factor_g,flyup_active,"
        "heading_deg,pitch_deg,bank_deg,flight_path_deg,true_airspeed_mps\n0.0,37,-119,3000,500,450,4,0,90,5,-60,3,260"
    )
    assert (track.layout, track.height_kind, track.notes) == ("gcas", "geometric", ())
    assert track.table.loc[0, ["altitude_m", "bank_deg", "true_airspeed_mps"]].tolist() == [3000, -60, 260]
    assert "track_deg" not in track.table


def test_velocity_components_become_speed_track_and_rate():
    table = read_track(TABLE.assign(north_mps=0, east_mps=-200, down_mps=5)).table
    assert table.loc[0, ["ground_speed_mps", "track_deg", "vertical_rate_mps"]].tolist() == [200, 270, -5]


def test_several_aircraft_need_a_choice():
    table = pd.concat([TABLE.assign(icao24="abc123"), TABLE.assign(icao24="def456", lat=10)])
    with pytest.raises(InputError, match="2 aircraft"):
        read_track(table)
    assert_is_the_flight(read_track(table, aircraft="ABC123"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        (CSV.encode("utf-16"), "UTF-8"),
        (HEADER, "no rows"),
        (CSV.replace("lat,", "y,"), "no column for latitude"),
        ("title\n" + CSV.replace("35025", "high"), "line 4: 'altitude_ft' holds 'high'"),
        (CSV.replace("35025", "35,025"), "line 3: more cells"),
        (CSV.replace("35025", "3,5,0,25"), "line 3: more cells"),
        (CSV.replace("35000", "3,5,0,25"), "line 2: more cells"),
        (CSV.replace("35025", '"35025'), "never closed"),
        (CSV.replace("35025", "３５"), "plain number"),
        (CSV.replace("47.1", "471"), "decimal degrees"),
        (CSV.replace("35025", "\x1b[2J"), r"\\x1b"),
        ('{"trace": 3', "not valid JSON"),
        ('{"now": 3}', "nor a readsb trace"),
        (b"PAR1 and no more", "cannot be read"),
    ],
    ids=lambda value: repr(value)[-20:],
)
def test_bad_input_names_the_file_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"flight.csv.*{message}"):
        read(content)


def test_the_size_limit_holds_after_unzipping(read, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        read(gzip.compress(CSV.encode() * 100))
