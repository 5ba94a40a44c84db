"""The JSBSim aircraft, in SI units."""

import math
from collections.abc import Sequence
from operator import call
from typing import Any, NamedTuple

from gcas.core.atmosphere import air_at
from gcas.core.errors import InputError
from gcas.core.profile import Profile
from gcas.core.state import STEP_S, STEPS_PER_CONTROL, Controls, State
from gcas.core.units import GRAVITY_MPS2, KG_PER_LB, M_PER_FT
from gcas.world.airframe import load_airframe, start_engines

Wind = Sequence[float]
"""Mean wind north and east, then the gust north, east and down, in m/s."""

_N_PER_LBF = KG_PER_LB * GRAVITY_MPS2
_FAR_BELOW_FT = -20000
_INSTANT_S = 1e-9
_OVERFLOWING_LB, _LAST_DROP_KG = 1e9, 0.1
_READ = (
    "position/lat-geod-deg position/long-gc-deg position/h-sl-meters velocities/v-north-fps velocities/v-east-fps "
    "velocities/v-down-fps attitude/phi-rad attitude/theta-rad attitude/psi-rad velocities/p-rad_sec "
    "velocities/q-rad_sec velocities/r-rad_sec accelerations/Nz accelerations/Nx aero/alpha-rad "
    "aero/alphadot-rad_sec aero/beta-rad velocities/vc-kts velocities/mach fcs/elevator-pos-norm "
    "fcs/left-aileron-pos-norm forces/fbx-prop-lbs"
)
_NORTH, _EAST, _DOWN, _THRUST = map(State._fields.index, ("north_mps", "east_mps", "down_mps", "thrust_n"))
_ENGINE_MEMORY = ("/n1", "/n2")


class Snapshot(NamedTuple):
    """Enough to carry a flight on in another plant."""

    state: State
    memory: list[float]


class Plant:
    """Fuel is frozen, so that the mass is constant and a flight may last as long as its scenario."""

    def __init__(self, profile: Profile, gear_down: bool = False) -> None:
        self.jsbsim = load_airframe(profile)
        self._steps = (self.jsbsim.run,) * STEPS_PER_CONTROL
        catalogue = self.jsbsim.query_property_catalog("")
        self._writable = [line.removesuffix(" (RW)") for line in catalogue.splitlines() if line.endswith(" (RW)")]
        self._readers = [self._node(name).get_double_value for name in _READ.split()]
        self._set_pitch = self._node("fcs/elevator-cmd-norm").set_double_value
        self._set_roll = self._node("fcs/aileron-cmd-norm").set_double_value
        self._set_throttles = [self._node(name).set_double_value for name in self._named("fcs/throttle-cmd-norm")]
        self._set_wind = [
            self._node(f"atmosphere/wind-{axis}-fps").set_double_value for axis in ("north", "east", "down")
        ]
        memory = self._named("fcs/") + [name for name in self._named("propulsion/") if name.endswith(_ENGINE_MEMORY)]
        self._memory = [self._node(name) for name in memory]
        self._tanks = [name for name in self._named("propulsion/tank") if name.endswith("/contents-lbs")]
        self._has_propeller = "/propeller-rpm " in catalogue
        mixtures = self._named("fcs/mixture-cmd-norm") if self._has_propeller else []
        self._set_mixtures = [self._node(name).set_double_value for name in mixtures]
        self._controls = Controls(0.0, 0.0, 0.5)
        self._wind: Wind = (0.0,) * 5
        self.jsbsim["gear/gear-cmd-norm"] = self.jsbsim["gear/gear-pos-norm"] = float(gear_down)
        self.jsbsim["propulsion/fuel_freeze"] = 1
        self.jsbsim["ic/terrain-elevation-ft"] = _FAR_BELOW_FT
        self.jsbsim["ic/h-sl-ft"], self.jsbsim["ic/vc-kts"] = 5000, profile.gains.reference_kcas
        start_engines(self.jsbsim, profile)
        self._mass_kg: float = self.jsbsim["inertia/weight-lbs"] * KG_PER_LB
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

    def _node(self, name: str) -> Any:
        return self.jsbsim.get_property_manager().get_node(name)

    def _named(self, prefix: str) -> list[str]:
        return [name for name in self._writable if name.startswith(prefix)]

    def state(self) -> State:
        values = [*map(call, self._readers), self._mass_kg, *self._controls, *self._wind]
        values[_NORTH] *= M_PER_FT
        values[_EAST] *= M_PER_FT
        values[_DOWN] *= M_PER_FT
        values[_THRUST] *= _N_PER_LBF
        return State._make(values)

    def fly(self, controls: Controls, wind: Wind) -> State:
        """Advance by one control period."""
        self.set_controls(controls)
        if wind != self._wind:
            self._blow(wind)
        for run in self._steps:
            run()
        state = self.state()
        if self._has_propeller:
            self._lean(state)
        return state

    def _lean(self, state: State) -> None:
        """Left full rich, a piston engine loses its power, and then stops, over high ground."""
        for set_mixture in self._set_mixtures:
            set_mixture(min(air_at(state.altitude_msl_m)[0], 1.0))

    def set_controls(self, controls: Controls) -> None:
        self._controls = controls
        pitch_stick, roll_stick, throttle = controls
        self._set_pitch(-pitch_stick)
        self._set_roll(roll_stick)
        for set_throttle in self._set_throttles:
            set_throttle(throttle)

    def _blow(self, wind: Wind) -> None:
        self._wind = wind
        north, east, down = self._set_wind
        north((wind[0] + wind[2]) / M_PER_FT)
        east((wind[1] + wind[3]) / M_PER_FT)
        down(wind[4] / M_PER_FT)

    def place(self, state: State) -> None:
        """Put the aircraft at the position, attitude, velocity, rates, mass, controls and wind of a state."""
        jsbsim = self.jsbsim
        lightest_kg, heaviest_kg = self.mass_range_kg
        if not lightest_kg - 1 <= state.mass_kg <= heaviest_kg + 1:
            raise InputError(
                f"A mass of {state.mass_kg:.0f} kg is outside what this model's fuel can make up: "
                f"{lightest_kg:.0f} to {heaviest_kg:.0f} kg. Correct the profile's limits."
            )
        self._mass_kg = state.mass_kg
        self._lean(state)
        for tank in self._tanks:
            jsbsim[tank] = max(state.mass_kg - lightest_kg, _LAST_DROP_KG) / KG_PER_LB / len(self._tanks)
        self.set_controls(Controls(state.pitch_stick, state.roll_stick, state.throttle))
        wind = state[-5:]
        wind_north_mps, wind_east_mps = wind[0] + wind[2], wind[1] + wind[3]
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
            jsbsim["ic/" + name] = value
        jsbsim.run_ic()
        self._blow(wind)
        if self._has_propeller:
            # A propeller's speed cannot be set, only settled.
            jsbsim.get_propulsion().get_steady_state()

    def snapshot(self, state: State) -> Snapshot:
        return Snapshot(state, [node.get_double_value() for node in self._memory])

    def restore(self, snapshot: Snapshot) -> None:
        # Placing runs the actuators on, so they are set before it, for the forces, and again after.
        self._remember(snapshot.memory)
        self.place(snapshot.state)
        # On its first step a placed turbine jumps to its throttle, so that step is spent before the throttle moves.
        self.jsbsim.set_dt(_INSTANT_S)
        self.jsbsim.run()
        self.jsbsim.set_dt(STEP_S)
        self._remember(snapshot.memory)

    def _remember(self, memory: list[float]) -> None:
        for node, value in zip(self._memory, memory, strict=True):
            node.set_double_value(value)
