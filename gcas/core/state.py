"""The state of the aircraft, the controls that move it, and the rates at which they are exchanged."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

CYCLES_PER_S = 10
CYCLE_S = 1 / CYCLES_PER_S
CONTROLS_PER_CYCLE = 3
CONTROL_S = CYCLE_S / CONTROLS_PER_CYCLE
STEPS_PER_CONTROL = 4
STEP_S = CONTROL_S / STEPS_PER_CONTROL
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


STATE_DTYPE = np.dtype([(name, np.float64) for name in State._fields])
States = NDArray[np.void]
"""A structured array with the fields of State, oldest first."""


class Controls(NamedTuple):
    """Stick from -1 to 1, positive pulling and rolling right, and throttle from 0 to 1."""

    pitch_stick: float
    roll_stick: float
    throttle: float


def cycle_at(time_s: float) -> int:
    """The first cycle at or after a time, forgiving the rounding in a typed decimal."""
    return int(-(-(time_s * CYCLES_PER_S - 1e-6) // 1))
