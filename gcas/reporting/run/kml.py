"""A run as KML, for Google Earth."""

import html
from datetime import timedelta
from xml.etree.ElementTree import Element, SubElement, tostring

from gcas.reporting.run import marks, moments, narrative
from gcas.reporting.run.acmi import start_time
from gcas.reporting.run.recording import Columns, Recording
from gcas.reporting.style import Units, one_line

_NAMESPACES = {"xmlns": "http://www.opengis.net/kml/2.2", "xmlns:gx": "http://www.google.com/kml/ext/2.2"}


def kml_bytes(recording: Recording, units: Units) -> bytes:
    columns, root = recording.columns, Element("kml", _NAMESPACES)
    document = SubElement(root, "Document")
    _add(document, "name", one_line(recording.summary["title"]))
    _describe(document, narrative.synopsis(recording, units))

    track = _geometry(_placemark(document, "Flown path", marks.PILOT), "gx:Track")
    began = start_time(recording).replace(tzinfo=None)
    for time_s in columns["time_s"].tolist():
        _add(track, "when", (began + timedelta(seconds=time_s)).isoformat(timespec="milliseconds") + "Z")
    for position in _positions(columns, slice(None), " "):
        _add(track, "gx:coord", position)

    for index, (flyup, row) in enumerate(zip(recording.summary["flyups"], recording.flyup_rows, strict=True)):
        rows = slice(row, None if flyup["end_s"] is None else recording.row_at(flyup["end_s"]) + 1)
        placemark = _placemark(
            document, f"Path of fly-up {index + 1}", marks.FLYUP, narrative.explain_flyup(recording, index, units)
        )
        _place(placemark, "LineString", columns, rows)
        if (checked := recording.checked_paths.get(row)) and checked.is_recovery[0]:
            placemark = _placemark(document, f"{marks.PREDICTED['label']} {index + 1}", marks.PREDICTED)
            _place(placemark, "LineString", checked._asdict(), slice(None))
    if recording.unprotected:
        off = recording.unprotected_columns
        _place(_placemark(document, marks.UNPROTECTED["label"], marks.UNPROTECTED), "LineString", off, slice(None))
        if recording.unprotected.outcome == "impact":
            _place(_placemark(document, marks.AVOIDED_IMPACT["label"]), "Point", off, slice(-1, None))
    for event in moments.events(recording, units):
        _place(_placemark(document, event.name), "Point", columns, slice(event.row, event.row + 1))
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _add(parent: Element, tag: str, text: str) -> None:
    SubElement(parent, tag).text = text


def _describe(parent: Element, text: str) -> None:
    # Google Earth reads a description as HTML, after it has undone the XML escapes.
    _add(parent, "description", html.escape(one_line(text)))


def _placemark(document: Element, name: str, line: marks.Mark | None = None, description: str = "") -> Element:
    placemark = SubElement(document, "Placemark")
    _add(placemark, "name", one_line(name))
    if description:
        _describe(placemark, description)
    if line:
        style = SubElement(SubElement(placemark, "Style"), "LineStyle")
        _add(style, "color", "ff" + bytes.fromhex(line["color"][1:])[::-1].hex())
        _add(style, "width", f"{2 * line['linewidth']:g}")
    return placemark


def _geometry(placemark: Element, kind: str) -> Element:
    geometry = SubElement(placemark, kind)
    _add(geometry, "altitudeMode", "absolute")
    return geometry


def _place(placemark: Element, kind: str, path: Columns, rows: slice) -> None:
    _add(_geometry(placemark, kind), "coordinates", " ".join(_positions(path, rows, ",")))


def _positions(path: Columns, rows: slice, separator: str) -> list[str]:
    longitudes = (path["longitude_deg"][rows] + 180) % 360 - 180
    points = zip(
        longitudes.tolist(), path["latitude_deg"][rows].tolist(), path["altitude_msl_m"][rows].tolist(), strict=True
    )
    return [f"{east:.7f}{separator}{north:.7f}{separator}{up:.2f}" for east, north, up in points]
