"""The JSBSim aircraft, in SI units."""

import math
from collections.abc import Sequence
from operator import call
from struct import Struct
from typing import Any, NamedTuple

import numpy as np

from gcas.core.atmosphere import air_at
from gcas.core.errors import InputError
from gcas.core.profile import Profile
from gcas.core.state import CONTROL_S, STATE_DTYPE, Controls, State, Wind
from gcas.core.units import GRAVITY_MPS2, KG_PER_LB, M_PER_FT
from gcas.scenario.surprises import MismatchSettings
from gcas.world.airframe import first_run, load_airframe
from gcas.world.alterations import AXIS_SCALES, EXTRA_THRUST_SHARE
from gcas.world.engines import Engines

_N_PER_LBF = KG_PER_LB * GRAVITY_MPS2
_RANKINE_PER_KELVIN = 1.8
_FAR_BELOW_FT = -20000
_INSTANT_S = 1e-9
_STEADY_SHARE = 0.01
_OVERFLOWING_LB, _LAST_DROP_KG = 1e9, 0.1
_READ = (
    "position/lat-geod-deg position/long-gc-deg position/h-sl-meters velocities/v-north-fps velocities/v-east-fps "
    "velocities/v-down-fps attitude/phi-rad attitude/theta-rad attitude/psi-rad velocities/p-rad_sec "
    "velocities/q-rad_sec velocities/r-rad_sec accelerations/Nz accelerations/Nx aero/alpha-rad "
    "aero/alphadot-rad_sec aero/beta-rad velocities/vc-kts velocities/mach fcs/elevator-pos-norm "
    "fcs/left-aileron-pos-norm forces/fbx-prop-lbs"
)
_NORTH, _EAST, _DOWN, _THRUST, _LOAD_FACTOR = map(
    State._fields.index, ("north_mps", "east_mps", "down_mps", "thrust_n", "load_factor_g")
)
_PACK = Struct(f"{len(State._fields)}d").pack_into  # Fills a record in a third of NumPy's time.
_ENGINE_MEMORY = ("/n1", "/n2")
_AS_MODELLED = MismatchSettings()

Floats3 = Sequence[float]


class Snapshot(NamedTuple):
    """Enough to carry a flight on in another plant."""

    state: State
    memory: list[float]
    delayed: tuple[Floats3, ...]
    """The latest controls, some of which have yet to reach the aircraft."""
    propeller_rpm: float

    def is_restorable_after(self, earlier: "Snapshot") -> bool:
        """A propeller is restored at its steady speed, which is untrue if it has changed since a second earlier."""
        return not self.propeller_rpm or (
            abs(self.propeller_rpm - earlier.propeller_rpm) < _STEADY_SHARE * self.propeller_rpm
            and abs(self.state.throttle - earlier.state.throttle) < _STEADY_SHARE
        )


