"""Recoveries from dives and banks, on which a profile is tried."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import numpy as np

from gcas.core.atmosphere import air_at, calibrated_airspeed_kcas
from gcas.core.exchange import WayOut
from gcas.core.profile import Profile
from gcas.core.state import State, cycle_at
from gcas.scenario.schema import Scenario
from gcas.simulation.rollout import over_look_ahead, roll_out
from gcas.system.coupling.law import StandardRecovery
from gcas.system.prediction.point_mass import PAST_BOTTOM_S
from gcas.world.world import World

_ALTITUDES_M = (1500.0, 3500.0)
_SOONEST_CLIMB_S, _CLIMBING_MPS = 3.0, 1.0


def upsets(
    profile: Profile, count: int, seed: int, turbulence: str, airspeeds_kcas: tuple[float, float] | None = None
) -> Iterator[Scenario]:
    """Starts in a dive and a bank, at any mass, and by default at the usual speeds."""
    limits, rng = profile.limits, np.random.default_rng(seed)
    steepest_deg, most_bank_deg = (80, 180) if limits.aerobatic else (35, 100)
    for _ in range(count):
        altitude_m = min(rng.uniform(*_ALTITUDES_M), limits.max_altitude_msl_m)
        fastest_kcas = 0.999 * calibrated_airspeed_kcas(limits.max_mach, air_at(altitude_m, 0.0)[0])
        start: dict[str, Any] = {
            "latitude_deg": 0,
            "longitude_deg": 0,
            "altitude_msl_m": altitude_m,
            "airspeed_kcas": min(rng.uniform(*(airspeeds_kcas or limits.usual_airspeeds_kcas)), fastest_kcas),
            "flight_path_deg": rng.uniform(-steepest_deg, 5),
            "bank_deg": rng.uniform(-most_bank_deg, most_bank_deg),
        }
        yield Scenario.model_validate(
            {
                "seed": int(rng.integers(2**62)),
                "aircraft": {"mass_kg": rng.uniform(limits.min_mass_kg, limits.max_mass_kg)},
                "terrain": {"source": "flat"},
                "start": start,
                "wind": {"turbulence": turbulence},
            }
        )


def way_out_in_turn(world: World, turn: int) -> WayOut:
    """Each escape by turns: all of them at the usual pull, then all of them at the full pull."""
    profile = world.profile
    escapes = list(profile.recovery.escapes)
    lap, place = divmod(turn, len(escapes))
    usual = StandardRecovery(profile).ways_out(world.state)[0]
    return WayOut(
        escapes[place], usual.roll_direction, profile.full_load_factor_g if lap % 2 else profile.recovery.load_factor_g
    )


def recover(world: World, way_out: WayOut, until_climbing: bool = False) -> list[State]:
    """The state at each cycle of a way out, through its look-ahead, or only until it is climbing away."""
    profile = world.profile
    flown = roll_out(world, profile, StandardRecovery(profile), way_out)
    if until_climbing:
        soonest = world.cycle + cycle_at(_SOONEST_CLIMB_S)
        flown = takewhile(lambda state: world.cycle < soonest or state.down_mps > -_CLIMBING_MPS, flown)
    return over_look_ahead(world.plant.state(), flown, profile.recovery.look_ahead_s, PAST_BOTTOM_S)
