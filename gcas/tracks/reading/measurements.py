"""Heights, speeds and angles in SI, in the units that the file, the user or the layout gives, in that order."""

import numpy as np
import pandas as pd

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.core.units import M_PER_FT, MPS_PER_KT
from gcas.tracks.plane import on_sphere_m
from gcas.tracks.reading.columns import COORDINATES, FIELDS, Column
from gcas.tracks.reading.sheet import Found, TrackSheet
from gcas.tracks.reading.units import KINDS_TO_ASK, UNITS, parse_units
from gcas.tracks.track import FLIGHT_DATA, column_of

_ASK = "Give `units`, as ft,kt,fpm or m,mps"
_NO_VALUE = (-999, -9999, -99999, 99999)
_CHORD_S, _FEWEST_CHORDS, _SAME_RATIO = 10.0, 3, 0.15
# How the path compares with a column when one of them is in another usual unit.
_SPEED_MIXUPS = (1 / MPS_PER_KT, MPS_PER_KT, 1 / 3.6)
_RATE_MIXUPS = (60, 1 / 60, M_PER_FT, 1 / M_PER_FT, 60 / M_PER_FT, M_PER_FT / 60)


def follows_layout(sheet: TrackSheet, found: Found) -> bool:
    """False if the file states a unit that its layout does not use, and so only shares that layout's names."""
    usual = parse_units(sheet.layout.units)
    return all(column.factor in (None, usual.get(FIELDS[field][0], column.factor)) for field, column in found.items())


def read_measurements(sheet: TrackSheet, found: Found, given: dict[str, float]) -> tuple[dict[str, Floats], list[str]]:
    """Every numeric field but times and coordinates, and a note on each that was left out."""
    measured, notes = {}, []
    usual = {"angle": 1.0, "load": 1.0} | parse_units(sheet.layout.units)
    for field, column in found.items():
        kind = FIELDS[field][0]
        if kind not in UNITS or kind == "time" or field in COORDINATES:
            continue
        if factor := column.factor or (None if column.strange_unit else given.get(kind) or usual.get(kind)):
            measured[field] = _without_placeholders(field, sheet.numbers(column)) * factor
            continue
        question = f"{column.header.strip()!r} has no unit. {_ASK}, or put it in the name"
        if column.strange_unit:
            question = (
                f"{column.header.strip()!r} is said to be in {column.strange_unit[:40]!r}, which is no known unit or "
                "contradicts its name. Convert it, and state one unit"
            )
        if field == "altitude_m":
            raise InputError(f"{sheet.source}: {question}, as altitude_ft or altitude_m.")
        notes.append(f"Left out: {question}.")
    north_mps, east_mps = measured.pop("north_mps", None), measured.pop("east_mps", None)
    if north_mps is not None and east_mps is not None:
        measured["ground_speed_mps"] = np.hypot(north_mps, east_mps)
        measured["track_deg"] = np.degrees(np.arctan2(east_mps, north_mps)) % 360
    if "down_mps" in measured:
        measured["vertical_rate_mps"] = -measured.pop("down_mps")
    return measured | _flight_data(sheet), notes


def _flight_data(sheet: TrackSheet) -> dict[str, Floats]:
    """Only the whole set is read, because other sources give some of these names to other scales."""
    if not set(FLIGHT_DATA) <= set(sheet.headers):
        return {}
    return {name: sheet.numbers(Column(sheet.headers.index(name), name, name, 1.0)) for name in FLIGHT_DATA}


def _without_placeholders(field: str, values: Floats) -> Floats:
    """Blank what loggers write for "no value". A height of 0 may be real, so cleaning judges that."""
    missing = np.isin(values, _NO_VALUE)
    if FIELDS[field][0] == "speed":
        missing |= values < 0
    elif field in ("track_deg", "heading_deg"):
        missing |= (values == -1) | (np.abs(values) > 720)
    return np.where(missing, np.nan, values)


def check_assumed_units(sheet: TrackSheet, found: Found, given: dict[str, float], table: pd.DataFrame) -> None:
    """Refuse a layout's units if the flight itself contradicts them. `table` is in time order."""
    assumed = {FIELDS[field][0] for field, column in found.items() if not column.factor} - given.keys()
    if not (sheet.layout.signature and sheet.layout.units and assumed.intersection(KINDS_TO_ASK)):
        return
    time_s, speed_mps = column_of(table, "time_s"), column_of(table, "ground_speed_mps")
    later = np.searchsorted(time_s, time_s + _CHORD_S).clip(max=np.isfinite(time_s).sum() - 1)
    span_s = np.where(time_s[later] > time_s, time_s[later] - time_s, np.nan)
    points_m, altitude_m = (
        on_sphere_m(*(column_of(table, name) for name in COORDINATES)),
        column_of(table, "altitude_m"),
    )
    flown_mps = np.linalg.norm(points_m[later] - points_m, axis=1) / span_s
    climbed_mps = (altitude_m[later] - altitude_m) / span_s
    climbed_mps[np.abs(altitude_m[later] - altitude_m) < 5] = np.nan

    doubt = ""
    if "speed" in assumed and _is_mixed_up(flown_mps, speed_mps, _SPEED_MIXUPS):
        doubt = "its speeds do not then fit its positions"
    elif assumed & {"height", "rate"} and _is_mixed_up(
        climbed_mps, column_of(table, "vertical_rate_mps"), _RATE_MIXUPS
    ):
        doubt = "its vertical rates do not then fit its heights"
    elif "height" in assumed and sheet.layout.name == "traffic" and not (speed_mps > 0).any():
        doubt = "it has no speeds to confirm that"
    if doubt:
        raise InputError(
            f"{sheet.source}: its columns are named as in {sheet.layout.name} files, which are in "
            f"{sheet.layout.units}, but {doubt}. {_ASK}."
        )


def _is_mixed_up(of_path: Floats, reported: Floats, mixups: tuple[float, ...]) -> bool:
    usable = (np.abs(of_path) > 0) & (np.abs(reported) > 0)
    if usable.sum() < _FEWEST_CHORDS:
        return False
    ratio = np.median(of_path[usable] / reported[usable])
    return any(abs(ratio / mixup - 1) < _SAME_RATIO for mixup in mixups)
