"""The state of the aircraft, the controls that move it, and the rates at which they are exchanged."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

CYCLES_PER_S = 10
CYCLE_S = 1 / CYCLES_PER_S
CONTROLS_PER_CYCLE = 3
CONTROL_S = CYCLE_S / CONTROLS_PER_CYCLE
HISTORY_CYCLES = 10


class State(NamedTuple):
    """One instant of flight, true or sensed. Velocities are over the ground; winds say where the air goes."""

    latitude_deg: float
    longitude_deg: float
    altitude_msl_m: float
    north_mps: float
    east_mps: float
    down_mps: float
    bank_rad: float
    pitch_rad: float
    heading_rad: float
    roll_rate_radps: float
    pitch_rate_radps: float
    yaw_rate_radps: float
    load_factor_g: float
    axial_g: float
    alpha_rad: float
    alpha_rate_radps: float
    beta_rad: float
    airspeed_kcas: float
    mach: float
    elevator: float
    aileron: float
    thrust_n: float
    mass_kg: float
    pitch_stick: float
    roll_stick: float
    throttle: float
    mean_wind_north_mps: float
    mean_wind_east_mps: float
    gust_north_mps: float
    gust_east_mps: float
    gust_down_mps: float
    turbulence_mps: float = 0.0
    """The root mean square of the quick vertical gusts over the last ten seconds or so."""
    temperature_offset_c: float = 0.0

    @property
    def position(self) -> tuple[float, float, float]:
        """Latitude, longitude and altitude above sea level."""
        return self.latitude_deg, self.longitude_deg, self.altitude_msl_m

    @property
    def ground_speed_mps(self) -> float:
        """The speed along the path, in three dimensions."""
        return math.hypot(self.north_mps, self.east_mps, self.down_mps)

    @property
    def wind(self) -> "Wind":
        """The air at the aircraft."""
        return Wind._make(getattr(self, name) for name in Wind._fields)

    @property
    def controls(self) -> "Controls":
        """Where the stick and throttle are."""
        return Controls(self.pitch_stick, self.roll_stick, self.throttle)


class Wind(NamedTuple):
    """The fields of a state that describe the moving air."""

    mean_wind_north_mps: float = 0.0
    mean_wind_east_mps: float = 0.0
    gust_north_mps: float = 0.0
    gust_east_mps: float = 0.0
    gust_down_mps: float = 0.0
    turbulence_mps: float = 0.0


STATE_DTYPE = np.dtype([(name, np.float64) for name in State._fields])
States = NDArray[np.void]
"""A structured array with the fields of State, oldest first."""


class Controls(NamedTuple):
    """Stick from -1 to 1, positive pulling and rolling right, and throttle from 0 to 1."""

    pitch_stick: float
    roll_stick: float
    throttle: float


def state_of(states: States) -> State:
    """The last of some states."""
    return State._make(states.item(-1))


def states_of(*states: State) -> States:
    """States as the structured array that kernels take."""
    return np.array(list(states), STATE_DTYPE)


def cycle_at(time_s: float) -> int:
    """The first cycle at or after a time, forgiving the rounding in a typed decimal."""
    return int(-(-(time_s * CYCLES_PER_S - 1e-6) // 1))
