"""Finding the inner loop's gains by flying steps in pitch and roll."""

import math
from collections.abc import Callable
from itertools import accumulate, product, takewhile

import numpy as np

from gcas.core.errors import InputError
from gcas.core.geometry import axes_of, roll_error_rad
from gcas.core.profile import Damper, Profile
from gcas.core.state import CONTROL_S, Controls, State, state_of
from gcas.core.steering import inner_loop, steer
from gcas.learning.airframes.performance import CALM, level_entry
from gcas.world.plant import Plant, Snapshot
from gcas.world.trim import start_flight
from gcas.world.world import Flying

_STICK_STEP = 0.2  # Enough to take up the slack in a model that has some.
_STEP_S = 5.0
_OVERSHOOT_COST, _STIRRING_COST = 2.0, 0.04
_BANK_STEP_RAD = math.radians(70)
_PITCH_CHOICES = {
    "pitch_bandwidth_per_s": (0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0, 6.0),
    "pitch_lead_s": (0.0, 0.1, 0.2, 0.3, 0.45, 0.7),
}
_ROLL_CHOICES = {"roll_stick_per_rad": (0.6, 1.0, 1.5, 2.2, 3.2), "roll_lead_s": (0.05, 0.12, 0.2, 0.3, 0.45, 0.7)}
_DAMPER_CHOICES = {
    "bandwidth_per_s": (1.5, 3.0, 6.0),
    "alpha_gain": (0.5, 1.0, 2.0, 3.0),
    "rate_gain_s": (0.1, 0.25, 0.5, 1.0),
}


def tune_inner_loop(plant: Plant, profile: Profile) -> Profile:
    """The profile with gains that do best over its slow, middle and fast speeds together."""
    limits = profile.limits
    speeds_kcas = limits.usual_airspeeds_kcas[0], profile.gains.reference_kcas, 0.9 * limits.max_airspeed_kcas
    entries = [level_entry(airspeed_kcas, limits.usual_mass_kg) for airspeed_kcas in speeds_kcas]
    starts = []
    for entry in entries:
        start_flight(plant, profile, entry, CALM)
        starts.append(plant.snapshot())

    responses = [_g_per_stick(plant, start) for start in starts]
    if not all(response > 0 for response in responses):
        raise InputError(f"The model '{profile.title}' does not pitch up when fcs/elevator-cmd-norm is negative.")
    exponent, intercept = np.polyfit(np.log(np.divide(speeds_kcas, speeds_kcas[1])), np.log(responses), 1).tolist()
    profile = _with_gains(profile, g_per_stick=round(math.exp(intercept), 2), g_per_stick_exponent=round(exponent, 2))

    def best(trials: list[Profile], cost: Callable[[Plant, Profile, Snapshot], float]) -> Profile:
        chosen, least = trials[0], math.inf
        for trial in trials:
            totals = accumulate(cost(plant, trial, start) for start in starts)
            # No cost is negative, so a trial is dropped as soon as it falls behind.
            if len(ahead := list(takewhile(least.__gt__, totals))) == len(starts):
                chosen, least = trial, ahead[-1]
        return chosen

    for choices, cost in ((_PITCH_CHOICES, _pitch_cost), (_ROLL_CHOICES, _roll_cost)):
        trials = [_with_gains(profile, **dict(zip(choices, row, strict=True))) for row in product(*choices.values())]
        profile = best(trials, cost)
    # The first trial has no damper, which is what a model with controls of its own may prefer.
    rows = [dict(zip(_DAMPER_CHOICES, row, strict=True)) for row in product(*_DAMPER_CHOICES.values())]
    dampers = [Damper(**row, sideslip_share=0.5 if limits.aerobatic else 0.0) for row in rows]
    return best([profile.model_copy(update={"damper": damper}) for damper in (None, *dampers)], _pitch_cost)


def _with_gains(profile: Profile, **gains: float) -> Profile:
    return profile.model_copy(update={"gains": profile.gains.model_copy(update=gains)})


def _flown(plant: Plant, start: Snapshot, controls: Flying, duration_s: float) -> list[State]:
    plant.restore(start, has_flown=False)
    states = [start.state]
    for _ in range(round(duration_s / CONTROL_S)):
        plant.fly(controls(plant.now), CALM)
        states.append(plant.state())
    return states


def _g_per_stick(plant: Plant, start: Snapshot) -> float:
    pulled = Controls(start.state.pitch_stick + _STICK_STEP, 0.0, start.state.throttle)
    settled = _flown(plant, start, lambda _: pulled, 2.5)[round(1 / CONTROL_S) :]
    return float(np.mean([state.load_factor_g for state in settled]) - start.state.load_factor_g) / _STICK_STEP


def _pitch_cost(plant: Plant, profile: Profile, start: Snapshot) -> float:
    loop, wanted_g = inner_loop(profile, recovering=True), profile.recovery.load_factor_g
    states = _flown(plant, start, lambda now: steer(loop, now, 0.0, wanted_g, 1.0), _STEP_S)
    max_alpha_rad = math.radians(profile.limits.max_alpha_deg)
    excess = [max((s.load_factor_g - wanted_g) / (wanted_g - 1), s.alpha_rad / max_alpha_rad - 1) for s in states]
    return _step_cost(excess, [state.pitch_stick for state in states])


def _roll_cost(plant: Plant, profile: Profile, start: Snapshot) -> float:
    loop = inner_loop(profile)

    def to_roll_rad(state: State) -> float:
        return roll_error_rad(*axes_of(state)[2:], _BANK_STEP_RAD)

    states = _flown(plant, start, lambda now: steer(loop, now, to_roll_rad(state_of(now)), 1.5, 1.0), _STEP_S)
    return _step_cost([-to_roll_rad(s) / _BANK_STEP_RAD for s in states], [s.roll_stick for s in states])


def _step_cost(excess: list[float], stick: list[float]) -> float:
    """`excess` is how far past its goal a response is, as a share of the step."""
    return float(
        np.abs(excess).mean() + _OVERSHOOT_COST * max(*excess, 0.0) + _STIRRING_COST * np.abs(np.diff(stick)).sum()
    )
