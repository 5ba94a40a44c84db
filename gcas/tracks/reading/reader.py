"""Open a track file of any supported kind, and give its cells their meaning."""

import gzip
import io
import os
import zlib
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.parquet

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.tracks.reading.columns import FIELDS, KINDS_TO_ASK, UNITS, Column, height_kind_of, parse_units, recognise
from gcas.tracks.reading.delimited import read_delimited
from gcas.tracks.reading.readsb import read_readsb
from gcas.tracks.reading.sheet import BLANKS, Sheet
from gcas.tracks.reading.times import CURE, FIRST_UNIX_S, LAST_UNIX_S, read_times
from gcas.tracks.track import Track

MOST_BYTES = 2**30
MOST_PARQUET_ROWS = 20_000_000
Found = dict[str, Column]


def read_track(source: str | os.PathLike[str] | pd.DataFrame, units: str = "", aircraft: str | None = None) -> Track:
    """Read CSV, Parquet, a readsb trace or a data frame.

    `units`, such as "ft,kt,fpm" or "m,mps", serves the columns whose names carry none, and overrides a known layout.
    `aircraft` picks one ICAO address or callsign from a file that holds several.
    """
    sheet = _sheet_of_frame("table", source) if isinstance(source, pd.DataFrame) else _open(Path(source))
    factors = parse_units(sheet.layout.units) | parse_units(units)
    found = _find_columns(sheet)
    sheet = _one_aircraft(_without_footers(sheet, found), found, aircraft)

    times = read_times(sheet, found["time_s"], found.get("date"))
    if not np.isfinite(times.seconds).any():
        raise InputError(f"{sheet.source}: {found['time_s'].header!r} holds no times. {CURE}")
    start_s = float(np.nanmin(times.seconds))
    measured, notes = _measurements(sheet, found, factors)
    table = pd.DataFrame({"time_s": np.round(times.seconds - start_s, 6), **measured})
    if "position_time_s" in found and times.dated:
        table["position_age_s"] = np.round(times.seconds - read_times(sheet, found["position_time_s"]).seconds, 6)
    _add_labels(table, sheet, found)

    # Rows that share a time are ordered by their values, so that the file's order never matters.
    order = list(table.columns) if table["time_s"].duplicated().any() else ["time_s"]
    dated = times.dated and FIRST_UNIX_S <= start_s <= LAST_UNIX_S
    return Track(
        table=table.sort_values(order, ignore_index=True),
        source=sheet.source,
        layout=sheet.layout.name,
        height_kind=height_kind_of(found["altitude_m"], sheet.layout),
        start_utc=datetime.fromtimestamp(0, UTC) + timedelta(seconds=start_s) if dated else None,
        notes=tuple(notes),
    )


def _open(path: Path) -> Sheet:
    too_large = InputError(
        f"{path}: over the limit of 1 GiB or {MOST_PARQUET_ROWS:,} Parquet rows. Split it by flight."
    )
    try:
        if path.stat().st_size > MOST_BYTES:
            raise too_large
        with path.open("rb") as file:
            # readsb stores its traces gzipped under the name .json.
            data = (gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file).read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise too_large
        if data.startswith(b"PAR1"):
            parquet = pyarrow.parquet.ParquetFile(io.BytesIO(data))
            if parquet.metadata.num_rows > MOST_PARQUET_ROWS:
                raise too_large
            return _sheet_of_frame(str(path), parquet.read().to_pandas())
    except (OSError, EOFError, zlib.error, pyarrow.ArrowException) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({reason}). Check the path, and that the file is whole.") from error
    is_json = ".json" in path.suffixes or data[:100].lstrip().startswith(b"{")
    return (read_readsb if is_json else read_delimited)(str(path), data)


def _sheet_of_frame(source: str, frame: pd.DataFrame) -> Sheet:
    named_index = any(name is not None and name not in frame for name in frame.index.names)
    return Sheet.of_table(source, frame.reset_index() if named_index else frame, "row")


