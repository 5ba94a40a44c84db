"""Where training flights begin, in what air, and what the pilot does just before the fly-up."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from gcas.core.atmosphere import air_at, calibrated_airspeed_kcas, true_airspeed_mps
from gcas.core.geometry import axes_of
from gcas.core.profile import Profile
from gcas.core.state import Controls, State
from gcas.core.steering import Steering
from gcas.core.units import GRAVITY_MPS2
from gcas.scenario.environment import Gust, WindSettings
from gcas.system.coupling.autopilot import Autopilot
from gcas.system.coupling.law import choose_roll_direction
from gcas.world.manoeuvres import ClimbingTurn, HoldPath, Loop, Manoeuvre, Overbank
from gcas.world.trim import Entry

Flying = Callable[[State], Controls]
Leg = tuple[Callable[[State], Flying], int]
"""How to begin flying from a state, and for how many cycles."""

_STYLES = {
    "hands_off": 0.33,
    "hold": 0.15,
    "loop": 0.09,
    "oblique_loop": 0.11,
    "turn": 0.09,
    "bank": 0.16,
    "fly_up": 0.07,
}
_INSTEAD_OF_AEROBATICS = {"loop": "hold", "oblique_loop": "fly_up"}
_PACES = (0, 9 / 34, 20 / 34, 1)
"""Where the slowest, the two usual and the fastest airspeeds lie on the scale that is drawn from."""
_LOWEST_GROUND_M, _USUAL_HIGHEST_GROUND_M, _HIGHEST_GROUND_M = -430, 4500, 8850


class Draw(NamedTuple):
    entry: Entry
    wind: WindSettings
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
        style = str(rng.choice(["hands_off", "oblique_loop", "bank"], p=[0.4, 0.2, 0.4]))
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
    radius_m = true_airspeed_mps(airspeed_kcas, 2000.0) ** 2 / (GRAVITY_MPS2 * (profile.recovery.load_factor_g - 0.7))
    altitude_m = min(ground_m + radius_m * (1 - math.cos(math.radians(min(path_deg, 0)))), limits.max_altitude_msl_m)
    airspeed_kcas = min(airspeed_kcas, calibrated_airspeed_kcas(limits.max_mach, air_at(altitude_m)[0]))
    mass_kg = limits.usual_mass_kg if rng.random() < 0.4 else rng.uniform(limits.min_mass_kg, limits.max_mass_kg)
    angles_rad = rng.uniform(0, math.tau), math.radians(path_deg), math.radians(bank_deg)
    entry = Entry(rng.uniform(-60, 60), 0.0, altitude_m, airspeed_kcas, *angles_rad, mass_kg)
    return Draw(entry, _draw_wind(rng), style, sudden)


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


def _draw_wind(rng: np.random.Generator) -> WindSettings:
    steady = {"from_deg": rng.uniform(0, 360), "speed_mps": rng.uniform(0, 30) * (rng.random() < 0.8)}
    air = rng.choice(["calm", "light", "moderate", "severe", "noise", "gust"], p=[0.52, 0.14, 0.15, 0.04, 0.12, 0.03])
    if air == "calm":
        return WindSettings.model_validate(steady)
    if air == "gust":
        timing = {"start_s": rng.uniform(0, 2), "duration_s": rng.uniform(3, 12)}
        gust = Gust(**timing, speed_mps=rng.uniform(0, 15), from_deg=rng.uniform(0, 360), down_mps=rng.uniform(-15, 15))
        return WindSettings.model_validate(steady | {"gusts": [gust]})
    noise = {"noise_sigma_mps": rng.uniform(0, 10), "noise_correlation_s": math.exp(rng.uniform(-0.7, 2.3))}
    if air == "noise":
        return WindSettings.model_validate(steady | noise | {"turbulence": str(rng.choice(["none", "none", "light"]))})
    return WindSettings.model_validate(steady | {"turbulence": str(air)})


def draw_lead_in(profile: Profile, rng: np.random.Generator, draw: Draw, trimmed: State) -> list[Leg]:
    """The manoeuvre under way at the fly-up; sometimes the pilot has just let go or begun to roll."""
    if draw.style == "hands_off" and rng.random() < 0.08:
        return [(partial(_begin, profile, rng, "hands_off", trimmed), int(rng.integers(0, 10)))]
    if draw.sudden:
        # A turn or loop takes its bank from the state that it begins in, so it is shown a banked one.
        aimed = trimmed._replace(bank_rad=rng.uniform(-1.45, 1.45))
        flying = _begin(profile, rng, draw.style, trimmed, aimed)
        return [(lambda _: flying, int(rng.integers(1, 10)))]
    legs: list[Leg] = [(partial(_begin, profile, rng, draw.style, trimmed), int(rng.integers(10, 30)))]
    if draw.style != "hands_off" and rng.random() < 0.45:
        change = str(rng.choice(["hands_off", "bank"]))
        legs.append((partial(_begin, profile, rng, change, trimmed), int(rng.integers(1, 20))))
    return legs


def _begin(profile: Profile, rng: np.random.Generator, style: str, trimmed: State, state: State) -> Flying:
    limits, throttle = profile.limits, float(rng.choice([trimmed.throttle, rng.uniform(), 0.0, 1.0]))
    if style == "fly_up":
        escape = str(rng.choice(list(profile.recovery.escapes)))
        return Autopilot(profile, escape, choose_roll_direction(state)).controls
    if style == "hands_off":
        # The trim may have been set at another speed.
        stick = trimmed.pitch_stick + rng.normal(0, 0.05) * (rng.random() < 0.6)
        return lambda _: Controls(stick, 0.0, throttle)
    pull_g = 1 + (limits.max_load_factor_g - 1) * rng.beta(2, 2.3)
    axes = axes_of(state)
    manoeuvre: Manoeuvre
    if style == "hold":
        path_rad = math.asin(-axes[1][2] * 0.999) + rng.normal(0, 0.15) * (rng.random() < 0.5)
        manoeuvre = HoldPath(path_rad, state.bank_rad, pull_g)
    elif style == "turn":
        manoeuvre = ClimbingTurn(state, rng.uniform(0, 0.5), state.bank_rad if rng.random() < 0.5 else None, pull_g)
    elif style == "bank":
        wanted_g = rng.uniform(limits.min_load_factor_g, 1.5) if rng.random() < 0.3 else pull_g
        manoeuvre = Overbank(state.bank_rad + rng.normal(0, 1.2), wanted_g)
    else:
        manoeuvre = Loop(axes, 0.0 if style == "loop" else state.bank_rad + rng.normal(0, 0.3), pull_g)
    steering = Steering(profile)
    return lambda now: steering.controls(now, *manoeuvre.steer(now, axes_of(now)), throttle)
