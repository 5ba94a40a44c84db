"""What a JSBSim model can do in steady flight."""

import math
from typing import NamedTuple

import numpy as np

from gcas.core.errors import InputError
from gcas.core.profile import Profile
from gcas.core.state import Controls, Wind
from gcas.world.plant import Plant
from gcas.world.trim import Entry, forces, own_trim_complaint, start_flight

CALM = Wind()
TEST_ALTITUDE_M = 1500.0
_PROBE_KCAS, _FASTEST_KCAS = 150.0, 750.0
_HIGHEST_ALPHA_DEG = 30
_TRIM_TOLERANCE = 0.05


class Performance(NamedTuple):
    stall_alpha_deg: float
    stall_kcas: float
    lift_slope_per_rad: float
    """The load factor that a radian of alpha adds at the stall speed."""
    top_kcas: float
    """The fastest level flight."""
    climb_deg: float
    """The steepest climb that can be sustained."""


def level_entry(airspeed_kcas: float, mass_kg: float) -> Entry:
    return Entry(0.0, 0.0, TEST_ALTITUDE_M, airspeed_kcas, 0.0, 0.0, 0.0, mass_kg)


def measure_performance(plant: Plant, profile: Profile, mass_kg: float) -> Performance:
    probe = level_entry(_PROBE_KCAS, mass_kg)
    alphas_rad = np.radians(np.arange(_HIGHEST_ALPHA_DEG + 1)).tolist()
    lift_g = [forces(plant, probe, CALM, alpha_rad, Controls(0.0, 0.0, 0.0))[0] for alpha_rad in alphas_rad]
    # Some models gain lift again, far past the stall.
    stall_deg = int(np.argmax(np.diff([*lift_g, -math.inf]) < 0))
    if not (np.isfinite(lift_g).all() and stall_deg >= 4 and lift_g[stall_deg] > 0):
        raise InputError(f"The model '{profile.title}' will not trim: it has no wing whose lift grows with alpha.")
    stall_kcas, linear_deg = _PROBE_KCAS / math.sqrt(lift_g[stall_deg]), stall_deg // 2
    slope_per_rad = (lift_g[linear_deg] - lift_g[0]) / math.radians(linear_deg) / lift_g[stall_deg]

    spare_g = {}
    for airspeed_kcas in np.geomspace(1.3 * stall_kcas, min(6 * stall_kcas, _FASTEST_KCAS), 20).tolist():
        entry = level_entry(airspeed_kcas, mass_kg)
        trimmed = start_flight(plant, profile, entry, CALM)
        controls = Controls(trimmed.pitch_stick, 0.0, trimmed.throttle)
        held_g, pitching_radps2, held_surge_g = forces(plant, entry, CALM, trimmed.alpha_rad, controls)
        surge_g = forces(plant, entry, CALM, trimmed.alpha_rad, controls._replace(throttle=1.0))[2]
        if abs(held_g - 1) + abs(pitching_radps2) + abs(held_surge_g) < _TRIM_TOLERANCE and surge_g > 0:
            spare_g[airspeed_kcas] = surge_g
    if len(spare_g) < 3:
        start_flight(plant, profile, level_entry(min(2 * stall_kcas, _FASTEST_KCAS), mass_kg), CALM)
        complaint = own_trim_complaint(plant)
        raise InputError(
            f"The model '{profile.title}' will not trim in level flight between {1.3 * stall_kcas:.0f} and "
            f"{airspeed_kcas:.0f} KCAS. "
            + (f"JSBSim's own trim says: {complaint}. " if complaint else "")
            + "It needs enough thrust from fcs/throttle-cmd-norm, and a pitch control on fcs/elevator-cmd-norm."
        )
    climb_deg = math.degrees(math.asin(min(max(spare_g.values()), 1.0)))
    return Performance(stall_deg, stall_kcas, slope_per_rad, max(spare_g), climb_deg)
