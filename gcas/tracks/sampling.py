"""What a forecast may see at a moment, and what it is scored against.

A moment is the time of a row. Any time up to it lies between two rows that have already arrived, so resampling the
past never draws on the future, as a grid laid over the whole track would.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.tracks.track import CleanTrack, Rows

# A position interpolated across a longer step than this is too poor to score against.
LONGEST_TRUTH_STEP_S = 25.0


def past_displacements_m(track: CleanTrack, rows: Rows, lags_s: ArrayLike) -> Floats:
    """(rows, lags, 3): north, east and up from each row to where it was earlier. NaN before its segment."""
    return _displacements_m(track, rows, -seconds_of(lags_s), np.inf)


def past_values(track: CleanTrack, rows: Rows, lags_s: ArrayLike, columns: Sequence[str]) -> Floats:
    """(rows, lags, columns): the values last reported by each earlier time. NaN before the row's segment."""
    time_s = track.column("time_s")
    held = np.searchsorted(time_s, time_s[rows, None] - seconds_of(lags_s), side="right") - 1
    values = np.column_stack([track.column(name) for name in columns])[held]
    return np.where((held >= track.segment_starts()[rows, None])[..., None], values, np.nan)


def future_displacements_m(
    track: CleanTrack, rows: Rows, horizons_s: ArrayLike, longest_step_s: float = LONGEST_TRUTH_STEP_S
) -> Floats:
    """(rows, horizons, 3): the truth, never an input.

    NaN after the row's segment, within too long a step, and where the height was bridged and so is only an estimate.
    """
    time_s, ahead_s = track.column("time_s"), seconds_of(horizons_s)
    truth_m = _displacements_m(track, rows, ahead_s, longest_step_s)
    if (bridged := track.column("height_bridged") == 1).any():
        truth_m[np.interp(time_s[rows, None] + ahead_s, time_s, bridged) > 0] = np.nan
    return truth_m


def forecast_rows(
    track: CleanTrack, history_s: float, horizon_s: float, longest_step_s: float = LONGEST_TRUTH_STEP_S
) -> Rows:
    """The airborne rows that have this much of their segment behind them, and a truth at the horizon."""
    time_s = track.column("time_s")
    airborne = (track.table["phase"] != "ground").to_numpy()
    rows = np.flatnonzero(airborne & (time_s - history_s >= time_s[track.segment_starts()]))
    return np.asarray(rows[np.isfinite(future_displacements_m(track, rows, [horizon_s], longest_step_s)[:, 0, 0])])


def seconds_of(spans_s: ArrayLike) -> Floats:
    seconds = np.atleast_1d(np.asarray(spans_s, np.float64))
    if seconds.ndim != 1 or not (np.isfinite(seconds) & (seconds >= 0)).all():
        raise InputError(f"Lags and horizons must be a list of seconds, none negative, not {spans_s!r}.")
    return seconds


def positions_at_m(track: CleanTrack, moments_s: Floats) -> Floats:
    time_s = track.column("time_s")
    return np.stack([np.interp(moments_s, time_s, axis) for axis in track.positions_m().T], axis=-1)


def _displacements_m(track: CleanTrack, rows: Rows, offsets_s: Floats, longest_step_s: float) -> Floats:
    time_s, segments = track.column("time_s"), track.column("segment")
    moments_s = time_s[rows, None] + offsets_s
    if not len(track):
        return np.empty((*moments_s.shape, 3))
    before = (np.searchsorted(time_s, moments_s, side="right") - 1).clip(0)
    after = np.searchsorted(time_s, moments_s).clip(max=len(time_s) - 1)
    known = (time_s[before] <= moments_s) & (moments_s <= time_s[after])
    known &= (segments[before] == segments[rows, None]) & (segments[after] == segments[rows, None])
    known &= time_s[after] - time_s[before] <= longest_step_s
    return np.where(known[..., None], positions_at_m(track, moments_s) - track.positions_m()[rows, None], np.nan)
