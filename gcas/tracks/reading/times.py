"""Times in their many spellings, as seconds."""

import re
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from gcas.core.compiled import Floats
from gcas.tracks.reading.columns import Column
from gcas.tracks.reading.sheet import Sheet

DAY_S = 86_400.0
# Counts from 1973 on are Unix times. Each finer unit starts a thousand times higher, so their size tells them apart.
FIRST_UNIX_S, LAST_UNIX_S = 1e8, 5e9
SPREADSHEET_DAYS, SPREADSHEET_DAY_OF_1970 = (30_000, 60_000), 25_569
CLOCK = r"\d{1,2}:\d\d:\d\d(\.\d+)?( ?[AP]M)?"
CURE = "Write times as 2024-03-31T12:00:05Z, or as seconds."


class Times(NamedTuple):
    """NaN for a blank. `dated` says that the seconds are Unix time."""

    seconds: Floats
    dated: bool


def read_times(sheet: Sheet, column: Column, date: Column | None = None) -> Times:
    cells = sheet.cells[column.index]
    if cells.dtype.kind == "M":
        return Times(_unix_seconds(pd.to_datetime(cells, utc=True)), True)
    if cells.dtype.kind == "m":
        return Times(cells.dt.total_seconds().to_numpy(np.float64), False)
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
    if date:
        return _from_dates(sheet, column, (sheet.words(date).str.upper() + " " + words).mask(words == "", ""))
    seconds = _from_dates(sheet, column, ("1970-01-01 " + words).mask(words == "", "")).seconds
    return Times(_past_midnight(seconds), False)


def _from_numbers(sheet: Sheet, column: Column) -> Times:
    values = sheet.numbers(column)
    known = np.sort(values[np.isfinite(values)])
    if not known.size:
        return Times(values, False)
    typical = known[known.size // 2]
    if column.factor:
        return Times(values * column.factor, bool(FIRST_UNIX_S <= typical * column.factor <= LAST_UNIX_S))
    if 1.9e13 < typical < 2.1e13:
        return _from_dates(sheet, column, pd.Series(values).map("{:.0f}".format).replace("nan", ""))
    for per_second in (1, 1e3, 1e6, 1e9):
        if FIRST_UNIX_S <= typical / per_second <= LAST_UNIX_S:
            return Times(values / per_second, True)
    if known.size > 1 and SPREADSHEET_DAYS[0] < typical < SPREADSHEET_DAYS[1] and 0 < np.median(np.diff(known)) < 9e-4:
        return Times(np.round((values - SPREADSHEET_DAY_OF_1970) * DAY_S, 3), True)
    return Times(values, False)


def _from_dates(sheet: Sheet, column: Column, words: "pd.Series[str]") -> Times:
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
    return Times(complete[0], bool(difference_s[0] == 0))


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


def _past_midnight(seconds: Floats) -> Floats:
    """Clock times with over half a day between them lie either side of midnight."""
    known = np.sort(seconds[np.isfinite(seconds)])
    before_gap = known[:-1][np.diff(known) > DAY_S / 2]
    return np.where(seconds <= before_gap[0], seconds + DAY_S, seconds) if before_gap.size else seconds
