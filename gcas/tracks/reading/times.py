"""Times in their many spellings, as seconds."""

import re
import warnings
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.tracks.reading.clocks import DAY_S, clock_seconds, is_hhmmss, past_midnight
from gcas.tracks.reading.columns import Column
from gcas.tracks.reading.sheet import Found, TrackSheet

# Counts from 1973 on are Unix times. Each finer unit starts a thousand times higher, so their size tells them apart.
FIRST_UNIX_S, LAST_UNIX_S = 1e8, 5e9
SPREADSHEET_DAYS, SPREADSHEET_DAY_OF_1970 = (30_000, 60_000), 25_569
CLOCK = r"\d{1,2}:\d\d:\d\d(\.\d+)?( ?[AP]M)?"
CURE = "Write times as 2024-03-31T12:00:05Z, or as seconds."


class Times(NamedTuple):
    """NaN for a blank. Dated times are Unix time, and so are those whose day and month could be either way round."""

    seconds: Floats
    form: Literal["dated", "either_way_round", "clock", "count"]


def row_times(sheet: TrackSheet, found: Found, points_m: Floats) -> Times:
    """The time of each row. `points_m`, where the aircraft was, settles what the times alone leave open."""
    column = found["time_s"]
    seconds, form = read_times(sheet, column)
    if form == "count" and not column.factor and (column.clock or is_hhmmss(seconds, points_m)):
        if (bad := np.isfinite(seconds) & np.isnan(clock_seconds(seconds))).any():
            raise sheet.refuse(column, bad, "That is no time of day as hhmmss.")
        seconds, form = clock_seconds(seconds), "clock"
    offsets_s: Floats | float = 0.0
    if form == "clock" and "date" in found and (midnights := _midnights(sheet, found["date"])):
        seconds, form = seconds + midnights.seconds, midnights.form
        if "utc_offset" in found and "utc" not in column.name:
            offsets_s = _offsets_s(sheet.words(found["utc_offset"]))
    if not np.isfinite(seconds).any():
        raise InputError(f"{sheet.source}: {column.header!r} holds no times. {CURE}")
    return Times(past_midnight(seconds, points_m, form == "clock") - offsets_s, form)


def read_times(sheet: TrackSheet, column: Column) -> Times:
    """One column's times, as they are written."""
    cells = sheet.cells[column.index]
    if cells.dtype.kind == "M":
        return Times(_unix_seconds(pd.to_datetime(cells, utc=True)), "dated")
    if cells.dtype.kind == "m":
        return Times(cells.dt.total_seconds().to_numpy(np.float64), "count")
    if sheet.is_numeric(column):
        return _from_numbers(sheet, column)
    words = sheet.words(column)
    first = next(iter(words[words != ""]), "")
    if ":" not in first and not re.search(r"\dt\d|\d[-/]\d", first):
        return _from_numbers(sheet, column)
    words = words.str.upper().str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
    words = words.str.replace(r" ?(Z|UTC|GMT)$", "", regex=True)
    if not re.fullmatch(CLOCK, first.upper().replace(",", ".").removesuffix("Z")):
        return _from_dates(sheet, column, words)
    return Times(_from_dates(sheet, column, ("1970-01-01 " + words).mask(words == "", "")).seconds, "clock")


def _midnights(sheet: TrackSheet, column: Column) -> Times | None:
    """When each row's day began; None if the column is empty, or holds six digits, whose order is anyone's guess."""
    days = sheet.words(column).str.upper().str.removesuffix(" 00:00:00")
    given = days[days != ""]
    if given.str.fullmatch(r"\d{6}").all():
        return None
    if given.str.fullmatch(r"[3-5]\d{4}").all():
        return Times((sheet.numbers(column) - SPREADSHEET_DAY_OF_1970) * DAY_S, "dated")
    return _from_dates(sheet, column, (days + " 00:00:00").mask(days == "", ""))


def _offsets_s(words: "pd.Series[str]") -> Floats:
    """How far each row's clock is ahead of UTC, from such as -05:00."""
    parts = words.str.extract(r"^[+-]?(\d\d?):?(\d\d)?(?::00)?$").astype(float)
    offsets_s = (3600 * parts[0] + 60 * parts[1].fillna(0)) * np.where(words.str.startswith("-"), -1, 1)
    return np.asarray(offsets_s.ffill().bfill().fillna(0), np.float64)


