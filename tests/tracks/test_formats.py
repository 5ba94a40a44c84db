import gzip
from datetime import UTC, datetime

import pandas as pd
import pytest

from gcas.core.errors import InputError


def gpx(*tracks):
    def point(second, height_m):
        time = f"<time>2024-03-31T14:00:{second:02}+02:00</time>"
        return f'<trkpt lat="{47 + second / 1000}" lon="-8.5"><ele>{height_m}</ele>{time}</trkpt>'

    body = "".join(
        f"<trk><name>{name}</name><trkseg>{''.join(point(second, height_m) for second in seconds)}</trkseg></trk>"
        for name, seconds, height_m in tracks
    )
    return f'<?xml version="1.0"?>\n<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">{body}</gpx>'


def test_gpx_tracks_in_turn_are_legs(read):
    track = read("\ufeff" + gpx(("out", [0, 1], 900), ("back", [30], 950)), "flight.xml")
    assert (track.height_kind, track.start_utc) == ("geometric", datetime(2024, 3, 31, 12, tzinfo=UTC))
    assert track.table.iloc[2, :4].tolist() == pytest.approx([30, 47.03, -8.5, 950])
    assert track.table["new_leg"].tolist() == [False, False, True]


def test_gpx_tracks_at_once_are_aircraft(read):
    both = gpx(("Tug", [0, 2], 900), ("Glider", [1, 3], 880))
    with pytest.raises(InputError, match="2 aircraft"):
        read(both, "tow.gpx")
    assert read(both, "tow.gpx", aircraft="glider").column("altitude_m").tolist() == [880, 880]


@pytest.mark.parametrize("orient", ["records", "columns", "split"])
@pytest.mark.parametrize("date_format", ["epoch", "iso"])
def test_json_as_the_traffic_library_saves_it(read, orient, date_format):
    moments = pd.date_range("2024-03-31 12:00", periods=12, freq="s", tz="UTC")
    flight = pd.DataFrame(
        {"timestamp": moments, "icao24": "39e421", "latitude": [47 + row / 1000 for row in range(12)], "longitude": 8}
        | {"altitude": 10_000, "groundspeed": 216, "track": 0, "vertical_rate": None, "last_position": moments}
    )
    if date_format == "epoch":
        flight[["timestamp", "last_position"]] = moments.as_unit("ms").astype("int64").to_numpy()[:, None].repeat(2, 1)
    track = read(gzip.compress(flight.to_json(orient=orient, date_format="iso").encode()), "flight.json.gz")
    assert (track.layout, track.start_utc) == ("traffic", moments[0])
    assert track.table.iloc[11, :5].tolist() == pytest.approx([11, 47.011, 8, 3048, 111.12])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("flight.txt", '<?xml version="1.0"?>\n<kml xmlns="http://www.opengis.net/kml/2.2"/>', "is KML"),
        ("flight.kmz", b"PK\x03\x04", "is KML"),
        ("flight.log", "AXCT001\r\nHFDTE310324\r\nB1200004700000N00830000EA0090000950\r\n", "is IGC"),
        ("FLIGHT.IGC", "", "is IGC"),
        ("flight.xlsx", b"PK\x03\x04", "workbook"),
        ("flight.gpx", "<gpx", "not valid GPX"),
        ("flight.gpx", '<gpx><rte><rtept lat="1" lon="2"/></rte></gpx>', "not a route"),
        ("flight.json", "[1, 2]", "no column for time"),
    ],
)
def test_a_refusal_names_the_format(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)
