import dataclasses
import re
from datetime import datetime
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gcas.reporting.run.acmi import acmi_text
from gcas.reporting.run.kml import kml_bytes
from gcas.reporting.style import SI

KML = {"": "http://www.opengis.net/kml/2.2", "gx": "http://www.google.com/kml/ext/2.2"}


def read_acmi(text):
    """Each line after the header as its time, its object and its properties."""
    lines, time_s = text.splitlines(), 0.0
    assert lines[:2] == ["FileType=text/acmi/tacview", "FileVersion=2.2"]
    for line in lines[2:]:
        assert not line.endswith("\\")
        if line.startswith("#"):
            assert float(line[1:]) >= time_s
            time_s = float(line[1:])
        else:
            name, *fields = re.split(r"(?<!\\),", line)
            yield time_s, name, dict(field.split("=", 1) for field in fields)


def test_acmi_holds_the_pose_the_events_and_the_unprotected_flight(result, saved):
    lines = list(read_acmi((saved / "flight.acmi").read_text(encoding="utf-8")))
    poses = np.array([[time_s, *fields["T"].split("|")] for time_s, name, fields in lines if name == "a1"], float)
    order = ["time_s", "longitude_deg", "latitude_deg", "altitude_msl_m", "bank_deg", "pitch_deg", "heading_deg"]
    assert poses == pytest.approx(result.trajectory[order].to_numpy(), abs=0.051)
    assert poses[:, 1:3] == pytest.approx(result.trajectory[order[1:3]].to_numpy(), abs=1e-7)
    assert float(next(fields["CAS"] for _, name, fields in lines if name == "a1")) == pytest.approx(205.8, abs=0.1)
    events = {fields["Event"]: time_s for time_s, _, fields in lines if "Event" in fields}
    assert [time_s for event, time_s in events.items() if event.startswith("Bookmark|a1|Fly-up 1")] == [2]
    assert events["Destroyed|a2|"] == pytest.approx(result.recording.unprotected.end_s, abs=1e-3)
    assert "Destroyed|a1|" not in events


def test_kml_holds_a_timed_track_and_the_impact_that_was_avoided(result, saved):
    document = ElementTree.parse(saved / "flight.kml").find("Document", KML)
    track = document.find("Placemark/gx:Track", KML)
    assert [child.tag.split("}")[1] for child in track] == ["altitudeMode", *["when"] * 121, *["coord"] * 121]
    assert track[0].text == "absolute"
    assert (datetime.fromisoformat(track[121].text) - datetime.fromisoformat(track[1].text)).total_seconds() == 12
    places = np.array([coord.text.split(" ") for coord in track[122:]], float)
    assert places == pytest.approx(
        result.trajectory[["longitude_deg", "latitude_deg", "altitude_msl_m"]].to_numpy(), abs=0.006
    )
    impact = document.find("Placemark[name='Impact with the system off']/Point/coordinates", KML)
    assert float(impact.text.split(",")[2]) == pytest.approx(100, abs=0.1)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.text(st.sampled_from(",|\\\n\r\x00\x1b\x85\u2028\ufffe<>&#=a ") | st.characters()))
def test_any_title_stays_text(result, title):
    recording = dataclasses.replace(result.recording, summary=result.summary | {"title": title}, aircraft=title)
    shape = [
        [(time_s, name, list(fields)) for time_s, name, fields in read_acmi(acmi_text(each, SI))]
        for each in (recording, result.recording)
    ]
    assert shape[0] == shape[1]
    name = ElementTree.fromstring(kml_bytes(recording, SI)).find("Document/name", KML)
    assert len(name) == 0
    assert len(name.text or "") == len(title)
