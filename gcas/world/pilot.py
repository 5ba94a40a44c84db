"""The pilot: a script of manoeuvres, flown through the stick and throttle."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

from gcas.core.geometry import axes_of, bank_meaning, clip, roll_error_rad
from gcas.core.profile import Profile
from gcas.core.state import Controls, State
from gcas.core.steering import Steering
from gcas.core.surface import Patch
from gcas.scenario.pilot import ENDLESS, PilotSettings, ReactionSettings
from gcas.world.manoeuvres import ClimbingTurn, HoldPath, Loop, Manoeuvre, Overbank, climb_rad
from gcas.world.terrain_following import FollowTerrain

_THROTTLE_PER_KCAS = 0.04
_LOOPS = ("loop", "oblique_loop")
_INTERRUPTIBLE = (*_LOOPS, "steep_climbing_turn", "overbank")
_LEVEL_FLIGHT = PilotSettings(fly="dive", flight_path_deg=0)
_PULL_UP_RAD = math.radians(15)
_PULL_UP_HOLD_S = 2.0


class Pilot(Protocol):
    """Whoever flies when the system does not."""

    def observe(self, time_s: float, state: State, warning: bool, flying_up: bool) -> bool:
        """Called once a cycle. Returns whether the pilot holds the override switch."""

    def controls(self, state: State) -> Controls:
        """Called three times a cycle while the pilot has the aircraft."""


class ScriptedPilot:
    def __init__(
        self,
        script: Sequence[PilotSettings],
        reaction: ReactionSettings,
        profile: Profile,
        start: State,
        ground: Callable[[State], Patch],
    ) -> None:
        self._remaining = list(script)
        self._reaction, self._profile, self._start, self._ground = reaction, profile, start, ground
        self._steering = Steering(profile)
        self._throttle = start.throttle
        self._time_s = 0.0
        self._warned_at_s: float | None = None
        self._flyup_began_s: float | None = None
        self._pull_up: Manoeuvre | None = None
        self._pull_up_until_s = 0.0
        self._overriding = False
        self._begin_next(0.0, start)

    def observe(self, time_s: float, state: State, warning: bool, flying_up: bool) -> bool:
        self._time_s = time_s
        if flying_up and self._flyup_began_s is None:
            self._flyup_began_s = time_s
        if self._is_over(time_s):
            self._begin_next(time_s, state)
        self._react(time_s, state, warning)
        return self._entry.override or self._overriding

    def controls(self, state: State) -> Controls:
        if self._flyup_began_s is not None:
            self._flyup_began_s = None
            if self._entry.fly in _INTERRUPTIBLE and not self._overriding:
                self._begin_next(self._time_s, state)
        manoeuvre = self._pull_up or self._manoeuvre
        if self._entry.throttle is not None:
            self._throttle = self._entry.throttle
        elif manoeuvre is not None:
            slow_kcas = self._start.airspeed_kcas - state.airspeed_kcas
            self._throttle = clip(self._start.throttle + _THROTTLE_PER_KCAS * slow_kcas, 0.0, 1.0)
        if manoeuvre is None:
            return Controls(self._start.pitch_stick, 0.0, self._throttle)
        roll_rad, load_factor_g = manoeuvre.steer(state, axes_of(state))
        return self._steering.controls(state, roll_rad, load_factor_g, self._throttle)

    def _is_over(self, time_s: float) -> bool:
        entry = self._entry
        if entry.duration_s is not None and time_s - self._began_s >= entry.duration_s - 1e-6:
            return True
        ends_by_itself = entry.fly in _LOOPS or (entry.duration_s is None and entry.fly not in ENDLESS)
        return bool(self._remaining and ends_by_itself and self._manoeuvre and self._manoeuvre.complete)

    def _begin_next(self, time_s: float, state: State) -> None:
        self._entry = self._remaining.pop(0) if self._remaining else _LEVEL_FLIGHT
        self._began_s = time_s
        self._manoeuvre = self._plan(self._entry, state)

    def _plan(self, entry: PilotSettings, state: State) -> Manoeuvre | None:
        axes = _, path, lift, wing = axes_of(state)
        load_factor_g = entry.load_factor_g or self._profile.recovery.load_factor_g
        path_rad, bank_rad = math.radians(entry.flight_path_deg or 0), math.radians(entry.bank_deg or 0)
        match entry.fly:
            case "hold":
                present_bank_rad = -roll_error_rad(lift, wing, 0.0) if bank_meaning(path) else 0.0
                limit_g = entry.load_factor_g or max(load_factor_g, 1.05 / max(math.cos(present_bank_rad), 0.01))
                return HoldPath(climb_rad(path), present_bank_rad, min(limit_g, self._profile.limits.max_load_factor_g))
            case "dive":
                return HoldPath(path_rad, bank_rad, load_factor_g)
            case "overbank":
                return Overbank(bank_rad, load_factor_g)
            case "loop" | "oblique_loop":
                return Loop(axes, math.radians(entry.tilt_deg or 0), load_factor_g)
            case "steep_climbing_turn":
                return ClimbingTurn(state, path_rad, None if entry.bank_deg is None else bank_rad, load_factor_g)
            case "follow_terrain":
                return FollowTerrain(self._ground, entry.waypoints or (), entry.height_m or 0.0, load_factor_g)
            case "unconscious":
                return None

    def _react(self, time_s: float, state: State, warning: bool) -> None:
        """Answer a warning with a pull-up, and a fly-up with the override switch, held until the warning ends."""
        if self._manoeuvre is None:
            self._warned_at_s, self._pull_up, self._overriding = None, None, False
            return
        if not warning:
            self._warned_at_s, self._overriding = None, False
        elif self._warned_at_s is None:
            self._warned_at_s = time_s
        if _has_passed(self._reaction.override_after_s, self._flyup_began_s, time_s):
            self._overriding = True
        if _has_passed(self._reaction.warning_delay_s, self._warned_at_s, time_s):
            self._pull_up = HoldPath(_PULL_UP_RAD, 0.0, self._profile.recovery.load_factor_g)
            self._pull_up_until_s = time_s + _PULL_UP_HOLD_S
        elif self._pull_up and time_s >= self._pull_up_until_s and self._pull_up.complete:
            self._pull_up = None
            if self._entry.fly in _INTERRUPTIBLE:
                self._begin_next(time_s, state)


def _has_passed(delay_s: float | None, since_s: float | None, time_s: float) -> bool:
    return delay_s is not None and since_s is not None and time_s - since_s >= delay_s - 1e-6
