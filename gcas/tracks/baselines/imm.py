"""An interacting multiple model filter: steady flight, a level turn, a turn in any plane, and a change of speed.

Each mode keeps position, velocity and acceleration on each axis, with one 3 x 3 covariance an axis. A turn at constant
speed is da/dt = -w²v with w = |a|/|v|, which is linear and apart by axis once w is taken from the last estimate.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gcas.core.compiled import Floats, kernel
from gcas.tracks.baselines.tuning import Baseline
from gcas.tracks.sampling import seconds_of
from gcas.tracks.track import CleanTrack, Rows

STEADY, LEVEL_TURN, SPATIAL_TURN, SPEED_CHANGE, MODES = 0, 1, 2, 3, 4
UP = 2
FIRST_SIGMAS = (1e3, 300.0, 5.0)
# One wild report must not decide the mode, so a residual counts as at most this many squared sigmas.
MOST_SQUARED_SIGMAS = 25.0


class Noises(NamedTuple):
    """Variances. `measured` is by axis, then position and velocity; `process` is a density, by mode and axis."""

    measured: Floats
    process: Floats
    dwell_s: float


@dataclass(frozen=True)
class Imm(Baseline):
    """The defaults suit ADS-B. A forecast lets the present acceleration fade over `manoeuvre_s`."""

    position_noise_m: float = 60.0
    height_noise_m: float = 8.0
    velocity_noise_mps: float = 1.0
    vertical_rate_noise_mps: float = 1.0
    steady_acceleration_mps2: float = 0.2
    jerk_mps3: float = 0.4
    vertical_jerk_mps3: float = 0.2
    dwell_s: float = 60.0
    manoeuvre_s: float = 30.0
    vertical_manoeuvre_s: float = 5.0

    def forecast(self, track: CleanTrack, rows: Rows, horizons_s: ArrayLike) -> Floats:
        horizontal = [self.position_noise_m, self.velocity_noise_mps]
        measured = np.array([horizontal, horizontal, [self.height_noise_m, self.vertical_rate_noise_mps]], np.float64)
        process = np.tile(np.array([self.jerk_mps3, self.jerk_mps3, self.vertical_jerk_mps3], np.float64), (MODES, 1))
        process[STEADY] = process[LEVEL_TURN, UP] = self.steady_acceleration_mps2
        fades_s = np.array([self.manoeuvre_s, self.manoeuvre_s, self.vertical_manoeuvre_s], np.float64)

        wanted, order = np.unique(np.arange(len(track))[rows], return_inverse=True)
        reports = np.stack([track.positions_m(), track.reported_velocities_mps()], axis=-1)
        noises = Noises(measured**2, process**2, float(self.dwell_s))
        states, shares = _filter(track.column("time_s"), track.segment_starts(), reports, wanted, noises)
        ahead_m = _extrapolate(states, shares, seconds_of(horizons_s), fades_s)
        return np.asarray((ahead_m - reports[wanted, None, :, 0])[order])


@kernel
def _is_steady(mode: int, axis: int) -> bool:
    return mode == STEADY or (mode == LEVEL_TURN and axis == UP)


@kernel
def _turn_rate_rad_s(state: Floats, mode: int) -> float:
    if mode in (STEADY, SPEED_CHANGE):
        return 0.0
    speed_squared = acceleration_squared = 0.0
    for axis in range(2 if mode == LEVEL_TURN else 3):
        speed_squared += state[axis, 1] ** 2
        acceleration_squared += state[axis, 2] ** 2
    return math.sqrt(acceleration_squared / (speed_squared + 1.0))


@kernel
def _arc(rate_rad_s: float, span_s: float) -> tuple[float, float]:
    """What multiplies velocity and acceleration in the distance flown: t and t²/2 when not turning."""
    angle_rad = rate_rad_s * span_s
    if angle_rad < 1e-4:
        return span_s, span_s**2 / 2
    return math.sin(angle_rad) / rate_rad_s, (1 - math.cos(angle_rad)) / rate_rad_s**2


@kernel
def _filter(time_s: Floats, starts: Rows, reports: Floats, wanted: Rows, noises: Noises) -> tuple[Floats, Floats]:
    """Each mode's state and probability at the wanted rows, which are in rising order."""
    kept_states, kept_shares = np.empty((len(wanted), MODES, 3, 3)), np.empty((len(wanted), MODES))
    states, covariances, shares = np.zeros((MODES, 3, 3)), np.zeros((MODES, 3, 3, 3)), np.zeros(MODES)
    mixed_states, mixed_covariances = np.zeros_like(states), np.zeros_like(covariances)
    scores, work = np.zeros(MODES), np.zeros((3, 3))
    row = 0
    for slot in range(len(wanted)):
        row = max(row, starts[wanted[slot]])
        while row <= wanted[slot]:
            if row == starts[row]:
                states[:], covariances[:], shares[:] = 0.0, 0.0, 1 / MODES
                for mode, axis in np.ndindex(MODES, 3):
                    states[mode, axis, 0] = reports[row, axis, 0]
                    for part in range(3):
                        covariances[mode, axis, part, part] = FIRST_SIGMAS[part] ** 2
            else:
                step_s = time_s[row] - time_s[row - 1]
                _mix(states, covariances, shares, math.exp(-step_s / noises.dwell_s), mixed_states, mixed_covariances)
                states, mixed_states = mixed_states, states
                covariances, mixed_covariances = mixed_covariances, covariances
                for mode in range(MODES):
                    _advance(states[mode], covariances[mode], mode, step_s, noises.process[mode], work)
            for mode in range(MODES):
                scores[mode] = _correct(states[mode], covariances[mode], reports[row], noises.measured, work[0])
            best = scores.max()
            for mode in range(MODES):
                shares[mode] = shares[mode] * math.exp(scores[mode] - best) + 1e-300
            shares /= shares.sum()
            row += 1
        # Copied number by number, because assigning whole arrays takes numba seconds to compile.
        for mode, axis, part in np.ndindex(MODES, 3, 3):
            kept_states[slot, mode, axis, part], kept_shares[slot, mode] = states[mode, axis, part], shares[mode]
    return kept_states, kept_shares


