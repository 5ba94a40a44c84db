"""How the pilot flies each manoeuvre: from the state to the roll still to do and the load factor."""

import math

from gcas.core.compiled import Boxed, Record, boxed, floats_named, kernel
from gcas.core.geometry import (
    Axes,
    Vector,
    axes_of,
    bank_relevance,
    climb_rad,
    clip,
    combine,
    cross,
    dot,
    roll_error_rad,
    unit,
    wrap_rad,
)
from gcas.core.profile import Limits
from gcas.core.state import CONTROL_S, Controls, State, States
from gcas.core.steering import steer
from gcas.core.units import GRAVITY_MPS2

_STICK, _HOLD_PATH, _OVERBANK, _LOOP, _CLIMBING_TURN, _FOLLOW_PLAN, _WITHIN_LIMITS = range(7)
_MANOEUVRE = floats_named(
    "flight_path_rad bank_rad load_factor_g climb_mps2 pitch_stick roll_stick throttle airspeed_kcas "
    "drift_rad turned_rad side entry_track_rad steepest_rad slowest_kcas fastest_kcas bottom_msl_m",
    *((name, float, 3) for name in ("normal", "entry_path", "entry_inward")),
    ("kind", int),
    ("keeps_airspeed", bool),
    ("complete", bool),
    ("eases_roll", bool),
)
Manoeuvre = Boxed
"""What the pilot is doing, and how far it has got."""

_PATH_GAIN_PER_S = 0.6
_DRIFT_GAIN_PER_S = 0.15
_PLANE_GAIN_PER_S = 0.5
_THROTTLE_PER_KCAS = 0.04
_ARRIVED_RAD = math.radians(2)
_GENTLE_PUSH_G, _MOST_TIGHTENED = -1.0, 1.3
_KNIFE_EDGE = math.sqrt(0.02)
MAX_FOLLOWING_BANK_RAD = math.radians(50)
_SPARING_SHARE, _GENTLE_ROLL_RAD, _LEAST_FOLLOWING_G = 0.9, 0.12, 0.15
_BRISK_ROLL_RAD, _LEAST_ROLLING_G = 0.45, 0.5
_GENTLE_BANK_RAD, _GENTLE_PATH_RAD, _USABLE_SHARE_OF_LIMIT = math.radians(70), math.radians(30), 0.75


def hold_stick(controls: Controls) -> Manoeuvre:
    return boxed(_MANOEUVRE, kind=_STICK, **controls._asdict())


def hold_path(flight_path_rad: float, bank_rad: float, max_load_factor_g: float) -> Manoeuvre:
    """A path angle and a bank. Complete once both are reached."""
    return boxed(
        _MANOEUVRE, kind=_HOLD_PATH, flight_path_rad=flight_path_rad, bank_rad=bank_rad, load_factor_g=max_load_factor_g
    )


def overbank(bank_rad: float, load_factor_g: float) -> Manoeuvre:
    """A bank and a steady pull. Complete once the bank is reached."""
    return boxed(_MANOEUVRE, kind=_OVERBANK, bank_rad=bank_rad, load_factor_g=load_factor_g)


def loop(entry: Axes, tilt_rad: float, load_factor_g: float, bottom_msl_m: float | None = None) -> Manoeuvre:
    """A steady pull in a plane that leans `tilt_rad` from the vertical. Complete after a whole turn."""
    _, path, _, wing = entry
    level = unit(cross((0.0, 0.0, 1.0), path)) if bank_relevance(path) else wing
    leaning = combine(level, math.cos(tilt_rad), cross(path, level), math.sin(tilt_rad))
    # Entered inverted, the loop is already half flown and carries on downward.
    normal = combine(leaning, -1.0 if dot(leaning, wing) < -0.5 else 1.0, leaning, 0.0)
    return boxed(
        _MANOEUVRE,
        kind=_LOOP,
        normal=normal,
        entry_path=path,
        entry_inward=cross(normal, path),
        bottom_msl_m=math.nan if bottom_msl_m is None else bottom_msl_m,
        load_factor_g=load_factor_g,
    )


def climbing_turn(state: State, flight_path_rad: float, bank_rad: float | None, load_factor_g: float) -> Manoeuvre:
    """A helix, complete after a whole turn. The bank keeps the climb or, if the bank is set, the pull does."""
    return boxed(
        _MANOEUVRE,
        kind=_CLIMBING_TURN,
        flight_path_rad=flight_path_rad,
        bank_rad=math.nan if bank_rad is None else bank_rad,
        load_factor_g=load_factor_g,
        side=-1.0 if state.bank_rad < -_ARRIVED_RAD else 1.0,
        entry_track_rad=math.atan2(state.east_mps, state.north_mps),
    )


