"""Carry on straight, or carry on turning."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gcas.core.compiled import Floats
from gcas.tracks.baselines.tuning import Baseline
from gcas.tracks.sampling import positions_at_m, seconds_of
from gcas.tracks.track import CleanTrack, Rows


@dataclass(frozen=True)
class ConstantVelocity(Baseline):
    """The reported velocity or, where there is none, the mean over the last `window_s` of positions."""

    window_s: float = 10.0

    def forecast(self, track: CleanTrack, rows: Rows, horizons_s: ArrayLike) -> Floats:
        velocity_mps, _ = _velocities(track, self.window_s)
        return np.asarray(velocity_mps[rows, None] * seconds_of(horizons_s)[:, None])


@dataclass(frozen=True)
class ConstantTurn(Baseline):
    """The same speed and vertical rate, along an arc at the mean rate of turn of the last `turn_window_s`."""

    window_s: float = 10.0
    turn_window_s: float = 6.0

    def forecast(self, track: CleanTrack, rows: Rows, horizons_s: ArrayLike) -> Floats:
        time_s, ahead_s = track.column("time_s"), seconds_of(horizons_s)
        velocity_mps, age_s = _velocities(track, self.window_s)
        over_ground = velocity_mps[:, 0] + 1j * velocity_mps[:, 1]
        earlier = np.searchsorted(time_s, time_s[rows] - self.turn_window_s, side="right") - 1
        earlier = np.maximum(earlier, track.segment_starts()[rows])
        span_s = (time_s - age_s)[rows] - (time_s - age_s)[earlier]
        turned_rad = np.angle(over_ground[rows] * over_ground[earlier].conj())
        rate_rad_s = turned_rad / np.maximum(span_s, self.turn_window_s / 2)

        # A mean velocity is a chord of the arc: it points as the aircraft did half a window ago, and is shorter.
        lag_rad = (rate_rad_s * age_s[rows]).clip(-np.pi / 2, np.pi / 2)
        present = over_ground[rows] * np.exp(1j * lag_rad) / np.sinc(lag_rad / np.pi)
        half_rad = rate_rad_s[:, None] * ahead_s / 2
        chord_m = present[:, None] * ahead_s * np.sinc(half_rad / np.pi) * np.exp(1j * half_rad)
        return np.stack([chord_m.real, chord_m.imag, velocity_mps[rows, 2:] * ahead_s], axis=-1)


def _velocities(track: CleanTrack, window_s: float) -> tuple[Floats, Floats]:
    """Each row's velocity, and how long ago its horizontal part held."""
    time_s, reported_mps = track.column("time_s"), track.reported_velocities_mps()
    since_s = np.maximum(time_s - window_s, time_s[track.segment_starts()])
    span_s = time_s - since_s
    mean_mps = (track.positions_m() - positions_at_m(track, since_s)) / np.where(span_s > 0, span_s, 1.0)[:, None]
    missing = np.isnan(reported_mps)
    return np.where(missing, mean_mps, reported_mps), np.where(missing[:, 0], span_s / 2, 0.0)