@kernel
def _mix(states: Floats, covariances: Floats, shares: Floats, stay: float, mixed: Floats, spread: Floats) -> None:
    """Start each mode from the blend of those that it may have come from, and age the probabilities in place."""
    switch = (1 - stay) / MODES
    mixed[:], spread[:] = 0.0, 0.0
    for mode in range(MODES):
        total = stay * shares[mode] + switch
        for source in range(MODES):
            weight = shares[source] * (switch + stay * (source == mode)) / total
            for axis in range(3):
                for i in range(3):
                    mixed[mode, axis, i] += weight * states[source, axis, i]
        for source in range(MODES):
            weight = shares[source] * (switch + stay * (source == mode)) / total
            for axis in range(3):
                for i in range(3):
                    apart = states[source, axis, i] - mixed[mode, axis, i]
                    for j in range(3):
                        between = apart * (states[source, axis, j] - mixed[mode, axis, j])
                        spread[mode, axis, i, j] += weight * (covariances[source, axis, i, j] + between)
    for mode in range(MODES):
        shares[mode] = stay * shares[mode] + switch


@kernel
def _advance(state: Floats, covariance: Floats, mode: int, step_s: float, process: Floats, product: Floats) -> None:
    rate_rad_s = _turn_rate_rad_s(state, mode)
    along, across = _arc(rate_rad_s, step_s)
    cosine = 1 - rate_rad_s**2 * across
    for axis in range(3):
        # White noise drives the velocity in steady flight, and the acceleration in a manoeuvre.
        if _is_steady(mode, axis):
            move, top = ((1.0, step_s, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 0.0)), 1
        else:
            move, top = ((1.0, along, across), (0.0, cosine, along), (0.0, -(rate_rad_s**2) * along, cosine)), 2
        before, gains = (state[axis, 0], state[axis, 1], state[axis, 2]), (1.0, step_s, step_s**2 / 2)
        for i in range(3):
            state[axis, i] = move[i][0] * before[0] + move[i][1] * before[1] + move[i][2] * before[2]
            for j in range(3):
                product[i, j] = 0.0
                for k in range(3):
                    product[i, j] += move[i][k] * covariance[axis, k, j]
        for i in range(3):
            for j in range(i + 1):
                value = product[i, 0] * move[j][0] + product[i, 1] * move[j][1] + product[i, 2] * move[j][2]
                if i <= top:
                    value += process[axis] * gains[top - i] * gains[top - j] * step_s / (2 * top - i - j + 1)
                covariance[axis, i, j] = covariance[axis, j, i] = value


@kernel
def _correct(state: Floats, covariance: Floats, report: Floats, measured: Floats, column: Floats) -> float:
    """Take in each reported number in turn. Returns their log-likelihood."""
    squared_sigmas, variances = 0.0, 1.0
    for axis in range(3):
        for part in range(2):
            residual = report[axis, part] - state[axis, part]
            if math.isnan(residual):
                continue
            variance = max(covariance[axis, part, part], 0.0) + measured[axis, part]
            squared_sigmas += min(residual**2 / variance, MOST_SQUARED_SIGMAS)
            variances *= variance
            for i in range(3):
                column[i] = covariance[axis, i, part]
            for i in range(3):
                state[axis, i] += column[i] * residual / variance
                for j in range(3):
                    covariance[axis, i, j] -= column[i] * column[j] / variance
    return -0.5 * (squared_sigmas + math.log(variances))


@kernel
def _extrapolate(states: Floats, shares: Floats, horizons_s: Floats, fades_s: Floats) -> Floats:
    ahead_m = np.zeros((len(states), len(horizons_s), 3))
    for horizon, span_s in enumerate(horizons_s):
        # The share of a steady acceleration's displacement that a fading one makes.
        ratios = np.maximum(span_s / fades_s, 1e-6)
        kept = 2 * (ratios + np.expm1(-ratios)) / ratios**2
        for slot in range(len(states)):
            for mode in range(MODES):
                state = states[slot, mode]
                rate_rad_s = _turn_rate_rad_s(state, mode)
                for axis in range(3):
                    along, across = (span_s, 0.0) if _is_steady(mode, axis) else _arc(rate_rad_s * kept[axis], span_s)
                    position_m = state[axis, 0] + along * state[axis, 1] + across * kept[axis] * state[axis, 2]
                    ahead_m[slot, horizon, axis] += shares[slot, mode] * position_m
    return ahead_m
