"""The pilot: a script of manoeuvres, flown through the stick and throttle."""

import math
from collections.abc import Sequence

from gcas.core import registry
from gcas.core.compiled import Floats
from gcas.core.geometry import (
    axes_of,
    bank_relevance,
    climb_rad,
    degrees_to_offset,
    local_scales,
    roll_error_rad,
    wrap_rad,
)
from gcas.core.profile import Profile
from gcas.core.state import Controls, State, States
from gcas.core.steering import inner_loop
from gcas.core.surface import Patch
from gcas.scenario.pilot import PilotSettings
from gcas.scenario.schema import Scenario
from gcas.world import manoeuvres
from gcas.world.manoeuvres import Manoeuvre, fly_manoeuvre
from gcas.world.own_pilot import OwnPilot
from gcas.world.random_stick import DRAWS_PER_MOVE, RandomMoves
from gcas.world.randomness import Draws
from gcas.world.terrain_following import Follower

_LOOPS = ("loop", "oblique_loop")
_INTERRUPTIBLE = (*_LOOPS, "steep_climbing_turn", "overbank")
_LEVEL_FLIGHT = PilotSettings(fly="dive", flight_path_deg=0)
_PULL_UP_RAD = math.radians(15)
_PULL_UP_HOLD_S = 2.0


