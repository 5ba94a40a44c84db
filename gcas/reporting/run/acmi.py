"""A run as a Tacview ACMI 2.2 recording."""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from gcas.core.units import MPS_PER_KT
from gcas.reporting.run import moments, narrative
from gcas.reporting.run.recording import Columns, Recording
from gcas.reporting.style import Units, one_line

_FLOWN, _UNPROTECTED = "a1", "a2"
_POSE = ("longitude_deg", "latitude_deg", "altitude_msl_m", "bank_deg", "pitch_deg", "heading_deg")
_READINGS = {
    "AGL": ("clearance_m", 1.0),
    "CAS": ("airspeed_kcas", MPS_PER_KT),
    "TAS": ("true_airspeed_mps", 1.0),
    "Mach": ("mach", 1.0),
    "AOA": ("alpha_deg", 1.0),
    "VerticalGForce": ("load_factor_g", 1.0),
    "Throttle": ("throttle", 1.0),
}


def start_time(recording: Recording) -> datetime:
    """A run has no date. Viewers light the ground by the clock, so it is local noon at an equinox."""
    return datetime(2000, 3, 20, 12, tzinfo=UTC) - timedelta(hours=round(recording.columns["longitude_deg"][0] / 15))


def acmi_text(recording: Recording, units: Units) -> str:
    summary, times_s = recording.summary, recording.columns["time_s"]
    frames: defaultdict[float, list[str]] = defaultdict(list)
    name = f"Type=Air+FixedWing,Name={_text(recording.aircraft)}"
    for time_s, line in _track(_FLOWN, recording.columns, f"{name},Color=Blue,Pilot=As flown"):
        frames[time_s].append(line)
    for event in moments.events(recording, units):
        frames[round(times_s[event.row], 3)].append(f"0,Event=Bookmark|{_FLOWN}|{_text(event.name)}")
    if summary["outcome"] == "impact":
        frames[round(times_s[-1], 3)].append(f"0,Event=Destroyed|{_FLOWN}|")
    if unprotected := recording.unprotected:
        for time_s, line in _track(_UNPROTECTED, recording.unprotected_columns, f"{name},Color=Red,Pilot=System off"):
            frames[time_s].append(line)
        # Without an event, Tacview would count any removal as a kill.
        fate = "Destroyed" if unprotected.outcome == "impact" else "LeftArea"
        frames[round(unprotected.end_s, 3)] += [f"0,Event={fate}|{_UNPROTECTED}|", f"-{_UNPROTECTED}"]

    lines = [
        "FileType=text/acmi/tacview",
        "FileVersion=2.2",
        f"0,ReferenceTime={start_time(recording):%Y-%m-%dT%H:%M:%S}Z",
        "0,DataSource=gcas",
        f"0,Title={_text(summary['title'])}",
        f"0,Debriefing={_text(narrative.synopsis(recording, units))}",
    ]
    for time_s in sorted(frames):
        lines += [f"#{time_s:.3f}", *frames[time_s]]
    return "\n".join(lines) + "\n"


def _track(identifier: str, columns: Columns, introduction: str) -> Iterator[tuple[float, str]]:
    poses = zip(*(columns[name].tolist() for name in _POSE), strict=True)
    readings = zip(*((columns[name] * scale).tolist() for name, scale in _READINGS.values()), strict=True)
    for row, (time_s, pose, values) in enumerate(zip(columns["time_s"].tolist(), poses, readings, strict=True)):
        fields = ["T={:.7f}|{:.7f}|{:.2f}|{:.1f}|{:.1f}|{:.1f}".format(*pose), *([introduction] if row == 0 else [])]
        fields += [f"{key}={value:.2f}" for key, value in zip(_READINGS, values, strict=True) if math.isfinite(value)]
        yield round(time_s, 3), ",".join([identifier, *fields])


def _text(text: str) -> str:
    """The format can escape a comma, but neither a bar nor a backslash."""
    return one_line(text).replace("\\", "/").replace("|", "/").replace(",", r"\,")
