"""Everything outside the avoidance system: the aircraft, the true ground, the air and the sensors."""

import math
from collections.abc import Callable, Sequence

from gcas.core.atmosphere import air_at, calibrated_airspeed_kcas, true_airspeed_mps
from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.core.profile import Profile
from gcas.core.state import CONTROLS_PER_CYCLE, Controls, State, cycle_at
from gcas.core.surface import Patch
from gcas.core.units import M_PER_FT
from gcas.scenario.schema import Scenario
from gcas.world.contact import Contact, Outcome, is_sane, judge
from gcas.world.plant import Plant, Wind
from gcas.world.randomness import stream
from gcas.world.sensors import Sensors
from gcas.world.terrain import Terrain, open_terrain
from gcas.world.trim import Entry, start_flight
from gcas.world.wind import wind_draws, wind_history

_LOW_LEVEL_SOUND_MPS = 300.0
_WARNING_REACH_S = 5.0


def reach_m(profile: Profile) -> float:
    """How far from the aircraft a scan may have to look."""
    return profile.limits.max_mach * _LOW_LEVEL_SOUND_MPS * (profile.recovery.look_ahead_s + _WARNING_REACH_S)


class World:
    def __init__(self, scenario: Scenario, profile: Profile, draws: Floats | None = None) -> None:
        self.terrain = open_terrain(scenario.terrain)
        self._reach_m = reach_m(profile)
        entry = _entry(scenario, profile, self.terrain, self._reach_m)
        cycles = cycle_at(scenario.duration_s)
        # The air outlasts the run, for recoveries that branch off near its end.
        draws = wind_draws(scenario.wind, scenario.seed, cycles + cycle_at(profile.recovery.look_ahead_s) + 1, draws)
        airspeed_mps = true_airspeed_mps(entry.airspeed_kcas, entry.altitude_msl_m)
        self._air = wind_history(scenario.wind, draws, airspeed_mps, entry.heading_rad)
        self.sensors = Sensors(scenario.sensors, cycles + 1, stream(scenario.seed, "sensors"))
        self.plant = Plant(profile, scenario.aircraft.gear_down)
        self.state = start_flight(self.plant, profile, entry, self.air_of(0)[0])
        self.cycle = 0
        self.peak_load_factor_g = self.state.load_factor_g
        self.contact = judge(self.ground(self.state), self.state, self.state)

    def ground(self, state: State) -> Patch:
        return self.terrain.patch_at(state.latitude_deg, state.longitude_deg, self._reach_m)

    def advance(self, controls: Callable[[State], Controls]) -> None:
        """Fly one cycle, or as much of it as comes before the ground."""
        air = self.air_of(self.cycle)
        self.state, self.contact, peak_g = self.fly_cycle(self.plant, self.state, controls, air)
        if peak_g > self.peak_load_factor_g:
            self.peak_load_factor_g = peak_g
        self.cycle += 1

    def air_of(self, cycle: int) -> Sequence[Wind]:
        air: list[Wind] = self._air[cycle * CONTROLS_PER_CYCLE : (cycle + 1) * CONTROLS_PER_CYCLE].tolist()
        return air

    def fly_cycle(
        self, plant: Plant, before: State, controls: Callable[[State], Controls], air: Sequence[Wind]
    ) -> tuple[State, Contact, float]:
        """The state after one cycle of any plant in this world, how it met the ground, and its peak load factor."""
        state, peak_g = before, -math.inf
        for wind in air:
            state = plant.fly(controls(state), wind)
            if not is_sane(state):
                return before, Contact(Outcome.DIVERGED, math.inf, 0.0, math.nan), -math.inf
            peak_g = state.load_factor_g if state.load_factor_g > peak_g else peak_g
        contact = judge(self.ground(before), before, state)
        return (_between(before, state, contact.share) if contact.share < 1.0 else state), contact, peak_g


def _between(before: State, after: State, share: float) -> State:
    east_deg = math.remainder(after.longitude_deg - before.longitude_deg, 360.0)
    return after._replace(
        latitude_deg=before.latitude_deg + share * (after.latitude_deg - before.latitude_deg),
        longitude_deg=math.remainder(before.longitude_deg + share * east_deg, 360.0),
        altitude_msl_m=before.altitude_msl_m + share * (after.altitude_msl_m - before.altitude_msl_m),
    )


def _entry(scenario: Scenario, profile: Profile, terrain: Terrain, patch_reach_m: float) -> Entry:
    start, limits = scenario.start, profile.limits
    position = start.latitude_deg, start.longitude_deg
    terrain.require_inside(*position)
    ground_m = terrain.patch_at(*position, patch_reach_m).height_m(*position)
    key = "start.altitude_agl" if start.altitude_msl_m is None else "start.altitude_msl"
    altitude_m = ground_m + (start.altitude_agl_m or 0) if start.altitude_msl_m is None else start.altitude_msl_m
    if not ground_m < altitude_m <= limits.max_altitude_msl_m:
        lowest, highest, given = (
            f"{height_m:,.0f} m ({height_m / M_PER_FT:,.0f} ft)"
            for height_m in (ground_m, limits.max_altitude_msl_m, altitude_m)
        )
        fault = "too high" if altitude_m > ground_m else "underground"
        raise InputError(
            f"{key}: the start, at {given} above sea level, is {fault}. "
            f"It must lie between the ground there, at {lowest}, and the ceiling of {highest}."
        )
    fastest_kcas = calibrated_airspeed_kcas(limits.max_mach, air_at(altitude_m)[0])
    if start.airspeed_kcas > fastest_kcas:
        raise InputError(
            f"start.airspeed_kcas: {start.airspeed_kcas:g} is past the {profile.title}'s limit of Mach "
            f"{limits.max_mach:g}, which at that altitude is {fastest_kcas:.0f} KCAS."
        )
    angles_rad = map(math.radians, (start.heading_deg, start.flight_path_deg, start.bank_deg))
    mass_kg = scenario.aircraft.mass_kg or limits.usual_mass_kg
    return Entry._make((*position, altitude_m, start.airspeed_kcas, *angles_rad, mass_kg))
