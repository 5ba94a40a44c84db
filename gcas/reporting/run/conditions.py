"""What a run was flown with, in words: its parts, its air, how the aircraft differed from its model, and its faults.

Runs stored by earlier releases lack most of these keys, and say nothing about them.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from gcas.reporting.run.recording import Recording
from gcas.reporting.style import Units


def spoken(name: object) -> str:
    """The name of a key or a choice, as words."""
    return str(name).replace("_", " ")


def air_and_faults(recording: Recording, units: Units) -> list[str]:
    """Sentences on whatever made the world differ from a calm standard day in a sound aircraft."""
    summary = recording.summary
    sentences = [*_air(recording, units), *_mismatch(summary.get("mismatch") or {})]
    for fault in summary.get("faults", ()):
        if fault["start_s"] <= summary["end_s"]:
            sentences.append(f"{fault_label(fault, units)} began at {fault['start_s']:.1f} s. The system was not told.")
    for found in summary.get("height_disagreements", ()):
        until = "to the end" if found["end_s"] >= summary["end_s"] else f"to {found['end_s']:.1f} s"
        sentences.append(
            f"From {found['start_s']:.1f} s {until}, the sensed height disagreed with the {found['found_by']} "
            f"by up to {units.height.text(abs(found['size_m']))}, and the system used the lower figure."
        )
    if seconds := summary.get("coasted_s"):
        sentences.append(f"The system coasted on its last good readings for {seconds:.1f} s, with a growing buffer.")
    return sentences


def fault_label(fault: Mapping[str, Any], units: Units) -> str:
    """Its kind and sizes, such as "Altitude step (size 60 m)"."""
    sizes = [
        _size(key, value, units) for key, value in fault.items() if key not in ("kind", "start_s") and value is not None
    ]
    return spoken(fault["kind"]).capitalize() + f" ({', '.join(sizes)})" * bool(sizes)


def parts(recording: Recording) -> list[str]:
    """Sentences on who and what flew."""
    summary, sentences = recording.summary, []
    if (pilots := summary.get("pilots")) and "pilot" not in recording.stand_ins:
        sentences.append(f"The pilot's script was: {', '.join(map(spoken, pilots))}.")
    if not summary["enabled"]:
        return sentences
    if law := summary.get("recovery"):
        escapes = ", ".join(map(spoken, recording.allowed_escapes))
        sentences.append(f"The recovery law was '{law}', with these escapes: {escapes}.")
    if summary.get("calibrated") is False:
        sentences.append("The predictor stated its own error bounds. `gcas calibrate` would measure them.")
    if (scale := summary.get("bound_scale")) not in (None, 1):
        sentences.append(f"The predictor's error bounds were multiplied by {scale:g}.")
    if (share := summary.get("warning_share")) is not None:
        sentences.append(f"The warning sounded for {share:.0%} of the time that the pilot flew.")
    return sentences


def _air(recording: Recording, units: Units) -> Iterator[str]:
    air = recording.summary.get("air") or {}
    if air.get("speed_mps"):
        manner = ", rising and sinking with the terrain" * air["follows_terrain"]
        yield f"The wind blew from {round(air['from_deg']) % 360:03d}° at {units.speed.text(air['speed_mps'])}{manner}."
    if air.get("turbulence", "none") != "none":
        yield f"The turbulence was {air['turbulence']}."
    row = int(np.argmax(sinking_mps := np.nan_to_num(recording.columns["wind_down_mps"])))
    if sinking_mps[row] >= 1:
        time_s = recording.columns["time_s"][row]
        yield f"The strongest downdraught was {units.speed.text(sinking_mps[row])}, at {time_s:.1f} s."
    if offset_c := air.get("temperature_offset_c"):
        yield f"The air was {abs(offset_c):.3g} °C {'warmer' if offset_c > 0 else 'colder'} than on a standard day."


def _mismatch(mismatch: Mapping[str, float]) -> Iterator[str]:
    differences = [
        f"{round(100 * abs(scale - 1), 1):g}% {'more' if scale > 1 else 'less'} {key.removesuffix('_scale')}"
        for key, scale in mismatch.items()
        if key.endswith("_scale") and scale != 1
    ]
    if delay_s := mismatch.get("control_delay_s"):
        differences.append(f"controls that answered {delay_s:.2g} s later")
    if differences:
        listed = " and ".join(filter(None, (", ".join(differences[:-1]), differences[-1])))
        yield f"Compared with the system's model of it, the aircraft had {listed}."


def _size(key: str, value: float, units: Units) -> str:
    """One of a fault's keys, in the display unit that suits its suffix."""
    name, _, suffix = key.rpartition("_")
    match suffix:
        case "m":
            return f"{spoken(name)} {units.height.text(value)}"
        case "mps" if name == "rate":
            return f"rate {round(units.height(value), 1):g} {units.height.symbol}/s"
        case "mps" | "mps2":
            symbol = units.speed.symbol + " a second" * (suffix == "mps2")
            return f"{spoken(name)} {round(units.speed(value), 1):g} {symbol}"
        case "share":
            return f"{100 * value:.3g}% lost"
        case "s" | "deg":
            return f"{spoken(name)} {value:.4g}{' s' if suffix == 's' else '°'}"
    return f"{spoken(key)} {value:.3g}"