def _from_numbers(sheet: TrackSheet, column: Column) -> Times:
    values = sheet.numbers(column)
    known = np.sort(values[np.isfinite(values)])
    if not known.size:
        return Times(values, "count")
    typical = known[known.size // 2]
    if column.factor:
        dated = FIRST_UNIX_S <= typical * column.factor <= LAST_UNIX_S
        return Times(values * column.factor, "dated" if dated else "count")
    if 1.9e13 < typical < 2.1e13:
        return _from_dates(sheet, column, pd.Series(values).map("{:.0f}".format).replace("nan", ""))
    for per_second in (1, 1e3, 1e6, 1e9):
        if FIRST_UNIX_S <= typical / per_second <= LAST_UNIX_S:
            return Times(values / per_second, "dated")
    if known.size > 1 and SPREADSHEET_DAYS[0] < typical < SPREADSHEET_DAYS[1] and 0 < np.median(np.diff(known)) < 9e-4:
        return Times(np.round((values - SPREADSHEET_DAY_OF_1970) * DAY_S, 3), "dated")
    return Times(values, "count")


def _from_dates(sheet: TrackSheet, column: Column, words: "pd.Series[str]") -> Times:
    given = (words != "").to_numpy(np.bool_)
    first = words[given].iloc[0]
    if re.match(r"\d{4}-?\d\d-?\d\d[T ]", first) and not first.endswith("M"):
        readings = [_parse(words, "ISO8601")]
    else:
        # A fraction of a second is often left off where it is zero, so it is read apart from the rest.
        fraction = r"(:\d\d)(\.\d+)"
        fractions = words.str.replace(rf"^.*{fraction}.*$", r"\2", regex=True).where(words.str.contains(r":\d\d\.\d"))
        whole = words.str.replace(fraction, r"\1", regex=True)
        fractions_s = fractions.fillna("0").astype("float64[pyarrow]").to_numpy(np.float64)
        readings = [_parse(whole, form) + fractions_s for form in _formats(whole[given].iloc[0])]
    if not readings:
        raise sheet.refuse(column, given, CURE)
    complete = [seconds for seconds in readings if np.isfinite(seconds[given]).all()]
    if not complete:
        raise sheet.refuse(column, given & np.isnan(min(readings, key=lambda seconds: np.isnan(seconds).sum())), CURE)
    difference_s = (complete[0] - complete[-1])[given]
    if np.ptp(difference_s) > 1:
        raise sheet.refuse(column, given, f"The day and the month could be either way round. {CURE}")
    return Times(complete[0], "either_way_round" if difference_s[0] else "dated")


def _formats(example: str) -> list[str]:
    """Every format that an example could be in: with the day first or the month first, where it allows both."""
    if parts := re.fullmatch(r"\d\d?([./-])\d\d?\1(\d\d|\d{4})(,? +)\d\d?:\d\d(:\d\d)?( ?[AP]M)?", example):
        mark, year, space, second, noon = parts.groups("")
        clock = f"{'%I' if noon else '%H'}:%M{second and ':%S'}{noon[:-2]}{noon and '%p'}"
        orders = ["%d.%m"] if mark == "." else [f"%d{mark}%m", f"%m{mark}%d"]
        return [f"{order}{mark}{'%Y' if len(year) == 4 else '%y'}{space}{clock}" for order in orders]
    with warnings.catch_warnings(action="ignore"):
        form = guess_datetime_format(example.title().replace("Pm", "AM").replace("Am", "AM"))
    return [form.replace("%H", "%I") if "%p" in form else form] if form else []


def _parse(words: "pd.Series[str]", form: str) -> Floats:
    return _unix_seconds(pd.to_datetime(words, format=form, utc=True, errors="coerce"))


def _unix_seconds(moments: "pd.Series[pd.Timestamp]") -> Floats:
    return np.asarray((moments - pd.Timestamp(0, tz="UTC").as_unit("s")).dt.total_seconds(), np.float64)
