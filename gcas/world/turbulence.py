"""Dryden turbulence as MIL-F-8785C gives it, by height above the ground."""

import math

from gcas.core.compiled import kernel
from gcas.core.geometry import clip
from gcas.core.units import M_PER_FT, MPS_PER_KT

WIND_AT_20_FT_MPS = {"none": 0.0, "light": 15 * MPS_PER_KT, "moderate": 30 * MPS_PER_KT, "severe": 45 * MPS_PER_KT}
HIGH_SIGMA_MPS = {"none": 0.0, "light": 7 * M_PER_FT, "moderate": 10 * M_PER_FT, "severe": 23 * M_PER_FT}
_HIGH_SCALE_FT, _LOW_UNTIL_FT, _HIGH_FROM_FT, _LEAST_FT = 1750.0, 1000.0, 2000.0, 10.0
_ROOT_3 = math.sqrt(3.0)


@kernel
def turbulence_at(
    height_m: float, wind_at_20_ft_mps: float, high_sigma_mps: float
) -> tuple[float, float, float, float]:
    """The horizontal and vertical intensities in m/s, then the horizontal and vertical scale lengths in metres."""
    low_ft = clip(height_m / M_PER_FT, _LEAST_FT, _LOW_UNTIL_FT)
    high = clip((height_m / M_PER_FT - _LOW_UNTIL_FT) / (_HIGH_FROM_FT - _LOW_UNTIL_FT), 0.0, 1.0)
    stretch = math.pow(0.177 + 0.000823 * low_ft, -0.4)
    low_sigma_mps, low_scale_ft = (1.0 - high) * 0.1 * wind_at_20_ft_mps, (1.0 - high) * low_ft
    return (
        low_sigma_mps * stretch + high * high_sigma_mps,
        low_sigma_mps + high * high_sigma_mps,
        M_PER_FT * (low_scale_ft * stretch**3 + high * _HIGH_SCALE_FT),
        M_PER_FT * (low_scale_ft + high * _HIGH_SCALE_FT),
    )


@kernel
def first_order(value: float, draw: float, scales_crossed: float) -> float:
    """One step of a Gauss-Markov process of unit variance."""
    memory = math.exp(-scales_crossed)
    return memory * value + math.sqrt(1.0 - memory * memory) * draw


@kernel
def second_order(value: float, lagged: float, draw: float, scales_crossed: float) -> tuple[float, float]:
    """One step of that process and of its lagged copy. However long the step, the copy keeps a variance of one half."""
    later, memory = first_order(value, draw, scales_crossed), math.exp(-scales_crossed)
    return later, memory * lagged + 0.5 * (1.0 - memory) * (value + later)


@kernel
def transverse(value: float, lagged: float) -> float:
    """The gust across the path, of unit variance, that those two make."""
    return (_ROOT_3 * value + (1.0 - _ROOT_3) * lagged) / math.sqrt(2.0)
