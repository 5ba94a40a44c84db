"""One cycle from the side: the predicted recovery, the ground under it and the buffer between them."""

import numpy as np
from matplotlib.axes import Axes

from gcas.reporting.run import marks
from gcas.reporting.run.recording import Look, Recording
from gcas.reporting.style import GREY, GROUND, PURPLE, VERMILION, Units

BEHIND_S = 3.0
AHEAD_S = 15.0
_LEAST_REACH_M = 300.0
_BUFFER: marks.Mark = {"color": VERMILION, "alpha": 0.35, "linewidth": 0}


def draw_side_profile(axes: Axes, recording: Recording, row: int, units: Units) -> None:
    columns, look = recording.columns, recording.looks.get(row)
    time_s, at_flyup = columns["time_s"][row], row in recording.flyup_rows
    ahead_m = recording.distance_m - recording.distance_m[row]
    first, last = recording.row_at(time_s - (BEHIND_S if look else AHEAD_S)), recording.row_at(time_s + AHEAD_S)
    reach_m = max(ahead_m[last], _LEAST_REACH_M)
    if look and look.is_recovery[0]:
        # The climb away would flatten what matters, so only some of it is shown.
        reach_m = look.ahead_m[min(int(look.is_tightest.argmax()) + 1 + len(look.row) // 4, len(look.row) - 1)]
        # Unless the fly-up begins here, the aircraft goes another way than the prediction, over other ground.
        last = min(int(np.searchsorted(ahead_m, reach_m)), len(ahead_m) - 1) if at_flyup else row
    elif look:
        reach_m = max(reach_m, look.ahead_m[-1])

    flown = slice(first, last + 1)
    x, altitude = units.distance(ahead_m[flown]), units.height(columns["altitude_msl_m"][flown])
    ground = units.height(columns["terrain_msl_m"][flown])
    axes.plot(x, ground, color=GROUND, linewidth=0.8)
    axes.plot(x, altitude, **marks.PILOT)
    if columns["flyup_active"][flown].any():
        axes.plot(x, marks.during(columns["flyup_active"][flown], altitude), **marks.FLYUP)
    hit = recording.summary["outcome"] == "impact" and last == len(ahead_m) - 1
    if hit:
        axes.plot(x[-1], altitude[-1], **marks.varied(marks.IMPACT, label=None))
    if at_flyup or not (hit and row == last):
        axes.plot(0, altitude[row - first], **marks.varied(marks.TRIGGER if at_flyup else marks.AIRCRAFT, label=None))
    if look and look.ahead_m[-1] > 0:
        look = Look._make(np.array(look)[:, : max(int(np.searchsorted(look.ahead_m, reach_m)) + 1, 2)])
        _draw_look(axes, look, units)
    elif look:
        label = f"Floor, {units.height.text(look.margin_m[0])}"
        axes.fill_between(x, ground, ground + units.height(look.margin_m[0]), label=label, **_BUFFER)

    lowest, highest = axes.dataLim.intervaly
    span = max(highest - lowest, units.height(50.0))
    if look:
        highest_ground = (units.distance(look.ahead_m), lowest - span, units.height(look.ground_msl_m))
        axes.fill_between(*highest_ground, step="post", color=GROUND, alpha=0.4, linewidth=0)
    axes.fill_between(x, lowest - span, ground, color=GROUND, linewidth=0, label="Ground beneath")
    axes.set(
        xlim=(x[0], units.distance(reach_m)),
        ylim=(lowest - 0.08 * span, lowest + 1.3 * span),
        xlabel=units.distance.label("Distance along the track"),
        ylabel=units.height.label("Altitude"),
    )
    moment = f"fly-up {recording.flyup_rows.index(row) + 1}" if at_flyup else "the closest point"
    axes.set_title(f"From the side at {'impact' if hit and row == last else moment}, {time_s:.1f} s")
    axes.legend(loc="upper center", ncols=3, columnspacing=1, fontsize=8, frameon=True, edgecolor="none")


def _draw_look(axes: Axes, look: Look, units: Units) -> None:
    x, ground, altitude = (
        units.distance(look.ahead_m),
        units.height(look.ground_msl_m),
        units.height(look.altitude_msl_m),
    )
    if look.is_recovery[0]:
        axes.plot(x, altitude, **marks.PREDICTED, zorder=4)
        floor = units.height(look.floor_msl_m)
        axes.fill_between(x, floor, altitude, color=PURPLE, alpha=0.3, linewidth=0, label="Buffer: prediction error")
    else:
        axes.plot(x, altitude, **marks.varied(marks.PREDICTED, label="Line that the trigger checks"), zorder=4)
    if look.margin_m[0]:
        label = f"Buffer{': the rest' if look.is_recovery[0] else ''}, {units.height.text(look.margin_m[0])}"
        top = ground + units.height(look.margin_m)
        axes.fill_between(x, ground, top, step="post", label=label, **_BUFFER)
    axes.step(x, ground, where="post", color=GREY, linewidth=1, label="Highest ground in corridor")