def follow_plan(max_load_factor_g: float, eases_roll: bool) -> Manoeuvre:
    """The `bank_rad` and the vertical acceleration `climb_mps2` that someone else keeps setting."""
    return boxed(_MANOEUVRE, kind=_FOLLOW_PLAN, load_factor_g=max_load_factor_g, eases_roll=eases_roll)


def within_limits(wanted: Controls, limits: Limits) -> Manoeuvre:
    """The stick read as a share of the aircraft's load factor and bank, by a pilot who also minds the speed."""
    extreme_g = limits.max_load_factor_g if wanted.pitch_stick > 0 else limits.min_load_factor_g
    return boxed(
        _MANOEUVRE,
        kind=_WITHIN_LIMITS,
        load_factor_g=1.0 + _USABLE_SHARE_OF_LIMIT * abs(wanted.pitch_stick) * (extreme_g - 1.0),
        bank_rad=wanted.roll_stick * (math.pi if limits.aerobatic else _GENTLE_BANK_RAD),
        throttle=wanted.throttle,
        steepest_rad=math.pi / 2 if limits.aerobatic else _GENTLE_PATH_RAD,
        slowest_kcas=limits.min_airspeed_kcas,
        fastest_kcas=0.5 * (limits.usual_airspeeds_kcas[1] + limits.max_airspeed_kcas),
    )


@kernel
def fly_manoeuvre(manoeuvre: Manoeuvre, inner_loop: Boxed, states: States) -> Vector:
    """The controls for one control period."""
    plan, state = manoeuvre[0], states[-1]
    if plan.kind == _STICK:
        return plan.pitch_stick, plan.roll_stick, plan.throttle
    axes, throttle = axes_of(state), plan.throttle
    if plan.keeps_airspeed:
        throttle += _THROTTLE_PER_KCAS * (plan.airspeed_kcas - state.airspeed_kcas)
    if plan.kind == _HOLD_PATH:
        roll_rad, load_factor_g = _hold_path(plan, axes)
    elif plan.kind == _LOOP:
        roll_rad, load_factor_g = _loop(plan, state, axes)
    elif plan.kind == _CLIMBING_TURN:
        roll_rad, load_factor_g = _climbing_turn(plan, state, axes)
    elif plan.kind == _FOLLOW_PLAN:
        roll_rad, load_factor_g = _follow_plan(plan, state, axes)
    elif plan.kind == _WITHIN_LIMITS:
        roll_rad, load_factor_g, throttle = _within_limits(plan, state, axes)
    else:
        roll_rad, load_factor_g = _roll_to(axes, plan.bank_rad), plan.load_factor_g
        plan.complete = abs(roll_rad) < _ARRIVED_RAD
    return steer(inner_loop, states, roll_rad, load_factor_g, throttle)


@kernel
def _roll_to(axes: Axes, bank_rad: float) -> float:
    _, path, lift, wing = axes
    return roll_error_rad(lift, wing, bank_rad) * bank_relevance(path)


@kernel
def _upward_g(axes: Axes, wanted_rad: float) -> float:
    """The load factor in the vertical plane that steers toward a path angle."""
    speed_mps, path, _, _ = axes
    return math.cos(climb_rad(path)) + _PATH_GAIN_PER_S * (wanted_rad - climb_rad(path)) * speed_mps / GRAVITY_MPS2


@kernel
def _hold_path(plan: Record, axes: Axes) -> tuple[float, float]:
    _, path, lift, wing = axes
    above_rad = climb_rad(path) - plan.flight_path_rad
    on_path = abs(above_rad) < _ARRIVED_RAD
    if on_path:
        plan.drift_rad = clip(plan.drift_rad + _DRIFT_GAIN_PER_S * CONTROL_S * above_rad, -0.05, 0.05)
    upright = math.cos(roll_error_rad(lift, wing, 0.0))
    # Near knife-edge no pull moves the path up or down, so none is wasted on it.
    wanted_g = _upward_g(axes, plan.flight_path_rad - plan.drift_rad) * upright / max(abs(upright), _KNIFE_EDGE) ** 2
    roll_rad = _roll_to(axes, plan.bank_rad)
    plan.complete = on_path and abs(roll_rad) < _ARRIVED_RAD
    return roll_rad, clip(wanted_g, _GENTLE_PUSH_G + min(upright / 2, 0.0), plan.load_factor_g)


