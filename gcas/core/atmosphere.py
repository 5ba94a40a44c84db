"""The standard atmosphere on a hot or cold day, and airspeeds in it."""

import math

from gcas.core.compiled import kernel
from gcas.core.units import MPS_PER_KT

_SEA_LEVEL_SOUND_MPS = 340.294
_SEA_LEVEL_K = 288.15
_TROPOPAUSE_M = 11000.0
_EARTH_RADIUS_M = 6356766.0
_RAYLEIGH = 166.92158


@kernel
def air_at(altitude_msl_m: float, temperature_offset_c: float) -> tuple[float, float]:
    """The pressure as a share of that at sea level, and the speed of sound in m/s."""
    geopotential_m = altitude_msl_m * _EARTH_RADIUS_M / (_EARTH_RADIUS_M + altitude_msl_m)
    at_sea_level = 1.0 + temperature_offset_c / _SEA_LEVEL_K
    temperature = at_sea_level - min(geopotential_m, _TROPOPAUSE_M) / 44330.8
    above_m = max(geopotential_m - _TROPOPAUSE_M, 0.0)
    pressure = math.exp(5.25588 * math.log(temperature / at_sea_level) - above_m / (8434.5 * temperature))
    return pressure, _SEA_LEVEL_SOUND_MPS * math.sqrt(temperature)


@kernel
def _impact_ratio(mach: float) -> float:
    """Pitot less static pressure, over static pressure; behind a normal shock when supersonic."""
    if mach < 1.0:
        total = 1.0 + 0.2 * mach * mach
        return total**3 * math.sqrt(total) - 1.0
    shock = 7.0 * mach * mach - 1.0
    return _RAYLEIGH * mach**7 / (shock * shock * math.sqrt(shock)) - 1.0


@kernel
def _mach_from_impact(ratio: float) -> float:
    mach = math.sqrt(5.0 * (math.pow(ratio + 1.0, 2.0 / 7.0) - 1.0))
    if mach > 1.0:
        for _ in range(8):
            mach *= math.pow((ratio + 1.0) / (_impact_ratio(mach) + 1.0), 0.7)
    return mach


@kernel
def true_airspeed_mps(airspeed_kcas: float, altitude_msl_m: float, temperature_offset_c: float) -> float:
    pressure, sound_mps = air_at(altitude_msl_m, temperature_offset_c)
    return sound_mps * _mach_from_impact(_impact_ratio(airspeed_kcas * MPS_PER_KT / _SEA_LEVEL_SOUND_MPS) / pressure)


@kernel
def calibrated_airspeed_kcas(mach: float, pressure: float) -> float:
    return _mach_from_impact(_impact_ratio(mach) * pressure) * _SEA_LEVEL_SOUND_MPS / MPS_PER_KT
