"""Where training flights begin, in what air, and what the pilot does just before the fly-up."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from gcas.core.atmosphere import air_at, calibrated_airspeed_kcas, true_airspeed_mps
from gcas.core.exchange import PULL_THROUGH, WayOut
from gcas.core.geometry import axes_of, climb_rad
from gcas.core.profile import Escape, Profile
from gcas.core.state import Controls, State
from gcas.core.steering import inner_loop
from gcas.core.units import GRAVITY_MPS2, MPS_PER_KT
from gcas.learning.conditions import draw_conditions
from gcas.scenario.schema import Scenario
from gcas.system.coupling.autopilot import Autopilot
from gcas.system.coupling.law import StandardRecovery, carried_on
from gcas.world import manoeuvres
from gcas.world.world import Flying

Leg = tuple[Callable[[State], Flying], int]
"""How to begin flying from a state, and for how many cycles."""

_STYLES = {
    "hands_off": 0.22,
    "hold": 0.15,
    "loop": 0.07,
    "oblique_loop": 0.08,
    "turn": 0.06,
    "bank": 0.10,
    "fly_up": 0.10,
    "stick": 0.22,
}
_INSTEAD_OF_AEROBATICS = {"loop": "hold", "oblique_loop": "fly_up"}
_PACES = (0, 9 / 34, 20 / 34, 1)
"""Where the slowest, the two usual and the fastest airspeeds lie on the scale that is drawn from."""
_LOWEST_GROUND_M, _USUAL_HIGHEST_GROUND_M, _HIGHEST_GROUND_M = -430, 4500, 8850
_USUAL_SPARE_M, _LEAD_IN_S = 250.0, 4.0


class Draw(NamedTuple):
    scenario: Scenario
    air: int
    """Its place in AIRS."""
    style: str
    sudden: bool
    """Whether the manoeuvre has only just begun."""


def draw_flight(profile: Profile, rng: np.random.Generator, focus: str) -> Draw:
    """From the whole envelope, or with a focus on where the worst errors lie.

    "hard" flights roll out of a dive too slowly to have all the g. "edge" flights are in corners that few others reach.
    "aerobatic" flights are in the first instants of a manoeuvre, or on the way down a loop.
    """
    limits = profile.limits
    style = str(rng.choice(list(_STYLES), p=list(_STYLES.values())))
    path_deg, bank_deg = _attitude_deg(style, rng)
    # Most flights are at the speeds of most encounters, but the edges are all there.
    pace = rng.uniform() if rng.random() < 0.35 else rng.beta(4.5, 4.5)
    if focus == "hard":
        style = str(rng.choice(["hands_off", "oblique_loop", "bank", "stick"], p=[0.3, 0.1, 0.25, 0.35]))
        path_deg, bank_deg, pace = rng.uniform(-90, -5), rng.uniform(-180, 180), rng.beta(1.6, 3.2)
    corner = str(rng.choice(["high", "vertical", "slow"], p=[0.4, 0.35, 0.25])) if focus == "edge" else ""
    if corner:
        path_deg, bank_deg = rng.uniform(-90, -72 if corner == "vertical" else 0), rng.uniform(-180, 180)
        pace = rng.uniform(0, 0.15) if corner == "slow" else pace
    sudden = focus == "aerobatic" and rng.random() < 0.5
    if focus == "aerobatic":
        style = str(rng.choice(["turn", "oblique_loop", "bank"] if sudden else ["loop", "oblique_loop"]))
        path_deg, bank_deg = (rng.normal(0, 8), 0.0) if sudden else (rng.uniform(-65, -20), 180 + rng.normal(0, 10))
    if not limits.aerobatic:
        style = _INSTEAD_OF_AEROBATICS.get(style, style)
        path_deg, bank_deg = path_deg * (0.6 if path_deg < 0 else 0.3), bank_deg * 0.7
    airspeeds_kcas = limits.min_airspeed_kcas, *limits.usual_airspeeds_kcas, limits.max_airspeed_kcas
    airspeed_kcas = float(np.interp(pace, _PACES, airspeeds_kcas))
    # A fly-up matters when its lowest point is near the ground, so dives begin higher.
    highest_m = _HIGHEST_GROUND_M if rng.random() < 0.2 else _USUAL_HIGHEST_GROUND_M
    ground_m = rng.uniform(_LOWEST_GROUND_M, min(highest_m, limits.max_altitude_msl_m))
    if corner == "high":
        ground_m = rng.uniform(0.4, 1) * min(_HIGHEST_GROUND_M, limits.max_altitude_msl_m)
    radius_m = true_airspeed_mps(airspeed_kcas, 2000.0, 0.0) ** 2 / (
        GRAVITY_MPS2 * (profile.recovery.load_factor_g - 0.7)
    )
    height_m = radius_m * (1 - math.cos(math.radians(min(path_deg, 0)))) + 30 + rng.exponential(_USUAL_SPARE_M)
    height_m += _LEAD_IN_S * MPS_PER_KT * airspeed_kcas * math.sin(math.radians(max(-path_deg, 0)))
    altitude_m = min(ground_m + height_m, limits.max_altitude_msl_m)
    air, tables, place = draw_conditions(profile, rng, altitude_m, height_m)
    pressure = air_at(place["altitude_msl_m"], tables["atmosphere"]["temperature_offset_c"])[0]
    start = place | {
        "airspeed_kcas": min(airspeed_kcas, 0.999 * calibrated_airspeed_kcas(limits.max_mach, pressure)),
        "heading_deg": rng.uniform(0, 360),
        "flight_path_deg": path_deg,
        "bank_deg": (bank_deg + 180) % 360 - 180,
    }
    mass_kg = limits.usual_mass_kg if rng.random() < 0.4 else rng.uniform(limits.min_mass_kg, limits.max_mass_kg)
    table = tables | {"seed": int(rng.integers(2**62)), "aircraft": {"mass_kg": mass_kg}, "start": start}
    return Draw(Scenario.model_validate(table), air, style, sudden)


def draw_settings(profile: Profile, rng: np.random.Generator) -> Profile:
    """Other settings of the law, such as a study might sweep, so that one model serves them all."""
    recovery, aerobatic = profile.recovery, profile.limits.aerobatic
    steepest_deg = min(1.3 * max(escape.climb_deg for escape in recovery.escapes.values()), 60)
    climb_deg = rng.uniform(0, steepest_deg)
    drawn = {
        "onset_g_per_s": (recovery.load_factor_g - 1) * math.exp(rng.uniform(-1.4, 1.4)),
        "roll_rate_limit_deg_per_s": (30 if aerobatic else 10) * math.exp(rng.uniform(0, 2)),
        "pull_from_bank_deg": rng.uniform(30, 160),
        "escapes": {"drawn": Escape(bank_deg=0, climb_deg=climb_deg)},
    }
    chosen = rng.permutation(list(drawn))[: rng.choice([1, 1, 1, 2])]
    return profile.recovering_with(**{key: drawn[key] for key in chosen})


def draw_way_out(law: StandardRecovery, rng: np.random.Generator, state: State) -> WayOut:
    """One that is on offer, or that was a moment ago, at any pull from gentle to the limit."""
    profile = law.profile
    usual_g, escapes = profile.recovery.load_factor_g, list(profile.recovery.escapes)
    # Late sensors, and a way out that is being held, begin from other states than those that offer it.
    misjudged = state._replace(bank_rad=state.bank_rad + rng.normal(0, 0.35) * (rng.random() < 0.35))
    offered = [way for way in law.ways_out(misjudged) if way.escape == escapes[0]]
    through = offered[-1].roll_direction == PULL_THROUGH and rng.random() < 0.3
    way = offered[-1 if through else int(rng.integers(len(offered)))]
    any_g = rng.uniform(0.5 * (1 + usual_g), profile.limits.max_load_factor_g)
    load_factor_g = float(rng.choice([way.load_factor_g, profile.full_load_factor_g, any_g], p=[0.6, 0.18, 0.22]))
    return WayOut(escapes[0] if rng.random() < 0.35 else str(rng.choice(escapes)), way.roll_direction, load_factor_g)


def _attitude_deg(style: str, rng: np.random.Generator) -> tuple[float, float]:
    band = rng.choice(4, p=[0.4, 0.37, 0.08, 0.15])
    path_deg = rng.uniform(*[(-90, -15), (-25, 8), (-90, -65), (0, 90)][band])
    any_bank_deg = rng.uniform(-180, 180)
    if style == "hold":
        return (rng.normal(-2, 8) if rng.random() < 0.6 else path_deg), any_bank_deg * rng.choice([0, 0, 0.4])
    if style == "loop":
        return path_deg, rng.choice([0.0, 0.0, 180.0])
    if style == "turn":
        return rng.uniform(-15, 35), rng.choice([-1, 1]) * rng.uniform(45, 85)
    return path_deg, any_bank_deg * rng.choice([1, 1, 1, 0.5, 0.05])


class LeadIn:
    """The manoeuvre under way at the fly-up. Sometimes the pilot has just let go, or has just begun another."""

    def __init__(self, law: StandardRecovery, rng: np.random.Generator, trimmed: State) -> None:
        self._law, self._profile, self._rng, self._trimmed = law, law.profile, rng, trimmed
        self._recovering: WayOut | None = None

    def legs(self, draw: Draw) -> list[Leg]:
        rng, trimmed = self._rng, self._trimmed
        if draw.style == "hands_off" and rng.random() < 0.08:
            return [(partial(self._begin, "hands_off"), int(rng.integers(0, 10)))]
        if draw.sudden:
            # A turn or loop takes its bank from the state that it begins in, so it is shown a banked one.
            flying = self._begin(draw.style, trimmed._replace(bank_rad=rng.uniform(-1.45, 1.45)))
            return [(lambda _: flying, int(rng.integers(1, 10)))]
        if draw.style == "fly_up":
            return [
                (partial(self._begin, "fly_up"), int(rng.integers(1, int(4 * self._profile.recovery.look_ahead_s))))
            ]
        legs: list[Leg] = [(partial(self._begin, draw.style), int(rng.integers(10, 30)))]
        if draw.style == "stick" or (draw.style != "hands_off" and rng.random() < 0.45):
            change = "stick" if draw.style == "stick" else str(rng.choice(["hands_off", "bank", "stick"]))
            legs.append((partial(self._begin, change), int(rng.integers(1, 20))))
        return legs

    def way_out(self, state: State) -> WayOut:
        """A fly-up that is under way is most often asked about as it is."""
        if self._recovering and self._rng.random() < 0.6:
            return carried_on(self._recovering, state, self._law.ways_out(state)[0])
        return draw_way_out(self._law, self._rng, state)

    def _begin(self, style: str, state: State) -> Flying:
        profile, rng, trimmed = self._profile, self._rng, self._trimmed
        limits, throttle = profile.limits, float(rng.choice([trimmed.throttle, rng.uniform(), 0.0, 1.0]))
        if style == "fly_up":
            self._recovering = draw_way_out(self._law, rng, state)
            return Autopilot(profile, self._law, self._recovering).fly
        if style == "hands_off":
            # The trim may have been set at another speed.
            controls = Controls(trimmed.pitch_stick + rng.normal(0, 0.05) * (rng.random() < 0.6), 0.0, throttle)
            return lambda _: controls
        pull_g, axes = 1 + (limits.max_load_factor_g - 1) * rng.beta(2, 2.3), axes_of(state)
        limited = style == "stick" and (profile.damper is not None or not limits.aerobatic)
        if style == "stick":
            pitch_stick, roll_stick = np.clip(rng.uniform(-1.15, 1.15, 2), -1, 1).tolist()
            moved = Controls(pitch_stick, roll_stick, throttle)
            manoeuvre = manoeuvres.within_limits(moved, limits) if limited else manoeuvres.hold_stick(moved)
        elif style == "hold":
            path_rad = 0.999 * climb_rad(axes[1]) + rng.normal(0, 0.15) * (rng.random() < 0.5)
            manoeuvre = manoeuvres.hold_path(path_rad, state.bank_rad, pull_g)
        elif style == "turn":
            bank_rad = state.bank_rad if rng.random() < 0.5 else None
            manoeuvre = manoeuvres.climbing_turn(state, rng.uniform(0, 0.5), bank_rad, pull_g)
        elif style == "bank":
            wanted_g = rng.uniform(limits.min_load_factor_g, 1.5) if rng.random() < 0.3 else pull_g
            manoeuvre = manoeuvres.overbank(state.bank_rad + rng.normal(0, 1.2), wanted_g)
        else:
            manoeuvre = manoeuvres.loop(axes, 0.0 if style == "loop" else state.bank_rad + rng.normal(0, 0.3), pull_g)
        manoeuvre["throttle"] = throttle
        return partial(manoeuvres.fly_manoeuvre, manoeuvre, inner_loop(profile, damped=limited))
