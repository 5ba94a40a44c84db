"""How far a judged flight is from the failure that a search aims at. A margin of 0 or less is that failure."""

import math

import numpy as np

from gcas.core.profile import load_profile
from gcas.core.state import CYCLE_S, cycle_at
from gcas.simulation.causes import Cause
from gcas.simulation.diagnosis import diagnose, is_open
from gcas.simulation.judging import Judgement
from gcas.simulation.result import FlownRun
from gcas.studies.accuracy import first_recovery, recovery_clearance_m
from gcas.studies.schema import RareSettings
from gcas.system.flyups import FlyUp
from gcas.world.contact import Outcome
from gcas.world.faults import thrust_lost

BEYOND_SAVING, FAILED = math.inf, -math.inf
OTHER_KIND = 1e6
"""Added to the margin of a flight that cannot fail in the way aimed at, so that it ranks behind all that can."""
_LEAST_ALLOWANCE_M = 1.0


def margin(judgement: Judgement, rare: RareSettings) -> float:
    result, alone = judgement.result, judgement.unprotected
    if result.scenario.gcas.enabled and alone.encounter and not alone.recoverable:
        return BEYOND_SAVING
    outcome, least_m = result.cycles[-1].contact.outcome, result.summary["min_clearance_m"] or 0.0
    if outcome is Outcome.DIVERGED:
        return FAILED
    if rare.aim in ("broken_bound", "stall"):
        left = _share_of_bound_left(result) if rare.aim == "broken_bound" else _share_of_alpha_left(result)
        return OTHER_KIND + least_m if left is None else left
    if rare.aim == "loss" and not alone.encounter:
        return OTHER_KIND + (alone.unprotected_min_clearance_m or 0.0)
    if rare.aim == "induced_impact" and alone.encounter:
        return OTHER_KIND - alone.unprotected_end_s
    if outcome is Outcome.IMPACT or (outcome is Outcome.LEFT_TERRAIN and rare.aim != "induced_impact"):
        return FAILED
    if not rare.clearance_m:
        return _share_of_buffer_left(result)
    # Short of failure the recovery's clearance leads the search, which a low but harmless entry would lead astray.
    return (least_m if least_m <= rare.clearance_m else recovery_clearance_m(result) or least_m) - rare.clearance_m


def cause_of(result: FlownRun, rare: RareSettings) -> Cause | None:
    """That of the broken bound, if that is the aim, and else that of the impact, if there was one."""
    if rare.aim != "broken_bound" or (recovery := first_recovery(result)) is None:
        return diagnose(result)
    flyup = result.flyups[0]
    if thrust_lost(result.scenario.faults, flyup.start_s + recovery.times_s[-1]):
        return Cause.THRUST_LOSS
    if flyup.situation.coasted_s:
        return Cause.SENSOR
    return Cause.FALLBACK if flyup.prediction and flyup.prediction.fallback else Cause.PREDICTION_ERROR


def _share_of_buffer_left(result: FlownRun) -> float:
    """The least clearance, as a share of what the system allowed for at that point of the flight.

    Clearance alone would lead the search to gentle approaches, whose buffer is rightly small, and away from a steep one
    that has lost most of a large buffer.
    """
    cycles, settings = result.cycles, result.scenario.gcas
    allowed_m = np.full(len(cycles), max(settings.minimum_clearance_m, _LEAST_ALLOWANCE_M))
    usual_g = settings.applied_to(load_profile(result.scenario.aircraft.model)).recovery.load_factor_g
    first_open = next((index for index, cycle in enumerate(cycles) if is_open(cycle.verdict)), len(cycles))
    for flyup in result.flyups:
        buffer, prediction, flown = flyup.verdict.buffer, flyup.verdict.prediction, _cycles_of(flyup)
        if prediction is None or not math.isfinite(buffer.total_m):
            continue
        into_s = CYCLE_S * np.arange(len(allowed_m[flown]))
        bound_m = settings.bound_scale * np.interp(into_s, prediction.times_s, prediction.vertical_bound_m)
        # A flight that began inside its buffer was promised no more than the predicted clearance.
        promised_m = flyup.verdict.clearance_m if flown.start < first_open else math.inf
        whole_m = buffer.minimum_m + buffer.map_m + buffer.navigation_m + bound_m
        whole_m += _reserve_drawn_m(flyup, usual_g)
        allowed_m[flown] = np.maximum(allowed_m[flown], np.minimum(whole_m, promised_m))
    return min(float(np.min(np.divide([cycle.contact.least_clearance_m for cycle in cycles], allowed_m))), OTHER_KIND)


def _reserve_drawn_m(flyup: FlyUp, usual_g: float) -> float:
    """Roughly the height that was saved by pulling harder than planned. A flight that needed it was a near miss."""
    situation = flyup.situation
    planned_g = max(usual_g, min(situation.load_factor_g, situation.state.load_factor_g))
    hardest_g = max(planned_g, situation.load_factor_g, *(way_out.load_factor_g for _, way_out in flyup.switches))
    return (1.0 - planned_g / hardest_g) * (situation.state.altitude_msl_m - flyup.predicted_lowest_msl_m)


def _share_of_bound_left(result: FlownRun) -> float | None:
    """Beneath the first recovery. The bound does not answer for an error in the sensed altitude."""
    if (recovery := first_recovery(result)) is None or (prediction := result.flyups[0].prediction) is None:
        return None
    flyup = result.flyups[0]
    truth = result.cycles[cycle_at(flyup.start_s) - cycle_at(flyup.situation.latency_s)].state
    flown_m = recovery.flown_m[:, 2] + flyup.situation.state.altitude_msl_m - truth.altitude_msl_m
    bound_m = np.interp(recovery.times_s, prediction.times_s, prediction.vertical_bound_m)
    return float(np.min((flown_m - recovery.predicted_m[:, 2] + bound_m) / np.maximum(bound_m, _LEAST_ALLOWANCE_M)))


def _share_of_alpha_left(result: FlownRun) -> float | None:
    """Before the stall, in the fly-ups that began unstalled."""
    stall_rad = math.radians(load_profile(result.scenario.aircraft.model).limits.stall_alpha_deg)
    flown = ([cycle.state.alpha_rad for cycle in result.cycles[_cycles_of(flyup)]] for flyup in result.flyups)
    return min((1.0 - max(alphas) / stall_rad for alphas in flown if alphas[0] <= stall_rad), default=None)


def _cycles_of(flyup: FlyUp) -> slice:
    return slice(cycle_at(flyup.start_s), None if flyup.end_s is None else cycle_at(flyup.end_s) + 1)
