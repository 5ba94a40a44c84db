"""Give the cells of a track file their meaning."""

import os
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from gcas.core.errors import InputError
from gcas.tracks.plane import on_sphere_m
from gcas.tracks.reading.files import open_sheet, sheet_of_frame
from gcas.tracks.reading.layouts import GENERIC, Layout
from gcas.tracks.reading.measurements import check_assumed_units, follows_layout, read_measurements
from gcas.tracks.reading.positions import read_positions
from gcas.tracks.reading.sheet import BLANKS, Found, TrackSheet
from gcas.tracks.reading.times import FIRST_UNIX_S, LAST_UNIX_S, read_times, row_times
from gcas.tracks.reading.units import parse_units
from gcas.tracks.track import HeightKind, HeightSource, Track


def read_track(source: str | os.PathLike[str] | pd.DataFrame, units: str = "", aircraft: str | None = None) -> Track:
    """Read a recorded flight.

    Args:
        source: A CSV, Parquet, GPX or JSON file, which may be gzipped, or a data frame.
        units: The units of the columns that state none, such as "ft,kt,fpm" or "m,mps". They override a known layout's.
        aircraft: The ICAO address or callsign to pick from a file that holds several aircraft.

    Returns:
        The rows in time order and SI units, not yet cleaned.
    """
    sheet = sheet_of_frame("table", source) if isinstance(source, pd.DataFrame) else open_sheet(Path(source))
    given, found = parse_units(units), _find_columns(sheet)
    sheet = _one_aircraft(_without_footers(sheet, found), found, aircraft)
    if not follows_layout(sheet, found):
        sheet = replace(sheet, layout=GENERIC)

    measured, notes = read_measurements(sheet, found, given)
    positions = read_positions(sheet, found, measured["altitude_m"])
    times = row_times(sheet, found, on_sphere_m(*positions.values()))
    start_s = float(np.nanmin(times.seconds))
    table = pd.DataFrame({"time_s": np.round(times.seconds - start_s, 6), **positions, **measured})
    if "position_time_s" in found and times.form == "dated":
        table["position_age_s"] = np.round(times.seconds - read_times(sheet, found["position_time_s"]).seconds, 6)
    _add_labels(table, sheet, found)

    # Rows that share a time are ordered by their values, so that the file's order never matters.
    table = table.sort_values(
        list(table.columns) if table["time_s"].duplicated().any() else "time_s", ignore_index=True
    )
    check_assumed_units(sheet, found, given, table)
    height_kind, height_sources = _describe_heights(found, sheet.layout)
    gnss_m = measured.get("geometric_altitude_m")
    if height_kind != "geometric" and gnss_m is not None and np.array_equal(gnss_m, measured["altitude_m"], True):
        table = table.drop(columns="geometric_altitude_m")
        notes.append(f"Left out: {height_sources.pop('geometric_altitude_m').header!r} only repeats the other height.")
    if times.form == "either_way_round":
        notes.append("The day and the month could be either way round, so the flight has no date.")
    dated = times.form == "dated" and FIRST_UNIX_S <= start_s <= LAST_UNIX_S
    return Track(
        table=table,
        source=sheet.source,
        layout=sheet.layout.name,
        height_kind=height_kind,
        height_sources=height_sources,
        start_utc=datetime.fromtimestamp(0, UTC) + timedelta(seconds=start_s) if dated else None,
        notes=tuple(notes),
    )


def _find_columns(sheet: TrackSheet) -> Found:
    """The best column for each field, preferring one that is not empty."""
    found = {}
    for field, columns in sheet.candidates().items():
        filled = [column for column in columns if sheet.cells[column.index].notna().any()] or columns
        found[field] = best = filled[0]
        for twin in filled[1:]:
            if twin.header == best.header and not sheet.cells[twin.index].equals(sheet.cells[best.index]):
                raise InputError(f"{sheet.source}: two columns are named {best.header!r}. Rename or remove one.")
        vague = [each for each in filled if each.height and each.height.is_vague]
        if vague and vague[0] is best and vague[-1].name != best.name:
            raise InputError(
                f"{sheet.source}: either {best.header!r} or {vague[-1].header!r} could be the aircraft's height "
                "above sea level. Name that one altitude_m or altitude_ft."
            )
    if "time_s" not in found and "date" in found:
        found["time_s"] = found.pop("date")
    needed = ["time_s", "altitude_m"] + ([] if "position" in found else ["latitude_deg", "longitude_deg"])
    if missing := [field for field in needed if field not in found]:
        raise InputError(
            f"{sheet.source}: no column for {' or '.join(field.rpartition('_')[0] for field in missing)} among "
            f"{[header[:40] for header in sheet.headers[:40]]}. Name it {' and '.join(missing)}, or with another unit."
        )
    return found


def _without_footers(sheet: TrackSheet, found: Found) -> TrackSheet:
    """Leave out blank lines and remarks: rows with at most one cell filled."""
    filled = sheet.cells[sorted({column.index for column in found.values()})].notna().sum(axis="columns")
    if not (filled > 1).any():
        raise InputError(f"{sheet.source}: holds no rows of data. Export the track again.")
    return replace(sheet, cells=sheet.cells[filled > 1])


def _one_aircraft(sheet: TrackSheet, found: Found, wanted: str | None) -> TrackSheet:
    labels = [sheet.words(found[field]) for field in ("aircraft", "callsign") if field in found]
    names = [name for name in labels[0].unique() if name not in BLANKS] if labels else []
    listed = ", ".join(repr(name[:20]) for name in names[:10]) + (", ..." if len(names) > 10 else "")
    if wanted is not None:
        for words in labels:
            if (chosen := (words == wanted.strip().lower()).to_numpy(np.bool_)).any():
                return _one_aircraft(replace(sheet, cells=sheet.cells[chosen]), found, None)
        raise InputError(f"{sheet.source}: no aircraft {wanted!r}. It names {listed or 'none'}.")
    if len(names) > 1:
        raise InputError(f"{sheet.source}: holds {len(names)} aircraft ({listed}). Choose one with `aircraft`.")
    return sheet


def _describe_heights(found: Found, layout: Layout) -> tuple[HeightKind, dict[str, HeightSource]]:
    """What the names say of the heights, and where they are silent, what the layout does."""
    kind, sources = layout.height_kind, {}
    for field, column in found.items():
        if height := column.height:
            implied = height.datum == "unstated" and height.kind == "geometric"
            sources[field] = HeightSource(column.header.strip(), layout.gnss_datum if implied else height.datum)
            if field == "altitude_m" and height.kind != "unknown":
                kind = height.kind
    return kind, sources


def _add_labels(table: pd.DataFrame, sheet: TrackSheet, found: Found) -> None:
    table["on_ground"] = sheet.flags(found["on_ground"]) if "on_ground" in found else False
    if not sheet.is_numeric(found["altitude_m"]):
        table["on_ground"] |= (sheet.words(found["altitude_m"]) == "ground").to_numpy(np.bool_)
    if sheet.layout.name == "Flightradar24":
        table["on_ground"] |= table["altitude_m"] == 0
        table["altitude_m"] = table["altitude_m"].replace(0, np.nan)
    table["new_leg"] = sheet.flags(found["new_leg"]) if "new_leg" in found else False