class ScriptedPilot:
    def __init__(self, scenario: Scenario, profile: Profile, start: State, draws: Floats | None = None) -> None:
        self._remaining = list(scenario.pilot)
        self._reaction, self._profile, self._start = scenario.reaction, profile, start
        self._reacts = self._reaction.warning_delay_s is not None or self._reaction.override_after_s is not None
        self._moves = RandomMoves(Draws(scenario.seed, "pilot", DRAWS_PER_MOVE, draws))
        self._throttle = start.throttle
        self._warned_at_s: float | None = None
        self._flyup_began_s: float | None = None
        self._pull_up: Manoeuvre | None = None
        self._pull_up_until_s = 0.0
        self._overriding, self._heading_rad = False, start.heading_rad
        self._begin_next(0.0, start)

    def observe(self, time_s: float, state: State, ground: Patch, warning: bool, flying_up: bool) -> bool:
        """Called once a cycle. Returns whether the pilot holds the override switch."""
        if not flying_up:
            self._throttle = state.throttle
        elif self._flyup_began_s is None:
            self._flyup_began_s = time_s
        if self._may_end and self._is_over(time_s, state, ground):
            self._begin_next(time_s, state)
        if self._follower:
            self._follower.observe(state, ground)
        elif self._entry.fly == "random_stick":
            self._move_at_random(time_s)
        if self._reacts:
            self._react(time_s, state, warning)
        holds = self._own is not None and self._own.observe(time_s, state, ground, warning, flying_up)
        return holds or self._entry.override or self._overriding

    def take_back(self, time_s: float, state: State, ground: Patch) -> None:
        """After a fly-up, the pilot gives up an aerobatic figure that it broke into."""
        self._flyup_began_s = None
        self._inner_loop["begun"] = False
        if self._entry.fly in _INTERRUPTIBLE and not self._overriding:
            self._begin_next(time_s, state)
            if self._follower:
                self._follower.observe(state, ground)

    def fly(self, states: States) -> Sequence[float]:
        if self._pull_up is not None:
            return fly_manoeuvre(self._pull_up, self._inner_loop, states)
        return self._own.fly(states) if self._own else fly_manoeuvre(self._manoeuvre, self._inner_loop, states)

    def _is_over(self, time_s: float, state: State, ground: Patch) -> bool:
        entry = self._entry
        if entry.duration_s is not None and time_s - self._began_s >= entry.duration_s - 1e-6:
            return True
        if self._has_condition and self._meets_condition(state, ground):
            return True
        ends_by_itself = entry.fly in _LOOPS or not (entry.duration_s or self._has_condition or entry.fly == "hold")
        return bool(self._remaining and ends_by_itself and self._manoeuvre["complete"][0])

    def _meets_condition(self, state: State, ground: Patch) -> bool:
        entry, began = self._entry, self._began
        height_m = state.altitude_msl_m - ground.height_m(state.latitude_deg, state.longitude_deg)
        offset_m = degrees_to_offset(
            local_scales(began.latitude_deg, 0.0),
            state.latitude_deg - began.latitude_deg,
            state.longitude_deg - began.longitude_deg,
        )
        turned_through = False
        if entry.until_heading_deg is not None:
            before_rad, self._heading_rad = self._heading_rad, state.heading_rad
            turn_rad, to_go_rad = (
                wrap_rad(state.heading_rad - before_rad),
                wrap_rad(math.radians(entry.until_heading_deg) - before_rad),
            )
            turned_through = 1e-6 < math.copysign(1.0, turn_rad) * to_go_rad <= abs(turn_rad)
        rising = (
            (height_m, entry.until_above_agl_m),
            (state.airspeed_kcas, entry.until_above_kcas),
            (math.hypot(*offset_m), entry.until_range_m),
        )
        falling = (
            (height_m, entry.until_below_agl_m),
            (state.altitude_msl_m, entry.until_below_msl_m),
            (state.airspeed_kcas, entry.until_below_kcas),
        )
        return (
            turned_through
            or any(limit is not None and value >= limit for value, limit in rising)
            or any(limit is not None and value <= limit for value, limit in falling)
        )

    def _begin_next(self, time_s: float, state: State) -> None:
        self._entry = entry = (self._remaining.pop(0) if self._remaining else _LEVEL_FLIGHT).settled_for(self._profile)
        self._began_s, self._began, self._heading_rad = time_s, state, state.heading_rad
        self._has_condition = entry.has_condition
        self._may_end = bool(self._remaining or entry.duration_s or self._has_condition)
        self._inner_loop = inner_loop(self._profile, damped=entry.within_limits or entry.fly == "follow_terrain")
        self._follower: Follower | None = None
        self._own: OwnPilot | None = None
        self._manoeuvre = self._with_throttle(self._plan(entry, state))
        if entry.fly == "random_stick":
            self._moves.begin(time_s)
            self._move_at_random(time_s)

    def _plan(self, entry: PilotSettings, state: State) -> Manoeuvre:
        axes = _, path, lift, wing = axes_of(state)
        load_factor_g = entry.load_factor_g or self._profile.recovery.load_factor_g
        path_rad, bank_rad = math.radians(entry.flight_path_deg or 0), math.radians(entry.bank_deg or 0)
        match entry.fly:
            case "hold":
                present_bank_rad = -roll_error_rad(lift, wing, 0.0) if bank_relevance(path) else 0.0
                limit_g = entry.load_factor_g or max(load_factor_g, 1.05 / max(math.cos(present_bank_rad), 0.01))
                limit_g = min(limit_g, self._profile.limits.max_load_factor_g)
                return manoeuvres.hold_path(climb_rad(path), present_bank_rad, limit_g)
            case "dive" | "climb":
                return manoeuvres.hold_path(path_rad, bank_rad, load_factor_g)
            case "overbank":
                return manoeuvres.overbank(bank_rad, load_factor_g)
            case "loop" | "oblique_loop":
                return manoeuvres.loop(axes, math.radians(entry.tilt_deg or 0), load_factor_g, entry.bottom_msl_m)
            case "steep_climbing_turn":
                return manoeuvres.climbing_turn(
                    state, path_rad, None if entry.bank_deg is None else bank_rad, load_factor_g
                )
            case "follow_terrain":
                self._follower = Follower(self._profile, entry.waypoints or (), entry.height_m or 0.0, load_factor_g)
                return self._follower.manoeuvre
            case "stick":
                return manoeuvres.hold_stick(
                    Controls(entry.pitch_stick or 0.0, entry.roll_stick or 0.0, self._throttle)
                )
            case "unconscious" | "random_stick":
                pass
            case name:
                self._own = OwnPilot(registry.build("pilot", name, self._profile), name)
        return manoeuvres.hold_stick(Controls(self._start.pitch_stick, 0.0, self._throttle))

    def _with_throttle(self, manoeuvre: Manoeuvre, keeps_airspeed: bool = False) -> Manoeuvre:
        entry = self._entry
        if entry.throttle is not None:
            manoeuvre["throttle"] = entry.throttle
        elif keeps_airspeed or entry.fly not in ("unconscious", "stick", "random_stick"):
            manoeuvre["keeps_airspeed"], manoeuvre["throttle"] = True, self._start.throttle
            manoeuvre["airspeed_kcas"] = entry.airspeed_kcas or self._start.airspeed_kcas
        return manoeuvre

    def _move_at_random(self, time_s: float) -> None:
        if move := self._moves.due(time_s):
            limited = self._entry.within_limits
            moved = manoeuvres.within_limits(move, self._profile.limits) if limited else manoeuvres.hold_stick(move)
            self._manoeuvre = self._with_throttle(moved)

    def _react(self, time_s: float, state: State, warning: bool) -> None:
        """Answer a warning with a pull-up, and a fly-up with the override switch, held until the warning ends."""
        if self._entry.fly == "unconscious":
            self._warned_at_s, self._pull_up, self._overriding = None, None, False
            return
        if not warning:
            self._warned_at_s, self._overriding = None, False
        elif self._warned_at_s is None:
            self._warned_at_s = time_s
        if _has_passed(self._reaction.override_after_s, self._flyup_began_s, time_s):
            self._overriding = True
        if _has_passed(self._reaction.warning_delay_s, self._warned_at_s, time_s):
            pull_up = manoeuvres.hold_path(_PULL_UP_RAD, 0.0, self._profile.recovery.load_factor_g)
            self._pull_up, self._pull_up_until_s = self._with_throttle(pull_up, True), time_s + _PULL_UP_HOLD_S
        elif self._pull_up is not None and time_s >= self._pull_up_until_s and self._pull_up["complete"][0]:
            self._pull_up = None
            if self._entry.fly in _INTERRUPTIBLE:
                self._begin_next(time_s, state)


def _has_passed(delay_s: float | None, since_s: float | None, time_s: float) -> bool:
    return delay_s is not None and since_s is not None and time_s - since_s >= delay_s - 1e-6
