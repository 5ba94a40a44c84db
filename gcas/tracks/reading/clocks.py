"""Times of day: written without colons, or passing midnight with no change of date."""

import numpy as np

from gcas.core.compiled import Floats

DAY_S = 86_400.0
_NEXT_ROW_S, _LONGEST_SEAM_S = 120.0, 3600.0
_FASTEST_MPS, _NEARBY_M = 700.0, 1000.0


def clock_seconds(hhmmss: Floats) -> Floats:
    """Seconds since midnight; NaN for a number that is no time of day."""
    hours, minutes, seconds = hhmmss // 10_000, hhmmss // 100 % 100, hhmmss % 100
    valid = (hours >= 0) & (hours < 24) & (minutes < 60) & (seconds < 61)
    return np.where(valid, 3600 * hours + 60 * minutes + seconds, np.nan)


def is_hhmmss(numbers: Floats, points_m: Floats) -> bool:
    """Whether numbers are times of day: from 59 to 100 the aircraft then flies for one second, not for 41."""
    rows = np.flatnonzero(np.isfinite(numbers) & np.isfinite(points_m[:, 0]))
    rows = rows[np.unique(numbers[rows], return_index=True)[1]]
    if np.isnan(clock_seconds(numbers[np.isfinite(numbers)])).any():
        return False
    plain_s, clock_s = np.diff(numbers[rows]), np.diff(clock_seconds(numbers[rows]))
    steps_m, crosses = np.linalg.norm(np.diff(points_m[rows], axis=0), axis=1), plain_s - clock_s > 1
    moving = ~crosses & (steps_m > 0)
    if not (crosses.any() and moving.any()):
        # With a row a minute or less, only a count beyond the seconds in a day tells.
        return bool(crosses.any() and numbers[rows[-1]] > DAY_S and np.median(clock_s) <= 60)
    flown_s = steps_m[crosses] / np.median(steps_m[moving] / plain_s[moving])
    return bool(np.mean(flown_s < (plain_s + clock_s)[crosses] / 2) >= 0.5)


def past_midnight(seconds: Floats, points_m: Floats, clock_only: bool) -> Floats:
    """The times, with a day added to those after a midnight that the file's dates do not show."""
    rows = np.flatnonzero(np.isfinite(seconds))
    steps_s, mended = np.diff(seconds[rows]), seconds.copy()
    if (steps_s < 0).mean() > 0.9 if steps_s.size else False:
        rows, steps_s = rows[::-1], -steps_s[::-1]
    if (steps_s < 0).sum() <= max(1, len(steps_s) / 10):
        mended[rows[1:]] += DAY_S * _days_behind(steps_s)
        # A file that is now in order is believed, unless a spreadsheet could have sorted it by its clock.
        clock_only &= bool((np.diff(mended[rows]) < 0).any())
    return _rejoined(mended, points_m, clock_only)


def _days_behind(steps_s: Floats) -> Floats:
    """One more each time the clock falls back a whole day, and one fewer when the date catches up."""
    changes = np.zeros(len(steps_s))
    for step in np.flatnonzero(np.abs(np.abs(steps_s) - DAY_S) <= _NEXT_ROW_S):
        if -DAY_S < steps_s[step] < 0:
            changes[step] = 1
        elif steps_s[step] >= DAY_S and changes.sum() > 0:
            changes[step] = -1
    return np.cumsum(changes)


def _rejoined(seconds: Floats, points_m: Floats, clock_only: bool) -> Floats:
    """Put one day's early rows after its late ones, if the flight goes on from the last to the first."""
    placed = np.flatnonzero(np.isfinite(seconds) & np.isfinite(points_m[:, 0]))
    rows = placed[np.argsort(seconds[placed])]
    if len(rows) < 2 or seconds[rows[0]] // DAY_S != seconds[rows[-1]] // DAY_S:
        return seconds
    gaps_s, seam_s = np.diff(seconds[rows]), seconds[rows[0]] + DAY_S - seconds[rows[-1]]
    apart_m = np.linalg.norm(points_m[rows[0]] - points_m[rows[-1]])
    goes_on = seam_s <= _LONGEST_SEAM_S and apart_m <= _NEARBY_M + _FASTEST_MPS * seam_s
    if not (clock_only and gaps_s.max() > seam_s) and not (goes_on and gaps_s.max() > DAY_S / 2):
        return seconds
    return np.where(seconds < seconds[rows[gaps_s.argmax()]] + gaps_s.max() / 2, seconds + DAY_S, seconds)
