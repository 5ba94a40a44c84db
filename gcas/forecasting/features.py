"""What a network reads of a track, and the frame in which it corrects a baseline: along the path, right and up.

A flight holds few manoeuvres, and a network that can tell them apart learns them by heart. So nothing here says where
or which way the aircraft flies, and the window is short.
"""

import numpy as np

from gcas.compiled import Floats, Floats32
from gcas.forecasting.references import References
from gcas.tracks.track import CleanTrack, Rows

LAGS = np.array([1.4, 1.1, 0.85, 0.65, 0.48, 0.35, 0.25, 0.17, 0.1, 0.04, 0.0])
"""The edges of the window's ten steps, in horizons before the present."""
_VECTORS = ("acceleration", "mean_acceleration", "straight", "turn", "imm", "imm_now", "strayed")
_VECTOR_FEATURES = tuple(f"{vector}_{axis}" for vector in _VECTORS for axis in ("ahead", "right", "up"))
_ONBOARD_FEATURES = (
    "path_sine", "speed", "altitude", "lift_right", "lift_up", "load_factor", "tailwind", "nose_right", "nose_up",
)  # fmt: skip
FEATURES = (*_VECTOR_FEATURES, "climb", *_ONBOARD_FEATURES)
MIRROR = np.array([-1 if name.endswith("right") else 1 for name in FEATURES], np.float32)
"""Turns a window into that of the same flight with left and right exchanged."""
FINGERPRINT = {"features": " ".join(FEATURES), "lags": LAGS.tolist()}
_STRAYED_SINCE = 5


def into_frames(vectors: Floats, frames: Floats) -> Floats:
    """(rows, points, 3) vectors of north, east and up, as ahead, right and up."""
    return vectors @ frames.swapaxes(-1, -2)


def describe(track: CleanTrack, rows: Rows, references: References, horizon_s: float) -> tuple[Floats32, Floats]:
    """A window of FEATURES for each row, made of that row and earlier ones, and the three axes of its frame."""
    time_s, baselines = track.column("time_s"), references.baselines
    held = np.searchsorted(time_s, time_s[rows, None] - LAGS * horizon_s, side="right") - 1
    held = np.maximum(held, track.segment_starts()[rows, None])
    velocity_mps = baselines["constant-velocity"].forecast(track, np.arange(len(track)), [1.0])[:, 0]
    past_mps, frames = velocity_mps[held], _frames(velocity_mps[rows])

    steps_s = np.maximum(np.diff(time_s[held]), -np.diff(LAGS) * horizon_s / 2)[..., None]
    # Each step's change is seen from its own path, so that a steady turn reads the same all through the window.
    midway = _frames(past_mps[:, 1:] + past_mps[:, :-1])
    changes_mps = into_frames(np.diff(past_mps, axis=1)[..., None, :], midway)[..., 0, :]
    sums_mps, sums_s = (np.cumsum(steps[:, ::-1], axis=1)[:, ::-1] for steps in (changes_mps, steps_s))

    ahead_m = {name: baseline.forecast(track, rows, [0.0, horizon_s]) for name, baseline in baselines.items()}
    # How far the positions lately strayed from the velocities betrays a position that was reported early or late.
    mean_mps = (velocity_mps + np.roll(velocity_mps, 1, axis=0)) / 2
    strayed_m = track.positions_m() - np.cumsum(mean_mps * np.diff(time_s, prepend=time_s[0])[:, None], axis=0)
    offsets_m = [forecast_m[:, 1] - ahead_m[references.best][:, 1] for forecast_m in ahead_m.values()]
    offsets_m += [ahead_m["imm"][:, 0], strayed_m[rows] - strayed_m[held[:, _STRAYED_SINCE]]]
    offsets_m_by_row = into_frames(np.stack(offsets_m, axis=1), frames).reshape(len(rows), 1, -1)

    # As the distance that each would add by the horizon: linear up to the baseline's usual error, then logarithmic.
    reach_s2, shape = horizon_s**2 / 2, (len(rows), len(LAGS) - 1)
    sizes_m = [
        changes_mps / steps_s * reach_s2,
        sums_mps / sums_s * reach_s2,
        np.broadcast_to(offsets_m_by_row, (*shape, offsets_m_by_row.shape[-1])),
        past_mps[:, 1:, 2:] * horizon_s,
    ]
    features = [np.arcsinh(size_m / references.usual_error_m) for size_m in sizes_m]
    features.append(_onboard(track, held[:, 1:], velocity_mps, frames))
    return np.concatenate(features, axis=-1, dtype=np.float32), frames


def _onboard(track: CleanTrack, held: Rows, velocity_mps: Floats, frames: Floats) -> Floats:
    """What only an onboard log tells, and zero for any other track. With these, the aerodynamics can be learnt."""
    bank, pitch, heading = (np.radians(track.column(f"{name}_deg")[held]) for name in ("bank", "pitch", "heading"))
    nose = np.stack([np.cos(pitch) * np.cos(heading), np.cos(pitch) * np.sin(heading), np.sin(pitch)], axis=-1)
    nose_now = into_frames(nose[:, -1:], frames).repeat(held.shape[1], axis=1)
    load_g, airspeed_mps = track.column("load_factor_g")[held], track.column("true_airspeed_mps")[held]
    speed_mps = np.linalg.norm(velocity_mps[held], axis=-1)
    flight = [velocity_mps[held, 2] / np.maximum(speed_mps, 1), speed_mps / 100, track.column("altitude_m")[held] / 1e3]
    air = [load_g * np.sin(bank), load_g * np.cos(bank), load_g, (speed_mps - airspeed_mps) / 10]
    values = np.stack([*flight, *air, nose_now[..., 1], nose_now[..., 2]], axis=-1)
    return np.asarray(np.nan_to_num(values) * np.isfinite(load_g)[..., None])


def _frames(velocity_mps: Floats) -> Floats:
    north, east, up = np.moveaxis(velocity_mps, -1, 0)
    course_rad, climb_rad = np.arctan2(east, north), np.arctan2(up, np.hypot(north, east))
    ahead = [np.cos(climb_rad) * np.cos(course_rad), np.cos(climb_rad) * np.sin(course_rad), np.sin(climb_rad)]
    right = [-np.sin(course_rad), np.cos(course_rad), np.zeros_like(north)]
    axes = np.stack(ahead, axis=-1), np.stack(right, axis=-1)
    return np.stack([*axes, np.cross(*axes)], axis=-2)
