"""What a file states beats what its layout suggests: units, hemispheres, latitudes and clocks."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gcas.core.errors import InputError
from gcas.tracks import clean_track, read_track

TRAFFIC = ["timestamp", "latitude", "longitude", "altitude", "groundspeed", "track", "vertical_rate"]
KNOT, FOOT = 1852 / 3600, 0.3048


def with_units(frame, units):
    header, rows = frame.to_csv(index=False, lineterminator="\n").split("\n", 1)
    return f"{header}\n{units}\n{rows}"


@pytest.fixture(scope="module")
def metric(flight):
    return flight(40, climb_mps=6.0).set_axis(TRAFFIC, axis="columns")


def test_opensky_state_vectors_are_metric(case):
    assert read_track(case("opensky_metric")).table.loc[0, ["altitude_m", "ground_speed_mps"]].tolist() == [3000, 222]


@pytest.mark.parametrize(
    "divisors", [(1, 1, 1), (1, 1 / 3.6, 1), (1, KNOT, 1), (1, KNOT, FOOT / 60), (FOOT, KNOT, 1), (1, np.nan, np.nan)]
)
def test_a_layouts_names_over_other_units_are_asked_about(metric, divisors):
    frame = metric.copy()
    frame[["altitude", "groundspeed", "vertical_rate"]] /= np.array(divisors)
    with pytest.raises(InputError, match=r"named as in traffic.*Give `units`"):
        read_track(frame)


def test_a_layout_is_believed_where_the_flight_bears_it_out_and_units_always_are(metric):
    aviation = metric.copy()
    aviation[["altitude", "groundspeed", "vertical_rate"]] /= np.array([FOOT, KNOT, FOOT / 60])
    for track in (read_track(aviation), read_track(metric, "m,mps")):
        assert track.table.loc[0, ["altitude_m", "ground_speed_mps"]].tolist() == pytest.approx([2000, 200])


def test_a_unit_with_its_datum(case):
    assert read_track(case("units_row")).table.loc[0, ["altitude_m", "ground_speed_mps"]].tolist() == [1500, 111]


@pytest.mark.parametrize("unit", ["m AMSL", "metres above sea level", "[m a.s.l.]", "m (WGS-84)", "baro m"])
def test_spellings_in_a_row_of_units(read, metric, unit):
    track = read(with_units(metric, f"UTC,deg N,deg E,{unit},m/s GS,deg true,m/s up"), units="ft,kt,fpm")
    row = track.table.drop(columns="geometric_altitude_m", errors="ignore").iloc[0, :7]
    assert row.tolist() == pytest.approx([0, 47, 8, 2000, 200, 40, 6])


@pytest.mark.parametrize(
    ("units", "message"),
    [("s,deg,deg,100 ft,kt,deg,fpm", "'100 ft', which is no known unit"), ("s,,,,m/s,,", "'altitude' has no unit")],
)
def test_no_guess_replaces_a_stated_unit(read, metric, units, message):
    with pytest.raises(InputError, match=message):
        read(with_units(metric, units))


def test_a_name_and_a_row_of_units_that_disagree_are_refused(read, flight):
    with pytest.raises(InputError, match="contradicts its name"):
        read(with_units(flight(5), "s,deg,deg,ft,m/s,deg,m/s"))


def test_a_hemisphere_in_its_own_column(case):
    assert read_track(case("hemispheres")).table.loc[0, ["latitude_deg", "longitude_deg"]].tolist() == [37, -119]


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        ("lat,,lon,", "33.5,S,70.5,W"),
        ("lat,lon,LatitudeRef,LongitudeRef", "33.5,70.5,South,West"),
        ("N/S,lat,E/W,lon", "s,33.5,w,-70.5"),
        ("lat,lon,hemisphere", "33.5,70.5,SW"),
        ("valid,lat,lon", "N,-33.5,-70.5"),
        ("lat,lon", "33.5 S,W70.5"),
        ("Latitude (°S),Longitude (deg W)", "33.5,70.5"),
        ("position", '"33.5S, 70.5W"'),
    ],
)
def test_spellings_of_south_and_west(read, names, cells):
    table = read(f"time,{names},alt_m\n0,{cells},900\n").table
    assert table.loc[0, ["latitude_deg", "longitude_deg"]].tolist() == [-33.5, -70.5]


def test_a_sign_against_its_hemisphere_is_refused(read):
    with pytest.raises(InputError, match=r"line 2.*contradicts its hemisphere"):
        read("time,lat,NS,lon,EW,alt_m\n0,-33.5,N,70.5,W,900\n")


def test_jsbsims_two_latitudes(case):
    log = pd.read_csv(case("jsbsim_output"))
    geocentric = log.drop(columns="Latitude Geodetic (deg)")
    properties = ["Time", *(f"/fdm/jsbsim/position/{name}" for name in ("h-sl-ft", "lat-gc-deg", "long-gc-deg"))]
    for frame in (log, log.rename(columns={"Altitude ASL (ft)": "alt_ft"}), geocentric.set_axis(properties, axis=1)):
        row = read_track(frame).table.loc[0, ["latitude_deg", "altitude_m"]]
        assert row.tolist() == pytest.approx([45, 914.4], abs=5e-5)
    with pytest.raises(InputError, match="geocentric"):
        read_track(geocentric)


def test_a_garmin_log_is_in_local_time_starts_before_its_first_fix_and_ends_torn(read, case):
    lines = case("garmin").read_text().splitlines(keepends=True)
    track = read("".join([*lines[:3], "   ,    ,   ,   ,  , 3000,  0.0,  \n", *lines[3:], "2021-03-04, 12:0\0\0"]))
    assert (track.layout, track.start_utc) == ("Garmin", datetime(2021, 3, 4, 16, 59, tzinfo=UTC))
    assert track.table.loc[0, ["altitude_m", "ground_speed_mps"]].tolist() == pytest.approx([914.4, 60], abs=0.05)


def test_midnight_with_one_date(case):
    track = clean_track(read_track(case("midnight_one_date")))
    assert (track.report.legs, track.column("time_s").tolist()) == (1, list(range(120)))
    assert (np.diff(track.column("longitude_deg")) > 0).all()


CLOCKS = {
    "hhmmss": lambda moments: {"time": moments.strftime("%H%M%S.00")},
    "hhmmss and date": lambda moments: {"utc": moments.strftime("%H%M%S"), "date": moments.strftime("%Y-%m-%d")},
    "either way round": lambda moments: {"time": moments.strftime("%H:%M:%S"), "date": "03/04/2021"},
    "spreadsheet day": lambda moments: {"time": moments.strftime("%H:%M:%S"), "date": 44259},
    "clock": lambda moments: {"time": moments.strftime("%H:%M:%S")},
    "seconds of the day": lambda moments: {"time": (moments - moments.normalize()).total_seconds()},
    "stuck date": lambda moments: {"time": moments.strftime("2021-03-04T%H:%M:%SZ")},
}


@settings(max_examples=60)
@given(
    st.sampled_from(list(CLOCKS)), st.sampled_from([0, 35_900, 86_300]), st.sampled_from([1, 7, 20]), st.integers(0, 3)
)
def test_a_clock_gives_the_elapsed_time_in_any_order_of_rows(flight, clock, start_s, step_s, order):
    frame = flight(200, step_s)
    moments = pd.Timestamp("2021-03-04") + pd.to_timedelta(start_s + frame["time_s"].to_numpy(), unit="s")
    written = frame.drop(columns="time_s").assign(**CLOCKS[clock](moments))
    orders = [written, written[::-1], written.sample(frac=1, random_state=1), written.sort_values(written.columns[6])]
    table = read_track(orders[order]).table
    assert table[["time_s", "latitude_deg"]].to_numpy() == pytest.approx(frame[["time_s", "latitude_deg"]].to_numpy())


def test_a_date_that_changes_late_and_a_clock_that_runs_for_days(flight):
    frame = flight(30 * 3600, 100.0, turn_deg_s=0.1)
    moments = pd.Timestamp("2021-03-04 20:00") + pd.to_timedelta(frame.pop("time_s").to_numpy(), unit="s")
    frame["time"] = moments.strftime("%H:%M:%S")
    for each in (frame, frame.assign(date=(moments - pd.Timedelta("2h")).strftime("%Y-%m-%d"))):
        assert set(np.diff(read_track(each).column("time_s"))) == {100}


@pytest.mark.parametrize("gap_s", [40, 86_340, 86_400])
def test_a_real_gap_is_taken_neither_for_hhmmss_nor_for_midnight(flight, gap_s):
    frame = flight(160).rename(columns={"time_s": "time"}).drop(range(60, 100))
    frame.loc[100:, "time"] += gap_s - 40
    assert read_track(frame).column("time_s")[60] == 60 + gap_s
