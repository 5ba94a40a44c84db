"""A run in words, for the terminal, the pages, the figures and the exports."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gcas.core.units import MPS_PER_KT
from gcas.reporting.run.recording import Recording
from gcas.reporting.style import Units

BUFFER_ITEMS = {
    "minimum_m": "Minimum clearance",
    "prediction_m": "Prediction error",
    "map_m": "Map error",
    "navigation_m": "Navigation error",
    "timing_m": "Loss in one more cycle",
}
_ENDINGS = {
    "no_impact": "No impact in {:.1f} s",
    "impact": "Impact at {:.1f} s",
    "left_terrain": "Left the map at {:.1f} s",
    "diverged": "The simulation diverged at {:.1f} s",
}
_CHECKED_PATHS = {
    "recovery": "the predicted recovery",
    "time-to-impact": "flying straight on",
    "forecast": "the pilot's forecast path",
}
_HANDBACKS = {"released": "handed back", "overridden": "was overridden by the pilot"}
_ROLLS = {1: "rolling right", -1: "rolling left", 0: "pulling through"}


def headline(recording: Recording) -> str:
    summary = recording.summary
    ending, flyups = _ENDINGS[summary["outcome"]].format(summary["end_s"]), len(summary["flyups"])
    if not summary["enabled"]:
        return f"{ending}, with the system off"
    if not flyups:
        return f"{ending}, with no fly-up"
    return f"{ending}, {'despite' if summary['outcome'] == 'impact' else 'with'} {flyups} fly-up{'s' * (flyups > 1)}"


def setting(recording: Recording) -> str:
    summary, parts = recording.summary, [recording.aircraft, f"{recording.terrain} terrain"]
    if summary["enabled"]:
        trigger = "your own" if "trigger" in recording.stand_ins else summary["trigger"]
        if trigger != "recovery":
            parts.append(f"{trigger} trigger")
        # Earlier releases name a predictor even where the trigger used none.
        if summary["predictor"] and trigger not in ("altitude-floor", "time-to-impact", "forecast"):
            parts.append(f"{Path(summary['predictor']).name} predictor")
    return ", ".join(parts)


def findings(recording: Recording, units: Units) -> list[str]:
    """What follows the headline: how close it came, and what would have happened otherwise."""
    summary, height = recording.summary, units.height.text
    load = f"the peak load factor was {summary['peak_load_factor_g']:.1f} g"
    if summary["outcome"] == "impact":
        lines = [f"It hit the ground at {_flight_condition(recording, -1, units)}; {load}."]
    else:
        least, rows = height(summary["min_clearance_m"]), recording.flyup_rows
        if rows and recording.lowest_row < rows[0]:
            least += f" ({height(np.nanmin(recording.columns['clearance_m'][rows[0] :]))} from the fly-up on)"
        lines = [f"The least clearance was {least}, and {load}."]
    if not (unprotected := recording.unprotected):
        return lines
    if unprotected.outcome == "impact":
        lines.append(f"With the system off, it hits the ground at {unprotected.end_s:.1f} s.")
    elif unprotected.outcome == "no_impact":
        stays = f"With the system off, it stays {height(unprotected.min_clearance_m)} or more above the ground"
        if summary["outcome"] == "impact":
            lines.append(f"{stays}, so the system induced the impact.")
        else:
            lines.append(stays + (", so the fly-up was a nuisance." if unprotected.nuisance else "."))
    else:
        ending = "it leaves the map" if unprotected.outcome == "left_terrain" else "the simulation diverges"
        lines.append(f"With the system off, {ending} at {unprotected.end_s:.1f} s.")
    if (spare_s := unprotected.reaction_time_s) is not None and spare_s >= 0 and summary["outcome"] == "impact":
        lines.append("Some recovery begun as late as the first fly-up would have missed the ground.")
    elif spare_s is not None and spare_s > 0:
        lines.append(f"The first fly-up could have waited {spare_s:.1f} s more and still missed the ground.")
    elif spare_s is not None:
        timing = f"{-spare_s:.1f} s too late" if spare_s else "at the last moment"
        lines.append(f"The first fly-up began {timing}.")
    return lines


def synopsis(recording: Recording, units: Units) -> str:
    return " ".join([f"{headline(recording)}.", *findings(recording, units)[:2]])


def cautions(summary: Mapping[str, Any], stand_ins: Sequence[str] = ()) -> Iterator[str]:
    """Whatever limits the trust that the result deserves."""
    if summary["outcome"] == "left_terrain":
        yield 'The run ends at the edge of the map. Use a larger one, or set terrain.beyond_edge = "mirror".'
    if summary["outcome"] == "diverged":
        yield "The flight model gave impossible values, so the run says nothing about what came next."
    if share := summary["fallback_share"]:
        yield (
            f"In {f'{share:.0%}' if share >= 0.01 else 'under 1%'} of its cycles the flight lay outside the "
            "predictor's training range, and a more cautious prediction stood in."
        )
    if seconds := summary["stood_down_s"]:
        cause = "with the gear down" if summary.get("gear_down") else "when its inputs were invalid"
        yield f"The system stood down for {seconds:.1f} s, {cause}, and could start no fly-up."
    if seconds := summary["uncovered_s"]:
        yield f"For {seconds:.1f} s the scan reached past the edge of the map, where there is no protection."
    if seconds := summary["void_s"]:
        yield f"For {seconds:.1f} s the clearance rested on a void in the terrain data, whose height is an estimate."
    if "trigger" in stand_ins:
        yield "It flew with your own trigger, so its scenario alone does not repeat it."


def flyup_label(recording: Recording, index: int) -> str:
    """Its number and, where the aircraft has a choice, the escape that it flew."""
    escape = recording.summary["flyups"][index]["escape"].replace("_", " ")
    return f"{index + 1} ({escape})" if len(recording.allowed_escapes) > 1 else str(index + 1)


def way_out(recording: Recording, row: int, flown: Mapping[str, Any]) -> str:
    """The escape flown at a row, with its load factor and, where the aircraft is inverted and so has a choice, roll."""
    words: str = flown["escape"].replace("_", " ")
    if flown.get("load_factor_g") is not None:
        words += f" at {round(flown['load_factor_g'], 1):g} g"
    if flown.get("roll_direction") is not None and abs(recording.columns["bank_deg"][row]) > 90:
        words += f", {_ROLLS[round(flown['roll_direction'])]}"
    return words


def explain_flyup(recording: Recording, index: int, units: Units) -> str:
    flyup, row = recording.summary["flyups"][index], recording.flyup_rows[index]
    columns, height = recording.columns, units.height.text
    end = "was still flying when the run ended"
    if flyup["end_s"] is not None:
        end = f"{_HANDBACKS[flyup['ended_by']]} at {flyup['end_s']:.1f} s"
    steps = [f"The escape was {way_out(recording, row, flyup)}. "] * (flyup.get("load_factor_g") is not None)
    for switch in flyup["switches"]:
        changed_to = way_out(recording, recording.row_at(switch["time_s"]), switch)
        steps.append(f"At {switch['time_s']:.1f} s the escape changed to {changed_to}. ")
    return (
        f"Fly-up {flyup_label(recording, index)} began at {flyup['start_s']:.1f} s, "
        f"{height(columns['clearance_m'][row])} above the ground at {_flight_condition(recording, row, units)}, "
        f"{_reason(recording, flyup, units)}. {''.join(steps)}It {end}."
    )


def _reason(recording: Recording, flyup: dict[str, Any], units: Units) -> str:
    clearance_m, buffer_m, height = flyup["predicted_clearance_m"], flyup["buffer_m"], units.height.text
    trigger = recording.summary["trigger"]
    if flyup["cause"] == "commanded":
        return "as the scenario commanded"
    if "trigger" in recording.stand_ins or clearance_m is None or buffer_m is None:
        return "because the trigger asked for it"
    if trigger == "altitude-floor":
        return f"because it was below the floor of {height(buffer_m)}"
    path = _CHECKED_PATHS.get(trigger, "the path that the trigger checks")
    if trigger == "recovery" and len(recording.allowed_escapes) > 1:
        path = f"the best of its {len(recording.allowed_escapes)} escapes"
    fate = "met the ground"
    if clearance_m > 0:
        fate = f"cleared the ground by {height(clearance_m)} against a buffer of {height(buffer_m)}"
    doubts = ", on a fallback prediction" * flyup["fallback"] + ", over a void in the map" * flyup["on_void"]
    return f"because {path} {fate}{doubts}"


def _flight_condition(recording: Recording, row: int, units: Units) -> str:
    path_deg = round(float(recording.columns["flight_path_deg"][row]))
    path = f"in a {'climb' if path_deg > 0 else 'dive'} of {abs(path_deg)}°" if path_deg else "in level flight"
    return f"{units.speed.text(recording.columns['airspeed_kcas'][row] * MPS_PER_KT)} CAS {path}"