@kernel
def _loop(plan: Record, state: Record, axes: Axes) -> tuple[float, float]:
    speed_mps, path, lift, wing = axes
    angle_rad = math.atan2(dot(path, plan.entry_inward), dot(path, plan.entry_path))
    plan.turned_rad += wrap_rad(angle_rad - plan.turned_rad)
    plan.complete = plan.turned_rad >= math.tau
    # Lean the lift just enough to carry the weight's share out of the plane and to undo any drift.
    sideways_g = -plan.normal[2] - _PLANE_GAIN_PER_S * dot(path, plan.normal) * speed_mps / GRAVITY_MPS2
    lean = clip(sideways_g / max(state.load_factor_g, 2.0), -0.7, 0.7)
    wanted = combine(cross(plan.normal, path), math.sqrt(1.0 - lean * lean), plan.normal, lean)
    roll_rad = math.atan2(dot(wanted, wing), dot(wanted, lift))
    load_factor_g, level = plan.load_factor_g, math.sqrt(path[0] ** 2 + path[1] ** 2)
    if path[2] > 0.0 and state.altitude_msl_m > plan.bottom_msl_m:
        # The pull of the circle that levels out at the bottom, at the speed of half-way down.
        level, fall_m = math.copysign(level, -lift[2]), state.altitude_msl_m - plan.bottom_msl_m
        circling_g = (1.0 - level) * (speed_mps**2 / (GRAVITY_MPS2 * fall_m) + 1.0)
        load_factor_g = clip(level + circling_g, 1.5, _MOST_TIGHTENED * load_factor_g)
    return roll_rad, 1.0 + (load_factor_g - 1.0) * max(math.cos(roll_rad), 0.0)


@kernel
def _climbing_turn(plan: Record, state: Record, axes: Axes) -> tuple[float, float]:
    plan.turned_rad += wrap_rad(math.atan2(state.east_mps, state.north_mps) - plan.entry_track_rad - plan.turned_rad)
    plan.complete = abs(plan.turned_rad) >= math.tau
    upward_g = _upward_g(axes, plan.flight_path_rad)
    if math.isnan(plan.bank_rad):
        reached_g = plan.load_factor_g if state.pitch_stick < 1.0 else max(state.load_factor_g, 1.0)
        return _roll_to(axes, plan.side * math.acos(clip(upward_g / reached_g, 0.0, 0.6))), plan.load_factor_g
    return _roll_to(axes, plan.bank_rad), clip(upward_g / max(math.cos(plan.bank_rad), 0.01), 1.0, plan.load_factor_g)


@kernel
def _follow_plan(plan: Record, state: Record, axes: Axes) -> tuple[float, float]:
    _, path, lift, wing = axes
    upward_g = (1.0 - path[2] ** 2) * (1.0 + plan.climb_mps2 / GRAVITY_MPS2)
    # The ground comes before the route: a turn gets only the lift that the climb can spare.
    most_bank_rad = math.acos(clip(upward_g / (_SPARING_SHARE * plan.load_factor_g), 0.0, 1.0))
    roll_rad = roll_error_rad(lift, wing, clip(plan.bank_rad, -most_bank_rad, most_bank_rad))
    if plan.eases_roll and abs(state.bank_rad) < 1.2 * MAX_FOLLOWING_BANK_RAD:
        # Near the ground a fighter's pilot eases into a roll.
        most_rad = min(0.02 + 0.4 * abs(state.roll_rate_radps), _GENTLE_ROLL_RAD)
        roll_rad = clip(roll_rad, -most_rad, most_rad)
    wanted_g = upward_g / max(-lift[2], 0.3)
    return roll_rad, clip(wanted_g, _LEAST_FOLLOWING_G, plan.load_factor_g - _LEAST_FOLLOWING_G)


@kernel
def _within_limits(plan: Record, state: Record, axes: Axes) -> Vector:
    # Each is 1 with speed to spare, and 0 at the limit.
    fast_enough = clip((state.airspeed_kcas / plan.slowest_kcas - 1.1) / 0.9, 0.0, 1.0)
    slow_enough = clip((1.0 - state.airspeed_kcas / plan.fastest_kcas) / 0.3, 0.0, 1.0)
    least_g = _upward_g(axes, -plan.steepest_rad * slow_enough)
    most_g = _upward_g(axes, 0.7 * plan.steepest_rad * fast_enough - 0.05)
    load_factor_g = plan.load_factor_g
    bank_rad = plan.bank_rad * min(0.3 + 2.0 * min(fast_enough, slow_enough), 1.0)
    upright = math.cos(roll_error_rad(axes[2], axes[3], 0.0))
    if upright > 0.2:
        load_factor_g = clip(load_factor_g, min(least_g / upright, 1.6), max(most_g / upright, 0.2))
    elif least_g > 0.0 or most_g < 0.0:
        bank_rad, load_factor_g = 0.0, 1.0
    throttle = clip(plan.throttle, 1.0 - 3.0 * fast_enough, 2.0 * slow_enough)
    roll_rad = _roll_to(axes, bank_rad)
    if abs(roll_rad) > _BRISK_ROLL_RAD:
        # Full aileron in a push would couple roll into yaw, and a jet with no limiter then departs.
        return math.copysign(_BRISK_ROLL_RAD, roll_rad), max(load_factor_g, _LEAST_ROLLING_G), throttle
    return roll_rad, load_factor_g, throttle
