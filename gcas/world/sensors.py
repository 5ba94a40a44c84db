"""What the system senses: the true state, late, noisy, biased and sometimes absent."""

import math
from collections.abc import Sequence

import numpy as np

from gcas.core.compiled import Floats, Records, floats_named, kernel
from gcas.core.exchange import Reading, SensorGrade
from gcas.core.geometry import local_scales
from gcas.core.state import CYCLE_S, STATE_DTYPE, State, States, cycle_at, state_of, states_of
from gcas.core.units import MPS_PER_KT
from gcas.scenario.environment import SensorSettings
from gcas.scenario.surprises import Fault
from gcas.world.faults import SensorFaults
from gcas.world.randomness import Draws

GPS_GRADE = SensorSettings(
    position_sigma_m=3.0,
    altitude_sigma_m=5.0,
    velocity_sigma_mps=0.1,
    attitude_sigma_deg=0.1,
    airspeed_sigma_mps=0.5,
    load_factor_sigma_g=0.02,
)
WHITE_NOISE_KEYS = ("velocity_sigma_mps", "attitude_sigma_deg", "airspeed_sigma_mps", "load_factor_sigma_g")
DRAWS_PER_CYCLE = len(State._fields) + 1
"""One for each field of the state, and one for the radar altimeter."""
_USUAL_SIGMAS = {
    "mass_sigma_share": 0.01, "thrust_sigma_share": 0.03, "surface_sigma": 0.005, "wind_sigma_mps": 1.0,
    "temperature_sigma_c": 0.5,
}  # fmt: skip
_WANDERING = (
    "latitude_deg", "longitude_deg", "altitude_msl_m", "mass_kg", "thrust_n", "mean_wind_north_mps",
    "mean_wind_east_mps", "temperature_offset_c",
)  # fmt: skip
_CHANNEL = floats_named("sigma bias memory value")
_STATED_SIGMAS = 2.0
_TYPICAL_AIRSPEED_MPS, _TYPICAL_SOUND_MPS, _TURBULENCE_SHARE = 250.0, 330.0, 0.1


def grade_of(settings: SensorSettings) -> SensorGrade:
    """What the system is told about sensors with these settings."""
    vertical_m, horizontal_m = settings.stated_vertical_error_m, settings.stated_horizontal_error_m
    if horizontal_m is None:
        bias_m = math.hypot(settings.north_bias_m, settings.east_bias_m)
        horizontal_m = bias_m + _STATED_SIGMAS * settings.position_sigma_m
    return SensorGrade(
        noise_level=max(getattr(settings, key) / getattr(GPS_GRADE, key) for key in WHITE_NOISE_KEYS),
        vertical_error_m=abs(settings.altitude_bias_m) if vertical_m is None else vertical_m,
        vertical_scatter_m=_STATED_SIGMAS * settings.altitude_sigma_m if vertical_m is None else 0.0,
        horizontal_error_m=horizontal_m,
        altitude_sigma_m=settings.altitude_sigma_m,
        position_sigma_m=settings.position_sigma_m,
        correlation_s=settings.correlation_s,
        velocity_sigma_mps=settings.velocity_sigma_mps,
        radar_sigma_m=settings.radar_sigma_m,
    )


class Sensors:
    def __init__(
        self, settings: SensorSettings, seed: int, faults: Sequence[Fault] = (), given: Floats | None = None
    ) -> None:
        self.grade, self._settings = grade_of(settings), settings
        self._delay_cycles, self._cycle = cycle_at(settings.latency_s), -1
        self._draws, self._faults = Draws(seed, "sensors", DRAWS_PER_CYCLE, given), SensorFaults(faults)
        self._channels = _channels(settings, self.grade.noise_level)
        self._dropouts = [
            range(cycle_at(out.start_s), cycle_at(out.start_s + out.duration_s)) for out in settings.dropouts
        ]
        self._is_noisy = bool(self._channels["sigma"].any() or self._channels["bias"].any())
        self._is_exact = not (
            self._is_noisy or self._delay_cycles or self._dropouts or self._faults or settings.radar_altimeter
        )
        self._recent: list[tuple[State, float]] = []

    @property
    def has_memory(self) -> bool:
        """Whether a reading depends on those before it, so that none may be skipped."""
        return not self._is_exact

    def sense(self, now: States, truth: State, terrain_msl_m: float) -> Reading:
        """Take one cycle's true state, in both its forms, and the height of the ground beneath it."""
        if self._is_exact:
            return Reading(now)
        self._cycle = cycle = self._cycle + 1
        # Nothing is older than the start.
        self._recent = [*self._recent, (truth, terrain_msl_m)][-self._delay_cycles - 1 :]
        (late, ground_m), latency_s = self._recent[0], (len(self._recent) - 1) * CYCLE_S
        sensed, draws = states_of(late), self._draws.through(cycle)
        if self._is_noisy:
            _add_errors(sensed, self._channels, draws, cycle)
        if self._faults:
            sensed = states_of(self._faults.applied(state_of(sensed), cycle * CYCLE_S))
        if self._dropouts and any(cycle in dropout for dropout in self._dropouts):
            return Reading(np.full(1, np.nan, STATE_DTYPE), latency_s)
        radar_m = (
            self._radar_height_m(late, ground_m, draws.item(cycle, -1)) if self._settings.radar_altimeter else math.nan
        )
        return Reading(sensed, latency_s, radar_m)

    def _radar_height_m(self, state: State, terrain_msl_m: float, draw: float) -> float:
        settings, height_m = self._settings, state.altitude_msl_m - terrain_msl_m
        upright = math.cos(state.bank_rad) * math.cos(state.pitch_rad) >= math.cos(
            math.radians(settings.radar_tilt_deg)
        )
        return height_m + settings.radar_sigma_m * draw if upright and height_m <= settings.radar_range_m else math.nan


