"""The moving air. Its random part comes from a row of draws for each cycle, so every branch meets the same."""

import math
from collections.abc import Sequence

import numpy as np

from gcas.core.compiled import Boxed, Floats, Floats32, Record, Records, boxed, floats_named, kernel
from gcas.core.state import CYCLE_S, States, Wind
from gcas.core.surface import Patch, grid_position, height_at
from gcas.scenario.environment import WindSettings
from gcas.world.randomness import Draws, stream
from gcas.world.slope_wind import rising_mps
from gcas.world.turbulence import (
    HIGH_SIGMA_MPS,
    WIND_AT_20_FT_MPS,
    first_order,
    second_order,
    transverse,
    turbulence_at,
)

DRAWS_PER_CYCLE = 5
"""Turbulence along, across and below the path, then wind noise north and east."""
_MEAN_WIND_LAG_S, _SLOW_GUST_LAG_S, _RMS_LAG_S = 10.0, 4.0, 10.0
_LEAST_LEVEL_MPS, _LEAST_SPEED_MPS = 10.0, 10.0
_GUST = floats_named("start_s duration_s north_mps east_mps down_mps")
_AIR = floats_named(
    "steady_north_mps steady_east_mps wind_at_20_ft_mps high_sigma_mps noise_sigma_mps noise_correlation_s "
    "along across across_lagged below below_lagged noise_north noise_east ahead_north ahead_east "
    "drift_north_mps drift_east_mps slow_down_mps quick_square_mps2 north_mps east_mps down_mps",
    ("follows_terrain", bool),
)
Winds = Sequence[Sequence[float]]
"""A Wind for each control period of a cycle."""


class Air:
    def __init__(
        self, settings: WindSettings, seed: int, given: Floats | None, heading_rad: float, height_m: float
    ) -> None:
        """The filters start in their steady state, for an aircraft on this heading at this height above the ground."""
        north_mps, east_mps = _blowing_from(settings.from_deg, settings.speed_mps)
        self._draws = Draws(seed, "wind", DRAWS_PER_CYCLE, given)
        gusts = [(g.start_s, g.duration_s, *_blowing_from(g.from_deg, g.speed_mps), g.down_mps) for g in settings.gusts]
        self._gusts = np.array(gusts, _GUST)
        self.memory = boxed(
            _AIR,
            steady_north_mps=north_mps,
            steady_east_mps=east_mps,
            wind_at_20_ft_mps=WIND_AT_20_FT_MPS[settings.turbulence],
            high_sigma_mps=HIGH_SIGMA_MPS[settings.turbulence],
            noise_sigma_mps=settings.noise_sigma_mps,
            noise_correlation_s=settings.noise_correlation_s,
            ahead_north=math.cos(heading_rad),
            ahead_east=math.sin(heading_rad),
            follows_terrain=settings.follows_terrain,
        )
        """All that changes."""
        self.at_start = Wind(north_mps, east_mps)
        self._steady: Winds | None = (tuple(self.at_start),) * 3
        if settings.turbulence != "none" or settings.noise_sigma_mps or settings.gusts or settings.follows_terrain:
            earlier = stream(seed, "earlier wind").standard_normal(2)
            self._steady, self.at_start = None, Wind(*_begin(self.memory, self._draws.through(0), earlier, height_m))

    def advance(self, cycle: int, states: States, ground: Patch) -> Winds:
        """The wind through one cycle, for an aircraft in the last of these states."""
        if self._steady:
            return self._steady
        draws = self._draws.through(cycle + 1)
        return _advance(self.memory, self._gusts, draws, cycle + 1, states, ground.heights_m, ground.to_grid)


def _blowing_from(bearing_deg: float, speed_mps: float) -> tuple[float, float]:
    return -speed_mps * math.cos(math.radians(bearing_deg)), -speed_mps * math.sin(math.radians(bearing_deg))


@kernel
def _begin(air_box: Boxed, draws: Floats, earlier: Floats, height_m: float) -> tuple[float, ...]:
    air = air_box[0]
    air.along, air.across, air.below, air.noise_north, air.noise_east = draws[0]
    air.across_lagged, air.below_lagged = 0.5 * (air.across + earlier[0]), 0.5 * (air.below + earlier[1])
    level_mps, vertical_mps, _, _ = turbulence_at(height_m, air.wind_at_20_ft_mps, air.high_sigma_mps)
    air.quick_square_mps2 = 0.75 * vertical_mps * vertical_mps
    _mix(air, level_mps, vertical_mps)
    return _wind(air, (0.0, 0.0, 0.0), 0.0)


