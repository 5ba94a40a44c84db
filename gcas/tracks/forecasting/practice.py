"""Made-up airliner flights with the faults of a surveillance feed, which a network learns beside a real flight.

One flight holds too few turns to learn from. These are a point mass under a random pilot, and owe nothing to any file.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from gcas.core.compiled import Floats
from gcas.core.units import GRAVITY_MPS2, M_PER_FT, MPS_PER_KT
from gcas.tracks import CleanTrack, clean_track, read_track
from gcas.tracks.cleaning.motion import last_true
from gcas.tracks.plane import degrees_per_metre

FLIGHTS, DURATION_S = 100, 1200
_TIMES_S = np.arange(float(DURATION_S))
_VELOCITY = ["ground_speed_mps", "track_deg", "vertical_rate_mps"]
_SPELLS = DURATION_S // 4
_HEIGHT_STEP_M, _VERTICAL_RATE_STEP_MPS = 25 * M_PER_FT, 64 * M_PER_FT / 60

Span = tuple[float, float]


def practice_flights(like: Sequence[CleanTrack]) -> Iterator[CleanTrack]:
    """Always the same flights. They lack a ground velocity, and a vertical rate, as often as the given tracks do."""
    rng = np.random.default_rng(0)
    lacking = pd.concat([track.table.reindex(columns=_VELOCITY) for track in like]).isna().mean()
    for index in range(FLIGHTS):
        rows = _reported(rng, _flown_mps(rng))
        yield clean_track(read_track(rows.drop(columns=lacking.index[lacking > (index + 0.5) / FLIGHTS])))


def _flown_mps(rng: np.random.Generator) -> Floats:
    """North, east and up for each second: turns, changes of speed and climbs at random times, in a steady wind."""

    def wander(lag_s: float) -> Floats:
        return _lagged(rng.normal(size=DURATION_S), lag_s)

    pushes_mps2 = _spells(rng, (10, 80), (20, 300), rng.normal(0, 0.35, _SPELLS))
    airspeed_mps = (rng.uniform(70, 240) + _lagged(np.cumsum(pushes_mps2), 4)).clip(55, 280)

    banks_deg = np.where(rng.random(_SPELLS) < 0.3, _log_uniform(rng, (2, 15), _SPELLS), rng.normal(24, 7, _SPELLS))
    bank_deg = _spells(rng, (8, 150), (15, 400), banks_deg * rng.choice([-1, 1], _SPELLS))
    bank_deg = bank_deg * (1 + rng.random() * wander(15)) + _log_uniform(rng, (0.3, 6)) * wander(6)
    roll_lag_s = rng.uniform(1.5, 4)
    bank_rad = np.radians(_lagged(_lagged(bank_deg, roll_lag_s), roll_lag_s).clip(-63, 63))
    heading_rad = rng.uniform(0, 2 * np.pi) + np.cumsum(GRAVITY_MPS2 * np.tan(bank_rad) / airspeed_mps)

    up_mps = _lagged(_lagged(_spells(rng, (30, 400), (30, 600), rng.normal(0, 8, _SPELLS)), 4), 4)
    up_mps += (0.3 + 0.7 * np.abs(up_mps)) * rng.uniform(0.3, 2) * wander(10)
    wind_mps = rng.uniform(0, 0.15) * airspeed_mps.mean()
    return np.column_stack([airspeed_mps * np.cos(heading_rad) + wind_mps, airspeed_mps * np.sin(heading_rad), up_mps])


def _reported(rng: np.random.Generator, velocity_mps: Floats) -> pd.DataFrame:
    """Rounded, late by a varying time, with velocities that freeze and rows that go missing."""
    between_faults_s = float(_log_uniform(rng, (100, 5000))[0])

    def faults(longest_s: float) -> Floats:
        return _spells(rng, (2, longest_s), (between_faults_s / 20, between_faults_s), np.ones(_SPELLS))

    def seen(vectors: Floats, late_s: Floats) -> Floats:
        return np.column_stack([np.interp(_TIMES_S - late_s, _TIMES_S, axis) for axis in vectors.T])

    position_late_s = _log_uniform(rng, (0.05, 1.2)) * rng.random(DURATION_S)
    position_late_s += (rng.random(DURATION_S) < 0.02) * rng.exponential(rng.uniform(0, 1.5), DURATION_S)
    path_m = seen(np.cumsum(velocity_mps, axis=0) - velocity_mps / 2, position_late_s)
    altitude_m = path_m[:, 2] - path_m[:, 2].min() + 500
    level_m = path_m[:, :2] + _log_uniform(rng, (1, 15)) * rng.normal(size=(DURATION_S, 2))
    scales = degrees_per_metre(np.zeros(DURATION_S), altitude_m)
    latitude_deg, longitude_deg = np.cumsum(np.diff(level_m, axis=0, prepend=0) * scales, axis=0).T

    velocity_late_s = rng.uniform(0, 2) + rng.uniform(0, 1.5) * rng.random(DURATION_S)
    told_mps = seen(velocity_mps, velocity_late_s)[last_true(faults(30) == 0)]
    north_mps, east_mps = _rounded(told_mps[:, :2], MPS_PER_KT).T
    rows = {
        "time_s": _TIMES_S,
        "latitude_deg": latitude_deg,
        "longitude_deg": longitude_deg,
        "altitude_m": _rounded(altitude_m, _HEIGHT_STEP_M),
        "ground_speed_mps": np.hypot(north_mps, east_mps),
        "track_deg": _rounded(np.degrees(np.arctan2(east_mps, north_mps)), rng.choice([1, 0.01])) % 360,
        "vertical_rate_mps": _rounded(told_mps[:, 2], _VERTICAL_RATE_STEP_MPS),
    }
    received = (rng.random(DURATION_S) < rng.choice([1, 0.9, 0.7, 0.25])) & (faults(20) == 0)
    return pd.DataFrame({name: values[received] for name, values in rows.items()})


def _spells(rng: np.random.Generator, lasting_s: Span, apart_s: Span, sizes: Floats) -> Floats:
    """For each second: zero, or the size of the spell under way."""
    lengths_s = np.column_stack([_log_uniform(rng, span_s, _SPELLS) for span_s in (apart_s, lasting_s)])
    values = np.column_stack([np.zeros(_SPELLS), sizes]).ravel()
    return np.asarray(values[np.searchsorted(np.cumsum(lengths_s), _TIMES_S)])


def _log_uniform(rng: np.random.Generator, span: Span, count: int = 1) -> Floats:
    return np.exp(rng.uniform(np.log(span[0]), np.log(span[1]), count))


def _lagged(values: Floats, lag_s: float) -> Floats:
    kept = np.exp(-1 / lag_s)
    return np.asarray(lfilter([1 - kept], [1, -kept], values))


def _rounded(values: Floats, step: float) -> Floats:
    return np.round(values / step) * step
