"""A judged flight in the terms of a study's row."""

import math
from itertools import pairwise
from typing import Any

from gcas.core.profile import load_profile
from gcas.core.state import CYCLES_PER_S, cycle_at
from gcas.simulation.diagnosis import diagnose
from gcas.simulation.judging import Judge, Judgement
from gcas.simulation.result import FlownRun
from gcas.simulation.unprotected import NUISANCE_CLEARANCE_M
from gcas.studies.accuracy import bound_margin_m, prediction_errors, recovery_clearance_m
from gcas.studies.kinds import Kind, is_over_once_saved
from gcas.studies.missions import MISSIONS
from gcas.studies.schema import Study

_KEPT = (
    "outcome", "end_s", "min_clearance_m", "peak_load_factor_g", "first_warning_s", "fallback_share", "stood_down_s",
    "uncovered_s", "void_s", "bound_scale", "calibrated",
)  # fmt: skip


def judge_for(study: Study, kind: Kind | None, reaction_time: bool = True) -> Judge:
    """The judge of one case of a study, whose kind is None unless it was drawn from `encounters`."""
    return Judge(
        reaction_time and study.reaction_time,
        nuisance_clearance_m(study, kind),
        whole_duration=not is_over_once_saved(kind),
    )


def nuisance_clearance_m(study: Study, kind: Kind | None) -> float:
    if study.nuisance_clearance_m is not None:
        return study.nuisance_clearance_m
    return MISSIONS[kind].nuisance_clearance_m if kind in MISSIONS else NUISANCE_CLEARANCE_M


def findings(judgement: Judgement) -> dict[str, Any]:
    result, reaction_s = judgement.result, judgement.reaction_time_s
    summary = result.summary
    first = summary["flyups"][0] if result.flyups else {}
    return {
        **{key: summary[key] for key in _KEPT},
        **judgement.unprotected._asdict(),
        "saved": judgement.saved,
        "loss": judgement.loss,
        "cause": diagnose(result) if judgement.loss or judgement.induced else None,
        "induced_impact": judgement.induced,
        "nuisance": judgement.nuisance_flyups > 0 and not judgement.unprotected.encounter,
        "nuisance_flyups": judgement.nuisance_flyups,
        **_harm(result),
        **_warnings(result),
        "recovery_clearance_m": recovery_clearance_m(result),
        "bound_margin_m": bound_margin_m(result),
        "flown_s": summary["end_s"],
        "flyups": len(result.flyups),
        "first_flyup_s": first.get("start_s"),
        "first_flyup_buffer_m": first.get("buffer_m"),
        "first_flyup_fallback": first.get("fallback", False),
        "latest_flyup_s": None if reaction_s is None else round(first["start_s"] + reaction_s, 6),
        "reaction_time_s": reaction_s,
        **prediction_errors(result),
    }


def _warnings(result: FlownRun) -> dict[str, Any]:
    """Counted while the pilot flies. The lead is that of the first fly-up."""
    sounding = [bool(cycle.verdict.warning) and not cycle.flying_up for cycle in result.cycles[:-1]]
    lead = None
    if result.flyups:
        before = sounding[: cycle_at(result.flyups[0].start_s)][::-1]
        lead = [*before, False].index(False) / CYCLES_PER_S
    return {
        "warnings": sum(now and not earlier for earlier, now in pairwise([False, *sounding])),
        "warning_s": sum(sounding) / CYCLES_PER_S,
        "pilot_s": sum(not cycle.flying_up for cycle in result.cycles[:-1]) / CYCLES_PER_S,
        "warning_lead_s": lead,
    }


def _harm(result: FlownRun) -> dict[str, bool]:
    """Whether any fly-up took the aircraft from within its limit of load factor, or of alpha, to beyond it."""
    limits, harm = load_profile(result.scenario.aircraft.model).limits, {"overstressed": False, "stalled": False}
    for flyup in result.flyups:
        flown = result.cycles[cycle_at(flyup.start_s) : None if flyup.end_s is None else cycle_at(flyup.end_s) + 1]
        overstressed = [cycle.state.load_factor_g > limits.max_load_factor_g for cycle in flown]
        stalled = [math.degrees(cycle.state.alpha_rad) > limits.stall_alpha_deg for cycle in flown]
        for name, beyond in (("overstressed", overstressed), ("stalled", stalled)):
            harm[name] |= any(beyond) and not beyond[0]
    return harm