@kernel
def _advance(
    air_box: Boxed, gusts: Records, draws: Floats, cycle: int, states: States, heights_m: Floats32, to_grid: Floats
) -> Winds:
    air, state = air_box[0], states[-1]
    before = air.north_mps, air.east_mps, air.down_mps
    north_mps, east_mps = state.north_mps - air.steady_north_mps, state.east_mps - air.steady_east_mps
    height_m = state.altitude_msl_m - height_at(
        heights_m, *grid_position(to_grid, state.latitude_deg, state.longitude_deg)
    )
    height_m = height_m if math.isfinite(height_m) else state.altitude_msl_m
    level_mps, vertical_mps, level_scale_m, vertical_scale_m = turbulence_at(
        height_m, air.wind_at_20_ft_mps, air.high_sigma_mps
    )
    flown_m = CYCLE_S * max(math.sqrt(north_mps**2 + east_mps**2 + state.down_mps**2), _LEAST_SPEED_MPS)
    along, across, below, noise_north, noise_east = draws[cycle]
    air.along = first_order(air.along, along, flown_m / level_scale_m)
    air.across, air.across_lagged = second_order(air.across, air.across_lagged, across, flown_m / level_scale_m)
    air.below, air.below_lagged = second_order(air.below, air.below_lagged, below, flown_m / vertical_scale_m)
    air.noise_north = first_order(air.noise_north, noise_north, CYCLE_S / air.noise_correlation_s)
    air.noise_east = first_order(air.noise_east, noise_east, CYCLE_S / air.noise_correlation_s)
    _turn_toward(air, north_mps, east_mps)
    _mix(air, level_mps, vertical_mps)
    for gust in gusts:
        phase = (cycle * CYCLE_S - gust.start_s) / gust.duration_s
        if 0.0 < phase < 1.0:
            strength = math.sin(math.pi * phase) ** 2
            air.north_mps += strength * gust.north_mps
            air.east_mps += strength * gust.east_mps
            air.down_mps += strength * gust.down_mps
    if air.follows_terrain:
        air.down_mps -= rising_mps(
            heights_m,
            to_grid,
            state.latitude_deg,
            state.longitude_deg,
            height_m,
            air.steady_north_mps,
            air.steady_east_mps,
        )

    # The aircraft cannot tell a long gust from a change of wind, so its mean wind follows with a lag.
    air.drift_north_mps += CYCLE_S / _MEAN_WIND_LAG_S * (air.north_mps - air.drift_north_mps)
    air.drift_east_mps += CYCLE_S / _MEAN_WIND_LAG_S * (air.east_mps - air.drift_east_mps)
    air.slow_down_mps += CYCLE_S / _SLOW_GUST_LAG_S * (air.down_mps - air.slow_down_mps)
    air.quick_square_mps2 += CYCLE_S / _RMS_LAG_S * ((air.down_mps - air.slow_down_mps) ** 2 - air.quick_square_mps2)
    return _wind(air, before, 2.0 / 3.0), _wind(air, before, 1.0 / 3.0), _wind(air, before, 0.0)


@kernel
def _turn_toward(air: Record, north_mps: float, east_mps: float) -> None:
    """Keep the turbulence's axes along the track. Through a loop they stay put, so that the gusts do not leap."""
    level_mps = math.hypot(north_mps, east_mps)
    if level_mps > _LEAST_LEVEL_MPS:
        share = math.copysign(0.3 / level_mps, north_mps * air.ahead_north + east_mps * air.ahead_east)
        north, east = air.ahead_north + share * north_mps, air.ahead_east + share * east_mps
        air.ahead_north, air.ahead_east = north / math.hypot(north, east), east / math.hypot(north, east)


@kernel
def _mix(air: Record, level_mps: float, vertical_mps: float) -> None:
    along_mps, across_mps = level_mps * air.along, level_mps * transverse(air.across, air.across_lagged)
    air.north_mps = along_mps * air.ahead_north - across_mps * air.ahead_east + air.noise_sigma_mps * air.noise_north
    air.east_mps = along_mps * air.ahead_east + across_mps * air.ahead_north + air.noise_sigma_mps * air.noise_east
    air.down_mps = vertical_mps * transverse(air.below, air.below_lagged)


@kernel
def _wind(air: Record, before_mps: tuple[float, float, float], share_before: float) -> tuple[float, ...]:
    """As a Wind, part of the way back from the present gust to the one before."""
    north_mps, east_mps, down_mps = before_mps
    return (
        air.steady_north_mps + air.drift_north_mps,
        air.steady_east_mps + air.drift_east_mps,
        air.north_mps + share_before * (north_mps - air.north_mps) - air.drift_north_mps,
        air.east_mps + share_before * (east_mps - air.east_mps) - air.drift_east_mps,
        air.down_mps + share_before * (down_mps - air.down_mps),
        math.sqrt(air.quick_square_mps2),
    )