def _find_columns(sheet: Sheet) -> Found:
    """The best column for each field, preferring one that is not empty."""
    found = {}
    for field, columns in recognise(sheet.headers).items():
        filled = [column for column in columns if sheet.cells[column.index].notna().any()] or columns
        found[field] = best = filled[0]
        for twin in filled[1:]:
            if twin.header == best.header and not sheet.cells[twin.index].equals(sheet.cells[best.index]):
                raise InputError(f"{sheet.source}: two columns are named {best.header!r}. Rename or remove one.")
    if "time_s" not in found and "date" in found:
        found["time_s"] = found.pop("date")
    if sheet.layout.name == "OpenSky" and "track_deg" not in found and "heading_deg" in found:
        found["track_deg"] = found.pop("heading_deg")
    needed = ["time_s", "altitude_m"] + ([] if "position" in found else ["latitude_deg", "longitude_deg"])
    if missing := [field for field in needed if field not in found]:
        raise InputError(
            f"{sheet.source}: no column for {' or '.join(field.rpartition('_')[0] for field in missing)} among "
            f"{[header[:40] for header in sheet.headers[:40]]}. Name it {' and '.join(missing)}, or with another unit."
        )
    return found


def _without_footers(sheet: Sheet, found: Found) -> Sheet:
    """Leave out blank lines and remarks: rows with at most one cell filled."""
    filled = sheet.cells[sorted({column.index for column in found.values()})].notna().sum(axis="columns")
    if not (filled > 1).any():
        raise InputError(f"{sheet.source}: holds no rows of data. Export the track again.")
    return replace(sheet, cells=sheet.cells[filled > 1])


def _one_aircraft(sheet: Sheet, found: Found, wanted: str | None) -> Sheet:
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


def _measurements(sheet: Sheet, found: Found, factors: dict[str, float]) -> tuple[dict[str, Floats], list[str]]:
    measured, notes = {}, []
    if "latitude_deg" not in found or "longitude_deg" not in found:
        words = sheet.words(found["position"])
        for field, other_half in (("latitude_deg", r"\s*[,;].*"), ("longitude_deg", r"^[^,;]*[,;]?\s*")):
            half = words.str.replace(other_half, "", regex=True)
            measured[field] = sheet.parse_numbers(found["position"], half, ".")
    for field, column in found.items():
        kind = FIELDS[field][0]
        if kind not in UNITS or kind == "time":
            continue
        factor = column.factor or factors.get(kind, None if kind in KINDS_TO_ASK else 1.0)
        if factor:
            measured[field] = sheet.numbers(column) * factor
            continue
        question = f"{column.header.strip()!r} has no unit. Give `units`, as ft,kt,fpm or m,mps, or put it in the name"
        if field == "altitude_m":
            raise InputError(f"{sheet.source}: {question}, as altitude_ft or altitude_m.")
        notes.append(f"Left out: {question}.")
    if "north_mps" in measured and "east_mps" in measured:
        north_mps, east_mps = measured.pop("north_mps"), measured.pop("east_mps")
        measured["ground_speed_mps"] = np.hypot(north_mps, east_mps)
        measured["track_deg"] = np.degrees(np.arctan2(east_mps, north_mps)) % 360
    if "down_mps" in measured:
        measured["vertical_rate_mps"] = -measured.pop("down_mps")

    for field, limit_deg in (("latitude_deg", 90), ("longitude_deg", 360)):
        if (outside := np.abs(measured[field]) > limit_deg).sum() > np.isfinite(measured[field]).sum() / 2:
            cure = "Write decimal degrees, and check that latitude and longitude are not swapped."
            raise sheet.refuse(found.get(field) or found["position"], outside, cure)
    return measured, notes


def _add_labels(table: pd.DataFrame, sheet: Sheet, found: Found) -> None:
    table["on_ground"] = sheet.flags(found["on_ground"]) if "on_ground" in found else False
    if not sheet.is_numeric(found["altitude_m"]):
        table["on_ground"] |= (sheet.words(found["altitude_m"]) == "ground").to_numpy(np.bool_)
    if sheet.layout.name == "Flightradar24":
        table["on_ground"] |= table["altitude_m"] == 0
        table["altitude_m"] = table["altitude_m"].replace(0, np.nan)
    table["new_leg"] = sheet.flags(found["new_leg"]) if "new_leg" in found else False
