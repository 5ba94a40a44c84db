"""What the system senses: the true state, late, noisy, biased and sometimes absent."""

import math
from struct import Struct

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.geometry import local_scales
from gcas.core.state import CYCLE_S, HISTORY_CYCLES, STATE_DTYPE, State, States, cycle_at
from gcas.core.units import MPS_PER_KT
from gcas.scenario.environment import SensorSettings
from gcas.world.randomness import gauss_markov

GPS_GRADE = SensorSettings(
    position_sigma_m=3.0,
    altitude_sigma_m=5.0,
    velocity_sigma_mps=0.1,
    attitude_sigma_deg=0.1,
    airspeed_sigma_mps=0.5,
    load_factor_sigma_g=0.02,
)
WHITE_NOISE_KEYS = ("velocity_sigma_mps", "attitude_sigma_deg", "airspeed_sigma_mps", "load_factor_sigma_g")
_ROW = Struct(f"{len(State._fields)}d")  # Fills a row in a third of NumPy's time.
_STATED_SIGMAS = 2.0
_TYPICAL_AIRSPEED_MPS = 250.0
_TYPICAL_SOUND_MPS = 330.0


class Sensors:
    """Also holds what the system is told about its sensors: their latency, noise level and position errors.

    The vertical error is one that may be there throughout, and the scatter is random.
    """

    def __init__(self, settings: SensorSettings, cycles: int, rng: np.random.Generator) -> None:
        self._delay_cycles = cycle_at(settings.latency_s)
        self._errors = _errors(settings, cycles, rng)
        self._truth: list[State] = []
        self._sensed = np.empty((cycles + HISTORY_CYCLES - 1, len(State._fields)))
        self._records, self._bytes = self._sensed.view(STATE_DTYPE)[:, 0], self._sensed.data
        self.latency_s = self._delay_cycles * CYCLE_S
        self.noise_level: float = max(getattr(settings, key) / getattr(GPS_GRADE, key) for key in WHITE_NOISE_KEYS)
        vertical_m, horizontal_m = settings.stated_vertical_error_m, settings.stated_horizontal_error_m
        self.vertical_scatter_m = _STATED_SIGMAS * settings.altitude_sigma_m if vertical_m is None else 0.0
        if horizontal_m is None:
            bias_m = math.hypot(settings.north_bias_m, settings.east_bias_m)
            horizontal_m = bias_m + _STATED_SIGMAS * settings.position_sigma_m
        self.vertical_error_m = abs(settings.altitude_bias_m) if vertical_m is None else vertical_m
        self.horizontal_error_m = horizontal_m

    def sense(self, truth: State) -> tuple[State, States]:
        """Take one cycle's true state; give the sensed one, and the last ten. A dropout reads NaN."""
        cycle = len(self._truth)
        self._truth.append(truth)
        # Nothing is older than the start.
        age_cycles = self._delay_cycles if cycle > self._delay_cycles else cycle
        sensed, self.latency_s = self._truth[cycle - age_cycles], age_cycles * CYCLE_S
        _ROW.pack_into(self._bytes, (cycle + HISTORY_CYCLES - 1) * _ROW.size, *sensed)
        if self._errors is not None:
            row, error = self._sensed[cycle + HISTORY_CYCLES - 1], self._errors[cycle]
            error[:2] *= local_scales(sensed.latitude_deg, sensed.altitude_msl_m)[:2]
            row += error
            sensed = State._make(row.tolist())
        if cycle == 0:
            self._sensed[: HISTORY_CYCLES - 1] = sensed
        return sensed, self._records[cycle : cycle + HISTORY_CYCLES]


def _errors(settings: SensorSettings, cycles: int, rng: np.random.Generator) -> Floats | None:
    """The error of each field at each cycle, with latitude and longitude in metres. None if there is none."""
    angle_rad, air_mps = math.radians(settings.attitude_sigma_deg), settings.airspeed_sigma_mps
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
    }
    bias_m = (settings.north_bias_m, settings.east_bias_m, settings.altitude_bias_m)
    if not (any(groups.values()) or any(bias_m) or settings.dropouts):
        return None
    sigmas = {name: sigma for names, sigma in groups.items() for name in names.split()}
    errors = rng.standard_normal((cycles, len(State._fields)))
    errors[:, :3] = gauss_markov(errors[:, :3].copy(), CYCLE_S, settings.correlation_s)
    errors *= [sigmas.get(name, 0.0) for name in State._fields]
    errors[:, :3] += bias_m
    for dropout in settings.dropouts:
        errors[cycle_at(dropout.start_s) : cycle_at(dropout.start_s + dropout.duration_s)] = np.nan
    return errors
