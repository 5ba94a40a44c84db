"""What a network reads of a track.

A flight holds few manoeuvres, and a network that can tell them apart learns them by heart. So nothing here says where
or which way the aircraft flies, and the window is short.
"""

import numpy as np

from gcas.core.compiled import Floats, Floats32
from gcas.tracks.cleaning.motion import last_true
from gcas.tracks.forecasting.frames import PATH_AXES, into_frames, path_frames
from gcas.tracks.forecasting.references import References
from gcas.tracks.track import CleanTrack, Rows

LAGS = np.array([1.4, 1.1, 0.85, 0.65, 0.48, 0.35, 0.25, 0.17, 0.1, 0.04, 0.0])
"""The edges of the window's ten steps, in horizons before the present."""
_VECTORS = ("acceleration", "mean_acceleration", "strayed", "straight", "turn", "imm", "imm_now")
_VECTOR_FEATURES = tuple(f"{vector}_{axis}" for vector in _VECTORS for axis in PATH_AXES)
_REPORT_FEATURES = ("speed", "velocity_missing", "velocity_age", "step")
_ONBOARD_FEATURES = (
    "path_sine", "altitude", "lift_right", "lift_up", "load_factor", "tailwind", "nose_right", "nose_up",
)  # fmt: skip
FEATURES = (*_VECTOR_FEATURES, "climb", *_REPORT_FEATURES, *_ONBOARD_FEATURES)
FINGERPRINT = {"features": " ".join(FEATURES), "lags": LAGS.tolist()}
ONBOARD, FEED = "with load factor", "without load factor"
_STRAYING_GAIN = 4.0
_OLDEST_S = 20.0


def describe(track: CleanTrack, rows: Rows, references: References, horizon_s: float) -> tuple[Floats32, Floats]:
    """A window of FEATURES for each row, made of that row and earlier ones, and the three axes of its frame."""
    time_s = track.column("time_s")
    held = np.searchsorted(time_s, time_s[rows, None] - LAGS * horizon_s, side="right") - 1
    held = np.maximum(held, track.segment_starts()[rows, None])
    velocity_mps = references.velocities_mps(track, np.arange(len(track)))
    past_mps, frames = velocity_mps[held], path_frames(velocity_mps[rows])

    steps_s = np.maximum(np.diff(time_s[held]), -np.diff(LAGS) * horizon_s / 2)[..., None]
    # Each step's change is seen from its own path, so that a steady turn reads the same all through the window.
    midway = path_frames(past_mps[:, 1:] + past_mps[:, :-1])
    changes_mps = into_frames(np.diff(past_mps, axis=1)[..., None, :], midway)[..., 0, :]
    sums_mps, sums_s = (np.cumsum(steps[:, ::-1], axis=1)[:, ::-1] for steps in (changes_mps, steps_s))

    # How far the positions lately strayed from the velocities betrays a report that came early or late.
    mean_mps = (velocity_mps + np.roll(velocity_mps, 1, axis=0)) / 2
    strayed_m = track.positions_m() - np.cumsum(mean_mps * np.diff(time_s, prepend=time_s[0])[:, None], axis=0)

    ahead_m = {name: one.forecast(track, rows, [0.0, horizon_s]) for name, one in references.baselines.items()}
    guess_m = references.guess(track, rows, [horizon_s])[:, 0]
    offsets_m = [*(forecast_m[:, 1] - guess_m for forecast_m in ahead_m.values()), ahead_m["imm"][:, 0]]
    offsets_m_by_row = into_frames(np.stack(offsets_m, axis=1), frames).reshape(len(rows), 1, -1)

    # As the distance that each would add by the horizon: linear up to the guess's usual error, then logarithmic.
    reach_s2 = horizon_s**2 / 2
    sizes_m = [
        changes_mps / steps_s * reach_s2,
        sums_mps / sums_s * reach_s2,
        _STRAYING_GAIN * into_frames(strayed_m[rows, None] - strayed_m[held[:, :-1]], frames),
        offsets_m_by_row.repeat(len(LAGS) - 1, axis=1),
        past_mps[:, 1:, 2:] * horizon_s,
    ]
    features = [np.arcsinh(size_m / references.usual_error_m) for size_m in sizes_m]
    features += [_reports(track, velocity_mps)[held[:, 1:]], _onboard(track, held[:, 1:], velocity_mps, frames)]
    return np.concatenate(features, axis=-1, dtype=np.float32), frames


def kind_of(track: CleanTrack) -> str:
    return ONBOARD if np.isfinite(track.column("load_factor_g")).any() else FEED


def _reports(track: CleanTrack, velocity_mps: Floats) -> Floats:
    """For every row, its speed and how far its velocity can be believed."""
    time_s = track.column("time_s")
    renewed = last_true((np.diff(velocity_mps[:, :2], axis=0, prepend=np.nan) != 0).any(axis=1))
    ages_s = np.column_stack([time_s - time_s[renewed], np.diff(time_s, prepend=time_s[0])])
    missing = np.isnan(track.reported_velocities_mps()[:, 0])
    return np.column_stack([np.linalg.norm(velocity_mps, axis=1) / 100, missing, np.log1p(ages_s.clip(max=_OLDEST_S))])


def _onboard(track: CleanTrack, held: Rows, velocity_mps: Floats, frames: Floats) -> Floats:
    """What only an onboard log tells, and zero for any other track. With these, the aerodynamics can be learnt."""
    bank, pitch, heading = (np.radians(track.column(f"{name}_deg")[held]) for name in ("bank", "pitch", "heading"))
    nose = np.stack([np.cos(pitch) * np.cos(heading), np.cos(pitch) * np.sin(heading), np.sin(pitch)], axis=-1)
    nose_now = into_frames(nose[:, -1:], frames).repeat(held.shape[1], axis=1)
    load_g, airspeed_mps = track.column("load_factor_g")[held], track.column("true_airspeed_mps")[held]
    speed_mps = np.linalg.norm(velocity_mps[held], axis=-1)
    flight = [velocity_mps[held, 2] / np.maximum(speed_mps, 1), track.column("altitude_m")[held] / 1e3]
    air = [load_g * np.sin(bank), load_g * np.cos(bank), load_g, (speed_mps - airspeed_mps) / 10]
    values = np.stack([*flight, *air, nose_now[..., 1], nose_now[..., 2]], axis=-1)
    return np.asarray(np.nan_to_num(values) * np.isfinite(load_g)[..., None])
