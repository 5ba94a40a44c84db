"""The true aircraft, in the true air, over the true ground. It can be taken back to any cycle of its past."""

import math
from collections.abc import Callable, Sequence
from copy import copy
from itertools import chain
from typing import NamedTuple, Self

from gcas.core.atmosphere import air_at, calibrated_airspeed_kcas
from gcas.core.compiled import Boxed, Floats
from gcas.core.errors import InputError
from gcas.core.profile import Profile
from gcas.core.state import CONTROLS_PER_CYCLE, CYCLE_S, CYCLES_PER_S, State, States
from gcas.core.surface import Patch
from gcas.core.units import M_PER_FT
from gcas.scenario.schema import Scenario
from gcas.scenario.surprises import MismatchSettings
from gcas.world.contact import Contact, Outcome, is_sane, judge
from gcas.world.faults import thrust_lost
from gcas.world.plant import Plant, Snapshot
from gcas.world.terrain import Terrain, open_terrain
from gcas.world.trim import Entry, start_flight
from gcas.world.wind import Air, Winds

Flying = Callable[[States], Sequence[float]]
"""Gives the controls for one control period, from the last of some states."""

_MARK_CYCLES = 10
_MOST_REPLAYED_CYCLES = 3000
_DIVERGED = Contact(Outcome.DIVERGED, math.inf, 0.0, math.nan)


class Mark(NamedTuple):
    """All that changes in a world, at the start of one cycle."""

    plant: Snapshot
    air: Boxed
    contact: Contact
    peak_load_factor_g: float


class Past(NamedTuple):
    """A flight so far: its controls in each control period, and a mark every few cycles."""

    controls: list[Sequence[float]]
    marks: list[Mark]


