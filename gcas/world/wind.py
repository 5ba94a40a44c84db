"""The air as a history in time, made before the flight so that every predictor and every branch meets the same."""

import math

import numpy as np

from gcas.core.compiled import Floats, kernel
from gcas.core.errors import InputError
from gcas.core.state import CONTROL_S, CONTROLS_PER_CYCLE, CYCLE_S
from gcas.core.units import M_PER_FT
from gcas.scenario.environment import WindSettings
from gcas.world.randomness import gauss_markov, stream

DRAWS_PER_CYCLE = 5
"""Turbulence along, across and below the starting heading, then wind noise north and east."""
TURBULENCE_SIGMA_MPS = {"none": 0.0, "light": 7 * M_PER_FT, "moderate": 10 * M_PER_FT, "severe": 23 * M_PER_FT}
TURBULENCE_SCALE_M = 1750 * M_PER_FT
_MEAN_WIND_LAG_S = 10.0


def wind_draws(settings: WindSettings, seed: int, cycles: int, given: Floats | None = None) -> Floats:
    """The standard normal draws behind the air: those given or in the file first, then the seed's."""
    draws = stream(seed, "wind").standard_normal((cycles + 1, DRAWS_PER_CYCLE))
    if given is None and settings.draws_file is not None:
        try:
            given = np.asarray(np.load(settings.draws_file), dtype=float)
        except (OSError, ValueError, EOFError) as error:
            raise InputError(
                f"wind.draws_file: cannot read {settings.draws_file} as a .npy array of numbers."
            ) from error
    if given is not None:
        if given.shape[1:] != (DRAWS_PER_CYCLE,) or not np.isfinite(given).all():
            raise InputError(f"wind.draws_file: the draws must be finite, in rows of {DRAWS_PER_CYCLE}.")
        draws[: len(given)] = given[: len(draws)]
    return draws


def wind_history(settings: WindSettings, draws: Floats, airspeed_mps: float, heading_rad: float) -> Floats:
    """A row of wind for each control period. Turbulence is a frozen field, crossed as at the start."""
    steady_mps = _blowing_from(settings.from_deg, settings.speed_mps)
    times_s = np.arange((len(draws) - 1) * CONTROLS_PER_CYCLE) * CONTROL_S
    if settings.turbulence == "none" and settings.noise_sigma_mps == 0 and not settings.gusts:
        return np.broadcast_to((*steady_mps, 0.0, 0.0, 0.0), (len(times_s), 5))

    along, across, down = (
        TURBULENCE_SIGMA_MPS[settings.turbulence] * _dryden(draws, TURBULENCE_SCALE_M / airspeed_mps).T
    )
    noise = settings.noise_sigma_mps * gauss_markov(draws[:, 3:].copy(), CYCLE_S, settings.noise_correlation_s)
    sine, cosine = math.sin(heading_rad), math.cos(heading_rad)
    by_cycle = (along * cosine - across * sine + noise[:, 0], along * sine + across * cosine + noise[:, 1], down)
    gusts_mps = np.column_stack([np.interp(times_s, np.arange(len(draws)) * CYCLE_S, axis) for axis in by_cycle])
    for gust in settings.gusts:
        during = slice(*np.searchsorted(times_s, [gust.start_s, gust.start_s + gust.duration_s]))
        strength = np.sin(np.pi * (times_s[during] - gust.start_s) / gust.duration_s) ** 2
        gusts_mps[during] += np.outer(strength, (*_blowing_from(gust.from_deg, gust.speed_mps), gust.down_mps))
    # The aircraft cannot tell a long gust from a change of wind, so its mean wind follows with a lag.
    drift_mps = np.column_stack([_lagged(gusts_mps[:, axis].copy(), CONTROL_S / _MEAN_WIND_LAG_S) for axis in (0, 1)])
    gusts_mps[:, :2] -= drift_mps
    return np.hstack([drift_mps + steady_mps, gusts_mps])


def _blowing_from(bearing_deg: float, speed_mps: float) -> tuple[float, float]:
    return -speed_mps * math.cos(math.radians(bearing_deg)), -speed_mps * math.sin(math.radians(bearing_deg))


def _dryden(draws: Floats, crossing_s: float) -> Floats:
    """Unit-variance Dryden turbulence: first order along the path, second order across it and vertically."""
    turbulence = gauss_markov(draws[:, :3].copy(), CYCLE_S, crossing_s)
    for axis in (1, 2):
        first = turbulence[:, axis].copy()
        second = _lagged(first, -math.expm1(-CYCLE_S / crossing_s))
        turbulence[:, axis] = (math.sqrt(3) * first + (1 - math.sqrt(3)) * second) / math.sqrt(2)
    return turbulence


@kernel
def _lagged(signal: Floats, share: float) -> Floats:
    lagged = np.zeros_like(signal)
    for index in range(1, len(signal)):
        lagged[index] = lagged[index - 1] + share * (0.5 * (signal[index] + signal[index - 1]) - lagged[index - 1])
    return lagged
