"""The [wind], [atmosphere] and [sensors] tables."""

from typing import Annotated, Literal

from pydantic import Field

from gcas.core.settings import Settings, any_spelling

Turbulence = Literal["none", "light", "moderate", "severe"]


class Interval(Settings):
    """A span of time."""

    start_s: float = Field(ge=0)
    """When it begins."""
    duration_s: float = Field(gt=0)
    """How long it lasts."""


class Gust(Interval):
    """A one-minus-cosine gust, which peaks half-way through."""

    speed_mps: float = Field(0.0, ge=0, le=60)
    """The peak horizontal speed."""
    from_deg: float = Field(0.0, ge=0, le=360)
    """The true bearing that it blows from."""
    down_mps: float = Field(0.0, ge=-60, le=60)
    """The peak downward speed; negative for an updraught."""


class WindSettings(Settings):
    """The air. Every part is added to the others."""

    from_deg: float = Field(0.0, ge=0, le=360)
    """The true bearing that the steady wind blows from."""
    speed_mps: float = Field(0.0, ge=0, le=100)
    """The speed of the steady wind."""
    turbulence: Annotated[Turbulence, any_spelling(Turbulence)] = "none"
    """The strength of Dryden turbulence. Its size and scale follow the height above the ground, as in MIL-F-8785C."""
    follows_terrain: bool = False
    """Whether the steady wind rises over windward slopes and sinks behind them."""
    noise_sigma_mps: float = Field(0.0, ge=0, le=30)
    """The standard deviation of Gaussian wind noise, on each horizontal axis."""
    noise_correlation_s: float = Field(2.0, gt=0, le=3600)
    """The correlation time of that noise."""
    gusts: tuple[Gust, ...] = Field((), max_length=1000)
    """Discrete gusts."""
    draws_file: str | None = None
    """A .npy file of standard normal draws, five to a cycle, used before the seed's own."""


class AtmosphereSettings(Settings):
    """The day."""

    temperature_offset_c: float = Field(0.0, ge=-50, le=50)
    """How much hotter than the standard atmosphere the air is, at every height."""


class SensorSettings(Settings):
    """What the system senses, where that differs from the truth."""

    position_sigma_m: float = Field(0.0, ge=0, le=500)
    """The slowly wandering position error, on each horizontal axis."""
    altitude_sigma_m: float = Field(0.0, ge=0, le=200)
    """The slowly wandering altitude error."""
    correlation_s: float = Field(60.0, gt=0, le=36000)
    """The correlation time of the slowly wandering errors."""
    north_bias_m: float = Field(0.0, ge=-2000, le=2000)
    """A constant position error."""
    east_bias_m: float = Field(0.0, ge=-2000, le=2000)
    """A constant position error."""
    altitude_bias_m: float = Field(0.0, ge=-1000, le=1000)
    """A constant altitude error; positive reads too high."""
    velocity_sigma_mps: float = Field(0.0, ge=0, le=5)
    """White noise on each axis of the velocity."""
    attitude_sigma_deg: float = Field(0.0, ge=0, le=5)
    """White noise on each attitude angle, and per second on each rate."""
    airspeed_sigma_mps: float = Field(0.0, ge=0, le=10)
    """White noise on the air data: airspeed, flow angles and gusts."""
    load_factor_sigma_g: float = Field(0.0, ge=0, le=1)
    """White noise on the accelerometers."""
    mass_sigma_share: float | None = Field(None, ge=0, le=0.2)
    """The slowly wandering error in the mass, as a share of it. By default 1% with GPS-grade white noise."""
    thrust_sigma_share: float | None = Field(None, ge=0, le=0.5)
    """The same for the thrust. By default 3% with that noise."""
    surface_sigma: float | None = Field(None, ge=0, le=0.2)
    """White noise on the control surfaces' positions, whose travel is 1. By default 0.005 with that noise."""
    wind_sigma_mps: float | None = Field(None, ge=0, le=10)
    """The slowly wandering error in the mean wind, on each axis. By default 1 m/s with that noise."""
    temperature_sigma_c: float | None = Field(None, ge=0, le=10)
    """The slowly wandering error in the air's temperature. By default 0.5 with that noise."""
    radar_altimeter: bool = False
    """Whether the aircraft measures its height above the true ground beneath it."""
    radar_sigma_m: float = Field(1.0, ge=0, le=50)
    """White noise on that height."""
    radar_range_m: float = Field(1500.0, gt=0, le=20000)
    """The greatest height that the radar altimeter reads."""
    radar_tilt_deg: float = Field(40.0, gt=0, le=90)
    """The greatest tilt from upright at which it reads."""
    latency_s: float = Field(0.0, ge=0, le=1)
    """The age of the sensed state, rounded up to whole cycles of 0.1 s."""
    dropouts: tuple[Interval, ...] = Field((), max_length=1000)
    """Times at which the sensors give nothing."""
    stated_vertical_error_m: float | None = Field(None, ge=0, le=2000)
    """The altitude error that the buffer allows for. By default, the bias and two standard deviations."""
    stated_horizontal_error_m: float | None = Field(None, ge=0, le=5000)
    """The position error that the corridor allows for. By default, the bias and two standard deviations."""