class Plant:
    """Fuel is frozen, so that the mass is constant and a flight may last as long as its scenario.

    Its state reports the mass and thrust of the model, as the aircraft's own gauges would, whatever the mismatch.
    """

    def __init__(self, profile: Profile, gear_down: bool = False, adjustable: bool = False) -> None:
        self.jsbsim = load_airframe(profile, adjustable)
        self.now = np.zeros(1, STATE_DTYPE)
        """The present state, for kernels. It is overwritten in place."""
        self._bytes, self._values = self.now.view(float).data, [0.0] * len(State._fields)
        self._usual_step_s, self._adjustable = 1 / profile.step_rate_hz, adjustable
        self._half_steps_above_kcas = profile.half_steps_above_kcas or math.inf
        self._set_step(self._usual_step_s)
        self._node = self.jsbsim.get_property_manager().get_node
        catalogue = self.jsbsim.query_property_catalog("")
        self._writable = [line[:-5] for line in catalogue.splitlines() if line.endswith(" (RW)")]
        self._readers = [self._node(name).get_double_value for name in _READ.split()]
        self._set_pitch = self._setter("fcs/elevator-cmd-norm")
        self._set_roll = self._setter("fcs/aileron-cmd-norm")
        self._set_throttles = [*map(self._setter, self._named("fcs/throttle-cmd-norm"))]
        self._set_wind = [self._setter(f"atmosphere/wind-{axis}-fps") for axis in ("north", "east", "down")]
        self._weigh = self._setter("simulation/models/FGMassBalance/enabled")
        memory = self._named("fcs/") + [name for name in self._named("propulsion/") if name.endswith(_ENGINE_MEMORY)]
        self._memory = [*map(self._node, memory)]
        self._tanks = [name for name in self._named("propulsion/tank") if name.endswith("/contents-lbs")]
        self._has_propeller = "/propeller-rpm " in catalogue
        self._set_mixtures = [*map(self._setter, self._named("fcs/mixture-cmd-norm"))] if self._has_propeller else []
        self._ballast = self._named("inertia/pointmass-weight-lbs")[-1] if adjustable else ""
        self._initial: dict[str, Any] = {}
        self._controls: Floats3 = Controls(0.0, 0.0, 0.5)
        self._wind: Sequence[float] = Wind()
        self._mismatch, self._delay_periods, self._temperature_offset_c = _AS_MODELLED, 0.0, 0.0
        self._delayed: tuple[Floats3, ...] = ()
        self.jsbsim["gear/gear-cmd-norm"] = self.jsbsim["gear/gear-pos-norm"] = float(gear_down)
        self.jsbsim["propulsion/fuel_freeze"] = 1
        self.jsbsim["ic/terrain-elevation-ft"] = _FAR_BELOW_FT
        self.jsbsim["ic/h-sl-ft"], self.jsbsim["ic/vc-kts"] = 5000, profile.gains.reference_kcas
        for set_mixture in self._set_mixtures:
            set_mixture(1.0)
        first_run(self.jsbsim, profile)
        if self.jsbsim["fcs/mixture-pos-norm"] < 1.0:  # The model leans its own mixture.
            self._set_mixtures = []
        self._engines = Engines(self.jsbsim, self._has_propeller)
        self.loaded_mass_kg: float = self.jsbsim["inertia/weight-lbs"] * KG_PER_LB
        """The mass with the fuel that the model's file gives it."""
        self._mass_kg = self.loaded_mass_kg
        dry_mass_kg = self._mass_kg - sum(self.jsbsim[tank] for tank in self._tanks) * KG_PER_LB
        self.mass_range_kg = dry_mass_kg, dry_mass_kg + len(self._tanks) * self._smallest_tank_kg()
        """What fuel can make up, shared equally among the tanks."""

    def _smallest_tank_kg(self) -> float:
        capacities_lb = []
        for tank in self._tanks:
            contents_lb, self.jsbsim[tank] = self.jsbsim[tank], _OVERFLOWING_LB
            capacities_lb.append(self.jsbsim[tank])
            self.jsbsim[tank] = contents_lb
        return float(min(capacities_lb, default=0.0)) * KG_PER_LB

    def _setter(self, name: str) -> Any:
        return self._node(name).set_double_value

    def _named(self, prefix: str) -> list[str]:
        return [name for name in self._writable if name.startswith(prefix)]

    def _set_step(self, step_s: float) -> None:
        self.jsbsim.set_dt(step_s)
        self._step_s, self._steps = step_s, (self.jsbsim.run,) * round(CONTROL_S / step_s)

    def pace_for(self, airspeed_kcas: float) -> None:
        """Choose the step for the next cycle."""
        step_s = self._usual_step_s / 2 if airspeed_kcas > self._half_steps_above_kcas else self._usual_step_s
        if step_s != self._step_s:
            self._set_step(step_s)

    def differ(self, mismatch: MismatchSettings) -> None:
        """Make an adjustable aircraft differ from its model, from the next time that it is placed."""
        self._mismatch, self._delay_periods = mismatch, mismatch.control_delay_s / CONTROL_S
        if self._adjustable:
            self.jsbsim[AXIS_SCALES["LIFT"]], self.jsbsim[AXIS_SCALES["DRAG"]] = (
                mismatch.lift_scale,
                mismatch.drag_scale,
            )
            self.lose_thrust(0.0)

    def lose_thrust(self, share: float) -> None:
        self.jsbsim[EXTRA_THRUST_SHARE] = self._mismatch.thrust_scale * (1.0 - share) - 1.0

    def state(self) -> State:
        """The state that was last read."""
        return State._make(self._values)

    def read(self) -> float:
        """Bring the state up to date, and return its load factor."""
        values = [*map(call, self._readers), self._mass_kg, *self._controls, *self._wind, self._temperature_offset_c]
        values[_NORTH] *= M_PER_FT
        values[_EAST] *= M_PER_FT
        values[_DOWN] *= M_PER_FT
        values[_THRUST] *= _N_PER_LBF
        _PACK(self._bytes, 0, *values)
        self._values = values
        return values[_LOAD_FACTOR]

    def fly(self, controls: Floats3, wind: Sequence[float]) -> float:
        """Advance by one control period, and return the load factor. The arguments are as Controls and Wind."""
        self._controls = controls
        self._move(self._late(controls) if self._delay_periods else controls)
        if wind != self._wind:
            self._blow(wind)
        for run in self._steps:
            run()
        load_factor_g = self.read()
        if self._has_propeller:
            self._lean(self.state())
        return load_factor_g

    def _late(self, controls: Floats3) -> Floats3:
        self._delayed = (*self._delayed[1:], controls)
        older_share = self._delay_periods % 1.0
        return [
            older_share * older + (1.0 - older_share) * newer for older, newer in zip(*self._delayed[:2], strict=True)
        ]

    def _lean(self, state: State) -> None:
        """Left full rich, a piston engine loses its power, and then stops, over high ground."""
        for set_mixture in self._set_mixtures:
            set_mixture(min(air_at(state.altitude_msl_m, state.temperature_offset_c)[0], 1.0))

    def _move(self, controls: Floats3) -> None:
        pitch_stick, roll_stick, throttle = controls
        self._set_pitch(-pitch_stick)
        self._set_roll(roll_stick)
        for set_throttle in self._set_throttles:
            set_throttle(throttle)

    def _blow(self, wind: Sequence[float]) -> None:
        self._wind = mean_north_mps, mean_east_mps, gust_north_mps, gust_east_mps, gust_down_mps, _ = wind
        north, east, down = self._set_wind
        north((mean_north_mps + gust_north_mps) / M_PER_FT)
        east((mean_east_mps + gust_east_mps) / M_PER_FT)
        down(gust_down_mps / M_PER_FT)

    def place(self, state: State) -> None:
        """Put the aircraft at the position, attitude, velocity, rates, mass, controls and wind of a state."""
        jsbsim = self.jsbsim
        lightest_kg, heaviest_kg = self.mass_range_kg
        if not lightest_kg - 1 <= state.mass_kg <= heaviest_kg + 1:
            raise InputError(
                f"A mass of {state.mass_kg:.0f} kg is outside what this model's fuel can make up: "
                f"{lightest_kg:.0f} to {heaviest_kg:.0f} kg. Correct the profile's limits."
            )
        self._mass_kg, self._controls = state.mass_kg, state.controls
        self._delayed = (self._controls,) * (int(self._delay_periods) + 2)
        if state.temperature_offset_c != self._temperature_offset_c:
            self._temperature_offset_c = state.temperature_offset_c
            jsbsim["atmosphere/delta-T"] = state.temperature_offset_c * _RANKINE_PER_KELVIN
        self._lean(state)
        for tank in self._tanks:
            self._set(tank, max(state.mass_kg - lightest_kg, _LAST_DROP_KG) / KG_PER_LB / len(self._tanks))
        if self._adjustable:
            self._set(self._ballast, (self._mismatch.mass_scale - 1.0) * state.mass_kg / KG_PER_LB)
        self._move(self._controls)
        wind_north_mps = state.mean_wind_north_mps + state.gust_north_mps
        wind_east_mps = state.mean_wind_east_mps + state.gust_east_mps
        # The order matters: each initial condition is solved from those set before it.
        for name, value in (
            ("lat-geod-deg", state.latitude_deg),
            ("long-gc-deg", state.longitude_deg),
            ("h-sl-ft", state.altitude_msl_m / M_PER_FT),
            ("lat-geod-deg", state.latitude_deg),
            ("phi-rad", state.bank_rad),
            ("theta-rad", state.pitch_rad),
            ("psi-true-rad", state.heading_rad),
            ("vw-mag-fps", math.hypot(wind_north_mps, wind_east_mps) / M_PER_FT),
            ("vw-dir-deg", math.degrees(math.atan2(wind_east_mps, wind_north_mps))),
            ("vn-fps", state.north_mps / M_PER_FT),
            ("ve-fps", state.east_mps / M_PER_FT),
            ("vd-fps", state.down_mps / M_PER_FT),
            ("p-rad_sec", state.roll_rate_radps),
            ("q-rad_sec", state.pitch_rate_radps),
            ("r-rad_sec", state.yaw_rate_radps),
        ):
            self._set("ic/" + name, value)
        # The mass is constant in flight, so it is worked out only here.
        self._weigh(1)
        jsbsim.run_ic()
        self._weigh(0)
        self._blow(state.wind)
        if self._has_propeller:
            self._engines.settle_propellers()

    def _set(self, name: str, value: float) -> None:
        if name not in self._initial:
            self._initial[name] = self._setter(name)
        self._initial[name](value)

    def snapshot(self) -> Snapshot:
        rpm = self.jsbsim["propulsion/engine/propeller-rpm"] if self._has_propeller else 0.0
        return Snapshot(self.state(), [node.get_double_value() for node in self._memory], self._delayed, rpm)

    def restore(self, snapshot: Snapshot, has_flown: bool = True) -> None:
        # Placing runs the actuators on, so they are set before it, for the forces, and again after.
        self._remember(snapshot.memory)
        self.place(snapshot.state)
        self._delayed, self._values = snapshot.delayed, list(snapshot.state)
        _PACK(self._bytes, 0, *snapshot.state)
        # On its first step a placed turbine jumps to its throttle, so that step is spent before the throttle moves.
        # One that has not flown has that jump to come, and its recorded speed means nothing.
        if has_flown:
            self.jsbsim.set_dt(_INSTANT_S)
            self.jsbsim.run()
            self.jsbsim.set_dt(self._step_s)
        self._remember(snapshot.memory)

    def _remember(self, memory: list[float]) -> None:
        for node, value in zip(self._memory, memory, strict=True):
            node.set_double_value(value)