class World:
    def __init__(
        self, scenario: Scenario, profile: Profile, wind_draws: Floats | None = None, plant: Plant | None = None
    ) -> None:
        """An adjustable `plant` may be lent, to spare loading one, where traces of its last flight do no harm."""
        self.scenario, self.profile = scenario, profile
        self.terrain = open_terrain(scenario.terrain)
        self._reach_m = profile.reach_m
        self._entry, ground_m = _entry(scenario, profile, self.terrain, self._reach_m)
        self._air = Air(
            scenario.wind, scenario.seed, wind_draws, self._entry.heading_rad, self._entry.altitude_msl_m - ground_m
        )
        self._loses_thrust = any(fault.kind == "thrust_loss" for fault in scenario.faults)
        self.plant = plant or self.spare_plant()
        self.plant.differ(scenario.mismatch)
        self.state = start_flight(self.plant, profile, self._entry, self._air.at_start)
        self.cycle, self.past = 0, Past([], [])
        self.peak_load_factor_g = self.state.load_factor_g
        self.ground = self._ground_round(self.state)
        """The true ground in reach of the aircraft."""
        self.contact = judge(self.ground, self.state, self.state)
        self.past.marks.append(self._mark())

    @property
    def time_s(self) -> float:
        return (self.cycle - 1 + self.contact.share) / CYCLES_PER_S

    @property
    def now(self) -> States:
        """The present state, for kernels."""
        return self.plant.now

    @property
    def is_flying(self) -> bool:
        return self.contact.outcome is Outcome.NO_IMPACT

    def spare_plant(self) -> Plant:
        """Another of the true aircraft, not yet placed."""
        mismatch = self.scenario.mismatch
        adjustable = self._loses_thrust or mismatch != MismatchSettings(control_delay_s=mismatch.control_delay_s)
        plant = Plant(self.profile, self.scenario.aircraft.gear_down, adjustable)
        plant.differ(mismatch)
        return plant

    def advance(self, flying: Flying, winds: Winds | None = None) -> None:
        """Fly one cycle, or as much of it as comes before the ground. `winds` take the place of the true air."""
        plant, before, peak_g, flown = self.plant, self.state, self.peak_load_factor_g, self.past.controls
        if self._loses_thrust and not winds:
            plant.lose_thrust(thrust_lost(self.scenario.faults, self.cycle * CYCLE_S))
        now = plant.now
        plant.pace_for(before.airspeed_kcas)
        for wind in winds or self._air.advance(self.cycle, now, self.ground):
            flown.append(controls := flying(now))
            if (load_factor_g := plant.fly(controls, wind)) > peak_g:
                peak_g = load_factor_g
            elif load_factor_g != load_factor_g:
                break
        self.cycle += 1
        if not is_sane(state := plant.state()):
            self.contact = _DIVERGED
            return
        self.contact = contact = judge(self.ground, before, state)
        self.state = _between(before, state, contact.share) if contact.share < 1.0 else state
        self.ground, self.peak_load_factor_g = self._ground_round(self.state), peak_g
        if self.cycle % _MARK_CYCLES == 0:
            self.past.marks.append(self._mark())

    def branch(self, cycle: int | None = None, reusing: "World | None" = None, replays: bool = False) -> Self:
        """A world of its own at an earlier cycle of this one, or at the present one.

        It takes over the aircraft of a finished branch that it is `reusing`, which is faster than loading one.
        JSBSim's state can be copied only nearly, so a branch that `replays` the flight from its start is truer.
        """
        cycle = self.cycle if cycle is None else cycle
        twin, truly = copy(self), self.profile.branches_truly and not replays
        # An aircraft that has once produced NaN goes on producing it.
        reusable = truly and reusing and reusing.contact.outcome is not Outcome.DIVERGED
        twin.plant, twin._air = reusing.plant if reusing and reusable else self.spare_plant(), copy(self._air)
        index = min(cycle // _MARK_CYCLES, len(self.past.marks) - 1) if truly else 0
        while index and not self.past.marks[index].plant.is_restorable_after(self.past.marks[index - 1].plant):
            index -= 1
        mark = self.past.marks[index]
        if truly:
            if self._loses_thrust:
                twin.plant.lose_thrust(thrust_lost(self.scenario.faults, (index * _MARK_CYCLES - 1) * CYCLE_S))
            twin.plant.restore(mark.plant, has_flown=index > 0)
        else:
            twin.plant.differ(self.scenario.mismatch)
            start_flight(twin.plant, self.profile, self._entry, self._air.at_start)
        twin.cycle, twin.state, twin._air.memory = index * _MARK_CYCLES, mark.plant.state, mark.air.copy()
        twin.contact, twin.peak_load_factor_g = mark.contact, mark.peak_load_factor_g
        twin.ground, flown = self._ground_round(twin.state), CONTROLS_PER_CYCLE * twin.cycle
        twin.past = Past(self.past.controls[:flown], self.past.marks[: index + 1])
        replayed = chain(
            self.past.controls[flown : CONTROLS_PER_CYCLE * cycle], [self.state.controls] * CONTROLS_PER_CYCLE
        )
        while twin.cycle < cycle:
            twin.advance(lambda _: next(replayed))
        if cycle == self.cycle:
            twin.state, twin.contact = self.state, self.contact
        return twin

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self.branch(replays=self.cycle <= _MOST_REPLAYED_CYCLES)

    def _mark(self) -> Mark:
        return Mark(self.plant.snapshot(), self._air.memory.copy(), self.contact, self.peak_load_factor_g)

    def _ground_round(self, state: State) -> Patch:
        return self.terrain.patch_at(state.latitude_deg, state.longitude_deg, self._reach_m)


def _between(before: State, after: State, share: float) -> State:
    east_deg = math.remainder(after.longitude_deg - before.longitude_deg, 360.0)
    return after._replace(
        latitude_deg=before.latitude_deg + share * (after.latitude_deg - before.latitude_deg),
        longitude_deg=math.remainder(before.longitude_deg + share * east_deg, 360.0),
        altitude_msl_m=before.altitude_msl_m + share * (after.altitude_msl_m - before.altitude_msl_m),
    )


def _entry(scenario: Scenario, profile: Profile, terrain: Terrain, patch_reach_m: float) -> tuple[Entry, float]:
    """How the flight begins, and the height of the ground there."""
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
    offset_c = scenario.atmosphere.temperature_offset_c
    fastest_kcas = calibrated_airspeed_kcas(limits.max_mach, air_at(altitude_m, offset_c)[0])
    if start.airspeed_kcas > fastest_kcas:
        raise InputError(
            f"start.airspeed_kcas: {start.airspeed_kcas:g} is past the {profile.title}'s limit of Mach "
            f"{limits.max_mach:g}, which at that altitude is {fastest_kcas:.0f} KCAS."
        )
    angles_rad = map(math.radians, (start.heading_deg, start.flight_path_deg, start.bank_deg))
    mass_kg = scenario.aircraft.mass_kg or limits.usual_mass_kg
    return Entry._make((*position, altitude_m, start.airspeed_kcas, *angles_rad, mass_kg, offset_c)), ground_m
