"""Whether a profile's recoveries do their job, and do no harm."""

import math
from typing import NamedTuple

import numpy as np

from gcas.core.atmosphere import true_airspeed_mps
from gcas.core.profile import Profile
from gcas.core.state import cycle_at
from gcas.scenario.environment import WindSettings
from gcas.simulation.rollout import fly_recovery
from gcas.system.coupling.autopilot import Autopilot
from gcas.system.coupling.law import choose_roll_direction
from gcas.system.prediction.point_mass import MAX_LOOK_AHEADS, PAST_BOTTOM_S
from gcas.world.plant import Plant
from gcas.world.trim import Entry, start_flight
from gcas.world.wind import DRAWS_PER_CYCLE, wind_history

_ALTITUDES_M = (1500.0, 3500.0)
_ROUGH = WindSettings(turbulence="moderate")
_DIVERGED = 999.0
_STILL_DIVING_SINE = math.sin(math.radians(10))


class RecoveryTrials(NamedTuple):
    flights: int
    peak_load_factor_g: float
    peak_alpha_deg: float
    overstressed: int
    stalled: int
    still_diving: int

    @property
    def passed(self) -> bool:
        return not (self.overstressed or self.stalled or self.still_diving)


def check_recovery(profile: Profile, flights: int = 200, seed: int = 0) -> RecoveryTrials:
    """Fly each escape in turn from dives and banks at the usual speeds, at any mass, in moderate turbulence."""
    limits, escapes = profile.limits, list(profile.recovery.escapes)
    steepest_rad, most_bank_rad = np.radians((80, 180) if limits.aerobatic else (35, 100)).tolist()
    rng, plant, rows = np.random.default_rng(seed), Plant(profile), []
    for flight in range(flights):
        angles_rad = 0.0, rng.uniform(-steepest_rad, 0.1), rng.uniform(-most_bank_rad, most_bank_rad)
        altitude_m, airspeed_kcas = rng.uniform(*_ALTITUDES_M), rng.uniform(*limits.usual_airspeeds_kcas)
        mass_kg = rng.uniform(limits.min_mass_kg, limits.max_mass_kg)
        draws = rng.standard_normal((cycle_at(MAX_LOOK_AHEADS * profile.recovery.look_ahead_s) + 1, DRAWS_PER_CYCLE))
        air = wind_history(_ROUGH, draws, true_airspeed_mps(airspeed_kcas, altitude_m), 0.0).tolist()
        start = start_flight(plant, profile, Entry(0.0, 0.0, altitude_m, airspeed_kcas, *angles_rad, mass_kg), air[0])
        autopilot = Autopilot(profile, escapes[flight % len(escapes)], choose_roll_direction(start))
        states = fly_recovery(plant, profile, start, autopilot, air, PAST_BOTTOM_S)
        sine = np.mean([(s.down_mps - s.gust_down_mps) / math.hypot(*s[3:6]) for s in states[-cycle_at(3.0) :]])
        rows.append((max(s.load_factor_g for s in states), math.degrees(max(s.alpha_rad for s in states)), sine))
    peak_g, peak_deg, sine = np.nan_to_num(rows, nan=_DIVERGED).T
    faults = peak_g > limits.max_load_factor_g, peak_deg > limits.stall_alpha_deg, sine > _STILL_DIVING_SINE
    return RecoveryTrials(flights, float(peak_g.max()), float(peak_deg.max()), *(int(fault.sum()) for fault in faults))
