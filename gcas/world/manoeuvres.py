"""How the pilot flies each manoeuvre: from the state, the roll still to do and the load factor."""

import math
from typing import Protocol

from gcas.core.geometry import Axes, Vector, bank_meaning, clip, combine, cross, dot, roll_error_rad, unit, wrap_rad
from gcas.core.state import CONTROL_S, State
from gcas.core.units import GRAVITY_MPS2

_PATH_GAIN_PER_S = 0.6
_DRIFT_GAIN_PER_S = 0.15
_PLANE_GAIN_PER_S = 0.5
_ARRIVED_RAD = math.radians(2)
_GENTLE_PUSH_G = -1.0
_KNIFE_EDGE = math.sqrt(0.02)


class Manoeuvre(Protocol):
    complete: bool

    def steer(self, state: State, axes: Axes) -> tuple[float, float]: ...


def climb_rad(path: Vector) -> float:
    return math.asin(clip(-path[2], -1.0, 1.0))


def _upward_g(speed_mps: float, present_rad: float, wanted_rad: float) -> float:
    """The load factor in the vertical plane that steers from one path angle to another."""
    return math.cos(present_rad) + _PATH_GAIN_PER_S * (wanted_rad - present_rad) * speed_mps / GRAVITY_MPS2


class HoldPath:
    """A path angle and a bank. Complete once both are reached."""

    def __init__(self, flight_path_rad: float, bank_rad: float, max_load_factor_g: float) -> None:
        self._flight_path_rad, self._bank_rad, self._max_g = flight_path_rad, bank_rad, max_load_factor_g
        self._drift_rad = 0.0
        self.complete = False

    def steer(self, state: State, axes: Axes) -> tuple[float, float]:
        speed_mps, path, lift, wing = axes
        present_rad = climb_rad(path)
        above_rad = present_rad - self._flight_path_rad
        if on_path := abs(above_rad) < _ARRIVED_RAD:
            self._drift_rad = clip(self._drift_rad + _DRIFT_GAIN_PER_S * CONTROL_S * above_rad, -0.05, 0.05)
        roll_rad = roll_error_rad(lift, wing, self._bank_rad)
        upright = math.cos(self._bank_rad - roll_rad)
        # Near knife-edge no pull moves the path up or down, so none is wasted on it.
        upward_g = _upward_g(speed_mps, present_rad, self._flight_path_rad - self._drift_rad)
        wanted_g = upward_g * upright / (upright * upright if abs(upright) > _KNIFE_EDGE else _KNIFE_EDGE**2)
        roll_rad *= bank_meaning(path)
        self.complete = on_path and abs(roll_rad) < _ARRIVED_RAD
        return roll_rad, clip(wanted_g, _GENTLE_PUSH_G + (upright / 2 if upright < 0.0 else 0.0), self._max_g)


class Overbank:
    """A bank and a steady pull. Complete once the bank is reached."""

    def __init__(self, bank_rad: float, load_factor_g: float) -> None:
        self._bank_rad, self._load_factor_g = bank_rad, load_factor_g
        self.complete = False

    def steer(self, state: State, axes: Axes) -> tuple[float, float]:
        _, path, lift, wing = axes
        roll_rad = roll_error_rad(lift, wing, self._bank_rad) * bank_meaning(path)
        self.complete = abs(roll_rad) < _ARRIVED_RAD
        return roll_rad, self._load_factor_g


class Loop:
    """A steady pull in a plane that leans `tilt_rad` from the vertical. Complete after a whole turn."""

    def __init__(self, entry: Axes, tilt_rad: float, load_factor_g: float) -> None:
        _, self._entry_path, _, wing = entry
        level = unit(cross((0.0, 0.0, 1.0), self._entry_path)) if bank_meaning(self._entry_path) else wing
        leaning = combine(level, math.cos(tilt_rad), cross(self._entry_path, level), math.sin(tilt_rad))
        # Entered inverted, the loop is already half flown and carries on downward.
        self._normal = combine(leaning, -1.0 if dot(leaning, wing) < -0.5 else 1.0, leaning, 0.0)
        self._entry_inward = cross(self._normal, self._entry_path)
        self._load_factor_g = load_factor_g
        self._turned_rad = 0.0
        self.complete = False

    def steer(self, state: State, axes: Axes) -> tuple[float, float]:
        speed_mps, path, lift, wing = axes
        angle_rad = math.atan2(dot(path, self._entry_inward), dot(path, self._entry_path))
        self._turned_rad += wrap_rad(angle_rad - self._turned_rad)
        self.complete = self._turned_rad >= math.tau
        # Lean the lift just enough to carry the weight's share out of the plane and to undo any drift.
        sideways_g = -self._normal[2] - _PLANE_GAIN_PER_S * dot(path, self._normal) * speed_mps / GRAVITY_MPS2
        lean = clip(sideways_g / max(state.load_factor_g, 2.0), -0.7, 0.7)
        wanted = combine(cross(self._normal, path), math.sqrt(1.0 - lean * lean), self._normal, lean)
        roll_rad = math.atan2(dot(wanted, wing), dot(wanted, lift))
        return roll_rad, 1.0 + (self._load_factor_g - 1.0) * max(math.cos(roll_rad), 0.0)


class ClimbingTurn:
    """A helix, complete after a whole turn. The bank keeps the climb or, if the bank is set, the pull does."""

    def __init__(self, state: State, flight_path_rad: float, bank_rad: float | None, load_factor_g: float) -> None:
        self._flight_path_rad, self._bank_rad, self._load_factor_g = flight_path_rad, bank_rad, load_factor_g
        self._side = -1.0 if state.bank_rad < -_ARRIVED_RAD else 1.0
        self._entry_track_rad = math.atan2(state.east_mps, state.north_mps)
        self._turned_rad = 0.0
        self.complete = False

    def steer(self, state: State, axes: Axes) -> tuple[float, float]:
        _, path, lift, wing = axes
        track_rad = math.atan2(state.east_mps, state.north_mps)
        self._turned_rad += wrap_rad(track_rad - self._entry_track_rad - self._turned_rad)
        self.complete = abs(self._turned_rad) >= math.tau
        upward_g = _upward_g(axes[0], climb_rad(path), self._flight_path_rad)
        if self._bank_rad is None:
            reached_g = self._load_factor_g if state.pitch_stick < 1.0 else max(state.load_factor_g, 1.0)
            bank_rad = self._side * math.acos(clip(upward_g / reached_g, 0.0, 0.6))
            wanted_g = self._load_factor_g
        else:
            bank_rad = self._bank_rad
            wanted_g = clip(upward_g / max(math.cos(bank_rad), 0.01), 1.0, self._load_factor_g)
        return roll_error_rad(lift, wing, bank_rad) * bank_meaning(path), wanted_g