def _channels(settings: SensorSettings, noise_level: float) -> Records:
    """The error of each field of the state: in metres for the position, and as a share for mass and thrust."""
    angle_rad, air_mps = math.radians(settings.attitude_sigma_deg), settings.airspeed_sigma_mps
    told = {key: getattr(settings, key) for key in _USUAL_SIGMAS}
    told = {key: noise_level * _USUAL_SIGMAS[key] if sigma is None else sigma for key, sigma in told.items()}
    groups = {
        "latitude_deg longitude_deg": settings.position_sigma_m,
        "altitude_msl_m": settings.altitude_sigma_m,
        "north_mps east_mps down_mps": settings.velocity_sigma_mps,
        "bank_rad pitch_rad heading_rad roll_rate_radps pitch_rate_radps yaw_rate_radps alpha_rate_radps": angle_rad,
        "load_factor_g axial_g": settings.load_factor_sigma_g,
        "alpha_rad beta_rad": air_mps / _TYPICAL_AIRSPEED_MPS,
        "airspeed_kcas": air_mps / MPS_PER_KT,
        "mach": air_mps / _TYPICAL_SOUND_MPS,
        "gust_north_mps gust_east_mps gust_down_mps": air_mps,
        "turbulence_mps": _TURBULENCE_SHARE * air_mps,
        "mass_kg": told["mass_sigma_share"],
        "thrust_n": told["thrust_sigma_share"],
        "elevator aileron": told["surface_sigma"],
        "mean_wind_north_mps mean_wind_east_mps": told["wind_sigma_mps"],
        "temperature_offset_c": told["temperature_sigma_c"],
    }
    sigmas = {name: sigma for names, sigma in groups.items() for name in names.split()}
    biases = {
        "latitude_deg": settings.north_bias_m,
        "longitude_deg": settings.east_bias_m,
        "altitude_msl_m": settings.altitude_bias_m,
    }
    memory = math.exp(-CYCLE_S / settings.correlation_s)
    rows = [(sigmas.get(name, 0), biases.get(name, 0), memory * (name in _WANDERING), 0) for name in State._fields]
    return np.array(rows, _CHANNEL)


@kernel
def _add_errors(states: States, channels: Records, draws: Floats, cycle: int) -> None:
    sizes = np.empty(len(channels))
    for field, channel in enumerate(channels):
        memory = channel.memory if cycle else 0.0
        channel.value = memory * channel.value + math.sqrt(1.0 - memory * memory) * draws[cycle, field]
        sizes[field] = channel.bias + channel.sigma * channel.value
    state, error = states[0], sizes.view(states.dtype)[0]
    north_deg_per_m, east_deg_per_m, _ = local_scales(state.latitude_deg, state.altitude_msl_m)
    error.latitude_deg *= north_deg_per_m
    error.longitude_deg *= east_deg_per_m
    error.mass_kg *= state.mass_kg
    error.thrust_n *= state.thrust_n
    # The air data give the whole wind, so what the mean lacks is taken for a gust.
    error.gust_north_mps -= error.mean_wind_north_mps
    error.gust_east_mps -= error.mean_wind_east_mps
    fields = states.view(np.float64)
    fields += sizes
    state.turbulence_mps = abs(state.turbulence_mps)
